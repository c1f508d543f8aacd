"""An owner who labels what the queue asks for, builds again, and stops at the first go-ahead."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sitegen.scoring.draw import Origin
from sitegen.scoring.grid import Grid
from sitegen.scoring.labels.queue import next_to_label
from sitegen.scoring.stats import NONE
from sitegen.scoring.switch.score import decide_kinds, pair_up
from sitegen.study.memory import collector_paused
from sitegen.study.model import Answer, Case, Study
from tests.simulations.graders import SETTINGS, THREE_WAY

# An owner gives up after this many looks.
LOOKS = 12


@dataclass(frozen=True)
class World:
    """The incumbent is right on 95% of cases. A fifth of its mistakes are the candidate's too."""

    cases: int = 10_000
    # The shares of "bad", "ok" and "odd".
    mix: tuple[float, ...] = (0.2, 0.8)
    # How much less often the candidate is right: on every case, and on positives alone.
    behind: float = 0.0
    misses: float = 0.0
    # Whether it saves probabilities, and is wrong more often when it is less sure.
    fallback: bool = False
    # With several passes, a tenth of each grader's cases waver between them.
    passes: int = 1
    # Cases of a group share their label and answers.
    group: int = 1
    # How many of the incumbent's mistakes come labelled, picked by hand.
    picked: int = 0
    # The share of the candidate's mistakes that the labeller finds too hard, and never labels.
    skips: float = 0.0
    # Whether the first three batches were labelled for another candidate.
    midway: bool = False


def _answers(world, rng, label, wrong, risk):
    """A row for each case, and a column for each pass. `risk` is each one's chance of `wrong`."""
    wrong = np.repeat(wrong[:, None], world.passes, axis=1)
    if world.passes > 1:
        # Wavering keeps each case's risk as it is, and the cases independent of each other.
        steady = wrong[:, 0]
        loose = np.where(steady, rng.random(len(label)) < 0.6, rng.random(len(label)) < 0.07)
        chance = (0.6 * risk / (0.6 * risk + 0.07 * (1 - risk)))[loose, None]
        wrong[loose] = rng.random((loose.sum(), world.passes)) < chance
    other = (label + rng.integers(1, len(world.mix), len(label))) % len(world.mix)
    return np.where(wrong, other[:, None], label[:, None])


def graders(world, rng):
    """Each case's label, the incumbent's and two candidates' answers, and their probabilities."""
    size = world.cases // world.group
    label, shared = rng.choice(len(world.mix), size, p=world.mix), rng.random(size) < 0.01
    sure = 1 - 0.5 * rng.beta(0.6, 3, size)

    def grader(extra, shape=1.0):
        own = np.full(size, np.minimum(1, (0.04 + extra) / 0.99 * shape))
        return _answers(world, rng, label, shared | (rng.random(size) < own), 0.01 + 0.99 * own)

    extra = world.behind + world.misses * (label == 0)
    shape = (1 - sure) * 12 if world.fallback else 1.0
    found = label, grader(0), grader(extra, shape), grader(0), sure.round(2)
    return [np.repeat(each, world.group, axis=0) for each in found]


@collector_paused()
def _grid(world, label, old, new, sure, salt):
    settings = THREE_WAY if len(world.mix) > 2 else SETTINGS
    names = settings.question.names
    cases = [Case(f"{salt}-{n}", None, group=str(n // world.group)) for n in range(len(label))]
    odds = sure.tolist() if world.fallback else [None] * len(cases)
    answers = [
        Answer(case.id, id_, number, names[given], None, p and {names[given]: p}, model_ms=ms)
        for id_, rows, ms, chances in (
            ("new", new, 10, odds),
            ("old", old, 100, [None] * len(odds)),
        )
        for case, row, p in zip(cases, rows.tolist(), chances, strict=True)
        for number, given in enumerate(row, 1)
    ]
    return Grid(Study(settings, cases, answers))


def _decision(grid):
    switch = grid.study.settings.switch
    ((_, decision),) = decide_kinds(pair_up(grid, switch), switch).values()
    return decision


def aimed(world, rng, looks=LOOKS):
    """The labels that were asked for, the last decision, and its grid."""
    label, old, new, former, sure = graders(world, rng)
    salt = rng.integers(1 << 40)
    grid = _grid(world, label, old, new, sure, salt)
    grids = [_grid(world, label, old, former, sure, salt)] * 3 if world.midway else []
    known, origin = np.zeros(len(label), dtype=bool), np.full(len(label), Origin.QUEUE)
    picked = np.flatnonzero((old[:, 0] != label) & (new[:, 0] == label))[: world.picked]
    known[picked], origin[picked] = True, Origin.CHOSEN_CORPUS
    shirked = (new[:, 0] != label) & (rng.random(len(label)) < world.skips)
    for look, each in enumerate([*grids, *[grid] * (looks + 1)]):
        now = each.under(np.where(known, label, NONE), origin)
        decision = _decision(now)
        rows, batch = next_to_label(now, [decision])
        if look >= len(grids) and (decision.verdict != "not shown" or not batch):
            break
        # Past the rows that were skipped before, which the queue asks for again.
        seen = shirked & (now.sample.drawn > 0) & (now.sample.stratum != NONE)
        asked = rows[~seen[rows]][:batch]
        known[asked[~shirked[asked]]] = True
    return int(now.labelled.sum()) - len(picked), decision, now


def plain(world, rng):
    """The labels that a go-ahead takes in a study of random cases that grows by the same rule."""
    label, old, new, _, sure = graders(world, rng)
    salt, size = rng.integers(1 << 40), 40
    while size <= len(label):
        grid = _grid(world, label[:size], old[:size], new[:size], sure[:size], salt)
        decision = _decision(grid.under(label[:size], np.full(size, Origin.RANDOM_CORPUS)))
        if decision.verdict == "shown":
            return size
        size += min(decision.more_labels or size, max(40, size // 2))
    return np.inf


@cache
def _endless(world):
    return graders(replace(world, cases=400_000, group=1), np.random.default_rng(0))


def truly_worse(world, decision):
    """Whether the rule that was approved is past a margin, on endless cases of this world."""
    if not world.fallback:
        return True
    label, old, new, _, sure = _endless(world)
    used = np.where(sure[:, None] >= decision.step / 100, new, old)
    return ((used == label[:, None]).mean() - (old == label[:, None]).mean()) < -0.02


EQUAL = {
    "As good": World(),
    "5 points worse alone, as good with a fallback": World(fallback=True, behind=0.05),
    "As good, 5% positive": World(mix=(0.05, 0.95)),
    "As good, three options": World(mix=(0.2, 0.7, 0.1)),
}
_JUST_WORSE = World(cases=5000, behind=0.021)
WORSE = {
    "2.1 points less accurate, 10,000 cases": World(behind=0.021),
    "Misses 5.1 points more of the positives": World(cases=5000, misses=0.051),
    "5 points worse alone, at the threshold chosen": World(cases=5000, fallback=True, behind=0.05),
    "2.1 points worse, with 20 of the incumbent's mistakes picked": replace(_JUST_WORSE, picked=20),
    "The same, with 200 picked": replace(_JUST_WORSE, picked=200),
    "2.1 points worse, skipping a fifth of its mistakes": replace(_JUST_WORSE, skips=0.2),
    "2.1 points worse, after 3 batches for another candidate": replace(_JUST_WORSE, midway=True),
    "2.1 points worse, with 30 groups of 20 cases": replace(_JUST_WORSE, cases=600, group=20),
}
COVERED = {
    "The first 40 labels, for 2,000 cases": (World(cases=2000), 1),
    "Up to 4 batches, for 2,000 cases": (World(cases=2000, behind=0.021), 4),
    "The same, in 400 groups of 5": (World(cases=2000, behind=0.021, group=5), 4),
    "Up to 4 batches, in 30 groups of 20": (World(cases=600, group=20), 4),
}


def medians(world, runs):
    """Of the labels to a go-ahead: by the queue, and with a plain random sample."""
    rng = np.random.default_rng(0)
    ends = (aimed(world, rng)[:2] for _ in range(runs))
    queue = [labels if decision.verdict == "shown" else np.inf for labels, decision in ends]
    return np.median(queue), np.median([plain(world, rng) for _ in range(runs)])


def false_go_aheads(world, runs):
    rng = np.random.default_rng(0)
    ends = (aimed(world, rng)[1] for _ in range(runs))
    return np.mean([each.verdict == "shown" and truly_worse(world, each) for each in ends])


def coverage(world, looks, runs):
    """How often the interval of the candidate's accuracy holds its accuracy on endless cases."""
    rng, truth, held = np.random.default_rng(0), 0.95 - world.behind, 0
    for _ in range(runs):
        run = aimed(world, rng, looks)[2].runs["new"]
        low, high = run.interval(run.right)
        held += low <= truth <= high
    return held / runs
