"""Chooses a threshold on half of the cases and judges it on the other half, many times over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitegen.scoring.cascade import STEPS, Cascade
from sitegen.scoring.stats import (
    ROUNDING,
    Floats,
    Interval,
    Ints,
    Mask,
    Share,
    paired_bounds,
    rate_bounds,
)
from sitegen.study.settings import Switch

SPLITS = 200
DEFAULT_MARGIN = 0.02


@dataclass(frozen=True)
class Trial:
    """One way of choosing a threshold, over every split."""

    # From the 5th to the 95th percentile.
    threshold_range: Interval | None
    median_threshold: float | None
    median_speedup: float | None
    met_target: Share
    met_both: Share


class Sums:
    """Judges every threshold on a set of cases. The last axis is the threshold."""

    def __init__(self, switch: Switch, totals: list[Floats], cases: int, passes: int) -> None:
        self._sums = totals[0] / passes, totals[1] / passes**2, cases
        self._passes, self._target = passes, switch.target_accuracy
        self._floor = (-DEFAULT_MARGIN if self._target is None else self._target) - ROUNDING
        self.meets: Mask = totals[0] / (cases * passes) >= self._floor
        self.speedup: Floats = np.full(self.meets.shape, np.nan)
        if len(totals) > 2:
            alone, together = totals[2:]
            # Subtraction can leave a speck where no time was spent at all.
            np.divide(alone, together, out=self.speedup, where=together > ROUNDING * alone)
        # With no timings, speed rules nothing out; the verdict says that it is unknown.
        self.fast: Mask = ~(self.speedup < switch.min_speedup - ROUNDING)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The intervals that the scoreboard gives a gap and an accuracy."""
        if self._target is None:
            return paired_bounds(*self._sums)
        return rate_bounds(*self._sums, self._passes)

    @property
    def clearly_meets(self) -> Mask:
        return self.bounds[0] >= self._floor

    @property
    def clearly_misses(self) -> Mask:
        return self.bounds[1] < self._floor


class Judge:
    def __init__(self, cascade: Cascade, switch: Switch, steps: int) -> None:
        self._switch, self._cases, self._passes = switch, len(cascade.cases), len(cascade.passes)
        old = cascade.old(cascade.incumbent.right).astype(float)
        # Each case's right answers: beyond the incumbent's, unless a target is stated.
        right = cascade.kept_by_case(cascade.new(cascade.candidate.right) - old, steps)
        if switch.target_accuracy is not None:
            right += old.sum(axis=1, keepdims=True)
        self._columns = [right, right**2]
        if cascade.times:
            new_ms, old_ms = (ms.sum(axis=1, keepdims=True) for ms in cascade.times)
            saved = cascade.kept_by_case(cascade.times[1], steps)
            self._columns += [old_ms, new_ms + old_ms - saved]
        self._totals = [column.sum(axis=0) for column in self._columns]
        self.whole = self._sums(self._totals, self._cases)

    def _sums(self, totals: list[Floats], cases: int) -> Sums:
        return Sums(self._switch, totals, cases, self._passes)

    def trials(self) -> tuple[Trial, Trial] | None:
        """Choosing the fastest threshold that meets the target, and choosing with a margin."""
        half = self._cases // 2
        if not half:
            return None
        # RandomState's stream is frozen, so a NumPy upgrade cannot move these figures.
        random = np.random.RandomState(0)
        halves = np.array([random.permutation(self._cases) < half for _ in range(SPLITS)])
        totals = [
            np.concatenate([block.astype(float) @ column for block in np.split(halves, 10)])
            for column in self._columns
        ]
        seen = self._sums(totals, half)
        unseen = self._sums(
            [whole - part for whole, part in zip(self._totals, totals, strict=True)],
            self._cases - half,
        )
        clear = seen.clearly_meets & seen.fast
        safest = np.where(seen.fast, seen.bounds[0].round(12), -2).argmax(axis=1)
        cautious = np.where(clear.any(axis=1), clear.argmax(axis=1), safest)
        return (
            _trial(seen.meets.argmax(axis=1), np.asarray(seen.meets.any(axis=1)), unseen),
            _trial(cautious, np.asarray(seen.fast.any(axis=1)), unseen),
        )


def _trial(step: Ints, found: Mask, unseen: Sums) -> Trial:
    """A split that finds no threshold counts as one that did not hold."""
    chosen = (np.flatnonzero(found), step[found])
    met = unseen.meets[chosen]
    counts = Share(int(met.sum()), SPLITS), Share(int((met & unseen.fast[chosen]).sum()), SPLITS)
    if not found.any():
        return Trial(None, None, None, *counts)
    low, median, high = np.percentile(step[found], [5, 50, 95], method="nearest") / STEPS
    speedup = float(np.median(unseen.speedup[chosen]))
    return Trial(
        (float(low), float(high)), float(median), None if np.isnan(speedup) else speedup, *counts
    )
