"""Sorts cases by their saved answers alone, so that labels can go where they tell most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sitegen.scoring.run import Run
from sitegen.scoring.stats import NONE, ROUNDING, Floats, Ints, Mask
from sitegen.scoring.switch.certainty import certainty

# A finer stratum than this is merged with its like.
_FEWEST_CASES = 20
# Where the candidate's answers are cut by how sure they are: its least sure fifth, and half.
_SURENESS = (0.2, 0.5)
# A pass that so many cases have is one that the strata may rest on.
_USUAL = 0.9
# Columns of a case's key.
_KIND, _DIFFER, _COARSE = 0, 1, 4


@dataclass(frozen=True, eq=False)
class Strata:
    # For each case: its stratum, and the same before cases were split by sureness and size of gap.
    of: Ints
    coarse: Ints
    # Its value of `[switch] by`, as a number.
    kind: Ints
    # Whether the graders differ on it.
    differ: Mask
    # Whether the strata tell the cases that both graders answered from the rest.
    paired: bool


def stratify(runs: Sequence[Run], pair: Sequence[Run], kind: Ints, labelled: Mask) -> Strata:
    """`pair` is the candidate and the incumbent, or empty. `labelled` is by the corpus alone."""
    runs, shared = pair or runs, np.ones(len(kind), dtype=bool)
    for run in runs:
        shared &= run.covers
    # If one grader was asked only a part of the cases, that part is no guide to the rest.
    paired = 2 * int((shared & ~labelled).sum()) >= int((~labelled).sum())
    if not paired:
        runs = [max(runs, key=lambda run: int(run.covers.sum()))]
        shared = runs[0].covers
    keys = np.zeros((6, len(kind)), dtype=np.int64)
    if runs and not labelled.all():
        keys[1:] = np.where(shared, _keys(runs, bool(pair)), NONE)
    keys[_KIND] = kind
    fine = _numbered(keys)
    keys[_COARSE:, np.bincount(fine)[fine] < _FEWEST_CASES] = NONE
    return Strata(_numbered(keys), _numbered(keys[:_COARSE]), kind, keys[_DIFFER] == 1, paired)


def _keys(runs: Sequence[Run], is_switch: bool) -> list[Ints]:
    """Whether they differ; over which option, and who gave it; then two finer keys."""
    usual = [_usual_answers(run) for run in runs]
    rates = [_rates(run, answers) for run, answers in zip(runs, usual, strict=True)]
    together = np.sum(rates, axis=0)
    distance = np.max([np.abs(rates[0] - other).sum(axis=1) / 2 for other in rates], axis=0)
    differ, consensus = distance > ROUNDING, together.argmax(axis=1)
    gained, lost = (rates[0] - rates[-1]).argmax(axis=1), (rates[-1] - rates[0]).argmax(axis=1)
    rarity = np.argsort(np.argsort(together.sum(axis=0).round(6), kind="stable"))
    theirs = rarity[lost] < rarity[gained]
    option = np.where(differ, np.where(theirs, lost, gained) * is_switch, consensus)
    # Where one only wavers, the answer that both mostly give says who gains by it.
    wavers = np.where(differ & (distance < 0.5) & is_switch, consensus, NONE)
    steps = np.where(usual[0], certainty(runs[0]).steps, NONE)
    cuts = np.quantile(steps[usual[0]], _SURENESS, method="lower")
    sureness = np.searchsorted(cuts, steps.max(axis=1), side="right") * (differ | (len(runs) == 1))
    return [differ.astype(np.int64), option, theirs & differ & is_switch, wavers, sureness]


def _usual_answers(run: Run) -> Mask:
    """Labelled cases are often asked more times than the rest, which must not set them apart."""
    usual = run.asked & (run.asked.sum(axis=0) >= _USUAL * run.covers.sum())
    first = run.asked & (run.asked.cumsum(axis=1) == 1)
    return np.asarray(usual | first & ~usual.any(axis=1, keepdims=True))


def _rates(run: Run, answers: Mask) -> Floats:
    """For each case, the share of these answers that give each option. Errors come last."""
    cases, width = len(answers), len(run.question.options) + 1
    cells = (np.arange(cases)[:, None] * width + run.choice % width)[answers]
    counts = np.bincount(cells, minlength=cases * width).reshape(cases, width)
    return np.asarray(counts / np.maximum(answers.sum(axis=1, keepdims=True), 1))


def _numbered(keys: Ints) -> Ints:
    """The same number for cases with the same column of keys."""
    code = np.ravel_multi_index(tuple(keys + 1), tuple(keys.max(axis=1) + 2))
    return np.asarray(np.unique(code, return_inverse=True)[1])
