"""`sitegen serve`: the files that it makes, and that it never shows a stale one."""

import json
import os
import random
import shutil
import signal
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import sitegen
from sitegen.cli.live import Live
from sitegen.pages.registry import Pages
from sitegen.study import load
from sitegen.study.memo import Memo
from tests.shapes import shaped_study
from tests.support import files_in, read_jsonl, serving, write_jsonl

pytestmark = pytest.mark.xdist_group("suite")


def live(folder):
    return Live(folder, lambda problem: None)


def test_it_has_every_file_that_a_build_writes_even_when_asked_before_its_page(suite):
    built = files_in(suite.site)
    for pages in (False, True):
        preview = live(suite.study)
        for path in sorted(built, reverse=True):
            if path.endswith(".html") == pages and not path.startswith("."):
                assert preview.get(path)[1] == built[path], path
    assert preview.get("farms/case/nothing.html")[1] is preview.get("../suite.toml")[1] is None
    assert not [path for path, data in built.items() if b"/.version" in data]


def test_it_makes_one_page_and_reads_only_the_answers_that_changed(tmp_path, monkeypatch):
    preview = live(shaped_study(tmp_path, cases=3))
    preview.refresh()
    calls, files, read_table = [], Pages.files, load.read_table
    monkeypatch.setattr(Pages, "files", lambda *a: calls.append(a[1]) or files(*a))
    monkeypatch.setattr(load, "read_table", lambda *a: calls.append(a[1]) or read_table(*a))
    path = tmp_path / "results/grader-1.jsonl"
    write_jsonl(path, read_jsonl(path)[1:])
    assert preview.get("case/crate-1.html")[1]
    assert calls == ["cases.jsonl", "results/grader-1.jsonl", "case/crate-1.html"]


def test_after_any_edits_it_shows_what_a_fresh_reading_gives(tmp_path):
    study, rng = shaped_study(tmp_path, cases=5, evaluators=2, passes=1), random.Random(3)
    (study / "study.lock").unlink()
    saved, preview, outcomes = files_in(study), live(study), set()
    edits = [
        ("results/grader-1.jsonl", '"answer": "', '"answer": "x'),
        ("results/grader-1.jsonl", '"fresh"', '"mouldy"'),
        ("results/grader-0.jsonl", '"pass": 1', '"pass": 2'),
        ("cases.jsonl", "crate-2", "crate-9"),
        ("cases.jsonl", '"bruised"', '"unclear"'),
        ("cases.jsonl", "Crate 1", "ghp_" + "a1" * 18),
        ("study.toml", '"bruised"', '"dented"'),
        ("study.toml", "Grader 1", "Grader X"),
    ]
    for _ in range(40):
        name, old, new = rng.choice(edits)
        text = saved[name].decode()
        (study / name).write_text(text if rng.random() < 0.5 else text.replace(old, new))
        shown = preview.get("data/summary.json")[1]
        outcomes.add(type(shown))
        if problems := sitegen.check(study).problems:
            assert shown == str(sitegen.StudyError(*problems))
        else:
            assert json.loads(shown) == sitegen.score(study)
    assert outcomes == {bytes, str}


def test_an_edit_made_during_a_reading_is_not_missed(tmp_path, monkeypatch):
    preview, report = live(shaped_study(tmp_path, cases=2, evaluators=0)), sitegen.api.report

    def edit_then_report(study):
        (tmp_path / "limits.md").write_text("Written meanwhile.")
        monkeypatch.undo()
        return report(study)

    monkeypatch.setattr(sitegen.api, "report", edit_then_report)
    assert preview.refresh() != preview.version()
    assert b"Written meanwhile." in preview.get("index.html")[1]


def test_two_saves_within_one_tick_of_a_coarse_clock_differ(tmp_path, monkeypatch):
    path, memo = tmp_path / "method.md", Memo()
    path.write_text("one")
    status = os.stat(path)  # noqa: PTH116
    monkeypatch.setattr(type(path), "stat", lambda *_, **__: status)
    first = memo.stamp(path)
    path.write_text("two")
    assert memo.stamp(path) != first


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_it_starts_broken_outlives_its_folder_and_ends_cleanly(tmp_path, ending):
    study, open_ = tmp_path / "study", build_opener(ProxyHandler({})).open
    (scratch := tmp_path / "scratch").mkdir()

    def fetch(path="", **headers):
        try:
            response = open_(Request(address + path, headers=headers))
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    with serving(study, ending, TMPDIR=str(scratch)) as address:
        for title in ("Before", "After"):
            status, text = fetch()
            assert status == 500 and "there is no such file" in text and "Before" not in text
            shaped_study(study, cases=2, evaluators=0, title=title)
            assert title in fetch("?a=1")[1]
            status, text = fetch("case/nothing.html")
            assert status == 404 and "There is no such page" in text
            for path in ("", ".version"):
                assert fetch(path, Host="elsewhere.example")[0] == 421
            shutil.rmtree(study)
    # Only the compiled templates are left, and they hold nothing of the study.
    left = [path for path in scratch.rglob("*") if path.is_file()]
    assert all(path.suffix == ".cache" and b"After" not in path.read_bytes() for path in left)
