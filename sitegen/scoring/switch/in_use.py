"""What two versions of a grader would answer in use, where unsure answers go to the incumbent.

A new version can give the same answers and still do harm, by being sure of its wrong ones.
"""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, Share
from sitegen.scoring.switch.pairing import Pairing
from sitegen.scoring.switch.score import judge_switch
from sitegen.study.settings import Switch


@dataclass(frozen=True)
class InUse:
    """A version's answers, with the incumbent's in place of those that it hands on."""

    run: Run
    handed_on: Share


def in_use(grid: Grid, candidate: Run, baseline: Run) -> tuple[InUse, InUse] | None:
    """Both versions at the baseline's thresholds. None unless the study names another evaluator as
    the incumbent, and states a threshold or has one with which the baseline may replace it."""
    switch, new, old = grid.study.settings.switch, candidate.evaluator.id, baseline.evaluator.id
    if not switch or switch.incumbent in (new, old) or switch.incumbent not in grid.runs:
        return None
    now, before = (Pairing(grid, run, grid.runs[switch.incumbent]) for run in (candidate, baseline))
    stated = switch.threshold
    # A threshold that was stated for the new version means nothing on another scale.
    rescaled = switch.candidate == new and now.certainty.scale != before.certainty.scale
    terms = switch.model_copy(update={"candidate": old, "threshold": None if rescaled else stated})
    usual = _thresholds(Grid(grid.study), terms)
    own = np.full_like(usual, stated) if rescaled and stated is not None else usual
    if np.isnan(own).all():
        return None
    return _with_fallback(now, own), _with_fallback(before, usual)


def _thresholds(grid: Grid, switch: Switch) -> Floats:
    """For each case, the threshold that the site gives its kind. NaN where there is none."""
    found = np.full(len(grid.expected), np.nan if switch.threshold is None else switch.threshold)
    if switch.threshold is None and (whole := judge_switch(grid, switch)):
        # A go-ahead comes last, and so has the say.
        for verdict in ("not shown", "shown"):
            for score in (s for s in (whole, *whole.by_kind.values()) if s.verdict == verdict):
                found[score.cascade.cases] = score.queue_rule.threshold if score.step else np.nan
    return found


def _with_fallback(pairing: Pairing, thresholds: Floats) -> InUse:
    run, certainty = pairing.candidate, pairing.certainty
    steps = np.array([0 if np.isnan(each) else certainty.step_of(each) for each in thresholds])
    handed_on = certainty.steps < steps[:, None]
    # Where the incumbent was never asked it is taken at its best, so that the gap hides no fall.
    theirs = pairing.paired(pairing.incumbent.choice)
    theirs = np.where(pairing.shared[:, None], theirs, run.expected[:, None])
    return InUse(run.answering(np.where(handed_on, theirs, run.choice)), run.share(handed_on))
