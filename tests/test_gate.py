"""`sitegen gate`: each rule, its exit code and its words."""

import json
import re

import pytest

import sitegen
from sitegen import api
from tests.scoring.support import answers, corpus
from tests.simulations.gate import CHANGES, share_stopped
from tests.support import QUESTION, make_study, run, write_jsonl

HUNDRED = "f" * 100


def missing(count, of=100):
    return "u" * count + "f" * (of - count)


def question_for(labels):
    """Where no case is spoilt, or could be, the study names nothing to catch."""
    roles = () if {"m", "?"} & set(labels) else ("positive", "negative")
    return {key: value for key, value in QUESTION.items() if key not in roles}


@pytest.fixture
def gate(tmp_path):
    """Takes the labels and each side's passes as letters. Gives the exit code and the words."""

    def gate(labels, old, new, *options, freeze=True, **settings):
        results = {"old": answers(*old.split()), "new": answers(*new.split())}
        results["bystander"] = answers("-" * len(labels), model="orchard-latest")
        settings.setdefault("question", question_for(labels))
        make_study(tmp_path, corpus(labels), results, **settings)
        if freeze:
            api.freeze(tmp_path)
        result = run("gate", tmp_path, "--candidate", "new", "--baseline", "old", *options)
        text = result.output if "--markdown" in options else " ".join(result.output.split())
        return result.exit_code, text

    return gate


def test_no_change_passes(gate):
    code, text = gate("mfu", "mfu", "mfu mfu")
    assert code == 0
    assert text.startswith("Gate passed: new against old") and "0 cases changed" in text


def test_a_clear_gain_passes(gate):
    code, text = gate(HUNDRED, missing(30), HUNDRED)
    assert code == 0 and "from 70.0% to 100" in text and "Fail" not in text


def five(letters):
    return " ".join([letters] * 5)


@pytest.mark.parametrize(
    ("fall", "options", "code"),
    [(2, [], 0), (3, [], 1), (3, ["--max-drop", 3], 0), (1, ["--max-drop", 0], 1)],
)
def test_a_steady_fall_fails_beyond_the_limit(gate, fall, options, code):
    exit_code, text = gate(HUNDRED, five(HUNDRED), five(missing(fall)), *options)
    assert (exit_code, "Fail Accuracy 100" in text) == (code, bool(code))


def gate_with_fallback(tmp_path, sure_of_mistakes, edit=lambda results: None, **switch):
    """Both versions get the last 30 of 330 cases wrong. The old one is unsure of just those."""
    letters = "f" * 300 + "m" * 30
    results = {"slow": answers(*["f" * 330] * 5, model_ms=100)}
    for id_, sure in (("old", 0), ("new", sure_of_mistakes)):
        results[id_] = answers(*[letters] * 5, model_ms=10)
        for row in results[id_]:
            p = 0.9 if int(row["case"][1:]) < 300 + sure else 0.6
            row["probabilities"] = {row["answer"]: p, "unclear": round(1 - p, 1)}
    edit(results)
    switch = {"candidate": "old", "incumbent": "slow"} | switch
    question = {"options": QUESTION["options"]}
    make_study(tmp_path, corpus("f" * 330), results, question=question, switch=switch)
    api.freeze(tmp_path)
    result = run("gate", tmp_path, "--candidate", "new", "--baseline", "old")
    return result.exit_code, " ".join(result.output.split())


@pytest.mark.parametrize(
    "switch", [{}, {"candidate": "new"}, {"threshold": 0.8, "min_speedup": 99}]
)
def test_the_same_answers_fail_if_the_wrong_ones_are_now_kept(tmp_path, switch):
    code, text = gate_with_fallback(tmp_path, 15, **switch)
    assert code == 1 and "0 cases changed" in text
    assert (
        "Fail Accuracy, with the fallback 330 no clear fall over 2 points from 100% to 95.5%"
        in text
    )
    assert "The share of answers left to slow went from 9.1% to 4.5%." in text


def test_a_version_that_is_as_unsure_passes_with_the_fallback(tmp_path):
    code, text = gate_with_fallback(tmp_path, 0)
    assert code == 0 and "Pass Accuracy, with the fallback" in text


def test_with_no_threshold_to_hold_it_to_the_gate_cannot_tell(tmp_path):
    code, text = gate_with_fallback(tmp_path, 15, min_speedup=99)
    assert code == 1 and "Unknown Answers in use" in text and "State your threshold" in text


def test_a_baseline_that_awaits_more_labels_still_has_its_threshold(tmp_path):
    code, text = gate_with_fallback(tmp_path, 15, target_accuracy=0.999)
    assert code == 1 and "Fail Accuracy, with the fallback" in text


def test_an_incumbent_that_lacks_the_unsure_cases_hides_no_fall(tmp_path):
    def forget(results):
        results["slow"] = [row for row in results["slow"] if int(row["case"][1:]) < 300]

    code, text = gate_with_fallback(tmp_path, 15, forget, threshold=0.8)
    assert code == 1 and "100% to 95.5%" in text and "from 9.1% to 4.5%" in text


@pytest.mark.parametrize(("threshold", "code"), [(None, 1), (50, 1), (80, 0)])
def test_a_version_on_another_scale_needs_its_own_threshold(tmp_path, threshold, code):
    def rescale(results):
        for row in results["new"]:
            row["confidence"] = 100 * row.pop("probabilities")[row["answer"]]

    stated = {"threshold": threshold} if threshold else {}
    assert gate_with_fallback(tmp_path, 0, rescale, candidate="new", **stated)[0] == code


def test_a_threshold_in_per_cent_is_refused(tmp_path):
    code, text = gate_with_fallback(tmp_path, 15, threshold=80)
    assert code == 1 and "[switch] threshold is 80" in text


def test_a_version_that_hands_on_so_much_that_the_switch_no_longer_pays_fails(tmp_path):
    code, text = gate_with_fallback(tmp_path, -300)
    assert code == 1 and "Fail Speed 330 1.5× or more 0.91×, from 5.24×" in text


def test_a_fall_that_unsteady_cases_explain_passes(gate):
    def passes(right):
        return " ".join(["f" * 20] * right + [missing(4, 20)] * (5 - right))

    code, text = gate("f" * 20, passes(3), passes(2))
    assert code == 0 and "92.0% to 88.0% (p =" in text


def test_one_pass_cannot_tell_and_names_the_cases(gate):
    code, text = gate(HUNDRED, HUNDRED, missing(3))
    assert code == 1 and text.startswith("Gate cannot tell") and "Fail" not in text
    assert "five answers to 'c0', 'c1' and 'c2'." in text
    assert gate(HUNDRED, HUNDRED, missing(10))[1].startswith("Gate failed")


def test_a_fall_in_one_kind_fails(tmp_path):
    cases = [
        c | {"tags": {"farm": "north" if n < 20 else "south"}}
        for n, c in enumerate(corpus("f" * 200))
    ]
    results = {"old": answers(*["f" * 200] * 5), "new": answers(*[missing(2, 200)] * 5)}
    api.freeze(make_study(tmp_path, cases, results))
    result = run("gate", tmp_path, "--candidate", "new", "--baseline", "old")
    assert result.exit_code == 1
    assert "Fail Accuracy where farm is “north” 20" in " ".join(result.output.split())


def test_a_rare_label_is_guarded_when_no_outcome_is_named(gate):
    labels, question = "mm" + "f" * 198, {"options": QUESTION["options"]}
    code, text = gate(labels, five(labels), five("f" * 200), question=question)
    assert code == 1 and "Fail Accuracy on “Mouldy” cases 2 " in text


def test_a_rare_label_is_guarded_when_the_other_is_named_as_positive(gate):
    labels = "ff" + "m" * 198
    code, text = gate(labels, five(labels), five("m" * 200))
    assert code == 1 and "Fail Accuracy on “Fresh” cases 2 " in text


@pytest.mark.parametrize("miss", "fu-")
def test_a_lost_positive_fails_however_it_is_missed(gate, miss):
    labels = "m" + HUNDRED
    code, text = gate(labels, five(labels), five(miss + HUNDRED))
    assert code == 1 and "“Spoilt” cases lost outright: See 'c0'." in text
    code, text = gate(labels, labels, miss + HUNDRED)
    assert code == 1 and text.startswith("Gate cannot tell")


def test_positives_that_are_each_caught_a_little_less_fail(gate):
    labels = "m" * 10 + "f" * 990
    code, text = gate(labels, five(labels), " ".join([labels] * 4 + ["f" * 1000]))
    assert code == 1 and "Fail “Spoilt” cases caught 10 no clear fall from 100% to 80.0%" in text


def test_the_candidate_must_answer_every_labelled_case(gate):
    code, text = gate("fff?", "ffff", "ff..")
    assert code == 1 and "Unknown Cases where new lacks answers" in text and "'c2'" in text


def test_cases_that_the_baseline_lacks_hide_no_fall(gate):
    old = five("." * 10 + "f" * 90)
    code, text = gate(HUNDRED, old, five(missing(10)))
    assert code == 1 and text.startswith("Gate cannot tell") and "'c9'" in text
    assert gate(HUNDRED, old, five(HUNDRED))[0] == 0


def test_an_outage_of_the_baseline_hides_no_fall(gate):
    old = " ".join([HUNDRED] * 4 + ["-" * 100])
    code, text = gate(HUNDRED, old, five(missing(10)))
    assert code == 1 and "100% to 90.0% (p < 0.001)" in text
    assert gate(HUNDRED, old, five(HUNDRED))[0] == 0


def test_passes_that_the_baseline_lacks_are_not_its_mistakes(gate):
    code, text = gate(HUNDRED, f"{HUNDRED} {'f' * 55}", f"{missing(10)} {missing(10)}")
    assert code == 1 and "from 100% to 90.0%" in text


def test_errors_are_a_fall_and_one_changed_unlabelled_case_is_not(gate):
    assert gate("ffff", "ffff", "fff-")[0] == 1
    code, text = gate("mff?", "mffm", "mfff", "--min-accuracy", 100)
    assert code == 0 and "1 case changed" in text and "no label" in text


@pytest.mark.parametrize("name", CHANGES)
def test_simulated_versions(name):
    stopped = share_stopped(CHANGES[name], 5, 12)
    assert stopped <= 0.2 if name.startswith("Unchanged") else stopped == 1


@pytest.mark.parametrize(("floor", "code"), [("90", 0), ("0.9", 0), ("90.5%", 1), ("0.91", 1)])
def test_the_floor(gate, floor, code):
    exit_code, text = gate(HUNDRED, missing(10), missing(10), "--min-accuracy", floor)
    assert (exit_code, "Fail Accuracy, against the floor" in text) == (code, bool(code))


@pytest.mark.parametrize(
    ("label", "old", "new", "code"),
    [
        ("m", "u u u u u", "f f f f f", 1),
        ("m", "- - - - -", "f f f f f", 1),
        ("m", "u u u u u", "u u u u f", 0),
        ("m", "f f f f f", "u u u u u", 0),
        ("u", "m m m m m", "f f f f f", 0),
    ],
)
def test_a_newly_cleared_positive_fails_with_accuracy_unchanged(gate, label, old, new, code):
    exit_code, text = gate(label, old, new)
    assert (exit_code, "Fail “Spoilt” cases lost outright" in text) == (code, bool(code))


@pytest.mark.parametrize(("old", "new", "code"), [("u", "f", 1), ("f", "u", 0), ("u", "-", 0)])
def test_any_other_decision_clears_when_no_negative_is_named(gate, old, new, code):
    question = {key: value for key, value in QUESTION.items() if key != "negative"}
    assert gate("m", old, new, question=question)[0] == code


@pytest.mark.parametrize("id_", ["new", "old"])
def test_an_unpinned_side_fails(gate, id_):
    code, text = gate("mf", "mf", "mf", evaluators=[{"id": id_, "model": "orchard-latest"}])
    assert code == 1 and f"not pinned: {id_} uses the alias orchard-latest" in text


def test_markdown_lists_the_changed_cases_worst_first(gate):
    code, text = gate("fffm", *map(five, ("uffu", "ffuf")), "--markdown")
    assert code == 1 and text.startswith("### Gate failed: new against old\n")
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| c")]
    assert [row[0] for row in rows] == ["c3", "c2", "c0"]
    assert [cell.split()[0] for cell in rows[0][1:]] == [
        "Mouldy",
        "Unclear",
        "Fresh",
    ]
    assert "| Result | Check | Cases | Needs | Found |" in text


def test_the_largest_changes_come_first_even_if_they_are_for_the_better(gate):
    old, new = five("f" * 60 + "u"), " ".join(["f" * 61] * 4 + ["u" * 60 + "f"])
    assert json.loads(gate("f" * 61, old, new, "--json")[1])["changed"][0] == "c60"


def test_python_gets_what_json_prints(gate, tmp_path):
    code, text = gate("mf", five("mf"), five("ff"), "--json")
    found = sitegen.gate(tmp_path, "new", "old")
    assert (code, found, found["passed"]) == (1, json.loads(text), False)
    assert [c["ids"] for c in found["checks"] if c["name"] == "lost positives"] == [["c0"]]


def test_a_version_that_stops_flagging_unlabelled_cases_waits_for_their_labels(gate, tmp_path):
    labels, old, new = "mf" * 10 + "?" * 60, "mf" * 40, "mf" * 10 + "f" * 60
    assert gate(labels, old, new)[0] == 1
    check = sitegen.gate(tmp_path, "new", "old")["checks"][0]
    assert (check["name"], check["result"], len(check["ids"])) == ("unlabelled", "unknown", 20)
    give_labels(tmp_path, check["ids"], "fresh")
    code, text = gate(labels, old, new)
    assert code == 0 and "of 20 cases that lost that answer, 0 should have kept it" in text


def test_a_version_that_stops_abstaining_on_unlabelled_cases_waits_for_their_labels(gate, tmp_path):
    known = "mf" * 10
    assert gate(known + "?" * 400, known + "u" * 20 + "f" * 380, known + "f" * 400)[0] == 1
    check = sitegen.gate(tmp_path, "new", "old")["checks"][0]
    assert (check["name"], check["value"], len(check["ids"])) == ("unlabelled", "unclear", 20)
    give_labels(tmp_path, check["ids"], "unclear")
    assert sitegen.gate(tmp_path, "new", "old")["result"] == "fail"


def test_abstentions_that_only_move_to_other_unlabelled_cases_stop_nothing(gate):
    known, some, others = "mf" * 10, "u" * 10 + "f" * 390, "f" * 390 + "u" * 10
    assert gate(known + "?" * 400, known + some, known + others)[0] == 0


def test_a_fall_in_cases_caught_says_how_much_of_it_is_abstention(gate):
    labels = "m" * 20 + "f" * 20
    _, text = gate(labels, five("u" + labels[1:]), five("u" * 6 + "ff" + labels[8:]))
    assert re.search(r"caught .*? 60.0% .*?Abstentions on those cases from 5.0% to 30.0%", text)
    assert "Abstentions on those cases from 2.5% to 15.0%" in text


def give_labels(folder, ids, option):
    write_jsonl(folder / "labels.jsonl", [{"case": i, "label": option, "by": "Pat"} for i in ids])


@pytest.mark.parametrize(
    ("given", "truth", "result"),
    [("m", "fresh", "fail"), ("-", "fresh", "fail"), ("m", "mouldy", "pass")],
)
def test_twenty_labels_speak_for_all_that_a_version_no_longer_clears(
    gate, tmp_path, given, truth, result
):
    """They are under 2% of the labels, so accuracy alone would let the change through."""
    known = "m" * 100 + "f" * 1100
    assert gate(known + "?" * 100, known + "f" * 100, known + given * 100)[0] == 1
    check = sitegen.gate(tmp_path, "new", "old")["checks"][0]
    assert (check["name"], check["result"], len(check["ids"])) == ("unlabelled", "unknown", 20)
    give_labels(tmp_path, check["ids"], truth)
    assert sitegen.gate(tmp_path, "new", "old")["result"] == result


@pytest.mark.parametrize(
    ("asked", "code"), [(".f" * 40, 1), ("." * 80, 0), ("mf" * 10 + "." * 60, 0)]
)
def test_a_version_may_lack_unlabelled_cases_but_not_just_the_flagged_ones(gate, asked, code):
    exit_code, text = gate("mf" + "?" * 80, "mf" * 41, "mf" + asked)
    assert (exit_code, "lacks answers 42 none 40" in text) == (code, bool(code))


def test_positives_caught_is_unknown_until_a_flagged_case_has_a_label(gate, tmp_path):
    code, text = gate("ff??", "fffm", "fffm")
    assert code == 1 and "Label those that old flags: 'c3'." in text
    for option, result in (("mouldy", "pass"), ("fresh", "unknown")):
        give_labels(tmp_path, ["c3"], option)
        assert sitegen.gate(tmp_path, "new", "old")["result"] == result


@pytest.mark.parametrize("labels", ["ff??", "ffff"])
def test_positives_caught_is_unknown_though_nothing_is_flagged(gate, labels):
    code, text = gate(labels, "ffff", "ffff", question=QUESTION)
    assert code == 1 and "No such case has a label. Label or add some" in text


def test_if_the_flagged_cases_prove_clean_the_gate_names_the_next(gate, tmp_path):
    gate("f" + "?" * 25, "f" + "m" * 25, "f" + "m" * 25)
    first = sitegen.gate(tmp_path, "new", "old")["checks"][0]["ids"]
    give_labels(tmp_path, first, "fresh")
    check = sitegen.gate(tmp_path, "new", "old")["checks"][0]
    assert (check["result"], len({*first, *check["ids"]})) == ("unknown", 25)


@pytest.mark.parametrize("max_drop", [1, 2, "0.02", None, float("nan")])
def test_python_takes_only_a_fraction_as_the_limit(tmp_path, max_drop):
    with pytest.raises(sitegen.SitegenError, match="as fractions"):
        sitegen.gate(tmp_path, "new", "old", max_drop=max_drop)


def test_a_small_limit_is_not_shown_as_none(gate):
    assert "no clear fall over 0.02 points" in gate("mf", "mf", "mf", "--max-drop", 0.02)[1]


def test_flagging_as_many_other_unlabelled_cases_hides_nothing(gate):
    assert gate("mf" + "?" * 40, "mf" * 21, "mf" + "fm" * 20)[0] == 1


def test_passes_that_the_candidate_lacks_count_against_it(gate):
    code, text = gate(HUNDRED, five(HUNDRED), " ".join([HUNDRED] + ["." * 50 + "f" * 50] * 4))
    assert code == 1 and "Unknown Cases where new lacks answers 100 none 50" in text
    assert gate(HUNDRED, five(HUNDRED), " ".join([HUNDRED] * 4 + ["." + "f" * 99]))[0] == 0


def tagged_gate(folder, labels, old, new, tag, ms=lambda row: None):
    cases = [case | {"tags": {"farm": tag(n)}} for n, case in enumerate(corpus(labels))]
    results = {"old": answers(*[old] * 5), "new": answers(*[new] * 5)}
    results = {id_: [r | {"wall_ms": ms(r)} for r in rows] for id_, rows in results.items()}
    api.freeze(make_study(folder, cases, results, question=question_for(labels)))
    return sitegen.gate(folder, "new", "old")["result"]


def test_repeats_from_a_cache_are_one_pass(tmp_path):
    def cached(row):
        return 900 if row["pass"] == 1 else 20

    assert tagged_gate(tmp_path, HUNDRED, HUNDRED, missing(3), lambda n: "a") == "fail"
    assert tagged_gate(tmp_path, HUNDRED, HUNDRED, missing(3), lambda n: "a", cached) == "unknown"


@pytest.mark.parametrize(
    ("label", "lost", "result"), [("f", 2, "pass"), ("f", 5, "fail"), ("m", 1, "fail")]
)
def test_a_clearly_better_version_may_lose_a_few_cases_but_no_positive(
    tmp_path, label, lost, result
):
    labels = label * lost + "f" * (400 - lost)
    old, new = labels[:360] + "u" * 40, "u" * lost + labels[lost:]
    assert tagged_gate(tmp_path, labels, old, new, lambda n: f"farm {n // 40}") == result


def test_better_recall_excuses_no_loss_of_a_third_label(gate):
    labels = "m" * 50 + "u" * 20 + "f" * 130
    old, new = "f" * 25 + labels[25:], labels[:62] + "f" * 138
    assert "Fail Accuracy on “Unclear” cases" in gate(labels, five(old), five(new))[1]


def test_a_long_list_is_cut_and_says_so(gate):
    assert (
        "60 cases changed; the 50 largest changes follow" in gate(HUNDRED, HUNDRED, missing(60))[1]
    )


def test_a_study_that_cannot_be_gated_exits_1(gate):
    for (code, text), words in [
        (gate("f", "f", "f", freeze=False), "sitegen freeze"),
        (gate("?", "f", "f"), "labelled cases"),
        (gate("f", "f", "f", "--candidate", "newer"), "'newer' has no answers"),
        (gate("ff", "f.", ".f"), "no labelled case in common"),
        (gate("m", "m", "m", freeze=False), "differs from study.lock"),
    ]:
        assert code == 1 and words in text


@pytest.mark.parametrize(
    "options",
    [
        ["--candidate", "old"],
        ["--max-drop", "-1"],
        ["--max-drop", "nan"],
        ["--json", "--markdown"],
        ["--min-accuracy", "101"],
    ],
)
def test_wrong_usage_exits_2(gate, options):
    assert gate("f", "f", "f", *options)[0] == 2
