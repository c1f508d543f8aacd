import json
import random

import pytest

from tests.importers.support import answers, everything_in, imported, labels, refused
from tests.support import write_jsonl

PROMPT = "Is this fruit fresh or mouldy?\n\n{{ crate }}"


def result(index, crate, want, output, **more):
    variables = {"crate": crate, "want": want, "farm": "north", "apiKey": "hush"}
    return {
        "provider": {"id": "zoo:owl", "config": {"apiKey": "hush"}},
        "prompt": {"label": PROMPT},
        "promptIdx": 0,
        "testIdx": index,
        "testCase": {"vars": variables, "assert": [{"type": "equals", "value": "{{want}}"}]},
        "response": {"output": output},
        "success": output == want,
        "failureReason": int(output != want),
        "error": None if output == want else "Expected output to equal",
        "cost": 0,
        **more,
    }


ROWS = [
    result(0, "Firm.", "fresh", "fresh"),
    result(1, "Firm.", "fresh", "mouldy"),
    result(2, "Furry.", "mouldy", "Mouldy."),
    result(3, "Furry.", "mouldy", "I cannot say"),
]


def save(path, rows):
    path.write_text(json.dumps({"results": {"version": 3, "results": rows}}))
    return path


@pytest.mark.parametrize("seed", range(3))
def test_repeats_without_repeat_fields_in_any_order(tmp_path, seed):
    write_jsonl(source := tmp_path / "r.jsonl", random.Random(seed).sample(ROWS, 4))
    study, output = imported("promptfoo", source, tmp_path / "s")
    assert labels(study) == {"test-1": "fresh", "test-2": "mouldy"}
    assert {key[1:]: value for key, value in answers(study).items()} == {
        ("test-1", 1): "fresh",
        ("test-1", 2): "mouldy",
        ("test-2", 1): "mouldy",
        ("test-2", 2): None,
    }
    assert answers(study, "raw")["zoo:owl", "test-2", 2] == "I cannot say"
    assert (study.cases[0].evidence, study.cases[0].tags) == ("Firm.", {"farm": "north"})
    assert study.question.instructions == "Is this fruit fresh or mouldy?"
    assert {a.cost_usd for a in study.answers} == {None}
    assert "25.0% for zoo:owl, against 50.0% here: it fails 1 answer" in output
    assert "hush" not in everything_in(tmp_path / "s")


def test_repeat_fields_keep_identical_tests_apart(tmp_path):
    rows = [row | {"repeatGroupId": f"g{n}", "repeatIndex": 0} for n, row in enumerate(ROWS)]
    study, _ = imported("promptfoo", save(tmp_path / "r.json", rows), tmp_path / "s")
    assert (len(study.cases), {a.pass_ for a in study.answers}) == (4, {1})


def test_each_prompt_and_provider_is_an_evaluator_named_without_its_path(tmp_path):
    columns = [
        {},
        {"promptIdx": 1, "prompt": {"label": "Judge {{crate}}"}},
        {"promptIdx": 2, "provider": {"id": "file:///home/me/wren.py"}},
        {"promptIdx": 3, "provider": {"id": "https://zoo.example/v1?key=hush"}},
    ]
    rows = [row | column for row in ROWS for column in columns]
    study, _ = imported("promptfoo", save(tmp_path / "r.json", rows), tmp_path / "s")
    names = {"zoo:owl (prompt 1)", "zoo:owl (prompt 2)", "wren.py", "HTTP provider"}
    assert set(study.evaluators) == names


def test_errors_cached_answers_and_broken_distributions(tmp_path):
    failed = {"failureReason": 2, "error": "Down\n    at ask (/home/me/a.js:1)", "response": None}
    response = {"output": "fresh", "cached": True, "metadata": {"probabilities": {"fresh": 7}}}
    rows = [ROWS[0] | {"response": response, "latencyMs": 0}, ROWS[2] | failed]
    study, output = imported("promptfoo", save(tmp_path / "r.json", rows), tmp_path / "s")
    assert [(a.answer, a.error, a.wall_ms, a.probabilities) for a in study.answers] == [
        ("fresh", None, None, None),
        (None, "Down", None, None),
    ]
    assert "1 answer came from promptfoo's cache" in output
    assert "Left out the probabilities of 1 answer" in output


def test_tasks_without_fixed_options(tmp_path):
    rubric = {"vars": {"crate": "x"}, "assert": [{"type": "llm-rubric", "value": "Is kind"}]}
    source = save(tmp_path / "r.json", [ROWS[0] | {"testCase": rubric}])
    assert "no test has an expected value" in refused("promptfoo", source, tmp_path / "s")
    save(source, [row | {"response": {"output": "Well, it depends"}} for row in ROWS])
    assert "free-form" in refused("promptfoo", source, tmp_path / "s")
