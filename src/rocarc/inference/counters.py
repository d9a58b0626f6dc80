"""Columns that count rows or time. They tell where a sample was cut, and not what it is like."""

import re
from collections.abc import Sequence

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.reading.api import DATES, NUMBERS, TEXTS, Column

# Months differ in length by less than this factor.
_SAME_STEP = 1.15
# Independent draws give at least one tie for every two neighbours that are one step apart. So they
# give this many such neighbours and no tie less than once in 3,000 times.
_MANY_STEPS = 20
# A counter may have this many ties for each step, from rows that were loaded twice.
_STRAY_TIES = 0.05
# Two periods are apart if they overlap by no more than this share of each one's rows.
_OVERLAP = 0.1
# Fewer values are in order, or evenly spaced, by chance.
_FEWEST_VALUES = 10
_NUMBERED = re.compile(r"(\D*)(\d{1,15})(\D*)")


def counts_of(column: Column, samples: Sequence[Floats]) -> list[Floats] | None:
    """Return what a column counts in each sample, if it is a running number or a time of sampling.

    ``samples`` has the column's values in each sample, or in one table alone.
    """
    if column.measure_of or column.is_dimension:
        return None
    if column.kind == TEXTS:
        samples = _numbers_in_texts(column, samples)
    elif column.kind not in (NUMBERS, DATES):
        return None
    filled = [values[np.isfinite(values)] for values in samples]
    if min(map(len, filled)) < _FEWEST_VALUES:
        return None
    is_counter = all(map(is_running_number, filled)) or _continue_each_other(filled)
    if is_counter or (column.kind == DATES and _are_times_of_sampling(filled)):
        return list(samples)
    return None


def is_running_number(values: Floats) -> bool:
    """Say whether finite values advance in steps, with far fewer ties than measurements would have.

    The rows may be in any order, and some numbers may have been skipped.
    """
    # Most measurements are told by their first rows, which saves sorting them all.
    first = values[:1000]
    if len(np.unique(first)) < (1 - _STRAY_TIES) * len(first):
        return False
    gaps = np.diff(np.sort(values / 2))
    n_ties = np.count_nonzero(gaps == 0)
    gaps = gaps[gaps > 0]
    n_steps = np.count_nonzero(gaps / _SAME_STEP <= gaps.min(initial=np.inf))
    is_even = n_steps >= 0.9 * len(gaps)
    is_dense = n_steps >= _MANY_STEPS and _are_whole(values)
    return bool(n_ties < _STRAY_TIES * n_steps and (is_even or is_dense))


def is_in_order(values: Floats) -> bool:
    """Say whether values only rise or only fall, and are not all equal."""
    rises, falls = (values[1:] > values[:-1]).any(), (values[1:] < values[:-1]).any()
    return bool(rises != falls)


def _continue_each_other(samples: Sequence[Floats]) -> bool:
    """Say whether whole numbers rise from row to row, and then on through the next sample."""
    joined = np.concatenate(sorted(samples, key=lambda values: values[0]))
    return len(samples) > 1 and bool((joined[1:] > joined[:-1]).all()) and _are_whole(joined)


def _are_times_of_sampling(samples: Sequence[Floats]) -> bool:
    """Say whether the rows were written in the order of these times, or their periods are apart."""
    if all(map(is_in_order, samples)):
        return True
    # A time that is stuck in one sample alone is a fault, and no time of sampling.
    if len({bool(np.ptp(times)) for times in samples}) > 1 or len(samples) < 2:
        return False
    starts, ends = np.transpose([np.quantile(times, (_OVERLAP, 1 - _OVERLAP)) for times in samples])
    return bool(ends.min() < starts.max())


def _numbers_in_texts(column: Column, samples: Sequence[Floats]) -> list[Floats]:
    """Return the numbers of texts such as "Order 17", if all have the same words, or else none."""
    numbers, wordings = [], set()
    for label in column.labels:
        if found := _NUMBERED.fullmatch(label):
            wordings.add((found[1], found[3]))
        if not found or len(wordings) > 1:
            return [np.empty(0)]
        numbers.append(float(found[2]))
    by_code = np.array([*numbers, np.nan])
    return [by_code[np.nan_to_num(codes, nan=-1).astype(np.intp)] for codes in samples]


def _are_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())
