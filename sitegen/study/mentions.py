"""Finds cases' ids in running text."""

import re
from collections.abc import Mapping

from sitegen.study.slugs import slug

# Such an id cannot be told from prose.
_ORDINARY = re.compile(r"(?:[^\W\d_]| )+|[\d.,]+")
# From this length, an id with a letter means itself in any letter case and inside a longer name.
# Shorter ones, such as `f1`, also turn up by chance.
_DISTINCT_FROM = 5
_JOINED_BEFORE = re.compile(r"(?<=[^\W_][-_])")
_JOINED_AFTER = re.compile(r"[-_][^\W_]")
# Anywhere but inside a run of letters and digits. Scripts without spaces run on, so they part.
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\ud7af]"
_EDGE = re.compile(rf"(?<!{_LETTER})|(?!{_LETTER})")


class Mentions:
    """`names` maps each id to what stands for it."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._exact: dict[str, str] = {}
        self._distinct: dict[str, str] = {}
        for id_, name in names.items():
            if _ORDINARY.fullmatch(id_) or not any(map(str.isalnum, id_)):
                continue
            self._exact[id_] = name
            if len(id_) >= _DISTINCT_FROM and any(map(str.isalpha, id_)):
                # Markdown editors escape underscores.
                for spelling in (id_, id_.replace("_", r"\_"), slug(id_)):
                    self._distinct.setdefault(spelling.lower(), name)
        self._lengths = sorted({*map(len, self._exact), *map(len, self._distinct)}, reverse=True)

    def replaced(self, text: str) -> str:
        """Each id is replaced once, and the longest wins."""
        edges = dict.fromkeys(match.start() for match in _EDGE.finditer(text))
        parts: list[str] = []
        done = 0
        for start in edges:
            for end in (start + length for length in self._lengths if start >= done):
                if end in edges and (name := self._at(text, start, end)):
                    parts += text[done:start], name
                    done = end
        return "".join([*parts, text[done:]])

    def _at(self, text: str, start: int, end: int) -> str | None:
        word = text[start:end]
        if name := self._distinct.get(word.lower()):
            return self._exact.get(word, name)
        joined = _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end)
        return None if joined else self._exact.get(word)
