"""Cases that belong together are one piece of evidence."""

import pytest
from pytest import approx
from scipy.stats import binomtest

from sitegen import api
from sitegen.report import switch as words
from sitegen.scoring.frame import Frame
from sitegen.study.model import Case
from tests.scoring.support import SWITCH, answers, corpus, score, study
from tests.scoring.test_switch import NO_ROLES, RANDOM


def groups_of(*cases):
    frame = Frame.of([Case(f"c{n}", None, **fields) for n, fields in enumerate(cases)])
    return sorted(frame.members.values())


def test_the_same_evidence_is_one_group_whatever_its_criterion_or_spacing():
    diff = [
        {"evidence": {"diff": text, "criterion": c}} for text, c in (("a b", "x"), ("a\n b", "y"))
    ]
    assert groups_of(*diff, {"evidence": {"diff": "a c", "criterion": "x"}}) == [[0, 1]]


def test_cases_with_no_evidence_are_not_copies():
    bare = {"evidence": {"criterion": "Is it ripe?"}}
    assert groups_of({}, {}, bare, bare, {"evidence": " "}, {"evidence": " "}) == []


def test_a_stated_group_and_a_copy_link_up():
    cases = [
        {"group": "g", "evidence": "a"},
        {"evidence": "b"},
        {"group": "g", "evidence": "b"},
        {},
    ]
    assert groups_of(*cases) == [[0, 1, 2]]


def copied(labels, new, old, evidence, question=NO_ROLES):
    cases = [case | {"evidence": f"text {evidence(n)}"} for n, case in enumerate(corpus(labels))]
    return study(cases, {"new": answers(new), "old": answers(old)}, question, **RANDOM)


def test_four_texts_copied_forty_times_are_four_cases():
    summary = score(copied(*["fm" * 80] * 3, lambda n: n % 4))
    exact = tuple(binomtest(4, 4).proportion_ci())
    assert summary["evaluators"]["new"]["accuracy_interval"] == approx(exact)
    assert (summary["sample"]["groups"], summary["switch"]["verdict"]) == (4, "not shown")


def test_one_mistake_copied_is_one_mistake_in_a_comparison():
    (pair,) = score(copied("f" * 120, "m" * 20 + "f" * 100, "f" * 120, lambda n: max(n, 19)))[
        "pairs"
    ]
    assert (pair["p"], pair["distinguishable"]) == (1, False)


def test_many_copies_of_an_easy_case_hide_no_fall():
    right, new = "f" * 9000, "m" * 15 + "f" * 8985
    assert score(copied(right, new, right, lambda n: n))["switch"]["verdict"] == "shown"
    assert score(copied(right, new, right, lambda n: min(n, 300)))["switch"]["verdict"] != "shown"


def test_copies_with_opposite_labels_withhold_the_go_ahead_and_are_named():
    labels = "f" * 400 + "m" * 5
    report = api.report(copied(labels, labels, labels, lambda n: n % 400))
    switch = report.figures.switch
    assert (switch.verdict, switch.reason) == ("not shown", "conflicting labels")
    assert "'c0', 'c1'" in words.checklist(report, switch).lines[0].remedy


@pytest.mark.parametrize("passes", [1, 2])
def test_a_whole_group_is_stopped_by_any_of_its_cases(passes):
    labels = "fff" * 4 + "mff" * 3 + "ff?"
    given = "mff" + "fff" * 3 + "fff" + "fmf" + "mff" + "mmm"
    cases = [case | {"group": f"change {n // 3}"} for n, case in enumerate(corpus(labels))]
    results = {"new": answers(*[given] * passes), "old": answers(labels.replace("?", "f"))}
    found = score(study(cases, results, switch=SWITCH))["evaluators"]["new"]["by_group"]
    assert found["false_alarms"]["share_counts"] == [passes, 4 * passes]
    assert found["let_through"]["share_counts"] == [passes, 3 * passes]
    assert found["let_through"]["interval"] == approx(tuple(binomtest(1, 3).proportion_ci()))
