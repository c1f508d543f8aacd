"""Time, tokens and cost."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sitegen.scoring.grid import Run
from sitegen.scoring.stats import Floats, mean

# Milliseconds or dollars too few to divide by, or to place on a log scale.
NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Latency:
    known: int
    mean: float
    p5: float
    p25: float
    p50: float
    p75: float
    p95: float


@dataclass(frozen=True)
class Total:
    """A sum over the `known` answers that saved the figure."""

    total: float
    known: int
    mean: float


@dataclass(frozen=True)
class Usage:
    model_ms: Latency | None
    wall_ms: Latency | None
    tokens: dict[str, Total | None]
    cost: Total | None
    cost_basis: str | None
    usd_per_thousand: float | None
    # Every case once, one request at a time, by `pass_clock`.
    pass_ms: float | None
    pass_clock: str | None

    def latency(self, clock: str | None) -> Latency | None:
        return {"model_ms": self.model_ms, "wall_ms": self.wall_ms}.get(clock or "")


def usage(run: Run) -> Usage:
    latencies = {clock: _latency(ms) for clock, ms in run.times.items()}
    cost = _total(run.cost)
    reported = int(np.count_nonzero(~np.isnan(run.reported_cost)))
    basis = None
    if cost:
        mixed = "reported and list price"
        basis = {0: "list price", cost.known: "reported"}.get(reported, mixed)
    pass_clock = next((clock for clock in ("wall_ms", "model_ms") if clock in latencies), None)
    return Usage(
        model_ms=latencies.get("model_ms"),
        wall_ms=latencies.get("wall_ms"),
        tokens={kind: _total(counts) for kind, counts in run.tokens.items()},
        cost=cost,
        cost_basis=basis,
        usd_per_thousand=1000 * cost.mean if cost else None,
        pass_ms=latencies[pass_clock].mean * len(run.rows) if pass_clock else None,
        pass_clock=pass_clock,
    )


def shared_clock(runs: Iterable[Run]) -> str | None:
    """The clock that most of these saved. Times from different clocks are never compared."""
    saved = [clock for run in runs for clock in run.times]
    return max(("model_ms", "wall_ms"), key=saved.count) if saved else None


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    if numerator is None or denominator is None or denominator < NEGLIGIBLE:
        return None
    return numerator / denominator


def _latency(ms: Floats) -> Latency:
    known = ms[~np.isnan(ms)]
    percentiles = np.percentile(known, [5, 25, 50, 75, 95]).tolist()
    return Latency(known.size, mean(known) or 0.0, *percentiles)


def _total(values: Floats) -> Total | None:
    known = values[~np.isnan(values)]
    if not known.size:
        return None
    total = math.fsum(known.tolist())
    return Total(total, known.size, total / known.size)
