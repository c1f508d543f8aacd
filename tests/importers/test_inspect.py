import json
import struct

import pytest

from sitegen.importers import inspect_log
from sitegen.importers.inspect_log import zipfile
from tests.importers.support import (
    answers,
    everything_in,
    imported,
    labels,
    refused,
    tally,
    told,
)

FRUIT = ["fresh", "bruised", "mouldy"]


def sample(id_, target, answer, epoch=1, choices=FRUIT, **more):
    return {
        "id": id_,
        "epoch": epoch,
        "input": f"Crate {id_}",
        "choices": choices,
        "target": target,
        "output": {"model": "owl-1", "completion": f"ANSWER: {answer or 'hm'}"},
        "scores": {"choice": {"value": "C" if answer == target else "I", "answer": answer}},
        **more,
    }


def header(model="zoo/owl", **spec):
    return {
        "status": "success",
        "eval": {"task": "ripe_fruit", "model": model, "model_args": {"key": "hush"}, **spec},
    }


def log(path, samples, **spec):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({**header(**spec), "samples": samples}))
    return path


def archive(path, members, method=zipfile.ZIP_ZSTANDARD):
    with zipfile.ZipFile(path, "w", method) as file:
        for name, value in members:
            file.writestr(name, value if isinstance(value, bytes) else json.dumps(value))
    return path


def test_a_letter_is_a_position_in_that_samples_choices(tmp_path):
    rows = [sample(7, "A", "C"), sample(7, "C", "C", epoch=2, choices=FRUIT[::-1])]
    study, _ = imported("inspect", log(tmp_path / "a.json", rows), tmp_path / "s")
    assert labels(study) == {"7": "fresh"}
    assert answers(study) == {("zoo/owl", "7", 1): "mouldy", ("zoo/owl", "7", 2): "fresh"}
    assert study.settings.title == "Ripe fruit"


def test_an_exam_keeps_letters_and_shows_the_choices(tmp_path):
    rows = [sample(n, "A", "B", choices=[f"{n}x", f"{n}y"]) for n in range(3)]
    rows += [sample(n, "B", "B", epoch=2, choices=[f"{n}y", f"{n}x"]) for n in range(3)]
    study, _ = imported("inspect", log(tmp_path / "a.json", rows), tmp_path / "s")
    assert study.question.names == ["A", "B"]
    assert study.cases[0].evidence == {"input": "Crate 0", "choices": {"A": "0x", "B": "0y"}}
    assert {(a.pass_, a.answer) for a in study.answers} == {(1, "B"), (2, "A")}


def test_errors_and_unparseable_output_are_unanswered(tmp_path):
    error = {"message": "No /home/me/x.py, sk-abcdefgh1234", "traceback": "File /home/me/y.py"}
    rows = [sample(1, "A", "A"), sample(2, "B", ""), sample(3, "C", "", scores={}, error=error)]
    source = log(tmp_path / "a.json", rows)
    study, output = imported("inspect", source, tmp_path / "s")
    assert [(a.answer, a.raw, a.error) for a in study.answers] == [
        ("fresh", None, None),
        (None, "ANSWER: hm", "The output matched no option."),
        (None, None, "No [path], [key]"),
    ]
    assert "Inspect drops errors from its accuracy" in output
    assert "hush" not in everything_in(tmp_path / "s")


def test_messages_attachments_usage_and_tags(tmp_path):
    usage = {"input_tokens": 5, "input_tokens_cache_read": 90, "output_tokens": 2}
    row = sample(
        1,
        "A",
        "A",
        input=[
            {"role": "system", "content": "attachment://k"},
            {"role": "user", "content": [{"type": "image", "image": "/home/me/a.png"}]},
        ],
        attachments={"k": "Look closely."},
        model_usage={"zoo/owl": usage, "zoo/judge": {"input_tokens": 1000}},
        metadata={"farm": "north", "api_key": "hush", "file": "/home/me/a", "x": float("nan")},
        total_time=1.5,
    )
    study, _ = imported("inspect", log(tmp_path / "a.json", [row]), tmp_path / "s", "--tag=farm")
    assert [each["content"] for each in study.cases[0].evidence["messages"]] == [
        "Look closely.",
        "[image]",
    ]
    assert study.cases[0].tags == {"farm": "north"}
    [answer] = study.answers
    assert (answer.input_tokens, answer.cached_tokens, answer.wall_ms) == (95, 90, 1500)


def test_a_model_named_by_its_path(tmp_path):
    source = log(tmp_path / "a.json", [sample(1, "A", "A")], model="hf//home/me/models/owl-7b")
    assert list(imported("inspect", source, tmp_path / "s")[0].evaluators) == ["owl-7b"]


def test_scorers(tmp_path):
    scores = {"length": {"value": 3}, "choice": {"value": "C", "answer": "A"}}
    source = log(tmp_path / "a.json", [sample(1, "A", "A", scores=scores)])
    assert imported("inspect", source, tmp_path / "s")[0].answers[0].answer == "fresh"
    log(source, [sample(1, "A", "A", scores=scores | {"other": {"answer": "B"}})])
    assert "--scorer" in refused("inspect", source, tmp_path / "t")
    study, _ = imported("inspect", source, tmp_path / "t", "--scorer", "other")
    assert study.answers[0].answer == "bruised"


def test_a_folder_of_tasks_retries_and_gaps(tmp_path):
    both, logs = [sample(1, "A", "A"), sample(2, "B", "B")], tmp_path / "logs"
    log(logs / "first.json", both[:1], task_id="t1", created="1")
    log(logs / "retry.json", both, task_id="t1", created="2")
    log(logs / "wren.json", both[:1], model="zoo/wren")
    log(logs / "other.json", both, task="sums")
    (logs / "logs.json").write_text("{}")
    assert "'ripe_fruit', 'sums'" in refused("inspect", logs, tmp_path / "s")
    flags = ("--task", "ripe_fruit", "--candidate", "wren")
    study, output = imported("inspect", logs, tmp_path / "s", *flags)
    assert tally(study) == {"zoo/owl": (2, 2), "zoo/wren": (1, 1)}
    assert study.settings.switch.incumbent == "zoo/owl"
    assert "Skipped 'first.json'" in output


def test_two_runs_of_a_model_stay_apart_and_two_corpora_never_merge(tmp_path):
    logs = tmp_path / "logs"
    log(logs / "a.json", [sample(1, "A", "A")], task_id="a", created="1")
    log(logs / "b.json", [sample(1, "A", "B")], task_id="b", created="2")
    study, _ = imported("inspect", logs, tmp_path / "s")
    assert answers(study)["zoo/owl (run 2)", "1", 1] == "bruised"
    log(logs / "b.json", [sample(1, "A", "B", input="Another crate")], task_id="b")
    assert "case '1' has other evidence" in refused("inspect", logs, tmp_path / "t")


def test_free_form_answers(tmp_path):
    rows = [sample(n, str(n * n), str(n * n), choices=None) for n in range(40)]
    assert "free-form" in refused("inspect", log(tmp_path / "a.json", rows), tmp_path / "s")


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_in_an_unfinished_archive_the_last_member_of_a_name_wins(tmp_path, method):
    members = [
        ("_journal/start.json", {"eval": header()["eval"]}),
        ("samples/1_epoch_1.json", sample(1, "A", "B")),
        ("samples/1_epoch_1.json", sample(1, "A", "C")),
    ]
    study, output = imported(
        "inspect", archive(tmp_path / "a.eval", members, method), tmp_path / "s"
    )
    assert [a.answer for a in study.answers] == ["mouldy"]
    assert "did not finish" in output


def test_an_archive_that_expands_hugely(tmp_path, monkeypatch):
    monkeypatch.setattr(inspect_log, "_MAX_MEMBER_BYTES", 2**20)
    members = [("header.json", header()), ("samples/1.json", b" " * 2**21)]
    source = archive(tmp_path / "a.eval", members)
    assert "expands to more than 1 MB" in refused("inspect", source, tmp_path / "s")
    source.write_bytes(source.read_bytes().replace(*(struct.pack("<I", n) for n in (2**21, 9))))
    assert "not a readable .eval archive" in refused("inspect", source, tmp_path / "s")


def call(seconds, said, *prompt, model="zoo/owl", at=0):
    output = {"completion": said, "time": seconds, "usage": {"input_tokens": 7, "output_tokens": 1}}
    turns = [{"role": "user", "content": p} if isinstance(p, str) else p for p in prompt]
    return event(at, event="model", model=model, input=turns, output=output)


def event(at, **fields):
    return {"event": "span_begin", "timestamp": f"2026-03-04T10:00:{at:02}+00:00", **fields}


def plain(id_, target, said, **more):
    return {
        "id": id_,
        "input": f"Crate {id_}",
        "target": target,
        "output": {"completion": said},
        **more,
    }


def test_evidence_time_and_tokens_are_the_solvers_own(tmp_path):
    look = {
        "role": "assistant",
        "content": "Fresh, I think",
        "tool_calls": [{"function": "open", "arguments": {"lid": 1}}],
    }
    seen = {"role": "tool", "function": "open", "content": "Grey fur"}
    events = [
        event(0, type="init"),
        event(10, type="solvers"),
        call(0.25, "", "Crate 1, from the north"),
        call(0.5, "mouldy", "Crate 1, from the north", look, seen, at=12),
        event(13, type="scorer", name="judge"),
        call(9, "GRADE: C", "Is mouldy right?", at=40),
    ]
    rows = [plain(1, "mouldy", "mouldy", events=events, total_time=40), plain(2, "fresh", "fresh")]
    rows[0] |= {
        "metadata": {"owner": "pat@zoo.example"},
        "model_usage": {"zoo/owl": {"input_tokens": 21}},
    }
    source = log(tmp_path / "a.json", rows, created="2026-03-04T10:00:00")
    study, output = imported("inspect", source, tmp_path / "s")
    assert study.cases[0].evidence["messages"] == [
        {"role": "user", "content": "Crate 1, from the north"},
        look | {"content": ""},
        seen,
    ]
    first = study.answers[0]
    assert (first.model_ms, first.wall_ms, first.input_tokens) == (750, 2000, 14)
    assert str(study.evaluators["zoo/owl"].date) == "2026-03-04"
    assert "metadata.owner" in output and "pat@" not in output + everything_in(tmp_path / "s")


def test_pooled_messages_are_the_evidence_and_other_inserted_text_is_another_case(tmp_path):
    def row(text):
        pool = {"messages": [{"role": "user", "content": "attachment://k"}]}
        more = {
            "events_data": pool,
            "attachments": {"k": f"Judge: {text}"},
            "metadata": {"t": text},
        }
        return sample(
            1, "a", "a", choices=None, events=[call(1, "a") | {"input_refs": [[0, 1]]}], **more
        )

    log(tmp_path / "logs/a.json", [row("Furry"), plain(2, "b", "b")])
    assert (
        imported("inspect", tmp_path / "logs", tmp_path / "s")[0].cases[0].evidence
        == "Judge: Furry"
    )
    log(tmp_path / "logs/b.json", [row("Firm")], model="zoo/wren")
    assert "other evidence" in refused("inspect", tmp_path / "logs", tmp_path / "t")


def test_cancelled_invalidated_and_crashed_samples_are_missing(tmp_path):
    crash = {"error": {"message": "KeyError"}, "events": [event(0, type="scorers")]}
    rows = [
        plain(1, "a", "a"),
        plain(2, "b", "a", invalidation={"reason": "broken"}),
        plain(3, "b", "", error={"message": "CancelledError('Cancelled via cancel scope')"}),
        plain(4, "b", "b", **crash),
    ]
    study, output = imported("inspect", log(tmp_path / "a.json", rows), tmp_path / "s")
    assert (tally(study), len(study.cases)) == ({"zoo/owl": (1, 1)}, 4)
    assert all(why in output for why in ("invalidated", "cancelled", "scorer crashed"))


@pytest.mark.parametrize("form", ["Well, not unclear. So: {}", '```json\n{{"state": "{}"}}\n```'])
def test_an_answer_amid_other_text(tmp_path, form):
    pairs = [("fresh", "fresh"), ("mouldy", "fresh"), ("mouldy", "mouldy"), ("fresh", "fresh")]
    rows = [plain(n, want, form.format(got)) for n, (want, got) in enumerate(pairs)]
    flag = "--column=answer=output.state" if "json" in form else r"--extract=: (\w+)"
    study, _ = told("inspect", log(tmp_path / "a.json", rows), tmp_path / "s", flag)
    assert tally(study) == {"zoo/owl": (3, 4)}


def graded(n, value, human, epoch=1, reply="It is a pear", asked="Crate {n}: Pear {n}? {reply}"):
    score = {
        "value": value,
        "answer": reply,
        "explanation": f"So: {value}",
        "metadata": {"grading": []},
    }
    prompt = asked.format(n=n, reply=reply)
    events = [event(0, type="scorer", name="qa"), call(2, "", prompt, model="zoo/wren", at=3)]
    more = {"scores": {"qa": score}, "metadata": {"human": human}, "events": events, "epoch": epoch}
    return plain(n, f"Pear {n}", reply, **more)


def test_a_scorer_as_the_evaluator(tmp_path):
    rows = [graded(n, "CI"[n % 2], "CI"[n % 4 == 1]) for n in range(8)]
    rows[0]["scores"]["qa"] |= {"value": "I", "history": [{"value": "C", "explanation": "So: C"}]}
    study, message = told(
        "inspect",
        log(tmp_path / "a.json", rows),
        tmp_path / "s",
        "--grader=qa",
        "--column=expected=metadata.human",
    )
    assert "add --grader qa." in message and "metadata.human" in message
    assert tally(study) == {"qa": (6, 8)}
    assert study.cases[0].evidence == {
        "question": "Crate 0",
        "reference": "Pear 0",
        "reply": "It is a pear",
    }
    first = study.answers[0]
    assert (first.rationale, first.model, first.model_ms) == ("So: C", "zoo/wren", 2000)


@pytest.mark.parametrize(
    ("asked", "evidence"),
    [
        ("Is this polite? {reply}", {"reply": "Pear 0 is ripe"}),
        ("Crate {n}. Is this polite? {reply:.4}", {"input": "Crate 0. Is this polite? Pear"}),
    ],
)
def test_evidence_is_only_what_the_scorer_was_shown(tmp_path, asked, evidence):
    rows = [graded(n, "CI"[n], "CI"[n], reply="Pear 0 is ripe", asked=asked) for n in range(2)]
    rows += [graded(2, "C", "C") | {"scores": {}, "events": []}]
    flags = "--grader=qa", "--column=expected=metadata.human"
    study, _ = imported("inspect", log(tmp_path / "a.json", rows), tmp_path / "s", *flags)
    assert (study.cases[0].evidence, study.cases[2].evidence) == (evidence, None)


def test_a_scorer_that_judges_metadata_with_no_solver(tmp_path):
    def row(n, label):
        asked = call(1, "", f"Is 'Pear {n}' correct or incorrect?", model="zoo/wren")
        more = {
            "metadata": {"text": f"Pear {n}", "human": label},
            "scores": {"qa": {"value": label}},
        }
        return plain(n, label, "", events=[event(0, type="scorer", name="qa"), asked], **more)

    source = log(tmp_path / "a.json", [row(1, "correct"), row(2, "incorrect")])
    study, _ = told("inspect", source, tmp_path / "s", "--grader=qa")
    assert tally(study) == {"qa": (2, 2)}
    assert study.cases[1].evidence == {"text": "Pear 2"}


def test_each_reply_is_a_case_and_a_target_that_is_a_verdict_is_the_label(tmp_path):
    rows = [graded(1, "C", ""), graded(1, "C", "", 2), graded(1, "I", "", 3, "A plum")]
    rows += [graded(2, "I", "") | {"target": "I"}, graded(3, "C", "") | {"scores": {}}]
    source = log(tmp_path / "a.json", [row | {"target": "C"} for row in rows])
    study, _ = imported("inspect", source, tmp_path / "s", "--grader", "qa")
    assert sorted(key[1:] for key in answers(study)) == [
        ("1 #1", 1),
        ("1 #1", 2),
        ("1 #2", 1),
        ("2", 1),
    ]
    assert "reference" not in study.cases[0].evidence and set(labels(study).values()) == {"C"}


def test_a_value_of_the_wrong_type_is_refused_with_its_place(tmp_path):
    rows = [sample(1, "A", "A"), sample(2, "A", "A", output={"usage": {"input_tokens": "many"}})]
    said = refused("inspect", log(tmp_path / "a.json", rows), tmp_path / "s")
    assert "a.json:2: this is not an Inspect sample (output.usage.input_tokens: " in said


def test_a_cached_call_has_no_time_or_tokens_and_arguments_may_be_attachments(tmp_path):
    look = {"role": "assistant", "tool_calls": [{"arguments": {"lid": "attachment://k"}}]}
    events = [call(1, "a", "Crate 1", look) | {"cache": "read"}]
    rows = [plain(1, "a", "a", events=events, total_time=1, attachments={"k": "Tin"})]
    source = log(tmp_path / "a.json", [*rows, plain(2, "b", "b")])
    study, _ = imported("inspect", source, tmp_path / "s")
    assert study.cases[0].evidence["messages"][1]["tool_calls"][0]["arguments"] == {"lid": "Tin"}
    assert (study.answers[0].wall_ms, study.answers[0].input_tokens) == (None, None)


@pytest.mark.parametrize("reason", ["excluded", "scoring_failed"])
def test_a_score_that_inspect_sets_aside_is_missing(tmp_path, reason):
    aside = {"scores": {"match": {"value": float("nan"), "answer": "fresh", "reason": reason}}}
    rows = [plain(1, "fresh", "fresh"), plain(2, "mouldy", "fresh", **aside)]
    study, said = imported("inspect", log(tmp_path / "a.json", rows), tmp_path / "s")
    assert tally(study) == {"zoo/owl": (1, 1)} and "as missing and not wrong" in said


def test_shards_are_one_run(tmp_path):
    for n, label in enumerate(["fresh", "mouldy"]):
        (shard := tmp_path / f"logs/run.shards/{n}").mkdir(parents=True)
        log(shard / f"{n}.json", [plain(n, label, "fresh")])
    assert tally(imported("inspect", tmp_path / "logs", tmp_path / "s")[0]) == {"zoo/owl": (1, 2)}
