"""method.html: the method, the limits, doubtful labels, shortcuts and the checks that ran."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from sitegen.pages.context import Context
from sitegen.pages.page import Page
from sitegen.report import caveats, formats, look_first, shortcuts, verdicts
from sitegen.report.model import Note, Report
from sitegen.scoring.labels.labellers import Agreement, Closeness
from sitegen.study.model import Case, Study

_LISTED = 20
_LISTED_IN_GROUP = 6
_LISTED_PAIRS = 45


@dataclass(frozen=True)
class Doubted:
    """A case on which every evaluator mostly gave `answer`, which is not the label."""

    case: Case
    answer: str
    in_every_pass: bool


@dataclass(frozen=True)
class Repeats:
    """The first few cases of a group that shares its evidence."""

    ids: list[str]
    has_more: bool
    labels_differ: bool


@dataclass(frozen=True, kw_only=True)
class MethodPage(Page):
    template = "method.html"
    closeness_words: ClassVar[dict[str, str]] = {
        "closer": "Yes, and closer",
        "further": "No, it is further",
        "unclear": "Chance could explain the gap",
    }

    study: Study
    limits: list[Note]
    # Those that the study's own account has covered in words.
    folded_limits: list[Note]
    # Whether there are enough evaluators for their agreement to cast doubt on a label.
    can_dispute: bool
    second_look: Note | None
    doubted: list[Doubted]
    shortcuts: list[Note]
    best_shortcut: str
    repeats: list[Repeats]
    labellers: str
    # Labellers with each other, and evaluators with labellers.
    pairs: list[Agreement]
    with_each: list[Agreement]
    pairs_left_out: int
    closeness: dict[str, Closeness]

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report = context.report
        limits = [*caveats.warnings(report), *caveats.further_limits(report)]
        cases = formats.plural(report.figures.cases, "case")
        people = report.figures.labellers
        near = {s.id: people.evaluators[s.id] for s in report.figures.ranked if people.evaluators}
        with_each = [pair for each in near.values() for pair in each.with_each]
        return cls(
            title=f"Method and limits: what {cases} can and cannot show",
            description=" ".join([f"{verdicts.scale(report)}.", *(note.title for note in limits)]),
            study=report.study,
            limits=limits,
            folded_limits=[note for note in caveats.limits(report) if note not in limits],
            can_dispute=len(report.runs) > 1,
            second_look=look_first.second_look(report),
            doubted=_doubted(report),
            shortcuts=list(shortcuts.notes(report)),
            best_shortcut=shortcuts.best(report),
            repeats=[
                Repeats(g.ids[:_LISTED_IN_GROUP], len(g.ids) > _LISTED_IN_GROUP, g.labels_differ)
                for g in report.findings.duplicates[:_LISTED]
            ],
            labellers=_labellers(report.study),
            pairs=_largest(people.pairs),
            with_each=_largest(with_each),
            pairs_left_out=sum(len(each[_LISTED_PAIRS:]) for each in (people.pairs, with_each)),
            closeness={id_: each for id_, each in near.items() if each.shared_cases},
        )


def _labellers(study: Study) -> str:
    busiest = sorted(study.labellers.items(), key=lambda item: -len(item[1]))
    counts = [f"{formats.clip(by)} ({formats.plural(len(of), 'case')})" for by, of in busiest]
    return f"Labelled by {formats.listed(counts, _LISTED)}"


def _largest(pairs: list[Agreement]) -> list[Agreement]:
    if len(pairs) <= _LISTED_PAIRS:
        return pairs
    return sorted(pairs, key=lambda pair: -pair.cases)[:_LISTED_PAIRS]


def _doubted(report: Report) -> list[Doubted]:
    if not (look := report.figures.second_look):
        return []
    return [
        Doubted(report.study.cases[i], report.question.names[look.answer[i]], look.unanimous[i])
        for i in np.flatnonzero(look.cases)[:_LISTED].tolist()
    ]
