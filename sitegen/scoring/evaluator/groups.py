"""How often a whole group, such as a pull request, is wrongly stopped or wrongly let through."""

from dataclasses import dataclass, field

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.draw import Origin
from sitegen.scoring.frame import Frame
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.sample import Sample
from sitegen.scoring.stats import NONE, Interval, Mask, Share


@dataclass(frozen=True)
class GroupRate:
    """Counts each group once in each pass that all its cases were asked."""

    groups: int
    share: Share
    interval: Interval | None
    # The cases of the groups to which it ever happened.
    cases: Mask = field(repr=False)


@dataclass(frozen=True)
class GroupErrors:
    # Groups with no positive case, of which any case is flagged.
    false_alarms: GroupRate
    # Groups with a positive case, of which none is flagged.
    let_through: GroupRate


def group_errors(grid: Grid, run: Run) -> GroupErrors | None:
    """On wholly labelled groups. None unless there is a positive outcome, and more than copies."""
    frame = grid.sample.frame

    def any_of(values: Mask) -> Mask:
        found = np.zeros(values.shape, dtype=bool)
        np.logical_or.at(found, frame.group, values)
        return found

    if not (grid.question.positive and (frame.group != frame.copy).any()):
        return None
    # The queue aims at disagreements, so the groups that it happens to complete are no fair sample.
    aimed = (grid.draw.origin == Origin.QUEUE) & grid.sample.estimated
    whole = any_of(grid.labelled) & ~any_of(~grid.labelled | aimed)
    asked, bad = whole[:, None] & ~any_of(~run.asked), any_of(grid.positive)
    stopped = any_of(grid.flagged(run))
    if not asked[frame.group[frame.group_size > 1]].any():
        return None

    def rate(groups: Mask, happened: Mask) -> GroupRate:
        passes, hits = (
            (asked * groups[:, None]).sum(axis=1),
            (asked & happened).sum(axis=1) * groups,
        )
        rows, parts = np.flatnonzero(passes), 1 / np.maximum(passes, 1)
        each = Sample.plain(Frame.apart(len(passes)), np.where(passes, 0, NONE))
        found = each.rate(rows, (hits * parts)[rows, None], passes[rows])
        share = stats.share(hits, passes, parts)
        return GroupRate(len(rows), share, found.interval if found else None, hits[frame.group] > 0)

    return GroupErrors(rate(~bad, stopped), rate(bad, ~stopped))
