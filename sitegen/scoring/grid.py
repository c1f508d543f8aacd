"""A study's answers as arrays, with a row for each case and a column for each pass."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from sitegen.scoring.stats import Floats, Ints, Mask, case_variances
from sitegen.study.model import NOT_RECORDED, Answer, Study
from sitegen.study.settings import Evaluator, Question

# No answer, or no label.
NONE = -1
# More values than this make a tag a name for cases, not a way to group them.
MOST_TAG_VALUES = 30


@dataclass(frozen=True, eq=False)
class Run:
    """One evaluator's answers."""

    evaluator: Evaluator
    question: Question
    # Numbered from 1, whichever way they were saved.
    passes: list[int]
    rows: list[list[Answer]]
    gaps: int
    expected: Ints

    def column(self, field: str) -> Floats:
        """A numeric field of every answer, NaN where unknown."""
        get = attrgetter(field)
        return np.array([list(map(get, row)) for row in self.rows], dtype=np.float64)

    @cached_property
    def choice(self) -> Ints:
        index = self.question.index
        return np.array([[index.get(a.answer or "", NONE) for a in row] for row in self.rows])

    @cached_property
    def answered(self) -> Mask:
        return np.asarray(self.choice != NONE)

    @cached_property
    def gap_cases(self) -> Mask:
        return np.array([not all(answer.case for answer in row) for row in self.rows])

    @cached_property
    def right(self) -> Mask:
        return np.asarray(self.answered & (self.choice == self.expected[:, None]))

    @cached_property
    def scored(self) -> Mask:
        """Answers to labelled cases."""
        return np.broadcast_to((self.expected != NONE)[:, None], self.choice.shape)

    @cached_property
    def votes(self) -> Ints:
        """How many passes chose each option."""
        options = len(self.question.options)
        cells = (np.arange(len(self.rows))[:, None] * options + self.choice)[self.answered]
        return np.bincount(cells, minlength=len(self.rows) * options).reshape(-1, options)

    @cached_property
    def majority(self) -> Ints:
        """The option given in more than half of the passes, if any."""
        clear = 2 * self.votes.max(axis=1) > len(self.passes)
        return np.where(clear, self.votes.argmax(axis=1), NONE)

    @cached_property
    def mostly_right(self) -> Mask:
        return np.asarray(2 * self.right.sum(axis=1) > len(self.passes))

    @cached_property
    def unstable(self) -> Mask:
        """An error is a missing answer, not a change of mind."""
        return np.asarray((self.votes > 0).sum(axis=1) > 1)

    @cached_property
    def probabilities(self) -> Floats | None:
        """As saved, by case, pass and option. NaN for an error or an answer that saved none."""
        names = self.question.names
        noul = self.question.type == "noul"
        table = None
        for case, row in enumerate(self.rows):
            for position, answer in enumerate(row):
                if answer.answer is None:
                    continue
                if noul and answer.probability is not None:
                    values = [answer.probability, round(1 - answer.probability, 12)]
                elif saved := answer.probabilities:
                    values = [saved.get(name, 0.0) for name in names]
                else:
                    continue
                if table is None:
                    table = np.full((*self.choice.shape, len(names)), np.nan)
                table[case, position] = values
        return table

    @cached_property
    def chosen_probability(self) -> Floats:
        if self.probabilities is None:
            return np.full(self.choice.shape, np.nan)
        return np.take_along_axis(self.probabilities, self.choice[..., None], axis=2)[..., 0]

    @cached_property
    def value(self) -> Floats:
        """A Noul's P(yes), or a Score's expected level. NaN for a Choice."""
        saved = self.probabilities
        if self.question.type == "noul" and saved is not None:
            return saved[..., 0]
        if self.question.type != "score":
            return np.full(self.choice.shape, np.nan)
        levels = np.where(self.answered, self.column("score"), np.nan)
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
                return np.zeros(tokens.shape)
            return np.where(tokens == 0, 0.0, tokens * (np.nan if price is None else price) / 1e6)

        prices = self.evaluator.usd_per_million_input, self.evaluator.usd_per_million_output
        if prices == (None, None):
            return self.reported_cost
        listed = priced("input", prices[0]) + priced("output", prices[1])
        return np.where(np.isnan(self.reported_cost), listed, self.reported_cost)


class Grid:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.question = question = study.question
        self.expected: Ints = np.array(
            [question.index.get(case.expected or "", NONE) for case in study.cases]
        )
        self.labelled: Mask = self.expected != NONE
        # The last entry is for NONE, which indexes from the end.
        self.outcome: Ints = np.array(
            [*(question.outcomes.index(question.outcome_of[n]) for n in question.names), NONE]
        )
        position = {case.id: index for index, case in enumerate(study.cases)}
        self.runs = {
            id_: self._run(evaluator, position)
            for id_, evaluator in study.evaluators.items()
            if id_ in study.answers_of
        }

    def _run(self, evaluator: Evaluator, position: dict[str, int]) -> Run:
        answers = self.study.answers_of[evaluator.id]
        saved = sorted({answer.pass_ for answer in answers})
        column = {number: index for index, number in enumerate(saved)}
        blank = [Answer("", evaluator.id, number, error=NOT_RECORDED) for number in saved]
        rows = [blank.copy() for _ in position]
        for answer in answers:
            rows[position[answer.case]][column[answer.pass_]] = answer
        passes = [number + (saved[0] == 0) for number in saved]
        gaps = len(rows) * len(saved) - len(answers)
        return Run(evaluator, self.question, passes, rows, gaps, self.expected)

    def is_outcome(self, options: Ints, outcome: str | None) -> Mask:
        if outcome is None:
            return np.zeros(options.shape, dtype=bool)
        return np.asarray(self.outcome[options] == self.question.outcomes.index(outcome))

    @cached_property
    def tags(self) -> dict[str, dict[str, list[int]]]:
        """The cases under each value of each tag."""
        found: dict[str, dict[str, list[int]]] = {}
        for index, case in enumerate(self.study.cases):
            for name, value in case.tags.items():
                found.setdefault(name, {}).setdefault(value, []).append(index)
        return {
            name: {v: values[v] for v in sorted(values, key=lambda v: (v.casefold(), v))}
            for name, values in sorted(found.items())
        }

    @cached_property
    def groups(self) -> dict[str, dict[str, list[int]]]:
        """The tags that divide the corpus into a few groups."""
        cases = len(self.expected)
        return {
            name: values
            for name, values in self.tags.items()
            if len(values) <= MOST_TAG_VALUES and all(len(v) < cases for v in values.values())
        }

    @cached_property
    def right_answers(self) -> Ints:
        """For each case, over every evaluator and pass."""
        zero = np.zeros(len(self.expected), dtype=np.int64)
        return sum((run.right.sum(axis=1) for run in self.runs.values()), zero)

    @cached_property
    def hardest_first(self) -> Ints:
        """Unlabelled cases come last."""
        return np.lexsort((self.right_answers, ~self.labelled))

    @cached_property
    def disagreement(self) -> Mask:
        """Cases on which two evaluators have no commonest answer in common."""
        split = np.zeros(len(self.expected), dtype=bool)
        tops = [(run.votes == run.votes.max(axis=1, keepdims=True)) for run in self.runs.values()]
        for index, top in enumerate(tops):
            for other in tops[:index]:
                split |= ~(top & other).any(axis=1)
        return split

    @cached_property
    def by_id(self) -> Ints:
        """An order that does not depend on the order of rows, for seeded splits."""
        cases = self.study.cases
        return np.array(sorted(range(len(cases)), key=lambda index: cases[index].id))
