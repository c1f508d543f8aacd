"""Missing or lopsided data never reads as good news."""

import pytest

import sitegen
from tests.support import Built, make_study

CASES = [{"id": f"c{n}", "expected": "fresh" if n % 2 else "mouldy"} for n in range(200)]
SWITCH = {"candidate": "ash", "incumbent": "birch"}


def answers(ms, number=1, right=200):
    return [
        {"case": case["id"], "pass": number, "wall_ms": ms}
        | {"answer": case["expected"] if n < right else "unclear"}
        for n, case in enumerate(CASES)
    ]


def failure(row, **fields):
    return {"case": row["case"], "pass": row["pass"], "error": "Timed out", **fields}


def build(tmp_path, results, cases=CASES, **settings):
    built = Built(make_study(tmp_path / "study", cases, results, **settings), tmp_path / "site")
    sitegen.build(built.study, built.site)
    return built


QUICK = answers(5)


@pytest.mark.parametrize(
    ("candidate", "verdict", "words"),
    [
        (QUICK, "shown", "20 times as fast"),
        ([failure(QUICK[0]), *QUICK[1:]], "not shown", "the gain is unknown"),
        # 20,000 ms against 199 × 5 + 30,000 + 100.
        (
            [failure(QUICK[0], wall_ms=30_000), *QUICK[1:]],
            "not worth it",
            "takes 1.55 times as long",
        ),
        (QUICK + answers(5, 2, right=100), "worse", "right 75.0% of the time"),
        (QUICK + answers(5, 2), "shown", "20 times as fast"),
        ([QUICK[0], *answers(None)[1:]], "not shown", "the gain is unknown"),
    ],
)
def test_a_switch_is_shown_only_on_whole_data(tmp_path, candidate, verdict, words):
    built = build(
        tmp_path, {"ash": candidate, "birch": answers(100)}, switch=SWITCH, sample="random"
    )
    assert sitegen.score(built.study)["switch"]["verdict"] == verdict
    assert words in built.text("switch.html")


def test_one_timing_makes_no_speed_claim(tmp_path):
    results = {"ash": [QUICK[0], *answers(None, right=150)[1:]], "birch": answers(100)}
    assert "times shorter" not in build(tmp_path, results).text("index.html")


def test_an_evaluator_that_only_failed_is_neither_safe_nor_steady(tmp_path):
    failed = [failure(row) for row in QUICK + answers(5, 2)]
    text = build(tmp_path / "alone", {"ash": failed}).text("index.html")
    assert "wrongly cleared" not in text and "never changes" not in text
    others = dict.fromkeys(("birch", "cedar"), answers(5, right=198))
    text = build(tmp_path / "beside", {"ash": failed, **others}).text("index.html")
    assert "2 labels worth a second look" in text


def test_odd_spans_and_omitted_options_are_still_shown(tmp_path):
    spans = [{"path": None, "text": "ripe()"}, {"path": "lost.ts"}]
    cases = [{"id": "c", "expected": "fresh", "evidence": {"spans": spans}}]
    rows = [{"case": "c", "answer": "fresh", "probabilities": {"mouldy": 0.99}}]
    page = build(tmp_path, {"ash": rows}, cases).page("case/c.html")
    assert page.pre.text == "ripe()" and "lost.ts" in page.select_one(".fields").text
    assert "null" not in page.main.text
    assert page.select_one(".odds td.r").text == "0.00 chosen anyway"
    assert "can choose a less likely option" in page.main.text


def test_good_news_of_one_mistake_never_hides_the_other(tmp_path):
    question = {
        "positive": "PASS",
        "negative": "FAIL",
        "options": [{"name": "PASS"}, {"name": "FAIL"}],
    }
    cases = [{"id": label, "expected": label} for label in ("PASS", "FAIL")]
    make_study(
        tmp_path / "s",
        cases,
        {"ash": [{"case": c["id"], "answer": "PASS"} for c in cases]},
        question,
    )
    sitegen.build(tmp_path / "s", tmp_path / "o")
    text = Built(tmp_path / "s", tmp_path / "o").text("index.html")
    assert "ash calls “FAIL” cases “PASS” It did so in 1 of 1 answers" in text
    assert "cleared" not in text and "Balanced accuracy" not in text
