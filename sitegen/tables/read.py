"""The one reader of rows: JSONL, JSON, CSV, TSV, Parquet and workbooks, as people save them.

Text is read a block at a time, so that whoever counts the rows can refuse a file half way.
"""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from sitegen.errors import Problem, StudyError, quote
from sitegen.tables import limits
from sitegen.tables.arrow import parquet_rows
from sitegen.tables.csv import Header, Sheet
from sitegen.tables.layouts import Row as Row
from sitegen.tables.layouts import document_rows, nested_rows
from sitegen.tables.workbook import workbook_text

# What a study's own files may be. Anything else that is read may also be a workbook, or gzipped.
SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_BLOCK_BYTES = 2**20
_MOST_PROBLEMS = 100_000
_ARRAY = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
_ESCAPE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.I)

_Opener = Callable[[], BufferedIOBase]


def _point(value: str) -> str | None:
    return "." if "." in value else None


@dataclass
class Table:
    """Numbered rows, to be read once. A row that does not parse goes to `problems` instead."""

    name: str
    rows: Iterable[tuple[int, Row]]
    # Cells are all text, so spaces around an id are strays.
    delimited: bool = False
    # A cell may hold an object as JSON text.
    flat: bool = False
    # The file's decimal mark, given a value that has two readings.
    mark: Callable[[str], str | None] = _point
    # Where its owner would add an option.
    options_declared: str = "in study.toml"
    # Its file, if it has one.
    path: Path | None = None


def table_suffix(path: Path) -> str | None:
    """`.csv` for `a.CSV` and `a.csv.gz`, or None if the file is no known kind of table."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix if suffix in SUFFIXES + _WORKBOOKS else None


def read_table(
    path: Path,
    name: str,
    wanted: Collection[str],
    problems: list[Problem],
    within: str = "",
    header: Header = "strict",
) -> Table:
    """`wanted` are folded column names, by which a header is told from a title above it.

    `within` is the dotted path of the rows in JSON or Parquet, or a workbook's sheet.
    """
    if not (suffix := table_suffix(path) or ".csv" * (header == "none")):
        remedy = "save it as CSV, TSV, JSON, JSONL, Parquet or .xlsx, with that suffix"
        remedy += f", or add --no-header {path.name} if it is bare columns" * (header == "loose")
        raise StudyError(Problem(name, None, "this is not a known kind of table", remedy))
    open_ = _opener(path, name)

    def sheet_table(sheet: Sheet) -> Table:
        rows = _sift(sheet.rows(), name, problems)
        return Table(name, rows, delimited=True, flat=True, mark=sheet.mark)

    if suffix in _WORKBOOKS:
        text = workbook_text(_head(open_), name, within)
        return sheet_table(Sheet(lambda: [text], name, wanted, header))
    if suffix == ".parquet":
        return Table(name, nested_rows(parquet_rows(_head(open_), name), within, name), flat=True)
    head = _head(open_, 4096)
    if head.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
        message = f"this is a workbook or an archive, though its name ends in {suffix}"
        raise StudyError(Problem(name, None, message, "end its name in .xlsx or .gz, or unpack it"))
    if suffix in (".csv", ".tsv"):
        table = sheet_table(Sheet(_csv_text(open_, name), name, wanted, header))
        table.rows = nested_rows(table.rows, within, name)
        return table
    if suffix != ".json" and _ARRAY.match(head):
        message = "this is one JSON array, not an object a line"
        raise StudyError(Problem(name, 1, message, "end the file's name in .json"))
    items: Iterable[tuple[int, Any] | Problem]
    if suffix != ".json":
        items = _json_lines(open_, name)
    elif _ARRAY.match(head):
        items = enumerate(_array_items(open_, name), 1)
    else:
        document = parse_json(decode_json(_head(open_), name), name)
        items, within = enumerate(document_rows(document, within, wanted, name), 1), ""
    return Table(name, nested_rows(_sift(items, name, problems), within, name))


def _opener(path: Path, name: str) -> _Opener:
    """Opens the file, unpacked, once it is known to be within the limit."""
    if not path.is_file():
        raise StudyError(Problem(name, None, "there is no such file", "check the path"))
    packed, size = path.suffix.lower() == ".gz", path.stat().st_size
    if packed:
        try:
            with gzip.open(path) as file:
                size = file.seek(limits.MAX_FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            message = f"this is not a readable .gz file ({error})"
            raise StudyError(Problem(name, None, message, "copy or pack it again")) from None
    if size > limits.MAX_FILE_BYTES:
        raise limits.too_large(name)
    return lambda: gzip.open(path) if packed else path.open("rb")


def _head(open_: _Opener, size: int = -1) -> bytes:
    with open_() as file:
        return file.read(size)


def read_bytes(path: Path, name: str) -> bytes:
    return _head(_opener(path, name))


def _blocks(open_: _Opener, name: str) -> Iterator[bytes]:
    """Whole lines, a megabyte at a time. UTF-16 cannot be cut at a byte, so it comes whole."""
    size = _BLOCK_BYTES if json.detect_encoding(_head(open_, 4)).startswith("utf-8") else -1
    lines = 0
    with open_() as file:
        while block := file.read(size) + file.readline():
            lines += max(block.count(b"\n"), block.count(b"\r"))
            if lines > 4 * limits.MAX_ROWS:
                raise limits.too_large(name)
            yield block


def _csv_text(open_: _Opener, name: str) -> Callable[[], Iterator[str]]:
    def saved() -> Iterator[str]:
        return map(decode_text, _blocks(open_, name))

    # Whatever gave the file CRLF line ends also changed those inside its cells.
    if all(text.count("\r\n") == text.count("\n") for text in saved()):
        return lambda: (text.replace("\r\n", "\n") for text in saved())
    return saved


def decode_text(data: bytes) -> str:
    from bs4 import UnicodeDammit

    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def decode_json(data: bytes, name: str, first_line: int = 1) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + first_line
        remedy = "save the file as UTF-8, or remove the line if it was cut short"
        raise StudyError(Problem(name, line, "this line is not valid Unicode", remedy)) from None


def _loads(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:
        # JavaScript writes half an emoji when it cuts a text short.
        return from_json(_ESCAPE.sub(lambda match: r"\ufffd" if match[1] else match[0], text))


def parse_json(text: str, name: str) -> Any:
    """A whole JSON document. Bare NaN is allowed, because Python writes it."""
    try:
        return _loads(text)
    except ValueError as error:
        message, _, place = str(error).rpartition(" at line ")
        line = int(place.split()[0]) if message else None
        remedy = "mend it, or export the file again; one object a line belongs in a .jsonl file"
        raise StudyError(_not_json(name, line, message or str(error), remedy)) from None


def _not_json(name: str, line: int | None, reason: str, remedy: str) -> Problem:
    if "recursion limit" in reason:
        return Problem(name, line, "this JSON is nested too deeply", "flatten it")
    return Problem(name, line, f"this is not JSON ({reason})", remedy)


def _array_items(open_: _Opener, name: str) -> Iterator[Any]:
    """A long array's first items come from ever longer starts of it, before it is parsed whole."""
    given, size = 0, 8 * _BLOCK_BYTES
    with suppress(ValueError):  # parsing the whole names the fault
        while len(start := _head(open_, size)) == size:
            items = from_json(start, allow_partial=True)[given:-1]
            yield from items
            given, size = given + len(items), size * 4
    yield from parse_json(decode_json(_head(open_), name), name)[given:]


def _json_lines(open_: _Opener, name: str) -> Iterator[tuple[int, Any] | Problem]:
    number, remedy = 1, "write one whole JSON object a line, or remove a line that was cut short"
    for block in _blocks(open_, name):
        text, first = decode_json(block, name, number), number
        # Not splitlines(), because a JSON string may hold U+2028.
        for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), first):
            if line and not line.isspace():
                try:
                    # Files joined end to end keep each one's byte-order mark.
                    yield number, _loads(line.removeprefix("\ufeff"))
                except ValueError as error:
                    yield _not_json(name, number, str(error).replace("line 1 ", ""), remedy)


def _sift(
    items: Iterable[tuple[int, Any] | Problem], name: str, problems: list[Problem]
) -> Iterator[tuple[int, Row]]:
    most = len(problems) + _MOST_PROBLEMS
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
        elif not isinstance(item[1], dict):
            remedy = "write each row as a JSON object"
            problems.append(Problem(name, item[0], f"{quote(item[1])} is not an object", remedy))
        elif item[1]:
            yield item
        if len(problems) >= most:
            return
