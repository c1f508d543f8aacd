"""What the gate found, in sentences and as a table of the cases that changed."""

from collections.abc import Iterator

import numpy as np

from sitegen.errors import quote
from sitegen.report import formats
from sitegen.report.formats import percent, plural
from sitegen.report.names import NO_ANSWER, Names
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Mask
from sitegen.scoring.switch.certainty import certainty
from sitegen.scoring.switch.gate import Fall, Gate
from sitegen.study.model import Study

LISTED_CASES = 50
# A rise in the share handed on that is worth a remark.
_MANY_MORE = 0.1


def headline(gate: Gate) -> str:
    result = "passed" if gate.passed else "failed" if gate.failed else "cannot tell"
    return f"Gate {result}: {gate.candidate.evaluator.id} against {gate.baseline.evaluator.id}"


def paragraphs(study: Study, gate: Gate) -> list[str]:
    changed = f"{plural(len(gate.changed), 'case')} changed"
    return [
        f"Accuracy went from {percent(gate.baseline_accuracy)} to "
        f"{percent(gate.candidate_accuracy)} ({formats.signed(gate.pair.difference)} points), "
        f"on the {plural(gate.pair.cases, 'labelled case')} that both were asked.",
        *(f"Failed: {reason}" for reason in _failures(study, gate)),
        *_with_fallback(study, gate),
        *_doubts(study, gate),
        *_unchecked(study, gate),
        f"{changed}; the first {LISTED_CASES} follow."
        if len(gate.changed) > LISTED_CASES
        else f"{changed}.",
    ]


def changed_cases(study: Study, gate: Gate) -> list[list[str]]:
    """A header, then a row for each case, the worst first."""
    names, sides = Names(study.question), (gate.baseline, gate.candidate)
    notes = {
        "now missed": gate.lost,
        "newly cleared": gate.newly_cleared,
        "ask again": gate.ask_again & (not gate.failed),
    }
    rows = [["Case", "Expected", *(run.evaluator.id for run in sides), "Note"]]
    for index in gate.changed[:LISTED_CASES]:
        case = study.cases[index]
        label = "no label" if case.expected is None else names.option[case.expected]
        note = next((note for note, cases in notes.items() if cases[index]), "")
        rows.append([case.id, label, *(_tally(names, run, index) for run in sides), note])
    return rows


def _tally(names: Names, run: Run, index: int) -> str:
    counts = zip(names.option.values(), run.votes[index].tolist(), strict=True)
    given = sorted([*counts, (NO_ANSWER, int(run.failed[index].sum()))], key=lambda each: -each[1])
    return ", ".join(f"{label} ×{count}" for label, count in given if count)


def _named(study: Study, cases: Mask) -> str:
    ids = [quote(study.cases[index].id) for index in np.flatnonzero(cases)]
    return formats.listed(ids, LISTED_CASES)


def _fall(study: Study, fall: Fall) -> str:
    positives = f"“{study.question.positive}” cases"
    what = {
        "accuracy": "accuracy",
        "within one": "the share of answers within one level",
        "recall": f"the share of {positives} caught",
        "not cleared": f"the share of {positives} not cleared",
    }[fall.figure]
    if kind := fall.kind:
        if kind.tag is None:
            what += f" on “{kind.value}” cases"
        else:
            what += f" where {kind.tag} is {f'“{kind.value}”' if kind.value else 'not set'}"
    what += ", leaving out failed calls," * fall.errors_aside
    return f"{what} fell from {percent(fall.before)} to {percent(fall.now)}"


def _harms(study: Study, gate: Gate) -> Iterator[str]:
    for fall in (fall for fall in gate.falls if fall.real):
        limits = [f"noise between passes explains ({formats.p_value(fall.p)})"]
        if fall.allowed:
            limits.insert(0, f"the {round(fall.allowed * 100, 1):g} points allowed")
        yield f"{_fall(study, fall)}, which is more than {' and more than '.join(limits)}."
    positive = f"“{study.question.positive}” case"
    for cases, what in ((gate.lost, "now missed"), (gate.newly_cleared, "newly cleared")):
        if cases.any():
            yield f"{plural(int(cases.sum()), positive)} {what}: {_named(study, cases)}."


def _with_fallback(study: Study, gate: Gate) -> Iterator[str]:
    if gate.fallback and (switch := study.settings.switch):
        used = gate.fallback.gate
        before, now = gate.fallback.handed_on_before, gate.fallback.handed_on_now
        yield (
            f"With {switch.incumbent} taking the unsure answers, "
            f"accuracy went from {percent(used.baseline_accuracy)} to "
            f"{percent(used.candidate_accuracy)}. The share handed on went from "
            f"{percent(before)} to {percent(now)}."
        )
        if (now.value or 0) - (before.value or 0) >= _MANY_MORE:
            yield "That is many more, so check with `sitegen score` that the switch still pays."
        # Harm that the answers alone show needs no second telling.
        if used.fell and not gate.fell:
            yield from (f"Failed with that fallback: {harm}" for harm in _harms(study, used))
            yield (
                f"A higher threshold may suit {gate.candidate.evaluator.id}. To find one, make it "
                "the candidate under [switch] and run `sitegen score`. Then state it as threshold."
            )


def _failures(study: Study, gate: Gate) -> Iterator[str]:
    yield from _harms(study, gate)
    if lacks := int(gate.candidate_lacks.sum()):
        yield (
            f"{gate.candidate.evaluator.id} was never asked {plural(lacks, 'labelled case')}. "
            f"Record or import its answers to {_named(study, gate.candidate_lacks)}."
        )
    if gate.under_minimum:
        yield f"accuracy is under the minimum of {percent(gate.min_accuracy)}."
    yield from gate.unpinned


def _doubts(study: Study, gate: Gate) -> Iterator[str]:
    if gate.ask_again.any() and not gate.failed:
        yield (
            "There are too few passes to tell a real fall from noise on "
            f"{plural(int(gate.ask_again.sum()), 'case')}. Ask both evaluators again, until each "
            f"has five passes of {_named(study, gate.ask_again)}."
        )
    elif gate.passed:
        for fall in (fall for fall in gate.falls if fall.kind is None):
            yield f"Within noise: {_fall(study, fall)} ({formats.p_value(fall.p)})."


def _unchecked(study: Study, gate: Gate) -> Iterator[str]:
    if lacks := int(gate.baseline_lacks.sum()):
        yield (
            f"{gate.baseline.evaluator.id} was never asked {plural(lacks, 'labelled case')}. "
            "The gate passes only if it would do so with that evaluator right on all of them."
        )
    if gate.passed and not gate.fallback and certainty(gate.baseline).signal:
        yield (
            "How sure each version was has not been tested. If unsure answers go to another "
            "grader, name that one as the incumbent under [switch], and state your threshold."
        )
    if apart := len(study.set_apart):
        yield f"The gate also uses {plural(apart, 'label')} that the site's figures set apart."
    if study.question.positive is None:
        yield "The question names no positive outcome, so every label was held to --max-drop."
    for run in (gate.candidate, gate.baseline):
        if not (run.evaluator.model or any(answer.model for answer in run.answers)):
            yield f"No version is stated for {run.evaluator.id}, so its pinning was not checked."
