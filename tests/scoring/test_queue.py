"""The draw: what the queue asks for, and what each label then weighs."""

import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from sitegen import api
from sitegen.report import calibration
from sitegen.scoring.figures import score_study
from sitegen.scoring.grid import Grid
from sitegen.study.labels import Label
from tests.scoring.support import NOUL, SWITCH, score, study
from tests.simulations import labels as simulation
from tests.simulations.labels import World

SIZE = 1000


def truth(n):
    return "yes" if n % 4 == 0 else "no"


def shadow(labelled=0, evaluators=("new", "old"), **settings):
    """`new` is wrong on every 25th case, and `old` on as many others."""
    cases = [{"id": f"c{n}", "expected": truth(n) if n < labelled else None} for n in range(SIZE)]
    flip = {"yes": "no", "no": "yes"}
    results = {
        id_: [
            {"case": f"c{n}", "answer": flip[truth(n)] if n % 25 == slip else truth(n)}
            for n in range(SIZE)
        ]
        for id_, slip in (("new", 0), ("old", 1))
        if id_ in evaluators
    }
    return study(cases, results, NOUL, **settings)


def queue_of(source):
    return score_study(source).queue


def worked(source, rows, **fields):
    given = [Label(f"c{n}", truth(n), sought=sought, **fields) for n, sought in rows]
    return replace(source, labels=[*source.labels, *given])


def test_the_queue_says_how_many_to_label_and_most_are_disagreements():
    queue = queue_of(shadow(switch=SWITCH))
    first = queue.entries[: queue.first_rows]
    assert queue.first_rows == 40
    assert 26 <= sum(why == "disagreement" for _, why in first) <= 32
    assert all((why == "disagreement") == (n % 25 < 2) for n, why in queue.entries)


@pytest.mark.parametrize("settings", [{}, {"switch": SWITCH}])
def test_every_label_from_the_top_of_the_queue_counts_and_they_add_up_to_all_cases(settings):
    source, rng, asked = shadow(**settings), random.Random(1), []
    while queue := queue_of(source).entries:
        asked += (rows := queue[: rng.randint(8, 250)])
        source = worked(source, rows)
        weight = Grid(source).sample.weight
        assert weight.sum() == approx(SIZE) and (weight[[n for n, _ in asked]] >= 1).all()
    assert sorted(n for n, _ in asked) == list(range(SIZE))
    assert score(source)["evaluators"]["new"]["accuracy"] == 0.96


def test_calibration_from_weighted_labels_says_that_it_is_an_estimate():
    source = shadow(switch=SWITCH)
    given = [replace(answer, probability=0.9) for answer in source.answers]
    source = replace(source, answers=given)
    report = api.report(worked(source, queue_of(source).entries[:120]))
    words = calibration.summary(report, report.figures.evaluators["new"])
    assert words.endswith("These are estimates from 120 labels, for 1,000 cases.")


def test_weighted_figures_are_the_truth_once_every_disagreement_is_labelled():
    source = shadow(switch=SWITCH)
    rows = queue_of(source).entries
    summary = score(worked(source, rows[:120]))
    new = summary["evaluators"]["new"]
    assert {n for n, _ in rows[:120]} >= {n for n in range(SIZE) if n % 25 < 2}
    assert (new["accuracy"], new["accuracy_counts"]) == (0.96, [80, 120])
    assert (new["recall"], summary["sample"]["positives"]) == (approx(240 / 250), 0.25)
    assert new["confusion"]["estimated"][1] == approx([30 / 750, 720 / 750, 0])
    assert new["kappa"] == approx((0.96 - 0.615) / (1 - 0.615))
    assert (summary["sample"]["cases"], summary["switch"]["verdict"]) == (SIZE, "shown")


def test_skipping_the_candidates_mistakes_counts_against_it_and_they_are_asked_for_again():
    source = shadow(switch=SWITCH)
    rows = queue_of(source).entries[:120]
    skipped = worked(source, [row for row in rows if row[0] % 25])
    summary = score(skipped)
    low, high = summary["evaluators"]["new"]["accuracy_interval"]
    gap = next(check for check in summary["switch"]["checks"] if check["name"] == "accuracy")
    assert gap["interval"][0] < 0 < gap["found"] and low < 0.96 < high
    assert all(n % 25 == 0 for n, _ in queue_of(skipped).entries[:20])


@pytest.mark.parametrize("sought", [None, "proposed"])
def test_the_incumbents_mistakes_picked_out_later_move_no_figure_far(sought):
    source = shadow(labelled=300, switch=SWITCH, sample="random")
    picked = worked(source, [(n, sought) for n in range(301, SIZE, 25)])
    before, after = (score(each)["switch"]["checks"] for each in (source, picked))
    gaps = [next(c["found"] for c in each if c["name"] == "accuracy") for each in (before, after)]
    # Pooled, these 28 labels would put the candidate 8.5 points ahead.
    assert gaps == approx([0, 0], abs=0.015)


def test_a_typed_file_speaks_for_other_cases_only_if_it_is_said_to_be_random():
    rows = [(n, None) for n in range(300)]
    typed, drawn = (score(worked(shadow(), rows, sample=each)) for each in (None, "random"))
    assert (typed["sample"]["cases"], drawn["sample"]["cases"]) == (300, SIZE)


def test_a_random_sample_that_is_plainly_not_one_speaks_for_itself_alone():
    rows = [(n, None) for n in range(SIZE) if n < 60 or n % 25 == 1]
    summary = score(worked(shadow(switch=SWITCH), rows, sample="random"))
    assert summary["sample"]["unlike"] == summary["sample"]["cases"] == len(rows)
    assert summary["switch"]["verdict"] != "shown"


def test_disagreements_that_were_picked_after_a_random_sample_leave_it_random():
    source = shadow(labelled=300, switch=SWITCH, sample="random")
    cases = [
        replace(case, expected=truth(n), label_sample="chosen") if n >= 300 and n % 25 < 2 else case
        for n, case in enumerate(source.cases)
    ]
    summary = score(replace(source, cases=cases))
    assert summary["sample"]["unlike"] == 0
    assert summary["evaluators"]["new"]["accuracy"] == approx(24 / 25)


def test_more_passes_of_the_labelled_cases_do_not_make_them_look_unlike_the_rest():
    source = shadow(labelled=300, switch=SWITCH, sample="random")
    again = [
        replace(a, pass_=2, answer="yes" if int(a.case[1:]) % 3 == 0 else a.answer)
        for a in source.answers
        if int(a.case[1:]) < 300 and a.evaluator == "new"
    ]
    assert score(source.with_answers(source.answers + again))["sample"]["unlike"] == 0


def test_a_grader_that_was_asked_only_the_labelled_cases_can_still_be_replaced():
    source = shadow(labelled=400, switch=SWITCH, sample="random")
    theirs = [replace(a, evaluator="old") for a in source.answers_of["new"][:400]]
    assert (
        score(source.with_answers(source.answers_of["new"] + theirs))["switch"]["reason"] == "met"
    )


def test_unlabelled_cases_that_the_candidate_lacks_count_against_it():
    source = shadow(switch=SWITCH)
    kept = [a for a in source.answers if a.evaluator == "old" or int(a.case[1:]) % 10 != 3]
    source = source.with_answers(kept)
    assert score(worked(source, queue_of(source).entries[:200]))["switch"]["reason"] == (
        "missing answers"
    )


def test_disputed_cases_lead_and_hard_cases_that_came_labelled_follow_the_draw():
    tie = [Label("c7", "yes", "Pat"), Label("c7", "no", "Sam")]
    (first, *rest) = queue_of(replace(shadow(labelled=950), labels=tie)).entries
    rows = [n for n, _ in rest]
    assert first == (7, "disputed") and set(rows[:50]) == set(range(950, SIZE))
    assert {n for n in range(950) if n % 25 < 2} < set(rows[50:]) and len(rows) < 160


def test_the_queue_is_the_same_however_rows_are_ordered():
    source = shadow(switch=SWITCH)
    backwards = queue_of(replace(source, cases=source.cases[::-1])).entries
    assert [(SIZE - 1 - n, why) for n, why in backwards] == queue_of(source).entries


def test_the_queue_settles_a_switch_with_far_fewer_labels_than_a_random_sample():
    rng, world = np.random.default_rng(0), World(cases=4000)
    aimed = [simulation.aimed(world, rng) for _ in range(7)]
    assert all(decision.verdict == "shown" for _, decision, _ in aimed)
    plain = np.median([simulation.plain(world, rng) for _ in range(7)])
    assert np.median([labels for labels, _, _ in aimed]) < plain / 3


@pytest.mark.parametrize(
    "habit", [{}, {"picked": 60}, {"skips": 0.5}, {"midway": True}, {"group": 20}]
)
def test_no_habit_gets_a_worse_grader_a_go_ahead(habit):
    rng, world = np.random.default_rng(0), World(cases=2000, behind=0.05, **habit)
    assert all(simulation.aimed(world, rng)[1].verdict != "shown" for _ in range(4))


def test_once_every_disagreement_has_a_label_the_verdict_asks_for_cases_and_not_labels():
    source = shadow(switch=SWITCH | {"max_recall_drop": 0.01})
    summary = score(worked(source, queue_of(source).entries[:120]))
    assert (summary["switch"]["checks"][0]["wants"], summary["review_queue"]["to_label"]) == (
        "cases",
        0,
    )
