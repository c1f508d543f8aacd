"""The what-if counts against a replay of the rows."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from sitegen import api
from sitegen.scoring.figures import score_study
from sitegen.scoring.what_if import count
from sitegen.scoring.what_if_month import Inputs, months
from tests.scoring.support import QUESTIONS, SWITCH, answers, corpus, random_rows, study, thinned
from tests.shapes import choice


def counted(*arguments, **settings):
    return count(score_study(study(*arguments, **settings)))


def inputs_for(counts, shares=(0.5, 0.5, 0), **changes):
    starts = [dial.start for dial in counts.dials]
    return replace(Inputs(1000, list(shares), 50, 10, 4, 3, counts.prices, starts), **changes)


def keeps(question, row, edges):
    if "answer" not in row:
        return False
    if question["type"] == "choice":
        return row["probabilities"][row["answer"]] >= edges[0]
    if question["type"] == "score":
        return abs(row["score"] - round(row["score"])) <= edges[0] + 1e-9
    p = row["probability"]
    return p >= edges[1] - 1e-9 if row["answer"] == "yes" else p <= edges[0] + 1e-9


def replayed(question, cases, results, way, edges):
    """By outcome: the mean over cases of each case's share wrong, reviewed and handed on."""
    outcome = {each["name"]: each.get("outcome", each["name"]) for each in question["options"]}

    def fate(row, label):
        if "answer" not in row or outcome[row["answer"]] == question.get("abstain"):
            return np.array([0, 1, 0])
        if positive := question.get("positive"):
            return np.array(
                [(outcome[row["answer"]] == positive) != (outcome[label] == positive), 0, 0]
            )
        return np.array([row["answer"] != label, 0, 0])

    found = defaultdict(list)
    for case in (case for case in cases if case["expected"]):
        sides = [[r for r in results[id_] if r["case"] == case["id"]] for id_ in way.evaluators]
        if not all(sides):
            continue
        first = [fate(row, case["expected"]) for row in sides[0]]
        behind = [np.array([0, 1, 0])] * len(first)
        if way.setup == "incumbent":
            old = [fate(row, case["expected"]) + np.array([0, 0, 1]) for row in sides[1]]
            # The candidate's passes are numbered from 0, and the incumbent's from 1.
            alike = [row["pass"] + 1 for row in sides[0]] == [row["pass"] for row in sides[1]]
            behind = old if alike else [np.mean(old, axis=0)] * len(first)
        used = [
            own if way.setup == "alone" or keeps(question, row, edges) else other
            for row, own, other in zip(sides[0], first, behind, strict=True)
        ]
        found[outcome[case["expected"]]].append(np.mean(used, axis=0))
    return {name: np.mean(each, axis=0) for name, each in found.items()}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_month_is_what_a_replay_of_the_rows_gives(name, seed):
    question, rng = QUESTIONS[name], random.Random(seed)
    cases, results = random_rows(seed, question, size=60)
    results = thinned(results, seed) if seed else results
    counts = counted(cases, results, question, switch=SWITCH)
    sizes = [rng.random() for _ in counts.outcomes]
    shares, prices = [size / sum(sizes) for size in sizes], {"new": 2, "old": 30, "third": 7}
    for _ in range(3):
        positions = [rng.randrange(len(dial.values)) for dial in counts.dials]
        edges = [dial.values[at] for dial, at in zip(counts.dials, positions, strict=True)]
        found = months(counts, inputs_for(counts, shares, positions=positions, prices=prices))
        assert [m.cost for m in found] == sorted(m.cost for m in found) and len(found) >= 4
        for month in found:
            if not (way := counts.ways[month.way]).evaluators:
                continue
            rates = replayed(question, cases, results, way, edges)
            volumes = {
                group.names[0]: 1000 * share * rates[group.names[0]]
                for group, share in zip(counts.outcomes, shares, strict=True)
            }
            wrong, reviews, handed = sum(volumes.values())
            misses, _, _ = volumes.get(question.get("positive"), (0, 0, 0))
            money = 50 * misses + 10 * (wrong - misses) + 4 * reviews
            assert month.counts | {"money": month.cost} == pytest.approx(
                {
                    "misses": misses,
                    "alarms": wrong - misses,
                    "reviews": reviews,
                    "hours": reviews / 20,
                    "money": money + prices[way.evaluators[0]] + handed * 30 / 1000,
                },
                abs=0.05,
            )


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_dials_start_at_the_verdict_and_row_order_changes_nothing(name):
    cases, results = random_rows(4, QUESTIONS[name])
    figures = score_study(
        study(cases, results, QUESTIONS[name], switch=SWITCH | {"threshold": 0.8})
    )
    counts = count(figures)
    starts = {"choice": [0.8], "noul": [0.2, 0.8], "noul at 0.3": [0.12, 0.72], "score": [0.2]}
    assert [dial.values[dial.start] for dial in counts.dials] == starts[name]
    backwards = {id_: rows[::-1] for id_, rows in results.items()}
    assert (
        counted(cases[::-1], backwards, QUESTIONS[name], switch=SWITCH | {"threshold": 0.8})
        == counts
    )


def test_a_margin_is_bonett_and_prices_for_paired_answers():
    """Of 40 spoilt cases, a alone misses 9, b alone misses 2, and both miss 5."""
    results = {"a": answers("f" * 14 + "m" * 26), "b": answers("m" * 9 + "f" * 7 + "m" * 24)}
    counts = counted(corpus("m" * 40), results)
    found = months(counts, inputs_for(counts, (1, 0, 0), review=0, miss=1))
    assert [counts.ways[month.way].evaluators for month in found] == [[], ["b"], ["a"]]
    p, q = 10 / 42, 3 / 42
    low = p - q - 1.959964 * np.sqrt((p + q - (p - q) ** 2) / 42)
    assert counts.ways[1].margins[0][0][0] == pytest.approx(7 / 40 - low, abs=1e-4)


def test_a_label_counts_for_the_cases_that_it_stands_for():
    """Half of the labels are on the tenth of the cases where the graders differ."""
    results = {"a": answers("f" * 100 + "m" * 900), "b": answers("m" * 1000)}
    grid = score_study(study(corpus("?" * 1000), results)).grid
    drawn = [case for line in grid.draw.lines for case in line[:20]]
    expected = np.where(np.isin(np.arange(1000), drawn), 0, -1)
    figures = score_study(study(corpus("m" * 1000), results))
    counts = count(replace(figures, grid=grid.under(expected, 0 * expected)))
    found = months(counts, inputs_for(counts, (1, 0, 0), review=100))
    assert [month.counts["misses"] for month in found] == pytest.approx([0, 100, 0])


def test_a_price_is_unknown_unless_most_answers_have_one():
    rows = [*answers("m", cost_usd=0.001), *answers(".mf")]
    assert counted(corpus("mmf"), {"a": rows}).prices == {"a": None}


def test_a_new_case_is_priced_as_the_first_pass():
    rows = [row | {"cost_usd": 0.05 if row["pass"] == 1 else 0.01} for row in answers("mf", "mf")]
    assert counted(corpus("mf"), {"a": rows}).prices == {"a": pytest.approx(50)}


def test_rare_outcomes_are_pooled_apart_from_those_with_no_label():
    cases = [{"id": str(n), "expected": f"variety_{n % 20}"} for n in range(49)]
    rows = [{"case": case["id"], "answer": "variety_0"} for case in cases]
    groups = counted(cases, {"a": rows}, choice(77)).outcomes
    assert [(len(g.names), g.cases) for g in groups] == [*[(1, 3)] * 9, (11, 22), (57, 0)]


def test_the_published_study(published):
    counts = count(score_study(api.load(published)))
    found = months(counts, inputs_for(counts, (0.05, 0.95, 0), checks=40_000))
    figures = {m.way: [round(m.counts[name]) for name in ("alarms", "reviews")] for m in found}
    assert (figures[0], figures[1]) == ([3_455, 18_143], [461, 6_785])
