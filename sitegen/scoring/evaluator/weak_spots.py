"""Kinds of case that nobody tagged, where an evaluator errs more than chance explains."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.special import gammaincc, ndtr

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import ROUNDING, Interval, Mask, Share

# The chance that a study shows any by luck, shared among all its slices and evaluators.
_BY_LUCK = 0.04
_FEWEST_CASES, _SMALLEST_GAP = 5, 0.02
# The longest half, quarter and tenth, and the shortest quarter.
_LONG, _SHORT = (0.5, 0.75, 0.9), 0.25


@dataclass(frozen=True)
class WeakSpot:
    # One of `study.features.FEATURES`, or "long" or "short": over, or under, so many characters.
    feature: str
    characters: int | None
    # The answers that are wrong, here and in the other cases.
    wrong: Share
    interval: Interval | None
    wrong_elsewhere: Share
    # Allowing for the number of slices and evaluators.
    p: float
    cases: Mask
    others: Mask = field(repr=False)


def weak_spots(grid: Grid) -> dict[str, list[WeakSpot]]:
    """By evaluator, the surest first. Of the slices by length, only the surest is kept."""
    tried = [
        (run, feature, characters, inside & counted, ~inside & counted)
        for feature, characters, inside in _slices(grid)
        for run in grid.runs.values()
        if (counted := run.covers & grid.labelled).any()
        and min((inside & counted).sum(), (~inside & counted).sum()) >= _FEWEST_CASES
    ]
    chances = [len(tried) * _chance(grid, run, inside) for run, _, _, inside, _ in tried]
    found: dict[str, list[WeakSpot]] = {id_: [] for id_ in grid.runs}
    for at in sorted(range(len(tried)), key=chances.__getitem__):
        run, feature, characters, inside, others = tried[at]
        spots, wrong = found[run.evaluator.id], run.scored & ~run.right
        if chances[at] > _BY_LUCK or (characters and any(each.characters for each in spots)):
            continue
        here, elsewhere = (run.share(wrong, each[:, None]) for each in (inside, others))
        if (here.value or 0) - (elsewhere.value or 0) >= _SMALLEST_GAP:
            ends = run.interval(wrong, inside)
            spots.append(
                WeakSpot(feature, characters, here, ends, elsewhere, chances[at], inside, others)
            )
    return found


def _slices(grid: Grid) -> Iterator[tuple[str, int | None, Mask]]:
    traits = grid.sample.frame.traits
    yield from ((name, None, cases) for name, cases in traits.features.items())
    if (length := traits.length) is not None and grid.labelled.any():
        *long, short = np.quantile(length[grid.labelled], [*_LONG, _SHORT], method="lower").tolist()
        yield from (("long", cut, length > cut) for cut in sorted({max(1, each) for each in long}))
        yield "short", short, length < short


def _chance(grid: Grid, run: Run, inside: Mask) -> float:
    """Of so many mistakes inside, if the slice were dealt at random among the cases of each label.

    Dealing within a label keeps a hard label from showing up as the length of its cases.
    """
    frame = grid.sample.frame
    rows = frame.order[(run.covers & grid.labelled)[frame.order]]
    label, weight = np.unique(grid.expected[rows], return_inverse=True)[1], grid.sample.weight[rows]
    wrong, size = 1 - run.right[rows].sum(axis=1) / run.times_asked[rows], np.bincount(label)[label]
    usual = np.bincount(label, wrong * weight) / np.maximum(np.bincount(label, weight), 1e-300)
    residual = weight * (wrong - usual[label])
    share = np.bincount(label, inside[rows])[label] / size
    dealt, spread = inside[rows] - share, share * (1 - share)
    variance = alone = float((residual**2 * spread * size / np.maximum(size - 1, 1)).sum())
    if alone < ROUNDING:
        return 1.0
    if frame.has_groups:
        # A group's cases are dealt together, as far as they are seen to be.
        def products(values: np.ndarray) -> float:
            return float((np.bincount(frame.group[rows], values) ** 2).sum() - (values**2).sum())

        together = np.clip(products(dealt) / max(products(np.sqrt(spread)), ROUNDING), 0, 1)
        variance += together * max(0, products(residual * np.sqrt(spread)))
    z = float(residual @ dealt) / math.sqrt(variance)
    # Rare mistakes make the upper tail long, so it is that of a gamma law with the same skew.
    skew = float((residual**3 * spread * (1 - 2 * share)).sum()) / alone**2 * math.sqrt(variance)
    if skew < 0.01 or z <= 0:
        return float(ndtr(-z))
    return float(gammaincc(4 / skew**2, 4 / skew**2 + 2 * z / skew))
