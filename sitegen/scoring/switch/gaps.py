"""For each case and threshold: the two graders together, minus the incumbent alone."""

from functools import cached_property

import numpy as np

from sitegen.scoring.measures import Figure, Measure, merits
from sitegen.scoring.sample import Gaps
from sitegen.scoring.stats import NONE, Floats, Ints, Mask
from sitegen.scoring.switch.cascade import Cascade


class Replay:
    """Reads a cascade on the cases that both were asked or, if `strict`, on them all.

    A strict reading counts what the candidate lacks as wrong. It takes the incumbent to be as
    right in its failed calls as in its others, and right on a case that it never answered.
    """

    def __init__(self, cascade: Cascade, *, strict: bool = False) -> None:
        self.cascade, self.strict, pairing = cascade, strict, cascade.pairing
        self.counted: Mask = cascade.cases & (pairing.shared | strict)
        self._made: dict[tuple[Figure, bytes], Gaps] = {}

    @cached_property
    def moving(self) -> Mask:
        """The cases whose label could move a gap."""
        pairing = self.cascade.pairing
        return self.counted & (pairing.differing | (pairing.incomplete & self.strict))

    def gaps(self, measure: Measure) -> Gaps:
        key = measure.figure, measure.labels.tobytes()
        if (made := self._made.get(key)) is None:
            made = self._gaps(measure.figure, measure.labels)
            # A label's gaps are asked for once, and there may be hundreds of labels.
            self._made |= {key: made} if measure.label is None else {}
        if measure.tagged is None:
            return made
        inside = np.isin(made.rows, measure.cases, kind="table")
        return Gaps(made.rows[inside], made.low[inside], made.high[inside])

    def _gaps(self, figure: Figure, labels: Mask) -> Gaps:
        pairing, size = self.cascade.pairing, self.cascade.size
        grid, table = pairing.grid, merits(pairing.grid, figure)
        # Where the strata cannot tell, a case that only one was asked could hold anything.
        blind = self.cascade.cases & ~self.counted & grid.sample.undrawn
        blind &= not grid.draw.strata.paired
        rows = np.flatnonzero((self.moving | blind) & np.append(labels, True)[grid.expected])
        expected, (low, high) = grid.expected[rows], np.zeros((2, len(rows), size))
        for label in np.flatnonzero(labels).tolist():
            at = np.flatnonzero(np.isin(expected, (label, NONE)) & ~blind[rows])
            changes, lost = self._changes(table[label], rows[at])
            moved = changes.any(axis=1) | (lost > 0)
            at, changes, lost = at[moved], changes[moved], lost[moved]
            gap = self.cascade.kept_by_case(changes, rows[at]) - lost[:, None]
            known = expected[at, None] == label
            low[at] = np.where(known, gap, np.minimum(low[at], gap))
            high[at] = np.where(known, gap, np.maximum(high[at], gap))
        low[blind[rows]], high[blind[rows]] = -1, 1
        return Gaps(rows, low, high)

    def _changes(self, good: Mask, rows: Ints) -> tuple[Floats, Floats]:
        """What keeping each answer would gain, and what each case loses whatever is kept."""
        pairing = self.cascade.pairing
        new, old = pairing.candidate, pairing.incumbent
        counted = (old.answered if self.strict else old.asked)[rows]
        theirs, passes = good[old.choice[rows]] & counted, counted.sum(axis=1)
        rate = np.where(passes, theirs.sum(axis=1) / np.maximum(passes, 1), 1)
        filled = np.where(counted, theirs, rate[:, None])
        fallback = np.take_along_axis(filled, pairing.partner[rows], axis=1)
        fallback = np.where(pairing.alike[rows], fallback, rate[:, None])
        lacking = pairing.lacking[rows] * self.strict
        changes = (good[new.choice[rows]] - fallback) * new.parts[rows] * (1 - lacking[:, None])
        return changes, lacking * rate

    def accuracy(self, rows: Ints) -> Floats:
        """Each case's share of right answers together, in which a missing answer is wrong."""
        pairing = self.cascade.pairing
        new, theirs = pairing.candidate, pairing.right.old_rate[rows]
        kept = self.cascade.kept_by_case((new.right[rows] - theirs) * new.parts[rows], rows)
        together = kept + (theirs * new.parts[rows]).sum(axis=1, keepdims=True)
        return np.asarray(together * (1 - pairing.lacking[rows, None] * self.strict))
