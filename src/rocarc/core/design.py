"""A linear function of raw columns, and well-conditioned coordinates in which to fit it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers, class_masses, linear_scores, row_blocks
from rocarc.core.moments import Moments

# With this many rows a column from each class, a sample's moments are right to a few per cent.
_SAMPLE_ROWS_PER_COLUMN = 300
# Taking at least one row in this many, a sample overstates no moment by more than that factor.
_SPARSEST_SAMPLE = 32
# A sample with more than this share of the rows would cost more than it saves.
_LARGEST_SAMPLE = 1 / 8


@dataclass(frozen=True)
class Solution:
    """A linear function, in the units of the data, and how its solve went."""

    coef: Floats
    intercept: float
    objective: float
    n_iter: int
    converged: bool

    def scores(self, X: Floats) -> Floats:
        """Return the function's value at each row."""
        return linear_scores(X, self.coef, self.intercept)


def balanced(positive: Bools, weight: Floats) -> Floats:
    """Scale weights, along their last axis, to sum to 1 in each class that has any."""
    totals = (np.sum(weight * side, axis=-1, keepdims=True) for side in (positive, ~positive))
    return weight / np.where(positive, *(np.where(total > 0, total, 1) for total in totals))


class Design:
    """Labelled rows, and what all fits to them share. ``X`` is never copied whole.

    A row's ``weight``, which is above zero, says how many times it counts within its class.
    """

    def __init__(self, X: Floats, positive: Bools, weight: Floats | None = None) -> None:
        self.X = X
        self.positive = positive
        self.weight = weight
        self.mass = class_masses(positive) if weight is None else balanced(positive, weight)
        self.blocks = list(row_blocks(*X.shape))

    @cached_property
    def moments(self) -> Moments:
        """Return the second moments of all rows."""
        return Moments(self.X, self.mass)

    @cached_property
    def sample(self) -> "Design | None":
        """Return some rows of each class, or None if rows are few or these miss a direction."""
        least = _SAMPLE_ROWS_PER_COLUMN * (self.X.shape[1] + 1)
        if 2 * least > _LARGEST_SAMPLE * len(self.X):
            return None
        # A fixed seed: the draw changes the path to the optimum, and not the optimum.
        rng = np.random.default_rng(0)
        drawn = []
        for side in (self.positive, ~self.positive):
            rows_of_class = np.flatnonzero(side)
            count = min(len(rows_of_class), max(least, len(rows_of_class) // _SPARSEST_SAMPLE))
            drawn.append(rng.choice(rows_of_class, count, replace=False))
        rows = np.sort(np.concatenate(drawn))
        sample = self.part(rows)
        return sample if sample.moments.is_regular() else None

    def part(self, rows: Integers | Bools) -> "Design":
        """Return the design of the chosen rows."""
        weight = None if self.weight is None else self.weight[rows]
        return Design(self.X[rows], self.positive[rows], weight)

    def basis(self, alpha: float, moments: Moments | None = None) -> "Basis":
        """Return coordinates that whiten these moments, or those of all rows, plus the penalty."""
        moments = moments or self.moments
        transform = moments.whitening(alpha)
        penalty = alpha * (transform[:-1].T @ transform[:-1])
        return Basis(self, moments, alpha, transform, penalty)


@dataclass(frozen=True)
class Basis:
    """Coordinates theta in which a fit is well conditioned.

    ``transform @ theta`` is (β, centred intercept), and ``theta' penalty theta`` is α‖β‖².

    The coordinates whiten ``moments``, which are those of the design or of its sample.
    """

    design: Design
    moments: Moments
    alpha: float
    transform: Floats
    penalty: Floats

    def rows(self, rows: slice | Integers) -> Floats:
        """Return rows in these coordinates, so that ``rows @ theta`` is the function's value."""
        return self.moments.centred(self.design.X[rows]) @ self.transform

    def coefficients(self, theta: Floats) -> tuple[Floats, float]:
        """Return the coefficients and the intercept in the units of the data."""
        centred = self.transform @ theta
        return centred[:-1], float(centred[-1] - self.moments.centre @ centred[:-1])

    def start(self, solution: Solution | None, offset: float = 0.0) -> Floats:
        """Return the theta of an earlier solution less ``offset``, or zero if there is none."""
        if solution is None:
            return np.zeros(len(self.penalty))
        coef = solution.coef
        centred = np.append(coef, solution.intercept - offset + self.moments.centre @ coef)
        ridge = self.alpha * np.append(coef, 0)
        return (self.moments.times(centred) + ridge) @ self.transform

    def weighted_sum(self, weight: Floats) -> Floats:
        """Return ``rows' weight``, in one pass."""
        X, blocks = self.design.X, self.design.blocks
        sums = [weight[block] @ X[block].astype(np.float64, copy=False) for block in blocks]
        return self.pull_back(np.sum(sums, axis=0), float(weight.sum()))

    def pull_back(self, column_sums: Floats, total: float) -> Floats:
        """Return ``rows' r``, from ``X' r`` and the sum of ``r``."""
        return np.append(column_sums - total * self.moments.centre, total) @ self.transform

    def round_off(self, theta: Floats) -> float:
        """Return how precisely this function can be evaluated on the raw columns."""
        return 1e-15 * float(self.moments.size @ np.abs(self.transform[:-1] @ theta))
