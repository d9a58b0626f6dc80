"""What the paper's methods are measured against."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from rocarc.core.arrays import Bools, Floats
from rocarc.core.design import Design, Solution
from rocarc.core.margins import fit_logistic
from rocarc.core.pairwise import fit_pairwise
from rocarc.paper.benchmark.draws import Draw, Fit
from rocarc.paper.benchmark.folds import logistic_folds, pairwise_folds

_MAX_ITER = 5000


def pairwise(draw: Draw) -> Fit:
    """Minimise the pairwise squared loss, with no penalty."""
    return Fit(draw.fit(pairwise_path, 0.0))


def pairwise_tuned(draw: Draw) -> Fit:
    """Minimise the pairwise squared loss, with the penalty that cross-validation chooses."""
    return draw.tuned(pairwise_path, pairwise_folds)


def logistic_tuned(draw: Draw) -> Fit:
    """Fit class-balanced logistic regression, with the penalty that cross-validation chooses."""
    return draw.tuned(balanced_logistic_path, logistic_folds)


def logistic(draw: Draw) -> Fit:
    """Fit logistic regression with no penalty and no class weights."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        # Draws are often separable. L-BFGS then stops where the gradient has vanished.
        model = LogisticRegression(C=np.inf, max_iter=_MAX_ITER).fit(draw.X, draw.positive)
    n_iter = int(model.n_iter_[0])
    return Fit(Solution(model.coef_[0], model.intercept_[0], np.nan, n_iter, n_iter < _MAX_ITER))


def mean_difference(draw: Draw) -> Fit:
    """Score along the difference of the two classes' means, with zero midway between them."""
    positives = draw.X[draw.positive].mean(axis=0)
    negatives = draw.X[~draw.positive].mean(axis=0)
    direction = positives - negatives
    intercept = -float(direction @ (positives + negatives)) / 2
    return Fit(Solution(direction, intercept, np.nan, n_iter=0, converged=True))


def pairwise_path(X: Floats, positive: Bools, alphas: Sequence[float]) -> Iterator[Solution]:
    """Yield the minimiser of the pairwise squared loss for each penalty, in closed form."""
    design = Design(X, positive)
    return (fit_pairwise(design.basis(alpha), "squared") for alpha in alphas)


def balanced_logistic_path(
    X: Floats, positive: Bools, alphas: Sequence[float]
) -> Iterator[Solution]:
    """Yield class-balanced logistic regression for each penalty.

    As in problem (8), the objective is two class means plus α‖β‖²/2, so that α means the same.
    """
    solution = None
    for alpha in alphas:
        solution = fit_logistic(X, positive, alpha, solution)
        yield solution
