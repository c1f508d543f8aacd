"""The gate between two saved runs, for the command and for the history alike."""

from collections.abc import Iterator
from functools import cached_property

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.switch.checks import Check
from sitegen.scoring.switch.gate import DEFAULT_MAX_DROP, Gate, run_gate
from sitegen.scoring.switch.policy import mismatch, run_from, support, support_check
from sitegen.scoring.switch.verdict import Decision
from sitegen.study.pinning import pinning_faults
from sitegen.study.runs import SavedRun, backdated


class Holder:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.study, self.policy = grid, grid.study, grid.study.policy
        policy = self.policy
        self.approved = self.study.run_of(policy.candidate, policy.run) if policy else None
        self._baselines: dict[str, Run] = {}

    @cached_property
    def verdicts(self) -> dict[str, Decision]:
        return support(self.grid, self.policy) if self.policy else {}

    @cached_property
    def support(self) -> Check | None:
        return support_check(self.verdicts, mismatch(self.study)) if self.policy else None

    def first(self, id_: str) -> SavedRun:
        """Its first run that is whole, if it has one. A slip in a date must not move it."""
        runs, late = self.study.runs[id_], backdated(id_, self.study.run_notes)
        return min(runs, key=lambda run: (not run.answers, not run.finished, run.name in late))

    def gate(
        self,
        new: SavedRun,
        old: SavedRun,
        max_drop: float = DEFAULT_MAX_DROP,
        min_accuracy: float | None = None,
        grid: Grid | None = None,
    ) -> Gate | None:
        """None unless both were asked some labelled case. `grid` may have fewer labels."""
        if not (new.answers and old.answers):
            return None
        grid, baseline = grid or self.grid, self._baseline(old)
        candidate = baseline if new is old else run_from(grid, new.answers)
        if not (grid.labelled & candidate.covers & baseline.covers).any():
            return None
        candidate, baseline = candidate.under(grid.sample), baseline.under(grid.sample)
        return run_gate(grid, candidate, baseline, max_drop, min_accuracy, self._rows(new, old))

    def _baseline(self, run: SavedRun) -> Run:
        if (name := self.study.called(run)) not in self._baselines:
            approved = run is self.approved
            answers = self.study.approved_answers[run.evaluator] if approved else run.answers
            self._baselines[name] = run_from(self.grid, answers)
        return self._baselines[name]

    def _rows(self, new: SavedRun, old: SavedRun) -> Iterator[Check]:
        sides = {self.study.called(run): run for run in (new, old)}
        if loose := [each for name, run in sides.items() for each in pinning_faults(run, name)]:
            note = " ".join(loose)
            yield Check(name="pinned", result="fail", needs=0, found=len(loose), note=note)
        if lacks := {name: run.lacks[""] for name, run in sides.items() if not run.finished}:
            note, count = f"Finish {' and '.join(lacks)}.", sum(lacks.values())
            yield Check(name="unfinished", result="unknown", needs=0, found=count, note=note)
        # It speaks of today, so it does not rewrite what earlier runs found.
        if old is self.approved and new is self.study.newest(new.evaluator) and self.support:
            yield self.support
