"""The paged table of cases."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from sitegen.pages.context import Context
from sitegen.pages.environment import macros
from sitegen.pages.listing.excerpts import excerpts
from sitegen.pages.marks import MarkRow, MarkRows
from sitegen.report import formats
from sitegen.report.labels import label_text
from sitegen.report.model import Report
from sitegen.scoring.kinds import Kind, possible_kinds
from sitegen.study.model import Case

PAGE_ROWS = 100
# These put any page within a few clicks.
PAGER_STEPS = (-100, -10, -2, -1, 0, 1, 2, 10, 100)
# How many of an evaluator's different answers to a case are named beside its marks.
MOST_NAMED = 2


def short_names(report: Report) -> dict[str, str]:
    """For each option's label, a form that fits under a row of marks."""
    labels = report.names.option.values()
    return {label: formats.clip(label, 36, labels) for label in labels}


def _said(row: MarkRow, short: dict[str, str]) -> str:
    """The answers that are not the label, in words, commonest first."""
    counts = Counter(mark.label for mark in row.marks if mark.glyph).most_common()
    named = [short[label] + (f" ×{n}" if n > 1 else "") for label, n in counts[:MOST_NAMED]]
    more = len(counts) - len(named)
    return ", ".join(named) + (f" and {more} more" if more else "")


def page_paths(stem: str, cases: int) -> list[str]:
    """The pages that so many cases take: `stem`.html, then `stem`-2.html and so on."""
    return [f"{stem}.html", *(f"{stem}-{n}.html" for n in range(2, -(-cases // PAGE_ROWS) + 1))]


def page_title(title: str, number: int) -> str:
    """A list's title on the page at position `number`."""
    return f"{title} (page {number + 1:,})" if number else title


@dataclass(frozen=True, slots=True)
class Row:
    case: Case
    excerpt: str
    label: str
    # One for each evaluator.
    cells: list[Markup]


@dataclass(frozen=True)
class Listing:
    """One page of a list."""

    rows: list[Row]
    kinds: list[Kind]
    # The place of its first row in the whole list, from 1, and that list's length.
    first: int
    total: int
    # Counted from 1, as are the keys of `pager`, which gives the paths of the pages nearby.
    page: int
    pager: dict[int, str]


class Listings:
    """Makes one site's listings, and draws each pattern of answers only once."""

    def __init__(self, context: Context) -> None:
        self._report = context.report
        self._marks = MarkRows(context.report)
        self.excerpts = excerpts(context.report.study.cases)
        self._short = short_names(context.report)
        self._cell = lru_cache(maxsize=20_000)(self._draw)

    def _draw(self, name: str, row: MarkRow) -> Markup:
        return Markup(macros("case_list.html").answers(name, row, _said(row, self._short)))

    def page(self, stem: str, order: list[int], number: int) -> Listing:
        """The page at position `number`, of a list of the cases at the indexes in `order`."""
        paths, page = page_paths(stem, len(order)), number + 1
        near = {1, len(paths), *(page + step for step in PAGER_STEPS)}
        return Listing(
            rows=[self._row(index) for index in order[number * PAGE_ROWS : page * PAGE_ROWS]],
            kinds=possible_kinds(self._report.grid),
            first=number * PAGE_ROWS + 1,
            total=len(order),
            page=page,
            pager={n: paths[n - 1] for n in sorted(near) if 1 <= n <= len(paths)},
        )

    def _row(self, index: int) -> Row:
        report = self._report
        case = report.study.cases[index]
        cells = [
            self._cell(report.name[run.evaluator.id], self._marks.of(run, index))
            for run in report.runs
        ]
        return Row(case, self.excerpts[index], label_text(report, index), cells)
