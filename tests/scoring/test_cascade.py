"""The threshold sweep, against a replay of every answer in exact fractions."""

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
    if rule["only"]:
        return outcome(question, row["answer"]) == rule["only"]
    if question["type"] == "choice":
        return row["probabilities"][row["answer"]] >= rule["threshold"]
    low, high = map(exact, rule["band"])
    value = exact(row["probability"]) if question["type"] == "noul" else exact(row["score"]) % 1
    return not low < value < high


def outcome(question, name):
    return {o["name"]: o.get("outcome", o["name"]) for o in question["options"]}.get(name, "error")


def paired(cases, results):
    """The candidate's passes count from 0 and the incumbent's from 1."""
    label = {case["id"]: case["expected"] for case in cases}
    new = {(row["case"], row["pass"] + 1): row for row in results["new"]}
    return [
        (label[old["case"]], new[old["case"], old["pass"]], old)
        for old in results["old"]
        if label[old["case"]]
    ]


def replay(question, triples, rule):
    kept = [(label, new) for label, new, _ in triples if is_kept(question, new, rule)]
    rest = [(label, old) for label, new, old in triples if not is_kept(question, new, rule)]
    final = [(label, row.get("answer")) for label, row in kept + rest]
    on_positives = [
        outcome(question, answer)
        for label, answer in final
        if outcome(question, label) == question.get("positive")
    ]

    def spent(field):
        return sum(new[field] for _, new, _ in triples) + sum(old[field] for _, old in rest)

    return {
        "kept": len(kept),
        "kept_correct": sum(row["answer"] == label for label, row in kept),
        "kept_abstentions": sum(row["answer"] == question.get("abstain") for _, row in kept),
        "accuracy_counts": [sum(label == answer for label, answer in final), len(triples)],
        "recall_counts": [on_positives.count(question.get("positive")), len(on_positives)],
        "false_clears_counts": [on_positives.count(question.get("negative")), len(on_positives)],
        "handed_on_counts": [len(rest), len(triples)],
        "speedup": sum(old["model_ms"] for *_, old in triples) / spent("model_ms"),
        "usd_per_thousand": 1000 * spent("cost_usd") / len(triples),
    }


@pytest.mark.parametrize("kind", QUESTIONS)
def test_every_rule_against_a_replay(kind):
    question = QUESTIONS[kind]
    cases, results = random_rows(2, question)
    switch = score(study(cases, results, question, switch=SWITCH))["switch"]
    triples = paired(cases, results)
    assert switch["passes"] == [1, 2]
    assert [rule["threshold"] for rule in switch["sweep"]] == [n / 100 for n in range(101)]
    assert len(switch["outcome_rules"]) == len({outcome(question, n) for n in names_of(question)})
    for rule in switch["sweep"] + switch["outcome_rules"]:
        assert_holds(rule, replay(question, triples, rule), 1e-7, str(rule["threshold"]))
    same = fmean(new.get("answer", "error") == old.get("answer") for _, new, old in triples)
    assert switch["agreement"] == pytest.approx(same)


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
