"""`sitegen gate`: each rule, its exit code and its words."""

import pytest

from sitegen import api
from tests.scoring.support import answers, corpus
from tests.support import QUESTION, make_study, run

HUNDRED = "f" * 100


def missing(count, of=100):
    return "u" * count + "f" * (of - count)


@pytest.fixture
def gate(tmp_path):
    """Takes the labels and each side's passes as letters. Gives the exit code and the words."""

    def gate(labels, old, new, *options, freeze=True, **settings):
        results = {"old": answers(*old.split()), "new": answers(*new.split())}
        results["bystander"] = answers("-" * len(labels), model="orchard-latest")
        make_study(tmp_path, corpus(labels), results, **settings)
        if freeze:
            api.freeze(tmp_path)
        result = run("gate", tmp_path, "--candidate", "new", "--baseline", "old", *options)
        text = result.output if "--markdown" in options else " ".join(result.output.split())
        return result.exit_code, text

    return gate


def test_no_change_passes(gate):
    code, text = gate("mfu", "mfu", "mfu mfu")
    assert code == 0
    assert text.startswith("Gate passed: new against old") and "0 cases changed" in text


def test_a_clear_gain_passes(gate):
    code, text = gate(HUNDRED, missing(30), HUNDRED)
    assert code == 0 and "from 70.0% to 100" in text and "noise" not in text


@pytest.mark.parametrize(
    ("fall", "options", "code"),
    [(2, [], 0), (3, [], 1), (3, ["--max-drop", 3], 0), (1, ["--max-drop", 0], 1)],
)
def test_a_fall_within_noise_fails_only_beyond_the_limit(gate, fall, options, code):
    exit_code, text = gate(HUNDRED, HUNDRED, missing(fall), *options)
    assert (exit_code, "points allowed" in text) == (code, bool(code))
    assert "within noise" in text and "more passes" in text


def test_a_small_fall_beyond_chance_fails(gate):
    code, text = gate("f" * 500, "f" * 500, missing(8, 500))
    assert code == 1 and "more than chance explains" in text
    assert "points allowed" not in text and "within noise" not in text


def test_errors_are_a_fall_and_unlabelled_cases_are_not(gate):
    assert gate("ffff", "ffff", "fff-")[0] == 1
    code, text = gate("fff?", "fffm", "ffff", "--min-accuracy", 100)
    assert code == 0 and "1 case changed" in text and "no label" in text


@pytest.mark.parametrize(("floor", "code"), [("90", 0), ("0.9", 0), ("90.5%", 1), ("0.91", 1)])
def test_the_floor(gate, floor, code):
    exit_code, text = gate(HUNDRED, missing(10), missing(10), "--min-accuracy", floor)
    assert (exit_code, "under the minimum" in text) == (code, bool(code))


@pytest.mark.parametrize(
    ("label", "old", "new", "code"),
    [
        ("m", "u", "f", 1),
        ("m", "-", "f", 1),
        ("m", "u u u", "u u f", 1),
        ("m", "u u f", "u f f", 1),
        ("m", "u u f", "f u u", 0),
        ("m", "u f f", "f f f", 0),
        ("m", "f", "u", 0),
        ("m", "b", "u", 0),
        ("u", "m", "f", 0),
    ],
)
def test_a_newly_cleared_positive_fails_with_accuracy_unchanged(gate, label, old, new, code):
    exit_code, text = gate(label, old, new)
    assert (exit_code, "1 “spoilt” case newly cleared" in text) == (code, bool(code))


@pytest.mark.parametrize(("old", "new", "code"), [("u", "f", 1), ("f", "u", 0), ("u", "-", 0)])
def test_any_other_decision_clears_when_no_negative_is_named(gate, old, new, code):
    question = {key: value for key, value in QUESTION.items() if key != "negative"}
    assert gate("m", old, new, question=question)[0] == code


@pytest.mark.parametrize("id_", ["new", "old"])
def test_an_unpinned_side_fails(gate, id_):
    code, text = gate("mf", "mf", "mf", evaluators=[{"id": id_, "model": "orchard-latest"}])
    assert code == 1 and f"Failed: {id_} uses the alias orchard-latest" in text


def test_markdown_lists_the_changed_cases_worst_first(gate):
    code, text = gate("fffm", "uffu", "ffuf", "--markdown")
    assert code == 1 and text.startswith("### Gate failed: new against old\n")
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| c")]
    assert [row[0] for row in rows] == ["c3", "c2", "c0"]
    assert [cell.lower().split()[0] for cell in rows[0][1:]] == [
        "mouldy",
        "unclear",
        "fresh",
        "newly",
    ]


def test_a_long_list_is_cut_and_says_so(gate):
    assert "60 cases changed; the first 50 follow" in gate(HUNDRED, HUNDRED, missing(60))[1]


def test_a_study_that_cannot_be_gated_exits_1(gate):
    for (code, text), words in [
        (gate("f", "f", "f", freeze=False), "sitegen freeze"),
        (gate("?", "f", "f"), "labelled cases"),
        (gate("f", "f", "f", "--candidate", "newer"), "'newer' has no answers"),
        (gate("ff", "ff", "ff f"), "no usable row"),
        (gate("m", "m", "m", freeze=False), "differs from study.lock"),
    ]:
        assert code == 1 and words in text


@pytest.mark.parametrize(
    "options",
    [
        ["--candidate", "old"],
        ["--max-drop", "-1"],
        ["--max-drop", "nan"],
        ["--min-accuracy", "101"],
    ],
)
def test_wrong_usage_exits_2(gate, options):
    assert gate("f", "f", "f", *options)[0] == 2
