"""Shares, tests and measures of agreement. Five passes over one case are one observation."""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Interval = tuple[float, float]

# No answer, no label, or no stratum.
NONE = -1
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
    # The share by weight, if labels' weights or uneven passes make that differ from count / of.
    weighted: float | None = None
    # Whether labels speak for other cases in it, so that its counts would mislead beside it.
    estimated: bool = field(default=False, compare=False, repr=False)

    @classmethod
    def weighing(cls, count: float, of: float, weight: float, of_weight: float) -> "Share":
        """From the counts of answers, and their weights."""
        if not (of and of_weight):
            return cls(0, 0)
        value = round(weight / of_weight, 12) + 0.0
        return cls(round(count), round(of), None if abs(value - count / of) < ROUNDING else value)

    @property
    def value(self) -> float | None:
        if self.weighted is not None:
            return self.weighted
        return self.count / self.of if self.of else None


def total(values: NDArray[Any]) -> float:
    """An exact sum, which the order of rows cannot change."""
    return math.fsum(values[values != 0].tolist())


def share(hits: Ints, among: Ints, weights: Floats) -> Share:
    """Takes each case's count of hits and of answers that could have been, and what each weighs."""
    counts = int(hits.sum()), int(among.sum())
    return Share.weighing(*counts, total(hits * weights), total(among * weights))


def mean(values: NDArray[Any]) -> float | None:
    """Of the known values. The sum is exact, so row order cannot change it."""
    known = values[~np.isnan(values)]
    return math.fsum(known.tolist()) / known.size if known.size else None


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


def reshuffle_p(new: Ints, new_passes: Ints, old: Ints, old_passes: Ints) -> float:
    """The chance that the new side gets this few hits, if each case's passes were dealt at random.

    Takes each case's count of hits and of passes, on each side. The test is exact and one-sided.
    """
    hits = new + old
    varies = (hits > 0) & (hits < new_passes + old_passes)
    size = int(new_passes[varies].sum()) + 1
    shapes = np.stack([new_passes, old_passes, hits], axis=1)[varies]
    # The distribution of a sum is a product of Fourier transforms, one for each case.
    spectrum = np.ones(size // 2 + 1, dtype=complex)
    for shape, cases in zip(*np.unique(shapes, axis=0, return_counts=True), strict=True):
        spectrum *= np.fft.rfft(dealt_chances(*shape.tolist()), size) ** cases
    chances = np.fft.irfft(spectrum, size) if size > 1 else np.ones(1)
    return float(np.clip(chances[: int(new[varies].sum()) + 1].sum(), 0, 1))


@cache
def dealt_chances(passes: int, other_passes: int, hits: int) -> list[float]:
    """The chance that one side is dealt 0, 1, 2 … of a case's hits: the hypergeometric law."""
    ways, misses = math.comb(passes + other_passes, passes), passes + other_passes - hits
    return [math.comb(hits, k) * math.comb(misses, passes - k) / ways for k in range(passes + 1)]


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


def auc(values: Floats, positive: Mask, weights: Floats) -> float | None:
    """The chance that a positive's value is above a negative's, a tie counting a half."""
    _, rank = np.unique(values, return_inverse=True)
    yes, no = (np.bincount(rank, weights * side) for side in (positive, ~positive))
    pairs = yes.sum() * no.sum()
    return float((yes * (no.cumsum() - no / 2)).sum() / pairs) if pairs else None


def kappa(confusion: Floats, *, quadratic: bool = False) -> float | None:
    """Cohen's kappa, from a row for each label. Any further column matches no label."""
    rows, columns = np.indices(confusion.shape)
    weights = (rows - columns) ** 2 if quadratic else rows != columns
    by_chance = float((weights * np.outer(confusion.sum(axis=1), confusion.sum(axis=0))).sum())
    observed = float((weights * confusion).sum() * confusion.sum())
    return round(1 - observed / by_chance, 12) if by_chance else None


def case_variances(values: Floats) -> Floats:
    """The sample variance over each case's passes; NaN with fewer than two."""
    enough = (~np.isnan(values)).sum(axis=1) >= 2
    variances = np.full(len(values), np.nan)
    variances[enough] = np.nanvar(values[enough], axis=1, ddof=1).round(14)
    return variances
