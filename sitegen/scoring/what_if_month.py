"""Weighs the what-if counts by a reader's volume, mix and costs.

templates/js/what_if_month.js does the same in the browser, and a test holds the two together.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sitegen.scoring.stats import Z
from sitegen.scoring.what_if import Counts, Plan, Tally

Finding = Literal["cheapest", "unapproved", "open", "unlabelled"]


@dataclass(frozen=True)
class Inputs:
    checks: float
    # For each group. They add up to 1.
    shares: list[float]
    # Dollars each. In a study with no positive outcome, every wrong answer costs `alarm`.
    miss: float
    alarm: float
    review: float
    minutes: float
    # Dollars for 1,000 checks, by evaluator.
    prices: dict[str, float | None]
    # For each dial.
    positions: list[int]


class Amount(NamedTuple):
    """An estimate, and how far its 95% range reaches below and above it."""

    value: float
    down: float = 0
    up: float = 0

    @property
    def low(self) -> float:
        return max(0, self.value - self.down)

    @property
    def high(self) -> float:
        return self.value + self.up

    def times(self, weight: float) -> "Amount":
        return Amount(*(weight * each for each in self))


@dataclass(frozen=True)
class Month:
    # By "unflagged", "misses", "alarms", "reviews", "hours" and "money". Empty if the plan was
    # asked no labelled case of an outcome that the reader has.
    amounts: dict[str, Amount]
    # If not, the money leaves out a price, so it is only a floor.
    priced: bool
    # Whether it was asked every labelled case.
    complete: bool
    # Whether it comes to the candidate alone, because nothing is handed on.
    twin: bool


@dataclass(frozen=True)
class Comparison:
    months: list[Month]
    finding: Finding
    # The positions of the plans that could be the cheapest.
    contenders: list[int]
    # Whether a dial is away from where the switch verdict has it.
    moved: bool


def rate(count: float, cases: float, labelled: float) -> Amount:
    """The share `count` of `cases`, with Wilson's interval, corrected for continuity.

    Each case is one observation. Labelled cases that were never asked could have gone either way.
    """

    def upper(share: float) -> float:
        p = min(1, share + 0.5 / cases)
        reach = Z * math.sqrt(p * (1 - p) / cases + (Z / cases) ** 2 / 4)
        end = min(1, (p + Z * Z / cases / 2 + reach) / (1 + Z * Z / cases))
        return max(0, 1 - (1 - end) * cases / labelled - share)

    share = min(1, count / cases)
    return Amount(share, upper(1 - share), upper(share))


def _sum(amounts: list[Amount]) -> Amount:
    """Of amounts that do not err together, whose reaches add in squares."""
    downs, ups = [each.down for each in amounts], [each.up for each in amounts]
    return Amount(math.fsum(each.value for each in amounts), math.hypot(*downs), math.hypot(*ups))


def _tally(plan: Plan, positions: list[int]) -> Tally:
    parts = [each[positions[n] if len(each) > 1 else 0] for n, each in enumerate(plan.tallies)]
    return [list(map(sum, zip(*rows, strict=True))) for rows in zip(*parts, strict=True)]


def _amounts(counts: Counts, plan: Plan, inputs: Inputs) -> dict[str, Amount]:
    first, second, *_ = [(inputs.prices[id_] or 0) / 1000 for id_ in plan.evaluators] + [0, 0]
    terms: dict[str, list[Amount]] = {"unflagged": [], "misses": [], "alarms": [], "reviews": []}
    terms["money"] = [Amount(inputs.checks * first)]
    rows = zip(
        counts.groups, inputs.shares, plan.cases, _tally(plan, inputs.positions), strict=True
    )
    for group, share, cases, tally in rows:
        if not share:
            continue
        if plan.setup == "people":
            rates = [Amount(0), Amount(1), Amount(0), Amount(1)]
        elif cases:
            rates = [rate(count, cases, group.size) for count in (*tally, tally[0] + tally[1])]
        else:
            return {}
        wrong, reviews, handed, unflagged = (each.times(inputs.checks * share) for each in rates)
        terms["misses" if group.positive else "alarms"].append(wrong)
        terms["unflagged"] += [unflagged] * group.positive
        terms["reviews"].append(reviews)
        # A check is never both wrong and reviewed, but either can go with being handed on.
        mistake = inputs.miss if group.positive else inputs.alarm
        harm, calls = (
            _sum([wrong.times(mistake), reviews.times(inputs.review)]),
            handed.times(second),
        )
        terms["money"].append(Amount(*(a + b for a, b in zip(harm, calls, strict=True))))
    sums = {name: _sum(each) for name, each in terms.items()}
    return sums | {"hours": sums["reviews"].times(inputs.minutes / 60)}


def _month(counts: Counts, plan: Plan, inputs: Inputs) -> Month:
    alone, twin = counts.plans[0], False
    if plan.setup in ("incumbent", "person") and plan.cases == alone.cases:
        rows = zip(_tally(plan, inputs.positions), _tally(alone, []), strict=True)
        # Each tally was rounded to six places.
        twin = all(math.dist(*pair) < 1e-5 for pair in rows)
    return Month(
        amounts=_amounts(counts, plan, inputs),
        priced=all(inputs.prices[id_] is not None for id_ in plan.evaluators),
        complete=plan.cases == [group.size for group in counts.groups],
        twin=twin,
    )


def compare(counts: Counts, inputs: Inputs) -> Comparison:
    """Each plan's month. One is the cheapest only if its whole range is under every other's.

    Plans share cases, so their errors are related. Ranges that do not meet differ whatever that
    relation is.
    """
    months = [_month(counts, plan, inputs) for plan in counts.plans]
    # There is always one of these: people alone.
    sound = [m for m in months if m.amounts and m.priced and m.complete and not m.twin]
    bar = min(month.amounts["money"].high for month in sound)
    contenders = [
        n
        for n, month in enumerate(months)
        if not month.twin and (not month.amounts or month.amounts["money"].low <= bar * (1 + 1e-9))
    ]
    moved = inputs.positions != [dial.start for dial in counts.dials]
    finding: Finding = "open"
    if any(share and not g.cases for share, g in zip(inputs.shares, counts.groups, strict=True)):
        finding = "unlabelled"
    elif len(contenders) == 1:
        # The verdict is about the candidate with the incumbent behind it, at the dials' start.
        judged = [
            0 if months[n].twin else n
            for n, plan in enumerate(counts.plans)
            if plan.setup == "incumbent" and counts.approved and not moved
        ]
        switches = counts.plans[contenders[0]].evaluators[:1] == [counts.candidate]
        finding = "unapproved" if switches and contenders != judged else "cheapest"
    return Comparison(months, finding, contenders, moved)
