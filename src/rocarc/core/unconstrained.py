"""Fits without constraints: L-BFGS for any smooth loss, and equation (28)'s log ratio."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from rocarc.core.arrays import Bools, Floats, linear_scores
from rocarc.core.design import Basis, Solution

# Scores, labels and masses in; the value and its derivative in each score out.
ScoreLoss: TypeAlias = Callable[[Floats, Bools, Floats], tuple[float, Floats]]

# A line search that stalls on round-off with a gradient this small has arrived.
_STALLED_GRADIENT = 1e-5


class Stop(NamedTuple):
    """The largest gradient that counts as zero, in whitened coordinates, and the most steps."""

    gradient: float
    max_iter: int


USUAL = Stop(1e-7, 1000)


def minimise(
    basis: Basis, loss: ScoreLoss, start: Solution | None = None, stop: Stop = USUAL
) -> Solution:
    """Minimise ``loss(X @ coef + intercept) + α‖coef‖²/2``."""
    design = basis.design

    def objective(theta: Floats) -> tuple[float, Floats]:
        scores = linear_scores(design.X, *basis.coefficients(theta))
        value, slope = loss(scores, design.positive, design.mass)
        shrinkage = basis.penalty @ theta
        return value + float(theta @ shrinkage) / 2, basis.weighted_sum(slope) + shrinkage

    result = minimize(
        objective,
        basis.start(start),
        jac=True,
        method="L-BFGS-B",
        options={"gtol": stop.gradient, "ftol": 1e-15, "maxiter": stop.max_iter, "maxcor": 20},
    )
    converged = bool(np.abs(result.jac).max() < max(stop.gradient, _STALLED_GRADIENT))
    # In tiny units the penalty is all the curvature, and one plain step gives the direction.
    theta = result.x if result.x.any() else -result.jac
    return Solution(*basis.coefficients(theta), float(result.fun), max(result.nit, 1), converged)


def fit_log_ratio(basis: Basis, stop: Stop = USUAL, start: Solution | None = None) -> Solution:
    """Fit equation (28). It is not convex, so by default it starts from logistic regression."""
    start = start or minimise(basis, balanced_logistic, None, stop)
    solution = minimise(basis, arc_loss, start, stop)
    return replace(solution, n_iter=start.n_iter + solution.n_iter)


def arc_loss(scores: Floats, positive: Bools, mass: Floats) -> tuple[float, Floats]:
    """Return -mean₊ sin v - mean₋ cos v, through sin v = √sigmoid(2g) and cos v = √sigmoid(-2g)."""
    sign = np.where(positive, 1.0, -1.0)
    gain = mass * np.exp(log_expit(2 * sign * scores) / 2)
    return -float(gain.sum()), -sign * gain * expit(-2 * sign * scores)


def balanced_logistic(scores: Floats, positive: Bools, mass: Floats) -> tuple[float, Floats]:
    """Return the logistic loss, as the sum of its two class means, and its derivatives."""
    sign = np.where(positive, 1.0, -1.0)
    return -float(mass @ log_expit(sign * scores)), -sign * mass * expit(-sign * scores)
