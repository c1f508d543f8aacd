"""queue.html: the cases for a person to review. It shows no answer and no label."""

from dataclasses import dataclass, replace
from typing import Self

from sitegen.pages.context import Context
from sitegen.pages.environment import Asset
from sitegen.pages.listing.excerpts import excerpts
from sitegen.pages.listing.table import PAGE_ROWS, page_paths, page_title
from sitegen.pages.page import Page
from sitegen.pages.review import ids_name_labels, review_script
from sitegen.report import formats
from sitegen.report.labels import SOUGHT
from sitegen.report.model import Report
from sitegen.scoring.labels.queue import UNSURE_BELOW
from sitegen.study.labels import Sought


@dataclass(frozen=True)
class Row:
    position: int
    id: str
    excerpt: str
    why: str


@dataclass(frozen=True)
class Reason:
    title: str
    cases: int
    meaning: str


@dataclass(frozen=True, kw_only=True)
class QueuePage(Page):
    template = "queue.html"

    script: Asset
    length: str
    # Whether the graders differ on most of the rows to label first.
    aimed: bool
    reasons: list[Reason]
    rows: list[Row]
    hide_ids: bool
    # The paths of the pages on either side.
    previous: str | None
    next: str | None

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return page_paths("queue", len(report.figures.queue.entries))

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report, paths = context.report, cls.paths(context.report)
        entries, first = report.figures.queue.entries, report.figures.queue.first_rows
        length = f"{formats.plural(len(entries), 'case')} for a person to review"
        return cls(
            title=page_title(length, number),
            description=f"{length}, of {report.figures.cases:,}.",
            script=context.once(review_script),
            length=length,
            aimed=2 * sum(why == "disagreement" for _, why in entries[:first]) > first,
            reasons=context.once(_reasons),
            rows=context.once(_rows)[number * PAGE_ROWS : (number + 1) * PAGE_ROWS],
            hide_ids=context.once(ids_name_labels),
            previous=paths[number - 1] if number else None,
            next=paths[number + 1] if number + 1 < len(paths) else None,
        )

    def files(self, context: Context, path: str) -> dict[str, bytes]:
        """Every site has a queue, so the review script comes with its first page."""
        script = {} if self.previous else {self.script.path: self.script.data}
        return super().files(context, path) | script


def _rows(context: Context) -> list[Row]:
    study, why = context.report.study, context.report.figures.queue.why
    # Without their notes, which explain their labels.
    cases = [replace(study.cases[index], note=None) for index in why]
    words = (" · ".join(SOUGHT[each] for each in reasons) for reasons in why.values())
    rows = zip(cases, excerpts(cases), words, strict=True)
    return [Row(n, case.id, text, said) for n, (case, text, said) in enumerate(rows, 1)]


def _reasons(context: Context) -> list[Reason]:
    counts = context.report.figures.queue.reasons
    meanings: dict[Sought, str] = {
        "disputed": "Another person’s opinion would break the tie.",
        "disagreement": "Two of them mostly gave different answers.",
        "unsure": _unsure(context.report),
        "spot check": "The graders agree, but they could be wrong.",
    }
    return [Reason(SOUGHT[s], counts[s], text) for s, text in meanings.items() if counts[s]]


def _unsure(report: Report) -> str:
    if not (score := report.figures.switch):
        return f"An evaluator was under {UNSURE_BELOW}% sure, changed its answer, or gave none."
    return f"{report.name[score.candidate]} was not always sure enough to decide it alone."
