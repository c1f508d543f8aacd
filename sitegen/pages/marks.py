"""The small marks that stand for answers."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sitegen.report.model import Report
from sitegen.scoring.kinds import Kind, Kinds, count_kinds
from sitegen.scoring.run import Run
from sitegen.scoring.stats import NONE

# Beyond this many passes, lists draw one bar instead of a mark for each.
MOST_SLOTS = 10
NOT_ASKED = "Not asked"
# A CSS class, kept short because a large site repeats it millions of times, and a legend's words.
_KINDS = {
    Kind.RIGHT: ("r", "matches the label"),
    Kind.ABSTAINED: ("a", "wrongly abstains"),
    Kind.WRONG: ("w", "wrong decision"),
    Kind.ERROR: ("e", "no answer"),
    Kind.UNLABELLED: ("u", "no label yet"),
    Kind.MISSING: ("x", "not asked"),
}


def css_class(kind: Kind) -> str:
    return _KINDS[kind][0]


def meaning(kind: Kind) -> str:
    return _KINDS[kind][1]


@dataclass(frozen=True, slots=True)
class Mark:
    """One answer: the option given, its name for readers, and the letter drawn on its mark."""

    css_class: str
    answer: str | None
    label: str
    glyph: str
    asked: bool


def mark(report: Report, choice: int, kind: Kind) -> Mark:
    """The mark for an answer, from its option's position and its kind."""
    answer = None if choice == NONE else report.question.names[choice]
    glyph = "" if answer is None or kind == Kind.RIGHT else report.names.glyph[answer]
    asked = kind != Kind.MISSING
    return Mark(
        css_class(kind), answer, report.names.answer(answer) if asked else NOT_ASKED, glyph, asked
    )


@dataclass(frozen=True, eq=False)
class MarkRow:
    """One evaluator's answers to one case, in pass order, up to the last that it was asked."""

    marks: list[Mark]
    kinds: dict[Kind, int]
    as_bar: bool
    # For a screen reader.
    spoken: str
    tally: list[str]
    # Right answers, as in "3/5". Empty for a case with no label.
    fraction: str

    @property
    def uniform(self) -> bool:
        return len(set(self.marks)) == 1


class MarkRows:
    """Makes rows. Cases with the same answers share one, so what is drawn from it can be cached."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._row = lru_cache(maxsize=20_000)(self._make)

    def of(self, run: Run, index: int, of_variant: Kinds | None = None) -> MarkRow:
        """The row for the case at `index`. A variant's run comes with its own kinds."""
        report, choices = self._report, run.choice[index]
        kinds = (report.kinds[run.evaluator.id] if of_variant is None else of_variant)[index]
        asked = kinds.tobytes().rstrip(bytes([Kind.MISSING]))
        return self._row(tuple(choices.tolist()), asked, bool(report.grid.labelled[index]))

    def _make(self, choices: tuple[int, ...], kinds: bytes, labelled: bool) -> MarkRow:
        marks = [mark(self._report, c, Kind(k)) for c, k in zip(choices, kinds, strict=False)]
        given = [each.answer for each in marks if each.asked]
        counts = count_kinds(np.frombuffer(kinds, np.int8))
        spoken = [each.label for each in marks]
        if as_bar := len(marks) > MOST_SLOTS:
            spoken = [f"{label} ×{count}" for label, count in Counter(spoken).items()]
        return MarkRow(
            marks=marks,
            kinds=counts,
            as_bar=as_bar,
            spoken=", ".join(spoken) or NOT_ASKED,
            tally=self._report.names.tally(given) or [NOT_ASKED],
            fraction=f"{counts.get(Kind.RIGHT, 0)}/{len(given)}" if labelled and given else "",
        )
