"""Can the candidate replace the incumbent? The figures, for all cases and for each kind."""

from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from sitegen.scoring.evaluator.usage import ratio
from sitegen.scoring.grid import Grid
from sitegen.scoring.stats import Mask, Share
from sitegen.scoring.switch.cascade import Cascade, Rule
from sitegen.scoring.switch.certainty import Signal
from sitegen.scoring.switch.goals import DEFAULT_MARGIN, Gap
from sitegen.scoring.switch.holdout import Trial
from sitegen.scoring.switch.pairing import Pairing, Spend
from sitegen.scoring.switch.verdict import Basis, Doubt, Judge, Reason, Verdict
from sitegen.study.settings import Switch

_MOST_OUTCOME_RULES = 12


@dataclass(frozen=True)
class SwitchScore:
    candidate: str
    incumbent: str
    passes: list[int]
    cases: int
    # The labelled cases that both evaluators were asked, and those that either lacks.
    coverage: Share
    missing_cases: Mask
    verdict: Verdict
    reason: Reason
    # The reason, if it withholds a go-ahead that the figures alone would give.
    doubt: Reason | None
    more_labels: int | None
    unlabelled_kinds: list[str]
    scarce_labels: list[str]
    # The rare side of a two-way question, if it is not `positive`, and its labelled cases.
    rare_outcome: str | None
    rare_cases: int | None
    # The rule that the verdict and the queue rest on, and how it stands against the incumbent.
    queue_rule: Rule
    accuracy_gap: Gap | None
    recall_gap: Gap | None
    weakest_kind: Gap | None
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
    # The fastest threshold that meets the goals on these cases, and the same beyond chance.
    fastest_on_target: Rule | None
    fastest_with_margin: Rule | None
    most_accurate: Rule
    holdout: Trial | None
    cautious_holdout: Trial | None
    # The cases that are handed on in any pass.
    queue: Mask
    outcome_rules: list[Rule]
    sweep: list[Rule]
    by_kind: dict[str, "SwitchScore"]
    # These are not figures, so they are not in summary.json.
    step: int = field(repr=False)
    cascade: Cascade = field(repr=False)


def score_switch(grid: Grid) -> SwitchScore | None:
    """None until the study names two evaluators that were asked the same case."""
    switch = grid.study.settings.switch
    return judge_switch(grid, switch) if switch else None


def judge_switch(grid: Grid, switch: Switch) -> SwitchScore | None:
    """The same for any two evaluators and goals."""
    if not {switch.candidate, switch.incumbent} <= grid.runs.keys():
        return None
    pairing = Pairing(grid, grid.runs[switch.candidate], grid.runs[switch.incumbent])
    if not pairing.shared.any():
        return None
    everything = np.ones(len(grid.expected), dtype=bool)
    whole = _score(pairing, switch, everything)
    if switch.by is None:
        return whole
    by_kind = {
        kind.value: _score(pairing, switch, np.isin(np.arange(whole.cases), kind.cases))
        for kind in grid.kinds_of(switch.by)
    }
    # Each kind has its own band, so that is the one that sends its cases to the queue.
    queue = np.any([score.queue for score in by_kind.values()], axis=0)
    return replace(whole, by_kind=by_kind, queue=queue)


def _score(pairing: Pairing, switch: Switch, cases: Mask) -> SwitchScore:
    cascade, candidate = Cascade(pairing, cases), pairing.candidate
    judge, sweep = Judge(cascade, switch), cascade.rules
    decision, goals = judge.decide(), judge.goals
    step, old = decision.step, cascade.share(pairing.right)
    holdout, cautious = judge.trials or (None, None)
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
        coverage=Share(len(judge.shared), len(judge.labelled)),
        missing_cases=cases & pairing.grid.labelled & ~pairing.shared,
        verdict=decision.verdict,
        reason=decision.reason,
        doubt=decision.reason if decision.reason in get_args(Doubt) else None,
        more_labels=decision.more_labels,
        unlabelled_kinds=judge.unlabelled_kinds,
        scarce_labels=judge.scarce_labels,
        rare_outcome=judge.rare[0] if judge.rare else None,
        rare_cases=len(judge.rare[1]) if judge.rare else None,
        queue_rule=sweep[step],
        accuracy_gap=goals.gap("accuracy", step) if goals else None,
        recall_gap=goals.gap("recall", step) if goals else None,
        weakest_kind=goals.weakest(step) if goals else None,
        gain=gain if (gain := float(judge.gains[step])) < np.inf else None,
        gain_basis=judge.basis,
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
        fastest_on_target=None if judge.on_target is None else sweep[judge.on_target],
        fastest_with_margin=None if judge.with_margin is None else sweep[judge.with_margin],
        most_accurate=sweep[judge.most_accurate],
        holdout=holdout,
        cautious_holdout=cautious,
        queue=np.asarray(cascade.answers_behind(step)["handed_on"].any(axis=1)),
        outcome_rules=[each.rules[0] for each in outcome_cascades(cascade)],
        sweep=sweep,
        by_kind={},
        step=step,
        cascade=cascade,
    )


def outcome_cascades(cascade: Cascade) -> list[Cascade]:
    """Cascades that keep one outcome alone, for the outcomes that the candidate gives most."""
    grid, candidate = cascade.pairing.grid, cascade.pairing.candidate
    given = grid.outcome[candidate.choice[candidate.answered & cascade.cases[:, None]]]
    counts = np.bincount(given, minlength=len(grid.question.outcomes))
    commonest = sorted(np.argsort(-counts, kind="stable")[:_MOST_OUTCOME_RULES])
    outcomes = [grid.question.outcomes[index] for index in commonest if counts[index]]
    return [Cascade(cascade.pairing, cascade.cases, only) for only in outcomes]
