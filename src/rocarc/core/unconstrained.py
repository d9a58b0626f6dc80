"""L-BFGS for any smooth loss of a linear score, with a ridge penalty."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize

from rocarc.core.arrays import Bools, Floats, linear_scores
from rocarc.core.design import Basis
from rocarc.core.solution import Solution

# Scores and labels in; the value and its derivative in each score out.
ScoreLoss: TypeAlias = Callable[[Floats, Bools], tuple[float, Floats]]

_GRADIENT = 1e-7
# A line search that stalls on round-off with a gradient this small has arrived.
_STALLED_GRADIENT = 1e-5


def minimise(basis: Basis, loss: ScoreLoss, start: Solution | None = None) -> Solution:
    """Minimise ``loss(X @ coef + intercept) + α‖coef‖²/2``."""
    design = basis.design

    def objective(theta: Floats) -> tuple[float, Floats]:
        value, slope = loss(linear_scores(design.X, *basis.coefficients(theta)), design.positive)
        shrinkage = basis.penalty @ theta
        return value + float(theta @ shrinkage) / 2, basis.weighted_sum(slope) + shrinkage

    result = minimize(
        objective,
        basis.start(start),
        jac=True,
        method="L-BFGS-B",
        options={"gtol": _GRADIENT, "ftol": 1e-15, "maxiter": 1000, "maxcor": 20},
    )
    converged = bool(np.abs(result.jac).max() < _STALLED_GRADIENT)
    return Solution(*basis.coefficients(result.x), float(result.fun), result.nit, converged)
