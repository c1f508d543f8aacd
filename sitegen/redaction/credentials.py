"""The well-known formats of keys and tokens.

Each pattern starts at a fixed prefix or at the start of a word, which keeps a search linear.
"""

import re
import string
from collections.abc import Iterator

# In JSON or a repr, the letter before a word may belong to an escape such as \n or %20.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# Long, and with more digits than a word or an identifier has.
RANDOM = r"(?=(?:[A-Za-z_+/-]{0,40}+\d){3})[\w+/-]{16}(?:[\w.~+/=-]*[\w=])?"
# What each is called, how it starts, and the rest.
_FORMATS = [
    ("an API key", "sk-", r"(?:[a-z\d]{2,8}-){0,2}(?:[A-Za-z\d]{32}|" + RANDOM + ")"),
    ("an API key", "sk_(?:live|test)_|rk_(?:live|test)_|gsk_|xai-|pplx-", r"[A-Za-z\d]{20}"),
    ("a GitHub token", "gh[pousr]_|github_pat_", r"[A-Za-z\d]{20}"),
    ("a GitLab token", "glpat-", r"[\w-]{20}"),
    ("a Slack token", "xox[a-z]-|xapp-", r"\d[\w-]{9}"),
    ("a Slack webhook", r"hooks\.slack\.com/services/", r"T\w+/B\w+/\w{20}"),
    ("a Replicate token", "r8_", r"[A-Za-z\d]{20}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z\d]{30}"),
    ("an npm token", "npm_", r"[A-Za-z\d]{36}"),
    ("a Google key", r"AIza|ya29\.", r"[\w-]{20}"),
    ("an AWS key", "AKIA|ASIA", r"[A-Z\d]{16}(?![A-Za-z\d])"),
    ("a JWT", "eyJ(?<![_-]eyJ)", r"[\w-]{8,}+\.[\w-]{2,}+\.[\w-]{2}"),
]
_KINDS = [
    *(
        (kind, start, rf"(?={rest})(?=[\w./-]{{10}})[\w-]++(?:[./][\w-]{{8,}}+)*+")
        for kind, start, rest in _FORMATS
    ),
    (
        "a private key",
        "-----BEGIN ",
        r"[A-Z ]{0,20}PRIVATE KEY-----(?=(?:\s|\\[rn]){0,40}+[\w+/]{20})"
        r"[\w+/=\s\\]++(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?",
    ),
    ("a bearer token", "Bearer ", RANDOM),
]
KEY = re.compile(WORD_START + "(?:" + "|".join(f"((?:{a}){b})" for _, a, b in _KINDS) + ")")
# Each start opens with a plain character, so this is found several times as fast as KEY.
_START = re.compile("|".join(start for _, start, _ in _KINDS))
_LOGIN = re.compile(r"://([^\s/:@'\"]*+):([^\s/@'\"]++)@\w")
_PLACEHOLDER = re.compile(r"[$<{%\[]|^(?:x+|\*+|\.+|pwd?|secret|changeme)$|pass", re.I)

_WORD_LETTERS = (string.ascii_letters + string.digits + "_+/-").encode()
_AS_X = bytes(ord("x") if byte in _WORD_LETTERS else 0 for byte in range(256))
_LONG_WORD = re.compile(b"x" * 15 + b"x*")
_SIGN = re.compile("|".join([r"\d", *(start for _, start, _ in _FORMATS)]).encode())


def may_hold_key(text: str) -> bool:
    """Whether it has a long word with a digit or a key's prefix. Far quicker than searching."""
    data = text.encode(errors="replace")
    for word in _LONG_WORD.finditer(data.translate(_AS_X)):
        if _SIGN.search(data, *word.span()):
            return True
    return False


def _credentials(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the text of each."""
    if "\\_" in text:
        # Markdown editors escape underscores, and a page shows them plain again.
        text = re.sub(r"(?<!\\)\\++_", "_", text)
    if may_hold_key(text) and _START.search(text):
        for found in KEY.finditer(text):
            yield _KINDS[(found.lastindex or 1) - 1][0], found[0]
    for user, password in _LOGIN.findall(text):
        if password != user and not _PLACEHOLDER.search(password):
            yield "an address with a password", f"{user}:{password}"


def credential_in(text: str) -> str | None:
    """The kind of the first well-formed credential in the text, such as "a GitHub token"."""
    return next((kind for kind, _ in _credentials(text)), None)


def without_credentials(text: str) -> str:
    """For a message, which may end up in a public log: each is named by its kind alone."""
    for kind, found in list(_credentials(text)):
        text = re.sub(re.escape(found).replace("_", r"\\*_"), f"[{kind}]", text)
    return text


def credential_line(source: str, value: str | None = None) -> int | None:
    """The first line with a credential of `value`, by default any. None if it spans lines."""
    sought = set(_credentials(source if value is None else value))
    lines = enumerate(source.split("\n"), 1)
    return next((n for n, line in lines if not sought.isdisjoint(_credentials(line))), None)
