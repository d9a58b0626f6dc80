"""Mean slack, truth less bound, for two normals one deviation apart in one of five columns.

The rows of a group share a tenth of their variance. Each line is over 60 draws.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import stats

from benchmarks.tables import Row
from rocarc import compare
from rocarc.paper.simulations.distributions import Scenario

_DRAWS = 60
# Units in each sample, the rows of each unit, and the shift.
_DESIGNS = {
    "200 and 200 rows": (200, 200, 1, 1.0),
    "3,000 and 3,000 rows": (3000, 3000, 1, 1.0),
    "200 and 4,000 rows": (200, 4000, 1, 1.0),
    "30 and 30 groups of 50 rows": (30, 30, 50, 1.0),
    "30 and 1,500 rows, shift 3": (30, 1500, 1, 3.0),
    "200 and 200 rows, shift 4": (200, 200, 1, 4.0),
}


def measure() -> Iterator[Row]:
    """Yield a row for each design."""
    for name, (n_pos, n_neg, size, shift) in _DESIGNS.items():
        bounds, units = [], np.repeat(np.arange(n_pos + n_neg), size)
        for seed in range(_DRAWS):
            rng = np.random.default_rng(seed)
            X = rng.normal(0.1**0.5 * rng.normal(size=(n_pos + n_neg, 5))[units], 0.9**0.5)
            X[units < n_pos, 0] += shift
            groups = np.split(units, [n_pos * size]) if size > 1 else None
            with warnings.catch_warnings(action="ignore"):
                one = compare(X[units < n_pos], X[units >= n_pos], groups=groups, random_state=seed)
            bounds.append((one.arc_length_lower, one.max_auc_lower, one.tv_lower))
        slack = Scenario(stats.norm(), stats.norm(shift)).truth() - np.mean(bounds, axis=0)
        yield {
            "design": name,
            **dict(zip(("length", "AUC", "TV"), map("{:.3f}".format, slack), strict=True)),
        }
