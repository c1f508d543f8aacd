"""What a user says about results, where the files do not say it, and how an import asks."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from sitegen.errors import SitegenError
from sitegen.study.settings import Sampling

QuestionType = Literal["choice", "noul", "score"]


@dataclass(frozen=True)
class Request:
    """A field for each flag. A repeatable flag's field is its plural, or a role."""

    # Files and folders or, from Python, a data frame.
    sources: Sequence[Any] = ()
    cases: Any = None
    rows: str | None = None
    task: str | None = None
    scorer: str | None = None
    graders: Sequence[str] = ()
    # The names given for each field. With none, nothing is read into it.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    tags: Sequence[str] = ()
    extract: str | None = None
    maps: Mapping[str, str] = field(default_factory=dict)
    evaluator: str | None = None
    type: QuestionType | None = None
    # In order: for a score lowest first, for a noul yes then no.
    options: Sequence[str] = ()
    scores_from: int | None = None
    # Several options in one role become one outcome.
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    abstain: Sequence[str] = ()
    candidate: str | None = None
    incumbent: str | None = None
    by: str | None = None
    sample: Sampling | None = None
    title: str | None = None
    instructions: str | None = None

    @property
    def roles(self) -> dict[str, Sequence[str]]:
        return {"positive": self.positive, "negative": self.negative, "abstain": self.abstain}

    def amended(self, change: Mapping[str, Any]) -> Self:
        return replace(self, **{**change, "columns": {**self.columns, **change.get("columns", {})}})

    def flags(self) -> Iterator[str]:
        """As they would be typed in a shell, without the sources."""
        columns = [f"{key}={name}" for key, names in self.columns.items() for name in names or [""]]
        maps = [f"{old}={new}" for old, new in self.maps.items()]
        for name, value in (vars(self) | {"sources": (), "columns": columns, "maps": maps}).items():
            if isinstance(value, list | tuple):
                yield from (flag(name.removesuffix("s"), each) for each in value)
            elif isinstance(value, str | int | Path):
                yield flag(name.replace("_", "-"), str(value))


def flag(name: str, value: str) -> str:
    return f"--{name} {shlex.quote(value)}"


class Stop(SitegenError):
    """The files leave a meaning in doubt. `change` holds the Request fields that may settle it."""

    def __init__(self, message: str, **change: Any) -> None:
        super().__init__(message)
        self.change = change
