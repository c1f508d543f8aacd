"""What two versions of a grader would answer in use, where unsure answers go to the incumbent.

A new version can give the same answers and still do harm, by being sure of its wrong ones.
"""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.pairing import Pairing
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, Share
from sitegen.scoring.switch import judge_switch


@dataclass(frozen=True)
class InUse:
    """A version's answers, with the incumbent's in place of those that it hands on."""

    run: Run
    handed_on: Share


def in_use(grid: Grid, candidate: Run, baseline: Run) -> tuple[InUse, InUse] | None:
    """Both versions at the baseline's thresholds. None unless the study names another evaluator as
    the incumbent, and states a threshold or gives the baseline a go-ahead with one."""
    switch, versions = grid.study.settings.switch, (candidate, baseline)
    ids = [run.evaluator.id for run in versions]
    if not switch or switch.incumbent in ids:
        return None
    incumbent = grid.runs.get(switch.incumbent)
    thresholds = _thresholds(Grid(grid.study), ids[1])
    if incumbent is None or np.isnan(thresholds).all():
        return None
    new, old = (_with_fallback(Pairing(grid, run, incumbent), thresholds) for run in versions)
    return new, old


def _thresholds(grid: Grid, baseline: str) -> Floats:
    """For each case, the threshold that the site gives its kind. NaN where there is none."""
    found, switch = np.full(len(grid.expected), np.nan), grid.study.settings.switch
    if switch and (whole := judge_switch(grid, switch.model_copy(update={"candidate": baseline}))):
        for score in (whole, *whole.by_kind.values()):
            if score.verdict == "shown" or switch.threshold is not None:
                found[score.cascade.cases] = score.queue_rule.threshold if score.step else np.nan
    return found


def _with_fallback(pairing: Pairing, thresholds: Floats) -> InUse:
    run, certainty = pairing.candidate, pairing.certainty
    steps = np.array([0 if np.isnan(each) else certainty.step_of(each) for each in thresholds])
    handed_on = (certainty.steps < steps[:, None]) & pairing.shared[:, None]
    choices = np.where(handed_on, pairing.paired(pairing.incumbent.choice), run.choice)
    return InUse(run.answering(choices), run.share(handed_on, pairing.shared[:, None]))
