"""The parts of a case's evidence."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sitegen.study.conversation import Call, Content, Part, Turn, turns_of

if TYPE_CHECKING:
    from sitegen.study.model import Evidence


def _is_code(span: Any) -> bool:
    return isinstance(span, dict) and isinstance(span.get("text"), str)


def spans(evidence: Evidence) -> list[dict[str, Any]]:
    """The spans of code. Anything else under `spans` is an ordinary field."""
    found = evidence.get("spans") if isinstance(evidence, dict) else None
    return list(filter(_is_code, found)) if isinstance(found, list) else []


def is_diff(span: dict[str, Any]) -> bool:
    return str(span.get("path")).lower().endswith((".diff", ".patch"))


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar with its dotted field name. A list's items share the list's name."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, name)
    elif value is not None:
        yield name, value


def text_of(evidence: Evidence) -> str:
    """The code if there is any, else every value."""
    parts = [span["text"] for span in spans(evidence)]
    return "\n".join(parts or (str(value) for _, value in leaves(evidence)))


def criterion_of(evidence: Evidence) -> str | None:
    found = evidence.get("criterion") if isinstance(evidence, dict) else None
    return found.strip() or None if isinstance(found, str) else None


def as_prose(evidence: Evidence) -> str:
    """All but its criterion, for a person to read: a paragraph for each field, turn or span."""
    if not isinstance(evidence, dict):
        return evidence or ""
    parts = [f"{span.get('path') or 'code'}:\n{span['text']}" for span in spans(evidence)]
    for name, value in without_spans(evidence).items():
        if name == "messages" and (turns := turns_of(value)):
            parts += map(_turn, turns)
        elif name != "criterion" or not criterion_of(evidence):
            parts += (f"{field}: {leaf}" for field, leaf in leaves(value, name))
    return "\n\n".join(parts)


def _turn(turn: Turn) -> str:
    return f"{turn.role}: " + "\n".join([*_parts(turn.parts), *_named(turn.rest)])


def _named(value: Any) -> Iterator[str]:
    return (f"{name}: {leaf}" if name else str(leaf) for name, leaf in leaves(value))


def _parts(parts: list[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Content) and part.kind == "media":
            yield f"({part.value['type']}, not shown)"
        elif isinstance(part, Content):
            yield from _named({"thinking": part.value} if part.kind == "thinking" else part.value)
        else:
            called = " ".join(_named([part.name, part.id and f"({part.id})"]))
            if isinstance(part, Call):
                yield from (f"calls {called}", *_named(part.arguments))
            else:
                yield from (f"result of {called or 'a call'}", *_parts(part.parts))
        yield from _named(part.rest)


def without_spans(evidence: Evidence) -> dict[str, Any]:
    """An object's fields other than its code."""
    if not isinstance(evidence, dict):
        return {}
    if not spans(evidence):
        return evidence
    fields = evidence | {"spans": [span for span in evidence["spans"] if not _is_code(span)]}
    return {name: value for name, value in fields.items() if name != "spans" or value}
