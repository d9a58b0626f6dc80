"""The cut of one table into periods, by the calendar or by a column's values."""

import re
from functools import partial

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools
from rocarc.diagnostics import Diagnostic, refusal
from rocarc.errors import InputError
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import Notation
from rocarc.reading.cuts import Cut, Parts, labels_in_order, positions_among, read_labels
from rocarc.reading.sample import DATES, Column
from rocarc.reading.sources.table import skipped

# pandas' name for each, and how one is written. A week starts on Monday.
STEPS = {
    "hour": ("h", "%Y-%m-%d %H:00"),
    "day": ("D", "%Y-%m-%d"),
    "week": ("W", "%Y-%m-%d"),
    "month": ("M", "%Y-%m"),
}
# Rows that stop earlier than usual by this share of a period's length stop plainly early.
_PLAINLY = 0.05
# Rows without a period are a warning if they exceed this share of one period's rows.
_MANY_LOST = 0.01
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d*)")


def by_period(column: str, every: str | None, count: int) -> Cut:
    """Cut a table into periods, and keep so many of the newest, oldest first."""
    return Cut(column, "period", partial(_periods, every=every, count=count), bool(every))


def _periods(cells: Cells, every: str | None, count: int) -> Parts:
    if cells.kinds.get(DATES, 0) > 0.5 and cells.name not in cells.options.text:
        parts, is_lost = _by_calendar(cells, every, count)
    elif every:
        cause = f'Column "{cells.name}" holds no dates to cut into {every}s.'
        raise refusal(cause, "Without every=STEP, each of its values is a period.")
    else:
        parts, is_lost = _by_value(cells, count)

    if n_lost := int(cells.multiplicity[is_lost].sum()):
        lost = skipped(cells.table.title, f'{n_lost:,} rows with no usable "{cells.name}"')
        is_many = n_lost * len(parts.names) > _MANY_LOST * parts.sizes.sum()
        (cells.remarks.warnings if is_many else cells.remarks.notes).append(lost)
    has_times = parts.starts is not None and not parts.starts.is_normalized
    if has_times and not every and np.median(parts.sizes) < 2:
        cause = f'Nearly every row has a timestamp of its own in "{cells.name}".'
        raise refusal(cause, "Cut them into hours, days, weeks or months with every=STEP.")
    return parts


def _by_value(cells: Cells, count: int) -> tuple[Parts, Bools]:
    """Make each value a period. Also say which rows have no value."""
    column, codes = read_labels(cells)
    if np.isnan(codes).all():
        raise InputError(f'Column "{cells.name}" is empty.')
    labels = labels_in_order(column, codes)[-count:]
    names = [*map(int, labels)] if all(map(_WHOLE_NUMBER.fullmatch, labels)) else labels
    return Parts.of(cells, names, positions_among(labels, column, codes)), np.isnan(codes)


def _by_calendar(cells: Cells, every: str | None, count: int) -> tuple[Parts, Bools]:
    """Make each step of the calendar a period, even if it has no rows; or else each timestamp."""
    timestamps = _local_timestamps(cells)
    distinct = timestamps.dropna().unique().sort_values()
    if distinct.empty:
        raise InputError(f'Column "{cells.name}" holds no date that exists.')
    step = every or _evident_step(distinct)
    unfinished = {}
    if step:
        frequency, form = STEPS[step]
        oldest, newest = distinct[[0, -1]].to_period(frequency)
        periods = pd.period_range(end=newest, periods=min(count, (newest - oldest).n) + 1)
        edges = pd.period_range(periods[0], newest + 1).start_time.as_unit("us")
        starts_late, ends_early = _cut_short(distinct, periods) if every else (False, False)
        if ends_early:
            name = edges[-2].strftime(form)
            end = Column(cells.name, DATES).shown(distinct.asi8[-1])
            cause = f"{name} is not judged: it looks unfinished, since its rows end at {end}."
            unfinished[name] = Diagnostic("unfinished", cause)
            edges = edges[:-1]
        if starts_late:
            edges = edges[1:]
        edges = edges[-count - 1 :]
    else:
        form = "%Y-%m-%d" if distinct.is_normalized else "%Y-%m-%d %H:%M:%S"
        edges = distinct[-count:].append(distinct[-1:] + pd.Timedelta(1, "us"))

    starts, is_lost = edges[:-1], timestamps.isna()
    codes = np.where(is_lost, -1, edges.searchsorted(timestamps, "right") - 1)
    details = {"step": step or "period", "starts": starts, "unfinished": unfinished}
    return Parts.of(cells, [*starts.strftime(form)], codes, **details), is_lost


def _local_timestamps(cells: Cells) -> pd.DatetimeIndex:
    """Return the time on the wall: in the zone that is named, or else stored, or else in UTC."""
    notation = Notation.shown_by([cells], DATES)
    timestamps = pd.DatetimeIndex(Column(cells.name, DATES).restored(notation.values(cells)))
    if not notation.has_zones:
        return timestamps
    stored_zone = cells.series.dt.tz if cells.stored_kind == DATES else None
    zone = cells.options.zone or stored_zone or "UTC"
    return timestamps.tz_localize("UTC").tz_convert(zone).tz_localize(None)


def _evident_step(distinct: pd.DatetimeIndex) -> str | None:
    """Take dates that mostly follow each other for days."""
    is_daily = distinct.is_normalized and (distinct.diff() == pd.Timedelta(1, "D")).mean() > 0.5
    return "day" if is_daily else None


def _cut_short(distinct: pd.DatetimeIndex, periods: pd.PeriodIndex) -> tuple[bool, bool]:
    """Say whether the first period's rows start plainly late, and the last one's stop early."""
    timestamps = pd.Series(distinct, distinct.to_period(periods.freq))
    spans = timestamps.groupby(level=0).agg(["min", "max"]).reindex(periods)
    length = periods.end_time - periods.start_time
    late = ((spans["min"] - periods.start_time) / length).to_numpy()
    early = ((periods.end_time - spans["max"]) / length).to_numpy()
    if np.isfinite(late).sum() < 3:
        return False, False
    starts_late = late[0] > np.nanquantile(late[1:], 0.9) + _PLAINLY
    ends_early = early[-1] > np.nanquantile(early[:-1], 0.9) + _PLAINLY
    return bool(starts_late), bool(ends_early)
