"""The rows of the switch's checklist that ask whether the labels can bear a verdict at all."""

from collections.abc import Iterator

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Ints, Mask
from sitegen.scoring.switch.checks import Check, result_of
from sitegen.scoring.switch.copied import copied_labels
from sitegen.scoring.switch.pairing import Pairing

FEWEST_RANDOM = 30
# An outcome needs this many labels to say anything, and so do the cases of a rare option.
_FEWEST_LABELS = 5
# An option is rare if neither grader gives it to this share of the cases.
_RARE = 0.1
# The share of labels that may contradict a copy's.
_CONFLICTS = 0.01


def footing(pairing: Pairing, cases: Mask) -> Iterator[Check]:
    grid = pairing.grid
    yield from _conflicts(grid, cases)
    yield from copied_labels(pairing, cases)
    yield from guessing(grid, [pairing.candidate, pairing.incumbent], cases & pairing.shared)
    yield from _rare_options(pairing, cases)
    drawable = cases & ~grid.draw.chosen
    drawn, needs = np.flatnonzero(drawable & grid.labelled), min(FEWEST_RANDOM, int(drawable.sum()))
    yield Check(
        name="random labels",
        result=result_of(len(drawn) >= max(needs, 1)),
        needs=needs or FEWEST_RANDOM,
        found=len(drawn),
        wants="labels",
        more_labels=needs - len(drawn) or None,
        rows=drawn if len(drawn) else np.flatnonzero(cases & grid.labelled),
    )


def guessing(grid: Grid, runs: list[Run], cases: Mask) -> Iterator[Check]:
    """By balanced accuracy, since accuracy alone flatters a guess where one outcome is common."""
    outcome, rows = grid.outcome[grid.expected], np.flatnonzero(cases & grid.labelled)
    usable = np.bincount(outcome[rows], minlength=1) >= _FEWEST_LABELS
    if usable.sum() < 2:
        return
    rows, worth = rows[usable[outcome[rows]]], np.zeros(len(outcome))
    worth[rows] = 1 / np.bincount(outcome[rows], grid.sample.weight[rows])[outcome[rows]]
    sample, chance = grid.sample.valuing(worth), 1 / int(usable.sum())
    shares = [run.by_case(grid.outcome[run.choice] == outcome[:, None])[rows] for run in runs]
    found = sample.rate(rows, np.transpose(shares), np.min([r.times_asked[rows] for r in runs], 0))
    if found is None:
        return
    best = int(found.low.argmax())
    beats = found.low[best] > chance
    yield Check(
        name="guessing",
        # It fails once neither could be even halfway from guessing to perfect.
        result=result_of(beats, not beats and found.high.max() < (1 + chance) / 2),
        needs=chance,
        found=float(found.value[best]),
        interval=(float(found.low[best]), float(found.high[best])),
        standard="proved",
        wants="labels",
        more_labels=max(20, len(rows) // 4),
        rows=rows,
    )


def _conflicts(grid: Grid, cases: Mask) -> Iterator[Check]:
    """Copies of one case that have different labels."""
    labelled, copy = np.flatnonzero(grid.labelled), grid.sample.frame.copy
    pairs = np.unique(copy[labelled] * len(grid.question.names) + grid.expected[labelled])
    labels = np.bincount(pairs // len(grid.question.names), minlength=len(copy))
    if len(rows := np.flatnonzero(cases & grid.labelled & (labels[copy] > 1))):
        most = int(_CONFLICTS * (cases & grid.labelled).sum())
        result = result_of(len(rows) <= most)
        yield Check(
            name="conflicting labels", result=result, needs=most, found=len(rows), rows=rows
        )


def _rare_options(pairing: Pairing, cases: Mask) -> Iterator[Check]:
    """A rare option can be lost among unlabelled cases without moving any figure."""
    grid, (new, old) = pairing.grid, (pairing.candidate, pairing.incumbent)
    open_: Ints = np.flatnonzero(cases & pairing.shared & ~grid.draw.chosen)
    for name, index in grid.question.index.items():
        gives = np.array([run.majority[open_] == index for run in (new, old)])
        rows = open_[gives[0] != gives[1]]
        if gives.sum(axis=1).max() < _RARE * len(open_) and not grid.labelled[rows].all():
            needs, found = min(_FEWEST_LABELS, len(rows)), int(grid.labelled[rows].sum())
            yield Check(
                name="rare option",
                value=name,
                result=result_of(found >= needs),
                needs=needs,
                found=found,
                wants="labels",
                more_labels=needs - found,
                rows=rows,
            )
