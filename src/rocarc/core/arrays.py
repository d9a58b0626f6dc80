"""Array types, and the row blocks that bound the memory of a pass over the data."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.integer[Any]]
Pixels: TypeAlias = NDArray[np.uint8]

# A float64 block of this size stays in a core's cache between two products.
_BLOCK_VALUES = 2**17
_MIN_BLOCK_ROWS = 512


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Cut a matrix of this shape into consecutive blocks of rows."""
    step = max(_MIN_BLOCK_ROWS, _BLOCK_VALUES // max(n_columns, 1))
    for start in range(0, n_rows, step):
        yield slice(start, min(start + step, n_rows))


def linear_scores(X: Floats, coef: Floats, intercept: float) -> Floats:
    """Return ``X @ coef + intercept`` in float64, without a float64 copy of a float32 ``X``."""
    scores = np.empty(len(X))
    for block in row_blocks(*X.shape):
        scores[block] = X[block].astype(np.float64, copy=False) @ coef
    scores += intercept
    return scores


def class_masses(positive: Bools) -> Floats:
    """Return one over the size of each row's class, so that a weighted sum is two class means."""
    n_pos = np.count_nonzero(positive)
    return np.where(positive, 1 / n_pos, 1 / (len(positive) - n_pos))
