"""A study's labels, tags and answers as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitegen.scoring.run import NONE, Run
from sitegen.scoring.stats import Ints, Mask
from sitegen.study.model import Study
from sitegen.study.size_limits import MAX_GROUPS


@dataclass(frozen=True, eq=False)
class CaseKind:
    """The cases that share a tag's value or, if `tag` is None, a label."""

    tag: str | None
    # Empty for the cases that lack the tag.
    value: str
    cases: Ints


class Grid:
    def __init__(self, study: Study, *, every_label: bool = False) -> None:
        """A label that is set apart would bias estimates, so its case counts as unlabelled
        unless `every_label` is set."""
        self.study = study
        self.question = question = study.question
        apart = set() if every_label else set(study.set_apart)
        labels = (None if case.id in apart else case.expected for case in study.cases)
        self.expected: Ints = np.array([question.index.get(label or "", NONE) for label in labels])
        self.labelled: Mask = self.expected != NONE
        # The last entry is for NONE, which indexes from the end.
        self.outcome: Ints = np.array(
            [*(question.outcomes.index(question.outcome_of[n]) for n in question.names), NONE]
        )
        self.positive: Mask = self.is_outcome(self.expected, question.positive)
        row = {case.id: index for index, case in enumerate(study.cases)}
        self.runs = {
            id_: Run(evaluator, question, answers, [row[a.case] for a in answers], self.expected)
            for id_, evaluator in study.evaluators.items()
            if (answers := study.answers_of.get(id_))
        }

    def is_outcome(self, options: Ints, outcome: str | None) -> Mask:
        if outcome is None:
            return np.zeros(options.shape, dtype=bool)
        return np.asarray(self.outcome[options] == self.question.outcomes.index(outcome))

    def flagged(self, run: Run) -> Mask:
        """The answers that name any option of the positive outcome."""
        return self.is_outcome(run.choice, self.question.positive)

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
            if len(values) <= MAX_GROUPS and all(len(v) < cases for v in values.values())
        }

    def kinds_of(self, tag: str) -> list[CaseKind]:
        """Every case under its value of this tag, those without one last."""
        kinds = [CaseKind(tag, v, np.array(cases)) for v, cases in self.tags.get(tag, {}).items()]
        untagged = [index for index, case in enumerate(self.study.cases) if tag not in case.tags]
        return [*kinds, CaseKind(tag, "", np.array(untagged))] if untagged else kinds

    @cached_property
    def kinds(self) -> list[CaseKind]:
        """Each way that a grader could be weak in one place: a tag's value, or a label."""
        labels = [
            CaseKind(None, name, np.flatnonzero(self.expected == index))
            for name, index in self.question.index.items()
        ]
        # A tag that names single cases is no way to group them.
        tagged = [kind for tag in self.tags for kind in self.kinds_of(tag) if len(kind.cases) > 1]
        return [kind for kind in tagged + labels if 0 < len(kind.cases) < len(self.expected)]

    @cached_property
    def answers(self) -> Ints:
        """For each case, how many were saved, over every evaluator and pass."""
        zero = np.zeros(len(self.expected), dtype=np.int64)
        return sum((run.times_asked for run in self.runs.values()), zero)

    @cached_property
    def right_answers(self) -> Ints:
        """For each case, over every evaluator and pass."""
        zero = np.zeros(len(self.expected), dtype=np.int64)
        return sum((run.right.sum(axis=1) for run in self.runs.values()), zero)

    @cached_property
    def hardest_first(self) -> Ints:
        """By the share of answers that are right. Unanswered, then unlabelled cases come last."""
        right = self.right_answers / np.maximum(self.answers, 1)
        return np.lexsort((right, self.answers == 0, ~self.labelled))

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
