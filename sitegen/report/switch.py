"""The switch's verdict in a lead's words, with the one reason that decides it."""

from sitegen.report import bands, formats
from sitegen.report.formats import listed, percent, plural, points, times
from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.report.verdicts import Verdict, runners
from sitegen.scoring.stats import ROUNDING
from sitegen.scoring.switch.goals import DEFAULT_MARGIN, Gap
from sitegen.scoring.switch.score import SwitchScore
from sitegen.scoring.switch.verdict import FEWEST_LABELS_OF_KIND
from sitegen.study.settings import Switch

NOT_JUDGED = "Not judged."
_LACK_ANSWERS = ("missing answers", "incumbent errors", "untimed failures", "unusable timings")


def question(report: Report, wanted: Switch) -> str:
    return f"Can {report.name[wanted.candidate]} replace {report.name[wanted.incumbent]}?"


def kind_name(tag: str, value: str) -> str:
    return humanise(value) or f"No {tag}"


def headline(switch: SwitchScore) -> str:
    if switch.verdict == "shown":
        return "Switch, with a fallback." if switch.queue_rule.handed_on.count else "Switch."
    if switch.reason in _LACK_ANSWERS:
        return "Too few answers to tell."
    words = {"not shown": "Too few labels to tell.", "not worth it": "Not worth it."}
    return words.get(switch.verdict, "Worse.")


def across(kinds: list[tuple[str, SwitchScore | None]]) -> Verdict:
    """How many of these named kinds of check have a go-ahead, and which have each verdict."""
    judged = [score for _, score in kinds if score]
    shown = [score for score in judged if score.verdict == "shown"]
    if len(kinds) == 1:
        text = headline(judged[0])
    elif not shown:
        text = "No kind of check has a go-ahead to switch."
    else:
        every = "both" if len(kinds) == 2 else f"all {len(kinds)}"
        count = every if len(shown) == len(kinds) else f"{len(shown)} of {len(kinds)}"
        fallback = ", with a fallback" * any(score.queue_rule.handed_on.count for score in shown)
        text = f"Switch on {count} kinds of check{fallback}."
    under: dict[str, list[str]] = {headline(score): [] for score in [*shown, *judged]}
    for name, score in kinds:
        under.setdefault(headline(score) if score else NOT_JUDGED, []).append(name)
    detail = (f"{words.rstrip('.')}: {listed(names)}." for words, names in under.items())
    return Verdict(text, " ".join(detail))


def lead(report: Report, switch: SwitchScore, *, full: bool = False) -> Verdict:
    """A study's verdict. Where only its kinds have a go-ahead, they are the decision."""
    whole, wanted = (in_full if full else brief)(report, switch), report.study.settings.switch
    some = any(score.verdict == "shown" for score in switch.by_kind.values())
    if switch.verdict == "shown" or not (some and wanted and wanted.by):
        return whole
    kinds = across([(kind_name(wanted.by, kind), each) for kind, each in switch.by_kind.items()])
    together = f" With one band for all kinds together: {whole}" * full
    return Verdict(kinds.headline, kinds.detail + together)


def brief(report: Report, switch: SwitchScore) -> Verdict:
    """The verdict with its reason and, if it is open, what would settle it."""
    # Matching the incumbent is no reason to trust a grader if the incumbent is at chance.
    warning = "Neither grader clearly beats guessing." * report.figures.at_chance
    parts = _reason(report, switch), _remedy(report, switch), _untested(report, switch), warning
    return Verdict(headline(switch), " ".join(filter(None, parts)))


def in_full(report: Report, switch: SwitchScore) -> Verdict:
    """The same, with the figures that a reader asks for next."""
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    rule, short, covered = switch.queue_rule, brief(report, switch), switch.coverage
    parts = [short.detail]
    if covered.count:
        scores = percent(switch.candidate_accuracy), percent(switch.incumbent_accuracy)
        where = f", on the {formats.out_of(covered)} labelled cases that both were asked"
        where *= covered.count < covered.of
        parts.append(f"Alone, {new} scores {scores[0]} to {old}’s {scores[1]}{where}.")
        if not (report.figures.beats_guessing or report.figures.at_chance):
            parts.append("Neither is clearly better than always giving the commonest label.")
    if not bands.keeps_all(switch, rule):
        parts.append(
            f"The verdict is for keeping {new}’s {bands.kept_answers(report, switch, rule)}."
        )
    elif rule.handed_on.count:
        failures = plural(rule.handed_on.count, "call")
        parts.append(f"{old} takes over only when {new}’s call fails, as {failures} did.")
    return Verdict(short.headline, " ".join(parts))


def gain(report: Report, switch: SwitchScore) -> str:
    """What the judged rule saves, as a phrase that follows "it"."""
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


def _whose(report: Report, setting: str) -> str:
    wanted = report.study.settings.switch
    return "the study’s" if wanted and setting in wanted.model_fields_set else "the default"


def _reason(report: Report, switch: SwitchScore) -> str:
    rule, old, saving = switch.queue_rule, report.name[switch.incumbent], gain(report, switch)
    accuracy, cases = percent(rule.accuracy), plural(switch.coverage.count, "labelled case")
    target = f"{_whose(report, 'target_accuracy')} target of {percent(switch.target_accuracy)}"
    helped = f"{old} taking {percent(rule.handed_on, 0)} of answers"
    it = f"With {helped}, the pair" if rule.handed_on.count else "It"
    match switch.reason:
        case "met":
            return f"{it} is right {accuracy} of the time, over {target}, and {saving}."
        case "gain":
            goal = f"{_whose(report, 'min_speedup')} goal of {switch.min_speedup:g} times"
            saving += f", short of {goal}" * ((switch.gain or 0) >= 1)
            if rule.handed_on.count:
                return f"It reaches {accuracy} accuracy only with {helped}. Then it {saving}."
            return f"It is right {accuracy} of the time, but {saving}."
        case "accuracy" if switch.verdict == "worse":
            return f"{it} is right {accuracy} of the time at best, clearly under {target}."
        case "accuracy" if (rule.accuracy.value or 0) < (switch.target_accuracy or 0) - ROUNDING:
            chance = f"though on {cases} that could be chance"
            return f"{it} is right {accuracy} of the time, under {target}, {chance}."
        case "accuracy":
            doubt = f"{cases} cannot show that it meets {target}"
            return f"{it} is right {accuracy} of the time, but {doubt}."
        case "recall" if switch.recall_gap:
            return f"{it} {_recall(report, switch, switch.recall_gap)}"
        case "kind" if switch.weakest_kind:
            return _weak_kind(report, switch, switch.weakest_kind)
        case "no labels":
            return (
                f"They give the same answer {percent(switch.agreement)} of the time, but agreement "
                "is not accuracy: both can be wrong."
            )
    return _doubt(report, switch)


def _positive(report: Report) -> str:
    return f"“{report.names.outcome[report.question.positive or '']}”"


def _recall(report: Report, switch: SwitchScore, gap: Gap) -> str:
    cases, old = plural(gap.cases, f"{_positive(report)} case"), report.name[switch.incumbent]
    shares = percent(switch.queue_rule.recall), percent(switch.incumbent_recall)
    caught = f"catches {shares[0]} of the {cases}, and {old} alone catches {shares[1]}."
    if switch.verdict == "worse":
        return caught
    return (
        f"{caught} On so few it could really be {points(gap.interval[0])} behind, "
        f"where {switch.max_recall_drop * 100:g} points are allowed."
    )


def _weak_kind(report: Report, switch: SwitchScore, gap: Gap) -> str:
    old, size = report.name[switch.incumbent], points(gap.difference)
    if gap.figure == "not cleared":
        cases = plural(gap.cases, f"{_positive(report)} case")
        return f"It misses {size} more of the {cases} outright than {old} does."
    if gap.figure == "within one":
        return f"It is two or more levels out {size} more often than {old}."
    if gap.tag is None:
        where = f"On “{report.names.option[gap.value or '']}” cases"
    else:
        where = f"Where {gap.tag} is {f'“{gap.value}”' if gap.value else 'not set'}"
    noun = f"{_positive(report)} case" if gap.figure == "recall" and gap.tag else "case"
    it, its = ("the pair", "the pair’s") if switch.queue_rule.handed_on.count else ("it", "its")
    figure = f"the share that {it} catches" if gap.figure == "recall" else f"{its} accuracy"
    return f"{where}, {figure} is {size} under {old}’s, on {plural(gap.cases, noun)}."


def _doubt(report: Report, switch: SwitchScore) -> str:
    covered = switch.coverage
    new, old = report.name[switch.candidate], report.name[switch.incumbent]
    match switch.reason:
        case "no positives":
            return (
                f"No labelled case is {_positive(report)}, so nothing shows that it catches them."
            )
        case "rare outcome":
            outcome = f"“{report.names.outcome[switch.rare_outcome or '']}”"
            if not switch.rare_cases:
                return f"No labelled case is {outcome}, so nothing shows that it gets those right."
            few = plural(switch.rare_cases, f"{outcome} case")
            return f"It does well overall, but {few} cannot show that it is as good on those."
        case "weak in a kind":
            return "It does well overall, but falls short on some cases within one kind of check."
        case "missing answers":
            return (
                f"One or both were never asked {covered.of - covered.count:,} of the "
                f"{plural(covered.of, 'labelled case')}, which could change the result."
            )
        case "unlabelled kind":
            kinds = listed(
                [f"“{value}”" if value else "untagged" for value in switch.unlabelled_kinds]
            )
            return f"It does well on the labelled cases, but too few of those are {kinds}."
        case "unlike labels":
            return (
                f"{new} is sure of far fewer labelled cases than of the rest, so the labels say "
                "little about the answers that it would keep."
            )
        case "unlike answers":
            return (
                f"{new} and {old} differ far more often on unlabelled cases than on labelled ones, "
                "so the labels say little about the rest."
            )
        case "incumbent errors":
            failed = plural(report.figures.evaluators[switch.incumbent].unanswered, "failed call")
            return f"It is clearly as good only with {old}’s {failed} counted as wrong."
        case "unusable timings":
            return "Both saved timings, but on different clocks or for too few answers to compare."
        case "untimed failures":
            return "Its failed calls have no saved time, and may have been long waits."
    return "It meets the goals here, but too often misses one on cases set aside as a test."


def _untested(report: Report, switch: SwitchScore) -> str:
    if switch.verdict != "shown" or not switch.scarce_labels:
        return ""
    labels = listed([f"“{report.names.option[name]}”" for name in switch.scarce_labels], 3)
    each = "each have" if len(switch.scarce_labels) > 1 else "has"
    return f"{labels} {each} under {FEWEST_LABELS_OF_KIND} labelled cases, too few to vouch for."


def _remedy(report: Report, switch: SwitchScore) -> str:
    more = switch.more_labels
    if switch.verdict != "not shown":
        return ""
    match switch.reason:
        case "no labels" if more:
            return f"A go-ahead takes at least {plural(more, 'label')}."
        case "no positives" if more:
            return f"A go-ahead takes at least {plural(more, 'such case')}."
        case "rare outcome" if more and more > (switch.rare_cases or 0):
            return f"A go-ahead takes at least {plural(more, 'such case')}."
        case "rare outcome":
            return "Label more such cases."
        case "weak in a kind":
            return "Go by each kind’s own verdict."
        case "missing answers":
            return "Ask both for those cases."
        case "unlabelled kind":
            return f"Label at least {FEWEST_LABELS_OF_KIND} cases of each kind."
        case "incumbent errors":
            return "Ask for those answers again. It may then take more labels too."
        case "unlike labels" | "unlike answers":
            return "Label a random sample."
        case "untimed failures" | "unusable timings":
            return "Time every call, in the same way."
    if more:
        return f"About {plural(more, 'more label')} would settle it, at these rates."
    return "It is so near the line that more labels are unlikely to settle it."


def goals(report: Report, wanted: Switch, switch: SwitchScore) -> str:
    """What a go-ahead needs, and who set that."""
    old = report.name[switch.incumbent]
    if wanted.target_accuracy is None:
        needs = [f"accuracy within {DEFAULT_MARGIN * 100:g} points of {old}’s"]
    else:
        needs = [f"{percent(wanted.target_accuracy)} accuracy"]
    drop = f"{switch.max_recall_drop * 100:g} points"
    if report.question.positive:
        needs.append(
            f"a share of {_positive(report)} cases caught that is within {drop} of {old}’s"
        )
    if switch.rare_outcome:
        rare = f"the rare “{report.names.outcome[switch.rare_outcome]}” cases"
        needs.append(f"accuracy on {rare} within {drop}")
    basis = {"time": "speed", "cost": "cost", "calls": f"calls to {old}"}[switch.gain_basis]
    needs += ["no kind of case clearly worse", f"a gain of {switch.min_speedup:g} times in {basis}"]
    stated = wanted.model_fields_set & {"target_accuracy", "max_recall_drop", "min_speedup"}
    whose = "the study’s author’s goals" if stated else "the site generator’s default goals"
    return f"A go-ahead needs {listed(needs)}. These are {whose}; yours may differ."


def fine_print(report: Report, switch: SwitchScore) -> str:
    """What else the judged rule would mean."""
    parts, rule = [], switch.queue_rule
    if rule.new_case_speedup is None:
        parts.append("With no timings to compare, this says nothing about speed.")
    else:
        first = "of the first pass, since repeats were quicker; " * bool(rule.first_pass_speedup)
        how = runners(report, switch.candidate, switch.incumbent)
        parts.append(f"Speed compares mean times ({first}{how}).")
    if rule.new_case_usd_per_thousand is not None:
        parts.append(
            f"1,000 new cases would cost {formats.dollars(rule.new_case_usd_per_thousand)}, "
            f"against {formats.dollars(switch.incumbent_usd_per_thousand)} now."
        )
    if rule.first_pass_usd_per_thousand is not None:
        parts.append("Those are first passes, since repeats were cheaper, as from a cache.")
    if rule.kept_abstentions:
        parts.append(f"{rule.kept_abstentions:,} of the {rule.kept:,} answers kept only abstain.")
    if switch.untimed:
        untimed = plural(switch.untimed, "answer")
        parts.append(f"For {untimed} with no saved time, the evaluator’s mean stands in.")
    return " ".join(parts)
