"""The verdict on a switch."""

import pytest
from pytest import approx
from scipy.stats import binomtest

from tests.scoring.support import SCORE, SWITCH, answers, corpus, random_rows, score, study
from tests.simulations.switch import CANDIDATES, share_approved
from tests.support import QUESTION

NO_ROLES = {"options": QUESTION["options"]}
RANDOM = {"switch": SWITCH, "sample": "random"}
TWO_WAY = {"options": [{"name": "mouldy"}, {"name": "fresh"}]}


def switch_study(
    groups, new_ms=10, old_ms=100, question=NO_ROLES, cost=None, sample="random", **goals
):
    """Each group is a count of cases, then letters for the label, the candidate and the incumbent.

    After those may come the candidate's probability, and the case's farm.
    """
    rows = [(*group[1:], None, None)[:3] for group in groups for _ in range(group[0])]
    labels, new, old = zip(*(letters for letters, _, _ in rows), strict=True)
    cases = [
        case | {"tags": {"farm": farm} if farm else {}}
        for case, (_, _, farm) in zip(corpus(labels), rows, strict=True)
    ]
    new = answers(new, model_ms=new_ms, cost_usd=cost and cost[0])
    for row in new:
        if (p := rows[int(row["case"][1:])][1]) and "answer" in row:
            row["probabilities"] = {row["answer"]: p, "unclear": 1 - p}
    results = {"new": new, "old": answers(old, model_ms=old_ms, cost_usd=cost and cost[1])}
    return study(cases, results, question, switch=SWITCH | goals, sample=sample)


def switch_of(groups, **settings):
    return score(switch_study(groups, **settings))["switch"]


def decided(groups, **settings):
    switch = switch_of(groups, **settings)
    return switch["verdict"], switch["reason"]


SURE_WHEN_RIGHT = [(400, "fff", 0.9), (100, "fmf", 0.6)]
GO, TOO_SLOW = ("shown", "met"), ("not worth it", "gain")


def test_a_go_ahead_with_a_fallback():
    switch = switch_of(SURE_WHEN_RIGHT)
    assert (switch["verdict"], switch["target_accuracy"]) == ("shown", 0.98)
    assert (switch["queue_rule"]["threshold"], switch["queue"]) == (0.61, 100)
    assert switch["gain"] == approx(100 / 30)
    assert {check["result"] for check in switch["checks"]} == {"pass"}
    ruled_out = [switch["sweep"][step]["ruled_out_by"] for step in (0, 60, 61, 90, 91)]
    assert ruled_out == ["accuracy", "accuracy", None, None, "gain"]


@pytest.mark.parametrize(
    ("groups", "settings", "verdict"),
    [
        ([(40, "fff", 0.9), (10, "fmf", 0.6)], {}, ("not shown", "accuracy")),
        ([(47, "fff"), (3, "fmf")], {}, ("not shown", "accuracy")),
        ([(1, "fff", 0.9)], {}, ("not shown", "accuracy")),
        ([(500, "fff")], {}, GO),
        ([(70, "fff"), (30, "fmf")], {}, ("worse", "accuracy")),
        ([(70, "fff", 0.8), (30, "fmf", 0.9)], {}, ("worse", "accuracy")),
        ([(70, "fff", 0.9), (30, "fmm", 0.6)], {"target_accuracy": 0.9}, ("worse", "accuracy")),
        (SURE_WHEN_RIGHT, {"new_ms": 50}, TOO_SLOW),
        (SURE_WHEN_RIGHT, {"min_speedup": 4}, TOO_SLOW),
        ([(100, "fff", 0.9), (400, "fmf", 0.6)], {}, TOO_SLOW),
        ([(100, "f-f")], {}, TOO_SLOW),
        # No threshold is on target, and each that gains enough is clearly under it.
        ([(4, "fff", 0.9), (2, "fmf", 0.9), (46, "fmf", 0.6)], {}, TOO_SLOW),
        # Exactly on both goals counts as meeting them.
        ([(98, "fff"), (2, "fmf")], {"new_ms": 100}, TOO_SLOW),
        ([(500, "fff")], {"new_ms": 0.2, "old_ms": 0.3}, GO),
        # A stated threshold is the one that is judged.
        (SURE_WHEN_RIGHT, {"threshold": 0.5}, ("worse", "accuracy")),
        (SURE_WHEN_RIGHT, {"threshold": 0.85}, GO),
    ],
)
def test_accuracy_and_speed(groups, settings, verdict):
    assert decided(groups, **settings) == verdict


@pytest.mark.parametrize(
    ("groups", "settings", "verdict"),
    [
        ([(1970, "fff"), (30, "mfm")], {}, ("worse", "recall")),
        ([(1970, "fff"), (30, "mum")], {}, ("worse", "recall")),
        ([(1970, "fff"), (30, "mmm")], {}, ("not shown", "recall")),
        ([(1970, "fff"), (30, "mmm")], {"max_recall_drop": 0.1}, GO),
        ([(1940, "fff"), (60, "mmm")], {}, GO),
        ([(2000, "fff")], {}, ("not shown", "recall")),
        # The rare label that is lost need not be the one named as positive.
        ([(2970, "mmm"), (30, "fmf")], {}, ("worse", "rare outcome")),
        # A few more false alarms are a fair price for catching more.
        ([(900, "mmm"), (100, "mmf"), (900, "fff"), (100, "fmf")], {}, GO),
        # The same false alarms are no fair price for nothing, however few such labels there are.
        ([(1800, "mmm"), (180, "fff"), (20, "fmf")], {}, ("worse", "rare outcome")),
        # Positives that the incumbent passed to a person are now cleared.
        ([(400, "fff"), (160, "mmm"), (40, "mfu")], {}, ("worse", "not cleared")),
        # One sort of positive is lost among many.
        ([(1000, "fff"), (1000, "mmm"), (8, "bfb")], {}, ("worse", "label")),
        # A farm's positives are lost, which hardly moves its accuracy.
        (
            [(900, "fff", None, "a"), (900, "mmm", None, "b"), (8, "mfm", None, "a")],
            {},
            ("worse", "tag"),
        ),
    ],
)
def test_missed_positives(groups, settings, verdict):
    assert decided(groups, question=QUESTION, **settings) == verdict


@pytest.mark.parametrize(
    ("some", "fewest", "others"), [("fff", 137, []), ("mmm", 54, [(500, "fff")])]
)
def test_the_fewest_labels_that_could_do(some, fewest, others):
    question = QUESTION if others else NO_ROLES
    verdicts = [decided([(n, some), *others], question=question)[0] for n in (fewest - 1, fewest)]
    assert verdicts == ["not shown", "shown"]


def test_a_rare_label_is_guarded_when_no_outcome_is_named():
    switch = switch_of([(2970, "fff"), (30, "mfm")])
    assert (switch["verdict"], switch["checks"][0]["value"]) == ("worse", "mouldy")


@pytest.mark.parametrize("positive", ["mouldy", "fresh", None])
@pytest.mark.parametrize(
    ("rare", "verdict"),
    [
        ([], "not shown"),
        ([(53, "mmm")], "not shown"),
        ([(54, "mmm")], "shown"),
        ([(58, "mmm"), (2, "mfm")], "not shown"),
    ],
)
def test_the_rare_side_is_guarded_whichever_is_called_positive(positive, rare, verdict):
    question = TWO_WAY | {"positive": positive}
    assert decided([(1000, "fff"), *rare], question=question)[0] == verdict


@pytest.mark.parametrize("positive", ["spoilt", None])
@pytest.mark.parametrize(("cases", "lost"), [(1, 1), (2, 2), (10, 1), (10, 2), (39, 2)])
def test_a_rare_third_label_gets_no_benefit_of_the_doubt(positive, cases, lost):
    question = NO_ROLES | {"positive": positive}
    groups = [(500, "fff"), (500, "mmm"), (cases - lost, "uuu"), (lost, "ufu")]
    switch = switch_of(groups, question=question)
    weakest = switch["checks"][0]
    assert (switch["verdict"], switch["reason"]) == ("not shown", "label")
    assert (weakest["value"], weakest["found"]) == ("unclear", approx(-lost / cases))


def test_one_loss_in_a_small_label_counts_if_there_is_none_elsewhere():
    groups = [(500, "fff"), (500, "mmm"), (19, "uuu"), (1, "ufu")]
    assert decided(groups) == ("not shown", "label")
    assert decided([*groups, (5, "fmf"), (5, "ffm")]) == GO


def test_a_label_may_fall_by_its_allowance():
    assert decided([(500, "fff"), (500, "mmm"), (38, "uuu"), (2, "ufu")]) == GO


@pytest.mark.parametrize(("lost", "verdict"), [(1, "shown"), (2, "not shown")])
def test_among_many_labels_one_may_fall_by_half(lost, verdict):
    question = {"options": [*NO_ROLES["options"], *({"name": f"spare {n}"} for n in range(9))]}
    groups = [(500, "fff"), (500, "mmm"), (2 - lost, "uuu"), (lost, "ufu")]
    assert decided(groups, question=question)[0] == verdict


ONE_WEAK_FARM = [
    (990, "fff", None, "north"),
    (990, "fff", None, "east"),
    (10, "fff", None, "south"),
]


@pytest.mark.parametrize(("lost", "verdict"), [(10, "worse"), (3, "not shown"), (1, "shown")])
@pytest.mark.parametrize("farm", ["south", None])
def test_one_weak_kind_withholds_the_go_ahead(lost, verdict, farm):
    switch = switch_of([*ONE_WEAK_FARM[:2], (10, "fff", None, farm), (lost, "fmf", None, farm)])
    assert switch["verdict"] == verdict
    if verdict != "shown":
        weakest = switch["checks"][0]
        assert (switch["reason"], weakest["tag"], weakest["value"]) == ("tag", "farm", farm or "")
        assert weakest["found"] == approx(-lost / (10 + lost))


def test_a_label_lost_within_one_kind_withholds_the_go_ahead_for_all():
    groups = [(500, "fff", None, "north"), (97, "uuu", None, "north"), (500, "fff", None, "south")]
    assert decided([*groups, (3, "uuu", None, "south")], by="farm") == GO
    lost = [*groups, (3, "ufu", None, "south")]
    assert decided(lost, by="farm") == ("not shown", "label")
    for lacking in ("u.u", "uf."):
        hidden = [*groups, (3, lacking, None, "south")]
        assert decided(hidden, by="farm") == ("not shown", "missing answers")


def test_each_kind_gets_its_own_verdict_and_band():
    groups = [(300, "fff", 0.7, "north"), (300, "fff", 0.9, "east"), (60, "fmf", 0.8, "east")]
    groups += [(30, "fmf", 0.9, "south"), (20, "fff", 0.9, "west")]
    switch = switch_of(groups, by="farm")
    found = {k: (v["verdict"], v["queue_rule"]["threshold"]) for k, v in switch["by_kind"].items()}
    assert found == {
        "east": ("shown", 0.81),
        "north": ("shown", 0),
        "south": ("worse", 0),
        "west": ("not shown", 0),
    }
    assert switch["by_kind"]["east"].keys() == switch.keys()
    assert (switch["verdict"], switch["queue"]) == ("worse", 60)


def test_a_kind_without_labels_withholds_the_go_ahead_for_all():
    switch = switch_of([(500, "fff", None, "north"), (50, "?ff", None, "south")], by="farm")
    assert (switch["verdict"], switch["checks"][0]["kind"]) == ("not shown", "south")
    assert [kind["reason"] for kind in switch["by_kind"].values()] == ["met", "no labels"]


@pytest.mark.parametrize("settings", [{}, {"target_accuracy": 0.97}])
@pytest.mark.parametrize("gap", ["f.f", "fm.", "f.."])
def test_missing_cases_count_against_a_go_ahead(gap, settings):
    assert decided([(500, "fff"), (40, gap)], **settings) == ("not shown", "missing answers")
    assert decided([(500, "fff"), (1, gap)], **settings) == GO


def test_a_missing_positive_counts_as_missed():
    groups = [(2000, "fff"), (60, "mmm"), (10, "m.m")]
    assert decided(groups, question=QUESTION) == ("not shown", "missing answers")


@pytest.mark.parametrize("side", ["new", "old"])
def test_passes_that_only_one_side_has_still_count(side):
    good, poor = "f" * 500, "f" * 400 + "m" * 100
    passes = {
        "new": {"new": [good, poor], "old": [good]},
        "old": {"new": [poor], "old": [poor, good]},
    }
    results = {id_: answers(*each) for id_, each in passes[side].items()}
    switch = score(study(corpus(good), results, NO_ROLES, **RANDOM))["switch"]
    assert (switch["verdict"], switch["checks"][0]["found"]) == ("worse", approx(-0.1))


def test_labels_on_the_hard_cases_alone_vouch_for_no_others():
    groups = [(280, "fmf", 0.6), (20, "fff", 0.9), (3000, "?mf", 0.9)]
    assert decided(groups) == ("not shown", "random labels")


@pytest.mark.parametrize(
    ("shadow", "verdict"), [("?fm", ("not shown", "random labels")), ("?ff", GO)]
)
def test_a_shadow_run_that_contradicts_the_labels_withholds_the_go_ahead(shadow, verdict):
    assert decided([(300, "fff"), (1400, "?ff"), (600, shadow)]) == verdict


def test_an_outage_of_the_incumbent_does_not_lower_the_bar():
    outage = [(108, "ff-"), (12, "fm-")]
    assert decided([(432, "fff"), (48, "fmf"), *outage]) == ("not shown", "missing answers")
    assert decided([(480, "fff"), (120, "ff-")]) == GO
    assert decided([(450, "ff-"), (50, "fm-")]) == ("not shown", "missing answers")


def test_a_named_kind_must_meet_its_own_target():
    groups = [(1000, "fff", None, "north"), (10, "fff", None, "south"), (1, "fmf", None, "south")]
    assert (decided(groups), decided(groups, by="farm")) == (GO, ("not shown", "accuracy"))


def test_larger_mistakes_on_a_score_are_worse():
    cases = [{"id": f"c{n}", "expected": "poor"} for n in range(500)]
    results = {
        id_: [
            {"case": c["id"], "answer": wrong if n % 5 == 0 else "poor"}
            for n, c in enumerate(cases)
        ]
        for id_, wrong in (("new", "prime"), ("old", "fair"))
    }
    switch = score(study(cases, results, SCORE, switch=SWITCH))["switch"]
    assert (switch["verdict"], switch["reason"]) == ("worse", "within one")


def test_timings_on_different_clocks_earn_no_go_ahead():
    results = {"new": answers("f" * 200, model_ms=5000), "old": answers("f" * 200, wall_ms=2000)}
    switch = score(study(corpus("f" * 200), results, NO_ROLES, **RANDOM))["switch"]
    assert (switch["verdict"], switch["reason"]) == ("not shown", "gain")


def test_speed_comes_from_every_answered_case():
    switch = switch_of([*SURE_WHEN_RIGHT, (500, "?ff", 0.9)], sample="chosen")
    assert switch["queue_rule"]["handed_on"] == 0.1
    assert switch["queue_rule"]["speedup"] == approx(5)


@pytest.mark.parametrize(
    ("groups", "cost", "verdict", "basis", "gain"),
    [
        (SURE_WHEN_RIGHT, (1, 10), "shown", "cost", 10 / 3),
        (SURE_WHEN_RIGHT, (9, 10), "not worth it", "cost", 10 / 11),
        (SURE_WHEN_RIGHT, None, "shown", "calls", 5),
        ([(100, "fff", 0.9), (400, "fmf", 0.6)], None, "not worth it", "calls", 1.25),
    ],
)
def test_with_no_timings_the_gain_is_in_cost_or_calls(groups, cost, verdict, basis, gain):
    switch = switch_of(groups, new_ms=None, old_ms=None, cost=cost)
    assert (switch["verdict"], switch["gain_basis"], switch["gain"]) == (
        verdict,
        basis,
        approx(gain),
    )
    assert switch["queue_rule"]["speedup"] is None


def test_repeats_from_a_cache_earn_no_go_ahead():
    new = [r | {"model_ms": 90 if r["pass"] == 1 else 1} for r in answers(*["f" * 200] * 5)]
    results = {"new": new, "old": answers(*["f" * 200] * 5, model_ms=100)}
    switch = score(study(corpus("f" * 200), results, NO_ROLES, **RANDOM))["switch"]
    rule = switch["queue_rule"]
    assert [rule["speedup"], rule["first_pass_speedup"]] == approx([500 / 94, 100 / 90])
    assert switch["verdict"] == "not worth it"


@pytest.mark.parametrize(
    ("groups", "question"),
    [
        ([(50, "fff")], NO_ROLES),
        ([(99, "fff"), (1, "fmf")], NO_ROLES),
        ([(47, "fff"), (3, "fmf")], NO_ROLES),
        ([(190, "fff"), (10, "mmm")], QUESTION),
    ],
)
def test_the_labels_asked_for_would_settle_it(groups, question):
    cases, more = (
        sum(group[0] for group in groups),
        switch_of(groups, question=question)["more_labels"],
    )
    for factor, settled in (
        (-(-(cases + more) // cases), True),
        ((cases + more) * 9 // (10 * cases), False),
    ):
        switch = switch_of([(n * factor, letters) for n, letters in groups], question=question)
        assert (switch["verdict"] != "not shown") == settled


@pytest.mark.parametrize(("target", "cases"), [(0.9, 35), (0.9, 36), (0.99, 320), (0.99, 368)])
def test_a_stated_target_is_judged_by_the_scoreboards_interval(target, cases):
    clears = binomtest(cases, cases).proportion_ci().low >= target
    assert (decided([(cases, "fff")], target_accuracy=target) == GO) == clears


def test_labels_that_nobody_calls_random_earn_no_go_ahead_but_can_show_harm():
    assert decided([(500, "fff")], sample="chosen") == ("not shown", "random labels")
    assert decided([(70, "fff"), (30, "fmf")], sample="chosen") == ("worse", "accuracy")


def test_one_lost_positive_among_few_is_no_evidence_that_a_switch_is_not_worth_it():
    groups = [(120, "fff", 0.9), (12, "mmm", 0.9), (1, "mfm", 0.9), (15, "fff", 0.99)]
    assert decided(groups, question=QUESTION) == ("not shown", "accuracy")


def test_better_recall_excuses_false_alarms_and_no_other_loss():
    better = [(600, "mmm"), (400, "mmf"), (900, "fff"), (60, "uuu")]
    assert decided([*better, (100, "fmf")], question=QUESTION) == GO
    for lost in ("fuf", "ufu", "umu"):
        assert decided([*better, (100, lost)], question=QUESTION) == ("worse", "label")


def test_a_rare_option_that_they_differ_over_waits_for_labels():
    groups = [(300, "fff"), (300, "mmm"), (600, "?ff"), (600, "?mm")]
    assert decided(groups) == GO
    switch = switch_of([*groups, (3, "?fu")])
    waiting = [(c["value"], c["needs"]) for c in switch["checks"] if c["name"] == "rare option"]
    assert (switch["verdict"], waiting) == ("not shown", [("unclear", 3)])


@pytest.mark.parametrize(("lacking", "verdict"), [(100, ("not shown", "missing answers")), (1, GO)])
def test_passes_that_the_candidate_alone_lacks_count_against_it(lacking, verdict):
    later = "." * lacking + "f" * (300 - lacking)
    results = {"new": answers("f" * 300, *[later] * 4), "old": answers(*["f" * 300] * 5)}
    switch = score(study(corpus("f" * 300), results, NO_ROLES, **RANDOM))["switch"]
    assert (switch["verdict"], switch["reason"]) == verdict


def test_two_graders_that_only_guess_ask_for_no_labels():
    switch = switch_of([(100, "fff"), (100, "fmm"), (100, "mff"), (100, "mmm"), (50, "?fm")])
    assert (switch["verdict"], switch["reason"]) == ("not shown", "guessing")
    assert switch["more_labels"] is None


@pytest.mark.parametrize("name", CANDIDATES)
def test_simulated_candidates(name):
    approved = share_approved(CANDIDATES[name], 8)
    assert approved >= 0.75 if name.startswith(("As good", "0.5")) else approved <= 0.25


@pytest.mark.parametrize("seed", range(12))
def test_a_go_ahead_is_a_checklist_that_passes_and_any_other_verdict_is_not(seed):
    cases, results = random_rows(seed, QUESTION, 40)
    goals = SWITCH | {"by": "farm", "target_accuracy": 0.1 * (seed % 6), "max_recall_drop": 1}
    switch = score(study(cases, results, switch=goals, sample="random"))["switch"]
    for each in (switch, *switch["by_kind"].values()):
        results = [check["result"] for check in each["checks"]]
        assert results == sorted(results, key=["fail", "unknown", "pass"].index)
        assert (each["verdict"] == "shown") == (results[0] == "pass")
        assert each["verdict"] in ("shown", "not shown") or results[0] == "fail"
