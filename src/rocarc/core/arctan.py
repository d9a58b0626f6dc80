"""Problem (8), and the two-step procedure built on it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rocarc.core.arrays import Bools, Floats
from rocarc.core.design import Basis, Design
from rocarc.core.interior_point import interior_point
from rocarc.core.objective import MAX_TILT, ArctanLoss, angle_of
from rocarc.core.solution import Solution
from rocarc.core.working_set import Iterate, evaluate, working_set

EXACT = 5e-11
# Enough for a fit that only ranks candidates in cross-validation, at half the iterations.
ROUGH = 1e-5
# With fewer rows than this a column, most constraints can bind and a working set saves nothing.
_ROWS_PER_COLUMN = 3


def fit_arctan(X: Floats, positive: Bools, alpha: float, *, full: bool = False) -> Solution:
    """Solve (8) for the angle v. ``full`` asks for the interior-point solver at any size."""
    design = Design(X, positive)
    return _solve(design.basis(alpha), design.mass, full=full)[0]


def fit_two_step(X: Floats, positive: Bools, alpha: float) -> Solution:
    """Step 2's angle."""
    return next(two_step_path(X, positive, [alpha]))


def arctan_path(
    X: Floats, positive: Bools, alphas: Iterable[float], tolerance: float = EXACT
) -> Iterator[Solution]:
    """Solve (8) for each penalty, starting from the solution before."""
    design, solution = Design(X, positive), None
    for alpha in alphas:
        solution = _solve(design.basis(alpha), design.mass, solution, tolerance)[0]
        yield solution


def two_step_path(
    X: Floats, positive: Bools, alphas: Iterable[float], tolerance: float = EXACT
) -> Iterator[Solution]:
    """Step 2 for each penalty. It counts step 1's iterations and failures as its own."""
    design, first = Design(X, positive), None
    for alpha in alphas:
        basis = design.basis(alpha)
        first, tilt = _solve(basis, design.mass, first, tolerance)
        weight = area_weights(angle_of(tilt), positive) * design.mass
        if not weight.any():
            yield first
            continue
        second = _solve(basis, weight, first, tolerance)[0]
        yield replace(
            second,
            n_iter=first.n_iter + second.n_iter,
            converged=first.converged and second.converged,
        )


def area_weights(angle: Floats, positive: Bools) -> Floats:
    """sin(v + π/4) · |F₋(v) - F₊(v)| at each row, with mid-ranks for ties (Proposition 5)."""
    # Rows on one bound differ by the solver's tolerance alone, and must count as tied.
    angle = angle.round(7)
    order = np.argsort(angle)
    angle = angle[order]
    n_pos = np.count_nonzero(positive)
    # Whole numbers, so that equal distribution functions cancel exactly.
    gap = np.cumsum(np.where(positive[order], n_pos - len(angle), n_pos))
    last = np.flatnonzero(np.append(angle[1:] != angle[:-1], True))
    gap = gap[last]
    gap[1:] += gap[:-1]
    angle += MAX_TILT
    np.sin(angle, out=angle)
    angle *= np.repeat(np.abs(gap, out=gap), np.diff(last, prepend=-1))
    weight = np.empty_like(angle)
    weight[order] = angle
    weight /= 2 * n_pos * (len(angle) - n_pos)
    return weight


def _solve(
    basis: Basis,
    weight: Floats,
    start: Solution | None = None,
    tolerance: float = EXACT,
    *,
    full: bool = False,
) -> tuple[Solution, Floats]:
    """The solution, and its tilt at each row."""
    loss = ArctanLoss(basis.design.positive, weight)
    n_iter, converged = 0, False
    if not full and len(weight) > _ROWS_PER_COLUMN * len(basis.penalty):
        point, n_iter, converged = working_set(basis, loss, basis.start(start, MAX_TILT), tolerance)
    if not converged:
        theta, more, converged = interior_point(basis.rows(slice(None)), basis.penalty, loss)
        point, n_iter = evaluate(basis, loss, theta), n_iter + more
    point = _pull_inside(basis, loss, point)
    coef, intercept = basis.coefficients(point.theta)
    return Solution(coef, intercept + MAX_TILT, point.objective, n_iter, converged), point.tilt


def _pull_inside(basis: Basis, loss: ArctanLoss, point: Iterate) -> Iterate:
    """Shrink the tilts until round-off on the raw columns cannot break a constraint."""
    excess = np.abs(point.tilt).max() + basis.round_off(point.theta) - MAX_TILT
    if excess < 1e-8:
        return point
    return evaluate(basis, loss, point.theta * MAX_TILT / (MAX_TILT + excess))
