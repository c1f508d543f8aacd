"""Walks the thresholds, and gives the verdict that follows from the checklist."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sitegen.scoring.stats import ROUNDING, Floats, Mask
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.checks import Check, result_of, worst_first
from sitegen.scoring.switch.footing import footing
from sitegen.scoring.switch.goals import Goal, Goals
from sitegen.scoring.switch.swayed import swayed
from sitegen.study.settings import Switch

Ruling = Literal["worse", "not worth it", "not shown", "shown"]
# How many labels to ask for when none has been drawn yet.
FIRST_BATCH = 40
# With no labels there is nothing to choose a threshold by.
_DEFAULT_STEP = 80
# Beyond this many times today's labels, no number is worth giving.
_HOPELESS = 1000


@dataclass(frozen=True)
class Decision:
    verdict: Ruling
    # "met", "no labels", "missing answers", or the name of the check that decides it.
    reason: str
    # The position of the threshold that the verdict and the checks are about.
    step: int
    checks: list[Check]
    # About how many more would settle "not shown", if the figures stay as they are.
    more_labels: int | None
    # For each threshold, the first check that does not pass there.
    obstacles: list[Check | None]
    # For each case, how much its label is worth to this decision.
    stakes: Floats


def decide(cascade: Cascade, switch: Switch) -> Decision:
    return _Judge(cascade, switch).decide()


class _Judge:
    def __init__(self, cascade: Cascade, switch: Switch) -> None:
        self._cascade, self._switch, pairing = cascade, switch, cascade.pairing
        self._grid, self._goals = pairing.grid, Goals(cascade, switch)
        self._fast: Mask = cascade.gains >= switch.min_speedup - ROUNDING
        # A rule that keeps nothing is no switch, but a candidate that always fails has no other.
        steps = np.arange(cascade.size)
        self._eligible: Mask = (cascade.kept_sums(pairing.candidate.asked) > 0) | (steps == 0)
        if switch.threshold is not None:
            self._eligible = steps == pairing.certainty.step_of(switch.threshold)

    def decide(self) -> Decision:
        cascade, goals = self._cascade, self._goals.all
        labelled = cascade.cases & self._grid.labelled
        verdict, step = self._walk() if len(goals[0].rows) else self._without_labels()
        stakes = self._goals.stakes(0 if verdict == "shown" else step)
        flat = [self._gain(step), *footing(cascade.pairing, cascade.cases)]
        sides = cascade.pairing.candidate, cascade.pairing.incumbent
        flat += swayed(self._grid, *sides, cascade.cases)
        checks = [self._with_abstentions(self._check(goal, step, stakes), step) for goal in goals]
        checks = worst_first(map(self._answers_first, [*checks, *flat]))
        open_ = [check for check in checks if check.result != "pass"]
        if not open_:
            return Decision(verdict, "met", step, checks, None, self._obstacles(), stakes)
        verdict = "not shown" if verdict == "shown" else verdict
        reason, more = open_[0].name, None
        if any(check.name == "guessing" and check.result == "fail" for check in open_):
            reason, checks = "guessing", [replace(c, more_labels=None, wants=None) for c in checks]
        elif verdict == "not worth it":
            reason = "gain"
        elif verdict != "worse" and any(c.name == "variant" and c.result == "fail" for c in open_):
            verdict, reason = "worse", "variant"
        elif not labelled.any():
            reason, more = "no labels", min(FIRST_BATCH, int(cascade.cases.sum()))
        elif not len(goals[0].rows) or (open_[0].wants == "answers" and reason != "variant"):
            reason = "missing answers"
        elif verdict == "not shown":
            more = max((check.more_labels or 0 for check in open_), default=0) or None
        return Decision(verdict, reason, step, checks, more, self._obstacles(), stakes)

    def _any(self, name: str) -> Mask:
        return np.asarray(np.any([getattr(goal, name) for goal in self._goals.all], axis=0))

    def _walk(self) -> tuple[Ruling, int]:
        goals, failed = self._goals.all, self._any("failed")
        passed = np.all([goal.passed for goal in goals], axis=0)
        steps = np.flatnonzero(self._eligible & self._fast)
        # The candidate alone is tried first. Then each threshold, from the most cautious, until one
        # is not proved: stopping there keeps the many tries from adding to the risk.
        if len(steps) and passed[steps[0]]:
            return "shown", int(steps[0])
        if len(steps) and passed[steps[-1]]:
            return "shown", int(steps[np.flatnonzero(~passed[steps])[-1] + 1])
        if not (possible := self._eligible & ~failed).any():
            accuracy = np.where(self._eligible, goals[0].found.value, -np.inf)
            return "worse", int(accuracy.argmax())
        hopeful = self._eligible & ~self._any("falls_short")
        hopeful = hopeful if hopeful.any() else possible
        if not (hopeful & self._fast).any():
            met = hopeful & np.all([g.met for g in goals if g.standard == "proved"], axis=0)
            return "not worth it", int((met if met.any() else hopeful).argmax())
        # Of the walk's two starts, the one that is nearer to proof. Then as bold as is no harder.
        effort = np.max([_effort(goal) for goal in goals], axis=0)[steps]
        if effort[0] <= effort[-1] < np.inf or (failed[steps[-1]] and not failed[steps[0]]):
            return "not shown", int(steps[0])
        harder = (effort > effort[-1] * 1.01) | (effort == np.inf) | passed[steps]
        return "not shown", int(
            steps[min(np.flatnonzero(harder).max(initial=-1) + 1, len(steps) - 1)]
        )

    def _without_labels(self) -> tuple[Ruling, int]:
        stated = self._switch.threshold is not None
        usual = min(_DEFAULT_STEP, self._cascade.size - 1)
        return "not shown", int(self._eligible.argmax()) if stated else usual

    def _gain(self, step: int) -> Check:
        pairing, gain = self._cascade.pairing, float(self._cascade.gains[step])
        unusable = bool(pairing.candidate.times and pairing.incumbent.times) and not pairing.time
        doubt = unusable or (pairing.untimed_failures & self._cascade.cases).any()
        # With no labels the threshold is only a guess, and a bolder one may gain enough.
        fast = self._fast[step] or (self._fast[0] and not len(self._goals.all[0].rows))
        return Check(
            name="gain",
            result=result_of(self._fast[step] and not doubt, not fast),
            needs=self._switch.min_speedup,
            found=gain if gain < np.inf else None,
            wants="timings" if doubt else "labels",
            rows=np.flatnonzero(self._cascade.cases),
        )

    def _check(self, goal: Goal, step: int, stakes: Floats) -> Check:
        """With the further labels that would settle it, rounded up."""
        grid, cases, check = self._grid, self._cascade.cases, goal.check(step)
        if check.wants != "labels":
            return check
        waiting = cases & ~grid.labelled
        drawn = int((cases & grid.labelled & ~grid.draw.chosen).sum())
        if waiting.any() and not drawn:
            return replace(check, more_labels=min(FIRST_BATCH, int(waiting.sum())))
        multiple = float(goal.multiple[step]) if goal.standard == "proved" else 1.5
        have = drawn if waiting.any() else len(np.unique(grid.sample.frame.group[cases]))
        more = max(10, have * (multiple - 1)) if len(goal.rows) else max(have, FIRST_BATCH)
        if waiting.any():
            useful = waiting & ((stakes > 0) | (not len(goal.rows)))
            if not useful.any():
                return replace(check, wants="cases")
            more = min(more, max(int(useful.sum()), 10), int(waiting.sum()))
        if more > have * _HOPELESS:
            return check
        unit: int = 10 ** max(0, len(str(math.ceil(more))) - 2)
        return replace(check, more_labels=math.ceil(more / unit) * unit)

    def _with_abstentions(self, check: Check, step: int) -> Check:
        """A case that is not caught may be let through, or only abstained on."""
        if check.figure != "recall" or check.is_folded:
            return check
        cascade, fact = self._cascade, self._cascade.pairing.abstained
        inside = np.isin(np.arange(len(fact.among)), check.rows)
        fact = replace(fact, among=fact.among & inside[:, None])
        before, now = cascade.share(fact).value, cascade.together(fact)[step].value
        return check if before is None or now is None else replace(check, abstained=(before, now))

    def _answers_first(self, check: Check) -> Check:
        """Asks for no new labels while answers could put those in hand to use."""
        grid, pairing = self._grid, self._cascade.pairing
        if check.wants != "labels" or not (check.figure or check.name == "guessing"):
            return check
        unused = int((self._cascade.cases & grid.labelled & ~pairing.shared).sum())
        sides = {pairing.candidate.evaluator.id, pairing.incumbent.evaluator.id}
        many = unused >= min(check.more_labels or check.cases, check.cases)
        if unused and (many or sides & grid.study.unfinished.keys()):
            return replace(check, wants="answers", more_labels=None)
        return check

    def _obstacles(self) -> list[Check | None]:
        def first(step: int) -> Check | None:
            open_ = [goal for goal in self._goals.all if not goal.passed[step]]
            if open_ and self._fast[step]:
                return min(open_, key=lambda goal: not goal.failed[step]).check(step)
            return None if self._fast[step] else self._gain(step)

        return [first(step) for step in range(self._cascade.size)]


def _effort(goal: Goal) -> Floats:
    """How many times today's labels would make a row pass. Infinite if the figure falls short."""
    multiple = goal.multiple if goal.standard == "proved" else np.inf
    return np.where(goal.passed_on_answers, 1, np.where(goal.met, multiple, np.inf))
