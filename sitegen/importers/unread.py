"""The columns that an import did not read, and the flags that might read them."""

import re
from collections.abc import Iterator
from typing import Literal

from sitegen.importers.columns import Plan
from sitegen.importers.common import listed
from sitegen.importers.request import flag
from sitegen.importers.samples import SECONDS_NAME, Column, named_columns, names_of, spare_columns
from sitegen.importers.source import DRAWN
from sitegen.tables.cells import fold

_REMARKS = re.compile(r"reason|rational|expla|justif|why|critique|(comment|note)s?$")
_HINTS = {
    "wall_s": (SECONDS_NAME, "time"),
    "wall_ms": (re.compile(r"_ms$"), "time"),
    "rationale": (re.compile(r"reason(ing)?$|rational|expla|justif|critique"), "reason"),
}
_LONG = re.compile(r"\n|^.{61}|^(\S+ ){6}")
# Two words, or a script that needs no spaces.
_WORDS = re.compile(r"[^!-~]")


def _whole(column: Column) -> str:
    """The list or conversation that a column is a piece of, if none of that is read already."""
    steps = column.layout.steps(column.name)
    ends = (n for n in range(1, len(steps)) if steps[n].isdecimal() or fold(steps[n - 1]) in DRAWN)
    name = ".".join(steps[: next(ends, None)])
    return column.name if any(u.column.startswith(f"{name}.") for u in column.layout.uses) else name


def _suits(column: Column, key: str | None) -> Literal["tag", "evidence"] | None:
    """Either is the same in all of a case's rows. A tag is short, and many cases share it."""
    layout = column.layout
    ids = (layout.joined(row, layout.columns[key]) if key else id(row) for row in layout.sample)
    pairs = {(id_, text.casefold()) for id_, text in zip(ids, column.cells, strict=True) if text}
    if len(dict(pairs)) < len(pairs):
        return None
    if len(column.counts) <= max(3, len(pairs) // 2) and not any(map(_LONG.search, column.texts)):
        return "tag" if column.classes and len(column.counts) > 1 else None
    return "evidence" if column.mostly(_WORDS.search) else None


def _unread(plan: Plan) -> tuple[list[Column], list[str]]:
    """The columns that were not read, and the names of those that may be evidence."""
    text = "\n".join(
        text for column in named_columns(plan, "evidence") for text in column.texts[:3]
    )
    spare = [c for c in spare_columns(plan) if c.name not in plan.request.columns]
    spare = [c for c in spare if not (" " in c.texts[0] and c.texts[0] in text)]
    likely = (c for c in spare if _suits(c, plan.key) == "evidence" and not c.called(_REMARKS))
    return spare, list(dict.fromkeys(map(_whole, likely)))


def evidence_flags(plan: Plan) -> Iterator[str]:
    """They would publish a column, so they are offered one by one, and never in a command."""
    shown, (_, wholes) = named_columns(plan, "evidence"), _unread(plan)
    drawn = [name for name in wholes if fold(name.rpartition(".")[2]) in DRAWN]
    # Where a column of evidence has gaps, another may fill them.
    full = shown and all(all(column.cells) for column in shown)
    for names in [drawn, *[[name] for name in wholes if name not in drawn and not full][:4]]:
        if flags := " ".join(flag("column", f"evidence={name}") for name in names):
            yield f"  {flags}, if the evaluators were shown {'them' if names[1:] else 'it'}"


def unused(plan: Plan) -> Iterator[str]:
    """After an import: the columns that were not read, and the flags that might read them."""
    spare, wholes = _unread(plan)
    if unread := [_whole(c) if _whole(c) in wholes else c.name for c in spare]:
        yield f"Not read: {listed(unread, 20)}."
    yield from evidence_flags(plan)
    spare = [column for column in spare if _whole(column) not in wholes]
    whose = "EVALUATOR:" * any(len(layout.answers) > 1 for layout in plan.layouts)
    for name in names_of(c for c in spare if c.chances)[:4]:
        one, sure = (flag("column", f"{whose}{f}={name}") for f in ("probability", "confidence"))
        yield f"  {one}, if it is one option's, or {sure}"
    for field, (pattern, what) in _HINTS.items():
        for name in names_of(c for c in spare if c.called(pattern) and not plan.columns(field))[:1]:
            yield f"  {flag('column', f'{whose}{field}={name}')}, if it is each answer's {what}"
    if tags := names_of(c for c in spare if _suits(c, plan.key) == "tag"):
        yield f"  --tag NAME, to slice the figures by any of {listed(tags, 12)}"
