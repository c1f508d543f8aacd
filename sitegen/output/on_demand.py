"""A site that is never written: each file is made when it is asked for."""

from collections.abc import Iterator, Mapping
from functools import cache

from sitegen.charts.data import charts_of
from sitegen.charts.engine import engine
from sitegen.charts.link_card import card_svg
from sitegen.output import downloads
from sitegen.pages.publication import Publication
from sitegen.pages.registry import Pages
from sitegen.pages.suite import Front
from sitegen.report.model import Report
from sitegen.study.slugs import slug
from sitegen.study.suite import Suite


class StudyFiles:
    def __init__(self, report: Report, publication: Publication) -> None:
        self._report, self._charts = report, charts_of(report)
        self.pages = Pages(report, publication, self._charts, self._download_sizes)
        self._jobs = downloads.jobs(report, self.pages.base_url)
        self._files_of = cache(lambda job: dict(job()))
        self._made: dict[str, bytes] = {}

    def file(self, path: str) -> bytes | None:
        """What a build would write at `path`, if anything."""
        makers = self._likely(path)
        while path not in self._made and (files := next(makers, None)) is not None:
            self._made |= files
        return self._made.get(path)

    def _likely(self, path: str) -> Iterator[Mapping[str, bytes]]:
        """Groups of files that may have this one. Each is made only when it is reached."""
        pages, folder, stem = self.pages, path.rpartition("/")[0], path.rpartition(".")[0]
        yield pages.files(f"{stem}.html")
        if path == "card.png" and pages.base_url:
            yield {path: engine().ask("rasterise", card_svg(self._report)).result()}
        if folder == "data":
            yield from map(self._files_of, reversed(self._jobs))
        if folder == "charts" and (chart := self._charts.get(stem.removeprefix("charts/"))):
            yield dict(downloads.chart_files(chart, pages.source))
        if folder in ("assets", "charts") or path == "badge.svg":
            yield from (pages.files(each) for each in pages.firsts if each not in self._made)

    def _download_sizes(self) -> dict[str, int]:
        return {path: len(data) for job in self._jobs for path, data in self._files_of(job).items()}


class SuiteFiles:
    def __init__(self, suite: Suite, reports: Mapping[str, Report]) -> None:
        top = Publication()
        each = {name: StudyFiles(reports[name], top.of_study(suite, name)) for name in reports}
        self._front = Front(suite, top, {name: files.pages for name, files in each.items()})
        self._studies = {slug(name): files for name, files in each.items()}

    def file(self, path: str) -> bytes | None:
        folder, _, rest = path.partition("/")
        study = self._studies.get(folder)
        return self._front.file(path) or (study.file(rest) if study else None)
