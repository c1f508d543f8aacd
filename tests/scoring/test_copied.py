"""Labels that match the candidate's answers earn no go-ahead until people have checked them."""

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
    rows = [
        {"case": id_, "label": option, "by": "Pat", "date": "2027-01-02"}
        for id_ in (*earlier, *ids)
    ]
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


def test_copies_with_a_few_corrected_beforehand_are_still_checked(tmp_path):
    results = {"new": answers(NEW), "old": answers(OLD)}
    make_study(tmp_path, corpus("ff" + NEW[2:]), results, switch=SWITCH, sample="random")
    assert verdict(tmp_path) == ("not shown", "copied labels")


def fill_in_the_queue(folder, option, by):
    site, sheet = folder.parent / "site", folder.parent / "sheet.csv"
    sitegen.build(folder, site)
    assert '<a href="queue.html">Start reviewing' in (site / "switch.html").read_text()
    with (site / "data" / "queue.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))[: sitegen.score(folder)["review_queue"]["to_label"]]
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows({**row, "label": option} for row in rows)
    assert run("label", sheet, folder, "--by", by).exit_code == 0


@pytest.fixture(params=["typed", "imported"])
def under_a_name(request, tmp_path):
    """Pat's labels are the candidate's answers."""
    folder, results = tmp_path / "study", {"new": answers(NEW), "old": answers(OLD)}
    cases = corpus(NEW)
    rows = [{"case": case["id"], "label": case["expected"], "by": "Pat"} for case in cases]
    if request.param == "typed":
        cases = [{**case, "expected": None} for case in cases]
        rows = [{**row, "date": "2020-01-01", "sample": "random"} for row in rows]
    make_study(folder, cases, results, switch=SWITCH, sample="random")
    write_jsonl(folder / "labels.jsonl", rows)
    return folder


@pytest.mark.parametrize("by", ["Pat", "Sam"])
def test_a_name_on_the_labels_is_no_check_but_a_second_look_is(under_a_name, by):
    assert verdict(under_a_name) == ("not shown", "copied labels")
    fill_in_the_queue(under_a_name, "fresh", by)
    assert verdict(under_a_name) == ("shown", "met")


def test_a_tie_confirms_nothing(under_a_name):
    for _ in range(2):
        fill_in_the_queue(under_a_name, "mouldy", "Sam")
        assert verdict(under_a_name)[0] == "not shown"


def test_unchecked_copies_never_had_a_go_ahead(folder):
    label_the_queue(folder, "mouldy")
    assert "it is “Switch.”" not in " ".join(run("score", folder).output.split())
