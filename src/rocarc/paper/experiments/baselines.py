"""What the paper's methods are measured against."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from rocarc.core.arrays import Bools, Floats, class_masses
from rocarc.core.design import Design, Solution
from rocarc.core.folds import logistic_folds, pairwise_folds
from rocarc.core.pairwise import fit_pairwise
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.experiments.auc import Draw, Fit, Protocol, save_shard, score_shard
from rocarc.paper.records import Output

_MAX_ITER = 5000


def write_shard(
    features: Path, shard: int, table: Output, fits: Output, *, tuning: str, **protocol: Any
) -> None:
    """Score the plain or the tuned methods on one shard of the draws."""
    found, methods = FeatureSet.load(features), {"plain": plain, "tuned": tuned}[tuning]
    save_shard(score_shard(found, Protocol(**protocol), shard, methods), table, fits)


def plain(draw: Draw) -> dict[str, Fit]:
    """Pairwise squared loss and logistic regression, without a penalty."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        # Draws are often separable. L-BFGS then stops where the gradient has vanished.
        logistic = LogisticRegression(C=np.inf, max_iter=_MAX_ITER).fit(draw.X, draw.positive)
    return {
        "pairwise_squared": Fit(draw.fit(pairwise_path, 0.0)),
        "logistic": Fit(_solution(logistic)),
    }


def tuned(draw: Draw) -> dict[str, Fit]:
    """The same with a penalty, and with balanced classes. The scored fit is scikit-learn's."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return {
            "pairwise_squared_tuned": draw.tuned(pairwise_path, pairwise_folds),
            "logistic_tuned": draw.tuned(balanced_logistic_path, logistic_folds),
        }


def pairwise_path(X: Floats, positive: Bools, alphas: Sequence[float]) -> Iterator[Solution]:
    """The squared loss in closed form."""
    design = Design(X, positive)
    return (fit_pairwise(design.basis(alpha), "squared") for alpha in alphas)


def balanced_logistic_path(
    X: Floats, positive: Bools, alphas: Sequence[float]
) -> Iterator[Solution]:
    """Like problem (8), the sum of two class means plus α‖β‖²/2, so that α means the same."""
    model = LogisticRegression(solver="newton-cholesky", warm_start=True, max_iter=_MAX_ITER)
    for alpha in alphas:
        model.C = 1 / alpha
        yield _solution(model.fit(X, positive, sample_weight=class_masses(positive)))


def _solution(model: LogisticRegression) -> Solution:
    n_iter = int(model.n_iter_[0])
    return Solution(model.coef_[0].copy(), model.intercept_[0], np.nan, n_iter, n_iter < _MAX_ITER)
