"""Smooth convex losses of a row's margin: rough fits in batches, and one exact logistic fit.

A row's *margin* is its score, negated for a negative. The objective is the sum of the two classes'
mean losses, plus α‖β‖²/2.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from rocarc.core.arrays import Bools, Floats, class_masses
from rocarc.core.design import Design, Solution
from rocarc.core.objective import MAX_TILT
from rocarc.core.soft import principal_axes, steepness

_MAX_STEPS = _MAX_NEWTON_STEPS = 100
# A rough fit stops when this share of the first step's expected decrease is left.
_ROUGH_SHARE = 1e-6
_SHORTEST_STEP, _LONGEST_STEP = 0.02, 4.0
# Newton's decrement, below which one more step reaches round-off.
_EXACT_DECREMENT = 1e-9


class MarginLoss(NamedTuple):
    """The rate at which a loss falls as the margin grows, and its curvature at a typical fit.

    The curvature only starts the Hessian, so it sets the speed and not the solution.
    """

    fall: Callable[[Floats], Floats]
    curvature: float


SOFT = MarginLoss(lambda margin: steepness(MAX_TILT - margin), 0.5)
LOGISTIC = MarginLoss(lambda margin: 0.5 - 0.5 * np.tanh(margin / 2), 0.12)


def fit_batch(
    design: Design, loss: MarginLoss, masses: Floats, alphas: Sequence[float]
) -> Floats | None:
    """Make a rough fit for each row of ``masses`` and each penalty, or return None if one stalls.

    All take BFGS steps together, so two matrix products serve them all. The step's length comes
    from one secant on the slope along it. The result has the shape (masses, alphas, columns).
    """
    centre, axes, variances = principal_axes(design)
    rows = np.ones((len(design.X), axes.shape[1] + 1), np.float32)
    rows[:, :-1] = (design.X - centre) @ axes
    rows[~design.positive] *= -1
    columns = np.ascontiguousarray(rows.T)
    mass = np.repeat(masses, len(alphas), axis=0).astype("f4")
    ridge = np.outer(np.tile(alphas, len(masses)), np.append(np.ones(len(variances)), 0))
    diagonal = loss.curvature * np.append(variances.clip(0), 2) + ridge
    ridge = ridge.astype("f4")
    inverse = (np.eye(diagonal.shape[1]) / diagonal[:, None]).astype("f4")

    theta, margin = np.zeros_like(ridge), np.zeros_like(mass)
    gradient = -(mass * loss.fall(margin)) @ rows
    goal = None
    for _ in range(_MAX_STEPS):
        step = -_times(inverse, gradient)
        slope = np.vecdot(gradient, step)
        goal = _ROUGH_SHARE * slope if goal is None else goal
        if (slope >= goal).all():
            return (theta[:, :-1] @ axes.T).reshape(len(masses), len(alphas), -1)
        change = step @ columns
        end_slope = np.vecdot(ridge * (theta + step), step)
        end_slope -= np.vecdot(mass * loss.fall(margin + change), change)
        # A fit that has arrived stays where it is.
        length = np.divide(
            slope, slope - end_slope, where=end_slope > slope, out=np.ones_like(slope)
        )
        length = (length.clip(_SHORTEST_STEP, _LONGEST_STEP) * (slope < goal))[:, None]
        step *= length
        theta += step
        margin += length * change
        before, gradient = gradient, ridge * theta - (mass * loss.fall(margin)) @ rows
        _update(inverse, step, gradient - before)
    return None


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]


def _update(inverse: Floats, step: Floats, turn: Floats) -> None:
    """Update each inverse Hessian in place, by BFGS, where the gradient has turned."""
    bend = np.vecdot(step, turn)[:, None]
    scaled = np.divide(step, bend, where=bend > 1e-30, out=np.zeros_like(step))
    mapped = _times(inverse, turn)
    other = (step + scaled * np.vecdot(turn, mapped)[:, None]) / 2 - mapped
    inverse += np.stack([scaled, other], axis=2) @ np.stack([other, scaled], axis=1)


def fit_logistic(
    X: Floats, positive: Bools, alpha: float, start: Solution | None = None
) -> Solution:
    """Fit class-balanced logistic regression by Newton's method, halving steps that overshoot."""
    mass, sign = class_masses(positive), np.where(positive, 1.0, -1.0)
    centre = mass @ X / 2
    rows = np.column_stack([X - centre, np.ones(len(X))]) * sign[:, None]
    ridge = np.append(np.full(X.shape[1], alpha), 0)

    def objective(theta: Floats) -> float:
        return float(ridge @ theta**2 / 2 - mass @ log_expit(rows @ theta))

    theta = np.zeros(len(ridge))
    if start:
        theta = np.append(start.coef, start.intercept + centre @ start.coef)
    value, n_iter, converged = objective(theta), 0, False
    while n_iter < _MAX_NEWTON_STEPS and not converged:
        n_iter += 1
        wrong = expit(-rows @ theta)
        gradient = ridge * theta - (mass * wrong) @ rows
        weighted = rows * np.sqrt(mass * wrong * (1 - wrong))[:, None]
        step = -np.linalg.solve(weighted.T @ weighted + np.diag(ridge + 1e-300), gradient)
        converged = -gradient @ step < _EXACT_DECREMENT
        while (lower := objective(theta + step)) > value + _EXACT_DECREMENT:
            step /= 2
        theta, value = theta + step, lower
    return Solution(
        theta[:-1], float(theta[-1] - centre @ theta[:-1]), value, n_iter, bool(converged)
    )
