"""What a new version does with the cases that nobody has labelled."""

from collections.abc import Iterator

import numpy as np
from scipy.special import bdtr, bdtrc

from sitegen.scoring import stats
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Ints, Mask
from sitegen.scoring.switch.checks import Check, result_of

# How much of an outcome may go, and the chance of stopping an unchanged grader.
_ALLOWED, _FALSE_STOPS = 0.05, 0.005
# So many labels, on cases taken in the fixed random order, say if the change is for the better.
# With fewer cases than the next, that most of them changed may be noise.
TO_LABEL, _FEWEST = 20, 5


def _first(grid: Grid, cases: Mask) -> Ints:
    """The first of these that came with no label. Labelling them brings up no others."""
    order = grid.sample.frame.order
    cases = cases & np.array([case.original is None for case in grid.study.cases])
    return np.asarray(order[cases[order]][:TO_LABEL])


def unlabelled_drift(grid: Grid, new: Run, old: Run) -> Iterator[Check]:
    """Whether it has stopped giving an outcome, and if so, whether a few labels bear it out."""
    cases = np.flatnonzero(new.covers & old.covers & ~grid.labelled)
    watched = grid.question.outcomes
    for outcome in watched if len(cases) else ():
        gives = [grid.is_outcome(run.choice, outcome) for run in (new, old)]
        now, before = (run.by_case(each) for run, each in zip((new, old), gives, strict=True))
        if not (had := stats.total(before[cases])):
            continue
        change = (stats.total(now[cases]) - had) / had
        counts = gives[0].sum(axis=1), new.times_asked, gives[1].sum(axis=1), old.times_asked
        p, dropped = stats.reshuffle_p(*(each[cases] for each in counts)), now < before
        fell = change < -_ALLOWED and p <= _FALSE_STOPS / len(watched)
        # As many others may have been given it instead, which leaves the total as it was.
        mostly = stats.total((before - now)[cases][dropped[cases]]) > max(had / 2, _FEWEST - 0.5)
        # An unchanged grader's abstentions wander from case to case, so only their total tells.
        mostly = mostly and outcome != grid.question.abstain
        first = _first(grid, dropped)[: TO_LABEL * (fell or mostly)]
        waiting, done = first[~grid.labelled[first]], first[grid.labelled[first]]
        # These labels speak for all that it dropped. Among many others they would move no figure.
        wrongly = done[grid.is_outcome(grid.expected[done], outcome)]
        failed = fell and bdtrc(len(wrongly) - 1, len(first), 0.5) <= 2 * _FALSE_STOPS
        yield Check(
            name="unlabelled",
            value=outcome,
            result=result_of(not len(waiting), failed),
            needs=-_ALLOWED,
            found=change,
            before=had / len(cases),
            p=p,
            standard="within noise",
            wants="labels",
            more_labels=len(waiting),
            rows=cases,
            named=wrongly if failed else waiting,
            note=f"Labels decide this: of {len(done)} cases that lost that answer, "
            f"{len(wrongly)} should have kept it."
            if len(done) and not len(waiting)
            else None,
        )


def unlabelled_positives(grid: Grid, old: Run) -> Iterator[Check]:
    """Positives caught cannot be tested while none of them has a label."""
    if grid.question.positive is not None and not grid.positive.any():
        flagged = grid.is_outcome(old.majority, grid.question.positive) & old.covers
        named = _first(grid, flagged & ~grid.labelled)
        yield Check(
            name="recall",
            figure="recall",
            result="unknown",
            needs=0,
            standard="within noise",
            wants="labels",
            more_labels=len(named),
            named=named,
        )


def left_out(grid: Grid, new: Run, old: Run) -> Mask:
    """The unlabelled cases that it lacks, if far too many had one outcome from the old version.

    It need not be asked them all, but a log that loses the flagged ones would hide any drift.
    """
    cases, found = old.covers & ~grid.labelled, np.zeros_like(old.covers)
    asked, watched = (cases & new.covers).sum() / max(1, cases.sum()), grid.question.outcomes
    for outcome in watched:
        had = cases & grid.is_outcome(old.majority, outcome)
        kept, count = int((had & new.covers).sum()), int(had.sum())
        few = kept < (1 - _ALLOWED) * asked * count
        if few and bdtr(kept, count, asked) <= _FALSE_STOPS / len(watched):
            found |= had & ~new.covers
    return found
