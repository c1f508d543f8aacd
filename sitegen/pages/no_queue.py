"""queue.html on a site of figures alone, where nobody could judge a case."""

from dataclasses import dataclass
from typing import Self

from sitegen.pages.context import Context
from sitegen.pages.page import Page
from sitegen.report import formats
from sitegen.report.model import Report
from sitegen.study.withheld import Withheld


@dataclass(frozen=True, kw_only=True)
class NoQueuePage(Page):
    template = "no-queue.html"

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        return ["queue.html"] if isinstance(report.study, Withheld) else []

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        waiting = formats.plural(len(context.report.figures.queue.entries), "case")
        return cls(title="Review queue", description=f"{waiting} for a person to review.")
