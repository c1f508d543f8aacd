"""Redacts what an evaluator said, another program's errors, and the names of models."""

import re
from collections.abc import Callable
from functools import lru_cache

from sitegen.redaction.credentials import KEY, RANDOM, may_hold_key

_MOST_ROUNDS = 5
# A repr or JSON spells its line breaks out.
_BREAK = r"(?:\r?\n|(?:\\r)?\\n)"
_REST_OF_LINE = r"(?:[^\n\\]|\\\\|\\(?!n))*+"
_FRAME = r'File\ \\?"[^"\n]{1,500}",\ line\ \d+'
_TRACEBACK = re.compile(
    rf"""Traceback\ \(most\ recent\ call\ last\)[:\ ─╮]*+
      # All on one line.
      (?:{_FRAME}[^"\n]{{0,500}}?(?=File\ |\b\w{{1,60}}(?:Error|Exception)\b|"|$))*
      (?:{_BREAK}[\ \t│╰]{_REST_OF_LINE})*+{_BREAK}?
    | (?:^|{_BREAK})[\ \t]++{_FRAME}{_REST_OF_LINE}
    | (?:^|{_BREAK})(?:[\ \t]|\\t)++at\ (?:
        [\w$.<>\[\]/\ ]{{1,200}}\((?:[^()\n]{{1,500}}:\d+|<anonymous>|Native\ Method)\)
      | (?:async\ )?[^\s()]{{1,500}}?:\d+:\d+(?=\r?\n|\\n|"|$))""",
    re.X,
)
# A terminal's colours and titles. Their last letter would hide the start of a key or a path.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+\x07?|\\)?")
_LOGIN = re.compile(
    r"""(?<![\w+.-])(?:[\w+.-]++://[^\s/@'"<>:]*+:[^\s/'"<>]*@
      | [\w.-]++:[^\s/@:'"<>]++@(?=(?:\d{1,3}\.){3}\d|[a-z][\w-]*+(?:\.[a-z]|:\d++\b)|localhost))
    (?:[^\s'"<>]*[\w/])?""",
    re.X | re.I,
)
_EMAIL = re.compile(
    r"(?<![\w.+%-])[\w.+%-]++@(?!\dx\.)(?:[^\W_][\w-]*+\.)+[^\W\d_]{2,}+(?![\w(-]|\.\w)"
)
_AT_DOMAIN = re.compile(r"@[\w-]++\.\w")
_HOME_FOLDER = re.compile(r"[/\\](?:home|root|(?i:users))[/\\]")
# After a space, a path goes on if a separator or a file's suffix soon follows.
_POSIX_TAIL = r"(?:\ [\w.-]++(?:/[\w.@+~-]+)+)*"
_WINDOWS_TAIL = r"""[^\s'"<>`]+(?:(?:\ [\w.,()&-]++){1,4}[\\/][^\s'"<>`]*)*
    (?:(?<!\.\w\w)(?<!\.\w\w\w)(?:\ [\w-]++){1,3}\.[a-z]\w{1,4}\b | \ [A-Z][a-z]+\b)?"""
_HOME = re.compile(
    rf"""(?:(?<![\w.])|(?<=\\[nrt]))(?:
      (?:/(?:mnt(?:/\w+)?|var|usr|export|data|nfs|[a-z]))?\\?/(?:home|Users|root)\\?/\.?\w
      [\w.@+~-]*+(?:\ [A-Z]\w*+(?=/))?(?:\\?/[\w.@+~-]*)*(?<!\.)
    | [A-Za-z]:[\\/]++(?i:users)[\\/]{_WINDOWS_TAIL})""",
    re.X,
)
_NAMED_KEY = re.compile(
    r"authorization\\?['\"]?\s{0,9}[=:]\s{0,9}\\?['\"]?(?:basic|bearer|token) +"
    r"(?![a-z]++\b(?<=(?-i:[a-z]{8})))[\w.~+/=-]{8,}"
    rf"|(?:api|(?<![a-z]))(?:key|token|secret|password|bearer)[\\'\"=: ]{{1,6}}{RANDOM}"
    r"|(?<=[?&])\w{0,12}(?:key|token|secret|password)=(?=[a-z_-]{0,40}\d)[\w-]{16}[\w.~+/=%-]*"
    rf"|\b(?:sk|pk|ts|gsk|hf|ghp|xai)[-_](?=[a-z\d]{{12}}){RANDOM}",
    re.I,
)

# An error has no business quoting an address or a path, so it loses them all.
_URL = re.compile(r"\b[a-z][a-z0-9+.-]{1,15}://[^\s'\"<>]+")
_HOST = re.compile(
    r"""(?<![\w.:-])(?:
        (?:\d{1,3}\.){3}\d{1,3}(?::\d+)?
      | (?:[\da-f]{1,4}:){7}[\da-f]{1,4} | (?=[a-f:]{0,30}\d)[\da-f:]{0,30}::[\da-f][\da-f:]*
      # Only the ports that servers use: a model's version has the same shape.
      | localhost:\d+ | [a-z][a-z\d-]*:(?:[3-9]00\d|8[04-9]\d\d|11434)
      # Not a line of a source file.
      | (?:[a-z\d-]+\.)+(?!(?:py|[cm]?[jt]sx?|jsonl?|csv|toml|go|rs|rb|java):)[a-z]{2,}:\d{2,5}
      | (?<=host=')[\w.-]+
    )(?!\w|\.\d)""",
    re.X | re.I,
)
_PATH = re.compile(
    rf"""(?<=['"])(?:[A-Za-z]:[\\/]|~?/[\w.-]+/)[^'"\n]*+(?=['"])
    | (?<![\w/.])~?(?:/[\w.@+~-]+){{2,}}{_POSIX_TAIL}
    | (?<![\w/.\\])(?:[A-Za-z]:[\\/]|\\\\[\w.-]+\\){_WINDOWS_TAIL}""",
    re.X,
)
_LIKELY_KEY = re.compile(
    r"\b(?:sk|pk|ts|gsk|hf|ghp|xai)[-_](?=[\w-]{0,40}[\d*A-Z])[\w*-]{8,}"
    r"|\borg-(?=[a-z]{0,40}[A-Z\d])[A-Za-z\d]{20,}"
    r"|(?i:\bbearer\s+(?=[a-z]{0,40}[\d._-]\w)[\w.~+/=-]{8,}|\bkey\s+[a-z\d]{24,})"
    # A parser's "token: identifier" is a plain word, and a key is not.
    r"|(?i:(?:api[-_ ]?key|secret|password|token(?!:\ ['\"]?[a-z_]++(?![\w-])))"
    r"['\"]?\s{0,9}[=:]\s{0,9}['\"]?[\w.~+/=*-]{6,})"
)
_LOCATION = re.compile(
    r"(^|[:/=\s])(/\S|~/|\.\.?/)|\\|/[^\s/]*\.(py|[cm]?js|ts|sh|gguf)\b|/(home|Users)/"
)
_HOME_ITSELF = re.compile(r"(^|[/\\])(home|Users)[/\\]+[^/\\]+$")


def redact(text: str) -> str:
    """The text without keys, home paths, tracebacks, emails or addresses with a password.

    Other paths and addresses stay, because a model may well quote them from its evidence.
    """
    return _settled(_without_private, text)


@lru_cache(maxsize=1024)
def redact_error(message: str) -> str:
    """As `redact`, and also without any address, host or absolute path. Never empty."""
    return _settled(_without_places, message)


def redact_output(output: str) -> str:
    """A reply that matched no option. One with a traceback is treated as an error."""
    crashed = _may_hold_traceback(output) and _TRACEBACK.search(output)
    return redact_error(output) if crashed else redact(output)


@lru_cache(maxsize=1024)
def public_name(name: str) -> str:
    """A model's or provider's name, cut to its last part if it is a path or an address."""
    return _settled(_last_part, name)


def emails_in(text: str) -> set[str]:
    # Searching only the likely lines spares a long diff, with its @@, a try at every word.
    if "@" not in text or not _AT_DOMAIN.search(text):
        return set()
    lines = filter(_AT_DOMAIN.search, text.split("\n"))
    return {found for line in lines for found in _EMAIL.findall(line)}


def home_paths_in(text: str) -> set[str]:
    if not _may_hold_home(text):
        return set()
    lines = filter(_HOME_FOLDER.search, text.split("\n"))
    return {found for line in lines for found in _HOME.findall(line)}


def _may_hold_home(text: str) -> bool:
    return "\\" in text or (
        "/" in text and ("/home/" in text or "sers/" in text or "/root/" in text)
    )


def _settled(step: Callable[[str], str], text: str) -> str:
    """Repeats the step until nothing changes, since one removal can uncover another."""
    text = _ESCAPE.sub("", text) if "\x1b" in text else text
    for _ in range(_MOST_ROUNDS):
        before, text = text, step(text)
        if text == before:
            return text
    return "[redacted]"


def _may_hold_traceback(text: str) -> bool:
    return ("\n" in text or "\\" in text or '"' in text) and (
        "Traceback" in text
        or '", line ' in text
        or "  at " in text
        or "\tat " in text
        or "\\tat " in text
    )


def _without_private(text: str) -> str:
    # Nearly all text is clean, so a quick look comes before each search. One letter is quickest.
    if _may_hold_traceback(text):
        text = _TRACEBACK.sub("", text)
    if "@" in text:
        text = _EMAIL.sub("[email]", _LOGIN.sub("[address]", text))
    if may_hold_key(text) or ("B" in text and ("Basic " in text or "Bearer " in text)):
        text = KEY.sub("[key]", _NAMED_KEY.sub("[key]", text))
    if _may_hold_home(text):
        text = _HOME.sub("[path]", text)
    return text


def _without_places(text: str) -> str:
    text = _URL.sub("[address]", _TRACEBACK.sub("", text))
    text = _without_private(_PATH.sub("[path]", _NAMED_KEY.sub("[key]", KEY.sub("[key]", text))))
    return _HOST.sub("[address]", _LIKELY_KEY.sub("[key]", text)).strip() or "error"


def _last_part(name: str) -> str:
    if re.search(r"(https?|wss?)://", name):
        return "HTTP provider"
    if _LOCATION.search(name):
        # The last such word, because a folder's name may hold a space.
        end = next(w for w in reversed([*re.finditer(r"\S+", name)]) if re.search(r"[/\\]", w[0]))
        path = name[: end.end()].rstrip("/\\")
        last = re.split(r"[/\\]", path)[-1].partition("?")[0]
        name = last if last and not _HOME_ITSELF.search(path) else "[path]"
    return redact(name)
