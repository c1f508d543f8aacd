"""The layout of CSV and TSV text: its separator, header and decimal mark."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal

from sitegen.errors import Problem, StudyError, quote
from sitegen.tables.cells import decimal_mark, fold, unguard
from sitegen.tables.limits import MAX_FILE_BYTES

# A study's own files are strict: no field may have two columns. With none, columns are numbered.
Header = Literal["strict", "loose", "none"]
_HEADER_WITHIN = 30
# Ids and labels such as 1.2 say nothing about how numbers are written.
_NEVER_AMOUNTS = {
    *("id", "case", "evaluator", "model", "expected", "answer"),
    *("evidence", "note", "error", "rationale", "raw"),
}


def _records(blocks: Iterable[str], **dialect: Any) -> Any:
    csv.field_size_limit(MAX_FILE_BYTES)
    # Not StringIO, which holds four bytes for every character.
    lines = (io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="") for text in blocks)
    return csv.reader(chain.from_iterable(lines), **dialect)


class Sheet:
    def __init__(
        self,
        read: Callable[[], Iterable[str]],
        name: str,
        wanted: Collection[str],
        header: Header = "strict",
    ) -> None:
        """`read` gives the text in blocks of whole lines. `wanted` are folded column names."""
        self._read, self._name, self._wanted = read, name, wanted
        start = next(iter(read()), "")
        found = _no_header(start) if header == "none" else _find_header(start, wanted)
        self.separator, self._position, self._cells = found
        spaced = len(self._cells) > 1 and all(cell.startswith(" ") for cell in self._cells[1:])
        self._dialect = {
            "delimiter": self.separator,
            "skipinitialspace": spaced or self.separator == " ",
        }
        self.header = [unguard(cell.strip(' "\t\u00a0')) for cell in self._cells]
        if header == "none":
            self._cells = []
        elif header == "loose":
            names = self.header
            self.header = [
                f"{name}#{names[:place].count(name)}" if name and names.count(name) > 1 else name
                for place, name in enumerate(names, 1)
            ]

    def _body(self) -> Iterator[tuple[int, list[str]]]:
        """The first line and the cells of each record below the header."""
        reader = _records(self._read(), strict=True, **self._dialect)
        line = 1
        try:
            for index, cells in enumerate(reader):
                if index == self._position:
                    self._require_distinct_columns(line)
                elif index > self._position and cells != self._cells and any(map(str.strip, cells)):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            remedy = 'close the quote that opens here, and write a quote inside a cell as ""'
            message = f"this is not CSV ({error})"
            raise StudyError(Problem(self._name, line, message, remedy)) from None

    def rows(self) -> Iterator[tuple[int, dict[str, str]] | Problem]:
        width = len(self.header)
        for line, record in self._body():
            if "".join(record[width:]).strip():
                message = f"this row has {len(record)} cells; the header has {width}"
                remedy = f"put quotes around any cell that holds {self.separator!r}"
                yield Problem(self._name, line, message, remedy)
            else:
                cells = [unguard(cell) if cell[:1] == "'" else cell for cell in record]
                yield line, dict(zip(self.header, cells, strict=False))

    def mark(self, value: str) -> str | None:
        return self._shown_mark or ("." if "." in value and self.separator != ";" else None)

    @cached_property
    def _shown_mark(self) -> str | None:
        amounts = [
            index
            for index, name in enumerate(map(fold, self.header))
            if (name in self._wanted and name not in _NEVER_AMOUNTS) or name.startswith("p_")
        ]
        rows = (record for _, record in self._body())
        return decimal_mark(r[i] for r in rows for i in amounts if i < len(r) and len(r[i]) < 30)

    def _require_distinct_columns(self, line: int) -> None:
        seen = set()
        for column in self.header:
            if column in seen and (fold(column) in self._wanted or column.startswith("p_")):
                message = f"two columns are called {quote(column)}"
                raise StudyError(Problem(self._name, line, message, "rename or remove one"))
            seen.add(column)


def _no_header(text: str) -> tuple[str, int, list[str]]:
    """Spaces separate the cells of the first line only if nothing else does."""
    line = text.lstrip().partition("\n")[0].strip()
    widths = {s: len(next(_records([line], delimiter=s), [])) for s in "\t,;|"}
    separator = max(widths, key=widths.__getitem__)
    separator, width = (
        (separator, widths[separator]) if widths[separator] > 1 else (" ", len(line.split()))
    )
    return separator, -1, [str(number + 1) for number in range(width)]


def _find_header(text: str, wanted: Collection[str]) -> tuple[str, int, list[str]]:
    """The separator and record that name the most wanted columns, else give the most columns."""
    records = {
        separator: list(islice(_records([text[:200_000]], delimiter=separator), _HEADER_WITHIN))
        for separator in ",;\t|"
    }
    candidates = [(s, *each) for s, own in records.items() for each in enumerate(own)]
    wanted = {*wanted, *(name.rpartition("#")[0] for name in wanted)}
    starred = [name for name in wanted if "*" in name]

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        separator, position, cells = candidate
        # A cell that stands higher in its column too is a value, whatever a flag calls it.
        above = {place for record in records[separator][:position] for place in enumerate(record)}
        names = {fold(c.strip(' "')) for n, c in enumerate(cells) if (n, c) not in above} - {""}
        named = sum(name in wanted or any(fnmatchcase(name, p) for p in starred) for name in names)
        filled = sum(bool(cell.strip(' "')) for cell in cells)
        # A merged title may be copied into every cell.
        width = min(filled, 3) if len(set(cells)) > 1 else min(filled, 1)
        # One match proves little: `pass` and `error` are values as well as columns.
        return named if named > 1 else 0, width, -position

    return max(candidates, key=merit, default=(",", 0, []))
