"""The class-balanced second moments of centred rows, and the maps that whiten them."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from rocarc.core.arrays import Floats, row_blocks

_CENTRE_ROWS = 256
# Variation below this share of a column's size is round-off.
_CONSTANT = 1e-12
# A Gram matrix squares the condition number. Below this pivot, factorise the rows instead.
_TRUSTED_PIVOT = 1e-4
# A weaker direction needs coefficients so large that round-off would break the constraints.
_WEAKEST_DIRECTION = 1e-9


class Moments:
    """The second moments of weighted rows. All penalties share the one Gram product they cost."""

    def __init__(self, X: Floats, mass: Floats, *, is_centre_weighted: bool = False) -> None:
        self._X, self._mass = X, mass
        # Going through one row makes a constant column centre to exactly zero.
        first = X[mass.argmax() if is_centre_weighted else 0].astype(np.float64)
        some = slice(None, None, max(1, len(X) // _CENTRE_ROWS))
        weights = mass[some] if is_centre_weighted else None
        self.centre = first + np.average(X[some] - first, axis=0, weights=weights)
        self._wide = X.shape[1] >= 2 * len(X)
        self._squares = (self._triangle**2).sum(axis=0) if self._wide else self._gram.diagonal()
        self.size = np.abs(self.centre) + np.sqrt(self._squares[:-1])
        self._kept = np.flatnonzero(np.sqrt(self._squares) > _CONSTANT * np.append(self.size, 1))

    def centred(self, rows: Floats) -> Floats:
        """Return centred float64 rows, with a last column of ones for the intercept."""
        result = np.empty((len(rows), len(self.centre) + 1))
        np.subtract(rows, self.centre, out=result[:, :-1])
        result[:, -1] = 1
        return result

    def whitening(self, alpha: float) -> Floats:
        """Return a map to coordinates in which the moments plus the penalty are the identity."""
        n_columns, kept = len(self.centre), self._kept
        ridge = np.where(kept < n_columns, alpha, 0.0)
        scale = np.sqrt(self._squares[kept] + ridge)
        columns = None if self._wide else _whiten_gram(self._gram[kept][:, kept], ridge, scale)
        if columns is None:
            scale = np.maximum(scale, 0.1 * np.append(self.size, 1)[kept])
            columns = _whiten_triangle(self._triangle[:, kept], ridge, scale)
        transform = np.zeros((n_columns + 1, columns.shape[1]))
        transform[kept] = columns
        return transform

    def is_regular(self) -> bool:
        """Say whether the rows vary in every direction, with no column constant or collinear."""
        if self._wide or len(self._kept) < len(self._squares):
            return False
        scale = np.sqrt(self._squares)
        return _whiten_gram(self._gram, np.zeros_like(scale), scale) is not None

    def times(self, vector: Floats) -> Floats:
        """Multiply the matrix of second moments by a vector."""
        return self._triangle @ vector @ self._triangle if self._wide else self._gram @ vector

    def _weighted(self, block: slice) -> Floats:
        rows = self.centred(self._X[block])
        rows *= np.sqrt(self._mass[block])[:, None]
        return rows

    @cached_property
    def _gram(self) -> Floats:
        gram = np.zeros((len(self.centre) + 1,) * 2)
        for block in row_blocks(*self._X.shape):
            rows = self._weighted(block)
            gram += rows.T @ rows
        return gram

    @cached_property
    def _triangle(self) -> Floats:
        """Return R of the weighted rows' QR factorisation, so that R'R is the Gram matrix."""
        triangle = np.empty((0, len(self.centre) + 1))
        for block in row_blocks(*self._X.shape):
            triangle = np.linalg.qr(np.vstack([triangle, self._weighted(block)]), mode="r")
        return triangle


def _whiten_gram(gram: Floats, ridge: Floats, scale: Floats) -> Floats | None:
    """Whiten by a Cholesky factor, or return None if the matrix is too near to singular."""
    factor, failed = lapack.dpotrf((gram + np.diag(ridge)) / np.outer(scale, scale))
    if failed:
        return None
    inverse = lapack.dtrtri(factor, overwrite_c=True)[0]
    return inverse / scale[:, None] if np.abs(inverse).max() < 1 / _TRUSTED_PIVOT else None


def _whiten_triangle(triangle: Floats, ridge: Floats, scale: Floats) -> Floats:
    """Whiten by a singular value decomposition, which drops the weakest directions."""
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
