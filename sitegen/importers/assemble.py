"""The one mapping, from any reader's rows to a study."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from sitegen.audit.blocking import blocking_problems
from sitegen.errors import Problem, SitegenError, StudyError
from sitegen.importers import doubts, report, runs, survey
from sitegen.importers.answers import read_answers
from sitegen.importers.entries import Entries, as_tables
from sitegen.importers.evaluators import name_evaluators, switch_settings
from sitegen.importers.joins import require_sound_joins
from sitegen.importers.passes import number_passes
from sitegen.importers.plan import Plan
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
from sitegen.tables.read import Row

Reader = Callable[[Request], Source]


class Imported(NamedTuple):
    """A study, and what its owner should know about how it was read."""

    study: Study
    notes: list[str]
    # What stops its build until the owner mends it, or allows it in study.toml.
    waivable: list[Problem]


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
    plan = Plan(source, request, old)
    try:
        study = _study(plan)
    except Stop as stop:
        raise SitegenError("\n".join([str(stop), *survey.columns(plan)])) from None
    notes = dict.fromkeys([*source.notes, *report.sampling(study, old), *survey.unread(plan)])
    return Imported(study, list(notes), [] if question else audit(study))


def _study(plan: Plan) -> Study:
    source, request, question = plan.source, plan.request, plan.old.question if plan.old else None
    plan.settle()
    doubts.require_columns(plan)
    entries = Entries(plan)
    evaluators = name_evaluators(entries)
    runs.name_runs(entries)
    number_passes(entries)
    require_sound_joins(entries)

    if question:
        require_same_question(entries, question)
    words = source.title if " " in source.title else re.sub(r"[_-]+", " ", source.title).strip()
    title = (request.title or words[:1].upper() + words[1:] or "Results")[:200]
    settings = source.settings | {"title": title, "evaluators": evaluators}
    settings["sample"] = request.sample or "chosen"
    settings["question"] = question or infer_question(entries)
    study = _corpus(entries, _validated(settings))
    settings["variants"] = runs.variants(entries, study)
    notes = list(runs.run_notes(entries, study))
    study = replace(study, settings=_validated(settings), run_notes=notes)
    study = runs.with_variants_checked(entries, study.with_answers(read_answers(entries, study)))
    for each in evaluators:
        served = {answer.model for answer in study.answers_of.get(each["id"], ())} - {None}
        each.setdefault("model", served.pop() if len(served) == 1 else None)
    if not question:
        unlabelled = "expected" not in request.columns and not any(c.expected for c in study.cases)
        if unlabelled and len(evaluators) == 1:
            fault = "No case has a label. To import the answers alone, add --column expected=."
            raise doubts.unreadable(fault, plan)
        settings["switch"] = switch_settings(study, request)
    return replace(study, settings=_validated(settings))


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
        raise SitegenError(
            f"Check the labels and the flags: {error.problems[0].message}."
        ) from None
