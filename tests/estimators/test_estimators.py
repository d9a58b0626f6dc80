import pickle
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.references import Problem, slsqp
from rocarc import ArctanRatio, ArctanRatioCV, LogRatio, PairwiseAUC, TwoStepAUC
from rocarc.paper.simulations.distributions import labels, unit_normals

FIVE = [ArctanRatio(), ArctanRatioCV(), TwoStepAUC(), LogRatio(), PairwiseAUC()]
UNPENALISED = [ArctanRatio(alpha=0), TwoStepAUC(alpha=0), LogRatio(alpha=0), PairwiseAUC(alpha=0)]
OTHERS = [
    ArctanRatio("rbf", n_landmarks=30),
    TwoStepAUC("rbf"),
    ArctanRatioCV("linear"),
    PairwiseAUC("squared_hinge"),
    PairwiseAUC("logistic"),
    ArctanRatio(constraint="hard"),
    ArctanRatio("rbf", constraint="hard"),
    ArctanRatioCV(constraint="hard"),
    ArctanRatioCV(selection="average", alphas=(1, 0.01)),
    ArctanRatioCV(constraint="hard", selection="average"),
    ArctanRatioCV("linear", constraint="hard", selection="average"),
]
each = pytest.mark.parametrize("estimator", FIVE + UNPENALISED + OTHERS, ids=repr)


@pytest.fixture
def data():
    y = labels(40, 60)
    return np.random.default_rng(0).normal(size=(100, 3)) + y[:, None], y


@pytest.mark.parametrize("estimator", FIVE + OTHERS, ids=repr)
def test_scikit_learns_checks_pass_with_none_skipped(estimator, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    assert {result["status"] for result in check_estimator(estimator)} == {"passed"}


@pytest.mark.parametrize("estimator", FIVE, ids=repr)
def test_a_grid_search_over_a_pipeline(estimator, data):
    pipeline = make_pipeline(StandardScaler(), estimator)
    key, values = ("cv", [2, 3]) if hasattr(estimator, "cv") else ("alpha", [0.01, 1])
    search = GridSearchCV(
        pipeline,
        {f"{pipeline.steps[1][0]}__{key}": values},
        scoring="roc_auc",
        cv=3,
        error_score="raise",
    )
    assert search.fit(data[0], np.where(data[1], "yes", "no")).best_score_ > 0.8


@each
def test_other_random_draws_between_two_fits_change_nothing(estimator, data):
    first = clone(estimator).fit(*data).decision_function(data[0])
    np.random.random(10)  # noqa: NPY002
    np.testing.assert_array_equal(clone(estimator).fit(*data).decision_function(data[0]), first)


@each
def test_a_rows_value_does_not_depend_on_the_other_rows(estimator, data):
    model = clone(estimator).fit(*data)
    np.testing.assert_allclose(
        model.decision_function(data[0][7:8]), model.decision_function(data[0])[7:8], atol=1e-9
    )


@each
def test_a_constant_column_changes_nothing(estimator, data):
    X, y = data
    wider = np.column_stack([np.full(len(X), 0.1), X])
    expected = clone(estimator).fit(X, y).decision_function(X)
    np.testing.assert_allclose(
        clone(estimator).fit(wider, y).decision_function(wider), expected, atol=1e-6
    )


@each
@pytest.mark.parametrize("shape", ["identical columns", "more columns than rows", "all constant"])
def test_degenerate_columns_give_a_finite_fit(estimator, shape, data):
    X, y = data
    X = {
        "identical columns": np.tile(X, 2),
        "more columns than rows": np.random.default_rng(0).normal(size=(100, 300)) + y[:, None],
        "all constant": np.full_like(X, 0.1),
    }[shape]
    area = roc_auc_score(y, clone(estimator).fit(X, y).decision_function(X))
    assert area == 0.5 if shape == "all constant" else area > 0.8


@each
def test_a_wide_gap_gives_auc_one(estimator, data):
    X, y = data
    X[:, 0] += 1000 * y
    model = clone(estimator).fit(X, y)
    assert roc_auc_score(y, model.decision_function(X)) == 1
    assert not hasattr(model, "arc_length") or 1.99 < model.arc_length(X, y) <= 2


@each
def test_an_empty_class_is_named(estimator, data):
    for label, empty in ((0, "positive"), (1, "negative")):
        with pytest.raises(ValueError, match=f"the {empty} class is empty"):
            clone(estimator).fit(data[0], np.full(100, label))


@each
def test_one_positive_gives_a_fit_or_says_how_many_are_needed(estimator, data):
    X, y = data[0][39:], data[1][39:]
    if isinstance(estimator, ArctanRatioCV):
        with pytest.raises(ValueError, match="at least 2 rows of each class"):
            clone(estimator).fit(X, y)
    else:
        assert np.isfinite(clone(estimator).fit(X, y).decision_function(X)).all()


@pytest.mark.parametrize("estimator", FIVE, ids=repr)
def test_nan_is_named(estimator, data):
    data[0][3, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        clone(estimator).fit(*data)


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (ArctanRatio(alpha=-1), "alpha"),
        (LogRatio(alpha="1e-3"), "alpha"),
        (TwoStepAUC("poly"), "kernel"),
        (ArctanRatio("rbf", bandwidth=0), "bandwidth"),
        (ArctanRatioCV(alphas=[]), "alphas"),
        (ArctanRatioCV(cv=1), "cv"),
        (PairwiseAUC("hinge"), "loss"),
        (ArctanRatio(constraint="none"), "constraint"),
        (ArctanRatioCV(selection="mean"), "selection"),
        (ArctanRatioCV(cv="five"), "cv"),
        (ArctanRatioCV(cv=[(range(40), range(40, 100))]), "cv"),
        (LogRatio(tol=0), "tol"),
        (TwoStepAUC(max_iter=0), "max_iter"),
    ],
)
def test_a_bad_parameter_is_named(estimator, name, data):
    with pytest.raises(ValueError, match=f"^{name} must"):
        estimator.fit(*data)


@pytest.mark.parametrize("estimator", FIVE[:4] + OTHERS[3:8], ids=repr)
def test_a_fit_that_runs_out_of_iterations_warns(estimator, data):
    with pytest.warns(ConvergenceWarning):
        assert clone(estimator).set_params(max_iter=1).fit(*data).n_iter_ <= 2


@pytest.mark.parametrize("estimator", [FIVE[0], *FIVE[2:4], OTHERS[3], OTHERS[5]], ids=repr)
def test_a_loose_tolerance_stops_sooner(estimator, data):
    tight, loose = clone(estimator).fit(*data), clone(estimator).set_params(tol=1e-3).fit(*data)
    assert loose.n_iter_ < tight.n_iter_
    assert loose.objective_ == pytest.approx(tight.objective_, abs=0.02)


@pytest.mark.parametrize("estimator", [FIVE[0], *FIVE[2:], *OTHERS[3:7]], ids=repr)
def test_weights_count_as_copies_among_many_rows_too(estimator):
    rng, y = np.random.default_rng(0), labels(100, 120)
    X, counts = rng.normal(size=(220, 3)) + y[:, None], rng.integers(0, 4, 220)
    copied = clone(estimator).fit(X.repeat(counts, axis=0), y.repeat(counts))
    weighted = clone(estimator).fit(X, y, counts)
    np.testing.assert_allclose(
        weighted.decision_function(X), copied.decision_function(X), atol=1e-3
    )


@pytest.mark.parametrize("unit", [1e-7, 1e-12])
@pytest.mark.parametrize("estimator", [FIVE[0], *FIVE[3:], OTHERS[3], OTHERS[5]], ids=repr)
def test_tiny_units_still_give_the_optimums_direction(estimator, unit, data):
    X, y = data
    # Where the penalty is all the curvature, that is the difference of the means.
    expected, model = X[y].mean(axis=0) - X[~y].mean(axis=0), clone(estimator).fit(unit * X, y)
    np.testing.assert_allclose(model.coef_ / model.coef_[0], expected / expected[0], rtol=1e-3)


@pytest.mark.parametrize("constraint", ["hard", "soft"])
def test_a_splitter_chooses_as_scikit_learns_search_would(constraint, data):
    groups, alphas = np.arange(100) % 7, [10, 1, 0.1, 0.01]
    ours = ArctanRatioCV("linear", alphas=alphas, cv=GroupKFold(3), constraint=constraint)
    search = GridSearchCV(
        ArctanRatio(constraint=constraint),
        {"alpha": alphas},
        cv=GroupKFold(3),
        scoring=ArctanRatio.arc_length,
    )
    lengths = search.fit(*data, groups=groups).cv_results_["mean_test_score"]
    chosen = alphas.index(ours.fit(*data, groups=groups).alpha_)
    assert lengths[chosen] > lengths.max() - 1e-4 > lengths[1]
    assert ours.set_params(cv=LeaveOneOut()).fit(*data).alpha_ < 10


@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
def test_the_soft_fit_ranks_a_real_table_better_than_the_hard_one():
    X, y = load_breast_cancer(return_X_y=True)
    hard, soft = (
        cross_val_score(
            make_pipeline(StandardScaler(), ArctanRatio(alpha=0.1, constraint=c)),
            X,
            y,
            scoring="roc_auc",
        ).mean()
        for c in ("hard", "soft")
    )
    assert soft > max(hard, 0.99)


def test_an_average_is_closer_to_the_true_angle_than_the_best_candidate():
    x, errors = np.linspace(-2, 2, 41), {"best": 0, "average": 0}
    for run, selection in product(range(30), errors):
        model = ArctanRatioCV(selection=selection)
        angle = model.fit(*unit_normals(100, np.random.default_rng(run))).angle(x[:, None])
        errors[selection] += ((angle - np.arctan(np.exp(2 * x))) ** 2).mean()
    assert errors["average"] < 0.85 * errors["best"]


def test_the_angle_is_clipped_and_the_decision_is_not(data):
    model, far = ArctanRatio().fit(*data), 100 * data[0]
    unclipped = far @ model.coef_ + model.intercept_
    np.testing.assert_allclose(model.decision_function(far), unclipped - np.pi / 4)
    np.testing.assert_allclose(model.angle(far), unclipped.clip(0, np.pi / 2))


def test_a_small_kernel_fit_is_exact(data):
    X, y = data[0][20:70], data[1][20:70]
    values, vectors = np.linalg.eigh(np.exp(-cdist(X, X, "sqeuclidean") / (2 * 1.5**2)))
    problem = Problem(vectors * np.sqrt(values.clip(0)), y, 0.01)
    expected, model = slsqp(problem), ArctanRatio("rbf", 0.01, 1.5, constraint="hard").fit(X, y)
    assert model.objective_ == pytest.approx(problem.objective(expected), abs=1e-7)
    np.testing.assert_allclose(model.angle(X), problem.constraints(expected), atol=1e-4)


def test_nystroem_features_find_a_change_of_scale():
    rng, y = np.random.default_rng(0), labels(20_000, 20_000)
    train, test = rng.normal(0, 1 + y, (2, len(y)))[:, :, None]
    assert ArctanRatio("rbf").fit(train, y).arc_length(test, y) == pytest.approx(
        1.51616653, abs=0.01
    )


def test_cross_validation_avoids_a_bandwidth_that_overfits():
    X, y = unit_normals(100, np.random.default_rng(0))
    model = ArctanRatioCV(bandwidth_factors=[0.001, 1], alphas=[1000, 0.01]).fit(X, y)
    assert model.bandwidth_ > 1
    assert model.alpha_ == 0.01


@pytest.mark.parametrize("estimator", [ArctanRatio, ArctanRatioCV, TwoStepAUC])
def test_columns_are_selected_by_a_linear_fit_and_not_by_a_kernel_fit(estimator, data):
    X, y = data
    X[:, [0, 2]] -= y[:, None]
    assert RFE(estimator("linear"), n_features_to_select=1).fit(X, y).support_.tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="should have `coef_`"):
        RFE(estimator("rbf")).fit(X, y)
    with pytest.raises(ValueError, match="should have `coef_`"):
        SelectFromModel(estimator("rbf")).fit(X, y).transform(X)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_fit_in_the_form_of_earlier_releases_still_scores(kernel, data):
    model = ArctanRatio(kernel, constraint="hard").fit(*data)
    expected = model.decision_function(data[0])
    vars(model)["coef_"] = vars(model).pop("_coef")
    del model.constraint
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.constraint == "hard"
    np.testing.assert_array_equal(loaded.decision_function(data[0]), expected)
