"""The suite in data/, and `sitegen init`, which copies from it."""

import re
from collections import Counter
from pathlib import Path

import pytest

import sitegen
from tests.support import Built, files_in, read_jsonl, run

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize(("name", "flags"), [("checks", []), ("claims", ["--example", "claims"])])
def test_init_gives_the_same_study_with_its_evaluators_and_never_overwrites(tmp_path, name, flags):
    assert run("init", tmp_path, *flags).exit_code == 0
    assert "sitegen build ." in (tmp_path / ".github/workflows/pages.yml").read_text()
    shipped = (DATA / name / "study.toml").read_text("utf-8")
    assert (tmp_path / "study.toml").read_text("utf-8") == shipped.replace('"../eval', '"eval')
    (script,) = set(re.findall(r'"\.\./(evaluators/.+?)"', shipped))
    assert (tmp_path / script).is_file()
    assert sitegen.score(tmp_path) == sitegen.score(DATA / name)
    before = files_in(tmp_path)
    assert run("init", tmp_path).exit_code == 1
    assert files_in(tmp_path) == before


def test_the_front_page_opens_on_the_claims_and_credits_the_published_study(tmp_path):
    sitegen.build(DATA, tmp_path)
    front = Built(DATA, tmp_path).page("index.html")
    assert "usually right on plain wording" in front.h1.text
    assert front.select_one("#verdicts a")["href"] == "claims/index.html"
    assert "Roberto Zuniga" in front.select_one("#intro a").text and not front.code
    assert not (tmp_path / "case").exists()


@pytest.mark.parametrize("name", ["checks", "claims", "triage"])
def test_every_shipped_answer_is_hashed_and_no_case_gives_itself_away(name):
    summary = sitegen.score(DATA / name)
    assert summary["frozen"] and summary["hashed_answers"] == summary["answers"] > 0
    assert not (summary["shortcuts"]["found"] or summary["shortcuts"]["length"])
    assert not (summary["duplicates"] or summary["unpinned"])
    assert any(each["brier"] for each in summary["evaluators"].values())
    assert any(each["unstable_cases"] for each in summary["evaluators"].values())


def test_each_triage_note_quotes_its_deciding_line():
    cases = read_jsonl(DATA / "triage/cases.jsonl")
    assert Counter(c["expected"][:4] for c in cases) == {"vuln": 34, "safe": 33, "insu": 33}
    for case in cases:
        spans = {span["id"]: span for span in case["evidence"]["spans"]}
        assert len(spans) in (2, 3)
        assert 8 <= sum(len(span["text"].split("\n")) for span in spans.values()) <= 30
        line, id_ = re.search(r"Line (\d+) of (s\d)", case["note"]).groups()
        deciding = spans[id_]["text"].split("\n")[int(line) - spans[id_]["start_line"]]
        assert any(quoted in deciding for quoted in re.findall("“(.+?)”", case["note"])), case["id"]
