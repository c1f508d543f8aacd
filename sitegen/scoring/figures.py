"""Every figure of a study, computed once."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.evaluator.accuracy import Score, score_run
from sitegen.scoring.evaluator.usage import ratio, shared_clock
from sitegen.scoring.grid import Grid
from sitegen.scoring.labels.labellers import Labellers, compare_labellers
from sitegen.scoring.labels.queue import Queue, review_queue
from sitegen.scoring.labels.relabelling import Relabelling, relabelling
from sitegen.scoring.pairs import SecondLook, Standing, second_look, standing
from sitegen.scoring.stats import Share
from sitegen.scoring.switch.score import SwitchScore, score_switch
from sitegen.study.model import Study


@dataclass(frozen=True)
class Baseline:
    """Always giving the commonest label. Counts cases."""

    label: str
    accuracy: Share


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
    baseline: Baseline | None
    evaluators: dict[str, Score]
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

    @property
    def beats_guessing(self) -> bool:
        """Whether some evaluator's whole interval is above always giving the commonest label."""
        grid = self.grid
        return any(
            score.accuracy_interval[0] * score.coverage.count
            > np.bincount(grid.expected[grid.labelled & grid.runs[score.id].covers]).max()
            for score in self.evaluators.values()
            if score.accuracy_interval
        )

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
        counts = [count for count in self.outcomes.values() if count]
        return not counts or max(counts) <= 1.1 * min(counts)

    @property
    def ranked(self) -> list[Score]:
        """By how many cases each got right, which is by accuracy unless one lacks cases."""
        return [self.evaluators[id_] for id_ in {**self.standing.accuracy, **self.evaluators}]


def score_study(study: Study) -> Figures:
    grid = Grid(study)
    question = study.question
    counts = np.bincount(grid.expected[grid.labelled], minlength=len(question.names))
    labels = dict(zip(question.names, counts.tolist(), strict=True))
    labelled = sum(labels.values())
    commonest = max(labels, key=labels.__getitem__)
    evaluators = {id_: score_run(grid, run) for id_, run in grid.runs.items()}
    overall = standing(grid, grid.labelled)
    clock = shared_clock(grid.runs.values())
    switch = score_switch(grid)
    return Figures(
        grid=grid,
        cases=len(study.cases),
        labelled=labelled,
        answers=len(study.answers),
        labels=labels,
        outcomes={o: int(grid.is_outcome(grid.expected, o).sum()) for o in question.outcomes},
        baseline=Baseline(commonest, Share(labels[commonest], labelled)) if labelled else None,
        evaluators=evaluators,
        not_recorded=[id_ for id_ in study.evaluators if id_ not in evaluators],
        standing=overall,
        clock=clock,
        quickest=_quickest(evaluators, overall, clock),
        abstentions=Share(
            sum(score.wrong_abstentions.count for score in evaluators.values()),
            sum(score.accuracy.of - score.correct for score in evaluators.values()),
        ),
        second_look=second_look(grid, overall),
        switch=switch,
        queue=review_queue(grid, switch),
        labellers=compare_labellers(study),
        relabelling=relabelling(grid, overall, switch),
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
