"""Breaks the scoring on purpose, one fault at a time in a copy, and fails if the tests miss any.

Run `python -m tests.mutate`, with a module's name (`gate`, `leaks`) to try only its faults.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
# By module and the test file that must notice: the right code, then the wrong.
FAULTS = {
    ("scoring/stats", "scoring/test_stats"): [
        ("2 * float(chance.sum())", "float(chance.sum())"),
        ("min(1.0, highest)", "min(1.0, p_values[index] * (len(p_values) - rank))"),
        ("1 - (total - 1) * observed", "1 - total * observed"),
        ("int(new[varies].sum()) + 1]", "int(new[varies].sum())]"),
    ],
    ("scoring/sample", "scoring/test_stats"): [
        ("np.clip(size, whole / guard, known.sum() / np.mean(1 / passes[known]))", "size"),
        ("spread + 2 * guard**2 * (1 + centre**2) + surprise", "spread + surprise"),
    ],
    ("scoring/sample", "scoring/test_groups"): [
        (" if self.frame.has_groups else values", " if 0 else values")
    ],
    ("scoring/draw", "scoring/test_queue"): [
        ("size / len(done), size / len(start)", "1, size / len(start)"),
        ("np.where(own, 1, labelled * _TRACE)", "np.where(own, 1, labelled * 30.0)"),
        ("if (many | few).any():", "if False:"),
    ],
    ("scoring/draw", "scoring/test_groups"): [("frame.group_size.min() <", "1e9 <")],
    ("scoring/stats", "scoring/test_evaluator"): [
        ("no.cumsum() - no / 2", "no.cumsum()"),
        ("(rows - columns) ** 2", "abs(rows - columns)"),
        ("ddof=1", "ddof=0"),
    ],
    ("scoring/run", "scoring/test_evaluator"): [
        ("saved + (saved[0] == 0)", "saved"),
        ("np.nan if price is None else price", "0 if price is None else price"),
        ("np.where(np.isnan(self.reported_cost), listed, self.reported_cost)", "listed"),
    ],
    ("scoring/run", "scoring/test_uneven"): [
        ("else self.asked & among", "else (self.asked | True) & among"),
        ("self.asked & ~self.answered", "~self.answered"),
    ],
    ("scoring/run", "scoring/test_pairs"): [
        ("2 * self.votes.max(axis=1) >", "2 * self.votes.max(axis=1) >="),
    ],
    ("scoring/frame", "scoring/test_queue"): [("key=hashes.__getitem__", "key=int")],
    ("scoring/evaluator/accuracy", "scoring/test_evaluator"): [
        (
            "accuracy = run.share(right, scored)",
            "accuracy = run.share(right, scored & run.answered)",
        ),
        ("recall=run.share(flagged, positive)", "recall=run.share(right, positive)"),
        ("flagged, flagged & scored)", "flagged, flagged)"),
    ],
    ("scoring/evaluator/precision", "scoring/test_evaluator"): [
        ("caught[0], raised[1]", "caught[0], raised[0]")
    ],
    ("scoring/evaluator/probabilities", "scoring/test_evaluator"): [
        ("saved / saved.sum(axis=2, keepdims=True)", "saved"),
        (
            "np.floor(np.round(run.chosen_probability * 10, 9))",
            "np.ceil(run.chosen_probability * 10) - 1",
        ),
    ],
    ("scoring/evaluator/usage", "scoring/test_evaluator"): [
        ("75, 95])", '75, 95], method="nearest")'),
        ("max(noise, ", "max("),
    ],
    ("scoring/pairs", "scoring/test_pairs"): [
        ("p_holm <= ALPHA", "p <= ALPHA"),
        (" and not low <= 0 <= high", ""),
    ],
    ("scoring/pairs", "scoring/test_uneven"): [
        ("cases & a.covers & b.covers", "cases"),
        ("found.undecided if trails else found.leaders", "found.leaders"),
    ],
    ("scoring/switch/certainty", "scoring/test_cascade"): [
        ("np.round((sure - low) / (high - low) * STEPS, 7)", "(sure - low) / (high - low) * STEPS"),
        ("np.where(run.answered, steps, -1)", "steps"),
        ("beyond = run.value - question.threshold", "beyond = run.value - 0.5"),
    ],
    ("scoring/switch/pairing", "scoring/test_cascade"): [
        ("np.where(self.alike, self.paired(values),", "np.where(True, self.paired(values),"),
    ],
    ("scoring/switch/pairing", "scoring/test_switch"): [
        ("self.first_pass_time or self.time", "self.time"),
        (" | old.failed.any(axis=1)\n", "\n"),
        ("lacks / np.maximum(lacks + new.times_asked, 1)", "0 * lacks"),
    ],
    ("scoring/switch/cascade", "scoring/test_cascade"): [
        ("return self.total(spend.new) + ", "return ")
    ],
    ("scoring/switch/goals", "scoring/test_switch"): [
        ('found.low if standard == "proved" else found.least', "found.least"),
        ("~(alarming | grave |", "~(grave |"),
        ("~(alarming | grave |", "~(alarming |"),
        ("if rare := _rare_outcome(grid, cases):", "if rare := None:"),
        ("if (pairing.incomplete & cascade.cases).any():", "if False:"),
        ("(found.value < -Z * found.noise)", "True"),
    ],
    ("scoring/switch/footing", "scoring/test_switch"): [
        ("len(drawn) >= max(needs, 1)", "True"),
        ("result_of(found >= needs)", "result_of(True)"),
    ],
    ("scoring/switch/verdict", "scoring/test_switch"): [
        ("self._eligible & self._fast)", "self._eligible)"),
        ("[np.flatnonzero(~passed[steps])[-1] + 1]", "[-1]"),
    ],
    ("scoring/switch/noise", "test_gate"): [
        ("(allowed + ROUNDING)", "(allowed - ROUNDING)"),
        (" and p <= level", ""),
        ("np.maximum(old_passes, 1), 1)", "np.maximum(old_passes, 1), 0)"),
    ],
    ("scoring/switch/gate", "test_gate"): [
        ("cases |= lacks > 0", "pass"),
        ("self.better and ", ""),
    ],
    ("audit/leaks", "audit/test_leaks"): [
        (" * tried <=", " <="),
        ("10 * count < 9 *", "10 * count <= 9 *"),
        (" * len(matches) <=", " <="),
    ],
    ("audit/shortcuts", "audit/test_shortcuts"): [
        ("counts.sum(axis=0) - counts", "counts.sum(axis=0) + 0 * counts"),
        ("if p * tested <=", "if p <="),
        ("left_out and left_out.beats_commonest", "left_out"),
    ],
}


def pytest_status(copy, *tests):
    # Cached bytecode could outlive an edit made within the same second.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "pytest", "-xq", *(f"tests/{test}.py" for test in tests)]
    return subprocess.run(command, cwd=copy, env=environment, capture_output=True).returncode


def missed_faults(copy, faults):
    for (module, test), edits in faults.items():
        path = copy / "sitegen" / f"{module}.py"
        source = path.read_text(encoding="utf-8")
        for right, wrong in edits:
            if source.count(right) != 1:
                sys.exit(f"{module} must hold {right!r} exactly once. Update tests/mutate.py.")
            path.write_text(source.replace(right, wrong), encoding="utf-8")
            # Any other status means that the tests did not run.
            caught = pytest_status(copy, test) == 1
            print("caught" if caught else "MISSED", f"{module}: {right} -> {wrong}", flush=True)
            yield not caught
        path.write_text(source, encoding="utf-8")


def main(names):
    faults = {k: v for k, v in FAULTS.items() if not names or Path(k[0]).name in names}
    if not faults:
        sys.exit(f"No faults are listed for {' or '.join(names)}.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in ("sitegen", "templates", "tests", "docs"):
            skipped = shutil.ignore_patterns("__pycache__", "example")
            shutil.copytree(ROOT / name, copy / name, ignore=skipped)
        shutil.copy(ROOT / "pyproject.toml", copy)
        if pytest_status(copy, *{test for _, test in faults}):
            sys.exit("The tests fail before anything is broken.")
        missed = list(missed_faults(copy, faults))
    print(f"The tests caught {len(missed) - sum(missed)} of {len(missed)} faults.")
    sys.exit(any(missed))


if __name__ == "__main__":
    main(sys.argv[1:])
