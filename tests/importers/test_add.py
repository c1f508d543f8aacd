"""Next month's run joins a study, or changes nothing."""

import itertools
from pathlib import Path

import pandas as pd
import pytest

from sitegen.importers import add
from tests.importers.support import imported, loaded, tally
from tests.support import files_in, run

HEAD = "id,expected,evidence,answer"
FIRST = f"{HEAD} | 1,fresh,Firm,fresh | 2,mouldy,Furry,fresh"
NEXT = f"{HEAD} | 1,fresh,Firm,fresh | 2,mouldy,Furry,mouldy | 3,fresh,Crisp,fresh"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "owl.csv").write_text(FIRST.replace(" | ", "\n"))
    imported("table", tmp_path / "owl.csv", tmp_path / "s", "--positive=mouldy")
    toml = tmp_path / "s/study.toml"
    toml.write_text("# Ours.\n" + toml.read_text())
    return tmp_path / "s"


def added(study, name, text, *flags):
    (source := study.parent / f"{name}.csv").write_text(text.replace(" | ", "\n"))
    return run("import", "table", source, study, "--add", *flags)


def test_an_evaluator_and_a_case_join_and_comments_stay(study):
    flags = ("--candidate=wren", "--positive=mouldy")
    assert "Added 1 case and 3 answers" in added(study, "wren", NEXT, *flags).output
    whole, before = loaded(study), files_in(study)
    assert tally(whole) == {"owl": (1, 2), "wren": (3, 3)}
    assert (whole.settings.switch.incumbent, len(whole.lock.cases)) == ("owl", 3)
    assert before["study.toml"].startswith(b"# Ours.\n")
    assert added(study, "wren", NEXT, *flags).exit_code == 0 and files_in(study) == before


def test_labellers_join_the_record_once(study):
    text = "id,pat,kim,answer | 1,mouldy,mouldy,fresh | 3,fresh,fresh,fresh"
    for _ in range(2):
        assert (
            added(study, "wren", text, "--column=expected=pat", "--column=expected=kim").exit_code
            == 0
        )
    whole = loaded(study)
    assert (len(whole.labels), whole.changed, whole.cases[0].original) == (4, ["1"], "fresh")


def test_ids_that_pandas_wrote_as_floats_are_the_studys_cases(study):
    assert "Added 0 cases" in added(study, "wren", "id,answer | 1.0,fresh | 2.0,mouldy").output
    assert tally(loaded(study)) == {"owl": (1, 2), "wren": (2, 2)}


def test_answers_alone_and_further_passes(study):
    assert added(study, "owl", "id,pass,answer | 1,2,mouldy | 2,2,Mouldy.").exit_code == 0
    assert tally(loaded(study)) == {"owl": (2, 4)}


@pytest.mark.parametrize(
    ("name", "text", "flags", "message"),
    [
        ("wren", NEXT.replace("Firm", "Soft"), [], "case '1' has other evidence"),
        ("wren", NEXT.replace("1,fresh", "1,mouldy"), [], "--column expected="),
        ("wren", NEXT.replace("3,fresh", "3,bruised"), [], "not an option"),
        ("wren", NEXT, ["--positive=fresh"], "keeps the study's question"),
        ("wren", NEXT, ["--candidate=ash"], "Use one of"),
        ("owl", NEXT, [], "--evaluator"),
    ],
)
def test_a_refusal_changes_nothing(study, name, text, flags, message):
    before = files_in(study)
    result = added(study, name, text, *flags)
    assert (result.exit_code, files_in(study)) == (1, before) and message in result.output


def test_a_failed_write_changes_nothing(study, monkeypatch):
    before, append = files_in(study), add.append_lines

    def full_disk(path, lines, durable):
        append(path, lines[:9])
        if b"wren" in lines:
            raise OSError("No space left")

    monkeypatch.setattr(add, "append_lines", full_disk)
    assert (added(study, "wren", NEXT).exit_code, files_in(study)) == (1, before)


@pytest.mark.parametrize("moved", range(4))
def test_a_second_run_finishes_one_that_was_cut_short(study, monkeypatch, moved):
    move, count = Path.replace, itertools.count()

    def killed(draft, path):
        if next(count) == moved:
            raise KeyboardInterrupt
        move(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", killed)
        assert added(study, "wren", NEXT).exit_code != 0
    if moved == 1:  # the new case is in, and its hash is not
        assert "freeze" in added(study, "wren", NEXT).output
        assert run("freeze", study).exit_code == 0
    assert added(study, "wren", NEXT).exit_code == 0
    assert tally(loaded(study)) == {"owl": (1, 2), "wren": (3, 3)}


def test_evaluators_may_be_written_inline(study):
    toml = study / "study.toml"
    text = toml.read_text().partition("[[evaluators]]")[0]
    toml.write_text('evaluators = [{id = "owl"}]\n' + text)
    assert added(study, "wren", NEXT).exit_code == 0
    assert [each.id for each in loaded(study).settings.evaluators] == ["owl", "wren"]


TIMED = "id,answer,wall_ms | 1,fresh,5 | 2,fresh,7"


def test_a_row_fills_in_what_the_saved_one_lacks_and_changes_nothing_else(study):
    assert "Filled in fields of 2 saved answers" in added(study, "owl", TIMED).output
    assert added(study, "owl", "id,answer,rationale | 2,fresh,Green").exit_code == 0
    held = [(a.case, a.answer, a.wall_ms, a.rationale) for a in loaded(study).answers]
    assert held == [("1", "fresh", 5, None), ("2", "fresh", 7, "Green")]
    before = files_in(study)
    for text, code in [(TIMED, 0), (FIRST, 0), (TIMED.replace("7", "8"), 1)]:
        assert (added(study, "owl", text).exit_code, files_in(study)) == (code, before)


def test_a_line_that_a_person_wrote_is_kept_and_the_file_to_delete_is_named(study):
    path = study / "results/owl.jsonl"
    path.write_text(path.read_text().replace("}", ', "mine": 1}'))
    before = files_in(study)
    assert f"{path}, delete" in added(study, "owl", TIMED).output and files_in(study) == before
    path.unlink()
    assert "Added 0 cases and 2 answers" in added(study, "owl", TIMED).output


def test_further_passes_are_told_their_first_number(study):
    assert added(study, "owl", "id,pass,answer | 1,2,fresh | 2,5,fresh").exit_code == 0
    said = added(study, "owl", "id,answer | 1,mouldy").output
    assert "`pass` column that starts at 3." in said


def test_repeats_follow_the_studys_passes_once(study):
    for status in (0, 1):
        result = added(study, "owl", "id,answer | 1,fresh | 2,mouldy", "--repeats")
        assert result.exit_code == status
        assert tally(loaded(study)) == {"owl": (3, 4)}


def test_another_version_is_no_further_pass(study):
    assert added(study, "fox", "id,evaluator,model,answer | 1,fox,f1,fresh").exit_code == 0
    said = added(study, "fox", "id,evaluator,model,pass,answer | 1,fox,f2,2,fresh").output
    assert "as 'f1', and here as 'f2'" in said


def test_the_studys_spelling_of_an_evaluator_stands(study):
    assert added(study, "june", "id,evaluator,pass,answer | 1,Owl,2,fresh").exit_code == 0
    assert tally(loaded(study)) == {"owl": (2, 3)}


def test_importing_over_a_study_says_what_to_do(study):
    said = run("import", "table", study.parent / "owl.csv", study).output
    assert "delete this one if" in said and "--add" in said


def test_rows_with_no_id_column_are_not_added_as_new_cases(tmp_path):
    (tmp_path / "owl.csv").write_text("id,expected,answer\nc1,fresh,fresh\nc2,mouldy,fresh\n")
    assert run("import", "table", tmp_path / "owl.csv", tmp_path / "study").exit_code == 0
    said = added(tmp_path / "study", "june", "Crate,answer | c2,mouldy | c1,fresh").output
    assert "--column case=NAME" in said
    said = added(tmp_path / "study", "june", "answer | mouldy | fresh").output
    assert "--column case=NAME" in said and len(loaded(tmp_path / "study").cases) == 2


SAVE = {
    "cases.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";"),
    "cases.parquet": lambda frame, path: frame.to_parquet(path),
    "cases.jsonl": lambda frame, path: path.write_text(
        frame.to_json(orient="records", lines=True), "utf-16"
    ),
}


@pytest.mark.parametrize("name", SAVE)
def test_new_cases_join_a_corpus_of_any_format_and_its_file_is_kept(study, name):
    (study / "cases.jsonl").unlink()
    cases = {"id": ["1", "2"], "expected": ["fresh", "mouldy"], "evidence": ["Firm", "Furry"]}
    SAVE[name](pd.DataFrame(cases | {"shelf": ["top", "low"]}), study / name)
    saved = (study / name).read_bytes()
    assert added(study, "ash", FIRST).exit_code == 0 and (study / name).read_bytes() == saved

    said = added(study, "wren", NEXT).output
    [kept] = study.glob("old-*")
    assert kept.read_bytes() == saved and f"{name} is kept as {kept.name}" in said
    whole = loaded(study)
    assert [case.evidence for case in whole.cases] == ["Firm", "Furry", "Crisp"]
    assert tally(whole) == {"owl": (1, 2), "ash": (1, 2), "wren": (3, 3)}


def test_an_id_that_lost_or_gained_zeros_is_no_new_case(study):
    before = files_in(study)
    result = added(study, "fox", f"{HEAD} | 01,fresh,Firm,fresh | 2,mouldy,Furry,fresh")
    assert "fox.csv:2: case '01' looks like the study's '1'" in result.output
    assert files_in(study) == before
    assert added(study, "fox", f"{HEAD} | 01,fresh,Soft,fresh").exit_code == 0
