"""The time on the wall: a column's timestamps, the present, and the hours that clocks change."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.reading.api import DATES, Cells, Column, Notation

# Between them, these zones have the rules of most places that change their clocks.
_COMMON_ZONES = (
    "America/New_York",
    "Europe/Paris",
    "Europe/London",
    "Europe/Helsinki",
    "Australia/Sydney",
    "Pacific/Auckland",
)
# An hour that came twice has about twice the rows of its neighbours, and any other about as many.
_NEARER_TO_TWICE = 1.5
NOW, END = "now", "end"
_HOUR = pd.Timedelta(1, "h")


@dataclass(frozen=True)
class WallClock:
    """A column's timestamps as a clock on the wall showed them, and its zone if that is known."""

    timestamps: pd.DatetimeIndex
    zone: Any

    @classmethod
    def of(cls, cells: Cells) -> Self:
        """Read the timestamps in the zone that is named, or else stored, or else in UTC."""
        notation = Notation.shown_by([cells], DATES)
        timestamps = pd.DatetimeIndex(Column(cells.name, DATES).restored(notation.values(cells)))
        if not notation.has_zones:
            return cls(timestamps, cells.options.zone)
        stored_zone = cells.series.dt.tz if cells.stored_kind == DATES else None
        zone = cells.options.zone or stored_zone or "UTC"
        return cls(timestamps.tz_localize("UTC").tz_convert(zone).tz_localize(None), zone)

    def now(self) -> pd.Timestamp:
        """Return the present. Timestamps without a zone are taken to be in this machine's."""
        present = datetime.now(UTC)
        return self.shown(pd.Timestamp(present if self.zone else present.astimezone()))

    def shown(self, time: pd.Timestamp) -> pd.Timestamp:
        """Return what this clock shows at a time. One without a zone is already on the wall."""
        if time.tz and self.zone:
            time = time.tz_convert(self.zone)
        return time.tz_localize(None).as_unit("us")

    def lengths_of_hours(
        self, hours: pd.DatetimeIndex, sizes: Integers, remarks: Remarks
    ) -> Floats:
        """Return how long each hour lasted: 0 if clocks skipped it, and 2 if it came twice.

        Without a zone, that is assumed only where some common zone and the rows both suggest it.
        """
        if self.zone:
            return _lengths(hours, self.zone)
        lengths = np.ones(len(hours))
        padded = np.pad(sizes, 1, "reflect")
        neighbours = (padded[:-2] + padded[2:]) / 2
        for zone in _COMMON_ZONES:
            in_zone = _lengths(hours, zone)
            is_skipped = (in_zone == 0) & (sizes == 0) & (padded[:-2] > 0)
            is_repeated = (in_zone == 2) & (sizes > _NEARER_TO_TWICE * neighbours)
            for position in np.flatnonzero((is_skipped | is_repeated) & (lengths == 1)):
                lengths[position] = in_zone[position]
                cause = (
                    f"{hours[position]:%Y-%m-%d %H:00} is taken for a clock change, as in {zone}."
                )
                remedy = "Name the timestamps' zone with zone=NAME."
                remarks.notes.append(Diagnostic("clock-change", cause, remedy))
        return lengths


def parse_until(until: Any) -> pd.Timestamp | str:
    """Return the time that ``until`` names, or ``NOW`` or ``END``, which depend on the data."""
    if isinstance(until, str) and until.strip().lower() in (NOW, END):
        return until.strip().lower()
    time = pd.NaT
    try:
        if isinstance(until, str):
            time = pd.Timestamp(datetime.fromisoformat(until.strip()))
        elif isinstance(until, date | np.datetime64):
            time = pd.Timestamp(until)
    except ValueError:
        pass
    if time is pd.NaT:
        remedy = (
            "until=TIME takes now, end, or a time with the year first, such as 2024-03-02T06:15."
        )
        raise refusal(f"{until!r} is not a time:", remedy)
    return time


def _lengths(hours: pd.DatetimeIndex, zone: Any) -> Floats:
    def instants(wall: pd.DatetimeIndex) -> pd.DatetimeIndex:
        # Of a time that comes twice, this takes the first.
        return wall.tz_localize(zone, np.ones(len(wall), bool), "shift_forward")

    return np.asarray((instants(hours + _HOUR) - instants(hours)) / _HOUR)
