"""Reasons to doubt a study that do not stop its build."""

from collections import defaultdict
from dataclasses import dataclass

from sitegen.audit.shortcuts import Shortcuts, find_shortcuts
from sitegen.audit.versions import Unpinned, unpinned
from sitegen.study.likeness import likeness
from sitegen.study.lock import corpus_hash, lock_of
from sitegen.study.model import Study


@dataclass(frozen=True)
class Duplicates:
    """Cases with the same evidence, apart from white space, paths and line numbers."""

    ids: list[str]
    labels_differ: bool


@dataclass(frozen=True)
class Findings:
    frozen: bool
    corpus_sha256: str
    hashed_answers: int
    unpinned: list[Unpinned]
    duplicates: list[Duplicates]
    shortcuts: Shortcuts


def examine(study: Study) -> Findings:
    return Findings(
        frozen=study.lock is not None,
        corpus_sha256=corpus_hash(study.lock or lock_of(study)),
        hashed_answers=sum(answer.input_sha256 is not None for answer in study.answers),
        unpinned=sorted(unpinned(study), key=lambda finding: finding.evaluator),
        duplicates=_duplicates(study),
        shortcuts=find_shortcuts(study),
    )


def _duplicates(study: Study) -> list[Duplicates]:
    alike: defaultdict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
    for case in study.cases:
        if keys := likeness(case.evidence):
            alike[keys][case.id] = case.expected
    groups = [
        Duplicates(sorted(labels), len(set(labels.values()) - {None}) > 1)
        for labels in alike.values()
        if len(labels) > 1
    ]
    return sorted(groups, key=lambda group: (not group.labels_differ, group.ids))
