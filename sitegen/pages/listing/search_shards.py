"""Cuts an index's sorted keys into shards of about one size, and lays each out as bytes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from sitegen.pages.listing.search_arrays import Ints

# About what a shard takes, compressed, and what a key adds to that.
SHARD_BYTES = 10_000
_KEY_BYTES = 4
# Searchable text has neither of these. A line ends each key, and a mark is for use within one.
LINE, MARK = b"\n", b"\r"


@dataclass(frozen=True)
class Shard:
    # Its keys sort from here up to the next shard's start.
    start: bytes
    # Its bytes, in sections that compress best apart.
    sections: list[bytes]


def weights(listed: Ints, among: int) -> Ints:
    """About how many bytes each key takes, if it lists so many numbers out of `among`."""
    _, bits = np.frexp(among // listed)
    return np.asarray(_KEY_BYTES + (listed * (bits + 2) + 7) // 8)


def cuts(weights: Ints) -> Ints:
    """Where each shard starts, and where the last ends. A heavy key is in a shard alone."""
    totals, found = np.append(0, np.cumsum(weights)), [0]
    while found[-1] < len(weights):
        full = int(np.searchsorted(totals, totals[found[-1]] + SHARD_BYTES, "right")) - 1
        found.append(max(full, found[-1] + 1))
    return np.array(found)


def starts(cuts: Ints, key_at: Callable[[int], bytes]) -> Sequence[bytes]:
    """For each shard, as little of its first key as sorts after the key before."""
    pairs = ([key_at(at - 1), key_at(at)] for at in cuts[1:-1].tolist())
    return [b"", *(pair[1][: len(commonprefix(pair)) + 1] for pair in pairs)]  # noqa: RUF071


def shard(
    start: bytes, names: bytes, sizes: Ints, cases: Ints, places: Ints | None = None
) -> Shard:
    """Lays out a header, then three columns, then the keys' names.

    The columns are how many entries each key has, each entry's case, and its place if it has one.
    A case is a step from the key's last, and a place is a step from the case's last. The header
    gives each column's length and width. A column's low bytes come first, then its higher ones.
    """
    first = np.zeros(len(cases), bool)
    first[np.cumsum(sizes) - sizes] = True
    steps = _steps(cases, first)
    columns = [sizes, steps, steps[:0] if places is None else _steps(places, first | (steps != 0))]
    header, planes = [], []
    for column in columns:
        width = -(-int(column.max(initial=0)).bit_length() // 8)
        header += [len(column), width]
        planes += [(column >> 8 * n).astype(np.uint8).tobytes() for n in range(width)]
    return Shard(start, [np.array(header, "<u4").tobytes(), *planes, names])


def _steps(values: Ints, afresh: NDArray[np.bool_]) -> Ints:
    steps = values.copy()
    steps[1:] -= values[:-1] * ~afresh[1:]
    return steps
