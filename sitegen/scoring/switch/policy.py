"""Turns a go-ahead into a policy, applies one, and asks whether today's labels still support it."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Mask
from sitegen.scoring.switch.cascade import Cascade
from sitegen.scoring.switch.certainty import Certainty
from sitegen.scoring.switch.checks import Check, result_of
from sitegen.scoring.switch.pairing import Pairing
from sitegen.scoring.switch.score import SwitchScore
from sitegen.scoring.switch.verdict import Decision, decide
from sitegen.study.lock import question_hash
from sitegen.study.model import Answer, Study, digest
from sitegen.study.pinning import version_of
from sitegen.study.policy import GOALS, Keep, Policy

# What a saved number is rounded to before it is compared, as the ladder of thresholds does.
_DIGITS = 9


def policy_of(study: Study, score: SwitchScore, model: str) -> Policy:
    """Needs a go-ahead for some kind."""
    switch, run = study.settings.switch, study.latest_run(score.candidate)
    assert switch
    labels = {case.id: case.expected for case in study.cases if case.expected is not None}
    kinds = score.by_kind or {"": score}
    goals: dict[str, Any] = switch.model_dump(include=GOALS & switch.model_fields_set)
    return Policy(
        format=1,
        candidate=score.candidate,
        model=model,
        run=run,
        question_sha256=question_hash(study, score.candidate, run),
        labels=len(labels),
        labels_sha256=digest(labels),
        fallback=score.incumbent,
        fallback_run=study.latest_run(score.incumbent),
        **goals,
        signal=score.signal,
        options=study.question.names,
        by=switch.by,
        kinds={kind: _keep(each) for kind, each in kinds.items() if each.verdict == "shown"},
    )


def _keep(score: SwitchScore) -> Keep:
    rule = score.sweep[score.step]
    if not score.step or (rule.band and rule.band[0] == rule.band[1]):
        return Keep()
    if rule.band is None:
        return Keep(at_least=rule.threshold)
    return Keep(band=rule.band) if score.signal == "yes" else Keep(within=rule.band[0])


def cases_by_kind(grid: Grid, by: str | None) -> dict[str, Mask]:
    rows = np.arange(len(grid.expected))
    return {part.value: np.isin(rows, part.cases) for part in grid.split_by(by or "")}


def kept(grid: Grid, run: Run, policy: Policy) -> Mask:
    """The answers that a service would use, going by the policy's own numbers and nothing else."""
    found, kinds = np.zeros_like(run.asked), cases_by_kind(grid, policy.by)
    for kind, keep in policy.kinds.items():
        sure = run.answered
        if keep.band:
            value = run.value.round(_DIGITS)
            sure = np.where(run.choice == 0, value >= keep.band[1], value <= keep.band[0])
        elif keep.within is not None:
            sure = np.abs(run.value - run.choice).round(_DIGITS) <= keep.within
        elif keep.at_least is not None:
            bare = policy.signal == "confidence"
            value = run.column("confidence") if bare else run.chosen_probability
            sure = value.round(_DIGITS) >= keep.at_least
        found |= sure & run.answered & kinds[kind][:, None]
    return found


def keeping(pairing: Pairing, answers: Mask) -> Pairing:
    """Gives the pairing a single threshold, which keeps these answers."""
    pairing.certainty = Certainty(pairing.grid.question, None, [0.0], np.where(answers, 0, -1))
    return pairing


def run_from(grid: Grid, answers: list[Answer]) -> Run:
    """Any one evaluator's answers against the grid's labels."""
    study = grid.study
    evaluator = study.evaluators[answers[0].evaluator]
    rows = [study.row_of[answer.case] for answer in answers]
    return Run(evaluator, grid.question, answers, rows, grid.sample)


def support(grid: Grid, policy: Policy) -> dict[str, Decision]:
    """For each approved kind, the verdict on its rule: the approved answers, and today's labels."""
    study, switch = grid.study, policy.switch
    answers: list[Answer] = []
    for id_, name in ((policy.candidate, policy.run), (policy.fallback, policy.fallback_run)):
        answers += (
            a if a.run == name else replace(a, run=name) for a in study.approved_answers[id_]
        )
        for each in study.runs[id_]:
            answers += chain(*each.variants.values())
            if each.name == name:
                break
            answers += each.answers if each.variants else ()
    runs = {(answer.evaluator, answer.run) for answer in answers}
    notes = [note for note in study.run_notes if (note.evaluator, note.run) in runs]
    settings = study.settings.model_copy(update={"switch": switch})
    study = replace(study, settings=settings, answers=answers, others=[], run_notes=notes)
    then = Grid(study, grid.sample.frame)
    run, kinds = then.runs[policy.candidate], cases_by_kind(then, policy.by)
    pairing = keeping(Pairing(then, run, then.runs[policy.fallback]), kept(then, run, policy))
    return {kind: decide(Cascade(pairing, kinds[kind]), switch) for kind in policy.kinds}


def mismatch(study: Study) -> str | None:
    """How the study is no longer the one that was approved, if so."""
    if not (policy := study.policy):
        return None
    if policy.question_sha256 != question_hash(study, policy.candidate, policy.run):
        return "The question has changed since it was approved."
    run = study.run_of(policy.candidate, policy.run)
    if run and version_of(run) not in (None, policy.model):
        return f"It pins {policy.model}, but its run is now that of {version_of(run)}."
    return None


def support_check(verdicts: dict[str, Decision], note: str | None) -> Check:
    """The gate's row for the policy itself. `note` is its mismatch."""
    lapsed = [each for each in verdicts.values() if each.verdict != "shown"]
    failed = bool(note) or any(each.verdict != "not shown" for each in lapsed)
    return Check(
        name="policy",
        result=result_of(not lapsed, failed),
        needs=0,
        found=len(verdicts if note else lapsed),
        wants="labels" if any(each.more_labels for each in lapsed) else None,
        more_labels=sum(each.more_labels or 0 for each in lapsed) or None,
        note=note or ("“The policy”, on the history page, says why." if lapsed else None),
    )
