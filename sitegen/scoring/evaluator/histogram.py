"""How an evaluator's waits are spread."""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.evaluator.usage import NEGLIGIBLE
from sitegen.scoring.stats import Floats

_BARS = 24


@dataclass(frozen=True)
class Bar:
    from_ms: float
    to_ms: float
    answers: int


def wait_histogram(ms: Floats) -> list[Bar]:
    """Counts waits in bars of equal width on a log scale. Empty unless two waits differ."""
    # A log scale has no place for zero.
    ms = ms[ms > NEGLIGIBLE]
    if not ms.size or ms.min() == ms.max():
        return []
    edges = np.geomspace(min(ms.min(), ms.max() / 2), ms.max(), _BARS + 1).tolist()
    counts = np.histogram(ms, edges)[0].tolist()
    return [Bar(*bar) for bar in zip(edges, edges[1:], counts, strict=False)]
