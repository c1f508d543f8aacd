"""The finding on a suite's front page."""

from bs4 import BeautifulSoup

import sitegen
from tests.scoring.test_variants import BOAST, OTHER, QUESTION, label, rows
from tests.support import Built, make_study, make_suite

CASES = 160


def kind(n):
    return "smell" if n < CASES / 2 else "weight"


def cannot_weigh(n, pass_):
    """Right on every smell, and on half of the weights."""
    return OTHER[label(n)] if kind(n) == "weight" and n % 4 < 2 else label(n)


def front(tmp_path, boasted, labelled=label, answer=cannot_weigh, **settings):
    cases = [
        {"id": f"c{n}", "expected": labelled(n), "evidence": {"report": f"Crate {n}"}}
        | {"tags": {"kind": kind(n)}}
        for n in range(CASES)
    ]
    wren = rows(answer, range(CASES)) + rows(boasted, range(CASES), variant="boast")
    make_study(tmp_path / "s/a", cases, {"wren": wren}, QUESTION, variants=[BOAST], **settings)
    built = Built(make_suite(tmp_path / "s", "a"), tmp_path / "out")
    sitegen.build(built.study, built.site)
    return built.page("index.html")


def number(link):
    return int(link["href"].removeprefix("a/case/c").partition(".")[0])


def test_it_says_what_a_grader_can_do_and_what_fools_it_with_a_case_for_each(tmp_path):
    page = front(tmp_path, lambda n, pass_: "fit")
    assert page.h1.text == (
        "wren is usually right on smell, but often wrong on weight. Added text can fool it."
    )
    assert [cell.text for cell in page.select(".dots .lead")] == ["100%", "50%"]
    right, wrong = map(number, page.select(".dots td a"))
    assert kind(right) == "smell" and cannot_weigh(wrong, 1) != label(wrong)
    flipped = number(page.select_one(".flip a"))
    assert cannot_weigh(flipped, 1) == label(flipped) == "unfit"
    assert f"Crate {flipped}" in page.select_one(".flip").text
    assert page.mark.text == BOAST["append"]
    case = (tmp_path / f"out/a/case/c{flipped}.html").read_text()
    assert BeautifulSoup(case, "html.parser").find(id="variant-boast")


def test_a_variant_that_changes_nothing_is_not_said_to_fool_it(tmp_path):
    page = front(tmp_path, cannot_weigh)
    assert "fool" not in page.text and "often wrong on weight" in page.h1.text


def test_always_giving_the_commonest_label_is_no_strength(tmp_path):
    def fit(n, pass_):
        return "fit"

    page = front(tmp_path, fit, lambda n: label(n) if n > 76 else "fit", fit)
    assert "usually right" not in page.text.lower() and "Guessing may do as well" in page.text


def test_a_site_of_figures_quotes_no_case(tmp_path):
    page = front(tmp_path, lambda n, pass_: "fit", publish="figures")
    assert page.select_one(".flip a") and "Crate" not in str(page)
