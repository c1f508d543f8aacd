"""Runs in words: which one a page shows, and whether it passes its checks."""

from collections.abc import Container, Iterator
from dataclasses import replace

from sitegen.report import policy, robustness
from sitegen.report.checks import Checklist, Telling
from sitegen.report.formats import listed, percent, plural
from sitegen.report.model import Note, Report
from sitegen.scoring.evaluator.history import SOUND, Course, State, Step
from sitegen.scoring.switch.checks import Check
from sitegen.scoring.switch.verdict import Decision
from sitegen.study.runs import UNDATED, SavedRun, rival
from sitegen.study.slugs import slug

PATH = "history.html"
_STATES: dict[State, str] = {
    "fail": "fails its checks",
    "unfinished": "unfinished",
    "unknown": "cannot tell",
    "pass": "passes its checks",
}
_LAPSES = {
    "worse": "now worse than the goals allow",
    "not worth it": "no longer worth it",
    "not shown": "no longer proved",
}


def followed(report: Report) -> list[Course]:
    """Those that the policy or the switch names come first, and among them any in trouble."""
    terms = report.study.policy.switch if report.study.policy else report.study.settings.switch
    named = [terms.candidate, terms.incumbent] if terms else []

    def rank(course: Course) -> tuple[bool, int, bool]:
        trouble = ["fail", "unfinished", "unknown", course.state].index(course.state)
        return course.id not in named, trouble, course.id not in named[:1]

    return sorted((c for c in report.figures.history.courses.values() if c.followed), key=rank)


def title(run: SavedRun) -> str:
    return run.name or UNDATED.capitalize()


def _run(run: SavedRun) -> str:
    return f"run “{run.name}”" if run.name else f"{UNDATED} run"


def name(report: Report, course: Course) -> str:
    """An evaluator whose every run failed may be known by its id alone."""
    return report.name.get(course.id, course.id)


def path(run: SavedRun) -> str:
    return f"run/{slug(run.evaluator)}.{slug(run.name or UNDATED)}.html"


def state(course: Course, step: Step | None = None) -> str:
    """Of one run, or else of the evaluator today."""
    return _STATES.get((step or course).state, "approved" if course.approved else "first run")


def against(course: Course) -> str:
    which = "the approved run" if course.approved else "the first run"
    return which + (f", “{course.baseline.name}”" if course.baseline.name else "")


def _telling(report: Report, course: Course, step: Step) -> Telling:
    study = report.study
    sides = study.called(step.saved), study.called(course.baseline)
    return Telling(study, *sides, step.basis)


def checklist(report: Report, course: Course, step: Step) -> Checklist:
    checks = _telling(report, course, step).checklist(step.checks)
    return checks.decided() if step.state == "fail" else checks


def _failure(
    report: Report, course: Course, step: Step, whose: str, failed: list[Check]
) -> tuple[str, str]:
    count, telling = plural(len(failed), "check"), _telling(report, course, step)
    falls = [c for c in failed if c.figure and c.before is not None and (c.found or 0) < 0]
    if not falls:
        return f"{whose} fails {count}.", _row(telling, failed[0])
    # The largest fall says most about where the harm is.
    worst = min(falls, key=lambda c: (c.name != "accuracy", c.with_fallback, c.found or 0))
    what, fall = telling.title(worst), telling.found(replace(worst, p=None))
    # The gate counts each label once, and the queue picks hard cases to label.
    estimated = report.figures.sampled.estimated
    fall += " among the labelled cases" * estimated
    if worst.name != "accuracy" or worst.with_fallback:
        what = what[0].lower() + what[1:]
        return f"{whose} fails {count}.", f"The largest fall is in {what}: {fall}."
    before = next((s.accuracy for s in course.steps if s.saved is course.baseline), step.accuracy)
    if estimated and (step.accuracy.value or 0) < (before.value or 0):
        fall = f"from about {percent(before)} to {percent(step.accuracy)}"
    head = f"{whose} is worse than {'the approved one' if course.approved else 'its first'}."
    return head, f"Its accuracy fell {fall}."


def _row(telling: Telling, check: Check) -> str:
    return f"{telling.title(check)}: {telling.found(check)}."


def finding(report: Report, course: Course, step: Step) -> Note:
    """Whether a run passes its checks, and why."""
    run, who = step.saved, name(report, course)
    whose = f"{who}’s {'latest run' if step is course.steps[-1] else _run(run)}"
    it = f"Run “{run.name}”" if run.name and step is course.steps[-1] else "It"
    open_ = [check for check in step.checks if check.result == step.state != "pass"]
    open_.sort(key=lambda check: check.name == "policy")
    match step.state:
        # Then the labels or the question have changed, and the run is not at fault.
        case "fail" | "unknown" if open_ and open_[0].name == "policy" and (note := lapse(report)):
            head, text = note.title, note.text
        case "fail":
            head, text = _failure(report, course, step, whose, open_)
        case "unfinished":
            head, text = f"{whose} is unfinished.", _lacks(it, run)
        case "unknown":
            head = f"Cannot tell if {whose} is good enough."
            text = f"{it} has no labelled case in common with {against(course)}."
            if open_:
                first = _row(_telling(report, course, step), open_[0])
                text = f"{it} leaves {plural(len(open_), 'check')} open. {first}"
        case "pass":
            head, text = f"{whose} passes every check.", f"It was compared with {against(course)}."
        case "baseline":
            head = f"{whose} is {'the approved one' if course.approved else 'its first whole one'}."
            text = "Its other runs are compared with it."
    parts = [text, *([_lacks("It", run)] if step.state == "fail" and not run.finished else [])]
    if course.approved and report.study.policy:
        parts += policy.unapproved(report.study, report.study.policy, run)
    if step is course.steps[-1] and (doubt := rival(report.study, course.id)):
        if course.state != step.state:
            head, parts = f"Cannot tell which of {who}’s runs is the latest.", []
        parts.append(doubt[1])
        if other := course.hidden:
            parts.append(f"As for {_run(other.saved)}: {state(course, other)}.")
    return Note("history", head, " ".join(parts), report.links.root + PATH, "See the history")


def _lacks(it: str, run: SavedRun) -> str:
    if not run.answers:
        return f"{it} has no answers, so no figure here is of it."
    return f"{it} lacks {plural(run.lacks[''], 'answer')}, so its figures may change."


def lapse(report: Report) -> Note | None:
    """That the policy is no longer supported, if so."""
    history, href = report.figures.history, f"{report.links.root}{PATH}#policy"
    if not history.support or history.support.result == "pass":
        return None
    lapsed = {kind: each for kind, each in history.verdicts.items() if each.verdict != "shown"}
    kinds = [f"{policy.kind_title(history.by, k)}: {_lapsed(each)}." for k, each in lapsed.items()]
    switch = report.figures.switch
    today = (switch.by_kind or {"": switch}) if switch else {}
    if any(kind in lapsed and each.verdict == "shown" for kind, each in today.items()):
        kinds.append("Today’s go-ahead differs from the policy, and needs approving.")
    head = "The study no longer supports the policy."
    if history.mismatch:
        head, kinds = "The policy no longer fits the study.", [history.mismatch]
    return Note("policy", head, " ".join(kinds), href, "See the policy")


def _lapsed(decision: Decision) -> str:
    first = decision.checks[0]
    if first.name != "variant":
        return _LAPSES[decision.verdict]
    test = f"the {robustness.called(first.value)} test"
    return f"fails {test}" if first.result == "fail" else f"{test} needs more answers"


def warnings(report: Report, only: Container[str] | None = None) -> Iterator[Note]:
    """`only` holds the ids of the evaluators to speak of, if not all."""
    notes = []
    for course in report.figures.history.courses.values():
        if course.state not in SOUND and (only is None or course.id in only):
            note = finding(report, course, course.steps[-1])
            notes.append(note if course.followed else Note(note.key, note.title, note.text))
    if (lapsed := lapse(report)) and all(note.title != lapsed.title for note in notes):
        yield lapsed
    yield from notes


def shown(report: Report, course: Course) -> str:
    """Which run the figures are of, and how it stands."""
    step, study = course.steps[-1], report.study
    if not step.saved.answers:
        earlier = study.run_of(course.id, study.latest_run(course.id))
        instead = _run(earlier) if earlier and earlier.answers else "no answers"
        return f"{instead} (its {_run(step.saved)} is unfinished)"
    states = [state(course)] * (course.followed and step.state != "unfinished")
    states += [_STATES["unfinished"]] * (not step.saved.finished)
    return _run(step.saved) + (f" ({listed(states)})" if states else "")
