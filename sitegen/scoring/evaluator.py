"""One evaluator against the labels, and against itself."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.grid import NONE, Grid, Run
from sitegen.scoring.probabilities import Levels, Noul, Probabilities, levels, noul, probabilities
from sitegen.scoring.stats import (
    Interval,
    Ints,
    Mask,
    Share,
    krippendorff_alpha,
    mean,
    rate_interval,
    share,
)
from sitegen.scoring.usage import Usage, usage

PREVALENCES = (0.05, 0.2)


@dataclass(frozen=True)
class Slice:
    cases: int
    accuracy: Share
    interval: Interval | None


@dataclass(frozen=True)
class Confusion:
    """A row for each expected name. The last column counts the unanswered."""

    names: list[str]
    counts: list[list[int]]


@dataclass(frozen=True)
class CommonMistake:
    answer: str
    # Among all wrong answers.
    wrong: Share


@dataclass(frozen=True)
class RarePositives:
    prevalence: float
    precision: float
    range: Interval


@dataclass(frozen=True)
class Score:
    id: str
    name: str
    model: str | None
    served_models: list[str]
    runner: str | None
    passes: int
    answers: int
    unanswered: int
    gaps: int
    correct: int
    accuracy: Share
    accuracy_interval: Interval | None
    accuracy_by_pass: dict[int, Share]
    right_per_pass: float
    balanced_accuracy: float | None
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
    abstentions: Share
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


def score_run(grid: Grid, run: Run) -> Score:
    question = grid.question
    expected, scored, right = grid.expected[:, None], run.scored, run.right
    positive = grid.is_outcome(expected, question.positive)
    flagged = grid.is_outcome(run.choice, question.positive)
    abstained = grid.is_outcome(run.choice, question.abstain)
    false_alarm_cases = (flagged & scored & ~positive).any(axis=1)
    confusion = _confusion(grid.expected, run.choice, len(question.names))
    by_outcome = _confusion(
        grid.outcome[grid.expected], grid.outcome[run.choice], len(question.outcomes)
    )
    outcome_recall = {
        name: Share(int(by_outcome[index, index]), int(by_outcome[index].sum()))
        for index, name in enumerate(question.outcomes)
    }
    accuracy = share(right, scored)
    given = np.flatnonzero(run.votes.sum(axis=0))
    answered_cases = int(run.answered.any(axis=1).sum())
    return Score(
        id=run.evaluator.id,
        name=run.evaluator.title,
        model=run.evaluator.model,
        served_models=sorted({a.model for row in run.rows for a in row if a.model}),
        runner=run.evaluator.runner,
        passes=len(run.passes),
        answers=run.choice.size,
        unanswered=int((~run.answered).sum()),
        gaps=run.gaps,
        correct=accuracy.count,
        accuracy=accuracy,
        accuracy_interval=rate_interval(right[grid.labelled]),
        accuracy_by_pass={
            number: share(right[:, column], grid.labelled)
            for column, number in enumerate(run.passes)
        },
        right_per_pass=accuracy.count / len(run.passes),
        balanced_accuracy=mean(np.array([s.value for s in outcome_recall.values()], float)),
        outcome_recall=outcome_recall,
        recall=share(flagged, positive),
        recall_with_family=share(right, positive),
        family_accuracy=share(right, positive & flagged),
        precision=share(positive & flagged, flagged & scored),
        false_clear_rate=_confused(grid, run, question.positive, question.negative),
        false_alarm_rate=_confused(grid, run, question.negative, question.positive),
        false_alarm_cases=np.asarray(false_alarm_cases),
        precision_if_rare=_precision_if_rare(flagged, positive[:, 0], grid.labelled),
        abstentions=Share(int(abstained.sum()), run.choice.size),
        wrong_abstentions=share(abstained & ~right, scored),
        wrong_decisions=share(run.answered & ~abstained & ~right, scored),
        commonest_mistake=_commonest_mistake(question.names, confusion),
        only_answer=question.names[given[0]] if len(given) == 1 < answered_cases else None,
        unstable_cases=int(run.unstable.sum()) if len(run.passes) > 1 else None,
        always_wrong_cases=int((grid.labelled & ~right.any(axis=1)).sum()),
        alpha=krippendorff_alpha(run.votes),
        by_option={
            name: _slice(right[grid.expected == index]) for name, index in question.index.items()
        },
        by_tag={
            name: {
                value: _slice(right[cases][grid.labelled[cases]]) for value, cases in values.items()
            }
            for name, values in grid.groups.items()
        },
        confusion=Confusion(question.names, confusion.tolist()),
        outcome_confusion=Confusion(question.outcomes, by_outcome.tolist()),
        probabilities=probabilities(grid, run),
        noul=noul(grid, run) if question.type == "noul" else None,
        levels=levels(grid, run, confusion) if question.type == "score" else None,
        usage=usage(run),
    )


def _slice(right: Mask) -> Slice:
    return Slice(len(right), Share(int(right.sum()), right.size), rate_interval(right))


def _confusion(expected: Ints, given: Ints, size: int) -> Ints:
    labelled = expected != NONE
    cells = expected[labelled, None] * (size + 1) + given[labelled] % (size + 1)
    return np.bincount(cells.ravel(), minlength=size * (size + 1)).reshape(size, size + 1)


def _confused(grid: Grid, run: Run, expected: str | None, given: str | None) -> Share:
    if given is None:
        return Share(0, 0)
    among = grid.is_outcome(grid.expected, expected)[:, None]
    return share(grid.is_outcome(run.choice, given), among)


def _commonest_mistake(names: list[str], confusion: Ints) -> CommonMistake | None:
    wrong = confusion.sum(axis=0) - [*confusion.diagonal(), 0]
    index = int(wrong[:-1].argmax())
    if not wrong[index]:
        return None
    return CommonMistake(names[index], Share(int(wrong[index]), int(wrong.sum())))


def _precision_if_rare(flagged: Mask, positive: Mask, labelled: Mask) -> list[RarePositives]:
    """Bayes' rule. The range pairs the worst and the best ends of the two rates' intervals."""
    hits, alarms = flagged[positive], flagged[labelled & ~positive]
    recall, alarm = rate_interval(hits), rate_interval(alarms)
    if recall is None or alarm is None or not flagged[labelled].any():
        return []

    def precision(prevalence: float, caught: float, raised: float) -> float:
        true = prevalence * caught
        return true / (true + (1 - prevalence) * raised)

    return [
        RarePositives(
            prevalence,
            precision(prevalence, float(hits.mean()), float(alarms.mean())),
            (
                precision(prevalence, recall[0], alarm[1]),
                precision(prevalence, recall[1], alarm[0]),
            ),
        )
        for prevalence in PREVALENCES
    ]
