"""The cut of one table into periods, by the calendar or by a column's values."""

import re
from functools import partial

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools
from rocarc.diagnostics import Diagnostic, refusal
from rocarc.errors import InputError
from rocarc.reading.calendars import Schedule, cut_by_calendar
from rocarc.reading.columns.cells import Cells
from rocarc.reading.cuts import Cut, Parts, positions_among, read_labels
from rocarc.reading.period_order import sorted_labels
from rocarc.reading.sample import DATES
from rocarc.reading.sources.table import RawTable, skipped

# Rows without a period are a warning if they exceed this share of one period's rows.
_MANY_LOST = 0.01
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d*)")
# Seconds since 1970, from 2001 to 2033, or thousandths, millionths or billionths of them.
_UNIX_TIME = re.compile(r"1\d{9}(\d{3}){0,3}(\.\d+)?")
# What Hive and Spark call the partition of the rows that have no key.
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def by_period(column: str, schedule: Schedule) -> Cut:
    """Cut a table into periods, and keep the newest of them, oldest first."""
    return Cut(column, "period", partial(_periods, schedule=schedule), bool(schedule.every))


def _periods(cells: Cells, schedule: Schedule) -> Parts:
    partitions = [key for key in cells.table.partitions.get(cells.name, ()) if key != _NO_KEY]
    if cells.kinds.get(DATES, 0) > 0.5 and cells.name not in cells.options.text:
        parts, is_lost = cut_by_calendar(cells, schedule, _as_cells(partitions, cells))
    elif schedule.every:
        cause = f'Column "{cells.name}" holds no dates to cut into {schedule.every}s.'
        raise refusal(cause, "Without every=STEP, each of its values is a period.")
    elif schedule.until is not None:
        raise refusal(f'Column "{cells.name}" holds no dates:', "until=TIME needs them.")
    else:
        parts, is_lost = _by_value(cells, schedule.n_kept, partitions)

    if n_lost := int(cells.multiplicity[is_lost].sum()):
        lost = skipped(cells.table.title, f'{n_lost:,} rows with no usable "{cells.name}"')
        is_many = n_lost * len(parts.names) > _MANY_LOST * parts.sizes.sum()
        (cells.remarks.warnings if is_many else cells.remarks.notes).append(lost)
    if not schedule.every and np.median(parts.sizes) < 2:
        _doubt_periods_of_one_row(cells, parts)
    return parts


def _by_value(cells: Cells, count: int, partitions: list[str]) -> tuple[Parts, Bools]:
    """Make a period of each value and each empty partition. Also say which rows have no value."""
    column, codes = read_labels(cells)
    if np.isnan(codes).all():
        raise InputError(f'Column "{cells.name}" is empty.')
    labels = [*column.texts(pd.unique(codes[~np.isnan(codes)]))]
    if set(labels) < set(partitions):
        labels = partitions
    labels = sorted_labels(labels, cells.options, cells.remarks)[-count:]
    names = [*map(int, labels)] if all(map(_WHOLE_NUMBER.fullmatch, labels)) else labels
    return Parts.of(cells, names, positions_among(labels, column, codes)), np.isnan(codes)


def _as_cells(texts: list[str], like: Cells) -> Cells | None:
    """Return these texts as a column that is read by the same options, if there are any."""
    if not texts:
        return None
    series = pd.Series(texts)
    table = RawTable.of_frame(like.table.title, series.to_frame())
    return Cells(table, like.name, series, like.options, like.remarks)


def _doubt_periods_of_one_row(cells: Cells, parts: Parts) -> None:
    """Refuse timestamps that were not cut, and warn of labels that may be IDs or measurements."""
    if parts.starts is not None:
        if not parts.starts.is_normalized:
            cause = f'Nearly every row has a timestamp of its own in "{cells.name}".'
            raise refusal(cause, "Cut them into hours, days, weeks or months with every=STEP.")
    elif all(_UNIX_TIME.fullmatch(str(name)) for name in parts.names):
        cause = f'Column "{cells.name}" seems to hold Unix times, and nearly every row has its own.'
        raise refusal(cause, "Save them as timestamps, and cut those with every=STEP.")
    else:
        cause = f'Most values of "{cells.name}" have one row each, so they may be no periods.'
        remedy = "Check period=COLUMN."
        cells.remarks.warnings.append(Diagnostic("one-row-periods", cause, remedy, cells.name))
