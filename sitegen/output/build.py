"""Writes a whole site, sharing the work between processes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen.charts.data import charts_of
from sitegen.charts.engine import engine
from sitegen.charts.link_card import card_svg
from sitegen.errors import Problem
from sitegen.output.folder import Stage, publishing
from sitegen.pages.publication import Publication
from sitegen.report import verdicts
from sitegen.report.model import Report
from sitegen.study.slugs import slug
from sitegen.study.suite import Suite
from sitegen.study.withheld import Withheld

if TYPE_CHECKING:
    from sitegen.pages.case.evidence import Blocks
    from sitegen.pages.registry import Pages

Progress = Callable[[int, int], None]
Files = Iterable[tuple[str, bytes]]
_PAGES_A_JOB = 25
# Below this, the charts alone keep a second core busy.
_PARALLEL_FROM_ANSWERS = 4_000


@dataclass(frozen=True)
class Site:
    folder: Path
    files: int
    size: int
    verdict: str
    # Review sheets that may have been filled in, under the names that they were moved to.
    kept: list[Path]
    # The emails and home paths that it publishes.
    notices: list[Problem] = field(default_factory=list)


def render_site(
    report: Report, blocks: Blocks, out: Path, publication: Publication, progress: Progress
) -> Site:
    """Writes every page, chart and download, and then replaces the site in `out` with them."""
    with publishing(out) as stage:
        _, sizes = _write_study(report, blocks, publication, stage, "", progress)
        sizes.append(stage.write(".nojekyll", b""))
    return Site(out, len(sizes), sum(sizes), str(verdicts.overall(report)), stage.kept)


def render_suite(
    suite: Suite,
    reports: Mapping[str, Report],
    out: Path,
    publication: Publication,
    progress: Progress,
) -> Site:
    """The same for each study, in a folder of its name, and for the front page above them."""
    studies: dict[str, Pages] = {}

    def advance(done: int, total: int) -> None:
        progress(len(studies) * total + done, len(reports) * total)

    with publishing(out) as stage:
        sizes = [stage.write(".nojekyll", b"")]
        for name, report in reports.items():
            place = publication.of_study(suite, name)
            folder = f"{slug(name)}/"
            studies[name], written = _write_study(report, {}, place, stage, folder, advance)
            sizes += written
        from sitegen.pages.suite import Front

        front = Front(suite, publication, studies)
        sizes += (stage.write(path, front.file(path) or b"") for path in front.paths())
    return Site(out, len(sizes), sum(sizes), str(front.verdict), stage.kept)


def _write_study(
    report: Report,
    blocks: Blocks,
    publication: Publication,
    stage: Stage,
    folder: str,
    progress: Progress,
) -> tuple[Pages, list[int]]:
    """Writes one study's files, each after `folder`. Gives its pages, and the files' sizes."""
    stage.confidential |= isinstance(report.study, Withheld)
    charts = charts_of(report)
    for chart in charts.values():
        chart.start()
    # Imported only now, so that the charts are drawn meanwhile.
    from sitegen.output import downloads, workers
    from sitegen.pages.registry import Pages

    def finish_jobs() -> dict[str, int]:
        """Finishes the jobs, and gives the size of every file that they wrote."""
        return {name: size for written in results() for name, size in written.items()}

    pages = Pages(report, publication, charts, finish_jobs, blocks)
    card = engine().ask("rasterise", card_svg(report)) if pages.base_url else None

    def render(paths: list[str]) -> Files:
        return (file for path in paths for file in pages.files(path).items())

    def the_rest() -> Files:
        """The files that wait on the chart engine, which only this process can reach."""
        yield from render(pages.paths(bulk=False))
        for chart in charts.values():
            yield from downloads.chart_files(chart, pages.source)
        if card:
            yield "card.png", card.result()

    bulk = pages.paths(bulk=True)
    batches = [bulk[start : start + _PAGES_A_JOB] for start in range(0, len(bulk), _PAGES_A_JOB)]
    jobs: list[Callable[[], Files]] = [*downloads.jobs(report, pages.base_url)]
    jobs += (partial(render, batch) for batch in batches)
    parallel = report.figures.answers + report.figures.cases > _PARALLEL_FROM_ANSWERS
    if parallel:
        # Workers inherit the templates and grammar that this compiles, instead of each doing so.
        pages.files(bulk[-1])

    def write(files: Callable[[], Files]) -> dict[str, int]:
        return {name: stage.write(folder + name, data) for name, data in files()}

    def begun(position: int) -> None:
        progress(position, len(jobs))

    with workers.sharing(
        [partial(write, job) for job in jobs], begun, parallel=parallel
    ) as results:
        # With no workers, the jobs go first, to give the charts time to be drawn.
        if not parallel:
            finish_jobs()
        rest = write(the_rest)
        return pages, list((finish_jobs() | rest).values())
