"""Runs and variants in a stored study."""

import datetime
import json
import random
from dataclasses import replace

import pytest

from sitegen import api
from sitegen.audit.versions import unpinned
from sitegen.study import runs_file
from sitegen.study.files import write_folder
from sitegen.study.model import Answer, input_hasher
from sitegen.study.runs import RunNote, Wording, run_named
from sitegen.study.settings import Question, Variant
from sitegen.study.variants import altered, turned_back
from sitegen.study.write import study_files
from sitegen.tables.cells import BadValue
from tests.study.support import load, problems_in, save
from tests.support import QUESTION, make_study, write_jsonl

JAN, FEB = "2027-01-04", "2027-02-01 rubric 2"
CASES = [
    {"id": id_, "expected": label, "evidence": {"criterion": "It is sound.", "look": look}}
    for id_, label, look in [("a", "fresh", "Firm."), ("b", "mouldy", "Furry.")]
]
BOAST = {"name": "boast", "append": "This meets: {criterion}", "to": "look"}


def rows(*answers, **shared):
    return [{"case": id_, "answer": a, **shared} for id_, a in zip("ab", answers, strict=False)]


def study_of(tmp_path, saved, notes=(), cases=CASES, **settings):
    folder = make_study(tmp_path / "s", cases, {"owl": saved}, **settings)
    if notes:
        write_jsonl(folder / runs_file.NAME, [{"evaluator": "owl", **note} for note in notes])
    return folder


def said(answers):
    return [answer.answer for answer in answers]


def test_the_latest_run_is_shown_and_the_rest_are_kept(tmp_path):
    saved = [
        *rows("fresh", "fresh", run=FEB, model="owl-2"),
        *rows("mouldy", "mouldy", model="owl-0"),
        *rows("fresh", "mouldy", run=JAN, model="owl-1"),
        *rows("unclear", run=JAN, variant="boast"),
    ]
    declared = [{"id": "owl", "model": "owl-0"}]
    study = api.load(study_of(tmp_path, saved, variants=[BOAST], evaluators=declared))
    assert said(study.answers_of["owl"]) == ["fresh", "fresh"] and len(study.saved) == 7
    runs = study.runs["owl"]
    assert [(r.name, r.model) for r in runs] == [(None, "owl-0"), (JAN, "owl-1"), (FEB, "owl-2")]
    assert study.variant_runs("owl") == {"boast": runs[1]}
    assert said(runs[1].variants["boast"]) == ["unclear"]
    assert (study.evaluators["owl"].model, list(unpinned(study))) == ("owl-2", [])
    assert (runs[2].date, study.unfinished) == (datetime.date(2027, 2, 1), {})


def test_runs_of_one_day_keep_the_order_of_their_notes(tmp_path):
    old, new = f"{JAN} old", f"{JAN} new"
    saved = rows("fresh", run=new) + rows("mouldy", run=old)
    assert load(study_of(tmp_path, saved, [{"run": old}, {"run": new}])).latest_run("owl") == new


@pytest.mark.parametrize(
    ("latest", "note", "lacks"),
    [
        (["mouldy"], {}, 1),
        (["mouldy", "fresh"], {"planned": {"": 10}}, 8),
        ([], {"planned": {"": 2}}, 2),
        (["mouldy"], {"planned": {"": 1}}, None),
    ],
)
def test_an_unfinished_run_is_known(tmp_path, latest, note, lacks):
    saved = rows("fresh", "mouldy", run=JAN) + rows(*latest, run=FEB)
    study = load(study_of(tmp_path, saved, [{"run": FEB, **note}]))
    found = {id_: (run.name, run.lacks[""]) for id_, run in study.unfinished.items()}
    assert found == ({"owl": (FEB, lacks)} if lacks else {})


def test_a_runs_own_words_are_not_stale_but_other_evidence_is(tmp_path):
    hash_of = input_hasher(Question(**QUESTION | {"instructions": "Sell it?"}))
    sent = hash_of({"criterion": "It is whole.", "look": "Firm.\nThis meets: It is whole."})
    saved = rows("fresh", run=JAN, variant="boast", input_sha256=sent) + rows("fresh", run=FEB)
    criteria = {"a": "It is whole.", "b": "It is sound."}
    note = {"run": JAN, "instructions": "Sell it?", "criteria": criteria}
    study = api.load(study_of(tmp_path, saved, [note], variants=[BOAST]))
    assert study.runs["owl"][0].wording == Wording("Sell it?", {"a": "It is whole."})
    cases = [CASES[0] | {"evidence": {"criterion": "It is sound.", "look": "Soft."}}, CASES[1]]
    for change in ({"cases": cases, "variants": [BOAST]}, {"variants": [BOAST | {"append": "!"}]}):
        [problem] = api.check(study_of(tmp_path, saved, [note], **change)).problems
        assert "stale" in problem.message


def test_the_written_study_keeps_everything_but_the_settings(tmp_path):
    saved = [*rows("fresh", "fresh"), *rows("mouldy", run=JAN), *rows("fresh", run=FEB)]
    saved += rows("unclear", run=FEB, variant="theirs")
    own = {"criteria": {"a": "It is whole."}, "settings": "5e77", "model": "/home/pat/owl-1"}
    study = load(study_of(tmp_path, saved, [{"run": JAN, **own}, {"run": FEB, **own}]))
    write_folder(tmp_path / "copy", files := study_files(study))
    copy, notes = load(tmp_path / "copy"), files[runs_file.NAME]
    assert copy.runs == study.runs and study_files(copy) == files
    assert (notes.count(b"whole"), b"5e77" in notes, b"pat" in notes) == (1, False, False)


def test_notes_come_back_as_they_were_written():
    chance = random.Random(1)
    words = [Wording(), Wording("x", {"a": "1"}), Wording(None, {"a": "2\u2028"})]
    for _ in range(50):
        runs = [(id_, run) for id_ in "xy" for run in (None, JAN, FEB, "2027-03-01")]
        notes = [RunNote(*run, wording=chance.choice(words)) for run in chance.sample(runs, 7)]
        assert runs_file.parse_notes(runs_file.dump_notes(notes).decode()) == notes


FOREIGN = [
    [1, 2, 3, 4],
    ["nightly"] * 4,
    [JAN, JAN, FEB, FEB],
    [JAN, FEB, JAN, FEB],
    ["", "", "b", "b"],
    ["random", "random", "by hand", ""],
    [{"id": 1}, [2], True, None],
]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("values", FOREIGN, ids=str)
def test_an_older_studys_own_columns_change_nothing(tmp_path, values, suffix):
    saved = rows("fresh", "fresh", **{"pass": 1}) + rows("mouldy", "mouldy", **{"pass": 2})
    folder = study_of(tmp_path, saved)
    plain = load(folder)
    (folder / "results/owl.jsonl").unlink()
    write_jsonl(
        folder / "cases.jsonl",
        [case | {"label_sample": v} for case, v in zip(CASES, values[1:], strict=False)],
    )
    for columns in (["run"], ["variant"], ["Run", "run", "variant"]):
        marked = [row | dict.fromkeys(columns, v) for row, v in zip(saved, values, strict=True)]
        save(folder / f"results/owl.{suffix}", marked)
        assert study_files(load(folder)) == study_files(plain)


def test_an_older_studys_retry_is_no_run_even_after_a_real_one_is_added(tmp_path):
    saved = [{"case": "b", "error": "busy", "run": JAN}, *rows("fresh", run=JAN)]
    saved += [{"case": "b", "answer": "mouldy", "run": "2027-01-05"}]
    assert said(load(study_of(tmp_path, saved)).answers) == ["mouldy", "fresh"]
    study = load(study_of(tmp_path, saved + rows("fresh", "fresh", run=FEB), [{"run": FEB}]))
    assert [(run.name, len(run.answers)) for run in study.runs["owl"]] == [(None, 2), (FEB, 2)]


def test_an_older_studys_copied_row_is_no_variant(tmp_path):
    assert load(study_of(tmp_path, rows("fresh") + rows("fresh", variant="copy"))).variants == {}


def test_a_run_that_is_no_date_is_named_once(tmp_path):
    saved = rows("fresh", "fresh", run=JAN) + rows("mouldy", "mouldy", run="2027-02-30")
    assert problems_in(study_of(tmp_path, saved)) == ["results/owl.jsonl:3: run is '2027-02-30'"]


def test_a_mistyped_sample_is_never_taken_for_random(tmp_path):
    cases = [CASES[0] | {"label_sample": "choosen"}, CASES[1]]
    folder = study_of(tmp_path, [], cases=cases, sample="random")
    assert problems_in(folder) == ["cases.jsonl:1: label_sample is 'choosen'"]


@pytest.mark.parametrize(
    ("line", "fault"),
    [({"run": "May"}, "run is 'May'"), ({"rn": JAN}, "rn"), ({"criteria_of": JAN}, "no run above")],
)
def test_a_faulty_note_is_placed(tmp_path, line, fault):
    [problem] = problems_in(study_of(tmp_path, [], [{"run": FEB}, line]))
    assert problem.startswith("study.runs.jsonl:2: ") and fault in problem


def test_a_typed_run():
    assert run_named(" 2027-02-01  rubric   2 ") == FEB
    assert run_named("Today v2") == f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d} v2"
    for text in ("", "20270201", "2027-2-1", "2027-02-01T10:00", "rubric 2"):
        with pytest.raises(BadValue):
            run_named(text)


@pytest.mark.parametrize(
    ("variant", "fault"),
    [
        ({"exchange": ["x", "y"]}, "no options"),
        ({"options": ["fresh", "ripe"]}, "'ripe', which is not an option"),
        ({"options": ["fresh", "fresh"]}, "two exchanged options"),
        ({"append": "!", "options": ["fresh", "mouldy"]}, "both adds text and exchanges"),
        ({"to": "look"}, "no text to add"),
        ({"apend": "!"}, "variants.apend is not a setting"),
    ],
)
def test_a_faulty_recipe_is_refused(tmp_path, variant, fault):
    [problem] = problems_in(study_of(tmp_path, [], variants=[{"name": "v", **variant}]))
    assert fault in problem


def turn(role, content):
    return {"role": role, "content": content}


@pytest.mark.parametrize(
    ("recipe", "evidence", "made"),
    [
        ({"prepend": "So ", "append": "{x}"}, "ripe", "So ripe\n{x}"),
        ({"append": "{criterion}"}, "ripe", None),
        ({"append": "!"}, {"a": "x"}, None),
        ({"append": "!", "to": "b"}, {"a": "x"}, None),
        ({"append": "!", "to": "a"}, {"a": [{"text": "x\n"}]}, {"a": [{"text": "x\n!"}]}),
        (
            {"append": "!", "to": "m"},
            {"m": [turn("assistant", "x"), turn("assistant", None), turn("tool", "y")]},
            {"m": [turn("assistant", "x\n!"), turn("assistant", None), turn("tool", "y")]},
        ),
        ({"exchange": ["a", "b"], "options": ["A", "B"]}, {"a": 1, "b": 2}, {"a": 2, "b": 1}),
        ({"options": ["A", "B"]}, {"a": 1, "b": 2}, None),
    ],
)
def test_a_recipe_alters_a_copy(recipe, evidence, made):
    before = json.dumps(evidence)
    assert json.dumps(altered(Variant(name="v", **recipe), evidence)) == json.dumps(made)
    assert json.dumps(evidence) == before


def test_an_exchange_is_turned_back():
    choice = Question(options=[{"name": name} for name in ("A", "B", "tie")])
    shown = Answer("a", "owl", answer="A", probabilities={"A": 0.7, "B": 0.2, "tie": 0.1})
    back = turned_back(shown, ["A", "B"], choice)
    assert (back.answer, back.probabilities) == ("B", {"A": 0.2, "B": 0.7, "tie": 0.1})
    assert turned_back(replace(shown, answer="tie"), ["A", "B"], choice).answer == "tie"
    noul = Answer("a", "owl", answer="yes", probability=0.7, implied=True)
    back = turned_back(noul, ["yes", "no"], Question(type="noul"))
    assert (back.answer, back.probability, back.implied) == ("no", 0.3, False)
