import json
import struct

import pytest

from sitegen.importers import inspect_log
from sitegen.importers.inspect_log import zipfile
from tests.importers.support import answers, everything_in, imported, labels, refused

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


def header(model="zoo/owl", accuracy=None, **spec):
    totals = [{"name": "choice", "metrics": {"accuracy": {"value": accuracy}}}]
    return {
        "status": "success",
        "eval": {"task": "ripe_fruit", "model": model, "model_args": {"key": "hush"}, **spec},
        "results": {"scores": totals},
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
    source = log(tmp_path / "a.json", rows, accuracy=0.5)
    study, output = imported("inspect", source, tmp_path / "s")
    assert [(a.answer, a.raw, a.error) for a in study.answers] == [
        ("fresh", None, None),
        (None, "ANSWER: hm", "The output matched no option."),
        (None, None, "No [path], [key]"),
    ]
    assert "50.0% for owl, against 33.3% here: it drops 1 answer that ended in an error" in output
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
    study, _ = imported("inspect", log(tmp_path / "a.json", [row]), tmp_path / "s")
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
    assert {id_: e.incomplete for id_, e in study.evaluators.items()} == {
        "zoo/owl": False,
        "zoo/wren": True,
    }
    assert study.settings.switch.incumbent == "zoo/owl"
    assert "Skipped first.json" in output and "1 missing" in output


def test_two_runs_of_a_model_stay_apart_and_two_corpora_never_merge(tmp_path):
    logs = tmp_path / "logs"
    log(logs / "a.json", [sample(1, "A", "A")], task_id="a", created="1")
    log(logs / "b.json", [sample(1, "A", "B")], task_id="b", created="2")
    study, _ = imported("inspect", logs, tmp_path / "s")
    assert answers(study)["zoo/owl (run 2)", "1", 1] == "bruised"
    log(logs / "b.json", [sample(1, "A", "B", input="Another crate")], task_id="b")
    assert "case '1' has another evidence" in refused("inspect", logs, tmp_path / "t")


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
