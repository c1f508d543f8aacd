"""What if the candidate decided when it was sure, and the incumbent decided the rest?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.scoring.evaluator.usage import NEGLIGIBLE, ratio
from sitegen.scoring.stats import Floats, Interval, Ints, Mask, Share
from sitegen.scoring.switch.pairing import Fact, Pairing, Spend


@dataclass(frozen=True)
class Rule:
    """The outcome of one rule for keeping the candidate's answers.

    What needs a label comes from the labelled cases that both evaluators were asked. The share
    kept, time and cost come from every case that the candidate was asked.
    """

    # None where each kind has its own.
    threshold: float | None
    # A Noul's P(yes), or the fraction of a Score's expected level, that is handed on.
    band: Interval | None
    kept: int
    kept_correct: int
    kept_abstentions: int
    cascade_correct: int
    kept_share: Share
    # Of all answers: those that are kept and do not abstain, and those that are kept and do.
    decided: Share
    abstained: Share
    kept_accuracy: Share
    # Kept answers that the incumbent also gives.
    kept_agreement: Share
    accuracy: Share
    recall: Share
    positives_abstained: Share
    false_clears: Share
    handed_on: Share
    speedup: float | None
    usd_per_thousand: float | None
    # None unless repeats are clearly quicker, or cheaper, than a first pass.
    first_pass_speedup: float | None
    first_pass_usd_per_thousand: float | None
    # The name of the first check that does not pass.
    ruled_out_by: str | None = None

    @property
    def new_case_speedup(self) -> float | None:
        return self.first_pass_speedup or self.speedup

    @property
    def new_case_usd_per_thousand(self) -> float | None:
        return self.first_pass_usd_per_thousand or self.usd_per_thousand


class Cascade:
    """Replays a pairing on some of the cases, at each threshold."""

    def __init__(self, pairing: Pairing, cases: Mask, steps: Ints | None = None) -> None:
        """With `steps`, there is one rule: each case has the threshold at that position."""
        order = pairing.grid.sample.frame.order
        self.pairing, self.cases, self.rows = pairing, cases, order[cases[order]]
        self._steps = pairing.certainty.steps
        self._thresholds: list[float | None] = [*pairing.certainty.thresholds]
        if steps is not None:
            self._steps, self._thresholds = np.where(self._steps >= steps[:, None], 0, -1), [None]
        self.size = len(self._thresholds)

    def kept_sums(self, values: NDArray[Any], rows: Ints | None = None) -> Floats:
        """For each threshold, the sum of `values` over the answers that it keeps."""
        rows = self.rows if rows is None else rows
        sums = np.bincount(self._steps[rows].ravel() + 1, values[rows].ravel(), self.size + 1)
        return np.asarray(sums[:0:-1].cumsum()[::-1], dtype=float)

    def kept_by_case(self, values: NDArray[Any], rows: Ints) -> Floats:
        """The same for each case apart. `values` has a row for each of `rows`."""
        cells = np.arange(len(rows))[:, None] * (self.size + 1) + self._steps[rows] + 1
        sums = np.bincount(cells.ravel(), values.ravel(), len(rows) * (self.size + 1))
        return np.asarray(sums.reshape(-1, self.size + 1)[:, :0:-1].cumsum(axis=1)[:, ::-1], float)

    def total(self, values: NDArray[Any], weights: Floats | None = None) -> float:
        """The sum over answers, by weight. Without `weights`, each case weighs 1."""
        weights = self.pairing.candidate.parts if weights is None else weights
        return float((values[self.rows] * weights[self.rows]).sum())

    def share(self, fact: Fact) -> Share:
        """How often a fact holds of the incumbent."""
        counts = (fact.old & fact.among)[self.rows].sum(), fact.among[self.rows].sum()
        weights = (self.total(each * fact.among, fact.weights) for each in (fact.old_rate, 1))
        return Share.weighing(*counts, *weights)

    def spent(self, spend: Spend) -> Floats:
        """At each threshold. The candidate is always asked; the incumbent for what is handed on."""
        saved, alone = (
            self.kept_sums(spend.old * self.pairing.candidate.parts),
            self.total(spend.old),
        )
        # Subtraction can leave a speck where nothing is handed on at all.
        return self.total(spend.new) + np.where(saved < alone * (1 - 1e-12), alone - saved, 0)

    @cached_property
    def gains(self) -> Floats:
        """At each threshold, how many times less is spent. Infinite where nothing is."""
        _, spend = self.pairing.gain
        alone, spent = self.total(spend.old), self.spent(spend)
        return np.where(spent < NEGLIGIBLE, np.inf, alone / np.maximum(spent, NEGLIGIBLE))

    def _kept(self, fact: Fact, hits: Mask | bool, rate: Any) -> tuple[Floats, Floats]:
        """At each threshold, the kept hits: as a count, and by weight."""
        return self.kept_sums(hits & fact.among), self.kept_sums(rate * fact.among * fact.weights)

    def _among_kept(self, fact: Fact, hits: Mask, rate: NDArray[Any]) -> list[Share]:
        (count, weight), (of, of_weight) = self._kept(fact, hits, rate), self._kept(fact, True, 1)
        return [Share.weighing(*each) for each in zip(count, of, weight, of_weight, strict=True)]

    def together(self, fact: Fact) -> list[Share]:
        """At each threshold, how often a fact holds of the answer that would be used."""
        alone, whole = self.share(fact), self.total(fact.among, fact.weights)
        new, new_weight = self._kept(fact, fact.new, fact.new)
        old, old_weight = self._kept(fact, fact.old, fact.old_rate)
        weights = self.total(fact.old_rate * fact.among, fact.weights) + new_weight - old_weight
        return [
            Share.weighing(count, alone.of, weight, whole)
            for count, weight in zip(alone.count + new - old, weights, strict=True)
        ]

    def _speedups(self, time: Spend | None) -> list[float | None]:
        if time is None:
            return [None] * self.size
        alone = self.total(time.old)
        return [ratio(alone, spent) for spent in self.spent(time).tolist()]

    def _prices(self, cost: Spend | None) -> list[float | None]:
        if cost is None:
            return [None] * self.size
        cases = self.total(self.pairing.candidate.asked)
        return [ratio(1000 * spent, cases) for spent in self.spent(cost).tolist()]

    @cached_property
    def _abstained(self) -> Mask:
        grid = self.pairing.grid
        return grid.is_outcome(self.pairing.candidate.choice, grid.question.abstain)

    @cached_property
    def rules(self) -> list[Rule]:
        """One for each threshold."""
        pairing, certainty, asked = (
            self.pairing,
            self.pairing.certainty,
            self.pairing.candidate.asked,
        )
        right, same = pairing.right, pairing.same
        answers, cases = int(asked[self.rows].sum()), self.total(asked)
        kept, weight = self.kept_sums(asked), self.kept_sums(pairing.candidate.parts)

        def of_all(hits: Mask) -> list[Share]:
            sums = self.kept_sums(hits), self.kept_sums(hits * pairing.candidate.parts)
            return [Share.weighing(n, answers, w, cases) for n, w in zip(*sums, strict=True)]

        accuracy = self.together(right)
        kept_accuracy = self._among_kept(right, right.new, right.new)
        thresholds = self._thresholds
        columns: dict[str, list[Any]] = {
            "threshold": thresholds,
            "band": [None if each is None else certainty.band(each) for each in thresholds],
            "kept": kept.astype(int).tolist(),
            "kept_correct": [share.count for share in kept_accuracy],
            "kept_abstentions": self.kept_sums(self._abstained).astype(int).tolist(),
            "cascade_correct": [share.count for share in accuracy],
            "kept_share": of_all(asked),
            "decided": of_all(asked & ~self._abstained),
            "abstained": of_all(self._abstained),
            "kept_accuracy": kept_accuracy,
            "kept_agreement": self._among_kept(same, same.old, same.old_rate),
            "accuracy": accuracy,
            "recall": self.together(pairing.caught),
            "positives_abstained": self.together(pairing.abstained),
            "false_clears": self.together(pairing.cleared),
            "handed_on": [
                Share.weighing(answers - n, answers, cases - w, cases)
                for n, w in zip(kept, weight, strict=True)
            ],
            "speedup": self._speedups(pairing.time),
            "usd_per_thousand": self._prices(pairing.cost),
            "first_pass_speedup": self._speedups(pairing.first_pass_time),
            "first_pass_usd_per_thousand": self._prices(pairing.first_pass_cost),
        }
        return [Rule(**{k: v[step] for k, v in columns.items()}) for step in range(self.size)]

    def answers_behind(self, step: int) -> dict[str, Mask]:
        """For each figure of one rule, the candidate's answers that it counts."""
        pairing, kept = self.pairing, self._steps >= step

        def together(fact: Fact) -> Mask:
            return fact.among & np.where(kept, fact.new, fact.old)

        found = {
            "kept": kept,
            "decided": kept & ~self._abstained,
            "handed_on": pairing.candidate.asked & ~kept,
            "kept_correct": kept & pairing.right.among & pairing.right.new,
            "kept_abstentions": kept & self._abstained,
            "kept_agreement": kept & pairing.same.among & pairing.same.old,
            "accuracy": together(pairing.right),
            "recall": together(pairing.caught),
            "false_clears": together(pairing.cleared),
        }
        return {name: answers & self.cases[:, None] for name, answers in found.items()}
