"""The commands that check and build a study, and the same steps from Python."""

import json
import os
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

import sitegen
from sitegen.cli import publishing
from tests.shapes import shaped_study
from tests.support import make_study, run


def test_check_reports_problems_together_and_caps_them(tmp_path):
    cases = [{"id": "a", "expected": "fresh"}]
    results = {"ash": [{"case": f"z{n}", "answer": "fresh"} for n in range(3000)]}
    results["birch"] = [{"case": "a", "answer": "rotten"}]
    result = run("check", make_study(tmp_path, cases, results))
    assert result.exit_code == 1
    assert "3,001 problems" in result.output and len(result.output.splitlines()) < 120
    assert "results/birch.jsonl:1: answer is 'rotten'" in result.output


def test_score_prints_the_scoreboard_without_control_characters(tmp_path):
    cases = [{"id": "a", "expected": "fresh"}, {"id": "b", "expected": "mouldy"}]
    rows = [{"case": id_, "answer": "fresh", "evaluator": "ash\x1b]0;x\x07"} for id_ in "ab"]
    output = run("score", make_study(tmp_path, cases, {"all": rows})).output
    assert "50.0% (1 of 2)" in output and "\x1b" not in output


def test_build_says_when_a_site_is_too_big_for_pages(tmp_path, monkeypatch):
    study = shaped_study(tmp_path / "study", cases=2, evaluators=0)
    assert "GitHub Pages" not in run("build", study, "--out", tmp_path / "out").output
    monkeypatch.setattr(publishing, "_PAGES_LIMIT", 1000)
    assert "GitHub Pages" in run("build", study, "--out", tmp_path / "out").output


def test_exit_codes_tell_a_bad_study_from_wrong_usage(tmp_path):
    assert run("build", tmp_path / "nowhere", "--out", tmp_path / "out").exit_code == 1
    assert run("build", "--nonsense").exit_code == 2
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("frame", [pa.table, pd.DataFrame])
def test_a_frame_scores_and_builds_from_python(tmp_path, frame):
    columns = {
        "case": [1, 2, 3],
        "expected": ["cat", "dog", "dog"],
        "answer": ["cat", "dog", "cat"],
    }
    study = sitegen.from_table(frame(columns | {"evaluator": ["ash"] * 3}))
    summary = sitegen.score(study)
    assert summary["evaluators"]["ash"]["accuracy_counts"] == [2, 3]
    site = sitegen.build(study, tmp_path)
    assert json.loads((site.folder / "data/summary.json").read_text()) == summary


def test_a_build_holds_none_of_its_caller_s_pipes_open(tmp_path):
    program = """
import os, sys, sitegen
reader, writer = os.pipe()
sitegen.build(*sys.argv[1:])
os.close(writer)
os.set_blocking(reader, False)
print(os.read(reader, 1))
"""
    line = [sys.executable, "-c", program, shaped_study(tmp_path / "s", cases=2), tmp_path / "o"]
    assert subprocess.check_output(line, text=True) == "b''\n"


def test_a_tag_for_every_case_is_refused(tmp_path):
    cases = [{"id": n, "expected": "fresh", "tags": {f"crate {n}": "yes"}} for n in range(101)]
    (problem,) = sitegen.check(make_study(tmp_path, cases)).problems
    assert problem.message == "the cases have 101 names of tags, and the limit is 100"


def test_redirected_output_is_utf_8_in_any_locale(tmp_path):
    line = [sys.executable, "-m", "sitegen", "score", shaped_study(tmp_path, cases=2)]
    output = subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert "2 cases × 3 evaluators" in output.decode()


def test_init_and_its_workflow_say_that_pages_is_public(tmp_path):
    assert "Pages site is public" in run("init", make_study(tmp_path, [])).output
    assert "PUBLIC" in (tmp_path / ".github/workflows/pages.yml").read_text()
