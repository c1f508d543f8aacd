"""The `record` command."""

import shlex
import signal
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.shared import progress, study_argument
from sitegen.errors import plural, quote

if TYPE_CHECKING:
    from sitegen.record.run import Recording

_INTERRUPTED = 130


@click.command()
@study_argument
@click.option(
    "--evaluator",
    metavar="ID",
    help="Whom to ask. Needed if the study has several, or if asking may cost money.",
)
@click.option(
    "--passes",
    type=click.IntRange(1, 1000),
    help="Answers wanted for each case.  [default: 5, or the passes saved if more]",
)
@click.option(
    "--run",
    metavar="RUN",
    help="A date or `today`, and a name if you like.  [default: the evaluator's newest run]",
)
@click.option("--variant", metavar="NAME", help="Ask the cases as one of [[variants]] alters them.")
@click.option("--labelled-only", is_flag=True, help="Leave out the cases that have no label.")
@click.option("--retry-errors", is_flag=True, help="Also ask again where an error is saved.")
@click.option("--keep-going", is_flag=True, help="Go on even when case after case fails.")
@click.option("--dry-run", is_flag=True, help="Show the first request and the number of calls.")
def record(
    study: Path,
    evaluator: str | None,
    passes: int | None,
    run: str | None,
    variant: str | None,
    labelled_only: bool,
    retry_errors: bool,
    keep_going: bool,
    dry_run: bool,
) -> None:
    """Ask a model or program for the answers that are missing.

    The evaluator needs an adapter in study.toml, and the study must be frozen. An answer is also
    asked for again if its question or evidence has changed. Stop at any time: the same command
    resumes.
    """
    from sitegen.record.plan import NotChosen, Wanted
    from sitegen.record.run import prepare
    from sitegen.study.runs import run_named
    from sitegen.tables.cells import BadValue

    def on_mend(file: str, line: bytes) -> None:
        verb = "Would remove" if dry_run else "Removed"
        text = line.decode(errors="replace")
        click.echo(f"{verb} the torn last line of {file}: {text[:1000]!r}", err=True)

    try:
        run = None if run is None else run_named(run)
    except BadValue as bad:
        raise click.UsageError(f"The {bad.message}: {bad.remedy}.") from None
    wanted = Wanted(passes, labelled_only, retry_errors, run, variant)
    try:
        with prepare(study, evaluator, wanted, dry_run=dry_run, on_mend=on_mend) as recording:
            _place(recording, variant)
            if dry_run:
                _describe(recording)
            else:
                _run(recording, keep_going)
    except NotChosen as error:
        raise click.UsageError(str(error)) from None


def _place(recording: "Recording", variant: str | None) -> None:
    """Says where the answers go, unless it is the usual place."""
    id_, name = recording.note.evaluator, recording.note.run
    run = recording.study.run_of(id_, name)
    if name:
        newest = recording.study.runs[id_][-1].name
        later = "" if newest == name else f" It is not the newest, which is {newest}."
        click.echo(f"Run: {name}.{later}")
    if recording.unfit:
        left_out = plural(recording.unfit, "case")
        click.echo(f"Leaving out {left_out} without what {variant} needs to alter it.")
    if variant and not (run and run.answers):
        click.echo("There are no answers to compare it with yet. Also record without --variant.")


def _describe(recording: "Recording") -> None:
    from pydantic_core import to_json

    adapter, jobs = recording.adapter, recording.jobs
    calls = plural(len(jobs), "call")
    click.echo(f"Would make {calls} to {adapter.evaluator.id}, {adapter.concurrency} at a time.")
    hidden = (f"{name} from ${where}" for name, where in adapter.evaluator.headers_env.items())
    if headers := ", ".join([*adapter.evaluator.headers, *hidden]):
        click.echo(f"Extra headers: {headers}.")
    if jobs:
        click.echo(f"The first, for case {quote(jobs[0].case.id)}, pass {jobs[0].pass_}:")
        click.echo(to_json(adapter.request(jobs[0].case.evidence), indent=2).decode())


def _run(recording: "Recording", keep_going: bool) -> None:
    id_ = recording.adapter.evaluator.id
    if not recording.jobs:
        click.echo(f"Nothing is missing for {id_}.")
        return
    # As for Ctrl-C, so that no program outlives the recorder.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress(f"Recording {id_}") as advance:
            recording.run(advance, keep_going=keep_going)
    except KeyboardInterrupt:
        raise click.exceptions.Exit(_INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
        _report(recording)
    if recording.failed:
        raise click.exceptions.Exit(1)


def _report(recording: "Recording") -> None:
    if advice := recording.adapter.advice:
        click.echo(recording.privacy.without_keys(advice)[:2000])
    saved = recording.saved
    errors = Counter(row.error for row in saved if row.error)
    click.echo(
        f"Saved {plural(len(saved) - errors.total(), 'answer')} and "
        f"{plural(errors.total(), 'error')} for {recording.adapter.evaluator.id}."
    )
    _list_commonest(errors)
    if errors:
        click.echo("Errors count as wrong answers. --retry-errors asks for them again.")
    bare = sum(not row.error and not row.probabilities and row.probability is None for row in saved)
    if bare and recording.adapter.evaluator.probabilities_from:
        click.echo(f"No distribution could be read for {plural(bare, 'answer')}.")
    failed = Counter(recording.failed.values())
    if failed:
        click.echo(
            f"{plural(failed.total(), 'call')} failed and left no row: "
            "missing, not wrong. The same command asks again."
        )
        _list_commonest(failed)
    if left := len(recording.jobs) - len(saved) - failed.total():
        click.echo(f"Stopped with {plural(left, 'call')} to go. The same command resumes.")
    if (left or failed) and (name := recording.note.run):
        click.echo(f"The run is unfinished. Resume it on any day with --run {shlex.quote(name)}.")


def _list_commonest(messages: Counter[str]) -> None:
    for message, times in messages.most_common(3):
        click.echo(f"  {times:,} × {message[:400]!r}")


COMMANDS: list[click.Command] = [record]
