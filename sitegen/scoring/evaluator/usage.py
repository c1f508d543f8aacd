"""Time, tokens and cost."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, mean

# Milliseconds or dollars too few to divide by, or to place on a log scale.
NEGLIGIBLE = 1e-12
# Repeats are clearly cheaper at this share of the first pass, by this many standard errors.
_CHEAPER, _CLEARLY = 0.8, 3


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
class FirstPass:
    """What a new case takes. Each is None unless the repeats took clearly less, as from a cache."""

    model_ms: Latency | None
    wall_ms: Latency | None
    pass_ms: float | None
    usd_per_thousand: float | None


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
    first_pass: FirstPass

    def latency(self, clock: str | None) -> Latency | None:
        return {"model_ms": self.model_ms, "wall_ms": self.wall_ms}.get(clock or "")

    def first_pass_latency(self, clock: str | None) -> Latency | None:
        first = self.first_pass
        return {"model_ms": first.model_ms, "wall_ms": first.wall_ms}.get(clock or "")

    def new_case_latency(self, clock: str | None) -> Latency | None:
        return self.first_pass_latency(clock) or self.latency(clock)

    @property
    def new_pass_ms(self) -> float | None:
        return self.first_pass.pass_ms or self.pass_ms

    @property
    def new_case_usd_per_thousand(self) -> float | None:
        return self.first_pass.usd_per_thousand or self.usd_per_thousand


def usage(run: Run) -> Usage:
    latencies = {clock: _latency(ms, run.mean(ms)) for clock, ms in run.times.items()}
    first_waits = {
        clock: _latency(first, mean(first))
        for clock, ms in run.times.items()
        if (first := dearer_first_pass(run, ms)) is not None
    }
    cost, first_cost = _total(run, run.cost), dearer_first_pass(run, run.cost)
    reported = int(np.count_nonzero(~np.isnan(run.reported_cost)))
    basis = None
    if cost:
        mixed = "reported and list price"
        basis = {0: "list price", cost.known: "reported"}.get(reported, mixed)
    pass_clock = next((clock for clock in ("wall_ms", "model_ms") if clock in latencies), None)
    return Usage(
        model_ms=latencies.get("model_ms"),
        wall_ms=latencies.get("wall_ms"),
        tokens={kind: _total(run, counts) for kind, counts in run.tokens.items()},
        cost=cost,
        cost_basis=basis,
        usd_per_thousand=1000 * cost.mean if cost else None,
        pass_ms=latencies[pass_clock].mean * len(run.covers) if pass_clock else None,
        pass_clock=pass_clock,
        first_pass=FirstPass(
            model_ms=first_waits.get("model_ms"),
            wall_ms=first_waits.get("wall_ms"),
            pass_ms=first_waits[pass_clock].mean * len(run.covers)
            if pass_clock in first_waits
            else None,
            usd_per_thousand=None if first_cost is None else mean(1000 * first_cost),
        ),
    )


def dearer_first_pass(run: Run, spent: Floats) -> Floats | None:
    """Each case's time or cost in its first pass, if its repeats took clearly less. Else None."""
    first, known = run.in_first_pass(spent), (~np.isnan(spent)).sum(axis=1)
    repeated = ~np.isnan(first) & (known > 1)
    if (cases := int(repeated.sum())) < 2:
        return None
    dear = first[repeated]
    saving = dear - (np.nansum(spent[repeated], axis=1) - dear) / (known[repeated] - 1)
    noise = _CLEARLY * saving.std(ddof=1) / math.sqrt(cases)
    return first if saving.mean() > max(noise, (1 - _CHEAPER) * dear.mean(), NEGLIGIBLE) else None


def shared_clock(runs: Iterable[Run]) -> str | None:
    """The clock that most of these saved. Times from different clocks are never compared."""
    saved = [clock for run in runs for clock in run.times]
    return max(("model_ms", "wall_ms"), key=saved.count) if saved else None


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    if numerator is None or denominator is None or denominator < NEGLIGIBLE:
        return None
    return numerator / denominator


def _latency(ms: Floats, average: float | None) -> Latency:
    known = ms[~np.isnan(ms)]
    return Latency(known.size, average or 0.0, *np.percentile(known, [5, 25, 50, 75, 95]).tolist())


def _total(run: Run, values: Floats) -> Total | None:
    if (average := run.mean(values)) is None:
        return None
    known = values[~np.isnan(values)]
    return Total(math.fsum(known.tolist()), known.size, average)
