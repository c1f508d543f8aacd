"""Files that Inspect and promptfoo really wrote."""

import pytest

from tests.importers.support import everything_in, imported, labels


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("inspect", "inspect-eval"),
        ("inspect", "inspect-json"),
        ("promptfoo", "promptfoo/results-0.123.json"),
        ("promptfoo", "promptfoo/results-0.126.json"),
        ("promptfoo", "promptfoo/results-0.126.jsonl"),
    ],
)
def test_every_format_gives_the_same_answers(shared, tmp_path, kind, name):
    study, output = imported(kind, shared / "samples" / name, tmp_path / "s")
    alpha, beta = (study.answers_of[id_] for id_ in study.evaluators)
    label = labels(study)
    assert [sum(a.answer == label[a.case] for a in rows) for rows in (alpha, beta)] == [15, 13]
    assert [len(alpha), len(beta)] == [18, 18]
    assert [(a.case, a.pass_) for a in study.answers if a.error] == [("case-00004", 2)]
    given = {id_: {a.answer for a in beta if a.case == id_} - {None} for id_ in label}
    assert [id_ for id_, options in given.items() if len(options) > 1] == ["case-00003"]
    assert sum(a.probabilities is not None for a in study.answers) == 35
    assert ("Inspect reports 77.8% for beta" in output) == (kind == "inspect")
    for private in ("/home/dev", "Traceback", "truth.json"):
        assert private not in everything_in(tmp_path / "s")
