"""The sentences that state a page's finding. No winner is named that the paired test denies."""

from dataclasses import dataclass

from sitegen.report import formats, weak_spots
from sitegen.report.formats import percent, plural, points
from sitegen.report.model import Report
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.pairs import Pair

AT_CHANCE = "No evaluator here is clearly better than guessing."
# A label with fewer cases is not called anyone's weakest.
FEWEST_CASES = 3


@dataclass(frozen=True)
class Verdict:
    headline: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


def scale(report: Report) -> str:
    """The study's size, as in “100 cases × 3 evaluators × 5 passes = 1,500 saved answers”."""
    figures = report.figures
    passes = {score.passes for score in figures.evaluators.values()}
    parts = [plural(figures.cases, "case"), plural(len(figures.evaluators), "evaluator")]
    answers = plural(figures.answers, "saved answer")
    if len(passes) != 1 or any(score.gaps for score in figures.evaluators.values()):
        return ", ".join([*parts, answers])
    return " × ".join([*parts, plural(passes.pop(), report.names.pass_word)]) + f" = {answers}"


def overall(report: Report) -> Verdict:
    """Who was right most often, or that it is too close to call."""
    figures, name = report.figures, report.name
    if not figures.evaluators:
        return Verdict("No answers have been recorded yet.", "The cases are ready to read.")
    if not figures.labelled:
        return Verdict("No case has a label yet.", "The answers are shown, but cannot be scored.")
    top, standing = figures.ranked[0], figures.standing
    if not standing.accuracy:
        return Verdict("No labelled case has an answer yet.", "There is nothing to score.")
    _, *others = standing.accuracy
    last = _against_guessing(report) or _mistakes(report)
    if not others:
        headline, detail = _alone(report, top)
    elif lacking := [i for i in (*standing.undecided, *standing.leaders) if _blurs(report, i)]:
        headline, detail = "No clear leader.", _lacking(report, top, figures.evaluators[lacking[0]])
    elif len(standing.leaders) == 1 and (pair := standing.pair(top.id, others[0])):
        headline = f"{name[top.id]} was right most often: {percent(top.accuracy)} of the time."
        second, *third = (figures.evaluators[id_] for id_ in others[:2])
        detail = f"{name[second.id]} {'came next with' if others[2:] else 'scored'} "
        detail += percent(second.accuracy)
        detail += "".join(f" and {name[s.id]} {percent(s.accuracy)}" for s in third) + "."
        if pair.cases < figures.labelled:
            gap = f"{points(pair.difference)} ahead of {name[pair.b]}"
            detail = f"It is {gap} on the {plural(pair.cases, 'case')} that they share."
        if 2 * (second.errors.value or 0) >= pair.difference:
            failed = f"{formats.out_of(second.errors)} calls to {name[pair.b]} failed"
            last = f"But {failed}, and count as wrong. {_against_guessing(report)}"
    else:
        headline, detail = "Too close to call.", _tie(report)
    if figures.at_chance and figures.baseline and len(standing.leaders) > 1:
        guess = f"Always answering “{report.names.full[figures.baseline.label]}”"
        best = f"The best, {name[top.id]}, scored {percent(top.accuracy)}."
        return Verdict(AT_CHANCE, f"{best} {guess} scores {percent(figures.baseline.accuracy)}.")
    return Verdict(headline, f"{detail} {last}".strip())


def _tie(report: Report) -> str:
    first, *others = (report.figures.evaluators[id_] for id_ in report.figures.standing.leaders)
    top = f"{report.name[first.id]} scored {percent(first.accuracy)}"
    names = formats.listed([report.name[score.id] for score in others], 3, "or")
    if len(others) > 1:
        return f"{top}, but is not clearly ahead of {names}."
    gap = ", a gap that chance could explain" * (first.accuracy.value != others[0].accuracy.value)
    return f"{top} and {names} {percent(others[0].accuracy)}{gap}."


def _alone(report: Report, score: Score) -> tuple[str, str]:
    headline = f"{report.name[score.id]} was right {percent(score.accuracy)} of the time."
    interval = f"The 95% interval is {formats.percent_range(score.accuracy_interval)}."
    return headline, f"{interval} {coverage(score)}".strip()


def _mistakes(report: Report) -> str:
    """Low accuracy misleads where most wrong answers only abstain."""
    if not (report.question.abstain and mostly_abstentions(report)):
        return ""
    answer = report.names.outcome[report.question.abstain]
    who = "the models" if len(report.figures.evaluators) > 1 else "it"
    return f"When wrong, {who} mostly answered “{answer}” instead of deciding."


def coverage(score: Score) -> str:
    """A sentence on how many labelled cases an evaluator was asked. Empty if it was all of them."""
    asked = score.coverage
    return f"It was asked {formats.out_of(asked)} labelled cases." if asked.count < asked.of else ""


def _blurs(report: Report, id_: str) -> bool:
    """Whether it is missing cases, and not chance, that keeps this evaluator level with the top."""
    standing = report.figures.standing
    if id_ == (top := standing.leaders[0]):
        return False
    pair = standing.pair(top, id_)
    return id_ in standing.undecided or pair is None or pair.distinguishable


def _lacking(report: Report, top: Score, other: Score) -> str:
    name, pair = report.name, report.figures.standing.pair(top.id, other.id)
    fewer = min(top, other, key=lambda score: score.coverage.count)
    asked = f"{name[fewer.id]} was asked only {formats.out_of(fewer.coverage)} labelled cases"
    if pair is None:
        return f"{asked}, and {name[top.id]} and {name[other.id]} have none in common."
    pair = pair if pair.difference >= 0 else pair.led_by(other.id)
    gap = f"{name[pair.a]} is {points(pair.difference)} ahead of {name[pair.b]}"
    if not pair.difference:
        gap = f"{name[pair.a]} and {name[pair.b]} score the same"
    return f"{asked}. On the {pair.cases:,} that they share, {gap}."


def _against_guessing(report: Report) -> str:
    baseline = report.figures.baseline
    if not baseline or report.figures.beats_guessing or baseline.accuracy.value == 1:
        return ""
    who = "No evaluator is" if len(report.figures.evaluators) > 1 else "It is not"
    return (
        f"{who} clearly better than always answering “{report.names.full[baseline.label]}”, "
        f"which scores {percent(baseline.accuracy)}."
    )


def runners(report: Report, a: str, b: str) -> str:
    """How two evaluators were run, as in “API against CLI”, to stand beside a speed ratio."""
    both = [report.study.evaluators[id_].runner or "" for id_ in (a, b)]
    first, second = (formats.clip(runner, among=both) for runner in both)
    if first == second:
        return f"both {first}" if first else "how each was run is not stated"
    return f"{first or 'runner not stated'} against {second or 'a runner not stated'}"


def mostly_abstentions(report: Report) -> bool:
    """Whether most wrong answers only abstain, which the overview then says."""
    return (report.figures.abstentions.value or 0) > 0.5


def of_pair(report: Report, pair: Pair) -> Verdict:
    a, b = report.name[pair.a], report.name[pair.b]
    some = pair.cases < report.figures.labelled
    where = f" on the {plural(pair.cases, 'case')} that they share" if some else ""
    if pair.distinguishable:
        return Verdict(f"{a} is ahead of {b}{where}.", "Chance does not explain a gap this large.")
    gap = "They scored the same." if pair.difference == 0 else "Chance could explain this gap."
    return Verdict(f"{a} and {b} are too close to call{where}.", gap)


def by_authors_rule(report: Report, pair: Pair) -> str:
    """What the author's own rule of thumb makes of a gap, if it differs from the paired test."""
    noise = report.study.settings.noise_gap
    if noise is None or pair.distinguishable == (abs(pair.difference) >= noise):
        return ""
    rule = f"By the author’s own rule, a gap under {noise * 100:g} points is noise"
    if pair.distinguishable:
        return f"{rule}. That suits separate samples; a test on the same cases is sharper."
    return f"{rule}, and this one is larger. These cases are too few for that rule."


def of_pairs(report: Report) -> Verdict:
    pairs = report.figures.standing.pairs
    real = sum(pair.distinguishable for pair in pairs)
    if not pairs:
        return Verdict(
            "Nothing to compare yet.", "That takes a labelled case that two evaluators were asked."
        )
    if len(pairs) == 1:
        return of_pair(report, report.figures.standing.ranked_pairs[0])
    if real == len(pairs):
        best, *others = (report.name[id_] for id_ in report.figures.standing.accuracy)
        same = all(pair.cases == report.figures.labelled for pair in pairs)
        headline = f"All {real} gaps in accuracy are too large to be chance."
        return Verdict(headline, f"{best} is best, followed by {formats.listed(others, 5)}." * same)
    if not real:
        return Verdict(f"All {len(pairs)} gaps in accuracy are too close to call.")
    verb = "is" if real == 1 else "are"
    headline = f"{real} of the {len(pairs)} gaps in accuracy {verb} too large to be chance."
    # The comparison nearest the top matters most.
    return Verdict(headline, of_pair(report, report.figures.standing.ranked_pairs[0]).headline)


def of_evaluator(report: Report, score: Score) -> Verdict:
    name = report.name[score.id]
    if not score.accuracy.of:
        return Verdict(
            f"{name} gave {plural(score.answers, 'answer')}.", "It was asked no labelled case."
        )
    overall = f"Across all cases it was right {percent(score.accuracy)} of the time."
    if spots := report.figures.weak_spots[score.id]:
        headline = f"{name} is weak on cases {weak_spots.which(spots[0])}."
        return Verdict(headline, f"{weak_spots.rates(spots[0])} {overall}")
    if (label := weakest_label(score)) is None:
        return Verdict(*_alone(report, score))
    right, question = score.by_option[label].accuracy, report.question
    given = zip(question.names, score.confusion.counts[question.index[label]], strict=False)
    abstained = sum(
        n for o, n in given if o != label and question.outcome_of[o] == question.abstain
    )
    rest = "the rest" if abstained == right.of - right.count else f"{abstained:,}"
    got = f"{right.count:,}" if right.count else "none"
    how = f"Of its {right.of:,} answers to them, it got {got} right"
    how += f" and abstained on {rest}" * (abstained > 0)
    if right.estimated:
        how = f"It was right {percent(right)} of the time there"
    headline = f"{name} is weakest on “{report.names.full[label]}” cases."
    return Verdict(headline, f"{how}. {overall}")


def weakest_label(score: Score) -> str | None:
    """None unless one label, among those with enough cases, is below all the others."""
    parts = score.by_option.items()
    ranked = sorted((s.accuracy.value or 0, n) for n, s in parts if s.cases >= FEWEST_CASES)
    return ranked[0][1] if len(ranked) > 1 and ranked[0][0] < ranked[1][0] else None


def commonest_mistake(report: Report, score: Score) -> str:
    """Empty if it made none, or two are as common."""
    if not (mistake := score.commonest_mistake) or mistake.tied:
        return ""
    label, wrong = report.names.full[mistake.answer], mistake.wrong
    if wrong.of == 1:
        return f"Its one wrong answer is “{label}”."
    if wrong.count == wrong.of:
        return f"All {wrong.of:,} of its wrong answers are “{label}”."
    if wrong.estimated:
        return f"About {percent(wrong, 0)} of its wrong answers are “{label}”."
    verb = "is" if wrong.count == 1 else "are"
    return f"{wrong.count:,} of its {wrong.of:,} wrong answers {verb} “{label}”."
