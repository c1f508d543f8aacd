"""evaluator/SLUG.html: one evaluator's mistakes, weak groups, probabilities, time and cost."""

from dataclasses import dataclass
from typing import Self

from sitegen.charts.picture import Chart
from sitegen.pages import marks, slices
from sitegen.pages.confusion import Matrix, matrices
from sitegen.pages.context import Context
from sitegen.pages.page import Page
from sitegen.pages.slices import SliceRow
from sitegen.report import calibration, formats, sampling, scoreboard, verdicts, weak_spots
from sitegen.report.axis import Axis
from sitegen.report.model import Report
from sitegen.report.scoreboard import Cell
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.evaluator.weak_spots import WeakSpot
from sitegen.study.slugs import slug


@dataclass(frozen=True, kw_only=True)
class EvaluatorPage(Page):
    template = "evaluator.html"

    score: Score
    # Its version, how it was run, and how much it was asked.
    facts: list[str]
    about: str | None
    verdict: Verdict
    # The wrong answers that the verdict is about.
    wrong_href: str
    cells: list[Cell]
    agreement: list[Cell]
    cost_notes: list[str]
    # What its figures rest on, where that is not plain.
    basis: str
    matrices: list[Matrix]
    by_label: list[SliceRow]
    by_tag: dict[str, list[SliceRow]]
    # Each with a phrase that follows "cases".
    weak_spots: list[tuple[WeakSpot, str]]
    axis: Axis
    calibration: str
    derived: bool
    many_passes: bool
    reliability: Chart | None
    latency: Chart | None

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return [report.links.evaluator(score.id) for score in report.figures.ranked]

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report = context.below
        score = report.figures.ranked[number]
        verdict = verdicts.of_evaluator(report, score)
        version = score.model or formats.listed(score.served_models)
        cases = formats.plural(score.asked_cases.count, "case")
        size = f"{cases} × {formats.plural(score.passes, report.names.pass_word)}"
        if score.gaps:
            size = f"{formats.plural(score.answers, 'answer')} to {cases}"
        graded = f"{report.links.evaluator(score.id)}#graded"
        return cls(
            title=verdict.headline.rstrip("."),
            description=str(verdict),
            score=score,
            facts=[fact for fact in (version, score.runner, size) if fact],
            about=report.study.evaluators[score.id].description,
            verdict=verdict,
            wrong_href=_wrong_href(report, score),
            # Grades have a section of their own.
            cells=[c for c in scoreboard.cells(report, score) if c.href != graded],
            agreement=scoreboard.agreement_cells(report, score),
            cost_notes=list(scoreboard.cost_notes(report, [score])),
            basis=sampling.basis(report),
            matrices=matrices(report, score),
            by_label=slices.by_label(report, score),
            by_tag=slices.by_tag(report, score),
            weak_spots=[(s, weak_spots.which(s)) for s in report.figures.weak_spots[score.id]],
            axis=Axis(0, 1),
            calibration=calibration.summary(report, score),
            derived=report.study.evaluators[score.id].probabilities_from is not None,
            many_passes=score.passes > marks.MOST_SLOTS,
            reliability=context.charts.get(f"{slug(score.id)}.reliability"),
            latency=context.charts.get(f"{slug(score.id)}.latency"),
        )


def _wrong_href(report: Report, score: Score) -> str:
    if spots := report.figures.weak_spots[score.id]:
        name = "weak", score.id, spots[0].feature
        return report.links.selection(*name, evaluator=score.id, result="wrong")
    return report.links.cases(score.id, expected=verdicts.weakest_label(score), result="wrong")
