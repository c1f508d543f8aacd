"""How the labelled cases were picked, and which belong together."""

import pytest

import sitegen
from tests.importers.support import imported

ROWS = "case,group,diff,expected,answer\na,g1,d1,ok,ok\nb,g1,d2,bad,ok\nc,,d2,bad,bad\n"


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "owl.csv").write_text(ROWS)
    return path


def test_labels_are_chosen_unless_the_import_is_told(table, tmp_path):
    study, said = imported("table", table, tmp_path / "a")
    assert study.settings.sample == "chosen"
    assert "no go-ahead alone; pass --sample random" in said
    study, said = imported("table", table, tmp_path / "b", "--sample", "random")
    assert study.settings.sample == "random"
    assert "as a random sample" in said
    assert sitegen.from_table(table, sample="random").settings.sample == "random"


@pytest.mark.parametrize(
    ("columns", "groups"),
    [
        ({}, ["g1", "g1", None]),
        ({"group": "diff"}, ["d1", "d2", "d2"]),
        ({"group": None}, [None] * 3),
    ],
)
def test_groups(table, columns, groups):
    assert [case.group for case in sitegen.from_table(table, columns=columns).cases] == groups


@pytest.mark.parametrize(
    ("first", "then", "mark"),
    [
        ("random", None, "chosen"),
        (None, "random", "random"),
        ("random", "random", None),
        (None, None, None),
    ],
)
def test_added_labels_keep_their_own_sampling(table, tmp_path, first, then, mark):
    imported("table", table, tmp_path / "s", *[f"--sample={first}"] * bool(first))
    table.write_text(ROWS + "d,,d3,ok,bad\ne,,d3,,bad\n")
    study, _ = imported("table", table, tmp_path / "s", "--add", *[f"--sample={then}"] * bool(then))
    assert [case.label_sample for case in study.cases] == [None, None, None, mark, None]
