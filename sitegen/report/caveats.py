"""The limits that a study's own data shows."""

from collections.abc import Iterator

from sitegen.report import history, labels, sampling, shortcuts
from sitegen.report.formats import listed, percent, plural
from sitegen.report.model import Note, Report

# A study's own account of its limits nearly always covers these.
_USUAL = ("sample-size", "balance", "runners")


def warnings(report: Report) -> Iterator[Note]:
    """What a reader must know before trusting the scoreboard."""
    findings, links = report.findings, report.links
    yield from history.warnings(report)
    yield from labels.warnings(report)
    yield from sampling.warnings(report)
    if not findings.frozen:
        text = "Nothing shows that its cases and labels are the ones that were answered."
        yield Note("unfrozen", "This study is not frozen.", text)
    if findings.unpinned:
        text = " ".join(finding.message for finding in findings.unpinned)
        yield Note("unpinned", "A version is not pinned.", text)
    for score in report.figures.ranked:
        if lacks := score.coverage.of - score.coverage.count:
            title = f"{report.name[score.id]} was never asked {plural(lacks, 'labelled case')}."
            text = f"Its figures rest on the other {score.coverage.count:,}, which may be easier."
            yield Note("incomplete", title, text, links.selection("lacks", score.id))
    best = findings.shortcuts.left_out
    if best and findings.shortcuts.any:
        rivalled = [
            report.name[score.id]
            for score in report.figures.ranked
            if score.accuracy_interval and best.accuracy >= score.accuracy_interval[0]
        ]
        if rivalled:
            yield Note(
                "shortcut",
                f"A shortcut rivals {listed(rivalled)}.",
                shortcuts.best(report),
                "method.html#shortcuts",
                "See the shortcuts",
            )


def limits(report: Report) -> Iterator[Note]:
    """What the figures cannot show, because of the corpus or of how the answers were saved."""
    yield from _corpus(report)
    yield from _evaluators(report)


def further_limits(report: Report) -> list[Note]:
    """Those that stand beside the study's own account of its limits."""
    return [note for note in limits(report) if not (report.study.limits and note.key in _USUAL)]


def mix(report: Report) -> str:
    """The outcomes among the labels with their counts, commonest first, as a phrase."""
    sizes = sorted(report.figures.outcomes.items(), key=lambda item: -item[1])
    parts = [f"“{report.names.outcome[name]}” ({count:,})" for name, count in sizes if count]
    if len(parts) > 6:
        parts[4:] = [f"other labels ({sum(count for _, count in sizes[4:]):,})"]
    return listed(parts, 6)


def _corpus(report: Report) -> Iterator[Note]:
    figures, links, findings = report.figures, report.links, report.findings
    if (widest := figures.widest_interval) is not None:
        text = f"A 95% interval here is up to {widest * 100:.0f} points wide."
        if any(score.passes > 1 for score in figures.ranked):
            text = f"Repeating a case shows steadiness, but adds no new case. {text}"
        if (reach := figures.standing.widest_margin) is not None:
            margin = plural(max(1, round(reach * 100)), "point")
            text += f" A gap between two evaluators is known to within about {margin}."
        yield Note("sample-size", f"{plural(figures.labelled, 'labelled case')}.", text)
    if waiting := figures.cases - figures.labelled:
        text = "They count in agreement, time and cost, and stay out of every accuracy figure."
        if figures.sampled.estimated:
            text = "The random labels speak for them."
        title = f"{plural(waiting, 'case')} without a label."
        yield Note("unlabelled", title, text, links.cases(result="unlabelled"))
    if baseline := figures.baseline:
        text = (
            f"The labels are {mix(report)}. Always answering "
            f"“{report.names.full[baseline.label]}” scores {percent(baseline.accuracy)}. "
            "Another mix would give another accuracy and precision."
        )
        yield Note("balance", "One mix of labels.", text)
    if findings.shortcuts.any:
        text = shortcuts.best(report)
        href = "method.html#shortcuts"
        yield Note("shortcuts", "The evidence has shortcuts.", text, href, "See the counts")
    if groups := findings.duplicates:
        text = (
            f"{sum(len(group.ids) for group in groups):,} cases share their evidence with another"
        )
        conflicts = sum(group.labels_differ for group in groups)
        text += f", and in {plural(conflicts, 'group')} the labels differ." if conflicts else "."
        yield Note("duplicates", "Some evidence repeats.", text, "method.html#duplicates")


def _evaluators(report: Report) -> Iterator[Note]:
    scores, name, links = report.figures.ranked, report.name, report.links
    if failing := [
        f"{name[s.id]} ({s.unanswered:,} of {s.answers:,})" for s in scores if s.unanswered
    ]:
        text = f"Each on a labelled case counts as wrong: {listed(failing)}."
        yield Note("errors", "Some requests got no answer.", text, links.cases(result="error"))
    if uneven := [
        f"{name[s.id]} lacks {f'a {report.names.pass_word} on ' * (s.passes > 1)}"
        f"{report.selections['gaps', s.id].count:,} of {plural(report.figures.cases, 'case')}"
        for s in scores
        if s.gaps
    ]:
        text = f"What was never asked is missing, not wrong: {listed(uneven)}."
        yield Note("uneven", "Some answers are lacking.", text)
    for score in scores:
        if score.only_answer is not None:
            text = f"Every answer is “{report.names.full[score.only_answer]}”, whatever the case."
            yield Note("constant", f"{name[score.id]} always gives one answer.", text)
    if once := [name[score.id] for score in scores if not score.repeated_cases]:
        yield Note(
            "one-pass", "Each case was asked once.", f"Steadiness is unknown for {listed(once)}."
        )
    if unpriced := [name[score.id] for score in scores if not score.usage.cost]:
        text = f"Nothing saved gives a cost for {listed(unpriced)}. That does not mean free."
        yield Note("cost", "Cost is unknown.", text)
    partial = [
        f"{name[s.id]} ({s.usage.cost.known:,} of {s.answers:,})"
        for s in scores
        if s.usage.cost and s.usage.cost.known < s.answers
    ]
    if partial:
        text = f"It covers only some answers from {listed(partial)}."
        yield Note("partial-cost", "Cost is partly unknown.", text)
    if len({score.runner for score in scores if score.runner}) > 1 and report.figures.clock:
        ways = listed([f"{name[s.id]} by {s.runner}" for s in scores if s.runner])
        text = f"Times include how each was run: {ways}."
        yield Note("runners", "Waits are not like for like.", text)
