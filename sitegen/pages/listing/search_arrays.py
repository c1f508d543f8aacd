"""Millions of short strings and lists, kept in a few arrays, for making the search index."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Long arrays are kept to 32 bits where they can be, to save memory.
Ints = NDArray[np.integer[Any]]
# Arrow's own pool would keep what it frees from NumPy.
_POOL = pa.system_memory_pool()


@dataclass(frozen=True)
class Spans:
    """Strings, as where each starts in one text of bytes, and its size."""

    text: Ints
    starts: Ints
    sizes: Ints

    @classmethod
    def different(cls, text: bytes | Ints, offsets: Ints) -> tuple[Ints, Self]:
        """Takes strings end to end. Gives each one's number among the different ones, and those."""
        coded = pc.dictionary_encode(_strings(text, offsets), memory_pool=_POOL)
        _, bounds, joined = coded.dictionary.buffers()
        edges = np.frombuffer(bounds, np.int64, len(coded.dictionary) + 1).astype(np.int32)
        found = cls(np.frombuffer(joined, np.uint8, edges[-1]), edges[:-1], np.diff(edges))
        return _numbers(coded.indices), found

    def __getitem__(self, which: Ints) -> "Spans":
        return Spans(self.text, self.starts[which], self.sizes[which])

    def __add__(self, more: "Spans") -> "Spans":
        starts, sizes = np.append(self.starts, more.starts), np.append(self.sizes, more.sizes)
        return Spans(self.text, starts, sizes)

    def byte(self, at: Ints | int) -> Ints:
        """Each string's byte at that position, or 0 if it has none."""
        inside = (at >= 0) & (at < self.sizes)
        return np.asarray(self.text.take(self.starts + at, mode="clip") * inside)

    def joined(self) -> tuple[Ints, Ints]:
        """The strings end to end, and the offsets at which they start and end."""
        return self.text[ranges(self.starts, self.sizes)], np.append(0, np.cumsum(self.sizes))

    def sorted(self) -> tuple[Ints, list[bytes]]:
        """Each string's place in sorted order, and the strings in that order."""
        strings = _strings(*self.joined())
        order = pc.sort_indices(strings, memory_pool=_POOL)
        places = np.empty(len(order), np.int32)
        places[_numbers(order)] = np.arange(len(order))
        return places, pc.take(strings, order, memory_pool=_POOL).to_pylist()


@dataclass(frozen=True)
class Lists:
    """Sorted lists of different numbers, end to end. `edges` says where each starts and ends."""

    values: Ints
    edges: Ints

    @classmethod
    def of(cls, owners: Ints, values: Ints, count: int) -> Self:
        """Makes `count` lists, with each value in the list that its owner numbers."""
        both = packed(owners, values)
        both.sort()
        new = np.append(True, both[1:] != both[:-1])
        both = both if new.all() else both[new]
        edges = np.searchsorted(both, np.arange(count + 1, dtype=np.int64) << 32)
        return cls(both.astype(np.int32), edges.astype(np.int32))

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.edges)

    def joined(self, which: Ints) -> Ints:
        """Some of the lists, end to end."""
        return self.values[ranges(self.edges[which], self.sizes[which])]


def packed(highs: Ints, lows: Ints) -> Ints:
    """Each two numbers as the halves of one."""
    both = highs.astype(np.int64)
    both <<= 32
    both |= lows
    return both


def numbered(values: Ints) -> tuple[Ints, Ints]:
    """Each value's number among the different ones, and those."""
    array = _array(pa.from_numpy_dtype(values.dtype), len(values), values)
    coded = pc.dictionary_encode(array, memory_pool=_POOL)
    return _numbers(coded.indices), _numbers(coded.dictionary)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The numbers of several ranges, end to end."""
    numbers = np.repeat((starts - np.cumsum(sizes) + sizes).astype(np.int32), sizes)
    numbers += np.arange(len(numbers), dtype=np.int32)
    return numbers


def _numbers(array: Any) -> Ints:
    return cast(Ints, np.from_dlpack(array))


def _strings(text: bytes | Ints, offsets: Ints) -> Any:
    return _array(pa.large_binary(), len(offsets) - 1, offsets.astype(np.int64, copy=False), text)


def _array(kind: Any, length: int, *buffers: bytes | Ints) -> Any:
    """An Arrow array over the same memory. `pa.array` would import pandas, which is slow."""
    return pa.Array.from_buffers(kind, length, [None, *map(pa.py_buffer, buffers)])
