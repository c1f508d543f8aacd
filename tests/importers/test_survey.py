"""An import shows what it found, and guesses nothing."""

import csv
import json
from pathlib import Path

import pytest

from tests.importers.support import columns, imported, refused, tally, told
from tests.support import write_jsonl


def table(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def judged(more):
    return [
        {"id": f"c{n}", "evaluator": by, "expected": said, "answer": said} | more(n, by)
        for n, said in enumerate(["yes", "no"] * 6)
        for by in ("owl", "wren")
    ]


def test_the_stop_in_the_manual(tmp_path):
    (source := tmp_path / "tickets.csv").write_text(
        "id,gold,prediction\n1,billing,billing\n2,bug,billing"
    )
    manual = (Path(__file__).parents[2] / "docs/importing.md").read_text("utf-8")
    assert f"```\n{refused('table', source, tmp_path / 's')}```" in manual


def test_a_stop_counts_nested_columns_and_shows_no_key(tmp_path):
    reply = {"choices": [{"message": {"content": json.dumps({"verdict": "ok"})}}]}
    rows = [
        {"n": n % 3, "response": {"body": reply}, "auth": "sk-madeup1234567890"} for n in range(9)
    ]
    write_jsonl(source := tmp_path / "t.jsonl", rows)
    lines = [line.split() for line in refused("table", source, tmp_path / "s").splitlines()]
    assert lines[-3:] == [
        ["n", "3", "'0',", "'1',", "'2'"],
        ["response.body.choices.0.message.content.verdict", "1", "'ok'"],
        ["auth", "1", "'[key]'"],
    ]


def test_every_unread_column_is_listed_beside_the_accuracy(tmp_path):
    spare = {f"x{k}": k for k in range(30)} | {"p_leak": 0.5, "usage": json.dumps({"sent": 1})}
    rows = judged(lambda n, by: spare | ({"answer": "yes"} if by == "wren" else {}))
    _, said = imported("table", table(tmp_path / "t.csv", rows), tmp_path / "s")
    names = [*(f"x{k}" for k in range(30)), "p_leak", "usage.sent"]
    assert f"Not read: {', '.join(map(repr, names))}." in said
    assert "wren: 12 answers to 12 cases; 6 of 12 match the label (50.0%)" in said


def test_a_column_like_the_answers_is_never_taken_for_the_label(tmp_path):
    rows = judged(lambda n, by: {})
    rows = [{"gold": row.pop("expected"), **row} for row in rows]
    study, said = told(
        "table", table(tmp_path / "t.csv", rows), tmp_path / "s", "--column=expected="
    )
    assert "--column expected=NAME" in said and not any(case.expected for case in study.cases)


@pytest.mark.parametrize("column", ["tag_kind", "tags.kind"])
@pytest.mark.parametrize("typed", ["kind", "Kind", "{}"])
def test_a_tag_is_published_once_however_a_flag_names_it(tmp_path, column, typed):
    source = table(tmp_path / "t.csv", judged(lambda n, by: {column: "ab"[n % 2]}))
    flags = "--candidate=owl", f"--by={typed.format(column)}"
    study, _ = imported("table", source, tmp_path / "s", *flags)
    assert study.cases[0].tags == {"kind": "a"} and study.settings.switch.by == "kind"


def test_an_evaluator_typed_several_ways_gives_the_clean_files_answers(tmp_path):
    typed = judged(lambda n, by: {"evaluator": {0: by.upper(), 5: f" {by.title()} "}.get(n, by)})
    clean, _ = imported("table", table(tmp_path / "a.csv", judged(lambda *_: {})), tmp_path / "a")
    mixed, _ = imported("table", table(tmp_path / "b.csv", typed), tmp_path / "b")
    assert mixed.answers == clean.answers and list(mixed.evaluators) == ["owl", "wren"]


def test_a_model_beside_a_judge_is_not_taken_for_the_evaluator(tmp_path):
    said = [("Pass", "Pass"), ("Fail", "Fail"), ("Fail", "Pass"), ("Pass", "Pass")]
    rows = [
        {"id": n, "model": f"writer-{n % 2}", "judge_model": "owl", "expected": a, "answer": b}
        for n, (a, b) in enumerate(said)
    ]
    study, _ = told(
        "table",
        source := table(tmp_path / "t.csv", rows),
        tmp_path / "s",
        *columns("evaluator=judge_model", "model="),
    )
    assert tally(study) == {"owl": (3, 4)} and study.evaluators["owl"].model is None
    study, _ = imported("table", source, tmp_path / "t", "--column=evaluator=model")
    assert list(study.evaluators) == ["writer-0", "writer-1"]


def test_repeats_with_no_named_id_are_not_counted_as_cases(tmp_path):
    rows = [
        {"item": f"i{n}", "gold": said * (n < 12), "judge": by, "run": run, "verdict": said}
        for n, said in enumerate(["Pass", "Fail"] * 10)
        for by in ("owl", "wren")
        for run in range(1, 6 if n < 12 else 2)
    ]
    source, flags = table(tmp_path / "t.csv", rows), columns("expected=gold", "answer=verdict")
    assert "the id:" in refused("table", source, tmp_path / "s", *flags)
    flags += columns("case=item", "evaluator=judge", "pass=run")
    study, _ = imported("table", source, tmp_path / "s", *flags)
    assert (len(study.cases), list(study.evaluators)) == (20, ["owl", "wren"])
