"""Takes needless bytes out of the templates that a site repeats for every case.

It works on a template's own text as that is compiled, so it costs nothing for each page, and
never touches a study's text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from jinja2.ext import Extension
from jinja2.lexer import TOKEN_DATA, Token, TokenStream
from markupsafe import Markup

_TEMPLATES = (
    "pages/case.html",
    "partials/base.html",
    "partials/case.html",
    "partials/case_list.html",
    "partials/evidence.html",
)
_BLOCKS = r"body|div|fig\w+|footer|h\d|head|header|link|meta|nav|p|section|table|t[dhr]|thead"
_EDITS = (
    (re.compile(r"\s+"), " "),
    # End tags that HTML lets a page leave out, and spaces that it ignores.
    (re.compile(r" ?</(?:td|th|tr)> ?"), ""),
    (re.compile(rf" ?(</?(?:{_BLOCKS})>) ?"), r"\1"),
    (re.compile(rf" (?=<(?:{_BLOCKS}) )"), ""),
    (re.compile(r'(?<=[a-z])="([\w#./-]*\w)"(?=[ >])'), r"=\1"),
)


@lru_cache(maxsize=1_000)
def attribute(value: str) -> Markup:
    """An attribute's value, in quotes unless it is one plain word."""
    return Markup("{}" if re.fullmatch(r"[A-Za-z0-9_.-]+", value) else '"{}"').format(value)


def tightened(html: str) -> str:
    """Our own HTML, with none of a study's text in it, in fewer bytes."""
    for pattern, replacement in _EDITS:
        html = pattern.sub(replacement, html)
    return html


class Tight(Extension):
    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            ours = token.type == TOKEN_DATA and stream.name in _TEMPLATES
            yield token._replace(value=tightened(token.value)) if ours else token
