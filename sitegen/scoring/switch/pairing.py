"""Sets each of a candidate's answers beside what the incumbent said of the same case."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.scoring.evaluator.usage import NEGLIGIBLE, dearer_first_pass, shared_clock
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, Mask
from sitegen.scoring.switch.certainty import certainty


@dataclass(frozen=True)
class Fact:
    """Something that holds of an answer or not, laid out as the candidate's answers are."""

    # The answers of which it is asked.
    among: Mask
    new: Mask
    # Of the incumbent's answer in the paired pass.
    old: Mask
    # The same, or where the two have different passes of a case, the incumbent's rate on it.
    old_rate: Floats


@dataclass(frozen=True)
class Spend:
    """The time or money that each side takes, laid out as the candidate's answers are."""

    new: Floats
    old: Floats


class Pairing:
    """Passes pair by number. Where a case's passes differ, every one of them still counts."""

    def __init__(self, grid: Grid, candidate: Run, incumbent: Run) -> None:
        self.grid, self.candidate, self.incumbent = grid, candidate, incumbent
        self.certainty = certainty(candidate)
        self.shared: Mask = candidate.covers & incumbent.covers
        column = {number: index for index, number in enumerate(incumbent.passes)}
        same = np.array([column.get(number, -1) for number in candidate.passes])
        has_same = incumbent.asked[:, same] & (same >= 0)
        self._partner = np.where(has_same, same, incumbent.asked.argmax(axis=1)[:, None])
        matched = (has_same | ~candidate.asked).all(axis=1)
        self._alike = (matched & (candidate.times_asked == incumbent.times_asked))[:, None]
        clock = shared_clock([candidate, incumbent])
        self.clock = clock if clock in candidate.times and clock in incumbent.times else None

    def paired(self, values: NDArray[Any]) -> NDArray[Any]:
        """The incumbent's value in the pass that each of the candidate's answers is set beside."""
        return np.take_along_axis(values, self._partner, axis=1)

    def expected(self, values: NDArray[Any]) -> Floats:
        """The incumbent's value for each of the candidate's answers. NaN if it lacks the case."""
        return np.where(self._alike, self.paired(values), self.incumbent.by_case(values)[:, None])

    def _fact(self, cases: Mask, new: Mask, old: Mask) -> Fact:
        among = self.candidate.asked & (cases & self.shared)[:, None]
        return Fact(among, new, self.paired(old), np.nan_to_num(self.expected(old)))

    def _outcome(self, outcome: str | None) -> Fact:
        """Giving this outcome to a positive case."""
        new, old = (
            self.grid.is_outcome(r.choice, outcome) for r in (self.candidate, self.incumbent)
        )
        return self._fact(self.grid.positive & (outcome is not None), new, old)

    @cached_property
    def right(self) -> Fact:
        return self._fact(self.grid.labelled, self.candidate.right, self.incumbent.right)

    @cached_property
    def caught(self) -> Fact:
        return self._outcome(self.grid.question.positive)

    @cached_property
    def cleared(self) -> Fact:
        return self._outcome(self.grid.question.negative)

    @cached_property
    def same(self) -> Fact:
        """`old` and `old_rate` say whether the incumbent gives the candidate's answer."""
        new, old = self.candidate, self.incumbent
        paired = new.answered & (new.choice == self.paired(old.choice))
        votes = np.take_along_axis(old.votes, new.choice, axis=1) * new.answered
        rate = np.where(self._alike, paired, votes / np.maximum(old.times_asked, 1)[:, None])
        return Fact(new.asked & self.shared[:, None], new.answered, paired, rate)

    @cached_property
    def _waits(self) -> list[Floats]:
        """Each side's. A failure often has no model time, yet it was waited for."""
        if self.clock is None:
            return []
        return [
            np.where(
                np.isnan(ms := run.times[self.clock]) & run.failed, run.times.get("wall_ms", ms), ms
            )
            for run in (self.candidate, self.incumbent)
        ]

    def _spend(self, sides: list[Floats], *, first_pass: bool = False) -> Spend | None:
        """An answer with no saved time or cost takes its evaluator's mean, if most have one."""
        filled, changed = [], False
        for run, values in zip((self.candidate, self.incumbent), sides, strict=False):
            if 2 * np.count_nonzero(~np.isnan(values)) < len(run.answers):
                return None
            if first_pass and (first := dearer_first_pass(run, values)) is not None:
                values, changed = np.broadcast_to(first[:, None], values.shape), True
            filled.append((np.nan_to_num(values, nan=(usual := run.mean(values) or 0)), usual))
        if not filled or first_pass != changed:
            return None
        (new, _), (old, usual) = filled
        return (
            Spend(new, np.nan_to_num(self.expected(old), nan=usual)) if usual > NEGLIGIBLE else None
        )

    @cached_property
    def time(self) -> Spend | None:
        return self._spend(self._waits)

    @cached_property
    def cost(self) -> Spend | None:
        return self._spend([self.candidate.cost, self.incumbent.cost])

    @cached_property
    def first_pass_time(self) -> Spend | None:
        """None unless one side's repeats are clearly quicker than its first pass."""
        return self._spend(self._waits, first_pass=True)

    @cached_property
    def first_pass_cost(self) -> Spend | None:
        return self._spend([self.candidate.cost, self.incumbent.cost], first_pass=True)

    @cached_property
    def calls(self) -> Spend:
        """Counts the calls to the incumbent, for a study that saved neither time nor cost."""
        shape = self.candidate.asked.shape
        return Spend(np.zeros(shape), np.ones(shape))

    @cached_property
    def untimed(self) -> int:
        """Answers, on either side, whose time was filled in."""
        sides = zip((self.candidate, self.incumbent), self._waits, strict=False)
        return sum(int((np.isnan(ms) & run.asked).sum()) for run, ms in sides) if self.time else 0

    @cached_property
    def untimed_failures(self) -> Mask:
        """The cases where the candidate failed with no saved time. Each may have been a timeout."""
        untimed = np.isnan(self._waits[0]) if self.time else False
        return np.asarray((self.candidate.failed & untimed).any(axis=1))
