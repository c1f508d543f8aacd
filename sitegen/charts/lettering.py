"""Breaks text into lines for an SVG, which cannot wrap it."""

import re
import unicodedata
from functools import cache

from sitegen.report.formats import printable, shorten


@cache
def _ems(character: str) -> float:
    """About how wide a character is in Arial, erring on the wide side."""
    if character in "ijltfI.,:;!'’|()/ -r“”":
        return 0.3
    if character in "mwMW@%…—жшщюыфмЖШЩЮЫФМ" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.74 if character.isupper() else 0.56


def width_of(text: str, size: float) -> float:
    return size * sum(map(_ems, text))


def wrap(text: str, width: float, size: float, most: int | None = None) -> list[str]:
    """Lines that fit `width` in a font of this `size`. Past `most` lines, the text is cut."""
    room, lines, used = width / size, [""], 0.0
    for word in re.findall(r"\S+ ?", printable(text)):
        for piece in word if sum(map(_ems, word)) > room else [word]:
            ems = sum(map(_ems, piece))
            if used + ems > room:
                lines.append("")
                used = 0
            lines[-1] += piece
            used += ems
    lines = [line.strip() for line in lines if line]
    if most and len(lines) > most:
        lines[most - 1 :] = [shorten(" ".join(lines[most - 1 :]), len(lines[most - 1]))]
    return lines
