"""How a request can fail, and what each kind of failure means for the run."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from sitegen.errors import SitegenError


class Stop(SitegenError):
    """Every request would fail in this way, so no row is saved for it."""


class Surplus(Stop):
    """A program printed more lines than it had requests, so answers may be on the wrong cases."""


class Failure(Exception):
    """This request got no answer. `fields`, such as `raw` and token counts, go in its row."""

    def __init__(self, message: str, **fields: Any) -> None:
        super().__init__(message)
        self.fields, self.at = fields, time.perf_counter()


class Doubtful(Failure):
    """The cause may be this case or the evaluator. Only other cases can tell."""


class Transient(Doubtful):
    """Worth asking again, after at least `wait` seconds."""

    def __init__(self, message: str, wait: float = 0, **fields: Any) -> None:
        super().__init__(message, **fields)
        self.wait = wait


class Unreachable(Transient):
    """Nothing was sent, so this is never the evaluator's error."""


_OF_THE_CASE = re.compile(
    r"max_tokens_exceeded|context[ _](length|size|window)|too (long|large|many tokens)"
    r"|content[ _](filter|policy|management)|invalid_prompt",
    re.I,
)
_KEY = re.compile(
    r"(invalid|incorrect|missing)[ _]api[ _]key|api key not valid|run /login"
    r"|(^|http |error code: )401\b",
    re.I,
)
_CREDIT = re.compile(r"insufficient_quota|credit balance|usage limit", re.I)
_MODEL = (
    r"(unknown|invalid|unsupported)[ _]model|model\b.{0,80}(not[ _]found|not exist|not supported)"
)
_SETTINGS = re.compile(
    rf"{_MODEL}|(unknown|invalid|unsupported)[ _](parameter|value)|invalid_json_schema"
    r"|too many (options|criteria)|unknown option|unexpected argument",
    re.I,
)
# Narrower than _SETTINGS: in a program's own words, an "invalid value" may well be the case's.
OF_THE_SET_UP = re.compile(f"{_KEY.pattern}|{_CREDIT.pattern}|{_MODEL}", re.I)


def refusal(status: int | None, text: str, headers: Mapping[str, str] | None = None) -> Exception:
    """What a service's error means. A program that wraps the service may give no status."""
    page = text.lstrip().startswith("<")
    detail = "an HTML page, as from a firewall or proxy" if page else " ".join(text.split())
    if request := (headers or {}).get("x-typesafe-request-id"):
        detail = f"request {request}: {detail}"
    message = detail if status is None else f"HTTP {status}: {detail}"
    # Other statuses speak for themselves, and a 422 may quote evidence that holds any words.
    clue = detail if status in (None, 400, 429) else ""
    if status == 403 and page:
        return Doubtful(message)
    if status in (401, 403) or _KEY.search(clue):
        return Stop(f"{message}\nCheck the key or login, and the evaluator's api_key_env.")
    if status == 402 or _CREDIT.search(clue):
        return Stop(f"{message}\nCheck the account's credit and limits.")
    if status == 413 or (status != 429 and _OF_THE_CASE.search(clue)):
        return Failure(message)
    if status in (404, 405, 501, *range(300, 400)) or _SETTINGS.search(clue):
        return Stop(f"{message}\nCheck the evaluator's model, base_url and parameters.")
    if status in (408, 429, *range(500, 600)):
        return Transient(message, _retry_after(headers or {}))
    return Doubtful(message)


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    date = parsedate_tz(headers.get("retry-after", ""))
    return mktime_tz(date) - time.time() if date else 0
