"""What a switch must not harm: accuracy, missed positives, and each kind of case.

Every array here has a last axis with an entry for each threshold.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.grid import CaseKind, Grid
from sitegen.scoring.stats import ROUNDING, Floats, Interval, Ints, Mask
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.harms import Figure, good_answers, guarded
from sitegen.study.settings import Switch
from sitegen.study.size_limits import MAX_CASES

# How far under the incumbent accuracy may be, unless the study states a target.
DEFAULT_MARGIN = 0.02
# A kind of case this far beyond its allowance withholds a go-ahead on a one-sided test alone.
_ALARMING, _ONE_SIDED_Z = 0.03, 1.645
# A tag's value with fewer cases than this can fail neither test.
_FEWEST_IN_KIND = 3
# With more labels than this, chance alone would put some over their allowance. Each may then fall
# this far on these cases, as long as it passes the tests.
_FEW_LABELS, _GRAVE = 10, 0.5
# Of two outcomes, one with under this share of the labels can be lost without moving accuracy.
_RARE = 0.25


@dataclass(frozen=True)
class Goal:
    """A floor, and the sums over cases that say how a figure stands against it."""

    total: Floats
    squares: Floats
    cases: Any
    floor: Any
    # Set for a rate. None is for the difference from the incumbent's rate.
    passes: float | None = None

    @classmethod
    def of(cls, by_case: Floats, floor: Any, passes: float | None = None) -> Self:
        return cls(by_case.sum(axis=0), (by_case**2).sum(axis=0), len(by_case), floor, passes)

    def times(self, factor: float) -> Self:
        """As it would be with this many times the cases, at the same rates."""
        sums = {name: getattr(self, name) * factor for name in ("total", "squares", "cases")}
        return replace(self, **sums)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The same 95% intervals that the scoreboard gives a gap and an accuracy."""
        if self.passes is None:
            return stats.paired_bounds(self.total, self.squares, self.cases)
        return stats.rate_bounds(self.total, self.squares, self.cases, self.passes)

    @property
    def met(self) -> Mask:
        return np.asarray(self.total >= (self.floor - ROUNDING) * self.cases)

    @property
    def clearly_met(self) -> Mask:
        return np.asarray(self.bounds[0] >= self.floor - ROUNDING)

    @property
    def clearly_missed(self) -> Mask:
        return np.asarray(self.bounds[1] < self.floor - ROUNDING)

    @property
    def alarming(self) -> Mask:
        """Far under the floor, and further under the incumbent than chance explains."""
        far = self.total <= (self.floor - _ALARMING + ROUNDING) * self.cases
        return np.asarray(far & (self.total <= -_ONE_SIDED_Z * np.sqrt(self.squares)))


def fewest_cases(floor: float, *, is_rate: bool = False) -> int | None:
    """How many cases a flawless candidate needs to be clearly above a floor. None if too many."""

    def enough(cases: int) -> bool:
        sums = np.array(cases if is_rate else 0, float)
        return bool(Goal(sums, sums, cases, floor, 1 if is_rate else None).clearly_met)

    found = bisect_left(range(MAX_CASES), True, lo=1, key=enough)
    return found if found < MAX_CASES else None


@dataclass(frozen=True)
class Gap:
    """The cascade's figure minus the incumbent's, on the cases that both were asked."""

    figure: Figure
    cases: int
    difference: float
    interval: Interval
    # For one kind of case: its tag, or None for a label, and the tag's value or the label.
    tag: str | None = None
    value: str | None = None


@dataclass(frozen=True)
class Goals:
    accuracy: Goal
    # Each of these is against the incumbent.
    accuracy_gap: Goal
    recall: Goal | None
    # A row for each of `names`: a figure on one kind of case, or a lesser figure on them all.
    kinds: Goal
    names: list[tuple[Figure, CaseKind | None]]
    # Whether each row is one of a few groups. Among hundreds, some would alarm by chance.
    few: Mask
    # The least that each row may be on these cases, even if chance could explain the fall.
    least: Floats

    def times(self, factor: float) -> Self:
        accuracy, kinds = self.accuracy.times(factor), self.kinds.times(factor)
        recall = self.recall and self.recall.times(factor)
        return replace(self, accuracy=accuracy, recall=recall, kinds=kinds)

    @property
    def weak_kind(self) -> Mask:
        return np.asarray(self.kinds.clearly_missed.any(axis=0))

    @property
    def _in_doubt(self) -> Mask:
        kinds = self.kinds
        too_low = ~replace(kinds, floor=self.least).met
        return kinds.clearly_missed | kinds.alarming & self.few | too_low

    @property
    def doubtful_kind(self) -> Mask:
        return np.asarray(self._in_doubt.any(axis=0))

    @property
    def met(self) -> Mask:
        """On these cases, chance aside."""
        return self.accuracy.met & (self.recall.met if self.recall else True) & ~self.weak_kind

    @property
    def clearly_met(self) -> Mask:
        recall = self.recall.clearly_met if self.recall else True
        return self.accuracy.clearly_met & recall & ~self.doubtful_kind

    @property
    def clearly_missed(self) -> Mask:
        recall = self.recall.clearly_missed if self.recall else False
        return self.accuracy.clearly_missed | recall | self.weak_kind

    def gap(self, figure: Figure, step: int) -> Gap | None:
        goal = self.recall if figure == "recall" else self.accuracy_gap
        return _gap(figure, goal, step) if goal and goal.cases else None

    def weakest(self, step: int) -> Gap | None:
        """The kind of case that is most clearly worse at this threshold, if any is in doubt."""
        kinds, in_doubt = self.kinds, self._in_doubt[:, step]
        if not in_doubt.any():
            return None
        shortfall = (kinds.bounds[1] - kinds.floor)[:, step]
        row = int(np.where(in_doubt, shortfall, np.inf).argmin())
        figure, kind = self.names[row]
        goal = Goal(kinds.total[row], kinds.squares[row], int(kinds.cases[row, 0]), 0)
        gap = _gap(figure, goal, step)
        return replace(gap, tag=kind.tag, value=kind.value) if kind else gap


def _gap(figure: Figure, goal: Goal, step: int) -> Gap:
    low, high = (float(end[step]) for end in goal.bounds)
    return Gap(figure, goal.cases, round(float(goal.total[step]) / goal.cases, 12), (low, high))


def by_case(
    cascade: Cascade, figure: Figure, rows: Ints, if_missing: float
) -> tuple[Floats, Floats]:
    """Each case's rate with the cascade, at each threshold, and with the incumbent alone.

    A case that the candidate lacks has 0, and one that the incumbent lacks has `if_missing` for it.
    """
    pairing, new, old = cascade.pairing, cascade.pairing.candidate, cascade.pairing.incumbent
    new_hits, old_hits = (good_answers(pairing.grid, run, figure) for run in (new, old))
    alone = np.nan_to_num(old.by_case(old_hits), nan=if_missing)[rows, None]
    fallback = np.nan_to_num(pairing.expected(old_hits), nan=if_missing)
    gains = cascade.kept_by_case((new_hits - fallback) * new.weights, rows)
    return np.where(new.covers[rows, None], alone + gains, 0), alone


def accuracy_by_case(
    cascade: Cascade, switch: Switch, rows: Ints
) -> tuple[Floats, float, float | None]:
    """The arguments of `Goal.of` for the target: a rate if one is stated, and otherwise a gap."""
    if switch.target_accuracy is None:
        return np.subtract(*by_case(cascade, "accuracy", rows, 1)), -DEFAULT_MARGIN, None
    passes = stats.effective_passes(np.maximum(cascade.pairing.candidate.times_asked[rows], 1))
    return by_case(cascade, "accuracy", rows, 0)[0], switch.target_accuracy, passes


def goals(cascade: Cascade, switch: Switch, rows: Ints) -> Goals:
    """Judges these labelled cases. Any that either side lacks counts against the candidate."""
    grid = cascade.pairing.grid
    cases = {figure: rows[among[rows]] for figure, among in guarded(grid).items()}
    rates = {figure: by_case(cascade, figure, cases[figure], 1) for figure in cases}
    gaps = {figure: np.subtract(*both) for figure, both in rates.items()}
    # A target well under the incumbent allows the same fall in each kind.
    fall = max(DEFAULT_MARGIN, float(rates["accuracy"][1].mean()) - (switch.target_accuracy or 1))
    misses = switch.max_recall_drop
    allowed = {"accuracy": fall, "within one": fall, "recall": misses, "not cleared": misses}
    recall = Goal.of(gaps["recall"], -misses) if "recall" in gaps else None
    # False alarms may rise by as much again as the share of positives caught has risen.
    trade = np.maximum(recall.total / recall.cases, 0) if recall and recall.cases else 0
    parts: dict[tuple[Figure, CaseKind | None], Goal] = {}
    least = []
    for figure in gaps:
        for kind, inside in _kinds(grid, figure, cases[figure]):
            is_label = kind is not None and kind.tag is None and figure == "accuracy"
            drop = max(fall, misses) + trade if is_label else allowed[figure]
            parts[figure, kind] = Goal.of(gaps[figure][inside], np.full(cascade.size, -drop))
            least.append(np.minimum(parts[figure, kind].floor, -_leeway(grid, switch, kind)))
    tags = [kind.tag if kind else None for _, kind in parts]
    return Goals(
        accuracy=Goal.of(*accuracy_by_case(cascade, switch, rows)),
        accuracy_gap=Goal.of(gaps["accuracy"], 0),
        recall=recall,
        kinds=_stacked(list(parts.values()), cascade.size),
        names=list(parts),
        few=np.array([tag is None or tag in grid.groups for tag in tags], bool)[:, None],
        least=np.reshape(least, (-1, cascade.size)),
    )


def _leeway(grid: Grid, switch: Switch, kind: CaseKind | None) -> float:
    """How far a kind may fall on these cases, if that is beyond its allowance but may be chance.

    A label or a value of `by` gets no benefit of the doubt, since a rare one could prove no harm.
    """
    if kind is None or kind.tag not in (None, switch.by):
        return 1
    return _GRAVE if kind.tag is None and len(grid.question.names) > _FEW_LABELS else 0


def rare_outcome(grid: Grid, rows: Ints) -> tuple[str, Ints] | None:
    """The rare side of a two-way question, with its cases, unless `positive` already guards it."""
    question = grid.question
    sides = {
        outcome: rows[grid.is_outcome(grid.expected[rows], outcome)]
        for outcome in question.outcomes
        if outcome != question.abstain
    }
    if len(sides) != 2:
        return None
    rarer = min(sides, key=lambda outcome: len(sides[outcome]))
    rare = rarer != question.positive and len(sides[rarer]) < _RARE * len(rows)
    return (rarer, sides[rarer]) if rare else None


def _kinds(grid: Grid, figure: Figure, cases: Ints) -> Iterator[tuple[CaseKind | None, Ints]]:
    """The parts of `cases` on which a figure is checked, with their positions in it."""
    if figure not in ("accuracy", "recall"):
        if len(cases):
            yield None, np.arange(len(cases))
        return
    position = np.full(len(grid.expected), -1)
    position[cases] = np.arange(len(cases))
    for kind in grid.kinds:
        inside = np.sort(position[kind.cases])
        fewest = _FEWEST_IN_KIND if kind.tag else 1
        if fewest <= len(inside := inside[inside >= 0]) < len(cases):
            yield kind, inside


def _stacked(parts: list[Goal], steps: int) -> Goal:
    def rows(name: str, width: int = steps) -> Floats:
        return np.array([getattr(part, name) for part in parts], float).reshape(-1, width)

    return Goal(rows("total"), rows("squares"), rows("cases", 1), rows("floor"))
