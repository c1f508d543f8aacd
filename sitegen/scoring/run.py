"""One evaluator's answers as arrays, with a row for each case and a column for each pass.

A pass that was never asked is missing: it is neither right nor wrong, and is in no denominator.
"""

import copy
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.scoring import stats
from sitegen.scoring.sample import Sample
from sitegen.scoring.stats import NONE, Floats, Interval, Ints, Mask, Share, case_variances
from sitegen.study.model import Answer
from sitegen.study.settings import Evaluator, Question

_NEED_LABELS = ("right", "scored", "weights", "mostly_right", "always_wrong")


class Run:
    def __init__(
        self,
        evaluator: Evaluator,
        question: Question,
        answers: list[Answer],
        cases: list[int],
        sample: Sample,
    ) -> None:
        """`cases` gives each answer's row."""
        self.evaluator, self.question = evaluator, question
        self.answers, self.sample = answers, sample
        saved, columns = np.unique([answer.pass_ for answer in answers], return_inverse=True)
        # Numbered from 1, whichever way they were saved.
        self.passes: list[int] = (saved + (saved[0] == 0)).tolist()
        self._slots = np.array(cases), columns
        self.asked: Mask = self._spread(True, False)
        self.times_asked: Ints = self.asked.sum(axis=1)
        # The cases that it was asked at least once.
        self.covers: Mask = self.times_asked > 0

    @property
    def expected(self) -> Ints:
        return self.sample.expected

    def under(self, sample: Sample) -> "Run":
        """The same answers, against other labels or weights."""
        # Reading these from the answers is the slow part, so every copy shares them.
        _ = self.choice, self.times, self.cost, self.probabilities
        run = copy.copy(self)
        run.sample = sample
        for name in _NEED_LABELS:
            vars(run).pop(name, None)
        return run

    def _spread(self, values: Any, missing: Any) -> NDArray[Any]:
        """Puts a value for each answer in its slot."""
        table = np.full((len(self.expected), len(self.passes)), missing)
        table[self._slots] = values
        return table

    def column(self, field: str) -> Floats:
        """A numeric field of every answer, NaN where unknown."""
        return self._spread(np.array(list(map(attrgetter(field), self.answers)), float), np.nan)

    def share(self, hits: Mask, among: Mask | None = None) -> Share:
        """Of every answer or, by their labels' weights, of those `among` the labelled ones.

        `among` may pick whole cases, as a column, or single answers.
        """
        answers = self.asked if among is None else self.asked & among
        weights = (1 if among is None else self.sample.weight) / np.maximum(self.times_asked, 1)
        found = stats.share((hits & answers).sum(axis=1), answers.sum(axis=1), weights)
        return replace(found, estimated=among is not None and self.sample.estimated)

    def interval(self, hits: Mask, cases: Mask | Ints | None = None) -> Interval | None:
        """The 95% interval of the share of answers that are hits, over these cases or all."""
        rows = np.arange(len(self.covers))[slice(None) if cases is None else cases]
        rows = rows[self.covers[rows]]
        passes = self.times_asked[rows]
        found = self.sample.rate(rows, (hits[rows].sum(axis=1) / passes)[:, None], passes)
        return found.interval if found else None

    def mean(self, values: NDArray[Any], among: Mask | None = None) -> float | None:
        """The mean of the known values, weighed as a share is."""
        known = self.asked & ~np.isnan(values) & (among is None or among)
        weights = (self.parts if among is None else self.weights)[known]
        if not weights.any():
            return None
        weights = weights / weights.max()
        return stats.total(values[known] * weights) / stats.total(weights)

    def by_case(self, values: NDArray[Any]) -> Floats:
        """Each case's mean over its own passes. NaN for a case that was never asked."""
        totals = np.where(self.asked, values, 0).sum(axis=1)
        return np.where(self.covers, totals / np.maximum(self.times_asked, 1), np.nan)

    def in_first_pass(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each case's value in the first pass that it was asked."""
        return np.asarray(values[np.arange(len(values)), self.asked.argmax(axis=1)])

    def only(self, answers: Mask) -> "Run | None":
        """The same run, as if no other calls had been made. None if that leaves none."""
        kept = np.flatnonzero(answers[self._slots]).tolist()
        given, cases = [self.answers[n] for n in kept], self._slots[0][kept].tolist()
        return Run(self.evaluator, self.question, given, cases, self.sample) if kept else None

    def answering(self, choices: Ints) -> "Run":
        """The same run, as if it had chosen these options."""
        names = [*self.question.names, None]
        given = zip(self.answers, choices[self._slots].tolist(), strict=True)
        answers = [replace(answer, answer=names[choice]) for answer, choice in given]
        return Run(self.evaluator, self.question, answers, self._slots[0].tolist(), self.sample)

    @cached_property
    def rows(self) -> list[list[Answer | None]]:
        """For each case, its answer in each pass, or None where it was not asked."""
        answers = [*self.answers, None]
        positions = self._spread(np.arange(len(self.answers)), NONE).tolist()
        return [[answers[position] for position in row] for row in positions]

    @cached_property
    def parts(self) -> Floats:
        """Each answer's part of its case."""
        return np.asarray(self.asked / np.maximum(self.times_asked, 1)[:, None])

    @cached_property
    def weights(self) -> Floats:
        """Each answer's part of its label's weight."""
        return np.asarray(self.parts * self.sample.weight[:, None])

    @cached_property
    def choice(self) -> Ints:
        index = self.question.index
        return self._spread([index.get(a.answer or "", NONE) for a in self.answers], NONE)

    @cached_property
    def answered(self) -> Mask:
        return np.asarray(self.choice != NONE)

    @cached_property
    def failed(self) -> Mask:
        """Asked, and gave an error in place of an answer."""
        return self.asked & ~self.answered

    @cached_property
    def right(self) -> Mask:
        return np.asarray(self.answered & (self.choice == self.expected[:, None]))

    @cached_property
    def scored(self) -> Mask:
        """Answers to labelled cases, errors included."""
        return np.asarray(self.asked & (self.expected != NONE)[:, None])

    @cached_property
    def votes(self) -> Ints:
        """How many passes chose each option."""
        cases, options = len(self.expected), len(self.question.options)
        cells = (np.arange(cases)[:, None] * options + self.choice)[self.answered]
        return np.bincount(cells, minlength=cases * options).reshape(-1, options)

    @cached_property
    def majority(self) -> Ints:
        """The option given in more than half of a case's passes, if any."""
        clear = 2 * self.votes.max(axis=1) > self.times_asked
        return np.where(clear, self.votes.argmax(axis=1), NONE)

    @cached_property
    def mostly_right(self) -> Mask:
        return np.asarray(2 * self.right.sum(axis=1) > self.times_asked)

    @cached_property
    def always_wrong(self) -> Mask:
        return np.asarray(self.scored.any(axis=1) & ~self.right.any(axis=1))

    @cached_property
    def unstable(self) -> Mask:
        """Cases given two different options. An error is not a change of mind."""
        return np.asarray((self.votes > 0).sum(axis=1) > 1)

    @cached_property
    def probabilities(self) -> Floats | None:
        """As saved, by case, pass and option. NaN for an error or an answer that saved none."""
        names, noul = self.question.names, self.question.type == "noul"
        saved: dict[int, list[float]] = {}
        for position, answer in enumerate(self.answers):
            if answer.answer is None:
                continue
            if noul and answer.probability is not None:
                saved[position] = [answer.probability, round(1 - answer.probability, 12)]
            elif odds := answer.probabilities:
                saved[position] = [odds.get(name, 0.0) for name in names]
        if not saved:
            return None
        table = np.full((*self.asked.shape, len(names)), np.nan)
        cases, columns = (axis[list(saved)] for axis in self._slots)
        table[cases, columns] = list(saved.values())
        return table

    @cached_property
    def chosen_probability(self) -> Floats:
        if self.probabilities is None:
            return np.full(self.choice.shape, np.nan)
        return np.take_along_axis(self.probabilities, self.choice[..., None], axis=2)[..., 0]

    @cached_property
    def value(self) -> Floats:
        """A Noul's P(yes), or a Score's expected level counted from 0. NaN for a Choice."""
        saved = self.probabilities
        if self.question.type == "noul" and saved is not None:
            return saved[..., 0]
        if self.question.type != "score":
            return np.full(self.choice.shape, np.nan)
        levels = np.where(self.answered, self.column("score") - self.question.first_score, np.nan)
        if saved is None:
            return levels
        implied = (saved * np.arange(saved.shape[2])).sum(axis=2) / saved.sum(axis=2)
        return np.where(np.isnan(levels), implied, levels)

    @cached_property
    def variances(self) -> Floats:
        """For each case, of a Noul's probability or a Score's level between passes."""
        values = self.value
        if self.question.type == "score":
            values = np.where(np.isnan(values) & self.answered, self.choice, values)
        return case_variances(values)

    @cached_property
    def times(self) -> dict[str, Floats]:
        """Only the clocks that this evaluator saved."""
        clocks = {clock: self.column(clock) for clock in ("model_ms", "wall_ms")}
        return {clock: ms for clock, ms in clocks.items() if not np.isnan(ms).all()}

    @cached_property
    def tokens(self) -> dict[str, Floats]:
        return {kind: self.column(f"{kind}_tokens") for kind in ("input", "cached", "output")}

    @cached_property
    def reported_cost(self) -> Floats:
        return self.column("cost_usd")

    @cached_property
    def cost(self) -> Floats:
        """As reported, or else at list price."""

        def priced(kind: str, price: float | None) -> Floats:
            tokens = self.tokens[kind]
            if price == 0:
                return np.where(self.asked, 0.0, np.nan)
            return np.where(tokens == 0, 0.0, tokens * (np.nan if price is None else price) / 1e6)

        prices = self.evaluator.usd_per_million_input, self.evaluator.usd_per_million_output
        if prices == (None, None):
            return self.reported_cost
        listed = priced("input", prices[0]) + priced("output", prices[1])
        return np.where(np.isnan(self.reported_cost), listed, self.reported_cost)
