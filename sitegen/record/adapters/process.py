"""Starting other programs, and leaving none of them running."""

import asyncio
import os
import shutil
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO

from sitegen.errors import quote
from sitegen.record.failures import Stop

LONGEST_LINE = 2**24


def locate(command: list[str], folder: Path) -> list[str]:
    """A bare name is looked for on PATH, and a path from the study's folder."""
    name, *arguments = command
    found = shutil.which(name if Path(name).name == name else folder.absolute() / name)
    if found is None:
        raise Stop(
            f"There is no program {quote(name)} to run. Install it, or correct the evaluator's "
            "command: a list of the program and then each argument."
        )
    return [str(Path(found).absolute()), *arguments]


@asynccontextmanager
async def running(
    command: list[str],
    folder: Path,
    environment: Mapping[str, str],
    stderr: int | IO[bytes] = PIPE,
) -> AsyncIterator[Process]:
    try:
        # In its own session, so that Ctrl-C reaches only us and its children can be ended with it.
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=folder,
            env={**os.environ, **environment},
            stdin=PIPE,
            stdout=PIPE,
            stderr=stderr,
            limit=LONGEST_LINE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Stop(f"{command[0]} did not start ({error}). Correct its command.") from None
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        # Reading to the end lets the pipes close.
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(), 2)


def exit_message(status: int | None, stderr: bytes) -> str:
    # Several lines, because the cause is not always last: Node ends with its version.
    lines = stderr.decode(errors="replace").splitlines()
    last = " ".join([line for line in lines if line[:1].strip() and line[:9] != "Traceback"][-3:])
    return f"the program exited with status {status} and no answer" + (
        f": {last[-2000:]}" if last else ""
    )
