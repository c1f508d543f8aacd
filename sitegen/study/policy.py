"""policy.json: what people approved. Only `sitegen approve` writes it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, NonNegativeInt, ValidationError, model_validator

from sitegen.errors import Problem, StudyError, quote
from sitegen.study.settings import Fraction, Name, Section, Switch

if TYPE_CHECKING:
    from sitegen.study.model import Answer, Study

NAME = "policy.json"
_REMEDY = "restore the file from version control, or delete it and run `sitegen approve`"
_KEY = {"probability": "at_least", "confidence": "at_least", "yes": "band", "level": "within"}


class Keep(Section):
    """Which of the candidate's answers to one kind of case are used. With no key, all are."""

    at_least: float | None = None
    # A probability of yes that is between these is handed on.
    band: tuple[Fraction, Fraction] | None = None
    # How far an unrounded score may be from the level given.
    within: Fraction | None = None


class Policy(Section):
    format: Literal[1]
    candidate: Name
    model: Name
    # None for the answers that name no run.
    run: str | None
    question_sha256: str
    labels: NonNegativeInt
    labels_sha256: str
    fallback: Name
    fallback_run: str | None
    # Those that [switch] stated, so that a later edit there moves no bar.
    target_accuracy: Fraction | None = None
    max_recall_drop: Fraction | None = None
    min_speedup: float | None = Field(default=None, gt=0)
    signal: Literal["probability", "yes", "level", "confidence"] | None
    options: list[str]
    by: Name | None
    # By the value of the tag `by`, or "" for a case with none. The fallback takes any other kind.
    kinds: dict[str, Keep] = Field(min_length=1)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.candidate == self.fallback:
            raise ValueError("the candidate is its own fallback")
        for kind, keep in self.kinds.items():
            if keep.model_dump(exclude_none=True).keys() - {_KEY.get(self.signal or "")}:
                raise ValueError(f"the rule for {quote(kind)} does not fit the signal")
            if keep.band and keep.band[0] > keep.band[1]:
                raise ValueError(f"the band for {quote(kind)} runs backwards")
        return self

    @property
    def switch(self) -> Switch:
        shared = {"candidate", "by", *GOALS}
        return Switch(incumbent=self.fallback, **self.model_dump(include=shared, exclude_none=True))


GOALS = {"target_accuracy", "max_recall_drop", "min_speedup"}


def parse_policy(text: str) -> Policy:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise StudyError(Problem(NAME, None, "a key is given twice", _REMEDY))
        return dict(pairs)

    try:
        json.loads(text, object_pairs_hook=once_each)
        # Strictly, because a service reads the same file with no conversions.
        return Policy.model_validate_json(text, strict=True)
    except json.JSONDecodeError as error:
        problem = Problem(NAME, error.lineno, f"this is not JSON: {error.msg}", _REMEDY)
    except ValidationError as error:
        first = error.errors()[0]
        place, message = ".".join(map(str, first["loc"])), first["msg"].split("error, ")[-1]
        problem = Problem(NAME, None, f"{quote(place)}: {message}" if place else message, _REMEDY)
    except (RecursionError, ValueError):
        problem = Problem(NAME, None, "this is not a policy", _REMEDY)
    raise StudyError(problem)


def dump_policy(policy: Policy) -> bytes:
    """A key a line, so that a diff shows what changed."""
    data = policy.model_dump(exclude={name for name in GOALS if getattr(policy, name) is None})
    data["kinds"] = {k: keep.model_dump(exclude_none=True) for k, keep in policy.kinds.items()}
    lines = (f'  "{key}": {json.dumps(value)}' for key, value in data.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def policy_problems(study: Study) -> Iterator[Problem]:
    """What the policy names and the study lacks."""
    if not (policy := study.policy):
        return
    for id_, name in ((policy.candidate, policy.run), (policy.fallback, policy.fallback_run)):
        if not ((run := study.run_of(id_, name)) and run.answers):
            which = f"run {quote(name)}" if name else "the undated answers"
            message = f"it rests on {which} of {quote(id_)}, which the study lacks"
            yield Problem(NAME, None, message, f"put those answers back; or {_REMEDY}")
    known = {case.tags.get(policy.by or "", "") for case in study.cases}
    for kind in sorted(policy.kinds.keys() - known):
        yield Problem(NAME, None, f"no case is of the kind {quote(kind)}", _REMEDY)


def answers_since(study: Study, id_: str, name: str | None) -> list[Answer]:
    """A run's answers. A case added since takes those of the first later run that is like it."""
    runs = study.runs[id_]
    first, *later = runs[[run.name for run in runs].index(name) :]
    answers = list(first.answers)
    asked = {each.case for each in answers}
    for run in later:
        words = {k: v for k, v in run.wording.criteria.items() if k in asked}
        alike = run.model == first.model and run.wording.instructions == first.wording.instructions
        if alike and words.items() <= first.wording.criteria.items():
            answers += (added := [each for each in run.answers if each.case not in asked])
            asked.update(each.case for each in added)
    return answers
