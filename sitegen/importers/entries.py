"""Reads each row into its case and its answers, under a study's own field names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, groupby
from typing import Any, NamedTuple

from sitegen.errors import Problem, SitegenError, plural, quote
from sitegen.importers.columns import SECONDS, VERDICTS, Layout, Plan, Use
from sitegen.importers.common import listed, meaning, names_a_class, unwrapped
from sitegen.importers.request import Stop, flag
from sitegen.importers.source import DRAWN, LEFT_OUT, as_evidence
from sitegen.importers.suggest import disagreement, refusal
from sitegen.study.labels import ANONYMOUS
from sitegen.study.labels_file import labeller
from sitegen.study.model import digest
from sitegen.study.options import fold_option
from sitegen.study.rows import is_chat, mapping, read_id
from sitegen.tables.cells import BadValue, as_text, caseless, number, text_of
from sitegen.tables.dotted import opened
from sitegen.tables.read import Row, Table

_IN_SECONDS = re.compile(r"[\W_](s|secs?|seconds)\)?$", re.I)
# As pandas writes a whole number, in an id or in one of its columns.
_POINT_ZERO = re.compile(r"(^-?[0-9]+| / -?[0-9]+)[.,]0(?=$| / )")
_FIGURE = re.compile(r"\d*[.,]\d+|[\d.,]+ ?%|\d+/\d+")
# Some people mean "no label" by these, and others "does not apply".
_MAYBE_A_CLASS = {"na", "n/a", "-", "–", "—"}
# What a row can say of its case, and how two rows' spellings of it are compared.
_FACTS: Row = {"label": meaning, "tag": caseless} | dict.fromkeys(
    ("evidence", "note", "group"), str.strip
)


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
        self._maps = {fold_option(old): new for old, new in self.request.maps.items()}
        try:
            re.compile(self.request.extract or "")
        except re.error as error:
            raise SitegenError(f"--extract is no regular expression: {error}.") from None
        self._label, self._ids = cache(self._read_label), _respelt_ids(plan)
        self.varying_tags: set[str] = set()
        self._missing: Counter[str] = Counter()
        problems: list[Problem] = []
        for layout in plan.layouts:
            places: Counter[str] = Counter()  # each evaluator's rows are numbered apart
            for line, row in layout.rows:
                try:
                    places[named := layout.joined(row, layout.columns["evaluator"], as_text)] += 1
                    id_ = self._read_case(layout, places[named], line, row)
                    self._read_answers(layout, line, row, id_, named)
                except BadValue as bad:
                    problems.append(Problem(layout.name, line, bad.message, bad.remedy))
        if problems:
            raise refusal(problems)
        self._drop_footers()
        self.source.notes += self._notes()

    def having(self, field: str) -> list[Row]:
        """The answers in which this field is known."""
        return [entry.values for entry in self.answers if entry.values.get(field) is not None]

    def labels_of(self, id_: str) -> list[str]:
        return list(self.cases[id_].values["label"].values())

    def _read_case(self, layout: Layout, place: int, line: int, row: Row) -> str:
        evidence, id_ = _evidence(layout, row, self.plan.split), str(place)
        if self.plan.key == "case":
            first, *more = columns = layout.columns["case"]
            saved = layout.joined(row, columns, as_text) if more else layout.get(row, first)
            id_ = self._ids.get(id_ := read_id(saved, "case", layout.table), id_)
        elif self.plan.key and (shown := as_evidence(evidence)):
            id_ = digest(text_of(shown).strip())[:12]
        case = self.cases.setdefault(id_, Entry(layout, line, row, defaultdict(dict, id=id_)))
        facts = [("evidence", *part) for part in evidence.items()]
        for what, name, value in chain(self._facts(layout, row), facts):
            known = case.values[what].setdefault(name, value) if value not in (None, "") else value
            if known == value or _FACTS[what](str(known)) == _FACTS[what](str(value)):
                continue
            if what != "tag":
                here, there = f"{layout.name}:{line}", f"{case.layout.name}:{case.line}"
                fault = f"{here}: case {quote(id_)} has another {what} than at {there}"
                raise disagreement(fault, self.plan, layout)
            self.varying_tags.add(name)
        return id_

    def _facts(self, layout: Layout, row: Row) -> Iterator[tuple[str, str, str]]:
        """The row's labels, note and tags: each one's kind, name and text."""
        yield "group", "", layout.joined(row, layout.columns["group"], as_text)
        for column, field, part, _ in layout.uses:
            if field == "expected":
                saved = self.source.spell(row, as_text(layout.get(row, column)))
                by = column if len(layout.columns[field]) > 1 else _labeller(layout, row)
                yield "label", by, self._label(saved)
            elif field == "note":
                yield "note", "", text_of(layout.get(row, column))
            elif field == "tags":
                value = opened(layout.get(row, column))
                tags = value if isinstance(value, dict) else {part or column: value}
                for tag, each in tags.items():
                    items = each if isinstance(each, list) else [each]
                    yield "tag", tag, ", ".join(text_of(item).strip() for item in items)

    def _read_label(self, saved: str) -> str:
        label, request = self._maps.get(fold_option(saved), saved), self.request
        declared = chain(request.options, self.source.options, *request.roles.values())
        if names_a_class(label) or fold_option(label) in map(fold_option, declared):
            return label
        if (text := label.strip()).casefold() in _MAYBE_A_CLASS:
            raise Stop(
                f"Is the label {quote(text)} a class? If so, add {flag('option', text)}. "
                f"If it means that the case has no label, add {flag('map', f'{text}=')} instead.",
                options=[*request.options, text],
            )
        return ""

    def _read_answers(self, layout: Layout, line: int, row: Row, id_: str, named: str) -> None:
        for owner, uses in layout.answers.items():
            answer = self._answer(layout, uses, row)
            if (error := str(row.get("error"))).startswith(LEFT_OUT):
                self._missing[error.removeprefix(LEFT_OUT).strip()] += 1
            elif len(layout.answers) > 1 and not _says_anything(answer):
                self._missing[f"{quote(owner)} is blank."] += 1
            else:
                answer |= {"case": id_, "evaluator": " / ".join(filter(None, [named, owner]))}
                answer["labeller"] = _labeller(layout, row)
                for column in layout.columns["pass"]:
                    answer["pass"] = layout.get(row, column)
                self.answers.append(Entry(layout, line, row, answer))

    def _answer(self, layout: Layout, uses: list[Use], row: Row) -> Row:
        answer: Row = {}
        for column, name, part, _ in uses:
            value = layout.get(row, column)
            if name == "probabilities":
                given = {part: value} if part else mapping(value, name)
                read = ((k, number(v, name, layout.table.mark)) for k, v in given.items())
                known = {self._respelt(row, k): v for k, v in read if v is not None}
                answer[name] = answer.get(name, {}) | known
            elif name in ("probability", "score"):
                answer[name] = number(value, name, layout.table.mark)
            elif name in SECONDS or (name in SECONDS.values() and _IN_SECONDS.search(column)):
                seconds = number(value, column, layout.table.mark)
                answer[SECONDS.get(name, name)] = seconds and round(seconds * 1000, 6)
            elif name == "answer" and value is None:  # perhaps text that was meant to be JSON
                if isinstance(whole := row.get(layout.steps(column)[0]), str) and whole:
                    answer.setdefault("raw", whole)
            # A hash covers the question's exact wording, which a table does not carry.
            elif value not in (None, "") and name != "input_sha256":
                answer[name] = value
        said = whole = text_of(answer.get("answer"))
        if self.request.extract:
            matches = list(re.finditer(self.request.extract, whole))
            said = (matches[-1][min(1, matches[-1].re.groups)] or "") if matches else ""
        answer["answer"] = self._respelt(row, said)
        if whole and (said != whole or not answer["answer"]):
            answer.setdefault("raw", whole)
        return answer

    def _respelt(self, row: Row, text: str) -> str:
        text = self.source.spell(row, text)
        return self._maps.get(fold_option(unwrapped(text)), text) if self._maps else text

    def _drop_footers(self) -> None:
        """A total or a footnote has no label or evidence, and at most a figure for an answer."""
        real = {i for i, c in self.cases.items() if c.values["label"] or c.values["evidence"]}
        said = [entry.values for entry in self.answers if _says_anything(entry.values)]
        figures = {answer["case"] for answer in said if _FIGURE.fullmatch(answer["answer"])}
        totals = figures if real and real.isdisjoint(figures) else set()
        real |= {answer["case"] for answer in said} - totals
        if not self.source.exact and (footers := [i for i in self.cases if i not in real]):
            self.source.notes.append(f"Left out rows with no label or answer: {listed(footers)}.")
            self.cases = {id_: case for id_, case in self.cases.items() if id_ in real}
            self.answers = [entry for entry in self.answers if entry.values["case"] in real]
        if not self.answers:
            raise SitegenError("These files hold no answers. Check the export.")

    def _notes(self) -> Iterator[str]:
        if self.request.cases is not None:
            strays = {i: 0 for i, c in self.cases.items() if c.layout is not self.plan.layouts[0]}
            if all(entry.values["case"] in strays for entry in self.answers):
                theirs = listed((id_ for id_ in self.cases if id_ not in strays), 3)
                raise Stop(
                    f"No answer is to a case in --cases: they have {listed(strays, 3)}, and it "
                    f"has {theirs}. Write the ids alike, or name each with --column case=NAME."
                )
            if strays:
                yield f"Not in --cases: {plural(len(strays), 'case')}, such as {listed(strays, 3)}."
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
    said = (*VERDICTS, "error", "raw", "probabilities")
    return any(answer.get(name) not in (None, "", {}) for name in said)


def _labeller(layout: Layout, row: Row) -> str:
    """Who gave the row's label, if a column says."""
    columns = layout.columns["labeller"]
    return (labeller(layout.get(row, columns[0])) or ANONYMOUS) if columns else ""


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


def _evidence(layout: Layout, row: Row, split: bool) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    columns = layout.columns["evidence"]
    several = split or len(columns) > 1
    for column in columns:
        value, name = layout.get(row, column), layout.steps(column)[-1].casefold()
        if (name == "messages" or type(value) is list) and is_chat(opened(value)):
            value, name = opened(value), "messages"
        if name not in DRAWN or name in parts:
            name = column if several or type(value) is list else "evidence"
        spread = name == "evidence" and isinstance(value, dict) and several
        parts |= value if spread else {name: value if value == value else None}  # NaN is none
    return parts
