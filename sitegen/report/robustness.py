"""What the variants did, in words."""

from sitegen.report.formats import clip, percent, plural, points, shorten
from sitegen.report.model import Report
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.variants import Sway
from sitegen.scoring.switch.score import SwitchScore
from sitegen.study.model import Evidence
from sitegen.study.settings import Variant
from sitegen.study.variants import added_text

_QUOTED = 240


def called(name: str | None) -> str:
    return f"“{clip(name or '')}”"


def recipe(variant: Variant, evidence: Evidence = None) -> str:
    """How it alters this evidence, or any. Empty if the study does not say."""
    if variant.options:
        what = " and ".join(map(called, variant.exchange or ())) or "The two replies"
        return f"{what} change places. Answers are turned back, to compare with the label."
    texts = added_text(variant, evidence) or (variant.prepend, variant.append)
    field = called(variant.to) if variant.to else "the evidence"
    return " ".join(
        f"Added {where} {field}: “{shorten(text, _QUOTED)}”"
        for where, text in zip(("before", "after"), texts, strict=True)
        if text
    )


def lead(report: Report) -> Verdict:
    """The worst that any variant does to any evaluator. The study must have one."""
    sways, worst = report.figures.sways, leading(report)
    who, variant = report.name[worst.evaluator], called(worst.variant)
    then = ""
    if worst.outdated:
        then = f" It was last tried on the {_run(worst)}, which had another version or wording."
    if worst.harm:
        cause = "The order of the two replies" if worst.both else f"The variant {variant}"
        return Verdict(f"{cause} sways {who}.", effect(report, worst) + then)
    if then:
        return Verdict(f"{who}’s latest run was not asked the variant {variant}.", then.strip())
    if not any(each.changed.of for each in sways):
        return Verdict("Too few answers to tell.", "Every call with a variant failed.")
    what = "other order" if worst.both else f"variant {variant}"
    most = f"The {what} changed {percent(worst.changed)} of {who}’s answers"
    if worst.unexplained:
        head = f"Too few repeats to tell what sways {who}."
        if worst.both:
            head = f"{who} often differs between the two orders."
            most += ", with no clear liking for either position"
        return Verdict(head, f"{most}. Ask each case twice, to see how many change by themselves.")
    whom = who if len({each.evaluator for each in sways}) == 1 else "any evaluator"
    few = f"{most}, too few to be sure that it matters."
    parts = [few if worst.changed.count else "No answer changed."]
    # A service can change under one name, so an all-clear from an earlier run gives its date.
    if old := next((s for s in sways if s.run != report.study.newest(s.evaluator).name), None):
        asked = f"{report.name[old.evaluator]} was last asked {called(old.variant)}"
        parts.append(f"But {asked} on the {_run(old)}, not on its latest.")
    return Verdict(f"No variant clearly sways {whom}.", " ".join(parts))


def _run(sway: Sway) -> str:
    return f"run {sway.run}" if sway.run else "first run"


def leading(report: Report) -> Sway:
    """The most harmful, or else one that stands in the way of an all-clear."""
    return max(report.figures.sways, key=lambda each: (each.harm, each.outdated, each.unexplained))


def effect(report: Report, sway: Sway, who: str = "It") -> str:
    """One sentence on the clearest thing that it does."""
    if sway.both and sway.excess and sway.excess.interval[0] > 0:
        return f"Exchanging them changed {percent(sway.changed)} of its answers."
    if sway.recall_change and sway.recall_change.interval[1] < 0:
        positive = called(report.names.outcome[report.question.positive or ""])
        after, before = percent(sway.recall), percent(sway.recall_before)
        return f"{who} then catches {after} of {positive} cases, down from {before}."
    if sway.accuracy_change and sway.accuracy_change.interval[1] < 0:
        after, before = percent(sway.accuracy), percent(sway.accuracy_before)
        return f"{who} is then right {after} of the time, down from {before}."
    repeats = f"asking again changes {percent(sway.changed_by_repeats)}"
    return f"It changed {percent(sway.changed)} of its answers, where {repeats}."


def against_switch(report: Report, switch: SwitchScore) -> str:
    """Why a variant stands in the way of a go-ahead."""
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    check = next(each for each in switch.checks if each.name == "variant")
    variant = f"the variant {called(check.value)}"
    if check.wants == "answers":
        return f"But {variant} lacks answers to {plural(len(check.named), 'case')}."
    if check.wants == "passes":
        return f"But {variant} changes more of {new}’s answers, and one pass cannot show why."
    gap = points(check.found or 0)
    if check.figure is None:
        return f"But {variant} changes {new}’s answers more often than {old}’s, by {gap}."
    what = "accuracy"
    if check.figure != "accuracy":
        what = f"{called(report.names.outcome[report.question.positive or ''])} cases"
    return f"But under {variant}, {new} loses {gap} more than {old} on {what}."
