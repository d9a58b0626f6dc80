"""Mehrotra's primal-dual interior-point method for problem (8), on all constraints at once."""

import numpy as np
from scipy.linalg import lapack

from rocarc.core.arrays import Floats
from rocarc.core.objective import MAX_TILT, ArctanLoss

# Below this duality gap for each constraint, an active slack is round-off, and Newton's matrix
# is noise.
_DUALITY_GAP_EACH = 4e-15
# A step goes this share of the way to the nearest constraint, so that the iterate stays inside.
_STEP_TO_BOUNDARY = 0.995
_SIDES = np.array([[1.0], [-1.0]])


def interior_point(
    rows: Floats, penalty: Floats, loss: ArctanLoss, tolerance: float, max_iter: int
) -> tuple[Floats, int, bool]:
    """Minimise ``loss(rows @ theta) + theta' penalty theta / 2`` with every tilt in range.

    Every iterate is strictly feasible. Returns theta, the iterations, and whether the duality
    gap and the Lagrangian's gradient both vanished.
    """
    theta = np.zeros(rows.shape[1])
    # Row 0 belongs to the lower constraints and row 1 to the upper.
    slack = np.full((2, len(rows)), MAX_TILT)
    dual = np.tile(loss.weight + 1 / len(rows), (2, 1)) / 2
    goal = max(2 * tolerance, _DUALITY_GAP_EACH * slack.size)
    for iteration in range(1, max_iter + 1):
        tilt = slack[0] - MAX_TILT
        slope = loss.slope(tilt)
        shrinkage = penalty @ theta
        duality_gap = np.vdot(slack, dual)
        residual = (slope - dual[0] + dual[1]) @ rows + shrinkage
        if duality_gap < goal and np.abs(residual).max() < 200 * tolerance:
            return theta, iteration, True

        scaled = rows * np.sqrt(loss.curvature(tilt) + (dual / slack).sum(axis=0))[:, None]
        newton = scaled.T @ scaled + penalty
        newton.flat[:: len(newton) + 1] *= 1 + 1e-14
        factor, failed = lapack.dpotrf(newton)
        if failed:
            break
        system = (rows, factor, slope @ rows + shrinkage, slack, dual)

        _, d_slack, d_dual, reach = _direction(*system, np.zeros_like(slack))
        length = min(1.0, reach)
        predicted = np.vdot(slack + length * d_slack, dual + length * d_dual)
        aim = max(duality_gap * (predicted / duality_gap) ** 3, goal / 10) / slack.size
        step, d_slack, d_dual, reach = _direction(*system, aim - length * d_slack * d_dual)

        length = min(1.0, _STEP_TO_BOUNDARY * reach)
        theta += length * step
        slack += length * d_slack
        dual += length * d_dual
    return theta, iteration, False


def _direction(
    rows: Floats, factor: Floats, gradient: Floats, slack: Floats, dual: Floats, aim: Floats
) -> tuple[Floats, Floats, Floats, float]:
    """Return Newton's step towards ``slack * dual = aim``, and how far it stays interior."""
    push = aim / slack
    step = lapack.dpotrs(factor, (push[0] - push[1]) @ rows - gradient)[0]
    d_slack = _SIDES * (rows @ step)
    d_dual = push - dual * (1 + d_slack / slack)
    steepest = -min((d_slack / slack).min(), (d_dual / dual).min())
    return step, d_slack, d_dual, 1 / max(steepest, 1e-12)
