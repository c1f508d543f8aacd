"""Code as HTML, a line to an element. Its text is exactly the code."""

from functools import cache
from html import escape
from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Number, String

# Bare elements, because they are a quarter the size of spans with classes.
_ELEMENTS = ((Comment, "i"), (Keyword, "b"), (String, "u"), (Number, "u"))


def highlight(text: str, path: str) -> Markup:
    file = PurePosixPath(path.replace("\\", "/"))
    lexer = _lexer(f"x{file.suffix.lower()}") if file.suffix else None
    lines = _marked(lexer, text) if lexer else escape(text, quote=False)
    lines = lines.replace("\n", "\n</span><span>").removesuffix("<span>")
    return Markup(f"<span>{lines}{'' if text.endswith(chr(10)) else '</span>'}")


@cache
def _lexer(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


@cache
def _element(token: Any) -> str:
    return next((element for family, element in _ELEMENTS if token in family), "")


def _marked(lexer: Lexer, text: str) -> str:
    tokens = list(lexer.get_tokens_unprocessed(text))
    # A few lexers drop or add characters.
    if "".join(token[2] for token in tokens) != text:
        return escape(text, quote=False)
    parts = []
    for _, token, value in tokens:
        value = escape(value, quote=False)
        if element := _element(token):
            inside = value.replace("\n", f"</{element}>\n<{element}>")
            value = f"<{element}>{inside}</{element}>".replace(f"<{element}></{element}>", "")
        parts.append(value)
    return "".join(parts)
