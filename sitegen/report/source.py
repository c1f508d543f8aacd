"""Where a figure comes from, for everything that leaves the site."""

from dataclasses import dataclass
from typing import Self

from sitegen.report import formats
from sitegen.report.model import Report
from sitegen.study.settings import Settings

_TITLE_CHARACTERS, _TASK_CHARACTERS, _CREDIT_CHARACTERS = 120, 260, 300


@dataclass(frozen=True)
class Provenance:
    """All plain text. `credit` and `recorded` are empty when the study does not state them."""

    title: str
    task: str
    credit: str
    recorded: str
    # Of the site's top, ending in a slash.
    address: str | None

    @classmethod
    def of(cls, report: Report, credit: str, address: str | None) -> Self:
        return cls(report.study.settings.title, task(report), credit, _recorded(report), address)

    @property
    def line(self) -> str:
        """The study, its date and its credit, in a line or two."""
        title = formats.shorten(self.title, _TITLE_CHARACTERS)
        credit = formats.shorten(self.credit, _CREDIT_CHARACTERS)
        return " ".join(filter(None, [f"Source: “{title}”.", self.recorded, credit]))


def task(report: Report) -> str:
    """What the evaluators were asked or, failing that, what the study says of itself."""
    options = formats.listed([f"“{label}”" for label in report.names.option.values()], last="or")
    text = report.question.instructions or report.study.settings.description
    return formats.shorten(text or f"Answer {options} for each case.", _TASK_CHARACTERS)


def _recorded(report: Report) -> str:
    dates = [run.evaluator.date for run in report.runs]
    if not (known := sorted({date.isoformat() for date in dates if date})):
        return ""
    when = f"from {known[0]} to {known[-1]}" if len(known) > 1 else f"on {known[0]}"
    return f"Answers recorded {when}{'' if all(dates) else ', where a date is given'}."


def how_to_get_generator(settings: Settings) -> str:
    """A sentence or two in Markdown. The pattern of `generator_url` keeps it safe in a shell."""
    address = settings.generator_url
    if not address:
        step = "ask the study’s author for its repository, and run `pip install .` in it"
    elif address.startswith("git+"):
        step = f"run `pip install {address}`"
    else:
        step = f"download its repository from <{address}>, and run `pip install .` in it"
    return f"To get `sitegen`, {step}. The PyPI package called sitegen is someone else’s program."
