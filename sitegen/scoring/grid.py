"""A study's labels, tags and answers as arrays."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sitegen.scoring.draw import Draw, Origin, origin_of
from sitegen.scoring.frame import Frame
from sitegen.scoring.run import Run
from sitegen.scoring.sample import Sample
from sitegen.scoring.stats import NONE, Ints, Mask
from sitegen.scoring.strata import stratify
from sitegen.study.model import Study
from sitegen.study.size_limits import MAX_GROUPS


@dataclass(frozen=True, eq=False)
class Tagged:
    """The cases that share a tag's value."""

    tag: str
    # Empty for the cases that lack the tag.
    value: str
    cases: Ints


class Grid:
    def __init__(self, study: Study, frame: Frame | None = None) -> None:
        """`frame` is that of the same cases, if it is at hand or their text is withheld."""
        self.study = study
        self.question = question = study.question
        frame = frame or Frame.of(study.cases, study.settings)
        # The last entry is for NONE, which indexes from the end.
        self.outcome: Ints = np.array(
            [*(question.outcomes.index(question.outcome_of[n]) for n in question.names), NONE]
        )
        expected, origin = _labels(study)
        plain, row = Sample.plain(frame, expected), {c.id: n for n, c in enumerate(study.cases)}
        self.runs = {
            id_: Run(evaluator, question, answers, [row[a.case] for a in answers], plain)
            for id_, evaluator in study.evaluators.items()
            if (answers := study.answers_of.get(id_))
        }
        switch, kind = study.settings.switch, np.zeros(len(expected), dtype=np.int64)
        for number, each in enumerate(self.split_by(switch.by) if switch and switch.by else ()):
            kind[each.cases] = number
        ids = (switch.candidate, switch.incumbent) if switch else ()
        pair = [self.runs[id_] for id_ in ids] if self.runs.keys() >= set(ids) else []
        in_corpus = np.isin(origin, (Origin.RANDOM_CORPUS, Origin.CHOSEN_CORPUS))
        strata = stratify(list(self.runs.values()), pair, kind, in_corpus)
        self._weigh(Draw.of(frame, strata, expected, origin))

    def _weigh(self, draw: Draw) -> None:
        self.draw, self.sample = draw, draw.sample
        self.expected: Ints = draw.sample.expected
        self.labelled: Mask = draw.sample.labelled
        self.positive: Mask = self.is_outcome(self.expected, self.question.positive)
        self.runs = {id_: run.under(draw.sample) for id_, run in self.runs.items()}

    def under(self, expected: Ints, origin: Ints) -> Self:
        """The same answers, against other labels."""
        grid = copy.copy(self)
        for name in ("right_answers", "hardest_first"):
            vars(grid).pop(name, None)
        grid._weigh(Draw.of(self.sample.frame, self.draw.strata, expected, origin))
        return grid

    def unweighted(self) -> Self:
        """With each label speaking for its own case alone."""
        return self.under(
            self.expected, np.where(self.labelled, Origin.CHOSEN_CORPUS, Origin.QUEUE)
        )

    def with_original_labels(self) -> Self:
        return self.under(*_labels(self.study.with_original_labels()))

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
    def broad_tags(self) -> dict[str, dict[str, list[int]]]:
        """The tags that divide the corpus into a few parts."""
        cases = len(self.expected)
        return {
            name: values
            for name, values in self.tags.items()
            if len(values) <= MAX_GROUPS and all(len(v) < cases for v in values.values())
        }

    def split_by(self, tag: str) -> list[Tagged]:
        """Every case under its value of this tag, those without one last."""
        parts = [Tagged(tag, v, np.array(cases)) for v, cases in self.tags.get(tag, {}).items()]
        untagged = [index for index, case in enumerate(self.study.cases) if tag not in case.tags]
        return [*parts, Tagged(tag, "", np.array(untagged))] if untagged else parts

    @cached_property
    def tagged(self) -> list[Tagged]:
        """The cases under each value of each tag. A value that names one case is no slice."""
        return [part for tag in self.tags for part in self.split_by(tag) if len(part.cases) > 1]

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


def _labels(study: Study) -> tuple[Ints, Ints]:
    """Each case's label, and its Origin."""
    expected = [study.question.index.get(case.expected or "", NONE) for case in study.cases]
    return np.array(expected), np.array([origin_of(study, case) for case in study.cases])
