"""Where two evaluators part: how often they agree, and the cases that make up their gap."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.stats import ROUNDING, Floats, Mask, Share
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.pairing import Pairing


@dataclass(frozen=True)
class Edge:
    """The labelled cases on which one evaluator is right in more of its passes than the other."""

    cases: Mask
    # What they add to its accuracy. One side's less the other's is the pair's gap.
    gain: float


def edge(grid: Grid, winner: str, loser: str) -> Edge:
    a, b = grid.runs[winner], grid.runs[loser]
    shared = grid.labelled & a.covers & b.covers
    ahead: Floats = np.where(shared, a.by_case(a.right) - b.by_case(b.right), 0)
    cases, weight = ahead > ROUNDING, grid.sample.weight * shared
    return Edge(cases, float(np.average(ahead * cases, weights=weight)))


def agreement(grid: Grid, a: str, b: str) -> Share:
    """How often they give the same answer, counted as the switch counts it. It needs no label."""
    pairing = Pairing(grid, grid.runs[a], grid.runs[b])
    return Cascade(pairing, pairing.shared).share(pairing.same)
