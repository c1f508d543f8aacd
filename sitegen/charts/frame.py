"""Sets a drawing on a card with all that a reader needs who sees it away from the site."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from sitegen.charts import palette
from sitegen.charts.lettering import wrap
from sitegen.report import formats
from sitegen.report.source import Provenance
from sitegen.templating import new_environment

MARGIN = 28
# The size and the line height of each kind of text.
_TITLE, _TASK, _CAPTION, _SMALL = (25, 31), (15, 21), (15, 21), (12.5, 18)
_BOLD_IS_WIDER, _LARGEST_SCALE = 1.08, 1.65


@cache
def environment() -> Environment:
    """For the templates in templates/charts/."""
    made = new_environment(formats.percent, formats.printable)
    made.globals["palette"] = palette
    return made


@dataclass(frozen=True)
class Words:
    """What is said of a picture. A page shows the first three, and a file shows all."""

    title: str
    # How to read it.
    key: str
    caveats: str
    # The sample and the evaluators' versions, which a page gives elsewhere.
    basis: str
    # Where the site shows it, from the site's top.
    href: str
    # The verdict, for a picture that could be read as another without it.
    verdict: str = ""


@dataclass(frozen=True)
class Drawing:
    """SVG elements, and the room that they take."""

    width: float
    height: float
    body: Markup


@dataclass(frozen=True)
class _Line:
    text: str
    y: float
    size: float
    fill: str
    bold: bool


def framed(drawing: Drawing, words: Words, source: Provenance, rows: Any, width: int) -> str:
    """The text of an SVG file `width` pixels wide, which holds `rows` as its metadata."""
    inner, lines, y = width - 2 * MARGIN, list[_Line](), 20.0

    def write(text: str, font: tuple[float, int], fill: str, gap: int, bold: bool = False) -> None:
        nonlocal y
        size, leading = font
        for line in wrap(text, inner / (_BOLD_IS_WIDER if bold else 1), size):
            y += leading
            lines.append(_Line(line, y, size, fill, bold))
        y += gap if text else 0

    write(words.title, _TITLE, palette.INK, 4, bold=True)
    write(f"Task: {source.task}", _TASK, palette.MUTED, 8)
    write(words.verdict, _CAPTION, palette.INK, 0, bold=True)
    y += 16
    top, scale = y, min(_LARGEST_SCALE, inner / drawing.width)
    y += round(drawing.height * scale) + 6
    write(words.key, _CAPTION, palette.INK, 6)
    write(words.caveats, _CAPTION, palette.INK, 6)
    rule, y = y + 12, y + 16
    for text in (words.basis, source.line, source.address + words.href if source.address else ""):
        write(text, _SMALL, palette.MUTED, 2)
    template = environment().get_template("charts/download.svg")
    return template.render(
        words=words,
        lines=lines,
        width=width,
        height=y + 20,
        margin=MARGIN,
        rule=rule,
        placing=f"translate({MARGIN},{top:g}) scale({scale:.4g})",
        body=drawing.body,
        data=json.dumps(rows),
    )
