"""Makes another program's error message fit to publish."""

import re

_TRACEBACK = re.compile(
    r"Traceback \(most recent call last\):\n(?:[ \t].*\n?)*|^[ \t]+at .*\n?", re.M
)
_ADDRESS = re.compile(r"\b[a-z][a-z0-9+.-]{1,15}://[^\s'\"<>]+")
_PATH = re.compile(r"(?<![\w/.])(?:~?(?:/[\w.@+~-]+){2,}|[A-Za-z]:[\\/][^\s'\"<>]+)")
_KEY = re.compile(
    r"\b(?:sk|pk|ts|gsk|hf|ghp|xai)[-_][\w*-]{8,}|\bAIza[\w-]{20,}|\bAKIA\w{16}"
    r"|(?i:\bbearer\s+[\w.~+/=-]{8,})"
    r"|(?i:(?:api[-_ ]?key|token|secret|password)['\"]?\s*[=:]\s*['\"]?[\w.~+/=*-]{6,})"
)


def redact(message: str, *secrets: str) -> str:
    """Without tracebacks, addresses, local paths, the given secrets or anything like a key."""
    for secret in filter(None, secrets):
        message = message.replace(secret, "[key]")
    message = _TRACEBACK.sub("", message[:20_000])
    message = _ADDRESS.sub("[address]", message)
    message = _PATH.sub("[path]", _KEY.sub("[key]", message))
    return message.strip()[:500] or "error"
