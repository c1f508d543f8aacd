"""The command that fails when a new version is worse than the one in use."""

import re
from pathlib import Path

import click

from sitegen import api, gating
from sitegen.cli.shared import mention_unlisted, progress, study_argument
from sitegen.study.memory import last_work


def _accuracy(_: object, __: object, text: str | None) -> float | None:
    if text is None:
        return None
    number = re.fullmatch(r"(\d*\.?\d+) ?(%?)", text.strip())
    if not number or (value := float(number[1])) > 100:
        raise click.BadParameter("give a percentage such as 90, or a fraction such as 0.9")
    return value / 100 if value > 1 or number[2] else value


def _points(_: object, __: object, value: float) -> float:
    if not 0 <= value <= 100:
        raise click.BadParameter("give percentage points, from 0 to 100")
    return value / 100


@click.command()
@study_argument
@click.option("--candidate", metavar="ID", required=True, help="The new evaluator or version.")
@click.option(
    "--baseline", "--incumbent", metavar="ID", required=True, help="The evaluator in use."
)
@click.option(
    "--max-drop",
    metavar="POINTS",
    default=2.0,
    show_default=True,
    callback=_points,
    help="How far accuracy may fall, in percentage points.",
)
@click.option(
    "--min-accuracy",
    metavar="PERCENT",
    callback=_accuracy,
    help="The least accuracy allowed, such as 90 or 0.9.",
)
@click.option("--markdown", is_flag=True, help="Print Markdown, for a CI summary.")
@click.option("--json", "as_json", is_flag=True, help="Print the checklist as JSON.")
@last_work()
def gate(
    study: Path,
    candidate: str,
    baseline: str,
    max_drop: float,
    min_accuracy: float | None,
    markdown: bool,
    as_json: bool,
) -> None:
    """Fail if a new version is worse than the one in use.

    Exits with 1 unless every row of its checklist passes. A row that it cannot settle, as with
    too few passes, does not pass.
    """
    from sitegen.cli.gate_report import Form, gate_report, suite_gate

    if candidate == baseline:
        raise click.UsageError("--candidate and --baseline name the same evaluator.")
    if markdown and as_json:
        raise click.UsageError("Give --markdown or --json, not both.")
    mention_unlisted(study)
    form: Form = "json" if as_json else "markdown" if markdown else "text"
    sides, limits = (candidate, baseline), (max_drop, min_accuracy)
    with progress("Comparing"):
        if suite := api.suite_at(study):
            studies, floored = suite.each(api.load), min_accuracy is not None
            passed, text = suite_gate(
                studies, lambda each: gating.judge(each, *sides, *limits), *sides, floored, form
            )
        else:
            result = gating.judge(loaded := api.load(study), *sides, *limits)
            passed, text = result.passed, gate_report(loaded, result, form)
    click.echo(text)
    if not passed:
        raise click.exceptions.Exit(1)


COMMANDS: list[click.Command] = [gate]
