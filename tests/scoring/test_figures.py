"""Whole studies: the smallest ones, and changes that must not move a figure."""

import csv
import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scoring.support import (
    QUESTIONS,
    SWITCH,
    answers,
    corpus,
    names_of,
    random_rows,
    score,
    study,
    thinned,
)
from tests.support import make_study, run

SEEDS, KINDS = st.integers(0, 10**6), st.sampled_from(list(QUESTIONS))


def each_row(change):
    return lambda cases, results: (cases, {k: list(map(change, v)) for k, v in results.items()})


def only(*fields):
    return lambda row: {key: row[key] for key in ("case", "pass", *fields) if key in row}


EXTREMES = {
    "one case": lambda c, r: (c[:1], {k: [a for a in r[k] if a["case"] == "c0"] for k in r}),
    "one pass": lambda c, r: (c, {k: [a for a in r[k] if a["pass"] == 1] for k in r}),
    "one evaluator": lambda c, r: (c, {"new": r["new"]}),
    "no answers": lambda c, r: (c, {}),
    "no labels": lambda c, r: ([case | {"expected": None} for case in c], r),
    "one label": lambda c, r: ([case | {"expected": c[0]["expected"]} for case in c], r),
    "all errors": each_row(lambda row: only("model_ms")(row) | {"error": "timed out"}),
    "answers alone": each_row(only("answer", "error")),
    "zero timings": each_row(lambda row: row | {"model_ms": 0, "cost_usd": 0}),
    "uneven": lambda c, r: (c, thinned(r, 0, 0.6)),
    "no shared pass": lambda c, r: (
        c,
        r | {"old": [a | {"pass": a["pass"] + 7} for a in r["old"]]},
    ),
}


@pytest.mark.parametrize("kind", ["choice", "noul", "score"])
@pytest.mark.parametrize("extreme", EXTREMES)
def test_extremes_score_without_nan_or_warning(extreme, kind, tmp_path):
    question = QUESTIONS[kind]
    cases, results = EXTREMES[extreme](*random_rows(0, question, 12))
    declared = [{"id": "new"}, {"id": "old"}]
    make_study(tmp_path, cases, results, question, evaluators=declared, switch=SWITCH)
    assert score(tmp_path)["cases"] == len(cases)
    result = run("score", tmp_path)
    assert result.exit_code == 0
    assert not re.search(r"\b(nan|inf)\b", result.output, re.I)


def test_one_right_answer():
    summary = score(study(corpus("f"), {"new": answers("f")}))
    figures = summary["evaluators"]["new"]
    assert (figures["accuracy"], figures["accuracy_interval"]) == (1, [0.025, 1])
    unknown = ("alpha", "unstable_cases", "recall", "precision", "brier", "cost_usd", "model_ms")
    assert [figures[key] for key in unknown] == [None] * len(unknown)
    assert (figures["balanced_accuracy"], summary["pairs"]) == (1, [])


def test_all_errors_and_all_right():
    results = {"broken": answers("---", "---"), "perfect": answers("mfu", "mfu")}
    broken, perfect = score(study(corpus("mfu"), results))["evaluators"].values()
    keys = ("accuracy", "balanced_accuracy", "precision", "alpha", "commonest_mistake")
    assert [broken[key] for key in keys] == [0, 0, None, None, None]
    assert [perfect[key] for key in keys] == [1, 1, 1, 1, None]
    assert broken["accuracy_interval"] == pytest.approx([0, 1 - 0.025 ** (1 / 3)])


def test_no_labels_and_no_answers():
    summary = score(study(corpus("??"), {"new": answers("fm", "ff")}, evaluators=[{"id": "old"}]))
    figures = summary["evaluators"]["new"]
    assert (figures["accuracy"], figures["accuracy_interval"], summary["baseline"]) == (None,) * 3
    assert (figures["unstable_cases"], summary["leaders"], summary["not_recorded"]) == (
        1,
        [],
        ["old"],
    )
    baseline = score(study(corpus("mff?")))["baseline"]
    assert (baseline["label"], baseline["accuracy_counts"]) == ("fresh", [2, 3])


def test_a_candidate_that_takes_no_time_has_no_speedup():
    old = answers(*["f" * 9] * 11)
    old = [row | {"model_ms": 0.1 * number} for number, row in enumerate(old, 1)]
    results = {"new": answers(*["f" * 9] * 11, model_ms=0), "old": old}
    switch = score(study(corpus("f" * 9), results, switch=SWITCH))["switch"]
    assert switch["speed_ratio"] is switch["sweep"][0]["speedup"] is None


# These need no label, so an unlabelled case may move them.
LABEL_FREE = {
    *("answers", "unanswered", "abstentions", "abstentions_counts", "unstable_cases", "alpha"),
    *("variance", "mean_drift", "largest_drifts", "asked_cases", "asked_cases_counts"),
    *("repeated_cases", "errors", "errors_counts", "first_pass"),
    *("model_ms", "pass_ms", "cost", "cost_usd", "usd_per_thousand"),
}


def label_bound(value):
    if not isinstance(value, dict):
        return value
    return {key: label_bound(item) for key, item in value.items() if key not in LABEL_FREE}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_unlabelled_cases_move_no_accuracy_figure(kind):
    question = QUESTIONS[kind]
    cases, results = random_rows(6, question)
    labelled = {case["id"]: case for case in cases if case["expected"]}
    fewer = {id_: [row for row in rows if row["case"] in labelled] for id_, rows in results.items()}
    both = score(study(cases, results, question, switch=SWITCH))
    without = score(study(labelled.values(), fewer, question, switch=SWITCH))
    for key in ("evaluators", "pairs", "baseline", "leaders", "second_look", "shortcuts"):
        assert label_bound(both[key]) == label_bound(without[key])
    for rules in zip(both["switch"]["sweep"], without["switch"]["sweep"], strict=True):
        for key in ("accuracy", "kept_accuracy", "recall", "false_clears"):
            assert rules[0][key] == rules[1][key]


@settings(max_examples=12)
@given(SEEDS, KINDS, st.randoms(use_true_random=True))
def test_row_order_changes_nothing(seed, kind, rng):
    question = QUESTIONS[kind]
    cases, results = random_rows(seed, question)
    results = thinned(results, seed, 0.3 * (seed % 2))
    for case in cases:
        case["evidence"] = {"text": case["evidence"], "crate": rng.choice(names_of(question))[0]}
    ordered = study(cases, results, question, switch=SWITCH)
    shuffled = study(cases, results, question, switch=SWITCH)
    rng.shuffle(shuffled.cases)
    rng.shuffle(shuffled.answers)
    assert json.dumps(score(shuffled)) == json.dumps(score(ordered))


def write_table(path, rows):
    path.parent.mkdir(exist_ok=True)
    columns = sorted({key for row in rows for key in row})
    if path.suffix == ".parquet":
        pq.write_table(pa.table({key: [row.get(key) for row in rows] for key in columns}), path)
        return
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        for row in rows:
            writer.writerow(
                {k: json.dumps(v) if isinstance(v, dict) else v for k, v in row.items()}
            )


@settings(max_examples=12)
@given(SEEDS, KINDS, st.sampled_from(["csv", "parquet"]))
def test_file_format_changes_nothing(tmp_path_factory, seed, kind, suffix):
    question = QUESTIONS[kind]
    cases, results = random_rows(seed, question, 15)
    lines = make_study(tmp_path_factory.mktemp("lines"), cases, results, question, switch=SWITCH)
    tables = make_study(tmp_path_factory.mktemp("tables"), [], {}, question, switch=SWITCH)
    (tables / "cases.jsonl").unlink()
    write_table(tables / f"cases.{suffix}", cases)
    rows = [row | {"evaluator": id_} for id_ in reversed(results) for row in results[id_]]
    write_table(tables / "results" / f"odd.{suffix}", rows[1::2])
    write_table(tables / "results" / f"even.{suffix}", rows[::2])
    assert run("score", tables, "--json").output == run("score", lines, "--json").output


def test_the_manual_names_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "summary.md").read_text(encoding="utf-8")
    keys = set()
    for question in QUESTIONS.values():
        summary = score(study(*random_rows(0, question), question, switch=SWITCH))
        new, switch = summary["evaluators"]["new"], summary["switch"]
        parts = [
            summary,
            new,
            new["probabilities"] or {},
            summary["pairs"][0],
            summary["shortcuts"],
        ]
        keys.update(*parts, switch, switch["sweep"][0], switch["checks"][0], summary["sample"])
    assert {key for key in keys if f"`{key.removesuffix('_counts')}`" not in manual} == set()
