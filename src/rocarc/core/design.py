"""Well-conditioned coordinates for a linear function of raw columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from rocarc.core.arrays import Bools, Floats, Integers, class_masses, row_blocks
from rocarc.core.solution import Solution

_CENTRE_ROWS = 256
# Variation below this share of a column's size is round-off.
_CONSTANT = 1e-12
# A Gram matrix squares the condition number. Below this pivot, factorise the rows instead.
_TRUSTED_PIVOT = 1e-4
# A weaker direction needs coefficients so large that round-off would break the constraints.
_WEAKEST_DIRECTION = 1e-9


class Design:
    """Labelled rows and their class-balanced second moments. ``X`` is never copied whole.

    Building one costs a Gram product, which all penalties and weights then share.
    """

    def __init__(self, X: Floats, positive: Bools) -> None:
        self.X = X
        self.positive = positive
        self.mass = class_masses(positive)
        self.blocks = list(row_blocks(*X.shape))
        # Going through the first row makes a constant column centre to exactly zero.
        first = X[0].astype(np.float64)
        self.centre = first + (X[:: max(1, len(X) // _CENTRE_ROWS)] - first).mean(axis=0)
        self._wide = X.shape[1] >= len(X)
        self._squares = (self._triangle**2).sum(axis=0) if self._wide else self._gram.diagonal()
        self.size = np.abs(self.centre) + np.sqrt(self._squares[:-1])

    def centred(self, rows: slice | Integers) -> Floats:
        """Centred float64 rows, with a last column of ones for the intercept."""
        chosen = self.X[rows]
        result = np.ones((len(chosen), len(self.centre) + 1))
        np.subtract(chosen, self.centre, out=result[:, :-1])
        return result

    def basis(self, alpha: float) -> "Basis":
        """Coordinates in which the second moments plus the penalty are the identity."""
        n_columns = len(self.centre)
        size = np.append(self.size, 1.0)
        kept = np.flatnonzero(np.sqrt(self._squares) > _CONSTANT * size)
        ridge = np.where(kept < n_columns, alpha, 0.0)
        scale = np.sqrt(self._squares[kept] + ridge)

        columns = None if self._wide else _whiten_gram(self._gram[kept][:, kept], ridge, scale)
        if columns is None:
            scale = np.maximum(scale, 0.1 * size[kept])
            columns = _whiten_triangle(self._triangle[:, kept], ridge, scale)
        transform = np.zeros((n_columns + 1, columns.shape[1]))
        transform[kept] = columns
        return Basis(self, alpha, transform, alpha * (transform[:-1].T @ transform[:-1]))

    def moments_times(self, vector: Floats) -> Floats:
        """The matrix of second moments of the centred rows, times a vector."""
        return self._triangle @ vector @ self._triangle if self._wide else self._gram @ vector

    def _weighted(self, block: slice) -> Floats:
        rows = self.centred(block)
        rows *= np.sqrt(self.mass[block])[:, None]
        return rows

    @cached_property
    def _gram(self) -> Floats:
        gram = np.zeros((len(self.centre) + 1,) * 2)
        for block in self.blocks:
            rows = self._weighted(block)
            gram += rows.T @ rows
        return gram

    @cached_property
    def _triangle(self) -> Floats:
        """R of the weighted rows' QR factorisation, so that R'R is the Gram matrix."""
        triangle = np.empty((0, len(self.centre) + 1))
        for block in self.blocks:
            triangle = np.linalg.qr(np.vstack([triangle, self._weighted(block)]), mode="r")
        return triangle


@dataclass(frozen=True)
class Basis:
    """``transform @ theta`` is (β, centred intercept); ``theta' penalty theta`` is α‖β‖²."""

    design: Design
    alpha: float
    transform: Floats
    penalty: Floats

    def rows(self, rows: slice | Integers) -> Floats:
        """Rows in these coordinates: ``rows @ theta`` is the function's value."""
        return self.design.centred(rows) @ self.transform

    def coefficients(self, theta: Floats) -> tuple[Floats, float]:
        """Coefficients and intercept in the units of the data."""
        centred = self.transform @ theta
        return centred[:-1], float(centred[-1] - self.design.centre @ centred[:-1])

    def start(self, solution: Solution | None, offset: float = 0.0) -> Floats:
        """The theta of an earlier solution less ``offset``, or zero if there is none."""
        if solution is None:
            return np.zeros(len(self.penalty))
        coef = solution.coef
        centred = np.append(coef, solution.intercept - offset + self.design.centre @ coef)
        ridge = self.alpha * np.append(coef, 0)
        return (self.design.moments_times(centred) + ridge) @ self.transform

    def weighted_sum(self, weight: Floats) -> Floats:
        """``rows' weight``, in one pass."""
        X, blocks = self.design.X, self.design.blocks
        sums = [weight[block] @ X[block].astype(np.float64, copy=False) for block in blocks]
        return self.pull_back(np.sum(sums, axis=0), float(weight.sum()))

    def pull_back(self, column_sums: Floats, total: float) -> Floats:
        """``rows' r``, given ``X' r`` and the sum of ``r``."""
        return np.append(column_sums - total * self.design.centre, total) @ self.transform

    def round_off(self, theta: Floats) -> float:
        """How precisely this function can be evaluated on the raw columns."""
        return 1e-15 * float(self.design.size @ np.abs(self.transform[:-1] @ theta))


def _whiten_gram(gram: Floats, ridge: Floats, scale: Floats) -> Floats | None:
    factor, failed = lapack.dpotrf((gram + np.diag(ridge)) / np.outer(scale, scale))
    if failed:
        return None
    inverse = lapack.dtrtri(factor, overwrite_c=True)[0]
    return inverse / scale[:, None] if np.abs(inverse).max() < 1 / _TRUSTED_PIVOT else None


def _whiten_triangle(triangle: Floats, ridge: Floats, scale: Floats) -> Floats:
    if ridge.any() and len(triangle) < len(ridge) - 1:
        # A ridge solution lies in the span of the rows, which is then the smaller space.
        span = np.linalg.qr(triangle[:, :-1].T)[0]
        embed = np.zeros((len(ridge), span.shape[1] + 1))
        embed[:-1, :-1], embed[-1, -1] = span, 1.0
        triangle, ridge = triangle @ embed, ridge[-embed.shape[1] :]
        return embed @ _whiten_triangle(triangle, ridge, np.sqrt((triangle**2).sum(0) + ridge))
    if ridge.any():
        triangle = np.vstack([triangle, np.diag(np.sqrt(ridge))])
    _, strengths, directions = np.linalg.svd(triangle / scale, full_matrices=False)
    strong = strengths > _WEAKEST_DIRECTION
    return directions[strong].T / strengths[strong] / scale[:, None]
