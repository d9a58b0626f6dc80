"""Figure 8: the cross-validated kernel fit on 100 draws each from N(1, 1) and N(-1, 1)."""

import numpy as np
import pandas as pd

from rocarc.estimators.arctan import ArctanRatioCV
from rocarc.experiments.runs import FULL_RUNS, Runs
from rocarc.experiments.synthetic import unit_normals


def simulate(runs: Runs) -> pd.DataFrame:
    """Each run's angle on a grid, beside the truth."""
    x = np.arange(-60, 61) / 20
    tables = []
    for run, rng in runs.each(FULL_RUNS["arctan_ratio"]):
        model = ArctanRatioCV(random_state=run).fit(*unit_normals(100, rng))
        angle, truth = model.angle(x[:, None]), np.arctan(np.exp(2 * x))
        tables.append(pd.DataFrame({"run": run, "x": x, "angle": angle, "truth": truth}))
    return pd.concat(tables)
