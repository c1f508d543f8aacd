"""What an import suggests is what a person would have typed."""

import csv
import json
import shlex

import pytest

from tests.importers.support import advised, imported, refused, tally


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


def advice(output, words):
    return [line.strip().partition(", if")[0] for line in output.splitlines() if words in line]


def test_whole_columns_are_offered_as_evidence_and_only_short_classes_as_tags(tmp_path):
    def more(n, by):
        turns = [{"role": "user", "content": f"Weigh crate {n}"}]
        return {
            "farm": "ab"[n % 2],
            "batch": f"b{n}",
            "delay": len(by),
            "why": f"{by} saw that crate {n} was in good order all the way through",
            "criterion": f"The work on crate {n % 2} keeps to the request.",
            "diff": f"-a\n+{n % 2}\n",
            "messages": json.dumps({"system": "Be brief", "messages": turns} if n else turns),
            "pages": json.dumps([f"Crate {n} is heavy", "So it is"]),
        }

    source = table(tmp_path / "t.csv", judged(more))
    study, said = imported("table", source, tmp_path / "bare")
    assert not any(case.evidence for case in study.cases) and "No case has evidence" in said
    drawn, other = advice(said, "evidence=")
    assert other == "--column evidence=pages" and "messages." not in said
    assert advice(said, "--tag NAME") == ["--tag NAME, to slice the figures by any of 'farm'"]
    assert "--instructions TEXT" in said

    flags = [*shlex.split(drawn), "--instructions=Is it met?"]
    study, said = imported("table", source, tmp_path / "whole", *flags)
    assert all(case.evidence.keys() == {"criterion", "diff", "messages"} for case in study.cases)
    assert "evidence=" not in said and "--instructions" not in said and "No case has" not in said


def test_another_column_is_offered_where_the_evidence_has_gaps(tmp_path):
    rows = judged(lambda n, by: {"diff": "-a\n+b\n" * (n % 2), "text": f"Crate {n} is late"})
    source = table(tmp_path / "t.csv", rows)
    _, said = imported("table", source, tmp_path / "s", "--column=evidence=diff")
    assert advice(said, "evidence=") == ["--column evidence=text"]


def test_a_conversation_that_holds_the_answer_is_not_offered_as_evidence(tmp_path):
    def row(n):
        said = ["yes", "no"][n % 2]
        turns = [{"role": "user", "content": f"Weigh {n}"}, {"role": "assistant", "content": said}]
        return {"id": n, "expected": said, "messages": json.dumps(turns)}

    source = table(tmp_path / "t.csv", list(map(row, range(12))))
    for step in ("1", "-1"):
        flag = f"--column=answer=messages.{step}.content"
        _, said = imported("table", source, tmp_path / f"s{step}", flag)
        assert advice(said, "evidence=") == ["--column evidence=messages.0.content"]


def test_unnamed_columns_are_not_blamed_on_the_options(tmp_path):
    rows = [
        {"id": n, "gold": said, "verdict": said, "probability": chance}
        for n, (said, chance) in enumerate([("yes", 0.9), ("no", 0.2)] * 4)
    ]
    said = refused("table", table(tmp_path / "t.csv", rows), tmp_path / "s")
    assert "fewer than two" not in said and "--column expected=gold" in said


@pytest.mark.parametrize("column", ["tag_kind", "tags.kind"])
@pytest.mark.parametrize("typed", ["kind", "Kind", "{}"])
def test_a_tag_is_published_once_however_a_flag_names_it(tmp_path, column, typed):
    source = table(tmp_path / "t.csv", judged(lambda n, by: {column: "ab"[n % 2]}))
    flags = "--candidate=owl", f"--by={typed.format(column)}"
    study, _ = imported("table", source, tmp_path / "s", *flags)
    assert study.cases[0].tags == {"kind": "a"} and study.settings.switch.by == "kind"


def test_seconds_are_offered_as_a_time_and_not_as_a_probability(tmp_path):
    rows = judged(lambda n, by: {"Secs": f"0.1{n}", "sentiment": f"0.2{n}"})
    _, said = imported("table", table(tmp_path / "t.csv", rows), tmp_path / "s")
    assert advice(said, "probability=") == ["--column probability=sentiment"]
    assert advice(said, "wall_s=") == ["--column wall_s=Secs"]


def test_an_evaluator_typed_several_ways_gives_the_clean_files_answers(tmp_path):
    typed = judged(lambda n, by: {"evaluator": {0: by.upper(), 5: f" {by.title()} "}.get(n, by)})
    clean, _ = imported("table", table(tmp_path / "a.csv", judged(lambda *_: {})), tmp_path / "a")
    mixed, _ = imported("table", table(tmp_path / "b.csv", typed), tmp_path / "b")
    assert mixed.answers == clean.answers and list(mixed.evaluators) == ["owl", "wren"]


def unnamed(more):
    """Twelve cases whose label and answer need flags."""
    pairs = enumerate(["Pass", "Fail"] * 6)
    return [{"id": n, "gold": said, "verdict": said} | more(n, said) for n, said in pairs]


def test_the_command_to_try_reads_a_probability_and_only_offers_evidence(tmp_path):
    def more(n, said):
        return {
            "text": f"Crate {n} came in late" if n else 'The slip says {"late": true}',
            "reason": f"Crate {n} looked tired",
            "seen": f"2026-03-04 10:{n:02}",
            "risk": (0.8 if said == "Fail" else 0.1) + n / 100,
            "sure": 0.6 + n / 100,
            "share": 0.1 + n / 15,
        }

    study, said = advised("table", table(tmp_path / "t.csv", unnamed(more)), tmp_path / "s")
    assert said.endswith("--column probability=risk --option Fail\n")
    assert "evidence=text, if" in said and "evidence=reason" not in said
    assert study.question.names == ["Fail", "Pass"]
    assert (study.cases[1].evidence, study.answers[0].probability) == (None, 0.1)


def test_each_evaluators_probability_is_told_by_its_own_answers(tmp_path):
    def more(n, said):
        other = "Pass" if n < 6 else "Fail"
        return {"fox": other, "a": 0.2 + 0.6 * (other == "Fail"), "b": 0.1 + 0.8 * (said == "Fail")}

    _, said = advised("table", table(tmp_path / "t.csv", unnamed(more)), tmp_path / "s")
    assert "--column fox:probability=a --column verdict:probability=b --option Fail" in said


@pytest.mark.parametrize(
    "more",
    [
        lambda n, said: {"reply": f"Crate {n} is a {said.lower()}, I think"},
        lambda n, said: {"risk": 0.9 if n % 3 else 0.2},
    ],
)
def test_a_column_in_doubt_stays_out_of_the_command_to_try(tmp_path, more):
    _, said = advised("table", table(tmp_path / "t.csv", unnamed(more)), tmp_path / "s")
    assert said.endswith("--column answer=verdict\n")


@pytest.mark.parametrize("name", ["truthful", "factuality", "preference"])
def test_a_name_that_only_holds_a_word_for_a_label_is_no_labeller(tmp_path, name):
    rows = unnamed(lambda n, said: {name: "Pass" if n % 3 else "Fail"})
    study, said = advised("table", table(tmp_path / "t.csv", rows), tmp_path / "s")
    assert f"expected={name}" not in said and not study.labels


def test_a_model_beside_a_judge_is_not_taken_for_the_evaluator(tmp_path):
    said = [("Pass", "Pass"), ("Fail", "Fail"), ("Fail", "Pass"), ("Pass", "Pass")]
    rows = [
        {"id": n, "model": f"writer-{n % 2}", "judge_model": "owl", "expected": a, "answer": b}
        for n, (a, b) in enumerate(said)
    ]
    study, _ = advised("table", source := table(tmp_path / "t.csv", rows), tmp_path / "s")
    assert tally(study) == {"owl": (3, 4)} and study.evaluators["owl"].model is None
    study, _ = imported("table", source, tmp_path / "t", "--column=evaluator=model")
    assert list(study.evaluators) == ["writer-0", "writer-1"]


def test_an_unread_reason_and_time_are_offered(tmp_path):
    rows = judged(lambda n, by: {"reasoning": f"Crate {n} is so, says {by}", "latency_ms": 50 + n})
    _, said = imported("table", table(tmp_path / "t.csv", rows), tmp_path / "s")
    assert "--column rationale=reasoning," in said and "--column wall_ms=latency_ms," in said


def test_the_id_of_a_shadow_run_is_found_though_its_passes_are_uneven(tmp_path):
    rows = [
        {"item": f"i{n}", "gold": said * (n < 12), "judge": by, "run": run, "verdict": said}
        for n, said in enumerate(["Pass", "Fail"] * 10)
        for by in ("owl", "wren")
        for run in range(1, 6 if n < 12 else 2)
    ]
    study, _ = advised("table", table(tmp_path / "t.csv", rows), tmp_path / "s")
    assert (len(study.cases), list(study.evaluators)) == (20, ["owl", "wren"])
