"""Is an evaluator as close to the labellers as they are to each other?"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.frame import Frame
from sitegen.scoring.sample import Gaps, Sample
from sitegen.scoring.stats import Interval
from sitegen.study.model import Study

# Each answer's share of a case's passes. None is a reply with no usable answer.
_Shares = dict[str | None, float]
# Only this many labellers, the busiest, are paired, since pairs grow as the square.
_PAIRED = 50


@dataclass(frozen=True, slots=True)
class Agreement:
    """How often `a` and `b` chose the same option, over the cases that both were given."""

    a: str
    b: str
    cases: int
    agreement: float
    # Cohen's, unweighted. None when both always chose one and the same option.
    kappa: float | None


@dataclass(frozen=True, slots=True)
class Closeness:
    """One evaluator beside the labellers."""

    # `a` is the evaluator and `b` a labeller.
    with_each: list[Agreement]
    # The cases that it was asked and two or more people labelled. Both means are over these.
    shared_cases: int
    with_labellers: float | None
    between_labellers: float | None
    # The first mean minus the second, case by case, with its 95% interval.
    gap: float | None
    interval: Interval | None
    verdict: Literal["closer", "further", "unclear"]


@dataclass(frozen=True, slots=True)
class Labellers:
    pairs: list[Agreement]
    # How many of the least busy labellers are left out of the pairs.
    unpaired: int
    evaluators: dict[str, Closeness]


def compare_labellers(study: Study, frame: Frame) -> Labellers:
    """From each labeller's latest labels. The corpus's own labels are no labeller's."""
    votes = {
        id_: {name: each.label for name, each in sorted(review.latest.items())}
        for id_, review in study.reviews.items()
    }
    among_people = {
        id_: sum(math.comb(n, 2) for n in Counter(given.values()).values())
        / math.comb(len(given), 2)
        for id_, given in votes.items()
        if len(given) > 1
    }
    row = {case.id: index for index, case in enumerate(study.cases) if case.id in votes}
    sample = Sample.plain(frame, np.zeros(len(study.cases), dtype=np.int64))

    def interval(gaps: dict[str, float]) -> Interval:
        rows, values = np.array([row[id_] for id_ in gaps]), np.array([*gaps.values()])[:, None]
        return sample.gap(rows, Gaps(rows, values, values)).interval

    return Labellers(
        pairs=list(_pairs(study)),
        unpaired=max(0, len(study.labellers) - _PAIRED),
        evaluators={
            id_: _closeness(id_, _shares(study, id_), votes, among_people, interval)
            for id_ in study.evaluators
            if votes and id_ in study.answers_of
        },
    )


def _pairs(study: Study) -> Iterator[Agreement]:
    people = study.labellers
    busiest = sorted(people, key=lambda name: -len(people[name]))[:_PAIRED]
    for a, b in combinations(sorted(busiest), 2):
        if shared := sorted(people[a].keys() & people[b].keys()):
            yield _agreement(a, b, [({people[a][i].label: 1}, people[b][i].label) for i in shared])


def _shares(study: Study, evaluator: str) -> dict[str, _Shares]:
    counts: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for row in study.answers_of[evaluator]:
        if row.case in study.reviews:
            counts[row.case][row.answer] += 1
    return {
        id_: {answer: n / passes.total() for answer, n in passes.items()}
        for id_, passes in counts.items()
    }


def _closeness(
    evaluator: str,
    answered: dict[str, _Shares],
    votes: dict[str, dict[str, str]],
    among_people: dict[str, float],
    interval: Callable[[dict[str, float]], Interval],
) -> Closeness:
    rows: defaultdict[str, list[tuple[_Shares, str]]] = defaultdict(list)
    for id_, shares in answered.items():
        for name, label in votes[id_].items():
            rows[name].append((shares, label))
    shared = [id_ for id_ in answered if id_ in among_people]
    theirs = [
        math.fsum(answered[id_].get(label, 0) for label in votes[id_].values()) / len(votes[id_])
        for id_ in shared
    ]
    gaps = [own - among_people[id_] for own, id_ in zip(theirs, shared, strict=True)]
    low, high = interval(dict(zip(shared, gaps, strict=True))) if gaps else (0.0, 0.0)
    return Closeness(
        with_each=[_agreement(evaluator, name, rows[name]) for name in sorted(rows)],
        shared_cases=len(shared),
        with_labellers=_mean(theirs),
        between_labellers=_mean([among_people[id_] for id_ in shared]),
        gap=_mean(gaps),
        interval=(low, high) if gaps else None,
        verdict="closer" if low > 0 else "further" if high < 0 else "unclear",
    )


def _mean(values: list[float]) -> float | None:
    return math.fsum(values) / len(values) if values else None


def _agreement(a: str, b: str, rows: list[tuple[_Shares, str]]) -> Agreement:
    """A row is a case: what `a` answered, and the label from `b`."""
    agreement = math.fsum(shares.get(label, 0) for shares, label in rows) / len(rows)
    chosen = (name for shares, label in rows for name in (label, *shares))
    index = {name: position for position, name in enumerate(dict.fromkeys(chosen))}
    confusion = np.zeros((len(index), len(index)))
    for shares, label in rows:
        for answer, share in shares.items():
            confusion[index[label], index[answer]] += share
    return Agreement(a, b, len(rows), agreement, stats.kappa(confusion))
