"""The two estimates of the paper's title, beside their true values."""

import numpy as np
import pandas as pd
from scipy import stats

from rocarc.core.arctan import area_weights
from rocarc.core.arrays import Bools, Floats
from rocarc.core.certificates import Scored, auc_lower
from rocarc.estimators.arctan import ArctanRatio, TwoStepAUC
from rocarc.paper.simulations.distributions import Runs, Scenario, labels

# The mean and the standard deviation of the positives. The negatives are N(0, 1).
_POSITIVES = ((0, 1), (0.5, 1), (1, 1), (2, 1), (3, 1), (0, 2))
_SIZES = (100, 400, 1600)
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
    settings = ("rbf", 0.01 * positive.sum() ** -0.25, 1.0, run)
    first = ArctanRatio(*settings, constraint="hard").fit(X, positive)
    second = TwoStepAUC(*settings).fit(X, positive)
    scores = Scored.of(second.decision_function(held_out), positive, np.arange(len(X)))
    return {
        "arc_length_estimate": first.arc_length(X, positive),
        "max_auc_estimate": area_value(first.angle(X), second.angle(X), positive),
        "max_auc_certified": auc_lower(scores, None, _LEVEL, rng),
    }
