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
        ("int(new[varies].sum()) + 1]", "int(new[varies].sum())]"),
    ],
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
        ("among = self.asked & among", "among = (self.asked | True) & among"),
        ("among.sum(axis=1), self.times_asked)", "among.sum(axis=1), self.covers.astype(int))"),
        ("self.asked & ~self.answered", "~self.answered"),
    ],
    ("scoring/run", "scoring/test_pairs"): [
        ("2 * self.votes.max(axis=1) >", "2 * self.votes.max(axis=1) >="),
    ],
    ("scoring/grid", "scoring/test_figures"): [("key=lambda index: cases[index].id", "key=int")],
    ("scoring/evaluator", "scoring/test_evaluator"): [
        (
            "accuracy = run.share(right, scored)",
            "accuracy = run.share(right, scored & run.answered)",
        ),
        ("recall=run.share(flagged, positive)", "recall=run.share(right, positive)"),
        ("flagged, flagged & scored)", "flagged, flagged)"),
    ],
    ("scoring/prevalence", "scoring/test_evaluator"): [
        ("recall.low, alarms.high)", "recall.low, alarms.low)")
    ],
    ("scoring/prevalence", "scoring/test_uneven"): [(" or recall.low <= alarms.high", "")],
    ("scoring/probabilities", "scoring/test_evaluator"): [
        ("saved / saved.sum(axis=2, keepdims=True)", "saved"),
        ("mean(np.nanmean(errors[some], axis=1))", "mean(errors[some])"),
        (
            "np.floor(np.round(run.chosen_probability * 10, 9))",
            "np.ceil(run.chosen_probability * 10) - 1",
        ),
    ],
    ("scoring/usage", "scoring/test_evaluator"): [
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
    ("scoring/certainty", "scoring/test_cascade"): [
        ("np.round((sure - low) / (high - low) * STEPS, 7)", "(sure - low) / (high - low) * STEPS"),
        ("np.where(run.answered, steps, -1)", "steps"),
        ("beyond = run.value - question.threshold", "beyond = run.value - 0.5"),
    ],
    ("scoring/pairing", "scoring/test_cascade"): [
        ("np.where(self._alike, self._paired(values),", "np.where(True, self._paired(values),"),
    ],
    ("scoring/cascade", "scoring/test_cascade"): [
        ("return self.total(spend.new, rows) + ", "return ")
    ],
    ("scoring/holdout", "scoring/test_switch"): [
        ("unseen.met[chosen]", "seen.met[chosen]"),
        ("Share(int(met.sum()), SPLITS)", "Share(int(met.sum()), len(met))"),
    ],
    ("scoring/goals", "scoring/test_switch"): [
        ("self.bounds[0] >= self.floor - ROUNDING", "self.met"),
        ("self.accuracy.clearly_met & recall", "self.accuracy.clearly_met"),
        (" & ~self.doubtful_kind", ""),
        (" | too_low", ""),
        ("np.where(new.covers[rows, None], alone + gains, 0)", "alone + gains"),
    ],
    ("scoring/verdict", "scoring/test_switch"): [
        ("or 0) < MUST_HOLD", "or 0) < 0"),
        ("steps = steps & self._eligible", "steps = steps & True"),
        ("self._first(hopeful & self._fast)", "self._first(hopeful)"),
        ("        if self.rare:", "        if False:"),
        ("~goals(cascade, self._switch, inside).doubtful_kind", "True"),
        (" & self._sound_within_kinds(self.labelled)", ""),
        ("if len(self.shared) < len(self.labelled):", "if False:"),
        ("bool(self.unlabelled_kinds)", "False"),
        ("kept < _ALIKE", "1 + kept < _ALIKE"),
        ("if pairing.incumbent.failed[self.shared].any():", "if False:"),
        ("unseen[0] > seen[1]", "unseen[0] > 1 + seen[1]"),
        ("pairing.first_pass_time or pairing.time", "pairing.time"),
    ],
    ("scoring/gate", "test_gate"): [
        ("(drop + ROUNDING)", "(drop - ROUNDING)"),
        (" and p <= level", ""),
        (" or self.candidate_lacks.any()", ""),
        (" and not self.ask_again.any()", ""),
        ("baseline.by_case(old), 1)", "baseline.by_case(old), 0)"),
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
