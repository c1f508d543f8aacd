"""How each answer stands against its label. Every mark and filter on the site comes from here."""

from enum import IntEnum, StrEnum

import numpy as np
from numpy.typing import NDArray

from sitegen.scoring.grid import Grid
from sitegen.scoring.measures import good_answers
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Mask

Kinds = NDArray[np.int8]


class Kind(IntEnum):
    """In the order that legends and bars show them."""

    RIGHT = 0
    ABSTAINED = 1
    WRONG = 2
    ERROR = 3
    UNLABELLED = 4
    # A pass that was never asked. It is no answer, so no count or filter includes it.
    MISSING = 5


class Result(StrEnum):
    """The values of the case list's `result` filter that are about answers."""

    RIGHT = "right"
    WRONG = "wrong"
    ALWAYS_WRONG = "always-wrong"
    WRONG_DECISION = "wrong-decision"
    WITHIN_ONE = "within-one"
    ERROR = "error"


def answer_kinds(grid: Grid, run: Run) -> Kinds:
    """The Kind of each of a run's answers, with a row for each case and a column for each pass."""
    first_that_holds = {
        Kind.MISSING: ~run.asked,
        Kind.ERROR: run.failed,
        Kind.UNLABELLED: ~grid.labelled[:, None],
        Kind.RIGHT: run.right,
        Kind.ABSTAINED: grid.is_outcome(run.choice, grid.question.abstain),
    }
    kinds = np.select(list(first_that_holds.values()), list(first_that_holds), Kind.WRONG)
    return kinds.astype(np.int8)


def count_kinds(kinds: Kinds) -> dict[Kind, int]:
    """How many answers are of each kind. Kinds that do not occur are left out."""
    counts = np.bincount(kinds.ravel())[: Kind.MISSING].tolist()
    return {Kind(kind): count for kind, count in enumerate(counts) if count}


def possible_kinds(grid: Grid) -> list[Kind]:
    """The kinds that a list may show. A missing pass is drawn only if a later one was asked."""
    allowed = {
        Kind.ABSTAINED: grid.question.abstain,
        Kind.UNLABELLED: not grid.labelled.all(),
        Kind.MISSING: any(
            (run.asked[:, 1:] > run.asked[:, :-1]).any() for run in grid.runs.values()
        ),
    }
    return [kind for kind in Kind if allowed.get(kind, True)]


def answers_by_result(grid: Grid, run: Run, kinds: Kinds) -> dict[Result, Mask]:
    """For each Result, the answers of the run that have it. An answer can have several."""
    right = kinds == Kind.RIGHT
    wrong = run.scored & ~right
    return {
        Result.RIGHT: right,
        Result.WRONG: wrong,
        Result.ALWAYS_WRONG: wrong & ~right.any(axis=1, keepdims=True),
        Result.WRONG_DECISION: kinds == Kind.WRONG,
        Result.WITHIN_ONE: run.scored & good_answers(grid, run, "within one"),
        Result.ERROR: kinds == Kind.ERROR,
    }
