"""Confusion matrices for a page."""

from collections.abc import Callable
from dataclasses import dataclass

from sitegen.report.model import Report
from sitegen.report.names import NO_ANSWER
from sitegen.scoring.evaluator.accuracy import Confusion, Score
from sitegen.scoring.stats import Share

# A larger matrix cannot be read, so its commonest confusions are listed instead.
_LARGEST_GRID = 12
_LISTED = 25


@dataclass(frozen=True)
class Entry:
    expected: str
    given: str
    # Among the answers to cases with this label.
    share: Share
    right: bool
    href: str


@dataclass(frozen=True)
class Matrix:
    """Holds `rows` if it is small enough to draw, and otherwise its `commonest` confusions."""

    anchor: str
    title: str
    rows: list[list[Entry]]
    commonest: list[Entry]


def matrices(report: Report, score: Score) -> list[Matrix]:
    """An evaluator's matrix by option, and by outcome too if some outcome has several options."""
    names, links = report.names, report.links

    def matrix(
        what: str, confusion: Confusion, label: dict[str, str], value: Callable[[str], str | None]
    ) -> Matrix:
        def entry(row: int, column: int) -> Entry:
            expected, counts = confusion.names[row], confusion.counts[row]
            if column < len(confusion.names):
                given = confusion.names[column]
                text, filters = label[given], {"answer": value(given)}
            else:
                text, filters = NO_ANSWER, {"result": "error"}
            href = links.cases(score.id, expected=value(expected), **filters)
            estimate = confusion.estimated[row][column] if confusion.estimated else None
            share = Share(counts[column], sum(counts), estimate)
            return Entry(label[expected], text, share, row == column, href)

        size = len(confusion.names)
        columns = range(size + bool(score.unanswered))
        if size <= _LARGEST_GRID:
            rows = [[entry(row, column) for column in columns] for row in range(size)]
            return Matrix(f"confusion-by-{what}", f"By {what}", rows, [])
        wrong = [(r, c) for r in range(size) for c in columns if r != c and confusion.counts[r][c]]
        wrong.sort(key=lambda cell: -confusion.counts[cell[0]][cell[1]])
        listed = [entry(*cell) for cell in wrong[:_LISTED]]
        return Matrix(f"confusion-by-{what}", f"Commonest confusions by {what}", [], listed)

    found = [matrix("option", score.confusion, names.option, lambda name: name)]
    if names.has_families:
        found.append(matrix("outcome", score.outcome_confusion, names.outcome, links.outcome))
    return found
