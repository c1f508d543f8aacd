"""What a reader hands to the mapping, and what the readers share."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from sitegen.errors import Problem, SitegenError, StudyError
from sitegen.importers.common import grouped, listed
from sitegen.importers.request import Request
from sitegen.study.model import Evidence
from sitegen.tables.cells import text_of
from sitegen.tables.read import Row, Table

# A row whose error starts with this gives its case and no answer. The rest says why.
LEFT_OUT = "No answer was recorded."
# Fields of evidence that the site draws in their own way.
DRAWN = ("criterion", "diff", "messages")
SCORING = """The answers are scored here by exact match with each case's label. An error, or output
that matches no option, counts as wrong."""


@dataclass
class Source:
    # Rows of any columns. One that has a field's name is read into it, unless a flag names another.
    tables: list[Table]
    title: str
    method: str
    notes: list[str] = field(default_factory=list)
    # Request fields that the files supply, where no flag does.
    defaults: dict[str, Any] = field(default_factory=dict)
    # Options that the files list, in their order.
    options: list[str] = field(default_factory=list)
    # What the files know of study.toml, and of each evaluator in it, by id.
    settings: dict[str, Any] = field(default_factory=dict)
    evaluators: dict[str, dict[str, Any]] = field(default_factory=dict)
    limits: str | None = None
    # Rows that did not parse, gathered while the tables are read.
    problems: list[Problem] = field(default_factory=list)
    # Models that graded the answers, and could be judged instead with --grader.
    graders: list[str] = field(default_factory=list)
    # A tool's columns that hold its user's own data, by how their names start.
    extras: tuple[str, ...] = ()
    # The option that a label or answer stands for in its own row.
    spell: Callable[[Row, str], str] = lambda row, text: text
    # Where the tool's own format says that a case's repeated rows are passes.
    repeats: Literal["", "in a file", "anywhere"] = ""
    # The rows came from a study, so every value means exactly what it says.
    exact: bool = False

    @classmethod
    def of_tool(cls, tool: str, request: Request, checks: list[str], usual: list[str]) -> Self:
        """--grader may name any of the tool's `checks`. The `usual` ones ask a model."""
        if unknown := set(request.graders) - set(checks):
            raise SitegenError(f"--grader is {listed(unknown)}. There are {listed(checks)}.")
        whose = "The evaluators are its graders, and each reply that they graded is a case. "
        method = f"These results were recorded with {tool}. {whose if request.graders else ''}"
        graders = list(request.graders) or usual
        return cls([], "", f"{method}{SCORING}\n", graders=graders, extras=("vars.", "metadata."))

    def add(self, name: str, rows: list[tuple[int, Row]], timestamp: Any) -> None:
        """One file's rows, and when they were recorded."""
        self.tables.append(Table(name, rows, path=Path(name)))
        with suppress(ValueError):
            day = date.fromisoformat(str(timestamp)[:10])
            for id_ in sorted({row["evaluator"] for _, row in rows}):
                self.evaluators.setdefault(id_, {})["date"] = day

    def split_cases_by_reply(self) -> None:
        """A grader's case is one reply, so other replies to one question get `#1`, `#2` and on."""
        rows = (row for table in self.tables for _, row in table.rows)
        for id_, asked in grouped(rows, lambda row: row["case"]).items():
            replies = grouped(asked, lambda row: text_of([row["evidence"], row["output"]])).values()
            for number, reply in enumerate(replies if len(replies) > 1 else (), 1):
                for row in reply:
                    row["case"] = f"{id_} #{number}"


def totals(calls: list[Row]) -> Row:
    """Time, tokens and cost over several calls: the sum of each that is known for them all."""
    amounts = {name: [call.get(name) for call in calls] for name in (calls[0] if calls else ())}
    return {name: sum(filter(None, each)) for name, each in amounts.items() if None not in each}


def as_evidence(parts: dict[str, Any]) -> Evidence:
    """An object of the parts that hold anything. A lone part needs no name, unless it is drawn."""
    held = {name: part for name, part in parts.items() if part not in (None, "")}
    match list(held.values()):
        case [only] if len(parts) == 1 and not (held.keys() & DRAWN or isinstance(only, list)):
            return only if isinstance(only, dict) else text_of(only)
    return held or None


def chat(turns: list[Row], name: str = "input") -> dict[str, Any]:
    """A prompt as parts of evidence: its text if it is one plain turn, else its messages."""
    plain = len(turns) == 1 and turns[0].keys() <= {"role", "content"}
    return {name: turns[0].get("content")} if plain else {"messages": turns}


def as_shown(parts: Row, prompts: list[list[Row]], judged: str) -> Row:
    """The parts that a grader's prompts hold, or all of them if no prompt was saved.

    If the part that it `judged` was cut or altered first, only its prompt shows what it saw.
    """
    if not prompts:
        return parts
    kept = {name: part for name, part in parts.items() if holds(prompts, part)}
    if turns := [t for t in parts.get("messages", ()) if holds(prompts, t.get("content"))]:
        kept["messages"] = turns
    unaltered = kept and (judged in kept or judged not in parts)
    return {name: kept[name] for name in parts if name in kept} if unaltered else chat(prompts[0])


def holds(prompts: list[list[Row]], value: Any) -> bool:
    """Is the value in one of these conversations, white space aside?"""
    text = "".join(text_of(value).split())
    return any(text in "".join(text_of(t.get("content")).split()) for p in prompts for t in p)


def files_in(sources: Sequence[Any], fits: Callable[[Path], object]) -> Iterator[tuple[Path, str]]:
    """Each file named, and each that fits in a folder named, with a name that tells it apart."""
    paths: list[Path] = []
    for source in map(Path, sources):
        inside = (path for path in source.rglob("*") if path.is_file() and fits(path))
        found = [p for p in inside if not any(x[0] in ".~" for x in p.relative_to(source).parts)]
        if source.is_dir() and not found:
            remedy = "name the files that hold the results"
            raise StudyError(Problem(str(source), None, "this folder has no results", remedy))
        paths += sorted(found) or [source]
    whole = list(dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in paths))
    root = os.path.commonpath([path.parent for path in whole])
    distinct = len({path.name for path in whole}) == len(whole)
    return ((p, p.name if distinct else p.relative_to(root).as_posix()) for p in whole)
