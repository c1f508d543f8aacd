"""Can the candidate replace the incumbent?"""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sitegen.scoring.cascade import STEPS, Cascade, Rule
from sitegen.scoring.grid import Grid
from sitegen.scoring.holdout import DEFAULT_MARGIN, Judge, Trial
from sitegen.scoring.stats import Mask, Share, mean
from sitegen.scoring.usage import ratio
from sitegen.study.settings import Switch

Verdict = Literal["shown", "not shown", "worse", "not worth it"]
Doubt = Literal["untimed failures", "unpaired passes"]
# The share of splits in which a cautious threshold must hold.
MUST_HOLD = 0.8
# How much better the candidate may do in its paired passes than in all of them.
_FLATTERY = 0.01
_MOST_OUTCOME_RULES = 12
_QUEUE_STEP = 80


@dataclass(frozen=True)
class SwitchScore:
    candidate: str
    incumbent: str
    passes: list[int]
    verdict: Verdict
    # Why a result that looks good is not shown.
    doubt: Doubt | None
    target_accuracy: float
    min_speedup: float
    incumbent_accuracy: Share
    agreement: Share
    differing_cases: Mask
    clock: str | None
    untimed: int
    # The incumbent's mean over the candidate's.
    speed_ratio: float | None
    cost_ratio: float | None
    # The fastest threshold that meets the target on all cases, and the same with a margin.
    fastest_on_target: Rule | None
    fastest_with_margin: Rule | None
    most_accurate: Rule
    holdout: Trial | None
    cautious_holdout: Trial | None
    queue_rule: Rule
    queue: Mask
    outcome_rules: list[Rule]
    sweep: list[Rule]
    # Not a figure, so not in summary.json.
    cascade: Cascade = field(repr=False)


def score_switch(grid: Grid) -> SwitchScore | None:
    """None until both evaluators have answered a labelled case in a pass of the same number."""
    switch = grid.study.settings.switch
    if not switch or not {switch.candidate, switch.incumbent} <= grid.runs.keys():
        return None
    candidate, incumbent = grid.runs[switch.candidate], grid.runs[switch.incumbent]
    if not set(candidate.passes) & set(incumbent.passes) or not grid.labelled.any():
        return None
    cascade = Cascade(grid, candidate, incumbent)
    sweep = cascade.sweep()
    judge = Judge(cascade, switch, len(sweep))
    # A rule that keeps nothing is no switch, but a candidate that always fails has no other.
    decides = np.array([rule.kept > 0 or not rule.threshold for rule in sweep])
    fastest = _first(sweep, judge.whole.meets & decides)
    with_margin = _first(sweep, judge.whole.clearly_meets & judge.whole.fast & decides)
    holdout, cautious = judge.trials() or (None, None)
    old = Share(int(cascade.old(incumbent.right).sum()), cascade.answers)
    new_choice = cascade.new(candidate.choice)
    same = (new_choice == cascade.old(incumbent.choice)) & cascade.new(candidate.answered)
    differing = np.zeros(len(grid.expected), dtype=bool)
    differing[cascade.cases] = ~same.all(axis=1)
    step = _queue_step(switch, with_margin or fastest) if cascade.has_certainty else 0
    target = switch.target_accuracy
    verdict = _verdict(judge, decides, with_margin, cautious)
    doubt = _doubt(cascade) if verdict == "shown" else None
    return SwitchScore(
        candidate=switch.candidate,
        incumbent=switch.incumbent,
        passes=cascade.passes,
        verdict="not shown" if doubt else verdict,
        doubt=doubt,
        target_accuracy=max(0, old.count / old.of - DEFAULT_MARGIN) if target is None else target,
        min_speedup=switch.min_speedup,
        incumbent_accuracy=old,
        agreement=Share(int(same.sum()), cascade.answers),
        differing_cases=differing,
        clock=cascade.clock,
        untimed=cascade.untimed,
        speed_ratio=ratio(*map(mean, cascade.times[::-1])) if cascade.times else None,
        cost_ratio=ratio(*map(mean, cascade.costs[::-1])) if cascade.costs else None,
        fastest_on_target=fastest,
        fastest_with_margin=with_margin,
        most_accurate=max(sweep, key=lambda rule: (rule.kept > 0, rule.cascade_correct)),
        holdout=holdout,
        cautious_holdout=cautious,
        queue_rule=sweep[step],
        queue=np.asarray((cascade.all_steps < step).any(axis=1)),
        outcome_rules=_outcome_rules(cascade),
        sweep=sweep,
        cascade=cascade,
    )


def _first(sweep: list[Rule], eligible: Mask) -> Rule | None:
    return sweep[int(eligible.argmax())] if eligible.any() else None


def _verdict(judge: Judge, decides: Mask, margin: Rule | None, cautious: Trial | None) -> Verdict:
    whole = judge.whole
    if not (whole.meets & decides).any():
        return "worse" if whole.clearly_misses[decides].all() else "not shown"
    if not (whole.meets & whole.fast & decides).any():
        return "not worth it"
    held = cautious is not None and (cautious.met_both.value or 0) >= MUST_HOLD
    return "shown" if held and margin and margin.speedup is not None else "not shown"


def _doubt(cascade: Cascade) -> Doubt | None:
    right = cascade.candidate.right
    if cascade.new(right).mean() > right[cascade.cases].mean() + _FLATTERY:
        return "unpaired passes"
    return "untimed failures" if cascade.untimed_failures else None


def _queue_step(switch: Switch, best: Rule | None) -> int:
    if switch.threshold is not None:
        return math.ceil(round(switch.threshold * STEPS, 7))
    return _QUEUE_STEP if best is None else round((best.threshold or 0) * STEPS)


def _outcome_rules(cascade: Cascade) -> list[Rule]:
    """For the outcomes that the candidate gives most often."""
    grid = cascade.grid
    given = grid.outcome[cascade.candidate.choice[cascade.candidate.answered]]
    counts = np.bincount(given, minlength=len(grid.question.outcomes))
    commonest = sorted(np.argsort(-counts, kind="stable")[:_MOST_OUTCOME_RULES])
    return [cascade.keep_only(grid.question.outcomes[i]) for i in commonest if counts[i]]
