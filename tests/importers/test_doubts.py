"""Files that could import cleanly and wrongly. Each stops, and its remedy gives the right study."""

import csv
import json
from pathlib import Path

import pytest

from tests.importers.support import columns, imported, labels, loaded, manuals_flags, refused, tally
from tests.support import files_in, run, write_jsonl

N = range(10)
GOLD = ["good" if n % 2 else "bad" for n in N]
OTHER = {"good": "bad", "bad": "good"}
# Right on the first eight, and on the first five.
OWL, FOX = ([GOLD[n] if n < right else OTHER[GOLD[n]] for n in N] for right in (8, 5))
TEXT = [f"Where is parcel {n}?" for n in N]
S = Path("s")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, header, rows):
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([header.split()] * bool(header) + list(rows))
    return name


def stop(name, *flags):
    return refused("table", name, S, *flags)


def right(name, *flags):
    return tally(imported("table", name, S, *flags)[0])


LIST = "--where=source=judge", "--labels-where=source=person", *columns("answer=value")


def scores(column, people):
    judged = [(n, "judge", "tone", OWL[n], "", "") for n in N]
    rows = [(n, "person", *rest) for n, *rest in people]
    return table("t.csv", f"id source {column} value by at", judged + rows)


@pytest.mark.parametrize("column", ["name", "sheet"])
@pytest.mark.parametrize("outvoting", [True, False])
def test_labels_for_another_question(column, outvoting):
    tone = [(n, "tone", GOLD[n], "pat", "") for n in (N if outvoting else N[:6])]
    others = [(n, "brevity", FOX[n], by, "") for n in N[6:] for by in ("kim", "lee")]
    name, flags = scores(column, tone + others), (*LIST, "--column=labeller=by")
    assert f"In '{column}', the labels have 'tone', 'brevity'" in stop(name, *flags)
    found = right(name, *flags, f"--labels-where={column}=tone")
    assert found == {"t": (8 if outvoting else 6, 10)}


def test_labels_under_another_name():
    name = scores("name", [(n, "human_tone", GOLD[n], "pat", "") for n in N])
    assert "--labels-where name=VALUE" in stop(name, *LIST)
    assert "'name', where the labels have 'human_tone'" in stop(name, *LIST, "--where=name=tone")
    assert right(name, *LIST, "--where=name=tone", "--labels-where=name=human_tone") == {
        "t": (8, 10)
    }


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("early", "late"), [("9", "10"), ("2027-01-01T10:00+05:00", "2027-01-01T09:00Z")]
)
def test_a_revised_label(order, early, late):
    given = [(n, "tone", GOLD[n], "pat", late) for n in N] + [(0, "tone", "good", "pat", early)]
    name, flags = scores("name", given[::order]), (*LIST, "--column=labeller=by")
    said = stop(name, *flags)
    assert "from 'pat'" in said and "differ in 'at'" in said and "labeller=NAME" not in said
    assert "'good' against 'bad'" in said or "'bad' against 'good'" in said
    assert "cannot order 'tone'" in stop(name, *flags, "--latest=name")
    assert right(name, *flags, "--latest=at") == {"t": (8, 10)}


def test_mlflows_overrides_keep_the_judges_mistakes():
    def said(kind, by, value, valid):
        source = {"source_type": kind, "source_id": by}
        return {"assessment_name": "tone", "source": source, "feedback": value, "valid": valid}

    def trace(n):
        made = [("LLM_JUDGE", "owl", OWL[n], n < 8), ("HUMAN", "pat", GOLD[n], True)]
        made += [("HUMAN", "pat", OTHER[GOLD[n]], False)] * (n < 2)
        rows = [said(kind, by, {"value": value}, valid) for kind, by, value, valid in made]
        return {"trace_id": n, "request": TEXT[n], "response": "So.", "assessments": rows}

    write_jsonl(Path("t.jsonl"), map(trace, N))
    assert right("t.jsonl", *manuals_flags("mlflow.jsonl")) == {"owl": (8, 10)}


@pytest.mark.parametrize("column", ["text", "question"])
def test_ids_that_only_number_the_rows(column):
    table("l.csv", "id text expected", zip(N, TEXT, GOLD, strict=True))
    table("t.csv", f"id {column} answer", zip(N, TEXT[::-1], OWL[::-1], strict=True))
    assert f"--column case={column}" in stop("t.csv", "--cases=l.csv")
    named = columns("case=text", f"case={column}")
    assert right("t.csv", "--cases=l.csv", *named) == {"t": (8, 10)}


def test_ids_that_start_again_in_each_file():
    for month in ("jan", "feb"):
        rows = ((n, f"{TEXT[n]} {month}", GOLD[n], OWL[n]) for n in N)
        table(f"in/{month}.csv", "id text expected answer", rows)
    assert "10 of 10 ids" in stop("in")
    assert right("in", "--column=case=text", "--evaluator=owl") == {"owl": (16, 20)}


def test_ids_that_start_again_for_each_evaluator_or_in_an_add():
    rows = [(n, "owl", TEXT[n], GOLD[n], OWL[n]) for n in N]
    again = [(n, "fox", TEXT[9 - n], "", FOX[9 - n]) for n in N]
    head = "id evaluator text expected answer"
    assert "case=text" in stop(table("both.csv", head, rows + again))
    imported("table", table("owl.csv", head, rows), S, "--column=evidence=text")
    assert (
        "in the study" in run("import", "table", table("fox.csv", head, again), S, "--add").output
    )


def test_what_each_evaluator_said_and_spent_may_differ():
    for by, said in (("owl", OWL), ("fox", FOX)):
        rows = (
            (n, TEXT[n], GOLD[n], said[n], f"{by} {n}", f"{by}: {n} is {said[n]}", f"{by}{n}", by)
            for n in N
        )
        table(f"in/{by}.csv", "id text expected answer reasoning output request_id style", rows)
    assert right("in") == {"fox": (5, 10), "owl": (8, 10)}


@pytest.mark.parametrize("repeats", [[], ["--repeats"]])
@pytest.mark.parametrize(
    ("column", "first", "second"),
    [("reasoning_effort", "low", "high"), ("max_tokens", 16, 512), ("temperature", "", 0.7)],
)
def test_a_setting_is_no_reason_or_measurement(repeats, column, first, second):
    rows = [(n, x, GOLD[n], said[n]) for x, said in ((first, OWL), (second, FOX)) for n in N]
    name = table("t.csv", f"id {column} expected answer", rows)
    assert f"differ in\n  '{column}'" in stop(name, *repeats)
    assert right(name, f"--where={column}={first}") == {"t": (8, 10)}


@pytest.mark.parametrize("column", ["reasoning.effort", "thinking_budget", "maxOutputTokens"])
def test_a_setting_tried_on_a_few_cases(column):
    rows = [(n, 16, GOLD[n], OWL[n]) for n in N] * 2 + [(9, 512, GOLD[9], GOLD[9])]
    name = table("t.csv", f"id {column} expected answer", rows)
    assert f"differ in\n  '{column}'" in stop(name, "--repeats")
    assert right(name, "--repeats", f"--ignore={column}") == {"t": (17, 21)}


def test_only_the_services_failures_are_unserved():
    errors = ["HTTP 500", "Error code: 503", "Cut at 503 tokens", "8,429 is over the limit"]
    rows = [(n, GOLD[n], "", error) for n, error in enumerate(errors)]
    name = table(
        "t.csv", "id expected answer error", rows + [(n, GOLD[n], OWL[n], "") for n in N[4:]]
    )
    assert right(name, "--unserved=missing") == {"t": (4, 8)}


@pytest.mark.parametrize(
    "failure",
    [
        {"response": {"status_code": 429, "body": {"error": {"message": "Rate limit"}}}},
        {"response": {"status_code": 429, "body": None}},
        {"response": None, "error": {"code": "batch_expired", "message": "The window expired"}},
    ],
)
def test_requests_that_never_ran(failure):
    def served(n):
        content = json.dumps({"verdict": OWL[n]})
        body = {"model": "owl", "choices": [{"message": {"content": content}}]}
        return {"response": {"status_code": 200, "body": body}}

    refusal = {"response": {"status_code": 400, "body": {"error": {"message": "Too long"}}}}
    rows = [failure, failure, refusal, *map(served, N[3:])]
    write_jsonl(Path("t.jsonl"), [{"custom_id": n, **row} for n, row in enumerate(rows)])
    table("labels.csv", "custom_id human reply", zip(N, GOLD, TEXT, strict=True))
    flags = manuals_flags("batch.jsonl")
    untold = [each for each in flags if each not in ("--unserved", "missing")]
    assert "2 requests may never have run" in stop("t.jsonl", *untold)
    study, _ = imported("table", "t.jsonl", S, *flags)
    assert tally(study) == {"owl": (5, 8)} and study.answers[0].error == "Too long"


def test_no_row_is_taken_for_the_header():
    rows = [(f"c{n}", GOLD[n], OWL[n]) for n in N]
    flags = columns("expected=label#1", "answer=label#2")
    name = table("t.csv", "id label label", rows)
    assert tally(imported("table", name, Path("one"), *flags)[0]) == {"t": (8, 10)}
    table("t.csv", "", rows)
    assert "No column is called" in stop(name, *columns("case=c8", "expected=bad", "answer=good"))
    assert "--no-header t.csv" in stop(name, *columns("case=c0", "expected=bad#1", "answer=bad#2"))
    flags = columns("case=1", "expected=2", "answer=3")
    assert right(name, "--no-header=t.csv", *flags) == {"t": (8, 10)}


def test_a_further_pass_that_agrees_with_the_first():
    right(name := table("t.csv", "id expected answer", zip(N, GOLD, OWL, strict=True)))
    result = run("import", "table", name, S, "--add", "--repeats")
    assert result.exit_code == 1 and "add --pass 2" in result.output
    for _ in range(2):
        assert right(name, "--add", "--repeats", "--pass=2") == {"t": (16, 20)}
    table(name, "id expected answer", [*zip(N, GOLD, OWL, strict=True)] * 2)
    assert right(name, "--add", "--repeats", "--pass=3") == {"t": (32, 40)}


def test_a_flag_does_not_flatten_numbered_passes():
    rows = [(n, number, GOLD[n], OWL[n]) for n in N for number in (1, 2)]
    assert "Drop --pass" in stop(table("t.csv", "id pass expected answer", rows), "--pass=3")


def test_an_average_of_labels_is_no_class():
    rows = [(1, "1.0", "1.0"), (2, "0.0", "1.0"), (3, "0.5", "0.0")]
    name = table("t.csv", "id expected answer", rows)
    assert "--map 0.5=" in stop(name)
    study, _ = imported("table", name, S, "--map=0.5=")
    assert labels(study) == {"1": "1", "2": "0", "3": None}
    assert len(imported("table", name, Path("b"), "--option=0.5")[0].question.names) == 3


@pytest.mark.parametrize("id_", ["C2", "c02"])
def test_an_id_spelt_otherwise_in_another_file(id_):
    table("l.csv", "id expected", [("c1", "good"), (id_, "bad")])
    name = table("t.csv", "id answer", [("c1", "good"), ("c2", "bad")])
    assert f"t.csv:3: case 'c2' looks like l.csv's '{id_}'" in stop(name, "--cases=l.csv")


def test_a_stray_full_stop_makes_no_evaluator():
    rows = [(n, "owl" if n else "owl.", GOLD[n], OWL[n]) for n in N]
    assert "'owl', 'owl.'" in stop(table("t.csv", "id evaluator expected answer", rows))


def test_a_name_that_nearly_matches_the_studys_is_pointed_out():
    for name, said, flags in (("owl", OWL, []), ("owl.", FOX, ["--add"])):
        table("t.csv", "id evaluator expected answer", ((n, name, GOLD[n], said[n]) for n in N))
        study, output = imported("table", "t.csv", S, *flags)
        assert ("'owl', 'owl.' differ only" in output) == bool(flags)
    assert tally(study) == {"owl": (8, 10), "owl.": (5, 10)}


def test_lists_of_probabilities_say_what_they_lack():
    rows = [(n, GOLD[n], "[0.8, 0.2]" if OWL[n] == "good" else "[0.3, 0.7]", OWL[n]) for n in N]
    name = table("t.csv", "id expected probabilities answer", rows)
    assert "they contradict 10 answers" in stop(name, "--option=bad", "--option=good")
    table(name, "id expected probabilities", (row[:3] for row in rows))
    assert "needs the answer in a column beside it" in stop(name)
    assert right(name, "--option=good", "--column=probability=probabilities.0") == {"t": (8, 10)}


def test_exports_that_overlap():
    rows = [(n, "owl", GOLD[n], OWL[n]) for n in N]
    first = table("in/a.csv", "id evaluator expected answer", rows[:6])
    second = table("in/b.csv", "id evaluator expected answer", rows[4:])
    assert "import one and then --add the other" in stop("in")
    right(first)
    assert right(second, "--add") == {"owl": (8, 10)}


def add(name, *flags):
    """Its message. A stop must leave the study as it was."""
    before, result = files_in(S), run("import", "table", name, S, "--add", *flags)
    assert result.exit_code == 0 or files_in(S) == before
    return result.output


@pytest.mark.parametrize("column", ["reasoning_effort", "prompt_version"])
@pytest.mark.parametrize("how", ["--repeats", "--pass=2"])
def test_a_setting_that_the_study_did_not_keep_is_asked_about(column, how):
    low, high = (
        table(
            f"{to}.csv",
            f"id expected model {column} answer",
            zip(N, GOLD, ["owl"] * 10, [to] * 10, said, strict=True),
        )
        for to, said in (("low", FOX), ("high", OWL))
    )
    assert right(low) == {"owl": (5, 10)}
    assert "has these answers already" in add(low)
    assert f"'owl' has 'high' as its '{column}'" in add(high, how)
    add(high, "--evaluator=keen")
    add(low, "--pass=2", f"--ignore={column}")
    assert tally(loaded(S)) == {"owl": (10, 20), "keen": (8, 10)}


def test_two_settings_on_different_cases():
    rows = zip(N, GOLD, ["low"] * 5 + ["high"] * 5, OWL, strict=True)
    name = table("t.csv", "id expected reasoning_effort answer", rows)
    assert "--column evaluator=reasoning_effort" in stop(name)
    assert right(name, "--column=evaluator=reasoning_effort") == {"low": (5, 5), "high": (3, 5)}


@pytest.mark.parametrize("flags", [(), ("--column=evidence=text",)])
def test_row_numbers_join_a_study_only_where_its_evidence_vouches_for_them(flags):
    head, other = "id text expected answer", [f"Cancel order {n}." for n in N]
    right(table("owl.csv", head, zip(N, TEXT, GOLD, OWL, strict=True)), *flags)
    later = table("kite.csv", head, zip(N, other, GOLD, FOX, strict=True))
    assert "does not hold the texts of 'text'" in add(later)
    same = table("fox.csv", head, zip(N, TEXT, GOLD, FOX, strict=True))
    assert "Added 0 cases and 10 answers" in add(same, *(() if flags else ["--ignore=text"]))
    assert "Added 10 cases and 10 answers" in add(later, "--column=case=text")


def test_a_date_or_an_occasional_remark_is_no_text_of_a_case():
    right(table("owl.csv", "id expected answer", zip(N, GOLD, OWL, strict=True)))
    notes = ["look again", "ask Pat", "too short"] + [""] * 7
    dates = [f"3 May 2026 10:0{n}" for n in N]
    later = table("fox.csv", "id answer notes when", zip(N, FOX, notes, dates, strict=True))
    assert right(later, "--add") == {"owl": (8, 10), "fox": (5, 10)}


def test_a_place_in_a_list_whose_items_move():
    def items(n):
        both = [{"name": "tone", "value": OWL[n]}, {"name": "brevity", "value": FOX[n]}]
        return both if n < 5 else both[::-1]

    write_jsonl(Path("t.jsonl"), [{"id": n, "expected": GOLD[n], "scores": items(n)} for n in N])
    assert "with --rows scores" in stop("t.jsonl", "--column=answer=scores.0.value")
    flags = "--rows=scores", "--where=name=tone", "--column=answer=value"
    assert right("t.jsonl", *flags) == {"t": (8, 10)}


def test_a_name_that_two_columns_share_brings_up_both():
    name = table("t.csv", "id Verdict Verdict", zip(N, GOLD, OWL, strict=True))
    assert "'Verdict#1', 'Verdict#2'" in stop(name, "--column=expected=Verdict")
