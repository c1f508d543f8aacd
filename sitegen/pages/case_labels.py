"""On a case's page: who labelled it, when and why."""

from dataclasses import dataclass

from sitegen.report.labels import SOUGHT
from sitegen.report.model import Report
from sitegen.study.labels import Label


@dataclass(frozen=True)
class Given:
    label: Label
    shown: str
    day: str
    sought: str
    # Whether the same person has labelled the case again since.
    withdrawn: bool


@dataclass(frozen=True)
class CaseLabels:
    given: list[Given]
    # The corpus's own label, as pages show it, unless it is only these people's vote.
    original: str | None
    disputed: bool


def case_labels(report: Report, index: int) -> CaseLabels | None:
    """None if nobody has labelled the case."""
    case, full = report.study.cases[index], report.names.full
    if not (review := report.study.reviews.get(case.id)):
        return None
    return CaseLabels(
        given=[
            Given(
                label=each,
                shown=full[each.label],
                day=(each.date or "").partition("T")[0],
                sought=SOUGHT[each.sought] if each.sought else "",
                withdrawn=each is not review.latest.get(each.by),
            )
            for each in review.history
        ],
        original=None
        if report.study.came_labelled(case)
        else case.original and full[case.original],
        disputed=review.majority is None,
    )
