"""The labels that people gave, and what they come to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cmp_to_key, lru_cache
from itertools import groupby
from typing import Literal, get_args

from sitegen.tables.cells import caseless

Sought = Literal["unsure", "disagreement", "spot check", "proposed", "disputed"]
REASONS: tuple[Sought, ...] = get_args(Sought)
Status = Literal["skipped", "withdrawn"]
ANONYMOUS = "anonymous"


@dataclass(frozen=True, slots=True)
class Label:
    """One label that one person gave or, with a `status`, why they give none."""

    case: str
    # Empty if there is a `status`.
    label: str
    by: str = ANONYMOUS
    # 2027-01-02, or 2027-01-02T15:04:05Z in UTC.
    date: str | None = None
    comment: str | None = None
    sought: Sought | None = None
    # For a label that was typed, not sought by the site: whether chance picked its case.
    sample: Literal["random"] | None = None
    # `withdrawn` takes back the person's earlier label. `skipped` only carries a comment.
    status: Status | None = None
    # Of the evidence and options that the person saw. Without one, it fits any.
    key: str | None = None
    # Names, one a line, under which this person's earlier labels of this case were handed in.
    was: str | None = None
    # Whether `key` is no longer the case's, so that it does not count. Reading works this out.
    outdated: bool = False

    @property
    def said(self) -> tuple[str | None, ...]:
        return self.label, self.status, self.comment, self.sought


@dataclass(frozen=True, slots=True)
class Review:
    """The labels of a case on which somebody has a vote."""

    # Each labeller's labels together, oldest first. None is empty or outdated.
    history: list[Label]
    # By labeller: the label that counts.
    latest: dict[str, Label]
    # The option with the most votes, or None for a tie.
    majority: str | None

    @property
    def split(self) -> bool:
        return len({each.label for each in self.latest.values()}) > 1


@lru_cache(maxsize=10_000)
def labeller_key(name: str) -> str:
    """`Pat Doe` and `pat  doe` are one person."""
    return " ".join(caseless(name).split())


def _by_date(a: Label, b: Label) -> int:
    """Compares as much as both dates say, so a day ties with any time in it."""
    first, second = a.date or "", b.date or ""
    first, second = first[: len(second)], second[: len(first)]
    return (first > second) - (first < second)


def with_names_corrected(labels: list[Label]) -> list[Label]:
    """In the same order. A row's `was` renames that person's rows of that case, up to its own."""

    def age(label: Label) -> tuple[str, int]:
        # A name can be corrected twice with no new date, but `was` only grows.
        return label.date or "", len(label.was or "")

    corrections: dict[str, list[Label]] = {}
    for each in sorted((each for each in labels if each.was), key=age):
        corrections.setdefault(each.case, []).append(each)

    def corrected(label: Label) -> Label:
        for later in corrections.get(label.case, ()):
            former = map(labeller_key, (later.was or "").splitlines())
            if age(label) <= age(later) and labeller_key(label.by) in former:
                label = replace(label, by=later.by)
        return label

    return list(map(corrected, labels))


def _add(label: Label, theirs: list[Label]) -> None:
    """A row that repeats an earlier one with another `sample` or `key` corrects it in its place."""
    for at, each in reversed(list(enumerate(theirs))):
        if (each.said, each.date) == (label.said, label.date):
            if (each.sample, each.key) == (label.sample, label.key):
                break
            theirs[at] = label
            return
    theirs.append(label)


def in_order(labels: Iterable[Label]) -> list[Label]:
    """By case, labeller and date, with corrections made, and no trace of a former name.

    The given order matters only between one person's rows that no date tells apart.
    """
    named = with_names_corrected(list(labels))
    spellings = {labeller_key(by): by for by in sorted({each.by for each in named}, reverse=True)}
    grouped: dict[tuple[str, str], list[Label]] = {}
    for each in named:
        key = labeller_key(each.by)
        if each.was or each.by != spellings[key]:
            each = replace(each, by=spellings[key], was=None)
        _add(each, grouped.setdefault((each.case, key), []))
    # After a merge, a row that both sides recorded is there twice.
    return [
        each
        for at in sorted(grouped)
        for each, _ in groupby(sorted(grouped[at], key=cmp_to_key(_by_date)))
    ]


def last_words(ordered: Iterable[Label]) -> dict[tuple[str, str], Label]:
    """By case and labeller: their last label, or their withdrawal of it."""
    return {(e.case, labeller_key(e.by)): e for e in ordered if e.status != "skipped"}


def outdated_labels(ordered: Iterable[Label]) -> list[Label]:
    """Those that would count, had the evidence or the options not changed."""
    return [each for each in last_words(ordered).values() if each.label and each.outdated]


def reviews_of(labels: Iterable[Label]) -> dict[str, Review]:
    """By case id, for the cases that have a label in force or a tie."""
    reviews = {}
    for case, rows in groupby(in_order(labels), key=lambda each: each.case):
        given = list(rows)
        latest = {e.by: e for e in last_words(given).values() if e.label and not e.outdated}
        if len(latest) > 1:
            # It may be one of the named people's, who would then vote twice.
            latest.pop(ANONYMOUS, None)
        if latest:
            history = [each for each in given if each.label and not each.outdated]
            (top, votes), *others = Counter(each.label for each in latest.values()).most_common(2)
            tied = others and others[0][1] == votes
            reviews[case] = Review(history, latest, None if tied else top)
    return reviews
