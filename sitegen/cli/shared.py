"""What the commands have in common."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from sitegen import api
from sitegen.cli.escapes import plain_output, printable, unfiltered
from sitegen.errors import quote

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
study_argument = click.argument("study", type=FOLDER, default="data")


def mention_unlisted(folder: Path) -> None:
    if (suite := api.suite_at(folder)) and suite.unlisted:
        names = ", ".join(map(quote, suite.unlisted))
        click.echo(f"Left out {names}: not under studies in {folder / 'suite.toml'}.", err=True)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total), which draws a bar on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(file=unfiltered(sys.stderr))
    # No refresh thread: a build forks while the bar is up. The bar swaps in streams of its own.
    with Progress(console=console, transient=True, auto_refresh=False) as bar, plain_output():
        task = bar.add_task(printable(label), total=None)
        bar.refresh()
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
