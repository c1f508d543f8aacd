"""`sitegen label`: a record that only grows."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sitegen
from sitegen.study.write import study_files, write_study
from tests.study.support import load, problems_in
from tests.support import files_in, make_study, read_jsonl, run, write_jsonl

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
    assert read_jsonl(study / "labels.jsonl") == [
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
    header = "case,label,current_label,comment"
    said = label(study, "a,,Fresh,", "b,,mouldy,", "c,,,Not sure", header=header).output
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
