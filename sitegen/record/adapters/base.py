"""What every adapter provides."""

import asyncio
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

from sitegen.errors import Problem, StudyError, quote
from sitegen.record.failures import Failure, Stop
from sitegen.study import settings_file
from sitegen.study.model import Evidence
from sitegen.study.settings import Evaluator, Question
from sitegen.tables.read import Row

_HEADER = re.compile(r"[A-Za-z0-9_.-]+")
_OWN_HEADERS = ("content-length", "content-type", "transfer-encoding")


@dataclass(eq=False)
class Batch:
    """Replies that were matched to their requests by position, and stand or fall together."""

    began: float = field(default_factory=time.monotonic)
    # None until it is known whether each is on the right case.
    sound: bool | None = None


@dataclass
class Reply:
    fields: Row
    # Time to leave out of `wall_ms`. None if a program's start-up cannot be told from its work.
    start_up_ms: float | None = 0
    # An error that may as well be the set-up's or a service's as this case's.
    doubtful: bool = False
    batch: Batch | None = None


Ask = Callable[[Evidence], Awaitable[Reply]]


class Adapter(ABC):
    """Sees the question and evidence, and never a case: no id or label can reach a request."""

    needs: ClassVar[tuple[str, ...]] = ("model",)
    ignores: ClassVar[tuple[str, ...]] = ()
    # Request fields that `parameters` may not replace.
    fixed: ClassVar[tuple[str, ...]] = ()
    default_concurrency: ClassVar[int] = 1
    default_timeout: ClassVar[float] = 300
    # Whether its scores are sure to be on the study's scale.
    knows_scale: ClassVar[bool] = True
    # Whether it reaches a server, which takes headers and might cut a long prompt in silence.
    over_http: ClassVar[bool] = False
    # Something that the user should be told when the run ends.
    advice: str | None = None

    def __init__(self, evaluator: Evaluator, question: Question, folder: Path) -> None:
        self.evaluator, self.question, self.folder = evaluator, question, folder
        self.concurrency = evaluator.concurrency or self.default_concurrency
        self.timeout = evaluator.timeout_seconds or self.default_timeout
        who = f"evaluator {quote(evaluator.id)}: the {evaluator.adapter} adapter"
        if faults := list(self.faults()):
            raise StudyError(
                *(Problem(settings_file.NAME, None, f"{who} {f}", fix) for f, fix in faults)
            )

    def faults(self) -> Iterator[tuple[str, str]]:
        """What is wrong with the evaluator's settings, each with its remedy."""
        evaluator = self.evaluator
        yield from ((f"needs {n}", "add it") for n in self.needs if not getattr(evaluator, n))
        ignored = self.ignores + (() if self.over_http else ("headers", "headers_env"))
        yield from ((f"takes no {n}", "remove it") for n in ignored if getattr(evaluator, n))
        for name in (*evaluator.headers, *evaluator.headers_env):
            if not _HEADER.fullmatch(name) or name.lower() in _OWN_HEADERS:
                yield f"cannot set a header called {quote(name)}", "rename or remove it"
            elif not _is_plain(evaluator.headers.get(name, "")):
                yield f"cannot send the value of the header {name}", "use one line of ASCII"
        for name in self.fixed:
            if name in evaluator.parameters:
                yield f"sets parameters.{name} itself", "remove it"

    def headers(self) -> dict[str, str]:
        """The study's own, named in lower case. Raises Stop if a value is missing."""
        headers = {name.lower(): value.strip() for name, value in self.evaluator.headers.items()}
        for name, variable in self.evaluator.headers_env.items():
            value = headers[name.lower()] = os.environ.get(variable, "").strip()
            if not value or not _is_plain(value):
                raise Stop(
                    f"The header {name} has no value. Set the variable that headers_env names "
                    "for it to one line of ASCII."
                )
        return headers

    @abstractmethod
    def request(self, evidence: Evidence) -> dict[str, Any]:
        """Where the request goes and all that it holds, except any key."""

    @abstractmethod
    def require_ready(self) -> None:
        """Raises Stop for a missing key or program."""

    @abstractmethod
    def connect(self) -> AbstractAsyncContextManager[Ask]:
        """One worker's client or process, which takes one request at a time."""

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.timeout):
                yield
        except TimeoutError:
            raise Failure(f"timed out after {self.timeout:g} s") from None


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()


def elapsed_ms(since: float) -> float:
    return round((time.perf_counter() - since) * 1000, 3)


def key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        # People paste the key itself into api_key_env.
        shown = variable if variable.isidentifier() else "the variable that api_key_env names"
        raise Stop(f"There is no key. Set {shown} in the environment.")
    if not _is_plain(key) or " " in key:
        raise Stop(f"{variable} holds a space or another character that no key has. Set it again.")
    return key


def is_remote(address: str) -> bool:
    """Whether a proxy named in the environment applies. It is no way to this machine."""
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname not in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        pass
    raise Stop(f"{quote(address)} is not a web address. Correct the evaluator's base_url.")
