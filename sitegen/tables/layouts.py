"""Finds the rows in JSON: a list, nested lists, parallel lists, or objects keyed by case."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from sitegen.errors import Problem, StudyError, quote
from sitegen.tables.cells import fold

Row = dict[str, Any]


class WhichRows(StudyError):
    """A file's rows could not be found. `places` are where they might be, likeliest first."""

    def __init__(self, name: str, fault: str, places: list[str]) -> None:
        known = ", ".join(map(quote, places[:8]))
        remedy = f"import with --rows and one of {known}" if places else "save an object a row"
        remedy += ", or --rows . if the whole file is one row" * name.lower().endswith(".json")
        super().__init__(Problem(name, None, fault, remedy))


class NothingNested(WhichRows):
    """A file's rows were found, and none has the path that was given."""


class Childless(Row):
    """A row with nothing nested in it. It is still a case."""


def document_rows(document: Any, path: str, wanted: Collection[str], name: str) -> list[Any]:
    """The rows at a dotted path or, with none, in the only place that holds any.

    The document's other fields are under `parent`, since a run's `id` or `score` is no row's.
    """
    if path == ".":
        return document if isinstance(document, list) else [document]
    if isinstance(document, list) and not any(isinstance(item, dict | list) for item in document):
        return _rows_in(document, wanted)
    if isinstance(document, list):
        return [row for _, row in nested_rows(enumerate(document, 1), path, name)]
    if not isinstance(document, dict):
        raise WhichRows(name, "this JSON holds no rows", [])
    places = _places(document)
    if not path and (not places or _is_keyed(document)):
        return _rows_in(document, wanted)
    if not path and len(places) > 1:
        alike = len({tuple(_first(each)) for each in document.values()}) == 1
        raise WhichRows(name, "this JSON holds several lists of rows", ["*"] * alike + places)
    steps = (path or places[0]).split(".")
    inside = {key: item for key, item in document.items() if steps[0] in (key, "*")}
    if not (rows := list(_descend(inside, steps, wanted))):
        raise WhichRows(name, f"there are no rows at {quote(path)}", places)
    others = {key: item for key, item in document.items() if key not in inside}
    parent = {key: item for key, item in others.items() if not isinstance(item, list)}
    beside = {k: v for k, v in others.items() if isinstance(v, list) and len(v) == len(rows)}
    for number, row in enumerate(rows if parent or beside else ()):
        row.setdefault("parent", parent | {key: items[number] for key, items in beside.items()})
    return rows


def nested_rows(rows: Iterable[tuple[int, Any]], path: str, name: str) -> Iterator[tuple[int, Any]]:
    """A row for each item at the dotted path in each row, with that row's other fields."""
    steps, waiting, found = path.split("."), [], path in ("", ".") or path[0] == "*"
    for line, row in rows:
        if path in ("", ".") or not isinstance(row, dict):
            yield line, row
            continue
        waiting += [(line, each) for each in list(_descend(row, steps, ())) or [Childless(row)]]
        if found := found or steps[0] in row:
            yield from waiting
            waiting.clear()
    if waiting:
        raise NothingNested(name, f"no row has {quote(path)}", _places(waiting[0][1]))


def _descend(value: Any, steps: list[str], wanted: Collection[str]) -> Iterator[Row]:
    """`*` takes every key, and keeps it in the column `key`. A list is entered item by item."""
    if not steps:
        yield from (row for row in _rows_in(value, wanted) if isinstance(row, dict))
    elif isinstance(value, list):
        chosen = value[int(steps[0]) :][:1] if steps[0].isdecimal() else None
        for item in value if chosen is None else chosen:
            yield from _descend(item, steps if chosen is None else steps[1:], wanted)
    elif isinstance(value, dict):
        step, *rest = steps
        for key in value if step == "*" else value.keys() & {step}:
            outer = {"key": key} if step == "*" else {k: v for k, v in value.items() if k != key}
            inner = value[key]
            if step == "*" and not rest and not isinstance(inner, list) and not _is_keyed(inner):
                inner = [inner]
            for row in _descend(inner, rest, wanted):
                hidden = {f"parent.{name}": outer[name] for name in outer if name in row}
                yield outer | hidden | row


def _rows_in(value: Any, wanted: Collection[str]) -> list[Any]:
    match value:
        case list():
            return [item if isinstance(item, dict) else {"value": item} for item in value]
        case {"columns": list(names), "data": [list(), *_] as data}:  # pandas' "split"
            names = list(map(str, names))
            return [dict(zip(names, row, strict=False)) for row in data if type(row) is list]
        case dict() if not _is_keyed(value) and (lists := _parallel_lists(value)):
            return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        case dict():
            return _keyed_rows(value, wanted)
    return []


def _keyed_rows(value: Row, wanted: Collection[str]) -> list[Row]:
    """From `{case: {column: …}}`, `{column: {case: …}}` or `{case: value}`."""
    rows = {key: each for key, each in value.items() if isinstance(each, dict)}
    inner = dict.fromkeys(key for each in rows.values() for key in each)

    def like_columns(names: Collection[str]) -> tuple[bool, int]:
        return any(fold(name) in wanted for name in names), -len(names)

    if not rows:
        rows = {key: {"value": each} for key, each in value.items()}
    elif like_columns(rows) > like_columns(inner):
        rows = {
            key: {name: each[key] for name, each in rows.items() if key in each} for key in inner
        }
    return [
        {"key" if row.keys() & {"id", "case"} else "id": key} | row for key, row in rows.items()
    ]


def _is_keyed(value: Any) -> bool:
    """Is this several objects, and nothing else, of which the first two share a field?"""
    match list(value.values()) if isinstance(value, dict) else []:
        case [dict(first), dict(second), *rest] if all(isinstance(item, dict) for item in rest):
            return bool(first.keys() & second.keys()) and len(_lists(first)) < len(first)
    return False


def _lists(value: Row, prefix: str = "") -> dict[str, list[Any]]:
    """Every list that objects alone lead to, by its dotted path."""
    found: dict[str, list[Any]] = {}
    for key, item in value.items():
        if isinstance(item, dict):
            found |= _lists(item, f"{prefix}{key}.")
        elif isinstance(item, list) and item:
            found[prefix + key] = item
    return found


def _parallel_lists(value: Row) -> dict[str, list[Any]]:
    lists = _lists(value)
    lengths = Counter(map(len, lists.values()))
    longest = max((length for length, count in lengths.items() if count > 1), default=0)
    return {path: items for path, items in lists.items() if len(items) == longest}


def _places(value: Row) -> list[str]:
    """The paths of the lists of objects, longest first, else of the objects keyed by case."""
    lists = {path: items for path, items in _lists(value).items() if _first(items)}
    keyed = [key for key, item in value.items() if _is_keyed(item)]
    return sorted(lists, key=lambda path: -len(lists[path])) or keyed


def _first(items: Any) -> Row:
    return items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}
