"""Rows that are hard for a solver, or easy for its peers. The tests use them too."""

import numpy as np

from rocarc.core.arrays import Bools, Floats
from rocarc.paper.simulations.distributions import clipped_columns


def hard_case(name: str, n: int) -> tuple[Floats, Bools]:
    """Return about n rows of correlated clipped columns, changed as the name says."""
    rng = np.random.default_rng(1)
    n_pos = max(n // 1000, 3) if name == "imbalance" else n // 2
    X, y = clipped_columns(n_pos, n - n_pos, seed=1)
    match name:
        case "plain" | "imbalance":
            pass
        case "one factor":
            # The classes differ along a common factor, so lbfgs needs few iterations.
            common = 0.5 + 0.12 * rng.normal(size=n) + 0.08 * y
            X = np.clip(rng.normal(common[:, None], 0.2, X.shape), 0, 1)
        case "sorted":
            X, y = X[np.argsort(y)], np.sort(y)
        case "heavy tails":
            X = rng.standard_cauchy(X.shape) + y[:, None]
        case "outliers":
            X[rng.integers(0, n, 3), [0, 1, 2]] = 1e9
        case "rare indicators":
            X[:, :20] = rng.random((n, 20)) < 4 / n
        case "rare indicators with noise":
            X[:, :20] = (rng.random((n, 20)) < 4 / n) + 1e-3 * X[:, :20]
        case "separable":
            X[:, 0] += 100 * y
        case "badly scaled":
            X = (X + rng.normal(size=50) * 1000) * 10.0 ** rng.integers(-6, 7, 50)
        case "collinear":
            X[:, 1], X[:, 2], X[:, 3] = X[:, 0], 0.1, X[:, 4] - X[:, 5]
        case "ties":
            X = X[:, :5].round()
        case "float32":
            X = X.astype(np.float32)
        case _:
            raise ValueError(f"There is no case {name!r}.")
    return X, y
