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
        # A Score saved only as whole levels says nothing of how sure it is.
        silent = np.isnan(sure) | ((sure == 1) & (grid.question.type == "score"))
        self.has_certainty = not silent.all()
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
        """An answer with no saved time or cost takes its evaluator's mean, if most have one."""
        new, old = self.new(new), self.old(old)
        if max(np.isnan(new).mean(), np.isnan(old).mean()) > 0.5:
            return None
        return np.nan_to_num(new, nan=mean(new) or 0), np.nan_to_num(old, nan=mean(old) or 0)

    @cached_property
    def times(self) -> tuple[Floats, Floats] | None:
        if self.clock is None:
            return None
        return self._both(self._waits(self.candidate), self._waits(self.incumbent))

    def _waits(self, run: Run) -> Floats:
        """A failure often has no model time, yet it was waited for."""
        ms = run.times[self.clock or ""]
        return np.where(np.isnan(ms) & ~run.answered, run.times.get("wall_ms", ms), ms)

    @cached_property
    def untimed(self) -> int:
        """Paired answers, on either side, whose time was filled in."""
        if self.times is None:
            return 0
        sides = self.new(self._waits(self.candidate)), self.old(self._waits(self.incumbent))
        return sum(int(np.isnan(ms).sum()) for ms in sides)

    @cached_property
    def untimed_failures(self) -> int:
        """The candidate's. Each may have been a long timeout."""
        if self.times is None:
            return 0
        return int(self.new(np.isnan(self._waits(self.candidate)) & ~self.candidate.answered).sum())

    @cached_property
    def costs(self) -> tuple[Floats, Floats] | None:
        return self._both(self.candidate.cost, self.incumbent.cost)

    def sweep(self) -> list[Rule]:
        steps = range(STEPS + 1 if self.has_certainty else 1)
        return [self._rule(step / STEPS, None) for step in steps]

    def keep_only(self, outcome: str) -> Rule:
        return self._rule(None, outcome)

    @cached_property
    def _facts(self) -> dict[str, tuple[Mask, Mask]]:
        """What holds of each paired answer: the candidate's, then the incumbent's."""
        grid, question = self.grid, self.grid.question
        new, old = self.new(self.candidate.choice), self.old(self.incumbent.choice)
        positive = grid.is_outcome(grid.expected[self.cases], question.positive)[:, None]

        def given(outcome: str | None, among: Any) -> tuple[Mask, Mask]:
            return among & grid.is_outcome(new, outcome), among & grid.is_outcome(old, outcome)

        return {
            "right": (self.new(self.candidate.right), self.old(self.incumbent.right)),
            "abstained": given(question.abstain, True),
            "caught": given(question.positive, positive),
            "cleared": given(question.negative, positive),
            "positive": (np.broadcast_to(positive, new.shape),) * 2,
        }

    def _answers(self, threshold: float | None, only: str | None) -> dict[str, Mask]:
        """The paired answers that each of a rule's figures counts."""
        if threshold is None:
            kept = self.grid.is_outcome(self.new(self.candidate.choice), only)
        else:
            kept = self.steps >= round(threshold * STEPS)

        def together(fact: str) -> Mask:
            new, old = self._facts[fact]
            return (kept & new) | (~kept & old)

        return {
            "kept": kept,
            "handed_on": ~kept,
            "kept_correct": kept & self._facts["right"][0],
            "kept_abstentions": kept & self._facts["abstained"][0],
            "accuracy": together("right"),
            "recall": together("caught"),
            "false_clears": together("cleared"),
        }

    def _rule(self, threshold: float | None, only: str | None) -> Rule:
        question, total = self.grid.question, self.answers
        answers = self._answers(threshold, only)
        count = {name: int(np.count_nonzero(mask)) for name, mask in answers.items()}
        positives = int(np.count_nonzero(self._facts["positive"][0]))

        def spent(both: tuple[Floats, Floats] | None) -> float | None:
            """The candidate is always asked; the incumbent only for what is handed on."""
            return float(both[0].sum() + (both[1] * answers["handed_on"]).sum()) if both else None

        alone = float(self.times[1].sum()) if self.times else None
        return Rule(
            threshold=threshold,
            band=None if threshold is None else band(question, threshold),
            only=only,
            kept=count["kept"],
            kept_correct=count["kept_correct"],
            kept_abstentions=count["kept_abstentions"],
            cascade_correct=count["accuracy"],
            kept_share=Share(count["kept"], total),
            kept_accuracy=Share(count["kept_correct"], count["kept"]),
            accuracy=Share(count["accuracy"], total),
            recall=Share(count["recall"], positives),
            false_clears=Share(count["false_clears"], positives if question.negative else 0),
            handed_on=Share(count["handed_on"], total),
            speedup=ratio(alone, spent(self.times)),
            usd_per_thousand=ratio(spent(self.costs), total / 1000),
        )

    def cases_behind(self, rule: Rule) -> dict[str, Mask]:
        """For each of a rule's figures, the cases with an answer that it counts."""
        found = {}
        for name, answers in self._answers(rule.threshold, rule.only).items():
            found[name] = np.zeros(len(self.grid.expected), dtype=bool)
            found[name][self.cases] = answers.any(axis=1)
        return found

    def kept_by_case(self, values: NDArray[Any], steps: int) -> Floats:
        """For each case and step, the sum of `values` over the answers kept."""
        sums = np.zeros((len(self.cases), steps))
        for column in range(len(self.passes)):
            sums += (self.steps[:, column, None] >= np.arange(steps)) * values[:, column, None]
        return sums
