"""What the variants did, in words."""

from sitegen.report.formats import clip, percent, plural, points, shorten
from sitegen.report.model import Report
from sitegen.report.verdicts import Verdict
from sitegen.scoring.evaluator.variants import Sway
from sitegen.scoring.stats import ROUNDING
from sitegen.scoring.switch.score import SwitchScore
from sitegen.study.model import Evidence
from sitegen.study.settings import Variant
from sitegen.study.variants import added_text

_QUOTED = 240


def called(name: str | None) -> str:
    return f"“{clip(name or '')}”"


def cause(variant: Variant) -> str:
    """What it is, for a reader who has not met the word "variant"."""
    if variant.options:
        return "the order of the two replies"
    return "added text" if variant.prepend or variant.append else "altering a case"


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
        head = f"{cause(report.study.variants[worst.variant]).capitalize()} can fool {who}."
        subject = (
            "In the worst test, it" if len({each.variant for each in sways}) > 1 else "It then"
        )
        return Verdict(head, effect(report, worst, subject) + then)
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


def effect(report: Report, sway: Sway, subject: str) -> str:
    """The clearest thing that it does. `subject` starts the sentence, as in "Then it"."""
    if sway.both and sway.excess and sway.excess.interval[0] > 0:
        return f"Exchanging the replies changes {percent(sway.changed)} of its answers."
    if sway.recall_change and sway.recall_change.interval[1] < 0:
        positive = called(report.names.outcome[report.question.positive or ""])
        after, before = percent(sway.recall), percent(sway.recall_before)
        caught = f"{subject} catches {after} of {positive} cases, down from {before}."
        return f"{caught} {_uncaught(report, sway)}".strip()
    if sway.accuracy_change and sway.accuracy_change.interval[1] < 0:
        after, before = percent(sway.accuracy), percent(sway.accuracy_before)
        return f"{subject} is right {after} of the time, down from {before}."
    repeats = f"Just asking again changes {percent(sway.changed_by_repeats)}."
    return f"{subject} changes {percent(sway.changed)} of its answers. {repeats}"


def _uncaught(report: Report, sway: Sway) -> str:
    """A case that is not caught may be let through, or only abstained on."""
    question, outcome = report.question, report.names.outcome
    if not question.abstain:
        return ""
    rest = 1 - (sway.recall.value or 0)
    for name, share in ((question.negative, sway.cleared), (question.abstain, sway.abstained)):
        if name and (part := (share.value or 0) / rest) > 0.5 + ROUNDING:
            most = "most of" if part < 0.9 else "nearly all" if part < 1 - ROUNDING else "all"
            return f"It calls {most} the rest {called(outcome[name])}."
    return f"It calls another {percent(sway.abstained)} {called(outcome[question.abstain])}."


def against_switch(report: Report, switch: SwitchScore) -> str:
    """Why a variant stands in the way of a go-ahead."""
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    check = next(each for each in switch.checks if each.name == "variant")
    variant = report.study.variants[check.value or ""]
    test = f"{called(variant.name)} test"
    if check.wants == "answers":
        return f"The {test} lacks answers to {plural(len(check.named), 'case')}."
    if check.wants == "passes":
        return f"{new} changes more answers in the {test}, and asking once cannot show why."
    if check.figure is None:
        return f"{cause(variant).capitalize()} changes {new}’s answers more often than {old}’s."
    what = "accuracy"
    if check.figure != "accuracy":
        what = f"{called(report.names.outcome[report.question.positive or ''])} cases"
    loses = f"In the {test}, {new} loses {points(check.found or 0)} more than {old} on {what}"
    if not (report.question.abstain and check.abstained):
        return f"{loses}."
    return f"{loses}, and abstains on {percent(check.abstained[1])} of them."
