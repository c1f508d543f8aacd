"""Weak spots that nobody tagged: planted ones are found, and luck seldom shows one."""

import numpy as np
import pytest

from sitegen.scoring.evaluator.weak_spots import weak_spots
from sitegen.scoring.grid import Grid
from sitegen.study.model import Answer, Case, Study
from sitegen.study.settings import Settings

CRITERIA = [
    "The crate is sealed.",
    "The label is legible.",
    "The fruit is ripe.",
    "The crate holds exactly 12 plums.",
    "It weighs over 40 g.",
    "The crate does not leak.",
    "No plum is soft.",
    "It was picked before March.",
]
SETTINGS = Settings(question={"type": "choice", "options": [{"name": "met"}, {"name": "unmet"}]})


def spots(seed, wrong, cases=400, group=1, passes=1, evaluators=1, labelled=1.0):
    """`wrong` gives the chance of a mistake from a case's label, negation, length and group."""
    random = np.random.default_rng(seed)
    size, luck = (random.random(cases // group).repeat(group) for _ in range(2))
    labels, criteria = random.integers(2, size=cases), random.integers(len(CRITERIA), size=cases)
    size = size + 0.3 * labels * (group == 1)
    chance = wrong(labels, np.isin(criteria, (5, 6)), size > np.quantile(size, 0.75), luck)
    names, answers = ["met", "unmet"], []
    for who in range(evaluators):
        missed = random.random(cases) < chance
        for pass_ in range(passes):
            given = labels ^ (missed & (random.random(cases) < 0.9 if pass_ else True))
            answers += [Answer(f"c{n}", f"e{who}", pass_, names[k]) for n, k in enumerate(given)]
    corpus = [
        Case(
            f"c{n}",
            names[labels[n]] if random.random() < labelled else None,
            {
                "criterion": CRITERIA[criteria[n]],
                "diff": f"{n // group:04}" + "x" * int(300 * size[n]),
            },
            label_sample="random",
        )
        for n in range(cases)
    ]
    return weak_spots(Grid(Study(SETTINGS, corpus, answers)))


def flat(labels, negated, long, luck):
    return 0.08


NO_CAUSE = {
    "plain": (flat, {"cases": 200}),
    "few cases": (lambda *_: 0.2, {"cases": 40}),
    "three evaluators": (flat, {"cases": 120, "evaluators": 3, "passes": 2}),
    "hard groups": (lambda *each: np.where(each[3] < 0.12, 0.8, 0.02), {"cases": 240, "group": 6}),
    "a hard label with long cases": (lambda labels, *_: 0.03 + 0.3 * labels, {"cases": 200}),
    "weights": (flat, {"cases": 300, "evaluators": 2, "labelled": 0.4}),
}


def test_luck_shows_a_weak_spot_in_at_most_one_study_in_twenty():
    shown = {
        name: sum(any(spots(seed, wrong, **shape).values()) for seed in range(100))
        for name, (wrong, shape) in NO_CAUSE.items()
    }
    # At one in twenty, a hundred studies of one kind could show up to ten.
    assert np.mean(list(shown.values())) <= 5 and max(shown.values()) <= 10, shown


@pytest.mark.parametrize(("feature", "at", "rate"), [("negation", 1, 0.21), ("long", 2, 0.25)])
def test_a_planted_cause_is_found(feature, at, rate):
    found = [spots(seed, lambda *each: np.where(each[at], rate, 0.06))["e0"] for seed in range(20)]
    planted = [spot for each in found for spot in each if spot.feature == feature]
    assert len(planted) >= 16
    assert np.mean([spot.wrong.value for spot in planted]) == pytest.approx(rate, abs=0.04)
    assert sum(map(len, found)) - len(planted) <= 2
