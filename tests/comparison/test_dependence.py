import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import ndtr
from scipy.stats import binom, kstest

from rocarc import AssumptionWarning, InputError, compare
from rocarc.comparison.pipeline import Settings, compare_read
from rocarc.comparison.pooled import pooled_test
from rocarc.comparison.scoring.discriminator import Discriminator
from rocarc.inference.levels import Level
from rocarc.inference.units import split_rows
from rocarc.reading.api import ReadOptions, read_two
from tests.command import pooled

RUNS = 80
# A procedure that is wrong 5% of the time exceeds this once in 200 seeds.
ALLOWED = binom.isf(0.005, RUNS, 0.05)


def subjects(rng, shared, shift=0.0):
    """40 subjects a sample, with 1 to 30 nearly equal rows each. Rows have unit variance."""
    centres = rng.normal(0, 0.99, (80, 10))
    ids = [
        np.repeat(side, rng.choice([1, 3, 30], 40))
        for side in (np.arange(40), np.arange(40) + 40 - shared)
    ]
    x_pos, x_neg = (rng.normal(centres[side], np.sqrt(1 - 0.99**2)) for side in ids)
    x_pos[:, 0] += shift
    return x_pos, x_neg, tuple(ids)


def series(rng, n=1500):
    return lfilter([1], [1, -0.9], rng.normal(size=(n + 100, 10)), axis=0)[100:]


def quietly(*samples, **options):
    with warnings.catch_warnings(action="ignore", category=AssumptionWarning):
        return compare(*samples, model="linear", **options)


def unguarded(*samples):
    """What the bounds would say if every row were taken for independent."""
    settings = Settings(Level(0.95), "linear", 0, None)
    return compare_read(read_two(*samples, ReadOptions()), settings)


def false_claims(results):
    claims = [
        (r.p_value <= 0.05, r.max_auc_lower > 0.5, r.tv_lower > 0, r.arc_length_lower > 2**0.5)
        for r in results
    ]
    return np.sum(claims, axis=0).max()


@pytest.mark.slow
@pytest.mark.parametrize("shared", [0, 20, 40])
def test_groups_restore_the_level_for_unequal_and_shared_subjects(shared):
    rng = np.random.default_rng(shared)
    draws = [subjects(rng, shared) for _ in range(RUNS)]
    assert false_claims(quietly(a, b, groups=ids) for a, b, ids in draws) <= ALLOWED
    assert false_claims(unguarded(a, b) for a, b, _ in draws[:20]) > 15


@pytest.mark.slow
def test_groups_still_find_and_cover_a_real_difference():
    rng = np.random.default_rng(0)
    draws = [subjects(rng, 20, shift=3) for _ in range(20)]
    lower = np.array([quietly(a, b, groups=ids).max_auc_lower for a, b, ids in draws])
    assert np.median(lower) > 0.6
    assert lower.max() <= ndtr(3 / np.sqrt(2))


@pytest.mark.slow
def test_blocks_restore_the_level_for_a_time_series():
    rng = np.random.default_rng(0)
    draws = [(series(rng), series(rng)) for _ in range(RUNS)]
    answers = []
    for pair in draws:
        with suppress(InputError):
            answers.append(quietly(*pair, block=60))
    # A chance difference may come with a chance memory, and be refused. That counts as an error.
    assert false_claims(answers) + RUNS - len(answers) <= ALLOWED
    assert false_claims(unguarded(*pair) for pair in draws[:20]) > 15


def test_no_group_crosses_the_split_a_fold_or_the_certificate():
    rng = np.random.default_rng(0)
    ids = subjects(rng, 20)[2]
    group, positive = np.concatenate(ids), np.repeat([True, False], list(map(len, ids)))
    split = split_rows(positive, group, rng)
    assert not set(group[split.train]) & set(group[split.held_out])
    assert pd.Series(split.folds).groupby(group[split.train]).nunique().max() == 1
    assert sorted(group[split.held_out[split.independent]]) == sorted(set(group[split.held_out]))


def test_held_out_categories_leave_the_training_scores_alone():
    def training_scores():
        rows = pooled(words[:60], words[60:])[1].take(split.train)
        fit = Discriminator().fit(rows, positive[split.train], folds=split.folds)
        return fit.fitted_.out_of_fold

    rng = np.random.default_rng(0)
    words = np.char.add("w", rng.integers(0, 30, (120, 5)).astype(str))
    positive = np.arange(120) < 60
    split = split_rows(positive, np.arange(120), rng)
    before = training_scores()
    words[split.held_out] = np.char.add("w", rng.integers(0, 90, (60, 5)).astype(str))
    after = training_scores()
    np.testing.assert_array_equal(before, after)


def test_a_column_can_name_the_groups_in_any_type():
    x_pos, x_neg, ids = subjects(np.random.default_rng(0), 20)
    first = pd.DataFrame(x_pos).assign(who=ids[0].astype(float))
    second = pd.DataFrame(x_neg).assign(who=ids[1].astype(str))
    assert quietly(first, second, groups="who") == quietly(x_pos, x_neg, groups=ids)


def broken(kind, rng):
    real, other = rng.normal(size=(2, 600, 5))
    return {
        "600 rows are in both samples": (real[:, 0], rng.permutation(real[:, 0])),
        "significantly below 1/2": (real, rng.normal(real, 0.05)),
        'Column "2" alone separates': (real, other + np.eye(5)[2] * 50),
    }[kind]


@pytest.mark.parametrize(
    "kind",
    [
        "600 rows are in both samples",
        "significantly below 1/2",
        'Column "2" alone separates',
    ],
)
def test_a_broken_assumption_gets_its_warning(kind):
    with pytest.warns(AssumptionWarning) as caught:
        compare(*broken(kind, np.random.default_rng(0)))
    assert any(kind in str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    "law",
    [
        "normal",
        "coins",
        "rounded",
        "correlated categories",
        "rare",
        "many words",
    ],
)
def test_independent_rows_get_no_warning(law):
    rng = np.random.default_rng(0)
    normal = rng.normal(size=(2, 2000, 8))
    x_pos, x_neg = {
        "normal": normal,
        "coins": normal > 0,
        "rounded": normal[:, :, 0].round(2),
        "correlated categories": (normal + 2 * rng.normal(size=(2, 2000, 1)) > 0),
        "rare": normal > 3,
        "many words": normal[:, :, 0].round(3).astype(str),
    }[law]
    with warnings.catch_warnings(record=True, action="always") as caught:
        compare(x_pos, x_neg, model="linear")
    assert [str(warning.message) for warning in caught] == []


@pytest.mark.parametrize(("width", "decimals"), [(1, 0), (1, 2), (2, 1)])
def test_rounding_in_one_sample_is_not_blamed_on_copies(width, decimals):
    fine, coarse = np.random.default_rng(0).normal(size=(2, 2000, width))
    with pytest.warns(AssumptionWarning) as caught:
        compare(fine, coarse.round(decimals), model="linear")
    assert "round=" in str(caught[0].message)
    assert not any("repeated" in str(warning.message) for warning in caught)


@pytest.mark.slow
def test_the_pooled_test_holds_its_level_on_sorted_rows_with_categories_and_gaps():
    """Sorting makes the order of appearance depend on the labels, and the test must not see it."""
    p_values = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        frames = [
            pd.DataFrame(
                {"kind": rng.choice([*"abcdefgh"], n), "x": rng.choice([np.nan, 0, 1.5], n)}
            )
            for n in (15, 60)
        ]
        positive, pool = pooled(*(side.sort_values(["kind", "x"]) for side in frames))
        p_values.append(pooled_test(pool, split_rows(positive, np.arange(75), rng), 0.05))
    assert kstest(p_values, "uniform").pvalue > 0.005


@pytest.mark.slow
def test_unequal_and_shared_groups_do_not_fool_the_pooled_test():
    p_values = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x_pos, x_neg, ids = subjects(rng, 40)
        positive, pool = pooled(x_pos[:, :2], x_neg[:, :2])
        split = split_rows(positive, np.concatenate(ids), rng, grouped=True)
        p_values.append(pooled_test(pool, split, 0.05))
    assert kstest(p_values, "uniform").pvalue > 0.005
