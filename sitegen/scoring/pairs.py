"""Evaluators against each other, on the same cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sitegen.scoring.grid import NONE, Grid, Run
from sitegen.scoring.stats import ALPHA, Interval, Ints, Mask, holm, paired_bounds, sign_flip_p


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    # a's accuracy minus b's.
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
        tests = self.p, self.p_holm, self.distinguishable
        return Pair(
            self.b, self.a, -self.difference, (-high, -low), *tests, self.only_b, self.only_a
        )


@dataclass(frozen=True)
class Standing:
    """Who leads on some set of cases."""

    cases: int
    # Best first.
    accuracy: dict[str, float]
    pairs: list[Pair]
    # The top evaluator, and any that the paired test cannot tell from it.
    leaders: list[str]

    def pair(self, a: str, b: str) -> Pair:
        return next(pair for pair in self.pairs if {pair.a, pair.b} == {a, b}).led_by(a)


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


def compare(runs: Sequence[Run], cases: Mask) -> list[Pair]:
    count = int(cases.sum())
    if not count:
        return []
    couples = list(combinations(runs, 2))
    scaled = [_scaled_differences(a, b)[cases] for a, b in couples]
    p_values = [sign_flip_p(differences) for differences in scaled]
    pairs = []
    for (a, b), whole, p, p_holm in zip(couples, scaled, p_values, holm(p_values), strict=True):
        scale = len(a.passes) * len(b.passes)
        total = int(whole.sum()) / scale
        low, high = map(float, paired_bounds(total, int((whole**2).sum()) / scale**2, count))
        pairs.append(
            Pair(
                a=a.evaluator.id,
                b=b.evaluator.id,
                difference=total / count,
                interval=(low, high),
                p=p,
                p_holm=p_holm,
                distinguishable=p_holm <= ALPHA and not low <= 0 <= high,
                only_a=cases & a.mostly_right & ~b.mostly_right,
                only_b=cases & b.mostly_right & ~a.mostly_right,
            )
        )
    return pairs


def _scaled_differences(a: Run, b: Run) -> Ints:
    """Per-case differences in accuracy, times both numbers of passes to make them whole."""
    return np.asarray(a.right.sum(axis=1) * len(b.passes) - b.right.sum(axis=1) * len(a.passes))


def standing(grid: Grid, cases: Mask) -> Standing:
    if not cases.any():
        return Standing(0, {}, [], [])
    scores = {id_: float(run.right[cases].mean()) for id_, run in grid.runs.items()}
    accuracy = dict(sorted(scores.items(), key=lambda item: -item[1]))
    pairs = compare(list(grid.runs.values()), cases)
    top = next(iter(accuracy), None)
    beaten = {p.led_by(top).b for p in pairs if top and top in (p.a, p.b) and p.distinguishable}
    return Standing(int(cases.sum()), accuracy, pairs, [i for i in accuracy if i not in beaten])


def second_look(grid: Grid, overall: Standing) -> SecondLook | None:
    """One evaluator's mistakes are no evidence against a label, so this takes two."""
    runs = [run for run in grid.runs.values() if run.answered.any()]
    if len(runs) < 2:
        return None
    shared = runs[0].majority
    cases = grid.labelled & (shared != NONE) & (shared != grid.expected)
    for run in runs[1:]:
        cases &= run.majority == shared
    if not cases.any():
        return None
    steady = np.all([(run.choice == shared[:, None]).all(axis=1) for run in runs], axis=0)
    without = standing(grid, grid.labelled & ~cases)
    return SecondLook(
        cases=cases,
        unanimous=cases & steady,
        abstentions=int(grid.is_outcome(shared[cases], grid.question.abstain).sum()),
        wrong_answers={id_: int((~run.right[cases]).sum()) for id_, run in grid.runs.items()},
        without=without,
        same_order=list(without.accuracy) == list(overall.accuracy),
        same_verdicts=[p.distinguishable for p in without.pairs]
        == [p.distinguishable for p in overall.pairs],
    )
