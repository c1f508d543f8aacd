"""Finds cases' ids in running text."""

import re
from collections.abc import Mapping
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from sitegen.study.slugs import slug

# Such an id cannot be told from prose.
_ORDINARY = re.compile(r"[^\W\d_]+|[\d.,]+")
# From this length, an id with a letter is known by its words, in any letter case and inside a
# longer name. Shorter ones, such as `f1`, also turn up by chance.
_DISTINCT_FROM = 5
_JOINED_BEFORE = re.compile(r"(?<=[^\W_][-_])")
_JOINED_AFTER = re.compile(r"[-_][^\W_]")
# Scripts without spaces run on, so each of their characters is a word. An escape is none.
_RUN_ON = r"\u0e00-\u0eff\u3040-\ud7af"
_WORD = re.compile(rf"%[2-7][\dA-F]|&#?\w{{2,6}};|([^\W_{_RUN_ON}]+|(?=\w)[{_RUN_ON}])")
# What wrapping, Markdown, an address or another naming style puts between an id's words.
_BETWEEN = frozenset("-_+*`\\>")
_PARAGRAPH = re.compile(r"\n\s*\n")
_MARKUP = re.compile(r"\*+|`+")


class _Id(NamedTuple):
    text: str
    name: str
    before: str
    after: str
    is_distinct: bool


def _words(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if word[1]]


def _key(words: list[re.Match[str]]) -> tuple[str, ...]:
    return tuple(word[0].casefold() for word in words)


class Mentions:
    """`names` maps each id to what stands for it."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._ids: dict[tuple[str, ...], list[_Id]] = {}
        for id_, name in names.items():
            if _ORDINARY.fullmatch(id_):
                continue
            is_long = len(id_) >= _DISTINCT_FROM and any(map(str.isalpha, id_))
            for text in dict.fromkeys((id_, slug(id_) if is_long else id_)):
                if words := _words(text):
                    start, end = words[0].start(), words[-1].end()
                    is_distinct = is_long and not _ORDINARY.fullmatch(text[start:end])
                    found = _Id(text, name, text[:start], text[end:], is_distinct)
                    self._ids.setdefault(_key(words), []).append(found)
        self._lengths = sorted(set(map(len, self._ids)), reverse=True)

    def replaced(self, text: str) -> str:
        """Each id is replaced once, and the longest wins."""
        words = _words(text)
        keys = _key(words)
        parts: list[str] = []
        done = 0
        for at, word in enumerate(words):
            for length in self._lengths:
                ids = word.start() >= done and self._ids.get(keys[at : at + length])
                if ids and (found := _mention(text, words[at : at + length], ids)):
                    start, end, name = found
                    parts += text[done:start], name
                    done = end
        return "".join([*parts, text[done:]])


def _mention(text: str, words: list[re.Match[str]], ids: list[_Id]) -> tuple[int, int, str] | None:
    """Where these words stand for one of the ids that have them, and what to put there."""
    first, last = words[0].start(), words[-1].end()
    between = unquote(unescape(_WORD.sub(lambda m: "x" if m[1] else m[0], text[first:last])))
    marks = {mark for mark in between if not (mark == "x" or mark.isspace())} - _BETWEEN
    loose = None
    for id_ in ids:
        start = first - len(id_.before) * text.endswith(id_.before, 0, first)
        end = last + len(id_.after) * text.startswith(id_.after, last)
        joined = _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end)
        if text[start:end] == id_.text and (id_.is_distinct or not joined):
            return start, end, id_.name
        if id_.is_distinct and marks <= set(id_.text) and not _PARAGRAPH.search(between):
            # Emphasis that opens or closes inside the id still needs its other half.
            markup = _MARKUP.findall(between)
            loose = loose or (start, end, id_.name + "".join(markup[: len(markup) % 2]))
    return loose
