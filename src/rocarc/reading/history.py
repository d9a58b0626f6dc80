"""A history, which is one table cut into periods or a table for each, typed as one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.reading.calendars import Schedule
from rocarc.reading.clocks import END, NOW, parse_until
from rocarc.reading.cuts import Parts
from rocarc.reading.opening import check_paths, gathered_remarks, is_path, open_table
from rocarc.reading.options import ReadOptions
from rocarc.reading.period_order import sorted_as_given, sorted_files
from rocarc.reading.periods import by_period, with_times
from rocarc.reading.schema import HistoryColumn, type_history
from rocarc.reading.sources.table import EmptyError, RawTable


@dataclass(frozen=True)
class History:
    """The newest periods, oldest first, and their typed rows."""

    names: list[Any]
    # How many rows each period has, before any subsample.
    n_rows: Integers
    # The period of each row that was read. The columns have an entry for each of those rows.
    periods: Integers
    columns: list[HistoryColumn]
    # What a period is called, and when each starts, if the calendar cut them.
    step: str
    starts: pd.DatetimeIndex | None
    # A last period that was left out, with the reason.
    unfinished: dict[Any, Diagnostic]
    remarks: Remarks
    # As in ``Parts``: how long each hour lasted, and where each period's last row lies.
    lengths: Floats | None
    ends: Floats | None
    # As in ``Parts`` too: when each period starts, and up to when they should be complete.
    times: pd.DatetimeIndex | None
    present: pd.Timestamp | None

    @cached_property
    def n_read(self) -> Integers:
        """How many rows of each period were read."""
        return np.bincount(self.periods, minlength=len(self.names))


def read_history(
    source: Any, period: str | None, schedule: Schedule, options: ReadOptions
) -> History:
    """Read the newest periods. With no ``period``, the source has a table for each."""
    remarks = Remarks()
    schedule = schedule._replace(until=parse_until(schedule.until))
    if period is None:
        if schedule.until not in (NOW, END):
            raise refusal("Only a column of dates can be cut:", "until=TIME needs period=COLUMN.")
        sources = _by_name(source, options, remarks)
        tables, parts = _a_table_for_each(sources, schedule.n_kept, options)
        parts = with_times(parts, schedule, options)
    else:
        check_paths([source], options)
        table, parts = open_table(source, "table", options, by_period(period, schedule))
        is_needed = parts.codes >= 0
        parts = replace(parts, codes=parts.codes[is_needed])
        tables = [replace(table.take(is_needed), periods=parts.codes, is_part=True)]

    opening = gathered_remarks(tables, options)
    remarks.notes.extend(opening.notes)
    remarks.warnings.extend(opening.warnings)
    columns = type_history(tables, parts.column, options, remarks) if len(parts.codes) else []
    history = History(
        parts.names,
        parts.sizes,
        parts.codes,
        columns,
        parts.step,
        parts.starts,
        parts.unfinished,
        remarks,
        parts.lengths,
        parts.ends,
        parts.times,
        parts.present,
    )
    return _without_empty_rows(history) if options.empty_rows == "skip" else history


def _without_empty_rows(history: History) -> History:
    """Drop the rows that hold no value. A subsample gives only an estimate of their number."""
    is_filled = np.zeros(len(history.periods), bool)
    for column in history.columns:
        is_filled |= ~np.isnan(column.values) | column.is_unparsed
    columns = [column.take(is_filled) for column in history.columns]
    filled = replace(history, periods=history.periods[is_filled], columns=columns)
    n_rows = np.rint(history.n_rows * filled.n_read / history.n_read.clip(1)).astype(int)
    return replace(filled, n_rows=n_rows)


def _a_table_for_each(
    sources: Mapping[Any, Any], count: int, options: ReadOptions
) -> tuple[list[RawTable], Parts]:
    """Open only the newest sources. One that is empty is a period with no rows."""
    names = [*sources][-count:]
    check_paths([sources[name] for name in names], options)
    tables, sizes, codes = [], np.zeros(len(names), int), [np.empty(0, int)]
    for code, name in enumerate(names):
        try:
            table, whole = open_table(sources[name], str(name), options)
        except EmptyError:
            continue
        sizes[code] = whole.sizes[0]
        codes.append(np.full(len(table.rows), code))
        tables.append(replace(table, periods=codes[-1], is_part=True))
    return tables, Parts(None, names, np.concatenate(codes), sizes)


def _by_name(sources: Any, options: ReadOptions, remarks: Remarks) -> Mapping[Any, Any]:
    """Name each period of a list by its path, or else by its position."""
    if isinstance(sources, Mapping):
        keys = {str(key): key for key in sources}
        in_order = [keys[name] for name in sorted_as_given([*keys], options, remarks)]
        return {key: sources[key] for key in in_order}
    if not (isinstance(sources, list | tuple) and len(sources) > 1):
        raise refusal("One table needs a column to cut it by:", "name it with period=COLUMN.")
    names = [str(source) if is_path(source) else k for k, source in enumerate(sources)]
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is given twice.")
    if all(map(is_path, sources)):
        return {path: path for path in sorted_files([*map(str, names)], options, remarks)}
    return dict(zip(names, sources, strict=True))
