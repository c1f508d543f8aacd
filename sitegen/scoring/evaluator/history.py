"""An evaluator's runs in order, each held against the approved run or else its first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sitegen.scoring.evaluator.usage import dearer_first_pass, shared_clock
from sitegen.scoring.grid import Grid
from sitegen.scoring.kinds import Kind
from sitegen.scoring.run import Run
from sitegen.scoring.stats import NONE, Floats, Ints, Mask, Share
from sitegen.scoring.switch.checks import Check, Result
from sitegen.scoring.switch.gate import Gate
from sitegen.scoring.switch.holding import Holder
from sitegen.scoring.switch.policy import cases_by_kind, kept, mismatch, run_from
from sitegen.scoring.switch.verdict import Decision
from sitegen.study.pinning import version_of
from sitegen.study.runs import SavedRun, rival

# "baseline" is for the run that the others are held against, while nothing is wrong with it.
State = Literal["fail", "unfinished", "unknown", "pass", "baseline"]
SOUND = ("pass", "baseline")


@dataclass(frozen=True)
class Point:
    """One run's figures, on all cases or on one kind. Labels weigh as they do on the overview."""

    accuracy: Share
    recall: Share
    # Of the answers to positive cases. Empty if the question has no way to abstain.
    abstained: Share
    handed_on: Share
    # Of a new case, so that repeats from a cache do not count.
    mean_ms: float | None
    usd_per_thousand: float | None


@dataclass(frozen=True)
class Step:
    saved: SavedRun
    state: State
    model: str | None
    # Against the run before.
    new_model: bool
    new_wording: bool
    # By kind, and under None for all cases. Empty if it has no answers.
    points: dict[str | None, Point]
    checks: list[Check]
    # What a gain is measured in.
    basis: str
    # Labelled cases that came after it, which its checks leave out.
    later_cases: int
    # Labelled cases with a lower, and a higher, share right than in the baseline. Most first.
    worse: list[int]
    better: list[int]

    @property
    def gate(self) -> Result | None:
        if self.state == "baseline":
            return None
        return "unknown" if self.state == "unfinished" else self.state

    @property
    def overall(self) -> Point | None:
        return self.points.get(None)

    @property
    def accuracy(self) -> Share:
        return self.overall.accuracy if self.overall else Share(0, 0)


@dataclass(frozen=True)
class Course:
    """One evaluator's runs, oldest first."""

    id: str
    steps: list[Step]
    baseline: SavedRun
    approved: bool
    clock: str | None
    # A row for each case and a column for each run: the answer of most passes, and its Kind.
    answers: Ints
    kinds: Ints
    # A run that does not hold, and is the latest if a date is a slip.
    hidden: Step | None

    @property
    def state(self) -> State:
        """How the evaluator stands today."""
        latest = self.steps[-1].state
        return "unknown" if self.hidden and latest in SOUND else latest

    @property
    def followed(self) -> bool:
        return self.approved or len(self.steps) > 1


@dataclass(frozen=True)
class History:
    # Of each evaluator that has a dated or unfinished run, or the approved one.
    courses: dict[str, Course]
    by: str | None
    # Under a policy: today's verdict on each approved kind, and the gate's row for them all.
    verdicts: dict[str, Decision]
    support: Check | None
    mismatch: str | None

    def runs(self, id_: str) -> list[dict[str, object]]:
        """For summary.json."""
        return [
            {
                "run": step.saved.name,
                "model": step.model,
                "finished": step.saved.finished,
                "accuracy": step.accuracy,
                "accuracy_counts": [step.accuracy.count, step.accuracy.of],
                "gate": step.gate,
            }
            for step in (self.courses[id_].steps if id_ in self.courses else ())
        ]


def history_of(grid: Grid) -> History:
    study, holder = grid.study, Holder(grid)
    terms = study.policy or study.settings.switch
    by, approved = terms.by if terms else None, study.policy and study.policy.candidate
    courses = {
        id_: _course(holder, id_, by)
        for id_ in study.evaluators | study.runs
        if study.runs.get(id_) and (study.is_dated(id_) or id_ in (approved, *study.unfinished))
    }
    return History(courses, by, holder.verdicts, holder.support, mismatch(study))


def _course(holder: Holder, id_: str, by: str | None) -> Course:
    grid, study = holder.grid, holder.study
    approved = holder.approved if holder.approved and holder.approved.evaluator == id_ else None
    baseline, newest = approved or holder.first(id_), study.newest(id_)
    saved = [run for run in study.runs[id_] if run.answers or not run.finished or run is newest]
    clock = shared_clock([grid.runs[id_]] if id_ in grid.runs else [])
    everything = np.ones_like(grid.labelled)
    kinds: dict[str | None, Mask] = {None: everything}
    kinds.update(cases_by_kind(grid, by).items() if by else ())
    answers, marks = (np.full((len(everything), len(saved)), n) for n in (NONE, int(Kind.MISSING)))
    steps: list[Step] = []
    known, before = ~everything, None
    for column, each in enumerate(saved):
        run = run_from(grid, each.answers) if each.answers else None
        if run:
            known = known | run.covers
            answers[:, column], marks[:, column] = run.majority, _kinds(grid, run)
        # A past run owes nothing to the cases that came after it.
        later = grid.labelled & ~known & (each is not newest)
        then = None
        if later.any():
            then = grid.under(np.where(later, NONE, grid.expected), grid.draw.origin)
        alone = len(saved) == 1 and not approved
        gate = None if alone else holder.gate(each, baseline, grid=then)
        handed = gate.in_use.handed if gate and gate.in_use else None
        model = version_of(each)
        if approved and study.policy and run:
            handed = ~kept(grid, run, study.policy)
            model = model or (study.policy.model if each is approved else None)
        state = _state(each, gate, each is baseline)
        worse, better = _moved(grid, gate)
        shown = gate.checks if gate and state != "baseline" else []
        step = Step(
            saved=each,
            state=state,
            model=model,
            new_model=bool(before and run and before.model and model not in (None, before.model)),
            new_wording=bool(before and run and each.wording != before.saved.wording),
            points={k: _point(grid, run, v, handed, clock) for k, v in kinds.items() if run},
            checks=shown,
            basis=gate.in_use.basis if gate and gate.in_use else "time",
            later_cases=int(later.sum()),
            worse=worse,
            better=better,
        )
        steps.append(step)
        before = step if run else before
    other, _ = rival(study, id_) or (None, "")
    hidden = next((s for s in steps if s.saved is other and s.state not in SOUND), None)
    return Course(id_, steps, baseline, bool(approved), clock, answers, marks, hidden)


def _state(run: SavedRun, gate: Gate | None, is_baseline: bool) -> State:
    result = gate.result if gate else "unknown"
    if result != "fail" and not run.finished:
        return "unfinished"
    # Against itself, only the rows about it and not about a change can tell anything.
    if is_baseline and not (gate and any(_own_faults(gate))):
        return "baseline"
    return result


def _own_faults(gate: Gate) -> Iterator[bool]:
    return (c.result != "pass" for c in gate.checks if c.name != "fallback")


def _kinds(grid: Grid, run: Run) -> Ints:
    first_that_holds = {
        Kind.MISSING: ~run.covers,
        Kind.ERROR: 2 * run.failed.sum(axis=1) > run.times_asked,
        Kind.UNLABELLED: ~grid.labelled,
        Kind.RIGHT: run.mostly_right,
        Kind.ABSTAINED: grid.is_outcome(run.majority, grid.question.abstain),
    }
    return np.select(list(first_that_holds.values()), list(first_that_holds), Kind.WRONG)


def _moved(grid: Grid, gate: Gate | None) -> tuple[list[int], list[int]]:
    if gate is None:
        return [], []
    new, old = (run.by_case(run.right) for run in (gate.candidate, gate.baseline))
    change = np.nan_to_num(new - old).round(9)
    # Among equals, a missed positive comes first.
    order = np.lexsort((~grid.positive, -np.abs(change)))
    return order[change[order] < 0].tolist(), order[change[order] > 0].tolist()


def _point(grid: Grid, run: Run, cases: Mask, handed: Mask | None, clock: str | None) -> Point:
    def of_new_case(spent: Floats | None) -> float | None:
        if spent is None:
            return None
        first = dearer_first_pass(run, spent)
        return run.mean(
            np.where(cases[:, None], spent if first is None else first[:, None], np.nan)
        )

    among, usd = cases[:, None], of_new_case(run.cost)
    share = Share(0, 0)
    if handed is not None:
        asked = run.asked & among
        weights = (float((each * run.parts).sum()) for each in (handed & asked, asked))
        share = Share.weighing((handed & asked).sum(), asked.sum(), *weights)
    positive, abstain = grid.positive[:, None] & among, grid.question.abstain
    return Point(
        accuracy=run.share(run.right, run.scored & among),
        recall=run.share(grid.flagged(run), positive),
        abstained=run.share(grid.is_outcome(run.choice, abstain), positive & bool(abstain)),
        handed_on=share,
        mean_ms=of_new_case(run.times.get(clock or "")),
        usd_per_thousand=None if usd is None else 1000 * usd,
    )
