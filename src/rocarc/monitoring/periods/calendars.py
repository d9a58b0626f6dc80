"""Which periods of the calendar a history has: where it starts and ends, and what lies beyond."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Integers
from rocarc.diagnostics import Diagnostic, refusal
from rocarc.errors import InputError
from rocarc.monitoring.periods.clocks import END, NOW, WallClock
from rocarc.reading.api import DATES, Cells, Column, Parts


class Step(NamedTuple):
    """A length of period: pandas' name for it, and how one such period is written."""

    frequency: str
    form: str


# A week starts on Monday.
STEPS = {
    "hour": Step("h", "%Y-%m-%d %H:00"),
    "day": Step("D", "%Y-%m-%d"),
    "week": Step("W", "%Y-%m-%d"),
    "month": Step("M", "%Y-%m"),
}
# Rows that stop earlier than usual by this share of a period's length stop plainly early.
_PLAINLY = 0.05
# A few rows may stop early by chance. From so many on, that chance is worked out and must be small.
_ENOUGH_ROWS, _SMALL_CHANCE = 10, 0.01
# Timestamps without a zone may be ahead of this machine's clock by up to about a day.
_UNKNOWN_ZONE = pd.Timedelta(26, "h")
# After a short break, a period is taken for misdated rows if it has at most this share of the usual
# rows. After a long one, of so many periods or more, it may have the larger share.
_FEW_ROWS, _LONG_BREAK, _FEW_AFTER_A_LONG_BREAK = 0.03, 7, 0.5
# Holidays make so many breaks that are longer than the usual ones.
_N_HOLIDAYS = 2
# So many periods with rows show how large one usually is, and the fewest show anything.
_RECENT, _FEWEST = 28, 7
# Rows before so long a break have a date that stands for none, such as 1970-01-01.
_AGES = pd.Timedelta(3650, "D")


class Schedule(NamedTuple):
    """How to cut a column of dates."""

    every: str | None
    # So many of the newest periods are kept.
    n_kept: int
    # A time, or "now", or "end" for an archive.
    until: Any = NOW


class Placed(NamedTuple):
    """The periods, and for each row whether it has no period, or an improbable one, or is new."""

    parts: Parts
    is_lost: Bools
    is_misdated: Bools
    # Whether it is of the newest period that has rows, or later.
    is_new: Bools


def cut_by_calendar(cells: Cells, schedule: Schedule, declared: Cells | None) -> Placed:
    """Make each step of the calendar a period, even if it has no rows; or else each timestamp.

    ``declared`` has the dates of a folder's partitions, which count even if they are empty.
    """
    clock = WallClock.of(cells)
    sizes = pd.Series(cells.multiplicity, clock.timestamps).groupby(level=0).sum()
    if sizes.empty:
        raise InputError(f'Column "{cells.name}" holds no date that exists.')
    step = schedule.every or _evident_step(sizes.index)
    is_time_given = schedule.until not in (NOW, END)
    if is_time_given and not step:
        cause = f'Column "{cells.name}" does not show how long a period is:'
        raise refusal(cause, "until=TIME needs every=STEP.")

    present = None
    if schedule.until != END:
        present = clock.shown(schedule.until) if is_time_given else clock.now()
    until = present if step else None
    sizes = _without_the_future(cells, sizes, clock, step, schedule.n_kept, until)
    # Rows after a time that the user gave are none of our concern.
    is_misdated = (clock.timestamps > sizes.index[-1]) & (not is_time_given)
    if declared and until is None:
        dates = WallClock.of(declared).timestamps
        later = dates[(dates > sizes.index[-1]) & (dates <= clock.now())]
        empty = later[~later.isin(clock.timestamps)].unique().sort_values()
        # A partition that follows misdated rows is no more to be trusted than they are.
        if sizes.index[-1] == clock.timestamps.max() and len(empty):
            sizes = pd.concat([sizes, pd.Series(0, empty)])
    if step:
        parts = _by_step(cells, clock, sizes, step, schedule, until)
    else:
        starts = sizes.index[-schedule.n_kept :]
        form = "%Y-%m-%d" if sizes.index.is_normalized else "%Y-%m-%d %H:%M:%S"
        codes = starts.get_indexer(clock.timestamps)
        parts = Parts.of(cells, [*starts.strftime(form)], codes, starts=starts)

    assert parts.starts is not None
    if len(after_ages := sizes.index[sizes.index.diff() > _AGES]):
        is_misdated |= (clock.timestamps < after_ages[-1]) & (parts.codes < 0)
    is_new = clock.timestamps >= parts.starts[parts.sizes > 0].max()
    parts = replace(parts, times=parts.starts, present=present)
    return Placed(parts, clock.timestamps.isna(), is_misdated, is_new & ~is_misdated)


def _by_step(
    cells: Cells,
    clock: WallClock,
    sizes: pd.Series,
    step: str,
    schedule: Schedule,
    until: pd.Timestamp | None,
) -> Parts:
    """Cut by hours, days, weeks or months, given the number of rows at each timestamp."""
    frequency, form = STEPS[step]
    unfinished: dict[Any, Diagnostic] = {}
    if until is not None:
        running = until.to_period(frequency)
        sizes, unfinished = _up_to(cells, sizes, running, form)
    oldest, newest = sizes.index[[0, -1]].to_period(frequency)
    periods = pd.period_range(end=newest, periods=min(schedule.n_kept, (newest - oldest).n) + 1)
    spans = _spans(sizes, periods)

    if schedule.every and _is_cut_short(spans["first"][::-1], spans["size"][::-1]):
        periods = periods[1:]
    if until is not None:
        periods = periods.append(_empty_periods(newest, running, schedule.n_kept))
    elif schedule.every and _is_cut_short(1 - spans["last"], spans["size"]):
        name = newest.start_time.strftime(form)
        end = Column(cells.name, DATES).shown(sizes.index.asi8[-1])
        cause = f"{name} is not judged: it looks unfinished, since its rows end at {end}."
        remedy = "If it should be complete, give a later until=TIME."
        unfinished[name] = Diagnostic("unfinished", cause, remedy)
        periods = periods[:-1]

    spans, lengths = spans.reindex(periods), None
    if step == "hour":
        counts = spans["size"].fillna(0).to_numpy()
        lengths = clock.lengths_of_hours(periods.start_time, counts, cells.remarks)
        existed = (lengths > 0) | (counts > 0)
        periods, spans = periods[existed], spans[existed]
        lengths = np.where(lengths > 0, lengths, 1)[existed]

    starts = periods.start_time.as_unit("us")
    codes = periods.get_indexer(clock.timestamps.to_period(frequency))
    codes[clock.timestamps > sizes.index[-1]] = -1
    return Parts.of(
        cells,
        [*starts.strftime(form)],
        codes,
        step=step,
        starts=starts,
        unfinished=unfinished,
        lengths=lengths,
        ends=spans["last"].to_numpy(),
    )


def _evident_step(distinct: pd.DatetimeIndex) -> str | None:
    """Take dates that mostly follow each other for days."""
    is_daily = distinct.is_normalized and (distinct.diff() == pd.Timedelta(1, "D")).mean() > 0.5
    return "day" if is_daily else None


def _without_the_future(
    cells: Cells,
    sizes: pd.Series,
    clock: WallClock,
    step: str | None,
    count: int,
    until: pd.Timestamp | None,
) -> pd.Series:
    """Set aside rows that are dated after the present, or well after all others, and warn."""
    present = clock.now()
    if until is not None:
        present = max(present, until)
    elif not clock.zone:
        present += _UNKNOWN_ZONE
    if step:
        present = present.to_period(STEPS[step].frequency).end_time
    kept = sizes[sizes.index <= present]
    # A table that lies mostly in the future, such as a plan, is not measured by the present.
    if kept.empty or (until is None and 2 * kept.sum() < sizes.sum()):
        kept = sizes

    positions = _positions_in_time(kept.index, step)
    by_position = kept.groupby(positions).sum()
    n_sound = _count_before_misdated(by_position.index.to_numpy(), by_position.to_numpy(), count)
    is_sound = positions <= by_position.index[n_sound - 1]
    # Rows from before ``until`` are what the user has asked about.
    kept = kept[is_sound if until is None else is_sound | (kept.index < until)]
    if len(kept) < len(sizes):
        shown = Column(cells.name, DATES).shown
        n_rows, first = int(sizes.sum() - kept.sum()), shown(sizes.index.asi8[len(kept)])
        rows = "1 row is" if n_rows == 1 else f"{n_rows:,} rows are"
        cause = (
            f"{rows} dated in the future, from {first} on, and set aside; "
            f"the others end at {shown(kept.index.asi8[-1])}"
        )
        cells.remark("future-rows", cause, "If the dates are right, give a later until=TIME.")
    return kept


def _positions_in_time(distinct: pd.DatetimeIndex, step: str | None) -> Any:
    """Return each timestamp's position in time, counted in periods."""
    if step:
        return distinct.to_period(STEPS[step].frequency).asi8
    return distinct.asi8 / (np.median(np.diff(distinct.asi8)) if len(distinct) > 1 else 1)


def _count_before_misdated(positions: Any, sizes: Integers, count: int) -> int:
    """Count the periods with rows before an unusual break, after which all have few rows."""
    breaks = np.diff(positions)
    largest_after = np.maximum.accumulate(sizes[::-1])[::-1][1:]
    usual_sizes = pd.Series(sizes[:-1]).rolling(_RECENT, _FEWEST).median().to_numpy()
    are_few = largest_after <= _FEW_AFTER_A_LONG_BREAK * usual_sizes
    for last in np.flatnonzero(are_few & (breaks > 1)):
        usual_break = np.sort(breaks[max(0, last - count) : last])[-1 - _N_HOLIDAYS]
        is_long = breaks[last] > max(_LONG_BREAK, 2 * usual_break)
        is_tiny = largest_after[last] <= max(1, _FEW_ROWS * usual_sizes[last])
        is_tiny &= usual_sizes[last] >= _ENOUGH_ROWS
        if is_long or (is_tiny and breaks[last] > usual_break):
            return int(last) + 1
    return len(sizes)


def _up_to(
    cells: Cells, sizes: pd.Series, running: pd.Period, form: str
) -> tuple[pd.Series, dict[Any, Diagnostic]]:
    """Keep the rows before the period that is still running, and tell of the others."""
    name = running.start_time.strftime(form)
    kept = sizes[sizes.index < running.start_time]
    if kept.empty:
        cause = f'No row of "{cells.name}" is dated before {name}.'
        raise refusal(cause, 'Check until=TIME, or judge the last period with until="end".')
    if len(kept) == len(sizes):
        return kept, {}
    n_later = int(sizes.sum() - kept.sum())
    cause = f"{name} is not judged, since it had not ended. Rows from then on: {n_later:,}."
    return kept, {name: Diagnostic("unfinished", cause)}


def _empty_periods(newest: pd.Period, running: pd.Period, count: int) -> pd.PeriodIndex:
    """Return the periods between these two. Of very many, the first and last few will do."""
    n_empty = (running - newest).n - 1
    first = pd.period_range(start=newest + 1, periods=min(n_empty, count))
    return first.union(pd.period_range(end=running - 1, periods=min(n_empty, count)))


def _spans(sizes: pd.Series, periods: pd.PeriodIndex) -> pd.DataFrame:
    """Return each period's size, and where its first and last rows lie, as shares of its length."""
    rows = pd.DataFrame({"at": sizes.index, "size": sizes.to_numpy()})
    grouped = rows.groupby(sizes.index.to_period(periods.freq))
    spans = grouped.agg(first=("at", "min"), last=("at", "max"), size=("size", "sum"))
    spans = spans[spans["size"] > 0].reindex(periods)
    length = periods.end_time - periods.start_time
    for end in ("first", "last"):
        spans[end] = (spans[end] - periods.start_time) / length
    return spans


def _is_cut_short(idle: pd.Series, sizes: pd.Series) -> bool:
    """Say whether the last of these periods has a plainly longer stretch without rows."""
    if idle.count() < 3:
        return False
    usual = idle.iloc[:-1].quantile(0.9)
    if not idle.iloc[-1] > usual + _PLAINLY:
        return False
    chance = (1 - idle.iloc[-1] + idle.iloc[:-1].median()) ** sizes.iloc[-1]
    return bool(sizes.iloc[-1] < _ENOUGH_ROWS or chance < _SMALL_CHANCE)
