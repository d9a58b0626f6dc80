"""Problem (8), by the cheapest method that converges."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.core.design import Basis, Design, Solution
from rocarc.core.interior_point import interior_point
from rocarc.core.objective import MAX_TILT, ArctanLoss
from rocarc.core.working_set import Iterate, evaluate, working_set

EXACT = 5e-11
# Enough for a fit that only ranks candidates in cross-validation, at half the iterations.
ROUGH = 1e-5
MAX_ITER = 200
# With fewer rows than this for each column that the penalty leaves free, most constraints can
# bind and a working set saves nothing.
_ROWS_PER_COLUMN = 3


@dataclass(frozen=True)
class Solver:
    """A solver for one design and penalty, with any weights. ``full`` skips the working set."""

    design: Design
    alpha: float
    tolerance: float = EXACT
    full: bool = False
    max_iter: int = MAX_ITER

    def solve(self, weight: Floats, start: Solution | None = None) -> tuple[Solution, Floats]:
        """Return the solution, and its tilt at each row.

        Try a working set in a sample's coordinates, then in those of all rows, and then the
        interior-point method. Every attempt has the gradient and the constraints of all rows.
        """
        loss = ArctanLoss(self.design.positive, weight)
        n_iter = 0
        for basis, first in () if self.full else self._attempts(start):
            theta = basis.start(first, MAX_TILT)
            point, more, done = working_set(
                basis, loss, theta, self.tolerance, self.max_iter - n_iter
            )
            n_iter += more
            if done or n_iter == self.max_iter:
                return _finish(basis, loss, point, n_iter, converged=done)
        basis = self._basis
        theta, more, done = interior_point(
            basis.rows(slice(None)), basis.penalty, loss, self.tolerance, self.max_iter - n_iter
        )
        return _finish(basis, loss, evaluate(basis, loss, theta), n_iter + more, converged=done)

    def _attempts(self, start: Solution | None) -> Iterator[tuple[Basis, Solution | None]]:
        """Yield coordinates for the working set, and a start. Each is built only if needed."""
        if sample := self.design.sample:
            start_here = start or Solver(sample, self.alpha, ROUGH).solve(sample.mass)[0]
            yield self.design.basis(self.alpha, sample.moments), start_here
            # It failed. Later fits can have the moments of all rows for nothing.
            self.design.sample = None
        free_columns = len(self._basis.penalty) - np.trace(self._basis.penalty)
        if len(self.design.X) > _ROWS_PER_COLUMN * free_columns:
            yield self._basis, start

    @cached_property
    def _basis(self) -> Basis:
        return self.design.basis(self.alpha)


def _finish(
    basis: Basis, loss: ArctanLoss, point: Iterate, n_iter: int, *, converged: bool
) -> tuple[Solution, Floats]:
    """Shrink the tilts until round-off on the raw columns cannot break a constraint."""
    excess = np.abs(point.tilt).max() + basis.round_off(point.theta) - MAX_TILT
    if excess >= 1e-8:
        point = evaluate(basis, loss, point.theta * MAX_TILT / (MAX_TILT + excess))
    coef, intercept = basis.coefficients(point.theta)
    objective = loss.value(point.tilt) + float(point.theta @ basis.penalty @ point.theta) / 2
    return Solution(coef, intercept + MAX_TILT, objective, n_iter, converged), point.tilt
