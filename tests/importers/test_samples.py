"""Files that other tools and other people really wrote, and files of each kind that went wrong."""

import json
from collections import Counter
from itertools import combinations

import pytest
from sklearn.metrics import cohen_kappa_score

import sitegen
from sitegen.study.load import read_settings
from tests.importers.support import (
    columns,
    everything_in,
    imported,
    labels,
    manuals_flags,
    refused,
    tally,
    told,
)
from tests.support import run


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("inspect", "inspect-eval"),
        ("inspect", "inspect-json"),
        ("promptfoo", "promptfoo/results-0.123.json"),
        ("promptfoo", "promptfoo/results-0.126.json"),
        ("promptfoo", "promptfoo/results-0.126.jsonl"),
    ],
)
def test_every_format_gives_the_same_answers(shared, tmp_path, kind, name):
    study, output = imported(kind, shared / "samples" / name, tmp_path / "s")
    alpha, beta = (study.answers_of[id_] for id_ in study.evaluators)
    label = labels(study)
    assert [sum(a.answer == label[a.case] for a in rows) for rows in (alpha, beta)] == [15, 13]
    assert len({a.model for a in beta} - {None}) <= 1
    assert [len(alpha), len(beta)] == [18, 18]
    assert [(a.case, a.pass_) for a in study.answers if a.error] == [("case-00004", 2)]
    given = {id_: {a.answer for a in beta if a.case == id_} - {None} for id_ in label}
    assert [id_ for id_, options in given.items() if len(options) > 1] == ["case-00003"]
    assert sum(a.probabilities is not None for a in study.answers) == 35
    assert ("Inspect drops errors from its accuracy" in output) == (kind == "inspect")
    for private in ("/home/dev", "Traceback", "truth.json"):
        assert private not in everything_in(tmp_path / "s")


KINDS = {"tables": "table", "verdicts": "table"}
BOTH = [(4, 8), (6, 8)]
# Each file, its flags with FIELD=NAME for a --column, and each evaluator's right answers.
FAULTS = [
    (
        "tables/nested-judge.jsonl",
        "case=pair_id expected=label --rows=judgments answer=decision evaluator=judge_model",
        BOTH,
    ),
    ("tables/class-named-na.csv", "--option=N/A", [(20, 30)]),
    ("tables/worded-confidence.csv", "", [(6, 8)]),
    ("tables/file-per-evaluator", "", BOTH),
    (
        "tables/labels-apart",
        "--cases=./labels.json case=idx expected=label answer=owl_result",
        [(6, 8)],
    ),
    ("tables/parallel-lists.json", "expected=test_labels answer=test_preds", [(6, 8)]),
    ("tables/keyed.json", "expected=gold answer=*", BOTH),
    ("tables/two-column-id.csv", "", [(6, 8)]),
    ("tables/misleading-names.json", "expected=true_label answer=predicted_label", [(6, 8)]),
    ("verdicts/one-row-twice.csv", "--repeats", [(75, 100), (91, 101)]),
    ("verdicts/retried-error.csv", "--repeats --unserved=wrong", [(100, 101)]),
    ("verdicts/retried-error.csv", "--repeats --unserved=missing", [(100, 100)]),
    ("verdicts/no-labels-only-an-incumbent.csv", "answer=*_prediction", [(0, 8), (0, 8)]),
    ("inspect/reasoning-then-answer.eval", r"--extract=(\w+)\W*$", [(20, 20)]),
    ("inspect/json-answer.json", "answer=output.value", [(6, 8)]),
    ("inspect/invalidated.eval", "", [(10, 15)]),
    ("promptfoo/assertion-threw.json", "", [(20, 20)]),
    ("promptfoo/one-test-twice.json", "", [(51, 51)]),
    ("promptfoo/json-output.json", "answer=output.state", [(6, 8)]),
]
LAYOUTS = [
    (
        "files-pooled",
        "case=crate_id expected=label answer=*_verdict evaluator=grader",
        [(n, 20) for n in (10, 11, 13, 14, 18, 19)],
    ),
    ("variants-pooled", "evaluator=model evaluator=style --repeats", [(20, 40), (36, 40)]),
    ("ids-restart", "case=@file case=n answer=heron answer=stoat", [(0, 30), (0, 30)]),
    ("criteria", "expected=human.kind answer=heron.kind", [(12, 20)]),
    ("cases-twice", "--cases=./labels.csv --cases=./texts.csv", [(12, 20), (17, 20)]),
    ("p-column-vanishes", "", [(16, 20)]),
    (
        "judge-as-label",
        "--cases=./people.json expected=* answer=*",
        [(n, 20) for n in (9, 12, 14, 16, 17)],
    ),
    ("was-right-column", "expected=target answer=judge_label", [(24, 30)]),
    ("labels-as-rows", "case=trace answer=grade --labels-where=origin=person", [(16, 20)]),
    ("duplicate-header", "", [(15, 20)]),
    ("nested-cases", "--cases=./set.json --rows=items", [(15, 20)]),
    ("probability-list", "", [(13, 20)]),
    (
        "probability-only",
        "--cases=./items.jsonl case=item_id expected=label probability=p_right",
        [(17, 20)],
    ),
    ("long-text-id", "--cases=./labels.csv case=notice", [(6, 8)]),
    ("long-text-id", "--cases=./labels.csv evidence=notice", [(6, 8)]),
    (
        "file-per-case",
        r"--cases=./labels.csv case=@file evaluator=@folder answer=text --extract=<end>(\w+)",
        [(5, 8), (7, 8)],
    ),
    (
        "headerless",
        "--cases=./people.txt --no-header=*.txt case=1 case=3 expected=4 answer=4",
        [(11, 20)],
    ),
]
TOOLS = [
    ("promptfoo-two-graders", "--grader=llm-rubric", [(5, 8), (8, 8)]),
    ("promptfoo-unreadable.json", "--grader=llm-rubric", [(6, 10)]),
    ("promptfoo-g-eval.json", "--grader=g-eval", [(6, 10)]),
    ("inspect-excluded.json", "", [(6, 6)]),
    ("inspect-shards", "", [(8, 8)]),
    ("inspect-shards/run.shards", "", [(8, 8)]),
]


def typed(text, source):
    words = (word.replace("=./", f"={source}/") for word in text.split())
    return [word if word.startswith("--") else f"--column={word}" for word in words]


@pytest.mark.parametrize(
    ("kind", "name", "flags", "right"),
    [
        *((KINDS.get(kind := n.partition("/")[0], kind), n, *more) for n, *more in FAULTS),
        *(("table", f"open/layouts/{name}", *more) for name, *more in LAYOUTS),
        *((name.partition("-")[0], f"open/tools/{name}", *more) for name, *more in TOOLS),
    ],
)
def test_the_right_answers(shared, tmp_path, kind, name, flags, right):
    source = shared / "faults" / name
    study, _ = imported(kind, source, tmp_path / "s", *typed(flags, source))
    assert sorted(tally(study).values()) == right


@pytest.mark.parametrize(
    ("name", "flags", "named"),
    [
        ("files-pooled", "case=crate_id expected=label answer=*_verdict", "'grader': 'heron'"),
        ("variants-pooled", "evaluator=model", "'style': 'plain', 'stepwise'"),
        ("ids-restart", "case=n answer=heron answer=stoat", "'text': 'Tide table 100"),
        ("criteria", "expected=human.* answer=heron.*", "these are questions"),
    ],
)
@pytest.mark.parametrize("repeats", ["", " --repeats"])
def test_what_must_not_pool(shared, tmp_path, name, flags, named, repeats):
    source = shared / "faults/open/layouts" / name
    assert named in refused("table", source, tmp_path / "s", *typed(flags + repeats, source))


def test_a_log_of_pairs(shared, tmp_path):
    flags = columns("case=model_1", "case=model_2", "case=question_id", "answer=*_winner")
    study, _ = imported(
        "table", shared / "faults/open/layouts/pair-log-advice", tmp_path / "s", *flags
    )
    assert sum(a.answer == b.answer for a, b in zip(*study.answers_of.values(), strict=True)) == 24


EXPORTS = {
    "langfuse.json": "langfuse_scores_v3.json",
    "langsmith.csv": "langsmith_test_results.csv",
    "phoenix.csv": "phoenix_annotations.csv",
    "mlflow.jsonl": "mlflow_traces.jsonl",
    "braintrust.json": "braintrust_events.json",
    "deepeval.json": "deepeval_test_run.json",
    "batch.jsonl": "openai_batch_output.jsonl",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_manuals_command_for_each_tool(shared, tmp_path, name):
    folder, flags = shared / "faults/open/exports", manuals_flags(name)
    flags = [folder / "openai_batch_labels.csv" if each == "labels.csv" else each for each in flags]
    study, _ = imported("table", folder / EXPORTS[name], tmp_path / "s", *flags)
    assert (list(tally(study).values()), len(study.cases)) == ([(6, 8)], 8)


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("inspect/tool-calls.eval", lambda case, _: "rm -rf /data" in str(case.evidence)),
        ("inspect/text-in-metadata.eval", lambda case, _: "The student" in str(case.evidence)),
        ("inspect/two-calls.eval", lambda _, answer: 305 < answer.model_ms < 315),
        ("inspect/slow-scorer.eval", lambda _, answer: answer.wall_ms < 700),
        ("inspect/self-graded.eval", lambda _, a: (a.input_tokens, a.output_tokens) == (10, 2)),
        ("promptfoo/file-variable.json", lambda c, _: c.evidence == "the real text of mail 0"),
    ],
)
def test_what_the_evaluator_was_shown_and_spent(shared, tmp_path, name, holds):
    study, _ = imported(name.partition("/")[0], shared / "faults" / name, tmp_path / "s")
    assert holds(study.cases[0], study.answers[0])


def test_inspects_graders(shared, tmp_path):
    graders = "--grader model_graded_fact --grader model_graded_qa"
    flags = *graders.split(), "--column=expected=metadata.human"
    study, message = told("inspect", shared / "faults/inspect/graders.eval", tmp_path / "s", *flags)
    assert graders in message
    assert tally(study) == {"model_graded_qa": (15, 20), "model_graded_fact": (18, 20)}
    assert {tuple(case.evidence) for case in study.cases} == {("question", "reference", "reply")}
    assert all(answer.rationale for answer in study.answers)


def test_promptfoos_rubric(shared, tmp_path):
    study, message = told(
        "promptfoo", shared / "faults/promptfoo/rubric.json", tmp_path / "s", "--grader=llm-rubric"
    )
    assert "--grader llm-rubric" in message and tally(study) == {"llm-rubric": (20, 20)}


def test_scores_that_count_from_1(shared, tmp_path):
    folder = shared / "faults/tables/scores-from-1"
    result = run("check", folder)
    assert result.exit_code == 1 and "scores_from = 1" in result.output
    levels = [f"--option={name}" for name in read_settings(folder).question.names]
    flags = ["--cases", folder / "cases.csv", "--type=score", *levels]
    study, _ = imported("table", folder / "results/perfect.csv", tmp_path / "s", *flags)
    assert tally(study) == {"perfect": (4, 4)}


def test_pandalm(shared, tmp_path):
    source = shared / "real/pandalm"
    flags = "--cases=./testset-v1.json.gz case=idx expected=annotator* answer=*_result --map=Tie=0"
    study, _ = imported("table", source, tmp_path / "s", *typed(flags, source))
    assert Counter(labels(study).values()) == {"0": 105, "1": 422, "2": 472}
    assert sorted(tally(study).values()) == [(667, 999), (697, 999)]
    votes = [[each.label for each in given.values()] for given in study.labellers.values()]
    kappas = [cohen_kappa_score(a, b) for a, b in combinations(votes, 2)]
    assert kappas == pytest.approx([0.8520, 0.8789, 0.8617], abs=1e-4)
    assert sum(review.split for review in study.reviews.values()) == 120


def both_orders(study):
    """Right in the first order, the second and both; picks of the first position; agreements."""
    [[run]], label = study.runs.values(), labels(study)
    first, second = study.variants["swapped"].options
    plain = {answer.case: answer.answer for answer in run.answers}
    rows = [(label[a.case], plain[a.case], a.answer) for a in run.variants["swapped"]]
    counts = [
        (x == a, x == b, x == a == b, (a == first) + (b == second), a == b) for x, a, b in rows
    ]
    return [sum(each) for each in zip(*counts, strict=True)]


def counts(found):
    names = ("accuracy_before", "accuracy", "both", "first", "agreement")
    return [found[f"{name}_counts"] for name in names]


def test_llmbar(shared, tmp_path):
    source, folder = shared / "real/llmbar/result.json", tmp_path / "s"
    flags = columns("expected=label", *(f"evidence={n}" for n in ("input", "output_1", "output_2")))
    imported("table", source, folder, *flags, "--column=answer=results.0.swap = False.winner")
    flags += [
        "--column=answer=results.0.swap = True.winner",
        "--add",
        "--variant=swapped",
        "--exchange=1=2",
    ]
    assert (
        "leave out --as-shown"
        in run("import", "table", source, folder, *flags, "--as-shown").output
    )
    assert both_orders(imported("table", source, folder, *flags)[0]) == [95, 96, 93, 101, 95]
    # As the manual says to.
    with (folder / "study.toml").open("a") as file:
        file.write('exchange = ["output_1", "output_2"]\n')
    found = sitegen.score(folder)["evaluators"]["result"]["variants"]["swapped"]
    assert counts(found) == [[95, 100], [96, 100], [93, 100], [101, 200], [95, 100]]
    assert found["kappa"] == pytest.approx(0.897708674)
    sizes = [(len(r["output_1"]) - len(r["output_2"]), r) for r in json.loads(source.read_bytes())]
    longer = [("1" if ahead > 0 else "2", row) for ahead, row in sizes if ahead]
    picks = [n == each["winner"] for n, row in longer for each in row["results"][0].values()]
    labelled = [n == str(row["label"]) for n, row in longer]
    assert found["longer_counts"] == [sum(picks), len(picks)]
    assert found["longer_labels_counts"] == [sum(labelled), len(labelled)]


def test_a_second_order_as_shown(shared, tmp_path):
    source, folder = shared / "faults/open/layouts/swapped-order", tmp_path / "s"
    flags = columns("case=duel_id", "expected=label")
    imported("table", source, folder, *flags, "--column=answer=rounds.0.decision")
    flags += [
        "--column=answer=rounds.1.decision",
        "--add",
        "--variant=swapped",
        "--exchange=left=right",
    ]
    assert "add --as-shown" in run("import", "table", source, folder, *flags).output
    assert both_orders(imported("table", source, folder, *flags, "--as-shown")[0]) == [
        17,
        16,
        13,
        19,
        13,
    ]
    (judge,) = sitegen.score(folder)["evaluators"].values()
    assert counts(judge["variants"]["swapped"]) == [
        [17, 20],
        [16, 20],
        [13, 20],
        [19, 40],
        [13, 20],
    ]
