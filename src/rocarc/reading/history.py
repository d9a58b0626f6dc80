"""A history, which is one table cut into periods or a table for each, typed as one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.reading.cuts import Cut, Parts
from rocarc.reading.opening import check_paths, gathered_remarks, open_table
from rocarc.reading.options import ReadOptions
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


def read_cut(source: Any, cut: Cut, options: ReadOptions) -> History:
    """Read the rows of one table that a cut puts in a period."""
    check_paths([source], options)
    table, parts = open_table(source, "table", options, cut)
    is_needed = parts.codes >= 0
    parts = replace(parts, codes=parts.codes[is_needed])
    table = replace(table.take(is_needed), periods=parts.codes, is_part=True)
    return _typed([table], parts, options, Remarks())


def read_each(sources: Mapping[Any, Any], options: ReadOptions, remarks: Remarks) -> History:
    """Read a table for each period. One that is empty is a period with no rows."""
    check_paths([*sources.values()], options)
    tables, sizes, codes = [], np.zeros(len(sources), int), [np.empty(0, int)]
    for code, (name, source) in enumerate(sources.items()):
        try:
            table, whole = open_table(source, str(name), options)
        except EmptyError:
            continue
        sizes[code] = whole.sizes[0]
        codes.append(np.full(len(table.rows), code))
        tables.append(replace(table, periods=codes[-1], is_part=True))
    return _typed(tables, Parts(None, [*sources], np.concatenate(codes), sizes), options, remarks)


def _typed(tables: list[RawTable], parts: Parts, options: ReadOptions, remarks: Remarks) -> History:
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
