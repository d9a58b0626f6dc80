"""One score from several models' out-of-fold scores, and an angle from that."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from sklearn.isotonic import IsotonicRegression

from rocarc.comparison.scoring.models import Model, Score
from rocarc.core.arrays import Bools, Floats, class_masses
from rocarc.core.unconstrained import balanced_logistic

# What each member must add to twice the log-likelihood. One that is left out would add less.
PRICE = 4.0
# So many rows fix a few weights well enough.
_MOST_ROWS = 15_000
# A slight penalty keeps the weights finite where a member separates the classes.
_RIDGE = 0.1


def stack(models: list[Model], positive: Bools) -> Model:
    """Combine the models by a logistic regression with no negative weight.

    Members are dropped, the most complex first, for as long as the fit hardly suffers. The result
    is named after the member with the largest weight.
    """
    scores = np.column_stack([model.out_of_fold for model in models])
    centre, scale = scores.mean(axis=0), scores.std(axis=0) + 1e-12
    some = slice(None, None, 1 + len(scores) // _MOST_ROWS)
    standard, labels = (scores[some] - centre) / scale, positive[some]
    kept = list(range(len(models)))
    deviance, weights = monotone_logistic(standard, labels)
    for member in reversed(range(len(models))):
        if others := [k for k in kept if k != member]:
            without, their_weights = monotone_logistic(standard[:, others], labels)
            if without < deviance + PRICE:
                kept, deviance, weights = others, without, their_weights
    if len(kept) == 1 or not (weights := weights[:-1]).any():
        return models[kept[0]].finished()
    shares = weights / scale[kept]
    score = partial(_weighted, [models[k].finished().score for k in kept], shares)
    return Model(models[kept[int(weights.argmax())]].name, score, scores[:, kept] @ shares)


def calibrated_angles(scores: Floats, out_of_fold: Floats, positive: Bools) -> Floats:
    """Turn scores into angles, by an isotonic regression on other rows' out-of-fold scores."""
    # Isotonic regression merges scores closer than 1e-15, whatever their scale.
    scale = np.ptp(out_of_fold) or 1.0
    isotonic = IsotonicRegression(y_min=0, y_max=1, out_of_bounds="clip")
    isotonic.fit(out_of_fold / scale, positive, sample_weight=class_masses(positive))
    probability = isotonic.predict(scores / scale)
    return np.arctan2(probability, 1 - probability)


def _weighted(scores: list[Score], weights: Floats, X: Floats) -> Floats:
    return np.column_stack([score(X) for score in scores]) @ weights


def monotone_logistic(scores: Floats, positive: Bools) -> tuple[float, Floats]:
    """Fit a class-balanced logistic regression, and return its penalised deviance and weights.

    The last weight is the intercept, and the others are not negative. The deviance is scaled as if
    both classes had their harmonic mean size.
    """
    rows, mass = np.column_stack([scores, np.ones(len(scores))]), class_masses(positive)
    size = 2 / (mass @ mass)

    def objective(weights: Floats) -> tuple[float, Floats]:
        value, slope = balanced_logistic(rows @ weights, positive, mass)
        ridge = _RIDGE / size * weights
        return value + float(ridge @ weights) / 2, slope @ rows + ridge

    bounds = [*[(0, None)] * scores.shape[1], (None, None)]
    found = minimize(objective, np.zeros(rows.shape[1]), jac=True, bounds=bounds, method="L-BFGS-B")
    return float(2 * size * found.fun), found.x
