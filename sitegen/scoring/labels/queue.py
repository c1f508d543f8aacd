"""The review queue: the cases most worth a person's label, with random spot checks mixed in."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.stats import Floats, Mask
from sitegen.scoring.switch.certainty import certainty
from sitegen.scoring.switch.score import SwitchScore
from sitegen.study.draw import UNBROKEN, draw_position
from sitegen.study.labels import Sought

# With no switch there is no band, so an answer is unsure below this many hundredths of its scale.
UNSURE_BELOW = 80
_ROWS_TO_A_DRAWN = 4
# How many random labels one queue asks for, if so many cases lack one. The next build draws more.
_FEWEST_DRAWN, _MOST_DRAWN = 50, 300


@dataclass(frozen=True)
class Queue:
    # By each case's index, in the order to work them: every reason why it is sought.
    why: dict[int, list[Sought]]
    # The cases that nobody has labelled, and that are left for a later queue.
    later: int
    # How many rows from the top hold the draw's next cases, and how many of those there are: as
    # many as the nearest verdict asks for. Fewer rows may add nothing to the figures yet.
    first_rows: int
    first_drawn: int

    @property
    def entries(self) -> list[tuple[int, Sought]]:
        """Each case with its main reason."""
        return [(index, reasons[0]) for index, reasons in self.why.items()]

    @property
    def reasons(self) -> Counter[Sought]:
        """A case with two reasons counts under both."""
        return Counter(sought for reasons in self.why.values() for sought in reasons)


def review_queue(grid: Grid, switch: SwitchScore | None) -> Queue:
    """Disputed cases, then those with no label, then the rest that nobody has reviewed."""
    cases, reviews = grid.study.cases, grid.study.reviews
    unsure, sureness = _doubt(grid, switch)
    signs: dict[Sought, Mask] = {"disagreement": grid.disagreement, "unsure": unsure}
    doubts = (unsure.astype(int) + grid.disagreement).tolist()
    tied = set(grid.study.disputed)
    why: dict[int, list[Sought]] = {n: ["disputed"] for n, c in enumerate(cases) if c.id in tied}
    unreviewed = sorted(
        (index for index, case in enumerate(cases) if case.id not in reviews),
        key=lambda index: draw_position(cases[index].id),
    )
    lacking = [index for index in unreviewed if not grid.labelled[index]]
    labelled = [index for index in unreviewed if grid.labelled[index]]
    asked = _labels_asked_for(switch)
    most = min(max([_FEWEST_DRAWN, *asked]), _MOST_DRAWN)
    for draw, wanted in (lacking, most), (labelled, 0):
        hard = sorted((n for n in draw if doubts[n]), key=lambda n: (-doubts[n], sureness[n]))
        for index in _mixed(hard, draw, wanted):
            why[index] = [sign for sign, shown in signs.items() if shown[index]] or ["spot check"]
    first = set(lacking[: min(max(UNBROKEN, min(asked, default=0)), most)])
    return Queue(
        why,
        later=sum(index not in why for index in lacking),
        first_rows=max((row for row, index in enumerate(why, 1) if index in first), default=0),
        first_drawn=len(first),
    )


def _mixed(hard: list[int], draw: list[int], wanted: int) -> list[int]:
    """The hard cases with the draw's next in every fourth row, then the rest of its first `wanted`.

    The draw never looks at hardness, so any top part of the list holds an unbroken start of it.
    """
    rows: dict[int, None] = {}
    unlisted = (index for index in draw if index not in rows)
    for index in hard:
        rows[index] = None
        if (len(rows) + 1) % _ROWS_TO_A_DRAWN == 0:
            rows |= dict.fromkeys(islice(unlisted, 1))
    return list(rows | dict.fromkeys(draw[:wanted]))


def _labels_asked_for(switch: SwitchScore | None) -> list[int]:
    """For each open verdict, how many labels drawn from all the cases would settle it."""
    if switch is None:
        return []
    return [
        math.ceil(each.more_labels * switch.cases / each.cases)
        for each in (switch, *switch.by_kind.values())
        if each.more_labels
    ]


def _doubt(grid: Grid, switch: SwitchScore | None) -> tuple[Mask, Floats]:
    """The cases that the candidate or, with none, any evaluator is unsure of, and how sure."""
    unsure, sureness = np.zeros(len(grid.expected), dtype=bool), np.ones(len(grid.expected))
    for run in [grid.runs[switch.candidate]] if switch else grid.runs.values():
        sure = certainty(run)
        steps = sure.steps if sure.signal else np.where(run.answered, UNSURE_BELOW, -1)
        unsure |= run.unstable | (run.asked & (steps < UNSURE_BELOW)).any(axis=1)
        sureness = np.fmin(sureness, run.by_case(steps) / 100)
    return switch.queue if switch else unsure, sureness
