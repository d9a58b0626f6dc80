"""Proposition 6: no score's concave ROC curve is longer than the optimal one."""

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from rocarc.core.arrays import Floats
from rocarc.experiments.laws import exact, exact_roc, random_discrete
from rocarc.experiments.runs import Runs

_LAWS = 400
# From scores that nearly rank by the likelihood ratio to scores that ignore it.
_NOISES = (0.01, 0.1, 0.3, 1.0, 100.0)


def simulate(runs: Runs) -> pd.DataFrame:
    """The hull's length for noisy versions of the optimal score."""
    rng, records = np.random.default_rng(runs.seed), []
    for law in range(_LAWS):
        p, q = random_discrete(rng)
        for noise in _NOISES:
            curve = exact_roc(rng.normal(np.arctan2(p, q), noise), p, q)
            records.append((law, noise, hull_length(*curve), exact(p, q).arc_length))
    return pd.DataFrame(records, columns=["law", "noise", "hull_length", "arc_length"])


def hull_length(fpr: Floats, tpr: Floats) -> float:
    """The length of the least concave curve above this one, by pooling adjacent violators."""
    rise, mass = np.diff(tpr), np.diff(tpr) + np.diff(fpr)
    rise, mass = rise[mass > 0], mass[mass > 0]
    share = isotonic_regression(rise / mass, weights=mass, increasing=False).x
    return float(mass @ np.hypot(share, 1 - share))
