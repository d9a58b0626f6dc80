"""How finely numbers and times were stored."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from rocarc.core.arrays import Bools, Floats
from rocarc.reading.parsing.datetimes import DAY, SECOND

# Spreadsheets and R write 15 digits, of which the last may be rounded either way.
_LAST_DIGIT = 2e-14
# Enough to see a habit that one value in a hundred shows.
_EXAMINED = 2000
# Fewer digits are a choice of values, and more are no rounding that a model could see.
_FEWEST_DIGITS, _MOST_DIGITS = 3, 12
# How often equal distributions may look differently rounded. Wide tables try it many times.
_FALSE_ALARM = 1e-5
_POWERS = 10.0 ** np.arange(15)
_TIME_STEPS = {
    "days": DAY,
    "hours": 3600 * SECOND,
    "minutes": 60 * SECOND,
    "seconds": SECOND,
    "milliseconds": SECOND // 1000,
}


class Grid(NamedTuple):
    """One sample keeps to it, and another leaves it more often than chance explains."""

    description: str
    snap: Callable[[Floats], Floats]


def storage_type(values: Floats) -> Any:
    """Return float16, float32 or float64. Text and wider types keep the marks of a float32."""
    if values.dtype.itemsize < 8:
        return values.dtype.type
    some = examined(values)
    with np.errstate(over="ignore"):
        single = some.astype(np.float32)
    widened = (np.abs(single - some) <= _LAST_DIGIT * np.abs(some)).all()
    # Short decimals and whole numbers fit a float32 by chance. Most true ones have 8 or 9 digits.
    digits = _digits(np.unique(some[some != np.rint(some)][:50]), _LAST_DIGIT)[0]
    if widened:
        return np.float32 if (digits > 9).any() else np.float64
    is_long = digits.max(initial=0) <= 9 and 10 * (digits > 7).sum() > len(digits)
    return (
        np.float32 if is_long and (single.astype(str).astype(float) == some).all() else np.float64
    )


def narrowed(values: Floats, kind: Any) -> Floats:
    """Return the values as float64, with no more precision than ``kind`` has."""
    if kind is np.float64:
        return values.astype(kind, copy=False)
    with np.errstate(over="ignore"):
        narrow = values.astype(kind)
    return np.where(np.isinf(narrow), values, narrow).astype(np.float64)


def rewritten_values(samples: Sequence[Floats]) -> Floats:
    """Return the least spelling of each value whose spellings differ from the 15th digit on."""
    pooled = np.sort(np.concatenate(samples))
    pooled = pooled[np.isfinite(pooled)]
    joined = np.flatnonzero(_is_rewriting(pooled[:-1], pooled[1:]))
    # A longer run is a dense column, not one value written in several ways.
    reach = pooled[joined] + np.abs(pooled[joined]) * _LAST_DIGIT * np.array([[-3], [1], [3]])
    before, within, beyond = np.searchsorted(pooled, reach, "right")
    return pooled[joined[(pooled[before] == pooled[joined]) & (within == beyond)]]


def unified(values: Floats, least: Floats) -> Floats:
    """Return the values with one spelling for each of the ``rewritten_values``."""
    if not len(least):
        return values
    nearest = least[(np.searchsorted(least, values, "right") - 1).clip(0)]
    return np.where(_is_rewriting(nearest, values), nearest, values)


def decimal_grids(samples: Sequence[Floats], kind: Any) -> dict[int, Grid]:
    """Return a grid for each sample with fewer decimals or significant digits than another."""
    tolerance = max(_LAST_DIGIT, float(np.finfo(kind).eps))
    found = [_digits(examined(sample), tolerance) for sample in samples]
    grids = {}
    for side, (digits, decade) in enumerate(found):
        most, decimals = digits.max(initial=_FEWEST_DIGITS), (digits - 1 - decade).max(initial=0)
        others = found[:side] + found[side + 1 :] if most <= _MOST_DIGITS else []
        for other_digits, other_decade in others:
            too_fine = other_digits - 1 - other_decade > decimals
            off = too_fine | (other_digits > most)
            if off.any() and _beyond_chance(decade, other_decade, off):
                by_decimals = (too_fine == off).all()
                text = f"{decimals} decimals" if by_decimals else f"{most} digits of precision"
                snap = partial(_rounded, int(decimals), 17 if by_decimals else int(most))
                grids[side] = Grid(f"at most {text}", snap)
    return grids


def time_grids(samples: Sequence[Floats]) -> dict[int, Grid]:
    """Return a grid for each sample of dates without times, or of times without seconds."""
    some = [examined(sample) for sample in samples]
    grids = {}
    for name, step in reversed(_TIME_STEPS.items()):
        for side, times in enumerate(some):
            is_finer = (_beyond_chance(0 * times, 0 * other, other % step != 0) for other in some)
            if not (times % step).any() and any(is_finer):
                grids[side] = Grid(f"only whole {name}", partial(_floored, step))
    return grids


def examined(values: Floats) -> Floats:
    """Return finite values from all over the column."""
    values = values[:: max(1, len(values) // _EXAMINED)]
    return values[np.isfinite(values)]


def _is_rewriting(low: Floats, high: Floats) -> Bools:
    """Say which pairs are one value written twice. Whole numbers that differ are meant to."""
    with np.errstate(over="ignore", invalid="ignore"):
        is_close = (low < high) & (high - low <= _LAST_DIGIT * np.abs(low))
        return is_close & ((low % 1 != 0) | (high % 1 != 0)) if is_close.any() else is_close


def _digits(values: Floats, tolerance: float) -> tuple[Any, Any]:
    """Return the significant digits that each value needs, and its power of ten."""
    size = np.where(np.abs(values) > 1e-300, np.abs(values), 1.0)
    decade = np.floor(np.log10(size) + tolerance)
    scaled = (size / 10**decade)[:, None] * _POWERS
    fits = np.abs(scaled - np.rint(scaled)) <= tolerance * scaled
    fits[:, -1] = True
    return fits.argmax(axis=1) + 1, decade.astype(int)


def _beyond_chance(stratum: Any, other_stratum: Any, off: Bools) -> bool:
    """Say, by Fisher's test, whether chance could not put all values off the grid in one sample.

    Only values of one magnitude are compared, since larger ones need more digits anyway.
    """
    log_chance = 0.0
    for level in np.unique(other_stratum[off]):
        here = other_stratum == level
        n_other, n_off = here.sum(), off[here].sum()
        n_both = n_other + (stratum == level).sum()
        log_chance += gammaln(n_other + 1) - gammaln(n_other - n_off + 1)
        log_chance -= gammaln(n_both + 1) - gammaln(n_both - n_off + 1)
    return bool(log_chance < np.log(_FALSE_ALARM))


def _rounded(decimals: int, digits: int, values: Floats) -> Floats:
    """Round as printing does, which differs from NumPy's way at halves."""
    distinct, codes = np.unique(values, return_inverse=True)
    limit = 10.0 ** (digits - decimals)
    texts = (f"{v:.{decimals}f}" if abs(v) < limit else f"{v:.{digits}g}" for v in distinct)
    return np.array(list(map(float, texts)))[codes]


def _floored(step: int, values: Floats) -> Floats:
    return np.floor(values / step) * step
