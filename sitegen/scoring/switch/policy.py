"""Turns a go-ahead into a policy, applies one, and asks whether today's labels still support it."""

from dataclasses import replace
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


def run_from(grid: Grid, answers: list[Answer], name: str | None = None) -> Run:
    """Any one evaluator's answers against the grid's labels. `name` stands in for its id."""
    study = grid.study
    evaluator = study.evaluators[answers[0].evaluator]
    evaluator = evaluator.model_copy(update={"id": name or evaluator.id})
    rows = [study.row_of[answer.case] for answer in answers]
    return Run(evaluator, grid.question, answers, rows, grid.sample)


def support(grid: Grid, policy: Policy) -> dict[str, Decision]:
    """For each approved kind, the verdict on its rule: the approved answers, and today's labels."""
    study, switch = grid.study, policy.switch
    answers = [replace(a, run=None) for each in study.approved_answers.values() for a in each]
    settings = study.settings.model_copy(update={"switch": switch})
    then = Grid(replace(study, settings=settings, answers=answers, others=[]), grid.sample.frame)
    run, kinds = then.runs[policy.candidate], cases_by_kind(then, policy.by)
    pairing = keeping(Pairing(then, run, then.runs[policy.fallback]), kept(then, run, policy))
    return {kind: decide(Cascade(pairing, kinds[kind]), switch) for kind in policy.kinds}


def support_check(study: Study, policy: Policy, verdicts: dict[str, Decision]) -> Check:
    """The gate's row for it."""
    run, note = study.run_of(policy.candidate, policy.run), None
    lapsed = [each for each in verdicts.values() if each.verdict != "shown"]
    if policy.question_sha256 != question_hash(study, policy.candidate, policy.run):
        note = "The question has changed since it was approved."
    elif run and version_of(run) not in (None, policy.model):
        note = f"It pins {policy.model}, but its run is now that of {version_of(run)}."
    failed = bool(note) or any(each.verdict != "not shown" for each in lapsed)
    return Check(
        name="policy",
        result=result_of(not lapsed, failed),
        needs=0,
        found=len(verdicts if note else lapsed),
        wants="labels" if any(each.more_labels for each in lapsed) else None,
        more_labels=sum(each.more_labels or 0 for each in lapsed) or None,
        note=note or ("Today’s labels no longer support it." if lapsed else None),
    )
