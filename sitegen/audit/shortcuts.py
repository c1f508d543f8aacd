"""Does the shape of the evidence predict the label, without anyone reading it?"""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, chdtrc, gammaln

from sitegen.study.evidence import leaves, spans, text_of, without_spans
from sitegen.study.model import Case, Study

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# The chance of any false alarm on a corpus with no shortcut, shared among all the tests.
_FALSE_ALARMS = 0.05
_FEWEST_CASES = 5
_MOST_VALUES = 20
_MOST_FEATURES = 200
_MOST_REPORTED = 12
_LENGTH_BINS = 3
_SPAN_PARTS = frozenset({"id", "path", "start_line", "end_line", "text"})
FOLDS = 10


@dataclass(frozen=True)
class Shortcut:
    """`count` of the cases with this feature have this outcome."""

    feature: str
    outcome: str
    count: int
    of: int
    overall: float
    p_adjusted: float
    cases: Mask
    # The evidence field that the feature tests. It is left out of summary.json.
    field: str = dataclasses.field(repr=False)


@dataclass(frozen=True)
class LengthShortcut:
    median_characters: dict[str, float]
    p_adjusted: float


@dataclass(frozen=True)
class LeftOut:
    """The best single feature, chosen and fitted without the cases that it is scored on."""

    feature: str
    right: int
    of: int
    accuracy: float
    # Whether it is right more often than the commonest label is, beyond chance.
    beats_commonest: bool


@dataclass(frozen=True)
class Shortcuts:
    features_tested: int
    found: list[Shortcut]
    length: LengthShortcut | None
    left_out: LeftOut | None

    @property
    def any(self) -> bool:
        return bool(self.found or self.length)


def find_shortcuts(study: Study) -> Shortcuts:
    question = study.question
    # By id, so that the order of rows cannot change the folds.
    order = sorted(
        (i for i, case in enumerate(study.cases) if case.expected),
        key=lambda i: study.cases[i].id,
    )
    cases = [study.cases[i] for i in order]
    labels = np.array([question.index[case.expected or ""] for case in cases], dtype=np.int64)
    outcomes = np.array([question.outcomes.index(o) for o in question.outcome_of.values()])[labels]
    present = np.flatnonzero(np.bincount(outcomes))
    lengths = np.array([len(text_of(case.evidence)) for case in cases], dtype=np.int64)
    if len(present) < 2 or len(cases) < 2 * _FEWEST_CASES:
        return Shortcuts(0, [], None, None)
    features = _features(cases)
    by_length = bool(lengths.min() < lengths.max())
    tested = len(features) + by_length

    found = []
    for (field, value), has in features.items():
        outcome, p = _most_skewed(has, outcomes, present)
        if p * tested <= _FALSE_ALARMS:
            members = np.zeros(len(study.cases), dtype=bool)
            members[np.array(order)[has]] = True
            inside = outcomes == outcome
            counts = int((has & inside).sum()), int(has.sum()), float(inside.mean())
            feature, name = f"{field} = {value}", question.outcomes[outcome]
            found.append(Shortcut(feature, name, *counts, p * tested, members, field))
    found.sort(key=lambda shortcut: shortcut.p_adjusted)

    length = None
    predictors = {" = ".join(name): has.astype(np.int64) for name, has in features.items()}
    if by_length:
        if (p := tested * _kruskal_wallis(lengths, outcomes, present)) <= _FALSE_ALARMS:
            medians = {
                question.outcomes[o]: float(np.median(lengths[outcomes == o])) for o in present
            }
            length = LengthShortcut(medians, p)
        edges = np.quantile(lengths, np.arange(1, _LENGTH_BINS) / _LENGTH_BINS)
        predictors["length"] = np.searchsorted(edges, lengths)
    predictors |= _whole_fields(features)
    left_out = _left_out(predictors, labels) if predictors else None
    if not (left_out and left_out.beats_commonest):
        return Shortcuts(tested, [], None, left_out)
    return Shortcuts(tested, found[:_MOST_REPORTED], length, left_out)


def _features(cases: list[Case]) -> dict[tuple[str, str], Mask]:
    """The cases that have each (field, value), for fields with few values."""
    holders: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, case in enumerate(cases):
        if not isinstance(case.evidence, dict):
            continue
        if code := spans(case.evidence):
            holders["spans"][str(len(code))].append(index)
        span_ids = {str(span["id"]) for span in code if "id" in span}
        described = [{k: v for k, v in span.items() if k not in _SPAN_PARTS} for span in code]
        for name, value in chain(leaves(without_spans(case.evidence)), leaves(described, "spans")):
            # A reference to a span says only that the span exists.
            if len(text := str(value)) <= 60 and text not in span_ids:
                holders[name][text].append(index)
    features: dict[tuple[str, str], Mask] = {}
    for name, values in sorted(holders.items(), key=lambda item: (item[0] != "spans", item[0])):
        common = sorted(values.items(), key=lambda item: (-len(item[1]), item[0]))[:_MOST_VALUES]
        if len(common) == 2 and sorted(common[0][1] + common[1][1]) == list(range(len(cases))):
            # Two values that divide the corpus are one feature, named by the rarer.
            del common[0]
        for value, indices in common:
            if len(indices) >= _FEWEST_CASES and len(features) < _MOST_FEATURES:
                has = np.zeros(len(cases), dtype=bool)
                has[indices] = True
                if _FEWEST_CASES <= has.sum() <= len(cases) - _FEWEST_CASES:
                    features[name, value] = has
    return features


def _whole_fields(features: dict[tuple[str, str], Mask]) -> dict[str, Ints]:
    """Each field of three or more values as one predictor."""
    fields: defaultdict[str, list[Mask]] = defaultdict(list)
    for (field, _), has in features.items():
        fields[field].append(has)
    return {
        name: np.select(values[::-1], list(range(1, len(values) + 1)))
        for name, values in fields.items()
        if len(values) > 2
    }


def _log_choose(n: Any, k: Any) -> Any:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _most_skewed(has: Mask, outcomes: Ints, present: Ints) -> tuple[int, float]:
    """Fisher's exact test of each outcome, in both directions, corrected for trying them all."""
    total, drawn = len(has), int(has.sum())
    sizes, seen = np.bincount(outcomes), np.bincount(outcomes[has], minlength=outcomes.max() + 1)
    tails = []
    for outcome in present.tolist():
        size = int(sizes[outcome])
        counts = np.arange(max(0, drawn + size - total), min(drawn, size) + 1)
        ways = _log_choose(size, counts) + _log_choose(total - size, drawn - counts)
        chance = np.exp(ways - _log_choose(total, drawn))
        above, below = chance[counts >= seen[outcome]].sum(), chance[counts <= seen[outcome]].sum()
        # Of two mirrored outcomes, name the one that the feature favours.
        tails.append((float(f"{min(above, below):.9g}"), above > below, outcome))
    p, _, outcome = min(tails)
    return outcome, 2 * p * (len(present) if len(present) > 2 else 1)


def _kruskal_wallis(values: Ints, groups: Ints, present: Ints) -> float:
    _, inverse, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[inverse] - (len(values) + 1) / 2
    between = (np.bincount(groups, ranks)[present] ** 2 / np.bincount(groups)[present]).sum()
    return float(chdtrc(len(present) - 1, (len(values) - 1) * between / (ranks**2).sum()))


def _left_out(predictors: dict[str, Ints], labels: Ints) -> LeftOut:
    """Each group of a feature predicts its commonest label among the other folds."""
    fold = np.random.RandomState(0).permutation(len(labels)) % FOLDS
    seen, guesses = [], []
    for groups in predictors.values():
        counts = np.zeros((FOLDS, groups.max() + 1, labels.max() + 1), dtype=np.int64)
        np.add.at(counts, (fold, groups, labels), 1)
        others = counts.sum(axis=0) - counts
        seen.append(others.max(axis=2).sum(axis=1))
        guesses.append(others.argmax(axis=2)[fold, groups].astype(np.int16))
    best = np.argmax(seen, axis=0)
    right = np.array(guesses)[best[fold], np.arange(len(labels))] == labels
    commonest = labels == np.bincount(labels).argmax()
    wins, losses = int((right & ~commonest).sum()), int((commonest & ~right).sum())
    # A one-sided sign test, on the cases where just one of the two is right.
    beats = wins > losses and bool(bdtr(losses, wins + losses, 0.5) <= _FALSE_ALARMS)
    usual = list(predictors)[int(np.bincount(best).argmax())]
    return LeftOut(usual, int(right.sum()), len(labels), float(right.mean()), beats)
