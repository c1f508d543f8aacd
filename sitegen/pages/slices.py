"""An evaluator's accuracy by label and by tag, as rows of a table."""

from dataclasses import dataclass

from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.scoring.evaluator.accuracy import Score, Slice

_LISTED_TAGS = 12


@dataclass(frozen=True)
class SliceRow:
    label: str
    figures: Slice
    # The addresses of all its cases, and of those answered wrongly.
    all_href: str
    wrong_href: str


def by_label(report: Report, score: Score) -> list[SliceRow]:
    """A row for each label that some case has."""
    links = report.links
    return [
        SliceRow(
            report.names.full[name],
            part,
            links.cases(score.id, expected=name),
            links.cases(score.id, expected=name, result="wrong"),
        )
        for name, part in score.by_option.items()
        if part.labelled
    ]


def by_tag(report: Report, score: Score) -> dict[str, list[SliceRow]]:
    """For each of the first few tags, a row for each of its values."""

    def row(tag: str, value: str, part: Slice) -> SliceRow:
        hrefs = (report.links.tagged(tag, value, score.id, result=r) for r in ("labelled", "wrong"))
        return SliceRow(humanise(value), part, *hrefs)

    return {
        tag: [row(tag, value, part) for value, part in slices.items()]
        for tag, slices in list(score.by_tag.items())[:_LISTED_TAGS]
    }
