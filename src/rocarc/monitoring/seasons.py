"""The calendar: which periods are alike, and how long a change is reported."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rocarc.core.arrays import Integers

# A forecast is the median of so many periods, so that one incident among them does no harm.
N_ALIKE = 3
_WEEK = 7
_SATURDAY = 5


class Pace(NamedTuple):
    """What depends on the length of a period."""

    # A change is reported for so many periods, and then counts as usual.
    hold: int = 14
    # The forecasts need so many periods before the window.
    lead_in: int = 28


def pace_of(step: str | None) -> Pace:
    """Return the pace of such periods. Hours need three weeks to show each hour of the week."""
    return Pace(hold=24, lead_in=N_ALIKE * _WEEK * 24) if step == "hour" else Pace()


def seasons_of(step: str, starts: pd.DatetimeIndex | None, count: int) -> list[Integers]:
    """Return each period's phase in each cycle of the calendar, the shortest cycle first.

    Periods without dates may be days, so they are given a week.
    """
    if starts is None:
        return [np.arange(count) % _WEEK]
    hours, weekdays = starts.hour.to_numpy(), starts.day_of_week.to_numpy()
    if not starts.is_normalized:
        return [hours, 2 * hours + (weekdays >= _SATURDAY), _WEEK * hours + weekdays]
    if step == "month" or starts.is_month_start.all() or starts.is_month_end.all():
        return [starts.month.to_numpy()]
    return [weekdays] if len(set(weekdays)) > 1 else []


def alike_periods(phases: Integers, n_unjudged: int) -> Integers:
    """Return for each period the last three with the same phase, or -1 for any that it lacks.

    The first ``n_unjudged`` periods may make up their three from later ones among themselves.
    """
    alike = np.full((len(phases), N_ALIKE), -1)
    for phase in np.unique(phases):
        members = np.flatnonzero(phases == phase)
        for back in range(1, N_ALIKE + 1):
            alike[members[back:], back - 1] = members[:-back]
        unjudged = members[members < n_unjudged]
        for rank, period in enumerate(unjudged[:N_ALIKE]):
            later = unjudged[rank + 1 : N_ALIKE + 1]
            alike[period, rank : rank + len(later)] = later
    return alike
