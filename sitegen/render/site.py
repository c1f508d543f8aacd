"""Renders a whole site, sharing the work between processes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sitegen.render import case_index, downloads, pages, switch_words, verdicts, words, workers
from sitegen.render.card import card_svg
from sitegen.render.case_list import CaseList
from sitegen.render.case_page import CasePages
from sitegen.render.gallery import Chart, start_charts
from sitegen.render.painter import painter
from sitegen.render.publish import publishing
from sitegen.render.report import Report
from sitegen.render.summary import summary_json
from sitegen.render.switch_page import switch_page
from sitegen.render.theme import Publication, Theme, asset_name, script

Files = Iterable[tuple[str, bytes]]
Progress = Callable[[int, int], None]
_CASES_A_JOB = 100
# Below this, the charts alone keep a second core busy.
_PARALLEL_FROM_ANSWERS = 4_000


@dataclass(frozen=True)
class Site:
    folder: Path
    files: int
    size: int
    verdict: str


def render_site(report: Report, out: Path, publication: Publication, progress: Progress) -> Site:
    charts = start_charts(report)
    theme = Theme(report, publication)
    card = theme.base_url and painter().ask("rasterise", card_svg(report))
    lists = _Lists(theme)
    sizes: dict[str, int] = {}
    with publishing(out) as stage:

        def write(files: Callable[[], Files]) -> dict[str, int]:
            return dict(stage.write(name, data) for name, data in files())

        jobs = [partial(write, files) for files in _bulk(theme, lists)]
        parallel = report.figures.answers + report.figures.cases > _PARALLEL_FROM_ANSWERS
        with workers.results_of(jobs, parallel=parallel) as results:
            for done, written in enumerate(results, 1):
                sizes |= written
                progress(done, len(jobs) + 1)
        sizes |= write(partial(_reports, theme, charts, sizes))
        # Last, because the index holds every set of cases that another page links to.
        sizes |= write(partial(lists.first_page, sizes))
        if card:
            sizes |= write(lambda: [("card.png", card.result())])
    return Site(out, len(sizes), sum(sizes.values()), str(verdicts.overall(report)))


def _bulk(theme: Theme, lists: "_Lists") -> Iterator[Callable[[], Files]]:
    """The work that grows with the study, longest jobs first."""
    report, cases = theme.report, theme.report.figures.cases
    case_pages = CasePages(theme)

    def some_cases(start: int) -> Files:
        for index in range(start, min(cases, start + _CASES_A_JOB)):
            yield from case_pages.pages(index)

    def search_text(start: int) -> Files:
        yield case_index.text_script(report, start)

    yield lambda: [downloads.study_zip(report.study)]
    yield partial(downloads.answer_tables, report)
    yield lists.later_pages
    yield lists.queue
    yield from (partial(search_text, start) for start in range(0, cases, case_index.TEXT_CHUNK))
    yield from (partial(some_cases, start) for start in range(0, cases, _CASES_A_JOB))


def _reports(theme: Theme, charts: dict[str, Chart], sizes: dict[str, int]) -> Files:
    report = theme.report
    summary = summary_json(report.figures, report.findings).encode()
    yield "data/summary.json", summary
    yield ".nojekyll", b""
    yield theme.site_script_name, theme.site_script
    yield pages.overview(theme)
    yield pages.method(theme)
    yield pages.data_page(theme, sizes | {"data/summary.json": len(summary)}, charts)
    yield pages.not_found(theme)
    for score in report.figures.ranked:
        yield pages.evaluator(theme, score, charts)
    yield pages.compare(theme, charts)
    yield from switch_page(theme, charts)
    for chart in charts.values():
        yield from chart.files(report.study.settings.title)


class _Lists:
    def __init__(self, theme: Theme) -> None:
        self._theme, self._report = theme, theme.report
        grid, cases = self._report.grid, self._report.figures.cases
        self._all = CaseList(theme, "cases", grid.hardest_first.tolist())
        self._title = f"All {words.plural(cases, 'case')}, hardest first"
        missed = int((grid.labelled & (grid.right_answers == 0)).sum())
        self._description = f"{verdicts.scale(self._report)}."
        if grid.runs:
            self._description += f" No answer was right on {words.plural(missed, 'case')}."

    def first_page(self, written: Iterable[str]) -> Files:
        texts = sorted(name for name in written if name.startswith("assets/text-"))
        index_name, index = case_index.index_script(self._report, texts)
        code = script("filter").encode()
        filters = {
            "menus": case_index.menus(self._report),
            "index": index_name,
            "script": asset_name("filter", code),
        }
        yield index_name, index
        yield asset_name("filter", code), code
        yield self._all.page(1, self._title, self._description, filters=filters)

    def later_pages(self) -> Files:
        for page in range(2, self._all.page_count + 1):
            yield self._all.page(page, self._title, self._description, filters=None)

    def queue(self) -> Files:
        report = self._report
        if not (report.figures.switch or report.figures.queue.any()):
            return
        hardest = report.grid.hardest_first
        order = hardest[report.figures.queue[hardest]].tolist()
        order.sort(key=lambda index: report.study.cases[index].expected is not None)
        queue, switch = CaseList(self._theme, "queue", order), report.figures.switch
        title = f"{words.plural(len(order), 'case')} for a person to review"
        kept = switch and switch_words.kept_answers(report, switch.queue_rule)
        yield downloads.queue_csv(report, order)
        for page in range(1, queue.page_count + 1):
            yield queue.page(page, title, f"{title}, of {report.figures.cases:,}.", kept=kept)
