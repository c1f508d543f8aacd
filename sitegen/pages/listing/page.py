"""cases.html: every case, hardest first, with filters on its first page."""

import re
from dataclasses import dataclass
from typing import Self

from sitegen.pages.context import Context
from sitegen.pages.environment import script
from sitegen.pages.listing.filter_index import FilterData, filter_data
from sitegen.pages.listing.table import Listing, Listings, page_paths, page_title
from sitegen.pages.page import Page
from sitegen.report import formats, verdicts
from sitegen.report.model import Report
from sitegen.scoring.lists import never_right

_MOST_MENU_VALUES = 100
_MOST_TAG_MENUS = 8
_SCRIPTS = [f"filter_{job}" for job in ("data", "lookup", "search", "select", "words", "rows")]
_SCRIPTS += ["spelt", "filter_page"]


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    # Value to text. None is for a field with too many values to list.
    choices: dict[str, str] | None


@dataclass(frozen=True)
class Filters:
    menus: list[Menu]
    # Name to text.
    checkboxes: dict[str, str]
    # The script at the top of the page, which loads the data, and the one that does the rest.
    loader: str
    script: str
    data: FilterData


@dataclass(frozen=True, kw_only=True)
class CasesPage(Page):
    template = "cases.html"

    listing: Listing
    filters: Filters | None

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return page_paths("cases", report.figures.cases)

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report, grid = context.report, context.report.grid
        title = f"All {formats.plural(report.figures.cases, 'case')}, hardest first"
        description = f"{verdicts.scale(report)}."
        if grid.runs and report.figures.labelled:
            description += f" No answer was right on {formats.plural(never_right(grid), 'case')}."
        return cls(
            title=page_title(title, number),
            description=description,
            listing=context.once(Listings).page("cases", context.once(_order), number),
            filters=None if number else _filters(context),
        )

    def files(self, context: Context, path: str) -> dict[str, bytes]:
        return super().files(context, path) | (self.filters.data.files if self.filters else {})


def _order(context: Context) -> list[int]:
    return list(context.report.grid.hardest_first.tolist())


def _filters(context: Context) -> Filters:
    report = context.report
    checkboxes = {
        "unstable": "Answer changes when asked again",
        "disagree": "Evaluators’ commonest answers differ",
    }
    if report.study.disputed:
        checkboxes["disputed"] = "Label is disputed"
    # The braces keep the files' shared names to themselves.
    joined = f'"use strict";{{\n{_lean(*_SCRIPTS)}}}'
    data = filter_data(report, context.once(Listings).excerpts)
    return Filters(_menus(report), checkboxes, _lean("filter_parts"), joined, data)


def _lean(*names: str) -> str:
    """Scripts without their indents and comment lines. No string in them may span lines."""
    return re.sub(r"(?m)^ *(//.*\n)?", "", script(*names))


def _menus(report: Report) -> list[Menu]:
    names, links = report.names, report.links
    options = {}
    for outcome, members in names.members.items():
        if len(members) > 1:
            options[links.outcome(outcome) or ""] = f"{names.outcome[outcome]} (any)"
        options |= {name: names.full[name] for name in members}
    results = {"right": "Right", "wrong": "Wrong", "always-wrong": "Wrong every time"}
    results |= {"wrong-decision": "A wrong decision"}
    if report.question.type == "score":
        results |= {"within-one": "Within one level"}
    results |= {"error": "No answer", "labelled": "Has a label", "unlabelled": "Awaits a label"}
    menus = [
        Menu("evaluator", "Evaluator", {s.id: report.name[s.id] for s in report.figures.ranked}),
        Menu("expected", "Expected", options),
        Menu("answer", "Answer given", options),
        Menu("result", "Result", results),
    ]
    for name, values in list(report.grid.tags.items())[:_MOST_TAG_MENUS]:
        choices = {value: value for value in values} if len(values) <= _MOST_MENU_VALUES else None
        menus.append(Menu(f"tag.{name}", name, choices))
    return menus
