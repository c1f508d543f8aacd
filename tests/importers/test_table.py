import inspect
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from sitegen.errors import SitegenError
from sitegen.importers.table import from_table
from tests.importers.support import answers, imported, labels, refused
from tests.support import run, write_jsonl


@pytest.fixture
def table(tmp_path):
    def table(text, *flags, action=imported):
        (source := tmp_path / "ripe_fruit.csv").write_text(text.replace(" | ", "\n"))
        return action("table", source, tmp_path / "s", *flags)

    return table


def test_our_own_column_names_need_no_flag(table):
    study, output = table(
        "Case,Expected,Answer,Model,wall_s,tag_farm,p_value | 007,Fresh,fresh ,owl,1.5,north,0.3"
        " | 007,,MOULDY,owl,,,0.1 | 7,Mouldy,dunno,owl,2,south,0.2",
        "--repeats",
    )
    assert study.settings.title == "Ripe fruit"
    assert labels(study) == {"007": "Fresh", "7": "Mouldy"}
    assert [(a.case, a.pass_, a.answer, a.raw, a.wall_ms) for a in study.answers] == [
        ("007", 1, "Fresh", None, 1500),
        ("7", 1, None, "dunno", 2000),
        ("007", 2, "Mouldy", None, None),
    ]
    assert study.cases[0].tags == {"farm": "north"}
    for said in ("numbered in file order", "'dunno'", "--positive"):
        assert said in output


def test_dotted_names_and_several_columns(tmp_path):
    rows = [
        {"n": n, "gold": gold, "q": "Ripe?", "crate": [n], "farm": "north", "out": [{"says": "a"}]}
        for n, gold in enumerate("ab")
    ]
    write_jsonl(source := tmp_path / "t.jsonl", rows)
    pairs = ("id=n", "expected=gold", "answer=out.0.says", "evidence=q", "evidence=crate")
    flags = [word for pair in pairs for word in ("--column", pair)]
    study, _ = imported("table", source, tmp_path / "s", *flags, "--tag", "farm")
    assert answers(study) == {("t", "0", 1): "a", ("t", "1", 1): "a"}
    assert study.cases[1].evidence == {"q": "Ripe?", "crate": [1]}
    assert study.cases[1].tags == {"farm": "north"}


def test_a_column_for_each_evaluator(table):
    flags = ("--column", "answer=owl", "--column", "answer=wren")
    study, output = table("id,expected,owl,wren | 1,a,a,b | 2,b,b,", *flags)
    assert [a.answer for a in study.answers_of["wren"]] == ["b"]
    assert "1 answer, as missing and not wrong. 'wren' is blank" in output


def test_roles_group_options_and_admit_an_answer_that_is_never_a_label(table):
    flags = ["--positive", "MOULDY", "--positive", "bruised", "--negative", "fresh"]
    text = "case,expected,answer | 1,mouldy,unsure | 2,bruised,fresh | 3,fresh,fresh"
    question = table(text, *flags, "--abstain", "unsure")[0].question
    assert question.outcome_of == {
        "bruised": "mouldy or bruised",
        "fresh": "fresh",
        "mouldy": "mouldy or bruised",
        "unsure": "unsure",
    }
    assert (question.positive, question.abstain) == ("mouldy or bruised", "unsure")


@pytest.mark.parametrize("figure", ["", "0.5", "50%", "1/2"])
def test_a_totals_row_is_no_case(table, figure):
    study, output = table(f"case,expected,answer,cost_usd | 1,a,a,1 | 2,b,a,2 | Total,,{figure},3")
    assert list(labels(study)) == ["1", "2"] and "'Total'" in output


def test_paths_and_requests_stay_out_and_other_names_stay_whole(table):
    study, _ = table(
        "case,expected,answer,error,model | 1,a,unknown,,/home/me/owl.gguf"
        ' | 2,b,,"Refused\nRequest: temperature=0",/home/me/owl.gguf | 2,b,b,,zoo/wren / small'
    )
    assert list(study.evaluators) == ["owl.gguf", "zoo/wren / small"]
    assert [(a.model, a.raw, a.error) for a in study.answers_of["owl.gguf"]] == [
        ("owl.gguf", "unknown", "The output matched no option."),
        ("owl.gguf", None, "Refused"),
    ]


def test_none_is_a_class_and_nan_is_no_label(table):
    study, _ = table("case,expected,answer | 1,none,None | 2,some,none | 3,NaN,some")
    assert labels(study) == {"1": "none", "2": "some", "3": None}


def test_a_noul_with_labels_spelt_many_ways(table):
    study, _ = table("case;expected;probability | 1;TRUE;0,9 | 2;yes;50% | 3;0;0,25 | 4;true;0")
    assert (study.question.type, study.question.names) == ("noul", ["true", "0"])
    assert [case.expected for case in study.cases] == ["true", "true", "0", "true"]
    assert [a.answer for a in study.answers] == ["true", "true", "0", "0"]


def test_a_noul_needs_to_know_which_side_is_yes(table):
    text = "case,expected,probability | 1,fresh,0.1 | 2,mouldy,0.8"
    assert "--option" in table(text, action=refused)
    assert [a.answer for a in table(text, "--option", "mouldy")[0].answers] == ["fresh", "mouldy"]


def graded(column, answers=("", "")):
    """The first case passes with a low number, and the second fails with a high one."""
    text = f"case,expected,answer,{column} | 1,Pass,{answers[0]},0.1 | 2,Fail,{answers[1]},0.8"
    return text, "--column", f"probability={column}"


@pytest.mark.parametrize("column", ["P(fail)", "P(pass)", "risk"])
@pytest.mark.parametrize("saved", [("", ""), ("pass", "FAIL")])
def test_only_a_flag_settles_a_probabilitys_option(table, column, saved):
    message = table(*graded(column, saved), "--positive", "Pass", action=refused)
    study, _ = table(*graded(column, saved), "--option", "Fail")
    assert ("fit only" in message) == any(saved)
    assert "--option Fail" in message and study.question.names == ["Fail", "Pass"]
    assert [(a.answer, a.probability) for a in study.answers] == [("Pass", 0.1), ("Fail", 0.8)]


def test_a_probability_that_contradicts_the_answers_stops(table):
    said = table(*graded("risk", ("Pass", "Fail")), "--option", "Pass", action=refused)
    assert "contradicts the answers" in said and "fit only --option Fail." in said


def test_the_probability_of_whichever_answer_was_given_is_a_confidence(table):
    rows = [f"{n},{a},{a},{0.6 + n % 4 / 10}" for n, a in enumerate(["yes"] * 7 + ["no"] * 3)]
    text = " | ".join(["case,expected,answer,probability", *rows])
    way = "--column confidence=probability --column probability="
    assert way in table(text, action=refused)
    study, _ = table(text, *way.split())
    assert study.question.type == "choice"
    assert (study.answers[0].confidence, study.answers[0].probability) == (0.6, None)


def test_another_threshold_is_no_contradiction(table):
    text = "case,expected,answer,probability | 1,yes,yes,.95 | 2,no,no,.7 | 3,no,no,.8"
    assert [a.answer for a in table(text)[0].answers] == ["yes", "no", "no"]


def test_one_options_probability_gets_one_message_that_works(table):
    text = "case,expected,answer,P(a) | 1,a,a,.7 | 2,b,b,.1"
    said = table(text, "--column=p_a=P(a)", action=refused)
    study, _ = table(text, "--column=probability=P(a)", "--option=a")
    assert "--column 'probability=P(a)' --option a" in said and [
        a.probability for a in study.answers
    ] == [0.7, 0.1]


def repeated(header, *cells):
    rows = (f"{n // 2},{'ab'[n // 2]},a,{cell}" for n, cell in enumerate(cells))
    return " | ".join([f"case,expected,answer,{header}", *rows])


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        (repeated("Grader", "owl", "wren", "wren", "owl"), "evaluator=Grader"),
        (repeated("Who,pass", "owl,1", "wren,1", "owl,1", "wren,1"), "evaluator=Who"),
        (repeated("heat", 0, 0.7, 0, 0.7), "evaluator=heat"),
    ],
)
def test_an_unused_column_that_tells_repeats_apart_stops(table, text, flag):
    assert f"'{flag.partition('=')[2]}'" in table(text, "--repeats", action=refused)
    assert len(table(text, "--column", flag)[0].answers) == 4


@pytest.mark.parametrize(
    "text",
    [
        repeated("row", 1, 2, 3, 4),
        repeated("latency", 1.5, 2.5, 1.25, 2),
        repeated("when", *["2020-01-01 09:00", "2020-01-02 09:00"] * 2),
        repeated("why", "ripe", "soft", "soft", "soft"),
        repeated("evaluator,Run", *["owl,1", "owl,2"] * 2),
    ],
)
def test_other_repeats_are_numbered_in_file_order(table, text):
    assert "--repeats" in table(text, action=refused)
    study, output = table(text, "--repeats")
    assert [a.pass_ for a in study.answers] == [1, 1, 2, 2] and "in file order" in output


def test_ratings_hint_at_a_score_and_take_a_question(table):
    text = "case,expected,answer | 1,1,2 | 2,2,2 | 3,5,5"
    study, output = table(text, "--instructions", "How ripe?")
    assert (study.question.type, study.question.instructions) == ("choice", "How ripe?")
    assert "--type score" in output


def test_the_manual_lists_every_keyword():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    flags = (Path(__file__).parents[2] / "docs/importing.md").read_text()
    for keyword in list(inspect.signature(from_table).parameters)[1:]:
        assert f"`{keyword}" in manual or f"`--{keyword.replace('_', '-')}" in flags


def test_another_tools_score_does_not_change_the_type(table):
    study, output = table("case,expected,answer,score | 1,a,a,-1 | 2,b,b,1")
    assert (study.question.type, study.answers[0].score) == ("choice", None)
    assert "Left out score" in output


def test_scores_on_named_levels_stop_unless_they_show_where_they_start(table):
    text = "case,expected,score | 1,poor,1 | 2,good,2"
    assert "--scores-from" in table(text, *NAMED, action=refused)
    study, _ = table(text + " | 3,good,2.9", *NAMED)
    assert [a.answer for a in study.answers] == ["poor", "fair", "good"]


def test_a_score_on_the_labels_scale(table):
    study, _ = table("case,expected,score | 1,1,1.2 | 2,4.0,2.6 | 3,2,2")
    assert study.question.names == ["1", "2", "3", "4"]
    assert [(a.answer, a.score) for a in study.answers] == [("1", 1.2), ("3", 2.6), ("2", 2)]
    assert study.question.scores_from == 1


def test_named_levels_need_their_order(table):
    text = "case,expected,answer | 1,poor,good | 2,good,good"
    assert "lowest first" in table(text, "--type", "score", action=refused)
    flags = [word for level in ("poor", "fair", "good") for word in ("--option", level)]
    assert table(text, "--type", "score", *flags)[0].question.names == ["poor", "fair", "good"]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("id,gold,pred | 1,a,a", [], "the answer: --column answer=NAME"),
        ("id,gold,answer | 1,a,a", ["--column", "expected=gild"], "Did you mean 'gold'?"),
        ("id,expected,answer | 1,a,a", ["--column", "answr=x"], "Did you mean 'answer'?"),
        ("id,expected,answer | 1,a,a | 1,b,a", [], "ripe_fruit.csv:3: case '1' has another label"),
        ("id,expected,answer,pass | 1,a,a,1 | 1,a,b,1 | 2,b,b,1", [], "has a different row"),
        ("id,expected,answer | 1,a,a | 2,b,b", ["--positive", "c"], "none of the options"),
        ("id,expected,answer | 1,a,a | 2,b,b", ["--candidate", "owl"], "Use one of 'ripe_fruit'"),
        ("id;expected;answer;wall_ms | 1;a;a;1.234 | 2;b;b;2", [], "decimal mark or a thousands"),
        ("id,expected,answer,model | 1,a,a,owl | 1,a,b,Owl", [], "both answered case '1'"),
        ("id,expected,answer", [], "no rows"),
        ("id,expected,answer,probability | 1,a,a,.9 | 2,b,b,.8 | 3,c,c,.7", [], "would be dropped"),
        (
            "id,expected,answer,p_a,p_b | 1,a,,.9,.1 | 2,b,,.2,.8",
            [],
            "probabilities and no answers",
        ),
        ("id,expected,answer | 1,a,a | 2,b,b", ["--extract", "("], "no regular expression"),
        ("id,answer | 1,a | 2,b", [], "No case has a label"),
        (
            "Ticket #,Human verdict,Grader,Grade | 1,a,owl,a",
            [],
            "the label: --column expected=NAME",
        ),
        ("id,expected,Human verdict | 1,a,a", [], "--column answer=NAME"),
        (
            "id,gold | 1,a",
            ["--column=expected=gold", "--column=answer=Gold"],
            "both the label and the answer",
        ),
        (
            "id,gold | 1,1",
            ["--column=expected=gold", "--column=score=gold"],
            "both the label and the answer",
        ),
        ("N #,expected,answer | 1,a,a", ["--column=N #=case"], "FIELD=NAME, 'N #' is not a field"),
        ("id,expected,Expected,answer | 1,a,b,a", [], "are both expected"),
        ("id,expected,p_x | 1,1,.9 | 2,0,.2", [], "probability=NAME"),
        ("id,expected,answer | 1,yes,yes", [], "fewer than two options"),
        ("id,expected,answer,model" + "".join(f" | 1,a,b,m{n}" for n in range(51)), [], "50"),
        ("id,expected,answer,p_a | 1,a,a,.7 | 2,b,b,.1 | 3,c,c,.1", [], "probabilities sum to 0.7"),
        ("id,expected,answer" + "".join(f" | {n},x{n},x{n}" for n in range(9)), [], "free-form"),
        (
            "id,expected,answer,gold,text | 1,a,a,a,x | 2,b,b,b,y",
            ["--column", "evidence=gold", "--column", "evidence=text"],
            "holds the expected label",
        ),
    ],
)
def test_refusals_name_the_cause(table, text, flags, message):
    assert message in table(text, *flags, action=refused)


def test_a_column_flag_needs_an_equals_sign(tmp_path):
    (tmp_path / "t.csv").touch()
    assert (
        run("import", "table", tmp_path / "t.csv", tmp_path / "s", "--column", "x").exit_code == 2
    )


@pytest.mark.parametrize("make", [pa.table, pd.DataFrame])
def test_from_a_table_in_memory(make):
    data = make({"n": [1, 2], "expected": [True, False], "p": [0.7, float("nan")]})
    study = from_table(data, columns={"case": "n", "probability": "p"}, positive=True)
    asked = from_table(data, columns={"case": "n", "probability": "p"}, instructions="Ripe?")
    assert asked.question.instructions == "Ripe?"
    assert (study.question.type, study.question.positive) == ("noul", "true")
    assert answers(study) == {("results", "1", 1): "true", ("results", "2", 1): None}
    with pytest.raises(SitegenError, match="not a table"):
        from_table(7)


NAMED = ["--type=score", "--option=poor", "--option=fair", "--option=good"]
RATINGS = "case,expected,score | a,1,1.1 | b,5,4 | c,1,"


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("id,expected,answer | a,poor,1", NAMED, ":2: answer is '1', which is 'fair' counting"),
        ("id,expected,answer | a,ace,poor", NAMED, "add the option with --option"),
        ("id,expected,answer | a,1,1 | b,2,2", ["--type=score", "--option=1"], "2 to 10"),
        (RATINGS + "0.9", [], ":4: score is 0.9, below the lowest level"),
        (RATINGS + "5.5", [], ":4: score is 5.5, above the top level"),
        ("id,expected,probability | a,no,.9 | b,yes,.1", ["--option=no"], "Subtract each from 1"),
        ("id,expected,answer,pass | 1,a,a,1 | 2,b,a,0", [], "which answers were right"),
        ("id,expected,answer,pass | 1,a,a,True | 2,b,b,True", [], "which answers were right"),
        ("id,expected,answer,model | 1,a,a,o | 1,a,a,w | 2,b,b,", [], ":4: this row names no"),
        (
            'id,expected,answer,evidence | 1,a,a,{"label":"a"} | 2,b,b,{"label":"b"}',
            [],
            "ripe_fruit.csv:2: evidence field 'label'",
        ),
    ],
)
def test_a_doubtful_reading_stops_and_cites_only_what_exists(table, text, flags, message):
    said = table(text, *flags, action=refused)
    assert message in said and "study.toml" not in said and "cases.jsonl" not in said


def test_answers_can_show_that_scores_count_from_zero(table):
    text = "case,expected,answer,score | a,1,2,1.1 | b,5,3,2 | c,2,5,3.9"
    study, output = table(text, "--type=score")
    assert [a.score for a in study.answers] == [1.1, 2, 3.9]
    assert "counting from 0 for '1'" in output


def test_a_row_with_no_model_goes_to_the_only_one(table):
    study, _ = table("case,expected,answer,model,error | 1,a,a,owl, | 2,b,,,timeout")
    assert answers(study, "error") == {("owl", "1", 1): None, ("owl", "2", 1): "timeout"}


def test_output_loses_keys_and_tracebacks(table):
    trace = (
        'Ripe.\nTraceback (most recent call last):\n  File ""/home/pat/g.py""\nOSError: /home/pat/b'
    )
    study, output = table(
        f'case,expected,answer,rationale | 1,a,a,"{trace}" | 2,b,bad sk-madeup1234567890,See /a/b'
    )
    assert [(a.raw, a.rationale) for a in study.answers] == [
        (None, "Ripe.\nOSError: [path]"),
        ("bad [key]", "See /a/b"),
    ]
    assert "madeup" not in output


@pytest.mark.parametrize("index", [pd.RangeIndex(1, 3), pd.Index(["1", "2"])])
def test_a_frames_named_index_is_a_column(index):
    frame = pd.DataFrame({"expected": ["a", "b"], "answer": ["a", "a"]}, index.rename("case"))
    assert labels(from_table(frame)) == {"1": "a", "2": "b"}


def test_a_heading_does_not_choose_an_options_spelling(table):
    rows = "a,fail,FAIL,0.9 | b,FAIL,FAIL,0.8 | c,FAIL,FAIL,0.7 | d,PASS,PASS,0.1"
    assert "--option FAIL" in table(f"case,expected,answer,p_fail | {rows}", action=refused)
