import json
import random

import pytest

from tests.importers.support import (
    answers,
    everything_in,
    imported,
    labels,
    refused,
    tally,
    told,
)
from tests.support import write_jsonl

CHAT = [{"role": "system", "content": "Look."}, {"role": "user", "content": "Firm."}]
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
    assert (study.cases[0].evidence, study.cases[0].tags) == ("Firm.", {})
    assert study.question.instructions == "Is this fruit fresh or mouldy?"
    assert {a.cost_usd for a in study.answers} == {None}
    assert "vars.farm" in output
    assert "hush" not in everything_in(tmp_path / "s")


def test_a_test_listed_twice_is_one_case(tmp_path):
    rows = [row | {"repeatGroupId": f"g{n}", "repeatIndex": 0} for n, row in enumerate(ROWS[:3])]
    study, _ = imported("promptfoo", save(tmp_path / "r.json", rows), tmp_path / "s", "--tag=farm")
    assert [key[1:] for key in answers(study)] == [("test-1", 1), ("test-2", 1), ("test-1", 2)]
    assert study.cases[0].tags == {"farm": "north"}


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


def test_two_files_with_different_prompts_are_two_evaluators(tmp_path):
    (tmp_path / "runs").mkdir()
    save(tmp_path / "runs/a.json", ROWS)
    save(tmp_path / "runs/b.json", [row | {"prompt": {"label": "Judge {{crate}}"}} for row in ROWS])
    study, _ = imported("promptfoo", tmp_path / "runs", tmp_path / "s")
    assert tally(study) == {"zoo:owl (prompt 1)": (2, 4), "zoo:owl (prompt 2)": (2, 4)}


def test_errors_cached_answers_and_broken_distributions(tmp_path):
    failed = {"failureReason": 2, "error": "Down\n    at ask (/home/me/a.js:1)", "response": None}
    response = {"output": "fresh", "cached": True, "metadata": {"probabilities": {"fresh": 7}}}
    rows = [ROWS[0] | {"response": response, "latencyMs": 0}, ROWS[2] | failed]
    source = save(tmp_path / "r.json", rows)
    assert "--column probabilities=" in refused("promptfoo", source, tmp_path / "s")
    study, output = imported("promptfoo", source, tmp_path / "s", "--column=probabilities=")
    assert [(a.answer, a.error, a.wall_ms, a.probabilities) for a in study.answers] == [
        ("fresh", None, None, None),
        (None, "Down", None, None),
    ]
    assert "1 answer came from promptfoo's cache" in output


def test_tasks_without_fixed_options(tmp_path):
    source = save(tmp_path / "r.json", [row | {"response": {"output": "Hm"}} for row in ROWS])
    assert "said 'Hm', and the options are" in refused("promptfoo", source, tmp_path / "s")


@pytest.mark.parametrize(
    ("label", "raw", "crate", "evidence"),
    [
        ("strict", "LOOK: FIRM.", "Firm.", "LOOK: FIRM."),
        ("Look: {{ crate | first }}", "Look: F", "Firm.", "Look: F"),
        ("Look: {{crate}}!", "Look: Its text!", "file://crates/1.txt", "Its text"),
        ("{{crate}} {{token}}", "Firm. ripe", "Firm.", {"crate": "Firm.", "token": "ripe"}),
        ("chat", json.dumps(CHAT), "Firm.", {"messages": CHAT}),
    ],
)
def test_evidence_is_what_the_prompt_held(tmp_path, label, raw, crate, evidence):
    row = result(0, crate, "fresh", "fresh", prompt={"label": label, "raw": raw})
    row["testCase"]["vars"]["token"] = "ripe"
    study, _ = imported("promptfoo", save(tmp_path / "r.json", [row, ROWS[2]]), tmp_path / "s")
    assert study.cases[0].evidence == evidence
    assert "north" not in everything_in(tmp_path / "s")


def test_an_assertion_that_threw_spoils_no_answer_and_json_output_can_be_reached(tmp_path):
    rows = [row | {"response": {"output": {"state": "fresh"}}} for row in ROWS]
    rows[0] |= {"failureReason": 2, "error": "No key is set"}
    source = save(tmp_path / "r.json", rows)
    study, _ = imported("promptfoo", source, tmp_path / "s", "--column=answer=output.state")
    assert tally(study) == {"zoo:owl": (2, 4)}


def rated(n, human, *verdicts, **more):
    checks = [{"type": "llm-rubric", "value": f"Rule {k}"} for k in range(len(verdicts))]
    parts = [
        {"assertion": c, "pass": v, "reason": "Why", **more}
        for c, v in zip(checks, verdicts, strict=True)
    ]
    parts.append({"assertion": {"type": "human"}, "pass": human})
    test = {"vars": {"crate": f"Crate {n}"}, "assert": checks}
    return result(n, "", "", f"Reply {n}", testCase=test, gradingResult={"componentResults": parts})


def test_an_assertion_against_the_human_rating(tmp_path):
    rows = [rated(n, n % 2 == 0, n % 2 == 0) for n in range(6)]
    rows += [rated(6, False, True, False), rated(7, False, True)]
    rows += [rated(8, True, False, reason="fetch failed", metadata={"graderError": True})]
    study, message = told(
        "promptfoo", save(tmp_path / "r.json", rows), tmp_path / "s", "--grader=llm-rubric"
    )
    assert "add --grader llm-rubric." in message
    assert tally(study) == {"llm-rubric": (7, 8)}
    assert study.cases[6].evidence == {"output": "Reply 6", "criterion": "Rule 0\n\nRule 1"}
    assert study.answers[0].rationale == "Why"


@pytest.mark.parametrize(
    ("prompt", "shown"),
    [
        ("Grade: Reply  0", {"output": "Reply 0"}),
        (json.dumps([{"role": "user", "content": "Grade: Rep"}]), {"input": "Grade: Rep"}),
        (None, {}),
    ],
)
def test_an_output_that_was_cut_for_the_grader_is_not_published(tmp_path, prompt, shown):
    rows = [rated(n, n == 0, True, metadata={"renderedGradingPrompt": prompt}) for n in range(2)]
    for row in rows:
        row["testCase"]["assert"][0]["transform"] = "output.slice(0, 3)"
    source = save(tmp_path / "r.json", rows)
    study, _ = imported("promptfoo", source, tmp_path / "s", "--grader=llm-rubric")
    assert study.cases[0].evidence == shown | {"criterion": "Rule 0"}


@pytest.mark.parametrize(
    ("reason", "asked"), [("Could not extract JSON from llm-rubric response", 3), ("No output", 2)]
)
def test_an_unreadable_verdict_is_wrong_even_if_it_names_no_assertion(tmp_path, reason, asked):
    rows = [rated(0, True, True), rated(1, False, False), rated(2, False, False)]
    rows[2]["gradingResult"]["componentResults"][0] = {"pass": False, "reason": reason}
    source = save(tmp_path / "r.json", rows)
    study, _ = imported("promptfoo", source, tmp_path / "s", "--grader=llm-rubric")
    assert tally(study) == {"llm-rubric": (2, asked)}


def test_a_graders_unreadable_reply_is_wrong_in_any_words(tmp_path):
    odd = rated(2, True, False, reason="Nothing to be made of it", metadata={"graderError": True})
    source = save(tmp_path / "r.json", [rated(0, True, True), rated(1, False, False), odd])
    study, _ = imported("promptfoo", source, tmp_path / "s", "--grader=llm-rubric")
    assert tally(study) == {"llm-rubric": (2, 3)}


def test_two_files_are_two_graders_or_repeats_as_told(tmp_path):
    def files(*providers):
        for n, provider in enumerate(providers):
            rows = [rated(0, True, True), rated(1, False, bool(n))]
            for row in rows:
                row["testCase"]["options"] = {"provider": provider}
            save(tmp_path / f"{n}.json", rows)
        return "promptfoo", tmp_path, tmp_path / "s", "--grader=llm-rubric"

    assert "--repeats" in refused(*files(None, None))
    study, _ = imported(*files("file:///a/judge.py", {"id": "file:///b/judge.py"}))
    assert sorted(tally(study).values()) == [(1, 2), (2, 2)]


def test_a_typesafe_grader_keeps_its_probability(tmp_path):
    rows = [
        rated(n, p > 0.5, p > 0.5, metadata={"typesafe": {"answer": {"type": "noul", "noul": p}}})
        for n, p in enumerate([0.9, 0.2])
    ]
    source = save(tmp_path / "r.json", rows)
    study, _ = imported("promptfoo", source, tmp_path / "s", "--grader=llm-rubric")
    assert (study.question.names, [a.probability for a in study.answers]) == (
        ["pass", "fail"],
        [0.9, 0.2],
    )
