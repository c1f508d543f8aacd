"""Indexes that say which cases hold any piece of text, in shards that load one at a time.

Text is split into units. A unit is a word, which is a run of letters or of digits, and its tail,
which is the punctuation and space after it. So `user.name = 42` is `user.`, `name = ` and `42`.
What a reader types is split in the same way, and may begin and end in the middle of a unit.

| Typed | Index | Its keys | A key lists |
| A word, or a tail | words | Every suffix of one, so that any part of it starts a key | Cases |
| A word and its tail | tails | Every word with each tail that it has | Cases |
| Several units | pairs | Every two units that stand side by side | Cases, and places in them |

Keys are sorted, so those that fit are in one shard or a few. `filter_lookup.js` finds them.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sitegen.pages.listing import search_shards as shards
from sitegen.pages.listing.search_arrays import Ints, Lists, Spans, numbered, packed, ranges
from sitegen.pages.listing.search_shards import LINE, MARK, Shard

# In bytes. The suffixes of a longer word, such as a gene, would take too much room. So they are
# cut short and marked, and the browser reads the text of the cases that they list.
LONGEST = 64
CUT_TO = 8
# So many bytes on each side of a joint decide its place in the order.
JOINT = 4
# 1 for a letter and 2 for a digit. All that is not ASCII counts as a letter, so Python and a
# browser cannot differ over it.
_KINDS = bytes(1 if b > 127 or chr(b).isalpha() else 2 * chr(b).isdigit() for b in range(256))
# A character of three bytes or more starts a unit, because many such scripts have no spaces.
_WIDE = 0xE0


@dataclass(frozen=True)
class _Units:
    different: Spans
    # For each unit of the text: its number among the different ones, and its case.
    numbers: Ints
    cases: Ints
    # Where each case starts among those.
    firsts: Ints

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> Self:
        text, edges = b"".join(texts), np.cumsum([0, *map(len, texts)])
        offsets = _unit_offsets(text, edges)
        numbers, different = Spans.different(text, offsets)
        firsts = np.searchsorted(offsets, edges)
        cases = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(firsts))
        return cls(different, numbers, cases, firsts)

    def words_and_tails(self) -> tuple[Spans, Spans]:
        """Of each different unit. What is typed never ends in a space, so nor does a tail."""
        text, starts, sizes = self.different.text, self.different.starts, self.different.sizes
        letters = np.add.reduceat(np.frombuffer(_KINDS, np.uint8)[text] > 0, starts, dtype=np.int32)
        rest = sizes - letters - (text[starts + sizes - 1] == ord(" "))
        return Spans(text, starts, letters), Spans(text, starts + letters, rest)


def _unit_offsets(text: bytes, edges: Ints) -> Ints:
    """Where each unit starts, and the last ends. `edges` says the same of the cases."""
    kinds = np.frombuffer(text.translate(_KINDS), np.uint8)
    begins = np.zeros(len(text) + 1, bool)
    np.not_equal(kinds[1:], kinds[:-1], out=begins[1:-1])
    begins[:-1] &= kinds != 0
    begins[:-1] |= np.frombuffer(text, np.uint8) >= _WIDE
    begins[edges] = True
    return np.flatnonzero(begins)


def indexes(texts: Sequence[bytes]) -> Iterator[tuple[str, Iterator[Shard]]]:
    """Each index's name and shards, in no set order. Takes each case's searchable text."""
    units = _Units.of(texts)
    yield "pairs", _pairs(units)
    words, tails = units.words_and_tails()
    holders = Lists.of(units.numbers, units.cases, len(words.sizes))
    del units
    yield "tails", _tails(words, tails, holders, len(texts))
    yield "words", _words(words, tails, holders, len(texts))


def _pairs(units: _Units) -> Iterator[Shard]:
    numbers, pairs = numbered(packed(units.numbers[:-1], units.numbers[1:]))
    lefts, rights = units.different[pairs >> 32], units.different[pairs.astype(np.int32)]
    places = Lists.of(numbers, np.arange(len(numbers), dtype=np.int32), len(pairs))
    del numbers, pairs
    weights = shards.weights(places.sizes, len(units.cases))
    for start, keys, names in _joints(lefts, rights, weights):
        at = places.joined(keys)
        cases = units.cases[at]
        yield shards.shard(start, names, places.sizes[keys], cases, at - units.firsts[cases])


def _tails(words: Spans, tails: Spans, holders: Lists, cases: int) -> Iterator[Shard]:
    both = np.flatnonzero((words.sizes > 0) & (tails.sizes > 0))
    weights = shards.weights(holders.sizes[both], cases)
    for start, keys, names in _joints(words[both], tails[both], weights):
        yield shards.shard(start, names, holders.sizes[both[keys]], holders.joined(both[keys]))


def _joints(lefts: Spans, rights: Spans, weights: Ints) -> Iterator[tuple[bytes, Ints, bytes]]:
    """Shares out keys that have two sides. Gives each shard's start, its keys' numbers and names.

    Either side may be typed in part, so the order is by the bytes nearest the joint, from each
    side in turn. A long side keeps only that end.
    """
    if not len(weights):
        return
    near = np.zeros((len(weights), JOINT, 2), np.uint8)
    for n in range(JOINT):
        near[:, n, 0] = lefts.byte(lefts.sizes - 1 - n)
        near[:, n, 1] = rights.byte(n)
    joints = near.reshape(-1).view(f">u{2 * JOINT}").astype(np.uint64)
    order = np.argsort(joints, kind="stable")
    alike = np.flatnonzero(np.append(True, np.diff(joints[order]) != 0))
    cuts = np.append(alike, len(order))[shards.cuts(np.add.reduceat(weights[order], alike))]
    starts = shards.starts(cuts, lambda at: near[order[at]].tobytes())
    text = np.append(lefts.text, np.frombuffer(MARK + LINE, np.uint8))
    for start, keys in zip(starts, np.split(order, cuts[1:-1]), strict=True):
        left, right = lefts[keys], rights[keys]
        before, after = np.minimum([left.sizes, right.sizes], LONGEST + 1)
        mark, one = np.full(len(keys), len(lefts.text)), np.ones_like(before)
        begins = [left.starts + left.sizes - before, mark, right.starts, mark + 1]
        at = ranges(np.ravel(begins, "F"), np.ravel([before, one, after, one], "F"))
        yield start, keys, text[at[:-1]].tobytes()


def _words(words: Spans, tails: Spans, by_unit: Lists, cases: int) -> Iterator[Shard]:
    numbers, pieces = Spans.different(*(words + tails).joined())
    word, tail = (np.repeat(each, by_unit.sizes) for each in np.split(numbers, 2))
    holders = Lists.of(np.append(word, tail), np.tile(by_unit.values, 2), len(pieces.sizes))
    del word, tail
    keys, owners = _suffixes(pieces)
    listed = np.add.reduceat(holders.sizes[owners.values], owners.edges[:-1])
    cuts = shards.cuts(shards.weights(np.minimum(listed, cases), cases))
    starts = shards.starts(cuts, keys.__getitem__)
    # Many keys can begin alike. If they span three shards, that beginning is also a key, in the
    # first of them, and lists the cases of them all. Going backwards, it is whole by then.
    common = {a[:n] for a, b in pairwise(starts) for n in range(1, len(a) + 1) if a[:n] == b[:n]}
    seen: dict[bytes, NDArray[np.bool_]] = {}
    for start, (first, last) in reversed(list(zip(starts, pairwise(cuts), strict=True))):
        names, own = keys[first:last], owners.joined(np.arange(first, last))
        each = np.repeat(np.arange(len(names)), listed[first:last])
        found = Lists.of(each, holders.joined(own), len(names))
        for name in common.intersection(start[: n + 1] for n in range(len(start))):
            seen.setdefault(name, np.zeros(cases, bool))
        for name, holds in seen.items():
            low, high = bisect_left(names, name), bisect_left(names, name + b"\xff")
            holds[found.values[found.edges[low] : found.edges[high]]] = True
        whole = {name: np.flatnonzero(seen.pop(name)) for name in sorted(seen) if name >= start}
        sizes = np.array([*found.sizes.tolist(), *map(len, whole.values())])
        values = np.concatenate([found.values, *whole.values()])
        yield shards.shard(start, LINE.join([*names, *whole]), sizes, values)


def _suffixes(pieces: Spans) -> tuple[list[bytes], Lists]:
    """The different suffixes in order, and the pieces that have each."""
    text = pieces.text
    # What is typed starts with a whole character, and not with a space.
    at = np.flatnonzero((text >> 6 != 0b10) & (text != ord(" ")))
    owners = np.repeat(np.arange(len(pieces.sizes), dtype=np.int32), pieces.sizes)[at]
    sizes = (pieces.starts + pieces.sizes)[owners] - at
    cut = (pieces.sizes > LONGEST)[owners] & (sizes > CUT_TO)
    sizes[cut] = CUT_TO + 1
    joined, offsets = Spans(text, at, sizes).joined()
    joined[offsets[1:][cut] - 1] = ord(MARK)
    numbers, different = Spans.different(joined, offsets)
    places, keys = different.sorted()
    return keys, Lists.of(places[numbers], owners, len(keys))
