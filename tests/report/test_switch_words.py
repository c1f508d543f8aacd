"""The switch's verdict as a lead reads it."""

import pytest

from sitegen import api
from sitegen.report import switch as words
from tests.scoring.support import score
from tests.scoring.test_switch import ONE_WEAK_FARM, SURE_WHEN_RIGHT, TWO_WAY, switch_study
from tests.support import QUESTION, run

POSITIVE = {"question": QUESTION}


@pytest.mark.parametrize(
    ("groups", "settings", "sentence"),
    [
        (
            [(500, "fff")],
            {},
            "Switch. It is right 100% of the time, over the default target of 98.0%, and is 10",
        ),
        (
            [(500, "fff"), (500, "mmm"), (10, "bbb"), (9, "uuu")],
            {},
            "times as fast. “Unclear” has under 10 labelled cases, too few to vouch for.",
        ),
        (
            [(500, "fff"), (500, "mmm")],
            POSITIVE,
            "times as fast. “Bruised” has under 10 labelled cases",
        ),
        ([(490, "fff"), (10, "f-f")], {}, "Switch, with a fallback. With old taking 2% of answers"),
        (SURE_WHEN_RIGHT, {"new_ms": None}, "and saves 80% of the calls to old."),
        (SURE_WHEN_RIGHT, {"new_ms": None, "cost": (1, 10)}, "and is 3.33 times as cheap."),
        (
            [(500, "fff")],
            {"new_ms": 200},
            "Not worth it. It is right 100% of the time, but takes 2.00 times as long",
        ),
        (
            [(50, "fff")],
            {},
            "Too few labels to tell. It is right 100% of the time, but 50 labelled cases cannot",
        ),
        (
            [(70, "fff"), (30, "fmf")],
            {},
            "Worse. It is right 70.0% of the time at best, clearly under the default",
        ),
        (
            [(1970, "fff"), (30, "mfm")],
            POSITIVE,
            "Worse. It catches 0% of the 30 “Spoilt” cases, and old alone catches 100%.",
        ),
        (
            [(500, "fff")],
            POSITIVE,
            "nothing shows that it catches them. A go-ahead takes at least 54",
        ),
        (
            [*ONE_WEAK_FARM, (10, "fmf", None, "south")],
            {},
            "Worse. Where farm is “south”, its accuracy is 50.0 points under old’s, on 20 cases.",
        ),
        (
            [(500, "fff"), (40, "f.f")],
            {},
            "Too few answers to tell. One or both were never asked 40",
        ),
        ([(6, "?ff"), (2, "?mf")], {}, "75.0% of the time, but agreement is not accuracy"),
        ([(400, "fff"), (160, "mmm"), (40, "mfu")], POSITIVE, "misses 20.0 points more of the 200"),
        ([(500, "ff-")], {}, "Too few answers to tell. It is clearly as good only with old’s 500"),
        (
            [(480, "fff"), (20, "mmm")],
            {"question": TWO_WAY},
            "20 “Mouldy” cases cannot show that it is as good on those. A go-ahead takes at least",
        ),
        ([(250, "fff"), (250, "mff")], {}, "Neither grader clearly beats guessing."),
        ([(500, "fff")], {"question": TWO_WAY}, "No labelled case is “Mouldy”"),
    ],
)
def test_the_verdict_gives_its_one_reason(groups, settings, sentence):
    report = api.report(switch_study(groups, **settings))
    assert sentence in str(words.brief(report, report.figures.switch))


def test_a_go_ahead_for_one_kind_leads_the_verdict():
    groups = [(300, "fff", None, "north"), (200, "fff", None, "south"), (100, "fmf", None, "south")]
    report = api.report(switch_study(groups, by="farm"))
    lead = "Switch on 1 of 2 kinds of check. Switch: North. Worse: South."
    assert str(words.lead(report, report.figures.switch)) == lead
    in_full = str(words.lead(report, report.figures.switch, full=True))
    assert in_full.startswith(f"{lead} With one band for all kinds together: Worse.")


def test_with_no_timings_nothing_is_claimed_of_speed(tmp_path):
    api.build(switch_study(SURE_WHEN_RIGHT, new_ms=None, old_ms=None), tmp_path)
    page = (tmp_path / "switch.html").read_text("utf-8")
    assert "says nothing about speed" in page
    assert "fast" not in page and "Speed-up" not in page


def imported(shared, tmp_path, name, *flags):
    result = run(
        "import", "table", shared / "faults" / "verdicts" / f"{name}.csv", tmp_path / "s", *flags
    )
    assert result.exit_code == 0, result.output
    return score(tmp_path / "s")


@pytest.mark.parametrize("name", ["baseline-lacks-rows", "catches-nothing", "fails-on-positives"])
def test_known_worse_graders_get_neither_a_go_ahead_nor_a_pass(shared, tmp_path, name):
    flags = "--candidate", "new", "--positive", "bad", "--negative", "ok"
    assert imported(shared, tmp_path, name, *flags)["switch"]["verdict"] != "shown"
    assert run("gate", tmp_path / "s", "--candidate", "new", "--baseline", "old").exit_code == 1


@pytest.mark.parametrize(
    ("name", "flags", "figures"),
    [
        ("one-row-twice", [], {"accuracy": [0.75, 0.9]}),
        ("retried-error", [], {"accuracy": [0.995]}),
        ("baseline-lacks-rows", [], {"accuracy": [0.9, 1]}),
        ("kappa", ["--positive", "mouldy"], {"kappa": [0.5], "f1": [0.75]}),
    ],
)
def test_known_figures(shared, tmp_path, name, flags, figures):
    scores = imported(shared, tmp_path, name, *flags)["evaluators"].values()
    assert {key: sorted(each[key] for each in scores) for key in figures} == figures


def test_a_shortcut_that_only_matches_the_commonest_label_raises_no_banner(shared, tmp_path):
    assert imported(shared, tmp_path, "no-real-shortcut")["shortcuts"]["length"] is None
    assert "rivals" not in run("score", tmp_path / "s").output
