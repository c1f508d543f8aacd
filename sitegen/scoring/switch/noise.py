"""The gate's test: has a figure fallen by more than the noise between passes explains?

The cases are frozen, so that noise is the only kind. If nothing had changed, each case's passes
could have been dealt to the two sides at random, which gives an exact test.
"""

from typing import NamedTuple

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.run import Run
from sitegen.scoring.stats import ROUNDING, Ints, Mask

# One case settles that it changed if chance would do the same less often than this, when it went
# from every pass to none, or than the next, when it did not. Five passes a side are enough.
_FLIP, _PLUNGE = 0.01, 0.001
# With few passes, a fall this unlikely is worth asking again about.
_SUSPICIOUS = 0.05
# A repeat that takes under this share of the first pass, and says the same, came from a cache.
_CACHED = 0.25


class Fall(NamedTuple):
    before: float | None
    change: float | None
    # None if the change is within what is allowed, and so was not tested.
    p: float | None
    real: bool
    # If it is not real: the cases with too few passes to rule it out.
    ask_again: Ints


class Tally:
    """For one figure, each case's count of good answers and of passes, on each side."""

    def __init__(self, new: Ints, new_passes: Ints, old: Ints, old_passes: Ints) -> None:
        self._counts = np.array([new, new_passes, old, old_passes])
        # A case that the baseline lacks is taken at its best, and can only ever be undecided.
        self._before = np.where(old_passes, old / np.maximum(old_passes, 1), 1)
        self.change = np.where(new_passes, new / np.maximum(new_passes, 1) - self._before, 0)
        code = np.ravel_multi_index(tuple(self._counts), tuple(self._counts.max(axis=1) + 1))
        _, first, shape = np.unique(code, return_index=True, return_inverse=True)
        chances = np.array([_chances(*each) for each in self._counts.T[first].tolist()])[shape]
        self._thin: Mask = chances[:, 1] > _FLIP
        flipped = self.change == -1
        self.plunged: Mask = (flipped & ~self._thin) | (chances[:, 0] <= _PLUNGE)
        self.maybe_plunged: Mask = flipped & self._thin

    def fall(self, cases: Ints, allowed: float, level: float) -> Fall:
        """It is real if it is beyond what is allowed, with a p of `level` or less."""
        cases = cases[self._counts[1, cases] > 0]
        lacked = self._counts[3, cases] == 0
        shared = cases[~lacked]
        means = stats.mean(self._before[shared]), stats.mean(self.change[shared])

        def beyond(counted: Ints, of: Ints) -> bool:
            return bool(-self.change[counted].sum() > (allowed + ROUNDING) * len(of))

        if not beyond(shared, shared) and not beyond(cases, cases):
            return Fall(*means, None, False, cases[:0])
        p = stats.reshuffle_p(*self._counts[:, shared])
        real = beyond(shared, shared) and p <= level
        # With few passes noise cannot be ruled out, but nor can whole cases that changed sides.
        thin, stark = self._thin[cases], (np.abs(self.change[cases]) == 1) | lacked
        in_doubt = not real and (p <= _SUSPICIOUS or beyond(cases[thin & stark], cases))
        return Fall(*means, p, real, cases[thin & (self.change[cases] < 0) & in_doubt])


def _chances(new: int, new_passes: int, old: int, old_passes: int) -> tuple[float, float]:
    """For one unchanged case: the chance of this few hits, and of going from every pass to none."""
    seen = sum(stats.dealt_chances(new_passes, old_passes, new + old)[: new + 1])
    return seen, stats.dealt_chances(new_passes, old_passes, old_passes)[0]


def cached_repeats(run: Run) -> Mask:
    """The answers that only repeat an earlier one. They say nothing of the noise."""
    same = run.choice == run.in_first_pass(run.choice)[:, None]
    for spent in (*run.times.values(), run.reported_cost):
        slight = spent < _CACHED * run.in_first_pass(spent)[:, None]
        # A cache of prompts is quick too, but its answers can differ.
        if 4 * slight.sum() > run.asked.sum() - run.covers.sum() and same[slight].all():
            return np.asarray(slight)
    return np.zeros_like(run.asked)
