"""Every named set of cases or answers that a figure links to, where no filter describes it.

To add one, yield it here, give it a title in `report/selection_titles.py`, and link to it with
`links.selection(*name)`.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sitegen.scoring.differences import edge
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.figures import Figures
from sitegen.scoring.labels.relabelling import Relabelling
from sitegen.scoring.stats import Mask
from sitegen.study.slugs import slug

# A topic, then whatever tells it from the topic's others, as in ("gaps", evaluator's id).
Name = tuple[Hashable, ...]


@dataclass(frozen=True)
class Selection:
    """A figure that counts cases selects cases, and one that counts answers selects answers."""

    name: Name
    # The `set=` of its address. Write-ups link to these, so a key never changes.
    key: str
    cases: Mask
    # By evaluator, with a row for each case and a column for each of its passes.
    # Empty in a selection of whole cases.
    answers: Mapping[str, Mask] = field(default_factory=dict)

    @classmethod
    def of_answers(cls, name: Name, key: str, answers: Mapping[str, Mask]) -> Self:
        cases = np.logical_or.reduce([mask.any(axis=1) for mask in answers.values()])
        return cls(name, key, cases, answers)

    @property
    def count(self) -> int:
        """How many answers it selects or, if it selects whole cases, how many of those."""
        return sum(int(np.count_nonzero(mask)) for mask in self.answers.values() or [self.cases])


def of_figures(figures: Figures) -> Iterator[Selection]:
    """The selections behind each evaluator's figures and each comparison."""
    for score in figures.evaluators.values():
        yield from _of_evaluator(figures, score)
    for pair in figures.standing.pairs:
        for winner, loser, cases in ((pair.a, pair.b, pair.only_a), (pair.b, pair.a, pair.only_b)):
            yield Selection(("only", winner, loser), f"only.{slug(winner)}.{slug(loser)}", cases)
            key, better = f"better.{slug(winner)}.{slug(loser)}", edge(figures.grid, winner, loser)
            yield Selection(("better", winner, loser), key, better.cases)
    if look := figures.second_look:
        yield Selection(("second-look",), "second-look", look.cases)
    if figures.grid.study.reviews:
        yield from _of_labels(figures.relabelling)


def of_findings(
    figures: Figures, duplicates: Collection[str], shortcuts: Mapping[str, Mask]
) -> Iterator[Selection]:
    """Takes the ids of cases whose evidence repeats, and the cases with each shortcut's feature."""
    repeated = np.array([case.id in duplicates for case in figures.grid.study.cases])
    yield Selection(("duplicates",), "duplicates", repeated)
    for feature, cases in shortcuts.items():
        yield Selection(("shortcut", feature), f"shortcut.{slug(feature)}", cases)


def _of_labels(labels: Relabelling) -> Iterator[Selection]:
    for topic, mask in {"changed": labels.changed, "added": labels.added}.items():
        yield Selection(("labels", topic), f"labels.{topic}", mask)
    for id_, right in labels.original.right.items() if labels.original else ():
        key = f"original-right.{slug(id_)}"
        yield Selection.of_answers(("original-right", id_), key, {id_: right})


def _of_evaluator(figures: Figures, score: Score) -> Iterator[Selection]:
    id_, stem, run = score.id, slug(score.id), figures.grid.runs[score.id]
    yield Selection(("gaps", id_), f"gaps.{stem}", run.times_asked < len(run.passes))
    yield Selection(("lacks", id_), f"lacks.{stem}", figures.grid.labelled & ~run.covers)
    for variant, sway in figures.variants[id_].items():
        for topic, cases in sway.behind.items():
            key = f"variant.{slug(variant)}.{topic}.{stem}"
            yield Selection(("variant", id_, variant, topic), key, cases)
    for spot in figures.weak_spots[id_]:
        for side, cases in (("weak", spot.cases), ("elsewhere", spot.others)):
            yield Selection((side, id_, spot.feature), f"{side}.{slug(spot.feature)}.{stem}", cases)
    if score.precision_if_rare:
        yield Selection(("false-alarms", id_), f"false-alarms.{stem}", score.false_alarm_cases)
    for topic, rate in vars(score.by_group).items() if score.by_group else ():
        yield Selection(("groups", topic, id_), f"groups.{topic}.{stem}", rate.cases)
    if not score.probabilities:
        return
    right = {id_: run.right & ~np.isnan(run.chosen_probability)}
    yield Selection.of_answers(("right-with-probability", id_), f"probability-right.{stem}", right)
    for bin_ in score.probabilities.bins:
        inside = bin_.answers
        for topic, answers in (("probability", inside), ("probability-right", inside & run.right)):
            name = (topic, id_, bin_.low, bin_.high)
            yield Selection.of_answers(name, f"{topic}.{stem}.{bin_.low}", {id_: answers})
