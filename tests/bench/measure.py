"""Time, memory and size."""

import gzip
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

SITEGEN = Path(sys.executable).with_name("sitegen")


def _require_success(command, code, output):
    if code:
        sys.exit(f"{' '.join(map(str, command))} exited {code}:\n{output}")


def seconds(*command, verdict=None):
    """Wall time of a fresh process, which must succeed or begin its output with `verdict`."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    if not (verdict and done.stdout.startswith(verdict)):
        _require_success(command, done.returncode, done.stdout + done.stderr)
    return elapsed


def _tree_pss(pid):
    """PSS shares out the pages that forked workers have in common, so it can be summed."""
    total = 0
    with suppress(FileNotFoundError, ProcessLookupError):  # It may end at any moment.
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                total += int(line.split()[1]) * 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(_tree_pss, children.read_text().split()))
    return total


def peak_bytes(*command):
    """Sampling slows a process, so this run is never timed."""
    peak = 0
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            while process.poll() is None:
                peak = max(peak, _tree_pss(process.pid))
                time.sleep(0.02)
        output.seek(0)
        _require_success(command, process.returncode, output.read())
    return peak


def size(path):
    return sum(each.stat().st_size for each in [path, *path.rglob("*")] if each.is_file())


def gzipped(path):
    return gzip.compress(path.read_bytes(), 6)
