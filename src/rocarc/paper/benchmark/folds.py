"""Rough linear fits to every fold with every penalty, all at once, for cross-validation.

On a fold of a thousand rows, a solver's time goes to Python and not to arithmetic. So all fits
take the same steps together, by the alternating direction method of multipliers (ADMM). It keeps
a copy z of the rows' scores: a ridge regression brings the scores near z, and then each z moves
down its own row's loss, within its constraint. On a fold's principal axes the regression is a
division, so a step costs two matrix products.

Arrays have the shape (folds, penalties, rows), or 1 along an axis that makes no difference.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from rocarc.core.arctan import area_weights
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import balanced
from rocarc.core.objective import MAX_TILT

# Margins in. The rate at which each row's loss falls, and no less than its curvature, out.
_Loss: TypeAlias = Callable[[Floats], tuple[Floats, Floats | float]]

# In units of a score. Held-out AUCs are then as near the exact ones as `solver.ROUGH` gives them.
# A firm tie keeps each step short, so a step's change must be far smaller than the residual.
_RESIDUAL, _CHANGE = 2e-3, 2e-4
_MAX_STEPS = 400
_CHECK_EVERY = 5
# Over-relaxation, which must stay below 2.
_RELAXATION = 1.8
# How firmly z is tied to the scores, in units of a row's mass. This sets the speed, and not the
# solution: a smooth loss does best near its own mean curvature, and a constraint needs far more.
_TIE_SOFT, _TIE_LOGISTIC, _TIE_HARD = 0.2, 0.07, 12.0
_RANGE = 2 * MAX_TILT


def two_step_folds(
    X: Floats, positive: Bools, folds: Integers, alphas: Sequence[float]
) -> Floats | None:
    """Fit both steps of the two-step procedure."""
    fits = _Fits(X, positive, folds, alphas, lambda mass: mass + _TIE_HARD / len(X))
    if fits.solve(_arctan, bound=MAX_TILT) is None:
        return None
    weights = np.zeros_like(fits.margin)
    angles = fits.scores().astype(float) + MAX_TILT
    for fold, penalty in np.ndindex(weights.shape[:2]):
        training = fits.is_training[fold]
        found = area_weights(angles[fold, penalty, training], fits.positive[fold, training])
        # With no weight at all, step 1 is the answer.
        weights[fold, penalty, training] = found if found.any() else 1
    return fits.solve(_arctan, weights, MAX_TILT)


def soft_folds(
    X: Floats, positive: Bools, folds: Integers, alphas: Sequence[float]
) -> Floats | None:
    """Make the soft fit."""
    fits = _Fits(X, positive, folds, alphas, lambda mass: _TIE_SOFT * mass)
    return fits.solve(_soft)


def logistic_folds(
    X: Floats, positive: Bools, folds: Integers, alphas: Sequence[float]
) -> Floats | None:
    """Fit class-balanced logistic regression."""
    fits = _Fits(X, positive, folds, alphas, lambda mass: _TIE_LOGISTIC * mass)
    return fits.solve(_logistic)


def pairwise_folds(X: Floats, positive: Bools, folds: Integers, alphas: Sequence[float]) -> Floats:
    """Minimise the pairwise squared loss, whose closed form needs no steps."""
    coefs = []
    ridges = np.multiply.outer(alphas, np.eye(X.shape[1])) / 2
    for fold in np.unique(folds):
        high, low = (X[side & (folds != fold)] for side in (positive, ~positive))
        shift = high.mean(axis=0) - low.mean(axis=0)
        pairs = np.cov(high.T, bias=True) + np.cov(low.T, bias=True) + np.outer(shift, shift)
        coefs.append(np.linalg.solve(pairs + ridges, shift))
    return np.array(coefs)


def _arctan(margin: Floats) -> tuple[Floats, Floats | float]:
    return np.sin(MAX_TILT - margin), 1.0


def _soft(margin: Floats) -> tuple[Floats, Floats | float]:
    miss = MAX_TILT - margin
    # Newton's step would cycle at the kink. So the loss is made to rise where it is really flat,
    # and `solve` discards a step that this would shorten.
    return np.minimum(miss, np.sin(miss.clip(0, _RANGE))), 1.0


def _logistic(margin: Floats) -> tuple[Floats, Floats | float]:
    wrong = 0.5 - 0.5 * np.tanh(margin / 2)
    return wrong, np.minimum(wrong, 0.25)


class _Fits:
    """The problems, and ADMM's state. A row's *margin* is its z, negated for a negative.

    Folds are padded to one length with held-out rows, which get no mass.
    """

    def __init__(
        self,
        X: Floats,
        positive: Bools,
        folds: Integers,
        alphas: Sequence[float],
        tie_of: Callable[[Floats], Floats],
    ) -> None:
        held = folds == np.unique(folds)[:, None]
        order = np.argsort(held, kind="stable")[:, : (~held).sum(axis=1).max()]
        self.is_training = ~np.take_along_axis(held, order, 1)
        self.positive = positive[order]
        self.sign = np.where(self.positive, np.float32(1), np.float32(-1))[:, None]
        mass = balanced(self.positive, self.is_training)[:, None]
        tie = np.where(mass > 0, tie_of(mass), 0)
        self._mass_by_tie = (mass / np.where(tie > 0, tie, 1)).astype(np.float32)

        centred = X[order]
        centred -= tie @ centred / tie.sum(axis=2, keepdims=True)
        variances, self._axes = np.linalg.eigh(centred.mT * tie @ centred)
        self._rows = np.ones((len(order), X.shape[1] + 1, order.shape[1]), np.float32)
        self._rows[:, :-1] = self._axes.mT @ centred.mT
        self._rows *= self.sign * self.is_training[:, None]
        # In this layout, its product with the margins takes half the time.
        self._tied_rows = np.ascontiguousarray((self._rows * tie.astype(np.float32)).mT)
        self._divisor = np.empty((len(order), len(alphas), X.shape[1] + 1), np.float32)
        self._divisor[..., :-1] = variances.clip(0)[:, None] + np.array(alphas)[:, None]
        self._divisor[..., -1] = tie.sum(axis=2)
        self.margin: Floats = np.zeros((len(order), len(alphas), order.shape[1]), np.float32)
        self._dual: Floats = np.zeros_like(self.margin)
        self._theta: Floats = np.zeros_like(self._divisor)

    def scores(self) -> Floats:
        """Take z where it is on a bound, so that those rows tie.

        Elsewhere the linear function: under a large penalty, z's error exceeds its spread.
        """
        is_bound = np.abs(self.margin) >= np.float32(MAX_TILT)
        return self.sign * np.where(is_bound, self.margin, self._theta @ self._rows)

    def solve(
        self, loss: _Loss, weight: Floats | float = 1.0, bound: float = np.inf
    ) -> Floats | None:
        """Go on from the last solution, within ``bound``. z takes one Newton step at a time."""
        weight = weight * self._mass_by_tie
        for step in range(1, _MAX_STEPS + 1):
            self._theta = theta = (self.margin - self._dual) @ self._tied_rows / self._divisor
            residual = theta @ self._rows - self.margin
            self._dual += _RELAXATION * residual
            fall, curvature = loss(self.margin)
            moved = self.margin + (self._dual + weight * fall) / (1 + weight * curvature)
            # No loss here pushes a margin down.
            np.maximum(moved, self.margin + self._dual, out=moved)
            change = moved.clip(-bound, bound, out=moved) - self.margin
            self._dual -= change
            self.margin = moved
            if step % _CHECK_EVERY:
                continue
            if abs(residual).max() < _RESIDUAL and abs(change).max() < _CHANGE:
                return theta[..., :-1] @ self._axes.mT
        return None
