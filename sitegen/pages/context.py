"""What every page of one site is made from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from markupsafe import Markup

from sitegen.charts.picture import Chart
from sitegen.pages import markdown
from sitegen.pages.case.evidence import Blocks
from sitegen.pages.environment import Asset, asset, script
from sitegen.pages.publication import Publication
from sitegen.report import history
from sitegen.report.model import Report
from sitegen.report.source import Provenance
from sitegen.study.withheld import Withheld

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    report: Report
    publication: Publication
    # Path to text, for the links at the top of every page.
    tabs: Mapping[str, str]
    charts: Mapping[str, Chart]
    # Gives the size of each download by its path. It is slow, so only the data page calls it.
    download_sizes: Callable[[], Mapping[str, int]]
    blocks: Blocks = field(default_factory=dict)
    _made: dict[object, Any] = field(default_factory=dict, init=False)

    def once(self, make: Callable[["Context"], T]) -> T:
        """`make(self)`, worked out on first use and then shared by this site's pages."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])

    @cached_property
    def below(self) -> Report:
        """The report for pages one folder down, whose links start with ../."""
        return self.report.below()

    @cached_property
    def withheld(self) -> bool:
        """Whether this site has figures alone. A preview has the text, whatever `publish` says."""
        return isinstance(self.report.study, Withheld)

    @cached_property
    def base_url(self) -> str | None:
        """The site's address, ending in a slash, if it is known."""
        return self.publication.address(self.report.study.settings.base_url)

    @cached_property
    def runs_shown(self) -> str:
        report, courses = self.report, self.report.figures.history.courses.values()
        return "; ".join(f"{history.name(report, c)}, {history.shown(report, c)}" for c in courses)

    @cached_property
    def credit(self) -> Markup:
        return markdown.inline(self.report.study.settings.credit or "")

    @cached_property
    def source(self) -> Provenance:
        return Provenance.of(self.report, self.credit.striptags(), self.base_url)

    @cached_property
    def site_script(self) -> Asset:
        return asset("site", script("site", "review_loader", "trail").encode())
