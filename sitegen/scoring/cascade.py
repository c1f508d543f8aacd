"""What if the candidate decided when it was sure, and the incumbent decided the rest?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.scoring.grid import Grid, Run
from sitegen.scoring.stats import Floats, Interval, Ints, Mask, Share, mean
from sitegen.scoring.usage import ratio, shared_clock
from sitegen.study.settings import Question

STEPS = 100


@dataclass(frozen=True)
class Rule:
    """The outcome of one rule for keeping the candidate's answers, over labelled cases."""

    threshold: float | None
    # A Noul's P(yes), or the fraction of a Score's expected level, that is handed on.
    band: Interval | None
    only: str | None
    kept: int
    kept_correct: int
    kept_abstentions: int
    cascade_correct: int
    kept_share: Share
    kept_accuracy: Share
    accuracy: Share
    recall: Share
    false_clears: Share
    handed_on: Share
    speedup: float | None
    usd_per_thousand: float | None
    # Cases with at least one such answer.
    kept_cases: Mask
    handed_on_cases: Mask


def band(question: Question, threshold: float) -> Interval | None:
    """The two edges between which a Noul or Score is handed on. They open as `threshold` rises."""
    if question.type == "choice":
        return None
    centre = question.threshold if question.type == "noul" else 0.5
    width = max(0.0, 2 * threshold - 1)
    return round(centre * (1 - width), 9), round(centre + (1 - centre) * width, 9)


def certainty(run: Run) -> Floats:
    """The highest threshold at which an answer is kept. NaN where nothing was saved to tell."""
    question = run.question
    if question.type == "choice":
        return run.chosen_probability
    if question.type == "score":
        return np.asarray(1 - np.abs(run.value - run.choice))
    beyond = run.value - question.threshold
    towards_yes = beyond / np.where(beyond >= 0, 1 - question.threshold, question.threshold)
    return np.asarray(0.5 + 0.5 * np.where(run.choice == 0, towards_yes, -towards_yes))


class Cascade:
    """Two evaluators' answers, paired by pass number."""

    def __init__(self, grid: Grid, candidate: Run, incumbent: Run) -> None:
        self.grid, self.candidate, self.incumbent = grid, candidate, incumbent
        self.passes = [number for number in candidate.passes if number in incumbent.passes]
        self.cases: Ints = grid.by_id[grid.labelled[grid.by_id]]
        self.answers = len(self.cases) * len(self.passes)
        sure = certainty(candidate)
        self.has_certainty = not np.isnan(sure).all()
        # A band is shut up to 0.5, so until then it keeps even an answer that its number belies.
        sure = np.fmax(sure, 0 if grid.question.type == "choice" else 0.5)
        # The last step of the sweep at which each answer is kept. An error never is.
        steps = np.floor(np.round(sure * STEPS, 7)).astype(np.int64)
        self.all_steps: Ints = np.where(candidate.answered, steps, -1)
        self.steps = self.new(self.all_steps)
        clock = shared_clock([candidate, incumbent])
        self.clock = clock if clock in candidate.times and clock in incumbent.times else None

    def new(self, values: NDArray[Any]) -> NDArray[Any]:
        """The candidate's paired answers, out of an array of all of them."""
        return self._paired(self.candidate, values)

    def old(self, values: NDArray[Any]) -> NDArray[Any]:
        return self._paired(self.incumbent, values)

    def _paired(self, run: Run, values: NDArray[Any]) -> NDArray[Any]:
        return values[self.cases][:, [run.passes.index(number) for number in self.passes]]

    def _both(self, new: Floats, old: Floats) -> tuple[Floats, Floats] | None:
        """An answer with no saved time or cost takes its evaluator's mean."""
        new, old = self.new(new), self.old(old)
        new_mean, old_mean = mean(new), mean(old)
        if new_mean is None or old_mean is None:
            return None
        return np.nan_to_num(new, nan=new_mean), np.nan_to_num(old, nan=old_mean)

    @cached_property
    def times(self) -> tuple[Floats, Floats] | None:
        if self.clock is None:
            return None
        return self._both(self.candidate.times[self.clock], self.incumbent.times[self.clock])

    @cached_property
    def costs(self) -> tuple[Floats, Floats] | None:
        return self._both(self.candidate.cost, self.incumbent.cost)

    def sweep(self) -> list[Rule]:
        thresholds = [step / STEPS for step in range(STEPS + 1 if self.has_certainty else 1)]
        return self._rules(self.steps, [(threshold, None) for threshold in thresholds])

    def keep_only(self, outcome: str) -> Rule:
        kept: Mask = self.grid.is_outcome(self.new(self.candidate.choice), outcome)
        return self._rules(np.where(kept, 0, -1), [(None, outcome)])[0]

    def _rules(self, steps: Ints, names: list[tuple[float | None, str | None]]) -> list[Rule]:
        grid, question, answers = self.grid, self.grid.question, self.answers

        def kept(values: NDArray[Any]) -> Floats:
            """The sum of `values` over the answers kept at each step."""
            sums = np.bincount(steps.ravel() + 1, values.ravel(), minlength=STEPS + 2)
            return np.cumsum(sums[::-1], dtype=np.float64)[::-1][1:]

        def blended(new: Mask, old: Mask) -> list[int]:
            return [int(count) for count in kept(new) + old.sum() - kept(old)]

        def spent(both: tuple[Floats, Floats] | None, step: int) -> float | None:
            """The candidate is always asked; the incumbent only for what is handed on."""
            return float(both[0].sum() + both[1][steps < step].sum()) if both else None

        choices = self.new(self.candidate.choice), self.old(self.incumbent.choice)
        positive = grid.is_outcome(grid.expected[self.cases], question.positive)[:, None]
        positives = int(positive.sum()) * len(self.passes)
        caught, cleared = (
            blended(*(positive & grid.is_outcome(choice, outcome) for choice in choices))
            for outcome in (question.positive, question.negative)
        )
        right = self.new(self.candidate.right)
        correct = blended(right, self.old(self.incumbent.right))
        counts, kept_right = kept(steps >= 0), kept(right)
        abstained = kept(grid.is_outcome(choices[0], question.abstain))
        alone = float(self.times[1].sum()) if self.times else None
        highest, lowest = np.full(len(grid.expected), -1), np.full(len(grid.expected), STEPS)
        highest[self.cases], lowest[self.cases] = steps.max(axis=1), steps.min(axis=1)
        return [
            Rule(
                threshold=threshold,
                band=None if threshold is None else band(question, threshold),
                only=only,
                kept=int(counts[step]),
                kept_correct=int(kept_right[step]),
                kept_abstentions=int(abstained[step]),
                cascade_correct=correct[step],
                kept_share=Share(int(counts[step]), answers),
                kept_accuracy=Share(int(kept_right[step]), int(counts[step])),
                accuracy=Share(correct[step], answers),
                recall=Share(caught[step], positives),
                false_clears=Share(cleared[step], positives if question.negative else 0),
                handed_on=Share(answers - int(counts[step]), answers),
                speedup=ratio(alone, spent(self.times, step)),
                usd_per_thousand=ratio(spent(self.costs, step), answers / 1000),
                kept_cases=highest >= step,
                handed_on_cases=lowest < step,
            )
            for step, (threshold, only) in enumerate(names)
        ]

    def kept_by_case(self, values: NDArray[Any], steps: int) -> Floats:
        """For each case and step, the sum of `values` over the answers kept."""
        sums = np.zeros((len(self.cases), steps))
        for column in range(len(self.passes)):
            sums += (self.steps[:, column, None] >= np.arange(steps)) * values[:, column, None]
        return sums
