"""Silent cuts, limits and headers, against stand-ins for what the services are reported to do."""

import json
import random
import re

import pytest

from sitegen.study.write import study_files
from tests.record.standins import SCORE, frozen, loaded, record, rows
from tests.record.test_logprobs import SEEN, sampled
from tests.record.test_openai import completion
from tests.record.test_typesafe import CHOICE, answering

ADAPTERS = pytest.mark.parametrize("adapter", ["openai", "typesafe"])


@pytest.fixture
def study(tmp_path, server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "plum-quince")
    settings = {"model": "m", "base_url": server.url, "concurrency": 1}
    return lambda adapter, cases=1, **more: frozen(
        tmp_path, cases, adapter=adapter, **settings | more
    )


def answer(adapter, tokens=90):
    status, body = completion() if adapter == "openai" else answering(CHOICE)
    return status, body | {"usage": {"prompt_tokens": tokens, "input_tokens": tokens}}


def tokens_in(body):
    return len(re.findall(r"\w+|[^\w\s]+", json.dumps(body.get("messages") or body["state"])))


@ADAPTERS
@pytest.mark.parametrize(("limit", "kept"), [(4096, 2050), (4096, 4096), (3000, 1502)])
def test_no_answer_to_a_cut_prompt_is_saved_and_none_to_a_whole_one_is_lost(
    study, server, adapter, limit, kept
):
    chance = random.Random(limit)
    words = chance.choices(["pear", "plum", "ripe", "is", "crate", "x = f(y)", "the"], k=30_000)
    texts = [" ".join(words[:n]) for n in (30_000, 9, 3000, 1000, 1500)] + ["strawberries " * 900]
    cases = [text if n % 2 else {"log": text} for n, text in enumerate(texts)]
    folder = study(adapter, cases)
    server.reply = lambda body: answer(adapter, n if (n := tokens_in(body)) <= limit else kept)
    result = record(folder, passes=2)
    assert [row["case"] for row in rows(folder)] == ["id-1", "id-3", "id-4", "id-5"] * 2
    assert result.exit_code == 1 and f"cut the prompt to {kept:,} tokens" in result.output
    # Three cases are checked once each, and the two that were cut get no second pass.
    assert len(server.requests) == 6 + 3 + 4


def test_a_server_that_refuses_the_longer_prompt_cuts_nothing(study, server):
    folder = study("openai", ["pear " * 4000])
    server.replies(answer("openai", 4096), (400, {"error": {"code": "context_length_exceeded"}}))
    record(folder)
    assert [row["answer"] for row in rows(folder)] == ["fresh"]


@pytest.mark.parametrize(
    "code", ["cyber_policy", "bio_policy", "invalid_prompt", "content_policy_violation"]
)
def test_a_refusal_by_policy_is_the_evaluators_error(study, server, code):
    folder = study("openai")
    server.replies((400, {"error": {"code": code}}))
    assert record(folder).exit_code == 0 and code in rows(folder)[0]["error"]


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (429, {"type": "insufficient_quota", "code": "insufficient_quota"}),
        (400, {"message": "Your credit balance is too low to access the API."}),
    ],
)
def test_a_spent_quota_stops_at_once(study, server, status, error):
    folder = study("openai", 3)
    server.replies((status, {"error": error}))
    result = record(folder, "--keep-going")
    assert (result.exit_code, len(server.requests), rows(folder)) == (1, 1, [])
    assert "credit" in result.output


@pytest.mark.parametrize(("most", "asked", "saved"), [(5, [20, 5, 5], 2), (0, [20, 5], 0)])
def test_fewer_log_probabilities_are_asked_for_where_20_are_refused(
    study, server, most, asked, saved
):
    folder = study("openai", 2, question=SCORE, probabilities_from="logprobs")
    refusal = 400, {"error": {"message": "Invalid value", "param": "top_logprobs"}}
    server.reply = lambda body: refusal if body["top_logprobs"] > most else sampled("A", SEEN)
    result = record(folder)
    assert [request.body["top_logprobs"] for request in server.requests] == asked
    assert ["probabilities" in row for row in rows(folder)] == [True] * saved
    assert ("reasoning_effort" in result.output) == (not saved)


@ADAPTERS
def test_headers_are_sent_and_never_shown(study, server, adapter, monkeypatch):
    folder = study(adapter, 2, headers={"X-Team": "orchard-9"}, headers_env={"X-Gate": "GATE"})
    assert "X-Gate has no value" in record(folder).output and server.requests == []
    monkeypatch.setenv("GATE", "Basic damson-4")
    server.replies((413, "for orchard-9 and damson-4"), (401, "orchard-9 damson-4"))
    shown = record(folder, "--dry-run").output + record(folder).output
    sent = server.requests[0].headers
    assert (sent["X-Team"], sent["X-Gate"]) == ("orchard-9", "Basic damson-4")
    published = b"".join(study_files(loaded(folder)).values()).decode()
    assert "HTTP 413" in published and "X-Team" not in published
    assert not re.search("orchard-9|damson", shown + published)


@pytest.mark.parametrize(
    ("adapter", "headers", "fault"),
    [
        ("openai", {"X Team": "a"}, "a header called"),
        ("openai", {"X-Team": "a\nb"}, "cannot send the value"),
        ("claude", {"X-Team": "a"}, "takes no headers"),
    ],
)
def test_headers_that_cannot_be_sent(study, adapter, headers, fault):
    assert fault in record(study(adapter, headers=headers), "--dry-run").output
