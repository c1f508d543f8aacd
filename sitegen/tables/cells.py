"""Reads single values as people type them."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from sitegen.errors import quote

_UNKNOWN = {"", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "unknown", "-", "–", "—"}
YES = {"true", "yes", "pass", "1", "y", "passed"}
NO = {"false", "no", "fail", "0", "n", "failed"}
VERDICTS = {"pass", "passed", "fail", "failed"}
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{mark}\d*)?")
    for mark, group in (".,", ",.")
}
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_ONE_READING = re.compile(r"0\.[0-9]+|[0-9]{1,15}(\.([0-9]{1,2}|[0-9]{4,}))?")
_NUMBER_NOISE = str.maketrans("−．，％", "-.,%", " \u00a0\u202f'’$")
FORMULA = re.compile(r"'*[=+\-@\s]")


class BadValue(Exception):
    """A fault in one row. Whoever reads the row knows its file and line."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.message, self.remedy = message, remedy


def fold(name: str) -> str:
    """One spelling for `Model MS`, `model-ms` and ` model_ms`."""
    return re.sub(r"(?<=[^\s_-])[\s_-]+", "_", name.strip().casefold())


def caseless(text: str) -> str:
    """Evens out letter case, stray spaces, and the ways to type an accent or a wide letter."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def is_unknown(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().casefold() in _UNKNOWN
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_no_error(value: Any) -> bool:
    """Exports fill an empty error column with NaN, FALSE or 0."""
    return is_unknown(value) or str(value).strip().casefold() in ("false", "0", "0.0")


def as_text(value: Any) -> str:
    """`7`, `7.0` and `"7"` are one id or label. NaN and null are empty."""
    if isinstance(value, str):
        return value
    if is_unknown(value):
        return ""
    if isinstance(value, dict | list):
        raise BadValue(f"{quote(value)} is not a single value", "write text or a number there")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def text_of(value: Any) -> str:
    """Any value as text, a structured one included."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return as_text(value)


def guard(text: str) -> str:
    """Keeps a spreadsheet from running a cell as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and FORMULA.match(text) else text


def _read_with(text: str, mark: str) -> float | None:
    group = "," if mark == "." else "."
    if group in text and not _GROUPED[mark].fullmatch(text):
        return None
    plain = text.replace(group, "").replace(mark, ".")
    return float(plain) if _PLAIN_NUMBER.fullmatch(plain) else None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark shown by the first cell that can be read only one way."""
    for cell in cells:
        text = cell.translate(_NUMBER_NOISE).removesuffix("%")
        marks = [mark for mark in ".," if _read_with(text, mark) is not None]
        if len(marks) == 1:
            return marks[0]
    return None


def number(
    value: Any, name: str, mark: Callable[[str], str | None], *, whole: bool = False
) -> float | int | None:
    """`mark` is asked for the file's decimal mark when a value such as 1,234 has two readings."""
    if type(value) is str and _ONE_READING.fullmatch(value):
        return int(value) if whole and "." not in value else _whole(float(value), whole)
    if type(value) is float and math.isfinite(value):
        return _whole(value, whole)
    if is_unknown(value):
        return None
    text = as_text(value).strip().translate(_NUMBER_NOISE)
    percent = text.endswith("%")
    text = text.removesuffix("%")
    result = _read_with(text, ".")
    if _EITHER.fullmatch(text) and isinstance(value, str):
        if whole and not text.endswith("000"):
            chosen: str | None = "," if "." in text else "."
        else:
            chosen = mark(text) or ("." if whole and "," in text else None)
        if chosen is None:
            raise BadValue(
                f"{name} is {quote(value)}, which could hold a decimal mark or a thousands mark",
                "write numbers without thousands marks, and decimals with other than three digits",
            )
        result = _read_with(text, chosen)
    elif result is None:
        result = _read_with(text, ",")
    if result is None:
        raise BadValue(
            f"{name} is {quote(value)}, which is not a number",
            "write a plain number, or leave it empty if unknown",
        )
    return _whole(round(result / 100, 12) if percent else result, whole)


def _whole(value: float, whole: bool) -> float | int:
    return int(value) if whole and value.is_integer() else value
