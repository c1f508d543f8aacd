"""A study in memory."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, with_config

from sitegen.errors import Problem
from sitegen.redaction import public_name
from sitegen.study.labels import Label, Review, in_order, reviews_of
from sitegen.study.policy import Policy, answers_since
from sitegen.study.runs import UNDATED, RunNote, SavedRun, Wording, saved_runs, split
from sitegen.study.settings import Evaluator, Question, Sampling, Settings, Variant
from sitegen.study.size_limits import MAX_PASSES
from sitegen.study.variants import altered

Evidence = str | dict[str, Any] | None
# Strict, so that `true` is never read as 1. Cells that people typed are converted beforehand.
Probability = Annotated[float, Field(ge=0, le=1, strict=True)]
Amount = Annotated[float, Field(ge=0, le=1e15, strict=True)]
Count = Annotated[int, Field(ge=0, le=10**12, strict=True)]
Unsaved = Field(exclude=True)
_LONG_HISTORY = 10_000


@dataclass(slots=True)
class Case:
    id: str
    # The label in force: the labellers' majority, or else the corpus's own.
    expected: str | None
    evidence: Evidence = None
    tags: dict[str, str] = field(default_factory=dict)
    note: str | None = None
    # Cases that belong together, such as one diff judged on three criteria, share a group.
    group: str | None = None
    # How it came to have its label in the corpus, if not as the study's `sample` says.
    label_sample: Sampling | None = None
    line: Annotated[int | None, Unsaved] = field(default=None, compare=False)
    # Whether labellers have given it a label other than the corpus's, which is then `replaced`.
    relabelled: Annotated[bool, Unsaved] = False
    replaced: Annotated[str | None, Unsaved] = None

    @property
    def original(self) -> str | None:
        """The corpus's own label."""
        return self.replaced if self.relabelled else self.expected

    def labelled(self, label: str | None) -> "Case":
        """With this label in force or, for None, the corpus's own."""
        if label not in (None, self.original):
            return replace(self, expected=label, relabelled=True, replaced=self.original)
        if self.relabelled:
            return replace(self, expected=self.replaced, relabelled=False, replaced=None)
        return self


@with_config(ConfigDict(allow_inf_nan=False, validate_by_name=True, serialize_by_alias=True))
@dataclass(slots=True)
class Answer:
    case: str
    evaluator: str
    pass_: Annotated[int, Field(alias="pass", ge=0, le=MAX_PASSES, strict=True)] = 1
    answer: str | None = None
    error: str | None = None
    probabilities: dict[str, Probability] | None = None
    confidence: Annotated[float, Field(strict=True)] | None = None
    probability: Probability | None = None
    score: Amount | None = None
    rationale: str | None = None
    model: str | None = None
    model_ms: Amount | None = None
    wall_ms: Amount | None = None
    input_tokens: Count | None = None
    cached_tokens: Count | None = None
    output_tokens: Count | None = None
    cost_usd: Amount | None = None
    raw: str | None = None
    input_sha256: str | None = None
    # A date, and perhaps a name: `2027-02-01 rubric 2`.
    run: str | None = None
    # The altered copy of the case that was asked. The answer to an exchange is turned back.
    variant: str | None = None
    # Whether `answer` was worked out from `probability` or `score`, instead of saved.
    implied: Annotated[bool, Unsaved] = field(default=False, compare=False)
    file: Annotated[str, Unsaved] = field(default="", compare=False)
    line: Annotated[int | None, Unsaved] = field(default=None, compare=False)

    @property
    def slot(self) -> tuple[str, str | None, str | None, str, int]:
        """What it is known by."""
        return self.evaluator, self.run, self.variant, self.case, self.pass_

    def problem(self, message: str, remedy: str) -> Problem:
        return Problem(self.file, self.line, message, remedy)


@dataclass(frozen=True)
class Lock:
    """Hashes of the question and, for each case id, of its `input` and its `label`."""

    format: int
    question: str
    cases: dict[str, dict[str, str]]


@dataclass
class Study:
    settings: Settings
    cases: list[Case]
    # Each evaluator's latest run, with no variant: one for each case and pass. The constructor
    # and `with_answers` take answers of any run and variant, and move the rest to `others`.
    answers: list[Answer] = field(default_factory=list)
    method: str | None = None
    limits: str | None = None
    lock: Lock | None = None
    cases_file: str = "cases.jsonl"
    # Where it was read from, which a build must stay out of.
    folder: Path | None = None
    # Every label that a person gave. Change them with `replace`, which puts them in force.
    labels: list[Label] = field(default_factory=list)
    # Earlier runs, and variants.
    others: list[Answer] = field(default_factory=list)
    run_notes: list[RunNote] = field(default_factory=list)
    policy: Policy | None = None

    def __post_init__(self) -> None:
        self.answers, self.others = split(self.saved, self.run_notes)
        self.labels = in_order(self.labels)
        self.reviews: dict[str, Review] = reviews_of(self.labels)
        majority = {id_: review.majority for id_, review in self.reviews.items()}
        self.cases = [case.labelled(majority.get(case.id)) for case in self.cases]

    @property
    def saved(self) -> list[Answer]:
        """Every answer, of any run and variant."""
        return self.answers + self.others if self.others else self.answers

    def with_answers(self, answers: list[Answer]) -> "Study":
        """With these in place of all that is saved."""
        return replace(self, answers=answers, others=[])

    def with_original_labels(self) -> "Study":
        """As if nobody had labelled anything. It shares this study's answers."""
        study = replace(self, labels=[])
        for name in vars(self).keys() & {"answers_of", "evaluators", "input_hashes", "runs"}:
            setattr(study, name, getattr(self, name))
        return study

    @cached_property
    def changed(self) -> list[str]:
        """The ids of cases whose label in the corpus the labellers have replaced."""
        return [case.id for case in self.cases if case.relabelled and case.original is not None]

    @cached_property
    def newly_labelled(self) -> list[str]:
        """The ids of cases that have a label, and none in the corpus."""
        return [case.id for case in self.cases if case.relabelled and case.original is None]

    @cached_property
    def has_original_labels(self) -> bool:
        return any(case.original is not None for case in self.cases)

    def came_labelled(self, case: Case) -> bool:
        """Whether the corpus's label is just its labellers' vote, as an import leaves it.

        `sitegen label` dates every label, and an import dates none.
        """
        review = self.reviews[case.id]
        return review.majority == case.original and not any(e.date for e in review.history)

    @cached_property
    def labels_contested(self) -> bool:
        """Whether the corpus has labels, and people have since changed or disputed any case's."""
        tied = set(self.disputed)
        later = any(case.id in tied and not self.came_labelled(case) for case in self.cases)
        return bool(self.changed or later) and self.has_original_labels

    @cached_property
    def labels_revised(self) -> bool:
        """Whether the study's credit and limits describe labels that people have since revised."""
        return self.labels_contested or (bool(self.newly_labelled) and self.has_original_labels)

    @cached_property
    def disputed(self) -> list[str]:
        """The ids of cases on which the labellers are tied."""
        return [c.id for c in self.cases if (r := self.reviews.get(c.id)) and r.majority is None]

    @cached_property
    def labellers(self) -> dict[str, dict[str, Label]]:
        """By name, in order, then by case id: the label of theirs that counts."""
        given: dict[str, dict[str, Label]] = {}
        for id_ in sorted(self.reviews):
            for name, each in self.reviews[id_].latest.items():
                given.setdefault(name, {})[id_] = each
        return dict(sorted(given.items()))

    @property
    def question(self) -> Question:
        return self.settings.question

    @cached_property
    def answers_of(self) -> dict[str, list[Answer]]:
        """Only evaluators that have answers."""
        grouped: dict[str, list[Answer]] = {}
        for answer in self.answers:
            grouped.setdefault(answer.evaluator, []).append(answer)
        return grouped

    def latest_run(self, evaluator: str) -> str | None:
        """The run that `answers` holds."""
        answers = self.answers_of.get(evaluator)
        return answers[0].run if answers else None

    @cached_property
    def runs(self) -> dict[str, list[SavedRun]]:
        """By evaluator, oldest first."""
        return saved_runs(self)

    def run_of(self, evaluator: str, name: str | None) -> SavedRun | None:
        return next((run for run in self.runs.get(evaluator, ()) if run.name == name), None)

    @cached_property
    def unfinished(self) -> dict[str, SavedRun]:
        """By evaluator: its newest run, if that lacks answers. It may have none at all."""
        newest = {
            id_: run
            for id_, runs in self.runs.items()
            for run in runs
            if run.answers or not run.finished
        }
        return {id_: run for id_, run in newest.items() if not run.finished}

    def newest(self, evaluator: str) -> SavedRun:
        """Its latest run, even if that failed from its start."""
        latest = self.run_of(evaluator, self.latest_run(evaluator))
        return self.unfinished.get(evaluator) or latest or self.runs[evaluator][-1]

    def is_past(self, answer: Answer) -> bool:
        return answer.run != self.latest_run(answer.evaluator)

    @cached_property
    def has_long_history(self) -> bool:
        """Whether earlier runs would swell a site, unless they are stored compactly."""
        return sum(map(self.is_past, self.others)) > _LONG_HISTORY

    def is_dated(self, evaluator: str) -> bool:
        return any(run.name for run in self.runs.get(evaluator, ()))

    def called(self, run: SavedRun) -> str:
        """As the gate takes it: `ID@RUN`, or the id alone if that leaves no doubt."""
        return run.evaluator + f"@{run.name or UNDATED}" * self.is_dated(run.evaluator)

    @cached_property
    def approved_answers(self) -> dict[str, list[Answer]]:
        """Those that the policy rests on: its candidate's, and its fallback's."""
        if not (policy := self.policy):
            return {}
        runs = (policy.candidate, policy.run), (policy.fallback, policy.fallback_run)
        return {id_: answers_since(self, id_, name) for id_, name in runs}

    def variant_runs(self, evaluator: str) -> dict[str, SavedRun]:
        """By variant: the latest run that asked it, whose own answers it is compared with."""
        latest = {name: run for run in self.runs.get(evaluator, ()) for name in run.variants}
        return {name: latest[name] for name in self.variants if name in latest}

    @cached_property
    def variants(self) -> dict[str, Variant]:
        """Those in study.toml, in its order, then any that only the results name."""
        declared = {each.name: each for each in self.settings.variants}
        others = {each.variant for each in self.others if each.variant} - declared.keys()
        return declared | {name: Variant.model_construct(name=name) for name in sorted(others)}

    @cached_property
    def evaluators(self) -> dict[str, Evaluator]:
        """Those in study.toml, in its order, then any that only the results name.

        Each `model` is the latest run's, and fit to publish. The one to call is in `settings`.
        """
        known = {each.id: each for each in self.settings.evaluators}
        known |= {id_: Evaluator(id=id_) for id_ in sorted(self.answers_of.keys() - known.keys())}
        for id_, each in known.items():
            name = self.latest_run(id_)
            run = self.run_of(id_, name) if name or self.run_notes else None
            model = run.model if run else each.model and public_name(each.model)
            known[id_] = each.model_copy(update={"model": model})
        return known

    @cached_property
    def case_of(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {case.id: row for row, case in enumerate(self.cases)}

    @cached_property
    def _notes(self) -> dict[tuple[str, str | None], RunNote]:
        return {(note.evaluator, note.run): note for note in self.run_notes}

    def note_of(self, evaluator: str, run: str | None) -> RunNote:
        return self._notes.get((evaluator, run)) or RunNote(evaluator, run)

    def wording_of(self, evaluator: str, run: str | None) -> Wording:
        """Undated answers follow the study's words, until a dated run makes them history."""
        if run is None and not any(id_ == evaluator and name for id_, name in self._notes):
            return Wording()
        return self.note_of(evaluator, run).wording

    def evidence_sent(self, case: Case, wording: Wording, variant: str | None) -> Evidence:
        """None if the variant has no recipe, or does not fit this case."""
        evidence = wording.evidence(case.id, case.evidence)
        if variant is None:
            return evidence
        return altered(self.variants[variant], evidence) if variant in self.variants else None

    @cached_property
    def input_hashes(self) -> dict[str, str]:
        """By case id: the hash of all that an evaluator is sent, in the study's own words."""
        hash_of = input_hasher(self.question)
        return {case.id: hash_of(case.evidence) for case in self.cases}

    @cached_property
    def hash_sent(self) -> Callable[[str, str | None, str | None, str], str]:
        """From evaluator, run, variant and case id to the `input_sha256` that is not stale."""
        wording_of = cache(self.wording_of)
        hasher = cache(lambda words: input_hasher(Wording(words).question(self.question)))

        # Runs mostly share their words, so each text is hashed once.
        @cache
        def hashed(words: str | None, criterion: str | None, variant: str | None, id_: str) -> str:
            wording = Wording(words, {} if criterion is None else {id_: criterion})
            if not wording and variant is None:
                return self.input_hashes[id_]
            sent = hasher(words)(self.evidence_sent(self.case_of[id_], wording, variant))
            # The saved answer was turned back by these, so it is stale if they change.
            turned = variant in self.variants and self.variants[variant].options
            return digest([sent, sorted(turned)]) if turned else sent

        def hash_sent(evaluator: str, run: str | None, variant: str | None, id_: str) -> str:
            wording = wording_of(evaluator, run)
            return hashed(wording.instructions, wording.criteria.get(id_), variant, id_)

        return hash_sent

    def is_hashed(self, answer: Answer) -> bool:
        """Whether its hash can be checked. That of a variant with no recipe cannot."""
        if answer.input_sha256 is None or answer.variant is None:
            return answer.input_sha256 is not None
        return answer.variant in self.variants and self.variants[answer.variant].has_recipe

    def is_stale(self, answer: Answer) -> bool:
        return self.is_hashed(answer) and answer.input_sha256 != self.hash_sent(*answer.slot[:4])


def input_hasher(question: Question) -> Callable[[Evidence], str]:
    """Gives a function from evidence to the hash of all that an evaluator is sent."""
    asked = digest(question.as_sent)
    return lambda evidence: digest([asked, evidence])


_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def digest(value: object) -> str:
    """SHA-256 of compact, key-sorted, ASCII JSON."""
    return hashlib.sha256(_CANONICAL.encode(value).encode()).hexdigest()
