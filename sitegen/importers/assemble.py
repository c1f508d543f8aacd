"""The one mapping, from any reader's rows to a study."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from sitegen.audit.blocking import blocking_problems
from sitegen.errors import Problem, SitegenError, StudyError
from sitegen.importers import report, suggest, unread
from sitegen.importers.answers import read_answers
from sitegen.importers.columns import Plan
from sitegen.importers.entries import Entries, as_tables
from sitegen.importers.evaluators import name_evaluators, number_passes, switch_settings
from sitegen.importers.question import infer_question, require_same_question
from sitegen.importers.request import Request, Stop
from sitegen.importers.source import Source, as_evidence
from sitegen.study.labels import Label, reviews_of
from sitegen.study.load import parse_cases, parsed
from sitegen.study.memory import collector_paused
from sitegen.study.model import Case, Study
from sitegen.study.options import Options
from sitegen.study.settings import Settings
from sitegen.study.settings_file import validate_settings
from sitegen.tables.layouts import WhichRows
from sitegen.tables.read import Row

Reader = Callable[[Request], Source]
Attempt = Callable[[Request], "Imported"]
_MOST_TRIES = 8


class Imported(NamedTuple):
    """A study, and what its owner should know about how it was read."""

    study: Study
    notes: list[str]
    # What stops its build until the owner mends it, or allows it in study.toml.
    waivable: list[Problem]
    # How its tables were read.
    plan: Plan


def with_advice(attempt: Attempt, request: Request, command: str = "") -> Imported:
    """What the attempt gives. If it stops, an error that ends in the whole command to try.

    Each suggestion is tried in memory, only to learn what the next stop would ask for.
    """
    doubts: list[str] = []
    tried, heading = request, "These flags settle only part of that"
    for _ in range(_MOST_TRIES):
        try:
            imported = attempt(tried)
        except SitegenError as error:
            if not doubts and not isinstance(error, Stop | WhichRows):
                raise
            doubts += str(error).splitlines()
            before, tried = tried, tried.amended(getattr(error, "change", {}))
            if list(tried.flags()) == list(before.flags()):
                break
        else:
            if not doubts:
                return imported
            tried, heading = _with_extras(attempt, tried, imported), "Try"
            if offers := list(unread.evidence_flags(imported.plan)):
                doubts += ["To publish what was judged, add to the command below:", *offers]
            break
    if (flags := list(tried.flags())) != list(request.flags()):
        doubts.append(f"{heading}:\n  {' '.join([command, *flags]).strip()}")
    raise SitegenError("\n".join(dict.fromkeys(doubts)))


def _with_extras(attempt: Attempt, request: Request, imported: Imported) -> Request:
    """With each optional flag that works, and that neither merges cases nor splits them."""
    for change in suggest.extras(imported.plan):
        with suppress(SitegenError):
            if len(attempt(request.amended(change)).study.cases) == len(imported.study.cases):
                request = request.amended(change)
    return request


def audit(study: Study) -> list[Problem]:
    """Refuses a study that cannot build, unless its study.toml could allow every problem."""
    problems = blocking_problems(study)
    if any("[audit]" not in problem.remedy for problem in problems):
        raise StudyError(*problems)
    return problems


@collector_paused()
def assemble(read: Reader, request: Request, old: Study | None = None) -> Imported:
    """With --add, `old` is the study that exists, and the result is only what is to join it."""
    question = old.question if old else None
    source = read(request)
    if request.graders and source.graders:
        source.split_cases_by_reply()
    unset = {k: v for k, v in source.defaults.items() if getattr(request, k) in (None, (), [])}
    request = replace(request, **unset)
    source.options = question.names if question else source.options
    suggest.require_columns(plan := Plan(source, request, old))
    entries = Entries(plan)
    evaluators = name_evaluators(entries)
    number_passes(entries)

    if question:
        require_same_question(entries, question)
    words = source.title if " " in source.title else re.sub(r"[_-]+", " ", source.title).strip()
    title = (request.title or words[:1].upper() + words[1:] or "Results")[:200]
    settings = source.settings | {"title": title, "evaluators": evaluators}
    settings["sample"] = request.sample or "chosen"
    settings["question"] = question or infer_question(entries)
    study = _corpus(entries, _validated(settings))
    study.answers = read_answers(entries, study)
    for each in evaluators:
        served = {answer.model for answer in study.answers_of[each["id"]]} - {None}
        each.setdefault("model", served.pop() if len(served) == 1 else None)
    if not question:
        unlabelled = "expected" not in request.columns and not any(c.expected for c in study.cases)
        if unlabelled and len(evaluators) == 1:
            fault = "No case has a label. To import the answers alone, add --column expected=."
            raise suggest.unreadable(fault, plan)
        settings["switch"] = switch_settings(study, request)
    study = replace(study, settings=_validated(settings))
    notes = dict.fromkeys([*source.notes, *report.sampling(study), *unread.unused(plan)])
    return Imported(study, list(notes), [] if question else audit(study), plan)


def _corpus(entries: Entries, settings: Settings) -> Study:
    """Each case is parsed as a row of the table where it first appears."""
    options = Options(settings.question, "with --option")
    problems: list[Problem] = []
    cases: list[Case] = []
    labels: list[Label] = []

    def case_row(line: int, facts: Row) -> tuple[int, Row]:
        """Where there are several labellers, their majority is the corpus's own label."""
        id_, shown = facts["id"], facts["evidence"]
        given = {by: options.require(text, "expected") for by, text in facts["label"].items()}
        own = [Label(id_, label, by) for by, label in given.items() if label and by]
        labels.extend(own)
        return line, {
            "id": id_,
            "expected": reviews_of(own)[id_].majority if own else given.get(""),
            "evidence": as_evidence(shown) if "evidence" in shown else shown or None,
            "tags": {k: v for k, v in facts["tag"].items() if k not in entries.varying_tags},
            "note": facts["note"].get(""),
            "group": facts["group"].get(""),
        }

    for table in as_tables(entries.cases.values()):
        rows = parsed(table, case_row, problems)
        cases += parse_cases(settings.question, replace(table, rows=rows), problems)
    if problems:
        raise StudyError(*problems)
    source, name = entries.source, entries.plan.layouts[0].name
    return Study(settings, cases, [], source.method, source.limits, cases_file=name, labels=labels)


def _validated(settings: dict[str, Any]) -> Settings:
    try:
        return validate_settings(settings)
    except StudyError as error:  # there is no study.toml yet in which to mend it
        raise Stop(f"Check the labels, --type and --option: {error.problems[0].message}.") from None
