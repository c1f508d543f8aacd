"""The what-if's script by itself: its ranges, and which options have a go-ahead."""

import json
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest

from sitegen.pages.environment import script
from tests.scoring.support import SWITCH, answers, corpus
from tests.scoring.test_what_if import counted, inputs_for

pytestmark = pytest.mark.xdist_group("what-if")

CALL = """text => {
    const [counts, inputs] = JSON.parse(text);
    return months(counts, { ...inputs, prices: new Map(Object.entries(inputs.prices)) });
}"""


@pytest.fixture
def months(open_page):
    tab = open_page("about:blank")
    tab.add_script_tag(content=script("what_if_month"))

    def months(counts, inputs):
        found = tab.evaluate(CALL, json.dumps([counts, inputs], default=vars))
        return [SimpleNamespace(**month) for month in found]

    return months


def second_margin(months, cases, results):
    counts = counted(cases, results)
    return months(counts, inputs_for(counts, review=100))[1].margin


def test_repeats_and_groups_are_no_more_evidence_and_missing_cases_are_less(months):
    cases, a, b = corpus("mmmmffff"), "mmffmfff", "mmmfffff"
    once = second_margin(months, cases, {"a": answers(a), "b": answers(b)})
    assert second_margin(months, cases, {"a": answers(*[a] * 9), "b": answers(*[b] * 9)}) == once
    assert second_margin(months, cases, {"a": answers(f".{a[1:]}"), "b": answers(b)}) > once
    many, results = corpus("mmmmffff" * 9), {"a": answers(a * 9), "b": answers(b * 9)}
    grouped = [case | {"group": f"g{n % 8}"} for n, case in enumerate(many)]
    assert (
        second_margin(months, grouped, results) >= once > 2 * second_margin(months, many, results)
    )
    spanning = [case | {"group": f"g{n % 4}"} for n, case in enumerate(many)]
    assert [counted(each, results).power for each in (grouped, spanning)] == [2, 1]


@pytest.mark.parametrize(("cases", "wrong", "unsure"), [(10, 0.3, 0.2), (60, 0.03, 0.4)])
def test_ranges_cover_the_truth(months, cases, wrong, unsure):
    """Two graders cost the same, but err on different cases: the worst way to share them."""
    rng, labels, covered = np.random.default_rng(1), "m" * cases + "f" * cases, []
    for _ in range(40):
        draws, results = rng.random(2 * cases), {}
        for id_, luck in (("a", draws), ("b", 1 - draws)):
            fates = [luck < wrong, luck < wrong + unsure]
            given = np.select(fates, [list(labels[::-1]), "u"], list(labels))
            results[id_] = answers("".join(given))
        counts = counted(corpus(labels), results)
        other = months(counts, inputs_for(counts, (0.2, 0.8, 0), review=30, miss=200, alarm=1))[1]
        covered.append(other.extra <= other.margin)
    assert fmean(covered) >= 0.95


LABELS = "m" * 150 + "f" * 150
PRICED = {"cost_usd": 0.001}


def approved(months, counts, **changes):
    """For each way that is shown, cheapest first."""
    found = [(counts.ways[m.way], m) for m in months(counts, inputs_for(counts, **changes))]
    return [(" ".join([way.setup, *way.evaluators]), month.approved) for way, month in found]


@pytest.mark.parametrize("speedup", [2, 1000])
def test_no_switch_gets_a_go_ahead_that_the_verdict_withholds(months, speedup):
    results = {
        "new": answers(LABELS, model_ms=10, confidence=0.9, **PRICED),
        "third": answers(LABELS, cost_usd=0.002),
        "old": answers(LABELS, model_ms=900, cost_usd=3),
    }
    wanted = SWITCH | {"min_speedup": speedup}
    counts = counted(corpus(LABELS), results, switch=wanted, sample="random")
    others = [("alone third", False), ("alone old", True), ("people", True)]
    assert approved(months, counts) == [("alone new", speedup == 2), *others]
    moved = dict(approved(months, counts, positions=[95]))
    assert not moved["incumbent new old"] and not moved["person new"]
    chosen = counted(corpus(LABELS), results, switch=wanted)
    assert approved(months, chosen) == [("alone new", False), *others]


def test_a_verdict_for_a_fallback_does_not_approve_the_candidate_alone(months):
    results = {
        "new": answers("-" * 15 + LABELS[15:], model_ms=10, **PRICED),
        "old": answers(LABELS, model_ms=900, cost_usd=300),
    }
    found = approved(months, counted(corpus(LABELS), results, switch=SWITCH, sample="random"))
    assert found[0] == ("alone new", False) and ("incumbent new old", True) in found


def test_a_way_with_no_case_of_an_outcome_in_the_mix_is_left_out(months):
    counts = counted(corpus("mmff"), {"whole": answers("mmff"), "half": answers("mm..")})
    assert [name for name, _ in approved(months, counts)] == ["alone whole", "people"]
    assert len(approved(months, counts, shares=(1, 0, 0))) == 3
    assert approved(months, counts, shares=(0.5, 0.49, 0.01)) == []
