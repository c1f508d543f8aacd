"""Does the evidence give the label away?"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from scipy.special import bdtrc

from sitegen.errors import Problem, quote
from sitegen.study.cells import fold
from sitegen.study.evidence import leaves
from sitegen.study.model import Case, Study

_WORD = re.compile(r"[^\W\d_]{3,}")
_CAMEL_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])")
_LABEL_FIELD = re.compile(r"expected|label|answer|target|truth|gold|verdict", re.I)


def leaks(study: Study) -> Iterator[Problem]:
    labelled = [case for case in study.cases if case.expected is not None]
    yield from _path_leaks(study, labelled)
    yield from _field_leaks(study, labelled)


def _path_tokens(case: Case) -> set[str]:
    if not isinstance(case.evidence, dict):
        return set()
    found = case.evidence.get("spans")
    holders = [case.evidence, *(found if isinstance(found, list) else [])]
    paths = " ".join({str(h.get("path") or "") for h in holders if isinstance(h, dict)})
    words = _WORD.findall(paths) + _CAMEL_PART.findall(paths)
    return {word.casefold() for word in words if len(word) >= 3}


def _path_leaks(study: Study, cases: list[Case]) -> Iterator[Problem]:
    outcome = {case.id: study.question.outcome_of[case.expected or ""] for case in cases}
    totals = Counter(outcome.values())
    holders: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        for token in _path_tokens(case):
            holders[token].append(case)
    repeated = {token: held for token, held in holders.items() if 3 <= len(held) < len(cases)}
    allowed = {token.casefold() for token in study.settings.audit.allow_path_tokens}
    for token, held in sorted(repeated.items()):
        top, count = Counter(outcome[case.id] for case in held).most_common(1)[0]
        if token in allowed or 10 * count < 9 * len(held):
            continue
        if bdtrc(count - 1, len(held), totals[top] / len(cases)) * len(repeated) <= 0.05:
            yield Problem(
                study.cases_file,
                held[0].line,
                f"paths leak the label: {count} of the {len(held)} cases with {quote(token)} "
                f"in a path are {quote(top)}",
                "number the paths and record again or, if the word is fair evidence, "
                "list it in [audit] allow_path_tokens",
            )


def _field_leaks(study: Study, cases: list[Case]) -> Iterator[Problem]:
    """A field that spells its case's label nearly every time that it appears."""
    spellings = {
        option.name: {fold(text) for text in (option.name, option.label, option.outcome) if text}
        for option in study.question.options
    }
    present: Counter[str] = Counter()
    matches: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        if not isinstance(case.evidence, dict):
            continue
        values: defaultdict[str, set[str]] = defaultdict(set)
        for name, value in leaves(case.evidence):
            values[name].add(str(value))
        present.update(values.keys())
        for name, held in values.items():
            # A list of all the choices holds the label too, and gives nothing away.
            text = held.pop()
            if not held and len(text) <= 200 and fold(text) in spellings[case.expected or ""]:
                matches[name].append(case)
    share = Counter(case.expected for case in cases)
    for name, hits in sorted(matches.items()):
        # A constant or a small number can match by luck; a field named like a label cannot.
        luck = sum(share[case.expected] for case in hits) / len(hits) / len(cases)
        unlikely = bdtrc(len(hits) - 1, present[name], luck) <= 0.05
        always = len(hits) == present[name]
        if (always or 100 * len(hits) >= 99 * present[name]) and (
            unlikely or (always and _LABEL_FIELD.search(name))
        ):
            yield Problem(
                study.cases_file,
                hits[0].line,
                f"evidence field {quote(name)} holds the expected label in {len(hits):,} of the "
                f"{present[name]:,} cases that have it",
                "remove the field from the evidence and record again",
            )
