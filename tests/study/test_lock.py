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
    with pytest.raises(StudyError, match="no input_sha256"):
        freeze(load(folder), folder)
    rows = [row | {"input_sha256": hashes[row["case"]]} for row in ROWS]
    freeze(load(make_study(folder, results={"owl": rows}, **change)), folder)
    assert "answer to case 'a' is stale" in blocked(folder)[0]


def test_an_edited_question_is_one_problem_with_a_way_out(folder):
    make_study(folder, CASES, question=QUESTION | {"instructions": "Is it ripe?"})
    with pytest.raises(StudyError, match=r"really asked, delete study\.lock") as raised:
        freeze(load(folder), folder)
    assert [problem.file for problem in raised.value.problems] == ["study.toml"]
    (folder / "study.lock").unlink()
    freeze(load(folder), folder)
    assert blocked(folder) == []


def test_new_evidence_beside_new_roles_is_not_blamed_on_the_question(folder):
    cases = [CASES[0] | {"evidence": "Soft."}, CASES[1]]
    make_study(folder, cases, question=QUESTION | {"threshold": 0.4})
    with pytest.raises(StudyError, match="the evidence for case 'a' changed"):
        freeze(load(folder), folder)


def test_tables_can_be_appended_to_a_written_study(folder):
    claim = dict.fromkeys(["figure", "measured_by", "stake", "measured_on", "source"], "x")
    study = load(make_study(folder, CASES, evaluators=[{"id": "owl"}], claims=[claim]))
    write_study(study, copy := folder.parent / "copy")
    assert load(copy).settings == study.settings
    with (copy / "study.toml").open("a") as file:
        file.write('[[evaluators]]\nid = "wren"\n[[question.options]]\nname = "dry"\n[[claims]]\n')
        file.writelines(f'{key} = "y"\n' for key in claim)
    settings = load(copy).settings
    assert [evaluator.id for evaluator in settings.evaluators] == ["owl", "wren"]
    assert (settings.question.names[-1], len(settings.claims)) == ("dry", 2)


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
