"""The two estimates of the paper's title, beside their true values."""

import numpy as np
import pandas as pd
from scipy import stats

from rocarc.core.arctan import area_weights, both_steps
from rocarc.core.arrays import Bools, Floats
from rocarc.core.certificates import Scored, auc_lower
from rocarc.core.design import Design
from rocarc.core.kernels import GaussianMap, choose_landmarks
from rocarc.core.objective import MAX_TILT, angle_of, arc_length_of
from rocarc.core.solver import Solver
from rocarc.paper.simulations.distributions import Runs, Scenario, labels

# The mean and the standard deviation of the positives. The negatives are N(0, 1).
_POSITIVES = ((0, 1), (0.5, 1), (1, 1), (2, 1), (3, 1), (0, 2))
_SIZES = (100, 400, 1600)
_LANDMARKS = 500
# The chance that the certified bound may exceed the truth.
_LEVEL = 0.05


def estimates(runs: Runs) -> pd.DataFrame:
    """Estimate the arc length and the maximal AUC of six pairs of normal distributions.

    The table also has the library's 95% bound on step 2's AUC, from as many held-out rows.
    """
    records = []
    for key, (mean, deviation) in enumerate(_POSITIVES):
        truth = Scenario(stats.norm(), stats.norm(mean, deviation)).truth()
        pair = {
            "positives": f"N({mean:g}, {deviation**2:g})",
            "differs": (mean, deviation) != (0, 1),
            "arc_length": truth.arc_length,
            "max_auc": truth.max_auc,
        }
        for n in _SIZES:
            positive = labels(n, n)
            means, deviations = np.where(positive, mean, 0), np.where(positive, deviation, 1)
            for run, rng in runs.repeated(key, n):
                X, held_out = rng.normal(means, deviations, (2, 2 * n))[..., None]
                found = _estimated(X, held_out, positive, run, rng)
                records.append(pair | {"n": n, "run": run} | found)
    return pd.DataFrame(records)


def area_value(first: Floats, second: Floats, positive: Bools) -> float:
    """Return Proposition 5's value, with weights from the angles ``first``, at those ``second``.

    That is ½ + (mean₊ w sin v + mean₋ w cos v)/√2.
    """
    gains = area_weights(first, positive) * np.where(positive, np.sin(second), np.cos(second))
    return float(0.5 + (gains[positive].mean() + gains[~positive].mean()) / np.sqrt(2))


def _estimated(
    X: Floats, held_out: Floats, positive: Bools, run: int, rng: np.random.Generator
) -> dict[str, float]:
    """Make the kernel fit of Theorem 1's simulation, in one step and in two."""
    landmarks = X[choose_landmarks(positive, _LANDMARKS, np.random.RandomState(run))]
    kernel = GaussianMap.on(landmarks, bandwidth=1.0)
    features = kernel.features(X)
    steps = both_steps(Solver(Design(features, positive), alpha=0.01 * positive.sum() ** -0.25))
    first, second = (angle_of(step.scores(features) - MAX_TILT) for step in steps)
    scores = kernel.scores(held_out, steps[1].coef) + steps[1].intercept - MAX_TILT
    return {
        "arc_length_estimate": arc_length_of(first, positive),
        "max_auc_estimate": area_value(first, second, positive),
        "max_auc_certified": auc_lower(
            Scored.of(scores, positive, np.arange(len(X))), None, _LEVEL, rng
        ),
    }
