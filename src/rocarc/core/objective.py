"""The loss of problem (8), as a function of each row's tilt u = v - π/4.

The constraint 0 ≤ v ≤ π/2 becomes |u| ≤ π/4, and both -sin v and -cos v become
-cos(u - target), with target π/4 for a positive and -π/4 for a negative.
"""

import numpy as np
from numpy.typing import DTypeLike

from rocarc.core.arrays import Bools, Floats, row_blocks

MAX_TILT = np.pi / 4
_ALL = slice(None)
# Values a row that are in use at once while the loss is summed, temporaries included.
_VALUES_PER_ROW = 8


class ArctanLoss:
    """The loss ``-Σ weight · cos(tilt - target)``, and its derivatives.

    Where a row is so infeasible that the cosine would turn concave, its derivatives are those of
    the tangent. ``tilt`` holds a value for each of ``rows``, and ``dtype`` is the precision of the
    sine or cosine alone, which NumPy takes several times faster in float32.
    """

    def __init__(self, positive: Bools, weight: Floats) -> None:
        self.weight = weight
        self._sign = 2 * positive.astype(np.int8) - 1

    def value(self, tilt: Floats, dtype: DTypeLike = np.float64) -> float:
        """Return the loss, which assumes that every row is feasible."""
        blocks = row_blocks(len(tilt), _VALUES_PER_ROW)
        return -sum(float(self.curvature(tilt[rows], rows, dtype).sum()) for rows in blocks)

    def slope(self, tilt: Floats, rows: slice = _ALL, dtype: DTypeLike = np.float64) -> Floats:
        """Return each row's first derivative."""
        return self.weight[rows] * np.sin(self._miss(tilt, rows), dtype=dtype)

    def curvature(self, tilt: Floats, rows: slice = _ALL, dtype: DTypeLike = np.float64) -> Floats:
        """Return each row's second derivative."""
        return self.weight[rows] * np.cos(self._miss(tilt, rows), dtype=dtype)

    def _miss(self, tilt: Floats, rows: slice) -> Floats:
        miss = tilt - MAX_TILT * self._sign[rows]
        return miss.clip(-2 * MAX_TILT, 2 * MAX_TILT, out=miss)


def angle_of(tilt: Floats) -> Floats:
    """Return the angle v, clipped to [0, π/2]."""
    return np.clip(tilt + MAX_TILT, 0, 2 * MAX_TILT)


def arc_length_of(angle: Floats, positive: Bools) -> float:
    """Return mean₊ sin v + mean₋ cos v, whose expectation is at most the arc length."""
    return float(np.sin(angle[positive]).mean() + np.cos(angle[~positive]).mean())
