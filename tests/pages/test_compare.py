"""The cases behind a gap, and text that is cut short."""

import pytest

from sitegen import api
from sitegen.report.formats import shorten
from sitegen.scoring.differences import agreement, edge
from sitegen.scoring.figures import score_study
from tests.scoring.support import answers, corpus, study


def test_the_cases_where_each_did_better_add_up_to_the_gap():
    results = {"a": answers("mmmfm", "mmffm"), "b": answers("mfmmm", "ffmff")}
    figures = score_study(study(corpus("mmmm?"), results))
    edges = [edge(figures.grid, *pair) for pair in ("ab", "ba")]
    assert [each.cases.tolist() for each in edges] == [[1, 1, 0, 0, 0], [0, 0, 1, 1, 0]]
    assert [each.gain for each in edges] == [3 / 8, 2 / 8]
    assert figures.standing.pair("a", "b").difference == 1 / 8
    assert agreement(figures.grid, "a", "b").value == pytest.approx(4 / 10)


def test_terra_and_jev_differ_on_36_published_cases(published):
    grid = score_study(api.load(published)).grid
    terra, jev = (next(id_ for id_ in grid.runs if name in id_) for name in ("terra", "jev"))
    assert (edge(grid, terra, jev).cases | edge(grid, jev, terra).cases).sum() == 36


@pytest.mark.parametrize(
    ("text", "short"),
    [("Ripe fruit in a wooden crate", "Ripe fruit in a…"), ("A " + "x" * 30, f"A {'x' * 17}…")],
)
def test_text_is_cut_between_words_where_it_can_be(text, short):
    assert shorten(text, 20) == short
