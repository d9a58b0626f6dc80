"""The loss of problem (8), as a function of each row's tilt u = v - π/4.

The constraint 0 ≤ v ≤ π/2 becomes |u| ≤ π/4, and both -sin v and -cos v become
-cos(u - target), with target π/4 for a positive and -π/4 for a negative.
"""

from dataclasses import dataclass

import numpy as np

from rocarc.core.arrays import Bools, Floats

MAX_TILT = np.pi / 4


@dataclass(frozen=True)
class ArctanLoss:
    """``-Σ weight · cos(tilt - target)``."""

    positive: Bools
    weight: Floats

    def evaluate(self, tilt: Floats, rows: slice = slice(None)) -> tuple[float, Floats, Floats]:
        """The value, and each row's first and second derivative.

        Where a row is so infeasible that the cosine would turn concave, the derivatives are
        those of its tangent.
        """
        half = tilt / 2
        half -= (self.positive[rows] - 0.5) * MAX_TILT
        # One sine of the half angle gives both the sine and the cosine to full precision.
        sine = np.sin(np.minimum(np.maximum(half, -MAX_TILT), MAX_TILT))
        square = sine * sine
        twice_weight = 2 * self.weight[rows]
        curvature = twice_weight * (0.5 - square)
        return -float(curvature.sum()), twice_weight * sine * np.sqrt(1 - square), curvature


def angle_of(tilt: Floats) -> Floats:
    """The angle v, clipped to [0, π/2]."""
    return np.clip(tilt + MAX_TILT, 0, 2 * MAX_TILT)


def arc_length_of(angle: Floats, positive: Bools) -> float:
    """mean₊ sin v + mean₋ cos v, whose expectation is at most the arc length."""
    return float(np.sin(angle[positive]).mean() + np.cos(angle[~positive]).mean())
