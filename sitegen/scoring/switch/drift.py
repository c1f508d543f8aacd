"""Whether a new version has stopped giving an outcome to cases that nobody has labelled."""

from collections.abc import Iterator

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.switch.checks import Check, result_of

# How much of an outcome may go, and the chance of stopping an unchanged grader.
_ALLOWED, _FALSE_STOPS = 0.05, 0.005
# An outcome with under this share of the answers is watched even if it is not the positive one.
_RARE = 0.25
# So many labels, on cases taken in the fixed random order, say if the change is for the better.
# With fewer cases than the next, that most of them changed may be noise.
TO_LABEL, _FEWEST = 20, 5


def unlabelled_drift(grid: Grid, new: Run, old: Run) -> Iterator[Check]:
    question, order = grid.question, grid.sample.frame.order
    cases = np.flatnonzero(new.covers & old.covers & ~grid.labelled)
    if not len(cases):
        return
    came_labelled = np.array([case.original is not None for case in grid.study.cases])
    watched = [o for o in question.outcomes if o not in (question.negative, question.abstain)]
    for outcome in watched:
        gives = [grid.is_outcome(run.choice, outcome) for run in (new, old)]
        now, before = (run.by_case(each) for run, each in zip((new, old), gives, strict=True))
        had = stats.total(before[cases])
        if not had or (question.positive not in (None, outcome) and had >= _RARE * len(cases)):
            continue
        change = (stats.total(now[cases]) - had) / had
        counts = gives[0].sum(axis=1), new.times_asked, gives[1].sum(axis=1), old.times_asked
        p = stats.reshuffle_p(*(each[cases] for each in counts))
        dropped = (now < before) & ~came_labelled
        # As many others may have been given it instead, which leaves the total as it was.
        mostly = stats.total((before - now)[cases][dropped[cases]]) > max(had / 2, _FEWEST - 0.5)
        fell = mostly or (change < -_ALLOWED and p <= _FALSE_STOPS / len(watched))
        first = order[dropped[order]][: TO_LABEL * fell]
        named = first[~grid.labelled[first]]
        yield Check(
            name="unlabelled",
            value=outcome,
            result=result_of(not len(named)),
            needs=-_ALLOWED,
            found=change,
            before=had / len(cases),
            p=p,
            standard="within noise",
            wants="labels",
            more_labels=len(named),
            rows=cases,
            named=named,
        )
