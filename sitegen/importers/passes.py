"""The one rule against pooling.

Rows of one case and evaluator become passes only if a `pass` column, --repeats or the tool's own
format says so, and only if nothing in them shows that they are of other cases or other sources.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sitegen.errors import SitegenError, plural, quote
from sitegen.importers.common import grouped, listed, meaning
from sitegen.importers.entries import Entries, Entry
from sitegen.importers.plan import Plan
from sitegen.importers.request import Stop, flag
from sitegen.tables.cells import caseless, fold, is_no_error, text_of

# What any two calls may differ in: the evaluator's own words, and what the call took and when.
OF_A_CALL = re.compile(
    r"reason|rational|expla|justif|critique|comment|thought|thinking|(\b|_)(why|raw)(\b|_)|error"
    r"|latency|duration|elapsed|cost$|tokens$"
)
_SETTING = re.compile(r"(effort|budget(_tokens)?|temperature|top_?[pk]|max_?[a-z_]*tokens)$")
_WORDING = re.compile(r"(prompt|rubric|template)(_version)?$")
MOMENT = re.compile(r"\d+[-/.]\d+[-/.]\d|\d+:\d\d|\d{10}")
NUMBER = re.compile(r"[-+$]?[\d.,]+(e-?\d+)? ?(%|m?s)?")
_COUNTER = re.compile(
    r"(repeat|repetition|epoch|trial|attempt|(^|[._])(run|rep|seed))(_id|_index)?$"
)
_SERIAL = re.compile(r"(^|[._]|(request|response|call|trace|span|run)_?)(uu)?id$")
ENOUGH_CASES = 2_000


def number_passes(entries: Entries) -> None:
    """An answer that stands beside each of several labellers' labels is no repeat."""
    source, whose = entries.source, ("evaluator", "case", "labeller", "run", "variant")
    groups = grouped(entries.answers, lambda entry: tuple(map(entry.values.get, whose))).values()
    repeated = [group for group in groups if len(group) > 1]
    if not source.exact:
        _require_pass_numbers([[entry.values.get("pass") for entry in group] for group in groups])
    untold = [group for group in repeated if not _said_to_repeat(entries.plan, group)]
    differing = {} if source.extras else dict(_differences(entries.plan, untold or repeated))
    if untold or differing:
        raise _refusal((untold or repeated)[0], differing, bool(untold))
    if entries.request.pass_ and entries.having("pass"):
        raise SitegenError("These rows number their passes. Drop --pass, or add --column pass=.")
    further, first = 0, entries.request.pass_ or 1
    for group in groups:
        for number, entry in enumerate((e for e in group if "pass" not in e.values), first):
            entry.values["pass"] = number
            further += number > first
    if further:
        note = f"Read {plural(further, 'repeated row')} as further passes, numbered in file order."
        source.notes.append(note)
    if not (source.exact or source.extras):
        _require_one_setting(entries)


def brings_answers(plan: Plan, rows: list[Entry]) -> bool:
    """Is there one that the study lacks? The same file may only fill in a column."""
    saved = {(*a.slot[:4], str(a.pass_)) for a in plan.old.saved} if plan.old else set()
    slots = (
        (v["evaluator"], v["run"], v["variant"], v["case"], text_of(v["pass"]).strip())
        for *_, v in rows
    )
    return plan.request.repeats or not saved.issuperset(slots)


def _require_one_setting(entries: Entries) -> None:
    """On other cases too. A study keeps no unread column, so --add cannot compare one."""
    plan = entries.plan
    plain = (entry for entry in entries.answers if not entry.values["variant"])
    for (id_, run), own in grouped(
        plain, lambda e: (e.values["evaluator"], e.values["run"])
    ).items():
        joins = plan.old and plan.old.run_of(id_, run) and brings_answers(plan, own)
        layouts, fields = dict.fromkeys(entry.layout for entry in own), ["tags"] * bool(joins)
        for name in dict.fromkeys(n for x in layouts for n in plan.unexcused(x, *fields)):
            if not ((setting := _SETTING.search(fold(name))) or _WORDING.search(fold(name))):
                continue
            held = [text for e in own if (text := caseless(text_of(e.layout.get(e.row, name))))]
            if joins and held and (setting or len(set(held)) == 1):
                fault = "and the study does not say what its saved answers had"
                remedy = "If they had another, add --evaluator NAME or --run today"
            elif setting and 1 < len(set(held)) <= len(held) / 2:
                fault = "so one figure would cover several settings"
                parts = [*(plan.columns("evaluator") or plan.columns("model")), name]
                flags = " ".join(flag("column", f"evaluator={part}") for part in parts)
                remedy = f"To part them, use {flags}"
            else:
                continue
            raise Stop(
                f"Here {quote(id_)} has {listed(held, 3)} as its {quote(name)}, {fault}.\n"
                f"{remedy}. If all are one evaluator's, add {flag('ignore', name)}."
            )


def _said_to_repeat(plan: Plan, group: list[Entry]) -> bool:
    if plan.request.repeats or all("pass" in entry.values for entry in group):
        return True
    one_file = len({entry.layout for entry in group}) == 1
    return plan.source.repeats == "anywhere" or (one_file and plan.source.repeats == "in a file")


def _refusal(group: list[Entry], differing: dict[str, list[str]], untold: bool) -> Stop:
    whose = group[0].values
    lines = [
        f"{quote(whose['evaluator'])} answered case {quote(whose['case'])} more than once, at "
        f"{' and '.join(f'{entry.layout.name}:{entry.line}' for entry in (group[0], group[-1]))}."
    ]
    if differing:
        lines.append("Such rows differ in")
        lines += [f"  {quote(n)}: {listed(held, 3)}" for n, held in list(differing.items())[:8]]
        lines.append(
            "If a column tells evaluators or cases apart, name it with --column evaluator=NAME or "
            "--column case=NAME, beside any that you named. To read only some rows, add --where "
            "NAME=VALUE. If passes may differ in it, add --ignore NAME."
        )
    elif len({entry.layout for entry in group}) > 1:
        lines.append(
            "If the files are exports that overlap, import one and then --add the other. If each "
            "is another evaluator's, add --column evaluator=@file."
        )
    if untold:
        lines.append(
            "If the rows are repeats of one request, add --repeats, or name the column that "
            "numbers them with --column pass=NAME, or dates them with --column run=NAME."
        )
    return Stop("\n".join(lines))


def _differences(plan: Plan, groups: list[list[Entry]]) -> Iterator[tuple[str, list[str]]]:
    """Each column that tells the rows of a group apart, with its values in one group."""
    answered = ([e for e in group if is_no_error(e.values.get("error"))] for group in groups)
    groups = [group for group in answered if len(group) > 1]
    groups = groups[:: 1 + len(groups) // ENOUGH_CASES]
    layouts = dict.fromkeys(entry.layout for group in groups for entry in group)
    for name in dict.fromkeys(n for x in layouts for n in plan.unexcused(x, "tags", "model")):
        cells = [[(e, text_of(e.layout.get(e.row, name)).strip()) for e in g] for g in groups]
        # A setting is known by its name, or by how it divides the rows. Its default may be a blank.
        divides = len(cells) > 1 and name not in plan.columns("model") and _divides(cells)
        setting = divides or bool(_SETTING.search(fold(name)))
        if not setting:
            cells = [[(entry, text) for entry, text in group if text] for group in cells]
        mixed = [group for group in cells if len({caseless(text) for _, text in group}) > 1]
        # Where a column names the evaluator, its version may drift, and the audit reports that.
        served = name in plan.columns("model") and plan.columns("evaluator")
        if mixed and (_divides(cells) if served else _tells_apart(name, cells, setting)):
            yield name, [text for _, text in mixed[0]]


def _tells_apart(name: str, cells: list[list[tuple[Entry, str]]], setting: bool) -> bool:
    if _SETTING.search(fold(name)):
        return True
    rows = {id(entry.row): text for group in cells for entry, text in group if text}
    values = set(rows.values())
    if all(map(MOMENT.match, values)) or _follows_answer(cells):
        return False
    if _SERIAL.search(fold(name)) and len(values) == len(rows):
        return False
    if _COUNTER.search(fold(name)) and all(map(str.isdecimal, values)):
        return False
    if OF_A_CALL.search(fold(name)):
        return setting
    return not all(map(NUMBER.fullmatch, values)) or (len(cells) > 1 and _divides(cells))


def _divides(cells: list[list[tuple[Entry, str]]]) -> bool:
    """Do the same few values share out the rows of case after case, as no measurement would?"""
    shapes = Counter(frozenset(text for _, text in group) for group in cells)
    return any(len(shape) > 1 and 2 * count > len(cells) for shape, count in shapes.items())


def is_reply(cells: list[list[tuple[Entry, str]]]) -> bool:
    """Is it the reply that each answer came from? A prompt names every option."""
    said = [(entry.values["answer"].casefold(), text) for group in cells for entry, text in group]
    options = {answer for answer, _ in said}
    if len(options) < 2 or not all(len(a) > 1 and a in text.casefold() for a, text in said):
        return False
    return 2 * sum(all(a in text.casefold() for a in options) for _, text in said) < len(said)


def _follows_answer(cells: list[list[tuple[Entry, str]]]) -> bool:
    """Is it the reply, or does it change only with the answer?"""
    alike = [x for g in cells for x in grouped(g, lambda cell: cell[0].values["answer"]).values()]
    steady = [len({text for _, text in each}) == 1 for each in alike if len(each) > 1]
    return is_reply(cells) or (bool(steady) and all(steady))


def _require_pass_numbers(by_case: list[list[Any]]) -> None:
    """Elsewhere, a column called `pass` often says whether the answer was right."""
    values = {text_of(each).strip() for passes in by_case for each in passes} - {""}
    both = sum(len(passes) == 2 and passes[0] != passes[1] for passes in by_case)
    doubtful = any(map(str.isalpha, values)) or (len(values) > 1 and 2 * both < len(by_case))
    if doubtful and set(map(meaning, values)) <= {"yes", "no"}:
        raise SitegenError(
            f"The passes are {listed(sorted(values))}, which seems to say which answers were "
            "right. Here a pass is one of an evaluator's repeats, so add --column pass=."
        )
