"""Samples that share rows or strata are not certified to differ, and a real difference still is."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import ndtr
from scipy.stats import binom, kstest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from rocarc import compare
from rocarc.comparison.scoring.discriminator import Discriminator
from rocarc.diagnostics import Remarks
from rocarc.inference.levels import Level
from rocarc.inference.units import split_rows
from rocarc.paper.simulations.designs import design_levels
from rocarc.paper.simulations.distributions import Runs
from rocarc.reading.opening import open_table
from rocarc.reading.options import ReadOptions
from rocarc.reading.schema import Schema
from tests.command import pooled

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
WORDS = [
    f"{a}{b}{c}" for a in "bdfgklmp" for b in ("an", "er", "ilo", "us") for c in ("ta", "ne", "sk")
]


def accounts(rows, rng):
    shop = rng.integers(rows // 4, size=rows)
    return pd.DataFrame(
        {
            "shop": [f"s{k}" for k in shop],
            "motto": [
                " ".join(np.random.default_rng(k).choice(WORDS, 4)) + f" {rng.choice(WORDS)}"
                for k in shop
            ],
            "rent": shop * 7 % 1000 / 8,
            "spend": rng.gamma(2, 30, rows).round(2),
        }
    )


def stratified(table, every):
    dealt = table.sort_values("shop", kind="stable")
    is_second = np.arange(len(table)) % every == 0
    return dealt[~is_second], dealt[is_second]


DESIGNS = {
    "copy": (lambda t: (t, t), 1100),
    "snapshots": (lambda t: (t[:1000], t[100:]), 900),
    "grown": (lambda t: (t[:800], t), 800),
    "a few leaked rows": (lambda t: (t[:553], t[550:]), 3),
    "snapshots with a column drawn again": (
        lambda t: (t[:1000], t[100:].assign(spend=t.spend[:1000].to_numpy())),
        0,
    ),
    "halves of each category": (lambda t: stratified(t, 2), 0),
    "a quarter of each category": (lambda t: stratified(t, 4), 0),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_samples_of_one_table_get_no_certificate_and_are_told_what_they_share(design):
    cut, n_shared = DESIGNS[design]
    sides = cut(accounts(1100, rng := np.random.default_rng(0)))
    result = compare(*(side.sample(frac=1, random_state=rng) for side in sides))
    assert (result.differs, result.n_shared) == (False, n_shared)
    said = " ".join([*result.notes, *result.warnings])
    assert (f"{n_shared:,} rows are in both samples" in said) == (n_shared > 0)


def test_new_rows_that_differ_are_a_difference_of_the_samples_as_given():
    table = (rng := np.random.default_rng(0)).normal(size=(5500, 3))
    table[5000:, 0] += 3
    result, truth = (
        compare(table[:5000], rng.permutation(table[500:])),
        0.9 * 0.5 + 0.1 * ndtr(3 / 2**0.5),
    )
    assert 0.51 < result.max_auc_lower < truth == pytest.approx(result.max_auc, abs=0.02)
    assert result.findings[0].share_neg == pytest.approx(0.1, abs=0.03)
    assert (result.warnings, result.notes[0].code) == ((), "shared-rows")


def test_each_row_is_held_out_with_one_chance_and_no_twin_is_used_twice():
    positive, unit = np.arange(300) < 100, np.append(np.arange(100), np.arange(20, 220))
    held = np.zeros(300)
    for seed in range(400):
        split = split_rows(positive, unit, seed)
        assert len(set(unit[split.held_out])) == len(split.held_out)
        assert not set(unit[split.held_out]) & set(unit[split.train])
        held[split.held_out] += 1 / 400
    kinds = [held[:20], held[20:100], held[100:180], held[180:]]
    assert list(map(np.mean, kinds)) == pytest.approx([0.5 - 0.8 / 6] * 4, abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("shared", [0, 100])
def test_ties_of_coarse_values_are_not_taken_for_twins(shared):
    """Joining them would let a model that remembers rows rank the held-out ones well."""
    p_values = []
    for seed in range(100):
        table = np.random.default_rng(seed).integers(25, size=(800 - shared, 2))
        p_values.append(compare(table[:400], table[-400:], model=KNeighborsClassifier(1)).p_value)
    assert kstest(p_values, "uniform", alternative="greater").pvalue > 0.005


class CentredOnItsBatch(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def decision_function(self, X):
        return np.full(len(X), abs(np.mean(X)))


def test_a_batch_of_held_out_rows_gives_no_label_away(monkeypatch):
    monkeypatch.setattr("rocarc.comparison.pipeline._SCORED_AT_ONCE", 60)
    draws = np.random.default_rng(0).normal(size=(20, 2, 200))
    rejected = sum(compare(*pair, model=CentredOnItsBatch()).differs for pair in draws)
    assert rejected <= binom.isf(0.005, 20, 0.05)


def test_a_slow_wander_shows_in_the_blocks_means():
    rng = np.random.default_rng(2)
    series = lfilter([0.02], [1, -0.9995], rng.normal(size=8000)) + rng.normal(size=8000)
    with pytest.raises(ValueError, match="Neighbouring rows are alike"):
        compare(series[:4000], series[4000:], block=50, model="linear")


def test_types_and_codes_do_not_depend_on_which_sample_holds_a_row():
    """The first rare cells are words, and most of all are serial numbers."""
    cells = np.array([*(f"{word} x" for word in WORDS), *(f"id{k}" for k in range(904))])
    kinds = set()
    for order in (
        np.arange(1000),
        np.arange(1000)[::-1],
        np.random.default_rng(0).permutation(1000),
    ):
        pool = pooled(cells[order][:500], cells[order][500:])[1]
        kinds.add((pool.columns[0].kind, *pool.values[np.argsort(order), 0]))
    assert len(kinds) == 1


@pytest.mark.parametrize("model", ["auto", "linear", "quadratic", "kernel", "boosting"])
def test_a_pickled_discriminator_scores_new_rows_through_the_schema(model):
    def sample(frame):
        return schema.apply(open_table(frame, "table", ReadOptions()).table, Remarks())

    rng = np.random.default_rng(0)
    table, positive = accounts(400, rng), np.arange(400) % 2 == 0
    table["spend"] += 60 * positive
    schema, (train,) = Schema.infer(
        [open_table(table[:300], "table", ReadOptions()).table], ReadOptions(), Remarks()
    )
    fitted = Discriminator(model).fit(train, positive[:300], folds=np.arange(300) // 100)
    scores = pickle.loads(pickle.dumps(fitted)).decision_function(sample(table[300:]))
    np.testing.assert_array_equal(scores, fitted.decision_function(sample(table[300:])))
    assert scores[-1] == pytest.approx(fitted.decision_function(sample(table[-1:]))[0])
    assert roc_auc_score(positive[300:], scores) > 0.7


@pytest.mark.slow
def test_findings_blocks_shared_rows_and_many_samples_hold_their_level():
    """With 60 runs, a check that erred one time in five would fail this nine times in ten."""
    table = design_levels(Runs(seed=1), 60)
    assert len(set(table["scenario"])) == 4
    assert table["misses"].max() <= binom.isf(0.01, 60, 0.05)


@pytest.mark.slow
def test_that_simulation_fails_without_the_union_bound(monkeypatch):
    monkeypatch.setattr(Level, "alpha", 0.05)
    monkeypatch.setattr(
        "rocarc.comparison.pipeline.with_verdict", lambda result, p: replace(result, p_value=p)
    )
    table = design_levels(Runs(seed=1), 100, slice(3, 4)).set_index("check")
    assert table["misses"]["test"] > binom.isf(0.005, 100, 0.05)
