"""The one search of all that a site would publish, and the count of emails and home paths."""

import tomllib
from dataclasses import replace

import pytest

import sitegen
from sitegen.audit.credentials import credentials
from sitegen.study.policy import Policy
from tests.marked import planted, text_fields, with_history
from tests.shapes import CLAIM, shaped_study
from tests.support import make_study, make_suite, run, write_jsonl

TOKEN = "gh" + "p_" + "Zq7Lm2Xc9Vb4Nn8Kd3Jf6Hg1Ts5Rw0PyAeUi"
# Each is either never written to a site, or must repeat a field that is searched.
UNSEARCHED = {
    *("Evaluator.command", "Evaluator.base_url", "Evaluator.api_key_env", "Evaluator.parameters"),
    *("Evaluator.headers", "Evaluator.headers_env", "Evaluator.instructions", "Evaluator.criteria"),
    *("Study.cases_file", "Answer.file", "Lock.question", "Lock.cases"),
    *("Answer.case", "Label.case", "Answer.probabilities"),
    # Redacted, or worked out again, on the way.
    *("Evaluator.model", "Case.replaced", "Label.was"),
}


def cases(*parts):
    return [{"id": f"c{n}", "expected": "fresh"} | part for n, part in enumerate(parts)]


def test_a_key_in_any_text_field_is_found_and_never_printed(tmp_path):
    study = sitegen.load(shaped_study(tmp_path, cases=2, passes=1, reviewed=True, claims=[CLAIM]))
    # Only its text matters here.
    policy = Policy.model_construct(**dict.fromkeys(Policy.model_fields) | {"kinds": {}})
    study = replace(with_history(study), policy=policy)
    assert not credentials(study)
    for field in sorted(text_fields() - UNSEARCHED):
        problems = credentials(planted(study, {field}, f"{TOKEN} "))
        assert problems and TOKEN[4:12] not in "".join(map(str, problems)), field


def test_the_line_that_it_gives_allows_everything_at_once(tmp_path):
    rows = cases(*[{"evidence": TOKEN}] * 70, {"id": 'odd "id"', "note": TOKEN})
    make_study(tmp_path, rows, description=TOKEN, audit={"allow_credentials_in": ["c3"]})
    (tmp_path / "method.md").write_text(f"Keys\nsuch as {TOKEN}")
    write_jsonl(tmp_path / "labels.jsonl", [{"case": "c0", "label": "fresh", "by": TOKEN}])
    output = run("check", tmp_path).output
    assert "method.md:2: " in output and "labels.jsonl:1: " in output
    lines = (tmp_path / "study.toml").read_text().splitlines()
    [at] = [n for n, line in enumerate(lines, 1) if TOKEN in line]
    assert f"study.toml:{at}: description has" in output
    [line] = [line for line in output.splitlines() if "allow_credentials_in = " in line]
    make_study(tmp_path, rows, description=TOKEN, audit=tomllib.loads(line))
    assert not sitegen.check(tmp_path).problems


def test_no_error_repeats_a_misplaced_key(tmp_path):
    make_study(tmp_path / "a", cases({}), evaluators=[{"id": "wren", "date": TOKEN, TOKEN: 1}])
    answers = [{"case": TOKEN, "answer": "fresh"}, {"case": "c0", "answer": "x " * 25 + TOKEN}]
    make_study(tmp_path / "b", cases({}), {"wren": answers})
    (tmp_path / f"b/results/{TOKEN}.txt").write_text("x")
    make_study(tmp_path / "c", cases({}))
    write_jsonl(tmp_path / "c/labels.jsonl", [{"case": "c0", "label": "fresh", "date": TOKEN}])
    for name, place in (("a", "study.toml:"), ("b", "wren.jsonl:2: "), ("c", "labels.jsonl:1: ")):
        output = run("check", tmp_path / name).output
        assert place in output and "[a GitHub token]" in output and TOKEN[4:10] not in output


def test_a_key_is_found_as_a_markdown_editor_saves_it(tmp_path):
    make_study(tmp_path, cases({}))
    (tmp_path / "limits.md").write_text("Keys\n\n" + TOKEN.replace("_", "\\_"))
    assert [(p.file, p.line) for p in sitegen.check(tmp_path).problems] == [("limits.md", 3)]


def test_only_what_a_site_of_figures_publishes_can_stop_it(tmp_path):
    rows = cases({"id": TOKEN, "evidence": TOKEN, "note": "pat@zoo.example"})
    result = sitegen.check(make_study(tmp_path, rows, publish="figures"))
    assert result.problems == result.notices == []
    study = make_study(tmp_path, rows, publish="figures", title=f"{TOKEN}2")
    [problem] = sitegen.check(study).problems
    assert problem.message.startswith("title has what looks like a GitHub token")


def test_a_suites_own_text_and_the_flags_are_searched(tmp_path):
    study = make_study(tmp_path / "s/a", cases({}))
    (tmp_path / "s/intro.md").write_text(TOKEN)
    problems = sitegen.check(make_suite(tmp_path / "s", "a", title=TOKEN)).problems
    assert [(each.file, each.line) for each in problems] == [("suite.toml", 1), ("intro.md", 1)]
    for flags in (
        ["--link", f"a=https://x.example/?t={TOKEN}"],
        ["--base-url=https://a:b1@x.example"],
    ):
        result = run("build", study, "--out", tmp_path / "site", *flags)
        assert result.exit_code == 1 and "has what looks like" in result.output


def test_a_key_in_an_imported_id_stops_the_build(shared, tmp_path):
    run("import", "table", shared / "faults/open/privacy/key-in-id.csv", tmp_path / "s")
    result = run("build", tmp_path / "s", "--out", tmp_path / "site")
    assert "this case has what looks like a Google key in its id" in result.output
    assert "MadeUp" not in result.output and not (tmp_path / "site").exists()


@pytest.mark.parametrize("command", ["check", "build"])
def test_emails_and_home_paths_are_counted(tmp_path, command):
    rows = cases(
        {"evidence": "@@ -1 +1 @@\n@app.route /etc/passwd logo@2x.png"},
        {"evidence": {"log": ["x\npat@zoo.example ran /home/pat/a.py", "C:\\Users\\Sam\\b.txt"]}},
        {"note": "pat@zoo.example", "tags": {"by": "sam@zoo.example"}},
        {"evidence": "/Users/lee/c"},
    )
    study = make_study(tmp_path / "s", rows)
    write_jsonl(study / "labels.jsonl", [{"case": "c0", "label": "fresh", "by": "l@zoo.example"}])
    result = run(command, study, *["--out", tmp_path / "site"] * (command == "build"))
    assert result.exit_code == 0 and "1 email address, as labellers' names" in result.output
    counted = "cases.jsonl:2: the site publishes 2 email addresses and 3 home paths, in 3 cases"
    assert counted in result.output
