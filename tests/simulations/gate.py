"""How often the gate stops a grader whose true change is known."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.switch.gate import run_gate
from tests.simulations.graders import answers_of, cases_of, grid_of


@dataclass(frozen=True)
class Change:
    """Half of the cases are positive, in three kinds, and 8% are always answered wrongly."""

    cases: int
    # The share of cases that are right with a chance from 0.2 to 0.8 in each pass.
    unsteady: float = 0.06
    # How many steady, right cases are now always wrong, and of which sort.
    lost: int = 0
    among: str = "negatives"
    # Whose rows are missing: a tenth of both sides' at random, or one side's on the lost cases.
    missing: str = ""
    positives: float = 0.5
    kinds: int = 3


CHANGES = {
    "Unchanged: 100 cases, 6% unsteady": Change(100),
    "Unchanged: 100 cases, 18% unsteady": Change(100, 0.18),
    "Unchanged: 300 cases, 6% unsteady": Change(300),
    "Unchanged: 1,000 cases, 6% unsteady": Change(1000),
    "Unchanged: 300 cases, a tenth of the rows missing": Change(300, missing="random"),
    "5 negatives of 100 cases lost": Change(100, lost=5),
    "The same, with a tag of 50 values": Change(100, lost=5, kinds=50),
    "6 negatives of one kind's 100 cases lost": Change(300, lost=6, among="one kind"),
    "One steady positive lost, of 300 cases": Change(300, lost=1, among="positives"),
    "The same, with 3% of cases positive": Change(300, lost=1, among="positives", positives=0.03),
    "5 of 100 lost, and the candidate lacks those": Change(100, lost=5, missing="new"),
    "5 of 100 lost, and the baseline lacks those": Change(100, lost=5, missing="old"),
}


def stops(change, passes, rng):
    size = change.cases
    positive, kinds = np.arange(size) < change.positives * size, np.arange(size) % change.kinds
    chance = np.where(rng.random(size) < 0.08, 0.0, 1.0)
    unsteady = rng.choice(size, round(change.unsteady * size), replace=False)
    chance[unsteady] = rng.uniform(0.2, 0.8, len(unsteady))
    among = {"negatives": ~positive, "positives": positive, "one kind": ~positive & (kinds == 0)}
    lost = np.zeros(size, dtype=bool)
    lost[np.flatnonzero(among[change.among] & (chance == 1))[: change.lost]] = True
    cases, sides = cases_of(positive, kinds), []
    for id_, odds in (("new", chance * ~lost), ("old", chance)):
        asked = ~(lost & (change.missing == id_))[:, None]
        if change.missing == "random":
            asked = rng.random((size, passes)) >= 0.1
            asked[:, 0] = True
        sides.append(answers_of(id_, cases, rng.random((size, passes)) < odds[:, None], asked))
    grid = grid_of(cases, *sides)
    return not run_gate(grid, grid.runs["new"], grid.runs["old"]).passed


def share_stopped(change, passes, runs):
    rng = np.random.default_rng(0)
    return sum(stops(change, passes, rng) for _ in range(runs)) / runs
