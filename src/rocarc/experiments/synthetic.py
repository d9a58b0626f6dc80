"""Labelled rows, drawn from fixed laws."""

import numpy as np

from rocarc.core.arrays import Bools, Floats, row_blocks


def unit_normals(n: int, rng: np.random.Generator) -> tuple[Floats, Bools]:
    """One column: n draws from N(1, 1), then n from N(-1, 1). The log ratio is 2x."""
    positive = labels(n, n)
    return rng.normal(np.where(positive, 1.0, -1.0))[:, None], positive


def clipped_columns(n_pos: int, n_neg: int, seed: int, stream: int = 0) -> tuple[Floats, Bools]:
    """50 correlated columns clipped to [0, 1], like the head's features, for timing.

    The seed fixes the two laws, and each stream draws other rows from them.
    """
    law, width = np.random.default_rng(seed), 50
    mixing = 0.3 * (np.eye(width) + 0.1 * law.normal(size=(width, width)))
    shift = 0.05 * law.normal(size=width)
    rng = np.random.default_rng([seed, stream, 1])
    positive = rng.permutation(labels(n_pos, n_neg))
    X = np.empty((len(positive), width))
    for block in row_blocks(*X.shape):
        noise = rng.standard_normal(X[block].shape, dtype=np.float32) @ mixing
        X[block] = np.clip(0.4 + noise + positive[block, None] * shift, 0, 1)
    return X, positive


def labels(n_pos: int, n_neg: int) -> Bools:
    """Positives first."""
    return np.arange(n_pos + n_neg) < n_pos
