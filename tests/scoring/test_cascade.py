"""The threshold sweep, against a replay of every answer in exact fractions."""

import random
from fractions import Fraction
from statistics import fmean

import pytest

from tests.scoring.support import (
    NOUL,
    QUESTIONS,
    SWITCH,
    answers,
    assert_holds,
    corpus,
    names_of,
    random_rows,
    score,
    study,
)
from tests.support import QUESTION


def exact(number):
    return Fraction(str(number))


def is_kept(question, row, rule):
    """By the threshold or the band's edges, as a reader of the page would apply them."""
    if "error" in row:
        return False
    if question["type"] == "choice":
        return row["probabilities"][row["answer"]] >= rule["threshold"]
    low, high = map(exact, rule["band"])
    value = exact(row["probability"]) if question["type"] == "noul" else exact(row["score"]) % 1
    return not low < value < high


def outcome(question, name):
    return {o["name"]: o.get("outcome", o["name"]) for o in question["options"]}.get(name, "error")


def paired(cases, results):
    """(label, the candidate's row, its weight, the incumbent's rows that stand behind it).

    The candidate's passes count from 0 and the incumbent's from 1.
    """
    found = []
    for case in cases:
        new, old = ([r for r in results[id_] if r["case"] == case["id"]] for id_ in ("new", "old"))
        alike = {row["pass"] + 1 for row in new} == {row["pass"] for row in old}
        for row in new:
            behind = [each for each in old if not alike or each["pass"] == row["pass"] + 1]
            found.append((case["expected"], row, 1 / len(new), behind))
    return found


def replay(question, pairs, rule):
    """Of cases that both were asked."""

    def mean(value, among=lambda label: True):
        chosen = [pair for pair in pairs if among(pair[0])]
        values = [value(label, new, behind) for label, new, _, behind in chosen]
        return fmean(values, [weight for _, _, weight, _ in chosen])

    def kept(new):
        return is_kept(question, new, rule)

    def together(holds):
        return lambda label, new, behind: fmean(
            holds(label, row.get("answer")) for row in ([new] if kept(new) else behind)
        )

    def spent(field):
        return mean(
            lambda _, new, behind: new[field] + (not kept(new)) * fmean(r[field] for r in behind)
        )

    figures = {
        "kept": sum(kept(new) for _, new, _, _ in pairs),
        "kept_correct": sum(kept(new) and new["answer"] == label for label, new, _, _ in pairs),
        "accuracy": mean(together(lambda label, answer: label == answer), bool),
        "handed_on": mean(lambda _, new, __: not kept(new)),
        "speedup": mean(lambda *pair: fmean(r["model_ms"] for r in pair[2])) / spent("model_ms"),
        "usd_per_thousand": 1000 * spent("cost_usd"),
    }
    positives = [
        label for label, *_ in pairs if outcome(question, label) == question.get("positive")
    ]
    for key, role in (("recall", "positive"), ("false_clears", "negative")) if positives else ():
        gives = together(lambda _, answer, role=role: outcome(question, answer) == question[role])
        figures[key] = mean(gives, positives.__contains__)
    return figures


@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize("kind", QUESTIONS)
def test_every_rule_against_a_replay(kind, uneven):
    question = QUESTIONS[kind]
    cases, results = random_rows(2, question)
    # Each case keeps its first pass. Some then have the same passes on both sides, and some not.
    rng = random.Random(0)
    results = {
        id_: [
            row
            for row in results[id_]
            if row["pass"] == first or (rng.random() < 0.6 if uneven else row["pass"] == first + 1)
        ]
        for id_, first in (("new", 0), ("old", 1))
    }
    switch = score(study(cases, results, question, switch=SWITCH))["switch"]
    pairs = paired(cases, results)
    assert [rule["threshold"] for rule in switch["sweep"]] == [n / 100 for n in range(101)]
    for rule in switch["sweep"][::3]:
        assert_holds(rule, replay(question, pairs, rule), 1e-7, str(rule["threshold"]))
    same = [
        fmean(new.get("answer", "error") == r.get("answer") for r in old)
        for _, new, _, old in pairs
    ]
    assert switch["agreement"] == pytest.approx(fmean(same, [pair[2] for pair in pairs]))


@pytest.mark.parametrize(("scale", "threshold"), [(1, 0.9), (100, 90), (10, 9)])
@pytest.mark.parametrize("question", [QUESTION, NOUL])
def test_a_bare_confidence_is_swept_on_its_own_scale(question, scale, threshold):
    cases = [{"id": f"c{n}", "expected": None} for n in range(4)]
    first, second, *_ = names_of(question)
    old = [{"case": case["id"], "answer": first, "cost_usd": 0.02} for case in cases]
    new = [
        row
        | {
            "answer": first if sure >= 0.9 else second,
            "confidence": sure * scale,
            "cost_usd": 0.001,
        }
        for row, sure in zip(old, [0.99, 0.9, 0.95, 0.6], strict=True)
    ]
    summary = score(study(cases, {"new": new, "old": old}, question, switch=SWITCH))
    switch, rule = summary["switch"], summary["switch"]["sweep"][90]
    assert (switch["signal"], switch["reason"], switch["agreement"]) == (
        "confidence",
        "no labels",
        0.75,
    )
    assert (rule["threshold"], rule["band"], rule["kept_agreement_counts"]) == (
        threshold,
        None,
        [3, 3],
    )
    assert [rule["usd_per_thousand"], switch["incumbent_usd_per_thousand"]] == pytest.approx(
        [6, 20]
    )
    assert summary["evaluators"]["new"]["probabilities"] is None


def test_the_workload_needs_neither_labels_nor_the_incumbent():
    new = answers("ffff----", model_ms=10)
    results = {"new": new, "old": answers("ff", model_ms=100)}
    (rule,) = score(study(corpus("ff??????"), results, switch=SWITCH))["switch"]["sweep"]
    assert (rule["handed_on_counts"], rule["accuracy_counts"]) == ([4, 8], [2, 2])
    assert rule["speedup"] == pytest.approx(100 / 60)


@pytest.mark.parametrize(
    ("kind", "bands"),
    [
        ("noul", [[0.5, 0.5], [0.2, 0.8], [0, 1]]),
        ("noul at 0.3", [[0.3, 0.3], [0.12, 0.72], [0, 1]]),
        ("score", [[0.5, 0.5], [0.2, 0.8], [0, 1]]),
    ],
)
def test_the_band_opens_from_the_deciding_point(kind, bands):
    question = QUESTIONS[kind]
    sweep = score(study(*random_rows(2, question), question, switch=SWITCH))["switch"]["sweep"]
    assert [sweep[step]["band"] for step in (50, 80, 100)] == bands


@pytest.mark.parametrize("number", [{"probability": 0.1}, {}])
def test_an_answer_that_no_number_supports_is_kept_until_the_band_opens(number):
    cases = [{"id": id_, "expected": "yes"} for id_ in "ab"]
    old = [{"case": id_, "answer": "yes"} for id_ in "ab"]
    results = {"new": [old[0] | number, old[1] | {"probability": 1.0}], "old": old}
    sweep = score(study(cases, results, NOUL, switch=SWITCH))["switch"]["sweep"]
    assert [rule["kept"] for rule in sweep] == [2] * 51 + [1] * 50


def test_the_queue_holds_the_band_in_every_pass_labelled_or_not():
    cases, results = random_rows(3, QUESTION)
    switch = score(study(cases, results, switch=SWITCH | {"threshold": 0.55}))["switch"]
    rule = switch["queue_rule"]
    assert rule["threshold"] == 0.55
    waiting = {row["case"] for row in results["new"] if not is_kept(QUESTION, row, rule)}
    assert switch["queue"] == len(waiting)


def test_an_unknown_time_or_cost_takes_the_mean_not_zero():
    new, old = answers("ff--"), answers("ffff")
    for index in (0, 1):
        new[index] |= {"wall_ms": 10, "cost_usd": 0.001}
        old[index] |= {"wall_ms": 100, "cost_usd": 0.01}
    switch = score(study(corpus("ffff"), {"new": new, "old": old}, switch=SWITCH))["switch"]
    (rule,) = switch["sweep"]
    assert (switch["clock"], switch["speed_ratio"], switch["cost_ratio"]) == ("wall_ms", 10, 10)
    assert [rule["speedup"], rule["usd_per_thousand"]] == pytest.approx([400 / 240, 6])
