import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sitegen.importers import labels as module
from sitegen.study.load import read_study
from sitegen.study.lock import freeze
from tests.importers.support import labels, loaded
from tests.support import make_study, run

JSONL = '{"id": "007", "expected": null, "mine": 1}\r\n\r\n{ "id":"b",  "expected":"fresh"}\r\n'
CSV = 'Crates\r\nID;mine;Expected\r\n007;"é;\nx";\r\n\r\n"b"; 1,0 ;fresh'


def frozen(folder, name="cases.jsonl", data=JSONL.encode()):  # noqa: B008
    make_study(folder, [])
    (folder / "cases.jsonl").unlink()
    (folder / name).write_bytes(data)
    freeze(read_study(folder, []), folder)
    return folder


def label(folder, *rows):
    queue = folder.parent / "queue.csv"
    queue.write_text("\n".join(["case;label;current_label;why", *rows]), encoding="utf-8-sig")
    return run("label", queue, folder)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "encoding", "before", "after"),
    [
        ("cases.jsonl", "utf-8", JSONL, JSONL.replace("null", '"mouldy"')),
        ("cases.jsonl", "utf-16", JSONL, JSONL.replace("null", '"mouldy"')),
        *(
            ("cases.csv", encoding, CSV, CSV.replace('x";', 'x";mouldy'))
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "windows-1252")
        ),
    ],
)
def test_only_the_label_changes(tmp_path, name, encoding, before, after):
    study = frozen(tmp_path / "s", name, before.encode(encoding))
    result = label(study, "007; Mouldy ;;x", "b;;fresh;x")
    assert "'007': no label -> mouldy\nChanged 1 label" in result.output
    assert (study / name).read_bytes() == after.encode(encoding)
    assert labels(loaded(study)) == {"007": "mouldy", "b": "fresh"}
    assert "1 label confirmed.\nNo label changed" in label(study, "007;mouldy").output


def test_a_label_typed_into_current_label_is_reported(tmp_path):
    before = files(study := frozen(tmp_path / "s"))
    assert "nothing changed" in label(study, "007;;", "b;;Fresh", "Total;;2").output
    said = label(study, "007;;mouldy", "b;;mouldy").output
    assert "for '007', 'b', current_label differs" in said and "nothing changed" not in said
    assert files(study) == before
    assert "for 'b', current_label differs" in label(study, "007;fresh", "b;;mouldy").output


def test_json_and_parquet_keep_their_other_columns(tmp_path):
    rows = [{"id": "a", "expected": None, "mine": 1.5}, {"id": "b", "expected": None, "mine": 2.0}]
    after = [rows[0], rows[1] | {"expected": "fresh"}]
    study = frozen(tmp_path / "j", "cases.json", json.dumps({"rows": rows}, indent=2).encode())
    label(study, "b;fresh")
    assert (study / "cases.json").read_text() == json.dumps({"rows": after}, indent=2)
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "t")
    study = frozen(tmp_path / "p", "cases.parquet", (tmp_path / "t").read_bytes())
    label(study, "b;fresh")
    assert pq.read_table(study / "cases.parquet").to_pylist() == after
    assert labels(loaded(study)) == {"a": None, "b": "fresh"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b;ripe", "queue.csv:3: label is 'ripe', which is not an option"),
        ("c;fresh", "queue.csv:3: case 'c' is not in the corpus"),
        ("007;fresh", "has the label 'mouldy' on line 2"),
    ],
)
def test_one_bad_row_stops_them_all(tmp_path, row, message):
    before = files(study := frozen(tmp_path / "s"))
    result = label(study, "007;mouldy", row)
    assert (result.exit_code, files(study)) == (1, before)
    assert message in result.output


@pytest.mark.parametrize("edit", ['"bruised"', '"fresh", "evidence": "new"'])
def test_other_changes_to_a_frozen_corpus_are_not_accepted(tmp_path, edit):
    study = frozen(tmp_path / "s")
    (study / "cases.jsonl").write_text(JSONL.replace('"fresh"', edit))
    before = files(study)
    assert "case 'b' has" in label(study, "007;mouldy").output
    assert files(study) == before


def test_a_second_run_finishes_one_that_was_killed_before_the_lock(tmp_path):
    study = frozen(tmp_path / "s")
    (study / "cases.jsonl").write_text(JSONL.replace("null", '"mouldy"'))
    label(study, "007;mouldy")
    assert labels(loaded(study))["007"] == "mouldy"


def test_a_lock_that_cannot_be_written_restores_the_corpus(tmp_path, monkeypatch):
    before, write = files(study := frozen(tmp_path / "s")), module.replace_file

    def full(path, data):
        if path.name == "study.lock":
            raise OSError(28, "No space left on device")
        write(path, data)

    monkeypatch.setattr(module, "replace_file", full)
    assert (label(study, "007;mouldy").exit_code, files(study)) == (1, before)


def test_zeros_that_a_spreadsheet_dropped(tmp_path):
    label(study := frozen(tmp_path / "s"), "7;mouldy")
    assert labels(loaded(study))["007"] == "mouldy"
    study = frozen(tmp_path / "t", data=JSONL.replace('"b"', '"7"').encode())
    assert "could be '7' or '007'" in label(study, "7;mouldy").output


def test_a_note_that_explained_the_old_label_is_pointed_out(tmp_path):
    cases = [{"id": id_, "expected": "fresh", "note": "Firm."} for id_ in "ab"]
    output = label(make_study(tmp_path / "s", cases), "a;mouldy;;", "b;fresh;;").output
    assert """still stands as "Why this label" for 'a'.""" in output


def test_a_number_is_no_label_for_named_levels(tmp_path):
    question = {"type": "score", "options": [{"name": "poor"}, {"name": "fair"}]}
    study = make_study(tmp_path / "s", [{"id": "a", "expected": None}], None, question)
    assert "'fair' counting from 0 and 'poor' from 1" in label(study, "a;1;;").output
    assert labels(loaded(study)) == {"a": None}
