from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from sklearn.metrics import roc_auc_score
from sklearn.metrics import roc_curve as sklearn_curve

from rocarc import LogRatio, PairwiseAUC
from rocarc.core.design import balanced
from rocarc.core.pairwise import PAIR_LOSSES, all_pairs, sorted_hinge
from rocarc.core.roc import auc, roc_curve
from rocarc.core.unconstrained import arc_loss, balanced_logistic
from rocarc.paper.simulations.distributions import labels, unit_normals

tied_scores = st.lists(st.integers(-6, 6), min_size=4, max_size=40).map(lambda v: np.array(v) / 2)
DEFINITIONS = {
    "squared": lambda z: (1 - z) ** 2,
    "squared_hinge": lambda z: np.maximum(0, 1 - z) ** 2,
    "logistic": lambda z: np.log1p(np.exp(-z)),
}


@pytest.mark.parametrize(
    "loss",
    [
        arc_loss,
        balanced_logistic,
        sorted_hinge,
        *(partial(all_pairs, f) for f in PAIR_LOSSES.values()),
    ],
)
def test_gradients_match_finite_differences(loss):
    scores, y = np.random.default_rng(0).normal(size=12), labels(5, 7)
    mass = balanced(y, np.arange(1.0, 13))
    np.testing.assert_allclose(
        loss(scores, y, mass)[1], approx_fprime(scores, lambda s: loss(s, y, mass)[0]), atol=1e-6
    )


@given(tied_scores, st.integers(1, 3))
def test_sorting_gives_the_hinge_over_all_pairs(scores, n_pos):
    y = labels(n_pos, len(scores) - n_pos)
    rows = (scores, y, balanced(y, 1.0 + np.arange(len(y)) % 3))
    for fast, slow in zip(
        sorted_hinge(*rows), all_pairs(PAIR_LOSSES["squared_hinge"], *rows), strict=True
    ):
        np.testing.assert_allclose(fast, slow, atol=1e-10)


@pytest.mark.parametrize("algorithm", ["auto", "naive"])
@pytest.mark.parametrize("loss", DEFINITIONS)
def test_pairwise_fits_minimise_the_definition(loss, algorithm):
    y = labels(30, 300)
    X = np.random.default_rng(0).normal(size=(330, 3)) * [1, 3, 0.5] + y[:, None] + 50
    pairs = (X[y][:, None] - X[~y]).reshape(-1, 3)
    expected = minimize(lambda b: DEFINITIONS[loss](pairs @ b).mean() + 0.05 * b @ b, np.zeros(3))
    model = PairwiseAUC(loss, algorithm, alpha=0.1).fit(X, y)
    scores = model.decision_function(X)
    np.testing.assert_allclose(model.coef_, expected.x, atol=1e-4)
    assert model.objective_ == pytest.approx(expected.fun, abs=1e-8)
    assert scores[y].mean() == pytest.approx(-scores[~y].mean())


def test_the_log_ratio_loss_is_equation_28_and_does_not_overflow():
    scores, y = np.array([0.3, -2, 5000, 1, -0.5, 5000, -5000]), labels(3, 4)
    angle = np.arctan(np.exp(scores.clip(-100, 100)))
    assert arc_loss(scores, y, balanced(y, np.ones(len(y))))[0] == pytest.approx(
        -np.sin(angle[y]).mean() - np.cos(angle[~y]).mean()
    )


def test_the_log_ratio_is_recovered_whatever_the_class_sizes():
    X, y = unit_normals(60_000, np.random.default_rng(0))
    model = LogRatio(alpha=0).fit(X[45_000:], y[45_000:])
    np.testing.assert_allclose([*model.coef_, model.intercept_], [2, 0], atol=0.05)


@given(tied_scores, st.integers(1, 3))
def test_roc_curves_and_areas_match_scikit_learns(scores, n_pos):
    y, weight = labels(n_pos, len(scores) - n_pos), 1.0 + np.arange(len(scores))
    assert auc(scores, y) == pytest.approx(roc_auc_score(y, scores))
    expected = sklearn_curve(y, scores, sample_weight=weight, drop_intermediate=False)[:2]
    np.testing.assert_allclose(roc_curve(scores, y, weight), expected)
