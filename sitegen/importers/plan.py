"""Opens the tables, keeps the rows that the flags select, and gives each table its layout."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from itertools import chain, islice, product
from pathlib import Path
from typing import Any, NamedTuple

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.columns import (
    CASE_FIELDS,
    FIELDS,
    NAMESAKES,
    VERDICTS,
    Layout,
    Use,
    flags_of,
)
from sitegen.importers.common import choices, grouped, listed
from sitegen.importers.request import Request, Stop
from sitegen.importers.source import Source
from sitegen.study.model import Study
from sitegen.study.size_limits import MAX_CASES
from sitegen.tables import limits
from sitegen.tables.arrow import frame_rows
from sitegen.tables.cells import caseless, fold, text_of
from sitegen.tables.csv import Header
from sitegen.tables.layouts import NothingNested, WhichRows, nested_rows
from sitegen.tables.read import Row, Table, read_table

_CONDITION = re.compile(r"(.+?)(!?)=(.*)", re.S)
_OF_LABELS = ("expected", "labeller")
_OF_ANSWERS = set(FIELDS) - {"case", *CASE_FIELDS}


class Condition(NamedTuple):
    column: str
    negated: bool
    value: str


class Plan:
    """A layout for each table. Those of cases and labels come first."""

    def __init__(self, source: Source, request: Request, old: Study | None) -> None:
        """`old` is the study that the tables will join, if there is one."""
        self.source, self.request, self.old = source, request, old
        self._flags = list(flags_of(request))
        self.cases: list[Layout] = []
        for given in request.cases:
            name = Path(given).name if isinstance(given, str | os.PathLike) else "cases"
            self.cases.append(self._load(open_table(given, name, request, source, True)))
            self.cases[-1].role = ", from --cases"
        self.results = [self._load(table) for table in source.tables]
        # The columns that select rows, and the tables of cases that alone hold such a column.
        self.selecting, self.narrowing = set[str](), list[Layout]()
        self.fixed = set[str]()  # the columns whose values a flag lists
        empty = "this table has no rows", "give a row for each answer"
        problems = [Problem(x.name, None, *empty) for x in self.layouts if not x.rows]
        if source.problems or problems:
            raise StudyError(*source.problems or problems)

    @property
    def layouts(self) -> list[Layout]:
        return [*self.cases, *self.results]

    def _load(self, table: Table) -> Layout:
        """Reads the rows, and refuses as soon as they hold too many cases."""
        unread, ids, held = iter(table.rows), set[int](), list[tuple[int, Row]]()
        while batch := list(islice(unread, MAX_CASES + 1)):
            held += batch
            if len(held) > limits.MAX_ROWS:
                raise limits.too_large(table.name)
            if len(held) > MAX_CASES and not self.request.where:
                part = Layout(table, batch).assign(self._flags, set(), [])
                key = part.columns["case"] or part.columns["evidence"]
                keys = (hash(part.joined(row, key)) for _, row in batch)
                ids.update(keys if key else range(len(held)))
            if len(ids) > MAX_CASES:
                remedy = "take a sample or, if cases repeat, name their id with --column case=NAME"
                message = f"this has more than {MAX_CASES:,} cases"
                raise StudyError(Problem(table.name, held[-1][0], message, remedy))
        return Layout(table, held)

    def settle(self) -> None:
        """Selects the rows, and finds each field's columns."""
        request, flags, notes = self.request, self._flags, self.source.notes
        where, of_labels = _conditions(request.where), _conditions(request.labels_where)
        named = [*flags, *(Use(c.column, "") for c in where + of_labels)]
        for use in (*named, *(Use(name, "") for name in (*request.ignore, request.latest or ""))):
            if (name := use.column) and not any(x.found(use) for x in self.layouts):
                known = [leaf for layout in self.layouts for leaf in layout.leaves]
                raise Stop(f"No column is called {quote(name)}. {choices(name, known)}")
        closed = {use.field for use in flags if not use.column}
        # People call many things a run or a variant.
        closed |= set() if self.source.exact else {"run", "variant"}
        for layout in self._select(where, of_labels) if where or of_labels else self.cases:
            own = [use for use in flags if use.field not in _OF_ANSWERS]
            if not layout.role.endswith("labels"):  # its own name is no case's id
                own = [use for use in own if use.field != "case" or use.column[:1] != "@"]
            elif "expected" not in request.columns:
                said = [u.column for u in flags if u.field in VERDICTS and layout.found(u)]
                own += [Use(name, "expected") for name in said[:1] or ["answer"]]
            layout.assign(own, closed | _OF_ANSWERS, notes)
        held = {use.column: use.field for layout in self.cases for use in layout.uses}
        closed |= {
            f for name, f in held.items() if f in ("expected", "evidence") and f != fold(name)
        }
        if "expected" in held.values():
            closed |= set(_OF_LABELS)
        # Beside the answers, a column of the same name may hold something else.
        other = {*request.ignore, *(use.column for use in flags if use.field in _OF_ANSWERS)}
        flags = [
            use
            for use in flags
            if use.field not in CASE_FIELDS
            or not (use.field in _OF_LABELS or use.column in other)
            or not any(layout.found(use) for layout in self.cases)
        ]
        closed |= {field for name, field in held.items() if name in other and field != "case"}
        for layout in self.results:
            layout.assign(flags, closed, notes)
        shapes = {tuple(layout.columns["evidence"]) for layout in self.layouts}
        # Whether --cases holds one part of the evidence, and another table another.
        self.split = bool(self.cases) and len(shapes - {()}) > 1
        # What makes rows the same case. With neither field, their numbers do.
        self.key = "evidence" if len(shapes) == 1 and all(shapes) else None
        if all(layout.columns["case"] for layout in self.layouts):
            self.key = "case"

    def _select(self, where: list[Condition], of_labels: list[Condition]) -> list[Layout]:
        """Keeps the rows that meet --where, and moves those of labels to tables of their own."""
        self.selecting = {
            n for x in self.layouts for c in where + of_labels for n in x.find(c.column)
        }
        told = [c.column for c in where + of_labels if not c.negated]
        self.fixed = {name for x in self.layouts for column in told for name in x.find(column)}
        shared = [c for c in where if any(x.find(c.column) for x in self.results)]
        cases, results, labels = [], [], []
        for layout in self.cases:
            own = [c for c in where if layout.find(c.column)]
            cases.append(kept := layout.where(_test(layout, own)))
            if set(own) - set(shared):
                self.narrowing.append(kept)
            elif not kept.rows:  # its column of that name means something else
                cases[-1] = layout
        general = [c for c in shared if c.column not in {each.column for each in of_labels}]
        for layout in self.results:
            if of_labels:
                labels.append(layout.where(_test(layout, of_labels + general)))
                labels[-1].role = " of labels"
                layout = layout.where(_test(layout, of_labels), False)
            results.append(layout.where(_test(layout, shared)))
        if of_labels and not any(x.rows for x in labels):
            fault = f"No row meets --labels-where {listed(self.request.labels_where)}"
            for x, column in product(self.results, dict.fromkeys(c.column for c in general)):
                met = x.where(_test(x, of_labels + [c for c in general if c.column != column]))
                if held := [text_of(x.get(row, n)) for n in x.find(column) for _, row in met.rows]:
                    raise Stop(
                        f"{fault} and also --where on {quote(column)}, where the labels have "
                        f"{listed(held)}. Choose theirs with --labels-where {column}=VALUE."
                    )
            raise Stop(f"{fault}{' and also --where' * bool(general)}.")
        if not any(x.rows for x in results) or not all(x.rows for x in cases):
            raise Stop("--where and --labels-where leave no row of answers.")
        total, kept_rows = (sum(len(x.rows) for x in xs) for xs in (self.results, labels + results))
        if dropped := total - kept_rows:
            self.source.notes.append(f"Left out {plural(dropped, 'row')} by --where.")
        self.cases, self.results = ([x for x in xs if x.rows] for xs in (cases + labels, results))
        return self.cases

    def columns(self, field: str) -> list[str]:
        """The field's, in any table."""
        return list(dict.fromkeys(name for each in self.layouts for name in each.columns[field]))

    def spare(self, layout: Layout) -> list[str]:
        """The unused columns that a person might want to name."""
        extras = self.source.extras if layout.answers else ()
        used = {name for u in layout.uses for name in (u.column, *layout.leaves_in(u.column))}
        return [n for n in layout.leaves if n not in used and n.startswith(extras or "")]

    def unexcused(self, layout: Layout, *fields: str) -> list[str]:
        """Those, and the fields' own, that --ignore does not name."""
        ignored = tuple(f"{n}." for name in self.request.ignore for n in layout.find(name))
        names = chain(self.spare(layout), *(layout.columns[field] for field in fields))
        return [name for name in names if not f"{name}.".startswith(ignored)]


def _conditions(texts: Sequence[str]) -> list[Condition]:
    found = []
    for text in texts:
        if not (match := _CONDITION.fullmatch(text)):
            raise SitegenError(f"{quote(text)} is not COLUMN=VALUE or COLUMN!=VALUE.")
        found.append(Condition(match[1].strip(), bool(match[2]), _plain(match[3])))
    return found


def _plain(value: Any) -> str:
    return re.sub(r"^(-?\d+)\.0$", r"\1", caseless(text_of(value)))


def _test(layout: Layout, conditions: list[Condition]) -> Callable[[Row], bool]:
    """Every column must have one of its values, and none that is negated."""
    tests = [
        (next(iter(layout.find(column)), column), negated, {each.value for each in own})
        for (column, negated), own in grouped(conditions, lambda each: each[:2]).items()
    ]
    return lambda row: all((_plain(layout.get(row, c)) in held) != no for c, no, held in tests)


def is_headless(path: Path, request: Request) -> bool:
    return any(fnmatch(path.name, Path(pattern).name) for pattern in request.no_header)


def open_table(
    given: Any, name: str, request: Request, source: Source, of_cases: bool = False
) -> Table:
    """From a path, an Arrow table or a data frame, by the first of --rows that it has."""
    # The names by which a header is told from a title above it.
    wanted = {*NAMESAKES, *(fold(use.column) for use in flags_of(request))} - {""}
    file = Path(given) if isinstance(given, str | os.PathLike) else None
    paths, failures = list(request.rows), []
    if of_cases or not paths:  # a table of cases need not have any, and `*` fits almost anything
        paths = sorted([*paths, ""], key=lambda path: path[:1] == "*")
    for path in paths:
        try:
            if file:
                header: Header = "none" if is_headless(file, request) else "loose"
                table = read_table(file, name, wanted, source.problems, path, header)
            else:
                table = Table(name, nested_rows(frame_rows(given, name), path, name), flat=True)
            rows = iter(table.rows)
            return replace(table, rows=chain(list(islice(rows, 1)), rows), path=file)
        except WhichRows as failure:
            failures.append(failure)
            if request.cases and isinstance(failure, NothingNested) and "" not in paths:
                paths.append("")  # the path may be meant for --cases alone
    raise failures[0]
