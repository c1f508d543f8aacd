"""Labels that all equal the candidate's answers earn no go-ahead until people have checked them."""

import csv

import pytest

import sitegen
from tests.scoring.support import SWITCH, answers, corpus
from tests.support import make_study, run, write_jsonl

NEW = "m" * 100 + "f" * 200
# It differs on the last 24 cases, or 8%.
OLD = NEW[:-24] + "m" * 24


@pytest.fixture
def folder(tmp_path):
    results = {"new": answers(NEW), "old": answers(OLD)}
    return make_study(tmp_path / "study", corpus(NEW), results, switch=SWITCH, sample="random")


def label_the_queue(folder, option, earlier=()):
    site = folder.parent / "site"
    sitegen.build(folder, site)
    count = sitegen.score(folder)["review_queue"]["to_label"]
    with (site / "data" / "queue.csv").open(encoding="utf-8-sig") as file:
        ids = [row["case"] for row in csv.DictReader(file)][:count]
    rows = [{"case": id_, "label": option, "by": "Pat"} for id_ in (*earlier, *ids)]
    write_jsonl(folder / "labels.jsonl", rows)
    return ids


def verdict(folder):
    found = sitegen.score(folder)["switch"]
    return found["verdict"], found["reason"]


def test_ten_confirmed_labels_clear_a_perfect_candidate(folder):
    assert verdict(folder) == ("not shown", "copied labels")
    assert "Check the labels first." in " ".join(run("score", folder).output.split())
    ids = label_the_queue(folder, "fresh")
    assert len(ids) == 10 and all(int(id_[1:]) >= 276 for id_ in ids)
    assert verdict(folder) == ("shown", "met")


def test_correcting_a_few_copies_does_not_clear_the_rest(folder):
    first = label_the_queue(folder, "mouldy")
    assert verdict(folder)[0] == "not shown"
    assert len(label_the_queue(folder, "mouldy", first)) == 14
    assert verdict(folder)[0] == "worse"


def test_copies_that_could_hide_no_more_than_the_margin_stop_nothing(tmp_path):
    results = {"new": answers(NEW), "old": answers(NEW[:-3] + "mmm")}
    make_study(tmp_path, corpus(NEW), results, switch=SWITCH, sample="random")
    assert verdict(tmp_path) == ("shown", "met")
