"""The commands that check, score and publish a study or a suite."""

import shlex
from pathlib import Path

import click

from sitegen import api
from sitegen.cli.shared import FOLDER, mention_unlisted, progress, study_argument
from sitegen.errors import StudyError
from sitegen.study.memory import last_work

_PAGES_LIMIT = 10**9
# A deployment is cut off after ten minutes, which has happened to a site of 56,840 files.
_PAGES_FILES = 50_000
_SHOWN_ADVICE = 20
_PUBLIC = (
    "A GitHub Pages site is public, even from a private repository.\n"
    'To keep the text of your cases off it, put publish = "figures" at the top of study.toml.'
)


def _labelled_links(_: object, __: object, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(label and address for label, _, address in pairs):
        raise click.BadParameter("write it as LABEL=ADDRESS")
    return {label: address for label, _, address in pairs}


@click.command()
@study_argument
@click.option("--out", type=FOLDER, default="site", show_default=True, help="The site's folder.")
@click.option("--base-url", metavar="URL", help="The site's address, for link previews.")
@click.option(
    "--link",
    "links",
    metavar="LABEL=ADDRESS",
    multiple=True,
    callback=_labelled_links,
    help="Link every page to a related site. Repeatable.",
)
@last_work()
def build(study: Path, out: Path, base_url: str | None, links: dict[str, str]) -> None:
    """Check and score a study or a suite, and write its site."""
    with progress("Building") as advance:
        site = api.build(study, out, base_url=base_url, links=links, progress=advance)

    from sitegen.cli.terminal import paragraph
    from sitegen.report.formats import file_size

    mention_unlisted(study)
    click.echo(paragraph(site.verdict))
    click.echo(f"Built {out / 'index.html'}: {site.files:,} files, {file_size(site.size)}.")
    for notice in site.notices:
        click.echo(f"Note: {notice}", err=True)
    for sheet in site.kept:
        click.echo(
            f"The last site's queue.csv may hold labels, so it was kept as {sheet}.\n"
            "Bring them in with `sitegen label`, if you have not, and then delete that file.",
            err=True,
        )
    if site.size > _PAGES_LIMIT:
        click.echo("That is over GitHub Pages' 1 GB. Use another host, or fewer cases.", err=True)
    elif site.files > _PAGES_FILES:
        click.echo("GitHub Pages may time out on so many files. Another host is safer.", err=True)


@click.command()
@study_argument
@last_work()
def check(study: Path) -> None:
    """List every problem, each with its file, line and remedy."""
    from sitegen.cli import terminal
    from sitegen.report import verdicts

    mention_unlisted(study)
    with progress("Checking"):
        result = api.check(study)
    for advice in result.advice[:_SHOWN_ADVICE]:
        click.echo(f"Advice: {advice}")
    if len(result.advice) > _SHOWN_ADVICE:
        click.echo(f"… and {len(result.advice) - _SHOWN_ADVICE:,} more pieces of advice.")
    for notice in result.notices:
        click.echo(f"Note: {notice}")
    if result.problems:
        raise StudyError(*result.problems)
    for name, each in (result.studies or {"": result}).items():
        assert each.study
        report = api.report(each.study)
        if name:
            click.echo(_heading(name))
        for finding in terminal.findings_text(report):
            click.echo(finding)
        click.echo(f"Ready to build: {verdicts.scale(report)}.")


def _heading(study: str) -> str:
    return f"\n== {study} =="


@click.command()
@study_argument
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON instead.")
@last_work()
def score(study: Path, as_json: bool) -> None:
    """Print the scoreboard and the verdict on switching."""
    from sitegen.cli.terminal import paragraph, scoreboard_text
    from sitegen.report import summary
    from sitegen.report.suite import headline

    mention_unlisted(study)
    with progress("Scoring"):
        if as_json:
            text = summary.as_json(api.score(study)).rstrip()
        elif suite := api.suite_at(study):
            reports = api.reports(suite)
            boards = (f"{_heading(name)}\n{scoreboard_text(r)}" for name, r in reports.items())
            text = "\n".join([paragraph(str(headline(reports))), *boards])
        else:
            text = scoreboard_text(api.report(api.load(study)))
    click.echo(text)


@click.command()
@study_argument
def freeze(study: Path) -> None:
    """Lock the question and cases, so that a later edit is noticed."""
    mention_unlisted(study)
    frozen = api.freeze(study)
    for name, corpus in ({"": frozen} if isinstance(frozen, str) else frozen).items():
        click.echo(f"Froze {study / name}. Corpus SHA-256: {corpus}")


@click.command()
@study_argument
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="PORT",
    help="0 picks a free one.",
)
def serve(study: Path, port: int) -> None:
    """Preview the site on this machine. The open page follows every edit."""
    from sitegen.cli.preview import preview

    preview(study, port)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--example",
    type=click.Choice(["checks", "claims", "triage"]),
    default="checks",
    show_default=True,
    help="Which shipped study to copy.",
)
def init(folder: Path, example: str) -> None:
    """Copy a shipped study into DIR, with a GitHub Pages workflow.

    If DIR is already a study or a suite, only the workflow is added.
    """
    from sitegen.cli.starter import add_workflow, holds_study, write_starter

    if holds_study(folder):
        click.echo(f"Wrote {add_workflow(folder)}, and nothing else. Its top says how to use it.")
    else:
        write_starter(folder, example)
        click.echo(f"Wrote a study to {folder}. Next: sitegen serve {shlex.quote(str(folder))}")
    click.echo(_PUBLIC)


COMMANDS: list[click.Command] = [build, check, score, freeze, serve, init]
