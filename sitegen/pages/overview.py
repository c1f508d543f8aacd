"""index.html: the verdict, the scoreboard, every answer, and the limits."""

from dataclasses import dataclass
from typing import Self

from sitegen.pages.case.page import assets
from sitegen.pages.context import Context
from sitegen.pages.kind_table import KindTable, kind_table
from sitegen.pages.label_summary import LabelSummary, label_summary
from sitegen.pages.page import Page
from sitegen.pages.wall import Wall, wall
from sitegen.report import caveats, look_first, robustness, scoreboard, switch, verdicts
from sitegen.report.axis import Axis
from sitegen.report.model import Note, Report
from sitegen.report.scoreboard import Cell
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.accuracy import Score

_LONG_TITLE = 44


@dataclass(frozen=True)
class SwitchSummary:
    question: str
    verdict: Verdict
    kinds: KindTable | None


@dataclass(frozen=True, kw_only=True)
class OverviewPage(Page):
    template = "overview.html"

    # The study's title, split after its first comma.
    heading: str
    subheading: str
    long_heading: bool
    scale: str
    verdict: Verdict
    switch: SwitchSummary | None
    swayed: Verdict | None
    warnings: list[Note]
    board: list[tuple[Score, list[Cell]]]
    axis: Axis
    has_repeats: bool
    scoreboard_notes: list[str]
    cost_notes: list[str]
    # The evaluators that have figures for whole groups.
    grouped: list[Score]
    labels: LabelSummary | None
    wall: Wall | None
    look_first: list[Note]
    stated_limits: str | None
    limits: list[Note]

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return ["index.html"]

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report = context.report
        verdict, ranked = verdicts.overall(report), report.figures.ranked
        first, comma, rest = report.study.settings.title.partition(", ")
        costs, limits = list(scoreboard.cost_notes(report, ranked)), caveats.further_limits(report)
        if costs:
            costs += [note.text for note in limits if note.key == "cost"]
            limits = [note for note in limits if note.key != "cost"]
        return cls(
            title=verdict.headline.rstrip(":."),
            description=str(verdict),
            heading=first + comma,
            subheading=rest,
            long_heading=len(report.study.settings.title) > _LONG_TITLE,
            scale=verdicts.scale(report),
            verdict=verdict,
            switch=_switch_summary(report),
            swayed=robustness.lead(report) if report.figures.sways else None,
            warnings=list(caveats.warnings(report)),
            board=[(score, scoreboard.cells(report, score)) for score in ranked],
            axis=Axis.of_accuracy(score.accuracy_interval for score in ranked),
            has_repeats=any(score.passes > 1 for score in ranked),
            scoreboard_notes=list(scoreboard.basis_notes(report)),
            cost_notes=costs,
            grouped=[score for score in ranked if score.by_group],
            labels=label_summary(report),
            wall=wall(report) if ranked else None,
            look_first=look_first.notes(report),
            stated_limits=report.study.limits,
            limits=limits,
        )

    def files(self, context: Context, path: str) -> dict[str, bytes]:
        """Every site has an overview, so the files that other pages share come with it."""
        shared = (context.site_script, *assets(context))
        return super().files(context, path) | {each.path: each.data for each in shared}


def _switch_summary(report: Report) -> SwitchSummary | None:
    wanted, score = report.study.settings.switch, report.figures.switch
    if not (wanted and score):
        return None
    question = switch.question(report, wanted)
    return SwitchSummary(question, switch.without_accuracies(report, score), kind_table(report))
