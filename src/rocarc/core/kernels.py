"""Finite feature maps for the Gaussian kernel exp(-‖x - x'‖²/2σ²)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.spatial.distance import pdist

from rocarc.core.arrays import Bools, Floats, Integers, row_blocks

# A landmark this close, in squared kernel distance, to the span of the others adds nothing.
_REDUNDANT = 1e-10


@dataclass(frozen=True)
class GaussianMap:
    """Nyström features, in which ‖β‖ is the Hilbert norm.

    With every training row a landmark, the representer theorem makes the fit exact.
    """

    landmarks: Floats
    bandwidth: float
    whitening: Floats

    @classmethod
    def on(cls, landmarks: Floats, bandwidth: float) -> "GaussianMap":
        """Factorise the landmarks' kernel matrix, with pivoting to drop the redundant ones."""
        kernel = gaussian_kernel(landmarks, landmarks, bandwidth)
        factor, pivots, rank, _ = lapack.dpstrf(kernel, tol=_REDUNDANT)
        whitening = solve_triangular(factor[:rank, :rank], np.eye(rank))
        return cls(landmarks[pivots[:rank] - 1], bandwidth, whitening)

    def features(self, X: Floats) -> Floats:
        """Return φ(X), of shape (rows, landmarks)."""
        return self._kernel_times(X, self.whitening)

    def scores(self, X: Floats, coef: Floats) -> Floats:
        """Return φ(X) @ coef, without forming φ(X)."""
        return self._kernel_times(X, self.whitening @ coef)

    def _kernel_times(self, X: Floats, right: Floats) -> Floats:
        result = np.empty((len(X), *right.shape[1:]))
        for block in row_blocks(len(X), len(self.landmarks)):
            result[block] = gaussian_kernel(X[block], self.landmarks, self.bandwidth) @ right
        return result


def gaussian_kernel(X: Floats, landmarks: Floats, bandwidth: float) -> Floats:
    """Return the kernel between each row and each landmark."""
    # Centring keeps the expanded square accurate for columns far from zero.
    centre = np.median(landmarks, axis=0)
    left, right = (X - centre) / bandwidth, (landmarks - centre) / bandwidth
    exponent = left @ right.T
    exponent -= (left * left).sum(axis=1)[:, None] / 2
    exponent -= (right * right).sum(axis=1) / 2
    return np.exp(np.clip(exponent, -100, 0, out=exponent), out=exponent)


def choose_landmarks(
    positive: Bools, most: int, rng: np.random.Generator | np.random.RandomState
) -> Integers:
    """Choose all rows of a small sample, or else a random few, as balanced as the classes allow."""
    if len(positive) <= most:
        return np.arange(len(positive))
    few, many = sorted((np.flatnonzero(positive), np.flatnonzero(~positive)), key=len)
    few = rng.permutation(few)[: most // 2]
    return np.concatenate([few, rng.permutation(many)[: most - len(few)]])


def median_distance(rows: Floats, weight: Floats | None = None) -> float:
    """Return the median distance between distinct rows, or 1 if all are equal."""
    distances = pdist(rows)
    apart = distances > 0
    if not apart.any():
        return 1.0
    if weight is None:
        return float(np.median(distances[apart]))
    order = np.argsort(distances)
    pair_weight = np.outer(weight, weight)[np.triu_indices(len(rows), 1)] * apart
    below = np.cumsum(pair_weight[order])
    middle = [
        np.searchsorted(below, below[-1] / 2, "left"),
        np.searchsorted(below, below[-1] / 2, "right"),
    ]
    return float(distances[order[middle]].mean())
