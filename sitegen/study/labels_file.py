"""labels.jsonl: a row for each label ever given."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import TypeAdapter

from sitegen.errors import Problem, quote
from sitegen.redaction import redact
from sitegen.study.label_keys import case_key
from sitegen.study.labels import ANONYMOUS, REASONS, Label, Sought, Status
from sitegen.study.model import Study
from sitegen.study.options import Options, fold_option
from sitegen.study.settings import Question
from sitegen.study.size_limits import MAX_ID_LENGTH
from sitegen.tables.cells import BadValue, as_text, fold, is_unknown
from sitegen.tables.read import Row, read_bytes, read_table

NAME = "labels.jsonl"
FIELDS = ("case", "label", "by", "date", "comment", "sought", "sample", "status", "key", "was")
_DAYS = (
    *("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_REASONS = {fold(reason): reason for reason in REASONS}
_STATUSES: dict[str, Status] = {status: status for status in get_args(Status)}
_CONFLICT = re.compile(rb"(<{7}|={7}|>{7}|\|{7})( |$)")


def read_labels(
    path: Path, study: Study, rejected: set[str], problems: list[Problem]
) -> list[Label]:
    """Every row, in the file's order. `rejected` are the ids of the corpus's faulty cases."""
    if not (path.exists() or path.is_symlink()):
        return []
    lines = read_bytes(path, NAME).splitlines()
    if marks := [n for n, line in enumerate(lines, 1) if _CONFLICT.match(line)]:
        remedy = (
            "keep the labels of both sides, and delete only git's marks, on lines "
            + ", ".join(map(str, marks))
        )
        problems.append(Problem(NAME, marks[0], "this is a git merge conflict", remedy))
        return []
    parser, cases = LabelParser(study.question), {case.id: case for case in study.cases}
    key_of = cache(lambda id_: case_key(study.question, cases[id_]))
    labels = []
    for line, saved in read_table(path, NAME, FIELDS, problems).rows:
        row = {fold(name): value for name, value in saved.items()}
        try:
            if (id_ := as_text(row.get("case"))) in cases:
                outdated = as_text(row.get("key")) not in ("", key_of(id_))
                labels.append(parser(id_, row, outdated=outdated))
            elif id_ not in rejected:
                remedy = "put the case back, or move this line to another file"
                raise BadValue(f"case {quote(id_)} is not in the corpus", remedy)
        except BadValue as bad:
            problems.append(Problem(NAME, line, bad.message, bad.remedy))
    return labels


def dump_labels(labels: Iterable[Label]) -> bytes:
    to_json = TypeAdapter(Label).serializer.to_json
    return b"".join(
        to_json(each, exclude_none=True, exclude={"outdated"}) + b"\n" for each in labels
    )


def timestamp(moment: datetime.datetime) -> str:
    """As a label's date. A time with no zone is taken as UTC."""
    utc = moment.astimezone(datetime.UTC) if moment.tzinfo else moment
    return utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _date(text: str) -> str | None:
    if is_unknown(text):
        return None
    iso = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text)
    with suppress(ValueError):
        return datetime.date.fromisoformat(iso).isoformat()
    with suppress(ValueError, OverflowError):
        return timestamp(datetime.datetime.fromisoformat(iso))
    readings = set()
    for spelling in _DAYS:
        with suppress(ValueError):
            readings.add(datetime.datetime.strptime(text, spelling).date().isoformat())
    if len(readings) == 1:
        return readings.pop()
    raise BadValue(
        f"date is {quote(text)}, which has no sure reading",
        "write it as year-month-day, such as 2027-01-31, or leave it empty",
    )


def _sought(text: str) -> Sought | None:
    if is_unknown(text):
        return None
    if reason := _REASONS.get(fold_option(text)):
        return reason
    raise BadValue(
        f"sought is {quote(text)}", f"use one of {', '.join(REASONS)}, or leave it empty"
    )


def _sample(text: str) -> Literal["random"] | None:
    if fold(text) == "random":
        return "random"
    if is_unknown(text) or fold(text) == "chosen":
        return None
    raise BadValue(f"sample is {quote(text)}", "use random or chosen, or leave it empty")


def status_of(row: Row) -> Status | None:
    """Why a row has no label, if it says."""
    if as_text(row.get("label")).strip():
        return None
    return _STATUSES.get(fold(as_text(row.get("status"))))


def labeller(value: Any) -> str:
    """The name without stray spaces, which is empty if there is none."""
    if len(name := " ".join(as_text(value).split())) > MAX_ID_LENGTH:
        raise BadValue(f"by is over {MAX_ID_LENGTH:,} characters long", "shorten it")
    return name


class LabelParser:
    """Reads all of a label but its case, from a row whose names are folded."""

    def __init__(self, question: Question) -> None:
        self._options = Options(question)
        # Pages show an option with its outcome, as in "Spoilt (Mould)".
        self._shown = {
            fold_option(f"{option.outcome} ({spelling})"): option.name
            for option in question.options
            for spelling in (option.label or option.name, option.name)
            if option.outcome
        }
        self._option, self._date, self._sought = cache(self._find), cache(_date), cache(_sought)

    def _find(self, text: str) -> str | None:
        found = self._options.find(text) or self._shown.get(fold_option(text))
        return found or self._options.require(text, "label")

    def option(self, value: Any) -> str | None:
        """The option that a cell names, or None for an empty one."""
        return self._option(as_text(value))

    def knows(self, value: Any) -> bool:
        with suppress(BadValue):
            self.option(value)
            return True
        return False

    def __call__(self, case: str, row: Row, by: str = ANONYMOUS, outdated: bool = False) -> Label:
        """An `outdated` label may name an option that has since gone."""
        cell, status = row.get("label"), status_of(row)
        option = as_text(cell).strip() if outdated and not self.knows(cell) else self.option(cell)
        if not (option or status):
            raise BadValue("this row has no label", "give the chosen option in label")
        return Label(
            case=case,
            label=option or "",
            by=labeller(row.get("by")) or by,
            date=self._date(as_text(row.get("date")).strip()),
            comment=redact(as_text(row.get("comment"))).strip() or None,
            sought=self._sought(as_text(row.get("sought"))),
            sample=_sample(as_text(row.get("sample"))),
            status=status,
            key=as_text(row.get("key")) or None,
            was="\n".join(map(labeller, as_text(row.get("was")).splitlines())).strip() or None,
            outdated=outdated,
        )
