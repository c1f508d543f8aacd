"""labels.jsonl: a row for each label ever given."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from sitegen.errors import quote
from sitegen.redaction import redact
from sitegen.study.labels import ANONYMOUS, REASONS, Label, Sought
from sitegen.study.options import Options, fold_option
from sitegen.study.settings import Question
from sitegen.study.size_limits import MAX_ID_LENGTH
from sitegen.tables.cells import BadValue, as_text, fold, is_unknown
from sitegen.tables.read import Row

NAME = "labels.jsonl"
FIELDS = ("case", "label", "by", "date", "comment", "sought", "sample")
_DAYS = (
    *("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_REASONS = {fold(reason): reason for reason in REASONS}


def dump_labels(labels: Iterable[Label]) -> bytes:
    to_json = TypeAdapter(Label).serializer.to_json
    return b"".join(to_json(each, exclude_none=True) + b"\n" for each in labels)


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

    def __call__(self, case: str, row: Row, by: str = ANONYMOUS) -> Label:
        if not (option := self.option(row.get("label"))):
            raise BadValue("this row has no label", "give the chosen option in label")
        return Label(
            case=case,
            label=option,
            by=labeller(row.get("by")) or by,
            date=self._date(as_text(row.get("date")).strip()),
            comment=redact(as_text(row.get("comment"))).strip() or None,
            sought=self._sought(as_text(row.get("sought"))),
            sample=_sample(as_text(row.get("sample"))),
        )
