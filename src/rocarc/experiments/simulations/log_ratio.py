"""Equation (28) on N(1, 1) against N(-1, 1), whose log ratio is 2x."""

import pandas as pd

from rocarc.estimators.linear import LogRatio
from rocarc.experiments.runs import FULL_RUNS, Runs
from rocarc.experiments.synthetic import unit_normals

_SIZES = (100, 316, 1000, 3162, 10_000)


def simulate(runs: Runs) -> pd.DataFrame:
    """Each run's fitted line, without a penalty."""
    records = []
    for n in _SIZES:
        for run, rng in runs.each(FULL_RUNS["log_ratio"], n):
            model = LogRatio(alpha=0).fit(*unit_normals(n, rng))
            records.append((n, run, model.coef_[0], model.intercept_))
    return pd.DataFrame(records, columns=["n", "run", "slope", "intercept"])
