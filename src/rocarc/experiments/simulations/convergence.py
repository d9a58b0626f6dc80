"""Theorem 1 and Proposition 4, on ¾N(1, 1) + ¼N(-1, 1) against its mirror image."""

import numpy as np
import pandas as pd

from rocarc.core.objective import MAX_TILT
from rocarc.estimators.arctan import ArctanRatio
from rocarc.experiments.laws import normal_density
from rocarc.experiments.runs import FULL_RUNS, Runs
from rocarc.experiments.synthetic import unit_normals

_SIZES = (100, 400, 1600, 6400)


def simulate(runs: Runs) -> pd.DataFrame:
    """The angle's L² error under the even mixture of both laws, and the least slack."""
    x = np.linspace(-7, 7, 701)
    p = 0.75 * normal_density(x, 1) + 0.25 * normal_density(x, -1)
    truth, weight = np.arctan2(p, p[::-1]), p + p[::-1]
    records = []
    for n in _SIZES:
        for run, rng in runs.each(FULL_RUNS["convergence"], n):
            X, y = unit_normals(n, rng)
            X[rng.random(len(X)) < 0.25] *= -1
            model = ArctanRatio("rbf", 0.01 * n**-0.25, 1.0, run).fit(X, y)
            error = np.sqrt(np.average((model.angle(x[:, None]) - truth) ** 2, weights=weight))
            records.append((n, run, error, MAX_TILT - np.abs(model.decision_function(X)).max()))
    return pd.DataFrame(records, columns=["n", "run", "l2_error", "slack"])
