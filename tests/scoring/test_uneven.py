"""Passes that differ from case to case. What was never asked is missing, not wrong."""

from collections import Counter

import pytest
from pytest import approx
from sklearn import metrics

from tests.scoring.support import (
    QUESTIONS,
    SCORE,
    SWITCH,
    answers,
    corpus,
    names_of,
    random_rows,
    score,
    study,
    thinned,
)
from tests.support import QUESTION, make_study

SPOILT = {"mouldy", "bruised"}


def weighed(question, seed):
    """The figures, and for scikit-learn the labelled rows with a weight that makes a case 1."""
    cases, results = random_rows(seed, question, 60)
    rows = thinned(results, seed, 0.45)["new"]
    label, passes = {c["id"]: c["expected"] for c in cases}, Counter(row["case"] for row in rows)
    figures = score(study(cases, {"new": rows}, question))["evaluators"]["new"]
    extra = [row | {"label": label[row["case"]], "weight": 1 / passes[row["case"]]} for row in rows]
    return figures, [row for row in extra if row["label"]], sum(map(bool, label.values()))


def columns(rows, *fields):
    return [[row.get(field, "error") for row in rows] for field in fields]


@pytest.mark.parametrize("seed", range(3))
def test_a_choice_against_scikit_learn(seed):
    figures, rows, labelled = weighed(QUESTION, seed)
    truth, given, weights = columns(rows, "label", "answer", "weight")
    assert figures["coverage_counts"] == [round(sum(weights)), labelled]
    assert figures["accuracy"] == approx(
        metrics.accuracy_score(truth, given, sample_weight=weights)
    )
    assert figures["kappa"] == approx(
        metrics.cohen_kappa_score(truth, given, sample_weight=weights)
    )
    binary = [[name in SPOILT for name in names] for names in (truth, given)]
    expected = metrics.precision_recall_fscore_support(
        *binary, average="binary", sample_weight=weights
    )
    assert [figures[key] for key in ("precision", "recall", "f1")] == approx(expected[:3])


def test_a_noul_and_a_score_against_scikit_learn():
    figures, rows, _ = weighed(QUESTIONS["noul"], 1)
    truth, odds, weights = columns(
        [r for r in rows if "answer" in r], "label", "probability", "weight"
    )
    yes = [label == "yes" for label in truth]
    assert figures["auc"] == approx(metrics.roc_auc_score(yes, odds, sample_weight=weights))
    figures, rows, _ = weighed(SCORE, 1)
    *names, weights = columns([r for r in rows if "answer" in r], "label", "answer", "weight")
    levels = [list(map(names_of(SCORE).index, each)) for each in names]
    kappa = metrics.cohen_kappa_score(*levels, weights="quadratic", sample_weight=weights)
    error = metrics.mean_absolute_error(*levels, sample_weight=weights)
    assert [figures["weighted_kappa"], figures["mean_absolute_error"]] == approx([kappa, error])


@pytest.mark.parametrize("declared", [[], [{"id": "new", "incomplete": True}]])
def test_one_repeated_row_moves_nothing(tmp_path, declared):
    make_study(tmp_path, corpus("ffff"), {"new": answers("fffm", "f")}, evaluators=declared)
    figures = score(tmp_path)["evaluators"]["new"]
    assert (figures["accuracy"], figures["coverage"], figures["unanswered"]) == (0.75, 1, 0)
    assert (figures["answers"], figures["gaps"], figures["always_wrong_cases"]) == (5, 3, 1)


def test_an_error_is_wrong_and_a_missing_case_is_not():
    figures = score(study(corpus("ffff?"), {"new": answers("ff-..")}))["evaluators"]["new"]
    assert (figures["accuracy_counts"], figures["coverage_counts"]) == ([2, 3], [3, 4])
    assert (figures["always_wrong_cases"], figures["asked_cases_counts"]) == (1, [3, 5])


def test_a_free_evaluator_has_no_cost_for_what_it_was_not_asked():
    free = {"id": "new", "usd_per_million_input": 0, "usd_per_million_output": 0}
    summary = score(study(corpus("ff"), {"new": answers("f.")}, evaluators=[free]))
    assert summary["evaluators"]["new"]["cost"]["known"] == 1


@pytest.mark.parametrize("kept", [3, 60])
def test_leaving_out_the_hard_cases_wins_nothing(kept):
    results = {"picky": answers("f" * kept), "whole": answers("f" * 80 + "m" * 20)}
    summary = score(study(corpus("f" * 100), results))
    assert (summary["leaders"], summary["undecided"]) == (["whole"], ["picky"])
    assert (summary["pairs"][0]["cases"], summary["pairs"][0]["difference"]) == (kept, 0)


def test_a_lead_stands_if_the_missing_cases_could_not_undo_it():
    def leaders(asked):
        results = {"good": answers("m" * 30 + "f" * asked), "poor": answers("f" * 100)}
        return score(study(corpus("m" * 30 + "f" * 70), results))["leaders"]

    assert leaders(67) == ["good"]
    assert leaders(45) == ["good", "poor"]


def test_evaluators_with_no_case_in_common_are_not_compared():
    results = {"new": answers("ff.."), "old": answers("..ff")}
    summary = score(study(corpus("ffff"), results, switch=SWITCH))
    assert (summary["pairs"], summary["switch"], len(summary["leaders"])) == ([], None, 2)
