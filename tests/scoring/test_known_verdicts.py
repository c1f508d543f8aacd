"""Studies that once got a wrong verdict or passed the gate, from files outside this repository."""

import csv
import gzip

import pytest

import sitegen
from tests.support import run

ROLES = ["--positive", "bad", "--negative", "good"]
PAIR = ["--candidate", "wren", "--incumbent", "heron"]
RANDOM = ["--sample", "random"]


@pytest.fixture
def folder(shared):
    return shared / "faults" / "open" / "verdicts"


@pytest.fixture
def imported(folder, tmp_path):
    def imported(name, *flags):
        source = folder / f"{name}.csv.gz" if isinstance(name, str) else name
        result = run("import", "table", source, tmp_path / "study", *ROLES, *flags)
        assert result.exit_code == 0, result.output
        return tmp_path / "study"

    return imported


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [
        ("enriched", [], "Good enough on these cases."),
        ("duplicates", RANDOM, "are only 4 groups"),
        ("conflicting-labels", RANDOM, "The labels contradict each other."),
        ("unlabelled-misses", RANDOM, "differ over “Bad” on 200 cases"),
        ("third-label-trade", RANDOM, "40.0 points behind heron on “Escalate” cases"),
        ("dropped-passes", RANDOM, "Too few answers to tell."),
        ("copied-labels", RANDOM, "every label equals heron’s answer"),
    ],
)
def test_no_go_ahead(imported, name, flags, words):
    study = imported(name, *PAIR, *flags)
    assert sitegen.score(study)["switch"]["verdict"] != "shown"
    assert words in " ".join(run("score", study).output.split())


def test_complaints_do_not_turn_worse_into_switch(imported, folder):
    study = imported("complaints", *PAIR, *RANDOM)
    assert run("label", folder / "complaints-labels.csv", study, "--by", "Pat").exit_code == 0
    assert sitegen.score(study)["switch"]["verdict"] == "worse"


def test_paraphrases_as_groups(imported, folder, tmp_path):
    with gzip.open(folder / "paraphrases.csv.gz", "rt") as file:
        rows = [[*row, row[0].partition("-")[0]] for row in csv.reader(file)]
    rows[0][-1] = "group"
    with (tmp_path / "grouped.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    summary = sitegen.score(imported(tmp_path / "grouped.csv", *PAIR, *RANDOM))
    assert (summary["sample"]["groups"], summary["switch"]["verdict"]) == (30, "not shown")


@pytest.mark.parametrize(
    ("name", "flags", "sides", "result", "check"),
    [
        ("third-label-trade", [], ("wren", "heron"), "fail", "label"),
        ("dropped-passes", [], ("wren", "heron"), "unknown", "missing answers"),
        ("tag-weakens-gate", [], ("v2", "v1"), "fail", "accuracy"),
        ("tag-weakens-gate", ["--tag", "doc"], ("v2", "v1"), "fail", "accuracy"),
        ("unlabelled-drift", [], ("v2", "v1"), "unknown", "unlabelled"),
        ("hands-on-all", [*PAIR, "--option", "bad"], ("wren-2", "wren"), "fail", "gain"),
        ("cached-repeats", [], ("v2", "v1"), "unknown", "recall"),
        ("deterministic-better", [], ("v2", "v1"), "pass", "accuracy"),
    ],
)
def test_the_gate(imported, name, flags, sides, result, check):
    found = sitegen.gate(imported(name, *flags, *RANDOM), *sides)
    assert (found["result"], found["checks"][0]["name"]) == (result, check)
