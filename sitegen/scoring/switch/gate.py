"""Has a new version fallen behind the one in use? Every label counts the same here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.measures import Figure, Measure, false_alarm_label, good_answers, measures
from sitegen.scoring.pairs import Pair, compare
from sitegen.scoring.run import Run
from sitegen.scoring.stats import ROUNDING, Ints, Mask, Share
from sitegen.scoring.switch.checks import SLICES, Check, Result, result_of, worst_first
from sitegen.scoring.switch.drift import left_out, unlabelled_drift, unlabelled_positives
from sitegen.scoring.switch.in_use import InUse, in_use
from sitegen.scoring.switch.noise import Tally, cached_repeats
from sitegen.scoring.switch.pairing import lacking_passes
from sitegen.scoring.switch.swayed import GATE_Z, swayed

DEFAULT_MAX_DROP = 0.02
# The chance of failing an unchanged grader on each figure, and on all the slices together.
_FALSE_FAILURES, _FALSE_SLICES = 0.01, 0.02
# Where a positive outcome is named, how far a label's accuracy or a tag's recall may fall.
_SLICE_DROP = 0.05
# A version that is clearly better may lose under this many cases of a tag's value, and this share.
_ISOLATED, _ISOLATED_SHARE = 5, 0.2


@dataclass(frozen=True)
class Gate:
    candidate: Run
    baseline: Run
    checks: list[Check]
    # On the labelled cases that both were asked.
    candidate_accuracy: Share
    baseline_accuracy: Share
    pair: Pair
    # None unless a third grader is the incumbent.
    in_use: InUse | None
    # The sides whose repeats came from a cache.
    cached: list[str]
    # Positions of the cases whose mix of answers changed, the largest change first.
    changed: list[int]

    @property
    def result(self) -> Result:
        """That of the worst row."""
        return self.checks[0].result

    @property
    def passed(self) -> bool:
        return self.result == "pass"


def run_gate(
    grid: Grid,
    candidate: Run,
    baseline: Run,
    max_drop: float = DEFAULT_MAX_DROP,
    min_accuracy: float | None = None,
    others: Iterable[Check] = (),
) -> Gate:
    """Needs a labelled case that both were asked. `others` are checks that need no figure."""
    used, sides = in_use(grid, candidate, baseline), (candidate, baseline)
    grid = grid.unweighted()
    new, old = (run.under(grid.sample) for run in sides)
    (pair,), shared = compare([new, old], grid.labelled), (new.covers & old.covers)[:, None]
    cached = [cached_repeats(run) for run in sides]

    def tested(*runs: Run) -> _Versions:
        fresh = [(c.any() and run.only(~c)) or run for run, c in zip(runs, cached, strict=True)]
        return _Versions(grid, fresh[0], fresh[1], max_drop, better=pair.interval[0] > 0)

    versions = tested(new, old)
    checks = [*versions.checks(), _missing(grid, new, old, versions), *others]
    checks += unlabelled_drift(grid, versions.new, versions.old)
    checks += unlabelled_positives(grid, old)
    checks += swayed(grid, new, old, np.ones_like(grid.labelled), GATE_Z)
    if min_accuracy is not None:
        found = new.share(new.right, new.scored).value or 0
        result = result_of(True, found < min_accuracy - ROUNDING)
        checks.append(Check(name="floor", result=result, needs=min_accuracy, found=found))
    checks += used.checks if used else ()
    if used and used.answers:
        checks += (replace(c, with_fallback=True) for c in tested(*used.answers).checks())
    change = versions.tally("accuracy").change * grid.labelled
    moved = np.abs(_mix(new) - _mix(old)).sum(axis=1).round(9) * shared[:, 0]
    named = np.isin(np.arange(len(moved)), np.concatenate([check.named for check in checks]))
    order = np.lexsort((change, ~named, -moved))
    return Gate(
        candidate=new,
        baseline=old,
        checks=worst_first(checks),
        candidate_accuracy=new.share(new.right, new.scored & shared),
        baseline_accuracy=old.share(old.right, old.scored & shared),
        pair=pair,
        in_use=used,
        cached=[run.evaluator.id for run, each in zip(sides, cached, strict=True) if each.any()],
        changed=order[moved[order] > 0].tolist(),
    )


def _mix(run: Run) -> np.ndarray:
    counts = np.column_stack([run.votes, run.failed.sum(axis=1)])
    return np.asarray(counts / np.maximum(run.times_asked, 1)[:, None])


def _missing(grid: Grid, new: Run, old: Run, versions: "_Versions") -> Check:
    """Labelled cases that the candidate lacks, and other answers if they could matter."""
    lacks = lacking_passes(new, old, len(old.passes)) * grid.labelled
    cases = (grid.labelled & ~new.covers) | left_out(grid, new, old)
    if lacks.any() and any(c.result != "pass" for c in replace(versions, wrong=lacks).checks()):
        cases |= lacks > 0
    named = np.flatnonzero(cases)
    return Check(
        name="missing answers",
        result=result_of(not len(named)),
        needs=0,
        found=len(named),
        wants="answers",
        rows=np.flatnonzero(grid.labelled | cases),
        named=named,
    )


@dataclass
class _Versions:
    """Two versions' answers, and the rows that compare them against the labels."""

    grid: Grid
    new: Run
    old: Run
    max_drop: float
    # Whether the new one is clearly more accurate.
    better: bool
    # How many further passes of each case to count against it.
    wrong: Ints | int = 0

    def __post_init__(self) -> None:
        self.tally = cache(self._tally)

    def _tally(self, figure: Figure, errors_aside: bool = False) -> Tally:
        counts: list[Ints] = []
        for run in (self.new, self.old):
            asked = run.answered if errors_aside else run.asked
            counts += (good_answers(self.grid, run, figure) & asked).sum(axis=1), asked.sum(axis=1)
        counts[1] = counts[1] + self.wrong
        return Tally(*counts)

    def checks(self) -> Iterator[Check]:
        grid = self.grid
        tests = [(m, m.labelled(grid)) for m in measures(grid, self.new.covers & grid.labelled)]
        tests = [(measure, cases) for measure, cases in tests if len(cases)]
        slices = sum(measure.name in SLICES for measure, _ in tests)
        for measure, cases in tests:
            level = _FALSE_SLICES / slices if measure.name in SLICES else _FALSE_FAILURES
            check = self._check(measure, cases, level)
            many = measure.tagged and measure.tagged.tag not in grid.broad_tags
            if not (many and check.result == "pass"):
                yield self._with_abstentions(check)
        if grid.positive.any():
            yield self._lost()

    def _check(self, measure: Measure, cases: Ints, level: float) -> Check:
        allowed = self._allowed(measure, cases)
        fall = self.tally(measure.figure).fall(cases, allowed, level)
        # An outage of the baseline is no mistake of its, so it must not hide a fall.
        if not fall.real and self.old.failed[cases].any():
            aside = self.tally(measure.figure, True).fall(cases, allowed, level)
            fall = aside if aside.real else fall
        lost = -(fall.change or 0)
        excused = self.better and measure.tagged is not None and lost < _ISOLATED_SHARE
        excused = excused and lost * len(cases) < _ISOLATED - ROUNDING
        return Check.of(
            measure,
            result="pass" if excused else result_of(not len(fall.ask_again), fall.real),
            needs=-allowed + 0.0,
            found=fall.change,
            before=fall.before,
            p=fall.p,
            standard="within noise",
            wants="passes",
            rows=cases,
            named=fall.ask_again[: 0 if excused else None],
        )

    def _with_abstentions(self, check: Check) -> Check:
        """A fall may be wrong decisions, or only more cases left undecided."""
        abstain, cases = self.grid.question.abstain, check.rows[self.old.covers[check.rows]]
        told = check.figure == "recall" or check.name == "accuracy"
        if not (abstain and told and len(cases)) or check.is_folded:
            return check
        before, now = (
            float(run.by_case(self.grid.is_outcome(run.choice, abstain))[cases].mean())
            for run in (self.old, self.new)
        )
        return replace(check, abstained=(before, now))

    def _allowed(self, measure: Measure, cases: Ints) -> float:
        grid = self.grid
        if measure.figure in ("recall", "not cleared"):
            return max(self.max_drop, _SLICE_DROP) if measure.tagged else 0
        if measure.name != "label" or grid.question.positive is None:
            return self.max_drop
        price = 0.0
        if false_alarm_label(grid, measure) and grid.positive.any():
            # False alarms, and nothing else, may rise by as much as the share caught has risen.
            caught = self.tally("recall").change[grid.positive].mean()
            price = max(0, min(caught, -self.tally("not flagged").change[cases].mean()))
        return max(self.max_drop, _SLICE_DROP) + float(price)

    def _lost(self) -> Check:
        """Positives that were steadily caught, or not cleared, and now steadily are not."""
        tallies = self.tally("recall"), self.tally("not cleared")
        lost: Mask = self.grid.positive & (tallies[0].plunged | tallies[1].plunged)
        maybe = self.grid.positive & (tallies[0].maybe_plunged | tallies[1].maybe_plunged)
        named = np.flatnonzero(lost if lost.any() else maybe)
        return Check(
            name="lost positives",
            result=result_of(not maybe.any(), lost.any()),
            needs=0,
            found=len(named),
            wants="passes",
            rows=np.flatnonzero(self.grid.positive),
            named=named,
        )
