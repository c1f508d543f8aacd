"""The verdict on a switch."""

import random

import numpy as np
import pytest
from scipy.stats import binomtest

from tests.scoring.support import SWITCH, answers, corpus, random_rows, score, study
from tests.scoring.test_cascade import paired, replay
from tests.support import QUESTION


def switch_of(groups, new_ms=10, old_ms=100, **goals):
    """Each group is (cases, the candidate's letter, its probability, the incumbent's letter)."""
    cases = [group[1:] for group in groups for _ in range(group[0])]
    new = answers([case[0] for case in cases], model_ms=new_ms)
    for row, (_, p, _) in zip(new, cases, strict=True):
        if p:
            row["probabilities"] = {row["answer"]: p, "unclear": 1 - p}
    results = {"new": new, "old": answers([case[2] for case in cases], model_ms=old_ms)}
    return score(study(corpus("f" * len(cases)), results, switch=SWITCH | goals))["switch"]


SURE_WHEN_RIGHT = [(400, "f", 0.9, "f"), (100, "m", 0.6, "f")]


def test_shown():
    switch = switch_of(SURE_WHEN_RIGHT)
    assert (switch["verdict"], switch["target_accuracy"]) == ("shown", 0.98)
    assert switch["fastest_with_margin"]["threshold"] == switch["queue_rule"]["threshold"] == 0.61
    assert switch["fastest_with_margin"]["speedup"] == pytest.approx(100 / 30)
    assert switch["cautious_holdout"]["threshold_range"] == [0.61, 0.61]
    assert (switch["cautious_holdout"]["met_both_counts"], switch["queue"]) == ([200, 200], 100)


@pytest.mark.parametrize(
    ("groups", "settings", "verdict"),
    [
        ([(40, "f", 0.9, "f"), (10, "m", 0.6, "f")], {}, "not shown"),
        ([(47, "f", None, "f"), (3, "m", None, "f")], {}, "not shown"),
        (SURE_WHEN_RIGHT, {"new_ms": None}, "not shown"),
        ([(1, "f", 0.9, "f")], {}, "not shown"),
        ([(500, "f", None, "f")], {}, "shown"),
        ([(70, "f", None, "f"), (30, "m", None, "f")], {}, "worse"),
        ([(70, "f", 0.8, "f"), (30, "m", 0.9, "f")], {}, "worse"),
        ([(70, "f", 0.9, "f"), (30, "m", 0.6, "m")], {"target_accuracy": 0.9}, "worse"),
        (SURE_WHEN_RIGHT, {"new_ms": 50}, "not worth it"),
        (SURE_WHEN_RIGHT, {"min_speedup": 4}, "not worth it"),
        ([(100, "f", 0.9, "f"), (400, "m", 0.6, "f")], {}, "not worth it"),
        ([(100, "-", None, "f")], {}, "not worth it"),
        # Exactly on both goals counts as meeting them.
        ([(98, "f", None, "f"), (2, "m", None, "f")], {"new_ms": 100}, "not worth it"),
        ([(500, "f", None, "f")], {"new_ms": 0.2, "old_ms": 0.3}, "shown"),
    ],
)
def test_verdicts(groups, settings, verdict):
    assert switch_of(groups, **settings)["verdict"] == verdict


@pytest.mark.parametrize(("target", "cases"), [(0.9, 35), (0.9, 36), (0.99, 320), (0.99, 368)])
def test_a_stated_target_is_judged_by_the_scoreboards_interval(target, cases):
    clears = binomtest(cases, cases).proportion_ci().low >= target
    switch = switch_of([(cases, "f", None, "f")], target_accuracy=target)
    assert (switch["verdict"] == "shown") == clears


def test_a_margin_on_all_cases_is_not_enough_without_the_splits():
    # Just fast enough overall, so a half that is fast enough leaves one that is not.
    switch = switch_of([(218, "f", 0.9, "f"), (282, "m", 0.6, "f")])
    assert switch["fastest_with_margin"] and switch["cautious_holdout"]["met_both"] < 0.8
    assert switch["verdict"] == "not shown"


def test_the_holdout_against_a_replay_of_each_split():
    cases, results = random_rows(4, QUESTION, 14)
    goals = SWITCH | {"target_accuracy": 0.6}
    switch = score(study(cases, results, switch=goals))["switch"]
    triples = paired(cases, results)
    ids = sorted({new["case"] for _, new, _ in triples})
    rules = [
        r
        for n, r in enumerate(switch["sweep"])
        if not n or r["kept"] != switch["sweep"][n - 1]["kept"]
    ]

    def meets(half, rule):
        figures = replay(QUESTION, half, rule)
        right, of = figures["accuracy_counts"]
        return 10 * right >= 6 * of, figures["speedup"] >= 1.5

    splits, outcomes = np.random.RandomState(0), []
    for _ in range(200):
        first = {ids[n] for n in np.flatnonzero(splits.permutation(len(ids)) < len(ids) // 2)}
        seen, unseen = ([t for t in triples if (t[1]["case"] in first) == s] for s in (True, False))
        if chosen := next((rule for rule in rules if meets(seen, rule)[0]), None):
            outcomes.append(meets(unseen, chosen))
    met = sum(accurate for accurate, _ in outcomes)
    assert 0 < met < len(outcomes) < 200
    assert switch["holdout"]["met_target_counts"] == [met, 200]
    assert switch["holdout"]["met_both_counts"] == [sum(map(all, outcomes)), 200]


def times_shown(cases, accuracy, trials, **goals):
    """The incumbent is always right. Only keeping nearly every answer is fast enough."""

    rng, shown = random.Random(cases), 0
    for _ in range(trials):
        groups = [
            (1, "f" if rng.random() < accuracy else "m", rng.choice([0.7, 0.8, 0.9]), "f")
            for _ in range(cases)
        ]
        shown += switch_of(groups, min_speedup=9, **goals)["verdict"] == "shown"
    return shown


@pytest.mark.parametrize(
    ("cases", "accuracy", "goals"), [(140, 0.979, {}), (100, 0.895, {"target_accuracy": 0.9})]
)
def test_shown_is_rare_just_under_the_target(cases, accuracy, goals):
    assert times_shown(cases, accuracy, 40, **goals) <= 4


def test_shown_is_usual_well_over_the_target():
    assert times_shown(200, 0.98, 10, target_accuracy=0.9) >= 9
