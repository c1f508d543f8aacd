"""The `label` command."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.shared import FILE, FOLDER
from sitegen.errors import plural, quote

if TYPE_CHECKING:
    from sitegen.study.labelling import Applied
    from sitegen.study.settings import Sampling

_SHOWN_CHANGES = 50
_SHOWN_NAMES = 10
_KINDS = {None: "label", "withdrawn": "withdrawal", "skipped": "comment"}


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE... [STUDY]")
@click.option(
    "--by", metavar="NAME", help="The labeller, for rows that name none. It is published."
)
@click.option(
    "--sample",
    type=click.Choice(["random", "chosen"]),
    help="How the cases of a file that you typed were picked. Only random ones speak for "
    "unlabelled cases.  [default: chosen]",
)
@click.option(
    "--despite-changes",
    is_flag=True,
    help="Count these files' labels even where the evidence or the options have changed since.",
)
def label(
    paths: tuple[str, ...], by: str | None, sample: "Sampling | None", despite_changes: bool
) -> None:
    """Add people's labels to the study's labels.jsonl.

    Each FILE is a download from the site, its data/queue.csv with the label column
    filled in, or any table with the columns case and label. An empty label changes nothing. If
    any row is bad, or the labeller is not named, no label is added.
    """
    from sitegen.study.labelling import apply_labels
    from sitegen.tables.read import table_suffix

    last = Path(paths[-1])
    names_study = len(paths) > 1 and (last.is_dir() or not (last.exists() or table_suffix(last)))
    *files, study = paths if names_study else (*paths, "data")
    applied = apply_labels(
        [Path(FILE(file)) for file in files], Path(FOLDER(study)), by, sample, despite_changes
    )
    for line in (*_outcome(applied), *_sampling(applied), *_cautions(applied)):
        click.echo(line)


def _some(items: list[str]) -> str:
    more = len(items) - _SHOWN_NAMES
    return ", ".join(items[:_SHOWN_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def _outcome(applied: "Applied") -> Iterator[str]:
    from sitegen.study.labels import labeller_key

    pairs = zip(applied.before.cases, applied.after.cases, strict=True)
    changes = [(old, new) for old, new in pairs if old.expected != new.expected]
    for old, new in changes[:_SHOWN_CHANGES]:
        yield f"{quote(new.id)}: {old.expected or 'no label'} -> {new.expected or 'no label'}"
    if len(changes) > _SHOWN_CHANGES:
        yield f"… and {len(changes) - _SHOWN_CHANGES:,} more."
    if applied.added or applied.restated:
        rows = [*applied.added, *applied.restated]
        kinds = Counter(_KINDS[each.status] for each in applied.added)
        kinds["correction"] = len(applied.restated)
        yield (
            f"Recorded {', '.join(plural(n, kind) for kind, n in kinds.items() if n)} "
            f"by {_some(sorted({each.by for each in rows}))}, which changed "
            f"{plural(len(changes), 'case')}. Build again."
        )
    if known := len(applied.given) - len(applied.added) - len(applied.restated):
        yield f"Already recorded: {plural(known, 'label')}."
    for former, name in applied.renamed.items():
        left = sum(labeller_key(each.by) == labeller_key(former) for each in applied.after.labels)
        yield f"Corrected the name {quote(former)} to {quote(name)}. " + (
            f"The site still has the old name on {plural(left, 'row')} from other files: if that "
            "is the same person, change it in labels.jsonl."
            if left and labeller_key(former) != labeller_key(name)
            else "Only labels.jsonl keeps both."
        )
    if not any(sheet.labels or sheet.unplaced for sheet in applied.sheets):
        yield "The label column is empty: nothing changed."


def _sampling(applied: "Applied") -> Iterator[str]:
    typed = Counter(each.sample for each in applied.given if each.label and not each.sought)
    if typed["random"]:
        yield f"Took {plural(typed['random'], 'typed label')} as a random sample of the cases."
    if typed[None]:
        yield (
            f"Took {plural(typed[None], 'typed label')} as chosen, to speak for no other case: "
            "if chance picked the cases, run this again with --sample random."
        )


def _cautions(applied: "Applied") -> Iterator[str]:
    from sitegen.study.labelling import TORN
    from sitegen.study.labels import outdated_labels

    touched = {each.case for each in applied.added}
    if tied := [quote(id_) for id_ in applied.after.disputed if id_ in touched]:
        yield f"Labellers are tied on {_some(tied)}. The next queue asks for another opinion."
    if old := [quote(each.case) for each in applied.overruled]:
        yield (
            f"For {_some(old)}, the same labeller's later label still counts. "
            "To go back, give the row a new comment and no date, and run this again."
        )
    if outdated := outdated_labels(applied.after.labels):
        cases = _some(list(dict.fromkeys(quote(each.case) for each in outdated)))
        yield (
            f"Kept, but not counted: {plural(len(outdated), 'label')} given before the evidence or "
            f"the options changed, on {cases}. If they still hold, apply their file, or "
            "labels.jsonl itself, with --despite-changes."
        )
    for sheet in applied.sheets:
        of = f" of {sheet.name}" if len(applied.sheets) > 1 else ""
        if lines := [str(line) for line in sheet.unlabelled]:
            yield (
                f"Not recorded: line {_some(lines)}{of}, where there is a comment but the label "
                "column is empty. Fill it in and run this again."
            )
        if lines := [str(line) for line in sheet.unplaced]:
            yield (
                f"Not recorded: {plural(len(lines), 'label')}, on line {_some(lines)}{of}, whose "
                "case is no longer in the corpus as it was. Keep the file, in case it comes back."
            )
    if applied.mended:
        yield f"Moved an unfinished line to {TORN}. Apply the file that it came from, if not this."


COMMANDS: list[click.Command] = [label]
