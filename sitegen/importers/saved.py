"""Reads another tool's JSON by dotted paths, and says where it is not what that tool writes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from sitegen.errors import Problem, StudyError
from sitegen.tables.read import Row, decode_json, parse_json, read_bytes


def read_json(path: Path, name: str) -> Any:
    return parse_json(decode_json(read_bytes(path, name), name), name)


@cache
def _validator(kind: Any) -> Callable[[Any], Any]:
    config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
    return TypeAdapter(kind, config=config).validate_python


@dataclass(slots=True)
class Saved:
    """An object in another tool's JSON. A value is checked as it is read, and null is absent."""

    data: Row
    # For messages: what it should be, its file and line, and its path there.
    what: str
    name: str
    line: int | None = None
    path: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.data, dict):
            raise self._fault(f"{self.path[:-1] or 'it'} is not an object")

    def _fault(self, why: str) -> StudyError:
        remedy = "give the file as its tool wrote it, or use `sitegen import table`"
        return StudyError(Problem(self.name, self.line, f"this is not {self.what} ({why})", remedy))

    def require(self, *paths: str) -> None:
        if absent := [self.path + path for path in paths if self.get(path) is None]:
            raise self._fault(f"it has no {', '.join(absent)}")

    def get(self, path: str, kind: Any = None, default: Any = None) -> Any:
        """The value at a dotted path, as the type `kind` if one is given."""
        holder, _, key = path.rpartition(".")
        if (value := (self.fields(holder) if holder else self.data).get(key)) is None:
            return default
        try:
            return value if kind is None or type(value) is kind else _validator(kind)(value)
        except ValidationError as error:
            raise self._fault(f"{self.path}{path}: {error.errors()[0]['msg'].lower()}") from None

    def text(self, path: str) -> str:
        return str(self.get(path, str, ""))

    def fields(self, path: str) -> Row:
        return self.get(path, dict) or {}

    def part(self, path: str, data: Any = None) -> "Saved":
        """The object at the path, which is `data` if the caller has found it already."""
        data = self.fields(path) if data is None else data
        return Saved(data, self.what, self.name, self.line, f"{self.path}{path}.")

    def each(self, path: str) -> list["Saved"]:
        return [self.part(f"{path}.{n}", item) for n, item in enumerate(self.get(path, list, ()))]
