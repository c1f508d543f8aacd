"""Whether labels that came in bulk may be the candidate's own answers, and so cannot judge it."""

from collections.abc import Iterator

import numpy as np

from sitegen.scoring.draw import Origin, first_label
from sitegen.scoring.stats import NONE, Mask
from sitegen.scoring.switch.checks import Check, result_of
from sitegen.scoring.switch.goals import DEFAULT_MARGIN
from sitegen.scoring.switch.pairing import Pairing
from sitegen.study.model import Case, Study

TOO_MANY_FOR_LUCK = 30
# Copies that someone skimmed may have had this share corrected.
_CORRECTED = 0.02
# If people confirm so many of the labels that go against the incumbent, the rest are believed.
_TO_CHECK = 10


def copied_labels(pairing: Pairing, cases: Mask) -> Iterator[Check]:
    """A superb candidate looks the same, so people settle it. One label overturned calls for all.

    It goes by the labels as they came, so that correcting a few does not clear the others.
    The queue hides the answers, so its labels are believed.
    """
    grid, new, old = pairing.grid, pairing.candidate, pairing.incumbent
    study, order, draw = grid.study, grid.sample.frame.order, grid.draw
    came = [_as_it_came(study, case) for case in study.cases]
    option = np.array([grid.question.index.get(label or "", NONE) for label in came])[:, None]
    suspect = np.zeros_like(cases)
    for source in (Origin.RANDOM_CORPUS, Origin.RANDOM_FILE):
        given = new.answered & ((draw.origin == source) & ~draw.chosen)[:, None]
        same, count = given & (new.choice == option), given.sum(axis=0)
        copied = (count - same.sum(axis=0) <= _CORRECTED * count) & (count >= TOO_MANY_FOR_LUCK)
        suspect |= cases & same[:, copied].any(axis=1)
    against = suspect & (old.answered & (old.choice != option)).any(axis=1)
    if against.sum() <= DEFAULT_MARGIN * suspect.sum():
        return
    rows = order[against[order]]
    checked = np.array([_checked(study, study.cases[index]) for index in rows])
    reviews = ((study.reviews.get(study.cases[index].id), came[index]) for index in rows)
    overturned = any(review and review.majority != label for review, label in reviews)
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


def _as_it_came(study: Study, case: Case) -> str | None:
    review = study.reviews.get(case.id)
    return first_label(review).label if review and case.original is None else case.original


def _checked(study: Study, case: Case) -> bool:
    """Whether it has had a second look, which left no tie."""
    review = study.reviews.get(case.id)
    if not review or review.majority is None:
        return False
    return len(review.history) > 1 or not (case.original is None or study.came_labelled(case))
