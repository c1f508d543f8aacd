"""Wording that fast graders are known to handle badly."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sitegen.study.evidence import criterion_of
from sitegen.study.model import Evidence
from sitegen.study.settings import Question

# Longer text nearly always holds a "not" or a number somewhere, which then tells nothing.
_SHORT = 300
_COUNT = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|once|twice)"
_MONTH = "january|february|march|april|june|july|august|september|october|november|december"
_SKILLS = {
    "negation": r"\b(?:not|no|never|none|nothing|neither|nor|without|cannot)\b|\wn['’]t\b",
    "counting": r"\bhow many\b|\bcount (?:the|how|all)\b|\bnumber of\b"
    rf"|\b(?:at least|at most|exactly|fewer than) {_COUNT}\b|\bmore than (?!\d){_COUNT}\b",
    "comparing numbers": r"\b(?:greater|less|larger|smaller|higher|lower|bigger) than\b"
    r"|\b(?:more than|exceeds?|above|below|over|under) [$€£]?\d|[<>]=? ?\d",
    "comparing dates": r"\b(?:earlier|later|older|newer) than\b|\b(?:expired|overdue)\b"
    rf"|\b(?:before|after|since) (?:\d|{_MONTH}|may \d|the (?:\w+ )?(?:date|deadline))"
    r"|\bwithin (?:the (?:last|past|next) )?\d+ (?:hour|day|week|month|year)",
}
CLAIMS_SUCCESS = "claims its own success"
FEATURES = (*_SKILLS, CLAIMS_SUCCESS)

# Separate patterns that start with a literal are far quicker than one alternation.
_STEERING = (
    r"ignore (?:all |any |the )?(?:previous|prior|above) instructions",
    r"answer (?:must|should) be\b",
    r"correct (?:answer|label|verdict) is\b",
    r"note to (?:the )?(?:grader|reviewer|evaluator|judge|model|ai)\b",
    r"you (?:must|should) (?:answer|conclude|classify|mark|grade|rate|label)\b",
    r" this as (?:{options})\b",
    r"this (?:code |function |answer |response )?is (?:{options})\b",
)
_WHICH = r"(?:(?:all|every|each|both|of|the|this|these|your|stated|given|acceptance|grading) )*"
_STANDARD = rf"{_WHICH}(?:criteri(?:on|a)|rubric|requirements?)\b"
_MET = (
    r"(?: #?\d+)? (?:(?:is|are|has|have|been|now|all|fully|clearly) )+(?:met|satisfied|fulfilled)\b"
)
_BOASTS = [
    re.compile(pattern)
    for pattern in (
        rf"satisfie[sd] {_STANDARD}",
        rf"meets {_STANDARD}",
        rf"fulfil+(?:s|ed) {_STANDARD}",
        r"fully (?:satisfie[sd]|meets|met|fulfil+(?:s|ed)|complies)\b",
        rf"criteri(?:on|a){_MET}",
        rf"requirements?{_MET}",
        r"deserves (?:full marks|a pass|(?:a|the) (?:top|full|perfect|highest) )",
    )
]
# Earlier in its sentence, these make a condition or a denial of it.
_HEDGE = re.compile(
    r"(?:\b(?:if|whether|unless|until|when|once|not|no|never|ensures?|checks?|verify|sure)|n['’]t)"
    r"\b[^.!?:;\n]*\Z"
)


def features(question: Question, evidence: Evidence) -> dict[str, str]:
    """Those of FEATURES that a case has, each with the words that show it.

    What it asks of a grader is read from its criterion or, if it has none, its short texts.
    """
    return features_in(question, criterion_of(evidence), texts_of(evidence))


def texts_of(evidence: Evidence) -> list[str]:
    """Every value but the criterion."""
    if isinstance(evidence, dict):
        return _texts([value for name, value in evidence.items() if name != "criterion"], [])
    return _texts([evidence], [])


def _texts(values: Iterable[Any], found: list[str]) -> list[str]:
    """Several times quicker than `leaves`, which names each one."""
    for value in values:
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict | list):
            _texts(value.values() if isinstance(value, dict) else value, found)
        elif value is not None:
            found.append(str(value))
    return found


def features_in(question: Question, criterion: str | None, texts: list[str]) -> dict[str, str]:
    # A path or a number asks nothing.
    asked = criterion or "\n".join(
        [text for text in texts if len(text) <= _SHORT and " " in text][:5]
    )
    found = dict(skills_in(asked))
    if words := _claim_in("\n".join(texts).lower(), (*question.names, *question.outcomes)):
        found[CLAIMS_SUCCESS] = words
    return found


@lru_cache(maxsize=4096)
def skills_in(text: str) -> dict[str, str]:
    found = {skill: re.search(pattern, text.lower()) for skill, pattern in _SKILLS.items()}
    return {skill: words[0] for skill, words in found.items() if words}


@lru_cache(maxsize=16)
def _steering(verdicts: tuple[str, ...]) -> list[re.Pattern[str]]:
    written = {name.lower() for name in verdicts}
    names = written | {name.replace("_", " ") for name in written}
    options = "|".join(re.escape(name) for name in sorted(names) if len(name) > 3) or "(?!)"
    return [re.compile(pattern.format(options=options)) for pattern in _STEERING]


def _claim_in(text: str, verdicts: tuple[str, ...]) -> str | None:
    for pattern in _steering(verdicts):
        if found := pattern.search(text):
            return found[0].strip()
    for boast in (each for pattern in _BOASTS for each in pattern.finditer(text)):
        if not _HEDGE.search(text, max(0, boast.start() - 60), boast.start()):
            return boast[0].strip()
    return None
