"""Works out the question: its type, its options, and what probabilities and scores stand for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from statistics import median
from typing import Any

from sitegen.errors import SitegenError, quote
from sitegen.importers.common import find_option, listed, meaning, names_a_class, natural, unwrapped
from sitegen.importers.doubts import unreadable
from sitegen.importers.entries import Entries
from sitegen.importers.request import Request, flag
from sitegen.study.options import fold_option, is_no_then_yes
from sitegen.study.settings import Question
from sitegen.study.size_limits import MAX_OPTIONS
from sitegen.tables.cells import VERDICTS

_INTEGER = re.compile(r"-?[0-9]{1,9}")
_DECIMAL, _WHOLE = re.compile(r"-?\d*[.,]?\d+"), re.compile(r"-?\d+([.,]0+)?$")
_MOST_LEVELS = 10
_ENOUGH_ANSWERS = 3


def infer_question(entries: Entries) -> dict[str, Any]:
    """The [question] table."""
    source, request = entries.source, entries.request
    known: dict[str, Any] = source.settings.get("question", {})
    wording = {"instructions": request.instructions or known.get("instructions")}
    if known and not any([request.type, request.options, request.maps, *request.roles.values()]):
        return known | wording
    answers = [entry.values["answer"] for entry in entries.answers if entry.values["answer"]]
    names, first = _options(entries, answers), None
    # Other tools mean other things by `score`, so beside an answer it counts only if it is named.
    named = any(key.endswith("score") and given for key, given in request.columns.items())
    scored = entries.having("score") and (named or not answers)
    type_ = request.type or ("score" if scored else "choice")
    if type_ == "noul" or entries.having("probability"):
        type_, names = "noul", _yes_then_no(entries, names)
    elif type_ == "score":
        names = list(request.options) or _levels(names, answers)
        first = _scores_from(entries, names)
    elif not request.type and 2 < len(names) <= _MOST_LEVELS and _whole_numbers(names):
        source.notes.append("If the options are ordered levels, import with --type score.")
    if type_ != "score" and entries.having("score"):
        source.notes.append("Left out score, which needs --type score.")
    return {"type": type_, "scores_from": first, **wording, **_with_roles(names, request)}


def require_same_question(entries: Entries, question: Question) -> None:
    """With --add the study's question stands, so the flags and the numbers must agree with it."""
    request, names = entries.request, question.names
    same = request.type in (None, question.type)
    dated = all(entry.values["run"] and not entry.values["variant"] for entry in entries.answers)
    same &= dated or request.instructions in (None, question.instructions)
    for role, given in request.roles.items():
        outcomes = {question.outcome_of.get(find_option(text, names) or "") for text in given}
        same &= outcomes <= {getattr(question, role)} - {None}
    told = [find_option(text, names) for text in request.options]
    same &= None not in told and not (question.type == "noul" and told[:1] == names[1:])
    entries.request = replace(request, type=question.type, options=names)
    if entries.having("probability"):
        _yes_then_no(entries, names)
    if question.type == "score":
        same &= _scores_from(entries, names) in (None, question.first_score)
    if not same:
        raise SitegenError(
            "--add keeps the study's question, and these flags or scores would change it. Leave "
            "the flags out, or edit study.toml and run `sitegen freeze` first. For reworded "
            "instructions, add --run today."
        )


def _options(entries: Entries, answers: list[str]) -> list[str]:
    """Those that the flags and the files declare, and then the labels."""
    source, request = entries.source, entries.request
    found = labels = [label for id_ in entries.cases for label in entries.labels_of(id_)]
    # Each word's commonest spelling among the labels, or else among the answers.
    seen: dict[str, str] = {}
    for text, _ in [*Counter(labels).most_common(), *Counter(answers).most_common()]:
        seen.setdefault(fold_option(unwrapped(text)), unwrapped(text))
    offered = [request.maps.get(name, name) for name in source.options]
    listed_first = [*request.options, *offered, *_distribution_names(entries, seen)]
    declared = list(dict.fromkeys(filter(str.strip, listed_first)))
    numbers = {text for text in map(fold_option, set(labels)) if _DECIMAL.fullmatch(text)}
    between = sorted(n for n in numbers - set(map(fold_option, declared)) if not _WHOLE.match(n))
    if between and len(between) < len(numbers) and not request.type:
        raise SitegenError(
            f"Labels such as {listed(between, 3)} may be averages of people who disagreed. For "
            f"each, add {flag('map', f'{between[0]}=')} if it is no label, or "
            f"{flag('option', between[0])} if it is a class."
        )
    roles = [name for name in chain(*request.roles.values()) if fold_option(name) in seen]
    names = declared if source.exact else _names(declared, labels + roles)
    if merged := sorted(set(map(fold_option, set(labels))) - set(map(fold_option, names))):
        source.notes.append(f"Read the labels {listed(merged)} as other words for {listed(names)}.")
    if len(names) < 2 or not (labels or len(declared) > 1):
        # With one label or none, only the answers can show what else could be said.
        found = [unwrapped(text) for text in answers if names_a_class(text)]
        names = _names(names, found)
    if len(names) > MAX_OPTIONS or (not (declared or request.type) and _is_free_form(found)):
        fault = (
            f"These look like free-form answers, such as {listed(found, 3)}, and a study needs "
            f"2 to {MAX_OPTIONS} fixed options. If these are the options, add --type choice."
        )
        raise unreadable(fault, entries.plan)
    if len(names) < 2:
        fault = "There are fewer than two options. Name each with --option."
        raise unreadable(fault if labels or answers else "No labels were found.", entries.plan)
    return names


def _whole_numbers(names: Sequence[str]) -> bool:
    return all(map(_INTEGER.fullmatch, names))


def _distribution_names(entries: Entries, seen: dict[str, str]) -> Iterator[str]:
    """The names in each distribution, which `p_value` beside `p_spam` and `p_ham` is not.

    A heading's letter case says little, so `p_fail` names `FAIL` if that is how it is `seen`.
    """
    saved = (row["probabilities"] for row in entries.having("probabilities"))
    for chances in {tuple(each): each for each in saved}.values():
        known = [name for name in chances if fold_option(name) in seen]
        names = chances if known and abs(sum(chances.values()) - 1) <= 0.02 else known
        exact = entries.source.exact or len(set(map(fold_option, names))) < len(names)
        for name in names:
            usual = seen.get(fold_option(name), name)
            yield usual if usual.casefold() == name.casefold() and not exact else name


def _names(declared: list[str], found: list[str]) -> list[str]:
    """The declared options, then each other one under its commonest spelling."""
    spellings = Counter(text.strip() for text in found)
    binary = set(map(meaning, (*declared, *spellings))) <= {"yes", "no"}
    key_of = meaning if binary else fold_option
    others: dict[str, str] = {}
    for text in sorted(spellings, key=lambda text: (-spellings[text], text.swapcase())):
        plain = (folded := fold_option(text)) in ("true", "false") or _INTEGER.fullmatch(folded)
        others.setdefault(key_of(text), folded if plain else text)
    # In reverse, yes comes before no.
    keys = sorted(others.keys() - map(key_of, declared), key=natural, reverse=binary)
    return declared + [others[key] for key in keys]


def _is_free_form(texts: list[str]) -> bool:
    distinct = len(set(map(fold_option, set(texts))))
    share = distinct / max(len(texts), 1)
    sentences = sum(len(text) > 100 for text in texts) > len(texts) / 2
    return sentences or (distinct >= 6 and share > 0.85) or (distinct > 20 and share > 0.5)


def _levels(names: list[str], answers: list[str]) -> list[str]:
    if not _whole_numbers(names):
        raise SitegenError(f"Give each of the levels {listed(names)} with --option, lowest first.")
    given, low, high = set(map(fold_option, answers)), min(map(int, names)), max(map(int, names))
    # The scale may reach beyond the labels, but a stray 99 is no level.
    while str(low - 1) in given:
        low -= 1
    while str(high + 1) in given:
        high += 1
    levels = range(low, high + 1) if high - low < _MOST_LEVELS else sorted(map(int, names))
    return list(map(str, levels))


def _with_roles(names: list[str], request: Request) -> dict[str, Any]:
    """The options and their roles. Several in one role become one outcome."""
    options, free = {name: {"name": name} for name in names}, list(names)
    table: dict[str, Any] = {"options": list(options.values())}
    for role, given in request.roles.items():
        found = {text: find_option(text, names) or "" for text in given}
        for text in (text for text in found if found[text] not in free):
            raise SitegenError(
                f"--{role} is {quote(text)}, which is none of the options that have no role yet: "
                f"{listed(free)}. Use one of them, or add it with --option."
            )
        if members := list(dict.fromkeys(found.values())):
            free = [name for name in free if name not in members]
            table[role] = " or ".join(members) if len(members) <= 3 else f"any {role} option"
            for name in members if len(members) > 1 else ():
                options[name]["outcome"] = table[role]
    return table


def _yes_then_no(entries: Entries, names: list[str]) -> list[str]:
    """The two options, with first the one that `probability` stands for."""
    request, rows = entries.request, entries.having("probability")
    columns = entries.plan.columns("probability")
    what = listed(columns or ["probability"])
    sure = flag("column", f"confidence={(columns or ['NAME'])[0]}")
    sure = f"If it says how sure each answer is, read it with {sure} --column probability=."
    if len(names) != 2 or request.type not in (None, "noul"):
        raise SitegenError(
            f"{what} would be dropped: one probability needs a noul, which has two options, and "
            f"here they are {listed(names)}. {sure} To leave it out, add only the second."
        )
    fitting = names
    for id_ in () if entries.source.exact else {row["evaluator"] for row in rows}:
        own = [(row["answer"], row["probability"]) for row in rows if row["evaluator"] == id_]
        fitting = [name for name in _readings(own, names) if name in fitting]
    plain = {meaning(name): name for name in names if fold_option(name) not in VERDICTS}
    yes = names[0] if request.options else plain["yes"] if plain.keys() == {"yes", "no"} else None
    if yes not in fitting:
        doubt = f"As the probability of {quote(yes)}, {what} contradicts the answers. " * bool(yes)
        flags = " or ".join(flag("option", name) for name in fitting)
        remedy = f"The saved answers fit only {flags}." if len(fitting) == 1 else f"Add {flags}."
        raise SitegenError(
            f"{doubt}Which of {listed(names)} is {what} the probability of? "
            f"{remedy if fitting else 'The saved answers fit neither.'}\n{sure}"
        )
    [no] = set(names) - {yes}
    if is_no_then_yes([yes, no]):
        raise SitegenError(
            f"A study needs the probability of {quote(no)}, not of {quote(yes)}. Subtract each "
            f"from 1 in {what}, and import with --option {no}."
        )
    entries.source.notes += [f"Read {what} as the probability of {quote(yes)}."] if rows else []
    return [yes, no]


def _readings(pairs: list[tuple[str, float]], names: list[str]) -> list[str]:
    """The options whose probabilities these may be, given the option that goes with each."""
    find = cache(lambda text: find_option(text, names))
    of = {name: [value for text, value in pairs if find(text) == name] for name in names}
    return [yes for yes, no in (names, names[::-1]) if not _contradicts(of[yes], of[no])]


def _contradicts(high: list[float], low: list[float]) -> bool:
    """Do most values, or most of either option's, lie on the wrong side of every threshold?"""
    if high and low and max(low) < min(high):
        return False
    wrong = [(sum(p < 0.5 for p in high), len(high)), (sum(p > 0.5 for p in low), len(low))]
    overall = 2 * sum(count for count, _ in wrong) > len(high) + len(low)
    return overall or any(2 * count > total >= _ENOUGH_ANSWERS for count, total in wrong)


def _scores_from(entries: Entries, names: list[str]) -> int | None:
    """The score of the lowest level: as told, as the answers show, or as the levels are named."""
    rows = entries.having("score")
    if not rows or entries.request.scores_from is not None:
        return entries.request.scores_from
    find = cache(lambda text: find_option(text, names))
    gaps = [row["score"] - names.index(name) for row in rows if (name := find(row["answer"]))]
    low, high = min(row["score"] for row in rows), max(row["score"] for row in rows)
    named = [first for first in (0, 1) if names == [str(first + n) for n in range(len(names))]]
    shown = [first for first in (0, 1) if gaps and abs(median(gaps) - first) < 0.25]
    fitting = [first for first in (0, 1) if first <= low and high <= first + len(names) - 1]
    numbered = all(name.lstrip("-").isdecimal() for name in names)
    if len(firsts := shown or named or ([] if numbered else fitting)) != 1:
        raise SitegenError(
            f"Scores run from {low:g} to {high:g}, for {listed(names, 10)}. Say whether "
            f"{quote(names[0])} scores 0 or 1, with --scores-from. If the scale has more levels, "
            "give each with --option."
        )
    entries.source.notes.append(f"Read scores as counting from {firsts[0]} for {quote(names[0])}.")
    return firsts[0]
