"""Text to take away: a Markdown scoreboard that fits a blog's column, a citation and a README."""

from collections.abc import Callable

from sitegen.report import caveats, formats, small_print, verdicts
from sitegen.report.formats import markdown_text, percent
from sitegen.report.model import Report
from sitegen.report.scoreboard import markdown_table
from sitegen.report.source import Provenance, how_to_get_generator, task
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.stats import Share

_NAME_CHARACTERS = 24


def scoreboard(report: Report, source: Provenance) -> str:
    """The task, the verdict, a table of at most six columns, and the small print."""
    scores, columns = report.figures.ranked, _columns(report)
    rows = [list(columns), *([cell(score) for cell in columns.values()] for score in scores)]
    timed = [score for score in scores if score.usage.latency(report.figures.clock)]
    notes = small_print.joined(
        small_print.sample(report),
        _mistakes_key(report),
        small_print.coverage(report, scores),
        *(note.title for note in caveats.warnings(report) if note.key != "incomplete"),
        small_print.times(report, timed) if timed else "",
        small_print.costs(report, scores),
        small_print.versions(report, scores),
    )
    paragraphs = [
        f"**{markdown_text(source.title.strip())}**",
        markdown_text(f"Task: {source.task}"),
        markdown_text(str(verdicts.overall(report))),
        markdown_table(rows) if scores else "",
        markdown_text(notes),
        small_print.joined(markdown_text(source.line), _link(source.address)),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _link(address: str | None) -> str:
    return f"<{address.replace('<', '%3C').replace('>', '%3E')}>" if address else ""


def _counted(share: Share, abstained: Share) -> str:
    counts = f" ({formats.counted(share)})" if share.of else ""
    return percent(share) + counts + f", abstained {percent(abstained)}" * bool(abstained.of)


def _columns(report: Report) -> dict[str, Callable[[Score], str]]:
    """Each heading, with the function that gives an evaluator's cell under it."""
    question, scores, clock = report.question, report.figures.ranked, report.figures.clock

    def accuracy(score: Score) -> str:
        ends = score.accuracy_interval
        return percent(score.accuracy) + (f" ({formats.percent_range(ends, 0)})" if ends else "")

    def wait(score: Score) -> str:
        waits = score.usage.new_case_latency(clock)
        return formats.duration(waits.p50 if waits else None)

    columns: dict[str, Callable[[Score], str]] = {
        "Evaluator": lambda s: formats.clip(
            report.name[s.id], _NAME_CHARACTERS, report.name.values()
        ),
        "Accuracy (95% interval)": accuracy,
    }
    if question.positive:
        columns["Caught"] = lambda s: _counted(s.recall, s.positives_abstained)
    if question.positive and question.negative:
        columns["False alarms"] = lambda s: _counted(s.false_alarm_rate, s.negatives_abstained)
    elif question.type == "score":
        columns["Within one level"] = lambda s: percent(s.levels.within_one if s.levels else None)
    if clock:
        columns[f"Median {formats.CLOCKS[clock]}"] = wait
    if any(score.usage.cost for score in scores):
        columns["Cost of 1,000"] = lambda s: formats.dollars(s.usage.new_case_usd_per_thousand)
    return columns


def _mistakes_key(report: Report) -> str:
    question, outcome = report.question, report.names.outcome
    if not (question.positive and report.runs):
        return ""
    positive = f"“{outcome[question.positive]}”"
    key = f"Caught: how often a case labelled {positive} got that answer."
    if question.negative:
        key += f" False alarms: how often one labelled “{outcome[question.negative]}” did."
    if question.abstain:
        key += f" Abstained: how often such a case got “{outcome[question.abstain]}” instead."
    return key


def citation(report: Report, source: Provenance) -> str:
    return small_print.joined(
        f"“{source.title}”.",
        source.recorded or "No date.",
        source.credit,
        f"{verdicts.scale(report)}.",
        f"Corpus SHA-256 {report.findings.corpus_sha256}.",
        source.address or "",
    )


def readme(report: Report, folder: str) -> str:
    """For the study's archive, which unpacks to `folder`."""
    settings = report.study.settings
    paragraphs = [
        f"# {markdown_text(settings.title)}",
        markdown_text(f"Task: {task(report)}"),
        small_print.sample(report),
        settings.credit,
        _link(settings.base_url),
        "`study.toml` holds the question and the evaluators, `cases.jsonl` the cases,"
        " and `results/` every saved answer.",
        "## Rebuild the site",
        how_to_get_generator(settings),
        "Then run this in the folder above this one, and open `site/index.html`."
        " It calls no model.",
        f"    sitegen build {folder} --out site",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
