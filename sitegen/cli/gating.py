"""The commands that approve a switch, and fail when a new version falls behind."""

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
@click.option(
    "--candidate",
    metavar="ID[@RUN]",
    required=True,
    help="The new version. Its latest run, unless one is named.",
)
@click.option(
    "--baseline",
    "--incumbent",
    metavar="ID[@RUN]",
    help="The one in use. By default the approved run, or else the candidate's first.",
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
    baseline: str | None,
    max_drop: float,
    min_accuracy: float | None,
    markdown: bool,
    as_json: bool,
) -> None:
    """Fail if a new version is worse than the one in use.

    Exits with 1 unless every row of its checklist passes. A row that it cannot settle, as with
    too few passes, does not pass.
    """
    from sitegen.cli.gate_report import Form, gate_report, suite_report
    from sitegen.report import summary
    from sitegen.report.gate import as_data

    if candidate == baseline:
        raise click.UsageError("--candidate and --baseline name the same evaluator.")
    if markdown and as_json:
        raise click.UsageError("Give --markdown or --json, not both.")
    mention_unlisted(study)
    form: Form = "markdown" if markdown else "text"
    asked = candidate, baseline, (max_drop, min_accuracy)
    with progress("Comparing"):
        if suite := api.suite_at(study):
            each = gating.judge_suite(studies := suite.each(api.load), *asked)
            sides = [candidate, baseline] if baseline else [candidate]
            data, text = gating.suite_data(studies, each), suite_report(studies, each, sides, form)
        else:
            found = gating.judge(loaded := api.load(study), *asked)
            data, text = as_data(loaded, found), gate_report(loaded, found, form)
    click.echo(summary.as_json(data).rstrip() if as_json else text)
    if not data["passed"]:
        raise click.exceptions.Exit(1)


@click.command()
@study_argument
@click.option("--replace", is_flag=True, help="Put the new policy in place of an earlier one.")
@last_work()
def approve(study: Path, replace: bool) -> None:
    """Write the switch's go-ahead to policy.json.

    A grading service applies that file, and the gate holds later runs to it.
    """
    from sitegen.cli.terminal import paragraph
    from sitegen.report.policy import approval, rules
    from sitegen.study.policy import NAME

    approved = gating.approve(study, replace=replace)
    lines = [approval(approved), *(f"{kind}: {rule}" for kind, rule in rules(approved).values())]
    click.echo("\n".join(map(paragraph, lines)))
    click.echo(f"Wrote {study / NAME}. Commit it with the study.")


COMMANDS: list[click.Command] = [gate, approve]
