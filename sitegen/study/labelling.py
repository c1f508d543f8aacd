"""Adds the labels on a filled-in sheet to a study's record of labels."""

import datetime
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from sitegen.errors import Problem, StudyError
from sitegen.study import labels_file
from sitegen.study.files import append_lines, can_append, cut_torn_line, file_lock, torn_line
from sitegen.study.labels import Label, labeller_key
from sitegen.study.load import inside, read_corpus, read_labels
from sitegen.study.model import Study
from sitegen.study.settings import Sampling
from sitegen.study.sheet import FilledSheet, read_sheet

TORN = "labels.torn"


@dataclass(frozen=True)
class Applied:
    """What a sheet did. The studies have no answers."""

    before: Study
    after: Study
    sheet: FilledSheet
    added: list[Label]
    # Labels that were recorded already, but with another `sample`.
    restated: list[Label]
    # The sheet's typed labels, as they now stand in the record.
    typed: list[Label]
    # The sheet's labels that a later, different one from the same person overrules.
    overruled: list[Label]
    # Whether half a line, left by a killed command, was moved to TORN.
    mended: bool


def apply_labels(
    path: Path, folder: Path, by: str | None = None, sample: Sampling | None = None
) -> Applied:
    """Records every new label in the file, or none if a row is faulty."""
    problems: list[Problem] = []
    corpus = read_corpus(folder, problems)
    record = inside(folder, folder / labels_file.NAME)
    if not can_append(record):
        problems.append(Problem(record.name, 1, "this is not UTF-8", "save it as UTF-8"))
    if problems:
        raise StudyError(*problems)
    with file_lock(record):
        if torn := record.exists() and torn_line(record):
            append_lines(inside(folder, folder / TORN), torn + b"\n")
            cut_torn_line(record)
        ids = {case.id for case in corpus.cases}
        before = replace(corpus, labels=read_labels(folder, corpus.question, ids, problems))
        if problems:
            raise StudyError(*problems)
        sheet = read_sheet(path, before, by)
        if not all(each.by for each in sheet.labels):
            # Unnamed people would overwrite each other, and vote again once they were named.
            command = shlex.join(["sitegen", "label", str(path), str(folder), "--by", "NAME"])
            message = "this file does not say who labelled it"
            raise StudyError(Problem(path.name, None, message, f"run {command}"))
        saved = datetime.datetime.fromtimestamp(path.stat().st_mtime, datetime.UTC)
        added = [
            _sampled(replace(each, date=each.date or labels_file.timestamp(saved)), sample)
            for each in _new(sheet.labels, before)
        ]
        known = [
            each for label in sheet.labels for each in _repeated(label, _theirs(label, before))
        ]
        restated = [_sampled(each, sample) for each in known if _sampled(each, sample) != each]
        if added or restated:
            append_lines(record, labels_file.dump_labels([*restated, *added]), durable=True)
    after = replace(before, labels=[*before.labels, *restated, *added])
    typed = [_repeated(each, _theirs(each, after))[-1] for each in sheet.labels if not each.sought]
    last = {(each.case, labeller_key(each.by)): each for each in sheet.labels}
    overruled = [each for each in last.values() if _theirs(each, after)[-1].label != each.label]
    return Applied(before, after, sheet, added, restated, typed, overruled, bool(torn))


def _sampled(label: Label, sample: Sampling | None) -> Label:
    if label.sought or not sample:
        return label
    return replace(label, sample="random" if sample == "random" else None)


def _repeated(label: Label, earlier: list[Label]) -> list[Label]:
    """Those of a person's recorded labels that a sheet's row repeats."""
    return [
        each
        for each in earlier
        if each == replace(label, by=each.by, date=label.date or each.date, sample=each.sample)
    ]


def _theirs(label: Label, study: Study) -> list[Label]:
    """What the same person has said of the same case, oldest first."""
    review, person = study.reviews.get(label.case), labeller_key(label.by)
    return [each for each in (review.history if review else []) if labeller_key(each.by) == person]


def _new(labels: list[Label], study: Study) -> list[Label]:
    """A file that holds nothing unseen is an old one. In any other, people may go back."""
    given = [(label, _theirs(label, study)) for label in labels]
    if all(_repeated(label, earlier) for label, earlier in given):
        return []
    return [
        label
        for label, earlier in given
        if not _repeated(label, earlier if label.date else earlier[-1:])
    ]
