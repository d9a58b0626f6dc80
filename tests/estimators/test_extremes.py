"""Extreme values stall no fit, and flatten none in silence."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from rocarc import (
    ArctanRatio,
    ArctanRatioCV,
    AssumptionWarning,
    InputError,
    LogRatio,
    PairwiseAUC,
    TwoStepAUC,
)

# Their loss lets a row lie as far out on its own side as it likes.
FLAT_LOSSES = [
    ArctanRatio(),
    ArctanRatioCV("linear"),
    LogRatio(),
    PairwiseAUC("squared_hinge"),
    PairwiseAUC("logistic"),
]
CONSTRAINED = [TwoStepAUC(), ArctanRatio(constraint="hard")]
pytestmark = pytest.mark.filterwarnings("error::rocarc.AssumptionWarning")


def shifted(n=300):
    """Odd rows are positive, and the first column alone tells them, with an AUC of 0.856."""
    y = np.arange(n) % 2
    return np.random.default_rng(0).normal(size=(n, 4)) + np.outer(y, [1.5, 0, 0, 0]), y


def auc_on_sound_rows(model):
    X, y = shifted(4000)
    return roc_auc_score(y[2000:], model.decision_function(X[2000:]))


def long_tailed(n=6000):
    rng = np.random.default_rng(0)
    delay = rng.lognormal(0, 1.5, n)
    y = delay * rng.lognormal(0, 0.5, n) > 8
    return np.column_stack([delay / delay.std(), np.eye(40)[rng.integers(0, 40, n)]]), y


@pytest.mark.parametrize("wild", [1e6, 9_999_999_999, 1e13])
@pytest.mark.parametrize("estimator", FLAT_LOSSES, ids=repr)
def test_a_wild_value_on_its_own_side_stalls_no_fit(estimator, wild):
    """At 100 the row's loss has already vanished, so the optimum is the same beyond."""
    X, y = shifted()
    X[1, 0] = 100
    expected = clone(estimator).fit(X, y)
    X[1, 0] = wild
    model = clone(estimator).fit(X, y)
    assert model.objective_ == pytest.approx(expected.objective_, abs=1e-6)
    np.testing.assert_allclose(model.coef_, expected.coef_, atol=2e-3)


@pytest.mark.parametrize("wild", [999, 9_999_999_999, np.finfo(np.float32).max])
@pytest.mark.parametrize("cells", [np.s_[0, 0], np.s_[1, 0], np.s_[0, :], np.s_[:7, 0]], ids=str)
@pytest.mark.parametrize("estimator", [*FLAT_LOSSES, PairwiseAUC()], ids=repr)
def test_wild_values_anywhere_leave_the_ranking_good(estimator, cells, wild):
    X, y = shifted()
    X[cells] = wild
    with warnings.catch_warnings(action="ignore", category=AssumptionWarning):
        assert auc_on_sound_rows(clone(estimator).fit(X, y)) > 0.83


@pytest.mark.parametrize("n", [300, 20_000])
def test_clipping_is_told_with_the_columns_name(n):
    X, y = shifted(n)
    X[0, 0] = 1e9
    frame = pd.DataFrame(X, columns=list("abcd"))
    with pytest.warns(AssumptionWarning, match='Column "a" .* clipped'):
        ArctanRatio().fit(frame, y)
    assert frame.iloc[0, 0] == 1e9


def test_the_default_ranks_a_long_tail_as_well_as_its_column_does():
    X, y = long_tailed()
    scores = ArctanRatio().fit(X[:4000], y[:4000]).decision_function(X[4000:])
    assert roc_auc_score(y[4000:], scores) > roc_auc_score(y[4000:], X[4000:, 0]) - 0.02


@pytest.mark.parametrize("estimator", CONSTRAINED, ids=repr)
def test_the_papers_fit_warns_of_a_long_tail_and_keeps_its_constraint(estimator):
    X, y = long_tailed()
    with pytest.warns(AssumptionWarning, match="Column 0 .* flatten"):
        model = clone(estimator).fit(X, y)
    assert np.abs(model.decision_function(X)).max() < np.pi / 4 + 1e-7


@pytest.mark.parametrize("estimator", [*CONSTRAINED, *FLAT_LOSSES, PairwiseAUC()], ids=repr)
def test_a_rare_indicator_and_a_tail_that_tells_nothing_get_no_warning(estimator):
    X, y = shifted()
    X[:, 1] = np.arange(len(y)) < 2
    X[:, 2] = np.random.default_rng(1).lognormal(0, 2, len(y))
    assert auc_on_sound_rows(clone(estimator).fit(X, y)) > 0.83


def test_a_number_whose_square_overflows_is_refused():
    X, y = shifted()
    X[5, 2] = -1e308
    with pytest.raises(InputError, match="Column 2 holds a number beyond"):
        LogRatio().fit(X, y)
