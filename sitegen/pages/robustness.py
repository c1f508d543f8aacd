"""robustness.html: what each variant does to each evaluator."""

from dataclasses import dataclass
from typing import Self

from sitegen.charts.picture import Chart
from sitegen.pages.context import Context
from sitegen.pages.page import Page
from sitegen.report import robustness
from sitegen.report.model import Report
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.variants import Sway
from sitegen.study.settings import Variant


@dataclass(frozen=True)
class Tried:
    variant: Variant
    recipe: str
    sways: list[Sway]
    # The names of the evaluators that were not asked it.
    unasked: list[str]


@dataclass(frozen=True, kw_only=True)
class RobustnessPage(Page):
    template = "robustness.html"

    verdict: Verdict
    worst: Sway
    chart: Chart | None
    tried: list[Tried]

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return [cls.template] if report.figures.sways else []

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report = context.report
        verdict, sways = robustness.lead(report), report.figures.sways
        return cls(
            title=verdict.headline.rstrip("."),
            description=str(verdict),
            verdict=verdict,
            worst=robustness.leading(report),
            chart=context.charts.get("variants"),
            tried=[_tried(report, name) for name in dict.fromkeys(s.variant for s in sways)],
        )


def _tried(report: Report, name: str) -> Tried:
    variant = report.study.variants[name]
    found = {
        score.id: report.figures.variants[score.id].get(name) for score in report.figures.ranked
    }
    unasked = [report.name[id_] for id_, sway in found.items() if not sway]
    return Tried(variant, robustness.recipe(variant), list(filter(None, found.values())), unasked)
