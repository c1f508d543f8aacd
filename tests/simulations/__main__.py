"""Prints the tables of docs/simulations.md. Run `python -m tests.simulations [RUNS] [TABLE …]`."""

import sys
from dataclasses import replace

from tests.simulations import gate, labels, switch


def both(world):
    return world, replace(world, passes=5)


def switch_rows(runs):
    for name, truth in switch.CANDIDATES.items():
        yield name, f"{switch.share_approved(truth, runs):.1%}"


def gate_rows(runs):
    for name, change in gate.CHANGES.items():
        yield name, *(f"{gate.share_stopped(change, passes, runs):.1%}" for passes in (5, 3))


def label_rows(runs):
    for name, world in labels.EQUAL.items():
        found = (labels.medians(each, runs // 5) for each in both(world))
        yield name, *(f"{ours:,.0f} against {plain:,.0f}" for ours, plain in found)


def false_rows(runs):
    for name, world in labels.WORSE.items():
        yield name, *(f"{labels.false_go_aheads(each, runs):.1%}" for each in both(world))


def coverage_rows(runs):
    for name, (world, looks) in labels.COVERED.items():
        yield name, *(f"{labels.coverage(each, looks, runs):.1%}" for each in both(world))


TABLES = {
    "labels": label_rows,
    "false": false_rows,
    "coverage": coverage_rows,
    "switch": switch_rows,
    "gate": gate_rows,
}
for table in sys.argv[2:] or TABLES:
    print(f"\n{table}")
    for cells in TABLES[table](int(sys.argv[1]) if sys.argv[1:] else 500):
        print(f"| {' | '.join(cells)} |", flush=True)
