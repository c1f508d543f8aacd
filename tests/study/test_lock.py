import pytest

from sitegen.audit.blocking import blocking_problems
from sitegen.errors import StudyError
from sitegen.study.lock import freeze
from sitegen.study.write import write_study
from tests.study.support import CASES, load, problems_in
from tests.support import QUESTION, make_study

ROWS = [{"case": case["id"], "answer": "fresh"} for case in CASES]


@pytest.fixture
def folder(tmp_path):
    freeze(load(make_study(tmp_path / "s", CASES, {"owl": ROWS})), tmp_path / "s")
    return tmp_path / "s"


def blocked(folder):
    return [problem.message for problem in blocking_problems(load(folder))]


def test_order_tags_and_notes_are_not_frozen(folder):
    make_study(folder, [case | {"note": "x", "tags": {"a": "b"}} for case in CASES[::-1]])
    assert blocked(folder) == []


def test_a_corrected_label_needs_a_freeze_and_no_answers(folder):
    make_study(folder, [CASES[0] | {"expected": "bruised"}, CASES[1]])
    assert blocked(folder) == ["case 'a' has a label that differs from study.lock"]
    freeze(load(folder), folder)
    assert blocked(folder) == []


@pytest.mark.parametrize(
    "change",
    [
        {"cases": [CASES[0] | {"evidence": "Soft."}, CASES[1]]},
        {"cases": CASES, "question": QUESTION | {"instructions": "Is it ripe?"}},
    ],
)
def test_old_answers_never_stand_beside_a_new_input(folder, change):
    hashes = load(folder).input_hashes
    make_study(folder, **change)
    with pytest.raises(StudyError, match="has no input_sha256"):
        freeze(load(folder), folder)
    rows = [row | {"input_sha256": hashes[row["case"]]} for row in ROWS]
    freeze(load(make_study(folder, results={"owl": rows}, **change)), folder)
    assert "answer to case 'a' is stale" in blocked(folder)[0]


def test_a_damaged_lock(folder):
    (folder / "study.lock").write_text("<<<<<<< HEAD")
    assert problems_in(folder) == ["study.lock:1: the lock is damaged"]


def test_a_written_study_reads_back_without_the_recorders_settings(folder):
    owl = {"id": "owl", "adapter": "command", "command": ["hush"]}
    study = load(make_study(folder, CASES, evaluators=[owl]))
    write_study(study, folder.parent / "copy")
    copy = load(folder.parent / "copy")
    assert (copy.cases, copy.answers, copy.lock) == (study.cases, study.answers, study.lock)
    assert copy.evaluators["owl"].command is None
