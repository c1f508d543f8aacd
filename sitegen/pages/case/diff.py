"""A unified diff as files and lines. Joined again, the lines are exactly the diff.

Diffs that a model wrote, or that someone cut short, often miscount their hunks. So a line's first
character says what it is, and the counts settle only what that leaves open.
"""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

LineKind = Literal["header", "hunk", "added", "removed", "context", "other"]
_SIGNS: dict[str, LineKind] = {"+": "added", "-": "removed", " ": "context"}
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_STATUS = {
    "new file mode ": "new file",
    "deleted file mode ": "deleted",
    "rename from ": "renamed",
    "copy from ": "copied",
    "old mode ": "mode changed",
    "GIT binary patch": "binary",
    "Binary files ": "binary",
}
_HEADERS = (*_STATUS, "index ", "new mode ", "similarity ", "dissimilarity ", "rename ", "copy ")
_NO_FILE = "/dev/null"
_OPENING = re.compile(r"\s*(diff -|Index: |--- .*\n\+\+\+ |@@ -\d|(From|commit) [0-9a-f]{40}\b)")
# Git quotes an unusual path, and writes each byte beyond ASCII in octal.
_ESCAPE = re.compile(rb'\\(?:([23][0-7]{2})|(["\\]))')


class Line(NamedTuple):
    kind: LineKind
    text: str
    # Its number in the file before and after the change, where the diff gives one.
    old: int | None = None
    new: int | None = None


@dataclass
class File:
    """One file's changes. Text before the first file, such as a commit message, has no path."""

    path: str = ""
    status: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    def count(self, kind: LineKind) -> int:
        return sum(line.kind == kind for line in self.lines)


def files_of(text: str) -> list[File]:
    """The files that a diff changes. Empty if the text is no diff."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    reader = _Reader()
    # Changed lines alone, with no header. With no + among them, they may be a list of points.
    reader.in_hunk = all(line[0] in _SIGNS for line in lines) and "\n+" in f"\n{text}"
    at = 0
    while at < len(lines):
        at += reader.read(*lines[at : at + 3])
    files = [file for file in reader.files if file.lines]
    return files if any(f.path or f.count("added") or f.count("removed") for f in files) else []


def patch_in(text: str) -> list[File]:
    """For text that no name calls a diff: its files, only if it opens as a tool writes one."""
    files = files_of(text) if _OPENING.match(text) else []
    return files if any(f.status or f.count("added") or f.count("removed") for f in files) else []


def _path(line: str, prefix: str) -> str:
    return _unquoted(line[4:].partition("\t")[0]).removeprefix(prefix)


def _unquoted(path: str) -> str:
    """A path as its owner spelt it, unless that would hide a character."""
    if not (path := path.strip()).endswith('"'):
        return path
    path = path[:-1].removeprefix('"')
    spelt = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 8)]), path.encode())
    return name if (name := spelt.decode(errors="backslashreplace")).isprintable() else path


class _Reader:
    def __init__(self) -> None:
        self.files = [File()]
        self.in_hunk = self._in_header = False
        # For the old file and the new: the next line's number, and the lines that the hunk owes.
        self._next: tuple[int, int] | None = None
        self._owed = (0, 0)

    def read(self, line: str, second: str = "", third: str = "") -> int:
        """Takes a line, given the two after it, and says how many lines it used."""
        if self._names_files(line, second, third):
            self._name(_path(line, "a/"), _path(second, "b/"))
            self.files[-1].lines += [Line("header", line), Line("header", second)]
            return 2
        read = self._header(line) or self._body(line)
        self.files[-1].lines.append(read)
        return 1

    def _names_files(self, line: str, second: str, third: str) -> bool:
        if not (line.startswith("--- ") and second.startswith("+++ ")):
            return False
        if not self.in_hunk or line.startswith(("--- a/", f"--- {_NO_FILE}")):
            return True
        # Otherwise they may be a removed "-- x" and an added "++ y".
        if third.startswith("@@"):
            return self._owed != (1, 1)
        return not self.files[-1].lines

    def _open(self, path: str) -> None:
        self.files.append(File(path))
        self.in_hunk, self._in_header, self._next, self._owed = False, True, None, (0, 0)

    def _name(self, old: str, new: str) -> None:
        if not self._in_header:
            self._open("")
        file = self.files[-1]
        file.path = old if new == _NO_FILE else new
        if not file.status and _NO_FILE in (old, new):
            file.status.append("deleted" if new == _NO_FILE else "new file")
        self.in_hunk, self._in_header = True, False

    def _header(self, line: str) -> Line | None:
        if line.startswith(("diff --git ", "diff --cc ", "diff -u", "diff -r", "diff -N")):
            self._open(re.split(r' "?b/' if " b/" in line or ' "b/' in line else " ", line)[-1])
            self.files[-1].path = _unquoted(self.files[-1].path)
            return Line("header", line)
        if not self._in_header and (binary := re.match(r"Binary files .* and (.*) differ", line)):
            self._open(_unquoted(binary[1]).removeprefix("b/"))
        if not (self._in_header and line.startswith(_HEADERS)):
            return None
        file = self.files[-1]
        if line.startswith(("rename to ", "copy to ")):
            file.path = _unquoted(line.split(" ", 2)[2])
        for start, status in _STATUS.items():
            if line.startswith(start):
                source = f" from {_unquoted(line[len(start) :])}" if start.endswith("from ") else ""
                file.status.append(status + source)
        self._in_header = "binary" not in file.status
        return Line("header", line)

    def _body(self, line: str) -> Line:
        self._in_header = False
        if line.startswith("@@"):
            # A merge's @@@ hunk has a column of signs for each parent, and stays plain text.
            self.in_hunk, self._next, self._owed = not line.startswith("@@@"), None, (0, 0)
            if found := _HUNK.match(line):
                self._next = int(found[1]), int(found[3])
                self._owed = int(found[2] or 1), int(found[4] or 1)
            return Line("hunk", line)
        owing, blank = max(self._owed) > 0, not line.strip("\r\n")
        # Editors strip the space from an empty line of context.
        kind = "context" if blank and owing else _SIGNS.get(line[0])
        if line.rstrip("\r\n") == "-- " and self._next and not owing:
            kind = None  # the signature under a mailed patch
        if not (kind and self.in_hunk):
            if not line.startswith("\\"):
                # After "…" or the like, the lines' numbers are unknown.
                self.in_hunk &= owing or blank
                self._next = None
            return Line("other", line)
        before, after = kind != "added", kind != "removed"
        self._owed = self._owed[0] - before, self._owed[1] - after
        if self._next is None:
            return Line(kind, line)
        old, new = self._next
        self._next = old + before, new + after
        return Line(kind, line, old if before else None, new if after else None)
