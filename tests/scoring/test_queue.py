import csv
import json
import random
from dataclasses import replace

import numpy as np
import pytest
from sitegen.study.draw import draw_position

import sitegen
from sitegen.scoring.figures import score_study
from sitegen.scoring.grid import Grid
from sitegen.study.labels import Label
from tests.scoring.support import NOUL, SWITCH, score, study
from tests.simulations import queue as simulation
from tests.support import run


def shadow(size=400, unsure=range(0, 400, 5), labelled=0, evaluators=("new", "old"), **settings):
    """Every case is truly "yes". `new` doubts some, and `old` says "no" to every 50th."""
    cases = [{"id": f"c{n}", "expected": "yes" if n < labelled else None} for n in range(size)]
    odds = {n: 0.5 + n // 20 / 100 for n in unsure}
    rows = {
        "new": [{"answer": "yes", "probability": odds.get(n, 0.99)} for n in range(size)],
        "old": [{"answer": "no" if n % 50 in (1, 5) else "yes"} for n in range(size)],
    }
    results = {i: [r | {"case": f"c{n}"} for n, r in enumerate(rows[i])] for i in evaluators}
    return study(cases, results, NOUL, **settings)


def entries(source):
    return score_study(source).queue.entries


def worked(source, rows):
    given = [Label(f"c{n}", "yes", sought=sought) for n, sought in rows]
    return replace(source, labels=[*source.labels, *given])


def draw(size=400):
    return sorted(range(size), key=lambda n: draw_position(f"c{n}"))


def counted(source):
    return set(np.flatnonzero(Grid(source).labelled))


HARD = {n for n in range(400) if n % 5 == 0 or n % 50 == 1}


@pytest.mark.parametrize("settings", [{}, {"switch": SWITCH}])
def test_hard_cases_come_first_with_the_draw_in_every_fourth_row(settings):
    queue = score_study(shadow(**settings)).queue
    rows = list(queue.why)
    assert len(rows) < 400 and set(rows[: len(HARD) * 4 // 3]) >= HARD
    assert (queue.reasons["unsure"], queue.reasons["disagreement"]) == (80, 16)
    assert all((why == "spot check") == (n not in HARD) for n, why in queue.entries)
    doubted = [(n % 50 != 5, n // 20) for at, n in enumerate(rows[:60], 1) if at % 4 and n % 5 == 0]
    assert doubted == sorted(doubted)
    assert all(set(draw()[: top // 4]) <= set(rows[:top]) for top in range(120))


def test_the_rows_to_aim_for_are_the_fewest_that_make_labels_count():
    source = shadow()
    rows, top = entries(source), score_study(source).queue.first_rows
    assert counted(worked(source, rows[: top - 1])) == set()
    assert counted(worked(source, rows[:top])) >= set(draw()[:10])


def test_disputed_cases_lead_and_labelled_ones_follow_even_if_the_draw_takes_all():
    tie = [Label("c7", "yes", "Pat"), Label("c7", "no", "Sam")]
    (first, *rest) = entries(replace(shadow(100, range(0, 100, 5), labelled=60), labels=tie))
    rows = [n for n, _ in rest]
    assert first == (7, "disputed") and set(rows[:40]) == set(range(60, 100))
    assert HARD & set(range(60, 100)) <= set(rows[:11]) and HARD & set(range(60)) <= set(rows[40:])


def test_the_queue_is_the_same_however_rows_are_ordered():
    backwards = replace(shadow(), cases=shadow().cases[::-1])
    assert [(399 - n, why) for n, why in entries(backwards)] == entries(shadow())


def test_a_queue_asks_for_the_labels_that_would_settle_the_verdict():
    source = shadow(switch=SWITCH)
    wanted = score(source)["switch"]["more_labels"]
    assert wanted > 50 and dict(entries(source)).keys() == HARD | set(draw()[:wanted])


def test_a_fully_labelled_study_gets_its_hard_cases_and_a_share_of_spot_checks():
    assert 90 < len(entries(shadow(labelled=400, evaluators=["new"]))) <= 107
    assert entries(shadow(labelled=400, unsure=[], evaluators=["new"])) == []


def test_the_labels_that_count_are_always_a_start_of_the_draw_and_in_the_end_all():
    source, rng = shadow(), random.Random(1)
    asked, set_apart = [], set()
    while queue := entries(source):
        asked += (rows := queue[: rng.randint(1, 60)])
        source = worked(source, rows)
        assert counted(source) <= set(draw()[: len(counted(source)) + 4])
        set_apart |= set(source.set_apart)
    assert sorted(n for n, _ in asked) == list(range(400))
    assert len(set_apart) > 50 and score(source)["labelled"] == 400


@pytest.mark.parametrize(
    ("places", "count"),
    [
        (range(0, 400, 3), 0),
        (range(9), 0),
        (range(10), 10),
        ([*range(20), *range(21, 25)], 20),
        ([*range(3), *range(4, 60)], 59),
        ([*range(20), *range(21, 40), *range(41, 199)], 39),
        ([*range(20), *range(21, 40), *range(41, 200)], 198),
        ([*range(395), *range(396, 400)], 399),
    ],
)
def test_spot_checks_count_only_as_far_as_the_draw_was_worked(places, count):
    order = draw()
    source = worked(shadow(evaluators=[]), [(order[place], "spot check") for place in places])
    assert counted(source) == {order[place] for place in places[:count]}
    owed = [(int(id_[1:]), "spot check") for id_ in source.draw.owed]
    assert bool(owed) == (count < len(places)) and not worked(source, owed).set_apart


def test_hard_labels_move_no_figure_and_are_reported_apart():
    source = shadow(labelled=100, switch=SWITCH)
    rows = [(n, "unsure") for n in (105, 110, 115, 120)]
    before, after = score(source), score(worked(source, rows))
    assert all(before[key] == after[key] for key in ("labelled", "evaluators", "switch"))
    apart = after["relabelling"]["set_apart"]
    assert (apart["cases"], apart["accuracy"]) == (4, {"new": 1, "old": 0.75})
    assert after["relabelling"]["original"] is None


def test_working_the_queue_leaves_accuracy_unbiased_and_the_speed_up_unchanged():
    work = simulation.Work((300, 40), 30, hard_first=True, skips=0.02, cases=300)
    reported, pooled, speedup = simulation.outcomes(work, 25).T
    assert abs(reported.mean()) < 0.03 and pooled.mean() < -0.1
    assert speedup == pytest.approx(1)


@pytest.mark.parametrize("habit", [{"picks": True}, {"shirks": 1}])
def test_choosing_which_rows_to_label_biases_no_figure(habit):
    reported, pooled, _ = simulation.outcomes(simulation.Work((300,), 60, cases=300, **habit), 8).T
    assert abs(pooled.mean() - reported.mean()) > 0.03 > abs(reported.mean())


@pytest.mark.xdist_group("reviewed")
def test_importing_the_answers_table_pools_no_label_that_was_set_apart(sites, tmp_path):
    built = sites("reviewed")
    summary = json.loads((built.site / "data/summary.json").read_text())
    with (built.site / "data/answers.csv").open(encoding="utf-8-sig") as file:
        apart = {row["case"]: row["expected"] for row in csv.DictReader(file) if row["set_apart"]}
    assert len(apart) == summary["relabelling"]["set_apart"]["cases"] > 0
    assert not any(apart.values())
    result = run("import", "table", built.site / "data/answers.csv", tmp_path / "again")
    assert result.exit_code == 0, result.output
    again = sitegen.score(tmp_path / "again")
    assert again["labelled"] == summary["labelled"]
    for id_, each in summary["evaluators"].items():
        assert again["evaluators"][id_]["accuracy"] == each["accuracy"]
