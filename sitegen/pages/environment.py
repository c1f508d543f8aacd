"""What the page templates can use: filters, styles and scripts."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup
from rcssmin import cssmin

from sitegen.bundled import TEMPLATES
from sitegen.pages import markdown, marks
from sitegen.pages.case import blocks
from sitegen.report import formats
from sitegen.report.names import humanise
from sitegen.study.slugs import slug
from sitegen.templating import new_environment

# In a stylesheet, this ends the rules that lay out a first screen and make it readable.
_LATER = "/* LATER */"
# A right mark and a wrong one.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">'
    '<circle cx="2" cy="4" r="1.5" fill="#2F6AA5"/><path d="M4 2h4v4H4z" fill="#F46A25"/></svg>'
)
_FILTERS = (
    *(formats.percent, formats.percent_range, formats.signed, formats.signed_range),
    formats.counted,
    *(formats.p_value, formats.out_of, formats.number, formats.decimal, formats.as_saved),
    *(formats.tenths, formats.duration, formats.dollars, formats.times, formats.file_size),
    *(formats.plural, formats.listed, formats.shorten, formats.clip, humanise, slug),
    *(blocks.columns, blocks.scalar, markdown.prose, marks.css_class, marks.meaning),
)


@cache
def environment() -> Environment:
    """The one environment. It holds nothing of any study, so rebuilds reuse its templates."""
    made = new_environment(*_FILTERS)
    made.globals.update(
        style=style,
        first_style=first_style,
        script_hash=script_hash,
        CLOCKS=formats.CLOCKS,
        ICON=ICON,
    )
    return made


def macros(partial: str) -> Any:
    """The macros of a file in templates/partials/, as functions that give HTML."""
    return environment().get_template(f"partials/{partial}").module


@cache
def style(*names: str) -> Markup:
    """The named files of templates/css/, joined and minified."""
    return Markup(cssmin("".join(map(_css, names))))


@cache
def first_style(*names: str) -> Markup:
    """As `style`, with only the rules that a first screen needs."""
    return Markup(cssmin("".join(_css(name).partition(_LATER)[0] for name in names)))


def later_style(*names: str) -> str:
    """The rules that `first_style` leaves out."""
    return str(cssmin("".join(_css(name).partition(_LATER)[2] for name in names)))


def _css(name: str) -> str:
    return (TEMPLATES / "css" / f"{name}.css").read_text("utf-8")


def script(*names: str) -> str:
    """The named files of templates/js/, joined."""
    return "".join((TEMPLATES / "js" / f"{name}.js").read_text("utf-8") for name in names)


@cache
def script_hash(text: str) -> Markup:
    """What lets an inline script run under a page's content security policy."""
    digest = hashlib.sha256(text.encode()).digest()
    return Markup(f"'sha256-{base64.b64encode(digest).decode()}'")


@dataclass(frozen=True)
class Asset:
    """A script or stylesheet that pages load from assets/."""

    path: str
    data: bytes


def asset(stem: str, data: bytes, suffix: str = "js") -> Asset:
    """Names a file by its content, because GitHub Pages lets browsers cache for ten minutes."""
    return Asset(f"assets/{stem}.{hashlib.sha256(data).hexdigest()[:10]}.{suffix}", data)
