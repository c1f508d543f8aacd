"""What the gate found: in sentences, as a table of the cases that changed, and as data."""

from collections.abc import Iterator
from typing import Any

from sitegen.report import formats
from sitegen.report.checks import Checklist, Telling
from sitegen.report.formats import percent, plural
from sitegen.report.names import NO_ANSWER, Names
from sitegen.report.policy import unapproved
from sitegen.report.summary import plain
from sitegen.scoring.run import Run
from sitegen.scoring.switch.gate import Gate
from sitegen.study.model import Study
from sitegen.study.runs import SavedRun

LISTED_CASES = 50
_RESULTS = {"pass": "passed", "fail": "failed", "unknown": "cannot tell"}


def _saved(study: Study, gate: Gate) -> list[SavedRun]:
    """The candidate's run, and the baseline's."""
    firsts = gate.candidate.answers[0], gate.baseline.answers[0]
    return [run for each in firsts if (run := study.run_of(each.evaluator, each.run))]


def headline(study: Study, gate: Gate) -> str:
    new, old = _saved(study, gate)
    against = ", the approved run" if new is old else f" against {study.called(old)}"
    return f"Gate {_RESULTS[gate.result]}: {study.called(new)}{against}"


def opening(study: Study, gate: Gate) -> Iterator[str]:
    if (policy := study.policy) and gate.in_use and gate.in_use.under_policy:
        yield "It is tested under policy.json."
        yield from unapproved(study, policy, _saved(study, gate)[0])
    yield (
        f"Accuracy went from {percent(gate.baseline_accuracy)} to "
        f"{percent(gate.candidate_accuracy)} ({formats.signed(gate.pair.difference)} points), "
        f"on the {plural(gate.pair.cases, 'labelled case')} that both were asked."
    )
    if gate.in_use and gate.in_use.handed_on:
        now, before = map(percent, gate.in_use.handed_on)
        yield f"The share of answers left to {gate.in_use.incumbent} went from {before} to {now}."
    if gate.cached:
        whose = formats.listed([f"{id_}’s" for id_ in dict.fromkeys(gate.cached)])
        yield f"{whose} repeats came from a cache, so they count as one pass."


def checklist(study: Study, gate: Gate) -> Checklist:
    new, old = map(study.called, _saved(study, gate))
    basis = gate.in_use.basis if gate.in_use else "time"
    return Telling(study, new, old, basis).checklist(gate.checks)


def changes(gate: Gate) -> str:
    cut = f"; the {LISTED_CASES} largest changes follow" * (len(gate.changed) > LISTED_CASES)
    return f"{plural(len(gate.changed), 'case')} changed{cut}."


def changed_cases(study: Study, gate: Gate) -> list[list[str]]:
    """A header, then a row for each case, the largest change first."""
    names, sides = Names(study.question), (gate.baseline, gate.candidate)
    rows = [["Case", "Expected", *map(study.called, reversed(_saved(study, gate)))]]
    for index in gate.changed[:LISTED_CASES]:
        case = study.cases[index]
        label = "no label" if case.expected is None else names.option[case.expected]
        rows.append([case.id, label, *(_tally(names, run, index) for run in sides)])
    return rows


def _tally(names: Names, run: Run, index: int) -> str:
    counts = zip(names.option.values(), run.votes[index].tolist(), strict=True)
    given = sorted([*counts, (NO_ANSWER, int(run.failed[index].sum()))], key=lambda each: -each[1])
    return ", ".join(f"{label} ×{count}" for label, count in given if count)


def as_data(study: Study, gate: Gate) -> dict[str, Any]:
    return {
        "candidate": gate.candidate.evaluator.id,
        "candidate_run": gate.candidate.answers[0].run,
        "baseline": gate.baseline.evaluator.id,
        "baseline_run": gate.baseline.answers[0].run,
        "passed": gate.passed,
        "result": gate.result,
        "checks": [
            plain(check) | {"ids": [study.cases[index].id for index in check.named]}
            for check in gate.checks
        ],
        "changed": [study.cases[index].id for index in gate.changed],
    }
