from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.integrate import quad
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import NearestCentroid

from rocarc.errors import InputError
from rocarc.paper.benchmark import baselines, intervals
from rocarc.paper.benchmark.draws import Draw, Protocol, make_draw
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.records import read_table, write_table
from rocarc.paper.simulations import coverage, estimates, power, published, timing
from rocarc.paper.simulations.distributions import Runs, clipped_columns, unit_normals
from rocarc.paper.simulations.propositions import hull_length

PROTOCOL = Protocol(seed=0, n_pos=[6, 12], n_neg=50, trials=2, folds=3, alphas=[0.1, 1], shards=1)


@pytest.fixture
def features():
    classes = np.arange(300) % 3
    train, test = np.random.default_rng(0).normal(3 * np.eye(3)[classes], 1, (2, 300, 3))
    return FeatureSet(["007", "NA", 'a,"b"'], train, classes, test, classes)


def test_a_draw_has_distinct_training_rows_of_the_right_classes(features):
    draw = make_draw(replace(features, test=None), PROTOCOL, 1, 12, 0)
    rows = [features.train.tolist().index(row) for row in draw.X.tolist()]
    assert len(set(rows)) == 62
    np.testing.assert_array_equal(features.train_labels[rows] == 1, draw.positive)
    assert np.bincount(draw.folds[draw.positive]).tolist() == [4, 4, 4]
    assert not np.array_equal(draw.X, make_draw(features, PROTOCOL, 1, 12, 1).X)


def test_a_method_that_is_not_tuned_gets_the_same_rows_without_the_tuning_keys(features):
    bare = Protocol(seed=0, n_pos=[12], n_neg=50, trials=1, shards=1)
    ours, theirs = (make_draw(features, protocol, 1, 12, 0) for protocol in (bare, PROTOCOL))
    np.testing.assert_array_equal(ours.X, theirs.X)


@pytest.mark.parametrize("steps", [400, 1], ids=["together", "out of steps"])
@pytest.mark.parametrize("width", [3, 100])
def test_tuning_chooses_as_a_grid_search_would(steps, width, monkeypatch):
    monkeypatch.setattr("rocarc.core.margins._MAX_STEPS", steps)
    rng, y, alphas = np.random.default_rng(0), np.arange(90) < 30, [100, 1, 0.01]
    # The shift is along a narrow direction, which a large penalty hides.
    X = rng.normal(size=(90, width)) * 0.3 + rng.normal(size=(90, 1)) * 2
    X[:, 0] += y
    draw = Draw(X, y, np.arange(90) % 3, alphas)
    grid = {"C": [2 / (alpha * 60) for alpha in alphas]}
    model = LogisticRegression(class_weight="balanced", solver="newton-cholesky")
    search = GridSearchCV(model, grid, scoring="roc_auc", cv=PredefinedSplit(draw.folds)).fit(X, y)
    (choice,) = baselines.logistic_tuned(draw).choices
    assert float(choice.value) == alphas[search.best_index_] < 100


def test_the_tuned_logistic_baseline_is_class_balanced(features):
    draw = make_draw(features, PROTOCOL, 0, 12, 0)
    expected = LogisticRegression(C=2 / (0.1 * 62), class_weight="balanced", tol=1e-8).fit(
        draw.X, draw.positive
    )
    np.testing.assert_allclose(
        draw.fit(baselines.balanced_logistic_path, 0.1).coef, expected.coef_[0], atol=1e-3
    )


def test_the_difference_of_means_classifies_as_the_nearest_centroid_does(features):
    draw = make_draw(features, PROTOCOL, 0, 12, 0)
    expected = NearestCentroid().fit(draw.X, draw.positive).predict(features.test)
    scores = baselines.mean_difference(draw).model.scores(features.test)
    np.testing.assert_array_equal(scores > 0, expected)


def test_tables_read_back_exactly(features, tmp_path):
    table = pd.DataFrame({"class": features.classes, "auc": features.train[0]})
    write_table(tmp_path / "a.csv", table)
    assert read_table(tmp_path / "a.csv").to_dict() == table.to_dict()


def test_intervals_match_scipys():
    x, y = np.random.default_rng(0).lognormal(size=(2, 30))
    assert intervals.mean_interval(y)[1:] == pytest.approx(
        tuple(stats.ttest_1samp(y, 0).confidence_interval())
    )
    line, slope = stats.linregress(np.log(x), np.log(y)), intervals.log_log_slope(x, y)
    assert slope.high == pytest.approx(line.slope + stats.t.ppf(0.975, 28) * line.stderr)
    assert intervals.last_decade([100, 316, 1000, 3162]) == [316, 1000, 3162]


def test_the_hull_of_a_dented_curve():
    fpr, tpr = np.array([0, 0, 0.5, 0.5, 1]), np.array([0, 0.5, 0.5, 1, 1])
    assert hull_length(fpr, tpr) == pytest.approx(1 + np.sqrt(0.5))


def test_the_time_budget_stops_only_the_slow_method(monkeypatch):
    clock = [0.0]

    def taking(power):
        class Slow(DummyClassifier):
            def fit(self, X, y):
                clock[0] += (len(X) / 20) ** power
                return super().fit(X, y)

        return Slow(), power

    monkeypatch.setattr(timing, "perf_counter", lambda: clock[0])
    limits = {"timing_sizes": [10, 100, 1000], "timing_repeats": 3, "timing_budget": 250}
    times = timing.sweep({"fast": taking(1), "slow": taking(2)}, seed=0, **limits)
    counts = times.groupby(["method", "n"]).size()
    assert counts["fast"].to_dict() == {10: 3, 100: 3, 1000: 2}
    assert counts["slow"].to_dict() == {10: 3, 100: 2}


def test_a_method_that_raises_is_timed_up_to_that_size():
    class Limited(DummyClassifier):
        def fit(self, X, y):
            if len(X) > 100:
                raise InputError("too many rows")
            return super().fit(X, y)

    limits = {"timing_sizes": [10, 100, 1000], "timing_repeats": 1, "timing_budget": 9, "seed": 0}
    times = timing.sweep({"m": (Limited(), 1)}, records_failures=True, **limits)
    assert times[["n", "failure"]].fillna("").to_numpy().tolist() == [
        [10, ""],
        [100, "it: too many rows"],
    ]
    with pytest.raises(InputError):
        timing.sweep({"m": (Limited(), 1)}, **limits)


def test_a_timed_fit_is_scored_on_other_rows_and_says_if_it_did_not_converge():
    models = {
        "sound": LogisticRegression(),
        "stopped": LogisticRegression(max_iter=1),
        "idle": DummyClassifier(),
    }
    limits = {"timing_sizes": [50], "timing_repeats": 1, "timing_budget": 99, "seed": 0}
    timed = timing.sweep({name: (model, 1) for name, model in models.items()}, **limits)
    with pytest.warns(match="converge"):
        fitted = [model.fit(*clipped_columns(50, 50, seed=0)) for model in models.values()]
    X, y = clipped_columns(2000, 2000, seed=0, stream=1)
    expected = [roc_auc_score(y, model.predict_proba(X)[:, 1]) for model in fitted]
    assert (timed["auc"].tolist(), expected[2]) == (pytest.approx(expected), 0.5)
    assert timed["converged"].tolist() == [True, False, True]


def test_the_area_value_at_the_true_angle_is_the_maximal_auc():
    X, y = unit_normals(100_000, np.random.default_rng(0))
    angle = np.arctan(np.exp(2 * X[:, 0]))
    assert estimates.area_value(angle, angle, y) == pytest.approx(stats.norm.cdf(2**0.5), abs=0.002)


def test_the_estimates_stand_beside_the_closed_forms_for_as_many_runs_as_were_asked():
    table = estimates.estimates(Runs(seed=0, max_runs=1, count=2))
    assert len(table) == 6 * 3 * 2
    closed_forms = [*stats.norm.cdf(np.array([0, 0.5, 1, 2, 3]) / 2**0.5), 2 / np.pi * np.arctan(2)]
    assert table["max_auc"].unique() == pytest.approx(closed_forms, abs=1e-6)
    largest = table[table["n"] == 1600]
    assert (largest["arc_length_estimate"] - largest["arc_length"]).abs().max() < 0.04
    assert (largest["max_auc_estimate"] - largest["max_auc"]).abs().max() < 0.04


def rejects_the_level(table):
    return (stats.binom.sf(table["misses"] - 1, table["runs"], table["level"]) < 0.001).any()


@pytest.mark.slow
def test_bounds_and_the_test_hold_their_level():
    table = coverage.coverage(Runs(seed=1), {"true": 60, "learnt": 6})
    assert set(table["scenario"]) == set(coverage.SCENARIOS)
    assert not rejects_the_level(table)


def test_the_coverage_simulation_catches_a_bound_that_is_too_bold(monkeypatch):
    monkeypatch.setattr("rocarc.comparison.bounds.auc_lower", lambda *_: 1.0)
    assert rejects_the_level(coverage.coverage(Runs(seed=1), {"true": 20}, slice(8, 10)))


def test_the_published_bumps_have_the_stated_density():
    first, _ = published.bumps(1, 0.8, 100_000, np.random.default_rng(0))
    area = quad(lambda t: np.exp(1 - 1 / (1 - t * t)), -1, 1)[0] / 2
    shares = np.bincount((4 * first[:, 0]).astype(int)) / len(first)
    assert np.abs(4 * shares - 1) == pytest.approx(0.8 * area, abs=0.02)


@pytest.mark.slow
def test_most_of_a_published_difference_is_detected():
    (row,) = power.power(Runs(0, max_runs=12), slice(1)).to_dict("records")
    assert (row["draws"], row["MMD-FUSE"]) == (12, 0.945)
    assert row["compare"] >= 0.75
