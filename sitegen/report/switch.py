"""The switch's verdict in a lead's words: a headline, and at most a few short sentences."""

from sitegen.report import bands, headlines, robustness
from sitegen.report.checks import Checklist, Telling
from sitegen.report.formats import listed, percent, plural, points, times
from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.report.verdicts import Verdict, runners
from sitegen.scoring.switch.checks import Check
from sitegen.scoring.switch.score import SwitchScore
from sitegen.scoring.switch.selections import selection_of
from sitegen.study.settings import Switch

# A go-ahead names each option that is the label of fewer cases.
_SCARCE = 10


def question(report: Report, wanted: Switch) -> str:
    return f"Can {report.name[wanted.candidate]} replace {report.name[wanted.incumbent]}?"


def kind_name(tag: str, value: str) -> str:
    return humanise(value) or f"No {tag}"


def headline(switch: SwitchScore) -> str:
    first = switch.checks[0]
    if switch.verdict == "shown":
        return headlines.WITH_FALLBACK if switch.queue_rule.handed_on.count else headlines.SWITCH
    if any(check.name == "guessing" and check.result == "fail" for check in switch.decision.checks):
        return headlines.CANNOT
    if switch.reason == "variant":
        return headlines.SWAYED if switch.verdict == "worse" else headlines.TOO_FEW_ANSWERS
    if switch.verdict != "not shown":
        return headlines.WORSE if switch.verdict == "worse" else headlines.NOT_WORTH_IT
    if switch.reason == "missing answers" or first.wants == "timings":
        return headlines.TOO_FEW_ANSWERS
    if first.wants == "cases":
        return headlines.TOO_FEW_CASES
    if switch.reason == "conflicting labels":
        return headlines.CONFLICTING
    if switch.reason == "copied labels":
        return headlines.COPIED
    chosen = switch.reason == "random labels" and not first.found
    return headlines.ON_THESE_CASES if chosen else headlines.TOO_FEW_LABELS


def as_kind(report: Report, name: str, switch: SwitchScore | None) -> headlines.Kind:
    if switch is None:
        return headlines.Kind(name)
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    return headlines.Kind(name, headline(switch), new, old)


def lead(report: Report, switch: SwitchScore) -> Verdict:
    """A study's verdict. With `by`, that is its kinds' verdicts."""
    wanted, kinds = report.study.settings.switch, switch.by_kind
    if wanted and wanted.by and len(kinds) > 1:
        found = headlines.across(
            [as_kind(report, kind_name(wanted.by, value), each) for value, each in kinds.items()]
        )
    else:
        found = brief(report, next(iter(kinds.values()), switch))
    # The candidate's are a row of the checklist, where they could matter.
    told = {switch.candidate for check in switch.checks if check.name == "copied labels"}
    if copied := [
        report.name[id_] for id_ in report.figures.sampled.copied_from if id_ not in told
    ]:
        whose = listed([f"{name}’s" for name in copied])
        return Verdict(found.headline, f"{found.detail} Beware: every label equals {whose} answer.")
    return found


def lead_says_all(switch: SwitchScore) -> bool:
    """Whether each kind's own verdict would only repeat the lead."""
    return all(headline(each) == headlines.CANNOT for each in switch.by_kind.values())


def brief(report: Report, switch: SwitchScore) -> Verdict:
    """One verdict, with its reason."""
    words, detail = headline(switch), " ".join(filter(None, _detail(report, switch)))
    if words == headlines.TOO_FEW_LABELS and switch.more_labels:
        more = "case" if switch.reason == "no labels" else "more case"
        words = f"Label about {plural(switch.more_labels, more)}."
    return Verdict(words, detail)


def accuracies(report: Report, switch: SwitchScore) -> str:
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    theirs = percent(switch.incumbent_accuracy)
    return f"{new} is right {percent(switch.candidate_accuracy)} of the time, and {old} {theirs}."


def without_accuracies(report: Report, switch: SwitchScore) -> Verdict:
    """The lead for a page whose table already has both accuracies."""
    found, alone = lead(report, switch), switch.decision.obstacles[0]
    falls_short = alone and alone.result == "fail" and alone.name != "gain"
    why = ""
    if switch.verdict == "not worth it" and falls_short:
        why = f"{report.name[switch.candidate]} alone is not good enough."
    return Verdict(found.headline, found.detail.replace(accuracies(report, switch), why).strip())


def _detail(report: Report, switch: SwitchScore) -> list[str]:
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    rule, first, words = switch.queue_rule, switch.checks[0], headline(switch)
    alone = accuracies(report, switch)
    work = f"{percent(rule.handed_on, 0)} of the work"
    if words == headlines.CANNOT:
        return ["Both are right about as often as guessing."]
    if switch.reason == "variant":
        return [alone, robustness.against_switch(report, switch)]
    if switch.verdict == "shown" and rule.handed_on.count:
        keep = f"Keep the answers that {new} is sure of, and leave {work} to {old}."
        if bands.keeps_all(switch, rule):
            failed = plural(rule.handed_on.count, "call")
            keep = f"Keep all of {new}’s answers, and send {old} the {failed} that failed."
        right = f"is right {percent(rule.accuracy)} of the time"
        return [keep, f"That {gain(report, switch)}, and {right}."]
    if switch.verdict == "shown":
        return [alone, f"{new} {gain(report, switch)}."]
    if switch.verdict == "not worth it" and not bands.keeps_all(switch, rule):
        # A small share would read as good news.
        most = (rule.handed_on.value or 0) >= 0.5
        catch = f"{old} would still do {work}" if most else "you would save too little"
        return [alone, f"If {new} sent its unsure cases to {old}, {catch}."]
    if switch.verdict == "not worth it":
        return [alone, f"{new} {gain(report, switch)}, and the goal is {switch.min_speedup:g}×."]
    if switch.verdict == "worse":
        return [alone, _shortfall(report, switch, first) if first.name != "accuracy" else ""]
    return _open(report, switch, first)


def _open(report: Report, switch: SwitchScore, first: Check) -> list[str]:
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    if switch.reason == "no labels":
        agree = f"{new} and {old} give the same answer {percent(switch.agreement)} of the time."
        return [agree, "But both can be wrong."]
    if switch.reason == "missing answers":
        cases = plural(int(switch.missing_cases.sum()), "case")
        return [f"Answers to {cases} are missing or failed, and could change the result."]
    if first.wants == "timings":
        return ["The saved times are incomplete or on different clocks, so the gain is unknown."]
    if first.name == "conflicting labels":
        return [f"{plural(first.cases, 'case')} share their evidence, but not their label."]
    if first.name == "copied labels":
        came = f"The labels match {new}’s answers so closely that they may be copies."
        return [came, f"Check {len(first.named):,} where {old} differs."]
    if first.name == "guessing":
        return [f"Neither {new} nor {old} is yet clearly better than guessing."]
    if first.name == "rare option":
        option = f"“{report.names.option[first.value or '']}”"
        return [f"{new} and {old} differ over {option} on {plural(first.cases, 'case')}."]
    if first.name == "random labels" and not first.found:
        why = "They are not known to be a random sample, so real work may differ."
        if report.figures.sampled.unlike:
            why = (
                "They are said to be random, but the graders’ answers to the rest are unlike them."
            )
        then = f"Label the queue’s first {switch.more_labels} next."
        return [why, then if switch.more_labels else "Run both graders on real work next."]
    if first.name == "random labels":
        return [f"Only {plural(first.cases, 'label')} so far came from cases picked at random."]
    more = "Run both on more cases, since no more labels on these can settle it."
    more *= first.wants == "cases"
    labelled, groups = report.figures.labelled, report.figures.sampled.groups
    few = f"The {labelled:,} labelled cases are only {plural(groups, 'group')} of related ones."
    return [_shortfall(report, switch, first), few * (2 * groups <= labelled), more]


def _shortfall(report: Report, switch: SwitchScore, check: Check) -> str:
    """For a check on a figure, which failed or is unknown."""
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    title = telling(report, switch).title(check)
    if check.found is None or check.interval is None:
        return f"No label yet bears on this: {title[0].lower()}{title[1:]}."
    if (check.needs or 0) > 0:
        low = f"it could still be right only {percent(check.interval[0])} of the time"
        return f"The target is {percent(check.needs)}, and {low}."
    where = "" if check.name == "accuracy" else f" on {title[0].lower()}{title[1:]}"
    where = where.replace(" on accuracy ", " ")
    if not bands.keeps_all(switch, switch.queue_rule):
        new, old = f"With {old} as a backup, {new}", f"{old} alone"
    if check.result == "fail" and report.figures.sampled.estimated:
        # A few labels can show that there is a fall long before they show its size.
        most, least = map(points, check.interval)
        return f"{new} is probably {least.removesuffix(' points')} to {most} behind {old}{where}."
    if check.result == "fail" or check.found < (check.needs or 0):
        luck = ", which may be chance" * (check.result != "fail")
        return f"{new} is {points(check.found)} behind {old}{where}{luck}."
    may = f"{new} may be as good as {old}"
    return f"{may}, but it could still be {points(check.interval[0])} worse{where}."


def gain(report: Report, switch: SwitchScore) -> str:
    """What the judged rule saves, such as "is 10 times as fast"."""
    if switch.gain_basis == "calls":
        kept = percent(switch.queue_rule.kept_share, 0)
        return f"saves {kept} of the calls to {report.name[switch.incumbent]}"
    timed, ratio = switch.gain_basis == "time", switch.gain
    if ratio is None:
        return "takes no measurable time" if timed else "costs nothing"
    if ratio < 1:
        more = f"{times(1 / ratio)} times as"
        return f"takes {more} long" if timed else f"costs {more} much"
    return f"is {times(ratio)} times as {'fast' if timed else 'cheap'}"


def telling(report: Report, switch: SwitchScore) -> Telling:
    names = report.name[switch.candidate], report.name[switch.incumbent]
    return Telling(report.study, *names, switch.gain_basis)


def checklist(report: Report, switch: SwitchScore, kind: str | None = None) -> Checklist:
    """Each line links to its cases. `kind` is the value of `by` that the verdict is for."""
    links, wanted = report.links, report.study.settings.switch

    def href(check: Check) -> str:
        if name := selection_of(check, kind):
            return links.selection(*name)
        filters = {f"tag.{check.tag}": check.value} if check.tag and check.value else {}
        if check.figure in ("recall", "not cleared"):
            filters["expected"] = links.outcome(report.question.positive) or ""
        elif check.name in ("label", "rare outcome"):
            label = links.outcome(check.value) if check.name == "rare outcome" else check.value
            filters["expected"] = label or ""
        elif check.name != "gain":
            filters["result"] = "labelled"
        if wanted and wanted.by and kind is not None:
            return links.selection("kind", kind, "cases", **filters)
        return links.cases(None, **filters)

    return telling(report, switch).checklist(switch.checks, href)


def basis(report: Report, switch: SwitchScore) -> str:
    """What a checklist's figures are of. Empty for the candidate alone."""
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    rule, parts = switch.queue_rule, []
    if not bands.keeps_all(switch, rule):
        kept = bands.kept_answers(report, switch, rule)
        parts.append(
            f"These checks are for a mix: it takes {new}’s {kept}. {old} answers the rest."
        )
    step = switch.step if switch.verdict == "shown" else None
    if step and (check := switch.decision.obstacles[step - 1]):
        title = telling(report, switch).title(check)
        parts.append(f"Taking more of {new}’s would not pass this check: {title}.")
    return " ".join(parts)


def obstacle(report: Report, switch: SwitchScore, step: int) -> str:
    """The check that rules out a threshold. Empty if none does."""
    if not (check := switch.decision.obstacles[step]):
        return ""
    return telling(report, switch).title(check) + ", not proved" * (check.result == "unknown")


def fine_print(report: Report, switch: SwitchScore) -> str:
    """How to read the checklists, and what else the judged rule would mean."""
    rule, wanted = switch.queue_rule, report.study.settings.switch
    widened = ", widened for repeated looks" * report.figures.sampled.estimated
    old = report.name[switch.incumbent]
    parts = [f"A minus means worse than {old} alone. Brackets give 95% intervals{widened}."]
    if rule.new_case_speedup is not None:
        first = f"of the first {report.names.pass_word}, since later ones were quicker; "
        first *= bool(rule.first_pass_speedup)
        how = runners(report, switch.candidate, switch.incumbent)
        parts.append(f"Speed compares mean times ({first}{how}).")
    if switch.untimed:
        untimed = plural(switch.untimed, "answer")
        parts.append(f"For {untimed} with no saved time, the evaluator’s mean stands in.")
    scarce = [
        f"“{report.names.option[name]}”"
        for name, count in report.figures.labels.items()
        # Abstaining is often an option that no case is meant to have.
        if count < _SCARCE
        and (count or report.question.outcome_of[name] != report.question.abstain)
    ]
    if scarce and any(each.verdict == "shown" for each in (switch, *switch.by_kind.values())):
        each = "each have" if len(scarce) > 1 else "has"
        parts.append(f"{listed(scarce, 3)} {each} under {_SCARCE} labels, too few to vouch for.")
    goals = {"target_accuracy", "max_recall_drop", "min_speedup"}
    whose = "the study’s own" if wanted and wanted.model_fields_set & goals else "the defaults"
    return " ".join([*parts, f"The goals are {whose}; yours may differ."])
