"""The figures that a new grader must not let fall. The switch and the gate both guard these."""

from typing import Literal

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Mask

Figure = Literal["accuracy", "recall", "not cleared", "within one"]


def guarded(grid: Grid) -> dict[Figure, Mask]:
    """Each figure that this study's question has, with the cases that it is taken over."""
    figures: dict[Figure, Mask] = {"accuracy": grid.labelled}
    if grid.question.positive:
        figures |= {"recall": grid.positive, "not cleared": grid.positive}
    if grid.question.type == "score":
        figures["within one"] = grid.labelled
    return figures


def good_answers(grid: Grid, run: Run, figure: Figure) -> Mask:
    """The answers that count in a run's favour on a figure."""
    match figure:
        case "accuracy":
            return run.right
        case "recall":
            return grid.flagged(run)
        case "not cleared":
            return run.asked & ~_clears(grid, run)
        case "within one":
            return np.asarray(run.answered & (np.abs(run.choice - grid.expected[:, None]) <= 1))


def _clears(grid: Grid, run: Run) -> Mask:
    """If the question names no negative outcome, any decision but the positive one clears."""
    question = grid.question
    if question.negative is not None:
        return grid.is_outcome(run.choice, question.negative)
    return run.answered & ~grid.flagged(run) & ~grid.is_outcome(run.choice, question.abstain)
