"""Comparing, sorting and listing the text in another tool's files."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import TypeVar

from sitegen.errors import quote
from sitegen.redaction import public_name
from sitegen.study.options import fold_option
from sitegen.tables.cells import NO, YES, caseless, is_unknown

K = TypeVar("K")
T = TypeVar("T")
_WRAPPING = " \t\r\n.!*`\"'“”"


def unwrapped(output: str) -> str:
    """`Yes` for `**Yes.**`."""
    return output.strip(_WRAPPING)


@lru_cache(maxsize=4096)
def meaning(text: str) -> str:
    """One spelling for all the ways to write an option: `yes` for `TRUE`, `1` and `pass`."""
    key = fold_option(text)
    return "yes" if key in YES else "no" if key in NO else key


def names_a_class(label: str) -> bool:
    return not is_unknown(label) or fold_option(label) in ("none", "unknown")


def find_option(text: str, names: Sequence[str]) -> str | None:
    """The name that is written like the text or else, of two, the one that means the same."""
    keys = (str, fold_option, meaning) if len(names) == 2 else (str, fold_option)
    return next((name for key in keys for name in names if key(name) == key(text)), None)


def natural(name: str) -> tuple[str, str]:
    """Sorts `case-2` before `case-10`."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name.casefold()), name


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The items under their keys, both in the order of their first appearance."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def choices(name: str, known: Sequence[str]) -> str:
    twins = [each for each in known if caseless(each.rpartition("#")[0]) == caseless(name) != ""]
    close = twins or difflib.get_close_matches(name, known, n=1)
    return f"Did you mean {listed(close)}?" if close else f"Use one of {listed(known, 40)}."


def marked(name: str) -> str:
    """A public name that keeps a trace of what was cut from it, so that no other name shares it."""
    public = public_name(name)
    trace = "".join(chr(ord("a") + byte % 26) for byte in sha256(name.encode()).digest()[:6])
    return public if public == name else f"{trace}/{public}"


def public_names(names: Iterable[str]) -> dict[str, str]:
    """Each one's public name, marked only where two would be alike."""
    alike = grouped(dict.fromkeys(names), lambda name: caseless(public_name(name))).values()
    return {n: marked(n) if len(twins) > 1 else public_name(n) for twins in alike for n in twins}


def listed(values: Iterable[str], most: int = 8) -> str:
    distinct = list(dict.fromkeys(values))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(map(quote, distinct[:most])) + more
