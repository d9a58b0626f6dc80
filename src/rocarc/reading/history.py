"""A history, which is one table cut into periods or a table for each, typed as one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Integers
from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import Notation
from rocarc.reading.cuts import Parts, in_order
from rocarc.reading.opening import check_paths, gathered_remarks, is_path, open_table
from rocarc.reading.options import ReadOptions
from rocarc.reading.periods import by_period
from rocarc.reading.sample import DATES
from rocarc.reading.schema import HistoryColumn, type_history
from rocarc.reading.sources.table import EmptyError, RawTable

_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-._](\d\d?)[-._](\d{4})(?!\d)")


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

    @cached_property
    def n_read(self) -> Integers:
        """How many rows of each period were read."""
        return np.bincount(self.periods, minlength=len(self.names))


def read_history(
    source: Any, period: str | None, every: str | None, count: int, options: ReadOptions
) -> History:
    """Read so many of the newest periods. With no ``period``, the source has a table for each."""
    remarks = Remarks()
    if period is None:
        tables, parts = _a_table_for_each(_by_name(source, options, remarks), count, options)
    else:
        check_paths([source], options)
        table, parts = open_table(source, "table", options, by_period(period, every, count))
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
        return sources
    if not (isinstance(sources, list | tuple) and len(sources) > 1):
        raise refusal("One table needs a column to cut it by:", "name it with period=COLUMN.")
    names = [str(source) if is_path(source) else k for k, source in enumerate(sources)]
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is given twice.")
    if all(map(is_path, sources)):
        return {path: path for path in _in_time_order([*map(str, names)], options, remarks)}
    return dict(zip(names, sources, strict=True))


def _in_time_order(paths: list[str], options: ReadOptions, remarks: Remarks) -> list[str]:
    """Mend a shell's order, with day10 before day2 and April first. Keep any other order."""
    if paths not in (sorted(paths), sorted(paths, key=lambda path: re.sub(r"\W|_", "", path))):
        return paths
    ordered = sorted(
        paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)
    )
    by_stem = {Path(path).stem: path for path in ordered}
    if len(by_stem) == len(paths):
        ordered = [by_stem[stem] for stem in in_order([*by_stem])]
    dates = [found for path in paths if (found := _YEAR_LAST.search(path))]
    if len(dates) == len(paths):
        texts = pd.Series(["/".join(found.groups()) for found in dates])
        table = RawTable.of_frame("the files' names", texts.to_frame())
        times = Notation(DATES).values(Cells(table, "date", texts, options, remarks))
        ordered = [paths[k] for k in times.argsort(kind="stable")]
    if ordered != paths:
        cause = f"The files are taken in order of time, which ends with {ordered[-1]}."
        remarks.notes.append(Diagnostic("file-order", cause))
    return ordered
