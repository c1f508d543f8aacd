"""The rows of the switch's checklist that compare the two graders, at every threshold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc

from sitegen.scoring import stats
from sitegen.scoring.grid import Grid
from sitegen.scoring.measures import Measure, false_alarm_label, measures
from sitegen.scoring.sample import Estimate, Sample
from sitegen.scoring.stats import ROUNDING, Floats, Ints, Mask, Z
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.checks import Check, Standard, result_of
from sitegen.scoring.switch.gaps import Replay
from sitegen.study.settings import Switch

# How far under the incumbent accuracy may be, unless the study states a target.
DEFAULT_MARGIN = 0.02
# The owner looks again after every batch of labels, and would stop at a lucky one. So the doubt
# that comes of labelling only some cases is taken as in a 99% interval.
Z_OF_MANY_LOOKS = 2.576
# A slice is in doubt when it is this far beyond its allowance, and behind on a one-sided 5% test.
_ALARMING, _ONE_SIDED_Z = 0.03, 1.645
# A slice of under this many cases is in doubt too, if chance would give it so many of all the
# candidate's losses this seldom.
_SMALL, _SELDOM = 30, 0.025
# With more labels than this, chance would put some over their allowance. Each may then halve.
_FEW_LABELS, _GRAVE = 10, 0.5
# Of two outcomes, one with under this share of the cases can be lost without moving accuracy.
_RARE = 0.25
# With fewer cases than this that the graders differ on, no slice can be clearly worse.
_FEWEST_DIFFERING = 3


@dataclass(frozen=True)
class Goal:
    """Each array has an entry for each threshold."""

    name: str
    measure: Measure
    standard: Standard
    # The labelled cases that both were asked.
    rows: Ints
    needs: Floats
    found: Estimate
    # The lowest end of an interval under any reading.
    low: Floats
    passed: Mask
    # Whether it would pass if missing answers were not counted against the candidate.
    passed_on_answers: Mask
    # How many times today's labels would settle it, if the figure stayed as it is.
    multiple: Floats

    @property
    def failed(self) -> Mask:
        return np.asarray(self.found.high < self.needs - ROUNDING)

    @property
    def met(self) -> Mask:
        """On these labels, chance aside."""
        return np.asarray(self.found.value >= self.needs - ROUNDING)

    @property
    def falls_short(self) -> Mask:
        """Failed, or a point under a need that must be proved and clearly behind the incumbent."""
        found, compared = self.found, self.standard == "proved" and self.found.noise.any()
        behind = (found.value <= self.needs - 0.01 + ROUNDING) & (found.value < -Z * found.noise)
        return self.failed | (behind & compared)

    def check(self, step: int) -> Check:
        known = len(self.rows) > 0
        return Check.of(
            self.measure,
            name=self.name,
            result=result_of(self.passed[step], self.failed[step]),
            needs=float(self.needs[step]),
            found=float(self.found.value[step]) if known else None,
            interval=(float(self.low[step]), float(self.found.high[step])) if known else None,
            standard=self.standard,
            wants="answers" if self.passed_on_answers[step] else "labels",
            rows=self.rows,
        )


class Goals:
    def __init__(self, cascade: Cascade, switch: Switch) -> None:
        self._cascade, self._switch, pairing = cascade, switch, cascade.pairing
        self._grid = grid = pairing.grid
        self.replay = Replay(cascade)
        self._readings = [(self.replay, each) for each in (grid.sample, *grid.draw.readings)]
        self._on_answers = len(self._readings)
        if (pairing.incomplete & cascade.cases).any():
            strict = Replay(cascade, strict=True)
            self._readings += [(strict, sample) for _, sample in self._readings]
        self.all = list(self._goals())

    def _goals(self) -> Iterator[Goal]:
        grid, switch, cases = self._grid, self._switch, self._cascade.cases
        misses, old = switch.max_recall_drop, self._cascade.share(self._cascade.pairing.right)
        # A target well under the incumbent allows the same fall in each slice.
        fall = max(DEFAULT_MARGIN, (old.value or 0) - (switch.target_accuracy or 1))
        caught: Floats | float = 0.0
        for measure in measures(grid, cases):
            allowed = misses if measure.figure in ("recall", "not cleared") else fall
            if measure.name == "accuracy":
                target = switch.target_accuracy
                yield self._goal(measure, "proved", -fall if target is None else target)
                if rare := _rare_outcome(grid, cases):
                    yield replace(self._goal(rare, "proved", -misses), name="rare outcome")
            elif measure.name == "recall":
                yield (recall := self._goal(measure, "proved", -misses))
                caught = recall.found.value
            elif not self._can_fall(measure):
                continue
            elif measure.name == "label":
                few = self._is_one_of_few(measure)
                needs = -max(fall, misses) - self._fair_price(measure, caught)
                yield self._goal(measure, "met" if few else "not clearly worse", needs)
            else:
                yield self._goal(measure, "not clearly worse", -allowed)

    def _can_fall(self, measure: Measure) -> bool:
        """Of a tag with very many values, only those that could fail are worth a row."""
        moving = self._readings[-1][0].moving
        if measure.tagged and measure.tagged.tag not in self._grid.broad_tags:
            return int(moving[measure.cases].sum()) >= _FEWEST_DIFFERING
        return bool(len(measure.labelled(self._grid)))

    def _fair_price(self, measure: Measure, caught: Floats | float) -> Floats | float:
        """False alarms, and nothing else, may rise by as much as the share caught has risen."""
        if not (false_alarm_label(self._grid, measure) and np.any(caught)):
            return 0
        unflagged = self._estimate(replace(measure, figure="not flagged"), *self._readings[0])
        return np.maximum(np.minimum(caught, -unflagged.value), 0)

    def _estimate(self, measure: Measure, replay: Replay, sample: Sample) -> Estimate:
        whole = measure.labels.all()
        cases = measure.cases if whole else measure.labelled(self._grid)
        cases, size = cases[replay.counted[cases]], None
        if measure.name == "accuracy" and self._switch.target_accuracy is not None:
            cases = cases[sample.drawn[cases] > 0]
            passes = np.maximum(self._cascade.pairing.candidate.times_asked[cases], 1)
            if found := sample.rate(cases, replay.accuracy(cases), passes, Z_OF_MANY_LOOKS):
                return found
            zero = np.zeros(self._cascade.size)
            return Estimate(zero, zero, zero + 1, zero, zero, (zero + 1, zero, zero))
        if whole and measure.tagged and sample.estimated:
            size = sample.size(measure.cases)
        return sample.gap(cases, replay.gaps(measure), Z_OF_MANY_LOOKS, size)

    def _goal(self, measure: Measure, standard: Standard, line: Floats | float) -> Goal:
        needs = np.zeros(self._cascade.size) + line
        found = [self._estimate(measure, *reading) for reading in self._readings]
        passes = [self._passes(measure, standard, each, needs) for each in found]
        rows = measure.labelled(self._grid)
        if standard != "proved" and 0 < len(rows) < _SMALL:
            passes[0] &= ~(self._singled_out(measure, rows) & (found[0].value < 0))
        multiples = [each.multiple_to_clear(needs) for each in found[: self._on_answers]]
        return Goal(
            *(measure.name, measure, standard, rows[self.replay.counted[rows]], needs, found[0]),
            low=np.min([each.low for each in found], axis=0),
            passed=np.all(passes, axis=0),
            passed_on_answers=np.all(passes[: self._on_answers], axis=0),
            multiple=np.max(multiples, axis=0),
        )

    def _singled_out(self, measure: Measure, rows: Ints) -> Mask:
        """Whether the candidate's losses gather in this slice. One may, unless it is a label."""
        grid, cases = self._grid, np.flatnonzero(self._cascade.cases)
        whole = Measure(measure.figure, cases, measure.labels | (measure.label is not None))
        gaps, share = self.replay.gaps(whole), len(rows) / len(whole.labelled(grid))
        lost = (gaps.high < 0) & grid.labelled[gaps.rows, None]
        own, few = lost[np.isin(gaps.rows, rows)].sum(axis=0), self._is_one_of_few(measure)
        seldom = bdtrc(own - 1, lost.sum(axis=0), share) <= _SELDOM
        return np.asarray(seldom & (own > (measure.label is None)) & few)

    def _is_one_of_few(self, measure: Measure) -> bool:
        """Among hundreds of slices, some would stand out by chance."""
        if measure.tagged:
            return measure.tagged.tag in self._grid.broad_tags
        return len(self._grid.question.names) <= _FEW_LABELS

    def _passes(self, measure: Measure, standard: Standard, found: Estimate, needs: Floats) -> Mask:
        if standard != "not clearly worse":
            return (found.low if standard == "proved" else found.least) >= needs - ROUNDING
        few = measure.tagged is None or self._is_one_of_few(measure)
        far = found.least <= needs - _ALARMING + ROUNDING
        alarming = far & (found.least <= -_ONE_SIDED_Z * found.noise) & few
        grave = (found.least < -_GRAVE - ROUNDING) & (measure.name == "label")
        return ~(alarming | grave | (found.high < needs - ROUNDING))

    def stakes(self, step: int) -> Floats:
        """For each case, how much its label could move the rows that are open or must be proved."""
        stakes = np.zeros(len(self._grid.expected))
        theirs = self._cascade.pairing.incumbent.majority
        for goal in (g for g in self.all if g.standard == "proved" or not g.passed[step]):
            measure, gaps = goal.measure, self.replay.gaps(goal.measure)
            # Going by the incumbent, since labels may be too few to say how many cases it is over.
            size = max(1, int(np.append(measure.labels, False)[theirs[measure.cases]].sum()))
            reach = np.maximum(-gaps.low, gaps.high)
            margin = size * max(-goal.needs[step], DEFAULT_MARGIN)
            # Answers that would be handed on get a few labels too, for bolder thresholds.
            stakes[gaps.rows] += (reach[:, step] ** 2 + 0.02 * reach[:, 0] ** 2) / margin**2
            if goal.needs[step] > 0:
                # A stated target rests on every case. This is a case's variance at 90% right.
                stakes[measure.cases] += 0.09 / margin**2
        return stakes


def _rare_outcome(grid: Grid, cases: Mask) -> Measure | None:
    """The rare side of a two-way question, unless `positive` already guards it."""
    question, weight = grid.question, grid.sample.weight * cases
    sides = {
        outcome: stats.total(weight[grid.is_outcome(grid.expected, outcome)])
        for outcome in question.outcomes
        if outcome != question.abstain
    }
    rarer = min(sides, key=sides.__getitem__)
    if len(sides) != 2 or rarer == question.positive or sides[rarer] >= _RARE * stats.total(weight):
        return None
    labels = grid.is_outcome(np.arange(len(question.names)), rarer)
    return Measure("accuracy", np.flatnonzero(cases), labels, label=rarer)
