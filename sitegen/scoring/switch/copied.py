"""Whether the corpus's labels may be the candidate's own answers, and so cannot judge it."""

from collections.abc import Iterator

import numpy as np

from sitegen.scoring.draw import Origin
from sitegen.scoring.stats import NONE, Mask
from sitegen.scoring.switch.checks import Check, result_of
from sitegen.scoring.switch.goals import DEFAULT_MARGIN
from sitegen.scoring.switch.pairing import Pairing

TOO_MANY_FOR_LUCK = 30
# If people confirm so many of the labels that go against the incumbent, the rest are believed.
_TO_CHECK = 10


def copied_labels(pairing: Pairing, cases: Mask) -> Iterator[Check]:
    """A perfect candidate looks the same, so people settle it. One label overturned calls for all.

    It goes by the labels as they came, so that correcting a few does not clear the others.
    """
    grid, new, old = pairing.grid, pairing.candidate, pairing.incumbent
    study, order = grid.study, grid.sample.frame.order
    came: Mask = (grid.draw.origin == Origin.RANDOM_CORPUS) & ~grid.draw.chosen
    if not came.any():
        return
    original = np.array([grid.question.index.get(c.original or "", NONE) for c in study.cases])
    given = new.answered & came[:, None]
    same = given & (new.choice == original[:, None])
    whole = (same == given).all(axis=0) & (given.sum(axis=0) >= TOO_MANY_FOR_LUCK)
    if not whole.any():
        return
    against = cases & came & (old.answered & (old.choice != original[:, None])).any(axis=1)
    if against.sum() <= DEFAULT_MARGIN * (cases & came).sum():
        return
    rows = order[against[order]]
    checked = np.array([study.cases[index].id in study.reviews for index in rows])
    overturned = (grid.expected != original)[rows].any()
    needs = len(rows) if overturned else min(_TO_CHECK, len(rows))
    yield Check(
        name="copied labels",
        result=result_of(checked.sum() >= needs),
        needs=needs,
        found=int(checked.sum()),
        wants="checking",
        rows=rows,
        named=rows[~checked][: max(0, needs - int(checked.sum()))],
    )
