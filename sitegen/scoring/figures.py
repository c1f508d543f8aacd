"""Every figure of a study, computed once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.evaluator.accuracy import Score, score_run
from sitegen.scoring.evaluator.history import History, history_of
from sitegen.scoring.evaluator.usage import ratio, shared_clock
from sitegen.scoring.evaluator.variants import Sway, sways
from sitegen.scoring.evaluator.weak_spots import WeakSpot, weak_spots
from sitegen.scoring.frame import Frame
from sitegen.scoring.grid import Grid
from sitegen.scoring.labels.labellers import Labellers, compare_labellers
from sitegen.scoring.labels.queue import Queue, review_queue
from sitegen.scoring.labels.relabelling import Relabelling, relabelling
from sitegen.scoring.pairs import SecondLook, Standing, second_look, standing
from sitegen.scoring.stats import Interval, Mask, Share
from sitegen.scoring.switch.copied import TOO_MANY_FOR_LUCK
from sitegen.scoring.switch.score import SwitchScore, score_switch
from sitegen.study.model import Study


@dataclass(frozen=True)
class Baseline:
    """Always giving the commonest label. Counts cases."""

    label: str
    accuracy: Share


@dataclass(frozen=True)
class Sampled:
    """How the labelled cases were picked, and what they speak for."""

    # Labels that chance picked, and the rest. Of those, the ones that were said to be random.
    random: int
    chosen: int
    unlike: int
    # The cases that the figures are for: more than the labelled ones, if they are `estimated`.
    cases: int
    estimated: bool
    # How many groups the labelled cases are in.
    groups: int
    # The share of those cases that are positive.
    positives: Share
    positives_interval: Interval | None
    # The evaluators whose every answer in some pass is the label, which may be a copy of it.
    copied_from: list[str]


@dataclass(frozen=True)
class Quickest:
    """The evaluator with the shortest median wait, against the most accurate."""

    id: str
    against: str
    times_shorter: float


@dataclass(frozen=True)
class Figures:
    grid: Grid
    cases: int
    labelled: int
    answers: int
    labels: dict[str, int]
    outcomes: dict[str, int]
    # Each outcome's share of the cases that the figures are for.
    mix: dict[str, Share]
    sampled: Sampled
    baseline: Baseline | None
    evaluators: dict[str, Score]
    # By evaluator, and then by variant.
    variants: dict[str, dict[str, Sway]]
    weak_spots: dict[str, list[WeakSpot]]
    not_recorded: list[str]
    standing: Standing
    clock: str | None
    quickest: Quickest | None
    # Among every evaluator's wrong answers.
    abstentions: Share
    second_look: SecondLook | None
    switch: SwitchScore | None
    queue: Queue
    labellers: Labellers
    relabelling: Relabelling

    @cached_property
    def history(self) -> History:
        return history_of(self.grid)

    @property
    def beats_guessing(self) -> bool:
        """Whether some evaluator's whole interval is above always giving the commonest label."""
        grid = self.grid

        def guess(id_: str) -> float:
            asked = grid.labelled & grid.runs[id_].covers
            weights = np.bincount(grid.expected[asked], grid.sample.weight[asked])
            return float(weights.max() / weights.sum())

        intervals = ((score.id, score.accuracy_interval) for score in self.evaluators.values())
        return any(ends[0] > guess(id_) for id_, ends in intervals if ends)

    @property
    def at_chance(self) -> bool:
        """Whether none beats guessing. Where one label is common, accuracy cannot show that."""
        guess = self.baseline and self.baseline.accuracy.value
        scored = bool(self.standing.accuracy and guess and guess < 1)
        return scored and self.balanced_labels and not self.beats_guessing

    @property
    def widest_interval(self) -> float | None:
        intervals = filter(None, (score.accuracy_interval for score in self.evaluators.values()))
        return max((high - low for low, high in intervals), default=None)

    @property
    def balanced_labels(self) -> bool:
        """Whether every outcome has about as many cases, so that balanced accuracy adds nothing."""
        counts = [share.value for share in self.mix.values() if share.value]
        return not counts or max(counts) <= 1.1 * min(counts)

    @property
    def sways(self) -> list[Sway]:
        """For every evaluator and variant, the worst first."""
        found = [sway for score in self.ranked for sway in self.variants[score.id].values()]
        return sorted(found, key=lambda sway: (-sway.harm, -(sway.changed.value or 0)))

    @property
    def ranked(self) -> list[Score]:
        """By how many cases each got right, which is by accuracy unless one lacks cases."""
        return [self.evaluators[id_] for id_ in {**self.standing.accuracy, **self.evaluators}]


def score_study(study: Study, frame: Frame | None = None) -> Figures:
    grid = Grid(study, frame)
    question = study.question

    def share(cases: Mask) -> Share:
        return stats.share(cases.astype(int), grid.labelled.astype(int), grid.sample.weight)

    shares = {name: share(grid.expected == index) for name, index in question.index.items()}
    mix = {outcome: share(grid.is_outcome(grid.expected, outcome)) for outcome in question.outcomes}
    labelled, commonest = int(grid.labelled.sum()), max(shares, key=lambda n: shares[n].value or 0)
    evaluators = {id_: score_run(grid, run) for id_, run in grid.runs.items()}
    overall = standing(grid, np.ones_like(grid.labelled))
    clock = shared_clock(grid.runs.values())
    switch, scores = score_switch(grid), evaluators.values()
    return Figures(
        grid=grid,
        cases=len(study.cases),
        labelled=labelled,
        answers=len(study.answers),
        labels={name: each.count for name, each in shares.items()},
        outcomes={outcome: each.count for outcome, each in mix.items()},
        mix=mix,
        sampled=_sampled(grid, mix.get(question.positive or "", Share(0, 0))),
        baseline=Baseline(commonest, shares[commonest]) if labelled else None,
        evaluators=evaluators,
        variants={id_: sways(grid, id_) for id_ in evaluators},
        weak_spots=weak_spots(grid),
        not_recorded=[id_ for id_ in study.evaluators if id_ not in evaluators],
        standing=overall,
        clock=clock,
        quickest=_quickest(evaluators, overall, clock),
        abstentions=Share.weighing(
            sum(score.wrong_abstentions.count for score in scores),
            sum(score.wrong for score in scores),
            sum((s.wrong_abstentions.value or 0) * s.accuracy.of for s in scores),
            sum((1 - (s.accuracy.value or 0)) * s.accuracy.of for s in scores),
        ),
        second_look=second_look(grid, overall),
        switch=switch,
        queue=review_queue(grid, switch),
        labellers=compare_labellers(study, grid.sample.frame),
        relabelling=relabelling(grid, overall, switch),
    )


def _sampled(grid: Grid, positives: Share) -> Sampled:
    draw, sample, rows = grid.draw, grid.sample, np.arange(len(grid.expected))
    found = sample.rate(rows, grid.positive[:, None].astype(float), np.ones_like(rows))
    return Sampled(
        random=int((grid.labelled & ~draw.chosen).sum()),
        chosen=int(draw.chosen.sum()),
        unlike=int(draw.unlike.sum()),
        cases=round(stats.total(sample.weight)),
        estimated=sample.estimated,
        groups=len(np.unique(sample.frame.group[grid.labelled])),
        positives=positives,
        positives_interval=found.interval if found and positives.of else None,
        copied_from=[
            id_
            for id_, run in grid.runs.items()
            if (grid.labelled & run.covers).sum() >= TOO_MANY_FOR_LUCK
            and np.any(np.all(run.right == run.scored, axis=0))
            and not run.always_wrong.any()
        ],
    )


def _quickest(scores: dict[str, Score], overall: Standing, clock: str | None) -> Quickest | None:
    medians = {
        id_: latency.p50
        for id_ in overall.accuracy
        if (latency := scores[id_].usage.new_case_latency(clock))
        # When most requests fail or have no time, the median is not a usual wait.
        and 2 * scores[id_].unanswered < scores[id_].answers <= 2 * _timed(scores[id_], clock)
        and id_ not in overall.undecided
    }
    if not overall.leaders or (top := overall.leaders[0]) not in medians:
        return None
    quickest = min(medians, key=medians.__getitem__)
    times = ratio(medians[top], medians[quickest])
    return Quickest(quickest, top, times) if times and quickest != top else None


def _timed(score: Score, clock: str | None) -> int:
    return waits.known if (waits := score.usage.latency(clock)) else 0
