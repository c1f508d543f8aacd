"""Which evaluator to ask, whether the study is fit to record, and what is still missing."""

from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

from sitegen.audit.integrity import lock_problems
from sitegen.audit.leaks import leaks
from sitegen.errors import Problem, SitegenError, StudyError, quote
from sitegen.study import lock, settings_file
from sitegen.study.files import can_append
from sitegen.study.load import read_settings, read_study
from sitegen.study.model import Answer, Case, Study
from sitegen.study.runs import RunNote
from sitegen.study.settings import Evaluator
from sitegen.study.write import results_name

DEFAULT_PASSES = 5


class NotChosen(SitegenError):
    """The user has to name an evaluator."""


@dataclass(frozen=True)
class Job:
    # With its evidence as it is sent.
    case: Case
    pass_: int
    file: str
    replaces: Answer | None


@dataclass(frozen=True)
class Wanted:
    """Which answers a recording asks for."""

    passes: int | None
    labelled_only: bool
    retry_errors: bool
    run: str | None = None
    variant: str | None = None


def choose(folder: Path, id_: str | None, *, spending: bool) -> Evaluator:
    settings = read_settings(folder)
    recordable = {each.id: each for each in settings.evaluators if each.adapter}
    if not recordable:
        remedy = 'give one an adapter, such as adapter = "command" with command = ["./grader"]'
        raise StudyError(Problem(settings_file.NAME, None, "no evaluator has an adapter", remedy))
    if id_ in recordable:
        return recordable[id_]
    only, *others = recordable.values()
    if id_ is not None:
        reason = f"No evaluator with an adapter is called {quote(id_)}."
    elif others:
        reason = "This study has several evaluators to record."
    elif spending and _may_cost(only):
        reason = f"Recording {quote(only.id)} may cost money."
    else:
        return only
    raise NotChosen(f"{reason} Choose with --evaluator: {', '.join(recordable)}.")


def _may_cost(evaluator: Evaluator) -> bool:
    """Even a server on loopback may be a proxy for a paid one."""
    priced = evaluator.usd_per_million_input or evaluator.usd_per_million_output
    return evaluator.adapter != "command" or bool(priced or evaluator.api_key_env)


def recordable_study(folder: Path) -> Study:
    problems: list[Problem] = []
    study = read_study(folder, problems)
    if not problems and study.lock is None:
        problems.append(Problem(lock.NAME, None, "the study is not frozen", "run `sitegen freeze`"))
    if problems := [*problems, *lock_problems(study), *leaks(study)]:
        raise StudyError(*problems)
    return study


def cases_to_send(study: Study, note: RunNote, wanted: Wanted) -> tuple[list[Case], int]:
    """Each with its evidence as it is sent, and how many others the variant does not fit."""
    cases = [case for case in study.cases if case.expected or not wanted.labelled_only]
    if not cases:
        raise SitegenError("No case has a label. Leave out --labelled-only.")
    name = wanted.variant
    sent = [replace(c, evidence=study.evidence_sent(c, note.wording, name)) for c in cases]
    if name is None:
        return sent, 0
    recipes = [each.name for each in study.variants.values() if each.has_recipe]
    if name not in recipes:
        message = f"no variant called {quote(name)} says how to make it"
        remedy = "under [[variants]], give it text to append or prepend, or fields to exchange"
        remedy += f"; or choose from {', '.join(recipes)}" if recipes else ""
        raise StudyError(Problem(settings_file.NAME, None, message, remedy))
    if not (fitting := [case for case in sent if case.evidence]):
        fields = {key: None for c in cases if isinstance(c.evidence, dict) for key in c.evidence}
        remedy = "the evidence is plain text, so use append or prepend with no `to`"
        if fields:
            names = ", ".join(map(quote, list(fields)[:12]))
            remedy = f"under `to` or `exchange`, choose from {names}"
        remedy += "" if "criterion" in fields else "; no case has a {criterion} to fill in"
        message = f"the variant {quote(name)} fits no case"
        raise StudyError(Problem(settings_file.NAME, None, message, remedy))
    return fitting, len(sent) - len(fitting)


def saved_rows(study: Study, note: RunNote, variant: str | None) -> list[Answer]:
    if run := study.run_of(note.evaluator, note.run):
        return run.variants.get(variant, []) if variant else run.answers
    return []


def missing_jobs(
    study: Study, folder: Path, note: RunNote, cases: list[Case], wanted: Wanted
) -> list[Job]:
    """Pass by pass, so that a stopped run leaves whole passes and repeats are far apart."""
    saved = {(row.case, row.pass_): row for row in saved_rows(study, note, wanted.variant)}
    numbers = {number for _, number in saved}
    unaltered = {row.pass_ for row in saved_rows(study, note, None)} if wanted.variant else ()
    passes = wanted.passes or max(len(unaltered) or DEFAULT_PASSES, len(numbers))
    file, jobs = results_name(note.evaluator, note.run, wanted.variant), []
    for pass_ in _pass_numbers(numbers, passes):
        for case in cases:
            old = saved.get((case.id, pass_))
            if old is None or study.is_stale(old) or (wanted.retry_errors and old.error):
                # A row supersedes another only within one file.
                jobs.append(Job(case, pass_, old.file if old else file, old))
    problems = [
        Problem(
            name,
            None,
            "new rows belong in this file, but only UTF-8 JSONL can be appended to",
            "save it as UTF-8 JSONL, or remove the error and stale rows that are to be asked again",
        )
        for name in sorted({job.file for job in jobs})
        if not can_append(folder / name)
    ]
    problems += [
        Problem(study.cases_file, case.line, f"case {quote(id_)} has no evidence to send", "add it")
        for id_, case in {job.case.id: job.case for job in jobs}.items()
        if not case.evidence
    ]
    if problems:
        raise StudyError(*problems)
    return jobs


def _pass_numbers(saved: set[int], wanted: int) -> list[int]:
    """The saved passes first, whether they count from 0 or 1, then the lowest unused numbers."""
    unused = (number for number in count(1) if number not in saved)
    kept = sorted(saved)[:wanted]
    return sorted([*kept, *islice(unused, wanted - len(kept))])
