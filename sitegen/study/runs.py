"""Runs: the dated occasions on which an evaluator was asked, and the words that each one used."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING

from sitegen.errors import quote
from sitegen.redaction import public_name
from sitegen.study.settings import Question
from sitegen.tables.cells import BadValue

if TYPE_CHECKING:
    from sitegen.study.model import Answer, Evidence, Study

# What the answers that name no run are called.
UNDATED = "undated"
_LONGEST_PAUSE_DAYS = 2 * 365
_RUN = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})( \S.{0,99})?")


def run_date(run: str) -> datetime.date:
    """Raises BadValue unless the text is a run's name."""
    try:
        return datetime.date.fromisoformat(found[1] if (found := _RUN.fullmatch(run)) else "")
    except ValueError:
        remedy = "write a date, and a short name if you like: 2027-02-01, or 2027-02-01 rubric 2"
        raise BadValue(f"run is {quote(run)}", remedy) from None


def run_named(text: str) -> str:
    """The run that someone typed, where `today` is the date in UTC. Raises BadValue."""
    day, *name = text.split() or [""]
    if day.lower() == "today":
        day = datetime.datetime.now(datetime.UTC).date().isoformat()
    run_date(run := " ".join([day, *name]))
    return run


@dataclass(frozen=True)
class Wording:
    """Words that stand in for the study's. What is left out is as the study has it."""

    instructions: str | None = None
    # By case id.
    criteria: dict[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.instructions is not None or bool(self.criteria)

    def question(self, question: Question) -> Question:
        if self.instructions is None:
            return question
        changed = {"instructions": self.instructions or None}
        return Question.model_validate(question.model_dump() | changed)

    def evidence(self, case_id: str, evidence: Evidence) -> Evidence:
        if case_id in self.criteria and isinstance(evidence, dict):
            return evidence | {"criterion": self.criteria[case_id]}
        return evidence


@dataclass(frozen=True)
class RunNote:
    """What a run's answers cannot say about it."""

    evaluator: str
    run: str | None = None
    # The version that was asked for.
    model: str | None = None
    wording: Wording = field(default_factory=Wording)
    # How many answers the recorder set out to have, by variant. "" is for the cases themselves.
    planned: dict[str, int] = field(default_factory=dict)
    # A hash of the recorder's settings. It could be guessed from, so it is never published.
    settings: str | None = None


@dataclass(frozen=True)
class SavedRun:
    evaluator: str
    # None for the answers that name no run, which come before all others.
    name: str | None
    # To the cases themselves. Empty if the run failed from its start.
    answers: list[Answer]
    variants: dict[str, list[Answer]]
    model: str | None
    # Only where it differs from the study's.
    wording: Wording
    # How many answers it lacks, by variant as in `RunNote.planned`. Only those that lack any.
    lacks: dict[str, int]

    @property
    def date(self) -> datetime.date | None:
        return run_date(self.name) if self.name else None

    @property
    def finished(self) -> bool:
        """Whether it has all its answers to the cases themselves."""
        return "" not in self.lacks

    def speaks_for(self, other: SavedRun) -> bool:
        """Whether they have the same version and words."""
        return (self.model, self.wording) == (other.model, other.wording)


def in_order(
    runs: Iterable[tuple[str, str | None]], notes: list[RunNote]
) -> list[tuple[str, str | None]]:
    """Pairs of evaluator and run, oldest first. Within a day, in the order of their notes."""
    noted = {(note.evaluator, note.run): position for position, note in enumerate(notes)}
    return sorted(runs, key=lambda p: ((p[1] or "")[:10], noted.get(p, -1), p[1] or "", p[0]))


def _as_added(evaluator: str, notes: list[RunNote]) -> list[str]:
    return [note.run for note in notes if note.evaluator == evaluator and note.run]


def backdated(evaluator: str, notes: list[RunNote]) -> set[str]:
    """The runs that were added after one with a later date."""
    names = _as_added(evaluator, notes)
    latest = accumulate(names, max)
    return {name for name, top in zip(names, latest, strict=True) if name[:10] < top[:10]}


def rival(study: Study, evaluator: str) -> tuple[SavedRun, str] | None:
    """The run that is really the latest if a date is a slip, and a sentence on why it may be."""
    runs = {run.name: run for run in study.runs.get(evaluator, ()) if run.name}
    names, added = list(runs), _as_added(evaluator, study.run_notes)
    if added and added[-1] in backdated(evaluator, study.run_notes):
        return runs[added[-1]], f"Run {added[-1]} was added last, but {names[-1]} has a later date."
    # Runs that came in one file have no order but their dates.
    if len(names) > 1 and (run_date(names[-1]) - run_date(names[-2])).days > _LONGEST_PAUSE_DAYS:
        return runs[names[-2]], f"Run {names[-1]} is dated years after {names[-2]}."
    return None


def split(answers: list[Answer], notes: list[RunNote]) -> tuple[list[Answer], list[Answer]]:
    """Each evaluator's latest run with no variant, and then everything else."""
    if not any(answer.run or answer.variant for answer in answers):
        return answers, []
    latest = dict(in_order({(a.evaluator, a.run) for a in answers if not a.variant}, notes))
    shown: list[Answer] = []
    others: list[Answer] = []
    for each in answers:
        (others if each.variant or each.run != latest[each.evaluator] else shown).append(each)
    return shown, others


def saved_runs(study: Study) -> dict[str, list[SavedRun]]:
    grouped: dict[tuple[str, str | None], dict[str, list[Answer]]] = {
        (note.evaluator, note.run): {} for note in study.run_notes if note.run
    }
    for each in study.saved:
        of_run = grouped.setdefault((each.evaluator, each.run), {})
        of_run.setdefault(each.variant or "", []).append(each)
    declared = {each.id: each.model for each in study.settings.evaluators}
    dated = {id_ for id_, name in grouped if name}
    labelled = {case.id for case in study.cases if case.expected}
    runs: dict[str, list[SavedRun]] = {}
    asked_before: dict[str, set[str]] = {}
    for id_, name in in_order(grouped, study.run_notes):
        variants, note = grouped[id_, name], study.note_of(id_, name)
        lacks = {v: count - len(variants.get(v, ())) for v, count in note.planned.items()}
        answers = variants.pop("", [])
        cases, before = {each.case for each in answers}, asked_before.setdefault(id_, set())
        # With no plan to go by, a run owes an answer to each labelled case that an earlier one had.
        lacks.setdefault("", len(before - cases))
        before |= cases & labelled
        latest = study.latest_run(id_) == name
        model = None
        # study.toml speaks of today, so among dated runs each speaks for itself.
        if id_ in dated:
            served = {each.model for each in answers if each.model}
            model = note.model or (served.pop() if len(served) == 1 else None)
        model = model or (declared.get(id_) if latest else None)
        lacks = {variant: count for variant, count in lacks.items() if count > 0}
        wording = _differences(study, study.wording_of(id_, name))
        runs.setdefault(id_, []).append(
            SavedRun(id_, name, answers, variants, model and public_name(model), wording, lacks)
        )
    return runs


def _differences(study: Study, wording: Wording) -> Wording:
    same = wording.instructions == (study.question.instructions or "")
    criteria = {
        id_: words
        for id_, words in wording.criteria.items()
        if (case := study.case_of.get(id_))
        and wording.evidence(id_, case.evidence) != case.evidence
    }
    return Wording(None if same else wording.instructions, criteria)
