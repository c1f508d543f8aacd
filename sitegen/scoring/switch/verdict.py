"""Decides whether a candidate can take over some cases, and finds the one reason why."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from sitegen.scoring.stats import Ints, Mask
from sitegen.scoring.switch import holdout
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.goals import (
    DEFAULT_MARGIN,
    Goal,
    Goals,
    by_case,
    fewest_cases,
    goals,
    rare_outcome,
)
from sitegen.scoring.switch.pairing import Pairing, Spend
from sitegen.study.settings import Switch

Verdict = Literal["shown", "not shown", "worse", "not worth it"]
# What the gain is measured in: the first of these that both evaluators saved.
Basis = Literal["time", "cost", "calls"]
# Each of these withholds a go-ahead that the figures alone would give.
Doubt = Literal[
    "rare outcome",
    "weak in a kind",
    "missing answers",
    "incumbent errors",
    "unlabelled kind",
    "unlike labels",
    "unlike answers",
    "untimed failures",
    "unusable timings",
]
Reason = (
    Doubt
    | Literal["met", "accuracy", "recall", "kind", "gain", "holdout", "no labels", "no positives"]
)

# The share of splits in which a cautious threshold must hold.
MUST_HOLD = 0.8
# Each value of `[switch] by` needs this many labels before all of them together get a go-ahead.
# A go-ahead also names each option that is the label of fewer cases.
FEWEST_LABELS_OF_KIND = 10
# The labelled cases stand for the rest if the candidate keeps at least this much as many of them.
_ALIKE = 0.8
# With no labels there is nothing to choose a threshold by.
_DEFAULT_THRESHOLD_STEP = 80
# Multiples of today's labels to try, up to about a thousand.
_MULTIPLES = [1.02**power for power in range(1, 350)]


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: Reason
    # The position of the threshold that the verdict is about.
    step: int
    # About how many more would settle "not shown", if rates stay as they are. With no labels,
    # no positives or a rare outcome, it is the fewest of those that could.
    more_labels: int | None = None


def gain_basis(pairing: Pairing) -> tuple[Basis, Spend]:
    """What a new case takes, so that answers served from a cache earn no go-ahead."""
    if pairing.time:
        return "time", pairing.first_pass_time or pairing.time
    if pairing.cost:
        return "cost", pairing.first_pass_cost or pairing.cost
    return "calls", pairing.calls


class Judge:
    def __init__(self, cascade: Cascade, switch: Switch) -> None:
        self._cascade, self._switch, pairing = cascade, switch, cascade.pairing
        self.labelled: Ints = cascade.rows[pairing.grid.labelled[cascade.rows]]
        self.shared: Ints = self.labelled[pairing.shared[self.labelled]]
        self.goals = goals(cascade, switch, self.shared) if len(self.shared) else None
        self.rare = rare_outcome(pairing.grid, self.shared)
        self.basis, spend = gain_basis(pairing)
        self.gains = holdout.gains(cascade.total(spend.old), cascade.spent(spend))
        self._fast = holdout.enough(self.gains, switch)
        self.trials = holdout.trials(
            cascade, switch, self.shared, spend, timed=self.basis == "time"
        )
        # A rule that keeps nothing is no switch, but a candidate that always fails has no other.
        self._eligible = np.array([rule.kept > 0 for rule in cascade.rules])
        self._eligible[0] = True
        if switch.threshold is not None:
            self._eligible = np.arange(cascade.size) == pairing.certainty.step_of(switch.threshold)

    def _first(self, steps: Mask) -> int | None:
        """The lowest threshold among these, which is also the fastest."""
        steps = steps & self._eligible
        return int(steps.argmax()) if steps.any() else None

    @property
    def on_target(self) -> int | None:
        return self._first(self.goals.met) if self.goals else None

    @property
    def with_margin(self) -> int | None:
        return self._proven(self.goals) if self.goals else None

    @cached_property
    def most_accurate(self) -> int:
        rules = self._cascade.rules
        steps = np.flatnonzero(self._eligible).tolist()
        return max(steps, key=lambda step: rules[step].accuracy.value or 0)

    def _proven(self, goals: Goals) -> int | None:
        return self._first(goals.clearly_met & self._fast)

    def _by_figures(self, goals: Goals) -> Verdict:
        if self._proven(goals) is not None:
            return "shown"
        hopeful = self._hopeful(goals)
        if self._first(hopeful) is None:
            return "worse"
        return "not worth it" if self._first(hopeful & self._fast) is None else "not shown"

    def _hopeful(self, goals: Goals) -> Mask:
        """The thresholds that meet the goals on these cases or, if none does, that still might."""
        return goals.met if self._first(goals.met) is not None else ~goals.clearly_missed

    def decide(self) -> Decision:
        if self.goals is None:
            return self._without_labels()
        goals, verdict = self.goals, self._by_figures(self.goals)
        if verdict == "worse":
            return Decision(verdict, _clearly_missed(goals, self.most_accurate), self.most_accurate)
        if verdict == "not worth it":
            return Decision(verdict, "gain", self._first(self._hopeful(goals)) or 0)
        return self._undecided(goals) if verdict == "not shown" else self._go_ahead(goals)

    def _without_labels(self) -> Decision:
        step = min(_DEFAULT_THRESHOLD_STEP, self._cascade.size - 1)
        step = step if self._switch.threshold is None else self.most_accurate
        if len(self.labelled):
            return Decision("not shown", "missing answers", step)
        target = self._switch.target_accuracy
        fewest = fewest_cases(
            -DEFAULT_MARGIN if target is None else target, is_rate=target is not None
        )
        return Decision("not shown", "no labels", step, fewest)

    def _undecided(self, goals: Goals) -> Decision:
        """Finds how many labels would settle it, and the goal that would be settled last."""
        at = bisect_left(
            _MULTIPLES, True, key=lambda times: self._by_figures(goals.times(times)) != "not shown"
        )
        settles = at < len(_MULTIPLES)
        steps = (
            self._proven(goals.times(_MULTIPLES[at])) if settles else None,
            self.on_target,
            self.most_accurate,
        )
        step = next(step for step in steps if step is not None)
        nearly = goals.times(_MULTIPLES[at - 1] if at else 1)
        reason = _open_goal(goals, nearly, step)
        if goals.recall and not goals.recall.cases and reason == "recall":
            return Decision("not shown", "no positives", step, fewest_cases(goals.recall.floor))
        return Decision("not shown", reason, step, self._more(_MULTIPLES[at]) if settles else None)

    def _go_ahead(self, goals: Goals) -> Decision:
        """The figures say yes. This looks for what they could be hiding."""
        sound = goals.clearly_met & self._fast
        for doubt, holds in self._other_readings():
            if self._first(sound & holds) is None:
                fewest = fewest_cases(-self._switch.max_recall_drop)
                more = fewest if doubt == "rare outcome" else None
                return Decision("not shown", doubt, self._first(sound) or 0, more)
            sound &= holds
        step = self._first(sound) or 0
        if found := self._doubt(step):
            return Decision("not shown", found, step)
        if self.trials is None or (self.trials[1].met_both.value or 0) < MUST_HOLD:
            # It holds once half of the cases are enough, unless the gain is what wavers.
            wavers = self._proven(goals.times(0.5)) is not None
            return Decision("not shown", "holdout", step, None if wavers else self._more(2))
        return Decision("shown", "met", step)

    def _other_readings(self) -> Iterator[tuple[Doubt, Mask]]:
        """The thresholds that still meet the goals if the data's gaps are read less kindly."""
        cascade, pairing = self._cascade, self._cascade.pairing
        # Which side is called `positive` must not decide whether the rare one is guarded.
        if self.rare:
            gaps = np.subtract(*by_case(cascade, "accuracy", self.rare[1], 1))
            yield "rare outcome", Goal.of(gaps, -self._switch.max_recall_drop).clearly_met
        yield "weak in a kind", self._sound_within_kinds(self.shared)
        if len(self.shared) < len(self.labelled):
            holds = goals(cascade, self._switch, self.labelled).clearly_met
            yield "missing answers", holds & self._sound_within_kinds(self.labelled)
        # An outage of the incumbent is no mistake of its, so it must not lower the bar.
        if pairing.incumbent.failed[self.shared].any():
            holds = np.zeros(cascade.size, dtype=bool)
            answering = pairing.incumbent.without_errors
            if answering and (rows := self.shared[answering.covers[self.shared]]).size:
                fairer = Cascade(Pairing(pairing.grid, pairing.candidate, answering), cascade.cases)
                holds = goals(fairer, self._switch, rows).clearly_met
            yield "incumbent errors", holds

    def _sound_within_kinds(self, rows: Ints) -> Mask:
        """What would withhold one kind's go-ahead must not be lost among the other kinds' cases."""
        cascade, by = self._cascade, self._switch.by
        sound = np.ones(cascade.size, dtype=bool)
        for kind in cascade.pairing.grid.kinds_of(by) if by else ():
            if 0 < len(inside := rows[np.isin(rows, kind.cases)]) < len(rows):
                sound &= ~goals(cascade, self._switch, inside).doubtful_kind
        return sound

    def _doubt(self, step: int) -> Doubt | None:
        cascade, pairing = self._cascade, self._cascade.pairing
        kept = cascade.kept_sums(pairing.candidate.weights, self.shared)[step] / len(self.shared)
        both_timed = bool(pairing.candidate.times and pairing.incumbent.times)
        doubts: dict[Doubt, bool] = {
            "unlabelled kind": bool(self.unlabelled_kinds),
            "unlike labels": kept < _ALIKE * (cascade.rules[step].kept_share.value or 0),
            "unlike answers": self._differ_more_without_labels(step),
            "untimed failures": bool((pairing.untimed_failures & cascade.cases).any()),
            "unusable timings": both_timed and pairing.time is None,
        }
        return next((doubt for doubt, holds in doubts.items() if holds), None)

    def _differ_more_without_labels(self, step: int) -> bool:
        """Whether kept answers differ from the incumbent's clearly more on unlabelled cases."""
        pairing, behind = self._cascade.pairing, self._cascade.answers_behind(step)
        differing = behind["kept"] & ~behind["kept_agreement"]
        others = self._cascade.cases & pairing.shared & ~pairing.grid.labelled
        seen, unseen = (
            pairing.candidate.interval(differing, each) for each in (self.shared, others)
        )
        return bool(seen and unseen and unseen[0] > seen[1] + DEFAULT_MARGIN)

    @cached_property
    def unlabelled_kinds(self) -> list[str]:
        """The values of `[switch] by`, among these cases, of which the labels say too little."""
        grid, cases = self._cascade.pairing.grid, self._cascade.cases
        return [
            kind.value
            for kind in (grid.kinds_of(self._switch.by) if self._switch.by else ())
            if cases[kind.cases].any()
            and grid.labelled[kind.cases].sum() < min(FEWEST_LABELS_OF_KIND, len(kind.cases))
        ]

    @property
    def scarce_labels(self) -> list[str]:
        """The options that so few of these cases have as their label that they are untested."""
        grid = self._cascade.pairing.grid
        counts = np.bincount(grid.expected[self.shared], minlength=len(grid.question.names))
        return [
            name
            for name, count in zip(grid.question.names, counts.tolist(), strict=True)
            # Abstaining is often an option that no case is meant to have.
            if count < FEWEST_LABELS_OF_KIND
            and (count or grid.question.outcome_of[name] != grid.question.abstain)
        ]

    def _more(self, multiple: float) -> int:
        """The further labels that make this multiple of today's, at least 10, rounded up."""
        more = max(10, math.ceil(len(self.shared) * (multiple - 1)))
        unit: int = 10 ** max(0, len(str(more)) - 2)
        return math.ceil(more / unit) * unit


def _clearly_missed(goals: Goals, step: int) -> Reason:
    if goals.accuracy.clearly_missed[step]:
        return "accuracy"
    return "recall" if goals.recall and goals.recall.clearly_missed[step] else "kind"


def _open_goal(goals: Goals, nearly: Goals, step: int) -> Reason:
    """The goal that these cases fall short of or else, going by `nearly`, the last to be proved."""
    accuracy, recall = goals.accuracy, goals.recall
    if not accuracy.met[step]:
        return "accuracy"
    if recall and not recall.met[step]:
        return "recall"
    if goals.doubtful_kind[step]:
        return "kind"
    if recall is None or recall.clearly_met[step]:
        return "accuracy"
    recall_first = nearly.recall and nearly.recall.clearly_met[step]
    return "accuracy" if recall_first and not nearly.accuracy.clearly_met[step] else "recall"
