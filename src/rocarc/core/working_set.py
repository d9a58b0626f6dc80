"""Newton's method for problem (8), on the few constraints that can bind.

About as many constraints are active as there are columns, however many rows there are. Each
iteration makes one pass over the rows, then minimises a quadratic model subject to the rows
at or beyond their bound and those that were active before.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack
from scipy.optimize import nnls

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import Basis
from rocarc.core.objective import MAX_TILT, ArctanLoss

_MAX_ITER = 40
# Keeps the model strictly convex where rows have no weight or no curvature.
_DAMPING = 1e-7
# Between exact Hessians, which cost several passes each, BFGS updates the model.
_HESSIAN_EVERY = 6
# The mean of cos(tilt - target) at a typical solution, where the start has only 0.71.
_TYPICAL_CURVATURE = 0.85
# Rows this near a bound are constrained before they cross it. It narrows with the steps.
_WIDEST_MARGIN = 0.02
# No row's leverage exceeds 1, unless the coordinates come from a sample that missed wild rows.
_IMPOSSIBLE_LEVERAGE = 2.0


@dataclass(frozen=True)
class Iterate:
    """A point, and what one pass over the rows says about it."""

    theta: Floats
    tilt: Floats
    gradient: Floats


def evaluate(basis: Basis, loss: ArctanLoss, theta: Floats) -> Iterate:
    """Compute the tilts and the gradient in one pass, so that each block is read once."""
    X = basis.design.X
    coef, intercept = basis.coefficients(theta)
    tilt = np.empty(len(X))
    column_sums = np.zeros(X.shape[1])
    total = 0.0
    for block in basis.design.blocks:
        rows = X[block].astype(np.float64, copy=False)
        tilt[block] = rows @ coef + intercept
        # Slopes that are off by 1e-7 lead to a point within about 1e-14 of the least objective.
        slope = loss.slope(tilt[block], block, np.float32)
        column_sums += slope @ rows
        total += float(slope.sum())
    return Iterate(theta, tilt, basis.pull_back(column_sums, total) + basis.penalty @ theta)


def working_set(
    basis: Basis, loss: ArctanLoss, start: Floats, tolerance: float, max_iter: int
) -> tuple[Iterate, int, bool]:
    """Solve, and return the last iterate, the number of passes, and whether it is optimal.

    ``tolerance`` limits both a constraint's violation and the decrease that is left.
    """
    size = len(start)
    most_new = 2 * size + int(np.sqrt(len(loss.weight)))
    point = evaluate(basis, loss, start)
    # The basis makes the second moments and the penalty sum to the identity, so this is the
    # Hessian if the curvature, which is 1 at most, is much the same on all rows.
    typical = _TYPICAL_CURVATURE * float(loss.weight.sum())
    curvature = max(-loss.value(point.tilt, np.float32), typical) / 2
    hessian = (curvature + _DAMPING) * np.eye(size) + (1 - curvature) * basis.penalty
    active: Integers = np.empty(0, dtype=np.intp)
    margin = _WIDEST_MARGIN
    for iteration in range(1, min(_MAX_ITER, max_iter) + 1):
        extent = np.abs(point.tilt)
        chosen = _working_rows(extent, margin, most_new, active)
        normals = basis.rows(chosen) * np.sign(point.tilt[chosen])[:, None]
        if (loss.weight[chosen] * (normals**2).sum(axis=1) > _IMPOSSIBLE_LEVERAGE).any():
            break
        try:
            step, binding = _model_step(hessian, point.gradient, normals, MAX_TILT - extent[chosen])
        except (RuntimeError, np.linalg.LinAlgError):
            break
        active = chosen[binding]

        change = hessian @ step
        settled = -step @ (point.gradient + change / 2) < tolerance
        if settled and extent.max() < MAX_TILT + tolerance + basis.round_off(point.theta):
            # In tiny units the whole gain is below the tolerance, and the direction is the step's.
            if step @ basis.penalty @ step > 0.01 * point.theta @ basis.penalty @ point.theta:
                point = evaluate(basis, loss, point.theta + step)
            return point, iteration, True

        gradient = point.gradient
        point = evaluate(basis, loss, point.theta + step)
        margin = min(_WIDEST_MARGIN, float(np.linalg.norm(step)) / 2)
        turn = point.gradient - gradient + _DAMPING * step
        if iteration % _HESSIAN_EVERY == 0:
            hessian = _hessian(basis, loss, point.tilt)
        elif turn @ step > 1e-14:
            hessian += np.outer(turn, turn / (turn @ step))
            hessian -= np.outer(change, change / (change @ step))
    return point, iteration, False


def _working_rows(extent: Floats, margin: float, most: int, active: Integers) -> Integers:
    """Choose the active rows, and the ``most`` worst that are within ``margin`` or beyond."""
    chosen = extent > MAX_TILT - margin
    near = np.flatnonzero(chosen)
    if len(near) > most:
        chosen[near[np.argpartition(extent[near], -most)[:-most]]] = False
    chosen[active] = True
    return np.flatnonzero(chosen)


def _hessian(basis: Basis, loss: ArctanLoss, tilt: Floats) -> Floats:
    hessian = basis.penalty + _DAMPING * np.eye(len(basis.penalty))
    for block in basis.design.blocks:
        rows = basis.rows(block) * np.sqrt(loss.curvature(tilt[block], block))[:, None]
        hessian += rows.T @ rows
    return hessian


def _model_step(
    hessian: Floats, gradient: Floats, normals: Floats, room: Floats
) -> tuple[Floats, Bools]:
    """Minimise the quadratic model subject to ``normals @ step <= room``; say what binds.

    With the Hessian factored out, this asks for the nearest point of a polyhedron, whose dual
    is a non-negative least-squares problem.
    """
    factor, failed = lapack.dpotrf(hessian)
    if failed:
        raise np.linalg.LinAlgError("The model is not convex.")
    free = lapack.dpotrs(factor, -gradient)[0]
    excess = normals @ free - room
    if not (excess > 0).any():
        return free, excess > 0
    # Scaling to a unit excess keeps the last coordinate from being lost in round-off.
    scale = excess.max()
    system = np.vstack([blas.dtrsm(1.0, factor, normals.T, trans_a=True), excess / scale])
    corner = np.zeros(len(system))
    corner[-1] = 1
    multipliers = nnls(system, corner)[0]
    residual = system @ multipliers - corner
    if residual[-1] > -1e-14:
        raise np.linalg.LinAlgError("Round-off has emptied the feasible set.")
    return free + blas.dtrsv(factor, residual[:-1] * (scale / residual[-1])), multipliers > 0
