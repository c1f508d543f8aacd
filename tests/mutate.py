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
        ("np.clip(cases / ratio, cases, cases * passes)", "cases * passes"),
        ("(squares + 2) / (cases + 2)", "squares / (cases + 2)"),
        ("2 * float(chance.sum())", "float(chance.sum())"),
        ("min(1.0, highest)", "min(1.0, p_values[index] * (len(p_values) - rank))"),
        ("1 - (total - 1) * observed", "1 - total * observed"),
    ],
    ("scoring/stats", "scoring/test_evaluator"): [
        ('positives, "right")', "positives)"),
        ("(levels[:, None] - levels) ** 2", "abs(levels[:, None] - levels)"),
        ("ddof=1", "ddof=0"),
    ],
    ("scoring/grid", "scoring/test_evaluator"): [
        ("number + (saved[0] == 0)", "number"),
        ("np.nan if price is None else price", "0 if price is None else price"),
        ("np.where(np.isnan(self.reported_cost), listed, self.reported_cost)", "listed"),
    ],
    ("scoring/grid", "scoring/test_pairs"): [
        ("2 * self.votes.max(axis=1) >", "2 * self.votes.max(axis=1) >="),
    ],
    ("scoring/grid", "scoring/test_figures"): [
        ("key=lambda index: cases[index].id", "key=int"),
        ("(self.expected != NONE)[:, None]", "True"),
    ],
    ("scoring/evaluator", "scoring/test_evaluator"): [
        ("accuracy = share(right, scored)", "accuracy = share(right, scored & run.answered)"),
        ("recall=share(flagged, positive)", "recall=share(right, positive)"),
        ("flagged, flagged & scored)", "flagged, flagged)"),
        ("recall[0], alarm[1]", "recall[0], alarm[0]"),
    ],
    ("scoring/probabilities", "scoring/test_evaluator"): [
        ("saved / saved.sum(axis=2, keepdims=True)", "saved"),
        ("mean(np.nanmean(errors[some], axis=1))", "mean(errors[some])"),
        ("np.floor(np.round(chosen * 10, 9))", "np.ceil(chosen * 10) - 1"),
    ],
    ("scoring/usage", "scoring/test_evaluator"): [("75, 95])", '75, 95], method="nearest")')],
    ("scoring/pairs", "scoring/test_pairs"): [
        ("p_holm <= ALPHA", "p <= ALPHA"),
        (" and not low <= 0 <= high", ""),
    ],
    ("scoring/cascade", "scoring/test_cascade"): [
        ("np.round(sure * STEPS, 7)", "sure * STEPS"),
        ("np.where(candidate.answered, steps, -1)", "steps"),
        ("both[0].sum() + (both[1]", "both[0][answers['kept']].sum() + (both[1]"),
        ("beyond = run.value - question.threshold", "beyond = run.value - 0.5"),
    ],
    ("scoring/holdout", "scoring/test_switch"): [
        ("met = unseen.meets[chosen]", "met = found[found]"),
        ("self.bounds[0] >= self._floor", "self.meets"),
        ("Share(int(met.sum()), SPLITS)", "Share(int(met.sum()), len(met))"),
    ],
    ("scoring/switch", "scoring/test_switch"): [
        ("if held and margin", "if margin"),
        ("clearly_misses[decides].all()", "clearly_misses.all()"),
    ],
    ("scoring/gate", "test_gate"): [
        ("max_drop + ROUNDING", "max_drop - ROUNDING"),
        (" and pair.difference < 0", ""),
        ("((now > 0) & (before == 0)) | ", ""),
    ],
    ("audit/leaks", "audit/test_leaks"): [
        (" * tried <=", " <="),
        ("10 * count < 9 *", "10 * count <= 9 *"),
        (" * len(matches) <=", " <="),
    ],
    ("audit/shortcuts", "audit/test_shortcuts"): [
        ("counts.sum(axis=0) - counts", "counts.sum(axis=0) + 0 * counts"),
        ("if p * tested <=", "if p <="),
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
