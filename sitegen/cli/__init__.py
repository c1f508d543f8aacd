"""Arguments in, messages and exit codes out. The only package that prints.

Commands import what they need when they run, which keeps `--help` quick.
"""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from sitegen.cli import gating, importing, labelling, publishing, recording
from sitegen.cli.escapes import plain_output
from sitegen.errors import SitegenError


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Messages hold dashes and users' text. A CI summary needs UTF-8 whatever the locale.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        with plain_output():
            return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SitegenError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            remedy = "Check the path, its permissions and the free space, then try again."
            raise click.ClickException(f"{place}{error.strerror or error}. {remedy}") from None
        except MemoryError:
            raise click.ClickException("Out of memory. Free some, or split the study.") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="decisions-under-inspection")
def main() -> None:
    """Turn graders' saved answers into a static site that shows whether to trust them.

    \b
    To start from a CSV with a row for each answer:
      sitegen import table results.csv study
      sitegen build study --out site

    A STUDY is a folder with a question, its cases and the answers. It defaults to `data`. build,
    check, score, freeze, gate and serve also take a suite: a folder of several studies.
    """
    # The matrices are small, and a pool of threads would only slow each start and fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator clears huge pages, which takes longer than writing the tables.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Spares the interpreter a last search of the whole study for garbage.
    atexit.register(gc.freeze)


for _module in (publishing, gating, importing, labelling, recording):
    for _command in _module.COMMANDS:
        main.add_command(_command)
