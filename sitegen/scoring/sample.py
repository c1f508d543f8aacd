"""The one estimator: a weighted mean, whose variance is summed by group. docs/figures.md has it.

Values have a row for each case and a column for each threshold, or just one column.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtr, stdtrit

from sitegen.scoring.frame import Frame
from sitegen.scoring.stats import ALPHA, NONE, ROUNDING, Floats, Interval, Ints, Mask, Z


class Gaps(NamedTuple):
    """One grader's figure minus another's, in the cases where that may not be zero."""

    rows: Ints
    # Equal for a labelled case. For any other, the least and the most that a label could make it.
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Estimate:
    value: Floats
    low: Floats
    high: Floats
    # The value if every unknown case went the wrong way.
    least: Floats
    # How far from zero chance would typically put a gap, if the graders were equally good.
    noise: Floats
    # The squared half-width of the interval, in three parts: those that k times the labels would
    # divide by k, by k², and not at all.
    shrinking: tuple[Floats, Floats, Floats]

    @property
    def interval(self) -> Interval:
        """Of the first column."""
        return float(self.low[0]), float(self.high[0])

    def multiple_to_clear(self, line: Floats | float) -> Floats:
        """How many times the labels would put the interval on one side of a line, at this value."""
        linear, square, fixed = self.shrinking
        room = (self.value - line) ** 2 - fixed
        root = linear + np.sqrt(linear**2 + 4 * square * np.maximum(room, 0))
        return np.where(room > ROUNDING**2, root / np.maximum(2 * room, ROUNDING**2), np.inf)


@dataclass(frozen=True, eq=False)
class Sample:
    """Which cases count, and how much."""

    frame: Frame
    expected: Ints
    # How many cases each labelled one stands for in a figure. 0 for the rest.
    weight: Floats
    # The same for intervals, in which a skipped case keeps its place as an unknown. So does each
    # case of a stratum with no drawn label.
    drawn: Floats
    # For each case, drawn or not, that a partly drawn stratum stands for: its stratum. Else NONE.
    stratum: Ints
    # How much each case matters in itself.
    worth: Floats = field(default_factory=lambda: np.ones(1))

    @classmethod
    def plain(cls, frame: Frame, expected: Ints) -> Self:
        """Each labelled case speaks for itself alone."""
        ones = (expected != NONE).astype(float)
        return cls(frame, expected, ones, ones, np.full(len(expected), NONE))

    def valuing(self, worth: Floats) -> Self:
        return replace(self, worth=worth)

    def group_of(self, index: int) -> list[int]:
        """The cases of this one's group, itself included."""
        return self.frame.members.get(int(self.frame.group[index]), [index])

    @cached_property
    def labelled(self) -> Mask:
        return np.asarray(self.expected != NONE)

    @cached_property
    def undrawn(self) -> Mask:
        """The cases that others speak for."""
        return np.asarray((self.stratum != NONE) & (self.drawn == 0))

    @cached_property
    def estimated(self) -> bool:
        """Whether labels speak for cases that have none."""
        return bool((self.weight[self.labelled] != 1).any())

    @cached_property
    def _worth(self) -> Floats:
        return np.broadcast_to(self.worth, self.weight.shape)

    @cached_property
    def _speakers(self) -> Ints:
        return np.flatnonzero((self.stratum != NONE) & (self.drawn > 0))

    @cached_property
    def _strata(self) -> tuple[Floats, Floats, Floats]:
        """For each stratum: its cases, those of them that were drawn, and their groups' sizes."""
        members = self.stratum[inside := self.stratum != NONE]
        sums = np.ones(len(members)), self.drawn[inside] > 0, self.frame.group_size[inside]
        cases, drawn, sizes = (np.bincount(members, each).astype(float) for each in sums)
        return cases, drawn, sizes

    def size(self, cases: Ints) -> float:
        """The worth of those of these cases that the labels speak for."""
        return float(self._worth[cases][(self.drawn[cases] > 0) | self.undrawn[cases]].sum())

    def _rows(self, *parts: Ints) -> Ints:
        """The drawn cases among these, and all that speak for others, in the frame's order."""
        rows = np.concatenate([*parts, self._speakers])
        among = np.zeros(len(self.drawn), dtype=bool)
        among[self.frame.place[rows[self.drawn[rows] > 0]]] = True
        return self.frame.order[among]

    def by_group(self, rows: Ints, values: Floats) -> Floats:
        return _reduced(self.frame.group[rows], values)[1] if self.frame.has_groups else values

    def _variance(self, rows: Ints, residuals: Floats) -> tuple[Floats, Floats]:
        """Of the weighted sum: in all, and the part that comes of labelling only some cases."""
        worth, weight = self._worth[rows, None], self.drawn[rows, None]
        spread, (between, sampling) = residuals * (worth * weight), np.zeros((2, len(residuals.T)))
        if (sampled := self.stratum[rows] != NONE).any():
            values = residuals * worth
            # A stratum's size is known, so only the spread within it is multiplied by the weight.
            cases, drawn, sizes = self._strata
            strata, sums = _reduced(of := self.stratum[rows[sampled]], values[sampled])
            centre = np.zeros((len(cases), values.shape[1]))
            centre[strata] = sums / drawn[strata, None] * (drawn[strata, None] > 1)
            unbiased = np.sqrt(drawn / np.maximum(drawn - 1, 1))[of, None]
            spread[sampled] = (values[sampled] - centre[of]) * weight[sampled] * unbiased
            between = sizes @ centre**2
            sampling = (spread**2 * (1 - 1 / weight)).sum(axis=0)
        total = _squares(self.by_group(rows, spread)) + between
        return total, np.minimum(sampling, total)

    def _for_few_groups(self, rows: Ints) -> float:
        """How much wider a t interval is than a normal one. 1 if no two rows share a group."""
        groups = len(np.unique(self.frame.group[rows]))
        return float(stdtrit(max(1, groups - 1), 1 - ALPHA / 2)) / Z if groups < len(rows) else 1

    def _group_worth(self, cases: Ints, rows: Ints) -> float:
        """What the groups of these rows are worth on average, counting their undrawn cases too."""
        if not (self.frame.has_groups and len(rows)):
            return 1.0
        groups = np.unique(self.frame.group[rows])
        members = np.union1d(cases[self.drawn[cases] > 0], np.flatnonzero(self.undrawn))
        inside = members[np.isin(self.frame.group[members], groups)]
        return float(self._worth[inside].sum() / len(groups))

    def _surprise(self, gaps: Gaps, rows: Ints, values: Floats) -> Floats:
        """The variance of two imagined labels, one each way, in the stratum where they count most.

        Neither can be further out than its stratum's undrawn cases allow.
        """
        hidden = self.undrawn[gaps.rows]
        if not hidden.any():
            return np.zeros(values.shape[1])
        cases, drawn, _ = self._strata
        sampled = self.stratum[rows] != NONE
        seen, sums = _reduced(
            self.stratum[at := rows[sampled]], values[sampled] * self._worth[at, None]
        )
        centre = np.zeros((len(cases), values.shape[1]))
        centre[seen] = sums / drawn[seen, None]
        of, worth = self.stratum[gaps.rows[hidden]], self._worth[gaps.rows[hidden], None]
        squares: Any = 0
        for sign, end in ((-1, gaps.low), (1, gaps.high)):
            reach = sign * end[hidden] * worth
            strata, furthest = _reduced(of, reach, np.maximum)
            others, mean = (cases - drawn)[strata, None], sign * centre[strata]
            one = others / drawn[strata, None] * (furthest - mean)
            squares += np.clip(one, 0, np.maximum(_reduced(of, reach)[1] - others * mean, 0)) ** 2
        return np.asarray(squares.max(axis=0))

    def gap(self, cases: Ints, gaps: Gaps, z: float = Z, size: float | None = None) -> Estimate:
        """The mean gap over `cases`, whose total worth is `size` if that is known without labels.

        With plain weights and no groups, the interval is Bonett and Price's. At its low end, `z`
        replaces 1.96 for the doubt that more labels could remove.
        """
        rows = self._rows(cases, gaps.rows)
        inside, mass = np.isin(rows, cases), (self.drawn * self._worth)[rows]
        whole = float(mass @ inside) if size is None else size
        guard, few = self._group_worth(cases, rows[inside]), self._for_few_groups(rows[inside])
        guarded, low = whole + 2 * guard, _at(rows, gaps.rows, gaps.low)
        surprise = self._surprise(gaps, rows, low)

        def moments(values: Floats) -> tuple[Floats, Floats, Floats]:
            centre = mass @ values / guarded
            residuals = values - centre
            residuals[~inside] = values[~inside]
            return centre, *self._variance(rows, residuals)

        def end(centre: Floats, spread: Floats, sampling: Floats, sign: int) -> Floats:
            variance = spread + 2 * guard**2 * (1 + centre**2) + surprise
            wider = (z**2 - Z**2) * (sampling + surprise) * (sign < 0)
            half = np.sqrt(Z**2 * variance + wider) * few / guarded
            return np.clip(centre + sign * half, -1, 1)

        _, spread, sampling = lower = upper = moments(low)
        if not np.array_equal(gaps.low, gaps.high):
            upper = moments(_at(rows, gaps.rows, gaps.high))
        weight = (self.weight * self._worth)[rows] * inside
        parts: list[Any] = [Z**2 * spread, Z**2 * 2 * guard**2, 0 * spread]
        if self.estimated:
            parts = [z**2 * sampling, z**2 * surprise, Z**2 * (spread - sampling + 2 * guard**2)]
        linear, square, fixed = (part / max(whole, guard) ** 2 for part in parts)
        squares = _squares(self.by_group(rows, mass[:, None] * low))
        return Estimate(
            value=_mean(weight @ low, weight.sum() if size is None else size),
            low=end(*lower, -1),
            high=end(*upper, 1),
            least=_mean(mass @ low, whole),
            noise=_mean(np.sqrt(squares), whole),
            shrinking=(linear, square + 0 * linear, fixed),
        )

    def rate(self, cases: Ints, values: Floats, passes: Ints, z: float = Z) -> Estimate | None:
        """The mean of `values`, each a share of `passes`, over `cases`. None if none is labelled.

        The interval is Clopper and Pearson's on an effective size, as Korn and Graubard give it.
        """
        known = self.labelled[cases] & (self.drawn[cases] > 0)
        if not known.any():
            return None
        rows = self._rows(cases[known])
        inside, shares = np.isin(rows, cases[known]), _at(rows, cases[known], values[known])
        mass = (self.drawn * self._worth)[rows] * inside
        whole, total = float(mass.sum()), mass @ shares
        # One always-right and one always-wrong group keep the variance away from zero.
        guard = float((self.by_group(rows, mass[:, None]) ** 2).sum() / whole)
        centre = (total + guard) / (whole + 2 * guard)
        spread, _ = self._variance(rows, (shares - centre) * inside[:, None])
        spread = spread + guard**2 * (centre**2 + (1 - centre) ** 2)
        size = whole * (whole + 2 * guard) * centre * (1 - centre) / spread
        size = size / self._for_few_groups(rows[inside]) ** 2
        size = np.clip(size, whole / guard, known.sum() / np.mean(1 / passes[known]))
        z += (Z - z) * min(1, known.sum() / self.drawn[cases[known]].sum())
        hits, tail = total / whole * size, ALPHA / 2 if z == Z else float(ndtr(-z))
        low = np.where(total < ROUNDING, 0.0, betaincinv(hits, size - hits + 1, tail))
        high = np.where(
            total > whole - ROUNDING, 1.0, betaincinv(hits + 1, size - hits, 1 - ALPHA / 2)
        )
        sure = whole / float((self.drawn * self._worth)[cases].sum())
        weight = (self.weight * self._worth)[rows] * inside
        value, least = _mean(weight @ shares, weight.sum()), total / whole * sure
        # Near a perfect score, the interval shrinks as fast as labels are added.
        squared = (total / whole - low) ** 2
        linear = np.minimum(z**2 * total * (whole - total) / whole**2 / size, squared)
        ends = np.minimum(low * sure, value), np.maximum(high * sure + 1 - sure, value)
        return Estimate(value, *ends, least, 0 * value, (linear, squared - linear, 0 * value))


def _mean(total: Floats, whole: float) -> Floats:
    return np.clip(total / whole if whole else 0 * total, -1, 1).round(12) + 0.0


def _at(rows: Ints, known: Ints, values: Floats) -> Floats:
    """`values` has a row for each of `known`. This has one for each of `rows`, with 0 if none."""
    if not len(known):
        return np.zeros((len(rows), values.shape[1]))
    _, here, there = np.intersect1d(rows, known, assume_unique=True, return_indices=True)
    source = np.full(len(rows), NONE)
    source[here] = there
    table: Floats = values[source]
    table[source == NONE] = 0
    return table


def _squares(values: Floats) -> Floats:
    """Each column's sum of squares, with no copy of a large table."""
    return np.asarray(np.einsum("ij,ij->j", values, values))


def _reduced(keys: Ints, values: Floats, how: Any = np.add) -> tuple[Ints, NDArray[Any]]:
    """The distinct keys, and for each the sum of its rows."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return distinct, how.reduceat(values[order], starts, axis=0) if len(keys) else values
