"""What working the review queue does to the figures of a grader whose true accuracy is known."""

from dataclasses import dataclass, replace

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.labels.queue import review_queue
from sitegen.scoring.switch.score import score_switch
from sitegen.study.labels import Label
from sitegen.study.model import Study
from sitegen.study.settings import Settings
from tests.simulations.graders import QUESTION, answers_of, cases_of

SWITCH = {"candidate": "new", "incumbent": "old", "threshold": 0.8}


@dataclass(frozen=True)
class Work:
    """The candidate is unsure of 15% of cases, and right on 55% of those and 97% of the rest."""

    # How many rows are labelled from the top of each build's queue.
    sittings: tuple[int, ...]
    labelled: int = 0
    skips: float = 0.0
    # Whether the first sitting passes over every spot check.
    hard_first: bool = False
    # Whether it labels just the cases that the graders disagree on, each as a spot check.
    picks: bool = False
    # The share of the candidate's unsure cases that the labeller never labels.
    shirks: float = 0.0
    cases: int = 600


WAYS = {
    "The first 40 rows, beside 100 earlier labels": Work((40,), labelled=100),
    "The first 80 rows, with no earlier labels": Work((80,)),
    "Three builds, 80 rows of each": Work((80, 80, 80)),
    "Every hard case, then 60 spot checks": Work((600, 60), hard_first=True),
    "Three builds, skipping a tenth at random": Work((80, 80, 80), labelled=100, skips=0.1),
    "Only the rows where the graders disagree": Work((600,), labelled=100, picks=True),
    "Three builds, never labelling an unsure case": Work((200,) * 3, labelled=100, shirks=1),
    "Three builds, never labelling a tenth of those": Work((80,) * 3, labelled=100, shirks=0.1),
}


def errors(work, rng):
    """Accuracy's error as reported and with all labels pooled, and speed-up after over before."""
    unsure = rng.random(work.cases) < 0.15
    right = rng.random(work.cases) < np.where(unsure, 0.55, 0.97)
    true = cases_of(rng.random(work.cases) < 0.3, np.zeros(work.cases, dtype=int))
    sure = np.where(unsure, rng.integers(51, 80, work.cases), 95)[:, None] / 100
    answers = answers_of("new", true, right[:, None], ms=10, sure=sure)
    answers += answers_of("old", true, rng.random((work.cases, 1)) < 0.95, ms=100)
    cases = [c if n < work.labelled else replace(c, expected=None) for n, c in enumerate(true)]
    grid = Grid(Study(Settings(question=QUESTION, switch=SWITCH), cases, answers))
    before = switch = score_switch(grid)
    shirked = unsure & (rng.random(work.cases) < work.shirks)
    for sitting, rows in enumerate(work.sittings):
        given = [
            Label(
                true[index].id, true[index].expected, sought="spot check" if work.picks else sought
            )
            for index, sought in review_queue(grid, switch).entries[:rows]
            if not (work.hard_first and sitting == 0 and sought == "spot check")
            and (grid.disagreement[index] or not work.picks)
            and not shirked[index]
            and rng.random() >= work.skips
        ]
        grid = Grid(replace(grid.study, labels=[*grid.study.labels, *given]))
        switch = score_switch(grid)
    pooled = right[[case.expected is not None for case in grid.study.cases]].mean()
    speedup = switch.queue_rule.speedup / before.queue_rule.speedup
    return switch.candidate_accuracy.value - right.mean(), pooled - right.mean(), speedup


def outcomes(work, runs):
    """A row of `errors` for each made-up study."""
    rng = np.random.default_rng(0)
    return np.array([errors(work, rng) for _ in range(runs)])


def cells(work, runs):
    reported, pooled, speedup = outcomes(work, runs).T * 100
    bias = f"{reported.mean():+.2f} ± {1.96 * reported.std() / runs**0.5:.2f}"
    return f"{bias} | {pooled.mean():+.1f} | {np.abs(speedup - 100).max():.0f}%"
