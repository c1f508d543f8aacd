"""Turns a reply into a row that the loader will accept."""

from contextlib import suppress
from functools import partial
from typing import Any

from pydantic_core import to_json

from sitegen.record.plan import Job
from sitegen.redaction import Privacy
from sitegen.study.model import Answer, Study
from sitegen.study.rows import AnswerParser
from sitegen.study.runs import RunNote
from sitegen.study.variants import turned_back
from sitegen.tables.cells import BadValue, fold
from sitegen.tables.read import Row, Table

_THE_RECORDERS = ("case", "evaluator", "pass", "wall_ms", "input_sha256", "run", "variant")
# What a request cost is worth keeping even when its answer is not.
_MEASURES = ("model", "model_ms", "input_tokens", "cached_tokens", "output_tokens", "cost_usd")


class RowMaker:
    def __init__(self, study: Study, note: RunNote, variant: str | None, privacy: Privacy) -> None:
        self._privacy, self._question = privacy, study.question
        self._whose = {"run": note.run, "variant": variant}
        self._hash_of = partial(study.hash_sent, note.evaluator, note.run, variant)
        self._exchanged = study.variants[variant].options if variant else None
        self._scored = study.question.type == "score"
        self._top = study.question.first_score + len(study.question.names) - 1
        self._parse = AnswerParser(
            study.question, study.case_of, Table("reply", ()), note.evaluator, privacy.hide
        )

    def __call__(self, job: Job, reply: Row, wall_ms: float | None) -> Answer:
        return self._privacy.clean(self._validated(job, reply, wall_ms))

    def _validated(self, job: Job, reply: Row, wall_ms: float | None) -> Answer:
        fields = {name: value for name, value in reply.items() if fold(name) not in _THE_RECORDERS}
        own = {
            "case": job.case.id,
            "pass": job.pass_,
            "wall_ms": wall_ms,
            "input_sha256": self._hash_of(job.case.id),
            **self._whose,
        }
        try:
            answer = self._parse(0, fields | own)
            if self._exchanged:
                return turned_back(answer, self._exchanged, self._question)
            if answer.implied and not self._scored:
                # The loader derives it from the probability, at the threshold of its day.
                answer.answer = None
            elif self._scored and (answer.score or 0) > self._top:
                raise BadValue(f"score is {answer.score:g}, above the top level", "")
            return answer
        except BadValue as bad:
            said = {name: value for name, value in fields.items() if name not in _MEASURES}
            raw, whole = _raw(said), _raw(fields)
            # The message quotes a value cut short, and half a key would escape redaction.
            private = self._privacy.without_keys(whole) != whole
            why = "it holds a key" if private else bad.message
            row = own | {"error": f"invalid reply: {why}", "raw": raw}
        for name in fields.keys() & _MEASURES:
            with suppress(BadValue):
                self._parse(0, row | {name: fields[name]})
                row[name] = fields[name]
        return self._parse(0, row)


def _raw(said: dict[str, Any]) -> str:
    if said.keys() == {"answer"} and isinstance(said["answer"], str):
        return said["answer"]
    return to_json(said).decode()
