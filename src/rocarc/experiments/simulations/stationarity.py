"""Proposition 3: the population gradient of problem (8)'s loss vanishes at the true angle."""

import numpy as np
import pandas as pd

from rocarc.core.objective import MAX_TILT, ArctanLoss
from rocarc.experiments.laws import shifted_normals
from rocarc.experiments.runs import Runs
from rocarc.experiments.synthetic import labels


def simulate(runs: Runs) -> pd.DataFrame:
    """The solver's own gradient, by quadrature, along Gaussian bumps. Nothing is random."""
    records = []
    for shift in (0.5, 1.0, 2.0, 3.0):
        x, p, q = shifted_normals(shift)
        loss, x = ArctanLoss(labels(len(p), len(q)), np.concatenate([p, q])), np.tile(x, 2)
        slope = loss.slope(np.arctan(np.exp(shift * x)) - MAX_TILT)
        records += [(shift, c, slope @ np.exp(-((x - c) ** 2) / 2)) for c in range(-4, 5)]
    return pd.DataFrame(records, columns=["shift", "centre", "gradient"])
