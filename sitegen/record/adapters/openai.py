"""Any server that speaks OpenAI's chat completions."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import Any

import httpx
from pydantic_core import to_json

from sitegen.record.adapters import logprobs
from sitegen.record.adapters.base import Adapter, Ask, Reply, elapsed_ms, is_remote, key_in
from sitegen.record.adapters.prompt import Prompt
from sitegen.record.failures import Failure, Lasting, Stop, Unreachable, refusal
from sitegen.record.unwrap import dig, object_in
from sitegen.study.model import Evidence
from sitegen.tables.read import Row

_NO_LOGPROBS = (
    "The server gave no log-probabilities. Some models give none while they reason: try "
    'parameters.reasoning_effort = "none". Otherwise use a server and model that give '
    "top_logprobs, or remove the evaluator's probabilities_from."
)


class OpenAI(Adapter):
    needs = ("model", "base_url")
    ignores = ("command",)
    fixed = ("model", "messages", "stream")
    over_http = True

    _gives_logprobs = False
    _top = logprobs.TOP

    @cached_property
    def prompt(self) -> Prompt:
        evaluator = self.evaluator
        marked = evaluator.probabilities_from == "logprobs"
        # llama.cpp takes a grammar or a schema, and a grammar can ask for a single token.
        bare = marked and "grammar" in evaluator.parameters
        return Prompt(self.question, marked, bare, evaluator.reason_chars)

    def faults(self) -> Iterator[tuple[str, str]]:
        yield from super().faults()
        if self.prompt.marked and len(self.question.options) > logprobs.TOP:
            yield (
                f"reads at most {logprobs.TOP} options' probabilities",
                "remove probabilities_from",
            )
        if self.prompt.bare and self.prompt.reason_chars:
            yield "cannot ask for a reason with parameters.grammar", "remove one of them"

    def request(self, evidence: Evidence) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.evaluator.model,
            "messages": [
                {"role": "system", "content": self.prompt.instructions(evidence)},
                {"role": "user", "content": self.prompt.message(evidence)},
            ],
        }
        if self.prompt.bare:
            body["max_tokens"] = 1
        else:
            schema = {"name": "answer", "strict": True, "schema": self.prompt.schema()}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.prompt.marked:
            body |= {"logprobs": True, "top_logprobs": self._top}
        body |= self.evaluator.parameters
        root = (self.evaluator.base_url or "").rstrip("/")
        return {"url": f"{root}/chat/completions", "body": body}

    def require_ready(self) -> None:
        self._headers = {"content-type": "application/json"} | self.headers()
        # No default variable: one vendor's key must not go to another's server.
        if variable := self.evaluator.api_key_env:
            self._headers["authorization"] = f"Bearer {key_in(variable)}"

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Ask]:
        remote = is_remote(self.evaluator.base_url or "")
        async with httpx.AsyncClient(headers=self._headers, timeout=None, trust_env=remote) as http:
            yield partial(self._ask, http)

    async def _ask(self, http: httpx.AsyncClient, evidence: Evidence) -> Reply:
        request = self.request(evidence)
        content = to_json(request["body"])
        began = time.perf_counter()
        try:
            async with self.deadline():
                response = await http.post(request["url"], content=content)
        except (httpx.ConnectError, httpx.ProxyError, httpx.InvalidURL) as error:
            raise Unreachable(f"Cannot connect to {request['url']}: {error}") from None
        except httpx.RequestError as error:
            raise Failure(f"the connection failed: {error!r}") from None
        model_ms = elapsed_ms(began)
        if not response.is_success:
            failure = refusal(response.status_code, response.text, response.headers)
            if self.prompt.marked and isinstance(failure, Lasting) and "logprobs" in response.text:
                self._ask_for_fewer(request["body"]["top_logprobs"], failure)
                return await self._ask(http, evidence)
            raise failure
        body = object_in(response.content)
        message = dig(body, "choices", 0, "message")
        finish = dig(body, "choices", 0, "finish_reason")
        # A router that fails in mid-reply has already sent its 200.
        if fault := dig(body, "error") or dig(body, "choices", 0, "error"):
            code = dig(fault, "code")
            status = code if isinstance(code, int) else None
            raise refusal(status, to_json({"error": fault}).decode(), response.headers)
        if finish == "error" or not isinstance(message, dict):
            raise Failure(f"the reply is not a whole chat completion: {response.text}")
        text = _text_of(message.get("content"))
        fields = self.prompt.verdict(text)
        if message.get("refusal") or ("error" in fields and finish == "content_filter"):
            fields = {"error": "the model refused", "raw": message.get("refusal") or text}
        elif "error" in fields and finish == "length":
            fields["error"] = "the reply was cut off at the token limit"
        elif not text and not message.get("tool_calls"):
            # Nothing was written, so nothing shows that the model is at fault.
            raise Failure(f"the reply is empty (finish_reason {finish!r})")
        elif self.prompt.marked and "error" not in fields:
            fields |= self._derived(fields, dig(body, "choices", 0, "logprobs", "content"))
        measures = {
            "model": dig(body, "model"),
            "model_ms": model_ms,
            "input_tokens": dig(body, "usage", "prompt_tokens"),
            "cached_tokens": dig(body, "usage", "prompt_tokens_details", "cached_tokens"),
            "output_tokens": dig(body, "usage", "completion_tokens"),
        }
        return Reply(fields | measures)

    def _ask_for_fewer(self, asked: object, failure: Lasting) -> None:
        if asked != logprobs.TOP or "top_logprobs" in self.evaluator.parameters:
            raise Stop(f"{failure}\n{_NO_LOGPROBS}")
        self._top = logprobs.FEWER

    def _derived(self, fields: Row, content: Any) -> Row:
        """The probabilities to save beside the sampled answer. Empty if they cannot be read."""
        tokens, marks = logprobs.tokens_in(content), self.prompt.marks
        self._gives_logprobs |= bool(tokens)
        if not self._gives_logprobs:
            raise Stop(_NO_LOGPROBS)
        chosen = next((mark for mark in marks if marks[mark] == fields.get("answer")), None)
        shares = chosen and logprobs.distribution(tokens, marks, chosen)
        if not shares:
            return {}
        named = {marks[mark]: share for mark, share in shares.items()}
        if self.question.type == "noul":
            return {"probability": named[self.question.names[0]]}
        return {"probabilities": named}


def _text_of(content: Any) -> Any:
    """Some servers give a list of parts, with the model's thinking in parts of another type."""
    if not isinstance(content, list):
        return content or ""
    return "".join(str(part.get("text", "")) for part in content if dig(part, "type") == "text")


ADAPTER = OpenAI
