"""The author's Markdown, with raw HTML off."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from sitegen.report import formats

_OPEN_QUOTE_WORDS = 120


@cache
def _parser() -> MarkdownIt:
    # An image would be a request to another origin, so it becomes a link.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def prose(text: str, anchor: str, level: int = 3) -> Markup:
    """Markdown as HTML. Its headings start at `level`, and their ids start with `anchor`."""
    tokens = _parser().parse(text)
    top = min((int(t.tag[1]) for t in tokens if t.type == "heading_open"), default=1)
    uses: Counter[str] = Counter()
    for index, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) - top + level)}"
        if token.type == "heading_open":
            name = re.sub(r"\W+", "-", tokens[index + 1].content.lower()).strip("-")
            uses[name] += 1
            token.attrs["id"] = f"{anchor}-{name}" + (f"-{uses[name]}" if uses[name] > 1 else "")
    return Markup(_parser().renderer.render(list(_folded(tokens)), _parser().options, {}))


def _folded(tokens: list[Token]) -> Iterator[Token]:
    """Folds each long quotation, such as a licence, under its first words."""
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.level or token.nesting == 1:
            continue
        block, start = tokens[start:end], end
        texts = [each.content for each in block if each.type == "inline"]
        if token.type == "blockquote_close" and len(" ".join(texts).split()) > _OPEN_QUOTE_WORDS:
            summary = Markup("<details><summary>{}</summary>").format(formats.shorten(texts[0], 60))
            block.insert(0, Token("html_block", "", 0, content=str(summary)))
            block.append(Token("html_block", "", 0, content="</details>"))
        yield from block


def inline(text: str) -> Markup:
    return Markup(_parser().renderInline(text))
