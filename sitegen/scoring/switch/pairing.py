"""Sets each of a candidate's answers beside what the incumbent said of the same case."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sitegen.scoring.evaluator.usage import NEGLIGIBLE, dearer_first_pass, shared_clock
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, Ints, Mask
from sitegen.scoring.switch.certainty import certainty

# What the gain is measured in: the first of these that both evaluators saved.
Basis = Literal["time", "cost", "calls"]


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
    # What each answer weighs.
    weights: Floats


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
        # For each of the candidate's answers, the column of the incumbent's that stands beside it.
        self.partner = np.where(has_same, same, incumbent.asked.argmax(axis=1)[:, None])
        matched = (has_same | ~candidate.asked).all(axis=1)
        # Whether the two have the same passes of a case.
        self.alike = (matched & (candidate.times_asked == incumbent.times_asked))[:, None]
        clock = shared_clock([candidate, incumbent])
        self.clock = clock if clock in candidate.times and clock in incumbent.times else None

    def paired(self, values: NDArray[Any]) -> NDArray[Any]:
        """The incumbent's value in the pass that each of the candidate's answers is set beside."""
        return np.take_along_axis(values, self.partner, axis=1)

    def expected(self, values: NDArray[Any]) -> Floats:
        """The incumbent's value for each of the candidate's answers. NaN if it lacks the case."""
        return np.where(self.alike, self.paired(values), self.incumbent.by_case(values)[:, None])

    def _fact(self, cases: Mask, new: Mask, old: Mask) -> Fact:
        among = self.candidate.asked & (cases & self.shared)[:, None]
        rate = np.nan_to_num(self.expected(old))
        return Fact(among, new, self.paired(old), rate, self.candidate.weights)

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
    def abstained(self) -> Fact:
        return self._outcome(self.grid.question.abstain)

    @cached_property
    def same(self) -> Fact:
        """`old` and `old_rate` say whether the incumbent gives the candidate's answer."""
        new, old = self.candidate, self.incumbent
        paired = new.answered & (new.choice == self.paired(old.choice))
        votes = np.take_along_axis(old.votes, new.choice, axis=1) * new.answered
        rate = np.where(self.alike, paired, votes / np.maximum(old.times_asked, 1)[:, None])
        return Fact(new.asked & self.shared[:, None], new.answered, paired, rate, new.parts)

    @cached_property
    def differing(self) -> Mask:
        """The cases on which the two do not give the same reply in every pass."""
        new, old = self.candidate, self.incumbent
        unlike = new.choice != self.paired(old.choice)
        wavering = (old.unstable | old.failed.any(axis=1))[:, None] & ~self.alike
        return np.asarray(self.shared & (new.asked & (unlike | wavering)).any(axis=1))

    @cached_property
    def lacking(self) -> Floats:
        """The share of each case's passes that the candidate lacks, up to its usual number."""
        new = self.candidate
        lacks = lacking_passes(new, self.incumbent, len(new.passes))
        return np.where(new.covers, lacks / np.maximum(lacks + new.times_asked, 1), 1)

    @cached_property
    def incomplete(self) -> Mask:
        """The cases on which the candidate lacks an answer, or the incumbent gave none."""
        old = self.incumbent
        return (self.lacking > 0) | ~old.covers | old.failed.any(axis=1)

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
    def gain(self) -> tuple[Basis, Spend]:
        """What a new case takes, so that answers served from a cache earn no go-ahead."""
        if self.time:
            return "time", self.first_pass_time or self.time
        if self.cost:
            return "cost", self.first_pass_cost or self.cost
        shape = self.candidate.asked.shape
        return "calls", Spend(np.zeros(shape), np.ones(shape))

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


def lacking_passes(new: Run, old: Run, most: int) -> Ints:
    """For each case that both were asked, how many of the old one's passes the new one lacks.

    Rows that go missing by accident do so on both sides. If the old one lacks about as many, this
    is 0 everywhere.
    """
    both = new.covers & old.covers
    lacks = np.maximum(np.minimum(old.times_asked, most) - new.times_asked, 0) * both
    theirs = np.maximum(np.minimum(new.times_asked, len(old.passes)) - old.times_asked, 0) * both
    return np.asarray(lacks * (lacks.sum() - theirs.sum() > 3 * np.sqrt(2 * theirs.sum())))
