"""Runs every command in docs/tutorial.md, in one shell, and compares the output that it shows.

After a change of wording, `python -m tests.test_tutorial` refreshes the page. Read the diff: the
prose around each output quotes its figures.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/tutorial.md"
CUT = "…"
# A command, with any continued lines, and then its output up to the next command or the fence.
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
UNSTEADY = re.compile(r"[\d,]+ files, [\d.]+ \w+|\b[0-9a-f]{12,}\b")


def run_all(commands, scratch):
    """Gives each command's output and exit status, from the top of a pretend checkout."""
    shutil.copytree(ROOT / "docs/tutorial", scratch / "checkout/docs/tutorial")
    script = [f'sitegen() {{ {shlex.quote(sys.executable)} -m sitegen "$@"; }}']
    for command in commands:
        script += [command, r'status=$?; printf "\0%s\0" $status; (exit $status)']
    parts = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        cwd=scratch / "checkout",
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    ).stdout.split("\0")
    return list(zip(parts[:-1:2], map(int, parts[1::2]), strict=True))


def shows(shown, output):
    """Whether this is the output, with any lines in place of each cut."""
    lines = UNSTEADY.sub("", shown).splitlines()
    pattern = "".join(r"(?:.*\n)+" if line == CUT else re.escape(line) + "\n" for line in lines)
    return bool(re.fullmatch(pattern, UNSTEADY.sub("", output)))


def refreshed(shown, output):
    """The output, cut at the lines most like those where `shown` is cut."""
    old, new = shown.splitlines(), output.splitlines()
    if CUT not in old:
        return output

    def nearest(line, start):
        return max(
            range(start, len(new)), key=lambda n: SequenceMatcher(None, line, new[n]).ratio()
        )

    parts = [list(lines) for cut, lines in groupby(old, CUT.__eq__) if not cut]
    kept, end = [], 0
    for part in parts:
        start = 0 if part is parts[0] and old[0] != CUT else nearest(part[0], end)
        kept += [CUT] * (start > end)
        end = len(new) if part is parts[-1] and old[-1] != CUT else nearest(part[-1], start) + 1
        kept += new[start:end]
    return "".join(f"{line}\n" for line in kept + [CUT] * (end < len(new)))


def test_every_command_prints_what_the_tutorial_shows(tmp_path):
    page = PAGE.read_text("utf-8")
    assert set(re.findall(r"^```(.*)", page, re.MULTILINE)) == {"console", ""}
    steps = STEP.findall(page)
    results = run_all([command for command, _ in steps], tmp_path)
    for (command, shown), (output, status) in zip(steps, results, strict=True):
        assert shows(shown, output), f"{command} printed:\n{output}\n{__doc__}"
        assert status == int(shown.startswith(("Error:", "Gate failed"))), command
    # A refresh must not change the story that the prose tells.
    story = (
        r"Refund: Label about 10 more.*Tone: Switch, with a fallback.*0.31 to\s0.69"
        r".*save too little on “Refund”.*Gate passed.*Gate failed"
    )
    assert re.search(story, page, re.DOTALL)
    assert (tmp_path / "sitegen-tutorial/site/history.html").exists()


@pytest.mark.parametrize(
    ("shown", "output", "same"),
    [
        ("a\n…\nd\n", "a\nb\nc\nd\n", True),
        ("a\n…\nd\n", "a\nb\nd\ne\n", False),
        ("a\n", "a\nb\n", False),
        ("", "a\n", False),
        ("Built: 3 files, 1.2 MB.\n", "Built: 1,004 files, 900 kB.\n", True),
        ("98.8%\n", "98.9%\n", False),
    ],
)
def test_only_cuts_and_sizes_may_differ(shown, output, same):
    assert shows(shown, output) == same


def test_a_refresh_keeps_the_cuts():
    output = "Title\nAccuracy is 91%\non 12 cases\nSpeed\nDone\n"
    expected = "…\nAccuracy is 91%\non 12 cases\n…\nDone\n"
    assert refreshed("…\nAccuracy 90%\non 10 cases\n…\nDone\n", output) == expected


def refresh():
    page = PAGE.read_text("utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        results = iter(run_all([command for command, _ in STEP.findall(page)], Path(scratch)))

    def step(match):
        command, shown = match.groups()
        output, _ = next(results)
        return f"$ {command}\n{shown if shows(shown, output) else refreshed(shown, output)}"

    PAGE.write_text(STEP.sub(step, page), "utf-8")


if __name__ == "__main__":
    refresh()
