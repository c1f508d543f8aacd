"""The counts that the what-if page weighs: what each way of checking does with each outcome."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.figures import Figures
from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Floats, Ints, Mask
from sitegen.scoring.switch.certainty import STEPS
from sitegen.scoring.switch.score import SwitchScore

# As many as a Score can have levels. Beyond that, the rarest outcomes are pooled.
MOST_GROUPS = 10
# An evaluator alone, the candidate with the incumbent or a person behind it, or people alone.
Setup = Literal["alone", "incumbent", "person", "people"]
DialKey = Literal["threshold", "within", "low", "high"]
# For each group, in cases: decided wrongly, sent to a person, and sent to the incumbent.
Tally = list[list[float]]


@dataclass(frozen=True)
class Group:
    """The labelled cases of one outcome, or of several rare ones."""

    outcomes: list[str]
    cases: int
    # How many independent cases of equal weight would tell as much. Tallies are scaled to it.
    size: float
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
class Plan:
    """One way to get the checks done."""

    setup: Setup
    # The one that gets every check, then the one that gets those handed on.
    evaluators: list[str]
    # For each group, the labelled cases that these were asked, scaled as its size is.
    cases: list[float]
    # A tally for each position of each dial, to be added up. One that no dial moves is [[tally]].
    tallies: list[list[Tally]]


@dataclass(frozen=True)
class Counts:
    groups: list[Group]
    dials: list[Dial]
    plans: list[Plan]
    # Dollars for 1,000 new cases, by evaluator. None if unknown.
    prices: dict[str, float | None]
    candidate: str | None
    # Whether the switch verdict is a go-ahead, for all cases and for each kind.
    approved: bool


def count(figures: Figures) -> Counts:
    """Takes the figures of a study that has labels."""
    grid, switch, wanted = figures.grid, figures.switch, figures.grid.study.settings.switch
    sets, positive = _outcome_sets(figures), grid.question.positive
    members, weight = [_cases_of(grid, outcomes) for outcomes in sets], grid.sample.weight.copy()
    for rows in filter(len, members):
        squares = (grid.sample.by_group(rows, weight[rows, None]) ** 2).sum()
        weight[rows] *= weight[rows].sum() / squares
    groups = [
        Group(outcomes, len(rows), _size(weight, rows), outcomes == [positive])
        for outcomes, rows in zip(sets, members, strict=True)
    ]
    pair = [switch.candidate, switch.incumbent] if switch else []
    ids = list(dict.fromkeys([*pair, *(score.id for score in figures.ranked)]))
    plans = [_alone(grid, grid.runs[id_], members, weight) for id_ in ids]
    dials = _dials(switch) if switch else []
    if switch:
        setups: list[Setup] = ["incumbent", "person"] if dials else ["incumbent"]
        plans[2:2] = [_backed(switch, setup, dials, members, weight) for setup in setups]
    everything = [[0.0, group.size, 0.0] for group in groups]
    plans.append(Plan("people", [], [group.size for group in groups], [[everything]]))
    verdicts = {each.verdict for each in (switch, *switch.by_kind.values())} if switch else None
    return Counts(
        groups=groups,
        dials=dials,
        plans=plans,
        prices={id_: _price(figures.evaluators[id_]) for id_ in ids},
        candidate=wanted.candidate if wanted else None,
        approved=verdicts == {"shown"},
    )


def _size(weight: Floats, rows: Ints) -> float:
    return round(float(weight[rows].sum()), 6)


def _outcome_sets(figures: Figures) -> list[list[str]]:
    question, sizes = figures.grid.question, figures.outcomes
    named = question.positive, question.negative, question.abstain
    ranked = sorted(sizes, key=lambda outcome: (outcome not in named, -sizes[outcome]))
    rare = ranked[MOST_GROUPS - 1 :] if len(ranked) > MOST_GROUPS else []
    # Those with no labelled case stay apart, so that the others cannot speak for them.
    pools = [o for o in rare if sizes[o]], [o for o in rare if not sizes[o]]
    return [*([outcome] for outcome in sizes if outcome not in rare), *filter(None, pools)]


def _cases_of(grid: Grid, outcomes: list[str]) -> Ints:
    wanted, order = [grid.question.outcomes.index(o) for o in outcomes], grid.sample.frame.order
    return order[np.isin(grid.outcome[grid.expected[order]], wanted)]


def _price(score: Score) -> float | None:
    """Unknown unless most answers have a cost, as on the switch page."""
    cost = score.usage.cost
    known = cost and 2 * cost.known >= score.answers
    return score.usage.new_case_usd_per_thousand if known else None


def _events(grid: Grid, run: Run) -> list[Mask]:
    """The answers that are a wrong decision, and those that leave the decision to a person."""
    undecided = run.failed | grid.is_outcome(run.choice, grid.question.abstain)
    wrong = grid.flagged(run) != grid.positive[:, None] if grid.question.positive else ~run.right
    return [wrong & run.answered & ~undecided, undecided]


def _rounded(sums: Floats) -> Floats:
    """Short enough for a page, and without the specks that subtraction leaves."""
    return np.abs(sums.round(6))


def _alone(grid: Grid, run: Run, members: list[Ints], weight: Floats) -> Plan:
    events = [event * run.parts * weight[:, None] for event in _events(grid, run)]
    sums = np.array([[*(event[rows].sum() for event in events), 0] for rows in members])
    cases = [_size(weight, rows[run.covers[rows]]) for rows in members]
    return Plan("alone", [run.evaluator.id], cases, [[_rounded(sums).tolist()]])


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


def _backed(
    switch: SwitchScore, setup: Setup, dials: list[Dial], members: list[Ints], weight: Floats
) -> Plan:
    """The candidate keeps what it is sure of, and the incumbent or a person gets the rest."""
    cascade, pairing = switch.cascade, switch.cascade.pairing
    grid, new = pairing.grid, pairing.candidate
    never, always = np.zeros(new.asked.shape), np.ones(new.asked.shape)
    kept, handed = np.array([*_events(grid, new), never]), np.array([never, always, never])
    ids, asked = [switch.candidate], new.covers
    if setup == "incumbent":
        ids, asked = [*ids, switch.incumbent], pairing.shared
        old = [pairing.expected(event) for event in _events(grid, pairing.incumbent)]
        handed = np.nan_to_num(np.array([*old, always]))
    members = [rows[asked[rows]] for rows in members]
    # The low edge decides for each "no", and the high edge for each "yes".
    sides = [new.choice != 0, new.choice == 0] if len(dials) == 2 else [new.asked]
    tallies = []
    for side, steps in zip(sides, [dial.steps for dial in dials] or [[0]], strict=True):
        weights = side * new.parts * weight[:, None]
        changes = list(zip(handed * weights, (kept - handed) * weights, strict=True))
        sums = [
            [start[rows].sum() + cascade.kept_sums(change, rows) for start, change in changes]
            for rows in members
        ]
        tallies.append(_rounded(np.moveaxis(np.array(sums), 2, 0)[steps]).tolist())
    return Plan(setup, ids, [_size(weight, rows) for rows in members], tallies)
