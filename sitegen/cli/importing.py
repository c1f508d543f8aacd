"""Commands that bring results and labels into a study."""

from pathlib import Path

import click

from sitegen.cli.shared import FOLDER


@click.group("import")
def import_() -> None:
    """Write a new, frozen study from results that you already have."""


@import_.command()
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("study", type=FOLDER)
def triage(source: Path, study: Path) -> None:
    """From a clone of github.com/Robertzu43/system-one-security-triage."""
    from sitegen.importers.triage import import_triage
    from sitegen.study.write import write_study

    imported = import_triage(source)
    write_study(imported.study, study)
    click.echo("\n".join([*imported.notes, f"Wrote {study}."]))


COMMANDS: list[click.Command] = [import_]
