"""Rough linear fits to every fold with every penalty, all at once, for cross-validation.

On a fold of a thousand rows, a solver's time goes to Python and not to arithmetic. So all fits
take the same steps together. The smooth losses go to the core's batched BFGS.

The constrained fits use the alternating direction method of multipliers (ADMM). It keeps a copy z
of the rows' scores: a ridge regression brings the scores near z, and then each z moves down its own
row's loss, within its constraint. On a fold's principal axes the regression is a division, so a
step costs two matrix products. Its arrays have the shape (folds, penalties, rows), or 1 along an
axis that makes no difference.
"""

from collections.abc import Sequence

import numpy as np

from rocarc.core.arctan import area_weights
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import Design, balanced
from rocarc.core.margins import LOGISTIC, SOFT, fit_batch
from rocarc.core.objective import MAX_TILT

# In units of a score. Coefficients are then within 3% of the exact ones, and mostly within 0.5%.
# A firm tie keeps each step short, so a step's change must be far smaller than the residual.
_RESIDUAL, _CHANGE = 4e-3, 4e-4
_MAX_STEPS = 400
_CHECK_EVERY = 5
# Over-relaxation, which must stay below 2.
_RELAXATION = 1.8
# How firmly z is tied to the scores, beyond its mass, in units of an average row's. This sets the
# speed, and not the solution. A row on its bound settles fastest with a firm tie, and any other
# with a loose one. So a few trial steps show which rows come near a bound.
_TRIAL_TIE, _FIRM_TIE, _LOOSE_TIE = 6.0, 50.0, 1.5
_TRIAL_STEPS = 10
_NEAR_BOUND = MAX_TILT - 0.05


def two_step_folds(
    X: Floats, positive: Bools, folds: Integers, alphas: Sequence[float]
) -> Floats | None:
    """Fit both steps of the two-step procedure."""
    fits = _Fits(X, positive, folds, alphas)
    fits.solve(max_steps=_TRIAL_STEPS)
    is_near_bound = np.abs(fits.scores()).max(axis=1, keepdims=True) > _NEAR_BOUND
    fits.tie(np.where(is_near_bound, _FIRM_TIE, _LOOSE_TIE))
    if fits.solve() is None:
        return None
    weights = np.zeros_like(fits.margin)
    angles = fits.scores().astype(float) + MAX_TILT
    for fold, penalty in np.ndindex(weights.shape[:2]):
        training = fits.is_training[fold]
        found = area_weights(angles[fold, penalty, training], fits.positive[fold, training])
        # With no weight at all, step 1 is the answer.
        weights[fold, penalty, training] = found if found.any() else 1
    return fits.solve(weights)


def soft_folds(
    X: Floats, positive: Bools, folds: Integers, alphas: Sequence[float]
) -> Floats | None:
    """Make the soft fit."""
    return fit_batch(Design(X, positive), SOFT, _masses(positive, folds), alphas)


def logistic_folds(
    X: Floats, positive: Bools, folds: Integers, alphas: Sequence[float]
) -> Floats | None:
    """Fit class-balanced logistic regression."""
    return fit_batch(Design(X, positive), LOGISTIC, _masses(positive, folds), alphas)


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


def _masses(positive: Bools, folds: Integers) -> Floats:
    """Return each row's mass in each fold's fit. A held-out row has none."""
    return balanced(positive, folds != np.unique(folds)[:, None])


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
    ) -> None:
        held = folds == np.unique(folds)[:, None]
        order = np.argsort(held, kind="stable")[:, : (~held).sum(axis=1).max()]
        self.is_training = ~np.take_along_axis(held, order, 1)
        self.positive = positive[order]
        self.sign = np.where(self.positive, np.float32(1), np.float32(-1))[:, None]
        self._mass = balanced(self.positive, self.is_training)[:, None]
        self._X, self._alphas = X[order], np.array(alphas)[:, None]
        self.margin: Floats = np.zeros((len(order), len(alphas), order.shape[1]), np.float32)
        self._dual: Floats = np.zeros_like(self.margin)
        self._n_rows = len(X)
        self._ties = self._mass
        self.tie(_TRIAL_TIE)

    def tie(self, firmness: Floats | float) -> None:
        """Tie each z to its row's score, and factorise the ridge regressions for those ties."""
        ties = self._mass + firmness / self._n_rows
        # The dual variable is a force over its tie.
        self._dual *= self._ties / ties
        self._ties, self._mass_by_tie = ties, (self._mass / ties).astype(np.float32)
        ties = ties * self.is_training[:, None]
        totals = ties.sum(axis=2, keepdims=True)

        centred = self._X - ties @ self._X / totals
        weighted = centred * np.sqrt(ties.mT)
        variances, self._axes = np.linalg.eigh(weighted.mT @ weighted)
        n_folds, n_rows, n_columns = centred.shape
        self._rows = np.ones((n_folds, n_columns + 1, n_rows), np.float32)
        self._rows[:, :-1] = self._axes.mT @ centred.mT
        self._rows *= self.sign * self.is_training[:, None]
        # In this layout, its product with the margins takes half the time.
        self._tied_rows = np.ascontiguousarray((self._rows * ties.astype(np.float32)).mT)
        self._divisor = np.empty((n_folds, len(self._alphas), n_columns + 1), np.float32)
        self._divisor[..., :-1] = variances.clip(0)[:, None] + self._alphas
        self._divisor[..., -1:] = totals
        self._theta: Floats = np.zeros_like(self._divisor)

    def scores(self) -> Floats:
        """Take z where it is on a bound, so that those rows tie.

        Elsewhere the linear function: under a large penalty, z's error exceeds its spread.
        """
        is_bound = np.abs(self.margin) >= np.float32(MAX_TILT)
        return self.sign * np.where(is_bound, self.margin, self._theta @ self._rows)

    def solve(self, weight: Floats | float = 1.0, max_steps: int = _MAX_STEPS) -> Floats | None:
        """Go on from the last solution. Each z takes one Newton step at a time, within bounds."""
        weight = np.broadcast_to(weight * self._mass_by_tie, self.margin.shape)
        # The loss is -cos(π/4 - margin), whose curvature is 1 at most.
        damping = 1 / (1 + weight)
        pull = weight * damping
        bound = np.float32(MAX_TILT)
        for step in range(1, max_steps + 1):
            self._theta = theta = (self.margin - self._dual) @ self._tied_rows / self._divisor
            residual = theta @ self._rows
            residual -= self.margin
            self._dual += _RELAXATION * residual
            moved = np.sin(bound - self.margin)
            moved *= pull
            moved += damping * self._dual
            # The loss never pushes a margin down.
            np.maximum(moved, self._dual, out=moved)
            moved += self.margin
            change = moved.clip(-bound, bound, out=moved) - self.margin
            self._dual -= change
            self.margin = moved
            if step % _CHECK_EVERY:
                continue
            if abs(change).max() < _CHANGE and abs(residual).max() < _RESIDUAL:
                return theta[..., :-1] @ self._axes.mT
        return None
