"""Intervals and tests. The case is the unit: five passes over one case are one observation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Interval = tuple[float, float]

Z = 1.959963984540054
ALPHA = 0.05
# A figure that equals its limit must not miss it through floating point.
ROUNDING = 1e-9
_EXACT_TEST_STEPS = 20_000_000


@dataclass(frozen=True, slots=True)
class Share:
    """A count with its denominator."""

    count: int
    of: int

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None


def share(hits: Mask, among: Mask) -> Share:
    """`among` may pick whole cases, as a column, or single answers."""
    among = np.broadcast_to(among, hits.shape)
    return Share(int(np.count_nonzero(hits & among)), int(np.count_nonzero(among)))


def mean(values: NDArray[Any]) -> float | None:
    """Of the known values. The sum is exact, so row order cannot change it."""
    known = values[~np.isnan(values)]
    return math.fsum(known.tolist()) / known.size if known.size else None


def rate_interval(hits: Mask) -> Interval | None:
    """`hits` has a row for each case and a column for each pass."""
    cases, passes = hits.shape
    if not cases:
        return None
    counts = hits.sum(axis=1)
    low, high = rate_bounds(counts.sum() / passes, (counts**2).sum() / passes**2, cases, passes)
    return float(low), float(high)


def rate_bounds(total: Any, squares: Any, cases: int, passes: int) -> tuple[Any, Any]:
    """Clopper–Pearson on an effective sample size, from sums of per-case rates and squares."""
    # One always-right and one always-wrong case keep the variance ratio away from 0/0.
    guarded = (total + 1) / (cases + 2)
    ratio = ((squares + 1) / (cases + 2) - guarded**2) / (guarded * (1 - guarded))
    n = np.clip(cases / ratio, cases, cases * passes)
    x = total / cases * n
    return (
        np.where(total == 0, 0.0, betaincinv(x, n - x + 1, ALPHA / 2)),
        np.where(total == cases, 1.0, betaincinv(x + 1, n - x, 1 - ALPHA / 2)),
    )


def paired_bounds(total: Any, squares: Any, cases: int) -> tuple[Any, Any]:
    """Bonett–Price, from the sum and the sum of squares of per-case differences."""
    centre = total / (cases + 2)
    half = Z * np.sqrt(((squares + 2) / (cases + 2) - centre**2) / (cases + 2))
    return np.maximum(centre - half, -1), np.minimum(centre + half, 1)


def sign_flip_p(differences: Ints) -> float:
    """Two-sided. Exact while that is cheap; by then the normal curve is as good."""
    weights = np.sort(np.abs(differences[differences != 0]))
    observed = abs(int(differences.sum()))
    if observed == 0:
        return 1.0
    unit = int(np.gcd.reduce(weights))
    weights, observed = weights // unit, observed // unit
    total = int(weights.sum())
    if weights.size > 1_000 or (weights.size > 20 and weights.size * total > _EXACT_TEST_STEPS):
        return math.erfc(observed / math.sqrt(2 * float((weights**2).sum())))
    # chance[s] is the chance that the weights given a minus sign add up to s.
    chance = np.zeros((total - observed) // 2 + 1)
    chance[0] = 1
    for weight in weights.tolist():
        chance[weight:] += chance[:-weight]
        chance /= 2
    return min(1.0, 2 * float(chance.sum()))


def holm(p_values: list[float]) -> list[float]:
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[index] * (len(p_values) - rank))
        adjusted[index] = min(1.0, highest)
    return adjusted


def krippendorff_alpha(votes: Ints) -> float | None:
    """Nominal. `votes` counts each option's passes, with a row for each case."""
    votes = votes[votes.sum(axis=1) >= 2]
    sizes, total = votes.sum(axis=1), int(votes.sum())
    expected = total**2 - int((votes.sum(axis=0) ** 2).sum())
    if not expected:
        return None
    observed = math.fsum(((sizes**2 - (votes**2).sum(axis=1)) / (sizes - 1)).tolist())
    return 1 - (total - 1) * observed / expected


def auc(positives: Floats, negatives: Floats) -> float | None:
    if not positives.size or not negatives.size:
        return None
    ordered = np.sort(negatives)
    doubled = np.searchsorted(ordered, positives) + np.searchsorted(ordered, positives, "right")
    return int(doubled.sum()) / (2 * positives.size * negatives.size)


def quadratic_kappa(confusion: Ints) -> float | None:
    levels = np.arange(len(confusion))
    weights = (levels[:, None] - levels) ** 2
    by_chance = float((weights * np.outer(confusion.sum(axis=1), confusion.sum(axis=0))).sum())
    observed = float((weights * confusion).sum()) * int(confusion.sum())
    return 1 - observed / by_chance if by_chance else None


def case_variances(values: Floats) -> Floats:
    """The sample variance over each case's passes; NaN with fewer than two."""
    enough = (~np.isnan(values)).sum(axis=1) >= 2
    variances = np.full(len(values), np.nan)
    variances[enough] = np.nanvar(values[enough], axis=1, ddof=1).round(14)
    return variances
