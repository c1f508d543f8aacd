"""Which case a sheet's row is about, though a spreadsheet may have rewritten its id."""

import re
from functools import cached_property
from unicodedata import normalize

from sitegen.errors import quote
from sitegen.study.evidence import as_prose, text_of
from sitegen.study.label_keys import CASE_PART, case_part, options_part
from sitegen.study.model import Case, Study
from sitegen.tables.cells import BadValue, as_text
from sitegen.tables.read import Row

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?", re.I)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+"
# What a spreadsheet takes for a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(
    rf"true|false|(?=.*\d)(?:[\W\d]|(?<=\d)[etz]|{_MONTH}|(?<=[\d ])[ap]m?\b)++", re.I
)
_KEY = re.compile(r"k[0-9a-f]{12,16}")
_EXACT_DIGITS = 15
_COMPARED = 5_000
_FRESH_SHEET = "use a sheet from this study's site, and sort or copy only whole rows"


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _survived(cell: str) -> bool:
    """Whether it is a number such as 007 or 1.10, which a spreadsheet would have rewritten."""
    value = _number(cell)
    return value is not None and cell.replace(",", ".") != f"{value:.{_EXACT_DIGITS}g}"


def _letters(text: str) -> str:
    """What outlasts any change of encoding, line ends or quotes."""
    return re.sub(r"[^A-Za-z0-9]+", "", normalize("NFC", text)).lower()


def _shows(cell: str, case: Case) -> bool:
    """Whether an evidence cell is this case's. Only the start of a long one is compared."""
    shown = _letters(cell[:_COMPARED])
    for text in (as_prose(case.evidence), text_of(case.evidence)):
        whole = _letters(text)
        if whole == shown or (len(cell) > _COMPARED and whole.startswith(shown)):
            return True
        if _NOT_TEXT.fullmatch(text.strip()[:100]):
            return True
    return False


def key_in(row: Row) -> str:
    if (key := as_text(row.get("key")).strip().lower()) and not _KEY.fullmatch(key):
        raise BadValue(f"key {quote(key)} is not one that the site gave", _FRESH_SHEET)
    return key


class CaseFinder:
    def __init__(self, study: Study, rows: list[Row]) -> None:
        self._study = study
        self._cases = {case.id: case for case in study.cases}
        self._options = options_part(study.question)
        self._ids_intact = any(
            id_ in self._cases and _survived(id_) for id_ in (str(r.get("case")) for r in rows)
        )

    @cached_property
    def _by_key(self) -> dict[str, Case]:
        return {case_part(case): case for case in self._study.cases}

    def keyed(self, key: str) -> Case | None:
        """The case that still has the evidence which the key was made from."""
        return self._by_key.get(key[:CASE_PART])

    def is_outdated(self, key: str) -> bool:
        return bool(key) and not (self.keyed(key) and key[CASE_PART:] == self._options)

    @cached_property
    def _by_number(self) -> dict[float, list[Case]]:
        alike: dict[float, list[Case]] = {}
        for id_, case in self._cases.items():
            if (value := _number(id_)) is not None:
                alike.setdefault(value, []).append(case)
        return alike

    def find(self, row: Row) -> Case:
        """The one case that the row's id, key and evidence all fit."""
        cell = as_text(row.get("case"))
        cell = cell if cell in self._cases else normalize("NFC", cell.strip())
        keyed = self.keyed(key) if (key := key_in(row)) else None
        if keyed and not self._may_become(keyed.id, cell):
            message = f"this row names case {quote(cell)}, but has the key of {quote(keyed.id)}"
            raise BadValue(message, _FRESH_SHEET)
        found = [keyed] if keyed else self._named(cell)
        if (keyed or not key) and (evidence := as_text(row.get("evidence")).strip()):
            found = [case for case in found if _shows(evidence, case)]
        if not found:
            raise BadValue(f"this row's evidence is not that of case {quote(cell)}", _FRESH_SHEET)
        if len(found) > 1:
            raise BadValue(
                f"case {quote(cell)} could be {' or '.join(quote(c.id) for c in found)}, "
                "since spreadsheets rewrite numbers",
                "use the site's sheet with its key column, or put an apostrophe before the exact "
                f"id, as in '{found[0].id}",
            )
        return found[0]

    def _named(self, cell: str) -> list[Case]:
        exact = self._cases.get(cell) or self._cases.get(cell.removeprefix("'"))
        found = [exact] if exact else []
        if not self._ids_intact and not _survived(cell) and (value := _number(cell)) is not None:
            found += [case for case in self._by_number.get(value, []) if case is not exact]
        if not found:
            remedy = "use a sheet from this study's site, and keep its key column"
            raise BadValue(f"case {quote(cell)} is not in the corpus", remedy)
        return found

    def _may_become(self, id_: str, cell: str) -> bool:
        """Whether saving in a spreadsheet could have made the cell from the id."""
        if cell in ("", id_, id_.strip()) or (
            (n := _number(id_)) is not None and n == _number(cell)
        ):
            return True
        if cell in self._cases or (
            id_.isdecimal() and cell.isdecimal() and len(id_) <= _EXACT_DIGITS
        ):
            return False
        return (
            bool(_NOT_TEXT.fullmatch(id_.strip()))
            or not id_.isascii()
            or (not id_.isalnum() and _letters(id_) == _letters(cell))
        )
