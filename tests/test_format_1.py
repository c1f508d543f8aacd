"""A format 1 study that every later version must open to the same figures.

Never edit tests/format-1 to make a test pass. A new version may add keys. A figure may change only
where CHANGELOG.md says why, and `as_released` then gives its new value.
"""

import json
from pathlib import Path

import pytest

from sitegen import api
from tests.scoring.support import assert_holds, score

FOLDER = Path(__file__).parent / "format-1"

# Worked out from the rows, apart from the code. Sums run over the cases in the file's order.
QUICK = {
    "accuracy_counts": [2 + 1 + 0 + 2 + 1 + 0 + 2, 14],
    "unanswered": 1,
    "balanced_accuracy": (4 / 6 + 3 / 6 + 2 / 2) / 3,
    "recall": 4 / 6,
    "recall_with_family": 3 / 6,
    "precision": 4 / 6,
    "false_clear_rate": 1 / 6,
    "false_alarm_rate": 2 / 6,
    "unstable_cases": 2,
    # 14 pairable answers: 3 mouldy, 3 bruised, 5 fresh and 3 unclear. Two cases differ.
    "alpha": 1 - 13 * (2 + 2) / (14**2 - 9 - 9 - 25 - 9),
    "brier": (0.02 + (0.72 + 0.32) / 2 + 0.5 + 0 + (0.08 + 0.98) / 2 + 0.98 + 0.02) / 7,
    "cost": {"total": 15 * 1000 * 2 / 1e6, "known": 15},
}
WORKED = {
    "cases": 8,
    "labelled": 7,
    "answers": 16 + 16 + 8,
    "frozen": True,
    "hashed_answers": 16,
    "not_recorded": ["awaited"],
    "baseline": {"label": "fresh", "accuracy": 3 / 7},
    "evaluators": {
        "quick": QUICK,
        "careful": {"accuracy_by_pass": {"1": 6 / 7, "2": 6 / 7}, "cost_usd": 16 * 0.01},
        "once": {"accuracy": 5 / 7, "cost_usd": None, "alpha": None},
    },
    "pairs": [
        {"a": "quick", "b": "careful", "difference": -2 / 7, "p": 2 / 2**3, "p_holm": 3 / 4},
        {"a": "quick", "b": "once", "difference": -1 / 7},
        {"a": "careful", "b": "once", "difference": 1 / 7, "p": 1.0},
    ],
    "leaders": ["careful", "once", "quick"],
    "second_look": {"ids": ["007"]},
    "switch": {
        "verdict": "not shown",
        "target_accuracy": 6 / 7 - 0.02,
        "queue_rule": {
            "threshold": 0.71,
            "kept": 7,
            "cascade_correct": 12,
            "speedup": 16 * 1000 / (16 * 100 + 9 * 1000),
        },
        "queue": 5,
    },
}


def as_released():
    """The saved figures. Those that need no label now take in the unlabelled case, too.

    On it the two agree in both passes, and the candidate is too unsure to be kept.
    """
    figures = json.loads((FOLDER / "figures.json").read_text())
    switch = figures["switch"]
    switch |= {"agreement": 12 / 16, "agreement_counts": [12, 16]}
    switch["queue_rule"] = switch.pop("fastest_on_target") | {
        "kept_share": 7 / 16,
        "kept_share_counts": [7, 16],
        "handed_on": 9 / 16,
        "handed_on_counts": [9, 16],
        "speedup": 16 * 1000 / (16 * 100 + 9 * 1000),
        "usd_per_thousand": (16 * 2 + 9 * 10) / 16,
    }
    del switch["queue_rule"]["only"]
    # The checklist replaced the hold-outs, and the rules that keep one outcome.
    del switch["holdout"], switch["cautious_holdout"], switch["fastest_with_margin"]
    return figures


@pytest.mark.parametrize("figures", [WORKED, as_released()], ids=["worked", "saved"])
def test_it_opens_to_the_same_figures(figures):
    assert_holds(score(FOLDER / "study"), figures, 1e-8)


def test_it_keeps_its_claims_and_needs_no_mending():
    check = api.check(FOLDER / "study")
    assert check.problems == check.advice == []
    assert [claim.measured_by for claim in check.study.settings.claims] == ["Orchard Graders"]


@pytest.mark.parametrize("name", ["plums", "pears"])
def test_a_suite_with_peoples_labels_opens_whole(name):
    saved = json.loads((FOLDER / "suite.json").read_text())[name]
    study = api.load(FOLDER / "suite" / name)
    assert {case.id: case.expected for case in study.cases} == saved["labels"]
    assert {by: len(given) for by, given in study.labellers.items()} == saved["labellers"]
    assert_holds(score(FOLDER / "suite")["studies"][name], saved["figures"], 1e-8)
