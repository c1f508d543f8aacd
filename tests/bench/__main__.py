"""Times sitegen, against Inspect AI where both do the job, and prints Markdown."""

import os
import platform
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import click

from tests.bench import browser, builds, commands, inputs, interaction, linked, preview, report

# Each prints its table, and gives (key, value) pairs for report.TARGETS.
SECTIONS = {
    "build": builds.standard,
    "wide": builds.wide,
    "mixed": builds.mixed,
    "runs": builds.runs,
    "link": linked.cases,
    "list": browser.lists,
    "filter": browser.filters,
    "keys": interaction.keys,
    "serve": preview.saves,
    "commands": commands.everyday,
    "import": commands.importers,
}


@dataclass(frozen=True)
class Plan:
    inspect_venv: Path
    repeats: int
    against: str | None
    huge: bool
    small: bool

    def sizes(self, *cases):
        return (100,) if self.small else cases


def _said(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def _describe(plan):
    processor = re.search(r"Model name:\s*(.+)", _said("lscpu"))[1]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    facts = {
        "Processor": f"{processor}, {len(os.sched_getaffinity(0))} cores",
        "Memory": f"{memory / 2**30:.1f} GiB",
        "Load at the start": f"{os.getloadavg()[0]:.2f}",
        "System": platform.platform(),
        "Python": platform.python_version(),
        "sitegen": _said("git", "-C", inputs.HERE, "describe", "--always", "--dirty"),
        "Inspect AI": _said(plan.inspect_venv / "bin/inspect", "--version"),
        "Browser": _said(browser.chromium(), "--version"),
    }
    note = f"Times are medians. Repeats: {plan.repeats}. The made-up studies are seeded."
    report.table("Machine and versions", note, ["Part", "Value"], facts.items())


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option(
    "--inspect-venv",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default="build/inspect-venv",
    help="An environment with tests/bench/requirements.txt installed.",
)
@click.option("--only", type=click.Choice(list(SECTIONS)), multiple=True, help="Repeatable.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="Runs behind each median.")
@click.option("--against", metavar="REV", help="Also time the builds of this git revision.")
@click.option("--huge", is_flag=True, help="Also build 100,000 cases: once timed, once for memory.")
@click.option("--small", is_flag=True, help="100 cases throughout, to try the harness.")
def main(only, **settings):
    plan = Plan(**settings)
    # Inspect keeps traces there, which would otherwise pile up in the home folder.
    os.environ["XDG_DATA_HOME"] = str(inputs.WORK / "data")
    os.environ |= inputs.compiled(inputs.ROOT)
    _describe(plan)
    figures = []
    for name in only or SECTIONS:
        start = time.monotonic()
        figures += SECTIONS[name](plan)
        print(f"Measured {name} in {time.monotonic() - start:.0f} s", file=sys.stderr)
    report.targets(figures)


if __name__ == "__main__":
    main()
