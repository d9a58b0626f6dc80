"""The paper's statements on fits to samples from known distributions. A function makes a table."""

import numpy as np
import pandas as pd

from rocarc.core.objective import MAX_TILT
from rocarc.estimators.arctan import ArctanRatio, ArctanRatioCV
from rocarc.estimators.linear import LogRatio
from rocarc.paper.simulations.distributions import Runs, normal_density, unit_normals

_CONVERGENCE_SIZES = (100, 400, 1600, 6400)
_LOG_RATIO_SIZES = (100, 316, 1000, 3162, 10_000)


def convergence(runs: Runs) -> pd.DataFrame:
    """Check Theorem 1 and Proposition 4, on ¾N(1, 1) + ¼N(-1, 1) against its mirror image.

    The table has the angle's L² error under the even mixture of both, and the least slack.
    """
    x = np.linspace(-7, 7, 701)
    p = 0.75 * normal_density(x, 1) + 0.25 * normal_density(x, -1)
    truth, weight = np.arctan2(p, p[::-1]), p + p[::-1]
    records = []
    for n in _CONVERGENCE_SIZES:
        for run, rng in runs.repeated(n):
            X, y = unit_normals(n, rng)
            X[rng.random(len(X)) < 0.25] *= -1
            model = ArctanRatio("rbf", 0.01 * n**-0.25, 1.0, run, constraint="hard").fit(X, y)
            error = np.sqrt(np.average((model.angle(x[:, None]) - truth) ** 2, weights=weight))
            records.append((n, run, error, MAX_TILT - np.abs(model.decision_function(X)).max()))
    return pd.DataFrame(records, columns=["n", "run", "l2_error", "slack"])


def log_ratio(runs: Runs) -> pd.DataFrame:
    """Fit equation (28) to N(1, 1) against N(-1, 1), whose log ratio is 2x.

    The table has each run's fitted line, without a penalty.
    """
    records = []
    for n in _LOG_RATIO_SIZES:
        for run, rng in runs.repeated(n):
            model = LogRatio(alpha=0).fit(*unit_normals(n, rng))
            records.append((n, run, model.coef_[0], model.intercept_))
    return pd.DataFrame(records, columns=["n", "run", "slope", "intercept"])


def arctan_ratio(runs: Runs, selection: str = "best") -> pd.DataFrame:
    """Run Figure 8's cross-validated kernel fit on 100 draws each from N(1, 1) and N(-1, 1).

    The table has each run's angle on a grid, beside the truth.
    """
    x = np.arange(-60, 61) / 20
    tables = []
    for run, rng in runs.repeated():
        model = ArctanRatioCV(random_state=run, selection=selection, constraint="hard")
        model.fit(*unit_normals(100, rng))
        angle, truth = model.angle(x[:, None]), np.arctan(np.exp(2 * x))
        tables.append(pd.DataFrame({"run": run, "x": x, "angle": angle, "truth": truth}))
    return pd.concat(tables)


def averaged_ratio(runs: Runs) -> pd.DataFrame:
    """Repeat Figure 8's draws with the candidates averaged, which goes beyond the paper."""
    return arctan_ratio(runs, "average")
