"""A case page's further rows of marks: its variants, with what was altered."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from markupsafe import Markup

from sitegen.pages.marks import MarkRow, MarkRows
from sitegen.report import robustness
from sitegen.report.model import Report
from sitegen.scoring.evaluator.variants import trials
from sitegen.scoring.kinds import Kind, answer_kinds
from sitegen.scoring.run import Run


@dataclass(frozen=True)
class CaseVariant:
    name: str
    altered: str
    summaries: list[Markup]
    kinds: frozenset[Kind]


class CaseVariants:
    def __init__(
        self, report: Report, marks: MarkRows, summary: Callable[[Run, MarkRow, str], Markup]
    ) -> None:
        self._report, self._marks, self._summary = report, marks, summary
        self._runs = {
            name: [
                (trial.altered, answer_kinds(report.grid, trial.altered))
                for run in report.runs
                if (trial := trials(report.grid, run.evaluator.id).get(name))
            ]
            for name in dict.fromkeys(sway.variant for sway in report.figures.sways)
        }

    def of(self, index: int) -> Iterator[CaseVariant]:
        study = self._report.study
        for name, runs in self._runs.items():
            rows = {r: self._marks.of(r, index, kinds) for r, kinds in runs if r.covers[index]}
            if rows:
                variant = study.variants[name]
                altered = robustness.recipe(variant, study.cases[index].evidence)
                summaries = [self._summary(run, row, name) for run, row in rows.items()]
                kinds = frozenset(kind for row in rows.values() for kind in row.kinds)
                yield CaseVariant(name, altered or variant.description or "", summaries, kinds)
