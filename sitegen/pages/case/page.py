"""case/SLUG.html: one case's evidence, label and answers."""

import zlib
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Self

from markupsafe import Markup

from sitegen.pages.case import evidence
from sitegen.pages.case.export import export_script
from sitegen.pages.case.history import CaseHistory
from sitegen.pages.case.labels import CaseLabels, case_labels
from sitegen.pages.case.sections import CaseSections, Section
from sitegen.pages.case.variants import CaseVariant, CaseVariants
from sitegen.pages.context import Context
from sitegen.pages.environment import ICON, Asset, asset, later_style, macros
from sitegen.pages.marks import MOST_SLOTS, MarkRow, MarkRows
from sitegen.pages.page import Page
from sitegen.pages.review import CURTAIN, former_keys_script, review_script
from sitegen.report import formats
from sitegen.report.model import Report
from sitegen.scoring.kinds import Kind
from sitegen.scoring.run import Run
from sitegen.study.model import Case

# Compressed bytes. A heavier case continues on further pages.
_PAGE_BUDGET = 95_000
_PLACES = ("evidence", "distributions", "remarks", "usage")
# The stylesheets that only some cases need, in the order that they must apply.
_STYLES = ("headline", "tags", "many", "code", "bare", "fields", "diff", "chat", "invisible")
# A longer id is set smaller, as a criterion is.
_SHORT_HEADING = 64
# With more options than this, letters on the marks would be codes to look up.
_LETTERED_OPTIONS = 12
_SHOWN_OF_GROUP = 5
# Hides the corpus's own steps from a reader who follows a list, until trail.js has replaced them.
_TRAIL = Markup('if(/cases=/.test(location.hash))document.documentElement.className="trail"')


@dataclass(frozen=True, kw_only=True)
class CasePage(Page):
    template = "case.html"
    icon = Asset("assets/icon.svg", ICON.encode())

    case: Case
    criterion: str | None
    label: str | None
    labels: CaseLabels | None
    # None on a site that offers no labelling.
    review_script: str | None
    finding: str
    doubted: bool
    asked: str
    # The ids of the cases on either side.
    previous: str | None
    next: str | None
    # The ids of some other cases in its group, and how many more there are.
    group: list[str]
    more_in_group: int
    legend: Markup
    summaries: list[Markup]
    variants: list[CaseVariant]
    history: Markup
    sections: list[Section]
    # What this site calls a pass.
    word: str
    many_passes: bool
    has_confidence: bool
    later_style: str
    export_script: str
    # For a case that takes several pages: their paths, and this one's position among them.
    parts: tuple[str, ...] = ()
    part: int = 0
    # The places that have more on later parts.
    continued: frozenset[str] = frozenset()

    @property
    def curtain(self) -> Markup:
        return _TRAIL + ";" + CURTAIN if self.review_script else _TRAIL

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return [report.links.case(case.id) for case in report.study.cases]

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report, shared = context.below, context.once(_Shared)
        cases = report.study.cases
        case = cases[number]
        rows = {run: shared.marks.of(run, number) for run in report.runs}
        label = None if case.expected is None else report.names.full[case.expected]
        finding = _finding(report, number, int(report.grid.answers[number]))
        criterion = evidence.headline(case.evidence)
        name = formats.shorten(case.id, 80)
        group = report.grid.sample.group_of(number)
        mates = _following(group, number)
        variants = list(shared.variants.of(number))
        kinds = frozenset(kind for row in rows.values() for kind in row.kinds)
        kinds = kinds.union(*(each.kinds for each in variants))
        return cls(
            # The tab and a link's preview are seen before a blind review, so give nothing away.
            title=f"{name}: {criterion}" if criterion else name,
            description=f"“{criterion}”" if criterion else shared.asked,
            criterion=criterion,
            case=case,
            label=label,
            labels=case_labels(context, number),
            review_script=None if context.withheld else context.once(review_script).path,
            finding=finding,
            doubted=bool(shared.second_look and shared.second_look.cases[number]),
            asked=shared.asked,
            previous=cases[number - 1].id if number else None,
            next=cases[number + 1].id if number + 1 < len(cases) else None,
            group=[cases[index].id for index in mates],
            more_in_group=len(group) - 1 - len(mates),
            legend=shared.legend(kinds),
            variants=variants,
            summaries=[shared.summary(run, row) for run, row in rows.items()],
            history=context.once(CaseHistory).of(number),
            sections=shared.sections.of(number, rows),
            word=shared.sections.word,
            many_passes=any(len(row.marks) > MOST_SLOTS for row in rows.values()),
            later_style=shared.stylesheet.path,
            export_script=shared.export_script.path,
            has_confidence=shared.sections.has_confidence,
        )

    def placed(self, place: str) -> list[Markup]:
        """The HTML of the sections that go in one of the page's places."""
        return [section.html for section in self.sections if section.place == place]

    @property
    def next_part(self) -> str | None:
        return self.parts[self.part + 1] if self.continued else None

    @property
    def long_heading(self) -> bool:
        return bool(self.criterion) or len(self.case.id) > _SHORT_HEADING

    @property
    def styles(self) -> list[str]:
        needed = {name for section in self.sections for name in section.styles}
        wanted = {"tags": self.case.tags, "many": self.many_passes, "headline": self.long_heading}
        return [name for name in _STYLES if name in needed or wanted.get(name)]

    def files(self, context: Context, path: str) -> dict[str, bytes]:
        """One page or, for a heavy case, several: case/SLUG.html, case/SLUG.2.html and so on."""
        html = self.html(context, path)
        if len(html) < _PAGE_BUDGET or _weight(html) < _PAGE_BUDGET:
            return {path: html}
        packed = _pack(self.sections, _weight(replace(self, sections=[]).html(context, path)))
        stem = path.removesuffix(".html")
        parts = (path, *(f"{stem}.{n}.html" for n in range(2, len(packed) + 1)))
        files = {}
        for n, sections in enumerate(packed):
            later = frozenset(section.place for part in packed[n + 1 :] for section in part)
            page = replace(self, sections=sections, parts=parts, part=n, continued=later)
            files[parts[n]] = page.html(context, parts[n])
        return files


def assets(context: Context) -> tuple[Asset, ...]:
    """The files that all of a site's case pages share."""
    shared = context.once(_Shared)
    labelling = () if context.withheld else (context.once(former_keys_script),)
    return shared.stylesheet, shared.export_script, CasePage.icon, *labelling


class _Shared:
    """What is worked out once for all of a site's case pages."""

    def __init__(self, context: Context) -> None:
        self._report = report = context.below
        self.marks = MarkRows(report)
        self.sections = CaseSections(report, context.blocks)
        self.stylesheet = asset("case", later_style("base", "case").encode(), "css")
        self.export_script = export_script(context, self.stylesheet)
        self.second_look = report.figures.second_look if report.figures.beats_guessing else None
        self.asked = _asked(report)
        # Most cases share their pattern of answers with many others.
        self.summary = lru_cache(maxsize=20_000)(self._summary)
        self.legend = lru_cache(_legend)
        self.variants = CaseVariants(report, self.marks, self.summary)

    def _summary(self, run: Run, row: MarkRow, variant: str = "") -> Markup:
        report, id_ = self._report, run.evaluator.id
        summary = macros("case.html").summary
        lettered = len(report.question.names) <= _LETTERED_OPTIONS
        # A variant may have been asked of an earlier run than the marks above it.
        earlier = (when := run.answers[0].run) != report.study.latest_run(id_)
        name = report.name[id_] + f" ({when or 'first run'})" * earlier
        return Markup(summary(name, report.links.evaluator(id_), run, row, lettered, variant))


def _following(group: list[int], index: int) -> list[int]:
    """The next few of its group, and round again, so that links reach all of a large one."""
    at, others = bisect_left(group, index), min(len(group) - 1, _SHOWN_OF_GROUP)
    return sorted(group[(at + n) % len(group)] for n in range(1, others + 1))


def _legend(kinds: frozenset[Kind]) -> Markup:
    return Markup(macros("ui.html").legend(kinds))


def _finding(report: Report, index: int, answers: int) -> str:
    if not answers:
        return "No answers yet"
    if report.study.cases[index].expected is None:
        return f"{formats.plural(answers, 'answer')}, awaiting a label"
    right = int(report.grid.right_answers[index])
    verb = "is" if right == 1 else "are"
    return f"{right:,} of {formats.plural(answers, 'answer')} {verb} right"


def _asked(report: Report) -> str:
    """The question and its options, in brief."""
    options = formats.listed(list(report.names.option.values()), 8, "or")
    instructions = formats.shorten(report.question.instructions or "", 600)
    return f"{instructions} The options: {options}." if instructions else f"Is it {options}?"


def _weight(html: bytes) -> int:
    return len(zlib.compress(html, 1))


def _pack(sections: list[Section], frame: int) -> list[list[Section]]:
    """Divides sections among pages that weigh `frame` when empty.

    The places take turns, so that the first page shows the start of each.
    """
    by_place = [[s for s in sections if s.place == place] for place in _PLACES]
    parts: list[list[Section]] = [[]]
    weight = frame
    for section in filter(None, chain.from_iterable(zip_longest(*by_place))):
        size = _weight(section.html.encode())
        if weight + size > _PAGE_BUDGET and parts[-1]:
            parts.append([])
            weight = frame
        parts[-1].append(section)
        weight += size
    return parts
