"""Chooses a threshold on half of the cases and judges it on the other half, many times over."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.cascade import STEPS, Cascade
from sitegen.scoring.stats import Floats, Interval, Ints, Mask, Share, paired_bounds
from sitegen.study.settings import Switch

SPLITS = 200
DEFAULT_MARGIN = 0.02
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Trial:
    """One way of choosing a threshold, over every split."""

    # From the 5th to the 95th percentile.
    threshold_range: Interval | None
    median_threshold: float | None
    median_speedup: float | None
    met_target: Share
    met_both: Share


@dataclass(frozen=True)
class Sums:
    """Enough to judge every threshold on a set of cases. The last axis is the threshold."""

    meets: Mask
    clearly_meets: Mask
    clearly_misses: Mask
    lower_bound: Floats
    speedup: Floats
    fast: Mask


class Judge:
    def __init__(self, cascade: Cascade, switch: Switch, steps: int) -> None:
        self._switch, self._cases = switch, len(cascade.cases)
        old = cascade.old(cascade.incumbent.right).astype(float)
        gained = cascade.kept_by_case(cascade.new(cascade.candidate.right) - old, steps)
        # Each case's accuracy above the incumbent's, or above the stated target.
        excess = gained / len(cascade.passes)
        self._floor = -DEFAULT_MARGIN - _ROUNDING
        if switch.target_accuracy is not None:
            excess += old.mean(axis=1, keepdims=True) - switch.target_accuracy
            self._floor = -_ROUNDING
        self._columns = [excess, excess**2]
        if cascade.times:
            new_ms, old_ms = (ms.sum(axis=1, keepdims=True) for ms in cascade.times)
            saved = cascade.kept_by_case(cascade.times[1], steps)
            self._columns += [old_ms, new_ms + old_ms - saved]
        self._totals = [column.sum(axis=0) for column in self._columns]
        self.whole = self._sums(self._totals, self._cases)

    def _sums(self, totals: list[Floats], cases: int) -> Sums:
        low, high = paired_bounds(totals[0], totals[1], cases)
        speedup = np.full(low.shape, np.nan)
        if len(totals) > 2:
            np.divide(totals[2], totals[3], out=speedup, where=totals[3] > 0)
        return Sums(
            meets=totals[0] / cases >= self._floor,
            clearly_meets=low >= self._floor,
            clearly_misses=high < self._floor,
            lower_bound=low.round(12),
            speedup=speedup,
            # With no timings, speed rules nothing out; the verdict says that it is unknown.
            fast=~(speedup < self._switch.min_speedup - _ROUNDING),
        )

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
        safest = np.where(seen.fast, seen.lower_bound, -2).argmax(axis=1)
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
    return Trial((low, high), median, None if np.isnan(speedup) else speedup, *counts)
