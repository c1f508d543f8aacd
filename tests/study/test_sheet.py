"""The labelling sheet, out to a spreadsheet and back."""

import csv
import os
import shutil
import subprocess

import pytest

from sitegen.errors import StudyError
from sitegen.study.sheet import BROWSER_COLUMNS, read_sheet, sheet_rows
from tests.study.support import load, save
from tests.support import make_study, run

IDS = [
    *("1.1", "1.10", "7", "007", "1e5", "100000", "12345678901234567890", "12345678901234567891"),
    *("2027-01-02", "1/2", "MAR1", "true", "12:30", "50%", "=1+1", "-3", "é🍐", " t1", "t2"),
]
OPTIONS = ["mouldy", "bruised", "fresh"]


def study_of(folder, ids=IDS, evidence='Crate {} is "soft";\né, =2'):
    cases = [
        {"id": id_, "expected": None, "evidence": evidence.format(n)} for n, id_ in enumerate(ids)
    ]
    return load(make_study(folder / "s", cases))


def filled(study):
    header, *rows = sheet_rows(study, [(case, "unsure") for case in study.cases])
    return [
        dict(zip(header, r, strict=True)) | {"label": OPTIONS[n % 3]} for n, r in enumerate(rows)
    ]


def saved(folder, rows):
    save(folder / "q.csv", rows)
    return folder / "q.csv"


def labels_in(path, study):
    return [(each.case, each.label) for each in read_sheet(path, study).labels]


def test_a_row_holds_what_a_labeller_needs_and_nothing_that_sways(tmp_path):
    turns = [{"role": "user", "content": "Start" + "x" * 50_000}, {"role": "ai", "content": "End"}]
    evidence = {"criterion": "Is it polite?", "messages": turns}
    case = {
        "id": "a",
        "expected": "fresh",
        "evidence": evidence,
        "tags": {"t": "tone"},
        "note": "N",
    }
    switch = {"candidate": "owl", "incumbent": "fox", "by": "t"}
    answers = {"owl": [{"case": "a", "answer": "mouldy"}]}
    study = load(make_study(tmp_path, [case], answers, switch=switch))
    _, row = sheet_rows(study, [(study.cases[0], "spot check")], "https://zoo.example/s")
    *start, shown, sought, _ = row
    assert [*start, sought] == [
        *("a", "", "", "", "Is it polite?", "tone", "https://zoo.example/s/case/a.html#review"),
        *("mouldy | bruised | fresh | unclear", "spot check"),
    ]
    assert shown.startswith("user: Startx") and shown.endswith("x\n\nai: End")
    assert len(shown) < 32_767 and "20,020 characters cut" in shown
    assert labels_in(saved(tmp_path, filled(study)), study) == [("a", "mouldy")]


@pytest.mark.parametrize("browser", [False, True])
def test_every_label_survives_a_save_in_libreoffice(tmp_path, browser):
    if not shutil.which("localc") and not os.environ.get("CI"):
        pytest.skip("LibreOffice Calc is not installed")
    study = study_of(tmp_path)
    rows = filled(study)
    if browser:
        rows = [{c: r.get(c, "") for c in BROWSER_COLUMNS} for r in rows]
        rows = [row | {"date": "2027-01-02T15:04:05.678Z"} for row in rows]
    office = ["localc", "--headless", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    # Opened as Excel would, with quoted numbers and dates converted, and saved with semicolons.
    opened = "--infilter=CSV:44,34,76,1,,1033,false,true"
    target = "csv:Text - txt - csv (StarCalc):59,34,76"
    arguments = [opened, "--convert-to", target, "--outdir", tmp_path / "o", saved(tmp_path, rows)]
    subprocess.run([*office, *arguments], check=True, capture_output=True, timeout=120)
    with (tmp_path / "o/q.csv").open(encoding="utf-8-sig", newline="") as file:
        ids = [row["case"] for row in csv.DictReader(file, delimiter=";")]
    assert ids[:4] == ["1.1", "1.1", "7", "7"]
    assert labels_in(tmp_path / "o/q.csv", study) == [
        (i, OPTIONS[n % 3]) for n, i in enumerate(IDS)
    ]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"case": "t2"}, "names case 't2', but has the key of 't1'"),
        ({"case": "t9"}, "names case 't9'"),
        ({"key": "k000000000000"}, "fits no case"),
        ({"evidence": "Crate 1"}, "evidence is not that of case 't1'"),
    ],
)
def test_a_row_that_does_not_match_its_case_is_refused(tmp_path, edit, message):
    study = study_of(tmp_path, ["t1", "t2"], "Crate {}")
    with pytest.raises(StudyError, match=f"q.csv:2: .*{message}"):
        read_sheet(saved(tmp_path, [filled(study)[0] | edit]), study)


def test_a_key_shows_that_the_evidence_has_changed(tmp_path):
    [row] = filled(study_of(tmp_path, ["a"]))
    path = saved(tmp_path, [{name: row.get(name, "") for name in BROWSER_COLUMNS}])
    with pytest.raises(StudyError, match="have changed since it was made"):
        read_sheet(path, study_of(tmp_path, ["a"], "Other"))


def test_with_no_key_a_number_is_placed_by_its_evidence_or_refused(tmp_path):
    study = study_of(tmp_path, ["1.1", "1.10", "007"], "Crate {}")

    def cases(*rows):
        path = saved(tmp_path, [{"label": "fresh", **row} for row in rows])
        return [case for case, _ in labels_in(path, study)]

    assert cases({"case": "1.1", "evidence": "Crate 1"}) == ["1.10"]
    assert cases({"case": "1.1"}, {"case": "1.10"}) == ["1.1", "1.10"]
    assert cases({"case": "'1.1"}, {"case": "7"}) == ["1.1", "007"]
    with pytest.raises(StudyError, match=r"could be '1\.1' or '1\.10'"):
        cases({"case": "1.1"})


def test_a_mangled_id_on_an_older_sheet(shared, tmp_path):
    faults = shared / "faults/labels"
    assert run("import", "table", faults / "ids.csv", tmp_path / "s").exit_code == 0
    sheet = faults / "queue-with-mangled-id.csv"
    assert run("label", sheet, tmp_path / "s", "--by=Pat").exit_code == 0
    found = {case.id: case.expected for case in load(tmp_path / "s").cases}
    assert found == {"1.1": "ok", "1.2": "bad", "1.10": "bad"}
