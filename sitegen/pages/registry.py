"""The list of pages, and the way from a path to its HTML."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sitegen.charts.picture import Chart
from sitegen.pages.case.evidence import Blocks
from sitegen.pages.case.page import CasePage
from sitegen.pages.compare import ComparePage
from sitegen.pages.context import Context
from sitegen.pages.data import DataPage
from sitegen.pages.evaluator import EvaluatorPage
from sitegen.pages.history import HistoryPage
from sitegen.pages.listing.page import CasesPage
from sitegen.pages.method import MethodPage
from sitegen.pages.no_queue import NoQueuePage
from sitegen.pages.not_found import NotFoundPage
from sitegen.pages.overview import OverviewPage
from sitegen.pages.page import Page
from sitegen.pages.publication import Publication
from sitegen.pages.queue import QueuePage
from sitegen.pages.robustness import RobustnessPage
from sitegen.pages.switch import SwitchPage
from sitegen.pages.what_if import WhatIfPage
from sitegen.report.model import Report
from sitegen.study.withheld import Withheld


@dataclass(frozen=True)
class Entry:
    page: type[Page]
    # The text of a link to its first path, at the top of every page.
    tab: str | None = None
    # Whether its pages grow in number with the cases. Workers write these, and draw no charts.
    bulk: bool = False
    # Whether a site of figures alone goes without it.
    needs_text: bool = False


REGISTRY = (
    Entry(OverviewPage, tab="Overview"),
    Entry(CasesPage, tab="Cases", bulk=True),
    Entry(QueuePage, bulk=True, needs_text=True),
    Entry(NoQueuePage),
    Entry(CasePage, bulk=True),
    Entry(EvaluatorPage),
    Entry(NotFoundPage),
    Entry(ComparePage, tab="Compare"),
    Entry(SwitchPage, tab="Switch"),
    Entry(RobustnessPage, tab="Robustness"),
    Entry(HistoryPage, tab="History"),
    Entry(WhatIfPage, tab="What if"),
    Entry(MethodPage, tab="Method"),
    Entry(DataPage, tab="Data"),
)


class Pages:
    """One study's pages. Each can be rendered alone, in any order."""

    def __init__(
        self,
        report: Report,
        publication: Publication,
        charts: Mapping[str, Chart],
        download_sizes: Callable[[], Mapping[str, int]],
        blocks: Blocks | None = None,
    ) -> None:
        withheld = isinstance(report.study, Withheld)
        paths = {e: e.page.paths(report) for e in REGISTRY if not (withheld and e.needs_text)}
        tabs = {each[0]: entry.tab for entry, each in paths.items() if entry.tab and each}
        self.context = Context(report, publication, tabs, charts, download_sizes, blocks or {})
        self._at = {
            path: (entry, n) for entry, each in paths.items() for n, path in enumerate(each)
        }
        # The first page of each kind. Between them they come with every shared script.
        self.firsts = [each[0] for each in paths.values() if each]
        self.base_url = self.context.base_url
        self.source = self.context.source

    def paths(self, *, bulk: bool) -> list[str]:
        """The paths of the registry's bulk entries, or of its others."""
        return [path for path, (entry, _) in self._at.items() if entry.bulk == bulk]

    def files(self, path: str) -> dict[str, bytes]:
        """The page at `path` and the files that come with it, by path. Empty if there is none."""
        # A heavy case's further parts, such as case/SLUG.2.html, come with its first.
        first = re.sub(r"\.\d+\.html$", ".html", path)
        if first not in self._at:
            return {}
        entry, number = self._at[first]
        files = entry.page.of(self.context, number).files(self.context, first)
        return files if path in files else {}
