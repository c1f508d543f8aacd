"""Code as HTML. Its text is exactly the code.

Highlighting is the largest cost of a big build, so the commonest languages use tree-sitter,
which is five times as fast as Pygments. Pygments covers the rest.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any

from markupsafe import Markup
from tree_sitter import Language, Parser, Query, QueryCursor

# Stretches of the text in order, each with its element: b for a keyword, i for a comment,
# u for a literal. Bare elements are a quarter the size of spans with classes.
Tokens = Iterator[tuple[str, str]]
_LINE_START = "<a></a>"
_GRAMMARS = {
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", "language_typescript")),
    **dict.fromkeys((".tsx", ".js", ".jsx", ".mjs", ".cjs"), ("typescript", "language_tsx")),
    ".py": ("python", "language"),
    ".go": ("go", "language"),
    ".java": ("java", "language"),
}
# Only a string's own characters, so that code interpolated into it still looks like code.
_LITERAL = re.compile(
    r".*string_(fragment|content|literal_content)|escape_sequence|regex|number|integer|float"
    r"|.*(int|integer|float|floating_point)_literal"
)
# Control characters, which vanish, and those that reorder the code around them.
# A carriage return that ends a line is neither. One class of characters is quick to search for.
_INVISIBLE = re.compile(r"[\x01-\x08\x0b-\x1f\u202a-\u202e\u2066-\u2069](?!(?<=\r)(?:</?\w>)*\n)")


@dataclass(frozen=True, slots=True)
class Code:
    html: Markup
    # The stylesheet that a marked invisible character needs, if there is one.
    styles: tuple[str, ...]


def plain(text: str) -> Code:
    """`text` with nothing marked but its invisible characters."""
    return _exposed(_escaped(text))


def highlight(text: str, path: str, *, numbered: bool = False) -> Code:
    """`text` with its keywords, comments and literals marked, in the language of `path`.

    If it is `numbered`, an empty element begins each line, for a stylesheet to put the number in.
    """
    suffix = re.search(r"\.\w+$", path)
    tokeniser = _tokeniser(suffix[0].lower()) if suffix else None
    html = "".join(
        f"<{element}>{_escaped(value)}</{element}>" if element else _escaped(value)
        for element, value in (tokeniser(text) if tokeniser else [("", text)])
        if value
    )
    if numbered:
        lines = text.removesuffix("\n").count("\n")
        html = _LINE_START + html.replace("\n", f"\n{_LINE_START}", lines)
    return _exposed(html)


def _escaped(text: str) -> str:
    """Text between tags, where only these two characters mean anything."""
    return text.replace("&", "&amp;").replace("<", "&lt;")


def _exposed(html: str) -> Code:
    shown, count = _INVISIBLE.subn(lambda c: f'<mark title="U+{ord(c[0]):04X}">{c[0]}</mark>', html)
    return Code(Markup(shown), ("invisible",) if count else ())


@cache
def _tokeniser(suffix: str) -> Callable[[str], Tokens] | None:
    if suffix in _GRAMMARS:
        package, function = _GRAMMARS[suffix]
        language = Language(getattr(import_module(f"tree_sitter_{package}"), function)())
        return partial(_parsed, Parser(language), _query(language))
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(f"x{suffix}")
    return partial(_lexed, lexer()) if lexer else None


def _query(language: Language) -> Query:
    patterns = set()
    for kind in filter(language.node_kind_is_visible, range(language.node_kind_count)):
        name = language.node_kind_for_id(kind) or ""
        if not language.node_kind_is_named(kind):
            patterns |= {f'"{name}" @b'} if name.isalpha() else set()
        elif name.endswith("comment"):
            patterns.add(f"({name}) @i")
        elif _LITERAL.fullmatch(name):
            patterns.add(f"({name}) @u")
    return Query(language, "\n".join(sorted(patterns)))


def _parsed(parser: Parser, query: Query, text: str) -> Tokens:
    source = text.encode()
    captures = QueryCursor(query).captures(parser.parse(source).root_node)
    ranges = [(n.start_byte, -n.end_byte, tag) for tag, nodes in captures.items() for n in nodes]
    done = 0
    for start, negated_end, element in sorted(ranges):
        if start >= done:
            yield "", source[done:start].decode()
            done = -negated_end
            yield element, source[start:done].decode()
    yield "", source[done:].decode()


def _lexed(lexer: Any, text: str) -> Tokens:
    tokens = [(_element(kind), value) for _, kind, value in lexer.get_tokens_unprocessed(text)]
    # A few lexers drop or add characters.
    return iter(tokens if "".join(value for _, value in tokens) == text else [("", text)])


@cache
def _element(kind: Any) -> str:
    from pygments.token import Comment, Keyword, Number, String

    families = ((Comment, "i"), (Keyword, "b"), (String, "u"), (Number, "u"))
    return next((element for family, element in families if kind in family), "")
