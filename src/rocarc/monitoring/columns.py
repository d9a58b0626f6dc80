"""Each column's values, counted by period. A cell of another type is counted, and is no error."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.phrases import listed
from rocarc.reading.api import CATEGORIES, NUMBERS, Column, History, HistoryColumn

_CALENDAR = re.compile(r"(?<![a-z])(year|yr|quarter|month|week|(week)?day|do[wy]|hour)(?![a-z])")
_IDENTIFIER = re.compile(r"^id(?![a-z])|(?<![a-z])(id|key|code|no|nr|number|zip|zipcode|sku)$")
# No part of a date has more values than a year has days.
_MOST_DATE_PARTS = 366
# The share of the steps from one period's median to the next that go one way. Twenty periods in
# random order rise so steadily less often than once in a billion times.
_STEADY = 0.9
# Fewer periods with values cannot show that a column counts time.
_FEWEST_PERIODS = 10


class ByPeriod(NamedTuple):
    """Each period's rows with a value, those with its commonest value, and that value or -1."""

    filled: Integers
    largest: Integers
    commonest: Integers


@dataclass(frozen=True)
class ColumnCounts:
    """One column of a history, with its rows in the order of their periods."""

    column: Column
    # The distinct values, in order; and each row's position among them, or -1.
    values: Floats
    codes: Integers
    # How many rows each period has of each value.
    counts: sparse.csr_array
    # Each period's rows whose cell is of another type, and those of a file without the column.
    unparsed: Integers
    absent: Integers
    # Whether it is a timestamp or a running ID. Then its level is not watched.
    counts_time: bool = False
    # Whether its numbers are names, whose order means nothing.
    is_identifier: bool = False

    @cached_property
    def is_whole(self) -> bool:
        """Whether all of its values are whole numbers."""
        return bool((self.values == np.rint(self.values)).all())

    @cached_property
    def by_period(self) -> ByPeriod:
        """How many rows of each period have a value, and which value is the commonest."""
        edges, counts = self.counts.indptr, self.counts.data
        filled = np.diff(np.append(0, counts.cumsum())[edges])
        largest, commonest = np.zeros(len(filled), int), np.full(len(filled), -1)
        starts = edges[:-1][filled > 0]
        largest[filled > 0] = np.maximum.reduceat(counts, starts)
        peaks = np.flatnonzero(counts == largest.repeat(np.diff(edges)))
        commonest[filled > 0] = self.counts.indices[peaks[np.searchsorted(peaks, starts)]]
        return ByPeriod(filled, largest, commonest)


def count_columns(history: History, remarks: Remarks) -> list[ColumnCounts]:
    """Count every column's values, and name the columns that count time or rows."""
    order = np.argsort(history.periods, kind="stable")
    columns = []
    for typed in history.columns:
        counted = _counted(typed, history, order)
        if _counts_time(counted, history.starts):
            if typed.parsed_kind and typed.column.labels is not None:
                counted = _counted(_with_unparsed_cells_apart(typed), history, order)
            counted = replace(counted, counts_time=True)
        elif counted.is_whole and _IDENTIFIER.search(_words_of(typed.column.name)):
            counted = replace(counted, is_identifier=True)
        columns.append(counted)
    if names := [counted.column.name for counted in columns if counted.counts_time]:
        cause = f"The level of {listed(names)} is not watched, as it counts time or rows."
        remarks.notes.append(Diagnostic("counts-time", cause, column=names[0]))
    return columns


def _counted(typed: HistoryColumn, history: History, order: Integers) -> ColumnCounts:
    periods, n_periods = history.periods, len(history.names)
    has_value = ~np.isnan(typed.values)
    distinct, positions = np.unique(typed.values[has_value], return_inverse=True)
    codes = np.full(len(periods), -1, np.int32)
    codes[has_value] = positions
    ones = np.ones(len(positions), np.int32)
    counts = sparse.csr_array((ones, (periods[has_value], positions)), (n_periods, len(distinct)))
    unparsed = np.bincount(periods[typed.is_unparsed & ~has_value], minlength=n_periods)
    absent = np.bincount(periods[typed.is_absent], minlength=n_periods)
    counts.sum_duplicates()
    return ColumnCounts(typed.column, distinct, codes[order], counts, unparsed, absent)


def _with_unparsed_cells_apart(typed: HistoryColumn) -> HistoryColumn:
    """Keep watching the type of numbers or dates that some other cells have turned into text.

    As categories their values never come back, so that nothing else would show those cells.
    """
    assert typed.parsed_kind
    column = replace(typed.column, kind=typed.parsed_kind)
    return typed._replace(column=column, values=np.where(typed.is_unparsed, np.nan, typed.values))


def _counts_time(counted: ColumnCounts, starts: pd.DatetimeIndex | None) -> bool:
    """Say whether a column is a serial number, rises or falls steadily, or is part of the date."""
    counts, column = counted.counts.astype(float), counted.column
    sizes = counts.sum(axis=1)
    filled = np.flatnonzero(sizes)
    if len(filled) < _FEWEST_PERIODS:
        return False
    if column.kind == CATEGORIES:
        # A serial number's values never come back.
        is_in_one_period = np.bincount(counts.indices) == 1
        if counts.sum(axis=0)[is_in_one_period].sum() > _STEADY * sizes.sum():
            return True

    running = counts.data.cumsum()
    lower, medians, upper = (
        counts.indices[np.searchsorted(running, (sizes.cumsum() - sizes * share)[filled])]
        for share in (0.75, 0.5, 0.25)
    )
    # A counter that has got stuck is still one.
    steps = np.trim_zeros(np.diff(medians), "b")
    n_steady = max((steps > 0).sum(), (steps < 0).sum())
    if column.labels is None and n_steady >= _STEADY * max(len(steps), _FEWEST_PERIODS - 1):
        # A quantity may follow a trend too, but then one period's values overlap the next one's.
        are_apart = (lower[1:] >= upper[:-1]) | (upper[1:] <= lower[:-1])
        if column.kind != NUMBERS or are_apart[: len(steps)].mean() > 0.5:
            return True
    return _is_part_of_the_date(counted, filled, counted.values[medians], starts)


def _is_part_of_the_date(
    counted: ColumnCounts, filled: Integers, medians: Floats, starts: pd.DatetimeIndex | None
) -> bool:
    """Say so of a column that goes with the period, and has a date's name or a date's values."""
    if not counted.is_whole or len(counted.values) > _MOST_DATE_PARTS:
        return False
    counts, column = counted.counts[filled].astype(float), counted.column
    sizes = counts.sum(axis=1)
    # Two rows are far more often equal in it within a period than across periods.
    n_pairs, n_equal_pairs = sizes * (sizes - 1), counts.power(2).sum(axis=1) - sizes
    within = np.median(np.where(n_pairs > 0, n_equal_pairs / n_pairs.clip(1), 1))
    across = ((counts.sum(axis=0) / sizes.sum()) ** 2).sum()
    if within < min(0.9, 2 * across):
        return False
    if _CALENDAR.search(_words_of(column.name)):
        return True
    if starts is None or column.kind != NUMBERS:
        return False
    parts = (starts.year, starts.quarter, starts.month, starts.day, starts.isocalendar().week)
    is_part = any(np.mean(np.asarray(part)[filled] == medians) > 0.75 for part in parts)
    return is_part and len(set(medians)) > 1


def _words_of(name: str) -> str:
    """Return a name in small letters, with a space where a capital began a word."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
