"""Whose each answer is, and in which pass. Stops if rows that would be pooled are different."""

import re
import unicodedata
from collections import Counter
from operator import itemgetter
from typing import Any

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.columns import Layout, tag_name
from sitegen.importers.common import grouped, listed, meaning
from sitegen.importers.entries import Entries, Entry
from sitegen.importers.request import Request, Stop
from sitegen.importers.suggest import EVALUATOR
from sitegen.redaction import public_name
from sitegen.study.model import Study
from sitegen.study.size_limits import MAX_EVALUATORS
from sitegen.tables.cells import caseless, fold, text_of

_SUFFIX = re.compile(r"\.\w+(\.gz)?$", re.I)
# Names only choose between stopping and going on, or which flag to suggest.
_PASS = re.compile(r"(repeat|repetition|epoch|trial|attempt|(^|[._])(run|rep|seed))(_id)?$")
_MOMENT = re.compile(r"\d+[-/.]\d+[-/.]\d|\d+:\d\d|\d{10}")
_ENOUGH_CASES = 200
_WHOSE = itemgetter("evaluator", "case", "labeller")


def name_evaluators(entries: Entries) -> list[dict[str, Any]]:
    """Gives each answer its evaluator's id, and returns each one's table for study.toml."""
    source, request, run = entries.source, entries.request, entries.request.evaluator
    names = _saved_names(entries)
    ids = {name: public_name(name) for name in dict.fromkeys(names)}
    if run:
        ids = {name: f"{ids[name]} ({run})" if len(ids.keys() - {run}) > 1 else run for name in ids}
    for twins in grouped(ids, lambda n: ids[n] if source.exact else caseless(ids[n])).values():
        if len(twins) > 1 and (id_ := ids[twins[1]]) != run:
            raise SitegenError(f"{listed(twins)} would share a name, {quote(id_)}. Rename one.")
    for entry, name in zip(entries.answers, names, strict=True):
        entry.values["evaluator"] = ids[name]
    if request.graders and not source.graders:  # the graders are the evaluators already
        if unknown := set(request.graders) - ids.keys():
            raise SitegenError(f"--grader is {listed(unknown)}. Use any of {listed(ids)}.")
        ids = {name: ids[name] for name in request.graders}
        entries.answers = [e for e in entries.answers if e.values["evaluator"] in ids.values()]
    if len(ids) > MAX_EVALUATORS:
        raise SitegenError(f"The limit is {MAX_EVALUATORS} evaluators. Here: {listed(ids, 3)}.")
    known, renamed = source.evaluators, {"name": None} if run else {}
    order = {ids[name]: known.get(name, {}) for name in [*known, *sorted(ids)] if name in ids}
    return [{"id": id_, **table, **renamed} for id_, table in order.items()]


def _saved_names(entries: Entries) -> list[str]:
    """Each answer's: by a column, else --evaluator, else a lone file's `model`, else the file."""
    request, alone = entries.request, len(entries.source.tables) == 1
    names = [entry.values["evaluator"] for entry in entries.answers]
    if alone and not (any(names) or request.evaluator or "evaluator" in request.columns):
        names = [text_of(entry.values.get("model")).strip() for entry in entries.answers]
    names = [unicodedata.normalize("NFC", name) for name in names]
    # One spelling for those that differ in letter case: the study's, or else the commonest.
    known = entries.plan.old.evaluators if entries.plan.old else {}
    usual = {caseless(n): n for n in [*reversed(dict(Counter(names).most_common())), *known]}
    spelt = {n: n if n in known or entries.source.exact else usual[caseless(n)] for n in set(names)}
    given, first, found = sorted(set(spelt.values()) - {""}), dict[Any, str](), []
    for (layout, line, _, answer), name in zip(entries.answers, names, strict=True):
        slot = spelt[name], answer["case"], answer["labeller"], text_of(answer.get("pass")).strip()
        if (other := first.setdefault(slot, name)) != name:
            fault = f"{quote(other)} and {quote(name)} both answered case {quote(answer['case'])}"
            remedy = "spell them alike if they are one evaluator, or else rename one"
            fault += " in one pass, and their names differ only in letter case"
            raise StudyError(Problem(layout.name, line, fault, remedy))
        others = given if not name and (alone or layout.columns["evaluator"]) else []
        if len(others) > 1:
            fault, remedy = "this row names no evaluator", f"fill in one of {listed(others)}"
            raise StudyError(Problem(layout.name, line, fault, remedy))
        unnamed = others[0] if others else request.evaluator or _SUFFIX.sub("", layout.name)
        found.append(spelt[name] or unnamed)
    return found


def switch_settings(study: Study, request: Request) -> dict[str, str] | None:
    """The [switch] table: the study's own, with whatever the flags change."""
    evaluators, usual = study.evaluators, study.settings.switch
    switch = {}
    for role in ("candidate", "incumbent"):
        if text := getattr(request, role):
            alike = [k for k, e in evaluators.items() if fold(text) in (fold(k), fold(e.title))]
            if text not in evaluators and len(alike) != 1:
                raise SitegenError(f"--{role} is {quote(text)}. Use one of {listed(evaluators)}.")
            switch[role] = text if text in evaluators else alike[0]
    others = [id_ for id_ in evaluators if id_ not in switch.values()]
    for role in ("candidate", "incumbent"):
        if usual or (switch and len(others) == 1):
            switch.setdefault(role, others[0] if len(others) == 1 else getattr(usual, role))
    if (switch or request.by) and len(set(switch.values())) != 2:
        raise SitegenError(f"Give two of {listed(evaluators)} as --candidate and --incumbent.")
    if request.by:
        tags = sorted({tag for case in study.cases for tag in case.tags})
        alike = [tag for tag in tags if fold(tag) == fold(tag_name(request.by))]
        if not alike:
            raise SitegenError(f"--by is {quote(request.by)}, and no case has one value for it.")
        switch["by"] = request.by if request.by in tags else alike[0]
    return switch or None


def number_passes(entries: Entries) -> None:
    """Where no column numbers them, an evaluator's repeats of a case are its passes.

    An answer that stands beside each of several labellers' labels is no repeat.
    """
    groups = grouped(entries.answers, lambda entry: _WHOSE(entry.values)).values()
    if not entries.source.exact:
        _require_pass_numbers([[entry.values.get("pass") for entry in group] for group in groups])
    if not entries.source.exact and entries.request.columns.get("evaluator") not in ([], ()):
        repeats = [group for group in groups if len(group) > 1]
        for layout in entries.plan.layouts:
            _require_told_apart(entries, layout, repeats[:: 1 + len(repeats) // _ENOUGH_CASES])
    further = 0
    for group in groups:
        for number, entry in enumerate((each for each in group if "pass" not in each.values), 1):
            entry.values["pass"] = number
            further += number > 1
    if further:
        note = f"Read {plural(further, 'repeated row')} as further passes, numbered in file order."
        entries.source.notes.append(note)


def _require_pass_numbers(by_case: list[list[Any]]) -> None:
    """Elsewhere, a column called `pass` often says whether the answer was right."""
    values = {text_of(each).strip() for passes in by_case for each in passes} - {""}
    both = sum(len(passes) == 2 and passes[0] != passes[1] for passes in by_case)
    doubtful = any(map(str.isalpha, values)) or (len(values) > 1 and 2 * both < len(by_case))
    if doubtful and set(map(meaning, values)) <= {"yes", "no"}:
        raise Stop(
            f"The passes are {listed(sorted(values))}, which seems to say which answers were "
            "right. Here a pass is one of an evaluator's repeats, so read nothing into it.",
            columns={"pass": []},
        )


def _require_told_apart(entries: Entries, layout: Layout, repeats: list[list[Entry]]) -> None:
    """Stops if a column that was not read divides the rows that would be one pass's repeats."""
    own = (entry for group in repeats for entry in group if entry.layout is layout)
    alike = grouped(own, lambda entry: (_WHOSE(entry.values), text_of(entry.values.get("pass"))))
    groups, columns = [group for group in alike.values() if len(group) > 1], layout.columns
    # Where a column names the evaluator, `model` is the version that it was served.
    named = columns["evaluator"] or len(layout.answers) > 1
    spare = [*entries.plan.spare(layout), *columns["tags"], *([] if named else columns["model"])]
    found = {name: values for name in spare if (values := _dividing(layout, name, groups))}
    others = [n for n in found if not (_PASS.search(fold(n)) or all(map(str.isdecimal, found[n])))]
    # Once evaluators are told apart, a mere counter pools nothing.
    if others or (found and not named and not columns["pass"]):
        field = "evaluator" if others else "pass"
        name = max(others or found, key=lambda name: bool(EVALUATOR.search(fold(name))))
        raise Stop(
            f"Cases repeat in {layout.name}, and {quote(name)} tells their rows apart: "
            f"{listed(found[name], 3)}. Say with --column whether it is the evaluator, the pass "
            "or the labeller. If it means nothing, add --column evaluator=.",
            columns={field: [*columns[field], name]},
        )


def _dividing(layout: Layout, name: str, groups: list[list[Entry]]) -> list[str]:
    """The column's values, if the same few divide up case after case, and are not times."""
    held = ([text_of(layout.get(e.row, name)).strip() for e in group] for group in groups)
    shapes = Counter(tuple(sorted(texts)) for texts in held)
    values = sorted({value for shape in shapes for value in shape} - {""})
    mixed = max((n for shape, n in shapes.items() if len(set(shape) - {""}) > 1), default=0)
    few = len(values) <= min(MAX_EVALUATORS, sum(map(len, groups)) / 2)
    named = EVALUATOR.search(fold(name)) or _PASS.search(fold(name))
    likely = few and mixed and (named or mixed >= 0.75 * len(groups))
    return values if likely and not all(map(_MOMENT.match, values)) else []
