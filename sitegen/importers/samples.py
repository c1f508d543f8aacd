"""What a table's columns look like, going by a sample of their values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from sitegen.importers.columns import Layout, Plan
from sitegen.importers.common import meaning, names_a_class, unwrapped
from sitegen.study.size_limits import MAX_OPTIONS
from sitegen.tables.cells import fold

SECONDS_NAME = re.compile(r"(\b|_)(secs?|seconds)(\b|_)")
_SPENT = re.compile(rf"{SECONDS_NAME.pattern}|cost|(\b|_)(run)?time|latency|duration|elapsed|_m?s$")
_FRACTION = re.compile(r"0?[.,][0-9]+|[0-9.]+e-[0-9]+|[01]([.,]0+)?|[0-9.,]+ ?%")


class Column:
    """What a sample of a column's values looks like."""

    def __init__(self, layout: Layout, name: str) -> None:
        self.layout, self.name, self.cells = layout, name, layout.texts(name)
        self.texts = list(filter(names_a_class, self.cells))
        self.counts = Counter(meaning(unwrapped(text[:200])) for text in self.texts)
        few = 0 < len(self.counts) <= min(MAX_OPTIONS, max(3, len(self.texts) // 2))
        decimal = self.counts.keys() - {"yes", "no"}
        self.fractions = bool(decimal) and self.mostly(_FRACTION.fullmatch, 0.99)
        self.chances = self.fractions and not self.called(_SPENT)
        short = self.mostly(lambda text: len(text) <= 60)
        filled = 4 * len(self.texts) >= len(self.cells)
        self.classes = few and filled and short and not self.fractions
        self.prose = self.mostly(lambda text: " " in text) and not self.classes

    def called(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(fold(self.name)))

    def mostly(self, test: Callable[[str], object], share: float = 0.5) -> bool:
        return sum(bool(test(text)) for text in self.texts) > share * len(self.texts)

    def is_like(self, other: "Column") -> bool:
        """Are most values in each also in the other?"""
        shared = self.counts.keys() & other.counts.keys()
        return all(2 * sum(c.counts[key] for key in shared) > len(c.texts) for c in (self, other))


def named_columns(plan: Plan, *fields: str) -> list[Column]:
    return [Column(x, use.column) for x in plan.layouts for use in x.uses if use.field in fields]


def spare_columns(plan: Plan) -> list[Column]:
    found = (Column(each, name) for each in plan.layouts for name in plan.spare(each)[:200])
    return [column for column in found if column.texts]


def names_of(columns: Iterable[Column]) -> list[str]:
    return list(dict.fromkeys(column.name for column in columns))
