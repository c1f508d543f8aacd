"""The switch's verdict as a lead reads it."""

import random
import re

import pytest
from bs4 import BeautifulSoup

from sitegen import api
from sitegen.report import headlines
from sitegen.report import switch as words
from tests.scoring.support import SWITCH, answers, corpus, score, study
from tests.scoring.test_switch import ONE_WEAK_FARM, SURE_WHEN_RIGHT, TWO_WAY, switch_study
from tests.support import QUESTION, run

POSITIVE = {"question": QUESTION}


SENTENCES = {
    "Switch. new is right 100% of the time, and old 100%. new is 10 times as fast.": [(500, "fff")],
    "Switch, with a fallback. Keep all of new’s answers, and send old the 10 calls that failed.": [
        (490, "fff"),
        (10, "f-f"),
    ],
    "Keep the answers that new is sure of, and leave 20% of the work to old.": SURE_WHEN_RIGHT,
    "If new sent its unsure cases to old, old would still do 80% of the work.": [
        (100, "fff", 0.9),
        (400, "fmf", 0.6),
    ],
    "Label about 89 more cases. new may be as good as old, but it could still be 5.3 points": [
        (50, "fff")
    ],
    "Worse. new is right 70.0% of the time, and old 100%.": [(70, "fff"), (30, "fmf")],
    "new is 50.0 points behind old where farm is “south”.": [
        *ONE_WEAK_FARM,
        (10, "fmf", None, "south"),
    ],
    "Too few answers to tell. Answers to 40 cases are missing": [(500, "fff"), (40, "f.f")],
    "the same answer 75.0% of the time. But both can be wrong.": [(6, "?ff"), (2, "?mf")],
    "Neither grader can do this.": [(250, "fff"), (250, "mff")],
}


@pytest.mark.parametrize(
    ("groups", "settings", "sentence"),
    [
        *((groups, {}, sentence) for sentence, groups in SENTENCES.items()),
        (SURE_WHEN_RIGHT, {"new_ms": None}, "That saves 80% of the calls to old,"),
        (
            SURE_WHEN_RIGHT,
            {"new_ms": None, "cost": (1, 10)},
            "3.33 times as cheap, and is right 100%",
        ),
        ([(500, "fff")], {"new_ms": 200}, "new takes 2.00 times as long, and the goal is 1.5×."),
        (SURE_WHEN_RIGHT, {"new_ms": 60}, "cases to old, you would save too little."),
        (
            [(40, "fff", 0.9), (10, "fmf", 0.6)],
            {},
            "With old as a backup, new may be as good as old alone, but",
        ),
        ([(500, "fff")], {"sample": "chosen"}, "Good enough on these cases. They are not known"),
        (
            [(1970, "fff"), (30, "mfm")],
            POSITIVE,
            "100.0 points behind old on “Spoilt” cases caught",
        ),
        ([(500, "fff")], POSITIVE, "No label yet bears on this: “Spoilt” cases caught."),
        ([(480, "fff"), (20, "mmm")], {"question": TWO_WAY}, "points worse on “Mouldy” cases."),
        ([(30, "fff")], {"target_accuracy": 0.95}, "could still be right only 88.4% of the time"),
    ],
)
def test_the_verdict_gives_its_one_reason(groups, settings, sentence):
    report = api.report(switch_study(groups, **settings))
    assert sentence in str(words.brief(report, report.figures.switch))


@pytest.mark.parametrize(
    ("groups", "settings", "start"),
    [
        ([(100, "fff", 0.9), (400, "fmf", 0.6)], {}, "new alone is not good enough. If new sent"),
        ([(500, "fff")], {"new_ms": 200}, "new takes 2.00 times as long"),
    ],
)
def test_the_overview_blames_the_candidate_only_for_a_failed_check(groups, settings, start):
    report = api.report(switch_study(groups, **settings))
    assert words.without_accuracies(report, report.figures.switch).detail.startswith(start)


def test_a_go_ahead_names_the_labels_that_are_too_scarce_to_vouch_for():
    report = api.report(switch_study([(500, "fff"), (500, "mmm"), (10, "bbb"), (9, "uuu")]))
    assert "“Unclear” has under 10 labels" in words.fine_print(report, report.figures.switch)


def test_a_fall_that_is_estimated_is_given_as_a_range():
    new, old = "mfff" * 100, "mmff" * 100
    cases = corpus(old[:100] + "?" * 300)
    results = {"new": answers(new), "old": answers(old)}
    report = api.report(
        study(cases, results, switch=SWITCH | {"target_accuracy": 0.5}, sample="random")
    )
    detail = words.brief(report, report.figures.switch).detail
    least, most = re.search(r"new is probably (\S+) to (\S+) points behind old", detail).groups()
    # It catches every other positive.
    assert float(least) < 50 < float(most)


def test_with_kinds_the_verdict_is_theirs():
    groups = [(300, "fff", None, "north"), (200, "fff", None, "south"), (100, "fmf", None, "south")]
    report = api.report(switch_study([*groups, (9, "fmm", None, "north")], by="farm"))
    lead = "Switch for “North” only. new can take over from old there. new is worse than old on"
    lead += " “South”."
    assert str(words.lead(report, report.figures.switch)) == lead


def test_a_lead_for_several_kinds_is_short_and_gives_no_kind_a_go_ahead_that_it_lacks():
    rng, every = random.Random(1), [v for k, v in vars(headlines).items() if k[0].isupper()]
    phrases = [each for each in every if isinstance(each, str)]
    for _ in range(500):
        some = rng.sample(phrases, 3)
        kinds = [
            headlines.Kind(f"k{n}", rng.choice(some), rng.choice(["ash", "elm"]), "oak")
            for n in range(rng.randint(1, 4))
        ]
        lead = headlines.across(kinds)
        cleared = {kind.name for kind in kinds if kind.headline.startswith("Switch")}
        assert str(lead).count(".") <= 3 and lead.headline.startswith("Switch") == bool(cleared)
        named = {kind.name for kind in kinds if kind.name in lead.headline}
        assert ({kind.name for kind in kinds} if "every" in lead.headline else named) == cleared
        backed = any("fallback" in kind.headline for kind in kinds)
        assert ("fallback" in lead.headline) == ("otherwise ask" in lead.detail) == backed


def test_once_a_check_has_failed_what_would_settle_the_rest_is_folded(tmp_path):
    api.build(switch_study([(70, "fff"), (30, "fmf")], sample="chosen"), tmp_path)
    page = BeautifulSoup((tmp_path / "switch.html").read_text("utf-8"), "html.parser")
    assert page.select("tr.unknown") and not page.select("tr.unknown small")
    assert "Randomly sampled labels: Run both" in page.select_one("#checklist details ul").text


def test_labels_that_equal_one_graders_answers_are_named_beside_the_verdict():
    report = api.report(switch_study([(70, "fff"), (30, "fmf")]))
    assert "every label equals old’s answer" in words.lead(report, report.figures.switch).detail


def test_the_checklist_stands_under_the_verdict_with_failures_first_and_links(tmp_path):
    api.build(switch_study([*ONE_WEAK_FARM, (10, "fmf", None, "south")]), tmp_path)
    page = BeautifulSoup((tmp_path / "switch.html").read_text("utf-8"), "html.parser")
    first = page.select_one("#verdict + div tr.fail")
    assert first.select_one("th").text.strip() == "Accuracy where farm is “south”"
    assert "tag.farm=south" in first.a["href"] and not first.find_previous_sibling("tr")
    assert "Each label and tag: 3 checks" in page.select_one("details.folded summary").text


def test_with_no_timings_nothing_is_claimed_of_speed(tmp_path):
    api.build(switch_study(SURE_WHEN_RIGHT, new_ms=None, old_ms=None), tmp_path)
    page = (tmp_path / "switch.html").read_text("utf-8")
    assert "fast" not in page and "Speed" not in page


def imported(shared, tmp_path, name, *flags):
    result = run(
        "import", "table", shared / "faults" / "verdicts" / f"{name}.csv", tmp_path / "s", *flags
    )
    assert result.exit_code == 0, result.output
    return score(tmp_path / "s")


@pytest.mark.parametrize("name", ["baseline-lacks-rows", "catches-nothing", "fails-on-positives"])
def test_known_worse_graders_get_neither_a_go_ahead_nor_a_pass(shared, tmp_path, name):
    flags = "--candidate", "new", "--positive", "bad", "--negative", "ok", "--sample", "random"
    assert imported(shared, tmp_path, name, *flags)["switch"]["verdict"] != "shown"
    assert run("gate", tmp_path / "s", "--candidate", "new", "--baseline", "old").exit_code == 1


@pytest.mark.parametrize(
    ("name", "flags", "figures"),
    [
        ("one-row-twice", ["--repeats"], {"accuracy": [0.75, 0.9]}),
        # One of 100 cases has a 429, then a right answer: half right, or right.
        ("retried-error", ["--repeats", "--unserved", "wrong"], {"accuracy": [0.995]}),
        ("retried-error", ["--repeats", "--unserved", "missing"], {"accuracy": [1]}),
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
