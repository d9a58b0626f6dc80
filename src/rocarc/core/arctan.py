"""Problem (8), and the two-step procedure built on it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rocarc.core.arrays import Bools, Floats
from rocarc.core.design import Design, Solution
from rocarc.core.objective import MAX_TILT, angle_of
from rocarc.core.soft import fit_soft
from rocarc.core.solver import EXACT, Solver

# Rows on one bound differ by the solver's tolerance alone, and must count as tied.
_TIED_DECIMALS = 7


def fit_arctan(X: Floats, positive: Bools, alpha: float, *, full: bool = False) -> Solution:
    """Solve (8) for the angle v. ``full`` asks for the interior-point solver at any size."""
    design = Design(X, positive)
    return Solver(design, alpha, full=full).solve(design.mass)[0]


def soft_path(
    X: Floats, positive: Bools, alphas: Iterable[float], tolerance: float = EXACT
) -> Iterator[Solution]:
    """Yield the soft fit for each penalty, starting from the solution before."""
    design, solution = Design(X, positive), None
    for alpha in alphas:
        solution = fit_soft(design, alpha, solution, tolerance)
        yield solution


def two_step_path(
    X: Floats, positive: Bools, alphas: Iterable[float], tolerance: float = EXACT
) -> Iterator[Solution]:
    """Yield the solution of step 2 for each penalty."""
    design, first = Design(X, positive), None
    for alpha in alphas:
        first, second = both_steps(Solver(design, alpha, tolerance), first)
        yield second


def both_steps(solver: Solver, start: Solution | None = None) -> tuple[Solution, Solution]:
    """Solve steps 1 and 2. The second's iterations and convergence include the first's."""
    first, tilt = solver.solve(solver.design.mass, start)
    return first, second_step(solver, first, tilt)


def second_step(solver: Solver, first: Solution, tilt: Floats) -> Solution:
    """Solve step 2, given step 1's solution and its tilt at each row."""
    design = solver.design
    weight = area_weights(angle_of(tilt), design.positive, design.weight) * design.mass
    if not weight.any():
        return first
    second = solver.solve(weight, first)[0]
    return replace(
        second, n_iter=first.n_iter + second.n_iter, converged=first.converged and second.converged
    )


def area_weights(angle: Floats, positive: Bools, counts: Floats | None = None) -> Floats:
    """Return Proposition 5's weights, sin(v + π/4) · |F₋(v) - F₊(v)|, with mid-ranks for ties."""
    angle = angle.round(_TIED_DECIMALS)
    order = np.argsort(angle)
    angle = angle[order]
    n_pos, n_neg = (np.sum(s if counts is None else counts[s]) for s in (positive, ~positive))
    # Not yet divided by the sizes, so that equal distribution functions cancel exactly.
    difference = np.where(positive[order], -n_neg, n_pos)
    difference = np.cumsum(difference if counts is None else difference * counts[order])
    last = np.flatnonzero(np.append(angle[1:] != angle[:-1], True))
    difference = difference[last]
    difference[1:] += difference[:-1]
    angle += MAX_TILT
    np.sin(angle, out=angle)
    angle *= np.repeat(np.abs(difference, out=difference), np.diff(last, prepend=-1))
    weight = np.empty_like(angle)
    weight[order] = angle
    weight /= 2 * n_pos * n_neg
    return weight
