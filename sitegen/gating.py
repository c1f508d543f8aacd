"""Approve a switch, and gate runs. It imports what it needs when called, as `api` does."""

from __future__ import annotations

from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitegen import api
from sitegen.errors import SitegenError, plural, quote
from sitegen.study.memory import collector_paused

if TYPE_CHECKING:
    from sitegen.scoring.grid import Grid
    from sitegen.scoring.switch.gate import Gate
    from sitegen.study.model import Study
    from sitegen.study.runs import SavedRun

Limits = tuple[float, float | None]


def gate(
    source: api.Folder | Study,
    candidate: str,
    baseline: str | None = None,
    *,
    max_drop: float = 0.02,
    min_accuracy: float | None = None,
) -> dict[str, Any]:
    """What `sitegen gate --json` prints. `max_drop` and `min_accuracy` are fractions."""
    from sitegen.report.gate import as_data

    # A fall of 1 would let anything pass, and is more likely meant as one point.
    numbers = all(isinstance(each, Real) for each in (max_drop, min_accuracy or 0))
    if not (numbers and 0 <= max_drop < 1 and 0 <= (min_accuracy or 0) <= 1):
        raise SitegenError("Give max_drop and min_accuracy as fractions, such as 0.02 and 0.9.")
    limits = max_drop, min_accuracy
    if suite := api.suite_at(source):
        studies = suite.each(api.load)
        return suite_data(studies, judge_suite(studies, candidate, baseline, limits))
    study = api.load(source)
    return as_data(study, judge(study, candidate, baseline, limits))


def evaluator_in(study: Study, text: str) -> str | None:
    """Whose runs `ID` or `ID@RUN` is about. An id may have an @ in it, so the longest one wins."""
    fitting = (id_ for id_ in study.runs if f"{text}@".startswith(f"{id_}@"))
    return max(fitting, key=len, default=None)


def _run(study: Study, text: str) -> SavedRun:
    from sitegen.study.runs import UNDATED, run_named
    from sitegen.tables.cells import BadValue

    if (id_ := evaluator_in(study, text)) is None:
        recorded = ", ".join(map(quote, study.answers_of)) or "none"
        raise SitegenError(f"{quote(text)} has no answers. Recorded evaluators: {recorded}.")
    if id_ == text:
        return study.newest(id_)
    runs, name = study.runs[id_], text[len(id_) + 1 :]
    try:
        name = run_named(name)
    except BadValue:
        name = name.strip()
    found = [run for run in runs if (run.name or UNDATED) == name]
    found = found or [run for run in runs if str(run.date) == name and run.date]
    if len(found) != 1:
        names = ", ".join(quote(run.name or UNDATED) for run in (found or runs)[-8:])
        fault = f"has {len(found)} runs on {name}:" if found else f"has no run {quote(name)}. Try"
        raise SitegenError(f"{quote(id_)} {fault} {names}.")
    return found[0]


@collector_paused()
def judge(study: Study, candidate: str, baseline: str | None, limits: Limits) -> Gate:
    """With no baseline: against the approved run, or else the candidate's own first."""
    from sitegen.scoring.grid import Grid
    from sitegen.scoring.switch.holding import Holder
    from sitegen.study.runs import rival

    if study.lock is None:
        raise SitegenError("The gate needs a frozen corpus. Run `sitegen freeze` first.")
    new, holder = _run(study, candidate), Holder(Grid(study))
    if doubt := rival(study, candidate):
        other, why = doubt
        raise SitegenError(
            f"{why} Name the one to gate, as in {quote(f'{candidate}@{other.name}')}.\n"
            "If a date is wrong, correct it in results/ and study.runs.jsonl."
        )
    if baseline is not None:
        old = _run(study, baseline)
    elif holder.approved and study.policy and new.evaluator != study.policy.fallback:
        old = holder.approved
    else:
        old = holder.first(new.evaluator)
    for run in (new, old):
        if not run.answers:
            state = "has no answers" if run.finished else "is unfinished: it has no answers yet"
            raise SitegenError(f"{quote(study.called(run))} {state}. Record it again.")
    if new is old and baseline is not None:
        raise SitegenError("The candidate and the baseline are the same run. Name two.")
    if new is old and old is not holder.approved:
        remedy = "Name a --baseline, record another run, or run `sitegen approve`."
        raise SitegenError(f"There is nothing to hold {quote(candidate)} against. {remedy}")
    if not holder.grid.labelled.any():
        raise SitegenError("The gate needs labelled cases. Add some with `sitegen label`.")
    if (found := holder.gate(new, old, *limits)) is None:
        both = " and ".join(quote(study.called(run)) for run in (new, old))
        raise SitegenError(f"{both} have no labelled case in common. Ask both the same cases.")
    return found


def judge_suite(
    studies: dict[str, Study], candidate: str, baseline: str | None, limits: Limits
) -> dict[str, Gate | SitegenError | None]:
    """For each study: its gate, why that cannot run, or None if it has nothing to be held to."""
    found: dict[str, Gate | SitegenError | None] = dict.fromkeys(studies)
    for name, study in studies.items():
        # A floor applies to the candidate alone, so a missing baseline must not lift it.
        floored = limits[1] is not None and evaluator_in(study, candidate)
        if floored or evaluator_in(study, baseline or candidate) or (study.policy and not baseline):
            try:
                found[name] = judge(study, candidate, baseline, limits)
            except SitegenError as error:
                found[name] = error
    if not any(found.values()):
        recorded = {quote(id_): None for study in studies.values() for id_ in study.answers_of}
        known = f"Recorded evaluators: {', '.join(recorded) or 'none'}."
        raise SitegenError(f"{quote(baseline or candidate)} has no answers in any study. {known}")
    return found


def suite_data(
    studies: dict[str, Study], found: dict[str, Gate | SitegenError | None]
) -> dict[str, Any]:
    from sitegen.report.gate import as_data

    data = {
        name: {"passed": False, "result": "unknown", "error": str(each)}
        if isinstance(each, SitegenError)
        else as_data(studies[name], each)
        for name, each in found.items()
        if each
    }
    passed = all(each["passed"] for each in data.values())
    return {"passed": passed, "studies": data, "skipped": [n for n in found if n not in data]}


def _obstacle(grid: Grid, run: SavedRun) -> str | None:
    """The first check that a run's own answers do not pass against the approved run's."""
    from sitegen.report.checks import Telling
    from sitegen.scoring.switch.holding import Holder

    study, holder = grid.study, Holder(grid)
    if not (holder.approved and (found := holder.gate(run, holder.approved))):
        return None
    telling = Telling(study, study.called(run), study.called(holder.approved))
    for check in found.checks:
        # These judge the old policy's rules, which a new policy does not keep.
        if check.with_fallback or check.name in ("policy", "gain", "fallback"):
            continue
        if check.result != "pass":
            row = f"{telling.title(check)}: {telling.found(check)}. {telling.remedy(check)}"
            return row.strip()
    return None


@collector_paused()
def approve(folder: Path, *, replace: bool) -> Study:
    """Writes policy.json from today's verdict, and gives the study with it."""
    from sitegen.report.switch import lead
    from sitegen.scoring.switch.policy import policy_of
    from sitegen.study.files import file_lock, replace_file
    from sitegen.study.pinning import pinning_faults, version_of
    from sitegen.study.policy import NAME, dump_policy

    def refuse(why: str) -> SitegenError:
        return SitegenError(f"Nothing was approved. {why}")

    with file_lock(folder / NAME):
        study = api.load(folder)
        if study.policy and not replace:
            raise refuse(f"{folder / NAME} exists. To put a new one in its place, add --replace.")
        if study.lock is None:
            raise refuse("The corpus is not frozen. Run `sitegen freeze` first.")
        report = api.report(study)
        if not (score := report.figures.switch):
            raise refuse("Under [switch] in study.toml, name two evaluators that have answers.")
        for run in filter(None, map(study.unfinished.get, (score.candidate, score.incumbent))):
            lacks = plural(run.lacks[""], "answer")
            raise refuse(f"{quote(study.called(run))} is unfinished: it lacks {lacks}.")
        run = study.newest(score.candidate)
        faults, model = list(pinning_faults(run, run.evaluator)), version_of(run)
        if faults or not model:
            fault = " ".join(faults) or f"{quote(run.evaluator)} has no stated version."
            remedy = "Set model to one exact version, under its [[evaluators]] in study.toml."
            raise refuse(f"The version is not pinned. {fault} {remedy}")
        if obstacle := _obstacle(report.figures.grid, run):
            raise refuse(f"`sitegen gate` holds this run back. {obstacle}")
        if all(each.verdict != "shown" for each in score.by_kind.values() or [score]):
            raise refuse(f"There is no go-ahead. {lead(report, score)} See `sitegen score`.")
        study.policy = policy_of(study, score, model)
        replace_file(folder / NAME, dump_policy(study.policy))
    return study
