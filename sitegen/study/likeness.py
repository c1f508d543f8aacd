"""When two cases show a grader the same thing."""

from typing import Any

from sitegen.study.evidence import criterion_of, text_of, without_spans
from sitegen.study.model import Evidence, digest


def likeness(evidence: Evidence) -> tuple[str, str] | None:
    """Keys for the evidence and for its criterion, ignoring white space, paths and line numbers.

    None if there is nothing but a criterion: such cases are not copies of each other.
    """
    fields, criterion = without_spans(evidence), criterion_of(evidence)
    words = "" if fields is evidence else _squeezed(text_of(evidence))
    rest = {k: v for k, v in fields.items() if not (criterion and k == "criterion")}
    if not words and not any(value not in (None, "", [], {}) for value in rest.values()):
        return None
    # Fields are compared by hash, which ignores the order that they were saved in.
    return words + (digest(_squeezed(rest)) if rest else ""), _squeezed(criterion or "")


def _squeezed(value: Any) -> Any:
    """With every run of white space as one space."""
    if isinstance(value, dict):
        return {key: _squeezed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_squeezed(item) for item in value]
    return " ".join(value.split()) if isinstance(value, str) else value
