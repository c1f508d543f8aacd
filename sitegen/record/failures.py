"""How a request can fail, and whether the evaluator or something else is to blame."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from sitegen.errors import SitegenError
from sitegen.record.unwrap import dig, object_in


class Stop(SitegenError):
    """Every request would fail in this way, so the run ends."""


class Rejected(Exception):
    """The evaluator would not take this case's evidence. The only failure that is saved."""


class Failure(Exception):
    """No answer, for any other cause. Asked again after at least `wait` seconds, or left out."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Lasting(Failure):
    """Waiting is unlikely to help, so it is asked again only once."""


class Cut(Failure):
    """The reply was to part of the prompt, and would be again."""


class Unreachable(Failure):
    """Nothing was sent."""


_REFUSED = (
    *("content_filter", "content_policy_violation"),
    *("cyber_policy", "bio_policy", "invalid_prompt"),
)
_TOO_LONG = re.compile(r"max_tokens_exceeded|context[ _](length|size|window)|prompt is too long")
# Some servers blame the context for a limit on the reply that can never fit.
_REPLY_LIMIT = re.compile(r"\bmax_(completion_)?tokens\b")


def refusal(status: int | None, text: str, headers: Mapping[str, str] | None = None) -> Exception:
    """What a service's error means. A program that wraps the service may give no status."""
    page = text.lstrip().startswith("<")
    detail = "an HTML page, as from a firewall or proxy" if page else " ".join(text.split())
    if request := (headers or {}).get("x-typesafe-request-id"):
        detail = f"request {request}: {detail}"
    message = detail if status is None else f"HTTP {status}: {detail}"
    error = dig(object_in(text), "error")
    moderated = dig(error, "metadata", "reasons") or dig(error, "code") in _REFUSED
    # Other statuses speak for themselves, and a 422 may quote evidence that holds any words.
    clue = detail.lower() if status in (None, 400) else ""
    if status == 413 or moderated or (_TOO_LONG.search(clue) and not _REPLY_LIMIT.search(clue)):
        return Rejected(message)
    if status == 401 or (status == 403 and not page):
        return Stop(f"{message}\nCheck the key or login, and the evaluator's api_key_env.")
    spent = str(dig(error, "message")).startswith("Your credit balance is too low")
    if status == 402 or spent or "insufficient_quota" in (dig(error, "code"), dig(error, "type")):
        return Stop(f"{message}\nCheck the account's credit and limits.")
    if status in (404, 405, 501, *range(300, 400)):
        return Stop(f"{message}\nCheck the evaluator's model, base_url and parameters.")
    if status in (400, 403, 422):
        return Lasting(message)
    return Failure(message, _retry_after(headers or {}))


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    date = parsedate_tz(headers.get("retry-after", ""))
    return mktime_tz(date) - time.time() if date else 0
