"""A row of the checklist, which the switch and the gate share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np

from sitegen.scoring.measures import Figure, Measure
from sitegen.scoring.stats import Interval, Ints

Result = Literal["fail", "unknown", "pass"]
# How a row is judged: the whole interval must meet the need, or the figure itself must, or it must
# only not clearly fall short. The gate's test is against the noise between passes.
Standard = Literal["proved", "met", "not clearly worse", "within noise"]
# What would settle an unknown row.
Want = Literal["labels", "checking", "cases", "answers", "passes", "timings", "threshold"]
SLICES = ("label", "tag")
_ORDER: dict[Result, int] = {"fail": 0, "unknown": 1, "pass": 2}


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    result: Result
    # The least that `found` may be or, for a count of faults, the most.
    needs: float | None = None
    found: float | None = None
    interval: Interval | None = None
    standard: Standard = "met"
    wants: Want | None = None
    more_labels: int | None = None
    # For a figure that is compared with the other grader's: which, and on what slice of the cases.
    figure: Figure | None = None
    tag: str | None = None
    # The tag's value, or else a label, an option or a variant.
    value: str | None = None
    # The value of `[switch] by` that it is for.
    kind: str | None = None
    # The gate's: the baseline's figure, the chance of such a fall by noise, and whether it is of
    # the answers in use with the fallback.
    before: float | None = None
    p: float | None = None
    with_fallback: bool = False
    # The share of answers to its cases that abstain: the other grader's, and then the new one's.
    # For a variant, both are the new one's: without it, and with it.
    abstained: tuple[float, float] | None = None
    # What is at fault, where that is not a figure.
    note: str | None = None
    # How many cases it is over, and which.
    cases: int = field(init=False)
    rows: Ints = field(repr=False, compare=False, default_factory=lambda: np.zeros(0, np.int64))
    # The cases that are at fault, or that would settle it.
    named: Ints = field(repr=False, compare=False, default_factory=lambda: np.zeros(0, np.int64))

    def __post_init__(self) -> None:
        object.__setattr__(self, "cases", len(self.rows))
        if self.result != "unknown":
            object.__setattr__(self, "wants", None)
            object.__setattr__(self, "more_labels", None)

    @classmethod
    def of(cls, measure: Measure, **fields: Any) -> Self:
        part = measure.tagged
        tag, value = (part.tag, part.value) if part else (None, measure.label)
        fields.setdefault("name", measure.name)
        return cls(figure=measure.figure, tag=tag, value=value, **fields)

    @property
    def is_slice(self) -> bool:
        return self.name in SLICES

    @property
    def is_folded(self) -> bool:
        """Whether one line stands for it and others like it."""
        return self.is_slice and self.result == "pass"


def result_of(passed: Any, failed: Any = False) -> Result:
    return "fail" if failed else "pass" if passed else "unknown"


def worst_first(checks: Iterable[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: _ORDER[check.result])
