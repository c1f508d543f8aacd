import asyncio
import json
import socket
import sys
import threading

import pytest

from tests.record.standins import NOUL, SCORE, frozen, record, rows, snapshot

THOUGHT = {"type": "thinking", "text": '{"answer": "soft"}'}
TWO = '{"answer": "ripe"}, though it says {"answer": "soft"}'


def completion(content='{"answer": "fresh"}', finish="stop", **message):
    return 200, {
        "model": "/srv/models/taster-q8.gguf",
        "choices": [{"message": {"content": content, **message}, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": 90,
            "completion_tokens": 7,
            "prompt_tokens_details": {"cached_tokens": 64},
        },
    }


@pytest.fixture
def study(tmp_path, server):
    server.replies(completion())
    settings = {"adapter": "openai", "model": "taster-1", "base_url": f"{server.url}/v1/"}
    return lambda *cases, **more: frozen(tmp_path, *cases, **settings | more)


def test_request_and_row(study, server):
    folder = study(1, parameters={"temperature": 0.7})
    shown = record(folder, "--dry-run").output
    assert record(folder).exit_code == 0
    (request,) = server.requests
    body = request.body
    assert json.loads(shown[shown.index("{") :]) == {"url": server.url + request.path, "body": body}
    assert request.path == "/v1/chat/completions"
    assert (body["model"], body["temperature"]) == ("taster-1", 0.7)
    assert body["response_format"]["json_schema"]["schema"] == {
        "type": "object",
        "properties": {
            "answer": {"type": "string", "enum": ["mouldy", "bruised", "fresh", "unclear"]}
        },
        "required": ["answer"],
        "additionalProperties": False,
    }
    assert "- mouldy\n- bruised\n- fresh\n- unclear" in body["messages"][0]["content"]
    assert body["messages"][1]["content"] == "Evidence:\npear 0"
    assert not any(word in str(body) for word in ("id-0", "Hill", "Why", "spoilt"))
    (row,) = rows(folder)
    assert (row["answer"], row["model"]) == ("fresh", "taster-q8.gguf")
    assert (row["input_tokens"], row["cached_tokens"], row["output_tokens"]) == (90, 64, 7)
    assert 0 < row["model_ms"] <= row["wall_ms"]


@pytest.mark.parametrize(
    ("question", "content", "saved"),
    [
        (NOUL, '{"probability": 0.8}', {"probability": 0.8}),
        (NOUL, '{"probability": 80}', {"raw": '{"probability":80}'}),
        (SCORE, '```json\n{"answer": "ripe", "cost_usd": 9}\n```', {"answer": "ripe"}),
        (SCORE, '{"answer": "purple"}', {"raw": "purple"}),
        (SCORE, "It is ripe.", {"raw": "It is ripe."}),
        (SCORE, 'Sure {so}: {"answer": "ripe"} is my verdict.', {"answer": "ripe"}),
        (SCORE, 'Here:\n```JSON\n{"answer": "ripe"}\n```\nDone.', {"answer": "ripe"}),
        (SCORE, '<think>{"answer": "soft"}?</think>\n{"answer": "ripe"}', {"answer": "ripe"}),
        (SCORE, '{"answer": "soft"}?</think>{"answer": "ripe"}', {"answer": "ripe"}),
        (SCORE, '{"why": "it says <think>", "answer": "ripe"}', {"answer": "ripe"}),
        (SCORE, [THOUGHT, {"type": "text", "text": '{"answer": "ripe"}'}], {"answer": "ripe"}),
        (SCORE, '<think>{"answer": "soft"}', {"raw": '<think>{"answer": "soft"}'}),
        (SCORE, TWO, {"raw": TWO}),
    ],
)
def test_replies(study, server, question, content, saved):
    folder = study(1, question=question)
    server.replies(completion(content))
    record(folder)
    (row,) = rows(folder)
    assert {k: row[k] for k in ("answer", "probability", "raw", "cost_usd") if k in row} == saved
    assert ("error" in row) == (not saved.keys() & {"answer", "probability"})
    assert row["output_tokens"] == 7


def test_an_empty_reply_is_asked_for_again(study, server):
    folder = study(1)
    server.replies(completion(None), completion("", "insufficient_system_resource"), completion())
    record(folder)
    assert ["answer" in row for row in rows(folder)] == [True]


def test_refused_and_cut_off_replies_say_so(study, server):
    folder = study(2)
    server.replies(completion(None, refusal="No."), completion('{"ans', "length"))
    record(folder)
    assert [(row["error"], row["raw"]) for row in rows(folder)] == [
        ("the model refused", "No."),
        ("the reply was cut off at the token limit", '{"ans'),
    ]


@pytest.mark.parametrize(("variable", "sent"), [(None, None), ("ORCHARD", "Bearer plum-quince")])
def test_only_the_named_key_is_sent(study, server, monkeypatch, variable, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    monkeypatch.setenv("ORCHARD", "plum-quince\n")
    record(study(1, **({"api_key_env": variable} if variable else {})))
    assert server.requests[0].headers["Authorization"] == sent


@pytest.mark.parametrize("key", ["", "plum quince", "plüm-quince"])
def test_an_unusable_key_sends_nothing(study, server, monkeypatch, key):
    monkeypatch.setenv("ORCHARD", key)
    folder = study(api_key_env="ORCHARD")
    assert record(folder, "--dry-run").exit_code == 0
    result = record(folder)
    assert (result.exit_code, server.requests) == (1, [])
    assert "ORCHARD" in result.output


@pytest.mark.parametrize(
    "reply",
    [
        (401, {"error": {"message": "Incorrect key: plum-quince"}}),
        (403, {"error": "denied"}),
        (404, {"error": {"code": "model_not_found"}}),
        (402, {"error": "pay"}),
        (307, "", {"Location": "/elsewhere"}),
    ],
)
def test_a_fault_of_the_settings_stops_at_once(study, server, monkeypatch, reply):
    monkeypatch.setenv("ORCHARD", "plum-quince")
    folder = study(9, api_key_env="ORCHARD")
    before = snapshot(folder)
    server.replies(reply)
    result = record(folder, "--keep-going")
    assert (result.exit_code, len(server.requests), snapshot(folder)) == (1, 1, before)
    assert f"HTTP {reply[0]}" in result.output
    assert "plum" not in result.output


def test_a_server_that_is_not_running_saves_nothing(study):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        folder = study(base_url=f"http://127.0.0.1:{bound.getsockname()[1]}/v1")
        result = record(folder)
    assert (result.exit_code, rows(folder)) == (1, [])
    assert "Cannot connect" in result.output


@pytest.mark.parametrize(
    "reply",
    [
        (400, {"error": {"message": "the request exceeds the available context size"}}),
        (400, {"error": {"code": "context_length_exceeded"}}),
        (413, ""),
        (403, {"error": {"code": 403, "metadata": {"reasons": ["violence"]}}}),
        (400, {"error": {"code": "content_filter"}}),
        completion("", "content_filter"),
    ],
)
def test_evidence_that_is_refused_or_too_long_is_an_error(study, server, reply):
    folder = study(3)
    server.replies(reply, completion())
    assert record(folder).exit_code == 0
    assert ["error" in row for row in rows(folder)] == [True, False, False]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [
        (200, {"error": {"code": 429, "message": "Rate limited"}}),
        (200, completion()[1] | {"error": {"code": "server_error"}}),
        completion('{"answer": "fresh"}', "error"),
        (200, "[]"),
        (400, {"error": {"message": "max_tokens is too large: 99999"}}),
        (400, {"error": {"message": "'max_tokens' is too large for the maximum context length"}}),
        (400, {"error": "odd"}),
        (403, "<html>Blocked</html>"),
        (422, {"detail": [{"input": "the prompt is too long"}]}),
        (429, {"error": {"code": "rate_limit_exceeded"}}),
        (503, ""),
        None,
    ],
)
def test_any_other_failure_is_retried_and_left_missing(study, server, reply):
    folder = study(3)
    server.reply = lambda body: reply if "pear 1" in str(body) else completion()
    result = record(folder)
    assert (result.exit_code, [row["case"] for row in rows(folder)]) == (1, ["id-0", "id-2"])
    assert "1 call failed and left no row" in result.output
    assert len(server.requests) > 3
    server.replies(completion())
    assert record(folder).exit_code == 0
    assert [row["answer"] for row in rows(folder)] == ["fresh"] * 3


def test_case_after_case_failing_stops_unless_told_to_keep_going(study, server):
    folder = study(9)
    server.replies(completion(), (400, {"detail": "Unknown model taster-1"}))
    result = record(folder)
    assert (result.exit_code, len(server.requests), len(rows(folder))) == (1, 11, 1)
    assert "Unknown model" in result.output
    result = record(folder, "--keep-going")
    assert (result.exit_code, len(rows(folder))) == (1, 1)
    assert "8 calls failed" in result.output


def test_waits_grow_and_honour_the_server(study, server, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr("sitegen.record.asking.WAITS", (1, 2, 4, 8))
    monkeypatch.setattr(asyncio, "sleep", lambda s: sleep(waits.append(s) or 0.05 if s else 0))
    folder = study(1)
    server.replies((529, ""), None, (429, "", {"Retry-After": "30"}), (503, ""), completion())
    record(folder)
    assert waits == [1, 2, 30, 8]
    (row,) = rows(folder)
    assert row["wall_ms"] - row["model_ms"] >= 200


def test_a_timeout_is_missing_and_an_error_stays_until_asked_again(study, server):
    folder = study(1, timeout_seconds=0.2)
    server.reply = lambda body: server.closing.wait() and None
    assert "timed out after 0.2 s" in record(folder).output
    assert rows(folder) == []
    server.replies(completion("Hm"))
    record(folder)
    server.replies(completion())
    assert "Nothing is missing" in record(folder).output
    record(folder, "--retry-errors")
    assert rows(folder)[-1]["answer"] == "fresh"


def test_concurrency_is_reached_and_bounded(study, server):
    folder = study(9, concurrency=3)
    together, seats = threading.Barrier(3, timeout=20), threading.Semaphore(3)

    def reply(body):
        if not seats.acquire(blocking=False):
            return 401, "a fourth request"
        together.wait()
        seats.release()
        return completion()

    server.reply = reply
    record(folder)
    assert [row["answer"] for row in rows(folder)] == ["fresh"] * 9


def test_settings_are_checked_before_anything_is_sent(tmp_path):
    result = record(frozen(tmp_path, adapter="openai", parameters={"messages": []}, command=["x"]))
    assert result.exit_code == 1
    for fault in ("needs base_url", "needs model", "takes no command", "parameters.messages"):
        assert fault in result.output


def test_a_missing_extra_says_how_to_install_it(study, monkeypatch):
    monkeypatch.delitem(sys.modules, "sitegen.record.adapters.openai", raising=False)
    monkeypatch.setitem(sys.modules, "httpx", None)
    result = record(study())
    assert result.exit_code == 1
    assert "[record]" in result.output
