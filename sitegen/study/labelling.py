"""Adds the labels on filled-in sheets to a study's record of labels."""

import datetime
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sitegen.errors import Problem, StudyError, quote
from sitegen.study import labels_file
from sitegen.study.files import append_lines, can_append, cut_torn_line, file_lock, torn_line
from sitegen.study.label_keys import case_key
from sitegen.study.labels import Label, in_order, labeller_key, last_words, with_names_corrected
from sitegen.study.load import inside, read_corpus
from sitegen.study.model import Study
from sitegen.study.settings import Sampling
from sitegen.study.sheet import FilledSheet, read_sheet

TORN = "labels.torn"
# Has git keep both sides' lines, where it would otherwise stop at a conflict.
_MERGE_RULE = f"{labels_file.NAME} merge=union\n".encode()


@dataclass
class Applied:
    """What some sheets did. The studies have no answers."""

    before: Study
    after: Study
    sheets: list[FilledSheet]
    # Whether half a line, left by a killed command, was moved to TORN.
    mended: bool
    added: list[Label] = field(default_factory=list)
    # Rows that were recorded already, but with another `sample`, `key` or name.
    restated: list[Label] = field(default_factory=list)
    # Names that were corrected, each with the name that replaces it.
    renamed: dict[str, str] = field(default_factory=dict)
    # The sheets' labels as they now stand in the record.
    given: list[Label] = field(default_factory=list)

    @property
    def overruled(self) -> list[Label]:
        """The sheets' labels that a later, different one from the same person overrules."""
        last = last_words(in_order([*self.after.labels, *self.added]))
        given = last_words(in_order(self.given))
        return [each for at, each in given.items() if last.get(at, each).label != each.label]


def apply_labels(
    paths: Sequence[Path],
    folder: Path,
    by: str | None = None,
    sample: Sampling | None = None,
    despite_changes: bool = False,
) -> Applied:
    """Records every new label in the files, or none if a row is faulty."""
    problems: list[Problem] = []
    corpus = read_corpus(folder, problems)
    record = inside(folder, folder / labels_file.NAME)
    attributes = inside(folder, folder / ".gitattributes")
    if not can_append(record):
        problems.append(Problem(record.name, 1, "this is not UTF-8", "save it as UTF-8"))
    if problems:
        raise StudyError(*problems)
    with file_lock(record):
        if torn := record.exists() and torn_line(record):
            append_lines(inside(folder, folder / TORN), torn + b"\n")
            cut_torn_line(record)
        rows = labels_file.read_labels(record, corpus, set(), problems)
        if problems:
            raise StudyError(*problems)
        before = replace(corpus, labels=rows)
        sheets = _read_sheets(paths, folder, before, by, despite_changes)
        applied, new = Applied(before, before, sheets, bool(torn)), list[Label]()
        for path, sheet in zip(paths, sheets, strict=True):
            saved = datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC)
            new += _take(sheet, labels_file.timestamp(saved), sample, [*rows, *new], applied)
        if new:
            append_lines(record, labels_file.dump_labels(new), durable=True)
            if not attributes.exists() or record.name.encode() not in attributes.read_bytes():
                append_lines(attributes, _MERGE_RULE)
    applied.after = replace(before, labels=[*rows, *new])
    return applied


def _read_sheets(
    paths: Sequence[Path], folder: Path, study: Study, by: str | None, despite_changes: bool
) -> list[FilledSheet]:
    sheets, problems = [], list[Problem]()
    signed_for: dict[str, Path] = {}
    for path in paths:
        name = str(path) if len(paths) > 1 else path.name
        try:
            sheets.append(sheet := read_sheet(path, study, by, despite_changes, name))
        except StudyError as error:
            problems += error.problems
            continue
        # Unnamed people would overwrite each other, and vote again once they were named.
        command = shlex.join(["sitegen", "label", str(path), str(folder), "--by", "NAME"])
        if not all(each.by for each in sheet.labels):
            message = "this file does not say who labelled it"
            problems.append(Problem(name, None, message, f"run {command}"))
        elif twice := [id_ for id_ in sheet.unsigned if signed_for.setdefault(id_, path) != path]:
            message = (
                f"this file and {signed_for[twice[0]]} both label case {quote(twice[0])} with no "
                "name, so --by could make two people one"
            )
            problems.append(Problem(name, None, message, f"apply each alone: {command}"))
    if problems:
        raise StudyError(*problems)
    return sheets


def _take(
    sheet: FilledSheet, saved: str, sample: Sampling | None, rows: list[Label], applied: Applied
) -> list[Label]:
    """The lines that a sheet adds to the record's `rows`. It notes them in `applied`."""
    study = applied.before
    cases = {case.id: case for case in study.cases}
    dated = [replace(each, date=each.date or saved) for each in sheet.labels]
    named = with_names_corrected([*rows, *dated])
    for old, new in zip(with_names_corrected(rows), named, strict=False):
        if old.by != new.by:
            applied.renamed[old.by] = new.by
    corrections = {(each.case, each.date, each.was) for each in rows}
    recorded: defaultdict[tuple[str, str], list[Label]] = defaultdict(list)
    for each in in_order(named[: len(rows)]):
        recorded[each.case, labeller_key(each.by)].append(each)
    given = [
        (typed, label, recorded[label.case, labeller_key(label.by)])
        for typed, label in zip(sheet.labels, named[len(rows) :], strict=True)
    ]
    # A file that holds nothing unseen is an old one. In any other, people may go back.
    is_old = all(_repeated(typed, theirs) for typed, _, theirs in given)

    lines = []
    for typed, label, theirs in given:
        known = _repeated(typed, theirs if is_old or typed.date else theirs[-1:])
        row = known or replace(label, key=label.key or case_key(study.question, cases[label.case]))
        if sample and not row.sought:
            row = replace(row, sample="random" if sample == "random" else None)
        if row.outdated and label.key and not label.outdated:
            row = replace(row, key=label.key, outdated=False)
        if label.was and (label.case, label.date, label.was) not in corrections:
            row = replace(row, by=label.by, was=label.was)
        applied.given.append(row)
        if row != known:
            (applied.restated if known else applied.added).append(row)
            lines.append(row)
    return lines


def _repeated(typed: Label, earlier: list[Label]) -> Label | None:
    """The last of a person's recorded labels that a sheet's row repeats."""
    same = (e for e in reversed(earlier) if e.said == typed.said and typed.date in (None, e.date))
    return next(same, None)
