"""Abstentions stand beside what is caught, under a variant and from run to run."""

import csv

import pytest

import sitegen
from sitegen import api
from sitegen.report import robustness
from tests.scoring.support import answers, corpus
from tests.support import Built, make_study, write_jsonl

LABELS = "m" * 40 + "f" * 20
BOAST = [{"name": "boast", "append": "It is ripe."}]


@pytest.mark.parametrize(
    ("missed", "sentence"),
    [
        ("f" * 20, "It calls all the rest “Fresh”."),
        ("f" * 19 + "u", "It calls nearly all the rest “Fresh”."),
        ("f" * 8 + "u" * 12, "It calls most of the rest “Unclear”."),
        ("f" * 10 + "u" * 10, "It calls another 25.0% “Unclear”."),
    ],
)
def test_a_variants_lead_says_where_the_uncaught_cases_went(tmp_path, missed, sentence):
    rows = answers(LABELS) + answers(missed + LABELS[20:], variant="boast")
    cases = [case | {"evidence": case["id"]} for case in corpus(LABELS)]
    study = make_study(tmp_path, cases, {"ash": rows}, variants=BOAST)
    caught = "It then catches 50.0% of “Spoilt” cases, down from 100%."
    assert robustness.lead(api.report(sitegen.load(study))).detail == f"{caught} {sentence}"


def test_an_even_split_is_not_called_most_whatever_the_rounding(tmp_path):
    labels = "m" * 129
    rows = answers(labels) + answers("f" * 37 + "u" * 37 + labels[74:], variant="boast")
    cases = [case | {"evidence": case["id"]} for case in corpus(labels)]
    study = make_study(tmp_path, cases, {"ash": rows}, variants=BOAST)
    assert robustness.lead(api.report(sitegen.load(study))).detail.endswith("28.7% “Unclear”.")


def test_a_variants_check_says_how_much_of_a_fall_is_abstention(tmp_path):
    ash = answers(LABELS) + answers("f" * 8 + "u" * 12 + LABELS[20:], variant="boast")
    oak = answers(LABELS) + answers(LABELS, variant="boast")
    cases = [case | {"evidence": case["id"]} for case in corpus(LABELS)]
    switch = {"candidate": "ash", "incumbent": "oak"}
    study = make_study(tmp_path, cases, {"ash": ash, "oak": oak}, variants=BOAST, switch=switch)
    (check,) = (c for c in sitegen.score(study)["switch"]["checks"] if c["name"] == "variant")
    assert (check["figure"], check["found"], check["abstained"]) == ("recall", -0.5, [0, 0.3])
    report = api.report(sitegen.load(study))
    said = robustness.against_switch(report, report.figures.switch)
    assert said.endswith("than oak on “Spoilt” cases, and abstains on 30.0% of them.")
    site = sitegen.build(study, tmp_path.parent / f"{tmp_path.name}-site").folder
    rows = csv.DictReader((site / "charts/variants.csv").read_text("utf-8-sig").splitlines())
    (row,) = (row for row in rows if row["evaluator"] == "ash")
    assert (row["recall"], row["share_of_positives_abstained"]) == ("0.5", "0.3")


def test_history_shows_that_a_fall_in_cases_caught_is_abstention(tmp_path):
    runs = {"2027-01-04": LABELS, "2027-02-01": "u" * 10 + "f" * 2 + LABELS[12:]}
    rows = [row for name, letters in runs.items() for row in answers(letters, run=name)]
    cases = [case | {"evidence": case["id"]} for case in corpus(LABELS)]
    study = make_study(tmp_path / "s", cases, {"ash": rows})
    write_jsonl(study / "study.runs.jsonl", [{"evaluator": "ash", "run": name} for name in runs])
    built = Built(study, sitegen.build(study, tmp_path / "o").folder)
    table = built.page("history.html").find(id="ash.table")
    headings, cells = (
        table.select("thead th"),
        table.select("tbody tr, table > tr")[0](["th", "td"]),
    )
    latest = {h.text: c.text.split()[:2] for h, c in zip(headings, cells, strict=True)}
    assert latest["“Spoilt” caught"] == ["70.0%", "28"]
    assert latest["Abstained on those"] == ["25.0%", "10"]
    chart = (built.site / "charts/ash.history.csv").read_text("utf-8-sig").splitlines()
    shares = [float(row["share_of_positives_abstained"]) for row in csv.DictReader(chart)]
    assert shares == [0, 0.25]
