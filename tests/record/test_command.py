import sys

import pytest

from tests.record.standins import NOUL, SCORE, asked, frozen, grader, read_lines, record, rows
from tests.support import QUESTION


def test_the_program_sees_only_the_question_and_evidence(tmp_path):
    evidence = {"text": "poire mûre \u2028 @home"}
    folder = frozen(tmp_path, [evidence], **grader(tmp_path))
    assert record(folder).exit_code == 0
    options = [{"name": n, "definition": None} for n in ("mouldy", "bruised", "fresh", "unclear")]
    question = {"type": "choice", "instructions": "Is this fruit fit to sell?", "options": options}
    assert read_lines(tmp_path / "asked") == [{"question": question, "evidence": evidence}]


def test_it_starts_once_in_the_study_and_may_finish_its_work(tmp_path):
    start = "import atexit; atexit.register(lambda: open('log', 'a').write('ended'))"
    folder = frozen(tmp_path, 3, **grader(tmp_path, start=start))
    record(folder, passes=2)
    assert (folder / "log").read_text() == "ended"


def test_it_cannot_set_the_recorders_fields(tmp_path):
    body = """say(answer='fresh', model_ms=7.5, model='v2', Case='id-1', evaluator='other',
        wall_ms=1e9, input_sha256='0', secret='x', **{'pass': 9})"""
    folder = frozen(tmp_path, 1, **grader(tmp_path, body))
    record(folder)
    (row,) = rows(folder)
    assert row.pop("wall_ms", 0) != 1e9
    assert len(row.pop("input_sha256")) == 64
    own = {"case": "id-0", "evaluator": "taster", "pass": 1}
    assert row == own | {"answer": "fresh", "model": "v2", "model_ms": 7.5}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the first timing is unknown")
def test_start_up_is_not_timed(tmp_path):
    start = "born = time.perf_counter(); time.sleep(0.5)"
    body = "say(answer='fresh', confidence=(time.perf_counter() - born) * 1000)"
    folder = frozen(tmp_path, 1, **grader(tmp_path, body, start))
    record(folder)
    (row,) = rows(folder)
    assert 0 < row["model_ms"] <= row["wall_ms"] < row["confidence"]


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [(NOUL, "probability=0.2", "no"), (NOUL, "answer=True", "yes"), (SCORE, "score=1.6", "soft")],
)
def test_noul_and_score(tmp_path, question, reply, answer):
    folder = frozen(tmp_path, 1, question=question, **grader(tmp_path, f"say({reply})"))
    record(folder)
    assert rows(folder)[0]["answer"] == answer


@pytest.mark.parametrize(
    ("fault", "error", "raw"),
    [
        ("say(answer='tasty', input_tokens=4)", "not an option", "tasty"),
        ("say(answer='fresh', probabilities={'fresh': 0.5})", "sum to 0.5", '{"answer":"fresh",'),
        ("say(answer='fresh', model_ms=float('inf'))", "model_ms", "fresh"),
        ("say(answer=['fresh'])", "not a single value", '{"answer":["fresh"]}'),
        ("say(error='no idea')", "no idea", ""),
        ("print('Loading'); say(answer='mouldy')", "not a JSON answer", "Loading"),
        ("say(level='info'); say(answer='mouldy')", "not a JSON answer", '{"level"'),
        ("os.write(1, b'\\xff\\n')", "not a JSON answer", "\ufffd"),
        ("print('x' * 2**25)", "not a JSON answer", "(a line too long"),
        ("raise KeyError('pip')", "status 1 and no answer: KeyError: 'pip'", ""),
    ],
)
def test_one_bad_case_is_an_error_and_shifts_no_other_answer(tmp_path, fault, error, raw):
    body = f"if evidence == 'pear 1': {fault}\nelse: say(answer='fresh', rationale=evidence)"
    folder = frozen(tmp_path, 3, question=QUESTION, **grader(tmp_path, body))
    assert record(folder).exit_code == 0
    first, bad, last = rows(folder)
    assert (first["rationale"], last["rationale"]) == ("pear 0", "pear 2")
    assert error in bad["error"]
    assert bad.get("raw", "").startswith(raw)
    assert bad.get("input_tokens") == (4 if "input_tokens" in fault else None)


def test_a_hung_program_is_started_again_then_saved_as_an_error(tmp_path):
    body = "if evidence == 'pear 0': time.sleep(60)\nsay(answer='fresh')"
    folder = frozen(tmp_path, timeout_seconds=0.7, **grader(tmp_path, body))
    record(folder)
    assert [row.get("error") for row in rows(folder)] == ["timed out after 0.7 s", None]
    assert asked(tmp_path) == ["pear 0"] * 3 + ["pear 1"]


@pytest.mark.parametrize("cases", [2, 20])
@pytest.mark.parametrize(
    ("start", "shown"), [("import absent", "No module named 'absent'"), ("print('Hi')", "Hi")]
)
def test_a_program_that_never_works_saves_nothing(tmp_path, cases, start, shown):
    folder = frozen(tmp_path, cases, **grader(tmp_path, start=start))
    result = record(folder)
    assert (result.exit_code, rows(folder)) == (1, [])
    assert shown in result.output


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere start-up cannot be told apart")
def test_a_program_that_no_longer_starts_saves_nothing(tmp_path):
    old = {"taster": [{"case": "id-0", "answer": "fresh"}]}
    folder = frozen(tmp_path, 2, old, **grader(tmp_path, start="import absent"))
    result = record(folder, "--keep-going")
    assert (result.exit_code, rows(folder)) == (1, old["taster"])
    assert "No module named 'absent'" in result.output


def test_two_answers_to_one_request_stop_the_run(tmp_path):
    body = """os.write(1, b'{"answer": "fresh"}\\n' * 2)"""
    folder = frozen(tmp_path, **grader(tmp_path, body))
    result = record(folder)
    assert (result.exit_code, rows(folder)) == (1, [])
    assert "answers no request" in result.output


def test_a_noisy_program_does_not_block(tmp_path):
    body = "sys.stderr.write('x' * 500_000); print(); say(answer='fresh')"
    folder = frozen(tmp_path, ["y" * 300_000, "z"], **grader(tmp_path, body))
    result = record(folder)
    assert [row["answer"] for row in rows(folder)] == ["fresh", "fresh"]
    assert "xxx" not in result.output


def test_a_missing_program_is_named(tmp_path):
    result = record(frozen(tmp_path, adapter="command", command=["./absent --fast"]))
    assert result.exit_code == 1
    assert "no program './absent --fast'" in result.output


def test_keys_and_local_paths_reach_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("ORCHARD_TOKEN", "plum-quince-42")
    body = """
    leak = os.environ['ORCHARD_TOKEN'] + ' ' + os.path.abspath('weights.bin')
    if evidence == 'pear 0': say(answer='fresh', rationale=leak, model=os.path.abspath('v1.bin'))
    elif evidence == 'pear 1': say(answer=leak)
    elif evidence == 'pear 2': print(leak)
    elif evidence == 'pear 3': say(answer='x' * 60 + leak)
    else: sys.exit(leak + ' ' + __file__)
    """
    folder = frozen(tmp_path, 5, **grader(tmp_path, body))
    result = record(folder)
    text = str(rows(folder)) + result.output
    assert "plum" not in text
    assert tmp_path.name not in text
    assert rows(folder)[0]["model"] == "v1.bin"
    assert rows(folder)[0]["rationale"] == "[key] weights.bin"
