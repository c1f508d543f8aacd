"""study.lock: the hashes that freeze a question and a corpus."""

import json
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from sitegen.errors import Problem, StudyError, quote
from sitegen.study import settings_file
from sitegen.study.files import replace_file
from sitegen.study.model import Lock, Study, digest
from sitegen.study.settings import FORMAT, Question

NAME = "study.lock"
OWN_WORDS = "give the new words to a new run (see docs/recording.md)"


def _hash(question: Question) -> str:
    roles = [question.positive, question.negative, question.abstain]
    return digest([question.as_sent, question.outcome_of, roles, question.threshold])


def question_hash(study: Study, evaluator: str, run: str | None) -> str:
    """As in the lock, of the question in that run's words."""
    saved = study.run_of(evaluator, run)
    return _hash(saved.wording.question(study.question) if saved else study.question)


def lock_of(study: Study) -> Lock:
    labels = {name: digest(name) for name in [None, *study.question.names]}
    return Lock(
        format=FORMAT,
        question=_hash(study.question),
        cases={
            case.id: {"input": study.input_hashes[case.id], "label": labels[case.original]}
            for case in study.cases
        },
    )


def corpus_hash(lock: Lock) -> str:
    """Covers every id, input and label, in any order."""
    return digest(lock.cases)


def parse_lock(text: str) -> Lock:
    try:
        return TypeAdapter(Lock).validate_json(text)
    except ValidationError:
        remedy = "restore it from version control, or delete it and run `sitegen freeze`"
        raise StudyError(Problem(NAME, 1, "the lock is damaged", remedy)) from None


def dump_lock(lock: Lock) -> bytes:
    """A case a line, so that a diff shows which changed."""
    cases = ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(lock.cases.items()))
    head = f'"format": {lock.format}, "question": "{lock.question}"'
    return f'{{{head}, "cases": {{\n{cases}\n}}}}\n'.encode()


def renewed(study: Study) -> Lock:
    """The next lock. Refuses to leave an answer with no hash beside an input that has changed."""
    lock = lock_of(study)
    if study.lock is not None and (problems := _unseen_inputs(study, study.lock, lock)):
        raise StudyError(*problems)
    return lock


def freeze(study: Study, folder: Path) -> Lock:
    replace_file(folder / NAME, dump_lock(lock := renewed(study)))
    return lock


def _unseen_inputs(study: Study, old: Lock, new: Lock) -> list[Problem]:
    kept = old.cases.keys() & new.cases.keys()
    changed = {id_ for id_ in kept if old.cases[id_].get("input") != new.cases[id_]["input"]}
    unhashed = {a.case: a for a in study.saved if a.case in changed and not study.is_hashed(a)}
    # The question's hash also covers roles, which are in no input.
    if unhashed and changed == kept and old.question != new.question:
        message = "the question changed, and answers to the old one have no input_sha256"
        remedy = (
            "if the new words only describe what the evaluators were really asked, delete "
            f"{NAME} and freeze again; otherwise undo the change, and {OWN_WORDS}"
        )
        return [Problem(settings_file.NAME, None, message, remedy)]
    return [
        Problem(
            study.cases_file,
            case.line,
            f"the evidence for case {quote(case.id)} changed, and its answer at "
            f"{answer.file}:{answer.line} has no input_sha256",
            "undo the change, or remove the case's answers and record them again; if only its "
            f"criterion changed, undo that and {OWN_WORDS}",
        )
        for case in study.cases
        if (answer := unhashed.get(case.id))
    ]
