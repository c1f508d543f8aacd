"""How often a candidate whose true quality is known gets a go-ahead."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.switch.score import score_switch
from sitegen.study.model import Case
from tests.simulations.graders import answers_of, cases_of, grid_of


@dataclass(frozen=True)
class Candidate:
    """One pass each, ten times as fast as an incumbent that is right on 95% of cases."""

    cases: int
    positives: float = 0.3
    # Of the cases that the incumbent gets right, the share that the candidate gets wrong:
    # everywhere, among the positives, and in the first kind.
    loses: float = 0.0
    loses_positives: float = 0.0
    loses_in_kind: float = 0.0
    kind: float = 0.1
    # Whether that first kind is a third label, instead of a tag's value.
    third_label: bool = False
    # Of the cases that the incumbent gets wrong, the share that the candidate gets right.
    wins: float = 0.0
    # The side that lacks nine in ten of the cases that the candidate loses.
    missing: str = ""
    # Whether it saves probabilities. They say nothing of when it is wrong.
    probabilities: bool = False


CANDIDATES = {
    "2.1 points worse: 150 cases": Candidate(150, 0.5, loses=0.022),
    "2.1 points worse: 600 cases": Candidate(600, loses=0.022),
    "4 points worse, with probabilities: 600 cases": Candidate(
        600, loses=0.042, probabilities=True
    ),
    "Misses 6 points more of 60 positives in 1,200": Candidate(1200, 0.05, loses_positives=0.063),
    "Misses 6 points more of 200 positives in 2,000": Candidate(2000, 0.1, loses_positives=0.063),
    "Misses half of 10 positives in 1,000": Candidate(1000, 0.01, loses_positives=0.5),
    "20 points worse on a kind of 30 cases in 600": Candidate(600, loses_in_kind=0.21, kind=0.05),
    "10 points worse on a kind of 100 in 1,000": Candidate(1000, loses_in_kind=0.105),
    "Half wrong on a kind of 10 cases in 1,000": Candidate(1000, loses_in_kind=0.53, kind=0.01),
    "Half wrong on a third label with 10 cases in 1,000": Candidate(
        1000, loses_in_kind=0.53, kind=0.01, third_label=True
    ),
    "20 points worse on a third label with 20 cases in 1,000": Candidate(
        1000, loses_in_kind=0.21, kind=0.02, third_label=True
    ),
    "5 points worse, and lacks most of its mistakes": Candidate(600, loses=0.053, missing="new"),
    "5 points worse, and the incumbent lacks them": Candidate(600, loses=0.053, missing="old"),
    "As good: 300 cases": Candidate(300),
    "As good, with other mistakes: 2,000 cases": Candidate(2000, loses=0.02, wins=0.38),
    "As good, with other mistakes and a third label of 20 cases": Candidate(
        2000, loses=0.02, wins=0.38, kind=0.01, third_label=True
    ),
    "0.5 points worse: 1,000 cases": Candidate(1000, loses=0.005),
}


def go_ahead(truth, rng):
    size = truth.cases
    positive = rng.permutation(size) < truth.positives * size
    kinds = np.where(np.arange(size) < truth.kind * size, 0, 1 + np.arange(size) % 2)
    old = rng.random(size) < 0.95
    chance = truth.loses + truth.loses_positives * positive + truth.loses_in_kind * (kinds == 0)
    lost = old & (rng.random(size) < chance)
    right = np.where(old, ~lost, rng.random(size) < truth.wins)
    hidden = lost & (rng.random(size) < 0.9)
    sure = rng.integers(60, 100, (size, 1)) / 100 if truth.probabilities else None
    cases = cases_of(positive, kinds)
    if truth.third_label:
        odd = zip(cases, kinds == 0, strict=True)
        cases = [Case(case.id, "odd" if is_odd else case.expected) for case, is_odd in odd]
    new_asked, old_asked = (~(hidden & (truth.missing == id_))[:, None] for id_ in ("new", "old"))
    switch = score_switch(
        grid_of(
            cases,
            answers_of("new", cases, right[:, None], new_asked, 10, sure),
            answers_of("old", cases, old[:, None], old_asked, 100),
        )
    )
    # A fallback that takes enough of the answers can make a worse candidate truly good enough.
    truly_good = (
        truth.probabilities and 0.95 * truth.loses * switch.queue_rule.kept_share.value <= 0.02
    )
    return switch.verdict == "shown" and not truly_good


def share_approved(truth, runs):
    rng = np.random.default_rng(0)
    return sum(go_ahead(truth, rng) for _ in range(runs)) / runs
