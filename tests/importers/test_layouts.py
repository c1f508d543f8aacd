"""The same eight cases, laid out as people lay them out. Owl is right on 6 and wren on 4."""

import gzip
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import sitegen
from sitegen.importers import plan
from sitegen.importers.assemble import assemble
from sitegen.importers.request import Request
from tests.importers.support import (
    answers,
    columns,
    everything_in,
    imported,
    labels,
    refused,
    tally,
    told,
)
from tests.support import run, write_jsonl
from tests.tables.support import workbook

GOLD = ["fresh", "mouldy"] * 4
OTHER = {"fresh": "mouldy", "mouldy": "fresh"}
SAID = {
    "owl": [OTHER[x] if n in (0, 5) else x for n, x in enumerate(GOLD)],
    "wren": [OTHER[x] if n in (1, 2, 3, 4) else x for n, x in enumerate(GOLD)],
}
RIGHT = {"owl": (6, 8), "wren": (4, 8)}
IDS = [f"c{n}" for n in range(8)]
WIDE = [{"gold": GOLD[n], "owl": SAID["owl"][n], "wren": SAID["wren"][n]} for n in range(8)]
BOTH = columns("expected=gold", "answer=owl", "answer=wren")


def long(name, **more):
    rows = zip(IDS, GOLD, SAID[name], strict=True)
    return [{"id": id_, "expected": gold, "answer": said, **more} for id_, gold, said in rows]


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


NESTED = [
    {
        "id": IDS[n],
        "expected": GOLD[n],
        "votes": [{"evaluator": k, "answer": v[n]} for k, v in SAID.items()],
    }
    for n in range(8)
]
STARRED = columns("expected=gold", "answer=said.*")
DOCUMENTS = {
    "rows": (WIDE, BOTH),
    "wrapped rows": ({"id": "run 7", "score": 0.6, "data": {"rows": WIDE}}, BOTH),
    "one of two lists": ({"train": [{"a": 1}], "test": WIDE}, [*BOTH, "--rows=test"]),
    "parallel lists": ({"gold": GOLD, **SAID, "classes": ["fresh", "mouldy"]}, BOTH),
    "nested parallel lists": ({"gold": GOLD, "said": SAID}, STARRED),
    "a list beside the rows": (
        {"gold": GOLD, "said": [{k: r[k] for k in SAID} for r in WIDE]},
        BOTH,
    ),
    "keyed by case": (dict(zip(IDS, WIDE, strict=True)), BOTH),
    "keyed by column": (json.loads(pd.DataFrame(WIDE).to_json()), BOTH),
    "split": (json.loads(pd.DataFrame(WIDE).to_json(orient="split")), BOTH),
    "a list for each evaluator": (
        {k: long(k) for k in SAID},
        ["--rows=*", "--column=evaluator=key"],
    ),
    "nested rows": (NESTED, ["--rows=votes"]),
    "nested rows, wrapped": ({"cases": NESTED}, ["--rows=cases.votes"]),
    "JSON text": (
        [{"gold": row["gold"], "said": json.dumps({k: row[k] for k in SAID})} for row in WIDE],
        STARRED,
    ),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_json_layouts(tmp_path, name):
    document, flags = DOCUMENTS[name]
    study, _ = imported("table", save(tmp_path / "t.json", document), tmp_path / "s", *flags)
    assert (tally(study), len(study.cases)) == (RIGHT, 8)


def test_a_folder_of_gzipped_files_and_workbooks(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/README.md").write_text("Two runs.")
    (tmp_path / "runs/owl.csv.gz").write_bytes(
        gzip.compress(pd.DataFrame(long("owl")).to_csv().encode())
    )
    cells = [
        ["Wren's run"],
        [],
        ["id", "expected", "answer"],
        *(list(r.values()) for r in long("wren")),
    ]
    workbook(tmp_path / "runs/wren.xlsx", {"Sheet1": cells})
    assert tally(imported("table", tmp_path / "runs", tmp_path / "s")[0]) == RIGHT


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    owl, wren = (save(tmp_path / name / "out.json", long(name, model="ash")) for name in SAID)
    assert run("import", "table", owl, wren, tmp_path / "s").exit_code == 0
    assert list(sitegen.load(tmp_path / "s").evaluators) == ["owl/out", "wren/out"]


def test_labels_and_evidence_in_a_second_file_with_another_id_and_order(tmp_path):
    cases = [
        {"ticket": i, "label": g, "text": f"Crate {i}"} for i, g in zip(IDS, GOLD, strict=True)
    ]
    gold = save(tmp_path / "gold.json", cases[::-1])
    source = save(
        tmp_path / "owl.json",
        [{"id": r["id"], "label": r["answer"], "diff": "+a"} for r in long("owl")],
    )
    flags = [
        "--cases",
        gold,
        *columns("expected=label", "answer=label", "evidence=text", "evidence=diff"),
    ]
    assert "the id:" in refused("table", source, tmp_path / "s", *flags)
    study, _ = imported("table", source, tmp_path / "s", *flags, "--column=case=ticket")
    assert tally(study) == {"owl": (6, 8)}
    assert study.cases[0].evidence == {"text": "Crate c7", "diff": "+a"}


def test_files_with_no_id_in_common_are_never_joined(tmp_path):
    gold = save(tmp_path / "gold.json", [{"id": n, "expected": x} for n, x in enumerate(GOLD)])
    source = save(tmp_path / "owl.json", long("owl"))
    assert "No answer is to a case" in refused("table", source, tmp_path / "s", "--cases", gold)


def test_with_no_id_the_evidence_identifies_a_case_in_any_order(tmp_path):
    for name, step in (("owl", 1), ("wren", -1)):
        rows = [{"evidence": f"Crate {row.pop('id')}", **row} for row in long(name)]
        write_jsonl(tmp_path / f"runs/{name}.jsonl", rows[::step])
    study, _ = imported("table", tmp_path / "runs", tmp_path / "s")
    assert (tally(study), len(study.cases)) == (RIGHT, 8)


def test_an_unnamed_id_and_a_nested_judge_both_stop(tmp_path):
    rows = [{"pair": row.pop("id"), **row, "by": [{"who": k}]} for k in SAID for row in long(k)]
    source, flags = save(tmp_path / "t.json", rows), columns("case=pair", "evaluator=by.0.who")
    assert "'by.0.who': 'owl', 'wren'" in refused(
        "table", source, tmp_path / "s", flags[0], "--repeats"
    )
    study, message = told("table", source, tmp_path / "s", *flags)
    assert "the id:" in message
    assert tally(study) == RIGHT


def test_other_evidence_shows_that_an_id_needs_a_second_column(tmp_path):
    rows = [
        row | {"id": n // 2, "side": "ab"[n % 2], "evidence": f"Crate {n}"}
        for n, row in enumerate(long("owl"))
    ]
    study, message = told(
        "table", save(tmp_path / "owl.json", rows), tmp_path / "s", *columns("case=id", "case=side")
    )
    assert "case '0' has another label" in message
    assert (tally(study), study.cases[1].id) == ({"owl": (6, 8)}, "0 / b")


def votes(who, **more):
    """Pat and Kim give the gold label. Lee gives the other to the first three cases."""
    return [
        {"case": id_, who: name, "label": OTHER[gold] if name == "lee" and n < 3 else gold}
        | {column: values[n] for column, values in more.items()}
        for name in ("lee", "pat", "kim")
        for n, (id_, gold) in enumerate(zip(IDS, GOLD, strict=True))
    ]


def assert_three_labellers_and_eight_answers(study):
    assert (tally(study), list(labels(study).values())) == ({"owl": (6, 8)}, GOLD)
    assert {by: len(given) for by, given in study.labellers.items()} == {
        "kim": 8,
        "lee": 8,
        "pat": 8,
    }
    assert [id_ for id_, review in study.reviews.items() if review.split] == IDS[:3]


def test_a_row_for_each_labellers_label_in_a_second_file(tmp_path):
    source = save(
        tmp_path / "owl.json", [{"id": r["id"], "answer": r["answer"]} for r in long("owl")]
    )
    gold = save(tmp_path / "gold.json", votes("rater"))
    flags = columns("expected=label", "labeller=rater")
    study, _ = imported("table", source, tmp_path / "s", "--cases", gold, *flags)
    assert_three_labellers_and_eight_answers(study)


def test_an_answer_beside_each_labellers_label_is_one_answer(tmp_path):
    rows = votes("rater", answer=SAID["owl"], evidence=[f"Crate {n}" for n in range(8)])
    flags = columns("expected=label", "labeller=rater")
    assert_three_labellers_and_eight_answers(
        told("table", save(tmp_path / "owl.json", rows), tmp_path / "s", *flags)[0]
    )
    rows[0]["answer"] = "fresh"
    said = refused("table", save(tmp_path / "owl.json", rows), tmp_path / "t", *flags)
    assert "has a different row for case 'c0'" in said


def test_other_labels_alone_never_lengthen_the_id(tmp_path):
    source = save(tmp_path / "owl.json", votes("who", answer=SAID["owl"]))
    message = refused("table", source, tmp_path / "s", "--column=expected=label")
    assert "--column labeller=NAME" in message and "3  'lee', 'pat', 'kim'" in message


@pytest.mark.parametrize("flags", [[], ["--column=labeller=rater"]])
def test_labellers_rows_are_never_cases_for_want_of_an_id(tmp_path, flags):
    rows = votes("rater", answer=SAID["owl"])
    rows = [{"item": row.pop("case"), "vote": n, **row} for n, row in enumerate(rows)]
    message = refused("table", save(tmp_path / "owl.json", rows), tmp_path / "s", *flags)
    assert "the id:" in message


def test_one_labeller_with_two_labels_stops(tmp_path):
    rows = votes("labeller", answer=SAID["owl"])
    source = save(tmp_path / "owl.json", [*rows, rows[0] | {"label": "fresh"}])
    assert "another label" in refused("table", source, tmp_path / "s", "--column=expected=label")


def joined(tmp_path, label_ids, answer_ids, action=imported):
    gold = [{"id": id_, "expected": GOLD[n]} for n, id_ in enumerate(label_ids)]
    said = [{"id": id_, "answer": SAID["owl"][n]} for n, id_ in enumerate(answer_ids)]
    for name, rows in (("gold", gold), ("owl", said)):
        pd.DataFrame(rows).to_csv(tmp_path / f"{name}.csv", index=False)
    return action("table", tmp_path / "owl.csv", tmp_path / "s", "--cases", tmp_path / "gold.csv")


@pytest.mark.parametrize("kinds", [(float, int), (int, float)])
def test_ids_that_pandas_wrote_as_floats_join(tmp_path, kinds):
    study, output = joined(tmp_path, *(map(kind, range(8)) for kind in kinds))
    assert (tally(study), list(labels(study))) == ({"owl": (6, 8)}, list("01234567"))
    assert "Read ids such as '0.0' as '0'." in output


def test_ids_stay_as_written_where_a_file_has_both_spellings(tmp_path):
    study, _ = joined(tmp_path, ["1", "1.0", "2.0"], ["1", "1.0", "2"])
    assert labels(study) == {"1": "fresh", "1.0": "mouldy", "2.0": "fresh", "2": None}


def test_an_id_that_only_holds_a_number_stays_as_written(tmp_path):
    assert "No answer is to a case" in joined(tmp_path, ["v1.0", "1.10"], ["v1", "1.1"], refused)


def test_a_wide_table_with_no_labels(tmp_path):
    rows = [
        {"owl_says": r["owl"], "owl_sure": 0.9, "wren_says": r["wren"], "paid": 2, "kind": "a"}
        for r in WIDE
    ]
    source = save(tmp_path / "t.json", rows)
    flags = [*columns("answer=*_says", "confidence=*_sure"), "--candidate=owl", "--by=kind"]
    assert "Say whose 'paid' is" in refused(
        "table", source, tmp_path / "s", *flags, "--column=cost_usd=paid"
    )
    study, _ = imported("table", source, tmp_path / "s", *flags, "--column=wren:cost_usd=paid")
    assert {(a.evaluator, a.confidence, a.cost_usd) for a in study.answers} == {
        ("owl", 0.9, None),
        ("wren", None, 2),
    }
    assert set(labels(study).values()) == {None} and study.cases[0].tags == {"kind": "a"}
    assert (study.settings.switch.incumbent, study.settings.switch.by) == ("wren", "kind")


def test_extract_takes_the_last_match_and_map_respells_both_sides(tmp_path):
    rows = [
        {"expected": "A=B", "answer": "Not [[A>B]] but [[Tie]]"},
        {"expected": "A>B", "answer": "Hm"},
    ]
    flags = [
        "--extract",
        r"\[\[(.+?)\]\]",
        "--map",
        "A=B=draw",
        "--map",
        "tie=draw",
        "--evaluator=owl",
    ]
    study, _ = imported("table", save(tmp_path / "t.json", rows), tmp_path / "s", *flags)
    assert answers(study) == {("owl", "1", 1): "draw", ("owl", "2", 1): None}
    assert (tally(study)["owl"], study.answers[1].raw) == ((1, 2), "Hm")


def test_outputs_that_are_often_wordy_stop(tmp_path):
    rows = [
        row | {"answer": f"It is {row['answer']}"} if n < 3 else row
        for n, row in enumerate(long("owl"))
    ]
    study, _ = told("table", save(tmp_path / "owl.json", rows), tmp_path / "s", r"--extract=\w+$")
    assert tally(study) == {"owl": (6, 8)}


@pytest.mark.parametrize("word", ["not fresh", "rotten"])
def test_a_common_word_for_an_option_that_is_never_given_stops(tmp_path, word):
    rows = [row | {"answer": row["answer"].replace("mouldy", word)} for row in long("owl")]
    source = save(tmp_path / "owl.json", rows)
    message = refused("table", source, tmp_path / "s")
    assert "--map FROM=TO" in message
    study, _ = imported("table", source, tmp_path / "s", f"--map={word}=mouldy")
    assert tally(study) == {"owl": (6, 8)}


def ratings(form):
    return [{"expected": 1 + n % 5, "answer": form.format(1 + n % 5)} for n in range(15)]


@pytest.mark.parametrize("form", ["{}.6", "I give it {} of 5"])
def test_other_numbers_are_not_read_as_ratings(tmp_path, form):
    message = refused("table", save(tmp_path / "owl.json", ratings(form)), tmp_path / "s")
    assert "score=NAME" in message


def test_the_reader_in_the_manual(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/architecture.md").read_text("utf-8")
    section = manual.partition("## Adding a reader")[2]
    verdicts, module, *_ = re.findall(r"```\w+\n(.*?)```", section, re.S)
    (tmp_path / "owl.txt").write_text(verdicts)
    exec(module, reader := {})
    study = assemble(reader["read"], Request([tmp_path], positive=["mouldy"])).study
    assert (tally(study), study.question.positive) == ({"owl": (2, 3)}, "mouldy")


@pytest.mark.parametrize("own_ids", [False, True])
def test_evaluators_share_cases_with_no_id_or_with_an_id_for_each_row(tmp_path, own_ids):
    rows = [{"pair": row.pop("id"), **row} for name in SAID for row in long(name, evaluator=name)]
    rows = [row | ({"id": n} if own_ids else {"pair": None}) for n, row in enumerate(rows)]
    flags = ["--column=case=pair"] * own_ids
    study, _ = (told if own_ids else imported)(
        "table", save(tmp_path / "t.json", rows), tmp_path / "s", *flags
    )
    assert (tally(study), len(study.cases)) == (RIGHT, 8)


@pytest.mark.parametrize("more", [{"pass": "first"}, {"probabilities": [0.5, 0.5]}, {"error": 1}])
def test_a_namesake_that_may_matter_stops_with_a_way_out(tmp_path, more):
    source = save(tmp_path / "owl.json", long("owl", model={"key": "hush"}, **more))
    study, message = told(
        "table", source, tmp_path / "s", "--column", way := f"{next(iter(more))}="
    )
    assert tally(study) == {"owl": (6, 8)} and f"--column {way}" in message
    assert "hush" not in everything_in(tmp_path / "s")


def test_several_label_columns_are_labellers(tmp_path):
    votes = [("a", "a", "b"), ("B", "b", "b"), ("a", "b", None), (None, None, "b")]
    rows = [{"answer": "a", **dict(zip(("pat", "kim", "lee"), v, strict=True))} for v in votes]
    flags = columns("expected=pat", "expected=kim", "expected=lee")
    study, _ = imported("table", save(tmp_path / "t.json", rows), tmp_path / "s", *flags)
    assert list(labels(study).values()) == ["a", "b", None, "b"]
    assert {by: len(given) for by, given in study.labellers.items()} == {
        "kim": 3,
        "lee": 3,
        "pat": 3,
    }
    assert (study.disputed, study.changed) == (["3"], [])


def test_na_is_a_class_or_no_label_as_told(tmp_path):
    source = save(
        tmp_path / "owl.json", [*long("owl"), {"id": "x", "expected": "NA", "answer": "fresh"}]
    )
    assert tally(told("table", source, tmp_path / "s", "--option=NA")[0]) == {"owl": (6, 9)}
    assert labels(imported("table", source, tmp_path / "t", "--map", "NA=")[0])["x"] is None


def test_a_column_that_only_shares_a_fields_name_is_left_out(tmp_path):
    rows = long("owl", confidence="high", risk=0.25, text="A firm, bright pear")
    rows = [row | {"text": f"{row['text']} in {row['id']}"} for row in rows]
    study, output = imported("table", save(tmp_path / "owl.json", rows), tmp_path / "s")
    assert tally(study) == {"owl": (6, 8)} and "bright" not in everything_in(tmp_path / "s")
    for said in ("Left out 'confidence'", "Not read: 'confidence', 'risk', 'text'."):
        assert said in output


def test_only_a_pass_column_makes_a_row_a_retry(tmp_path):
    rows = long("owl")
    rows.insert(1, rows[1] | {"answer": None, "error": "Too long"})
    study, _ = told("table", save(tmp_path / "owl.json", rows), tmp_path / "s", "--repeats")
    assert [(a.pass_, a.error) for a in study.answers if a.case == "c1"] == [
        (1, "Too long"),
        (2, None),
    ]
    source = save(tmp_path / "owl.json", [row | {"pass": 1} for row in rows])
    assert tally(imported("table", source, tmp_path / "t")[0]) == {"owl": (6, 8)}


def test_from_python_the_labels_may_be_a_second_frame():
    said = pd.DataFrame({"id": IDS, "answer": [f"So: {text[0]}" for text in SAID["owl"]]})
    gold, spellings = pd.DataFrame({"id": IDS, "expected": GOLD}), {"f": "fresh", "m": "mouldy"}
    with pytest.raises(sitegen.SitegenError, match="--map FROM=TO"):
        sitegen.from_table(said, cases=gold)
    study = sitegen.from_table(said, cases=gold, extract=": (.)", map=spellings, evaluator="owl")
    assert tally(study) == {"owl": (6, 8)}


def test_fields_that_the_site_draws_keep_their_names(tmp_path):
    chat = [{"role": "user", "content": "Ripe?"}]
    frame = pd.DataFrame(long("owl", Criterion="Is ripe", messages=json.dumps(chat)))
    one = sitegen.from_table(frame, columns={"evidence": "criterion"})
    assert one.cases[0].evidence == {"criterion": "Is ripe"}
    both = sitegen.from_table(frame, columns={"evidence": ["criterion", "messages"]})
    assert both.cases[0].evidence == {"criterion": "Is ripe", "messages": chat}


def test_the_import_ends_with_what_will_be_public_and_names_a_credential(tmp_path):
    rows = long("owl", note="Ask Pat", evidence="Firm", rationale="It shines")
    rows[1]["evidence"] = "Use ghp_" + "a1B2" * 9
    result = run(
        "import", "table", save(tmp_path / "t.json", rows), tmp_path / "s", "--instructions=Ripe?"
    )
    public = result.output.partition("will make public")[2]
    for said in ("'Firm'", "'Ask Pat'", "'Ripe?'", "rationales", "will not build yet", "case 'c1'"):
        assert said in public
    assert "id, such as 'c0'" in public
    assert "a1B2" not in result.output and "a1B2" in everything_in(tmp_path / "s")


def test_too_many_cases_are_refused_before_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "MAX_CASES", 10)
    write_jsonl(source := tmp_path / "t.jsonl", long("owl") * 3)
    imported("table", source, tmp_path / "s", "--repeats")
    write_jsonl(source, [{"id": n, "answer": "a"} for n in range(100)])
    assert "t.jsonl:11: this has more than 10 cases" in refused("table", source, tmp_path / "t")
