"""Gathers the rows into cases and answers, and stops where two rows disagree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, groupby
from typing import Any, NamedTuple

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.columns import VERDICTS, Layout
from sitegen.importers.common import listed, meaning
from sitegen.importers.doubts import refusal
from sitegen.importers.plan import Plan
from sitegen.importers.request import Stop
from sitegen.importers.row_reader import RowReader, evidence_in, labeller_in
from sitegen.importers.source import LEFT_OUT, as_evidence
from sitegen.redaction import redact
from sitegen.study.evidence import criterion_of
from sitegen.study.model import digest
from sitegen.study.rows import object_in, read_id
from sitegen.study.size_limits import MAX_ID_LENGTH
from sitegen.tables.cells import BadValue, as_text, caseless, text_of
from sitegen.tables.layouts import Childless
from sitegen.tables.read import Row, Table

# As pandas writes a whole number, in an id or in one of its columns.
_POINT_ZERO = re.compile(r"(^-?[0-9]+| / -?[0-9]+)[.,]0(?=$| / )")
_FIGURE = re.compile(r"\d*[.,]\d+|[\d.,]+ ?%|\d+/\d+")
# What a row can say of its case, and how two rows' spellings of it are compared.
_FACTS: Row = {"tag": caseless} | dict.fromkeys(("evidence", "note", "group"), str.strip)


class Entry(NamedTuple):
    """An answer or a case, and the row in which it first appears."""

    layout: Layout
    line: int
    row: Row
    # An answer's fields. A case has its `id`, and each kind of _FACTS by name. A label's name is
    # its labeller's, or "" where one column has them all.
    values: Row


def as_tables(entries: Iterable[Entry]) -> Iterator[Table]:
    """Their values, as the rows of the tables that they came from."""
    for layout, own in groupby(entries, lambda entry: entry.layout):
        yield replace(layout.table, rows=[(entry.line, entry.values) for entry in own])


class Entries:
    """Every case by its id, and every answer."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.source, self.request = plan, plan.source, plan.request
        self.cases: dict[str, Entry] = {}
        self.answers: list[Entry] = []
        # Each row of a table of cases or labels, with its `case`, and its label as `answer`.
        self.described: list[Entry] = []
        # The row that gave each case's label, by labeller.
        self._labelled: dict[tuple[str, str], Entry] = {}
        self._reader, self._ids = RowReader(plan), _respelt_ids(plan)
        self.varying_tags: set[str] = set()
        self._missing: Counter[str] = Counter()
        problems, selected = list[Problem](), list[set[str]]()
        for layout in plan.layouts:
            places = Counter[tuple[str, str, str]]()  # each evaluator's rows are numbered apart
            held = set()
            for line, row in layout.rows:
                try:
                    named = layout.joined(row, layout.columns["evaluator"], as_text)
                    places[asked := (named, *self._reader.occasion(layout, row))] += 1
                    whose = self._read_case(layout, places[asked], line, row, *asked[1:])
                    self._read_answers(layout, line, row, whose, named)
                    held.add(whose["case"])
                except BadValue as bad:
                    problems.append(Problem(layout.name, line, bad.message, bad.remedy))
            selected += [held] * (layout in plan.narrowing)
        if problems:
            raise refusal(problems)
        self._keep(set(self.cases).intersection(*selected))
        self._drop_footers()
        self.source.notes += self._notes()

    def having(self, field: str) -> list[Row]:
        """The answers in which this field is known."""
        return [entry.values for entry in self.answers if entry.values.get(field) is not None]

    def labels_of(self, id_: str) -> list[str]:
        return list(self.cases[id_].values["label"].values())

    def evidence_of(self, id_: str) -> Any:
        if (old := self.plan.old) and id_ in old.case_of:
            return old.case_of[id_].evidence
        shown = self.cases[id_].values["evidence"]
        return as_evidence(shown) if "evidence" in shown else shown

    def _read_case(
        self, layout: Layout, place: int, line: int, row: Row, run: str, variant: str
    ) -> Row:
        """Notes what the row says of its case, and gives what all of the row's answers share."""
        evidence, id_ = evidence_in(layout, row, self.plan.split), str(place)
        if self.plan.key == "case":
            first, *more = columns = layout.columns["case"]
            saved = layout.joined(row, columns, as_text) if more else layout.get(row, first)
            if isinstance(saved, str) and len(saved) > MAX_ID_LENGTH:
                saved = digest(" ".join(saved.split()))[:12]
            id_ = self._ids.get(id_ := read_id(saved, "case", layout.table), id_)
        elif self.plan.key and (shown := as_evidence(evidence)):
            id_ = digest(text_of(shown).strip())[:12]
        case = self.cases.setdefault(id_, Entry(layout, line, row, defaultdict(dict, id=id_)))
        facts = [("evidence", *part) for part in evidence.items()]
        facts = [*self._reader.facts(layout, row), *facts]
        if variant:  # its evidence is altered, and an exchange may have turned its label too
            facts = [fact for fact in facts if fact[0] == "label" and not self.request.exchange]
        if layout.role:
            label = next((value for what, _, value in facts if what == "label"), "")
            self.described.append(Entry(layout, line, row, {"case": id_, "answer": label}))
        for what, name, value in facts:
            if what == "label":
                self._take_label(case, name, Entry(layout, line, row, {"label": value}))
                continue
            known = case.values[what].setdefault(name, value) if value not in (None, "") else value
            if known == value or _FACTS[what](str(known)) == _FACTS[what](str(value)):
                continue
            if (
                what == "evidence"
                and run
                and same_but_criterion(_part(name, known), _part(name, value))
            ):
                continue
            if what in ("tag", "note") and case.layout.role and not layout.role:
                continue  # --cases has the say
            if what != "tag":
                raise _disagreement(what, Entry(layout, line, row, {}), case)
            self.varying_tags.add(name)
        whose = {"case": id_, "run": run, "variant": variant or None}
        for part in evidence.items() if run else ():
            whose["criterion"] = whose.get("criterion") or criterion_of(_part(*part))
        return whose

    def _take_label(self, case: Entry, by: str, new: Entry) -> None:
        """One person has one label for a case: the only one that they gave, or the --latest."""
        if not new.values["label"]:
            return
        old = self._labelled.setdefault(key := (case.values["id"], by), new)
        column = self.request.latest
        times = [_moment(each, column) for each in (old, new)] if column and old is not new else []
        if len(set(times)) > 1:
            self._labelled[key] = new if times[1] > times[0] else old
        elif meaning(old.values["label"]) != meaning(new.values["label"]):
            raise _two_labels(self.plan, key, old, new)
        case.values["label"][by] = self._labelled[key].values["label"]

    def _read_answers(self, layout: Layout, line: int, row: Row, whose: Row, named: str) -> None:
        for owner, uses in layout.answers.items():
            answer = self._reader.answer(layout, uses, row)
            if (error := str(row.get("error"))).startswith(LEFT_OUT):
                self._missing[error.removeprefix(LEFT_OUT).strip()] += 1
            elif isinstance(row, Childless) and not _says_anything(answer):
                self._missing["The row's list is empty."] += 1
            elif len(layout.answers) > 1 and not _says_anything(answer):
                self._missing[f"{quote(owner)} is blank."] += 1
            else:
                answer |= whose | {"evaluator": " / ".join(filter(None, [named, owner]))}
                answer["labeller"] = labeller_in(layout, row)
                for column in layout.columns["pass"]:
                    answer["pass"] = layout.get(row, column)
                self.answers.append(Entry(layout, line, row, answer))

    def _keep(self, ids: set[str]) -> None:
        self.cases = {id_: case for id_, case in self.cases.items() if id_ in ids}
        self.answers = [entry for entry in self.answers if entry.values["case"] in ids]
        self.described = [entry for entry in self.described if entry.values["case"] in ids]

    def _drop_footers(self) -> None:
        """A total or a footnote has no label or evidence, and at most a figure for an answer."""
        real = {i for i, c in self.cases.items() if c.values["label"] or c.values["evidence"]}
        said = [entry.values for entry in self.answers if _says_anything(entry.values)]
        figures = {answer["case"] for answer in said if _FIGURE.fullmatch(answer["answer"])}
        totals = figures if real and real.isdisjoint(figures) else set()
        real |= {answer["case"] for answer in said} - totals
        if not self.source.exact and (footers := [i for i in self.cases if i not in real]):
            self.source.notes.append(f"Left out rows with no label or answer: {listed(footers)}.")
            self._keep(real)
        if not self.answers:
            raise SitegenError("These files hold no answers. Check the export.")

    def _notes(self) -> Iterator[str]:
        plan, answered = self.plan, {entry.values["case"] for entry in self.answers}
        if plan.cases:
            where = "--cases" if self.request.cases else "the rows of labels"
            strays = [id_ for id_, case in self.cases.items() if not case.layout.role]
            if answered <= set(strays):
                theirs = listed((id_ for id_ in self.cases if id_ not in answered), 3)
                raise Stop(
                    f"No answer is to a case in {where}: they have {listed(strays, 3)}, against "
                    f"{theirs}. Write the ids alike, or name each with --column case=NAME."
                )
            if strays and self.request.cases:
                yield f"Not in {where}: {plural(len(strays), 'case')}, such as {listed(strays, 3)}."
            if lone := [i for i in self.cases if i not in answered and self.labels_of(i)]:
                yield f"No answer to {plural(len(lone), 'labelled case')}: {listed(lone, 3)}."
        unnamed = plan.key != "case" and "case" not in self.request.columns
        if unnamed and plan.old and answered.isdisjoint(case.id for case in plan.old.cases):
            raise Stop(
                "No row is of a case in the study. Name the id with --column case=NAME, or else "
                "the same evidence as before. If the cases are new, add --column case=."
            )
        if id_ := min(self._ids, default=None):
            yield f"Read ids such as {quote(id_)} as {quote(self._ids[id_])}."
        if self.varying_tags:
            yield f"Left out tags that vary within a case: {listed(sorted(self.varying_tags))}."
        for why, count in self._missing.items():
            if why:
                yield f"Left out {plural(count, 'answer')}, as missing and not wrong. {why}"
        if self.plan.key != "case":
            yield f"There is no id column, so a case is known by its {self.plan.key or 'row'}."


def _says_anything(answer: Row) -> bool:
    said = (*VERDICTS, "error", "raw", "probabilities", "listed")
    return any(answer.get(name) not in (None, "", {}) for name in said)


def _part(name: str, value: Any) -> Any:
    """One column of evidence, as evidence."""
    return object_in(value) if name == "evidence" else {name: value}


def same_but_criterion(first: Any, second: Any) -> bool:
    """A run may reword a case's criterion, and nothing else in its evidence."""
    blank = {"criterion": ""}
    return all(map(criterion_of, (first, second))) and bool(first | blank == second | blank)


def _moment(entry: Entry, column: str) -> float:
    layout = entry.layout
    text = layout.joined(entry.row, list(layout.find(column))[:1])
    try:
        if re.fullmatch(r"[\d.]+", text):
            return float(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        remedy = "write a number, or a time such as 2027-01-31T09:00"
        fault = f"--latest cannot order {quote(text)}"
        raise StudyError(Problem(layout.name, entry.line, fault, remedy)) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _two_labels(plan: Plan, key: tuple[str, str], old: Entry, new: Entry) -> Stop:
    id_, by = key
    lines = [
        f"{new.layout.name}:{new.line}: case {quote(id_)} has another label"
        f"{f' from {quote(by)}' * bool(by)} than at {old.layout.name}:{old.line}: "
        f"{quote(new.values['label'])} against {quote(old.values['label'])}."
    ]
    for name in plan.spare(new.layout):
        held = [redact(each.layout.joined(each.row, [name])[:1000]) for each in (old, new)]
        lines += [f"  They differ in {quote(name)}: {listed(held)}"] * (held[0] != held[1])
    select = "--labels-where NAME=VALUE, and keep the others from the answers with " * (
        new.layout.role == " of labels"
    )
    whose = " If they are several people's, say whose with --column labeller=NAME." * (not by)
    return Stop(
        "\n".join(lines[:9]) + "\nIf these are different cases, name each column of the id with "
        f"--column case=NAME.{whose} If one was revised, name the column of times with --latest "
        f"NAME. If one is withdrawn or of another question, select with {select}--where NAME=VALUE."
    )


def _disagreement(what: str, here: Entry, case: Entry) -> Stop:
    remedy = f"If the column means something else, add --column {what}=."
    if what == "evidence":
        remedy = "If only --cases holds the evidence, add --ignore NAME." * bool(case.layout.role)
    return Stop(
        f"{here.layout.name}:{here.line}: case {quote(case.values['id'])} has "
        f"{'other' if what == 'evidence' else 'another'} {what} than at "
        f"{case.layout.name}:{case.line}.\nIf these are different cases, name each column of the "
        f"id with --column case=NAME. {remedy}".strip()
    )


def _respelt_ids(plan: Plan) -> dict[str, str]:
    """One spelling for `7` and `7.0` in different files, unless some file tells such ids apart."""
    known = [case.id for case in plan.old.cases] if plan.old else []
    if plan.key != "case" or not (known or len(plan.layouts) > 1):
        return {}
    files = [{x.joined(row, x.columns["case"]) for _, row in x.rows} for x in plan.layouts]
    whole = {id_: _POINT_ZERO.sub(r"\1", id_) for id_ in chain(known, *files)}
    if any(len(set(map(whole.get, ids))) < len(ids) for ids in (known, *files)):
        return {}
    # The study's spelling stands, or else the shorter.
    usual = {whole[id_]: id_ for id_ in [*sorted(whole, key=len, reverse=True), *known]}
    return {id_: usual[whole[id_]] for id_ in whole if usual[whole[id_]] != id_}
