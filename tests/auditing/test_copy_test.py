"""The scores against a direct computation, and the test and the bound against their levels."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from benchmarks.copy_levels import leaks_alone
from rocarc.auditing import closeness as module
from rocarc.auditing import shortlist
from rocarc.core.copying import count_copies
from rocarc.reading.api import read_two
from rocarc.reading.options import ReadOptions


def mixed(n, rng):
    number = np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n).round(3))
    kind = rng.choice(list("abcdefghij"), n)
    return pd.DataFrame({"x": number, "y": rng.integers(0, 10**6, n), "kind": kind})


def close(real, synthetic):
    samples = read_two(real, synthetic, ReadOptions()).samples
    return module.closeness(*samples, np.random.default_rng(0))


def test_the_scores_are_those_of_a_loop_over_all_pairs():
    rng = np.random.default_rng(0)
    real, synthetic = mixed(25, rng), mixed(15, rng)

    def between(name, a, b):
        values = real[name]
        if pd.isna(a) or pd.isna(b):
            return (0, values.isna().mean()) if pd.isna(a) and pd.isna(b) else (1, 1)
        if name == "kind":
            return (0, (values == a).mean()) if a == b else (1, 1)
        apart = abs(a - b) / (values.max() - values.min())
        return (apart, values.between(min(a, b), max(a, b)).mean()) if apart < 1 else (1, 1)

    cells = np.array(
        [
            [[between(name, row[name], other[name]) for name in real] for other in synthetic.iloc]
            for row in real.iloc
        ]
    )
    distance, likeness = np.sort(cells[..., 0].mean(2)), np.sort(np.log(cells[..., 1]).sum(2))
    expected = [
        distance[:, 0],
        distance[:, 0] / distance[:, 1:10].mean(1),
        likeness[:, 0],
        likeness[:, 0] - likeness[:, 1:10].mean(1),
    ]
    assert close(real, synthetic).scores == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize("searched_whole", [10**6, 100])
def test_a_shortlist_keeps_copies_and_is_blind_to_the_rows_order(searched_whole, monkeypatch):
    monkeypatch.setattr(module, "_CHEAP_CELLS", 0)
    monkeypatch.setattr(shortlist, "_SEARCHED_WHOLE", searched_whole)
    monkeypatch.setattr(shortlist, "_ROWS_A_CLUSTER", 100)
    rng = np.random.default_rng(1)
    real, synthetic = mixed(600, rng), mixed(3000, rng)
    synthetic[:40] = real[:40]
    # These keep one rare value, and lie far away in the other columns.
    synthetic.loc[40:59, "y"] = real["y"][40:60]
    found, order = close(real, synthetic), rng.permutation(600)
    assert (found.distance[:40] == 0).all()
    assert (found.twin[:40] == np.arange(40)).all()
    assert (found.scores[2, 40:60] <= np.log(1.01 / 600)).all()
    assert close(real.iloc[order], synthetic).scores == pytest.approx(found.scores[:, order])


@given(st.integers(10, 200), st.integers(10, 200), st.integers(0, 2**32 - 1))
def test_a_plain_copier_is_bounded_as_by_counting_coins(n_train, n_held, seed):
    is_train, rng = np.arange(n_train + n_held) < n_train, np.random.default_rng(seed)
    found = count_copies(1.0 - is_train[None], is_train, np.arange(len(is_train)), 0.05, rng)
    tries = 1 + sum(5 * 2**k < n_train for k in range(9))
    plausible = [
        c for c in range(n_train + 1) if binom.sf(c - 1, c, is_train.mean()) > 0.05 / tries
    ]
    assert found.p_value < 0.002
    assert found.lower == max(1, n_train - max(plausible))


@pytest.mark.parametrize(("n_train", "levels"), [(50, 10**6), (50, 2), (85, 3), (50, 1)])
def test_the_level_holds_with_ties_and_unequal_sizes(n_train, levels):
    is_train, rng = np.arange(100) < n_train, np.random.default_rng(levels)
    runs = (rng.integers(levels, size=(2, 100)) for _ in range(200))
    p_values = [count_copies(run, is_train, np.arange(100), 0.05, rng).p_value for run in runs]
    assert 2 <= np.sum(np.less_equal(p_values, 0.05)) <= 19


@pytest.mark.slow
@pytest.mark.parametrize("copied", ["none", "random", "outliers", "central"])
def test_the_bound_keeps_its_level(copied):
    rng, bounds, count = np.random.default_rng(3), [], 0 if copied == "none" else 40
    for _ in range(150):
        train, holdout, synthetic = rng.standard_t(3, (3, 120, 3))
        farness = np.linalg.norm(train, axis=1) * {"outliers": -1, "central": 1}.get(copied, 0)
        synthetic[:count] = train[np.argsort(farness, kind="stable")[:count]]
        bounds.append(round(120 * leaks_alone(synthetic, train, holdout, rng).share))
    assert np.greater(bounds, count).sum() <= 15
    assert np.median(bounds) >= count / 2


@pytest.mark.slow
@pytest.mark.parametrize("n_values", [3, 12, 30, 100, 10**6])
def test_the_three_statements_together_keep_their_level_from_coarse_to_fine_tables(n_values):
    rng = np.random.default_rng(n_values)
    runs = [leaks_alone(*rng.integers(n_values, size=(3, 60, 3)), rng) for _ in range(200)]
    assert sum(leaks.share > 0 for leaks in runs) <= binom.ppf(0.99, 200, 0.05)
    assert sum(leaks.has_seen_holdout for leaks in runs) <= binom.ppf(0.99, 200, 0.01)


def test_rows_that_come_near_to_repeating_make_no_single_match_a_copy():
    """No real row repeats in many of these draws, and a new row equals one by chance."""
    rng, n_tempting = np.random.default_rng(0), 0
    for _ in range(60):
        leaks = leaks_alone(*rng.integers(22, size=(3, 60, 3)), rng)
        n_tempting += leaks.exact.training > leaks.exact.holdout == 0
        assert leaks.exact.lower == 0
    assert n_tempting >= 6
