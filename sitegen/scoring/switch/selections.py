"""The rules that the switch page lists, and the selections behind their figures."""

from collections.abc import Iterator

from sitegen.scoring.selections import Selection
from sitegen.scoring.switch.cascade import Rule
from sitegen.scoring.switch.score import SwitchScore, outcome_cascades
from sitegen.study.slugs import slug

# Positions in the sweep, which are hundredths of its scale.
_ROUND_STEPS = {0, 60, 70, 80, 90, 95, 99}


def _listed_steps(switch: SwitchScore) -> list[int]:
    notable = [switch.fastest_on_target, switch.fastest_with_margin, switch.queue_rule]
    # A Noul's or a Score's band is still shut at the halfway step.
    steps = _ROUND_STEPS if switch.queue_rule.band else _ROUND_STEPS | {50}
    return [step for step, rule in enumerate(switch.sweep) if step in steps or rule in notable]


def listed_rules(switch: SwitchScore) -> list[Rule]:
    """From the sweep: the round thresholds, and those that bear on the verdict."""
    return [switch.sweep[step] for step in _listed_steps(switch)]


def of_switch(switch: SwitchScore) -> Iterator[Selection]:
    """("switch", rule, figure) for each listed rule, ("kind", value, figure), and a few more."""
    cases = {
        "differ": switch.differing_cases,
        "missing": switch.missing_cases,
        "queue": switch.queue,
    }
    for topic, mask in cases.items():
        yield Selection(("switch", topic), f"switch.{topic}", mask)
    rules = [(switch.cascade, step) for step in _listed_steps(switch)]
    for cascade, step in [*rules, *((each, 0) for each in outcome_cascades(switch.cascade))]:
        rule = cascade.rules[step]
        stem = f"{rule.threshold:.2f}" if rule.only is None else f"only.{slug(rule.only)}"
        for figure, answers in cascade.answers_behind(step).items():
            key = f"switch.{stem}.{figure}"
            yield Selection.of_answers(("switch", rule, figure), key, {switch.candidate: answers})
    for value, kind in switch.by_kind.items():
        yield Selection(("kind", value, "cases"), f"kind.{slug(value)}", kind.cascade.cases)
        behind = kind.cascade.answers_behind(kind.step)
        for figure in ("kept", "accuracy"):
            key, counted = f"kind.{slug(value)}.{figure}", {switch.candidate: behind[figure]}
            yield Selection.of_answers(("kind", value, figure), key, counted)
