"""A line for each case in a list, which tells it from the others."""

from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Any

from sitegen.pages.case.diff import File, files_of, patch_in
from sitegen.report import formats
from sitegen.study.conversation import Call, Content, Part, turns_of
from sitegen.study.evidence import criterion_of, is_diff, leaves, spans, without_spans
from sitegen.study.model import Case, Evidence

_LENGTH = 90
_CRITERION_LENGTH = 140
# Shorter shared text, such as "Ticket" or a closing brace, helps the rest to read.
_WORTH_SKIPPING = 16


def excerpts(cases: Sequence[Case]) -> list[str]:
    """Each case's criterion, or else the start of its own text, or else its note.

    Whatever every case shares is skipped: one criterion for all, whole lines such as those of a
    system prompt, and then a template's opening words.
    """
    criteria = [criterion_of(case.evidence) for case in cases]
    if len(cases) > 1 and len(set(criteria)) == 1:
        criteria = [None] * len(cases)
    rest = [case for case, criterion in zip(cases, criteria, strict=True) if not criterion]
    own = iter(_own_texts([_lines(case.evidence) for case in rest]))
    return [
        formats.shorten(criterion, _CRITERION_LENGTH)
        if criterion
        else formats.shorten(next(own) or case.note or criterion_of(case.evidence) or "", _LENGTH)
        for case, criterion in zip(cases, criteria, strict=True)
    ]


def _own_texts(texts: list[list[str]]) -> list[str]:
    written = list(filter(None, texts))
    shared = set(written[0]).intersection(*written[1:]) if len(written) > 1 else set()

    def own(lines: list[str]) -> str:
        first = next((n for n, line in enumerate(lines) if line not in shared), len(lines))
        return " ".join(x for x in lines[first:] if len(x) < _WORTH_SKIPPING or x not in shared)

    kept = list(map(own, texts))
    different = list(set(filter(None, kept)))
    opening = commonprefix(different) if len(different) > 1 else ""  # noqa: RUF071
    # Back to the start of a word, unless the script has no spaces.
    cut = max(opening.rfind(" ") + 1, len(opening) - _WORTH_SKIPPING)
    return [
        f"…{text[cut:]}" if text and cut >= _WORTH_SKIPPING else text or " ".join(lines)
        for text, lines in zip(kept, texts, strict=True)
    ]


def _lines(evidence: Evidence) -> list[str]:
    return list(filter(None, map(str.strip, "\n".join(_texts(evidence)).split("\n"))))


def _texts(evidence: Evidence) -> Iterator[str]:
    if isinstance(evidence, str):
        yield _changes(patch_in(evidence)) or evidence
    for span in spans(evidence):
        yield _changes(files_of(span["text"]) if is_diff(span) else []) or span["text"]
    for name, value in without_spans(evidence).items():
        if name == "diff" and isinstance(value, str):
            yield _changes(files_of(value)) or value
        elif name == "messages" and (turns := turns_of(value)):
            yield from (text for turn in turns for text in _said(turn.parts))
        elif name != "criterion" or not criterion_of(evidence):
            yield from _values(value)


def _values(value: Any) -> Iterator[str]:
    return (str(leaf) for _, leaf in leaves(value))


def _said(parts: list[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Call):
            yield from _values([part.name, part.arguments])
        elif not isinstance(part, Content):
            yield from _said(part.parts)
        elif part.kind != "media":
            yield from _values(part.value)


def _changes(files: list[File]) -> str:
    """A diff's paths and changed lines."""
    return "\n".join(
        f"{file.path}\n" + "".join(x.text for x in file.lines if x.kind in ("added", "removed"))
        for file in files
    )
