"""Text and fields as blocks small enough to put on a page."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from sitegen.pages.case.syntax import plain
from sitegen.report import formats

BLOCK_CHARACTERS = 20_000
EMPTY: tuple[object, ...] = (None, "", [], {})
# A fold may be longer if it compresses to what a block of any script can take.
_FOLD_BYTES = 3 * BLOCK_CHARACTERS
# Text of more lines or characters than the first figure shows only the second at each end.
_FOLD_LINES = (16, 5)
_FOLD_CHARACTERS = (1_600, 320)


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    """A captioned piece of evidence: prose, code, fields, or code with fields under it."""

    # Its CSS class, and the stylesheets that it needs.
    kind: str = ""
    styles: tuple[str, ...] = ()
    # Who speaks, on the first block of a turn.
    speaker: str | None = None
    caption: str = ""
    # Said after the caption, more quietly.
    detail: str = ""
    text: str | None = None
    code: Markup | None = None
    first_line: int | None = None
    # The characters that a diff's line numbers take.
    gutter: int = 0
    fields: dict[str, Any] | None = None
    # The middle of a long text, the words that offer it, and the text's end.
    folded: Markup | None = None
    unfold: str = ""
    ending: Markup | None = None


def scalar(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_text(value: Any) -> str:
    """Text as it is, and anything else as indented JSON."""
    return value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)


def columns(value: Any) -> list[str]:
    """The column names, if `value` is a list of like, flat objects that suits a table."""
    if not isinstance(value, list) or not value or not isinstance(value[0], dict):
        return []
    keys = list(value[0])
    alike = all(isinstance(item, dict) and item.keys() == value[0].keys() for item in value)
    if not alike or len(keys) > 4:
        return []
    return [] if any(isinstance(v, dict | list) for item in value for v in item.values()) else keys


def pieces(text: str, caption: str = "") -> Iterator[tuple[str, str]]:
    """The text in lengths that fit a block, cut between lines if possible, each with a caption."""
    start, more = 0, f"{caption} (continued)".lstrip()
    while len(text) - start > BLOCK_CHARACTERS:
        end = text.rfind("\n", start, start + BLOCK_CHARACTERS) + 1 or start + BLOCK_CHARACTERS
        yield text[start:end], more if start else caption
        start = end
    yield text[start:], more if start else caption


def prose(text: str, caption: str = "", kind: str = "") -> Iterator[Block]:
    return (Block(kind=kind, caption=named, text=piece) for piece, named in pieces(text, caption))


def output(text: str, caption: str, kind: str) -> Iterator[Block]:
    """Text that may go on and on, such as a log: its start and its end, with the middle folded."""
    start, end = _fold(text)
    middle = text[start:end]
    fits = len(middle) <= BLOCK_CHARACTERS or len(zlib.compress(middle.encode(), 1)) <= _FOLD_BYTES
    folds = [middle] if fits else [piece for piece, _ in pieces(middle)]
    for number, fold in enumerate(folds):
        head = plain("" if number else text[:start])
        rest, tail = plain(fold), plain(text[end:] if number == len(folds) - 1 else "")
        lines = fold.removesuffix("\n").count("\n") + 1
        amount = (lines, "more line") if lines > 1 else (len(fold), "more character")
        yield Block(
            kind=kind,
            styles=head.styles + rest.styles + tail.styles,
            caption="" if number else caption,
            code=head.html or None,
            folded=rest.html or None,
            unfold=formats.plural(*amount),
            ending=tail.html or None,
        )


def _fold(text: str) -> tuple[int, int]:
    """Where the fold starts and ends, between lines if possible."""
    if text.count("\n") <= _FOLD_LINES[0] and len(text) <= _FOLD_CHARACTERS[0]:
        return len(text), len(text)
    lines, most = _FOLD_LINES[1], _FOLD_CHARACTERS[1]
    *first, _ = text[:most].split("\n", lines)
    start = sum(len(line) + 1 for line in first) or most
    # A final line break starts no line.
    stop = len(text.removesuffix("\n"))
    _, *last = text[max(start, stop - most) : stop].rsplit("\n", lines)
    return start, stop - (len("\n".join(last)) or most)
