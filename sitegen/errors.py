"""Failures that a user can mend. The command line prints them without a traceback."""

from dataclasses import dataclass

SHOWN = 50
SHOWN_PER_FILE = 10


def _safe(message: str) -> str:
    # Imported late, since every command and the chart engine start with this module.
    from sitegen.redaction import without_credentials

    return without_credentials(message)


class SitegenError(Exception):
    """The message says what went wrong and what to do about it."""

    def __str__(self) -> str:
        return _safe(super().__str__())


@dataclass(frozen=True, slots=True)
class Problem:
    """A fault at a line of a file. In Parquet and JSON arrays the line is the row's number."""

    file: str
    line: int | None
    message: str
    remedy: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return _safe(f"{place}: {self.message}\n  Fix: {self.remedy}")


class StudyError(SitegenError):
    """Every problem found, so that one run is enough to mend them all."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        shown = list(self.problems)
        if len(shown) > SHOWN:
            # One broken file must not hide the others.
            by_file: dict[str, list[Problem]] = {}
            for problem in shown:
                by_file.setdefault(problem.file, []).append(problem)
            shown = [p for group in by_file.values() for p in group[:SHOWN_PER_FILE]][:SHOWN]
        lines = [str(problem) for problem in shown]
        if hidden := len(self.problems) - len(shown):
            lines.append(f"… and {hidden:,} more.")
        if len(self.problems) > 1:
            lines.insert(0, f"{len(self.problems):,} problems.")
        return "\n".join(lines)


def quote(value: object) -> str:
    """A user's value for a message: short, on one line, with control characters spelt out."""
    # Before it is cut, or the start of a key would no longer look like one.
    text = _safe(repr(value))
    return text if len(text) <= 70 else f"{text[:67]}…{text[-1]}"


def plural(count: int, noun: str) -> str:
    ending = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{'' if count == 1 else ending}"
