"""Rows that share an id must be of one case and one question, in their unread columns too."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sitegen.errors import Problem, StudyError, quote
from sitegen.importers.columns import VERDICTS, Layout
from sitegen.importers.common import grouped, listed, meaning, natural
from sitegen.importers.entries import Entries, Entry
from sitegen.importers.passes import (
    ENOUGH_CASES,
    MOMENT,
    NUMBER,
    OF_A_CALL,
    brings_answers,
    is_reply,
)
from sitegen.importers.request import Stop, flag
from sitegen.tables.cells import caseless, fold, text_of

_OF_A_ROW = re.compile(
    r"(^|\.|(request|response|completion|message|call|trace|span|run)_?)(uu)?id$"
)
_QUESTION = re.compile(r"(name|key|criteri\w+|metric|question|dimension|aspect|rubric)$")
_WHOSE = re.compile(r"(judge|grader|evaluator|source|source_type|annotator_kind)$")
_DATE = re.compile(r".{,22}\d:\d\d.{,14}")
# A column's text for each case.
_Texts = dict[str, str]


def require_sound_joins(entries: Entries) -> None:
    if entries.source.exact:
        return
    _require_one_spelling(entries)
    for layout in entries.plan.layouts:
        _require_steady_places(entries, layout)
    ids = set(list(entries.cases)[:: 1 + len(entries.cases) // ENOUGH_CASES])
    labels = [e for e in entries.described if e.values["case"] in ids]
    answers = [e for e in entries.answers if e.values["case"] in ids and not e.values["variant"]]
    _require_same_texts(entries, [e for e in labels if e.layout.role != " of labels"] + answers)
    _require_same_question(entries, [e for e in labels if e.layout.columns["expected"]], answers)


def _require_one_spelling(entries: Entries) -> None:
    """`C07` and `c7` are two cases only if one file holds both, or their evidence differs."""
    old = entries.plan.old.case_of if entries.plan.old else {}
    files: dict[str, set[Layout | None]] = defaultdict(set, {id_: {None} for id_ in old})
    for entry in (*entries.described, *entries.answers):
        files[entry.values["case"]].add(entry.layout)
    for first, *others in grouped(files, lambda id_: natural(id_)[0]).values():
        for id_ in (each for each in others if files[each].isdisjoint(files[first])):
            shown = [entries.evidence_of(each) for each in (first, id_)]
            if not all(shown) or shown[0] == shown[1]:
                case = entries.cases[id_]
                whose = "the study" if first in old else entries.cases[first].layout.name
                fault = f"case {quote(id_)} looks like {whose}'s {quote(first)}"
                remedy = "spell them alike, if a spreadsheet changed the id, or else use a new one"
                raise StudyError(Problem(case.layout.name, case.line, fault, remedy))


def _text(entry: Entry, name: str) -> str:
    return " ".join(text_of(entry.layout.get(entry.row, name)).split())


def _of_a_call(name: str, values: list[str]) -> bool:
    """Is it a reason, a time, a measurement or a request's id, in which any two rows may differ?"""
    if OF_A_CALL.search(key := fold(name)) or _OF_A_ROW.search(key):
        return True
    measured = all(map(MOMENT.match, values)) or all(map(NUMBER.fullmatch, values))
    return measured and not key.endswith("_id")


def _marks(entries: Entries, rows: list[Entry]) -> Iterator[tuple[str, _Texts]]:
    """One source's columns in which most cases have a text of their own."""
    layout = rows[0].layout
    for name in (*layout.columns["evidence"], *entries.plan.unexcused(layout)[:200]):
        cells = [(entry, text) for entry in rows if (text := _text(entry, name))]
        texts = {entry.values["case"]: text for entry, text in cells}
        own = 2 * len(set(texts.values())) > max(2, len(texts))
        if own and (layout.role or not is_reply([cells])):
            yield name, texts


def _require_same_texts(entries: Entries, rows: list[Entry]) -> None:
    """Ids that are only row numbers join the wrong rows, once a file is sorted or begun again."""
    sources = grouped(rows, lambda e: (e.layout, e.values.get("evaluator"), e.values.get("run")))
    known: dict[str, tuple[str, _Texts]] = {}
    unproved = []
    if old := entries.plan.old:
        shown = {c.id: " ".join(c.evidence.split()) for c in old.cases if type(c.evidence) is str}
        known["evidence"] = "the study", shown
    for (layout, *_), own in sources.items() if old or len(sources) > 1 else ():
        if layout.columns["evidence"] and not entries.plan.cases:
            continue  # the evidence itself was compared
        marks = dict(_marks(entries, own))
        if old and not layout.role:
            unproved.append((own, marks))
        for name, texts in marks.items():
            for other in [name] if name in known else [n for n in known if n not in marks]:
                where, theirs = known[other]
                shared = [id_ for id_ in texts if id_ in theirs]
                odd = [id_ for id_ in shared if caseless(texts[id_]) != caseless(theirs[id_])]
                if not odd or name in layout.columns["evidence"]:
                    continue
                values = [each[id_] for id_ in odd for each in (texts, theirs)]
                moved = 2 * len(set(values[::2]) & set(theirs.values())) > max(2, len(odd))
                if (moved or name == other) and not _of_a_call(name, values):
                    raise Stop(
                        f"Case {quote(odd[0])} has {quote(texts[odd[0]])} as its {quote(name)} in "
                        f"{layout.name}, and {quote(theirs[odd[0]])} in {where}. So it is with "
                        f"{len(odd):,} of {len(shared):,} ids.\nIf the ids only number the rows, "
                        f"know each case by that column: {flag('column', f'case={name}')}. If it "
                        f"may differ within a case, add {flag('ignore', name)}."
                    )
        for name, texts in marks.items():
            where, theirs = known.get(name, (layout.name, {}))
            known[name] = where, texts | theirs
    for own, marks in unproved:
        _require_the_studys_texts(entries, own, marks)


def _require_the_studys_texts(entries: Entries, own: list[Entry], marks: dict[str, _Texts]) -> None:
    """A study keeps no unread column, so only its evidence can vouch for a row's number."""
    plan, layout = entries.plan, own[0].layout
    cases = plan.old.case_of if plan.old else {}
    numbered = cases.keys() <= set(map(str, range(len(cases) + 1)))
    if not numbered or plan.columns("evidence") or not brings_answers(plan, own):
        return
    doubts, answered = [], len({entry.values["case"] for entry in own})
    for name, texts in marks.items():
        pairs = [
            (_words(text), _words(cases[i].evidence)) for i, text in texts.items() if i in cases
        ]
        if 2 * sum(bool(a and b) and (a in b or b in a) for a, b in pairs) > len(pairs):
            return
        # A case's text is on most rows, unlike a remark, and is more than a date.
        prose = 2 * sum(" " in t and not _DATE.fullmatch(t) for t in texts.values()) > answered
        doubts += [name] * bool(pairs and prose and not _of_a_call(name, list(texts.values())))
    if doubts:
        raise Stop(
            f"The ids may only number the rows, and the study's evidence does not hold the texts "
            f"of {quote(doubts[0])} in {layout.name}.\nIf these are other cases, give them new ids "
            f"or add {flag('column', f'case={doubts[0]}')}. If they are the study's, add "
            f"{' '.join(flag('ignore', name) for name in doubts)}."
        )


def _words(value: object) -> str:
    parts = value.values() if isinstance(value, dict) else [value]
    return caseless(" ".join(word for part in parts for word in text_of(part).split()))


def _require_steady_places(entries: Entries, layout: Layout) -> None:
    """A list's second item may be a person's score on one row, and a judge's on the next."""
    unread = entries.plan.unexcused(layout)
    for column in (u.column for u in layout.uses if u.field in ("expected", *VERDICTS)):
        steps = layout.steps(column)
        at = max((n for n in range(len(steps)) if steps[:n] in layout.lists), default=0)
        beside = (n for n in unread if at and layout.steps(n)[:at] == steps[:at])
        kinds = (n for n in beside if _QUESTION.search(fold(n)) or _WHOSE.search(fold(n)))
        within = {name: layout.steps(name)[at + 1 :] for name in kinds}
        for names in grouped(within, within.get).values():
            for name in (n for n in names if layout.steps(n)[at] == steps[at]):
                held = list(filter(None, layout.texts(name)))
                elsewhere = {text for n in names if n != name for text in layout.texts(n)}
                if 1 < len(set(held)) <= len(held) / 2 and not elsewhere.isdisjoint(held):
                    raise Stop(
                        f"{quote(column)} is not the same item on every row: {quote(name)} is "
                        f"{listed(held, 3)}.\nRead each item as a row with "
                        f"{flag('rows', '.'.join(steps[:at]))}, and choose with --where and "
                        f"--labels-where. If the place is what counts, add {flag('ignore', name)}."
                    )


def _require_same_question(entries: Entries, labels: list[Entry], answers: list[Entry]) -> None:
    """One list often holds people's scores for several questions."""
    plan = entries.plan
    unread = {layout: plan.unexcused(layout)[:200] for layout in plan.layouts}
    for name in dict.fromkeys(n for x in plan.cases for n in unread[x] if n not in plan.fixed):
        given, said = (
            [
                (e, caseless(text))
                for e in rows
                if name in unread[e.layout] and (text := _text(e, name))
            ]
            for rows in (labels, answers)
        )
        values = [text for _, text in given + said]
        by_case = grouped(given + said, lambda cell: cell[0].values["case"])
        held = ({text for _, text in by_case[entry.values["case"]]} for entry, _ in given)
        if not any(len(texts) > 1 for texts in held) or 2 * len(set(values)) > len(values):
            continue
        if not _QUESTION.search(fold(name)):
            # Then it must divide the labels of one list, and not just restate each verdict.
            several = len({text for e, text in given if e.layout.role == " of labels"}) > 1
            verdicts = {(meaning(e.values["answer"]), text) for e, text in given}
            restates = len(verdicts) == len(dict(verdicts))
            if not (said and several) or restates or _of_a_call(name, values):
                continue
        theirs = f", and the answers {listed((text for _, text in said), 3)}" * bool(said)
        which = "--labels-where" if given[0][0].layout.role == " of labels" else "--where"
        raise Stop(
            f"In {quote(name)}, the labels have {listed((text for _, text in given), 3)}{theirs}. "
            f"Some labels may be for another question, or withdrawn.\nKeep those that count with "
            f"{which} {name}=VALUE. If they all do, add {flag('ignore', name)}."
        )
