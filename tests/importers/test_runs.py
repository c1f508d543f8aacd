"""Dated runs, variants and exchanges."""

import datetime

import pandas as pd
import pytest

import sitegen
from tests.importers.support import loaded, tally
from tests.support import files_in, run

HEAD = "id,criterion,diff,expected,answer"
WEEK = f"{HEAD} | 1,Is short,+a,ok,ok | 2,Is short,+b,bad,ok"
SHOWN = "--column=evidence=criterion", "--column=evidence=diff"


@pytest.fixture
def bring(tmp_path):
    """Imports a table, or adds it. Gives the study or, having changed nothing, the refusal."""

    def bring(text, *flags):
        (source := tmp_path / "owl.csv").write_text(text.replace(" | ", "\n"))
        before = files_in(folder) if (folder := tmp_path / "s").exists() else None
        result = run("import", "table", source, folder, *flags, *["--add"] * bool(before))
        if result.exit_code:
            assert before == (files_in(folder) if folder.exists() else None)
            return result.output
        return loaded(folder)

    return bring


def test_runs_are_added_and_the_latest_is_shown(bring):
    bring(WEEK, *SHOWN)
    better = WEEK.replace("bad,ok", "bad,bad")
    assert "--run today" in bring(better, *SHOWN)
    for _ in range(2):
        study = bring(better, *SHOWN, "--run=today second try")
    today = datetime.datetime.now(datetime.UTC).date()
    assert [each.name for each in study.runs["owl"]] == [None, f"{today} second try"]
    assert (tally(study), len(study.saved)) == ({"owl": (2, 2)}, 4)
    assert "has dated runs" in bring(better, *SHOWN)


def test_a_run_rewords_the_instructions_and_a_criterion_but_no_other_evidence(bring):
    first = bring(WEEK, *SHOWN, "--instructions=Met?", "--run=2026-01-05")
    reworded, flags = WEEK.replace("1,Is short", "1,Is brief"), [*SHOWN, "--run=2026-01-12"]
    assert "other evidence" in bring(reworded.replace("+a", "+c"), *flags)
    study = bring(reworded, *flags, "--instructions=Is it met?")
    old, new = (each.wording for each in study.runs["owl"])
    assert not old and (new.instructions, new.criteria) == ("Is it met?", {"1": "Is brief"})
    assert (study.cases, study.lock) == (first.cases, first.lock)
    assert "two criteria" in bring(WEEK, *flags)
    assert "other instructions" in bring(reworded, *flags, "--instructions=Well?")


def test_a_column_of_runs_is_read_only_when_named(bring):
    text = f"{HEAD},run | 1,Is short,+a,ok,bad,2026-01-05 | 2,Is short,+b,bad,bad,2026-01-05"
    text += " | 1,Is brief,+a,ok,ok,2026-01-12 09:30:00"
    assert "more than once" in bring(text, SHOWN[1])
    assert "owl.csv:2: run is '5 Jan'" in bring(
        text.replace("2026-01-05", "5 Jan"), "--column=run=run"
    )
    study = bring(text, *SHOWN, "--column=run=run")
    assert [(r.name, r.wording.criteria, r.finished) for r in study.runs["owl"]] == [
        ("2026-01-05", {}, True),
        ("2026-01-12", {"1": "Is brief"}, False),
    ]


def test_a_column_of_variants_whose_evidence_is_not_the_cases(bring):
    text = "id,copy,evidence,expected,answer | 1,boast,Bad! Perfect!,bad,ok"
    text += " | 1,original,Bad!,bad,bad | 2,original,Good,ok,ok"
    assert "--map original=" in bring(text, "--column=variant=copy")
    study = bring(text, "--column=variant=copy", "--map=original=")
    assert (tally(study), study.cases[0].evidence) == ({"owl": (2, 2)}, "Bad!")
    assert [(a.variant, a.answer) for a in study.others] == [("boast", "ok")]


def test_a_variant_joins_the_latest_run(bring):
    bring(WEEK, "--run=2026-01-05")
    study = bring("id,answer | 1,bad", "--variant=padded")
    assert [a.answer for a in study.runs["owl"][0].variants["padded"]] == ["bad"]
    assert [each.name for each in study.settings.variants] == ["padded"]
    assert "only as a variant" in bring("id,answer | 9,bad", "--variant=padded")
    assert "compared with" in bring("id,answer | 1,bad", "--variant=padded", "--evaluator=fox")


def test_a_variant_must_be_of_its_runs_version(bring):
    owl = "--evaluator=owl"
    bring("id,expected,answer,model | 1,ok,ok,owl-1 | 2,bad,bad,owl-1", owl, "--run=2026-01-05")
    bring("id,answer,model | 1,ok,owl-2 | 2,ok,owl-2", owl, "--run=2026-01-12")
    late = "id,answer,model | 1,bad,owl-1", owl, "--variant=padded"
    assert "same version with --run" in " ".join(bring(*late).split())
    study = bring(*late, "--run=2026-01-05")
    assert list(study.runs["owl"][0].variants) == ["padded"]


def test_how_labels_were_picked_is_said_only_of_new_ones(tmp_path):
    (source := tmp_path / "owl.csv").write_text("id,expected,answer\n1,ok,ok\n2,bad,bad\n")
    command = "import", "table", source, tmp_path / "s"
    assert "Took the labelled" in run(*command, "--run=2026-01-05").output
    assert "Took the labelled" not in run(*command, "--add", "--run=2026-01-12").output


def duels(picks):
    rows = (f"{n},{'AB'[n % 2]},{pick}" for n, pick in enumerate(picks))
    return " | ".join(["id,expected,answer", *rows])


SWAPPED = "--variant=swapped", "--exchange=a=b"


@pytest.mark.parametrize(
    ("picks", "right", "wrong", "advice"),
    [
        ("BA", ["--as-shown"], [], "add --as-shown"),
        ("AB", [], ["--as-shown"], "leave out --as-shown"),
    ],
)
def test_an_exchange_is_stored_turned_back_and_a_wrong_telling_stops(
    bring, picks, right, wrong, advice
):
    bring(duels("AB" * 6))
    assert advice in bring(duels(picks * 6), *SWAPPED, *wrong)
    study = bring(duels(picks * 6), *SWAPPED, *right)
    assert "".join(a.answer for a in study.others) == "AB" * 6
    assert study.variants["swapped"].options == ["A", "B"]
    assert "is an exchange" in bring(duels(picks * 6), SWAPPED[0])


def test_a_judge_that_always_picks_the_first_is_no_misreading(bring):
    bring(duels("A" * 40))
    assert {a.answer for a in bring(duels("A" * 40), *SWAPPED, "--as-shown").others} == {"B"}


def test_probabilities_are_turned_back_too():
    rows = [
        {"id": n, "expected": "AB"[n], "answer": "A", "p_A": 0.75, "p_B": 0.25, "order": order}
        for n in (0, 1)
        for order in ("", "swapped")
    ]

    study = sitegen.from_table(
        pd.DataFrame(rows), columns={"variant": "order"}, exchange="A=B", as_shown=True
    )
    assert [(a.answer, a.probabilities) for a in study.others] == [
        ("B", {"A": 0.25, "B": 0.75})
    ] * 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--run=monday"], "--run is 'monday': write a date"),
        (["--variant=v", "--as-shown"], "--as-shown needs --exchange"),
        (["--exchange=A=B"], "Name it with --variant"),
        (["--variant=v", "--exchange=A=C"], "needs two of 'A', 'B'"),
    ],
)
def test_flags_that_cannot_be_meant(bring, flags, message):
    bring(duels("AB"))
    assert message in bring(duels("AB"), *flags)
