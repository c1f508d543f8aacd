"""Weighs the what-if rates by a volume, a mix and costs, for a reader who has no scripts.

The page's script does these sums for everyone else, and a test holds the two alike. It alone gives
the ranges and the finding.
"""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.what_if import Counts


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


@dataclass(frozen=True)
class Month:
    # Its position among the ways.
    way: int
    # By "misses", "alarms", "reviews" and "hours".
    counts: dict[str, float]
    cost: float


def months(counts: Counts, inputs: Inputs) -> list[Month]:
    """Cheapest first. It leaves out a way that was asked no case of an outcome in the mix."""
    volume = inputs.checks * np.array(inputs.shares)
    positive = np.array([outcome.positive for outcome in counts.outcomes])
    found = []
    for n, way in enumerate(counts.ways):
        if any(share and not cases for share, cases in zip(inputs.shares, way.cases, strict=True)):
            continue
        at = (t[inputs.positions[dial] if len(t) > 1 else 0] for dial, t in enumerate(way.rates))
        rates = np.sum(list(at), axis=0)
        misses, alarms = (volume * [positive, ~positive]) @ rates[:, 0]
        _, reviews, handed = volume @ rates
        calls = zip(way.evaluators, (inputs.checks, handed), strict=False)
        cost = misses * inputs.miss + alarms * inputs.alarm + reviews * inputs.review
        cost += sum((inputs.prices[id_] or 0) * count / 1000 for id_, count in calls)
        hours = reviews * inputs.minutes / 60
        amounts = {"misses": misses, "alarms": alarms, "reviews": reviews, "hours": hours}
        found.append(Month(n, amounts, cost))
    return sorted(found, key=lambda month: round(month.cost, 4))
