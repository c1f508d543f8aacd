"""Any server that speaks OpenAI's chat completions."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import httpx
from pydantic_core import to_json

from sitegen.record.adapters import prompt
from sitegen.record.adapters.base import Adapter, Ask, Reply, dig, elapsed_ms, is_remote, key_in
from sitegen.record.failures import Doubtful, Transient, Unreachable, refusal
from sitegen.study.model import Evidence


class OpenAI(Adapter):
    needs = ("model", "base_url")
    ignores = ("command",)
    fixed = ("model", "messages", "stream")

    def request(self, evidence: Evidence) -> dict[str, Any]:
        schema = {"name": "answer", "strict": True, "schema": prompt.schema(self.question)}
        body = {
            "model": self.evaluator.model,
            "messages": [
                {"role": "system", "content": prompt.instructions(self.question)},
                {"role": "user", "content": prompt.message(evidence)},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
            **self.evaluator.parameters,
        }
        root = (self.evaluator.base_url or "").rstrip("/")
        return {"url": f"{root}/chat/completions", "body": body}

    def require_ready(self) -> None:
        self._headers = {"Content-Type": "application/json"}
        # No default variable: one vendor's key must not go to another's server.
        if variable := self.evaluator.api_key_env:
            self._headers["Authorization"] = f"Bearer {key_in(variable)}"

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
            raise Transient(f"the connection failed: {error!r}") from None
        model_ms = elapsed_ms(began)
        if not response.is_success:
            raise refusal(response.status_code, response.text, response.headers)
        body = prompt.object_in(response.content)
        message = dig(body, "choices", 0, "message")
        if not isinstance(message, dict):
            raise Doubtful("the reply is not a chat completion", raw=response.text)
        fields = prompt.verdict(message.get("content") or "")
        if message.get("refusal"):
            fields = {"error": "the model refused", "raw": message["refusal"]}
        elif "error" in fields and dig(body, "choices", 0, "finish_reason") == "length":
            fields["error"] = "the reply was cut off at the token limit"
        measures = {
            "model": dig(body, "model"),
            "model_ms": model_ms,
            "input_tokens": dig(body, "usage", "prompt_tokens"),
            "cached_tokens": dig(body, "usage", "prompt_tokens_details", "cached_tokens"),
            "output_tokens": dig(body, "usage", "completion_tokens"),
        }
        return Reply(fields | measures)


ADAPTER = OpenAI
