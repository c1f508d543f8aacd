"""Whose each answer is. Names that differ never merge."""

import re
import unicodedata
from collections import Counter
from functools import cache
from operator import itemgetter
from typing import Any

from sitegen.errors import Problem, SitegenError, StudyError, quote
from sitegen.importers.columns import tag_name
from sitegen.importers.common import grouped, listed, marked, public_names, unwrapped
from sitegen.importers.entries import Entries
from sitegen.importers.request import Request, Stop
from sitegen.study.model import Study
from sitegen.study.size_limits import MAX_EVALUATORS
from sitegen.tables.cells import caseless, fold, text_of

_SUFFIX = re.compile(r"\.\w+(\.gz)?$", re.I)
_ASKED = itemgetter("case", "labeller", "run", "variant")


def name_evaluators(entries: Entries) -> list[dict[str, Any]]:
    """Gives each answer its evaluator's id, and returns each one's table for study.toml."""
    source, request, run = entries.source, entries.request, entries.request.evaluator
    names = _saved_names(entries)
    ids = public_names(names)
    if (old := entries.plan.old) and not run:
        ids = {name: _id_in(old, name, id_) for name, id_ in ids.items()}
    if run:
        ids = {name: f"{ids[name]} ({run})" if len(ids.keys() - {run}) > 1 else run for name in ids}
    for twins in grouped(ids, lambda n: ids[n] if source.exact else caseless(ids[n])).values():
        if len(twins) > 1 and (id_ := ids[twins[1]]) != run:
            raise SitegenError(f"{listed(twins)} would share a name, {quote(id_)}. Rename one.")
    version = cache(marked)
    for entry, name in zip(entries.answers, names, strict=True):
        entry.values["evaluator"] = ids[name]
        if model := entry.values.get("model"):
            entry.values["model"] = version(text_of(model).strip())
    if request.graders and not source.graders:  # the graders are the evaluators already
        if unknown := set(request.graders) - ids.keys():
            raise SitegenError(f"--grader is {listed(unknown)}. Use any of {listed(ids)}.")
        ids = {name: ids[name] for name in request.graders}
        entries.answers = [e for e in entries.answers if e.values["evaluator"] in ids.values()]
    if not (source.exact or run):
        _mind_stray_marks(entries)
    if len(ids) > MAX_EVALUATORS:
        raise Stop(
            f"The limit is {MAX_EVALUATORS} evaluators, and here are {listed(ids, 3)}. Name the "
            "evaluator with --evaluator NAME, or its column with --column evaluator=NAME."
        )
    known, renamed = source.evaluators, {"name": None} if run else {}
    order = {ids[name]: known.get(name, {}) for name in [*known, *sorted(ids)] if name in ids}
    return [{"id": id_, **table, **renamed} for id_, table in order.items()]


def _mind_stray_marks(entries: Entries) -> None:
    """`kite.` beside `kite` is a slip if they share no case, and may be one even if they do."""
    new = {(entry.values["evaluator"], entry.values["case"]) for entry in entries.answers}
    old = {(a.evaluator, a.case) for a in entries.plan.old.saved} if entries.plan.old else set()
    fresh, answered = {id_ for id_, _ in new} - {id_ for id_, _ in old}, new | old
    for twins in grouped(sorted(dict(answered)), lambda id_: unwrapped(caseless(id_))).values():
        if len(twins) == 1 or fresh.isdisjoint(twins):
            continue
        fact = f"The evaluators {listed(twins)} differ only in the marks around their names"
        cases = [case for id_, case in answered if id_ in twins]
        if len(cases) == len(set(cases)):
            raise SitegenError(
                f"{fact}, and share no case. Spell them alike if they are one, or else rename one."
            )
        entries.source.notes.append(f"{fact}. They stay apart; if they are one, spell them alike.")


def _id_in(old: Study, name: str, id_: str) -> str:
    """A name that was cut short joins the study's evaluator only if it is known to be the same."""
    if marked(name) in old.evaluators:
        return marked(name)
    if name != id_ and id_ in old.evaluators and old.evaluators[id_].model != marked(name):
        raise SitegenError(
            f"A path or address here ends in {quote(id_)}, the name of one of the study's "
            "evaluators. Give that name with --evaluator if they are the same, or else a new one."
        )
    return id_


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
        slot = spelt[name], *_ASKED(answer), text_of(answer.get("pass")).strip()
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
