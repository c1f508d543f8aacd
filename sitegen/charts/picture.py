"""One chart, as SVG for a page or as a file that stands alone."""

import re
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from markupsafe import Markup

from sitegen.charts import palette
from sitegen.charts.engine import engine
from sitegen.charts.frame import Drawing, Words, framed
from sitegen.report.source import Provenance

Rows = list[dict[str, Any]]
_SVG = re.compile(r'<svg [^>]*?width="([\d.]+)" height="([\d.]+)"[^>]*>(.*)</svg>', re.S)
# A blog's column.
_FILE_WIDTH = 680


@dataclass(frozen=True)
class Chart:
    """`kind` names a function in `specs.py`, which takes the `rows` and the `options`."""

    key: str
    words: Words
    kind: str
    rows: Rows
    options: dict[str, Any]

    def start(self) -> Future[str]:
        """Has the engine draw it, if it is not doing so already, and returns at once."""
        return self._drawing

    @cached_property
    def _drawing(self) -> Future[str]:
        return engine().ask("draw", self.kind, {"rows": self.rows, **self.options})

    @cached_property
    def _parts(self) -> tuple[float, float, str]:
        """Width, height and content. Waits until it is drawn."""
        ((width, height, body),) = _SVG.findall(self._drawing.result())
        # Vega's class names and hit areas serve only its own scripts.
        body = re.sub(r'<path class="(?:back|fore)ground"[^>]*/>', "", body)
        body = re.sub(r"<\w[^>]*>", lambda tag: _tidy(tag[0]), body)
        return float(width), float(height), body

    @property
    def inline(self) -> Markup:
        """An svg element whose colours follow the page's theme."""
        width, height, body = self._parts
        for colour, variable in palette.VARIABLES.items():
            body = re.sub(f'(fill|stroke)="{colour}"(?=[^<>]*>)', rf'\1="{variable}"', body)
        opening = Markup('<svg viewBox="0 0 {:g} {:g}" role="img" aria-label="{}">')
        return opening.format(width, height, self.words.title) + Markup(f"{body}</svg>")

    def standalone(self, source: Provenance) -> str:
        """An SVG file's text, with the chart's words, its `source` and its rows inside it."""
        width, height, body = self._parts
        words = replace(self.words, href=f"{self.words.href}#chart-{self.key}")
        return framed(Drawing(width, height, Markup(body)), words, source, self.rows, _FILE_WIDTH)


def _tidy(tag: str) -> str:
    """A tag without the attributes and decimals that a picture does not need."""
    tag = re.sub(r' (?:class|pointer-events|aria-\w+|role|font-family)="[^"]*"', "", tag)
    return re.sub(r"(\.\d\d)\d+", r"\1", tag)
