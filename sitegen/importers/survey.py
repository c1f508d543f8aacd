"""What the tables hold: every column at a stop, and those that were not read after an import."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from sitegen.errors import plural
from sitegen.importers.columns import VERDICTS, Layout
from sitegen.importers.common import grouped, listed
from sitegen.importers.plan import Plan
from sitegen.redaction import redact
from sitegen.tables.cells import text_of
from sitegen.tables.dotted import Steps

_MOST_ROWS, _MOST_COLUMNS, _MOST_TABLES = 5_000, 60, 6
_WIDTH = 28


def columns(plan: Plan) -> Iterator[str]:
    """A table for each set of files that have the same columns."""
    alike = grouped(plan.layouts, lambda x: (x.role, frozenset(x.top))).values()
    for layouts in islice(alike, _MOST_TABLES):
        yield from _table(layouts)
    several = len(plan.results) > 1 and not (plan.request.rows or "case" in plan.request.columns)
    if (
        several
        and not plan.source.extras
        and all(x.name.lower().endswith(".json") for x in plan.results)
    ):
        yield "If each file is one row, add --rows . and name its id with --column case=@file."


def _table(layouts: Sequence[Layout]) -> Iterator[str]:
    first, total = layouts[0], sum(len(layout.rows) for layout in layouts)
    rows = [(x, row) for x in layouts for _, row in x.rows][:: 1 + (total - 1) // _MOST_ROWS or 1]
    counted = f", of which {len(rows):,} were counted" * (len(rows) < total)
    yield f"\n{listed((x.name for x in layouts), 3)}: {plural(total, 'row')}{first.role}{counted}"
    named = [n for n in first.of_file if len({x.of_file.get(n) for x in layouts}) > 1]
    names = [*dict.fromkeys(chain(*map(_shown, layouts))), *named]
    read = {u.column: "--tag" if u.field == "tags" else u.field for x in layouts for u in x.uses}
    lines, headless = [("column", "read as", "distinct", "such as")], False
    for name in names[:_MOST_COLUMNS]:
        counts = Counter(filter(None, (text_of(x.get(row, name)).strip() for x, row in rows)))
        examples = ", ".join(_cut(text) for text, _ in counts.most_common(3))
        if counts.keys() - {"{}", "[]"} or name in read:
            lines.append((repr(name)[1:-1], read.get(name, ""), f"{len(counts):,}", examples))
        headless |= first.table.delimited and name in counts
    left, middle = (max(len(line[n]) for line in lines) for n in (0, 1))
    yield from (f"  {a:{left}}  {b:{middle}}  {c:>8}  {d}".rstrip() for a, b, c, d in lines)
    if more := names[_MOST_COLUMNS:]:
        yield f"  Also {listed(more, 100)}."
    lists = (s[: s.index("1")] for n in names if "1" in (s := first.steps(n))[1:-1])
    if path := ".".join(next(lists, ())):
        yield f"  For a row for each item of a list, give its path, as in --rows {path}."
    if headless:
        yield "  If the first line is no header, add --no-header FILE."


def _shown(layout: Layout) -> Iterator[str]:
    """Every column, with only a list's first two items, and whole where it is read whole."""
    read = (use.column for use in layout.uses if use.field not in VERDICTS)
    whole = {name: column for column in read for name in layout.leaves_in(column)}
    for name in layout.leaves:
        if not any(step.isdecimal() and int(step) > 1 for step in _places(layout, name)):
            yield whole.get(name, name)


def _places(layout: Layout, name: str) -> list[str]:
    return [s for n, s in enumerate(layout.steps(name)) if layout.steps(name)[:n] in layout.lists]


def _cut(text: str) -> str:
    text = redact(text[:1000])
    return repr(text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…")


def _outermost(steps: Steps, used: set[Steps]) -> str:
    return ".".join(steps[: next((n for n in range(1, len(steps)) if steps[:n] not in used), None)])


def unread(plan: Plan) -> Iterator[str]:
    """Every one. An object or list of which nothing was read goes by its own name."""
    # Rows of labels and of answers share their columns, and either may have read one.
    read = {(x.name, use.column) for x in plan.layouts for use in x.uses}
    names: list[str] = []
    for layout in plan.layouts:
        spare = {n for n in plan.spare(layout) if (layout.name, n) not in read} - plan.selecting
        paths = {name: layout.steps(name) for name in layout.leaves}
        used = {s[:k] for name, s in paths.items() if name not in spare for k in range(len(s))}
        wholes = {name: _outermost(steps, used) for name, steps in paths.items() if name in spare}
        sizes = Counter(wholes.values())
        names += [name if sizes[whole] <= 4 else whole for name, whole in wholes.items()]
    if names:
        yield f"Not read: {listed(names, len(names))}."
        yield "  To publish one, import with --column FIELD=NAME or --tag NAME."
