"""TypeSafe's System One, through its official SDK."""

import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import httpx2
import typesafe_sdk as sdk
from pydantic_core import to_json
from typesafe_sdk import constants

from sitegen.record.adapters.base import Adapter, Ask, Reply, elapsed_ms, is_remote, key_in
from sitegen.record.adapters.criterion import judged, question_for
from sitegen.record.failures import Failure, Stop, Unreachable, refusal
from sitegen.record.unwrap import dig, object_in
from sitegen.study.model import Evidence
from sitegen.tables.read import Row

_QUESTION = "verdict"


class TypeSafe(Adapter):
    ignores = ("command", "reason_chars", "probabilities_from")
    fixed = ("model", "state", "questions")
    default_concurrency = 4
    default_timeout = 30
    over_http = True

    @property
    def _root(self) -> str:
        chosen = self.evaluator.base_url or os.environ.get(constants.BASE_URL_ENV, "").strip()
        return (chosen or constants.DEFAULT_BASE_URL).rstrip("/")

    def request(self, evidence: Evidence) -> dict[str, Any]:
        sent = question_for(self.question, evidence)
        described = [option["definition"] or option["name"] for option in sent["options"]]
        criteria = {
            "choice": {option["name"]: option["definition"] for option in sent["options"]},
            "noul": {"true": described[0], "false": described[1]},
            "score": described,
        }[sent["type"]]
        question = {
            "type": sent["type"],
            "instructions": sent["instructions"],
            "criteria": criteria,
        }
        body = {
            "model": self.evaluator.model,
            "state": judged(evidence),
            "questions": {_QUESTION: {k: v for k, v in question.items() if v is not None}},
            **self.evaluator.parameters,
        }
        return {"url": f"{self._root}/v1/systemone", "body": body}

    def require_ready(self) -> None:
        self._key = key_in(self.evaluator.api_key_env or constants.API_KEY_ENV)
        self._headers = self.headers()

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Ask]:
        async with sdk.AsyncTypeSafeClient(
            api_key=self._key,
            base_url=self._root,
            headers=self._headers,
            http_client=httpx2.AsyncClient(timeout=None, trust_env=is_remote(self._root)),
            # The SDK's own retries would fall inside the timer.
            retry=sdk.RetryPolicy(max_retries=0),
            # Other servers do not read zstd, and timings should not depend on having it.
            compression=False,
        ) as client:
            yield partial(self._ask, client)

    async def _ask(self, client: sdk.AsyncTypeSafeClient, evidence: Evidence) -> Reply:
        body = self.request(evidence)["body"]
        began = time.perf_counter()
        try:
            async with self.deadline():
                response = await client.system_one(
                    body["state"],
                    body["questions"],
                    model=body["model"],
                    extra_body=self.evaluator.parameters,
                )
        except sdk.TypeSafeAPIResponseValidationError as error:
            message = f"invalid reply at {error.field_path or 'its start'}"
            raw = _text(error.body)
            if not dig(object_in(raw), "answers"):
                raise Failure(f"{message}: {raw}") from None
            return Reply({"error": message, "raw": raw})
        except sdk.TypeSafeAPIError as error:
            raise refusal(error.status, _text(error.body), error.headers) from None
        except sdk.TypeSafeAPIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ProxyError):
                raise Unreachable(f"Cannot connect to {self._root}: {error}") from None
            raise Failure(str(error)) from None
        except (sdk.TypeSafeError, httpx2.InvalidURL) as error:
            raise Stop(f"{error}\nCorrect the evaluator or the question.") from None
        measures = {
            "model_ms": elapsed_ms(began),
            "model": response.model,
            "input_tokens": response.usage.input_tokens,
            "output_tokens": response.usage.output_tokens,
        }
        try:
            return Reply(self._verdict(response.answers.get(_QUESTION)) | measures)
        except ValueError as fault:
            raw = response.raw_http_response.text
            return Reply({"error": f"invalid reply: {fault}", "raw": raw} | measures)

    def _verdict(self, answer: sdk.Answer | None) -> Row:
        """The SDK checks only shapes. Options and sums are checked later, as in any reply."""
        if answer is None or answer.type == "box" or answer.type != self.question.type:
            raise ValueError(f"it holds no {self.question.type} answer")
        if answer.type == "noul":
            return {"probability": answer.noul}
        if not 0 <= answer.confidence <= 1:
            raise ValueError(f"confidence is {answer.confidence}")
        fields: Row = {"confidence": answer.confidence}
        if answer.type == "choice":
            return fields | {"answer": answer.choice, "probabilities": answer.probabilities}
        levels = dict(enumerate(self.question.names))
        if not answer.probabilities.keys() <= levels.keys():
            raise ValueError("it gives a probability to a level that was not offered")
        named = {levels[level]: value for level, value in answer.probabilities.items()}
        # The service counts levels from 0.
        score = round(answer.score + self.question.first_score, 12)
        return fields | {"score": score, "probabilities": named}


def _text(body: Any) -> str:
    return body if isinstance(body, str) else to_json(body).decode() if body else ""


ADAPTER = TypeSafe
