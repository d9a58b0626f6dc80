"""The paper's methods."""

from functools import partial

from rocarc.core.arctan import arctan_path, two_step_path
from rocarc.core.solution import Solution
from rocarc.core.solver import ROUGH
from rocarc.experiments.auc import Draw


def fit_methods(draw: Draw) -> dict[str, Solution]:
    """Step 1 alone, both steps, and both steps with a tuned penalty."""
    alpha = draw.best_alpha(partial(two_step_path, tolerance=ROUGH))
    return {
        "arctan": draw.fit(arctan_path, 0.0),
        "two_step": draw.fit(two_step_path, 0.0),
        "two_step_tuned": draw.fit(two_step_path, alpha),
    }
