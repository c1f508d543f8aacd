"""One evaluator against the labels, and against itself."""

from dataclasses import dataclass, replace

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.evaluator.groups import GroupErrors, group_errors
from sitegen.scoring.evaluator.precision import RarePositives, precision_if_rare
from sitegen.scoring.evaluator.probabilities import (
    Levels,
    Noul,
    Probabilities,
    levels,
    noul,
    probabilities,
)
from sitegen.scoring.evaluator.usage import Usage, usage
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import NONE, Floats, Interval, Ints, Mask, Share


@dataclass(frozen=True)
class Slice:
    # The labelled cases in it that the evaluator was asked, and all that are in it.
    cases: int
    labelled: int
    accuracy: Share
    interval: Interval | None

    @property
    def wrong(self) -> int:
        return self.accuracy.of - self.accuracy.count

    @property
    def mistakes(self) -> Share:
        weighted = self.accuracy.weighted
        rest = None if weighted is None else 1 - weighted
        return replace(self.accuracy, count=self.wrong, weighted=rest)


@dataclass(frozen=True)
class Confusion:
    """A row for each expected name. The last column counts the unanswered."""

    names: list[str]
    counts: list[list[int]]
    # Each row's shares, by the labels' weights. None unless labels speak for other cases.
    estimated: list[list[float]] | None


@dataclass(frozen=True)
class CommonMistake:
    answer: str
    # Among all wrong answers.
    wrong: Share
    # The other answers that are wrong just as often.
    tied: list[str]


@dataclass(frozen=True)
class Score:
    id: str
    name: str
    model: str | None
    served_models: list[str]
    runner: str | None
    passes: int
    answers: int
    # Of those answers, the errors.
    unanswered: int
    errors: Share
    # Cases times passes, less the answers: what it was never asked.
    gaps: int
    # The labelled cases that it was asked, and the same among all cases.
    coverage: Share
    asked_cases: Share
    # The cases that it was asked more than once.
    repeated_cases: int
    correct: int
    accuracy: Share
    accuracy_interval: Interval | None
    accuracy_by_pass: dict[int, Share]
    right_per_pass: float
    balanced_accuracy: float | None
    kappa: float | None
    f1: float | None
    outcome_recall: dict[str, Share]
    recall: Share
    recall_with_family: Share
    family_accuracy: Share
    precision: Share
    false_clear_rate: Share
    false_alarm_rate: Share
    # Cases that are not positive and were answered positive at least once.
    false_alarm_cases: Mask
    precision_if_rare: list[RarePositives]
    by_group: GroupErrors | None
    abstentions: Share
    # Of the answers to positive cases, and to negative ones.
    positives_abstained: Share
    negatives_abstained: Share
    wrong_abstentions: Share
    wrong_decisions: Share
    commonest_mistake: CommonMistake | None
    only_answer: str | None
    unstable_cases: int | None
    always_wrong_cases: int
    alpha: float | None
    by_option: dict[str, Slice]
    by_tag: dict[str, dict[str, Slice]]
    confusion: Confusion
    outcome_confusion: Confusion
    probabilities: Probabilities | None
    noul: Noul | None
    levels: Levels | None
    usage: Usage

    @property
    def wrong(self) -> int:
        return self.accuracy.of - self.correct


def score_run(grid: Grid, run: Run) -> Score:
    question, scored, right = grid.question, run.scored, run.right
    positive, flagged = grid.positive[:, None], grid.flagged(run)
    abstained = grid.is_outcome(run.choice, question.abstain)
    confusion, weighed = _confusion(run, grid.expected, run.choice, len(question.names))
    outcomes = grid.outcome[grid.expected], grid.outcome[run.choice]
    by_outcome, weighed_by_outcome = _confusion(run, *outcomes, len(question.outcomes))
    outcome_recall = {
        name: Share.weighing(counts[index], counts.sum(), weights[index], weights.sum())
        for index, (name, counts, weights) in enumerate(
            zip(question.outcomes, by_outcome, weighed_by_outcome, strict=True)
        )
    }
    accuracy = run.share(right, scored)
    coverage = Share(int((run.covers & grid.labelled).sum()), int(grid.labelled.sum()))
    repeated = int((run.times_asked > 1).sum())
    given = np.flatnonzero(run.votes.sum(axis=0))
    answered_cases = int(run.answered.any(axis=1).sum())
    return Score(
        id=run.evaluator.id,
        name=run.evaluator.title,
        model=run.evaluator.model,
        served_models=sorted({answer.model for answer in run.answers if answer.model}),
        runner=run.evaluator.runner,
        passes=len(run.passes),
        answers=len(run.answers),
        unanswered=int(run.failed.sum()),
        errors=run.share(run.failed),
        gaps=run.asked.size - len(run.answers),
        coverage=coverage,
        asked_cases=Share(int(run.covers.sum()), len(run.covers)),
        repeated_cases=repeated,
        correct=accuracy.count,
        accuracy=accuracy,
        accuracy_interval=run.interval(right),
        accuracy_by_pass={
            number: replace(
                stats.share(hits, asked, grid.sample.weight), estimated=accuracy.estimated
            )
            for number, hits, asked in zip(run.passes, right.T, scored.T, strict=True)
        },
        right_per_pass=stats.total(right.sum(axis=1) / np.maximum(run.times_asked, 1)),
        balanced_accuracy=stats.mean(np.array([s.value for s in outcome_recall.values()], float)),
        kappa=stats.kappa(weighed),
        f1=_f1(run, positive, flagged),
        outcome_recall=outcome_recall,
        recall=run.share(flagged, positive),
        recall_with_family=run.share(right, positive),
        family_accuracy=run.share(right, positive & flagged),
        precision=run.share(positive & flagged, flagged & scored),
        false_clear_rate=_confused(grid, run, question.positive, question.negative),
        false_alarm_rate=_confused(grid, run, question.negative, question.positive),
        false_alarm_cases=np.asarray((flagged & scored & ~positive).any(axis=1)),
        precision_if_rare=precision_if_rare(grid, run),
        by_group=group_errors(grid, run),
        abstentions=run.share(abstained),
        positives_abstained=_confused(grid, run, question.positive, question.abstain),
        negatives_abstained=_confused(grid, run, question.negative, question.abstain),
        wrong_abstentions=run.share(abstained & ~right, scored),
        wrong_decisions=run.share(run.answered & ~abstained & ~right, scored),
        commonest_mistake=_commonest_mistake(run, weighed),
        only_answer=question.names[given[0]] if len(given) == 1 < answered_cases else None,
        unstable_cases=int(run.unstable.sum()) if repeated else None,
        always_wrong_cases=int(run.always_wrong.sum()),
        alpha=stats.krippendorff_alpha(run.votes),
        by_option={
            name: _slice(run, np.flatnonzero(grid.expected == index))
            for name, index in question.index.items()
        },
        by_tag={
            name: {value: _slice(run, np.array(cases)) for value, cases in values.items()}
            for name, values in grid.broad_tags.items()
        },
        confusion=_matrix(grid, question.names, confusion, weighed),
        outcome_confusion=_matrix(grid, question.outcomes, by_outcome, weighed_by_outcome),
        probabilities=probabilities(grid, run),
        noul=noul(grid, run) if question.type == "noul" else None,
        levels=levels(grid, run, weighed) if question.type == "score" else None,
        usage=usage(run),
    )


def _slice(run: Run, cases: Ints) -> Slice:
    right, asked = run.right[cases].sum(axis=1), run.scored[cases].sum(axis=1)
    weights = run.sample.weight[cases] / np.maximum(asked, 1)
    sizes = int(np.count_nonzero(asked)), int(np.count_nonzero(run.expected[cases] != NONE))
    share = replace(stats.share(right, asked, weights), estimated=run.sample.estimated)
    return Slice(*sizes, share, run.interval(run.right, cases))


def _matrix(grid: Grid, names: list[str], counts: Ints, weighed: Floats) -> Confusion:
    shares = weighed / np.maximum(weighed.sum(axis=1, keepdims=True), stats.ROUNDING)
    return Confusion(names, counts.tolist(), shares.tolist() if grid.sample.estimated else None)


def _confusion(run: Run, expected: Ints, given: Ints, size: int) -> tuple[Ints, Floats]:
    """The matrix in answers, and the same by weight."""
    cells = (expected[:, None] * (size + 1) + given % (size + 1))[run.scored]
    weights, shape = run.weights[run.scored], (size, size + 1)
    # Summed in order of weight, so that the order of rows cannot change the last digit.
    order = np.argsort(weights)
    counts = np.bincount(cells, minlength=size * (size + 1))
    weighed = np.bincount(cells[order], weights[order], minlength=counts.size)
    return counts.reshape(shape), weighed.reshape(shape).astype(float)


def _f1(run: Run, positive: Mask, flagged: Mask) -> float | None:
    """Twice the positives caught, over the positives plus the flags."""
    caught = run.mean(positive & flagged, run.scored)
    either = run.mean(positive.astype(int) + flagged, run.scored)
    return 2 * caught / either if caught is not None and either else None


def _confused(grid: Grid, run: Run, expected: str | None, given: str | None) -> Share:
    if given is None:
        return Share(0, 0)
    among = grid.is_outcome(grid.expected, expected)[:, None]
    return run.share(grid.is_outcome(run.choice, given), among)


def _commonest_mistake(run: Run, weighed: Floats) -> CommonMistake | None:
    wrong, by_answer = run.scored & ~run.right, (weighed.sum(axis=0)[:-1] - weighed.diagonal())
    if not (wrong & run.answered).any() or by_answer.max() <= 0:
        return None
    first, *tied = np.flatnonzero(by_answer >= by_answer.max() * (1 - stats.ROUNDING)).tolist()
    names = run.question.names
    share = run.share(run.choice == first, wrong)
    return CommonMistake(names[first], share, [names[index] for index in tied])
