"""Columns in any units, with missing values and categories, as features. No label is seen."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats
from rocarc.reading.api import Sample

# In standard deviations. One wild row would otherwise set the slope of a constrained fit.
_CLIP = 5.0
# This share of the values at each end does not count in full towards a column's scale.
_WINSORISED = 0.02
# Each adds a column to every model. Rarer categories count through target encoding.
INDICATORS = 8


class Feature(NamedTuple):
    """A function of a sample, and the positions of the columns that it reads."""

    columns: tuple[int, ...]
    compute: Callable[[Sample], Any]


def encode(features: Sequence[Feature], sample: Sample, more: Sequence[Floats] = ()) -> Floats:
    """Return a matrix with a column for each feature, and then the columns in ``more``."""
    matrix = np.empty((len(sample.rows), len(features) + len(more)), order="F")
    matrix[:, len(features) :] = np.transpose(more)
    for k, feature in enumerate(features):
        matrix[:, k] = feature.compute(sample)
    return matrix


def plain_features(sample: Sample) -> Iterator[Feature]:
    """Yield standardised numbers, and indicators of missing values and of common categories."""
    for j, (column, values) in enumerate(zip(sample.columns, sample.values.T, strict=True)):
        if column.labels is None:
            yield Feature((j,), partial(_standardised, j, *_centre_and_scale(values)))
        else:
            common = commonest(values, INDICATORS, 2) or [np.nan]
            yield from (Feature((j,), partial(_holds, j, code)) for code in common)
        if 0 < np.isnan(values).mean() < 1:
            yield Feature((j,), partial(_holds, j, np.nan))


def commonest(values: Floats, most: int, fewest_rows: int) -> list[float]:
    """Return the commonest values.

    Ties go to the first in these rows, since a category's code depends on other rows too.
    """
    codes, distinct = pd.factorize(values)
    counts = np.bincount(codes + 1)[1:]
    chosen = np.argsort(-counts, kind="stable")[:most]
    return distinct[chosen[counts[chosen] >= fewest_rows]].tolist()


def _centre_and_scale(values: Floats) -> tuple[float, float]:
    """Return the median, and the standard deviation once the outer values are winsorised."""
    if not len(finite := values[np.isfinite(values)]):
        return 0.0, 1.0
    ranks = [round(level * (len(finite) - 1)) for level in (_WINSORISED, 0.5, 1 - _WINSORISED)]
    low, centre, high = np.sort(finite)[ranks]
    winsorised = np.clip(finite, low, high) if low < high else finite
    # The largest double is a common code. Halves and ratios keep it from overflowing.
    half_deviations = winsorised / 2 - centre / 2
    largest = np.abs(half_deviations).max()
    if not largest:
        return centre, 1.0
    return centre, largest * (2 * (half_deviations / largest).std())


def _standardised(column: int, centre: float, scale: float, sample: Sample) -> Floats:
    with np.errstate(over="ignore"):
        standard = (sample.values[:, column] - centre) / scale
    return np.where(np.isnan(standard), 0, standard.clip(-_CLIP, _CLIP))


def _holds(column: int, value: float, sample: Sample) -> Bools:
    values = sample.values[:, column]
    return np.isnan(values) if np.isnan(value) else values == value
