"""Markdown tables, and the targets that the figures are held to."""

import math
from dataclasses import dataclass

_UNITS = {"s": (1, 2), "ms": (1e-3, 0), "MB": (1e6, 1), "kB": (1e3, 1), "×": (1, 2)}


def show(value, unit):
    """`value` is in seconds, in bytes, or a ratio."""
    scale, places = _UNITS[unit]
    return f"{value / scale:,.{places}f} {unit}"


def table(title, note, header, rows):
    print(f"## {title}\n\n{note}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


@dataclass(frozen=True)
class Target:
    name: str
    unit: str
    must: float | None
    aim: float | None = None
    at_least: bool = False

    def verdict(self, value, limit):
        if limit is None:
            return ""
        bound = f"{'≥' if self.at_least else '≤'} {show(limit, self.unit)}"
        if math.isnan(value):
            return bound
        met = value >= limit if self.at_least else value <= limit
        return f"{bound}: {'met' if met else '**not met**'}"


def _sooner(which):
    return Target(f"Linked case, {which}: sooner than Inspect", "×", 25, 40, at_least=True)


TARGETS = {
    ("link", "code", 100): _sooner("100 cases"),
    ("link", "code", 1_000): _sooner("1,000 cases"),
    ("link", "conversation", 100): _sooner("a conversation"),
    ("link", "diff", 100): _sooner("a diff"),
    ("serve", 10_000): Target("`serve` after a save, 10,000 cases: of a build", "×", 0.5, 0.25),
    ("what-if", 10_000): Target("A what-if input, 10,000 cases", "ms", 0.05, 0.016),
    ("review", 10_000): Target("A review key, 10,000 cases", "ms", 0.05, 0.016),
    ("Inspect", 100): Target("Build, 100 cases: of Inspect's time", "×", 0.72, 0.5),
    ("Inspect", 1_000): Target("Build, 1,000 cases: of Inspect's time", "×", 1.03, 0.75),
    ("growth", 10_000): Target("Build, 10,000 cases: of the 1,000-case time", "×", 10),
    ("time", 10_000): Target("Build, 10,000 cases: time", "s", None, 8),
    ("memory", 10_000): Target("Build, 10,000 cases: memory", "MB", 1e9),
    ("site", 10_000): Target("Build, 10,000 cases: site", "MB", 200e6, 100e6),
    ("runs", 104): Target("Site, 104 weekly runs: of one run's size", "×", 2),
    "any page": Target("Largest page of any study built, gzipped", "kB", 100e3),
    "case page": Target("A case page, gzipped", "kB", None, 10e3),
    ("search", 10_000): Target("First search, 10,000 cases: of a linked case's time", "×", 5, 3),
    ("figure", 10_000): Target("Linked figure, 10,000 cases: of a linked case's time", "×", 2),
    ("first key", 10_000): Target("First filter keystroke, 10,000 cases", "ms", 0.1, 0.03),
    ("later keys", 10_000): Target("Later filter keystrokes, 10,000 cases", "ms", 0.1, 0.03),
    "help": Target("`sitegen --help`", "ms", 0.2),
}


def targets(figures):
    """`figures` holds (key, value) pairs. Where a key repeats, the largest counts."""
    rows = []
    for key, target in TARGETS.items():
        value = max((value for each, value in figures if each == key), default=math.nan)
        measured = "not measured" if math.isnan(value) else show(value, target.unit)
        verdicts = [target.verdict(value, limit) for limit in (target.must, target.aim)]
        rows.append([target.name, measured, *verdicts])
    header = ["Measure", "Measured", "Must reach", "Aim"]
    table("Targets", "From the figures above.", header, rows)
