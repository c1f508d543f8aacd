"""The rules that the switch page lists, and the selections behind their figures and checks."""

from collections.abc import Iterator

import numpy as np

from sitegen.scoring.selections import Name, Selection
from sitegen.scoring.switch.checks import Check
from sitegen.scoring.switch.score import SwitchScore
from sitegen.study.slugs import slug

# Positions in the sweep, which are hundredths of its scale.
_ROUND_STEPS = {0, 60, 70, 80, 90, 95, 99}
# The checks whose cases no filter describes.
_SELECTED = ("conflicting labels", "copied labels", "rare option", "variant")


def listed_steps(switch: SwitchScore) -> list[int]:
    """The round thresholds, the verdict's, and the next bolder one if that is a go-ahead."""
    # A Noul's or a Score's band is still shut at the halfway step.
    steps = _ROUND_STEPS | ({50} if switch.sweep[0].band is None else set())
    if not switch.by_kind:
        steps |= {switch.step, switch.step - (switch.verdict == "shown")}
    return [step for step in range(len(switch.sweep)) if step in steps]


def selection_of(check: Check, kind: str | None) -> Name | None:
    return ("check", check.name, kind, check.value) if check.name in _SELECTED else None


def of_switch(switch: SwitchScore) -> Iterator[Selection]:
    """("switch", step, figure) for each listed rule, ("kind", value, figure), and a few more."""
    cases = {
        "differ": switch.differing_cases,
        "missing": switch.missing_cases,
        "queue": switch.queue,
    }
    for topic, mask in cases.items():
        yield Selection(("switch", topic), f"switch.{topic}", mask)
    for step in listed_steps(switch):
        for figure, answers in switch.cascade.answers_behind(step).items():
            key = f"switch.{switch.sweep[step].threshold:.2f}.{figure}"
            yield Selection.of_answers(("switch", step, figure), key, {switch.candidate: answers})
    for value, kind in switch.by_kind.items():
        yield Selection(("kind", value, "cases"), f"kind.{slug(value)}", kind.cascade.cases)
        behind = kind.in_force.answers_behind(0)
        for figure in ("kept", "decided", "kept_abstentions", "accuracy"):
            key, counted = f"kind.{slug(value)}.{figure}", {switch.candidate: behind[figure]}
            yield Selection.of_answers(("kind", value, figure), key, counted)
    for check in switch.checks:
        if name := selection_of(check, check.kind):
            key = ".".join(slug(str(part)) for part in name if part is not None)
            yield Selection(name, key, np.isin(np.arange(switch.cases), check.rows))
