"""Would the site publish a key? Its text is never altered, so the build stops.

The text is found from the models' types, so a new field is searched without being listed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from pydantic_core import to_json

from sitegen.errors import Problem, quote
from sitegen.redaction import credential_in, credential_line
from sitegen.study import labels_file, policy, runs_file, settings_file
from sitegen.study.evidence import leaves
from sitegen.study.load import read_text
from sitegen.study.memo import Memo
from sitegen.study.model import Study
from sitegen.study.settings import PublicEvaluator
from sitegen.study.stand_ins import StandIns
from sitegen.study.text_fields import text_fields
from sitegen.study.withheld import withheld

Search = Callable[[Any], str | None]
# Never published, or only a repeat of a case's id or an option's name.
_UNSEARCHED = {"folder", "cases_file", "file", "lock", "case", "probabilities"}
_FILES = {
    "method": "method.md",
    "limits": "limits.md",
    "run_notes": runs_file.NAME,
    "policy": policy.NAME,
}


@dataclass(frozen=True)
class _Found:
    file: str
    line: int | None
    # Never the text itself: a message may end up in a public log.
    message: str
    # Its entry in allow_credentials_in.
    name: str


def credentials(study: Study, memo: Memo | None = None) -> list[Problem]:
    def search(value: Any) -> str | None:
        if not value:
            return None
        text = _as_text(value)
        return memo.reuse(text, lambda: credential_in(text)) if memo else credential_in(text)

    public = study if study.settings.publish == "everything" else withheld(study, StandIns(study))
    allowed = dict.fromkeys(study.settings.audit.allow_credentials_in)
    found = [each for each in _everywhere(study, public, search) if each.name not in allowed]
    every = allowed | dict.fromkeys(each.name for each in found)
    names = dict.fromkeys(name for name in every if not credential_in(name))
    line = f"allow_credentials_in = [{', '.join(to_json(name).decode() for name in names)}]"
    problems = []
    for each in found:
        if each.name not in names:
            allow = "add the case's id to allow_credentials_in under [audit] in study.toml"
        elif line:
            allow = f"this line under [audit] in study.toml allows all that were found:\n    {line}"
            line = ""
        else:
            allow = "use the line for [audit] above"
        message = f"{each.message}, which the site would publish"
        remedy = f"revoke it and take it out; if it is harmless, {allow}"
        problems.append(Problem(each.file, each.line, message, remedy))
    return problems


def _everywhere(study: Study, public: Study, search: Search) -> Iterator[_Found]:
    """Searches `public`, and places what it finds in `study`, whose rows are in the same order."""
    for row, field, kind in _in_rows(public.cases, search):
        case = study.cases[row]
        who = "this case" if credential_in(case.id) else f"case {quote(case.id)}"
        where = "its label" if field in ("expected", "replaced") else f"its {field}"
        yield _Found(study.cases_file, case.line, _has(who, kind, where), case.id)
    saved = study.saved
    for row, field, kind in _in_rows(public.saved, search, once=True):
        answer = saved[row]
        # A file is often named after its evaluator.
        file = "results" if credential_in(answer.file) else answer.file
        yield _Found(file, answer.line, _has("this answer", kind, f"its {field}"), "results")
    for row, field, kind in _in_rows(public.labels, search, once=True):
        line = _line(study, labels_file.NAME, getattr(public.labels[row], field))
        message = _has("a label", kind, f"its {quote(field)}")
        yield _Found(labels_file.NAME, line, message, labels_file.NAME)
    for key, value in leaves(_public_settings(public)):
        if what := search(str(value)):
            line = _line(study, settings_file.NAME, value)
            yield _Found(settings_file.NAME, line, f"{key} has what looks like {what}", key)
    for field in text_fields(Study):
        if field not in {"settings", "cases", "answers", "others", "labels", *_UNSEARCHED}:
            file, value = _FILES.get(field, field), getattr(public, field)
            if what := search(value):
                yield _Found(
                    file, _line(study, file, value), f"this has what looks like {what}", file
                )


def _has(who: str, kind: str, where: str) -> str:
    return f"{who} has what looks like {kind} in {where}"


def _in_rows(
    rows: Sequence[Any], search: Search, *, once: bool = False
) -> Iterator[tuple[int, str, str]]:
    """The position, field and kind of each credential. `once` gives only each field's first."""
    model: Any = type(rows[0]) if rows else None
    for field in text_fields(model) if model else ():
        if field in _UNSEARCHED:
            continue
        values = list(map(attrgetter(field), rows))
        # Most values repeat and most fields are clean, so one search usually settles a field.
        if set(map(type, values)) <= {str, type(None)} and not search(
            "\n".join(filter(None, dict.fromkeys(values)))
        ):
            continue
        for row, value in enumerate(values):
            if kind := search(value):
                yield row, field, kind
                if once:
                    break


def _public_settings(study: Study) -> dict[str, Any]:
    settings = study.settings.model_dump()
    public = set(PublicEvaluator.model_fields)
    declared = (study.evaluators[each.id] for each in study.settings.evaluators)
    settings["evaluators"] = [each.model_dump(include=public) for each in declared]
    exempt = set(settings["audit"]["allow_credentials_in"]) - {case.id for case in study.cases}
    settings["audit"]["allow_credentials_in"] = sorted(exempt)
    return settings


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


def _line(study: Study, file: str, value: Any) -> int | None:
    source = study.folder and read_text(study.folder, file)
    return credential_line(source, _as_text(value)) if source else None
