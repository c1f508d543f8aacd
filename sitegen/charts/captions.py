"""Each chart's title, key and caveats. Its page and its file both take them from here."""

from collections.abc import Mapping

from sitegen.charts.frame import Words
from sitegen.report import formats, sampling, small_print
from sitegen.report.formats import plural
from sitegen.report.model import Report
from sitegen.report.small_print import joined
from sitegen.report.switch import lead
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.evaluator.variants import Sway
from sitegen.scoring.switch.score import SwitchScore

# By evaluator, why a chart leaves it out.
Reasons = Mapping[str, str]


def trade_off(report: Report, against: str, shown: list[Score], out: Reasons) -> Words:
    """`against` is "latency" or "cost"."""
    return Words(
        title=f"Accuracy against {against}",
        key="Higher and further left is better. Each line is a 95% interval.",
        caveats=joined(
            (small_print.costs if against == "cost" else small_print.times)(report, shown),
            small_print.coverage(report, shown),
            small_print.left_out(report, out),
        ),
        basis=small_print.basis(report, shown),
        href="compare.html",
    )


def waits(report: Report, shown: list[Score], out: Reasons) -> Words:
    return Words(
        title="The spread of each evaluator’s waits",
        key="The tick is the median, the bar the middle half, "
        "and the line the 5th to the 95th percentile.",
        caveats=joined(small_print.times(report, shown), small_print.left_out(report, out)),
        basis=small_print.basis(report, shown),
        href="compare.html",
    )


def reliability(report: Report, score: Score, answers: int) -> Words:
    abstains = score.probabilities and score.probabilities.abstentions
    repeats = "With repeats, a small dot may be a single case."
    derived = "The probabilities are derived from the answer token’s log-probabilities."
    return Words(
        title=f"How often {report.name[score.id]} was right, by the probability that it gave",
        key=joined(
            "Filled dots are decisions, and hollow ones abstentions." * bool(abstains),
            "Numbers count answers. Dots below the dashed line are overconfident.",
        ),
        caveats=joined(
            repeats if score.passes > 1 else "",
            derived if report.study.evaluators[score.id].probabilities_from else "",
            small_print.coverage(report, [score]),
            _rest(score, answers, "with no probability or no label"),
        ),
        basis=small_print.basis_of(report, score, answers),
        href=report.links.evaluator(score.id),
    )


def latency(report: Report, score: Score, clock: str, answers: int) -> Words:
    quicker = "Repeats were quicker than a new case would be."
    return Words(
        title=f"How long {report.name[score.id]} took to answer",
        key="Each bar counts the answers that took that long, repeats included.",
        caveats=joined(
            small_print.runners(report, [score]),
            quicker if score.usage.first_pass_latency(clock) else "",
            _rest(score, answers, "with no time, or a time of zero"),
        ),
        basis=small_print.basis_of(report, score, answers),
        href=report.links.evaluator(score.id),
    )


def _rest(score: Score, shown: int, why: str) -> str:
    rest = score.answers - shown
    return f"Left out: {plural(rest, 'answer')} {why}." if rest else ""


def sweep(report: Report, switch: SwitchScore) -> Words:
    both = [report.figures.evaluators[id_] for id_ in (switch.candidate, switch.incumbent)]
    new, old = (report.name[score.id] for score in both)
    key = f"A dashed line is a goal{', and dots mark the rule checked' * (not switch.by_kind)}."
    caveats = ["A rule picked on these cases may do worse on new ones."]
    if switch.by_kind:
        caveats.append("All kinds of case are taken together here; each has its own verdict.")
    if switch.clock:
        caveats += [f"Speed-up is against {old} alone.", small_print.runners(report, both)]
        if switch.first_pass_speed_ratio:
            caveats.append("Repeats were quicker, so they are left out.")
    if lacking := switch.coverage.of - switch.coverage.count:
        caveats.append(f"Left out: {plural(lacking, 'labelled case')} not put to both.")
    basis = joined(
        f"{plural(switch.cases, 'case')}, {switch.coverage.count:,} of them labelled and put to "
        f"both, with {plural(len(switch.passes), report.names.pass_word)} by {new}.",
        f"Shares are estimated {sampling.source(report)}." * report.figures.sampled.estimated,
        small_print.versions(report, both),
    )
    title = f"{new} first, then {old}, at each threshold"
    rule = f"{new}’s answer is kept when it is sure enough, and otherwise {old}’s is used."
    verdict = f"{rule} Verdict: {lead(report, switch)}"
    return Words(title, key, joined(*caveats), basis, "switch.html", verdict)


def variants(report: Report, shown: list[Sway], others: int) -> Words:
    scores = [s for s in report.figures.ranked if any(s.id == each.evaluator for each in shown)]
    once = {report.name[s.evaluator]: None for s in shown if s.changed_by_repeats is None}
    beyond = ", beyond those that asking again changes" * (len(once) < len(scores))
    noise = f"Each case was put once to {formats.listed(list(once))}, so some may be noise."
    return Words(
        title=f"Answers that each variant changed{beyond}",
        key="Further right is worse. Each line is a 95% interval.",
        caveats=joined(noise * bool(once), f"Left out: {others:,} lesser rows." * bool(others)),
        basis=small_print.basis(report, scores),
        href="robustness.html",
    )


def no_time(report: Report, score: Score) -> str:
    """Why an evaluator that a chart of times leaves out is not on it."""
    clock = report.figures.clock
    if score.usage.latency(clock):
        return "times of zero have no place on a log scale"
    return f"no {formats.CLOCKS.get(clock or '', 'time')} was saved"


def no_cost(score: Score) -> str:
    if score.usage.cost:
        return "a cost of zero has no place on a log scale"
    return "cost unknown, which does not mean free"
