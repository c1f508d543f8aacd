"""The review queue: the next cases of each stratum, most from where a label tells most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.stats import Floats, Ints, Mask
from sitegen.scoring.switch.certainty import certainty
from sitegen.scoring.switch.score import SwitchScore
from sitegen.scoring.switch.verdict import FIRST_BATCH, Decision
from sitegen.study.labels import Sought

# With no switch there is no band, so an answer is unsure below this many hundredths of its scale.
UNSURE_BELOW = 80
# The least share of the draw for cases on which the graders agree, which keep accuracy itself and
# the share of positives known. Those matter more with no switch, or until a grader beats guessing.
_AGREEING, _AGREEING_IF_UNPROVED = 0.15, 0.5
# So many agreeing cases, and the first of each stratum, come early whatever their share.
_FEWEST_AGREEING = 12
# A verdict that is settled is drawn for this much less than one that is open.
_SETTLED = 0.05
_LISTED, _ROWS_TO_A_SPOT_CHECK = 300, 4


@dataclass(frozen=True)
class Queue:
    # By each case's index, in the order to work them: every reason why it is sought.
    why: dict[int, list[Sought]]
    # The cases that nobody has labelled, and that are left for a later queue.
    later: int
    # How many rows from the top to label before building again.
    first_rows: int

    @property
    def entries(self) -> list[tuple[int, Sought]]:
        """Each case with its main reason."""
        return [(index, reasons[0]) for index, reasons in self.why.items()]

    @property
    def reasons(self) -> Counter[Sought]:
        """A case with two reasons counts under both."""
        return Counter(sought for reasons in self.why.values() for sought in reasons)


def review_queue(grid: Grid, switch: SwitchScore | None) -> Queue:
    """Labels in doubt, then the draw, then the hard cases among those that came labelled."""
    cases, reviews, tied = grid.study.cases, grid.study.reviews, set(grid.study.disputed)
    why: dict[int, list[Sought]] = {n: ["disputed"] for n, c in enumerate(cases) if c.id in tied}
    kinds = (list(switch.by_kind.values()) or [switch]) if switch else []
    drawn, batch = next_to_label(grid, [kind.decision for kind in kinds])
    drawn = drawn[~np.isin(drawn, list(why))]
    suspect = [
        n for k in kinds for c in k.checks if c.wants == "checking" for n in c.named.tolist()
    ]
    why |= {index: ["disagreement"] for index in suspect}
    first_rows = min(len(why) + batch, len(why) + len(drawn)) if batch or suspect else 0
    signs: dict[Sought, Mask] = {"disagreement": grid.disagreement, "unsure": _unsure(grid, switch)}
    doubts, order = np.sum(list(signs.values()), axis=0), grid.sample.frame.order.tolist()
    again = [n for n in order if grid.labelled[n] and cases[n].id not in reviews]
    listed = drawn[: max(batch, _LISTED)].tolist()
    for index in [*listed, *_with_spot_checks(again, doubts)]:
        why[index] = [sign for sign, shown in signs.items() if shown[index]] or ["spot check"]
    return Queue(why, later=len(drawn) - len(listed), first_rows=first_rows)


def next_to_label(grid: Grid, decisions: Sequence[Decision]) -> tuple[Ints, int]:
    """Every unlabelled case in the order to label them, and how many to label before a new look.

    Takes the decision for each kind, in order. Any top part holds the next cases of each stratum.
    """
    draw, strata, labelled = grid.draw, grid.draw.strata, grid.labelled
    due, batch = np.full(len(labelled), np.inf), 0
    for kind in np.unique(strata.kind[~labelled]).tolist():
        decision = decisions[kind] if decisions else None
        lines = [line for line in draw.lines if strata.kind[line[0]] == kind]
        have = sum(int((labelled & ~draw.chosen)[line].sum()) for line in lines)
        turns = _turns(grid, lines, decision)
        waiting = np.concatenate(lines)[~labelled[np.concatenate(lines)]]
        owed = np.isin(waiting, _owed(grid, decision)) if decision else False
        turn = np.where(owed, -1, np.concatenate(turns)[~labelled[np.concatenate(lines)]])
        # Each look is at half as many labels again at most, since the figures will move.
        asked = decision.more_labels or 0 if decision else FIRST_BATCH * (have < FIRST_BATCH)
        wanted = min(asked, max(FIRST_BATCH, have // 2), len(waiting))
        ranks = np.argsort(np.argsort(turn, kind="stable")) + 1
        due[waiting] = ranks / wanted if wanted else 1 + ranks / (FIRST_BATCH * _SETTLED)
        batch += wanted
    order = grid.sample.frame.order[~labelled[grid.sample.frame.order]]
    return order[np.argsort(due[order], kind="stable")], batch


def _turns(grid: Grid, lines: list[Ints], decision: Decision | None) -> list[Floats]:
    """For each case of each line, about how many labels are drawn in all before its turn."""
    sizes = np.array([len(line) for line in lines])
    agree = ~grid.draw.strata.differ[[line[0] for line in lines]]
    stakes = decision.stakes if decision else 1.0 * grid.draw.strata.differ
    # Neyman's allocation. Labelled cases may have more passes, and so more at stake.
    spread = [
        max(stakes[line].mean(), stakes[line[grid.labelled[line]]].sum() / max(1, drawn))
        for line in lines
        for drawn in [int(grid.labelled[line].sum())]
    ]
    aimed, even = sizes * np.sqrt(spread), np.sqrt(sizes) * (agree if agree.any() else 1)
    unproved = not decision or any(c.name == "guessing" and c.wants for c in decision.checks)
    least = _AGREEING_IF_UNPROVED if unproved else _AGREEING
    shares = (1 - least) * aimed / (aimed.sum() or 1) + least * even / even.sum() + 1e-4
    early = np.maximum(1, _FEWEST_AGREEING * agree * even / even.sum())
    return [
        np.where(places < first, places / first, places / share)
        for line, share, first in zip(lines, shares, early, strict=True)
        for places in [np.arange(len(line)) + 0.5]
    ]


def _owed(grid: Grid, decision: Decision) -> list[int]:
    """The first unlabelled cases of each rare option that the graders differ over."""
    owed: list[int] = []
    for check in decision.checks:
        if check.name == "rare option" and check.more_labels:
            waiting = check.rows[~grid.labelled[check.rows]].tolist()
            owed += sorted(waiting, key=grid.sample.frame.place.__getitem__)[: check.more_labels]
    return owed


def _with_spot_checks(cases: list[int], doubts: Ints) -> list[int]:
    """The hard cases, with an easy one in every fourth row so that a reviewer cannot tell."""
    easy, rows = (index for index in cases if not doubts[index]), []
    for index in sorted((n for n in cases if doubts[n]), key=lambda n: -doubts[n]):
        rows.append(index)
        if (len(rows) + 1) % _ROWS_TO_A_SPOT_CHECK == 0 and (spot := next(easy, None)) is not None:
            rows.append(spot)
    return rows


def _unsure(grid: Grid, switch: SwitchScore | None) -> Mask:
    """The cases that the candidate hands on or, with no switch, that any evaluator is unsure of."""
    if switch:
        return switch.queue
    unsure = np.zeros(len(grid.expected), dtype=bool)
    for run in grid.runs.values():
        sure = certainty(run)
        steps = sure.steps if sure.signal else np.where(run.answered, UNSURE_BELOW, -1)
        unsure |= run.unstable | (run.asked & (steps < UNSURE_BELOW)).any(axis=1)
    return unsure
