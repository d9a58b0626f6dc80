"""The cut of one table into periods, by the calendar or by a column's values."""

import re
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from rocarc.diagnostics import Diagnostic, refusal
from rocarc.errors import InputError
from rocarc.monitoring.periods.calendars import Placed, Schedule, cut_by_calendar
from rocarc.monitoring.periods.clocks import END, NOW
from rocarc.monitoring.periods.dropped_rows import check_dropped_rows
from rocarc.monitoring.periods.names import UNIX_TIME
from rocarc.monitoring.periods.order import sorted_labels, times_of
from rocarc.reading.api import (
    DATES,
    Cells,
    Cut,
    History,
    Parts,
    ReadOptions,
    name_key,
    positions_among,
    read_labels,
    skipped,
    written,
)

_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d*)")
_UNIX_UNITS = {10: "seconds", 13: "milliseconds", 16: "microseconds", 19: "nanoseconds"}
# What Hive and Spark call the partition of the rows that have no key.
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"
Named = TypeVar("Named", Parts, History)


def by_period(column: str, schedule: Schedule) -> Cut:
    """Cut a table into periods, and keep the newest of them, oldest first."""
    return Cut(column, "period", partial(_periods, schedule=schedule), bool(schedule.every))


def _periods(cells: Cells, schedule: Schedule) -> Parts:
    partitions = [key for key in cells.table.partitions.get(cells.name, ()) if key != _NO_KEY]
    if cells.kinds.get(DATES, 0) > 0.5 and cells.name not in cells.options.text:
        placed = cut_by_calendar(cells, schedule, _as_cells(partitions, cells))
    elif schedule.every:
        _refuse_unix_times(cells)
        cause = f'Column "{cells.name}" holds no dates to cut into {schedule.every}s.'
        raise refusal(cause, "Without every=STEP, each of its values is a period.")
    elif schedule.until not in (NOW, END):
        _refuse_unix_times(cells)
        raise refusal(f'Column "{cells.name}" holds no dates:', "until=TIME needs them.")
    else:
        placed = _by_value(cells, schedule, partitions)

    parts = placed.parts
    if n_lost := int(cells.multiplicity[placed.is_lost].sum()):
        what = f'{n_lost:,} rows with no usable "{cells.name}"'
        cells.remarks.add(skipped(cells.table.title, what))
    if not schedule.every and np.median(parts.sizes[parts.sizes > 0]) < 2:
        _doubt_periods_of_one_row(cells, parts)
    if not _is_as_written(cells):
        check_dropped_rows(cells, parts, placed.is_lost | placed.is_misdated, placed.is_new)
    return parts


def _by_value(cells: Cells, schedule: Schedule, partitions: list[str]) -> Placed:
    """Make a period of each value and each empty partition."""
    column, codes = read_labels(cells)
    is_lost = np.isnan(codes)
    if is_lost.all():
        raise InputError(f'Column "{cells.name}" is empty.')
    present_codes = codes[~is_lost]
    runs = [*column.texts(present_codes[np.diff(present_codes, prepend=-1) != 0])]
    if set(runs) < set(partitions):
        runs = partitions
    in_order = sorted_labels(runs, cells.options, cells.remarks, as_written=_is_as_written(cells))
    labels = in_order[-schedule.n_kept :]
    names = [*map(int, labels)] if all(map(_WHOLE_NUMBER.fullmatch, labels)) else labels
    parts = Parts.of(cells, names, positions_among(labels, column, codes))
    parts = with_times(parts, schedule, cells.options)
    return Placed(parts, is_lost, np.zeros_like(is_lost), parts.codes == parts.codes.max())


def with_times(parts: Named, schedule: Schedule, options: ReadOptions) -> Named:
    """Add the times that the periods' names stand for, and the present unless it is an archive."""
    if schedule.until == END:
        return parts
    present = pd.Timestamp.now(options.zone).tz_localize(None)
    return replace(parts, times=times_of([*map(str, parts.names)], options), present=present)


def _is_as_written(cells: Cells) -> bool:
    """Say whether the user has vouched for this column. The names are not yet matched here."""
    entries = cells.options.as_written
    names = [*entries, *(name for entry in entries for name in entry.split(","))]
    return name_key(cells.name) in map(name_key, names)


def _refuse_unix_times(cells: Cells) -> None:
    """Say how to turn Unix times into timestamps, if that is what the column holds."""
    some = [written(cell) for cell, _ in cells.glance]
    if some and all(map(UNIX_TIME.fullmatch, some)):
        unit = _UNIX_UNITS[len(some[0].partition(".")[0])]
        cause = (
            f'Column "{cells.name}" seems to hold Unix times, which are read as plain numbers. '
            f"Convert these {unit} since 1970 to timestamps, with pandas.to_datetime for example, "
            "and save the table again."
        )
        raise refusal(cause, "Then cut it into periods with every=STEP.")


def _as_cells(texts: list[str], like: Cells) -> Cells | None:
    """Return these texts as a column that is read by the same options, if there are any."""
    if not texts:
        return None
    return Cells.of_texts(like.table.title, like.name, texts, like.options, like.remarks)


def _doubt_periods_of_one_row(cells: Cells, parts: Parts) -> None:
    """Refuse timestamps that were not cut, and warn of labels that may be IDs or measurements."""
    if parts.starts is not None:
        if not parts.starts.is_normalized:
            cause = f'Nearly every row has a timestamp of its own in "{cells.name}".'
            raise refusal(cause, "Cut them into hours, days, weeks or months with every=STEP.")
    else:
        _refuse_unix_times(cells)
        cause = f'Most values of "{cells.name}" have one row each, so they may be no periods.'
        remedy = "Check period=COLUMN."
        cells.remarks.warnings.append(Diagnostic("one-row-periods", cause, remedy, cells.name))
