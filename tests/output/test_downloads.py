import csv
import json
import tomllib
import zipfile

import pyarrow.parquet as pq
import pytest

import sitegen
from tests.marked import with_history
from tests.support import make_study, run

NAMES = [
    pytest.param(name, marks=pytest.mark.xdist_group(name))
    for name in ("plain", "noul", "score", "published", "checks", "triage")
]


@pytest.mark.parametrize("name", NAMES)
def test_the_zip_and_the_command_give_the_figures_of_the_site(sites, name, tmp_path):
    built = sites(name)
    summary = (built.site / "data/summary.json").read_text()
    zipfile.ZipFile(built.site / "data/study.zip").extractall(tmp_path)
    assert sitegen.score(tmp_path / "study") == json.loads(summary)
    assert run("score", built.study, "--json").stdout == summary


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("file", ["answers.csv", "answers.parquet"])
def test_the_tables_import_back_to_the_same_answers(sites, name, file, tmp_path):
    built = sites(name)
    result = run("import", "table", built.site / "data" / file, tmp_path / "again")
    assert result.exit_code == 0, result.output

    def answers(folder):
        return {
            (a.evaluator, a.case, a.pass_): (
                a.answer,
                a.error,
                a.probabilities,
                a.probability,
                a.model_ms,
            )
            for a in sitegen.load(folder).answers
        }

    assert answers(tmp_path / "again") == answers(built.study)


def test_unknown_columns_and_recorder_settings_are_never_published(tmp_path):
    cases = [{"id": "007", "expected": "fresh", "owner": "private-words"}]
    rows = [{"case": "007", "answer": "fresh", "rationale": "=1+1", "debug": "private-words"}]
    recorder = {"id": "ash", "adapter": "command", "command": ["private-words"]}
    study = make_study(tmp_path / "study", cases, {"ash": rows}, evaluators=[recorder])
    (study / "notes.txt").write_text("private-words")
    data = sitegen.build(study, tmp_path / "site").folder / "data"
    archive = zipfile.ZipFile(data / "study.zip")
    published = [path.read_bytes() for path in data.parent.rglob("*") if path.is_file()]
    for content in [*published, *map(archive.read, archive.namelist())]:
        assert b"private-words" not in content and str(tmp_path).encode() not in content
    assert tomllib.loads(archive.read("study/study.toml").decode())["evaluators"] == [{"id": "ash"}]
    (row,) = csv.DictReader((data / "answers.csv").read_text("utf-8-sig").splitlines())
    assert (row["case"], row["rationale"], row["model_ms"]) == ("007", "'=1+1", "")
    assert pq.read_table(data / "answers.parquet")["rationale"].to_pylist() == ["=1+1"]


@pytest.mark.xdist_group("plain")
def test_the_queue_holds_the_unsure_and_the_unlabelled_and_takes_labels_back(sites, tmp_path):
    built = sites("plain")
    threshold = sitegen.score(built.study)["switch"]["queue_rule"]["threshold"]
    unsure = {
        row["case"]
        for row in built.answers()
        if row["evaluator"] == "grader-0"
        and ("error" in row or row["probabilities"][row["answer"]] < threshold)
    }
    waiting = {case["id"] for case in built.cases() if case["expected"] is None}
    with (built.site / "data/queue.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["case"] for row in rows} >= unsure | waiting
    assert {row["case"] for row in rows if row["sought"] == "unsure"} <= unsure
    on_pages = [
        a.text
        for p in built.site.glob("queue*.html")
        for a in built.page(p).select("#list tbody a")
    ]
    assert on_pages == [row["case"] for row in rows]

    with (tmp_path / "queue.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"label": "Fresh" * (row["case"] in waiting)} for row in rows)
    zipfile.ZipFile(built.site / "data/study.zip").extractall(tmp_path)
    assert run("label", tmp_path / "queue.csv", tmp_path / "study", "--by=Pat").exit_code == 0
    summary = sitegen.score(tmp_path / "study")
    assert summary["labelled"] == summary["cases"] and summary["frozen"]


def test_a_long_table_holds_every_value_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr("sitegen.output.downloads._VALUES_A_CHUNK", 3)
    saved = {
        "confidence": [None, None, None, None, 0.1 + 0.2, 5e-324, -1.7e308, 2.0],
        "rationale": [None, 'a "b"\\\n\0c', "🍐", None, None, None, "null", "2027-01-02"],
        "input_tokens": [0, None, 10**12, 1, None, None, None, None],
    }
    cases = [{"id": f"c{n}", "expected": "fresh", "evidence": f"Crate {n}"} for n in range(8)]
    rows = [
        {"case": f"c{n}", "answer": "fresh", **{name: saved[name][n] for name in saved}}
        for n in range(8)
    ]
    sitegen.build(make_study(tmp_path / "study", cases, {"owl": rows}), tmp_path / "site")
    table = pq.read_table(tmp_path / "site/data/answers.parquet", columns=list(saved))
    assert table.to_pydict() == saved


def test_the_downloads_carry_every_run_variant_and_group(tmp_path):
    cases = [{"id": "a", "expected": "fresh", "group": "lot"}, {"id": "b", "expected": "fresh"}]
    rows = [{"case": id_, "answer": "fresh"} for id_ in "ba"]
    study = with_history(sitegen.load(make_study(tmp_path / "s", cases, {"owl": rows})))
    data = sitegen.build(study, tmp_path / "site").folder / "data"
    later = "2027-02-01 rubric 2"
    wanted = {
        "case": ["a", "b", "a", "b", "a"],
        "group": ["lot", None, "lot", None, "lot"],
        "run": [None, None, later, later, later],
        "variant": [None, None, None, None, "boast"],
    }
    assert pq.read_table(data / "answers.parquet", columns=list(wanted)).to_pydict() == wanted
    table = list(csv.DictReader((data / "answers.csv").read_text().splitlines()))
    assert {name: [row[name] or None for row in table] for name in wanted} == wanted
    zipfile.ZipFile(data / "study.zip").extractall(tmp_path)
    again = sitegen.load(tmp_path / "study")
    assert {a.slot for a in again.saved} == {a.slot for a in study.saved}
    assert again.cases == study.cases


@pytest.mark.xdist_group("reviewed")
def test_the_weights_give_the_accuracy_of_the_site(sites):
    data = sites("reviewed").site / "data"
    rows = pq.read_table(data / "answers.parquet").to_pylist()
    assert not any(row["weight"] for row in rows if row["expected"] is None)
    own = [row for row in rows if row["evaluator"] == "grader-0"]
    right = sum(row["weight"] for row in own if row["answer"] == row["expected"])
    shown = json.loads((data / "summary.json").read_text())["evaluators"]["grader-0"]["accuracy"]
    assert right / sum(row["weight"] for row in own) == pytest.approx(shown)
