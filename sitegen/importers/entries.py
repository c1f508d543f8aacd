"""Reads each row into its case and its answers, under a study's own field names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import chain, groupby
from typing import Any, NamedTuple

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.columns import SECONDS, VERDICTS, Layout, Use
from sitegen.importers.common import listed, meaning, names_a_class, unwrapped
from sitegen.importers.doubts import refusal
from sitegen.importers.plan import Plan
from sitegen.importers.request import Stop, flag
from sitegen.importers.source import DRAWN, LEFT_OUT, as_evidence
from sitegen.redaction import redact
from sitegen.study.evidence import criterion_of
from sitegen.study.labels import ANONYMOUS
from sitegen.study.labels_file import labeller
from sitegen.study.model import digest
from sitegen.study.options import fold_option
from sitegen.study.rows import is_chat, mapping, object_in, read_id
from sitegen.study.size_limits import MAX_ID_LENGTH
from sitegen.tables.cells import BadValue, as_text, caseless, is_unknown, number, text_of
from sitegen.tables.dotted import opened, reach
from sitegen.tables.layouts import Childless
from sitegen.tables.read import Row, Table

_IN_SECONDS = re.compile(r"[\W_](s|secs?|seconds)\)?$", re.I)
# As pandas writes a whole number, in an id or in one of its columns.
_POINT_ZERO = re.compile(r"(^-?[0-9]+| / -?[0-9]+)[.,]0(?=$| / )")
_FIGURE = re.compile(r"\d*[.,]\d+|[\d.,]+ ?%|\d+/\d+")
# Some people mean "no label" by these, and others "does not apply".
_MAYBE_A_CLASS = {"na", "n/a", "-", "–", "—"}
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
        self._maps = {fold_option(old): new for old, new in self.request.maps.items()}
        try:
            re.compile(self.request.extract or "")
        except re.error as error:
            raise SitegenError(f"--extract is no regular expression: {error}.") from None
        self._label, self._ids = cache(self._read_label), _respelt_ids(plan)
        self.varying_tags: set[str] = set()
        self._missing: Counter[str] = Counter()
        problems, selected = list[Problem](), list[set[str]]()
        for layout in plan.layouts:
            places = Counter[tuple[str, str, str]]()  # each evaluator's rows are numbered apart
            held = set()
            for line, row in layout.rows:
                try:
                    named = layout.joined(row, layout.columns["evaluator"], as_text)
                    places[asked := (named, *self._occasion(layout, row))] += 1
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

    def _occasion(self, layout: Layout, row: Row) -> tuple[str, str]:
        """The row's run and variant."""
        if layout.role:
            return "", ""
        run = self.request.run or layout.joined(row, layout.columns["run"])
        variant = layout.joined(row, layout.columns["variant"])
        variant = self.request.variant or (
            variant and self._maps.get(fold_option(variant), variant)
        )
        return run, " ".join(variant.split()) if variant and not is_unknown(variant) else ""

    def _read_case(
        self, layout: Layout, place: int, line: int, row: Row, run: str, variant: str
    ) -> Row:
        """Notes what the row says of its case, and gives what all of the row's answers share."""
        evidence, id_ = _evidence(layout, row, self.plan.split), str(place)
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
        facts = [*self._facts(layout, row), *facts]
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
            raise SitegenError(
                f"Is the label {quote(text)} a class? If so, add {flag('option', text)}. "
                f"If it means that the case has no label, add {flag('map', f'{text}=')} instead."
            )
        return ""

    def _read_answers(self, layout: Layout, line: int, row: Row, whose: Row, named: str) -> None:
        for owner, uses in layout.answers.items():
            answer = self._answer(layout, uses, row)
            if (error := str(row.get("error"))).startswith(LEFT_OUT):
                self._missing[error.removeprefix(LEFT_OUT).strip()] += 1
            elif isinstance(row, Childless) and not _says_anything(answer):
                self._missing["The row's list is empty."] += 1
            elif len(layout.answers) > 1 and not _says_anything(answer):
                self._missing[f"{quote(owner)} is blank."] += 1
            else:
                answer |= whose | {"evaluator": " / ".join(filter(None, [named, owner]))}
                answer["labeller"] = _labeller(layout, row)
                for column in layout.columns["pass"]:
                    answer["pass"] = layout.get(row, column)
                self.answers.append(Entry(layout, line, row, answer))

    def _answer(self, layout: Layout, uses: list[Use], row: Row) -> Row:
        answer: Row = {}
        for column, name, part, _ in uses:
            value = layout.get(row, column)
            if name == "probabilities" and not part and _is_numbers(listed_ := opened(value)):
                answer["listed"] = listed_
            elif name == "probabilities":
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
                # A service puts its `error` where the answer would have been.
                path = () if "error" in self.request.columns else layout.steps(column)
                beside = (reach(row, (*path[:n], "error")) for n in range(1, len(path)))
                if error := next(filter(None, beside), None):
                    answer.setdefault("error", error)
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


def _is_numbers(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(type(x) in (int, float) for x in value)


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
