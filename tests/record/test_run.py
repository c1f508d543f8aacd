"""Choosing, refusing, resuming and stopping, which are the same for every adapter."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from sitegen.audit.blocking import blocking_problems
from sitegen.record.results import exclusive, mend
from tests.record.standins import (
    asked,
    frozen,
    grader,
    loaded,
    read_lines,
    record,
    refreeze,
    rows,
    snapshot,
)
from tests.support import run, write_jsonl

ROW = b'{"case": "id-0", "answer": "mouldy"}'


def edit(folder, old, new):
    path = folder / "cases.jsonl"
    path.write_text(path.read_text().replace(old, new))


def with_file(tmp_path, name, data):
    folder = frozen(tmp_path, **grader(tmp_path))
    (folder / "results").mkdir()
    (folder / "results" / name).write_bytes(data)
    return folder


def test_five_passes_one_after_another_then_nothing(tmp_path):
    folder = frozen(tmp_path, **grader(tmp_path))
    assert "Saved 10 answers and 0 errors" in run("record", folder).output
    assert "Nothing is missing" in run("record", folder).output
    assert asked(tmp_path) == ["pear 0", "pear 1"] * 5
    assert [row["pass"] for row in rows(folder)] == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert blocking_problems(loaded(folder)) == []
    names = {path.name for path in folder.rglob("*")}
    assert names - {"study.runs.jsonl"} == {
        "study.toml",
        "study.lock",
        "cases.jsonl",
        "results",
        "taster.jsonl",
    }


@pytest.mark.parametrize(
    ("saved", "passes", "new"),
    [([0], 3, [1, 2]), ([1], 3, [2, 3]), ([0, 1], 2, []), ([1, 3], 3, [2]), ([7, 8, 9], 2, [])],
)
def test_an_evaluators_numbering_continues(tmp_path, saved, passes, new):
    old = [{"case": "id-0", "evaluator": "taster", "pass": n, "answer": "fresh"} for n in saved]
    folder = frozen(tmp_path, 1, {"old": old}, **grader(tmp_path))
    record(folder, passes=passes)
    assert [row["pass"] for row in rows(folder)] == new


def test_only_an_edited_case_is_asked_again_in_every_saved_pass(tmp_path):
    folder = frozen(tmp_path, **grader(tmp_path))
    record(folder, passes=6)
    edit(folder, "pear 1", "plum")
    edit(folder, "mouldy", "fresh")
    assert "differs from study.lock" in record(folder).output
    refreeze(folder)
    run("record", folder)
    assert asked(tmp_path)[12:] == ["plum"] * 6
    assert blocking_problems(loaded(folder)) == []


def test_an_error_is_replaced_in_its_own_file(tmp_path):
    folder = with_file(tmp_path, "all.ndjson", b'{"case":"id-0","evaluator":"taster","error":"x"}')
    record(folder, "--retry-errors")
    assert len(read_lines(folder / "results/all.ndjson")) == 2
    assert [answer.answer for answer in loaded(folder).answers] == ["fresh", "fresh"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("taster.csv", b"case,error\nid-0,x\n"),
        ("taster.json", b'[{"case": "id-0", "error": "x"}]'),
        ("taster.jsonl", '{"case": "id-0", "error": "x"}\n'.encode("utf-16")),
    ],
)
def test_a_file_that_cannot_be_appended_to_is_refused(tmp_path, name, data):
    folder = with_file(tmp_path, name, data)
    before = snapshot(folder)
    result = record(folder, "--retry-errors")
    assert f"results/{name}: new rows belong in this file" in result.output
    assert (result.exit_code, asked(tmp_path), snapshot(folder)) == (1, [], before)


@pytest.mark.parametrize(
    "tail",
    [b"", b"\n{", b'\n{"case": "id-1", "ans', b'\n{"raw": "m\xc3', b'\n{"pass": 1', b"\n\0\0\0"],
)
def test_a_torn_last_line_is_dropped_and_a_whole_one_kept(tmp_path, tail):
    folder = with_file(tmp_path, "taster.jsonl", ROW + tail)
    before = snapshot(folder)
    assert "Would make 1 call to taster" in record(folder, "--dry-run").output
    assert snapshot(folder) == before
    assert ("torn" in record(folder).output) == bool(tail)
    assert [row["answer"] for row in rows(folder)] == ["mouldy", "fresh"]


def test_a_row_may_be_torn_at_any_byte(tmp_path):
    row = {"raw": 'mûre 🍐 "\\\x01', "p": {"a": 1.5e-7, "b": -1}, "c": [None, True]}
    line, path = json.dumps(row, ensure_ascii=False).encode(), tmp_path / "rows.jsonl"
    for end in range(len(line)):
        path.write_bytes(ROW + b"\n" + line[:end])
        mend(path)
        assert path.read_bytes() == ROW + b"\n", line[:end]


@pytest.mark.parametrize("data", [b'{"case": "id-0", answer: "fresh"}', b'{"case"\n' + ROW])
def test_other_damage_is_left_for_its_author(tmp_path, data):
    folder = with_file(tmp_path, "taster.jsonl", data)
    assert "taster.jsonl:1: this is not JSON" in record(folder).output
    assert (folder / "results/taster.jsonl").read_bytes() == data


def test_unfrozen_empty_and_leaking_corpora_are_refused(tmp_path):
    folder = frozen(tmp_path, [""], **grader(tmp_path))
    assert "no evidence to send" in record(folder).output
    (folder / "study.lock").unlink()
    assert "not frozen" in record(folder).output
    labels = ["mouldy", "fresh"] * 10
    cases = [
        {"id": n, "expected": x, "evidence": {"path": f"{x}/{n}"}} for n, x in enumerate(labels)
    ]
    write_jsonl(folder / "cases.jsonl", cases)
    refreeze(folder)
    result = record(folder)
    assert (result.exit_code, asked(tmp_path)) == (1, [])
    assert "mouldy" in result.output


def test_one_of_several_must_be_named(tmp_path):
    others = [{"id": "Second / one", **grader(tmp_path)}, {"id": "imported"}]
    folder = frozen(tmp_path, others=others, **grader(tmp_path))
    for options in ([], ["--evaluator", "imported"]):
        result = run("record", folder, *options)
        assert (result.exit_code, asked(tmp_path)) == (2, [])
        assert "--evaluator: taster, Second / one." in result.output
    run("record", folder, "--evaluator", "Second / one")
    assert list(loaded(folder).answers_of) == ["Second / one"]


@pytest.mark.parametrize(
    "more", [{"adapter": "claude", "model": "m"}, {"usd_per_million_input": 1}]
)
def test_a_lone_evaluator_that_may_cost_money_must_be_named(tmp_path, more):
    folder = frozen(tmp_path, **grader(tmp_path) | more)
    assert "Would make 10 calls" in run("record", folder, "--dry-run").output
    result = run("record", folder)
    assert (result.exit_code, asked(tmp_path)) == (2, [])
    assert "may cost money" in result.output


@pytest.mark.parametrize("data", [ROW, ROW + b'\n{"case'])
def test_a_file_that_another_recorder_holds_is_not_touched(tmp_path, data):
    folder = with_file(tmp_path, "taster.jsonl", data)
    with exclusive(folder / "results/taster.jsonl"):
        assert "Another recorder" in record(folder).output
    assert (folder / "results/taster.jsonl").read_bytes() == data


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_recorder_loses_only_the_request_in_flight(tmp_path, name):
    body = """
    if evidence == 'pear 1' and not os.path.exists('../pid'):
        with open('../draft', 'w') as file: file.write(str(os.getpid()))
        os.rename('../draft', '../pid')
        sys.stdin.read()
        sys.exit()
    say(answer='fresh')
    """
    folder = frozen(tmp_path, 3, **grader(tmp_path, body, echo=True))
    # A shell's background job inherits an ignored SIGINT. The extra is made unavailable.
    main = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "sys.modules.update(httpx=None, tenacity=None, typesafe_sdk=None); "
        "from sitegen.cli import main; main()"
    )
    command = [sys.executable, "-c", main, "record", folder, "--passes", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as first:
        while not (tmp_path / "pid").exists() and first.poll() is None:
            time.sleep(0.01)
        second = record(folder)
        first.send_signal(getattr(signal, name))
        output, errors = first.communicate(timeout=30)
    assert "Another recorder" in second.output
    if name != "SIGKILL":
        assert (first.returncode, errors) == (130, b"")
        assert b"Stopped with 2 calls to go" in output
        with pytest.raises(ProcessLookupError):
            os.kill(int((tmp_path / "pid").read_text()), 0)
    record(folder)
    assert asked(tmp_path) == ["pear 0", "pear 1", "pear 1", "pear 2"]
    assert len(rows(folder)) == 3


def test_labelled_cases_can_have_more_passes_than_the_rest(tmp_path):
    folder = frozen(tmp_path, **grader(tmp_path))
    cases = read_lines(folder / "cases.jsonl")
    write_jsonl(folder / "cases.jsonl", [cases[0] | {"expected": None}, cases[1]])
    refreeze(folder)
    record(folder, "--labelled-only", passes=3)
    record(folder, passes=1)
    assert asked(tmp_path) == ["pear 1"] * 3 + ["pear 0"]
    assert [row["pass"] for row in rows(folder)] == [1, 2, 3, 1]
