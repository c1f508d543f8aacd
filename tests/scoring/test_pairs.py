"""Evaluators against each other."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest, permutation_test

from sitegen.scoring.grid import Grid
from tests.scoring.support import answers, corpus, random_rows, score, study
from tests.support import QUESTION


def test_unequal_passes_against_scipy():
    cases, results = random_rows(4, QUESTION, 13)

    def rates(id_):
        return [
            np.mean(
                [r.get("answer") == c["expected"] for r in results[id_] if r["case"] == c["id"]]
            )
            for c in cases
            if c["expected"]
        ]

    d = np.subtract(rates("new"), rates("old"))
    pair = score(study(cases, results))["pairs"][0]
    assert pair["difference"] == approx(d.mean())
    exact = permutation_test([np.round(6 * d)], np.sum, permutation_type="samples")
    assert pair["p"] == approx(exact.pvalue)
    # Bonett–Price is a Wald interval with one win and one loss added.
    padded = np.append(d, [1, -1])
    half = 1.959964 * padded.std() / len(padded) ** 0.5
    assert pair["interval"] == approx([padded.mean() - half, padded.mean() + half], abs=1e-6)


@pytest.mark.parametrize(("wins", "leaders"), [(5, ["b", "a"]), (6, ["b"])])
def test_repeats_cannot_make_a_winner(wins, leaders):
    results = {"a": answers(*["m" * wins] * 9), "b": answers(*["f" * wins] * 9)}
    summary = score(study(corpus("f" * wins), results))
    assert summary["leaders"] == leaders
    assert (summary["pairs"][0]["only_a"], summary["pairs"][0]["only_b"]) == (0, wins)


def test_a_winner_must_survive_holm():
    results = {"a": answers("f" * 6), "b": answers("m" * 6), "c": answers("m" * 6)}
    summary = score(study(corpus("f" * 6), results))
    assert summary["pairs"][0]["p_holm"] == approx(3 * binomtest(6, 6).pvalue)
    assert summary["leaders"] == ["a", "b", "c"]


def test_a_winner_needs_the_interval_too():
    steady = ["f" * 30] * 5
    results = {"a": answers(*steady), "b": answers(*steady[1:], "m" * 7 + "f" * 23)}
    (pair,) = score(study(corpus("f" * 30), results))["pairs"]
    assert pair["p_holm"] < 0.05 and pair["interval"][0] < 0
    assert not pair["distinguishable"]


def test_a_second_look_needs_one_majority_from_everyone():
    # Unanimous; a majority; half of the passes; other mistakes; right; unlabelled.
    results = {
        "a": answers("ummmfm", "ummmfm", "uf-mfm"),
        "b": answers("ummbfm", "umubfm"),
    }
    look = score(study(corpus("fffff?"), results))["second_look"]
    assert (look["ids"], look["unanimous"], look["abstentions"]) == (["c0", "c1"], 1, 1)
    assert look["wrong_answers"] == {"a": 5, "b": 4}
    assert look["without"]["accuracy"] == approx({"a": 1 / 3, "b": 1 / 3})
    assert score(study(corpus("fffff?"), {"a": results["a"]}))["second_look"] is None


def test_the_ranking_may_not_survive_a_second_look():
    results = {"a": answers("mmf", "mmf", "ffm"), "b": answers("mmf", "mmf", "mmf")}
    summary = score(study(corpus("fff"), results))
    assert summary["leaders"] == ["a", "b"]
    assert summary["second_look"]["without"]["leaders"] == ["b", "a"]
    assert not summary["second_look"]["same_order"]


def test_hard_cases_and_disagreements():
    results = {"a": answers("mfm-f", "mfm-m"), "b": answers("ufbff", "ufbff")}
    grid = Grid(study(corpus("?ffff"), results))
    assert grid.hardest_first.tolist() == [2, 3, 4, 1, 0]
    assert grid.disagreement.tolist() == [True, False, True, False, False]


def test_speed_is_compared_on_one_clock():
    slow, quick = answers("ff", wall_ms=900), answers("fm", model_ms=1, wall_ms=100)
    summary = score(study(corpus("ff"), {"slow": slow, "quick": quick}))
    assert summary["quickest"] == {"id": "quick", "against": "slow", "times_shorter": 9}
    quick = answers("fm", model_ms=1)
    assert score(study(corpus("ff"), {"slow": slow, "quick": quick}))["quickest"] is None


def test_failing_fast_is_not_being_quick():
    results = {"slow": answers("fff", wall_ms=900), "broken": answers("f--", wall_ms=1)}
    assert score(study(corpus("fff"), results))["quickest"] is None
