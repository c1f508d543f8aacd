"""All that the figures take from cases' ids and evidence: their order, groups and copies."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from sitegen.scoring.stats import Ints
from sitegen.scoring.traits import Traits
from sitegen.study.likeness import likeness
from sitegen.study.model import Case
from sitegen.study.settings import Settings


@dataclass(frozen=True, eq=False)
class Frame:
    """It holds no text, so a study whose text is withheld can be scored with the real one's."""

    # Each case's place in one fixed random order, which no answer, label or other case can move.
    place: Ints
    # The first place among the cases of its group, and among its copies. Copies share a criterion.
    group: Ints
    copy: Ints
    traits: Traits = field(default_factory=Traits)

    @classmethod
    def of(cls, cases: Sequence[Case], settings: Settings | None = None) -> Self:
        """Without the study's settings, it has no traits."""
        hashes = [hashlib.sha256(b"spot check:" + case.id.encode()).digest() for case in cases]
        order = sorted(range(len(cases)), key=hashes.__getitem__)
        alike = [likeness(cases[index].evidence) for index in order]
        named = [cases[index].group for index in order]
        place = np.argsort(order)
        groups = _joined(named, [keys and keys[0] for keys in alike])
        traits = Traits.of(cases, settings) if settings else Traits()
        return cls(place, groups[place], _joined(alike)[place], traits)

    @classmethod
    def apart(cls, cases: int) -> Self:
        """For cases that have nothing in common."""
        return cls(each := np.arange(cases), each, each)

    @cached_property
    def order(self) -> Ints:
        """Sums are taken in this order, so that the order of rows cannot change one."""
        return np.argsort(self.place)

    @cached_property
    def group_size(self) -> Ints:
        """For each case, how many are in its group."""
        return np.bincount(self.group)[self.group]

    @cached_property
    def has_groups(self) -> bool:
        return bool((self.group_size > 1).any())

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """The cases of each group of two or more."""
        found: dict[int, list[int]] = {}
        for index in np.flatnonzero(self.group_size > 1).tolist():
            found.setdefault(int(self.group[index]), []).append(index)
        return found


def _joined(*columns: Sequence[Hashable]) -> Ints:
    """For each position, the first that it is linked to by sharing keys. None links nothing."""
    leader = list(range(len(columns[0])))

    def first(position: int) -> int:
        while leader[position] != position:
            leader[position] = position = leader[leader[position]]
        return position

    for keys in columns:
        seen: dict[Hashable, int] = {}
        for position, key in enumerate(keys):
            if key is not None and (other := seen.setdefault(key, position)) != position:
                low, high = sorted((first(other), first(position)))
                leader[high] = low
    return np.array([first(position) for position in range(len(leader))])
