"""The paper's methods."""

from functools import partial

from rocarc.core.arctan import both_steps, two_step_path
from rocarc.core.design import Design
from rocarc.core.solution import Solution
from rocarc.core.solver import ROUGH, Solver
from rocarc.experiments.auc import Draw


def fit_methods(draw: Draw) -> dict[str, Solution]:
    """Step 1 alone, both steps, and both steps with a tuned penalty."""
    alpha = draw.best_alpha(partial(two_step_path, tolerance=ROUGH))
    first, second = both_steps(Solver(Design(draw.X, draw.positive), alpha=0.0))
    return {"arctan": first, "two_step": second, "two_step_tuned": draw.fit(two_step_path, alpha)}
