"""Turns a table's rows into cases and answers."""

import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from sitegen.errors import Problem, quote
from sitegen.redaction import public_name, redact, redact_error, redact_output
from sitegen.study.conversation import is_message
from sitegen.study.model import Answer, Case, Evidence, Lock, input_hasher
from sitegen.study.options import Options
from sitegen.study.settings import Question, Sampling
from sitegen.study.size_limits import MAX_DEPTH, MAX_EVIDENCE_BYTES, MAX_ID_LENGTH
from sitegen.tables.cells import BadValue, as_text, fold, is_no_error, is_unknown, number, text_of
from sitegen.tables.read import Row, Table

CASE_FIELDS = ("id", "expected", "evidence", "tags", "note")
# Older studies may have columns of their own under these names, so no value there fails a row.
LATER_CASE_FIELDS = ("group", "label_sample")
LATER_ANSWER_FIELDS = ("run", "variant")
WHOLE_FIELDS = ("pass", "input_tokens", "cached_tokens", "output_tokens")
DECIMAL_FIELDS = ("confidence", "probability", "score", "model_ms", "wall_ms", "cost_usd")
TEXT_FIELDS = ("error", "rationale", "model", "raw", "input_sha256")
ANSWER_FIELDS = (
    *("case", "evaluator", "answer", "probabilities"),
    *WHOLE_FIELDS,
    *DECIMAL_FIELDS,
    *TEXT_FIELDS,
)
TAG_COLUMN = re.compile(r"\s*tags?[._ ](.+)", re.I)
PROBABILITY_COLUMN = re.compile(r"\s*(?:p[_ ]|probabilities\.)(.+)", re.I | re.S)
_SAMPLINGS: dict[str, Sampling] = {"random": "random", "chosen": "chosen"}

ANSWER = TypeAdapter(Answer)
_validate_answer: Callable[[Row], Answer] = ANSWER.validator.validate_python


def _picker(
    fields: Collection[str],
    later: Collection[str],
    nested: str,
    member: Callable[[str], str | None],
) -> Callable[[Row], Row]:
    """Keeps a row's known fields, however spelt, and gathers columns such as p_X in `nested`."""

    @lru_cache(maxsize=256)
    def plan(columns: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        plain: dict[str, str] = {}
        members: dict[str, str] = {}
        for column in columns:
            if fold(column) in later:
                plain.setdefault(fold(column), column)
                continue
            known = fold(column) in fields
            if target := fold(column) if known else member(column):
                found = plain if known else members
                if target in found:
                    raise BadValue(
                        f"{quote(found[target])} and {quote(column)} are the same field",
                        "remove one",
                    )
                found[target] = column
        return plain, members

    exact = frozenset([*fields, *later])

    def pick(row: Row) -> Row:
        if exact.issuperset(row):
            return row
        plain, members = plan(tuple(row))
        picked = {name: row[column] for name, column in plain.items()}
        if members:
            gathered = {name: row[column] for name, column in members.items()}
            picked[nested] = mapping(picked.get(nested), nested) | gathered
        return picked

    return pick


def object_in(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            return from_json(value)
        except ValueError:
            pass
    return value


def mapping(value: Any, name: str) -> dict[str, Any]:
    value = object_in(value)
    if isinstance(value, dict):
        return value
    if is_unknown(value) or value == []:
        return {}
    raise BadValue(f"{name} is {quote(value)}", 'write an object: {"name": value, …}')


def read_id(value: Any, name: str, table: Table) -> str:
    text = as_text(value)
    if not text.strip():
        raise BadValue(f"this row has no {name}", f"give every row a field called {name}")
    if len(text) > MAX_ID_LENGTH:
        raise BadValue(f"{name} is over {MAX_ID_LENGTH:,} characters long", "shorten it")
    return text.strip() if table.delimited else text


def _deeper_than(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper_than(item, depth - 1) for item in items)


def is_chat(value: Any) -> bool:
    turns = value if isinstance(value, list) else []
    return bool(turns) and all(map(is_message, turns))


def _chat_in(value: Any) -> list[Any] | None:
    """The chat messages that a cell holds as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            return turns if is_chat(turns := from_json(value)) else None
    return None


def _evidence(value: Any) -> Evidence:
    if is_chat(value):
        value = {"messages": value}
    if isinstance(value, list):
        remedy = 'write text, chat messages with a role each, or an object such as {"items": […]}'
        raise BadValue("evidence is a list", remedy)
    if _deeper_than(value, MAX_DEPTH):
        raise BadValue(f"evidence is nested more than {MAX_DEPTH} deep", "flatten it")
    saved = to_json(value, inf_nan_mode="null", bytes_mode="base64")
    if len(saved) > MAX_EVIDENCE_BYTES:
        raise BadValue(
            f"evidence is over {MAX_EVIDENCE_BYTES // 2**20} MB", "keep the part that decides it"
        )
    # Through JSON, so that dates and NaN hash as they will once written.
    return dict(from_json(saved)) if isinstance(value, dict) else as_text(value) or None


class CaseParser:
    def __init__(self, question: Question, table: Table, lock: Lock | None = None) -> None:
        self._frozen, self._hash_of = lock.cases if lock else {}, input_hasher(question)
        self._options, self._table = Options(question, table.options_declared), table
        self._pick = _picker(CASE_FIELDS, LATER_CASE_FIELDS, "tags", self._tag_name)
        # The first value under label_sample that is neither of its words.
        self.odd_sample: Problem | None = None

    @staticmethod
    def _tag_name(column: str) -> str | None:
        return match[1].strip() if (match := TAG_COLUMN.fullmatch(column)) else None

    def __call__(self, line: int, row: Row) -> Case:
        row = self._pick(row)
        id_ = read_id(row.get("id"), "id", self._table)
        if "expected" not in row:
            remedy = "give its label in a field called expected: null or empty if it awaits one"
            raise BadValue("this case has no expected", remedy)
        tags = {k: as_text(v).strip() for k, v in mapping(row.get("tags"), "tags").items()}
        return Case(
            id=id_,
            expected=self._options.require(row.get("expected"), "expected"),
            evidence=_evidence(self._unpacked(id_, row.get("evidence"))),
            tags={name: value for name, value in sorted(tags.items()) if value},
            note=as_text(row.get("note")) or None,
            group=text_of(row.get("group")).strip() or None,
            label_sample=self._sampling(line, row.get("label_sample")),
            line=line,
        )

    def _sampling(self, line: int, cell: Any) -> Sampling | None:
        word = text_of(cell).strip().lower()
        if word not in _SAMPLINGS and not is_unknown(cell) and not self.odd_sample:
            message, remedy = f"label_sample is {quote(cell)}", "write random or chosen, or nothing"
            self.odd_sample = Problem(self._table.name, line, message, remedy)
        return _SAMPLINGS.get(word)

    def _unpacked(self, id_: str, cell: Any) -> Any:
        if not self._table.flat:
            return cell
        chat = _chat_in(cell)
        # A chat that was frozen as text is the text that its evaluators were sent.
        if chat and self._frozen.get(id_, {}).get("input") != self._hash_of(cell):
            return chat
        return object_in(cell)


class AnswerParser:
    def __init__(
        self,
        question: Question,
        case_ids: Collection[str],
        table: Table,
        evaluator: str,
        hide: Callable[[str], str] = str,
    ) -> None:
        """`evaluator` is for rows that name none.

        `hide` takes out known secrets first, since redaction could leave a part of one.
        """
        self._hide = hide
        self._question, self._table, self._evaluator = question, table, evaluator
        self._options = Options(question)
        # Rows share these strings, which saves most of their memory.
        self._ids = {id_: id_ for id_ in case_ids}
        self._evaluator_id = cache(lambda id_: read_id(id_ or evaluator, "evaluator", table))
        self._trimmed = cache(lambda text: None if is_unknown(text) else text.strip())
        self._spaced = cache(lambda text: None if is_unknown(text) else " ".join(text.split()))
        self._model = cache(
            lambda text: None if is_unknown(text) else public_name(hide(text.strip()))
        )
        self._option = cache(lambda text: self._options.require(text, "answer"))
        self._names = frozenset(question.names)
        self._pick = _picker(
            ANSWER_FIELDS, LATER_ANSWER_FIELDS, "probabilities", self._option_of_column
        )
        self._tolerance = min(0.1, max(0.02, 0.005 * len(question.options))) + 1e-9

    def _option_of_column(self, column: str) -> str | None:
        match = PROBABILITY_COLUMN.fullmatch(column)
        if match and self._options.is_level_number(match[1]):
            return match[1]
        return self._options.find(match[1]) if match else None

    def __call__(self, line: int, row: Row) -> Answer:
        row = self._pick(row)
        if "evaluator" not in row:
            row = {**row, "evaluator": self._evaluator}
        try:
            # Rows that a program wrote need no tidying, and most rows are such.
            answer = _validate_answer(self._tidy(row) if self._table.delimited else row)
        except ValidationError:
            answer = self._validate(self._tidy(row))
        answer.file, answer.line = self._table.name, line
        answer.evaluator = self._evaluator_id(answer.evaluator)
        answer.case = self._ids.get(answer.case) or self._case(answer.case)
        answer.model = self._model(answer.model)
        answer.run, answer.variant = self._spaced(answer.run), self._spaced(answer.variant)
        answer.rationale = (answer.rationale and redact(self._hide(answer.rationale))) or None
        answer.raw = (answer.raw and redact_output(self._hide(answer.raw))) or None
        if answer.input_sha256 is not None:
            answer.input_sha256 = self._trimmed(answer.input_sha256.lower())
        self._settle_probabilities(answer)
        self._settle_answer(answer)
        answer.error = answer.error and redact_error(self._hide(answer.error))
        return answer

    def _tidy(self, row: Row) -> Row:
        mark = self._table.mark
        tidy: Row = {"case": "", "evaluator": ""}
        for name, value in row.items():
            if value is None or value == "":
                continue
            if name in WHOLE_FIELDS or name in DECIMAL_FIELDS:
                tidy[name] = number(value, name, mark, whole=name in WHOLE_FIELDS)
            elif name == "probabilities":
                read = {k: number(v, f"p_{k}", mark) for k, v in mapping(value, name).items()}
                tidy[name] = {k: v for k, v in read.items() if v is not None} or None
            elif name in LATER_ANSWER_FIELDS:
                tidy[name] = text_of(value)
            elif name in TEXT_FIELDS and isinstance(value, dict | list):
                tidy[name] = to_json(value).decode()
            else:
                tidy[name] = as_text(value) or (None if name in TEXT_FIELDS else "")
        return {name: value for name, value in tidy.items() if value is not None}

    @staticmethod
    def _validate(row: Row) -> Answer:
        try:
            return _validate_answer(row)
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"]))
            remedy = first["msg"].replace("Input should be", "make it")
            if name.startswith("probabilit"):
                remedy = "give a probability from 0 to 1, or a percentage with its % sign"
            raise BadValue(f"{name} is {quote(first['input'])}", remedy) from None

    def _case(self, id_: str) -> str:
        if found := self._ids.get(read_id(id_, "case", self._table).strip()):
            return found
        raise BadValue(
            f"case {quote(id_)} is not in the corpus",
            "add the case or remove this row; ids must match exactly, leading zeros included",
        )

    def _settle_probabilities(self, answer: Answer) -> None:
        saved = answer.probabilities = answer.probabilities or None
        if saved is None:
            return
        if not self._names.issuperset(saved):
            options = self._options
            # With a 0 among them, numbers cannot count from 1.
            named = {
                ("0" in saved and options.level(key, 0))
                or options.require(key, "a probability's name"): value
                for key, value in saved.items()
            }
            if None in named or len(named) < len(saved):
                raise BadValue("probabilities do not name each option once", "mend their names")
            answer.probabilities = {str(name): value for name, value in named.items()}
        if abs((total := math.fsum(saved.values())) - 1) > self._tolerance:
            raise BadValue(
                f"probabilities sum to {total:.3g}", "save every option's, so that they sum to 1"
            )

    def _settle_answer(self, answer: Answer) -> None:
        question = self._question
        if question.type == "score" and answer.score is not None:
            first, last = question.first_score, question.first_score + len(question.names) - 1
            # Where the study does not say, only all the rows together can tell 0 from 1.
            if not first <= answer.score <= last + (question.scores_from is None):
                side = "below the lowest" if answer.score < first else "above the top"
                raise BadValue(
                    f"score is {answer.score:g}, {side} level",
                    f"count levels from {first} to {last}, or set scores_from under [question]",
                )
        chosen = self._option(answer.answer)
        answer.implied = not chosen
        if answer.error is not None:
            decided = chosen or self._implied(answer)
            if not answer.error.strip() or (decided and is_no_error(answer.error)):
                answer.error = None
            elif chosen:
                raise BadValue(
                    "this row has both an answer and an error", "keep the one that is true"
                )
        if not chosen and not answer.error and not (chosen := self._implied(answer)):
            raise BadValue(
                "this row has neither an answer nor an error",
                "give the chosen option in answer, or say in error why there is none",
            )
        answer.answer = chosen

    def _implied(self, answer: Answer) -> str | None:
        question = self._question
        if question.type == "noul" and answer.probability is not None:
            return question.names[0 if answer.probability >= question.threshold else 1]
        if question.type == "score" and answer.score is not None:
            level = math.floor(answer.score - question.first_score + 0.5)
            return question.names[min(level, len(question.names) - 1)]
        return None
