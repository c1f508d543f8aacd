"""What two versions of a grader would answer in use, where unsure answers go to the incumbent.

A new version can give the same answers and still do harm: by being sure of its wrong ones, or by
being so unsure that the incumbent does all the work.
"""

from dataclasses import dataclass, field

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import ROUNDING, Floats, Ints, Share
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.certainty import certainty
from sitegen.scoring.switch.checks import Check, Want, result_of
from sitegen.scoring.switch.pairing import Basis, Pairing
from sitegen.scoring.switch.score import decide_kinds
from sitegen.study.settings import Switch


@dataclass(frozen=True)
class InUse:
    incumbent: str
    basis: Basis
    # Whether the switch still pays, or else why none of this could be tested.
    checks: list[Check]
    # The new version's and the old one's, with the incumbent's for those that they hand on.
    # Empty if they keep every answer.
    answers: list[Run] = field(default_factory=list)
    handed_on: list[Share] = field(default_factory=list)


def in_use(grid: Grid, candidate: Run, baseline: Run) -> InUse | None:
    """Both versions at the baseline's thresholds. None unless a third grader is the incumbent."""
    switch, new, old = grid.study.settings.switch, candidate.evaluator.id, baseline.evaluator.id
    if not switch or switch.incumbent in (new, old):
        return None

    def untested(wants: Want) -> InUse | None:
        check = Check(name="fallback", result="unknown", wants=wants)
        return InUse(switch.incumbent, "time", [check]) if certainty(baseline).signal else None

    if not (incumbent := grid.runs.get(switch.incumbent)):
        return untested("answers")
    now, before = (Pairing(grid, run, incumbent) for run in (candidate, baseline))
    # A threshold that was stated for the new version means nothing on another scale.
    rescaled = switch.candidate == new and now.certainty.scale != before.certainty.scale
    terms = switch.model_copy(update={"threshold": None} if rescaled else {})
    usual = _thresholds(before, terms)
    if np.isnan(usual).all():
        return untested("threshold")
    own = usual * 0 + switch.threshold if rescaled and switch.threshold is not None else usual
    sides = [(now, _steps(now, own)), (before, _steps(before, usual))]
    checks = [_gain(sides, ~np.isnan(usual), switch)]
    if not any(steps.any() for _, steps in sides):
        return InUse(switch.incumbent, now.gain[0], checks)
    handed = [(pairing, pairing.certainty.steps < steps[:, None]) for pairing, steps in sides]
    answers = [_with_fallback(*each) for each in handed]
    shares = [pairing.candidate.share(each) for pairing, each in handed]
    return InUse(switch.incumbent, now.gain[0], checks, answers, shares)


def _thresholds(pairing: Pairing, switch: Switch) -> Floats:
    """For each case, the threshold that the site gives its kind. NaN if the incumbent keeps it."""
    found = np.full(len(pairing.shared), np.nan if switch.threshold is None else switch.threshold)
    if switch.threshold is None and pairing.shared.any():
        for cascade, decision in decide_kinds(pairing, switch).values():
            if decision.verdict in ("shown", "not shown"):
                found[cascade.cases] = pairing.certainty.thresholds[decision.step]
    return found


def _steps(pairing: Pairing, thresholds: Floats) -> Ints:
    certainty, (distinct, of) = pairing.certainty, np.unique(thresholds, return_inverse=True)
    never = len(certainty.thresholds)
    return np.array([never if np.isnan(each) else certainty.step_of(each) for each in distinct])[of]


def _gain(sides: list[tuple[Pairing, Ints]], cases: np.ndarray, switch: Switch) -> Check:
    """On the cases that both versions were asked. A switch that never paid cannot stop paying."""
    cases = cases & sides[0][0].candidate.covers & sides[1][0].candidate.covers
    now, before = (float(Cascade(pairing, cases, steps).gains[0]) for pairing, steps in sides)
    needs = switch.min_speedup if before >= switch.min_speedup - ROUNDING else None
    return Check(
        name="gain",
        result=result_of(True, now < (needs or 0) - ROUNDING),
        needs=needs,
        found=now if now < np.inf else None,
        before=before if before < np.inf else None,
        rows=np.flatnonzero(cases),
    )


def _with_fallback(pairing: Pairing, handed_on: np.ndarray) -> Run:
    run = pairing.candidate
    # Where the incumbent was never asked it is taken at its best, so that the gap hides no fall.
    theirs = pairing.paired(pairing.incumbent.choice)
    theirs = np.where(pairing.shared[:, None], theirs, run.expected[:, None])
    return run.answering(np.where(handed_on, theirs, run.choice))
