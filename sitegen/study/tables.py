"""The one reader of rows: JSONL, JSON, CSV, TSV and Parquet, as people save them."""

import csv
import io
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from sitegen.errors import Problem, StudyError, quote
from sitegen.study.cells import decimal_mark, fold, unguard
from sitegen.study.limits import MAX_ANSWERS, MAX_FILE_BYTES

Row = dict[str, Any]
SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
_HEADER_WITHIN = 30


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


def read_table(path: Path, name: str, wanted: Collection[str], problems: list[Problem]) -> Table:
    """`wanted` are folded column names, by which a header is told from a title above it."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise StudyError(
            Problem(name, None, "this is not a known kind of table", "save it as CSV or JSONL")
        )
    data = read_bytes(path, name)
    if suffix == ".parquet":
        return Table(name, _parquet_rows(data, name), flat=True)
    if suffix in (".csv", ".tsv"):
        return _delimited(decode_text(data), name, wanted, problems)
    text = decode_json(data, name)
    if suffix == ".json":
        return Table(name, _objects(enumerate(_json_array(text, name), 1), name, problems))
    return Table(name, _objects(_json_lines(text, name, problems), name, problems))


def arrow_table(source: Any, name: str) -> Table:
    """From an Arrow table, or anything that Arrow converts, such as a data frame."""
    import pyarrow as pa

    try:
        batches = pa.table(source).to_batches()
    except (pa.ArrowException, TypeError, ValueError) as error:
        remedy = "pass an Arrow table or a data frame with one type in each column"
        raise StudyError(Problem(name, None, f"this is not a table ({error})", remedy)) from None
    return Table(name, _batch_rows(batches, name), flat=True)


def read_bytes(path: Path, name: str) -> bytes:
    if not path.is_file():
        raise StudyError(Problem(name, None, "there is no such file", "check the path"))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise too_large(name)
    return path.read_bytes()


def too_large(name: str) -> StudyError:
    message = f"this holds more than {MAX_FILE_BYTES // 2**20:,} MB or {MAX_ANSWERS:,} rows"
    return StudyError(Problem(name, None, message, "split it, or take a sample"))


def decode_text(data: bytes) -> str:
    from bs4 import UnicodeDammit

    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def decode_json(data: bytes, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        remedy = "save the file as UTF-8, or remove the line if it was cut short"
        raise StudyError(Problem(name, line, "this line is not valid Unicode", remedy)) from None


def parse_json(text: str, name: str) -> Any:
    """A whole JSON document. Bare NaN is allowed, because Python writes it."""
    try:
        return from_json(text)
    except ValueError as error:
        message, _, place = str(error).rpartition(" at line ")
        line = int(place.split()[0]) if message else None
        remedy = "mend it, or export the file again; one object a line belongs in a .jsonl file"
        raise StudyError(
            Problem(name, line, f"this is not JSON ({message or error})", remedy)
        ) from None


def _json_array(text: str, name: str) -> list[Any]:
    document = parse_json(text, name)
    if isinstance(document, dict):
        lists = [v for v in document.values() if isinstance(v, list) and v and type(v[0]) is dict]
        document = lists[0] if len(lists) == 1 else None
    if not isinstance(document, list):
        remedy = "save an array of objects, one for each row"
        raise StudyError(Problem(name, 1, "this JSON holds no single list of rows", remedy))
    return document


def _json_lines(text: str, name: str, problems: list[Problem]) -> Iterator[tuple[int, Any]]:
    # Not splitlines(): JSON strings may hold U+2028.
    for number, line in enumerate(text.split("\n"), 1):
        if line and not line.isspace():
            try:
                yield number, from_json(line)
            except ValueError as error:
                reason = str(error).replace("line 1 ", "")
                remedy = "write one whole JSON object a line, or remove a line that was cut short"
                problems.append(Problem(name, number, f"this is not JSON ({reason})", remedy))


def _objects(
    values: Iterable[tuple[int, Any]], name: str, problems: list[Problem]
) -> Iterator[tuple[int, Row]]:
    for number, value in values:
        if not isinstance(value, dict):
            remedy = "write each row as a JSON object"
            problems.append(Problem(name, number, f"{quote(value)} is not an object", remedy))
        elif value:
            yield number, value


def _records(text: str, **dialect: Any) -> Any:
    csv.field_size_limit(MAX_FILE_BYTES)
    return csv.reader(io.StringIO(text, newline=""), **dialect)


def _find_header(text: str, wanted: Collection[str]) -> tuple[str, int, list[str]]:
    """The separator and record that name the most wanted columns, else give the most columns."""
    candidates = [
        (separator, position, cells)
        for separator in ",;\t|"
        for position, cells in enumerate(
            islice(_records(text[:200_000], delimiter=separator), _HEADER_WITHIN)
        )
    ]

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        _, position, cells = candidate
        names = {fold(cell.strip(' "')) for cell in cells} - {""}
        named = sum(name in wanted for name in names)
        return named, min(len(names), 3), -position

    return max(candidates, key=merit, default=(",", 0, []))


def _delimited(text: str, name: str, wanted: Collection[str], problems: list[Problem]) -> Table:
    if text.partition("\n")[0].endswith("\r"):
        # Whatever gave the file CRLF line ends also changed those inside its cells.
        text = text.replace("\r\n", "\n")
    separator, position, cells = _find_header(text, wanted)
    spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
    dialect = {"delimiter": separator, "skipinitialspace": spaced}
    header = [unguard(cell.strip(' "\t\u00a0')) for cell in cells]

    def rows() -> Iterator[tuple[int, Row]]:
        reader = _records(text, strict=True, **dialect)
        line = 1
        try:
            for index, record in enumerate(reader):
                if index == position:
                    _require_distinct_columns(header, wanted, name, line)
                elif index < position or record == cells or not "".join(record).strip():
                    pass
                elif "".join(record[len(header) :]).strip():
                    message = f"this row has {len(record)} cells; the header has {len(header)}"
                    remedy = f"put quotes around any cell that holds {separator!r}"
                    problems.append(Problem(name, line, message, remedy))
                else:
                    yield line, dict(zip(header, map(unguard, record), strict=False))
                line = reader.line_num + 1
        except csv.Error as error:
            remedy = 'close the quote that opens here, and write a quote inside a cell as ""'
            raise StudyError(Problem(name, line, f"this is not CSV ({error})", remedy)) from None

    @cache
    def shown_mark() -> str | None:
        # Ids and labels such as 1.2 say nothing about how numbers are written.
        numeric = [i for i, h in enumerate(header) if fold(h) not in ("id", "case", "model")]
        body = islice(_records(text, **dialect), position + 1, 2_000)
        return decimal_mark(r[i] for r in body for i in numeric if i < len(r) and len(r[i]) < 30)

    def mark(value: str) -> str | None:
        return shown_mark() or (None if separator == ";" else _point(value))

    return Table(name, rows(), delimited=True, flat=True, mark=mark)


def _require_distinct_columns(
    header: list[str], wanted: Collection[str], name: str, line: int
) -> None:
    for column in header:
        if header.count(column) > 1 and (fold(column) in wanted or column.startswith("p_")):
            message = f"two columns are called {quote(column)}"
            raise StudyError(Problem(name, line, message, "rename or remove one"))


def _parquet_rows(data: bytes, name: str) -> Iterator[tuple[int, Row]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(g.total_byte_size for g in groups) > MAX_FILE_BYTES or (
            file.metadata.num_rows > MAX_ANSWERS
        ):
            raise too_large(name)
        # Small batches, because a dictionary can repeat one huge value in every row.
        yield from _batch_rows(file.iter_batches(batch_size=128, use_threads=False), name)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        message = f"this is not a readable Parquet file ({error})"
        raise StudyError(Problem(name, None, message, "export it again")) from None


def _batch_rows(batches: Iterable[Any], name: str) -> Iterator[tuple[int, Row]]:
    number = size = 0
    for batch in batches:
        if (size := size + batch.nbytes) > MAX_FILE_BYTES:
            raise too_large(name)
        for row in batch.to_pylist(maps_as_pydicts="strict"):
            number += 1
            if any(value is not None for value in row.values()):
                yield number, {key: _without_padding(value) for key, value in row.items()}


def _without_padding(value: Any) -> Any:
    """Arrow gives every struct in a column the same fields, by adding nulls."""
    if isinstance(value, dict):
        return {k: _without_padding(v) for k, v in value.items() if v is not None}
    if isinstance(value, list):
        return [_without_padding(item) for item in value]
    return value
