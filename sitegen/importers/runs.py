"""The run and the variant of each answer: a run's own words, and exchanges turned back."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import sqrt

from sitegen.errors import Problem, SitegenError, StudyError, quote
from sitegen.importers.common import find_option, grouped, listed
from sitegen.importers.entries import Entries
from sitegen.importers.request import flag
from sitegen.study.evidence import criterion_of
from sitegen.study.model import Answer, Study
from sitegen.study.runs import RunNote, Wording, run_named
from sitegen.study.variants import turned_back
from sitegen.tables.cells import BadValue
from sitegen.tables.read import Row

_TIME = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[T ]\d\d:\d\d[-+:.\dZ]*$")


def name_runs(entries: Entries) -> None:
    request, old, named = entries.request, entries.plan.old, cache(run_named)
    for field in ("run", "variant"):
        if getattr(request, field) and request.columns.get(field):
            raise SitegenError(f"Give --{field} or --column {field}=NAME, not both.")
    for layout, line, _, answer in entries.answers:
        try:
            answer["run"] = named(_TIME.sub("", answer["run"])) if answer["run"] else None
        except BadValue as bad:
            if request.run:
                raise SitegenError(f"--{bad.message}: {bad.remedy}.") from None
            raise StudyError(Problem(layout.name, line, bad.message, bad.remedy)) from None
        if old and not answer["run"] and (latest := old.latest_run(answer["evaluator"])):
            if not answer["variant"]:  # undated answers would be hidden behind every run
                raise SitegenError(
                    f"The study's {quote(answer['evaluator'])} has dated runs. Add --run today "
                    f"for a new one, or {flag('run', latest)} for the latest."
                )
            answer["run"] = latest


def run_notes(entries: Entries, study: Study) -> Iterator[RunNote]:
    """One for each dated run, with the words in which it differs from the study."""
    old, told = entries.plan.old, entries.request.instructions
    usual = study.case_of | (old.case_of if old else {})
    plain = (e.values for e in entries.answers if e.values["run"] and not e.values["variant"])
    by_date = sorted(plain, key=lambda answer: answer["run"][:10])
    for (id_, run), answers in grouped(by_date, lambda a: (a["evaluator"], a["run"])).items():
        note = old.note_of(id_, run) if old else RunNote(id_, run)
        saved = old.run_of(id_, run) if old else None
        words, criteria = note.wording.instructions, dict(note.wording.criteria)
        if told and told != (words or study.question.instructions):
            if saved:
                raise SitegenError(f"The run {quote(run)} has other instructions. Name a new run.")
            words = told
        asked = {
            answer.case: criteria.get(answer.case) or criterion_of(usual[answer.case].evidence)
            for answer in (saved.answers if saved else ())
        }
        for answer in answers:
            case = answer["case"]
            own = answer.get("criterion") or criterion_of(study.case_of[case].evidence)
            if own and (asked.setdefault(case, own) or "").strip() != own.strip():
                raise SitegenError(
                    f"Case {quote(case)} has two criteria in the run {quote(run)}. Name a new "
                    "run or, if they are two cases, add the criterion's column to the id."
                )
            if own and own.strip() != (criterion_of(usual[case].evidence) or "").strip():
                criteria[case] = own
        if wording := Wording(words, criteria):
            changed = ["the instructions"] * bool(words) + ["some criteria"] * bool(criteria)
            entries.source.notes.append(f"The run {quote(run)} rewords {' and '.join(changed)}.")
        yield replace(note, wording=wording)


def variants(entries: Entries, study: Study) -> list[Row]:
    """The [[variants]] tables, for the variants in these files."""
    request, old, options = entries.request, entries.plan.old, study.question.names
    names = list(dict.fromkeys(filter(None, (e.values["variant"] for e in entries.answers))))
    pair = None
    if (text := request.exchange) is not None:
        sides = ((text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == "=")
        found = ([find_option(side, options) for side in each] for each in sides)
        if not (pair := next((each for each in found if len(set(each) - {None}) == 2), None)):
            raise SitegenError(f"--exchange needs two of {listed(options)}, as FIRST=SECOND.")
        if len(names) != 1:
            raise SitegenError(
                "--exchange describes one variant. Name it with --variant NAME or, if a column "
                "names several, import each apart with --where."
            )
    elif request.as_shown:
        raise SitegenError("--as-shown needs --exchange FIRST=SECOND, the options to turn back.")
    for name in names:
        if old and name in old.variants and (known := old.variants[name].options) != pair:
            raise SitegenError(
                f"The study's variant {quote(name)} is an exchange. Add "
                f"{flag('exchange', '='.join(known))}, and --as-shown if the answers name the "
                "position shown."
                if known
                else f"The study's variant {quote(name)} is no exchange. Use another name."
            )
    return [{"name": name, "options": pair} for name in names]


def with_variants_checked(entries: Entries, study: Study) -> Study:
    """Each variant has plain answers to be compared with, and an exchange is turned back."""
    request, old = entries.request, entries.plan.old
    altered = [answer for answer in study.saved if answer.variant]
    if not altered:
        return study
    plain = [answer for answer in (*(old.saved if old else ()), *study.saved) if not answer.variant]
    runs, cases = grouped(plain, lambda a: (a.evaluator, a.run)), {a.case for a in plain}
    served = {whose: {a.model for a in own if a.model} for whose, own in runs.items()}
    for answer in altered:
        models = served.get((answer.evaluator, answer.run))
        if models and answer.model and answer.model not in models:
            raise SitegenError(
                f"The variant {quote(answer.variant)} was answered by {quote(answer.model)}, and "
                f"the cases themselves by {listed(sorted(models))}"
                f"{f' in the run {quote(answer.run)}' if answer.run else ''}. A change of version "
                "would look like the variant's doing. Name a run of the same version with --run."
            )
        if models is None:
            raise SitegenError(
                f"{quote(answer.evaluator)} has no answers to the cases themselves"
                f"{f' in the run {quote(answer.run)}' if answer.run else ''}, so its variant "
                f"{quote(answer.variant)} has nothing to be compared with. Import those first, "
                "then the variant with --add and the same --evaluator. If a column calls them "
                "something such as 'original', add --map original=."
            )
        if answer.case not in cases and not (old and answer.case in old.case_of):
            fault = f"case {quote(answer.case)} appears only as a variant"
            raise StudyError(answer.problem(fault, "give a variant the id of the case it alters"))
    if not (pair := study.variants[altered[0].variant or ""].options):
        return study
    if request.as_shown:
        if any(answer.score is not None for answer in altered):
            raise SitegenError("A score cannot be turned back. Leave it out with --column score=.")
        altered = [turned_back(answer, pair, study.question) for answer in altered]
    labels = {case.id: case.expected for case in (*study.cases, *(old.cases if old else ()))}
    for whose, own in grouped(altered, lambda a: (a.evaluator, a.run)).items():
        before = {answer.case: answer.answer for answer in runs[whose]}
        right = {case: said for case, said in before.items() if said == labels[case]}
        sound = 2 * len(right) > sum(labels[case] in pair for case in before)
        if _reverses(own, before, pair) or (sound and _reverses(own, labels, pair)):
            raise SitegenError(
                f"Read this way, {quote(whose[0])} mostly picks the wrong one of {listed(pair)} "
                "once they are exchanged, whichever comes first. "
                + (
                    "Its answers seem to be turned back already, so leave out --as-shown."
                    if request.as_shown
                    else "Its answers seem to name the position shown, so add --as-shown."
                )
            )
    return study.with_answers([answer for answer in study.saved if not answer.variant] + altered)


def _reverses(answers: list[Answer], usual: dict[str, str | None], pair: list[str]) -> bool:
    """Beyond chance, and in both directions. A liking for one position reverses only one."""
    said = {answer.case: answer.answer for answer in answers if answer.answer in pair}
    sides = [
        [said[case] == option for case in said if usual.get(case) == option] for option in pair
    ]
    if not all(2 * sum(same) < len(same) for same in sides):
        return False
    same, total = sum(map(sum, sides)), sum(map(len, sides))
    # About one chance in a hundred for an evaluator that tosses a coin.
    return total - 2 * same > 2.4 * sqrt(total)
