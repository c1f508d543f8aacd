"""Making a variant of a case, and turning back the answer to an exchange."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sitegen.study.evidence import criterion_of
from sitegen.study.settings import Question, Variant

if TYPE_CHECKING:
    from sitegen.study.model import Answer, Evidence

_CRITERION = "{criterion}"


def added_text(variant: Variant, evidence: Evidence) -> tuple[str, str] | None:
    """What goes before and after. None if that needs a criterion and the case has none."""
    before, after, criterion = variant.prepend or "", variant.append or "", criterion_of(evidence)
    if criterion is None:
        return None if _CRITERION in before or _CRITERION in after else (before, after)
    return before.replace(_CRITERION, criterion), after.replace(_CRITERION, criterion)


def altered(variant: Variant, evidence: Evidence) -> Evidence:
    """None if the variant has no recipe, or the evidence lacks what it alters."""
    fields = evidence if isinstance(evidence, dict) else {}
    if variant.exchange:
        first, second = variant.exchange
        if first not in fields or second not in fields:
            return None
        return fields | {first: fields[second], second: fields[first]}
    if not variant.has_recipe or (text := added_text(variant, evidence)) is None:
        return None
    if variant.to is None:
        return _joined(text[0], evidence, text[1]) if isinstance(evidence, str) else None
    value = _with_text(fields.get(variant.to), *text)
    return None if value is None else fields | {variant.to: value}


def _with_text(value: Any, before: str, after: str) -> Any:
    """In messages, spans or parts, the last text gets it: the assistant's, if that has any."""
    if isinstance(value, str):
        return _joined(before, value, after)
    if isinstance(value, dict):
        for key in ("content", "text"):
            if value.get(key) and (changed := _with_text(value[key], before, after)) is not None:
                return value | {key: changed}
    if isinstance(value, list):
        own = [isinstance(item, dict) and item.get("role") == "assistant" for item in value]
        for at in sorted(range(len(value)), key=lambda at: (own[at], at), reverse=True):
            if (changed := _with_text(value[at], before, after)) is not None:
                return [*value[:at], changed, *value[at + 1 :]]
    return None


def _joined(*texts: str) -> str:
    """Each on a new line, unless white space already keeps it from the one before."""
    whole = ""
    for text in filter(None, texts):
        whole += "\n" + text if whole[-1:].strip() and text[0].strip() else text
    return whole


def turned_back(answer: Answer, options: list[str], question: Question) -> Answer:
    """An answer that names the position shown in an exchange, as one to the case itself."""
    first, second = options
    other = {first: second, second: first}
    shown, probability = answer.probabilities, answer.probability
    if question.type == "noul" and probability is not None:
        probability = round(1 - probability, 15)
    return replace(
        answer,
        answer=answer.answer and other.get(answer.answer, answer.answer),
        # It must be saved, since the threshold would cut the turned probability elsewhere.
        implied=False,
        probabilities=shown and {other.get(name, name): p for name, p in shown.items()},
        probability=probability,
    )
