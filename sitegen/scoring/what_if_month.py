"""Weighs the what-if rates by a volume, a mix and costs, for the page's worked example.

templates/js/what_if_month.js does the same sums for the reader's own, and a test holds them alike.
"""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.stats import Floats
from sitegen.scoring.what_if import Counts, Table


@dataclass(frozen=True)
class Inputs:
    checks: float
    # For each outcome. They add up to 1.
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


@dataclass
class Month:
    # Its position among the ways.
    way: int
    # By "misses", "alarms", "reviews" and "hours".
    counts: dict[str, float]
    # By "misses", "alarms", "reviews" and "calls".
    dollars: dict[str, float]
    cost: float
    # If not, the cost leaves out a price, so it is only a floor.
    priced: bool
    approved: bool
    # What it costs over the cheapest, and the 95% margin of that.
    extra: float = 0
    margin: float = 0


def months(counts: Counts, inputs: Inputs) -> list[Month]:
    """Cheapest first. It leaves out a way that is unknown, or that is just the first way again."""

    def dialled(tables: list[list[Table]]) -> Floats:
        at = [each[inputs.positions[n] if len(each) > 1 else 0] for n, each in enumerate(tables)]
        return np.asarray(np.sum(at, axis=0))

    price = {id_: (dollars or 0) / 1000 for id_, dollars in inputs.prices.items()}
    fallback = sum(price[id_] for way in counts.ways for id_ in way.evaluators[1:])
    volume, positive = (
        inputs.checks * np.array(inputs.shares),
        [o.positive for o in counts.outcomes],
    )
    moved = inputs.positions != [dial.start for dial in counts.dials]
    found = []
    for n, way in enumerate(counts.ways):
        rates, backed = dialled(way.rates), way.setup in ("incumbent", "person")
        approved = way.approved and not (backed and moved)
        twin = backed and np.abs(rates - dialled(counts.ways[0].rates)).max() < 1e-5
        if twin and (counts.ways[0].approved or not approved):
            continue
        if any(share and not cases for share, cases in zip(inputs.shares, way.cases, strict=True)):
            continue
        misses, alarms = (volume * [positive, np.logical_not(positive)]) @ rates[:, 0]
        _, reviews, handed = volume @ rates
        dollars = {
            "misses": misses * inputs.miss,
            "alarms": alarms * inputs.alarm,
            "reviews": reviews * inputs.review,
            "calls": sum(inputs.checks * price[e] for e in way.evaluators[:1]) + handed * fallback,
        }
        hours = reviews * inputs.minutes / 60
        amounts = {"misses": misses, "alarms": alarms, "reviews": reviews, "hours": hours}
        priced = all(inputs.prices[id_] is not None for id_ in way.evaluators)
        found.append(Month(n, amounts, dollars, sum(dollars.values()), priced, approved))
    found.sort(key=lambda month: int(month.cost * 1e4 + 0.5))
    stakes = [[inputs.miss if each else inputs.alarm, inputs.review, fallback] for each in positive]
    for month in found[1:]:
        way, best = counts.ways[month.way], counts.ways[found[0].way]
        # Added in full, margins hold however an outcome's fates go together.
        margins = dialled(way.drift) + way.margins[found[0].way] + dialled(best.drift)
        month.margin = float(np.linalg.norm(volume * (margins * stakes).sum(axis=1), counts.power))
        month.extra = max(0, month.cost - found[0].cost)
    return found
