"""Whether a history has reached the present, where no empty period can show that it has not."""

import numpy as np
import pandas as pd

from rocarc.diagnostics import Diagnostic
from rocarc.errors import InputError
from rocarc.monitoring.periods.calendars import STEPS
from rocarc.monitoring.result import IF_AN_ARCHIVE, title_of
from rocarc.monitoring.seasons import N_ALIKE
from rocarc.reading.api import History

# This quantile of the gaps is a period's length: 31 days for months, and one for working days.
_LENGTH = 0.7


def check_is_live(history: History) -> None:
    """Refuse a history whose next period should be complete by now."""
    if history.times is None or history.present is None:
        return
    with_rows = np.flatnonzero(history.n_rows)
    starts = history.times[with_rows].unique().sort_values()
    if len(starts) <= N_ALIKE:
        return
    gaps = pd.Series(starts[1:] - starts[:-1], starts[:-1])
    length = gaps.quantile(_LENGTH, "higher")
    # On a calendar, ``find_outages`` knows the weekdays, and leaves only irregular rows to this.
    wait = gaps.max() if history.step in STEPS else _usual_gap(gaps, starts[-1])
    due = starts[-1] + max(wait, length) + length
    if history.present > due:
        cause = (
            f"The newest rows are those of {title_of(history.names[with_rows[-1]])}, "
            f"and more were due by {due:%Y-%m-%d %H:%M}. Check the job that loads this table."
        )
        raise InputError(Diagnostic("overdue", cause, IF_AN_ARCHIVE))


def _usual_gap(gaps: pd.Series, newest: pd.Timestamp) -> pd.Timedelta:
    """Return the gap that follows this hour of the week, if it is regular, or else the longest."""
    is_alike = (gaps.index.day_of_week == newest.day_of_week) & (gaps.index.hour == newest.hour)
    alike = gaps[is_alike].iloc[-N_ALIKE:]
    return alike.median() if alike.duplicated().any() else gaps.max()
