"""A case page's marks, and the styles that only some case pages carry."""

import pytest

import sitegen
from tests.support import Built, make_study

# A selector from each optional stylesheet.
STYLES = {"fields": ".fields", "invisible": "code mark"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    evidence = {
        "quoted": {"spans": [{"text": '<p class="fields" class="remark"><mark >'}]},
        "fields": {"weight": 3},
        "remarks": "Soft.",
        "invisible": {"spans": [{"text": "a\u202eb"}]},
    }
    cases = [{"id": id_, "expected": "fresh", "evidence": each} for id_, each in evidence.items()]
    cases.append({"id": "waiting", "expected": None})
    given = [{"answer": "fresh"}, {"answer": "unclear"}, {"answer": "mouldy"}]
    rows = [
        {"case": case["id"], "pass": number}
        | ({"error": "Late."} if (case["id"], number) == ("remarks", 3) else answer)
        for case in cases
        for number, answer in enumerate(given, 1)
    ]
    sitegen.build(make_study(folder / "study", cases, {"ash": rows}), folder / "site")
    return Built(folder / "study", folder / "site")


@pytest.mark.parametrize("case", ["quoted", *STYLES])
def test_a_page_carries_the_styles_that_it_needs_whatever_its_text_says(built, case):
    css = built.page(f"case/{case}.html").style.text
    assert {name for name, selector in STYLES.items() if selector in css} == {case} - {"quoted"}


@pytest.mark.parametrize(
    ("case", "kinds"), [("fields", "raw"), ("remarks", "rae"), ("waiting", "uuu")]
)
def test_the_wall_the_list_and_the_case_page_give_each_answer_one_kind(built, case, kinds):
    link = f'a[href="case/{case}.html"]'
    for marks in (
        built.page("index.html").select(f".wall {link} i"),
        built.page("cases.html").select(f"tr:has({link}) i"),
        built.page(f"case/{case}.html").select(".summary i"),
    ):
        assert "".join(mark["class"][0] for mark in marks) == kinds


def test_a_case_links_to_the_next_few_of_its_group_and_counts_the_rest(tmp_path):
    groups = [*"aaaaaaaabb", None]
    cases = [
        {"id": f"c{n}", "expected": "fresh", "evidence": f"Crate {n}", "group": group}
        for n, group in enumerate(groups)
    ]
    study = make_study(tmp_path / "study", cases)
    built = Built(study, sitegen.build(study, tmp_path / "site").folder)
    assert "same group: c0, c1, c2, c3, c7 and 2 more" in built.text("case/c6.html")
    assert [a["href"] for a in built.page("case/c9.html").select("#group a")] == ["../case/c8.html"]
    assert not built.page("case/c10.html").select("#group")


def test_like_remarks_stand_once_and_only_known_figures_are_folded(tmp_path):
    row = {"case": "c", "answer": "fresh", "wall_ms": 9_000, "input_tokens": 777}
    rows = [
        row | {"pass": number, "model_ms": 1_000 * number, "rationale": why}
        for number, why in enumerate(("Firm.", "Green.", "Firm."), 1)
    ]
    results = {"ash": rows, "birch": [{"case": "c", "answer": "fresh"}]}
    study = make_study(tmp_path / "study", [{"id": "c", "expected": "fresh"}], results)
    page = Built(study, sitegen.build(study, tmp_path / "site").folder).page("case/c.html")
    assert [each.get_text(" ", strip=True) for each in page.select(".remark")] == [
        "ash passes 1 and 3: Fresh Rationale: Firm.",
        "ash pass 2: Fresh Rationale: Green.",
    ]
    assert [p.text for p in page.details("p")] == ["ash: request time 1.00 s, 2.00 s, 3.00 s."]
    assert page.select_one(".summary #ash-pass-3")["data-answer"] == "fresh"
