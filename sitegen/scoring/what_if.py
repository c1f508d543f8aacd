"""The rates that the what-if page weighs, and the margins of the gaps between them.

A check has three costly fates: it is decided wrongly, goes to a person, or goes to the incumbent.
Each rate and margin is given for each outcome and fate, so that any mix and costs can weigh it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np

from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.figures import Figures
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.sample import Gaps
from sitegen.scoring.stats import Floats, Ints
from sitegen.scoring.switch.certainty import STEPS
from sitegen.scoring.switch.score import SwitchScore

# As many as a Score can have levels. Beyond that, the rarest outcomes are pooled.
MOST_OUTCOMES = 10
# An evaluator alone, the candidate with the incumbent or a person behind it, or people alone.
Setup = Literal["alone", "incumbent", "person", "people"]
DialKey = Literal["threshold", "within", "low", "high"]
# By outcome and fate.
Table = list[list[float]]
# Takes a label and some cases. Gives each case's share of each fate if it had that label, by case,
# dial, position and fate. NaN for a case that was never asked.
_Fates = Callable[[int, Ints], Floats]


@dataclass(frozen=True)
class Outcome:
    """One outcome, or several rare ones."""

    names: list[str]
    cases: int
    positive: bool


@dataclass(frozen=True)
class Dial:
    """A threshold, or one edge of a band, that the reader can move."""

    key: DialKey
    # Ascending. `steps` has the position of each among the candidate's thresholds.
    values: list[float]
    steps: list[int]
    # The position in `values` that the switch verdict is about.
    start: int


@dataclass(frozen=True)
class Way:
    """One way to get the checks done."""

    setup: Setup
    # The one that gets every check, then the one that gets those handed on.
    evaluators: list[str]
    # Whether the switch verdict approves it, with the dials at their start, or it is no switch.
    approved: bool
    # For each outcome, the labelled cases that it was asked.
    cases: list[int]
    # For each position of each dial, to be added up. One that no dial moves is [[rates]].
    rates: list[list[Table]]
    # The 95% margin of its gap from each way, with the dials at their start.
    margins: list[Table]
    # The same of its gap from itself at the start, laid out as `rates` is.
    drift: list[list[Table]]


@dataclass(frozen=True)
class Counts:
    outcomes: list[Outcome]
    dials: list[Dial]
    # With a switch, the candidate alone comes first.
    ways: list[Way]
    # Dollars for 1,000 new cases, by evaluator. None if unknown.
    prices: dict[str, float | None]
    # Outcomes' margins add in squares, unless a group spans two: then they may err together.
    power: int


def count(figures: Figures) -> Counts:
    """Takes the figures of a study that has labels."""
    grid, switch, sets = figures.grid, figures.switch, _outcome_sets(figures)
    members = [np.flatnonzero(np.isin(grid.expected, _labels(grid, names))) for names in sets]
    pair = [switch.candidate, switch.incumbent] if switch else []
    ids = list(dict.fromkeys([*pair, *(score.id for score in figures.ranked)]))
    dials = _dials(switch) if switch else []
    ways: list[tuple[Setup, list[str], _Fates]] = [
        ("alone", [id_], partial(_alone, grid, grid.runs[id_])) for id_ in ids
    ]
    if switch:
        ways.append(("incumbent", pair, partial(_backed, switch, dials, True)))
        ways += [("person", pair[:1], partial(_backed, switch, dials, False))] if dials else []
    ways.append(("people", [], lambda _, rows: np.tile([0.0, 1, 0], (len(rows), 1, 1, 1))))
    found = [_estimate(grid, names, [way[2] for way in ways], dials) for names in sets]
    # A fate that neither of two ways can have is no source of doubt.
    possible = np.array([[1, 1, setup == "incumbent"] for setup, _, _ in ways])

    def way(n: int, setup: Setup, ids: list[str]) -> Way:
        rates, margins, drift = (np.stack([each[n][k] for each in found], -2) for k in range(3))
        covers = [grid.runs[id_].covers for id_ in ids]
        asked = np.logical_and.reduce([grid.labelled, *covers])
        return Way(
            *(setup, ids, _approved(figures, setup, ids)),
            cases=[int(asked[rows].sum()) for rows in members],
            rates=rates.round(6).tolist(),
            margins=(margins * (possible | possible[n])[:, None]).round(4).tolist(),
            drift=(drift * possible[n]).round(3).tolist(),
        )

    groups = np.concatenate([np.unique(grid.sample.frame.group[rows]) for rows in members])
    return Counts(
        outcomes=[
            Outcome(names, len(rows), names == [grid.question.positive])
            for names, rows in zip(sets, members, strict=True)
        ],
        dials=dials,
        ways=[way(n, setup, ids) for n, (setup, ids, _) in enumerate(ways)],
        prices={id_: _price(figures.evaluators[id_]) for id_ in ids},
        power=2 if len(np.unique(groups)) == len(groups) else 1,
    )


def _approved(figures: Figures, setup: Setup, ids: list[str]) -> bool:
    wanted, switch = figures.grid.study.settings.switch, figures.switch
    if not wanted or ids in ([], [wanted.incumbent]):
        return True
    if not switch or switch.verdict != "shown" or ids[0] != switch.candidate:
        return False
    if setup == "alone":
        return not switch.queue_rule.handed_on.count
    return setup == "incumbent" and all(k.step == switch.step for k in switch.by_kind.values())


def _outcome_sets(figures: Figures) -> list[list[str]]:
    question, sizes = figures.grid.question, figures.outcomes
    named = question.positive, question.negative, question.abstain
    ranked = sorted(sizes, key=lambda outcome: (outcome not in named, -sizes[outcome]))
    rare = ranked[MOST_OUTCOMES - 1 :] if len(ranked) > MOST_OUTCOMES else []
    # Those with no labelled case stay apart, so that the others cannot speak for them.
    pools = [o for o in rare if sizes[o]], [o for o in rare if not sizes[o]]
    return [*([outcome] for outcome in sizes if outcome not in rare), *filter(None, pools)]


def _labels(grid: Grid, outcomes: list[str]) -> list[int]:
    question = grid.question
    return [n for n, name in enumerate(question.names) if question.outcome_of[name] in outcomes]


def _price(score: Score) -> float | None:
    """Unknown unless most answers have a cost, as on the switch page."""
    cost = score.usage.cost
    known = cost and 2 * cost.known >= score.answers
    return score.usage.new_case_usd_per_thousand if known else None


def _dials(switch: SwitchScore) -> list[Dial]:
    def dial(key: DialKey, steps: range, values: list[float]) -> Dial:
        ordered = sorted(steps, key=values.__getitem__)
        start = ordered.index(max(switch.step, steps.start))
        return Dial(key, [values[step] for step in ordered], ordered, start)

    if switch.signal is None:
        return []
    bands = [rule.band for rule in switch.sweep if rule.band]
    if not bands:
        return [dial("threshold", range(STEPS + 1), switch.cascade.pairing.certainty.thresholds)]
    # A band is shut for the first half of the thresholds.
    opening, (lows, highs) = range(STEPS // 2, STEPS + 1), map(list, zip(*bands, strict=True))
    if switch.signal == "level":
        return [dial("within", opening, lows)]
    return [dial("low", opening, lows), dial("high", opening, highs)]


def _events(grid: Grid, run: Run, label: int) -> Floats:
    """By fate, case and pass."""
    undecided = run.failed | grid.is_outcome(run.choice, grid.question.abstain)
    wrong = run.choice != label
    if positive := grid.question.positive:
        wrong = grid.flagged(run) != (label in _labels(grid, [positive]))
    return np.array([wrong & run.answered & ~undecided, undecided, 0 * undecided], dtype=float)


def _alone(grid: Grid, run: Run, label: int, rows: Ints) -> Floats:
    shares = (_events(grid, run, label)[:, rows] * run.parts[rows]).sum(axis=2)
    return np.where(run.covers[rows], shares, np.nan).T[:, None, None]


def _backed(
    switch: SwitchScore, dials: list[Dial], by_incumbent: bool, label: int, rows: Ints
) -> Floats:
    """The candidate keeps what it is sure of, and the incumbent or a person gets the rest."""
    cascade, pairing = switch.cascade, switch.cascade.pairing
    grid, new = pairing.grid, pairing.candidate
    kept, asked = _events(grid, new, label)[:, rows], new.covers
    handed = np.zeros_like(kept)
    handed[2 if by_incumbent else 1] = 1
    if by_incumbent:
        old, asked = _events(grid, pairing.incumbent, label), pairing.shared
        handed[:2] = [np.nan_to_num(pairing.expected(event)[rows]) for event in old[:2]]
    # The low edge decides for each "no", and the high edge for each "yes".
    sides = [new.choice != 0, new.choice == 0] if len(dials) == 2 else [new.asked]
    shares = []
    for side, steps in zip(sides, [dial.steps for dial in dials] or [[0]], strict=True):
        parts = (side * new.parts)[rows]
        changes = [cascade.kept_by_case(each, rows)[:, steps] for each in (kept - handed) * parts]
        shares.append(np.stack(changes, -1) + (handed * parts).sum(axis=2).T[:, None])
    return np.where(asked[rows, None, None, None], np.stack(shares, 1), np.nan)


def _estimate(
    grid: Grid, outcomes: list[str], ways: list[_Fates], dials: list[Dial]
) -> list[tuple[Floats, Floats, Floats]]:
    """For one outcome: each way's rates, margins and drift."""
    sample, order, labels = grid.sample, grid.sample.frame.order, _labels(grid, outcomes)
    own = {label: order[grid.expected[order] == label] for label in labels}
    cases, pairs = np.concatenate(list(own.values())), list(combinations(range(len(ways)), 2))
    fates = [np.concatenate([way(*each) for each in own.items()]) for way in ways]
    starts = [
        (np.arange(each.shape[1]), [d.start for d in dials] if each.shape[2] > 1 else [0])
        for each in fates
    ]

    def gaps(of: list[Floats]) -> Floats:
        """Between each pair of ways, then from each way's start: a column for each."""
        at = [each[:, dial, start] for each, (dial, start) in zip(of, starts, strict=True)]
        moves = [_filled(each - a[:, :, None], 0) for each, a in zip(of, at, strict=True)]
        parts = [*(at[a].sum(axis=1) - at[b].sum(axis=1) for a, b in pairs), *moves]
        return np.hstack([part.reshape(len(part), np.prod(part.shape[1:])) for part in parts])

    rates = []
    for each in fates:
        weight = sample.weight[cases] * ~np.isnan(each[:, 0, 0, 0])
        rates.append(np.abs(np.tensordot(weight / (weight.sum() or 1), _filled(each.copy(), 0), 1)))
    # A case with no label, for which the labels speak, may be of this outcome or not.
    open_ = np.flatnonzero(~sample.labelled & ((sample.drawn > 0) | sample.undrawn))
    value, known = gaps([each[None] for each in rates])[0], gaps(fates)
    low = high = np.zeros((len(open_), len(value)))
    for label in labels if len(open_) and len(cases) else ():
        could = gaps([way(label, open_) for way in ways])
        low, high = np.minimum(low, could), np.maximum(high, could)
    # A case that one was never asked could have gone either way.
    low, high = (_filled(np.vstack([known, e]), n) for e, n in ((low, -1), (high, 1)))
    found = sample.gap(cases, Gaps(np.append(cases, open_), low, high))
    margin = np.maximum(value - found.low, found.high - value)
    paired, *moves = np.split(margin, np.cumsum([3 * len(pairs), *(r.size for r in rates)])[:-1])
    margins = np.zeros((len(ways), len(ways), 3))
    margins[np.triu_indices(len(ways), 1)] = paired.reshape(-1, 3)
    drifts = [move.reshape(rate.shape) for move, rate in zip(moves, rates, strict=True)]
    for drift, start in zip(drifts, starts, strict=True):
        drift[start] = 0
    return list(zip(rates, margins + margins.swapaxes(0, 1), drifts, strict=True))


def _filled(values: Floats, unknown: float) -> Floats:
    """In place, which is several times quicker than `nan_to_num`."""
    values[np.isnan(values)] = unknown
    return values
