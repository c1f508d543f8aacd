"""The labels that people gave, and what they come to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cmp_to_key
from typing import Literal, get_args

from sitegen.tables.cells import caseless

Sought = Literal["unsure", "disagreement", "spot check", "proposed", "disputed"]
REASONS: tuple[Sought, ...] = get_args(Sought)
ANONYMOUS = "anonymous"


@dataclass(frozen=True, slots=True)
class Label:
    """One label that one person gave."""

    case: str
    label: str
    by: str = ANONYMOUS
    # 2027-01-02, or 2027-01-02T15:04:05Z in UTC.
    date: str | None = None
    comment: str | None = None
    sought: Sought | None = None
    # For a label that was typed, not sought by the site: whether chance picked its case.
    sample: Literal["random"] | None = None


@dataclass(frozen=True, slots=True)
class Review:
    """All the labels of one case."""

    # Each labeller's labels together, oldest first.
    history: list[Label]
    # By labeller: the label that counts.
    latest: dict[str, Label]
    # The option with the most votes, or None for a tie.
    majority: str | None

    @property
    def split(self) -> bool:
        return len({each.label for each in self.latest.values()}) > 1

    @property
    def was_sought(self) -> bool:
        """Whether it was first labelled from the site, where people choose which cases to label."""
        first = min(self.history, key=lambda each: (each.date or "", each.sought is not None))
        return first.sought is not None


def labeller_key(name: str) -> str:
    """`Pat Doe` and `pat  doe` are one person."""
    return " ".join(caseless(name).split())


def _by_date(a: Label, b: Label) -> int:
    """Compares as much as both dates say, so a day ties with any time in it."""
    first, second = a.date or "", b.date or ""
    first, second = first[: len(second)], second[: len(first)]
    return (first > second) - (first < second)


def _add(label: Label, theirs: list[Label]) -> None:
    """A row that repeats an earlier one with another `sample` corrects it, in its place."""
    for at, each in reversed(list(enumerate(theirs))):
        if each.sample != label.sample and each == replace(label, by=each.by, sample=each.sample):
            theirs[at] = label
            return
    theirs.append(label)


def reviews_of(labels: Iterable[Label]) -> dict[str, Review]:
    """By case id. Order matters only between one person's labels that no date tells apart."""
    spellings: dict[str, str] = {}
    keys: dict[str, str] = {}
    grouped: dict[str, dict[str, list[Label]]] = {}
    for each in labels:
        if (key := keys.get(each.by)) is None:
            key = keys[each.by] = labeller_key(each.by)
            spellings[key] = min(each.by, spellings.get(key, each.by))
        _add(each, grouped.setdefault(each.case, {}).setdefault(key, []))

    reviews = {}
    for case, people in grouped.items():
        history = [
            each if each.by == spellings[key] else replace(each, by=spellings[key])
            for key in sorted(people)
            for each in sorted(people[key], key=cmp_to_key(_by_date))
        ]
        latest = {each.by: each for each in history}
        if len(latest) > 1:
            # It may be one of the named people's, who would then vote twice.
            latest.pop(ANONYMOUS, None)
        (top, votes), *others = Counter(each.label for each in latest.values()).most_common(2)
        reviews[case] = Review(history, latest, None if others and others[0][1] == votes else top)
    return reviews
