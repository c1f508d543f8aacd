"""A table in memory, with a dotted name for everything in its rows."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from sitegen.tables.cells import fold, text_of
from sitegen.tables.read import Row, Table

Steps = tuple[str, ...]
_SAMPLE = 400
_DEEPEST = 8
_WIDEST = 50


def opened(value: Any) -> Any:
    """The object or list in JSON text, even in a code fence or a sentence, else the value."""
    if isinstance(value, str):
        text = value if value[:1] == "[" else value[value.find("{") : value.rfind("}") + 1]
        try:
            return from_json(text) if text[:1] in ("{", "[") else value
        except ValueError:
            pass
    return value


def reach(value: Any, steps: Steps) -> Any:
    for step in steps:
        value = opened(value)
        if isinstance(value, list) and re.fullmatch("-?[0-9]{1,9}", step):
            value = value[int(step)] if -len(value) <= int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _paths(value: Any, steps: Steps) -> Iterator[Steps]:
    value = opened(value)
    if isinstance(value, dict | list) and len(steps) < _DEEPEST:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in islice(items, _WIDEST):
            yield (*steps, str(key))
            yield from _paths(item, (*steps, str(key)))


class Loaded:
    def __init__(self, table: Table, rows: list[tuple[int, Row]]) -> None:
        self.table, self.name, self.rows = table, table.name, rows
        self.top = [name for name in dict.fromkeys(n for _, row in rows for n in row) if name]
        # Runs from all over the file: every nth row might miss an evaluator.
        starts = range(0, len(rows), max(20, 20 * len(rows) // _SAMPLE))
        self.sample = [row for start in starts for _, row in rows[start : start + 20]]
        self._texts: dict[str, list[str]] = {}
        # Columns that every row of a file has, without holding them.
        self.of_file: dict[str, str] = {}
        if path := table.path:
            stem = Path(path.name.removesuffix(".gz")).stem
            self.of_file = {"@file": stem, "@folder": path.absolute().parent.name}

    @cached_property
    def paths(self) -> dict[str, Steps]:
        """Every column, then whatever the sampled rows nest in it."""
        top = {name: (name,) for name in self.top}
        cells = (
            (cell, (name,))
            for row in self.sample
            for name, cell in row.items()
            if name and not (isinstance(cell, str) and name in self._plain)
        )
        nested = (steps for cell in cells for steps in _paths(*cell))
        return top | {".".join(steps): steps for steps in dict.fromkeys(nested)} | top

    @cached_property
    def _plain(self) -> set[str]:
        return set(filter(self._is_text, self.top))

    def _is_text(self, name: str) -> bool:
        """Is it mostly plain text? Then JSON in a few cells is only quoted there."""
        values = [opened(row[name]) for row in self.sample if row.get(name)]
        return 2 * sum(isinstance(value, str) for value in values) > len(values)

    @cached_property
    def leaves(self) -> list[str]:
        holders = {steps[:-1] for steps in self.paths.values()}
        found = [n for n, steps in self.paths.items() if steps not in holders or n in self._plain]
        place = {name: number for number, name in enumerate(self.top)}
        return sorted(found, key=lambda name: place[self.paths[name][0]])

    @cached_property
    def lists(self) -> set[Steps]:
        return {steps[:-1] for steps in self.paths.values() if steps[1:] and steps[-1] == "0"}

    def leaves_in(self, name: str) -> list[str]:
        return [n for n in self.leaves if n.startswith(f"{name}.") and n not in self.top]

    def steps(self, name: str) -> Steps:
        return (name,) if name in self.top else self.paths.get(name) or tuple(name.split("."))

    def get(self, row: Row, name: str) -> Any:
        return row[name] if name in row else self.of_file.get(name) or reach(row, self.steps(name))

    def texts(self, name: str) -> list[str]:
        """The column in the sampled rows."""
        if name not in self._texts:
            self._texts[name] = [text_of(self.get(row, name)).strip() for row in self.sample]
        return self._texts[name]

    def find(self, name: str) -> dict[str, str]:
        """The columns that a flag means, each with what its `*` stood for, if it has one."""
        if name in self.top or name in self.of_file or not name:
            return {name: ""} if name else {}
        if "*" in name:
            pattern = re.compile(re.escape(name).replace(r"\*", "(.+)"), re.S)
            found = {n: " / ".join(m.groups()) for n in self.paths if (m := pattern.fullmatch(n))}
            holders = tuple(f"{each}." for each in found)
            return {n: star for n, star in found.items() if not n.startswith(holders)}
        if len(alike := [each for each in self.top if fold(each) == fold(name)]) == 1:
            return {alike[0]: ""}
        if "." in name and any(self.get(row, name) is not None for _, row in self.rows):
            return {name: ""}
        ending = [each for each, steps in self.paths.items() if steps[1:] == (name,)]
        return {ending[0]: ""} if len(ending) == 1 else {}
