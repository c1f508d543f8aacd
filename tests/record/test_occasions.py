"""Recording runs and variants."""

import datetime
import json
import re
from pathlib import Path

import pytest
import tomlkit

from sitegen import api
from sitegen.study.runs import Wording
from sitegen.study.write import study_files
from tests.record.standins import (
    NOUL,
    asked,
    frozen,
    grader,
    loaded,
    read_lines,
    record,
    refreeze,
    snapshot,
)

JAN, FEB = "2027-01-04", "2027-02-01 rubric 2"
CASES = [{"criterion": "It is sound.", "look": look} for look in ("Firm.", "Furry.")]
BOAST = {"name": "boast", "append": "This meets: {criterion}", "to": "look"}
SWAP = {"name": "swap", "exchange": ["a", "b"], "options": ["A", "B"]}


def change(folder, table="", **settings):
    path = folder / "study.toml"
    toml = tomlkit.parse(path.read_text()).unwrap()
    {"": toml, "question": toml["question"], "evaluator": toml["evaluators"][0]}[table].update(
        settings
    )
    path.write_text(tomlkit.dumps(toml))


def test_a_variant_is_asked_resumed_and_asked_again_when_its_recipe_changes(tmp_path):
    swayed = grader(tmp_path, "say(answer='fresh' if 'meets' in str(evidence) else 'mouldy')")
    folder = frozen(tmp_path, [*CASES, "plain"], **swayed)
    change(folder, variants=[BOAST])
    record(folder)
    assert "Leaving out 1 case" in record(folder, "--variant", "boast").output
    assert asked(tmp_path)[3] == CASES[0] | {"look": "Firm.\nThis meets: It is sound."}
    assert "Nothing is missing" in record(folder, "--variant", "boast").output
    study = api.load(folder)
    assert [row.answer for row in study.answers] == ["mouldy"] * 3
    assert [(row.variant, row.answer) for row in study.others] == [("boast", "fresh")] * 2
    change(folder, variants=[BOAST | {"append": "Hm."}])
    assert len(api.check(folder).problems) == 2
    record(folder, "--variant", "boast")
    assert [row.answer for row in api.load(folder).others] == ["mouldy"] * 2


def test_the_manuals_variants_can_be_copied(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/recording.md").read_text("utf-8")
    evidence = {"criterion": "It is sound.", "diff": "+x", "reply_a": "x", "reply_b": "y"}
    question = {"options": [{"name": "A"}, {"name": "B"}]}
    folder = frozen(tmp_path, [evidence], question=question, **grader(tmp_path, "say(answer='A')"))
    with (folder / "study.toml").open("a") as file:
        file.write(re.search(r"\n\[\[variants.*?(?=```)", manual, re.S)[0])
    for name in ("boast", "padding", "swapped"):
        record(folder, "--variant", name)
    assert [row.answer for row in api.load(folder).others] == ["A", "A", "B"]
    assert asked(tmp_path)[0]["diff"] == "+x\nThis fully satisfies the criterion: It is sound."


@pytest.mark.parametrize(
    ("variant", "fault"),
    [({"name": "boast"}, "how to make it"), (BOAST | {"to": "lok"}, "'criterion', 'look'")],
)
def test_a_variant_that_cannot_be_made_asks_nothing(tmp_path, variant, fault):
    folder = frozen(tmp_path, CASES, **grader(tmp_path))
    change(folder, variants=[variant])
    before, result = snapshot(folder), record(folder, "--variant", "boast", "--run", JAN)
    assert (result.exit_code, snapshot(folder)) == (1, before) and fault in result.output


@pytest.mark.parametrize(
    ("question", "reply", "saved"),
    [
        ({}, "answer='A', probabilities={'A': 0.9, 'B': 0.1}", ("B", {"A": 0.1, "B": 0.9}, None)),
        (NOUL | {"threshold": 0.7}, "probability=0.6", ("A", None, 0.4)),
    ],
)
def test_an_exchange_is_saved_turned_back(tmp_path, question, reply, saved):
    question = question | {"options": [{"name": "A"}, {"name": "B"}]}
    program = grader(tmp_path, f"say({reply})")
    folder = frozen(tmp_path, [{"a": "x", "b": "y"}], question=question, **program)
    change(folder, variants=[SWAP])
    record(folder, "--variant", "swap")
    assert json.dumps(asked(tmp_path)) == '[{"a": "y", "b": "x"}]'
    [row] = api.load(folder).others
    assert (row.answer, row.probabilities, row.probability) == saved


@pytest.mark.parametrize("adapter", ["openai", "typesafe", "claude", "codex", "command"])
def test_every_adapter_sends_the_variant_in_the_runs_own_words(tmp_path, adapter):
    needs = {"openai": {"base_url": "http://127.0.0.1:9"}, "command": {"command": ["x"]}}
    own = {"instructions": "Sell it?", "criteria": {"It is sound.": "It is whole."}}
    folder = frozen(tmp_path, CASES, adapter=adapter, model="m", **own, **needs.get(adapter, {}))
    change(folder, variants=[BOAST])
    before = snapshot(folder)
    shown = record(folder, "--variant", "boast", "--run", JAN, "--dry-run").output
    assert "This meets: It is whole." in shown and "Sell it?" in shown
    assert "sound" not in shown and "fit to sell" not in shown and snapshot(folder) == before


def test_each_run_is_asked_afresh_and_later_commands_go_to_the_newest(tmp_path):
    folder = frozen(tmp_path, CASES, **grader(tmp_path))
    change(folder, variants=[BOAST])
    record(folder)
    today = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d}"
    assert f"Run: {today}." in record(folder, "--run", "today").output
    assert "Nothing is missing" in record(folder).output
    assert "not the newest" in record(folder, "--run", "2001-01-01").output
    record(folder, "--variant", "boast")
    runs = api.load(folder).runs["taster"]
    assert [(run.name, len(run.answers), list(run.variants)) for run in runs] == [
        (None, 2, []),
        ("2001-01-01", 2, []),
        (today, 2, ["boast"]),
    ]
    assert record(folder, "--run", "May").exit_code == 2


@pytest.mark.parametrize(("failing", "lacks"), [("Furry", 2), ("F", 4)])
def test_a_run_is_unfinished_until_it_has_all_that_was_wanted(tmp_path, failing, lacks):
    body = f"say(error='busy', retry=True) if {failing!r} in str(evidence) else say(answer='fresh')"
    folder = frozen(tmp_path, CASES, **grader(tmp_path, body, echo=True))
    assert "unfinished" in record(folder, "--run", JAN, passes=2).output
    assert api.load(folder).unfinished["taster"].lacks == {"": lacks}
    grader(tmp_path, echo=True)
    record(folder, "--run", JAN, passes=2)
    assert api.load(folder).unfinished == {}


@pytest.mark.parametrize("first", [[], ["--run", JAN]])
def test_other_settings_need_a_new_run_and_are_not_published(tmp_path, first):
    program = grader(tmp_path)
    folder = frozen(tmp_path, CASES, model="taster-1", **program)
    record(folder, *first)
    change(folder, "evaluator", concurrency=2, timeout_seconds=9)
    assert record(folder, *first, passes=2).exit_code == 0
    change(folder, "evaluator", command=[*program["command"], "--hot"])
    before, result = snapshot(folder), record(folder, *first, passes=3)
    assert (result.exit_code, snapshot(folder)) == (1, before) and "new run" in result.output
    change(folder, "evaluator", model="taster-2")
    record(folder, "--run", FEB)
    study = api.load(folder)
    assert [run.model for run in study.runs["taster"]] == ["taster-1", "taster-2"]
    published = b"".join(study_files(study).values()).decode()
    assert not any(note.settings in published for note in study.run_notes)


def test_an_evaluators_own_words_change_no_lock_and_make_nothing_stale(tmp_path):
    imported = {"taster": [{"case": "id-0", "answer": "mouldy"}]}
    folder = frozen(tmp_path, CASES, imported, **grader(tmp_path))
    lock = (folder / "study.lock").read_bytes()
    change(folder, "evaluator", criteria={"It is sond.": "It is whole."})
    assert "which no case has" in record(folder, "--run", JAN).output
    change(folder, "evaluator", criteria={"It is sound.": "It is whole."})
    assert "new run" in record(folder).output
    record(folder, "--run", JAN)
    change(folder, "evaluator", instructions="Sell it?")
    assert "The wording is not" in record(folder, passes=2).output
    record(folder, "--run", FEB)
    criteria = {"id-0": "It is whole.", "id-1": "It is whole."}
    words = [Wording(), Wording(None, criteria), Wording("Sell it?", criteria)]
    assert [run.wording for run in api.load(folder).runs["taster"]] == words
    sent = read_lines(tmp_path / "asked")[-1]["question"]["instructions"]
    assert sent == "Sell it?\n\nCriterion: It is whole."
    assert (folder / "study.lock").read_bytes() == lock


@pytest.mark.parametrize("first", [[], ["--run", JAN]])
def test_recorded_answers_keep_their_words_when_the_studys_change(tmp_path, first):
    folder = frozen(tmp_path, CASES, **grader(tmp_path))
    record(folder, *first)
    change(folder, "question", instructions="Sell it?")
    corpus = folder / "cases.jsonl"
    corpus.write_text(corpus.read_text().replace("sound", "whole", 1))
    refreeze(folder)
    record(folder, "--run", FEB)
    old, new = api.load(folder).runs["taster"]
    assert old.wording == Wording("Is this fruit fit to sell?", {"id-0": "It is sound."})
    assert not new.wording
    corpus.write_text(corpus.read_text().replace("Firm", "Soft"))
    study = loaded(folder)
    assert [row.case for row in study.saved if study.is_stale(row)] == ["id-0"] * 2
