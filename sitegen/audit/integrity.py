"""Is this still the corpus that was answered, and do the settings and sizes fit it?"""

from collections.abc import Iterator

from sitegen.errors import Problem, quote
from sitegen.study import settings_file
from sitegen.study.lock import NAME, lock_of
from sitegen.study.model import Answer, Study
from sitegen.study.size_limits import (
    MAX_ANSWERS,
    MAX_EVALUATORS,
    MAX_GROUPS,
    MAX_PROBABILITIES,
    MAX_TAGS,
)

_REFREEZE = "undo the change, or run `sitegen freeze` to accept it"


def lock_problems(study: Study) -> Iterator[Problem]:
    if study.lock is None:
        return
    now, frozen = lock_of(study), study.lock
    if now == frozen:
        return
    same_question = now.question == frozen.question
    if not same_question:
        yield Problem(settings_file.NAME, None, f"the question differs from {NAME}", _REFREEZE)
    for case in study.cases:
        hashes = frozen.cases.get(case.id)
        if hashes is None:
            change = "is not in"
        elif same_question and hashes.get("input") != now.cases[case.id]["input"]:
            change = "has evidence that differs from"
        elif hashes.get("label") != now.cases[case.id]["label"]:
            change = "has a label that differs from"
        else:
            continue
        message = f"case {quote(case.id)} {change} {NAME}"
        yield Problem(study.cases_file, case.line, message, _REFREEZE)
    for id_ in sorted(frozen.cases.keys() - now.cases.keys()):
        message = f"case {quote(id_)} is in {NAME} but no longer in the corpus"
        yield Problem(study.cases_file, None, message, _REFREEZE)


def stale_answers(study: Study) -> Iterator[Problem]:
    past: dict[str, Answer] = {}
    for answer in filter(study.is_stale, study.saved):
        if answer.run != study.latest_run(answer.evaluator):
            past.setdefault(answer.case, answer)
            continue
        changed = f"the question{', variant' if answer.variant else ''} or evidence"
        again = "sitegen record" + (f" --variant {quote(answer.variant)}" if answer.variant else "")
        yield answer.problem(
            f"this answer to case {quote(answer.case)} is stale: {changed} changed",
            f"undo the change, or run `sitegen freeze` and `{again}`",
        )
    for answer in past.values():
        yield answer.problem(
            f"an earlier run's answer to case {quote(answer.case)} is stale: what was sent changed",
            "undo the change: give new evidence a new case id, a new recipe a new variant's name, "
            "and new wording a run of its own",
        )


def size_problems(study: Study) -> Iterator[Problem]:
    """Gaps count, since each takes as much room as an answer."""
    slots = probabilities = 0
    runs = (run for each in study.runs.values() for run in each)
    for answers in (rows for run in runs for rows in (run.answers, *run.variants.values())):
        size = len({answer.pass_ for answer in answers}) * len(study.cases)
        slots += size
        if any(answer.probabilities for answer in answers):
            probabilities += size * len(study.question.options)
    for what, count, most in (
        ("evaluators", len(study.answers_of), MAX_EVALUATORS),
        ("answers", slots, MAX_ANSWERS),
        ("probabilities", probabilities, MAX_PROBABILITIES),
    ):
        if count > most:
            message = f"the study has {count:,} {what}, and the limit is {most:,}"
            yield Problem("results", None, message, "split the study, or take a sample")
    if (tags := len({name for case in study.cases for name in case.tags})) > MAX_TAGS:
        message = f"the cases have {tags:,} names of tags, and the limit is {MAX_TAGS}"
        yield Problem(study.cases_file, None, message, "keep those that you slice by")


def switch_problems(study: Study) -> Iterator[Problem]:
    if switch := study.settings.switch:
        for id_ in (switch.candidate, switch.incumbent):
            if id_ not in study.evaluators:
                message = f"[switch] names {quote(id_)}, which is not an evaluator"
                known = ", ".join(map(quote, study.evaluators)) or "none yet"
                remedy = f"add it under [[evaluators]], or name one of the study's ({known})"
                yield Problem(settings_file.NAME, None, message, remedy)
        if not 0 <= (threshold := switch.threshold or 0) <= 1 and not _has_own_scale(study):
            message = f"[switch] threshold is {threshold:g}, and no answer can be that sure"
            yield Problem(settings_file.NAME, None, message, "give it from 0 to 1, such as 0.8")
        if switch.by is not None:
            yield from _by_problems(study, switch.by)


def _has_own_scale(study: Study) -> bool:
    """Whether the candidate's thresholds are on a confidence that runs beyond 0 to 1, or may be."""
    switch = study.settings.switch
    answers = study.answers_of.get(switch.candidate, []) if switch else []
    if any(answer.probabilities or answer.probability is not None for answer in answers):
        return False
    return not answers or any(not 0 <= (answer.confidence or 0) <= 1 for answer in answers)


def _by_problems(study: Study, tag: str) -> Iterator[Problem]:
    values = {case.tags[tag] for case in study.cases if tag in case.tags}
    if not values:
        known = sorted({name for case in study.cases for name in case.tags})
        message = f"[switch] by is {quote(tag)}, which is not a tag of any case"
        remedy = f"name one of the study's tags ({', '.join(map(quote, known)) or 'none yet'})"
        yield Problem(settings_file.NAME, None, message, remedy)
    elif len(values) > MAX_GROUPS:
        message = f"[switch] by is {quote(tag)}, which has {len(values):,} values"
        yield Problem(settings_file.NAME, None, message, f"name a tag with {MAX_GROUPS} or fewer")
