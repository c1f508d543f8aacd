"""switch.html: can the candidate replace the incumbent?"""

from dataclasses import dataclass
from typing import Self

from sitegen.charts.picture import Chart
from sitegen.pages import slices
from sitegen.pages.context import Context
from sitegen.pages.kind_table import KindTable, kind_table
from sitegen.pages.page import Page
from sitegen.pages.slices import SliceRow
from sitegen.report import bands, caveats, scoreboard, switch, verdicts
from sitegen.report.model import Report
from sitegen.report.scoreboard import Cell
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.pairs import Pair
from sitegen.scoring.switch.cascade import Rule
from sitegen.scoring.switch.holdout import SPLITS, Trial
from sitegen.scoring.switch.score import SwitchScore
from sitegen.scoring.switch.selections import listed_rules
from sitegen.scoring.switch.verdict import MUST_HOLD
from sitegen.study.settings import Switch


@dataclass(frozen=True)
class RuleRow:
    label: str
    rule: Rule


@dataclass(frozen=True)
class TrialRow:
    """One way of choosing a threshold, with the range of those that it chose."""

    label: str
    thresholds: str
    trial: Trial


@dataclass(frozen=True)
class Replay:
    """All below the verdict. In each pair of things, the candidate's comes first."""

    score: SwitchScore
    fine_print: str
    goals: str
    kinds: KindTable | None
    notes: list[str]
    sides: list[Score]
    cells: list[tuple[Cell, ...]]
    by_tag: dict[str, list[tuple[SliceRow, SliceRow]]]
    pair: Pair | None
    runners: str
    mix: str
    chart: Chart | None
    trials: list[TrialRow]
    splits: int
    must_hold: float
    rule_heading: str
    rules: list[RuleRow]
    outcome_rules: list[RuleRow]
    queued: int


@dataclass(frozen=True, kw_only=True)
class SwitchPage(Page):
    template = "switch.html"

    heading: str
    verdict: Verdict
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
        verdict = (
            switch.lead(report, score, full=True) if score else Verdict("Not known yet.", needed)
        )
        return cls(
            title=f"{heading} {verdict.headline.rstrip('.')}",
            description=str(verdict),
            heading=heading,
            verdict=verdict,
            replay=_replay(context, wanted, score) if score else None,
        )


def _replay(context: Context, wanted: Switch, score: SwitchScore) -> Replay:
    report = context.report
    sides = [report.figures.evaluators[id_] for id_ in (score.candidate, score.incumbent)]
    new, old = (slices.by_tag(report, s) or {"label": slices.by_label(report, s)} for s in sides)
    cells = ([*scoreboard.cells(report, s), *scoreboard.agreement_cells(report, s)] for s in sides)
    trials = {
        "The lowest that is on target": score.holdout,
        "The safest that gains enough": score.cautious_holdout,
    }
    return Replay(
        score=score,
        fine_print=switch.fine_print(report, score),
        goals=switch.goals(report, wanted, score),
        kinds=kind_table(report),
        notes=list(scoreboard.notes(report)),
        sides=sides,
        cells=list(zip(*cells, strict=True)),
        by_tag={kind: list(zip(new[kind], old[kind], strict=True)) for kind in new},
        pair=report.figures.standing.pair(score.candidate, score.incumbent),
        runners=verdicts.runners(report, score.incumbent, score.candidate),
        mix=caveats.mix(report),
        chart=context.charts.get("sweep"),
        trials=[
            _trial_row(report, score, label, trial) for label, trial in trials.items() if trial
        ],
        splits=SPLITS,
        must_hold=MUST_HOLD,
        rule_heading=bands.HEADINGS[score.signal],
        rules=[RuleRow(bands.label(report, score, rule), rule) for rule in listed_rules(score)],
        outcome_rules=[
            RuleRow(bands.label(report, score, rule), rule) for rule in score.outcome_rules
        ],
        queued=len(report.figures.queue.entries),
    )


def _trial_row(report: Report, score: SwitchScore, label: str, trial: Trial) -> TrialRow:
    ends = trial.threshold_range
    return TrialRow(label, bands.spread(report, score, ends) if ends else "none found", trial)
