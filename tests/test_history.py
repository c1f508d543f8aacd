"""Runs over time: the policy, the gate under it, and the history that the site shows."""

import io
import json
import random
import re
import zipfile
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sitegen
from sitegen import api
from sitegen.charts.history import badge
from sitegen.cli.live import Live
from sitegen.output import downloads
from sitegen.report.robustness import lead
from sitegen.scoring.switch.policy import kept
from sitegen.study.files import write_folder
from sitegen.study.write import study_files
from tests.marked import holding
from tests.support import Built, make_study, make_suite, read_jsonl, run, write_jsonl

NOUL = {"type": "noul", "instructions": "Is it bad?", "positive": "bad", "negative": "good"}
NOUL |= {"options": [{"name": "bad"}, {"name": "good"}]}
CHOICE = NOUL | {"type": "choice"}
SCORE = {"type": "score", "options": [{"name": "bad"}, {"name": "good"}, {"name": "great"}]}
KINDS = ("tone", "tone", "tone", "refund")
SWITCH = {"candidate": "wren", "incumbent": "heron", "by": "kind", "target_accuracy": 0.95}
FIRST = "2027-01-04"


def cases(count=400):
    return [
        {
            "id": f"c{n}",
            "expected": "bad" if n % 3 == 0 else "good",
            "evidence": {"criterion": "It is rude.", "reply": f"Reply {n}"},
            "tags": {"kind": KINDS[n % 4]},
        }
        for n in range(count)
    ]


def yes(answer, sure):
    return {"probability": sure if answer == "bad" else round(1 - sure, 2)}


def answers(name, count=400, model="wren-1", wrong=(), signal=yes, sure=None):
    """On tone it is unsure of its mistakes, and on refunds it is not. `wrong` adds sure ones."""
    rng = random.Random(1)
    for n, case in enumerate(cases(count)):
        slip, how_sure = rng.random(), rng.randrange(100)
        unsure, erring = slip < 0.2 and n % 4 != 3, slip < (0.3 if n % 4 == 3 else 0.12)
        right = not erring and n not in wrong
        answer = "bad" if (case["expected"] == "bad") == right else "good"
        value = sure or (51 + how_sure % 15 if unsure else 60 + how_sure % 41) / 100
        value = max(value, 0.97) if n in wrong else value
        row = {"case": case["id"], "evaluator": "wren", "run": name, "model": model}
        yield row | {"answer": answer, "wall_ms": 100} | signal(answer, value)


def plan(study, name, evaluator="wren", **line):
    with (study / "study.runs.jsonl").open("a") as file:
        print(json.dumps({"evaluator": evaluator, "run": name, **line}), file=file)


def add(study, name, rows=None, **how):
    rows = rows or list(answers(name, **how))
    write_jsonl(study / "results" / f"wren-{name}.jsonl", rows)
    plan(study, rows[0]["run"], rows[0]["evaluator"])


def switching(folder, count=400, question=NOUL, first=FIRST, signal=yes, **settings):
    heron = [{"case": c["id"], "answer": c["expected"], "wall_ms": 2000} for c in cases(count)]
    results = {"heron": heron, "wren": answers(first, count, signal=signal)}
    settings = {"switch": SWITCH, "sample": "random"} | settings
    make_study(folder, cases(count), results, question, **settings)
    plan(folder, first)
    sitegen.freeze(folder)
    return folder


@pytest.fixture
def study(tmp_path):
    return switching(tmp_path / "study")


@pytest.fixture
def approved(study):
    assert run("approve", study).exit_code == 0
    return study


def policy_in(study):
    return json.loads((study / "policy.json").read_text())


def gate(study, candidate="wren", *more):
    return run("gate", study, "--candidate", candidate, *more)


def open_rows(study, candidate="wren"):
    checks = sitegen.gate(study, candidate)["checks"]
    return {(c["name"], c["result"]) for c in checks if c["result"] != "pass"}


def states(study):
    return [each["gate"] for each in sitegen.score(study)["evaluators"]["wren"]["runs"]]


def site_of(study):
    return Built(study, sitegen.build(study, study.parent / "site").folder)


HARMED = range(0, 240, 12)


def test_a_policy_has_only_the_kinds_with_a_go_ahead_and_is_replaced_only_on_purpose(approved):
    policy, verdicts = policy_in(approved), sitegen.score(approved)["switch"]["by_kind"]
    assert verdicts["refund"]["verdict"] != "shown"
    assert policy["kinds"] == {"tone": {"band": verdicts["tone"]["queue_rule"]["band"]}}
    assert [policy[key] for key in ("model", "run", "fallback")] == ["wren-1", FIRST, "heron"]
    assert policy["question_sha256"] == sitegen.load(approved).lock.question
    add(approved, "2027-02-01", model="wren-2")
    again = run("approve", approved)
    assert (again.exit_code, "--replace" in again.output, policy_in(approved)) == (1, True, policy)
    assert run("approve", approved, "--replace").exit_code == 0
    assert policy_in(approved)["model"] == "wren-2"


@pytest.mark.parametrize(
    ("how", "why"),
    [
        ({"model": "wren-latest"}, "not pinned"),
        ({"model": None}, "no stated version"),
        ({"wrong": range(0, 400, 3)}, "no go-ahead"),
        ({"count": 399}, "unfinished"),
    ],
)
def test_approve_refuses(study, how, why):
    add(study, "2027-02-01", **how)
    result = run("approve", study)
    assert (result.exit_code, why in result.output) == (1, True), result.output
    assert not (study / "policy.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('"labels":', "labels:", "policy.json:7: this is not JSON"),
        ('"band"', '"at_least": 0.5, "band"', "does not fit the signal"),
        ('"band": [', '"band": [0.9, 0.1]}, "": {"band": [', "runs backwards"),
        ('"labels": 400', '"labels": "400"', "'labels'"),
        ('"labels": 400', '"labels": 400, "labels": 1', "twice"),
        ('"tone"', '"tome"', "no case is of the kind 'tome'"),
        (FIRST, "2026-01-01", "which the study lacks"),
    ],
)
def test_a_bad_policy_stops_the_gate_and_is_left_alone(approved, old, new, why):
    path = approved / "policy.json"
    path.write_text(text := path.read_text().replace(old, new))
    for result in (gate(approved), run("approve", approved, "--replace")):
        assert (result.exit_code, why in result.output) == (1, True), result.output
    assert path.read_text() == text


def test_a_slow_slide_is_caught_against_the_approved_run(approved):
    assert gate(approved).output.startswith(f"Gate passed: wren@{FIRST}, the approved run")
    for week in range(1, 5):
        add(approved, f"2027-02-0{week}", wrong=range(1, 16 * (week - 1), 3))
    assert states(approved)[:2] + states(approved)[-1:] == [None, "pass", "fail"]
    assert gate(approved, "wren", "--baseline", "wren@2027-02-03").exit_code == 0
    assert gate(approved).output.startswith(f"Gate failed: wren@2027-02-04 against wren@{FIRST}")
    runs = sitegen.score(approved)["evaluators"]["wren"]["runs"][1:]
    for each in runs:
        assert sitegen.gate(approved, f"wren@{each['run']}")["result"] == each["gate"]


@pytest.mark.parametrize(
    ("good", "bad"), [("2072-02-01", "2027-02-08"), ("2027-02-01", "2026-02-08")]
)
def test_a_slip_in_a_date_hides_no_run(approved, good, bad):
    add(approved, good)
    add(approved, bad, wrong=HARMED)
    result = gate(approved)
    assert (result.exit_code, f"wren@{bad}" in result.output) == (1, True)
    assert [gate(approved, f"wren@{name}").exit_code for name in (good, bad)] == [0, 1]
    built = site_of(approved)
    for path in ("index.html", "history.html"):
        assert f"runs is the latest. Run {bad} was added last" in built.text(path)
        assert f"run “{bad}”: fails its checks" in built.text(path)
    assert "cannot tell" in (built.site / "badge.svg").read_text()
    zipfile.ZipFile(built.site / "data/study.zip").extractall(copy := approved.parent / "copy")
    assert gate(copy / "study").output == result.output


def test_an_older_run_that_holds_may_be_filled_in(approved):
    add(approved, "2027-02-08")
    add(approved, "2027-02-01")
    assert ">passes its checks · " in badge(api.report(sitegen.load(approved)))


def test_a_slip_in_a_date_hides_no_run_of_the_same_file(approved):
    source = approved.parent / "runs.jsonl"
    write_jsonl(source, [*answers("2072-02-01"), *answers("2027-02-08", wrong=HARMED)])
    assert run("import", "table", source, approved, "--add", "--column", "run=run").exit_code == 0
    result = gate(approved)
    assert (result.exit_code, "wren@2027-02-08" in result.output) == (1, True)
    assert "cannot tell" in badge(api.report(sitegen.load(approved)))


def test_a_slip_in_a_date_does_not_move_the_baseline(study):
    for name in ("2026-02-01", "2027-02-08"):
        add(study, name, wrong=HARMED)
    write_folder(copy := study.parent / "copy", study_files(sitegen.load(study)))
    for each in (study, copy):
        assert gate(each).output.startswith(f"Gate failed: wren@2027-02-08 against wren@{FIRST}")


@pytest.mark.parametrize("name", [FIRST, "2027-02-01"])
def test_a_run_that_stopped_early_asks_for_answers_and_not_labels(study, name):
    add(study, name, list(answers(name, count=40)))
    if name == FIRST:
        (study / "results/wren.jsonl").unlink()
    tone = sitegen.score(study)["switch"]["by_kind"]["tone"]
    assert (tone["reason"], tone["more_labels"]) == ("missing answers", None)
    assert "Label about" not in run("score", study).output


def test_one_import_may_list_its_runs_newest_first(approved):
    source = approved.parent / "runs.jsonl"
    write_jsonl(source, [*answers("2027-02-08"), *answers("2027-02-01")])
    assert run("import", "table", source, approved, "--add", "--column", "run=run").exit_code == 0
    assert gate(approved).output.startswith("Gate passed: wren@2027-02-08")


def test_an_old_version_gives_no_all_clear_on_variants(tmp_path):
    study = switching(tmp_path / "study", variants=[{"name": "boast"}])
    add(study, "boast", [a | {"variant": "boast"} for a in answers(FIRST)])
    add(study, "2027-02-01")
    found = lead(api.report(sitegen.load(study)))
    assert found.headline == "No variant clearly sways wren."
    assert f"on the run {FIRST}, not on its latest" in found.detail
    add(study, "2027-02-08", model="wren-2")
    said = str(lead(api.report(sitegen.load(study))))
    assert "latest run was not asked" in said and FIRST in said


def test_the_same_answers_fail_when_the_policy_would_keep_wrong_ones_or_none(approved):
    add(approved, "2027-02-01", sure=0.99)
    failed = [c for c in sitegen.gate(approved, "wren")["checks"] if c["result"] == "fail"]
    assert failed and all(check["with_fallback"] for check in failed)
    add(approved, "2027-02-01", signal=lambda *_: {})
    assert open_rows(approved) == {("gain", "fail")}
    add(approved, "2027-02-01", [row | {"wall_ms": None} for row in answers("2027-02-01")])
    assert open_rows(approved) == {("gain", "unknown")}


@pytest.mark.parametrize("answered", [0, 400])
def test_an_unfinished_run_never_passes(approved, answered):
    add(approved, "2027-02-01")
    if answered:
        add(approved, "2027-02-08")
    plan(approved, "2027-02-08", planned={"": 800})
    for more in ((), ("--baseline", f"wren@{FIRST}")):
        result = gate(approved, "wren", *more)
        assert (result.exit_code, "unfinished" in result.output) == (1, True)
    assert states(approved) == [None, "pass", "unknown"]
    built = site_of(approved)
    for path in ("index.html", "history.html", "switch.html", "case/c1.html", "badge.svg"):
        assert "unfinished" in (built.site / path).read_text()
    assert "holds" not in (built.site / "badge.svg").read_text()


def test_labels_move_no_policy_but_may_end_its_support(approved):
    policy = policy_in(approved)
    add(approved, "2027-02-01")
    sure = [a for a in answers(FIRST) if a["probability"] < 0.05 and int(a["case"][1:]) % 4 != 3]
    sheet = approved.parent / "labels.csv"
    sheet.write_text("case,label\n" + "".join(f"{a['case']},bad\n" for a in sure))
    assert run("label", sheet, approved, "--by", "Pat").exit_code == 0
    assert {name for name, _ in open_rows(approved)} == {"policy"}
    built = site_of(approved)
    for path in ("index.html", "history.html"):
        assert built.text(path).count("no longer supports the policy") == 1
    assert built.page("history.html").find(id="verdict").strong.text.startswith("The study no")
    assert policy_in(approved) == policy


@pytest.fixture
def partly_labelled(tmp_path):
    study = switching(tmp_path / "study", 600)
    rows = cases(600)
    write_jsonl(study / "cases.jsonl", rows[:400] + [c | {"expected": None} for c in rows[400:]])
    (study / "study.lock").unlink()
    sitegen.freeze(study)
    assert run("approve", study).exit_code == 0
    return study


def test_a_run_that_leaves_out_flagged_cases_is_not_approved_in_place_of_another(partly_labelled):
    rows = list(answers("2027-02-01", 600, "wren-2"))
    lost = [row for row in rows[400:] if row["answer"] == "bad"][:40]
    add(partly_labelled, "2027-02-01", [row for row in rows if row not in lost])
    assert ("missing answers", "unknown") in open_rows(partly_labelled)
    refused = run("approve", partly_labelled, "--replace")
    assert refused.exit_code == 1 and "lacks answers" in refused.output


def test_a_run_that_drifts_on_unlabelled_cases_is_not_approved_in_place_of_another(partly_labelled):
    study, rows = partly_labelled, list(answers("2027-02-01", 600, "wren-2"))
    for row in rows[400:440]:
        row |= {"answer": "good"} | yes("good", 0.99)
    add(study, "2027-02-01", rows)
    refused = run("approve", study, "--replace")
    assert refused.exit_code == 1 and "Unlabelled cases called “Bad”" in refused.output
    assert policy_in(study)["model"] == "wren-1"
    assert "Unlabelled cases called “Bad”" in site_of(study).text("switch.html")


def test_a_run_that_fails_the_gate_does_not_replace_the_approved_one(approved):
    add(approved, "2027-02-01", model="wren-2", wrong=range(3, 400, 4))
    assert sitegen.score(approved)["switch"]["by_kind"]["tone"]["verdict"] == "shown"
    refused = run("approve", approved, "--replace")
    assert refused.exit_code == 1 and "holds this run back" in refused.output
    (approved / "policy.json").unlink()
    assert run("approve", approved).exit_code == 0


def test_a_lapsed_policy_says_when_another_rule_has_a_go_ahead(approved):
    policy = policy_in(approved) | {"kinds": {"tone": {}}}
    (approved / "policy.json").write_text(json.dumps(policy))
    assert "differs from the policy, and needs approving" in site_of(approved).text("index.html")
    assert run("approve", approved, "--replace").exit_code == 0 and not open_rows(approved)


def test_a_failed_policy_folds_away_the_advice_on_its_open_checks(approved):
    policy = policy_in(approved) | {"kinds": {"tone": {}}}
    (approved / "policy.json").write_text(json.dumps(policy))
    section = site_of(approved).page("history.html").find(id="policy").find_parent("section")
    assert section.select("tr.fail") and section.select("tr.unknown")
    assert not section.select("tr.unknown th small") and section.select("details li")


def test_a_changed_question_ends_the_support_even_on_a_site_of_figures(tmp_path):
    study = switching(tmp_path / "study", publish="figures")
    run("approve", study)
    assert api.public_report(sitegen.load(study)).figures.history.support.result == "pass"
    toml = study / "study.toml"
    toml.write_text(toml.read_text().replace("Is it bad?", "Is it awful?"))
    (study / "study.lock").unlink()
    sitegen.freeze(study)
    assert open_rows(study) == {("policy", "fail")}
    assert api.public_report(sitegen.load(study)).figures.history.support.result == "fail"


def test_cases_added_later_undo_neither_the_policy_nor_the_past(approved):
    add(approved, "2027-02-01")
    write_jsonl(approved / "cases.jsonl", cases(440))
    more = [{"case": c["id"], "answer": c["expected"], "wall_ms": 2000} for c in cases(440)]
    write_jsonl(approved / "results/heron.jsonl", more)
    sitegen.freeze(approved)
    assert gate(approved).exit_code == 1
    add(approved, "2027-02-08", count=440)
    assert states(approved) == [None, "pass", "pass"]


def test_a_run_is_named_after_the_longest_id_that_fits(study):
    for name, wrong in (("2027-02-01 a", ()), ("2027-02-01 b", HARMED), ("2027-03-01 c", ())):
        add(study, name, [a | {"evaluator": "wren@2"} for a in answers(name, wrong=wrong)])
    for text, name in (("", "2027-03-01 c"), ("@2027-03-01",) * 2, ("@2027-02-01 b",) * 2):
        found = sitegen.gate(study, f"wren@2{text}")
        assert (found["candidate"], found["baseline_run"]) == ("wren@2", "2027-02-01 a")
        assert found["candidate_run"].startswith(name.lstrip("@"))
        assert found["passed"] == (text != "@2027-02-01 b")
    assert "has 2 runs on 2027-02-01" in gate(study, "wren@2@2027-02-01").output
    assert "has no run '3'" in gate(study, "wren@3").output
    assert "nothing to hold" in gate(study).output
    assert "same run" in gate(study, "wren", "--baseline", f"wren@{FIRST}").output


def test_each_run_is_gated_on_its_own_variant_answers(tmp_path):
    study = switching(tmp_path / "study", variants=[{"name": "boast"}])
    for name, wrong in ((FIRST, ()), ("2027-02-01", range(0, 400, 3))):
        add(study, f"{name}-boast", [a | {"variant": "boast"} for a in answers(name, wrong=wrong)])
    add(study, "2027-02-01")
    assert open_rows(study) == {("variant", "fail")}


def test_no_earlier_run_stands_in_for_a_variant_whose_recording_failed(tmp_path):
    study = switching(tmp_path / "study", variants=[{"name": "boast"}])
    add(study, "boast", [a | {"variant": "boast"} for a in answers(FIRST)])
    add(study, "2027-02-01")
    assert not open_rows(study)
    plan(study, "2027-02-01", planned={"": 400, "boast": 400})
    assert open_rows(study) == {("variant", "unknown")}


def test_a_suite_holds_each_study_to_its_own_policy(tmp_path):
    suite = make_suite(tmp_path, "one", "two")
    for name, wrong in (("one", ()), ("two", HARMED)):
        run("approve", switching(suite / name, first=None))
        add(suite / name, "2027-02-01", wrong=wrong)
    assert "Did not pass: two. Passed: one." in (result := gate(suite)).output
    assert (result.exit_code, sitegen.gate(suite, "wren")["passed"]) == (1, False)
    assert sitegen.gate(suite / "one", "wren", "wren@undated")["passed"]


def odds(answer, sure):
    return {"probabilities": {answer: sure, "bad" if answer == "good" else "good": 1 - sure}}


def level(answer, sure):
    return {"score": 1 - sure if answer == "bad" else sure}


SIGNALS = {
    "yes": (NOUL, yes, lambda row: row.get("probability")),
    "probability": (CHOICE, odds, lambda row: row.get("probabilities", {}).get(row.get("answer"))),
    "level": (SCORE, level, lambda row: row.get("score")),
    "confidence": (CHOICE, lambda _, p: {"confidence": 100 * p}, lambda row: row.get("confidence")),
    None: (CHOICE, lambda *_: {}, lambda _: None),
}


@pytest.mark.parametrize("signal", [*SIGNALS, "yes, off centre"])
def test_the_documented_lines_decide_as_the_site_does(tmp_path, signal):
    question, saved, number = SIGNALS.get(signal, SIGNALS["yes"])
    question = question | {"threshold": 0.47} if signal not in SIGNALS else question
    switch = SWITCH | {"target_accuracy": 0.95 if signal else 0.75, "max_recall_drop": 0.3}
    study = switching(tmp_path / "study", question=question, signal=saved, switch=switch)
    rows = read_jsonl(study / "results/wren.jsonl")
    bare = [{key: row[key] for key in ("case", "run", "wall_ms")} for row in rows]
    rows[1], rows[2] = bare[1] | {"error": "timeout"}, bare[2] | {"answer": rows[2]["answer"]}
    write_jsonl(study / "results/wren.jsonl", rows)
    assert (result := run("approve", study)).exit_code == 0, result.output

    page, service = (Path(__file__).parents[1] / "docs/history.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], service)
    policy, report = policy_in(study), api.report(sitegen.load(study))
    assert policy["signal"] == (signal and signal.split(",")[0])
    decided = [
        service["keeps"](policy, KINDS[n % 4], row.get("answer"), number(row))
        for n, row in enumerate(rows)
    ]
    on_site = [False] * len(rows)
    for kind in report.figures.switch.by_kind.values():
        if kind.verdict == "shown":
            on_site |= kind.cascade.answers_behind(kind.step)["kept"][:, 0]
    assert decided == list(on_site) and len(set(decided)) == 2
    assert (
        decided == kept(report.grid, report.grid.runs["wren"], report.study.policy)[:, 0].tolist()
    )


def three_months(study):
    """A better rubric, a version that harms one kind, and an unchanged week."""
    better = list(answers("2027-02-01 rubric 2"))
    for row, case in list(zip(better, cases(), strict=True))[3::8]:
        row |= {"answer": case["expected"]} | yes(case["expected"], 0.9)
    add(study, "2027-01-11")
    add(study, "rubric", better)
    add(study, "2027-03-01", model="wren-2", wrong=HARMED)
    words = {"instructions": "Is it <b>rude</b>?", "criteria": {"c0": "It is curt."}}
    for name in ("2027-02-01 rubric 2", "2027-03-01"):
        plan(study, name, **words)
    return better


def test_three_months_on_the_site(approved):
    better, before = three_months(approved), list(answers(FIRST))
    assert states(approved) == [None, "pass", "pass", "fail"]
    built, labels = site_of(approved), [case["expected"] for case in cases()]
    assert built.text("history.html").startswith("History wren’s latest run is worse than")
    assert "run “2027-03-01” (fails its checks)" in built.page("switch.html").find(id="runs").text

    def linked(path, anchor):
        return {a.text for a in built.page(path).find(id=anchor)("a")}

    wrong = {a["case"] for a, label in zip(before, labels, strict=True) if a["answer"] != label}
    assert linked("run/wren.2027-03-01.html", "worse") == {f"c{n}" for n in HARMED} - wrong
    (rubric,) = built.site.glob("run/wren.2027-02-01*")
    mended = {a["case"] for a, b in zip(better, before, strict=True) if a["answer"] != b["answer"]}
    assert linked(f"run/{rubric.name}", "better") == mended
    assert "Is it <b>rude</b>?" in built.text(f"run/{rubric.name}")
    assert "“Good” since 2027-03-01, and “Bad” before: 1 change in 4 runs" in built.text(
        "case/c0.html"
    )
    assert "It is curt." in built.text("case/c0.html")
    right = 400 - len(wrong | {f"c{n}" for n in HARMED})
    drawn = (built.site / "badge.svg").read_bytes()
    assert f"fails its checks · {right / 400:.1%} right · 2027-03-01" in drawn.decode()
    assert Live(approved, lambda _: None).get("badge.svg")[1] == drawn
    chart = (built.site / "charts/wren.history.tone.csv").read_text().splitlines()
    assert [line.split(",")[2] for line in chart[1:]] == ['""', '""', '"wording"', '"version"']
    scales = [
        re.findall(r">(\d+%)<", (built.site / f"charts/wren.history.{kind}.svg").read_text())
        for kind in ("tone", "refund")
    ]
    assert scales[0] == scales[1] != []

    zipfile.ZipFile(built.site / "data/study.zip").extractall(copy := approved.parent / "copy")
    assert policy_in(copy / "study") == policy_in(approved)
    assert sitegen.gate(copy / "study", "wren") == sitegen.gate(approved, "wren")


def test_a_site_of_figures_has_the_same_history_and_none_of_its_text(tmp_path):
    study = switching(tmp_path / "study", publish="figures")
    secret = "the tone that we use with Acme"
    corpus = study / "cases.jsonl"
    corpus.write_text(corpus.read_text().replace('"tone"', f'"{secret}"'))
    run("approve", study)
    three_months(study)
    policy, built = policy_in(study), site_of(study)
    hashes = policy["question_sha256"], policy["labels_sha256"]
    assert not holding(built.site, "Acme", "is curt", "rude", *hashes)
    public = json.loads((built.site / "data/summary.json").read_text())
    assert (
        public["evaluators"]["wren"]["runs"] == sitegen.score(study)["evaluators"]["wren"]["runs"]
    )
    assert public["policy"]["result"] == "pass"


def test_a_long_history_is_whole_in_the_compressed_downloads(approved, monkeypatch):
    monkeypatch.setattr("sitegen.study.model._LONG_HISTORY", 400)
    # More than a megabyte in one column.
    add(approved, "2027-02-01", [a | {"rationale": "é" * 2000} for a in answers("2027-02-01")])
    add(approved, "2027-02-08", wrong=HARMED)
    files = dict(
        file for job in downloads.jobs(api.report(sitegen.load(approved))) for file in job()
    )
    assert files["data/answers.csv"].count(b"\n") == 1 + 2 * 400
    table = pq.read_table(io.BytesIO(files["data/answers.parquet"])).to_pydict()
    assert Counter(table["rationale"]) == {None: 3 * 400, "é" * 2000: 400}
    zipfile.ZipFile(io.BytesIO(files["data/study.zip"])).extractall(
        copy := approved.parent / "copy"
    )
    assert sitegen.score(copy / "study") == json.loads(files["data/summary.json"])


def test_packed_runs_read_back_as_they_were(tmp_path):
    odd = [
        {"answer": "bad", "probabilities": {"bad": 1}, "rationale": "NA", "confidence": -3},
        {"answer": "good", "probabilities": {"good": 0.1 + 0.2, "bad": 0.7}, "input_tokens": 0},
        {"error": "cut off", "raw": '{"a": "\x00é"', "model": "2027-01-01", "pass": 2},
        {"answer": "bad", "variant": "boast", "cost_usd": 1e-9},
    ]
    rows = [{"case": f"c{n % 3}", "run": FIRST} | row for n, row in enumerate(odd)]
    rows += [{"case": f"c{n}", "run": "2027-02-01", "answer": "bad"} for n in range(3)]
    folder = make_study(
        tmp_path / "a", cases(3), {"wren": rows}, CHOICE, variants=[{"name": "boast"}]
    )
    study = sitegen.load(folder)
    write_folder(tmp_path / "b", files := study_files(study, packed=True))
    assert "results/earlier+runs.parquet" in files
    assert sitegen.load(tmp_path / "b").runs == study.runs
