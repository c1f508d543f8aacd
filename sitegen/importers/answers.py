"""Parses answers as a study's reader does, once what other tools leave loose is settled."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.common import grouped, listed, names_a_class, unwrapped
from sitegen.importers.doubts import refusal, unreadable
from sitegen.importers.entries import Entries, as_tables
from sitegen.importers.request import Stop, flag
from sitegen.redaction import redact_error
from sitegen.study.load import parsed, settle
from sitegen.study.model import Answer, Study
from sitegen.study.options import Options
from sitegen.study.rows import AnswerParser
from sitegen.tables.cells import is_no_error, text_of
from sitegen.tables.read import Row

NO_MATCH = "The output matched no option."
NO_OUTPUT = "No answer was saved."
# With this many of an evaluator's outputs unmatched, the fault may be in how they are read.
_SEVERAL, _SHARE = 3, 0.1
_STATUS = re.compile(r"status|(^|\.)error\.|result\.type$", re.I)
_UNSERVED = re.compile(
    r"rate.?limit|too many requests|quota|expired|cancell?ed|overloaded|service unavailable"
    r"|server.?error|bad gateway|connection.?(error|reset|refused)|(invalid|incorrect).api.key"
    r"|(?<![,.])\b(429|50[023]|529)\b(?![,.]\d|.?(token|char|word|ms))",
    re.I,
)


def read_answers(entries: Entries, study: Study) -> list[Answer]:
    """One for each evaluator, case and pass. Stops if answers would be lost."""
    options, notes = Options(study.question), entries.source.notes
    find = cache(lambda text: options.find(text) or options.find(unwrapped(text)))
    _name_listed(entries, study.question.names, find)
    strays = _stray_probabilities(entries, options, study.question.names)

    def settled(parse: AnswerParser, line: int, row: Row) -> Answer:
        output, error = row["answer"], row.get("error")
        row = row | {"answer": find(output), "error": None}
        if not row["answer"] and options.is_level_number(output):
            options.require(output, "answer")
        if study.question.type != "score":
            row["score"] = None
        if saved := row.get("probabilities"):
            row["probabilities"] = {k: v for k, v in saved.items() if k not in strays}
        said = output if names_a_class(output) else ""
        implied = row.get("probability") is not None or row.get("score") is not None
        if (entries.source.exact and error) or not is_no_error(error):
            row["error"] = error if entries.source.exact else _first_line(error)
        elif not row["answer"] and (said or not implied):
            row = {"raw": said} | row | {"error": NO_MATCH if said or "raw" in row else NO_OUTPUT}
        return parse(line, row)

    rows, problems = list[Answer](), list[Problem]()
    for table in as_tables(entries.answers):
        parse = AnswerParser(study.question, entries.cases, table, "")
        rows += parsed(table, partial(settled, parse), problems)
    if problems:  # there is no study.toml yet
        told = "set scores_from under [question]", "--scores-from"
        raise refusal([replace(each, remedy=each.remedy.replace(*told)) for each in problems])
    _require_readable(entries, rows, study.question.names)
    answers = settle(study, rows, problems)
    if problems:
        raise StudyError(*problems)
    if dropped := len(rows) - len(answers):
        notes.append(f"Left out {plural(dropped, 'row')} that a later one repeats or retries.")
    answers = _served(entries, rows, answers)
    if unmatched := [answer.raw or "" for answer in answers if answer.error == NO_MATCH]:
        notes.append(
            f"{plural(len(unmatched), 'output')} matched no option, and so gave no answer: "
            f"{_commonest(unmatched)}. To read them, use --option, --abstain, --map or --extract."
        )
    return answers


def _served(entries: Entries, rows: list[Answer], answers: list[Answer]) -> list[Answer]:
    """A request that never ran says nothing of the evaluator, but only its owner can be sure."""
    if entries.source.exact:
        return answers
    statuses = cache(lambda layout: [n for n in entries.plan.spare(layout) if _STATUS.search(n)])
    why = {}
    for row, (layout, _, saved, _) in zip(rows, entries.answers, strict=True):
        unread = statuses(layout) if row.error and not row.raw else ()
        texts = [row.error or "", *(text_of(layout.get(saved, name)) for name in unread)]
        why[row.slot] = next((_first_line(t) for t in texts if _UNSERVED.search(t)), "")
    if not (causes := [why[answer.slot] for answer in answers if why[answer.slot]]):
        return answers
    fact = f"{plural(len(causes), 'request')} may never have run: {_commonest(causes)}."
    # A tool's own format has told a sample that failed from one that was cancelled.
    if not (told := entries.request.unserved or "wrong" * bool(entries.source.extras)):
        raise SitegenError(
            f"{fact} Add --unserved missing to leave out each, or --unserved wrong to count it as "
            "the evaluator's mistake."
        )
    entries.source.notes.append(f"{fact} Each counts as {told}, which --unserved can change.")
    return [answer for answer in answers if told == "wrong" or not why[answer.slot]]


def _stray_probabilities(entries: Entries, options: Options, names: list[str]) -> set[str]:
    """The columns such as `p_value` that name no option, by the name after `p_`."""
    uses = [u for layout in entries.plan.layouts for u in layout.uses if u.field == "probabilities"]
    known = {u.column: option for u in uses if (option := options.find(u.part))}
    if len(known) == 1 and len(names) == 2:  # or every row would fail, for a sum that is not 1
        [(column, option)] = known.items()
        flags = f"{flag('column', f'probability={column}')} {flag('option', option)}"
        raise SitegenError(
            f"{quote(column)} is the probability of one option, so read it with {flags}."
        )
    strays = [
        u for u in uses if u.part and not (u.column in known or options.is_level_number(u.part))
    ]
    for layout in entries.plan.results:  # so that they are listed as not read
        layout.uses = [use for use in layout.uses if use not in strays]
    return {use.part for use in strays}


def _name_listed(entries: Entries, names: list[str], find: Callable[[str], str | None]) -> None:
    """A bare list of probabilities follows --option or, if the options are numbers, their order."""
    rows, order = entries.having("listed"), [find(name) for name in entries.request.options]
    if not rows:
        return
    if set(order) != set(names):
        order = [*sorted(names, key=int)] if all(map(str.isdecimal, names)) else []
    for row in (row for row in rows if len(row["listed"]) == len(order)):
        row["probabilities"] = dict(zip(order, row["listed"], strict=True))
    named = [(row["probabilities"], find(row["answer"])) for row in rows if "probabilities" in row]
    against = sum(chances[said] < max(chances.values()) for chances, said in named if said)
    if len(named) < len(rows) or 2 * against > len(rows):
        fault = f" As {listed(map(str, order))}, they contradict {plural(against, 'answer')}."
        raise SitegenError(
            f"The probabilities are lists, such as {quote(rows[0]['listed'])}."
            f"{fault * (len(named) == len(rows))} Give the option for each place with --option, in "
            "order, or leave them out with --column probabilities=."
        )
    entries.source.notes.append(f"Read each list of probabilities as {listed(map(str, order))}.")


def _require_readable(entries: Entries, answers: list[Answer], names: list[str]) -> None:
    """Stops where so many outputs went unread that the fault may lie in the reading."""
    if all(answer.error == NO_OUTPUT and not answer.probabilities for answer in answers):
        raise unreadable("Every answer is blank.", entries.plan)
    mention = re.compile(rf"\b({'|'.join(map(re.escape, names))})(?![.,]?\w)", re.I).search
    some = any(answer.answer for answer in answers)
    for id_, own in grouped(answers, lambda answer: answer.evaluator).items():
        given, enough = {answer.answer for answer in own}, max(_SEVERAL, _SHARE * len(own))
        if not any(given) and any(a.probabilities and a.error == NO_OUTPUT for a in own):
            raise Stop(
                f"{quote(id_)} saved probabilities and no answers, and the saved answer is the "
                "answer. Name it with --column answer=NAME or, with two options, one option's "
                "column with --column probability=NAME --option OPTION."
            )
        outputs = [answer.raw or "" for answer in own if answer.error == NO_MATCH]
        # It may have its own word for an option that it never gives, or name one amid other words.
        wordy = (
            []
            if entries.request.graders and entries.source.graders
            else list(filter(mention, outputs))
        )
        suspect = outputs if set(names) - given else wordy
        if (outputs and not some) or (len(suspect) >= enough and not entries.request.extract):
            fault = f"{quote(id_)} said {_commonest(outputs)}, and the options are {listed(names)}."
            keep = " To keep such output unanswered, add --extract '(?s).+'." if some else ""
            raise unreadable(fault + keep, entries.plan)


def _commonest(outputs: list[str]) -> str:
    return listed(text for text, _ in Counter(outputs).most_common(3))


def _first_line(error: Any) -> str:
    """What follows a message's first line is often a stack, or the whole request."""
    message = error.get("message") if isinstance(error, dict) else error
    if isinstance(message, bool) or not isinstance(message, str | int | float):
        return "error"
    # Inspect saves an exception's repr(), in which line breaks are spelt out.
    return redact_error(text_of(message)[:20_000].replace("\\n", "\n")).splitlines()[0][:500]
