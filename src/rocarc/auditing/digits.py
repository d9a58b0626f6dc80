"""Real and synthetic values in the digits that both tables have. No row's side is known here."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from rocarc.core.arrays import Bools, Floats
from rocarc.reading.api import NUMBERS, Column

# Fewer significant digits are a choice of values, and no way to save them.
_FEWEST_DIGITS = 3
# A double is never saved with more decimals or significant digits that mean something.
_MOST_DIGITS = 14
# This count stands for no limit.
_ALL_DIGITS = 30
# An unrounded number has so few significant digits once in 100 million times.
_SHORT = 8
# In microseconds: a day, an hour, a minute, a second and a millisecond.
_TIME_STEPS = (86_400e6, 3600e6, 60e6, 1e6, 1e3)
# So many values of a column show its digits.
_EXAMINED = 2000

# Gives a column's values with fewer digits, once for each of the ways in which programs drop them.
Shorten: TypeAlias = Callable[[Floats], list[Floats]]
N_WAYS = 4


def to_shared_digits(column: Column, real: Floats, synthetic: Floats) -> Shorten | None:
    """Return what cuts values to the digits of the shorter table, or None if both have the same."""
    if column.labels is not None or column.measure_of:
        return None
    if column.kind != NUMBERS:
        steps = [_time_step(values) for values in (real, synthetic)]
        if steps[0] == steps[1]:
            return None
        return partial(_whole_steps, step=max(steps))

    samples = [_examined(real), _examined(synthetic)]
    if not all(map(len, samples)):
        return None
    tolerance = _tolerance(np.concatenate(samples))
    if not _is_short(samples[0], tolerance).mean() > 0.5:
        samples[1] = _rounded_among_unrounded(real, synthetic, tolerance, samples[1])
    of_real, of_synthetic = (_digits(sample, tolerance) for sample in samples)
    decimals, digits = map(min, of_real, of_synthetic)
    if all(_is_on_grid(sample, decimals, digits, tolerance) for sample in samples):
        return None
    return partial(_cut, decimals=decimals, digits=digits, tolerance=tolerance)


def _examined(values: Floats) -> Floats:
    """Return some of the values that have digits, from all over the column."""
    usable = values[np.isfinite(values) & (np.abs(values) > 1e-200) & (np.abs(values) < 1e200)]
    return usable[:: 1 + len(usable) // _EXAMINED]


def _tolerance(values: Floats) -> float:
    """Return the relative error with which these values hold a decimal number."""
    with np.errstate(over="ignore"):
        is_single = (values == values.astype(np.float32)).all() and (values % 1).any()
    return float(np.finfo(np.float32).eps if is_single else 4 * np.finfo(float).eps)


def _decade(values: Floats, tolerance: float) -> Floats:
    """Return the power of ten of each value's first digit."""
    sizes = np.nan_to_num(np.abs(values), nan=1).clip(1e-200, 1e200)
    return np.floor(np.log10(sizes) + tolerance)


def _is_whole(scaled: Floats, tolerance: float) -> Bools:
    return np.abs(scaled - np.rint(scaled)) <= tolerance * np.abs(scaled)


def _is_short(values: Floats, tolerance: float) -> Bools:
    return _is_whole(values * 10 ** (_SHORT - 1 - _decade(values, tolerance)), tolerance)


def _rounded_among_unrounded(
    real: Floats, synthetic: Floats, tolerance: float, otherwise: Floats
) -> Floats:
    """Return the few synthetic values that were rounded, as rows from another file would be.

    A value that repeats or that a real row has, such as a limit of the range, is none of them.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        short, counts = np.unique(synthetic[_is_short(synthetic, tolerance)], return_counts=True)
    rounded = _examined(short[(counts == 1) & ~np.isin(short, real)])
    is_telling = (rounded % 1).any() and not _is_short(otherwise, tolerance).all()
    return rounded if is_telling else otherwise


def _digits(values: Floats, tolerance: float) -> tuple[int, int]:
    """Return the decimals and the significant digits to which these values are limited."""
    decade = _decade(values, tolerance)
    counts = np.arange(1, _MOST_DIGITS + 1)
    fits = _is_whole(values[:, None] * 10 ** (counts - 1 - decade[:, None]), tolerance)
    digits = np.where(fits.any(axis=1), fits.argmax(axis=1) + 1, _ALL_DIGITS)
    decimals, most = max(0, int((digits - 1 - decade).max())), max(_FEWEST_DIGITS, digits.max())
    # If even the largest values have all the decimals, their digits were not limited.
    is_limited = most - 1 - decade.max() < decimals
    return decimals, int(most) if is_limited else _ALL_DIGITS


def _places(values: Floats, decimals: int, digits: int, tolerance: float) -> Floats:
    """Return how many decimals each value keeps."""
    return np.minimum(decimals, digits - 1 - _decade(values, tolerance))


def _is_on_grid(values: Floats, decimals: int, digits: int, tolerance: float) -> bool:
    scaled = values * 10 ** _places(values, decimals, digits, tolerance)
    return bool(_is_whole(scaled, tolerance).all())


def _cut(values: Floats, decimals: int, digits: int, tolerance: float) -> list[Floats]:
    """Round as NumPy does, as printing does and as spreadsheets do; and then truncate.

    The first three differ only at halves, which a tenth of the values are if one digit is dropped.
    """
    places = _places(values, decimals, digits, tolerance)
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = values * 10**places
        nearest = np.rint(scaled)
        truncated = np.where(_is_whole(scaled, tolerance), nearest, np.trunc(scaled))
        is_half = _is_whole(2 * scaled, tolerance) & ~_is_whole(scaled, tolerance)
    away_from_zero = np.where(is_half, truncated + np.sign(scaled), nearest)
    printed = nearest.copy()
    halves = map(round, values[is_half].tolist(), places[is_half].astype(int).tolist())
    printed[is_half] = np.rint(np.fromiter(halves, float) * 10 ** places[is_half])
    return [whole / 10**places for whole in (nearest, printed, away_from_zero, truncated)]


def _time_step(times: Floats) -> float:
    known = times[np.isfinite(times)]
    return next((step for step in _TIME_STEPS if len(known) and not (known % step).any()), 1.0)


def _whole_steps(times: Floats, step: float) -> list[Floats]:
    """Return as many ways as ``_cut`` does. Most programs truncate a time, so that comes first."""
    truncated, rounded = times // step * step, (times + step / 2) // step * step
    return [truncated, truncated, rounded, truncated]
