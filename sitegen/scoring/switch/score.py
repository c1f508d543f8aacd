"""Can the candidate replace the incumbent? The figures, for all cases and for each kind."""

from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from sitegen.scoring.evaluator.usage import ratio
from sitegen.scoring.grid import Grid
from sitegen.scoring.stats import Ints, Mask, Share
from sitegen.scoring.switch.cascade import Cascade, Rule
from sitegen.scoring.switch.certainty import Signal
from sitegen.scoring.switch.checks import Check, worst_first
from sitegen.scoring.switch.goals import DEFAULT_MARGIN
from sitegen.scoring.switch.pairing import Basis, Pairing, Spend
from sitegen.scoring.switch.verdict import Decision, Ruling, decide
from sitegen.study.settings import Switch


@dataclass(frozen=True)
class SwitchScore:
    candidate: str
    incumbent: str
    passes: list[int]
    cases: int
    # The labelled cases that both evaluators were asked, and the cases with missing answers.
    coverage: Share
    missing_cases: Mask
    # With `by`, these are the verdict and reason of the kind that fares worst.
    verdict: Ruling
    reason: str
    checks: list[Check]
    more_labels: int | None
    # The rule that the verdict and the queue rest on. With `by`, each kind's own, taken together.
    queue_rule: Rule
    # How many times less of `gain_basis` that rule spends. None if it spends nothing.
    gain: float | None
    gain_basis: Basis
    signal: Signal | None
    target_accuracy: float | None
    max_recall_drop: float
    min_speedup: float
    candidate_accuracy: Share
    incumbent_accuracy: Share
    incumbent_recall: Share
    agreement: Share
    differing_cases: Mask
    clock: str | None
    untimed: int
    # The incumbent's mean over the candidate's, and the same where first passes differ clearly.
    speed_ratio: float | None
    cost_ratio: float | None
    first_pass_speed_ratio: float | None
    first_pass_cost_ratio: float | None
    # What the incumbent alone would cost on these cases, if they were new.
    incumbent_usd_per_thousand: float | None
    # The cases that are handed on in any pass.
    queue: Mask
    sweep: list[Rule]
    by_kind: dict[str, "SwitchScore"]
    # These are not figures, so they are not in summary.json.
    decision: Decision = field(repr=False)
    cascade: Cascade = field(repr=False)
    # A cascade whose one rule is `queue_rule`.
    in_force: Cascade = field(repr=False)

    @property
    def step(self) -> int:
        return self.decision.step


def score_switch(grid: Grid) -> SwitchScore | None:
    """None until the study names two evaluators that were asked the same case."""
    switch = grid.study.settings.switch
    if not (switch and (pairing := pair_up(grid, switch))):
        return None
    kinds = decide_kinds(pairing, switch)
    steps = np.sum([cascade.cases * each.step for cascade, each in kinds.values()], axis=0)
    scores = {value: _score(*each, switch, steps) for value, each in kinds.items()}
    if switch.by is None:
        return scores[""]
    everything = Cascade(pairing, np.ones(len(steps), dtype=bool))
    whole = _score(everything, together({v: d for v, (_, d) in kinds.items()}), switch, steps)
    return replace(whole, by_kind=scores)


def pair_up(grid: Grid, switch: Switch) -> Pairing | None:
    if not {switch.candidate, switch.incumbent} <= grid.runs.keys():
        return None
    pairing = Pairing(grid, grid.runs[switch.candidate], grid.runs[switch.incumbent])
    return pairing if pairing.shared.any() else None


def decide_kinds(pairing: Pairing, switch: Switch) -> dict[str, tuple[Cascade, Decision]]:
    """By each value of `by` or, without one, under ""."""
    rows = np.arange(len(pairing.shared))
    parts = (
        {p.value: p.cases for p in pairing.grid.split_by(switch.by)} if switch.by else {"": rows}
    )
    cascades = {value: Cascade(pairing, np.isin(rows, cases)) for value, cases in parts.items()}
    return {value: (cascade, decide(cascade, switch)) for value, cascade in cascades.items()}


def together(kinds: dict[str, Decision]) -> Decision:
    """All the kinds' checks. There is no band for them all, so its step is the most cautious."""
    worst = min(kinds.values(), key=lambda each: get_args(Ruling).index(each.verdict))
    checks = [replace(c, kind=value) for value, each in kinds.items() for c in each.checks]
    return replace(
        worst,
        step=max(each.step for each in kinds.values()),
        checks=worst_first(checks),
        more_labels=sum(each.more_labels or 0 for each in kinds.values()) or None,
        obstacles=[None] * len(worst.obstacles),
    )


def _score(cascade: Cascade, decision: Decision, switch: Switch, steps: Ints) -> SwitchScore:
    pairing, cases = cascade.pairing, cascade.cases
    candidate, labelled = pairing.candidate, cases & pairing.grid.labelled
    sweep = [
        replace(rule, ruled_out_by=obstacle.name if obstacle else None)
        for rule, obstacle in zip(cascade.rules, decision.obstacles, strict=True)
    ]
    in_force, old = Cascade(pairing, cases, steps), cascade.share(pairing.right)
    target = switch.target_accuracy
    if target is None and old.value is not None:
        target = max(0, old.value - DEFAULT_MARGIN)
    cost, asked = pairing.first_pass_cost or pairing.cost, cascade.total(candidate.asked)

    def times_more(spend: Spend | None) -> float | None:
        return ratio(cascade.total(spend.old), cascade.total(spend.new)) if spend else None

    return SwitchScore(
        candidate=switch.candidate,
        incumbent=switch.incumbent,
        passes=candidate.passes,
        cases=int(cases.sum()),
        coverage=Share(int((labelled & pairing.shared).sum()), int(labelled.sum())),
        missing_cases=pairing.incomplete & (labelled | cases & pairing.grid.draw.strata.paired),
        verdict=decision.verdict,
        reason=decision.reason,
        checks=decision.checks,
        more_labels=decision.more_labels,
        queue_rule=sweep[decision.step] if np.ptp(steps[cases]) == 0 else in_force.rules[0],
        gain=gain if (gain := float(in_force.gains[0])) < np.inf else None,
        gain_basis=pairing.gain[0],
        signal=pairing.certainty.signal,
        target_accuracy=target,
        max_recall_drop=switch.max_recall_drop,
        min_speedup=switch.min_speedup,
        candidate_accuracy=candidate.share(candidate.right, pairing.right.among & cases[:, None]),
        incumbent_accuracy=old,
        incumbent_recall=cascade.share(pairing.caught),
        agreement=cascade.share(pairing.same),
        differing_cases=cases & (pairing.same.among & (pairing.same.old_rate < 1)).any(axis=1),
        clock=pairing.clock if pairing.time else None,
        untimed=pairing.untimed,
        speed_ratio=times_more(pairing.time),
        cost_ratio=times_more(pairing.cost),
        first_pass_speed_ratio=times_more(pairing.first_pass_time),
        first_pass_cost_ratio=times_more(pairing.first_pass_cost),
        incumbent_usd_per_thousand=ratio(1000 * cascade.total(cost.old), asked) if cost else None,
        queue=np.asarray(in_force.answers_behind(0)["handed_on"].any(axis=1)),
        sweep=sweep,
        by_kind={},
        decision=decision,
        cascade=cascade,
        in_force=in_force,
    )
