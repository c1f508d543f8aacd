"""Chooses a threshold on half of the labelled cases and judges it on the rest, many times over."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.stats import ROUNDING, Floats, Interval, Ints, Mask, Share
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.goals import Goal, accuracy_by_case
from sitegen.scoring.switch.pairing import Spend
from sitegen.study.settings import Switch

SPLITS = 200


@dataclass(frozen=True)
class Trial:
    """One way of choosing a threshold, over every split."""

    # From the 5th to the 95th percentile.
    threshold_range: Interval | None
    median_threshold: float | None
    median_speedup: float | None
    met_target: Share
    met_both: Share


def gains(alone: Floats | float, together: Floats) -> Floats:
    """How many times less the cascade spends than the incumbent. Infinite if it spends nothing."""
    endless = np.full(together.shape, np.inf)
    return np.asarray(np.divide(alone, together, out=endless, where=together > ROUNDING * alone))


def enough(gain: Floats, switch: Switch) -> Mask:
    return gain >= switch.min_speedup - ROUNDING


def trials(
    cascade: Cascade, switch: Switch, rows: Ints, spend: Spend, *, timed: bool
) -> tuple[Trial, Trial] | None:
    """Tries the fastest threshold that meets the target, and the fastest that clearly does.

    `rows` are the labelled cases. Each half also takes half of the others' time or cost.
    """
    half = len(rows) // 2
    if not half:
        return None
    # RandomState's stream is frozen, so a NumPy upgrade cannot move these figures.
    random = np.random.RandomState(0)
    halves = np.array([random.permutation(len(rows)) < half for _ in range(SPLITS)])

    def split(by_case: Floats, others: Floats | float = 0) -> tuple[Floats, Floats]:
        first = np.concatenate([block.astype(float) @ by_case for block in np.split(halves, 10)])
        return first + others / 2, by_case.sum(axis=0) - first + others / 2

    right, floor, passes = accuracy_by_case(cascade, switch, rows)
    seen, unseen = (
        Goal(total, squares, cases, floor, passes)
        for total, squares, cases in zip(
            split(right), split(right**2), (half, len(rows) - half), strict=True
        )
    )
    weights, others = cascade.pairing.candidate.weights, np.setdiff1d(cascade.rows, rows)
    new, old = (
        (side * weights)[rows].sum(axis=1, keepdims=True) for side in (spend.new, spend.old)
    )
    spent = new + old - cascade.kept_by_case(spend.old * weights, rows)
    alone = split(old, cascade.total(spend.old, others))
    seen_gain, unseen_gain = map(gains, alone, split(spent, cascade.spent(spend, others)))
    thresholds = np.array(cascade.pairing.certainty.thresholds)

    def trial(step: Ints, eligible: Mask) -> Trial:
        """A split that finds no threshold counts as one that did not hold."""
        found = eligible.any(axis=1)
        chosen = (np.flatnonzero(found), step[found])
        met, gain = unseen.met[chosen], unseen_gain[chosen]
        both = met & enough(gain, switch)
        counts = Share(int(met.sum()), SPLITS), Share(int(both.sum()), SPLITS)
        if not found.any():
            return Trial(None, None, None, *counts)
        picked = thresholds[step[found]]
        low, median, high = np.percentile(picked, [5, 50, 95], method="nearest").tolist()
        speedup = float(np.median(gain))
        return Trial((low, high), median, speedup if timed and speedup < np.inf else None, *counts)

    fast = enough(seen_gain, switch)
    clear = seen.clearly_met & fast
    safest = np.where(fast, seen.bounds[0].round(12), -2).argmax(axis=1)
    cautious = np.where(clear.any(axis=1), clear.argmax(axis=1), safest)
    return trial(seen.met.argmax(axis=1), seen.met), trial(cautious, fast)
