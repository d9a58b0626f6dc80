"""Problem (8) at 1,120 rows and 50 columns, α = 0.001, on one thread."""

from collections.abc import Iterator
from typing import Any

from benchmarks.race import race
from benchmarks.references import Problem, ipopt, slsqp, violation
from benchmarks.tables import Row, row_of
from rocarc import ArctanRatio
from rocarc.core.arctan import fit_arctan
from rocarc.core.design import Solution
from rocarc.paper.simulations.distributions import clipped_columns


def measure() -> Iterator[Row]:
    """Time, objective and feasibility."""
    X, y = clipped_columns(120, 1000, seed=0)
    alpha = ArctanRatio().alpha
    problem = Problem(X, y, alpha)

    def quality(result: Any) -> Row:
        if isinstance(result, ArctanRatio):
            objective, angles = result.objective_, X @ result.coef_ + result.intercept_
        elif isinstance(result, Solution):
            objective, angles = result.objective, result.scores(X)
        else:
            objective, angles = problem.objective(result), problem.constraints(result)
        return {"objective": f"{objective:.10f}", "violation": f"{violation(angles):.0e}"}

    entrants = {
        "`ArctanRatio.fit`": lambda: ArctanRatio(constraint="hard").fit(X, y),
        "our interior-point solver": lambda: fit_arctan(X, y, alpha, full=True),
        "SLSQP": lambda: slsqp(problem),
        "IPOPT": lambda: ipopt(problem),
    }
    times = race(entrants, repeats=9)
    for name, timed in times.items():
        yield row_of(name, timed, times["`ArctanRatio.fit`"].seconds, quality)
