"""What two versions of a grader would answer in use, where unsure answers go to the incumbent.

A new version can give the same answers and still do harm: by being sure of its wrong ones, or by
being so unsure that the incumbent does all the work.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import ROUNDING, Floats, Mask, Share
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.certainty import certainty
from sitegen.scoring.switch.checks import Check, Want, result_of
from sitegen.scoring.switch.pairing import Basis, Pairing
from sitegen.scoring.switch.policy import cases_by_kind, keeping, kept, run_from
from sitegen.scoring.switch.score import decide_kinds
from sitegen.study.policy import Policy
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
    # The new version's answers that are handed on.
    handed: Mask | None = None
    under_policy: bool = False


def in_use(grid: Grid, candidate: Run, baseline: Run) -> InUse | None:
    """Both versions under the policy, if it is the baseline's, or else at its thresholds.

    None unless a third grader is the incumbent.
    """
    switch, policy = grid.study.settings.switch, grid.study.policy
    new, old = candidate.evaluator.id, baseline.evaluator.id
    if policy and old == policy.candidate and new != policy.fallback:
        return _under(policy, grid, candidate, baseline)
    # Two runs of a grader that nobody means to switch to have no fallback.
    if not switch or switch.incumbent in (new, old) or new == old != switch.candidate:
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
    sides, keeps_all = [], True
    for pairing, thresholds in ((now, own), (before, usual)):
        scale, (distinct, of) = pairing.certainty, np.unique(thresholds, return_inverse=True)
        never = len(scale.thresholds)
        steps = np.array([never if np.isnan(t) else scale.step_of(t) for t in distinct])[of]
        sides.append(keeping(pairing, scale.steps >= steps[:, None]))
        keeps_all &= not steps.any()
    return _replayed(sides, [_gain(sides, ~np.isnan(usual), switch)], keeps_all)


def _under(policy: Policy, grid: Grid, *runs: Run) -> InUse:
    fallback = run_from(grid, grid.study.approved_answers[policy.fallback])
    sides = [keeping(Pairing(grid, run, fallback), kept(grid, run, policy)) for run in runs]
    kinds = cases_by_kind(grid, policy.by)
    # Each kind was approved for its own gain, which a larger kind must not stand in for.
    checks = [
        replace(_gain(sides, kinds[kind], policy.switch), tag=policy.by, value=kind or None)
        for kind in policy.kinds
    ]
    rules = (keep.model_dump(exclude_none=True) for keep in policy.kinds.values())
    keeps_all = len(policy.kinds) == len(kinds) and not any(rules)
    return replace(_replayed(sides, checks, keeps_all), under_policy=True)


def _replayed(sides: list[Pairing], checks: list[Check], keeps_all: bool) -> InUse:
    handed = [pairing.certainty.steps < 0 for pairing in sides]
    found = InUse(sides[0].incumbent.evaluator.id, sides[0].gain[0], checks, handed=handed[0])
    if keeps_all:
        return found
    answers = list(map(_with_fallback, sides, handed))
    shares = [pairing.candidate.share(each) for pairing, each in zip(sides, handed, strict=True)]
    return replace(found, answers=answers, handed_on=shares)


def _thresholds(pairing: Pairing, switch: Switch) -> Floats:
    """For each case, the threshold that the site gives its kind. NaN if the incumbent keeps it."""
    found = np.full(len(pairing.shared), np.nan if switch.threshold is None else switch.threshold)
    if switch.threshold is None and pairing.shared.any():
        for cascade, decision in decide_kinds(pairing, switch).values():
            if decision.verdict in ("shown", "not shown"):
                found[cascade.cases] = pairing.certainty.thresholds[decision.step]
    return found


def _gain(sides: list[Pairing], cases: Mask, switch: Switch) -> Check:
    """On the cases that both versions were asked. A switch that never paid cannot stop paying."""
    cases = cases & sides[0].candidate.covers & sides[1].candidate.covers
    now, before = (float(Cascade(pairing, cases).gains[0]) for pairing in sides)
    needs = switch.min_speedup if before >= switch.min_speedup - ROUNDING else None
    # A run that stops saving its times has not shown that it is still quick.
    alike = sides[0].gain[0] == sides[1].gain[0] or sides[1].gain[0] == "calls" or not needs
    return Check(
        name="gain",
        result=result_of(alike, now < (needs or 0) - ROUNDING),
        needs=needs,
        found=now if now < np.inf else None,
        before=before if before < np.inf else None,
        wants="timings",
        rows=np.flatnonzero(cases),
    )


def _with_fallback(pairing: Pairing, handed_on: Mask) -> Run:
    run = pairing.candidate
    # Where the incumbent was never asked it is taken at its best, so that the gap hides no fall.
    theirs = pairing.paired(pairing.incumbent.choice)
    theirs = np.where(pairing.shared[:, None], theirs, run.expected[:, None])
    return run.answering(np.where(handed_on, theirs, run.choice))
