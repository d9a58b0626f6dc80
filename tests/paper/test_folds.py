"""All folds at once, against solvers that take one fit at a time by other methods."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from rocarc.core.arctan import soft_path, two_step_path
from rocarc.core.design import Design
from rocarc.core.margins import fit_logistic
from rocarc.core.pairwise import fit_pairwise
from rocarc.core.tuning import stratified_folds
from rocarc.paper.benchmark import folds as together
from rocarc.paper.simulations.distributions import clipped_columns

# Far beyond 300, step 1's angles differ by less than the rounding that decides their ties.
ALPHAS = [300, 10, 0.1, 0.01]


def two_step(X, y, alpha):
    return next(two_step_path(X, y, [alpha])).coef


def soft(X, y, alpha):
    return next(soft_path(X, y, [alpha])).coef


def logistic(X, y, alpha):
    model = LogisticRegression(class_weight="balanced", tol=1e-10, solver="newton-cholesky")
    return model.fit(X, y, np.full(len(y), 2 / (alpha * len(y)))).coef_[0]


def pairwise(X, y, alpha):
    return fit_pairwise(Design(X, y).basis(alpha), "squared", naive=True).coef


def columns(case):
    X, y = clipped_columns(25, 402, seed=0)
    if case == "one column":
        return X[:, :1] + y[:, None] / 4, y
    if case == "constant and repeated columns":
        return np.column_stack([X[:, :5], X[:, :2], np.full(len(X), 0.1)]), y
    return X, y


@pytest.mark.parametrize("case", ["clipped", "one column", "constant and repeated columns"])
@pytest.mark.parametrize("exact", [two_step, soft, logistic, pairwise])
def test_each_folds_fit_is_the_exact_one_on_its_training_rows(exact, case):
    X, y = columns(case)
    folds = stratified_folds(y, 4, np.random.default_rng(0))
    coefs = getattr(together, f"{exact.__name__}_folds")(X, y, folds, ALPHAS)
    for fold, k in np.ndindex(4, len(ALPHAS)):
        expected = exact(X[folds != fold], y[folds != fold], ALPHAS[k])
        # These fits only rank penalties, and stop early. The worst here is 2.1% off: two-step, on
        # repeated columns.
        assert np.linalg.norm(coefs[fold, k] - expected) < 0.03 * np.linalg.norm(expected)


@pytest.mark.parametrize("alpha", ALPHAS)
@pytest.mark.parametrize("scale", [1, np.logspace(-3, 4, 50)], ids=["alike", "badly scaled"])
def test_the_final_logistic_fit_is_scikit_learns(alpha, scale):
    X, y = columns("clipped")
    fit = fit_logistic(X * scale, y, alpha)
    assert fit.converged
    np.testing.assert_allclose(fit.coef * scale, logistic(X * scale, y, alpha) * scale, atol=1e-5)
