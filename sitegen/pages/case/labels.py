"""On a case's page: who labelled it, when and why."""

from dataclasses import dataclass
from itertools import groupby

from sitegen.pages.context import Context
from sitegen.report.labels import SOUGHT
from sitegen.study.labels import Label, Status, labeller_key, last_words

_NO_LABEL: dict[Status, str] = {"skipped": "Skipped it", "withdrawn": "Took their label back"}


@dataclass(frozen=True)
class Given:
    label: Label
    shown: str
    day: str
    sought: str
    # Why a label does not count, if it does not.
    ended: str


@dataclass(frozen=True)
class CaseLabels:
    given: list[Given]
    # The corpus's own label, as pages show it, unless it is only these people's vote.
    original: str | None
    disputed: bool


def _by_case(context: Context) -> dict[str, list[Label]]:
    labels = context.report.study.labels
    return {id_: list(rows) for id_, rows in groupby(labels, key=lambda each: each.case)}


def case_labels(context: Context, index: int) -> CaseLabels | None:
    """None if nobody has labelled the case or commented on it."""
    study, full = context.report.study, context.report.names.full
    case = study.cases[index]
    if not (rows := context.once(_by_case).get(case.id)):
        return None
    review, last = study.reviews.get(case.id), last_words(rows)

    def ended(row: Label) -> str:
        if row.status or (review and row == review.latest.get(row.by)):
            return ""
        if row.outdated:
            return "given before the evidence or the options changed"
        return "since withdrawn" if last[case.id, labeller_key(row.by)].status else "since replaced"

    return CaseLabels(
        given=[
            Given(
                label=each,
                shown=_NO_LABEL[each.status] if each.status else full.get(each.label, each.label),
                day=(each.date or "").partition("T")[0],
                sought=SOUGHT[each.sought] if each.sought else "",
                ended=ended(each),
            )
            for each in rows
        ],
        original=None
        if review and study.came_labelled(case)
        else case.original and full[case.original],
        disputed=review is not None and review.majority is None,
    )
