import csv
import json

import pytest

import sitegen
from tests.scoring.support import SWITCH, answers, corpus
from tests.support import Built, make_study, run, write_jsonl

pytestmark = pytest.mark.xdist_group("reviewed")


def small(folder, corpus, votes):
    """`amber` always says fresh and `beech` mouldy. `votes` gives each person's label for all."""
    cases = [
        {"id": f"c{n}", "expected": corpus, "evidence": f"Crate {n}", "note": "Smells sweet."}
        | {"tags": {"fruit": "plum" if n else "fig"}}
        for n in range(12)
    ]
    results = {
        id_: [{"case": case["id"], "answer": answer} for case in cases]
        for id_, answer in (("amber", "fresh"), ("beech", "mouldy"))
    }
    switch = {"candidate": "amber", "incumbent": "beech", "by": "fruit"}
    make_study(folder / "study", cases, results, switch=switch, credit="Lee wrote every label.")
    (folder / "study/limits.md").write_text("One labeller.")
    rows = [
        {"case": case["id"], "label": label, "by": by, "date": "2027-01-02", "comment": "<b>Fur."}
        for case in cases
        for by, label in votes.items()
    ]
    write_jsonl(folder / "study/labels.jsonl", rows)
    sitegen.build(folder / "study", folder / "site", base_url="https://example.org/fruit")
    return Built(folder / "study", folder / "site")


@pytest.fixture(scope="module")
def overturned(tmp_path_factory):
    votes = {"Pat": "mouldy", "Sam": "mouldy", "Kim": "fresh"}
    return small(tmp_path_factory.mktemp("overturned"), "fresh", votes)


def cells(built, path, table):
    rows = built.page(path).select(f"#{table} tr")[1:]
    return [[" ".join(cell.text.split()) for cell in row.select("th, td")] for row in rows]


def test_the_overview_gives_the_scoreboard_both_ways_and_says_what_no_longer_holds(overturned):
    text = overturned.text("index.html")
    assert "12 labels changed by Pat and Sam." in text
    assert "The ranking does not hold: on the original labels it is amber, then beech." in text
    assert "The switch verdict does not hold" in text
    assert cells(overturned, "index.html", "both-ways")[:2] == [
        ["beech", "100% 12 of 12", "0% 0 of 12"],
        ["amber", "0% 0 of 12", "100% 12 of 12"],
    ]
    kind, today, then = cells(overturned, "index.html", "both-ways")[-1]
    assert (kind, today) == ("Verdict for Plum", "Worse.") and then != today
    assert "Stated by the study, of its original labels" in text
    assert "original labels" in overturned.page("case/c0.html").footer.text


def test_the_method_page_sets_each_evaluator_against_the_labellers(overturned):
    assert cells(overturned, "method.html", "labeller-pairs") == [
        ["Kim and Pat", "12", "0%", "0.00"],
        ["Kim and Sam", "12", "0%", "0.00"],
        ["Pat and Sam", "12", "100%", "n/a"],
    ]
    closeness = cells(overturned, "method.html", "closeness-table")
    assert [row[2:4] for row in closeness] == [["66.7%", "33.3%"], ["33.3%", "33.3%"]]
    assert [row[4].split()[0] for row in closeness] == ["+33.3", "0.0"]
    summary = json.loads((overturned.site / "data/summary.json").read_text())
    pair = {"a": "Kim", "b": "Pat", "cases": 12, "agreement": 0, "kappa": 0}
    assert summary["labellers"]["pairs"][0] == pair


def test_a_study_labelled_only_by_labellers_has_no_original(tmp_path):
    built = small(tmp_path, None, {"Pat": "fresh", "Sam": "fresh"})
    assert "Pat and Sam labelled 12 cases." in built.text("index.html")
    assert "original" not in built.page("index.html").text + built.text("case/c0.html")


def test_imported_labellers_have_no_original_either_though_they_tie(tmp_path):
    rows = ["case,answer,pat,kim", "a,ripe,ripe,ripe", "b,ripe,ripe,raw", "c,raw,raw,raw"]
    (tmp_path / "wren.csv").write_text("\n".join(rows))
    columns = ("--column", "expected=pat", "--column", "expected=kim")
    assert run("import", "table", tmp_path / "wren.csv", tmp_path / "s", *columns).exit_code == 0
    sitegen.build(tmp_path / "s", tmp_path / "site")
    built = Built(tmp_path / "s", tmp_path / "site")
    assert "kim and pat labelled 3 cases. The votes" in built.text("index.html")
    assert "original" not in (built.text("index.html") + built.text("case/a.html")).lower()


def test_a_tie_is_broken_from_the_queue_and_the_overview_names_people_twice(tmp_path):
    built = small(tmp_path, "fresh", {"Pat": "fresh", "Sam": "mouldy"})
    assert {row[2] for row in cells(built, "queue.html", "list")} == {"The labellers are tied"}
    links = [a["href"] for a in built.page("queue.html").select("main a[href^=case]")]
    assert len(links) == 12 and all(link.endswith("#review") for link in links)
    text = built.text("index.html")
    assert "12 labels disputed by Pat and Sam." in text and text.count("Pat") == 2


def test_the_queue_gives_reasons_and_addresses_but_no_answer_label_or_note(tmp_path):
    built = small(tmp_path, "fresh", {})
    text = built.text("queue.html").lower()
    assert "12 cases for a person to review" in text
    assert not any(word in text for word in ("fresh", "mouldy", "sweet"))
    with (built.site / "data/queue.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    why = {"disagreement": "The graders disagree"}
    assert [(row[1].split("Crate")[0], row[2]) for row in cells(built, "queue.html", "list")] == [
        (row["case"], why[row["sought"]]) for row in rows
    ]
    assert all(
        r["link"].startswith(f"https://example.org/fruit/case/{r['case']}.html") for r in rows
    )


def test_a_case_says_who_labelled_it_when_and_why_and_ties_the_note_to_the_original(overturned):
    text = overturned.text("case/c0.html")
    assert "The original label: Fresh. Smells sweet." in text and "Why this label" not in text
    assert "Pat: Spoilt (Mouldy). <b>Fur. 2027-01-02" in text


def test_a_go_ahead_that_comes_to_need_a_fallback_does_not_hold(tmp_path):
    letters = "m" * 250 + "f" * 250
    new, old = answers(letters, model_ms=10), answers(letters, model_ms=900)
    for n, row in enumerate(new):
        p = 0.6 if n < 50 else 0.9
        row["probabilities"] = {row["answer"]: p, "unclear": 1 - p}
    # Pat sides with the fallback on 25 of the unsure cases.
    old[:25] = answers("f" * 25, model_ms=900)
    results = {"new": new, "old": old}
    study = make_study(tmp_path, corpus(letters), results, switch=SWITCH, sample="random")
    votes = [
        {"case": f"c{n}", "label": "fresh", "by": "Pat", "date": "2027-01-02"} for n in range(25)
    ]
    write_jsonl(study / "labels.jsonl", votes)
    summary = sitegen.score(study)
    original = summary["relabelling"]["original"]
    assert original["verdict"] == summary["switch"]["verdict"] == "shown"
    assert not original["same_verdict"]
