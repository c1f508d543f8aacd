"""The checklist's row for each recorded variant: does it sway the new grader more than the old?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sitegen.scoring.evaluator.variants import SLIGHT, Shift, Trial, each_once, trial_of
from sitegen.scoring.grid import Grid
from sitegen.scoring.measures import Figure
from sitegen.scoring.run import Run
from sitegen.scoring.sample import Sample
from sitegen.scoring.stats import ROUNDING, Floats, Mask, Z
from sitegen.scoring.switch.checks import Check

# The share of cases that may have only failed calls.
_FAILED = 0.02
# The gate runs often, so it fails by chance only once in a hundred times.
GATE_Z = 2.326


def swayed(grid: Grid, new: Run, old: Run, cases: Mask, z: float = Z) -> Iterator[Check]:
    """Each is of the new grader alone, since a swayed answer may be a sure one."""
    study, sides = grid.study, (new, old)
    for name in study.variants:
        runs = [saved for run in sides for saved in study.runs.get(run.evaluator.id, ())]
        fitting = cases & grid.sample.frame.traits.fits.get(name, True)
        if fitting.any() and any(name in each.variants or name in each.lacks for each in runs):
            yield _row(grid, name, sides, fitting, z)


def _trial(grid: Grid, run: Run, name: str) -> Trial | None:
    """An earlier run's answers speak for this one only if the model and the words are the same."""
    runs = grid.study.runs[run.evaluator.id]
    now, *earlier = runs[[each.name for each in runs].index(run.answers[0].run) :: -1]
    # A run that set out to ask it owes its own answers.
    earlier = [] if name in now.lacks else earlier
    saved = next((each for each in (now, *earlier) if name in each.variants and each.answers), None)
    return trial_of(grid, saved, name) if saved and saved.speaks_for(now) else None


def _borrowed(trial: Trial, run: Run) -> str | None:
    if trial.saved.name == run.answers[0].run:
        return None
    return f"This run was not asked it, so {trial.saved.name or 'the first run'} stands in."


def _row(grid: Grid, name: str, sides: tuple[Run, Run], cases: Mask, z: float) -> Check:
    new, old = found = [_trial(grid, run, name) for run in sides]
    owed = cases & sides[0].covers & sides[1].covers
    owed = owed & grid.labelled if (owed & grid.labelled).any() else owed
    lacks = [owed & ~trial.asked if trial else owed for trial in found]
    failed = [owed & ~trial.answered if trial else owed for trial in found]
    if (failed[0] | failed[1]).sum() > _FAILED * owed.sum():
        lacks = failed
    who = [run.evaluator.id for run, each in zip(sides, lacks, strict=True) if each.any()]
    if sides[0].evaluator.id == sides[1].evaluator.id and who:
        who = [f"{'both runs' if who[1:] else 'one run'} of {who[0]}"]
    row = Check(
        name="variant",
        value=name,
        result="unknown",
        needs=-SLIGHT,
        standard="not clearly worse",
        wants="answers",
        note=f"Answers from {' and '.join(who)} are missing." if who else None,
        rows=np.flatnonzero(owed),
        named=np.flatnonzero(lacks[0] | lacks[1]),
    )
    if not (new and old and (shared := cases & new.answered & old.answered).any()):
        return row
    # How much further each case moves the new grader than the old: in any way, and for the worse.
    figures: dict[Figure | None, tuple[Sample, Mask, Floats]] = {}
    figures[None] = each_once(grid), shared, new.excess - old.excess
    for figure, among in _guarded(grid):
        theirs, ours = (trial.shift(grid, figure) for trial in (old, new))
        figures[figure] = grid.sample, shared & among, theirs - ours
    rows = []
    for key, (sample, among, further) in figures.items():
        if not (gap := Shift.of(sample, among, further, z)):
            continue
        low, high = gap.interval
        each = replace(row, figure=key, found=-gap.value + 0.0, interval=(-high, -low))
        abstained = _abstentions(grid, new, among) if key == "recall" else None
        each = replace(each, rows=np.flatnonzero(among), abstained=abstained)
        if low > 0 and gap.value > SLIGHT - ROUNDING:
            each = replace(each, named=np.flatnonzero(among & (further > 0)), note=None)
            unsure = key is None and new.may_be_noise(grid)
            each = replace(each, wants="passes") if unsure else replace(each, result="fail")
        elif not who:
            each = replace(each, result="pass", note=_borrowed(new, sides[0]))
        rows.append(each)
    return min(rows, key=lambda c: (c.result != "fail", c.result == "pass", c.found))


def _abstentions(grid: Grid, trial: Trial, cases: Mask) -> tuple[float, float]:
    """Without the variant, and with it."""
    before, now = (
        run.share(grid.is_outcome(run.choice, grid.question.abstain), cases[:, None]).value or 0
        for run in (trial.plain, trial.altered)
    )
    return before, now


def _guarded(grid: Grid) -> Iterator[tuple[Figure, Mask]]:
    yield "accuracy", grid.labelled
    yield "recall", grid.positive
    # A grader that abstained on a positive, and now clears it, loses no recall.
    if len(grid.question.outcomes) > 2:
        yield "not cleared", grid.positive
