"""Intervals and tests, against fixed vectors, SciPy and brute force."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats as scipy

from sitegen.scoring import stats
from sitegen.scoring.frame import Frame
from sitegen.scoring.sample import Gaps, Sample


def plain(cases):
    return Sample.plain(Frame.apart(cases), np.zeros(cases, int)), np.arange(cases)


def rate_interval(right, passes):
    sample, rows = plain(len(passes))
    return sample.rate(rows, (right / passes)[:, None], passes).interval


def hits(*groups):
    """Each group is (cases, right passes of five)."""
    right = np.array([right for cases, right in groups for _ in range(cases)])
    return right, np.full(len(right), 5)


@pytest.mark.parametrize(
    ("groups", "interval"),
    [
        ([(5, 5)], (0.4782, 1)),
        ([(100, 5)], (0.9638, 1)),
        ([(100, 0)], (0, 0.0362)),
        ([(80, 5), (20, 0)], (0.7082, 0.8733)),
        ([(70, 5), (20, 3), (10, 0)], (0.7477, 0.8788)),
    ],
)
def test_accuracy_vectors(groups, interval):
    assert rate_interval(*hits(*groups)) == approx(interval, abs=5e-5)


@pytest.mark.parametrize(
    ("differences", "interval"),
    [
        ([0] * 100, (-0.0272, 0.0272)),
        ([1] * 15 + [-1] * 5 + [0] * 80, (0.0099, 0.1861)),
        ([0.4] * 20 + [-0.2] * 10 + [0] * 70, (0.0148, 0.1028)),
        ([1] * 5, (0.1958, 1)),
    ],
)
def test_paired_vectors(differences, interval):
    (sample, rows), d = plain(len(differences)), np.array(differences, float)[:, None]
    assert sample.gap(rows, Gaps(rows, d, d)).interval == approx(interval, abs=5e-5)


@pytest.mark.parametrize(("right", "cases"), [(0, 1), (1, 1), (3, 10), (59, 60)])
def test_one_pass_is_clopper_pearson(right, cases):
    exact = scipy.binomtest(right, cases).proportion_ci()
    assert rate_interval(np.arange(cases) < right, np.ones(cases, int)) == approx(tuple(exact))


def test_passes_never_count_for_more_than_independent_answers():
    exact = scipy.binomtest(300, 500).proportion_ci()
    assert rate_interval(*hits((100, 3))) == approx(tuple(exact))


@given(st.lists(st.integers(-6, 6), max_size=9))
def test_sign_flip_by_brute_force(differences):
    sums = np.array(list(product((1, -1), repeat=len(differences)))) @ np.array(differences)
    expected = np.mean(np.abs(sums) >= abs(sum(differences)))
    assert stats.sign_flip_p(np.array(differences, dtype=np.int64)) == approx(expected)


@pytest.mark.parametrize(
    ("wins", "losses", "error"),
    [(5, 0, 0), (6, 0, 0), (15, 5, 0), (520, 480, 0), (2050, 1950, 0.04)],
)
def test_sign_flip_on_one_pass_is_mcnemar(wins, losses, error):
    exact = scipy.binomtest(wins, wins + losses).pvalue
    p = stats.sign_flip_p(np.array([1] * wins + [-1] * losses + [0] * 9))
    assert p == approx(exact, rel=error or 1e-9)


def test_holm_keeps_the_order_and_stops_at_one():
    assert stats.holm([0.04, 0.01, 0.03, 0.005]) == approx([0.06, 0.03, 0.06, 0.02])
    assert stats.holm([0.6, 0.7]) == [1, 1]


@given(st.lists(st.lists(st.integers(0, 2), max_size=4), min_size=1, max_size=8))
def test_alpha_from_its_definition(cases):
    pairable = [case for case in cases if len(case) > 1]
    values = [value for case in pairable for value in case]
    within = sum(sum(a != b for a, b in combinations(c, 2)) / (len(c) - 1) for c in pairable)
    overall = sum(a != b for a, b in combinations(values, 2))
    expected = approx(1 - within * (len(values) - 1) / overall) if overall else None
    votes = np.array([[case.count(option) for option in range(3)] for case in cases])
    assert stats.krippendorff_alpha(votes) == expected


def test_the_interval_keeps_its_promise_with_uneven_passes():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        passes = rng.choice([1, 1, 1, 5, 20], 40)
        low, high = rate_interval(rng.binomial(passes, rng.beta(4, 1, 40)), passes)
        covered += low <= 0.8 <= high
    assert covered >= 950


PASSES = st.lists(st.booleans(), min_size=1, max_size=3)


@given(st.lists(st.tuples(PASSES, PASSES), max_size=3))
def test_reshuffling_by_brute_force(cases):
    deals = [[sum(hand) for hand in combinations(new + old, len(new))] for new, old in cases]
    seen = sum(sum(new) for new, _ in cases)
    expected = np.mean([sum(deal) <= seen for deal in product(*deals)])
    counts = [
        np.array([f(case[side]) for case in cases], int) for side in (0, 1) for f in (sum, len)
    ]
    assert stats.reshuffle_p(*counts) == approx(expected)
