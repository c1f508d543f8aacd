import json
import socket

import pytest

from tests.record.standins import NOUL, SCORE, frozen, record, rows

# A tie, a sum of 0.99 and a choice that is not the largest, as the service can give.
CHOICE = {
    "type": "choice",
    "choice": "fresh",
    "confidence": 0.12,
    "probabilities": {"mouldy": 0.34, "bruised": 0.34, "fresh": 0.31, "unclear": 0.0},
}
LEVELS = {
    "type": "score",
    "score": 0.7,
    "confidence": 0.4,
    "legend": {"0": "Hard", "1": "ripe", "2": "soft"},
    "probabilities": {"0": 0.4, "1": 0.5, "2": 0.1},
}


def answering(answer):
    answers = {"verdict": answer} if answer else {}
    return 200, {"model": "taster-1.2", "usage": {"input_tokens": 310}, "answers": answers}


@pytest.fixture
def study(tmp_path, server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "plum-quince")
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    server.replies(answering(CHOICE))
    settings = {"adapter": "typesafe", "model": "taster-latest", "concurrency": 1}
    return lambda *cases, **more: frozen(tmp_path, *cases, **settings | more)


def test_a_choice(study, server):
    folder = study([{"text": "pear " * 400}], parameters={"seed": 1})
    shown = record(folder, "--dry-run").output
    record(folder)
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == (
        "/v1/systemone",
        "Bearer plum-quince",
    )
    question = {
        "type": "choice",
        "instructions": "Is this fruit fit to sell?",
        "criteria": {"mouldy": None, "bruised": None, "fresh": None, "unclear": None},
    }
    assert request.body == {
        "model": "taster-latest",
        "state": {"text": "pear " * 400},
        "questions": {"verdict": question},
        "seed": 1,
    }
    assert json.loads(shown[shown.index("{") :])["body"] == request.body
    assert "plum" not in shown
    (row,) = rows(folder)
    assert (row["answer"], row["confidence"], row["model"]) == ("fresh", 0.12, "taster-1.2")
    assert row["probabilities"] == CHOICE["probabilities"]
    assert (row["input_tokens"], "output_tokens" in row) == (310, False)


def test_a_noul(study, server):
    options = [{"name": "ripe", "definition": "Soft"}, {"name": "unripe"}]
    folder = study(1, question=NOUL | {"options": options})
    server.replies(answering({"type": "noul", "noul": 0.93}))
    record(folder)
    sent = server.requests[0].body["questions"]["verdict"]
    assert sent == NOUL | {"criteria": {"true": "Soft", "false": "unripe"}}
    assert (rows(folder)[0].get("answer"), rows(folder)[0]["probability"]) == (None, 0.93)


@pytest.mark.parametrize(("scale", "score"), [({}, 0.7), ({"scores_from": 1}, 1.7)])
def test_a_score(study, server, scale, score):
    folder = study(1, question=SCORE | scale)
    server.replies(answering(LEVELS))
    record(folder)
    assert server.requests[0].body["questions"]["verdict"]["criteria"] == ["Hard", "ripe", "soft"]
    (row,) = rows(folder)
    assert (row.get("answer"), row["score"]) == ("ripe", score)
    assert row["probabilities"] == {"green": 0.4, "ripe": 0.5, "soft": 0.1}


@pytest.mark.parametrize(
    "answer",
    [
        None,
        {"type": "noul", "noul": 0.5},
        {"type": "choice"},
        CHOICE | {"choice": "tasty"},
        CHOICE | {"confidence": 1.5},
        CHOICE | {"probabilities": {"fresh": 0.5, "tasty": 0.5}},
        CHOICE | {"probabilities": {"fresh": 0.5}},
        LEVELS | {"score": 2.5},
        LEVELS | {"probabilities": {"-1": 1.0}},
    ],
)
def test_what_the_sdk_lets_through_is_an_error(study, server, answer):
    folder = study(1, **({"question": SCORE} if answer and "score" in answer else {}))
    server.replies(answering(answer))
    record(folder)
    (row,) = rows(folder)
    assert row["error"].startswith("invalid reply")
    assert row["raw"]


def test_the_service_decides_what_is_too_long(study, server):
    folder = study(["pear " * 30_000])
    server.replies((200, answering(CHOICE)[1] | {"usage": {"input_tokens": 30_040}}))
    record(folder)
    assert [row["answer"] for row in rows(folder)] == ["fresh"]


def test_only_the_recorder_retries(study, server):
    folder = study(2)
    busy = (529, {"error": "overloaded"}, {"x-typesafe-request-id": "r-7"})
    server.replies((429, ""), None, busy, answering(CHOICE))
    output = record(folder).output
    assert [request.body["state"] for request in server.requests] == ["pear 0"] * 3 + ["pear 1"]
    assert 'HTTP 529: request r-7: {"error":"overloaded"}' in output
    assert [row["case"] for row in rows(folder)] == ["id-1"]


@pytest.mark.parametrize(
    ("reply", "saved"),
    [
        ((401, {"error": "no"}), 0),
        ((403, {"error": "no"}), 0),
        ((200, "<html>Sign in</html>"), 2),
        ((501, {"error": "not a decision model"}), 0),
        ((403, "<!DOCTYPE html><p>Invalid API key, says the firewall"), 2),
        ((400, {"detail": {"error_type": "max_tokens_exceeded"}}), 2),
        ((422, {"detail": [{"loc": ["body", "state"], "msg": "bad", "type": "value_error"}]}), 2),
    ],
)
def test_which_refusals_stop_the_run(study, server, reply, saved):
    folder = study(2)
    server.replies(reply, answering(CHOICE))
    assert record(folder).exit_code == (0 if saved else 1)
    assert len(rows(folder)) == saved
    assert any("error" in row for row in rows(folder)) == (reply[0] == 400)


def test_no_key_and_no_server(study, server, monkeypatch):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        folder = study(base_url=f"http://127.0.0.1:{bound.getsockname()[1]}")
        assert "Cannot connect" in record(folder).output
    monkeypatch.delenv("TYPESAFE_API_KEY")
    assert "Set TYPESAFE_API_KEY" in record(folder).output
    assert record(folder, "--dry-run").exit_code == 0
    assert (rows(folder), server.requests) == ([], [])


@pytest.mark.parametrize("address", ["127.0.0.1", "http://127.0.0.1:port", "http://[::1"])
def test_a_mistyped_address(study, monkeypatch, address):
    monkeypatch.setenv("TYPESAFE_BASE_URL", address)
    assert "is not a web address" in record(study()).output
