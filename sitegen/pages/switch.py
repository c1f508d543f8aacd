"""switch.html: can the candidate replace the incumbent?"""

from dataclasses import dataclass
from typing import Self

from sitegen.charts.picture import Chart
from sitegen.pages.context import Context
from sitegen.pages.page import Page
from sitegen.report import bands, history, sampling, scoreboard, switch
from sitegen.report.checks import Checklist
from sitegen.report.model import Note, Report
from sitegen.report.scoreboard import Cell
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.switch.cascade import Rule
from sitegen.scoring.switch.score import SwitchScore
from sitegen.scoring.switch.selections import listed_steps
from sitegen.study.settings import Switch


@dataclass(frozen=True)
class Judged:
    """The checklist for all cases, or for one kind, which then has a name."""

    kind: str | None
    verdict: Verdict | None
    wants_labels: bool
    checks: Checklist
    basis: str


@dataclass(frozen=True)
class RuleRow:
    step: int
    label: str
    rule: Rule
    judged: bool
    # The check that rules it out, in words.
    obstacle: str


@dataclass(frozen=True)
class Replay:
    """All below the verdict. In each pair of things, the candidate's comes first."""

    score: SwitchScore
    judged: list[Judged]
    fine_print: str
    sides: list[Score]
    cells: list[tuple[Cell, ...]]
    chart: Chart | None
    rule_heading: str
    rules: list[RuleRow]


@dataclass(frozen=True, kw_only=True)
class SwitchPage(Page):
    template = "switch.html"

    heading: str
    verdict: Verdict
    warnings: list[Note]
    # None until both evaluators have answered.
    replay: Replay | None

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return [cls.template] if report.study.settings.switch else []

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report = context.report
        wanted, score = report.study.settings.switch, report.figures.switch
        assert wanted
        heading = switch.question(report, wanted)
        needed = "Both must first answer some of the same cases."
        verdict = switch.lead(report, score) if score else Verdict("Not known yet.", needed)
        return cls(
            title=f"{heading} {verdict.headline.rstrip('.')}",
            description=str(verdict),
            heading=heading,
            verdict=verdict,
            warnings=list(history.warnings(report, (wanted.candidate, wanted.incumbent))),
            replay=_replay(context, wanted, score) if score else None,
        )


def _replay(context: Context, wanted: Switch, score: SwitchScore) -> Replay:
    report = context.report
    sides = [report.figures.evaluators[id_] for id_ in (score.candidate, score.incumbent)]
    kinds: dict[str | None, SwitchScore] = {**score.by_kind} or {None: score}  # type: ignore[dict-item]
    return Replay(
        score=score,
        judged=[
            Judged(
                kind=None if value is None else switch.kind_name(wanted.by or "", value),
                verdict=None if switch.lead_says_all(score) else switch.brief(report, each),
                wants_labels=bool(each.more_labels or each.reason == "copied labels")
                and bool(report.figures.queue.first_rows),
                checks=_checklist(report, each, value),
                basis=switch.basis(report, each),
            )
            for value, each in kinds.items()
        ],
        fine_print=f"{sampling.basis(report)} {switch.fine_print(report, score)}".strip(),
        sides=sides,
        cells=list(zip(*(scoreboard.cells(report, side) for side in sides), strict=True)),
        chart=context.charts.get("sweep"),
        rule_heading=bands.HEADINGS[score.signal],
        rules=[_row(report, score, step) for step in listed_steps(score)],
    )


def _checklist(report: Report, score: SwitchScore, kind: str | None) -> Checklist:
    checks = switch.checklist(report, score, kind)
    return checks.decided() if score.verdict in ("worse", "not worth it") else checks


def _row(report: Report, score: SwitchScore, step: int) -> RuleRow:
    rule, judged = score.sweep[step], step == score.step and not score.by_kind
    obstacle = switch.obstacle(report, score, step)
    return RuleRow(step, bands.label(report, score, rule), rule, judged, obstacle)
