"""What each series is expected to be, and how far it usually misses that.

Arrays have a row for each period and a column for each series. NaN stands for no value.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rocarc.core.arrays import Bools, Floats, Integers

# The plain median is kept unless another forecast has less than this share of its error.
_CLEARLY_BETTER = 0.8
# The share of the misses that sets the standard error. Half would overlook busy seasons.
_USUAL = 0.8
_USUAL_IN_ERRORS = float(ndtri((1 + _USUAL) / 2))
# So many incidents are set aside, if together they are at most this share of the periods.
_MOST_INCIDENTS, _MOST_FAULTY = 3, 0.25


class Fit(NamedTuple):
    """For each series: the forecast that suits it, its bias, and its variance beyond sampling."""

    models: Integers
    biases: Floats
    variances: Floats


def forecasts_of(
    history: Floats, earlier: Floats, medians: Floats, alike: list[Integers], periods: slice
) -> Floats:
    """Return each model's forecasts of these periods.

    The models are the window's median; the median of the last three periods; and for each cycle,
    that of the last three at the same phase, alone and corrected by its own recent misses.
    ``earlier`` has their forecasts so far, and is filled in. ``alike`` has the last three periods,
    and then those of each cycle. The last row of ``history`` is NaN, and stands for no period.
    """
    recent, *cycles = (neighbours[periods].T for neighbours in alike)
    earlier[0, periods] = medians
    earlier[1, periods] = _or_else(median_of_three(history[recent]), medians)
    for cycle, neighbours in enumerate(cycles):
        seasonal, corrected = earlier[2 + 2 * cycle], earlier[3 + 2 * cycle]
        seasonal[periods] = _or_else(median_of_three(history[neighbours]), earlier[1, periods])
        correction = median_of_three(history[recent] - seasonal[recent])
        corrected[periods] = seasonal[periods] + _or_else(correction, 0)
    return earlier[:, periods]


def fitted(misses: Floats, errors: Floats) -> Fit:
    """Choose a model for each series, from each model's misses and the periods' sampling errors."""
    sizes = _sorted_by_series(_or_else(np.abs(misses), 0))
    losses = sizes[..., :-_MOST_INCIDENTS].sum(axis=-1)
    losses[0] *= _CLEARLY_BETTER
    models = losses.argmin(axis=0)
    chosen = misses[models, :, np.arange(len(models))].T
    # A forecast from the last periods lags behind a trend, and by the same amount each time.
    biases = np.where(models > 0, _or_else(quantiles(chosen, 0.5), 0), 0)
    excess = ((chosen - biases) / _USUAL_IN_ERRORS) ** 2 - errors**2
    return Fit(models, biases, _or_else(quantiles(excess, _USUAL), 0).clip(0))


def worst_ordinary(misses: Floats, floors: Floats, margins: Floats) -> Floats:
    """Return each column's worst miss, once past incidents are set aside.

    An incident is a run of periods, each of which would be an alarm against all that remain.
    """
    worst_first = _sorted_by_series(misses)[:, ::-1]
    most = min(len(misses) - 1, int(_MOST_FAULTY * len(misses)))
    limits = np.maximum(floors[:, None], margins[:, None] * worst_first[:, 1 : most + 1])
    columns, last_ranks = np.nonzero(worst_first[:, :most] > limits)
    is_faulty = misses[:, columns] >= worst_first[columns, last_ranks]
    are_few = _count_runs(is_faulty) <= _MOST_INCIDENTS
    n_aside = np.zeros(len(floors), int)
    np.maximum.at(n_aside, columns[are_few], last_ranks[are_few] + 1)
    return worst_first[np.arange(len(floors)), n_aside]


def quantiles(values: Floats, share: float) -> Floats:
    """Return a quantile of each column, far faster than ``np.nanquantile`` and with no warning."""
    ordered = _sorted_by_series(values)
    n_values = np.count_nonzero(values == values, axis=0)
    ranks = np.rint(share * (n_values - 1).clip(0)).astype(int)
    return ordered[np.arange(len(ordered)), ranks]


def median_of_three(values: Floats) -> Floats:
    """Return the median along the first axis. Of two values it is their mean, and of one itself."""
    first, second, third = values
    low, high = np.fmin(first, second), np.fmax(first, second)
    middle = np.maximum(low, np.minimum(high, third))
    mean = (np.fmin(low, third) + np.fmax(high, third)) / 2
    return np.where(np.isnan(first + second + third), mean, middle)


def _count_runs(is_member: Bools) -> Integers:
    return is_member[0] + (is_member[1:] & ~is_member[:-1]).sum(axis=0)


def _or_else(values: Floats, fallback: Floats | float) -> Floats:
    return np.where(np.isnan(values), fallback, values)


def _sorted_by_series(values: Floats) -> Floats:
    """Swap the last two axes and sort, which is fastest where the values lie side by side."""
    swapped = values.swapaxes(-1, -2).copy()
    swapped.sort()
    return swapped
