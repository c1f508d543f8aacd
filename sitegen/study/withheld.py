"""A study without its text, for `publish = "figures"`.

It is made from a list of the text that is kept, so a new field is withheld until it is listed here.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar, cast

from sitegen.study.labels import Label
from sitegen.study.lock import question_hash
from sitegen.study.model import Answer, Case, Study, digest
from sitegen.study.policy import Policy
from sitegen.study.runs import RunNote, Wording
from sitegen.study.settings import Claim, Evaluator, Option, Question, Settings, Switch, Variant
from sitegen.study.stand_ins import StandIns
from sitegen.study.text_fields import field_types, text_fields

T = TypeVar("T")
ERROR = "withheld"
# What the author wrote for the site's readers, and the names that figures go under.
_KEPT: dict[type, set[str]] = {
    Settings: {"title", "description", "credit", "base_url", "generator_url"},
    Question: {"positive", "negative", "abstain"},
    Option: {"name", "label", "outcome"},
    Evaluator: {"id", "name", "model", "runner", "description"},
    Variant: {"name", "description", "options"},
    Switch: {"candidate", "incumbent"},
    Claim: {"figure", "measured_by", "stake", "measured_on", "source"},
    Case: {"expected", "replaced"},
    Answer: {"evaluator", "run", "variant", "answer", "probabilities", "model"},
    RunNote: {"evaluator", "run", "model", "planned"},
    Label: {"label", "date"},
    Policy: {"candidate", "model", "run", "fallback", "fallback_run"},
}
_SENTENCES = ("title", "description", "credit", "figure", "measured_on")


class Withheld(Study):
    """All that the pages of a site of figures are given."""


def withheld(study: Study, names: StandIns) -> Withheld:
    """Every number, label and answer of the study, under the stand-ins for its names."""
    ids = names.cases
    public = Withheld(
        settings=_settings(study.settings, names),
        cases=[
            _kept(c, id=ids[c.id], tags=names.tags(c), group=c.group and names.groups[c.group])
            for c in study.cases
        ],
        answers=[_kept(a, case=ids[a.case], error=a.error and ERROR) for a in study.saved],
        run_notes=list(_run_notes(study)),
        labels=[_label(each, names) for each in study.labels],
        method=study.method and names.prose(study.method),
        limits=study.limits and names.prose(study.limits),
    )
    if policy := study.policy:
        # A hash would confirm a guess at the text, so it only says whether the question changed.
        whose = policy.candidate, policy.run
        same = policy.question_sha256 == question_hash(study, *whose)
        public.policy = _kept(
            policy,
            question_sha256=question_hash(public, *whose) if same else ERROR,
            labels_sha256=ERROR,
            options=study.question.names,
            by=names.tag_names.get(policy.by or ""),
            kinds={names.tag_value(policy.by, kind): keep for kind, keep in policy.kinds.items()},
        )
    return public


def _run_notes(study: Study) -> Iterator[RunNote]:
    """Each wording becomes a number, so a reader still sees when it changed."""
    numbers: dict[str, int] = {}
    for note in study.run_notes:
        wording = Wording()
        if (run := study.run_of(note.evaluator, note.run)) and run.wording:
            words = digest([run.wording.instructions, run.wording.criteria])
            wording = Wording(f"(withheld wording {numbers.setdefault(words, len(numbers) + 1)})")
        yield _kept(note, wording=wording)


def _label(label: Label, names: StandIns) -> Label:
    if label.outdated:
        # Its key is withheld, and without one it would count again.
        label = replace(label, label="", status=label.status or "withdrawn", outdated=False)
    return _kept(label, case=names.cases[label.case], by=names.labellers[label.by])


def _settings(settings: Settings, names: StandIns) -> Settings:
    def shown(row: T, **changed: Any) -> T:
        return with_ids_numbered(_kept(row, **changed), names)

    question, switch = settings.question, settings.switch
    return shown(
        settings,
        question=_kept(question, options=list(map(_kept, question.options))),
        evaluators=list(map(shown, settings.evaluators)),
        variants=list(map(shown, settings.variants)),
        switch=switch and _kept(switch, by=names.tag_names.get(switch.by or "")),
        claims=list(map(shown, settings.claims)),
    )


def with_ids_numbered(section: T, names: StandIns, folder: str = "") -> T:
    """A section of settings, with its sentences treated as the author's Markdown is."""
    model: Any = section
    said = {name: text for name in _SENTENCES if (text := getattr(model, name, None))}
    return cast(T, model.model_copy(update={k: names.prose(v, folder) for k, v in said.items()}))


def _kept(row: T, **changed: Any) -> T:
    """A copy with only its numbers, the text that is listed, and these."""
    # Some rules ask whether a setting was stated, so a default must not come to look so.
    stated = getattr(row, "model_fields_set", None)
    model: Any = type(row)
    names = _kept_fields(model)
    if stated is not None:
        names = [name for name in names if name in stated]
    return cast(T, model(**{name: getattr(row, name) for name in names}, **changed))


@cache
def _kept_fields(model: type) -> list[str]:
    dropped = set(text_fields(model)) - _KEPT[model]
    return [name for name in field_types(model) if name not in dropped]
