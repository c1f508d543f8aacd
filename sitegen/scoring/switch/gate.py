"""Has a candidate fallen behind a baseline, by more than the noise between passes?

The cases are frozen, so that noise is the only kind. If nothing had changed, each case's passes
could have been dealt to the two sides at random, which gives an exact test.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.grid import CaseKind, Grid
from sitegen.scoring.pairs import Pair, compare
from sitegen.scoring.run import Run
from sitegen.scoring.stats import ROUNDING, Ints, Mask, Share
from sitegen.scoring.switch.harms import Figure, good_answers, guarded
from sitegen.scoring.switch.in_use import in_use

# The chance of failing an unchanged grader on any of the tests, shared equally among them.
FALSE_FAILURES = 0.03
# One case settles that it changed if chance would do the same less often than this, when it went
# from every pass to none, or than the next, when it did not. Five passes a side are enough.
_FLIP, _PLUNGE = 0.01, 0.001
# With few passes, a fall this unlikely is worth asking again about.
_SUSPICIOUS = 0.05
# Where a positive outcome is named, how far each other label may fall before any trade for it.
_LABEL_DROP = 0.05


@dataclass(frozen=True)
class Fall:
    """A figure that fell by more than is allowed, on all its cases or on one kind."""

    figure: Figure
    kind: CaseKind | None
    allowed: float
    before: Share
    now: Share
    p: float
    real: bool
    # If it is not real: the cases with too few passes to rule it out.
    ask_again: Mask
    # Whether it is of answers alone, with both sides' failed calls left out.
    errors_aside: bool = False


@dataclass(frozen=True)
class Fallback:
    """The same tests, on what each side would answer with the incumbent taking its unsure cases."""

    gate: "Gate"
    handed_on_before: Share
    handed_on_now: Share


@dataclass(frozen=True)
class Gate:
    candidate: Run
    baseline: Run
    # On the labelled cases that both were asked.
    candidate_accuracy: Share
    baseline_accuracy: Share
    pair: Pair
    min_accuracy: float | None
    falls: list[Fall]
    under_minimum: bool
    # Positive cases that are no longer caught, and those that are now cleared outright.
    lost: Mask
    newly_cleared: Mask
    # Labelled cases that each side was never asked.
    candidate_lacks: Mask
    baseline_lacks: Mask
    # Cases that could hide a real fall, and have too few passes to tell.
    ask_again: Mask
    # Positions of the cases whose mix of answers changed, the worst first.
    changed: list[int]
    unpinned: list[str] = field(default_factory=list)
    fallback: Fallback | None = None

    @property
    def fell(self) -> bool:
        return any(fall.real for fall in self.falls) or bool((self.lost | self.newly_cleared).any())

    @property
    def failed(self) -> bool:
        fell = self.fell or (self.fallback and self.fallback.gate.fell)
        return bool(fell or self.under_minimum or self.candidate_lacks.any() or self.unpinned)

    @property
    def passed(self) -> bool:
        """Neither failed, nor left with too few passes to tell."""
        return not self.failed and not self.ask_again.any()


class _Test(NamedTuple):
    """A figure, the cases that it is taken over, and how far it may fall."""

    figure: Figure
    kind: CaseKind | None
    cases: Ints
    drop: float


class _Tally:
    """For one figure, each case's count of good answers and of passes, on each side."""

    def __init__(self, grid: Grid, candidate: Run, baseline: Run, figure: Figure) -> None:
        new, old = (good_answers(grid, run, figure) for run in (candidate, baseline))
        self.new, self.new_passes = new.sum(axis=1), candidate.times_asked
        self.old, self.old_passes = old.sum(axis=1), baseline.times_asked
        # A case that the baseline lacks is taken at its best, and can only ever be undecided.
        before = np.where(baseline.covers, baseline.by_case(old), 1)
        self.change = np.nan_to_num(candidate.by_case(new) - before)
        shapes, shape = np.unique(self._counts(slice(None)), axis=1, return_inverse=True)
        chances = np.array([_chances(*each) for each in shapes.T.tolist()])[shape.ravel()]
        self.thin: Mask = chances[:, 1] > _FLIP
        flipped = self.change == -1
        self.plunged: Mask = (flipped & ~self.thin) | (chances[:, 0] <= _PLUNGE)
        self.maybe_plunged: Mask = flipped & self.thin

    def _counts(self, cases: Ints | slice) -> list[Ints]:
        return [each[cases] for each in (self.new, self.new_passes, self.old, self.old_passes)]

    def fall(self, test: _Test, level: float) -> Fall | None:
        """None if the figure is within what the test allows. It is real at a p of `level`."""
        figure, kind, cases, drop = test
        shared = cases[self.old_passes[cases] > 0]

        def beyond(counted: Ints, of: Ints) -> bool:
            return bool(-self.change[counted].sum() > (drop + ROUNDING) * len(of))

        if not beyond(shared, shared) and not beyond(cases, cases):
            return None
        new, new_passes, old, old_passes = self._counts(shared)
        p = stats.reshuffle_p(new, new_passes, old, old_passes)
        real = beyond(shared, shared) and p <= level
        # With few passes noise cannot be ruled out, but nor can whole cases that changed sides.
        stark = (np.abs(self.change[cases]) == 1) | (self.old_passes[cases] == 0)
        in_doubt = p <= _SUSPICIOUS or beyond(cases[self.thin[cases] & stark], cases)
        ask_again = np.zeros(len(self.change), dtype=bool)
        ask_again[cases] = (self.thin & (self.change < 0))[cases] & (in_doubt and not real)
        before, now = (
            stats.share(old, old_passes, old_passes),
            stats.share(new, new_passes, new_passes),
        )
        return Fall(figure, kind, drop, before, now, p, real, ask_again)


def _chances(new: int, new_passes: int, old: int, old_passes: int) -> tuple[float, float]:
    """For one unchanged case: the chance of this few hits, and of going from every pass to none."""
    seen = sum(stats.dealt_chances(new_passes, old_passes, new + old)[: new + 1])
    return seen, stats.dealt_chances(new_passes, old_passes, old_passes)[0]


def run_gate(
    grid: Grid,
    candidate: Run,
    baseline: Run,
    max_drop: float,
    min_accuracy: float | None,
    unpinned: list[str],
) -> Gate:
    """Needs a labelled case that both were asked. `max_drop` and `min_accuracy` are fractions."""
    gate = replace(_compare(grid, candidate, baseline, max_drop, min_accuracy), unpinned=unpinned)
    if not (versions := in_use(grid, candidate, baseline)):
        return gate
    new, old = versions
    used = _compare(grid, new.run, old.run, max_drop, None)
    fallback = Fallback(used, old.handed_on, new.handed_on)
    return replace(gate, fallback=fallback, ask_again=gate.ask_again | used.ask_again)


def _compare(
    grid: Grid, candidate: Run, baseline: Run, max_drop: float, min_accuracy: float | None
) -> Gate:
    (pair,) = compare([candidate, baseline], grid.labelled)
    tallies = {figure: _Tally(grid, candidate, baseline, figure) for figure in guarded(grid)}
    falls = _falls(grid, tallies, candidate.covers, max_drop)
    # An outage of the baseline is no mistake of its, so it must not hide a fall.
    new, old = candidate.without_errors, baseline.without_errors
    if new and old and baseline.failed.any() and not any(fall.real for fall in falls):
        answers = {figure: _Tally(grid, new, old, figure) for figure in tallies}
        found = _falls(grid, answers, new.covers & old.covers, max_drop)
        falls += [replace(fall, errors_aside=True) for fall in found if fall.real]
    lost = cleared = unsure = np.zeros_like(grid.positive)
    if grid.question.positive:
        caught, uncleared = tallies["recall"], tallies["not cleared"]
        lost, cleared = grid.positive & caught.plunged, grid.positive & uncleared.plunged
        unsure = grid.positive & (caught.maybe_plunged | uncleared.maybe_plunged)
    shared = candidate.covers & baseline.covers
    moved = (
        candidate.votes * baseline.times_asked[:, None]
        != baseline.votes * candidate.times_asked[:, None]
    )
    order = np.lexsort((tallies["accuracy"].change, ~(lost | cleared | unsure)))
    accuracy = candidate.share(candidate.right, candidate.scored).value or 0
    return Gate(
        candidate=candidate,
        baseline=baseline,
        candidate_accuracy=candidate.share(candidate.right, candidate.scored & shared[:, None]),
        baseline_accuracy=baseline.share(baseline.right, baseline.scored & shared[:, None]),
        pair=pair,
        min_accuracy=min_accuracy,
        falls=falls,
        under_minimum=accuracy < (min_accuracy or 0) - ROUNDING,
        lost=lost,
        newly_cleared=cleared & ~lost,
        candidate_lacks=grid.labelled & ~candidate.covers,
        baseline_lacks=grid.labelled & ~baseline.covers,
        ask_again=np.any([unsure, *(fall.ask_again for fall in falls)], axis=0),
        changed=order[moved.any(axis=1)[order]].tolist(),
    )


def _falls(grid: Grid, tallies: dict[Figure, _Tally], asked: Mask, max_drop: float) -> list[Fall]:
    tests = list(_tests(grid, tallies, asked, max_drop))
    falls = (tallies[test.figure].fall(test, FALSE_FAILURES / len(tests)) for test in tests)
    return [fall for fall in falls if fall]


def _tests(
    grid: Grid, tallies: dict[Figure, _Tally], asked: Mask, max_drop: float
) -> Iterator[_Test]:
    label_drop = max_drop
    for figure, among in guarded(grid).items():
        change = tallies[figure].change[cases := np.flatnonzero(among & asked)]
        # With two outcomes and no errors, this would be the same test as recall's.
        repeats = figure == "not cleared" and (change == tallies["recall"].change[cases]).all()
        if cases.size and not repeats:
            yield _Test(figure, None, cases, 0 if figure in ("recall", "not cleared") else max_drop)
        if figure == "recall" and cases.size:
            # False alarms may rise by as much again as the share of positives caught has risen.
            label_drop = max(max_drop, _LABEL_DROP) + max(0, float(change.mean()))
    for kind in grid.kinds:
        cases = kind.cases[asked[kind.cases] & grid.labelled[kind.cases]]
        # One case says nothing of a tag's value, and recall has the positive labels.
        if cases.size > 1 if kind.tag else not grid.positive[cases].all():
            yield _Test("accuracy", kind, cases, max_drop if kind.tag else label_drop)
