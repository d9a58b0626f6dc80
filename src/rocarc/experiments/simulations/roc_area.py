"""Proposition 5's area formula by quadrature, against Φ(δ/√2) for normal laws δ apart."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from rocarc.experiments.laws import shifted_normals
from rocarc.experiments.runs import Runs


def simulate(runs: Runs) -> pd.DataFrame:
    """The formula at the true angle, where its supremum is reached. Nothing is random."""
    records = []
    for shift in np.arange(17) / 4:
        x, p, q = shifted_normals(shift)
        angle = np.arctan(np.exp(shift * x))
        # The angle increases with x, so its distribution functions are those of x.
        weight = np.sin(angle + np.pi / 4) * np.abs(ndtr(x + shift / 2) - ndtr(x - shift / 2))
        formula = 0.5 + weight @ (p * np.sin(angle) + q * np.cos(angle)) / np.sqrt(2)
        records.append((shift, ndtr(shift / np.sqrt(2)), formula))
    return pd.DataFrame(records, columns=["shift", "max_auc", "formula"])
