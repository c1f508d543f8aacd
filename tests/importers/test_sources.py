"""Selecting rows, joining files, and the rule against pooling."""

import json
import random

import pandas as pd
import pytest

import sitegen
from sitegen.audit.versions import unpinned
from tests.importers.support import columns, imported, labels, manuals_flags, refused, tally
from tests.support import run, write_jsonl


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes each file, with ` | ` for a line break and a last `_` for its dot."""
    monkeypatch.chdir(tmp_path)

    def files(**texts):
        for name, text in texts.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_text(text.replace(" | ", "\n"))
        return tmp_path / "s"

    return files


# The judge rates four replies and is wrong on the second. A person rated only the first three.
RATED = [
    ("t0", "kind", "kind"),
    ("t1", "kind", "rude"),
    ("t2", "rude", "rude"),
    ("t3", "rude", None),
]
SCORES = [
    (id_, name, by_person, value if name == "tone" else "long")
    for id_, judge, person in RATED
    for name in ("tone", "length")
    for by_person, value in ((True, person), (False, judge))
    if value
]
EXPORTS = {
    "langfuse.json": {
        "data": [
            {"id": n, "name": name, "source": "ANNOTATION" if person else "EVAL", "value": value}
            | {"subject": {"id": id_}, "authorUserId": "pat" if person else None, "comment": ""}
            for n, (id_, name, person, value) in enumerate(SCORES)
        ]
    },
    "phoenix.csv": [
        {
            "id": n,
            "span_id": id_,
            "annotation_name": name,
            "annotator_kind": "HUMAN" if person else "LLM",
        }
        | {"user_id": "pat" * person, "result.label": value, "result.explanation": ""}
        for n, (id_, name, person, value) in enumerate(SCORES)
    ],
    "mlflow.jsonl": [{"trace_id": "bare", "request": "Hello?", "response": "Hi."}]
    + [
        {"trace_id": trace, "request": f"Ask {trace}", "response": "So.", "tags": {"user": "me"}}
        | {
            "assessments": [
                {"assessment_name": name, "feedback": {"value": value}, "valid": True}
                | {
                    "source": {
                        "source_type": "HUMAN" if person else "LLM_JUDGE",
                        "source_id": "pat" if person else "owl",
                    }
                }
                for id_, name, person, value in SCORES
                if id_ == trace
            ]
        }
        for trace, _, _ in RATED
    ],
    "langsmith.csv": [
        {"id": id_, "input.question": f"Ask {id_}", "outputs.answer": "So.", "error": "Slow"}
        | {"feedback.polite": judge, "feedback.human_polite": person}
        for id_, judge, person in [*RATED, ("never judged", None, "kind")]
    ],
    "braintrust.json": [
        {"root_span_id": id_, "span_attributes": {"name": name}, "expected": None, **more}
        for id_, judge, person in RATED
        for name, more in [
            ("eval", {"input": "Ask", "scores": {"Human polite": person}}),
            ("task", {"input": "Ask"}),
            ("Polite", {"input": {"input": id_, "output": "So."}, "scores": {"Polite": judge}}),
        ]
    ],
    "deepeval.json": {
        "testCases": [
            {"name": id_, "input": id_, "actualOutput": "So.", "success": False}
            | {"metadata": {"human": person and person == "kind"}}
            | {
                "metricsData": [
                    {
                        "name": name,
                        "success": judge == "kind",
                        "score": 0.7,
                        "reason": "Why",
                        "evaluationModel": "owl",
                    }
                    for name in ("Bias", "Politeness [GEval]")
                ]
            }
            for id_, judge, person in RATED
        ]
    },
    "batch.jsonl": [
        {"id": f"req-{id_}", "custom_id": id_, "error": None}
        | {
            "response": {
                "body": {
                    "model": "owl",
                    "choices": [{"message": {"content": json.dumps({"verdict": judge})}}],
                }
            }
        }
        for id_, judge, _ in reversed(RATED)
    ],
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_manuals_commands_with_a_label_missing_and_another_question(files, tmp_path, name):
    given = " | ".join(f"{id_},Ask {id_},{person or ''}" for id_, _, person in RATED)
    folder, rows = files(labels_csv=f"custom_id,reply,human | {given}"), EXPORTS[name]
    if name.endswith(".csv"):
        pd.DataFrame(rows).to_csv(name, index=False)
    elif name.endswith(".jsonl"):
        write_jsonl(tmp_path / name, rows)
    else:
        (tmp_path / name).write_text(json.dumps(rows))
    study, said = imported("table", name, folder, *manuals_flags(name))
    assert "4 answers to 4 cases; 2 of 3 match the label" in said
    assert len(study.cases) == 4 and not any(case.tags for case in study.cases)


SPLIT = "case,split,expected,answer | 1,dev,a,b | 2,Test,a,a | 3,1.0,b,b | 4,,b,a"


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        (["split=test", "split=1"], "23"),
        (["split!=dev"], "234"),
        (["split!=", "case!=2"], "13"),
        ({"split": ["dev", None, 1]}, "13"),
    ],
)
def test_where(files, where, ids):
    files(t_csv=SPLIT)
    assert "".join(labels(sitegen.from_table("t.csv", where=where))) == ids


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--where=split=train", "leave no row"),
        ("--where=splat=dev", "Did you mean 'split'?"),
        ("--where=split", "is not COLUMN=VALUE"),
        ("--labels-where=split=people", "No row meets"),
    ],
)
def test_a_selection_that_cannot_be_meant(files, flag, message):
    assert message in refused("table", "t.csv", files(t_csv=SPLIT), flag)


def test_the_rows_left_out_are_counted(files):
    _, said = imported("table", "t.csv", files(t_csv=SPLIT), "--where=split!=dev")
    assert "Left out 1 row by --where." in said


def test_a_column_that_only_the_cases_have_selects_their_answers_too(files):
    folder = files(t_csv="case,answer | 1,a | 2,a | 3,b", l_csv=SPLIT)
    study, _ = imported("table", "t.csv", folder, "--cases=l.csv", "--where=split!=dev")
    assert tally(study) == {"t": (2, 2)}


def test_several_files_of_cases_and_what_only_the_answers_hold(files):
    folder = files(
        t_csv="case,kind,text,answer | 1,other,One,a | 2,tone,Two,a | 3,scope,Three,b",
        labels_json='{"about": [{"x": 1}], '
        '"items": [{"id": 1, "expected": "a"}, {"id": 3, "expected": "b"}]}',
        texts_csv="case,kind,text | 1,scope,One",
    )
    flags = ["--cases=labels.json", "--cases=texts.csv", "--rows=items", "--rows=.", "--tag=kind"]
    study, _ = imported("table", "t.csv", folder, *flags, "--column=evidence=text")
    assert sorted((c.id, c.expected, c.evidence, c.tags["kind"]) for c in study.cases) == [
        ("1", "a", "One", "scope"),
        ("2", None, "Two", "tone"),
        ("3", "b", "Three", "scope"),
    ]


def test_other_text_under_an_id_of_the_cases_stops(files):
    folder = files(
        t_csv="id,evidence,answer | 1,Uno,a", l_csv="id,evidence,expected | 1,One,a | 2,Two,b"
    )
    assert "other evidence" in refused("table", "t.csv", folder, "--cases=l.csv")
    study, _ = imported("table", "t.csv", folder, "--cases=l.csv", "--ignore=evidence")
    assert study.cases[0].evidence == "One"


def test_a_long_text_joins_files_and_is_not_published(files):
    one, two = "Tide " * 300, "Ferry " * 300
    folder = files(t_csv=f"q,answer | {two},a | {one},a", l_csv=f"q,expected | {one},a | {two},b")
    study, _ = imported("table", "t.csv", folder, "--cases=l.csv", "--column=case=q")
    assert tally(study) == {"t": (1, 2)} and {len(case.id) for case in study.cases} == {12}


def test_a_file_for_each_case(files, tmp_path):
    for by, id_, said in [("owl", "x.1", "a"), ("owl", "x.2", "b"), ("fox", "x.1", "b")]:
        (tmp_path / "runs" / by).mkdir(parents=True, exist_ok=True)
        (tmp_path / f"runs/{by}/{id_}.json").write_text(json.dumps({"answer": said, "why": "So"}))
    folder = files(l_csv="case,expected | x.1,a | x.2,b")
    assert "--rows ." in refused("table", "runs", folder, "--cases=l.csv")
    flags = "--cases=l.csv", "--rows=.", *columns("case=@file", "evaluator=@folder")
    assert tally(imported("table", "runs", folder, *flags)[0]) == {"fox": (0, 1), "owl": (2, 2)}


@pytest.mark.parametrize("gap", [" ", "   ", "\t", ","])
def test_no_header(files, gap):
    rows = "q1 0 d1 1\nq1 0 d2 0\nq2 0 d1 1\n".replace(" ", gap)
    folder = files(owl_txt=rows, l_csv="q,doc,expected | q1,d1,1 | q1,d2,1 | q2,d1,0")
    assert "--no-header owl.txt" in refused("table", "owl.txt", folder)
    flags = columns("case=1", "case=3", "case=q", "case=doc", "answer=4")
    study, _ = imported("table", "owl.txt", folder, "--no-header=owl.txt", "--cases=l.csv", *flags)
    assert tally(study) == {"owl": (1, 3)}


def test_two_columns_of_one_name_are_told_apart(files):
    folder = files(t_csv="id,expected,answer,answer | 1,a,a,b | 2,b,b,b")
    assert "answer#2" in refused("table", "t.csv", folder)
    assert tally(imported("table", "t.csv", folder, "--column=answer=answer#2")[0]) == {"t": (1, 2)}


def test_a_list_of_probabilities_needs_a_known_order(files):
    folder = files(t_csv='id,expected,answer,probabilities | 1,b,b,"[0.9,0.1]" | 2,a,a,"[0.2,0.8]"')
    for wrong in ([], ["--option=a", "--option=b"]):
        assert "--option, in order" in refused("table", "t.csv", folder, *wrong)
    study, _ = imported("table", "t.csv", folder, "--option=b", "--option=a")
    assert study.answers[0].probabilities == {"a": 0.1, "b": 0.9}


def test_columns_for_each_question_are_no_labellers(files):
    folder = files(t_csv="id,pat_clear,pat_kind,clear_owl,kind_owl | 1,a,b,a,a | 2,b,a,b,b")
    said = refused("table", "t.csv", folder, *columns("expected=pat_*", "answer=*_owl"))
    assert "--column expected=pat_clear --column answer=clear_owl" in said


def test_paths_that_end_alike_never_merge(files, tmp_path):
    head = "id,expected,answer,model"
    folder = files(
        may_csv=f"{head} | 1,a,a,/runs/a/final | 2,b,b,/runs/a/final",
        june_csv=f"{head} | 3,a,a,/runs/b/final",
        both_csv=f"{head} | 1,a,a,/runs/a/final | 2,b,b,/runs/b/final",
    )
    assert len(imported("table", "both.csv", tmp_path / "two")[0].evaluators) == 2
    study, _ = imported("table", "both.csv", tmp_path / "one", "--evaluator=owl")
    assert "2 versions" in next(unpinned(study)).message
    imported("table", "may.csv", folder)
    assert "Added 0 cases" in imported("table", "may.csv", folder, "--add")[1]
    assert "--evaluator" in run("import", "table", "june.csv", folder, "--add").output


@pytest.mark.parametrize("seed", range(8))
def test_repeats_pool_unless_a_column_tells_sources_apart(seed):
    chance = random.Random(seed)
    rows = [
        {"id": n, "expected": "ab"[n % 2], "answer": (said := chance.choice("ab"))}
        | {"verdict": "right" if said == "ab"[n % 2] else "wrong", "secs": chance.random()}
        | {"request_id": f"r{n}x{k}", "reasoning": f"Well {chance.random()}", "seed": k}
        | {"at": f"2027-01-0{k + 1}", "words": chance.randrange(3, 90)}
        for n in range(12)
        for k in range(4)
    ]
    values = chance.choice([("terse", "chatty"), (0.0, 0.7), (1, 2), (True, False)])
    mixed = pd.DataFrame([row | {"setup": values[row["seed"] % 2]} for row in rows]).sample(
        frac=1, random_state=seed
    )
    assert len(sitegen.from_table(pd.DataFrame(rows), repeats=True).answers) == 48
    for told in ({"repeats": True}, {"columns": {"pass": "seed"}}):
        with pytest.raises(sitegen.SitegenError, match=r"differ in\n  'setup': [^\n]*\nIf"):
            sitegen.from_table(mixed, **told)
    assert len(sitegen.from_table(mixed, repeats=True, ignore="setup").answers) == 48


def test_a_saved_reply_may_differ_between_passes_but_a_prompt_may_not(files, tmp_path):
    def rows(form):
        said = [(n // 2, ("ripe", "sour")[n // 2], n) for n in range(4)]
        cells = (f"{id_},{a},{a},{form.format(a=a, n=n)}" for id_, a, n in said)
        return " | ".join(["id,expected,answer,text", *cells])

    folder = files(reply_csv=rows("It is {a}; take {n}"), prompt_csv=rows("Is {n} ripe or sour?"))
    assert "'text': 'Is 0" in refused("table", "prompt.csv", folder, "--repeats")
    assert tally(imported("table", "reply.csv", folder, "--repeats")[0]) == {"reply": (4, 4)}


def test_rows_may_be_nested_in_the_cases_alone(files):
    votes = [{"labeller": by, "expected": "a"} for by in ("pat", "kim")]
    cases = [{"case": 1, "votes": votes}, {"case": 2, "votes": []}]
    folder = files(t_csv="case,answer | 1,a | 2,b", l_json=json.dumps(cases))
    study, _ = imported("table", "t.csv", folder, "--cases=l.json", "--rows=votes")
    assert (labels(study), list(study.labellers)) == ({"1": "a", "2": None}, ["kim", "pat"])
