"""Gives each label its weight. A label speaks for other cases only if chance picked it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from scipy.special import bdtr, bdtrc

from sitegen.scoring.frame import Frame
from sitegen.scoring.sample import Sample
from sitegen.scoring.stats import NONE, Ints, Mask
from sitegen.scoring.strata import Strata
from sitegen.study.labels import Label, Review
from sitegen.study.model import Case, Study

# The drawn part of a stratum may have this share of skipped cases, and no more.
_MOST_SKIPPED = 1 / 3
# The weight of a label that others speak for. It shows in a figure only where there are no others.
_TRACE = 1e-9
# A sample is no random one if chance would give it so many or so few of some stratum this seldom,
# and that is this many times what the other cases would lead one to expect.
_SELDOM, _PLAINLY = 0.001, 1.4


class Origin(IntEnum):
    """How a case came to have a label."""

    # It has none, or the queue asked for it.
    QUEUE = 0
    RANDOM_CORPUS = 1
    RANDOM_FILE = 2
    CHOSEN_CORPUS = 3
    # A reader's proposal, or a typed file that is not said to be random.
    CHOSEN_LATER = 4


def first_label(review: Review) -> Label:
    return min(review.history, key=lambda each: (each.date or "", each.sought is not None))


def origin_of(study: Study, case: Case) -> Origin:
    if case.original is not None:
        random = (case.label_sample or study.settings.sample) == "random"
        return Origin.RANDOM_CORPUS if random else Origin.CHOSEN_CORPUS
    if not (review := study.reviews.get(case.id)):
        return Origin.QUEUE
    first = first_label(review)
    if first.sought not in (None, "proposed"):
        return Origin.QUEUE
    return Origin.RANDOM_FILE if first.sample and not first.sought else Origin.CHOSEN_LATER


@dataclass(frozen=True, eq=False)
class Draw:
    strata: Strata
    origin: Ints
    # The labels that chance did not pick.
    chosen: Mask
    # Those of them that were said to be random, but are plainly unlike the other cases.
    unlike: Mask
    # Each stratum's cases, apart from those that came chosen, in the order in which they are drawn.
    lines: list[Ints]
    sample: Sample
    # Other fair ways to weigh the same labels. A go-ahead must hold under these too.
    readings: list[Sample]

    @classmethod
    def of(cls, frame: Frame, strata: Strata, expected: Ints, origin: Ints) -> Self:
        unlike = np.zeros(len(origin), dtype=bool)
        # Cases that came chosen may be from elsewhere, or have been picked after the sample was.
        pools = origin != Origin.CHOSEN_CORPUS, np.ones_like(unlike)
        for source in (Origin.RANDOM_CORPUS, Origin.RANDOM_FILE):
            batch = origin == source
            if batch.any() and all(_is_unlike(frame, strata, batch, of & ~unlike) for of in pools):
                unlike |= batch
        chosen, outside = (
            unlike | (origin >= Origin.CHOSEN_CORPUS),
            unlike | (origin == Origin.CHOSEN_CORPUS),
        )
        first, nothing = ~chosen & (origin != Origin.QUEUE), np.zeros_like(chosen)
        # A kind of check with no label from the draw is described by its chosen cases alone.
        worked = np.isin(strata.kind, strata.kind[(expected != NONE) & ~chosen])

        def weighed(among: Mask, own: Mask) -> Sample:
            return _weighed(frame, strata, expected, _lines(frame, strata, first, among), own)

        # A case that is chosen from among the unlabelled ones keeps its place in line. The draw
        # speaks for it until then, since counting it as well would count its like twice.
        lines, asked = _lines(frame, strata, first, ~outside), (expected != NONE) & ~chosen
        sample, readings = weighed(worked & ~outside, outside | asked | chosen & ~worked), []
        if worked.any() and (outside.any() or sample.estimated):
            # Without the labels that speak for themselves, and then with every one of them.
            pure = weighed(worked & ~outside, nothing)
            readings += [pure] * (not np.array_equal(pure.drawn, sample.drawn))
        if (chosen & ~outside & worked).any():
            readings.append(weighed(worked & ~chosen, chosen | asked))
        if frame.group_size.min() < frame.group_size.max():
            # Many copies of an easy case must not hide a fall on the others.
            readings.append(sample.valuing(1 / frame.group_size))
        return cls(strata, origin, chosen, unlike, lines, sample, readings)


def _lines(frame: Frame, strata: Strata, first: Mask, among: Mask) -> list[Ints]:
    cases = frame.order[among[frame.order]]
    cases = cases[np.lexsort((~first[cases], strata.of[cases]))]
    return np.split(cases, np.flatnonzero(np.diff(strata.of[cases])) + 1) if len(cases) else []


def _reach(done: Mask) -> int:
    """How much of a line counts as drawn: the start whose skips and few labels cost least."""
    ends = np.flatnonzero(done) + 1
    labels = np.arange(1, len(ends) + 1)
    skipped = 1 - labels / ends
    cost = np.where(skipped <= _MOST_SKIPPED + 1e-9, skipped + labels**-0.5, np.inf)
    return int(ends[cost.argmin()]) if np.isfinite(cost).any() else 0


def _weighed(frame: Frame, strata: Strata, expected: Ints, lines: list[Ints], own: Mask) -> Sample:
    """`own` marks the labels that weigh 1 unless the draw has reached them."""
    labelled, speaks = expected != NONE, np.zeros_like(own)
    drawn, stratum = own.astype(float), np.full(len(own), NONE)
    weight = np.where(own, 1, labelled * _TRACE)
    for number, line in enumerate(lines):
        start, rest = np.split(line, [_reach(labelled[line])])
        undrawn = rest[~own[rest]]
        if not len(start):
            drawn[undrawn], weight[undrawn] = 1, labelled[undrawn]
            continue
        size, done = len(start) + len(undrawn), start[labelled[start]]
        weight[done], drawn[start], speaks[done] = size / len(done), size / len(start), True
        if len(undrawn):
            stratum[start] = stratum[undrawn] = number
    # In a figure, a stratum with no drawn label is taken to be like those nearest to it.
    unknown = (drawn > 0) | (stratum != NONE)
    for level in (strata.coarse, 2 * strata.kind + strata.differ, strata.kind):
        lacking = np.bincount(level, unknown) - np.bincount(level, weight)
        spoken = np.bincount(level, weight * speaks)
        grown = 1 + np.where(lacking > 0.5, lacking, 0) / np.maximum(spoken, 1)
        weight = np.where(speaks, weight * grown[level], weight)
    return Sample(frame, expected, weight, drawn, stratum)


def _is_unlike(frame: Frame, strata: Strata, batch: Mask, pool: Mask) -> bool:
    """Whether the batch has far more or fewer of some sort of answers than a random one would."""
    sorts = [strata.of, strata.coarse, 2 * strata.kind + strata.differ]
    tests = sum(int(sort.max()) + 1 for sort in sorts)
    share = np.bincount(strata.kind, batch) / np.maximum(np.bincount(strata.kind, pool), 1)
    # Cases of one group are picked together, and tend to get the same answers.
    together = frame.group_size[batch].mean()
    for sort in sorts:
        cases, picked = (np.bincount(sort, each) / together for each in (pool, batch))
        chance = np.zeros(len(cases))
        chance[sort] = share[strata.kind]
        usual, trials = cases * chance, np.ceil(cases).astype(np.int64)
        many = (picked > _PLAINLY * usual) & (
            bdtrc(np.floor(picked) - 1, trials, chance) < _SELDOM / tests
        )
        few = (picked < usual / _PLAINLY) & (
            bdtr(np.ceil(picked), trials, chance) < _SELDOM / tests
        )
        if (many | few).any():
            return True
    return False
