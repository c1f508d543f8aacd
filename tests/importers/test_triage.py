import hashlib
import json

import pytest

import sitegen
from tests.importers.support import answers, everything_in, imported, labels, refused
from tests.support import run


def sha(value):
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def case(id_, disposition, family=None):
    span = {"id": "s1", "path": "src/1.ts", "startLine": 3, "endLine": 4, "text": f"é({id_})"}
    return {
        "caseId": id_,
        "family": "ssrf",
        "state": {"spans": [span], "relationships": [{"from": "s1", "to": "s1", "kind": "calls"}]},
        "expected": {"disposition": disposition, "family": family},
    }


CASES = [case("one", "vulnerable", "ssrf"), case("two", "safe")]
CORPUS = "test/fixtures/demo-cases.json"


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))


def record(clone, name, day, cases=CASES):
    decision = {"disposition": "vulnerable", "family": "ssrf", "inputTokens": 7}
    saved = {
        "evaluator": "owl",
        "modelId": f"owl-{day}",
        "recordedAt": f"2026-01-0{day}T00:00:00Z",
        "corpusHash": sha(cases),
        "results": [
            {"caseId": "one", "status": "valid", "decision": decision, "latencyMs": 1.5},
            {"caseId": "two", "status": "error", "decision": None, "error": "no /home/me/bin/owl"},
        ],
    }
    save(clone / "results/recorded" / name / "owl.json", saved | {"artifactSha256": sha(saved)})


@pytest.fixture
def clone(tmp_path):
    clone = tmp_path / "clone"
    save(clone / CORPUS, [each | {"ledger": {"unseen": True}} for each in CASES])
    (clone / "LICENSE").write_text("A made-up licence.\n\nIts second paragraph.\n")
    record(clone, "v10", 3)
    record(clone, "v9", 2)
    record(clone, "retired", 4, CASES[:1])
    return clone


def test_takes_the_newest_run_of_this_corpus(clone, tmp_path):
    study, output = imported("triage", clone, tmp_path / "s")
    assert study.evaluators["owl"].model == "owl-3"
    assert "Skipped retired: it was recorded on another corpus" in output
    assert "Skipped v9: it is older" in output
    assert labels(study) == {"one": "vulnerable_ssrf", "two": "safe"}
    assert answers(study) == {("owl", "one", 1): "vulnerable_ssrf", ("owl", "two", 1): None}
    assert study.cases[0].evidence == {
        "spans": [
            {"id": "s1", "path": "src/1.ts", "start_line": 3, "end_line": 4, "text": "é(one)"}
        ],
        "relationships": [{"from": "s1", "to": "s1", "kind": "calls"}],
    }
    assert "> Its second paragraph." in study.method
    assert study.settings.switch is None
    for absent in ("unseen", "/home/me", "Jev", "Opus"):
        assert absent not in everything_in(tmp_path / "s")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("results/recorded/v10/owl.json", "1.5", "1.4", "does not match its artifactSha256"),
        (CORPUS, "calls", "guards", "no run in results/recorded has this corpus's hash"),
        (CORPUS, "caseId", "id", "this is not a case"),
    ],
)
def test_refuses_a_changed_file(clone, tmp_path, name, old, new, message):
    (clone / name).write_text((clone / name).read_text().replace(old, new))
    assert message in refused("triage", clone, tmp_path / "s")


def test_takes_the_flags_of_any_import(clone, tmp_path):
    flags = ("--title=Mine", "--evaluator=ash", "--column=tags=", "--instructions=Safe?")
    study, _ = imported("triage", clone, tmp_path / "s", *flags)
    assert (study.settings.title, study.question.instructions) == ("Mine", "Safe?")
    assert (str(study.evaluators["ash"].date), study.cases[0].tags) == ("2026-01-03", {})


def test_never_writes_over_a_study(clone, tmp_path):
    imported("triage", clone, tmp_path / "s")
    (tmp_path / "s/method.md").write_text("mine")
    result = run("import", "triage", clone, tmp_path / "s")
    assert (result.exit_code, (tmp_path / "s/method.md").read_text()) == (1, "mine")


def test_the_published_study_s_totals(shared, published):
    study = sitegen.load(published)
    expected = json.loads((shared / "published/expected.json").read_text())["evaluators"]
    label = labels(study)
    for id_, rows in study.answers_of.items():
        assert sum(row.answer == label[row.case] for row in rows) == expected[id_]["correct"]
        assert sum(row.input_tokens for row in rows) == expected[id_]["input_tokens"]


def test_the_published_study(published):
    study = sitegen.load(published)
    assert list(study.evaluators) == ["jev", "terra", "opus"]
    assert "fifteen points as noise" in study.limits and "paired" not in study.limits
    assert sum(row.probabilities is not None for row in study.answers) == 500
    assert {each.tags["family"] for each in study.cases} == {"injection", "access control", "SSRF"}
