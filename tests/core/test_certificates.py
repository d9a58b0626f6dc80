from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from rocarc.core import certificates
from rocarc.core.betting import mean_lower, p_value_above_half
from rocarc.core.certificates import Scored, proportion_lower
from rocarc.core.permutation import fused_test, rank_test
from rocarc.paper.simulations.distributions import labels

CHANCES = np.linspace(0.02, 0.98, 49)


def tosses(n):
    return np.array(list(product([0.0, 1.0], repeat=n)))


def chance_of(outcomes, p):
    return np.where(outcomes, p, 1 - p).prod(axis=1)


@pytest.mark.parametrize("variance", [0.001, 0.25])
def test_the_betting_bound_holds_its_level_over_every_sequence_of_coins(variance):
    outcomes = tosses(9)
    lower = np.array([mean_lower(one, 0.1, variance) for one in outcomes])
    assert 0.05 < max(chance_of(outcomes, p)[lower > p].sum() for p in CHANCES) <= 0.1


@pytest.mark.parametrize("centres", [np.array([0.5, 0.5]), np.array([0.9, 0.3])])
def test_a_bet_on_two_coins_at_once_holds_its_level_whatever_was_guessed(centres):
    outcomes = tosses(10)
    lower = np.array([mean_lower(one.reshape(2, 5).T, 0.1, 0.1, 0.3, centres) for one in outcomes])
    misses = [
        chance_of(outcomes, np.repeat([p, q], 5))[lower > max(0.3, (p + q) / 2)].sum()
        for p, q in product(CHANCES, repeat=2)
    ]
    assert 0.03 < max(misses) <= 0.1


def test_the_betting_p_value_holds_its_level_over_every_sequence_of_fair_coins():
    p_values = np.array([p_value_above_half(one, np.array([0.4, 1]), 0.05) for one in tosses(11)])
    for level in (0.01, 0.05, 0.2):
        assert 0 < np.mean(p_values <= level) <= level


def test_the_betting_bound_comes_close_to_the_normal_interval():
    values = np.random.default_rng(0).beta(6, 2, (30, 1000))
    slack = np.mean([draw.mean() - mean_lower(draw, 0.05, draw.var()) for draw in values])
    assert 0.9 < slack / (1.645 * stats.beta(6, 2).std() / 1000**0.5) < 1.25


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_a_blocks_value_is_the_auc_of_its_rows_with_equal_groups(seed, per_block):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(20), rng.integers(1, 5, 20))
    rows = Scored.of(rng.integers(0, 4, len(group)) * 1.0, group < 7, group)
    block, weight = rows.deal(per_block, rng)
    expected = [
        roc_auc_score(
            rows.positive[in_block],
            rows.values[in_block],
            sample_weight=1 / np.bincount(group)[group[in_block]],
        )
        for in_block in block == np.unique(block)[:, None]
    ]
    np.testing.assert_allclose(certificates._block_aucs(rows, block, weight), expected, atol=1e-12)


@pytest.mark.parametrize("count", [0, 1, 17, 30])
def test_the_proportion_bound_is_clopper_pearsons(count):
    expected = stats.binomtest(count, 30, alternative="greater").proportion_ci(0.9).low
    assert proportion_lower(count, 30, 0.1) == pytest.approx(expected)


def test_the_fused_test_is_exact_whichever_labelling_is_the_true_one():
    rng = np.random.default_rng(0)
    statistics = np.vstack([rng.chisquare(2, (3, 100)), rng.integers(0, 2, 100), np.ones(100)])
    p_values = [fused_test(np.roll(statistics, k, axis=1), np.ones(5)) for k in range(100)]
    assert np.sort(p_values) == pytest.approx(np.arange(1, 101) / 100, abs=0.011)
    assert (np.sort(p_values) >= np.arange(1, 101) / 100 - 1e-12).all()


def test_the_p_value_matches_enumeration_with_ties():
    scores, y = np.array([3, 2, 2, 1, 0, 2, 1, 1, 0, 0, 0, 3.0]), labels(4, 8)
    ranks = stats.rankdata(scores)
    expected = np.mean([sum(chosen) >= ranks[y].sum() for chosen in combinations(ranks, 4)])
    assert rank_test(scores, y, 0.05, np.random.default_rng(0)) == pytest.approx(expected, abs=0.02)


def test_the_p_value_matches_mann_whitney_on_many_scores():
    rng, y = np.random.default_rng(1), labels(3000, 2000)
    scores = rng.normal(0.03 * y)
    expected = stats.mannwhitneyu(scores[y], scores[~y], alternative="greater").pvalue
    assert rank_test(scores, y, 0.05, rng) == pytest.approx(expected, abs=0.03)


def test_with_no_hit_the_p_value_is_hoeffdings():
    y = labels(40, 60)
    assert rank_test(y * 1.0, y, 0.05, np.random.default_rng(0)) == pytest.approx(2.0**-40, abs=0)
