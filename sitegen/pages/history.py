"""history.html: whether the latest run holds. Each run also has a page of its own, in run/."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from sitegen.charts.history import badge, chart_keys
from sitegen.charts.picture import Chart
from sitegen.pages.context import Context
from sitegen.pages.environment import Asset, asset, style
from sitegen.pages.page import Page
from sitegen.report import history, policy
from sitegen.report.checks import Checklist, Telling
from sitegen.report.model import Note, Report
from sitegen.scoring.evaluator.history import Course, Step
from sitegen.scoring.switch.verdict import Decision
from sitegen.study.evidence import criterion_of

_CASES_IN_BRIEF, _CRITERIA = 20, 50


@dataclass(frozen=True)
class Row:
    """A run, in a table of them."""

    step: Step
    title: str
    href: str
    state: str
    is_baseline: bool


@dataclass(frozen=True)
class Told:
    """One run in full, and the table and charts of its evaluator's runs."""

    course: Course
    name: str
    row: Row
    finding: Note
    against: str
    checks: Checklist
    # For each of "worse" and "better": how many cases, and the ids of those that are listed.
    moved: dict[str, tuple[int, list[str]]]
    # The study's criterion, the run's own, and for how many cases. Then how many more there are.
    criteria: list[tuple[tuple[str | None, str], int]]
    more_criteria: int
    rows: list[Row]
    charts: list[Chart]


@dataclass(frozen=True)
class Approved:
    text: str
    lapse: Note | None
    # A title and a rule for each kind, and the checks that it no longer passes.
    rules: list[tuple[str, str]]
    lapsed: list[tuple[str, Checklist]]


@dataclass(frozen=True, kw_only=True)
class HistoryPage(Page):
    template = history.PATH

    # Whether this is one run's page.
    single: bool
    told: list[Told]
    approved: Approved | None = None

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        runs = [history.path(step.saved) for _, step in _runs(report)]
        return [cls.template, *runs] if runs else []

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        if number:
            one = _told(context, *_runs(context.report)[number - 1], single=True)
            title = f"{one.name}: {one.row.title}"
            return cls(title=title, description=one.finding.title, single=True, told=[one])
        report = context.report
        told = [_told(context, c, c.steps[-1], single=False) for c in history.followed(report)]
        words, approved = f"{told[0].finding.title} {told[0].finding.text}", _approved(report)
        return cls(title="History", description=words, single=False, told=told, approved=approved)

    @property
    def stylesheet(self) -> Asset:
        """Shared, since there may be hundreds of runs."""
        return asset("history", style("base", "report", "checks", "history").encode(), "css")

    def files(self, context: Context, path: str) -> dict[str, bytes]:
        if self.single:
            return super().files(context, path)
        sheet = self.stylesheet
        extra = {"badge.svg": badge(context.report).encode(), sheet.path: sheet.data}
        return super().files(context, path) | extra


def _runs(report: Report) -> list[tuple[Course, Step]]:
    return [(course, step) for course in history.followed(report) for step in course.steps]


def _told(context: Context, course: Course, step: Step, *, single: bool) -> Told:
    report, cases = context.report, context.report.study.cases

    def row(each: Step) -> Row:
        words = history.title(each.saved), history.path(each.saved), history.state(course, each)
        return Row(each, *words, each.saved is course.baseline)

    criteria = Counter(
        (criterion_of(report.study.case_of[id_].evidence), words)
        for id_, words in step.saved.wording.criteria.items()
    )
    keys = [] if single else chart_keys(course).values()
    return Told(
        course=course,
        name=history.name(report, course),
        row=row(step),
        finding=history.finding(report, course, step),
        against=history.against(course),
        checks=history.checklist(report, course, step),
        moved={
            way: (len(rows), [cases[n].id for n in rows[: None if single else _CASES_IN_BRIEF]])
            for way, rows in (("worse", step.worse), ("better", step.better))
        },
        criteria=criteria.most_common(_CRITERIA),
        more_criteria=max(0, len(criteria) - _CRITERIA),
        rows=[] if single else list(map(row, reversed(course.steps))),
        charts=[context.charts[key] for key in keys],
    )


def _approved(report: Report) -> Approved | None:
    if not (terms := report.study.policy):
        return None
    rules, telling = (
        policy.rules(report.study),
        Telling(report.study, terms.candidate, terms.fallback),
    )

    def unmet(decision: Decision) -> Checklist:
        checks = telling.checklist([c for c in decision.checks if c.result != "pass"])
        return checks if decision.verdict == "not shown" else checks.decided()

    return Approved(
        text=policy.approval(report.study),
        lapse=history.lapse(report),
        rules=list(rules.values()),
        lapsed=[
            (rules[kind][0], unmet(each))
            for kind, each in report.figures.history.verdicts.items()
            if each.verdict != "shown"
        ],
    )
