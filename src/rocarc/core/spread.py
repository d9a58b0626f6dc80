"""The directions along which two classes differ most in spread, and the score that they give."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from rocarc.core.arrays import Bools, Floats, row_blocks

_LEAST_VARIANCE = 1e-6
# In the wider class's deviations. A wild row would otherwise outweigh all others.
_FARTHEST = 4.0


@dataclass(frozen=True)
class Spread:
    """Axes on which both classes' covariances are diagonal, the most telling first.

    ``means`` and ``variances`` have a row for the positives and one for the negatives.
    """

    axes: Floats
    means: Floats
    variances: Floats
    # How far each axis's log ratio of variances is from zero, in units of what chance gives.
    surprise: Floats

    @classmethod
    def of(cls, X: Floats, positive: Bools) -> "Spread":
        """Find the axes, for columns of like scale."""
        sides = (positive, ~positive)
        width = X.shape[1]
        centres = np.array([side @ X / side.sum() for side in sides])
        scatter = np.zeros((2, width, width))
        for block in row_blocks(*X.shape):
            for k, side in enumerate(sides):
                rows = X[block][side[block]] - centres[k]
                scatter[k] += rows.T @ rows / side.sum()
        crowding = width * sum(1 / side.sum() for side in sides)
        # Each class borrows a little of the other's, so that no variance is zero.
        scatter += 0.1 * crowding**2 * scatter.mean(axis=0) + _LEAST_VARIANCE * np.eye(width)
        shares, axes = eigh(scatter[0], scatter.sum(axis=0))
        variances = np.array([shares, 1 - shares]).clip(1e-12)
        surprise = np.abs(np.log(variances[0] / variances[1])) / (2 * np.sqrt(crowding))
        order = np.argsort(-surprise)
        return cls(axes[:, order], centres @ axes[:, order], variances[:, order], surprise[order])

    def discriminant(self) -> Floats:
        """Return Fisher's linear discriminant, the direction that best separates the means."""
        return self.axes @ (self.means[0] - self.means[1])

    def log_ratios(self, X: Floats, counts: list[int]) -> Floats:
        """Return the log ratio of two normal densities on the first axes, one column a count."""
        return np.vstack([self._log_ratios(X[rows], counts) for rows in row_blocks(*X.shape)])

    def _log_ratios(self, X: Floats, counts: list[int]) -> Floats:
        first = slice(max(counts))
        variances = self.variances[:, first]
        centre = self.means[:, first].mean(axis=0)
        reach = _FARTHEST * np.sqrt(variances.max(axis=0))
        along = (X @ self.axes[:, first]).clip(centre - reach, centre + reach)
        high, low = (
            -((along - mean) ** 2 / variance + np.log(variance)) / 2
            for mean, variance in zip(self.means[:, first], variances, strict=True)
        )
        total = (high - low).cumsum(axis=1)[:, np.subtract(counts, 1)]
        # Real tails are heavier than normal ones.
        return 3 * np.arcsinh(total / 3)
