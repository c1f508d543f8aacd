"""Hides what only the recorder knows to be private: its environment's keys, and its folder."""

import os
import re
from pathlib import Path
from typing import Protocol, TypeVar

from sitegen.redaction.text import public_name, redact, redact_error

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.I)
_LONGEST_ERROR = 500
# A shorter value is a placeholder such as "none", and hiding it would garble ordinary words.
_SHORTEST_KEY = 6


class _Reply(Protocol):
    error: str | None
    raw: str | None
    rationale: str | None
    model: str | None


R = TypeVar("R", bound=_Reply)


def _spellings(character: str) -> str:
    """A pattern for it as it is, or escaped by JSON, repr or a URL, even several times over."""
    if character.isascii() and character.isalnum():
        return character
    slashes = r"\\{1,8}"
    data = character.encode(errors="surrogateescape")
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    short = re.escape(ascii(character)[1:-1].removeprefix("\\"))
    coded = "".join(f"(?:%(?:25)*|{slashes}x){byte:02x}" for byte in data)
    coded += "|" + "".join(f"{slashes}u{unit}" for unit in units)
    plain = "[ +]" if character == " " else re.escape(character)
    return f"(?:(?i:{coded})|{slashes}(?:{short}|{plain})|{plain})"


class Privacy:
    def __init__(self, folder: Path, key_variable: str | None, *secrets: str) -> None:
        # A program inherits the whole environment, and may echo any key in it.
        keys = {
            value.strip()
            for name, value in os.environ.items()
            if name == key_variable or _SECRET_NAME.search(name)
        }
        keys.update(secrets)
        self._keys = [
            re.compile("".join(map(_spellings, key)))
            for key in sorted(keys, key=len, reverse=True)
            if len(key) >= _SHORTEST_KEY
        ]
        self._folder = str(folder.resolve()) + os.sep

    def without_keys(self, text: str) -> str:
        for key in self._keys:
            text = key.sub("[key]", text)
        return text

    def clean(self, answer: R) -> R:
        answer.error = answer.error and self._brief(answer.error)
        answer.raw = self._brief(answer.raw) if answer.error and answer.raw else None
        answer.rationale = answer.rationale and redact(self.hide(answer.rationale))
        answer.model = answer.model and public_name(self.without_keys(answer.model))
        return answer

    def hide(self, text: str) -> str:
        """The text without the keys, and with paths in the study made relative."""
        return self.without_keys(text).replace(self._folder, "")

    def _brief(self, text: str) -> str:
        return redact_error(self.hide(text))[:_LONGEST_ERROR]
