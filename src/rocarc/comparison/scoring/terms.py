"""A logistic regression on a few chosen terms. Its odds are smooth, which weights need."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from rocarc.comparison.scoring.models import Model, Score, Training, cross_fit
from rocarc.core.arrays import Bools, Floats, Integers, class_masses
from rocarc.core.permutation import at_most

# So many rows of each sample, by the terms of so many features, take some 50 MB.
_ROWS, _FEATURES, _PAIRED = 5000, 150, 24
# Other models serve where more terms would be needed.
_MOST_TERMS = 8


def fit_terms(training: Training, ranked: Integers) -> Model:
    """Cross-fit the regression. ``ranked`` orders the features, the most promising first."""
    features = ranked[:_FEATURES]
    X = training.X[:, features]
    rng = np.random.default_rng(training.seed)
    rows = at_most(np.arange(len(X)), training.positive, _ROWS, rng)
    ordered = np.sort(X[rows], axis=0)
    shapes, count = _shapes(ordered, X[rows]), len(features)
    # A term is the product of two shapes. The last shape is 1, so a term can be a single one.
    first, second = np.triu_indices(min(count, _PAIRED))
    singles = np.arange(3 * count)
    factors = np.hstack(
        [[singles, np.full(3 * count, -1)], [first, second], [first + count, second + count]]
    )
    terms = shapes[:, factors[0]] * shapes[:, factors[1]]

    def fit(fold: int, held: Bools) -> Score:
        is_fitted = ~held[rows]
        chosen, model = _forward(terms[is_fitted], training.positive[rows][is_fitted])
        return partial(_log_odds, features, ordered, factors[:, chosen], model)

    return cross_fit("terms", training, fit)


def _shapes(ordered: Floats, X: Floats) -> Floats:
    """Return each feature, its rank between -1 and 1 and its absolute value, and a constant."""
    ranks = [
        (np.searchsorted(sorted_values, values) + np.searchsorted(sorted_values, values, "right"))
        / len(sorted_values)
        - 1
        for sorted_values, values in zip(ordered.T, X.T, strict=True)
    ]
    return np.column_stack([X, *ranks, np.abs(X), np.ones(len(X))]).astype(np.float32)


def _forward(terms: Floats, positive: Bools) -> tuple[list[int], Any]:
    """Add the term with the highest score statistic, while that is beyond the highest by chance."""
    mass, centred = class_masses(positive), terms - terms.mean(axis=0)
    squares = centred**2
    chosen: list[int] = []
    model = None
    chance = np.full(len(terms), 0.5)
    while len(chosen) < _MOST_TERMS:
        residuals = (mass * (positive - chance)).astype(np.float32)
        statistics = (residuals @ centred) ** 2 / (residuals**2 @ squares + 1e-12)
        if statistics.max() < 2 * np.log(terms.shape[1]) or statistics.argmax() in chosen:
            break
        chosen.append(int(statistics.argmax()))
        X = terms[:, chosen].astype(float)
        model = LogisticRegression(class_weight="balanced", solver="newton-cholesky")
        model.fit(X, positive)
        chance = model.predict_proba(X)[:, 1]
    return chosen, model


def _log_odds(
    features: Integers, ordered: Floats, factors: Integers, model: Any, X: Floats
) -> Floats:
    if model is None:
        return np.zeros(len(X))
    shapes = _shapes(ordered, X[:, features])
    return model.decision_function(shapes[:, factors[0]] * shapes[:, factors[1]])
