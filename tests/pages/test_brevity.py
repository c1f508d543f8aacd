"""The pages that a lead reads are short, and keep abstentions apart from decisions."""

import csv
import re

import pytest

import sitegen
from tests.shapes import shaped_study
from tests.support import Built, make_study


def chart_rows(built, key):
    with (built.site / f"charts/{key}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.xdist_group("published")
@pytest.mark.parametrize(
    "path", ["index", "switch", "evaluator/jev", "evaluator/opus", "evaluator/terra"]
)
def test_a_page_has_at_most_600_words_outside_its_folds(sites, path):
    body = sites("published").page(f"{path}.html").body
    for fold in body.select("details"):
        fold.replace_with(fold.summary.text)
    assert len(body.get_text(" ").split()) <= 600


@pytest.mark.xdist_group("published")
def test_charts_keep_abstentions_apart_and_name_their_prices(sites):
    built = sites("published")
    dots = chart_rows(built, "jev.reliability")
    assert sum(int(row["answers"]) for row in dots if row["kind"] == "abstention") == 304
    (row,) = (row for row in chart_rows(built, "sweep") if row["threshold"] == "0.8")
    assert (row["share_decided"], row["share_abstained"]) == ("0.15", "0.316")
    # Jev alone: 74 of its 170 answers to vulnerable cases.
    alone = chart_rows(built, "sweep")[0]
    assert float(alone["share_of_positives_abstained"]) == pytest.approx(74 / 170, abs=1e-4)
    markdown = built.page("data.html").find(id="scoreboard-markdown").text
    assert "| 56.5% (96 of 170), abstained 43.5% |" in markdown
    for path in ("index.html", "switch.html", "evaluator/jev.html"):
        assert "56.5% 96 of 170 43.5% abstained" in built.text(path)
    assert "Opus, $61.50" in built.text("compare.html")


@pytest.mark.xdist_group("published")
def test_the_licence_is_whole_and_folded(sites):
    fold = sites("published").page("method.html").select_one(".prose details")
    assert fold.summary.text == "MIT License"
    assert fold.blockquote.text.split()[-3:] == ["IN", "THE", "SOFTWARE."]


def test_a_site_whose_answers_are_pass_and_fail_calls_a_pass_a_repeat(tmp_path):
    question = {"type": "choice", "options": [{"name": "PASS"}, {"name": "FAIL"}]}
    study = shaped_study(tmp_path / "s", cases=8, evaluators=2, unlabelled=2, question=question)
    built = Built(study, sitegen.build(study, tmp_path / "o").folder)
    for path in built.site.rglob("*.html"):
        assert not re.findall(r".{20}\b(?:pass|[Pp]asses|Pass \d)\b", built.text(path)), path


def test_a_tie_is_no_commonest_mistake(tmp_path):
    question = {"options": [{"name": "plum"}, {"name": "pear"}]}
    labels = ["plum", "pear"] * 20
    cases = [{"id": f"c{n}", "expected": label} for n, label in enumerate(labels)]
    answers = [{"case": f"c{n}", "answer": labels[n + (n < 16)]} for n in range(40)]
    sitegen.build(make_study(tmp_path / "s", cases, {"ash": answers}, question), tmp_path / "o")
    built = Built(tmp_path / "s", tmp_path / "o")
    assert "2 are tied each 8 of 16" in built.text("index.html")
    assert not built.page("index.html").find(id="commonest-mistake")
    assert "weakest" not in built.text("evaluator/ash.html")
