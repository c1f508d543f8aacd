"""The parts of a case's evidence."""

from collections.abc import Iterator
from typing import Any

from sitegen.study.model import Evidence


def spans(evidence: Evidence) -> list[dict[str, Any]]:
    """The spans of code. A `spans` field of another shape is an ordinary field."""
    found = evidence.get("spans") if isinstance(evidence, dict) else None
    if isinstance(found, list) and all(
        isinstance(span, dict) and isinstance(span.get("text"), str) for span in found
    ):
        return found
    return []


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


def without_spans(evidence: Evidence) -> dict[str, Any]:
    """An object's fields other than its code."""
    if not isinstance(evidence, dict):
        return {}
    return {k: v for k, v in evidence.items() if k != "spans"} if spans(evidence) else evidence
