"""The `label` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.shared import FILE, study_argument
from sitegen.errors import plural, quote

if TYPE_CHECKING:
    from sitegen.study.labelling import Applied
    from sitegen.study.settings import Sampling

_SHOWN_CHANGES = 50
_SHOWN_NAMES = 10


@click.command()
@click.argument("file", type=FILE)
@study_argument
@click.option(
    "--by", metavar="NAME", help="The labeller, for rows that name none. It is published."
)
@click.option(
    "--sample",
    type=click.Choice(["random", "chosen"]),
    help="How the cases of a file that you typed were picked. Only random ones speak for "
    "unlabelled cases.  [default: chosen]",
)
def label(file: Path, study: Path, by: str | None, sample: "Sampling | None") -> None:
    """Add people's labels to the study's labels.jsonl.

    FILE is the labels.csv downloaded from the site, its data/queue.csv with the label column
    filled in, or any table with the columns case and label. An empty label changes nothing. If
    any row is bad, or the labeller is not named, no label is added.
    """
    from sitegen.study.labelling import apply_labels

    applied = apply_labels(file, study, by, sample)
    for line in (*_outcome(applied), *_cautions(applied)):
        click.echo(line)


def _some(items: list[str]) -> str:
    more = len(items) - _SHOWN_NAMES
    return ", ".join(items[:_SHOWN_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def _outcome(applied: "Applied") -> Iterator[str]:
    pairs = zip(applied.before.cases, applied.after.cases, strict=True)
    changes = [(old, new) for old, new in pairs if old.expected != new.expected]
    for old, new in changes[:_SHOWN_CHANGES]:
        yield f"{quote(new.id)}: {old.expected or 'no label'} -> {new.expected or 'no label'}"
    if len(changes) > _SHOWN_CHANGES:
        yield f"… and {len(changes) - _SHOWN_CHANGES:,} more."
    if applied.added:
        people = _some(sorted({each.by for each in applied.added}))
        yield (
            f"Recorded {plural(len(applied.added), 'label')} by {people}, which changed "
            f"{plural(len(changes), 'case')}. Build again."
        )
    if known := len(applied.sheet.labels) - len(applied.added):
        yield f"Already recorded: {plural(known, 'label')}."
    if drawn := sum(each.sample == "random" for each in applied.typed):
        again = " Build again." if applied.restated and not applied.added else ""
        yield f"Took {plural(drawn, 'typed label')} as a random sample of the cases.{again}"
    if chosen := len(applied.typed) - drawn:
        yield (
            f"Took {plural(chosen, 'typed label')} as chosen, to speak for no other case: "
            "if chance picked the cases, run this again with --sample random."
        )
    if not applied.sheet.labels:
        yield "The label column is empty: nothing changed."


def _cautions(applied: "Applied") -> Iterator[str]:
    from sitegen.study.labelling import TORN

    touched = {each.case for each in applied.added}
    if tied := [quote(id_) for id_ in applied.after.disputed if id_ in touched]:
        yield f"Labellers are tied on {_some(tied)}. The next queue asks for another opinion."
    if old := [quote(each.case) for each in applied.overruled]:
        yield (
            f"For {_some(old)}, the same labeller's later label still counts. "
            "To go back, give the row a new comment and no date, and run this again."
        )
    if lines := [str(line) for line in applied.sheet.unlabelled]:
        yield (
            f"Not recorded: line {_some(lines)}, where something was typed but the label column "
            "is empty. Fill it in and run this again."
        )
    if applied.mended:
        yield f"Moved an unfinished line to {TORN}. Apply the file that it came from, if not this."


COMMANDS: list[click.Command] = [label]
