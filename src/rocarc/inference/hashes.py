"""The 64-bit hash by which every question finds equal rows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers

# SplitMix64's step. Its multiples lie far apart, and pandas' hash is that generator's mixing.
_STEP = 0x9E3779B97F4A7C15


def cell_hashes(values: Floats | Integers, position: int) -> Integers:
    """Hash the cells of the column at this position."""
    # The hash sees bits, in which -0.0 differs from 0.0, and one NaN from another.
    plain = np.where(np.isnan(values), np.nan, np.add(values, 0.0, dtype=np.float64))
    salt = np.uint64(_STEP * (int(position) + 1) % 2**64)
    return pd.util.hash_array(plain.view(np.uint64) + salt)


def row_hashes(values: Floats | Integers, positions: Iterable[int]) -> Integers:
    """Hash each row's cells in these columns. The hashes of disjoint sets of columns add up."""
    hashes: Integers = np.zeros(len(values), np.uint64)
    for position in positions:
        hashes += cell_hashes(values[:, position], position)
    return hashes
