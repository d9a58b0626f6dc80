"""Problem (8) for general solvers, written out from its definition. The tests use it too."""

import numpy as np
from scipy.optimize import minimize

from rocarc.core.arrays import Bools, Floats


class Problem:
    """On standardised columns, which general solvers need. The last variable is the intercept."""

    def __init__(self, X: Floats, y: Bools, alpha: float, weight: Floats | float = 1.0) -> None:
        shifted = X - X[0]
        scale = np.sqrt(shifted.var(axis=0) + alpha)
        scale[scale == 0] = 1
        self.rows = np.column_stack([(shifted - shifted.mean(axis=0)) / scale, np.ones(len(X))])
        self.ridge = np.append(alpha / scale**2, 0)
        self.y, self.mass = y, weight * np.where(y, 1 / y.sum(), 1 / (~y).sum())
        self.start = np.append(np.zeros(X.shape[1]), np.pi / 4)

    def objective(self, z: Floats) -> float:
        """Return the objective's value."""
        return float(-self._gains(z).sum() + self.ridge @ z**2 / 2)

    def gradient(self, z: Floats) -> Floats:
        """Return the objective's gradient."""
        v = self.rows @ z
        return (self.mass * np.where(self.y, -np.cos(v), np.sin(v))) @ self.rows + self.ridge * z

    def constraints(self, z: Floats) -> Floats:
        """Return the angles."""
        return self.rows @ z

    def jacobian(self, z: Floats) -> Floats:
        """Return the angles' derivatives, row after row. IPOPT calls this by name."""
        return self.rows.ravel()

    def hessian(self, z: Floats, multipliers: Floats, factor: float) -> Floats:
        """Return the lower triangle of the Lagrangian's second derivatives."""
        full = (self.rows.T * self._gains(z)) @ self.rows + np.diag(self.ridge)
        return factor * full[np.tril_indices(len(z))]

    def _gains(self, z: Floats) -> Floats:
        v = self.rows @ z
        return self.mass * np.where(self.y, np.sin(v), np.cos(v))


def violation(angles: Floats) -> float:
    """Return how far the worst angle lies outside [0, π/2], or NaN if any angle is NaN."""
    return float(np.max([0, -angles.min(), angles.max() - np.pi / 2]))


def slsqp(problem: Problem) -> Floats:
    """Solve by SciPy's SLSQP, with analytic derivatives."""
    both = np.vstack([problem.rows, -problem.rows])
    limit = np.repeat([0, np.pi / 2], len(problem.rows))
    return minimize(
        problem.objective,
        problem.start,
        jac=problem.gradient,
        constraints={"type": "ineq", "fun": lambda z: both @ z + limit, "jac": lambda _: both},
        method="SLSQP",
        options={"ftol": 1e-12, "maxiter": 1000},
    ).x


def ipopt(problem: Problem) -> Floats:
    """Solve by IPOPT, which gets the exact Hessian and is told that the constraints are linear."""
    import cyipopt

    n, size = problem.rows.shape
    solver = cyipopt.Problem(size, n, problem, cl=np.zeros(n), cu=np.full(n, np.pi / 2))
    options = {
        "print_level": 0,
        "sb": "yes",
        "tol": 1e-9,
        "mu_strategy": "adaptive",
        "jac_d_constant": "yes",
        # MUMPS's default ordering and scaling make a dense Jacobian twenty times slower.
        "mehrotra_algorithm": "yes",
        "mumps_pivot_order": 6,
        "mumps_pivtol": 0.0,
        "mumps_scaling": 0,
        "mumps_permuting_scaling": 0,
    }
    for option in options.items():
        solver.add_option(*option)
    return solver.solve(problem.start)[0]


def soft_objective(problem: Problem, z: Floats) -> tuple[float, Floats, Floats]:
    """Return the soft objective's value, gradient and Hessian."""
    v = problem.rows @ z
    u, sign = np.where(problem.y, v, np.pi / 2 - v), np.where(problem.y, 1, -1)
    gain, slope, bend = (
        np.select([u < 0, u > np.pi / 2], ends, inside)
        for ends, inside in (([u, 1], np.sin(u)), ([1, 0], np.cos(u)), ([0, 0], np.sin(u)))
    )
    return (
        problem.ridge @ z**2 / 2 - problem.mass @ gain,
        problem.ridge * z - (problem.mass * sign * slope) @ problem.rows,
        np.diag(problem.ridge) + (problem.rows.T * problem.mass * bend) @ problem.rows,
    )


def trust_region(problem: Problem) -> float:
    """Return the least soft objective that SciPy's trust-region method finds."""
    return minimize(
        lambda z: soft_objective(problem, z)[:2],
        problem.start,
        jac=True,
        hess=lambda z: soft_objective(problem, z)[2],
        method="trust-exact",
        options={"gtol": 1e-12, "maxiter": 2000, "max_trust_radius": 1e12},
    ).fun
