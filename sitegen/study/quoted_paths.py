"""Finds, in running text, the files and folders that the evidence names."""

import re
from functools import cached_property

from sitegen.study.evidence import leaves
from sitegen.study.model import Case

WITHHELD_PATH = "withheld-path"
# Markdown editors escape underscores.
_NAME = r"\.?(?:\\_|[\w@~-])++(?:\.(?:\\_|[\w@~-])++)*+"
_PATH = re.compile(rf"(?P<host>//)?{_NAME}(?:[/\\]{_NAME})*+")
_FILE = re.compile(r".\.[A-Za-z]\w*$")


class QuotedPaths:
    def __init__(self, cases: list[Case]) -> None:
        self._cases = cases
        self._known: dict[str, bool] = {}

    @cached_property
    def _texts(self) -> list[str]:
        values = (value for case in self._cases for _, value in leaves(case.evidence))
        return [value for value in values if isinstance(value, str)]

    def _in_evidence(self, part: str) -> bool:
        if part not in self._known:
            whole, windows = part.lstrip("/"), part.replace("/", "\\")
            self._known[part] = any(part in t or windows in t or t == whole for t in self._texts)
        return self._known[part]

    def _is_quoted(self, path: re.Match[str]) -> bool:
        """The slash that is sought keeps `Node.js` and `and/or` from passing for paths."""
        names = re.split(r"[/\\]", path[0].replace("\\_", "_").strip("_"))
        names = names[3:] if path["host"] else names
        end = "/".join(names[-2:])
        if not _FILE.search(end):
            return len(names) > 1 and not path["host"] and self._in_evidence(f"{end}/")
        if len(names) > 1:
            folder = "/".join([*names[-3:-1], ""])
            return self._in_evidence(end) or (len(names) > 2 and self._in_evidence(folder))
        # It may be a link to one of the site's own pages.
        return not end.endswith(".html") and self._in_evidence(f"/{end}")

    def replaced(self, text: str) -> str:
        return _PATH.sub(
            lambda path: (path["host"] or "") + WITHHELD_PATH if self._is_quoted(path) else path[0],
            text,
        )
