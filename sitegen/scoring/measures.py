"""The figures that a new grader must not let fall, and the slices of cases that each is taken over.

The switch and the gate both guard these.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sitegen.scoring.grid import Grid, Tagged
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Ints, Mask

Figure = Literal["accuracy", "recall", "not cleared", "within one", "not flagged"]


@dataclass(frozen=True, eq=False)
class Measure:
    figure: Figure
    # The cases that it could be over, labelled or not, and the labels that put one in it.
    cases: Ints
    labels: Mask
    # What makes it a slice: a tag's value, a label, or both.
    tagged: Tagged | None = None
    label: str | None = None

    @property
    def name(self) -> str:
        return "tag" if self.tagged else "label" if self.label is not None else self.figure

    def labelled(self, grid: Grid) -> Ints:
        """The labelled cases that it is over."""
        inside: Mask = np.append(self.labels, False)[grid.expected[self.cases]]
        return self.cases[inside]


def merits(grid: Grid, figure: Figure) -> Mask:
    """Whether an answer counts in a grader's favour: a row for each label, and a column for each
    answer. The last row is for no label, and the last column for an error."""
    question, size = grid.question, len(grid.question.names)
    answer = np.append(np.arange(size), -1)
    answered, flagged = answer >= 0, grid.is_outcome(answer, question.positive)
    # If the question names no negative outcome, any decision but the positive one clears.
    cleared = answered & ~flagged & ~grid.is_outcome(answer, question.abstain)
    if question.negative is not None:
        cleared = grid.is_outcome(answer, question.negative)
    distance = np.abs(answer - answer[:, None])
    good = {
        "accuracy": answered & (distance == 0),
        "within one": answered & (distance <= 1),
        "recall": flagged,
        "not cleared": ~cleared,
        "not flagged": ~flagged,
    }[figure]
    return np.broadcast_to(good, distance.shape)


def good_answers(grid: Grid, run: Run, figure: Figure) -> Mask:
    """The answers that count in a run's favour on a figure."""
    return np.asarray(merits(grid, figure)[grid.expected[:, None], run.choice] & run.asked)


def measures(grid: Grid, cases: Mask) -> Iterator[Measure]:
    """Each figure that this study's question has, on all of these cases and then on each slice."""
    question, rows = grid.question, np.flatnonzero(cases)
    options = np.arange(len(question.names))
    labels: dict[Figure, Mask] = {"accuracy": options >= 0}
    if question.positive:
        labels["recall"] = grid.is_outcome(options, question.positive)
    sliced = list(labels)
    # With two outcomes, a positive that is not caught is cleared.
    if question.positive and len(question.outcomes) > 2:
        labels["not cleared"] = labels["recall"]
    if question.type == "score":
        labels["within one"] = options >= 0
    yield from (Measure(figure, rows, among) for figure, among in labels.items())
    for name, index in question.index.items():
        # Recall is the accuracy on a label that is the only positive one.
        if "recall" not in labels or (labels["recall"] != (options == index)).any():
            yield Measure("accuracy", rows, options == index, label=name)
    for part in grid.tagged:
        if 1 < len(inside := part.cases[cases[part.cases]]) < len(rows):
            yield from (Measure(figure, inside, labels[figure], part) for figure in sliced)


def false_alarm_label(grid: Grid, measure: Measure) -> bool:
    """Whether this is accuracy on the cases that a false alarm falls on."""
    question = grid.question
    if measure.label is None or question.positive is None:
        return False
    others = [o for o in question.outcomes if o not in (question.positive, question.abstain)]
    return [question.outcome_of[measure.label]] == (
        [question.negative] if question.negative else others
    )
