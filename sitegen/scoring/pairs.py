"""Evaluators against each other, on the same cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.sample import Gaps
from sitegen.scoring.stats import ALPHA, NONE, Interval, Ints, Mask

# The exact test needs whole numbers. Shares of passes are rounded to this many parts at most.
_FINEST = 27_720


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    # The labelled cases that both were asked, and on them, a's accuracy minus b's.
    cases: int
    difference: float
    interval: Interval
    p: float
    p_holm: float
    distinguishable: bool
    # Cases that one got right in most passes and the other did not.
    only_a: Mask
    only_b: Mask

    def led_by(self, id_: str) -> "Pair":
        """The same comparison, with `id_` as a."""
        if id_ == self.a:
            return self
        low, high = self.interval
        names = replace(self, a=self.b, b=self.a, only_a=self.only_b, only_b=self.only_a)
        return replace(names, difference=-self.difference, interval=(-high, -low))


@dataclass(frozen=True)
class Standing:
    """Who leads on some set of cases. Leaving cases out never helps an evaluator's place."""

    cases: int
    # Each on the cases that it was asked, in order of how many cases it got right.
    accuracy: dict[str, float]
    pairs: list[Pair]
    # The top evaluator, and any that the paired test cannot tell from it.
    leaders: list[str]
    # Those that lack too many cases to lead, but that the top one did not beat on the rest.
    undecided: list[str]

    @property
    def widest_margin(self) -> float | None:
        """Half the width of the widest gap's interval."""
        return max(((pair.interval[1] - pair.interval[0]) / 2 for pair in self.pairs), default=None)

    @property
    def ranked_pairs(self) -> list[Pair]:
        """In the order of the ranking, each led by whichever is ahead on their shared cases."""
        found = filter(None, (self.pair(a, b) for a, b in combinations(self.accuracy, 2)))
        return [pair if pair.difference >= 0 else pair.led_by(pair.b) for pair in found]

    def pair(self, a: str, b: str) -> Pair | None:
        """None if they share no labelled case."""
        return next((pair.led_by(a) for pair in self.pairs if {pair.a, pair.b} == {a, b}), None)


@dataclass(frozen=True)
class SecondLook:
    """Cases where every evaluator's majority answer is the same, and is not the label."""

    cases: Mask
    unanimous: Mask
    abstentions: int
    wrong_answers: dict[str, int]
    without: Standing
    same_order: bool
    same_verdicts: bool
    # For each of those cases, the option that they give.
    answer: Ints = field(repr=False)


def _gap(a: Run, b: Run, cases: Mask) -> tuple[float, Interval, float]:
    """a's accuracy minus b's, its interval and its p-value. A case that one lacks counts wrong."""
    sample, rows = a.sample, np.flatnonzero(cases)
    passes = [np.maximum(run.times_asked[rows], 1) for run in (a, b)]
    new, old = (r.votes[rows] / k[:, None] for r, k in zip((a, b), passes, strict=True))
    by_label, known = new - old, sample.labelled[rows]
    gap = by_label[np.arange(len(rows)), sample.expected[rows]] * known
    low, high = (np.where(known, gap, end) for end in (by_label.min(axis=1), by_label.max(axis=1)))
    found = sample.gap(rows, Gaps(rows, low[:, None], high[:, None]))
    sums = sample.by_group(rows, (gap * sample.weight[rows])[:, None])[:, 0]
    scale: float = min(_FINEST, math.lcm(*np.unique(passes).tolist()))
    if sample.estimated or np.abs(sums).max() * scale > _FINEST:
        scale = _FINEST / max(1, np.abs(sums).max())
    whole: Ints = np.rint(sums * scale).astype(np.int64)
    return float(found.value[0]), found.interval, stats.sign_flip_p(whole)


def compare(runs: Sequence[Run], cases: Mask) -> list[Pair]:
    """Every two evaluators, on those of the cases that both were asked."""
    couples = [(a, b, cases & a.covers & b.covers) for a, b in combinations(runs, 2)]
    couples = [(a, b, both) for a, b, both in couples if (both & a.sample.labelled).any()]
    gaps = [_gap(*couple) for couple in couples]
    couples = [(a, b, both & a.sample.labelled) for a, b, both in couples]
    adjusted = stats.holm([p for _, _, p in gaps])
    return [
        Pair(
            a=a.evaluator.id,
            b=b.evaluator.id,
            cases=int(shared.sum()),
            difference=difference,
            interval=(low, high),
            p=p,
            p_holm=p_holm,
            distinguishable=p_holm <= ALPHA and not low <= 0 <= high,
            only_a=shared & a.mostly_right & ~b.mostly_right,
            only_b=shared & b.mostly_right & ~a.mostly_right,
        )
        for (a, b, shared), (difference, (low, high), p), p_holm in zip(
            couples, gaps, adjusted, strict=True
        )
    ]


def standing(grid: Grid, cases: Mask) -> Standing:
    """`cases` includes any unlabelled ones that the labels speak for."""
    weight, size = grid.sample.weight * cases, int((cases & grid.labelled).sum())
    runs = {id_: run for id_, run in grid.runs.items() if weight[run.covers].any()}
    if not runs:
        return Standing(size, {}, [], [], [])
    right = {
        id_: round(stats.total(np.nan_to_num(run.by_case(run.right)) * weight), 9)
        for id_, run in runs.items()
    }
    top, *others = sorted(runs, key=lambda id_: -right[id_])
    accuracy = {id_: right[id_] / stats.total(weight[runs[id_].covers]) for id_ in [top, *others]}
    found = Standing(size, accuracy, compare(list(runs.values()), cases), [top], [])
    for id_ in others:
        best, other, pair = runs[top], runs[id_], found.pair(top, id_)
        beaten = pair is not None and pair.distinguishable and pair.difference > 0
        if beaten and _ahead_whatever_is_missing(best, other, cases & other.covers):
            continue
        lacks = (cases & grid.labelled & best.covers & ~other.covers).any()
        trails = lacks and _ahead_whatever_is_missing(best, other, cases & best.covers)
        (found.undecided if trails else found.leaders).append(id_)
    return found


def _ahead_whatever_is_missing(a: Run, b: Run, cases: Mask) -> bool:
    """Whether a is clearly ahead on these cases, when any that either lacks counts against it."""
    _, (low, _), p = _gap(a, b, cases)
    return low > 0 and p <= ALPHA


def second_look(grid: Grid, overall: Standing) -> SecondLook | None:
    """One evaluator's mistakes are no evidence against a label, so each case takes two."""
    runs = [run for run in grid.runs.values() if run.answered.any()]
    if len(runs) < 2:
        return None
    shared = np.max([run.majority for run in runs], axis=0)
    cases = grid.labelled & (shared != NONE) & (shared != grid.expected)
    cases &= sum(run.covers.astype(int) for run in runs) >= 2
    steady = cases.copy()
    for run in runs:
        cases &= (run.majority == shared) | ~run.covers
        steady &= ((run.choice == shared[:, None]) | ~run.asked).all(axis=1)
    if not cases.any():
        return None
    without = standing(grid, ~cases)
    return SecondLook(
        cases=cases,
        unanimous=cases & steady,
        abstentions=int(grid.is_outcome(shared[cases], grid.question.abstain).sum()),
        wrong_answers={
            id_: int((run.scored & ~run.right)[cases].sum()) for id_, run in grid.runs.items()
        },
        without=without,
        same_order=list(without.accuracy) == list(overall.accuracy),
        same_verdicts=[p.distinguishable for p in without.pairs]
        == [p.distinguishable for p in overall.pairs],
        answer=shared,
    )
