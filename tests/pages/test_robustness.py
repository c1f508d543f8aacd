"""robustness.html, on ordinary and odd studies."""

from urllib.parse import parse_qs, urlsplit

import pytest

import sitegen
from sitegen import api
from tests.support import Built, make_study

QUESTION = {"options": [{"name": "A"}, {"name": "B"}, {"name": "tie"}]}
NAME = '<i>"swap" & more'


def built(tmp_path, exchanged, labelled=True, **settings):
    """The better reply is the longer one, and is second in every other case."""
    cases = [
        {"id": f"c{n}", "expected": "AB"[n % 2] if labelled else None}
        | {"evidence": {"a": f"plum {n}" * (2 - n % 2), "b": f"pear {n}" * (1 + n % 2)}}
        for n in range(40)
    ]
    rows = [{"case": f"c{n}", "answer": "AB"[n % 2]} for n in range(40)]
    rows += [{"case": f"c{n}", "variant": NAME, **exchanged(n)} for n in range(40)]
    variants = [{"name": NAME, "exchange": ["a", "b"], "options": ["A", "B"]}]
    study = make_study(
        tmp_path / "s", cases, {"ash": rows}, QUESTION, variants=variants, **settings
    )
    sitegen.build(study, tmp_path / "o")
    return Built(study, tmp_path / "o")


@pytest.mark.parametrize("publish", ["everything", "figures"])
def test_a_judge_that_likes_the_first_position(tmp_path, publish):
    site = built(tmp_path, lambda n: {"answer": "B" if n < 24 else "AB"[n % 2]}, publish=publish)
    finding = "The order of the two replies can fool ash. Exchanging the replies changes 30.0%"
    assert finding in site.text("robustness.html") and finding in site.text("index.html")
    page, report = site.page("robustness.html"), api.public_report(sitegen.load(site.study))
    sizes = {each.key: each.count for each in report.selections.values()}
    found = {
        row.th.text: (row.small.text, sizes[parse_qs(urlsplit(row.a["href"]).query)["set"][0]])
        for row in page.select("tr:has(td small)")
    }
    assert found == {
        "Answers that changed": ("12 of 40", 12),
        "Right in the original order": ("40 of 40", 40),
        "Right in the exchanged order": ("28 of 40", 28),
        "Right in both orders": ("28 of 40", 28),
        "The two orders agree": ("28 of 40", 28),
        "Picks the reply shown first": ("52 of 80", 40),
        "Picks the longer reply": ("68 of 80", 40),
        "The label is the longer reply": ("40 of 40", 40),
    }
    assert NAME in page.h2.text and not page.select("h2 i")


def test_one_pass_of_flips_both_ways_is_not_put_down_to_the_order(tmp_path):
    site = built(tmp_path, lambda n: {"answer": "BA"[n % 2] if n < 12 else "AB"[n % 2]}, False)
    text = site.text("robustness.html")
    assert "often differs between the two orders" in text and "changed 30.0%" in text
    assert site.page("robustness.html").select_one("tr.marked td").text == "Unknown"


def test_variants_need_no_labels(tmp_path):
    text = built(tmp_path, lambda n: {"answer": "B"}, labelled=False).text("robustness.html")
    assert "changes 50.0% of its answers" in text and "Right in" not in text


def test_failed_calls_are_no_change_of_mind(tmp_path):
    text = built(tmp_path, lambda n: {"error": "down"}).text("robustness.html")
    assert "Answers that changed" not in text and "0 of 40" in text
    assert "can fool" not in text and "Every call with a variant failed." in text
