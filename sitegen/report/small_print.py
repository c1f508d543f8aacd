"""What must be said beside a figure wherever it is shown. Each function gives whole sentences.

A function gives an empty string when it has nothing to say.
"""

from collections.abc import Iterable, Mapping, Sequence

from sitegen.report import formats, sampling, verdicts
from sitegen.report.formats import plural
from sitegen.report.model import Report
from sitegen.scoring.evaluator.accuracy import Score

_MOST_NAMED = 12


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _grouped(report: Report, pairs: Iterable[tuple[Score, str]]) -> dict[str, str]:
    """For each text that is not empty, the names of the evaluators that it was given for."""
    names: dict[str, list[str]] = {}
    for score, text in pairs:
        names.setdefault(text, []).append(report.name[score.id])
    return {text: formats.listed(each, _MOST_NAMED) for text, each in names.items() if text}


def _each(report: Report, opening: str, pairs: Iterable[tuple[Score, str]]) -> str:
    parts = [f"{names} ({text})" for text, names in _grouped(report, pairs).items()]
    return f"{opening} {'; '.join(parts)}." if parts else ""


def sample(report: Report) -> str:
    """The study's size, and how much of it is labelled."""
    figures = report.figures
    if source := sampling.source(report):
        return f"{verdicts.scale(report)}. Figures that need labels are estimated {source}."
    labelled = "All" if figures.labelled == figures.cases else f"{figures.labelled:,}"
    verb = "is" if labelled == "1" else "are"
    return f"{verdicts.scale(report)}. {labelled} of the cases {verb} labelled."


def basis(report: Report, scores: Sequence[Score]) -> str:
    """The study's sample, and the versions of these evaluators."""
    return joined(sample(report), versions(report, scores))


def basis_of(report: Report, score: Score, shown: int) -> str:
    """One evaluator's sample and version, for a figure that rests on `shown` of its answers."""
    word, source = report.names.pass_word, sampling.source(report)
    return (
        f"{shown:,} of {plural(score.answers, 'saved answer')}, from "
        f"{formats.out_of(score.asked_cases)} cases and {plural(score.passes, word)}. "
        f"{f'Shares are estimated {source}. ' * bool(source)}{versions(report, [score])}"
    )


def coverage(report: Report, scores: Sequence[Score]) -> str:
    partly = [s for s in scores if s.coverage.count < s.coverage.of]
    opening = "Scored on only some labelled cases, which may be easier:"
    return _each(report, opening, ((s, formats.out_of(s.coverage)) for s in partly))


def left_out(report: Report, reasons: Mapping[str, str]) -> str:
    """Takes the reason that a figure leaves an evaluator out, by the evaluator's id."""
    scores = report.figures.evaluators
    return _each(report, "Left out:", ((scores[id_], why) for id_, why in reasons.items()))


def versions(report: Report, scores: Sequence[Score]) -> str:
    def version(score: Score) -> str:
        text = formats.listed(score.served_models, 3) or score.model or "not stated"
        if run := report.study.latest_run(score.id):
            return f"{formats.shorten(text, 120)}, run {run}"
        return "as named" if text == report.name[score.id] else formats.shorten(text, 120)

    return _each(report, "Versions:", ((s, version(s)) for s in scores)).replace(" (as named)", "")


def runners(report: Report, scores: Sequence[Score]) -> str:
    """How these were run, which their times include."""
    stated = [score.runner or "" for score in scores]
    ways = _grouped(
        report, ((s, formats.clip(s.runner or "not stated", among=stated)) for s in scores)
    )
    if len(ways) > 1:
        each = "; ".join(f"{names}: {way}" for way, names in sorted(ways.items()))
        return f"Times are not like for like: they include how each was run ({each})."
    who = "each" if len(scores) > 1 else "it"
    return f"Times include how {who} was run ({', '.join(ways)})."


def times(report: Report, scores: Sequence[Score]) -> str:
    """What the waits of a new case rest on, by the study's shared clock."""
    clock = report.figures.clock
    first = [report.name[s.id] for s in scores if s.usage.first_pass_latency(clock)]
    partly = [
        (s, f"{waits.known:,} of {s.answers:,}")
        for s in scores
        if (waits := s.usage.latency(clock)) and waits.known < s.answers
    ]
    quicker = f"Repeats were quicker for {formats.listed(first)}, so they are left out."
    return joined(
        runners(report, scores),
        quicker if first else "",
        _each(report, "Only some answers were timed:", partly),
    )


def costs(report: Report, scores: Sequence[Score]) -> str:
    """What the cost of a new case rests on."""

    def rests_on(score: Score) -> str:
        usage, parts = score.usage, [score.usage.cost_basis or ""]
        if usage.first_pass.usd_per_thousand:
            parts.append(f"first {report.names.pass_word} only, as repeats were cheaper")
        if usage.cost and usage.cost.known < score.answers:
            parts.append(f"from {usage.cost.known:,} of {score.answers:,} answers")
        return ", ".join(parts)

    return _each(report, "Costs:", ((score, rests_on(score)) for score in scores))
