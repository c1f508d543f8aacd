"""How far an evaluator's saved probabilities and levels can be trusted."""

from dataclasses import dataclass, field

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.measures import good_answers
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, Mask, Share, auc, kappa, mean, total

_LISTED = 6


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    mean_probability: float
    right: Share
    cases: Mask
    right_cases: Mask
    answers: Mask = field(repr=False)


@dataclass(frozen=True)
class Calibration:
    """How sure an evaluator was of some of its answers, and how often they were right."""

    mean_probability: float
    right: Share

    @property
    def excess(self) -> float:
        """Above zero if it was overconfident."""
        return self.mean_probability - (self.right.value or 0)


@dataclass(frozen=True)
class Mistake:
    case: str
    pass_number: int
    answer: str
    expected: str
    probability: float


@dataclass(frozen=True)
class Drift:
    case: str
    spread: float


@dataclass(frozen=True)
class Probabilities:
    # Among answers to labelled cases.
    saved: Share
    brier: float | None
    # What giving every option its share of the labels would score.
    brier_baseline: float | None
    calibration_error: float | None
    mean_probability: float | None
    right: Share
    # One average can hide overconfidence in one answer behind underconfidence in another.
    decisions: Calibration | None
    abstentions: Calibration | None
    by_answer: dict[str, Calibration]
    bins: list[Bin]
    # The same, with "decision" and "abstention" apart.
    split_bins: dict[str, list[Bin]] = field(repr=False)
    mean_drift: float | None
    largest_drifts: list[Drift]
    confident_mistakes: list[Mistake]


@dataclass(frozen=True)
class Noul:
    auc: float | None
    variance: float | None


@dataclass(frozen=True)
class Levels:
    within_one: Share
    mean_absolute_error: float | None
    expected_level_error: float | None
    weighted_kappa: float | None
    variance: float | None


def probabilities(grid: Grid, run: Run) -> Probabilities | None:
    saved = run.probabilities
    if saved is None:
        return None
    chosen = run.chosen_probability
    known = ~np.isnan(chosen)
    usable = known & run.scored
    truth = np.eye(saved.shape[2])[grid.expected]
    # A Noul takes the binary form, (p − y)², which is half the sum over both options.
    scale = 0.5 if grid.question.type == "noul" else 1.0
    errors = scale * ((saved / saved.sum(axis=2, keepdims=True) - truth[:, None]) ** 2).sum(axis=2)
    some = usable.any(axis=1)
    weights = grid.sample.weight * some
    label_shares = np.array([total(weights * each) for each in truth.T]) / (total(weights) or 1)
    by_case = np.nansum(errors, axis=1) / np.maximum(usable.sum(axis=1), 1)
    bins = _bins(run, usable)
    abstained = grid.is_outcome(run.choice, grid.question.abstain)
    spread = _spread(saved, known)
    cases = grid.study.cases
    return Probabilities(
        saved=run.share(known, run.scored),
        brier=total(by_case * weights) / total(weights) if some.any() else None,
        brier_baseline=scale * (1 - float((label_shares**2).sum())) if bins else None,
        calibration_error=_calibration_error(run, usable),
        mean_probability=run.mean(chosen, usable),
        right=run.share(run.right, usable),
        decisions=_calibration(run, usable & ~abstained),
        abstentions=_calibration(run, usable & abstained),
        by_answer={
            outcome: found
            for outcome in grid.question.outcomes
            if (found := _calibration(run, usable & grid.is_outcome(run.choice, outcome)))
        },
        bins=bins,
        split_bins={
            "decision": _bins(run, usable & ~abstained),
            "abstention": _bins(run, usable & abstained),
        },
        mean_drift=mean(spread),
        largest_drifts=[Drift(cases[i].id, float(spread[i])) for i in _largest(grid, spread)],
        confident_mistakes=_mistakes(grid, run, usable),
    )


def noul(grid: Grid, run: Run) -> Noul:
    known = run.scored & ~np.isnan(run.value)
    yes = np.broadcast_to((grid.expected == 0)[:, None], known.shape)
    return Noul(auc(run.value[known], yes[known], run.weights[known]), mean(run.variances))


def levels(grid: Grid, run: Run, confusion: Floats) -> Levels:
    """`confusion` is by weight."""
    expected = grid.expected[:, None]
    distance = np.abs(run.choice - expected)
    return Levels(
        within_one=run.share(good_answers(grid, run, "within one"), run.scored),
        mean_absolute_error=run.mean(distance, run.answered & run.scored),
        expected_level_error=run.mean(np.abs(run.value - expected), run.scored),
        weighted_kappa=kappa(confusion[:, :-1], quadratic=True),
        variance=mean(run.variances),
    )


def _calibration(run: Run, answers: Mask) -> Calibration | None:
    stated = run.mean(run.chosen_probability, answers)
    return None if stated is None else Calibration(stated, run.share(run.right, answers))


def _tenths(run: Run, usable: Mask) -> dict[int, Mask]:
    """The answers in each tenth of the chosen option's probability that has any."""
    # Saved values land exactly on the edges, where floating point would pick either side.
    tenth = np.minimum(np.floor(np.round(run.chosen_probability * 10, 9)), 9)
    return {index: inside for index in range(10) if (inside := usable & (tenth == index)).any()}


def _calibration_error(run: Run, usable: Mask) -> float | None:
    excess = run.chosen_probability - run.right
    gaps = [run.mean(excess * inside, usable) or 0 for inside in _tenths(run, usable).values()]
    return sum(map(abs, gaps)) if gaps else None


def _bins(run: Run, usable: Mask) -> list[Bin]:
    return [
        Bin(
            low=index / 10,
            high=(index + 1) / 10,
            mean_probability=run.mean(run.chosen_probability, inside) or 0.0,
            right=run.share(run.right, inside),
            cases=np.asarray(inside.any(axis=1)),
            right_cases=np.asarray((inside & run.right).any(axis=1)),
            answers=inside,
        )
        for index, inside in _tenths(run, usable).items()
    ]


def _spread(saved: Floats, known: Mask) -> Floats:
    """For each case, the furthest that any option's probability moved between passes."""
    moved = (np.fmax.reduce(saved, axis=1) - np.fmin.reduce(saved, axis=1)).max(axis=1)
    return np.where(known.sum(axis=1) >= 2, moved.round(12), np.nan)


def _largest(grid: Grid, values: Floats) -> list[int]:
    order = np.lexsort((grid.sample.frame.place, -values))
    return [index for index in order[:_LISTED].tolist() if values[index] > 0]


def _mistakes(grid: Grid, run: Run, usable: Mask) -> list[Mistake]:
    wrong = np.where(usable & ~run.right, run.chosen_probability, 0)
    names, worst = grid.question.names, wrong.argmax(axis=1)
    return [
        Mistake(
            case=grid.study.cases[index].id,
            pass_number=run.passes[worst[index]],
            answer=names[run.choice[index, worst[index]]],
            expected=names[grid.expected[index]],
            probability=float(wrong[index].max()),
        )
        for index in _largest(grid, wrong.max(axis=1))
    ]
