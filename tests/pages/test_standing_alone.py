"""A one-pass, yes-or-no study with long names, in which one evaluator skipped three cases."""

import csv

import pytest

import sitegen
from sitegen import api
from sitegen.charts.link_card import card_svg
from tests.support import Built, make_study

NEW, OLD = "orchard-judge-large-4-6", "orchard-judge-large-4-5"
CASES = [{"id": f"c{n}", "expected": "yes" if n < 7 else "no"} for n in range(50)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    rows = [
        {"case": case["id"], "probability": 0.9 if n < 7 else n / 200, "wall_ms": 5}
        for n, case in enumerate(CASES)
    ]
    results = {NEW: [row | {"model": NEW} for row in rows], OLD: rows[:-3]}
    question = {"type": "noul", "positive": "yes", "negative": "no"}
    switch = {"candidate": NEW, "incumbent": OLD}
    study = make_study(folder / "study", CASES, results, question, switch=switch)
    sitegen.build(study, folder / "site")
    return Built(study, folder / "site")


def test_the_sweep_starts_where_the_band_opens_and_gives_the_verdict(built):
    rows = csv.DictReader((built.site / "charts/sweep.csv").read_text("utf-8-sig").splitlines())
    assert [row["band"] for row in rows][:2] == ["Keep all", "0.49–0.51"]
    headline = built.page("what-if.html").select_one("#verdict strong").text
    assert f"Verdict: {headline}" in (built.site / "charts/sweep.svg").read_text()


def test_skipped_cases_are_counted_on_the_card_and_in_the_limits(built):
    assert f"{OLD} (47 of 50)" in card_svg(api.report(api.load(built.study)))
    assert f"{OLD} lacks 3 of 50 cases" in built.text("index.html")


def test_the_wall_numbers_the_parts_of_a_long_group(built):
    parts = built.page("index.html").select(".wall .part")
    assert [part.text for part in parts] == ["Cases 1 to 42", "Case 43"]


def test_sentences_cannot_be_misread(built):
    markdown = built.page("data.html").find(id="scoreboard-markdown").text
    assert "100% (7 of 7)" in markdown and f"Versions: {NEW}; {OLD} (not stated)." in markdown
    assert "Expected: “Yes”. 2 of 2" in built.text("case/c0.html")
    assert "It called no other case “Yes”" in built.text(f"evaluator/{NEW}.html")
    assert "really “No”, called “Yes”" in built.text("what-if.html")
