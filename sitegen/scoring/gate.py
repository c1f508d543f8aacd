"""Has a candidate fallen behind a baseline?"""

from dataclasses import dataclass

import numpy as np

from sitegen.scoring.grid import Grid, Run
from sitegen.scoring.pairs import Pair, compare
from sitegen.scoring.stats import ROUNDING, Mask, Share, share


@dataclass(frozen=True)
class Gate:
    candidate: Run
    baseline: Run
    candidate_accuracy: Share
    baseline_accuracy: Share
    pair: Pair
    max_drop: float
    min_accuracy: float | None
    fell_too_far: bool
    fell_distinguishably: bool
    under_minimum: bool
    newly_cleared: Mask
    # Positions of the cases whose mix of answers changed, the largest fall first.
    changed: list[int]
    unpinned: list[str]

    @property
    def passed(self) -> bool:
        fell = self.fell_too_far or self.fell_distinguishably or self.under_minimum
        return not (fell or self.newly_cleared.any() or self.unpinned)


def run_gate(
    grid: Grid,
    candidate: Run,
    baseline: Run,
    max_drop: float,
    min_accuracy: float | None,
    unpinned: list[str],
) -> Gate:
    """`max_drop` and `min_accuracy` are fractions."""
    (pair,) = compare([candidate, baseline], grid.labelled)
    accuracy = share(candidate.right, candidate.scored)
    now, before = (_clears(grid, run).mean(axis=1) for run in (candidate, baseline))
    # Cleared for the first time, or cleared in most passes for the first time.
    newly = ((now > 0) & (before == 0)) | ((now > 0.5) & (before <= 0.5))
    newly_cleared = newly & grid.is_outcome(grid.expected, grid.question.positive)
    moved = candidate.votes * len(baseline.passes) != baseline.votes * len(candidate.passes)
    gain = candidate.right.mean(axis=1) - baseline.right.mean(axis=1)
    order = np.lexsort((gain, ~newly_cleared))
    return Gate(
        candidate=candidate,
        baseline=baseline,
        candidate_accuracy=accuracy,
        baseline_accuracy=share(baseline.right, baseline.scored),
        pair=pair,
        max_drop=max_drop,
        min_accuracy=min_accuracy,
        fell_too_far=-pair.difference > max_drop + ROUNDING,
        fell_distinguishably=pair.distinguishable and pair.difference < 0,
        under_minimum=accuracy.count / accuracy.of < (min_accuracy or 0) - ROUNDING,
        newly_cleared=newly_cleared,
        changed=order[moved.any(axis=1)[order]].tolist(),
        unpinned=unpinned,
    )


def _clears(grid: Grid, run: Run) -> Mask:
    """If the question names no negative outcome, any decision but the positive one clears."""
    question = grid.question
    if question.negative is not None:
        return grid.is_outcome(run.choice, question.negative)
    flagged, abstained = (
        grid.is_outcome(run.choice, o) for o in (question.positive, question.abstain)
    )
    return run.answered & ~flagged & ~abstained
