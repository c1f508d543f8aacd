"""File names for ids. Links from write-ups depend on this never changing."""

import hashlib
import re
import unicodedata

_PLAIN = re.compile(r"[a-z0-9_-]{1,80}")
_RESERVED_BY_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")


def slug(id_: str) -> str:
    if _PLAIN.fullmatch(id_) and not _RESERVED_BY_WINDOWS.fullmatch(id_):
        return id_
    letters = unicodedata.normalize("NFKD", id_).encode("ascii", "ignore").decode().lower()
    stem = re.sub(r"[^a-z0-9_]+", "-", letters)[:48].strip("-") or "id"
    return f"{stem}~{hashlib.sha256(id_.encode()).hexdigest()[:12]}"
