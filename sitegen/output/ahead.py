"""Lays out a large study's evidence on the cores that would be idle while it is scored."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sitegen.report.model import Report
from sitegen.study.model import Study

if TYPE_CHECKING:
    from sitegen.pages.case.evidence import Blocks

# Below this, a second process costs more than it saves.
_FROM_CASES = 500
_CASES_A_JOB = 100


def scored(study: Study, score: Callable[[Study], Report]) -> tuple[Report, Blocks]:
    """The report and, by case id, any blocks of evidence that were made meanwhile."""
    if len(study.cases) < _FROM_CASES or study.settings.publish != "everything":
        return score(study), {}
    from sitegen.output import workers
    from sitegen.pages.case.evidence import blocks

    def lay_out(start: int) -> Blocks:
        return {c.id: list(blocks(c.evidence)) for c in study.cases[start : start + _CASES_A_JOB]}

    jobs = [partial(lay_out, start) for start in range(0, len(study.cases), _CASES_A_JOB)]
    with workers.sharing(jobs, lambda _: None, parallel=True) as results:
        return score(study), {id_: made for part in results() for id_, made in part.items()}
