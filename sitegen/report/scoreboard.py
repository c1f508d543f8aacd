"""The scoreboard's cells, for the overview, the terminal and Markdown alike."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sitegen.report import formats, sampling
from sitegen.report.model import Report
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.stats import Share


@dataclass(frozen=True)
class Cell:
    heading: str
    text: str
    # The denominator or basis.
    detail: str = ""
    href: str | None = None
    # What the heading means in the study's own terms.
    gloss: str = ""
    # What the figure would mislead without.
    aside: str = ""

    @property
    def full_heading(self) -> str:
        return f"{self.heading}: {self.gloss}" if self.gloss else self.heading

    @property
    def is_known(self) -> bool:
        return self.text not in (formats.UNDEFINED, formats.UNKNOWN)


def cells(report: Report, score: Score) -> list[Cell]:
    """An evaluator's cells after accuracy. Every evaluator gets the same columns."""
    page = report.links.evaluator(score.id)
    balanced = Cell(
        "Balanced accuracy",
        formats.percent(score.balanced_accuracy),
        "by outcome",
        f"{page}#outcomes" if report.figures.labelled else None,
    )
    return [
        *_coverage(report, score),
        *([] if score.levels or report.figures.balanced_labels else [balanced]),
        *_graded(report, score, page),
        *_mistakes(report, score),
        *_steadiness(report, score),
        *_usage(report, score, page),
    ]


def agreement_cells(report: Report, score: Score) -> list[Cell]:
    """Kappa and F1, which would crowd the overview."""
    found = [Cell("Cohen’s kappa", formats.decimal(score.kappa, 2), "0 is chance, 1 is best")]
    if positive := report.question.positive:
        outcome = formats.clip(report.names.outcome[positive], 24, report.names.outcome.values())
        found.append(Cell("F1", formats.decimal(score.f1, 2), f"for “{outcome}”"))
    return found


def notes(report: Report) -> list[str]:
    return [*basis_notes(report), *cost_notes(report, report.figures.ranked)]


def basis_notes(report: Report) -> Iterator[str]:
    """Sentences that say what the scoreboard's figures rest on, where that is not plain."""
    scores, word = report.figures.ranked, report.names.pass_word
    yield from filter(None, [sampling.basis(report), sampling.positives(report)])
    uneven = any(score.accuracy.weighted is not None for score in scores)
    if uneven and not report.figures.sampled.estimated:
        yield (
            "Some cases were asked more often than others. Each case weighs the same in a "
            "percentage, so it can differ from the counts under it."
        )
    if any(score.coverage.count < score.coverage.of for score in scores):
        yield "Each is scored on the cases that it was asked. A case left out never lifts its rank."
    clock = report.figures.clock
    if quick := [report.name[s.id] for s in scores if s.usage.first_pass_latency(clock)]:
        yield f"Repeats were quicker for {formats.listed(quick)}, so the first {word} is shown."


def cost_notes(report: Report, scores: Iterable[Score]) -> Iterator[str]:
    word = report.names.pass_word
    for score in scores:
        name, usage = report.name[score.id], score.usage
        if usage.first_pass.usd_per_thousand:
            yield (
                f"{name}’s repeats were cheaper, as from a cache, so its cost is that of the first "
                f"{word}. With repeats it is {formats.dollars(usage.usd_per_thousand)}."
            )
        if price := _list_price(report, score):
            yield f"{name}’s list price is {price}."


def _list_price(report: Report, score: Score) -> str:
    """The price that an evaluator's cost rests on. Empty if it reported its own cost, or none."""
    evaluator = report.study.evaluators[score.id]
    if score.usage.cost_basis in (None, "reported"):
        return ""
    prices = {"input": evaluator.usd_per_million_input, "output": evaluator.usd_per_million_output}
    return formats.listed(
        [
            f"{_price(usd)} a million {kind} tokens"
            for kind, usd in prices.items()
            if usd is not None
        ]
    )


def _price(usd: float) -> str:
    """In cents, unless that would round it."""
    return f"${usd:,.2f}" if usd == round(usd, 2) and usd % 1 else f"${usd:,g}"


def _coverage(report: Report, score: Score) -> Iterator[Cell]:
    if any(other.coverage.count < other.coverage.of for other in report.figures.ranked):
        href = report.links.cases(score.id, result="labelled")
        yield _rate("Labelled cases asked", score.coverage, href)


def _rate(heading: str, share: Share, href: str, gloss: str = "") -> Cell:
    figure = formats.percent(share), formats.counted(share)
    return Cell(heading, *figure, href if share.count else None, gloss)


def _graded(report: Report, score: Score, page: str) -> Iterator[Cell]:
    def measure(heading: str, value: float | None, digits: int, detail: str) -> Cell:
        if value is None:
            return Cell(heading, formats.UNDEFINED)
        return Cell(heading, formats.decimal(value, digits), detail, f"{page}#graded")

    if score.noul:
        brier = score.probabilities.brier if score.probabilities else None
        yield measure("Brier", brier, 3, "0 is best")
        yield measure("AUC", score.noul.auc, 3, "1 is best")
    if levels := score.levels:
        near = report.links.cases(score.id, result="within-one")
        yield _rate("Within one level", levels.within_one, near)
        yield measure("Mean error", levels.mean_absolute_error, 2, "levels")
        yield measure("Weighted kappa", levels.weighted_kappa, 2, "1 is best")


def _mistakes(report: Report, score: Score) -> Iterator[Cell]:
    question, links = report.question, report.links

    def quoted(outcome: str) -> str:
        labels = report.names.outcome
        return f"“{formats.clip(labels[outcome], 20, labels.values())}”"

    positive, negative = links.outcome(question.positive), links.outcome(question.negative)
    if question.positive:
        href = links.cases(score.id, expected=positive, answer=positive)
        caught = _rate("Caught", score.recall, href, f"{quoted(question.positive)} cases")
        abstained = score.positives_abstained
        yield replace(caught, aside=f"{formats.percent(abstained)} abstained" * bool(abstained.of))
    if question.positive and question.negative:
        bad, good = quoted(question.positive), quoted(question.negative)
        # With a third outcome, a case can also be missed without being called negative.
        misses = "Misses" if len(question.outcomes) == 2 else "Outright misses"
        href = links.cases(score.id, expected=positive, answer=negative)
        yield _rate(misses, score.false_clear_rate, href, f"{bad} called {good}")
        href = links.cases(score.id, expected=negative, answer=positive)
        yield _rate("False alarms", score.false_alarm_rate, href, f"{good} called {bad}")
    if question.abstain:
        href = links.cases(score.id, answer=links.outcome(question.abstain), result="wrong")
        yield _rate("Wrongly abstained", score.wrong_abstentions, href)
    if not question.positive and not score.levels:
        if mistake := score.commonest_mistake:
            href = links.cases(score.id, answer=mistake.answer, result="wrong")
            options = report.names.option
            given = formats.clip(options[mistake.answer], 24, options.values())
            wrong = mistake.wrong
            often = formats.percent(wrong, 0) if wrong.estimated else formats.out_of(wrong)
            if mistake.tied:
                given, often = f"{len(mistake.tied) + 1} are tied", f"each {often}"
                href = links.cases(score.id, result="wrong")
            yield Cell("Commonest wrong answer", given, often, href)
        else:
            yield Cell("Commonest wrong answer", "none")
    if any(other.unanswered for other in report.figures.ranked):
        href = links.cases(score.id, result="error")
        yield _rate("No answer", score.errors, href)


def _steadiness(report: Report, score: Score) -> Iterator[Cell]:
    figures, links = report.figures, report.links
    if all(other.passes == 1 for other in figures.ranked):
        return
    if score.unstable_cases is None or score.unanswered == score.answers:
        yield Cell("Cases unsteady", formats.UNDEFINED)
    else:
        href = links.cases(score.id, unstable=1) if score.unstable_cases else None
        yield Cell(
            "Cases unsteady", f"{score.unstable_cases:,}", f"of {score.repeated_cases:,}", href
        )
    wrong = score.always_wrong_cases
    href = links.cases(score.id, result="always-wrong") if wrong else None
    if figures.labelled:
        yield Cell("Cases always wrong", f"{wrong:,}", f"of {score.coverage.count:,}", href)


def _usage(report: Report, score: Score, page: str) -> Iterator[Cell]:
    usage, clock, href = score.usage, report.figures.clock, f"{page}#speed"
    first = f"first {report.names.pass_word}"
    if clock:
        heading = f"Median {formats.CLOCKS[clock]}"
        own = clock if usage.latency(clock) else usage.pass_clock
        if (latency := usage.latency(own)) and (shown := usage.new_case_latency(own)):
            basis = [
                formats.clip(
                    score.runner or "", 20, (s.runner or "" for s in report.figures.ranked)
                ),
                own != clock and formats.CLOCKS[own or ""],
                shown is not latency and first,
                latency.known < score.answers and f"from {latency.known:,} of {score.answers:,}",
            ]
            yield Cell(heading, formats.duration(shown.p50), _joined(basis), href)
        else:
            yield Cell(heading, formats.UNKNOWN)
    if any(other.usage.cost for other in report.figures.ranked):
        known = usage.cost.known if usage.cost else score.answers
        basis = [
            first if usage.first_pass.usd_per_thousand else usage.cost_basis or "",
            known < score.answers and f"from {known:,} of {score.answers:,}",
        ]
        price = formats.dollars(usage.new_case_usd_per_thousand)
        yield Cell("Cost of 1,000 answers", price, _joined(basis), href if usage.cost else None)


def _joined(parts: Iterable[str | bool]) -> str:
    return ", ".join(str(part) for part in parts if part)


def text_rows(report: Report) -> list[list[str]]:
    """A header, then a row for each evaluator."""
    header, rows = ["Evaluator", "Accuracy", "95% interval"], []
    for score in report.figures.ranked:
        rest = [*cells(report, score), *agreement_cells(report, score)]
        header[3:] = [cell.full_heading for cell in rest]
        rows.append(
            [
                report.name[score.id],
                f"{formats.percent(score.accuracy)} ({formats.counted(score.accuracy)})",
                formats.percent_range(score.accuracy_interval),
                *(f"{cell.text} ({cell.detail})" if cell.detail else cell.text for cell in rest),
            ]
        )
    return [header, *rows]


def markdown_table(rows: list[list[str]], align: str = "--:") -> str:
    header, *body = ([formats.markdown_text(cell) for cell in row] for row in rows)
    rule = [":--", *[align] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])
