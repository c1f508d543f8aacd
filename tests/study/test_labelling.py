"""`sitegen label`: a record that only grows."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sitegen
from sitegen.study.label_keys import case_key
from sitegen.study.write import study_files, write_study
from tests.study.support import load, problems_in
from tests.support import QUESTION, files_in, make_study, read_jsonl, run, write_jsonl

CASES = [
    {"id": "a", "expected": "fresh", "evidence": "Firm."},
    {"id": "b", "expected": None, "evidence": "Soft."},
    {"id": "c", "expected": None, "evidence": "Green."},
]
MONDAY = 1_798_459_200  # 2026-12-28 at noon, UTC


@pytest.fixture
def study(tmp_path):
    rows = [{"case": id_, "answer": "mouldy"} for id_ in "abc"]
    sitegen.freeze(folder := make_study(tmp_path / "s", CASES, {"owl": rows}))
    return folder


def sheet(path, *rows, day=0, header="case,label,by,date,comment,sought"):
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    os.utime(path, (MONDAY + day * 86_400,) * 2)
    return path


def label(study, *rows, **options):
    return run("label", sheet(study.parent / "queue.csv", *rows, **options), study)


def in_force(folder):
    return [case.expected for case in load(folder).cases]


def test_labels_count_while_the_corpus_and_lock_stay_as_they_were(study, tmp_path):
    before = files_in(study)
    file = sheet(tmp_path / "q.csv", "a, Mouldy ,,,Grey fur", "b,Spoilt (Bruised),,,,Unsure", "c,")
    said = run("label", file, study, "--by", "Pat").output
    assert "'a': fresh -> mouldy\n'b': no label -> bruised\nRecorded 2 labels by Pat" in said
    assert before.items() < files_in(study).items()
    signed = {"by": "Pat", "date": "2026-12-28T12:00:00Z"}
    saved = read_jsonl(study / "labels.jsonl")
    assert len({row.pop("key") for row in saved}) == 2
    assert saved == [
        {"case": "a", "label": "mouldy", **signed, "comment": "Grey fur"},
        {"case": "b", "label": "bruised", **signed, "sought": "unsure"},
    ]
    loaded = sitegen.load(study)
    assert [(c.original, c.expected) for c in loaded.cases[:2]] == [
        ("fresh", "mouldy"),
        (None, "bruised"),
    ]
    assert (loaded.changed, loaded.newly_labelled, list(loaded.labellers["Pat"])) == (
        ["a"],
        ["b"],
        ["a", "b"],
    )
    assert sitegen.score(loaded.with_original_labels())["evaluators"]["owl"]["accuracy"] == 0

    write_study(loaded, tmp_path / "copy")
    assert read_jsonl(tmp_path / "copy/cases.jsonl") == CASES
    assert (tmp_path / "copy/study.lock").read_bytes() == before["study.lock"]
    assert in_force(tmp_path / "copy") == ["mouldy", "bruised", None]


def test_a_majority_replaces_and_a_tie_changes_nothing(study):
    label(study, "a,mouldy,Pat", "b,mouldy,Pat")
    assert "tied on 'a', 'b'" in label(study, "a,bruised,Sam", "b,fresh,Sam").output
    assert (in_force(study), load(study).disputed) == (["fresh", None, None], ["a", "b"])
    label(study, "a,mouldy,Kim", "b,mouldy, sam ", day=1)
    loaded = load(study)
    assert (in_force(study), loaded.disputed) == (["mouldy", "mouldy", None], [])
    assert list(loaded.labellers) == ["Kim", "Pat", "Sam"]
    assert [loaded.reviews[id_].split for id_ in "ab"] == [True, False]


def test_files_in_any_order_and_any_number_of_times_give_one_study(study, tmp_path):
    old = sheet(tmp_path / "old.csv", "a,mouldy,Pat", "b,fresh,Pat")
    new = sheet(tmp_path / "new.csv", "a,bruised,Pat", day=1)
    other = sheet(tmp_path / "sam.csv", "b,mouldy,Sam,2026-12-01T10:00:00.123+01:00", "c,fresh,Sam")
    resent = shutil.copy(old, tmp_path / "resent.csv")
    results = []
    for n, order in enumerate(
        [[old, new, other], [other, new, old, other], [old, new, resent, other]]
    ):
        folder = shutil.copytree(study, tmp_path / str(n))
        assert not any(run("label", file, folder).exit_code for file in order)
        results.append(study_files(load(folder)))
    assert (
        results[0] == results[1] == results[2]
        and b"2026-12-01T09:00:00Z" in results[0]["labels.jsonl"]
    )
    assert in_force(folder) == ["bruised", None, "fresh"]
    assert "For 'a', the same labeller's later label" in run("label", resent, folder).output


@pytest.mark.parametrize("rows", [["a,mouldy,Pat,,Looked again"], ["a,mouldy,Pat", "b,fresh,Pat"]])
def test_someone_can_go_back_to_an_earlier_label(study, rows):
    label(study, "a,mouldy,Pat")
    label(study, "a,bruised,Pat", day=1)
    label(study, *rows, day=2)
    assert [e.label for e in load(study).reviews["a"].history] == ["mouldy", "bruised", "mouldy"]


def test_typed_labels_are_chosen_until_the_same_file_is_said_to_be_random(study, tmp_path):
    file = sheet(tmp_path / "typed.csv", "a,mouldy,Pat", "b,mouldy,Pat", "c,fresh,Pat,,,unsure")

    def samples():
        return [(each.label, each.sample) for each in load(study).labels]

    assert "Took 2 typed labels as chosen" in run("label", file, study).output
    label(study, "a,bruised,Pat")
    before = (study / "labels.jsonl").read_bytes()
    for flags in (["--sample=random"], ["--sample=random"], []):
        assert "Took 2 typed labels as a random" in run("label", file, study, *flags).output
        drawn = ("mouldy", "random")
        assert samples() == [drawn, ("bruised", None), drawn, ("fresh", None)]
    assert (study / "labels.jsonl").read_bytes().startswith(before)
    assert len(read_jsonl(study / "labels.jsonl")) == 6
    run("label", file, study, "--sample=chosen")
    assert [sample for _, sample in samples()] == [None] * 4


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b,ripe,Pat", "queue.csv:4: label is 'ripe', which is not an option"),
        ("z,fresh,Pat", "queue.csv:4: case 'z' is not in the corpus"),
        ("a,fresh,pat", "has the label 'mouldy' on line 2"),
        ("b,fresh,Pat,01/02/2027", "date is '01/02/2027'"),
        ("b,fresh,Pat,,,bored", "sought is 'bored'"),
        ("b,fresh", "does not say who labelled it"),
    ],
)
def test_one_bad_row_stops_them_all(study, row, message):
    before = files_in(study)
    result = label(study, "a,mouldy,Pat", "a,fresh,Sam", row)
    assert (result.exit_code, files_in(study)) == (1, before) and message in result.output


def test_a_file_must_name_its_labeller_once(study):
    result = label(study, "a,mouldy", "b,mouldy", header="case,label")
    assert result.exit_code == 1 and result.output.count(f"queue.csv {study} --by NAME") == 1
    label(study, "b,mouldy,Pat", "c,mouldy")
    assert {k: list(v) for k, v in load(study).labellers.items()} == {"Pat": ["b", "c"]}


def test_an_unnamed_label_in_the_record_gives_nobody_a_second_vote(study):
    write_jsonl(study / "labels.jsonl", [{"case": id_, "label": "mouldy"} for id_ in "bc"])
    label(study, "b,mouldy,Pat", "b,fresh,Sam")
    assert (in_force(study), load(study).disputed) == (["fresh", None, "mouldy"], ["b"])
    assert list(load(study).labellers["anonymous"]) == ["c"]


def test_work_outside_the_label_column_is_reported(study):
    said = label(study, "a,,", "b,,mouldy", "c,,Not sure", header="case,label,comment").output
    assert "Not recorded: line 3, 4," in said and not (study / "labels.jsonl").exists()


def test_commands_at_once_lose_nothing_and_repeat_nothing(study, tmp_path):
    files = [
        sheet(tmp_path / f"{n}.csv", *(f"{id_},fresh,P{n % 3}" for id_ in "abc")) for n in range(6)
    ]
    command = [sys.executable, "-m", "sitegen", "label"]
    running = [
        subprocess.Popen([*command, file, study], stdout=subprocess.DEVNULL) for file in files
    ]
    assert [each.wait() for each in running] == [0] * 6
    assert len(read_jsonl(study / "labels.jsonl")) == 9


@pytest.mark.parametrize("cut", [1, 20])
def test_a_torn_last_line_loses_nothing(study, cut):
    rows = "a,mouldy,Pat", "b,mouldy,Pat"
    label(study, *rows)
    whole = (study / "labels.jsonl").read_bytes()
    (study / "labels.jsonl").write_bytes(whole[:-cut])
    label(study, "c,fresh,Sam")
    assert cut == 1 or (study / "labels.torn").read_bytes().strip() == whole[:-cut].splitlines()[1]
    label(study, *rows)
    assert in_force(study) == ["mouldy", "mouldy", "fresh"] and len(load(study).labels) == 3


def test_a_faulty_record_stops_the_build_and_a_comment_is_redacted(study):
    label(study, "a,mouldy,Pat,,Ask pat@zoo.example")
    assert load(study).labels[0].comment == "Ask [email]"
    with (study / "labels.jsonl").open("a") as file:
        file.write('{"case": "z", "label": "fresh"}\n{"case": "a"}\n')
    assert problems_in(study) == [
        "labels.jsonl:2: case 'z' is not in the corpus",
        "labels.jsonl:3: this row has no label",
    ]


def keys_of(study):
    loaded = load(study)
    return {case.id: case_key(loaded.question, case) for case in loaded.cases}


def test_several_files_go_in_together_or_not_at_all(study, tmp_path):
    pat, sam = sheet(tmp_path / "pat.csv", "b,fresh,Pat"), sheet(tmp_path / "sam.csv", "c,ripe,Sam")
    assert f"{sam}:2: label is 'ripe'" in run("label", pat, sam, study).output
    assert "nil.csv' does not exist" in run("label", pat, tmp_path / "nil.csv").output
    unsigned = [sheet(tmp_path / f"{each}.csv", f"b,{each}") for each in ("fresh", "mouldy")]
    assert "two people one" in run("label", *unsigned, study, "--by=Pat").output
    assert not (study / "labels.jsonl").exists()
    sheet(sam, "c,mouldy,Sam")
    assert "Recorded 2 labels by Pat, Sam" in run("label", pat, sam, pat, study).output
    assert in_force(study) == ["fresh", "fresh", "mouldy"]


def test_two_peoples_records_merge_in_git_and_a_conflict_is_named(study):
    def git(*words):
        person = ["-c", "user.name=Pat", "-c", "user.email=pat@zoo.example"]
        return subprocess.run(["git", *person, *words], cwd=study, capture_output=True).returncode

    git("init", "-b", "first")
    for branch, rows in {"first": [], "pat": ["b,mouldy,Pat"], "sam": ["c,fresh,Sam"]}.items():
        if rows:
            git("switch", "-c", branch, "first")
            label(study, *rows, "a,bruised,Kim")
        assert not (git("add", ".") or git("commit", "-m", branch))
    assert not git("merge", "pat", "-m", "Both")
    assert in_force(study) == ["bruised", "mouldy", "fresh"] and len(load(study).labels) == 3

    git("reset", "--hard", "HEAD~")
    (study / ".git/info").mkdir(exist_ok=True)
    (study / ".git/info/attributes").write_text("labels.jsonl merge=text")
    assert git("merge", "pat")
    assert problems_in(study) == ["labels.jsonl:1: this is a git merge conflict"]
    assert "keep the labels of both sides" in label(study, "a,fresh,Lee").output


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({"question": QUESTION | {"instructions": "Would you eat it?"}}, 0),
        ({"question": QUESTION | {"options": QUESTION["options"][::-1]}}, 0),
        ({"cases": [*CASES[:2], CASES[2] | {"evidence": "Blue."}]}, 1),
        ({"question": QUESTION | {"options": [*QUESTION["options"], {"name": "raw"}]}}, 2),
    ],
)
@pytest.mark.parametrize("recorded_first", [False, True])
def test_a_label_belongs_to_the_evidence_and_options(study, change, lost, recorded_first):
    rows = [f"{id_},mouldy,Pat,{keys_of(study)[id_]}" for id_ in "bc"]
    if recorded_first:
        label(study, *rows, header="case,label,by,key")
    make_study(study, **{"cases": CASES} | change)
    (study / "study.lock").unlink()
    said = label(study, *rows, header="case,label,by,key").output
    assert (f"Kept, but not counted: {lost} label" in said) == bool(lost)
    assert in_force(study).count("mouldy") == len(load(study).reviews) == 2 - lost
    assert len(read_jsonl(study / "labels.jsonl")) == len(load(study).labels) == 2
    assert "Kept" not in run("label", study / "labels.jsonl", study, "--despite-changes").output
    assert in_force(study).count("mouldy") == len(load(study).labels) == 2


def test_a_label_outlives_its_option_and_a_file_outlives_one_of_its_cases(study):
    rows = [f"{id_},bruised,Pat,{key}" for id_, key in keys_of(study).items()]
    options = [each for each in QUESTION["options"] if each["name"] != "bruised"]
    make_study(study, CASES[:2], {"owl": []}, QUESTION | {"options": options})
    (study / "study.lock").unlink()
    said = label(study, *rows, header="case,label,by,key").output
    assert "not counted: 2 labels" in said and "Not recorded: 1 label, on line 4" in said
    assert in_force(study) == ["fresh", None]
    make_study(study, CASES)
    assert in_force(study) == ["bruised", "bruised", None]


@pytest.mark.parametrize("seed", range(4))
def test_downloads_in_any_order_leave_one_vote_under_the_last_name(study, tmp_path, seed):
    key, header = keys_of(study)["b"], "case,key,label,by,date,status,was"
    rows = [
        "mouldy,pat@zoo.example,2027-01-01T09:00:00Z",
        ",pat@zoo.example,2027-01-02T09:00:00Z,withdrawn",
        "fresh,Pat,2027-01-03T09:00:00Z,,pat@zoo.example",
        'fresh,Pta,2027-01-03T09:00:00Z,,"pat@zoo.example\nPat"',
        'fresh,Pat,2027-01-03T09:00:00Z,,"pat@zoo.example\nPat\nPta"',
    ]
    files = [
        sheet(tmp_path / f"{n}.csv", f"b,{key},{r}", header=header) for n, r in enumerate(rows)
    ]
    for file in random.Random(seed).sample(files, len(files)):
        assert not run("label", file, study).exit_code
    assert [(e.by, e.label) for e in load(study).labels] == [
        ("Pat", label) for label in ("mouldy", "", "fresh")
    ]
    assert b"zoo" not in study_files(load(study))["labels.jsonl"]
    assert "Already recorded: 5" in run("label", *files, study).output


def test_a_corrected_name_says_where_the_old_one_is_still_published(study):
    old, header = "fresh,pat@zoo.example,2027-01-01", "case,key,label,by,date,was"
    b, c = (f"{id_},{keys_of(study)[id_]}" for id_ in "bc")
    label(study, f"{b},{old}", f"{c},{old}", header=header)
    new = "fresh,Pat,2027-01-01,pat@zoo.example"
    assert "still has the old name on 1 row" in label(study, f"{b},{new}", header=header).output
    assert "Only labels.jsonl keeps both" in label(study, f"{c},{new}", header=header).output


def test_a_number_is_no_label_for_named_levels(tmp_path):
    question = {"type": "score", "options": [{"name": "poor"}, {"name": "fair"}]}
    study = make_study(tmp_path / "s", [{"id": "a", "expected": None}], None, question)
    assert "'fair' counting from 0 and 'poor' from 1" in label(study, "a,1,Pat").output


def test_make_published_keeps_labels_and_a_corrected_corpus(study, tmp_path):
    (tmp_path / "bin").mkdir()
    stand_in = tmp_path / "bin/sitegen"
    stand_in.write_text('#!/bin/sh\n[ "$1" = build ] || { mkdir -p build; cp -R "$3" "$4"; }\n')
    stand_in.chmod(0o755)
    makefile = Path(__file__).parents[2] / "Makefile"
    make = [
        "make",
        "-f",
        makefile,
        "-o",
        ".venv/.core",
        "published",
        "BIN=bin",
        f"UPSTREAM={study}",
    ]
    published = tmp_path / "build/published-study"
    subprocess.run(make, cwd=tmp_path, check=True)
    label(published, "a,mouldy,Pat")
    subprocess.run(make, cwd=tmp_path, check=True)
    assert in_force(published)[0] == "mouldy"
    corpus = published / "cases.jsonl"
    corpus.write_text(corrected := corpus.read_text().replace("null", '"fresh"'))
    assert subprocess.run(make, cwd=tmp_path).returncode and corpus.read_text() == corrected
