from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rocarc import tv_bounds
from rocarc.core.certificates import auc_lower, mean_lower, p_value, proportion_lower
from rocarc.experiments.laws import Scenario, exact, labels, random_discrete, shifted_normals

# Shift; arc length, maximal AUC, total variation; the paper's lower bound and the sharp bounds.
REFERENCE = [
    (0, 1.41421356, 0.5, 0, 0, 0, 0),
    (0.5, 1.45444703, 0.63816320, 0.19741265, 0.03675853, 0.06868283, 0.24022507),
    (1, 1.54646934, 0.76024994, 0.38292492, 0.12545010, 0.22577473, 0.44247452),
    (2, 1.74982296, 0.92135040, 0.68268949, 0.35632224, 0.57292107, 0.72865643),
    (3, 1.89154467, 0.98305257, 0.86638560, 0.57877132, 0.81485518, 0.88824019),
]


@pytest.mark.parametrize("row", REFERENCE)
def test_reference_values_for_shifted_normals(row):
    truth = exact(*shifted_normals(row[0])[1:])
    found = [*truth, tv_bounds(truth.arc_length, "paper")[0], *tv_bounds(truth.arc_length)]
    np.testing.assert_allclose(found, row[1:], rtol=0, atol=1e-7)


def test_reference_values_for_a_change_of_scale():
    wide = stats.norm(0, 2)
    truth = Scenario(stats.norm(), wide).truth(wide)
    np.testing.assert_allclose(truth, [1.51616653, 0.70483276, 0.32267457], rtol=0, atol=1e-7)


@given(st.floats(np.sqrt(2), 2))
def test_the_papers_lower_bound_is_the_maximum_over_a(length):
    a = np.linspace(1e-6, 1, 200_001)
    candidates = 2 / np.pi * ((length - 2 * np.sqrt(1 - a**2)) / a + np.arccos(a) - np.arcsin(a))
    assert tv_bounds(length, "paper")[0] == pytest.approx(candidates.max(), abs=1e-5)


@given(st.integers(0, 10**6))
def test_the_sharp_bounds_hold_inside_the_papers(seed):
    truth = exact(*random_discrete(np.random.default_rng(seed)))
    sharp, paper = tv_bounds(truth.arc_length), tv_bounds(truth.arc_length, "paper")
    assert np.diff([paper[0], sharp[0], truth.tv, sharp[1], paper[1]]).min() > -1e-7


def test_round_off_is_clipped_and_nonsense_refused():
    assert tv_bounds(np.sqrt(2) - 1e-12) == (0, 0)
    assert tv_bounds(2 + 1e-12) == pytest.approx((1, 1))
    for length in (1.0, 2.1, np.nan):
        with pytest.raises(ValueError, match="arc length lies in"):
            tv_bounds(length)
    with pytest.raises(ValueError, match="'sharp' or 'paper'"):
        tv_bounds(1.5, "best")


def test_the_auc_bound_inverts_the_divergence():
    assert auc_lower(1.0, 20, 0.05) == pytest.approx(0.05 ** (1 / 20))
    lower = auc_lower(0.8, 100, 0.05)
    assert 100 * stats.entropy([0.8, 0.2], [lower, 1 - lower]) == pytest.approx(np.log(20))
    assert auc_lower(0.55, 100, 0.05) == auc_lower(0.1, 100, 0.05) == 0.5


@pytest.mark.parametrize("count", [0, 1, 17, 30])
def test_the_proportion_bound_is_clopper_pearsons(count):
    expected = stats.binomtest(count, 30, alternative="greater").proportion_ci(0.9).low
    assert proportion_lower(np.arange(30) < count, 0.1) == pytest.approx(expected)


@pytest.mark.parametrize("n", [5, 60])
def test_the_mean_bound_holds_its_level_exactly_on_coins(n):
    counts = np.arange(n + 1)
    lower = np.array([mean_lower((np.arange(n) < count) * 1.0, 0.05) for count in counts])
    misses = [stats.binom.pmf(counts, n, p)[lower > p].sum() for p in np.linspace(0.01, 0.99, 99)]
    assert 0.001 < max(misses) <= 0.05


def test_the_mean_bound_gains_from_a_small_variance():
    assert 0.69 < mean_lower(np.random.default_rng(0).uniform(0.65, 0.75, 1000), 0.05) < 0.7


def test_the_p_value_matches_enumeration_with_ties():
    scores, y = np.array([3, 2, 2, 1, 0, 2, 1, 1, 0, 0, 0, 3.0]), labels(4, 8)
    ranks = stats.rankdata(scores)
    expected = np.mean([sum(chosen) >= ranks[y].sum() for chosen in combinations(ranks, 4)])
    assert p_value(scores, y, np.random.default_rng(0)) == pytest.approx(expected, abs=0.02)


def test_the_p_value_matches_mann_whitney_on_many_scores():
    rng, y = np.random.default_rng(1), labels(3000, 2000)
    scores = rng.normal(0.03 * y)
    expected = stats.mannwhitneyu(scores[y], scores[~y], alternative="greater").pvalue
    assert p_value(scores, y, rng) == pytest.approx(expected, abs=0.03)


def test_with_no_hit_the_p_value_is_hoeffdings():
    y = labels(40, 60)
    assert p_value(y * 1.0, y, np.random.default_rng(0)) == pytest.approx(2.0**-40, abs=0)
