"""Where one evaluator is usually right or often wrong, and a case on which a variant fools it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.evaluator.variants import Sway, trials
from sitegen.scoring.grid import Grid
from sitegen.scoring.stats import NONE, Interval, Share
from sitegen.study.evidence import as_prose

BAR = 0.8
Level = Literal["strong", "weak", "guessing", "unsure"]


@dataclass(frozen=True)
class Strength:
    value: str
    cases: int
    accuracy: Share
    interval: Interval
    level: Level
    # The row of a case that it got right if it is strong here, and otherwise of one it got wrong.
    example: int | None


@dataclass(frozen=True)
class Flip:
    """A case's row, and the options that it was given without a variant and with it."""

    case: int
    before: str
    after: str


def strengths(grid: Grid, score: Score, tag: str) -> list[Strength]:
    """For each value of the tag, best first. Only a whole interval on one side of BAR decides."""
    run, found = grid.runs[score.id], []
    for value, part in score.by_tag.get(tag, {}).items():
        if not part.interval:
            continue
        rows = np.array(grid.tags[tag][value])
        rows = rows[(grid.labelled & run.covers)[rows]]
        # Where one label is common, a high accuracy may be no more than always giving it.
        weights = np.bincount(grid.expected[rows], grid.sample.weight[rows])
        low, high = part.interval
        level: Level = "weak" if high < BAR else "unsure"
        if low >= BAR:
            level = "strong" if low * weights.sum() > weights.max() else "guessing"
        wrong = np.any((run.scored & ~run.right)[rows], axis=1)
        fitting = rows[~wrong if level == "strong" else wrong]
        # Catching a positive, or missing one, is what a grader is for.
        example = max(fitting.tolist(), key=lambda row: bool(grid.positive[row]), default=None)
        found.append(Strength(value, part.cases, part.accuracy, part.interval, level, example))
    return sorted(found, key=lambda each: -(each.accuracy.value or 0))


def fools(sway: Sway) -> bool:
    """Whether it clearly makes answers worse. Only in an exchange is a mere change a mistake."""
    falls = (each.interval[1] < 0 for each in (sway.accuracy_change, sway.recall_change) if each)
    return bool(sway.harm and (sway.both or any(falls)))


def flip(grid: Grid, sway: Sway, preferred: list[int]) -> Flip | None:
    """The shortest case that is always right as it is, and never under the variant.

    A positive that it then clears comes first, as the worst mistake, and then a preferred row.
    """
    trial, names = trials(grid, sway.evaluator)[sway.variant], grid.question.names
    plain, after = trial.plain, trial.altered.majority
    steady = plain.covers & (plain.right == plain.asked).all(axis=1)
    flipped = steady & trial.altered.always_wrong & (after != NONE)
    cleared = grid.positive & grid.is_outcome(after, grid.question.negative)
    for better in (cleared, np.isin(np.arange(len(after)), preferred)):
        if (flipped & better).any():
            flipped &= better
    rows = np.flatnonzero(flipped).tolist()
    row = min(rows, key=lambda at: len(as_prose(grid.study.cases[at].evidence)), default=None)
    return None if row is None else Flip(row, names[grid.expected[row]], names[after[row]])
