"""The public ``monitor``."""

import logging
import math
from collections.abc import Iterable
from datetime import date
from numbers import Integral
from typing import Any, Unpack

import numpy as np

from rocarc.diagnostics import Diagnostic, Remarks, merged, refusal, refuse_guesses, warn
from rocarc.inference.levels import Level
from rocarc.monitoring.accepting import accepted_periods
from rocarc.monitoring.columns import count_columns
from rocarc.monitoring.judging import FEWEST_PERIODS, Judgement, Rule, last_with_rows
from rocarc.monitoring.liveness import check_is_live
from rocarc.monitoring.periods.calendars import STEPS, Schedule
from rocarc.monitoring.periods.history import read_history
from rocarc.monitoring.result import Period, Periods, advice_on, title_of
from rocarc.monitoring.rows import Repeats
from rocarc.monitoring.seasons import pace_of
from rocarc.phrases import listed
from rocarc.reading.api import History, ReadOptions, TableKeywords

# In floating point 1 - 0.9 is just below a tenth, whose inverse must still round up to ten.
_ROUNDING = 1e-12
_log = logging.getLogger("rocarc")


def monitor(
    table: Any,
    *,
    period: str | None = None,
    every: str | None = None,
    window: int = 60,
    last: int = 1,
    until: str | date = "now",
    accept: Iterable[Any] | None = None,
    confidence: float = 0.95,
    random_state: int | None = 0,
    **options: Unpack[TableKeywords],
) -> Periods:
    """Judge the newest period against what the periods before it lead one to expect.

    Weekdays, hours and trends are expected, and past incidents are set aside. A change is reported
    for up to 14 periods or 24 hours. A column that is gone, empty or stuck is reported for as long
    as the window holds a period in which it was sound. The rule has no guaranteed error rate, so
    the result says how many alarms it began on this table's own past.

    Parameters
    ----------
    table : path, data frame or DuckDB relation; or, with no ``period``, a list or mapping of them
        The whole history: one table or a partitioned folder, or one a period, oldest first.
    period : str, optional
        The column whose values are the periods. Numbers, months and dates are sorted.
    every : {"hour", "day", "week", "month"}, optional
        Cuts that column's timestamps.
    window : int, default=60
        How many past periods set the expected bands. At least 19 must have rows.
    last : int, default=1
        How many of the newest periods to judge, each from the periods before it.
    until : "now", "end", datetime or str such as "2024-03-02 06:15", default="now"
        The data should be complete up to this time, if its periods are times. The newest period
        that ended by then is judged, even if it has no rows, and later rows are set aside. "end"
        is for an archive: its last period is judged, unless that is plainly unfinished.
    accept : list of periods, optional
        The changes that began in these periods are the new normal, and raise no further alarm.
    confidence : float, default=0.95
        A higher value widens every band, and so gives fewer alarms. It is no probability.
    random_state : int or None, default=0
        Draws the rows under ``subsample``. Nothing else is random.
    **options
        The reading options, such as ``ignore`` and ``subsample``.

    Returns
    -------
    Periods

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from rocarc import monitor
    >>> table = pd.DataFrame({"day": np.repeat(range(61), 100), "price": np.arange(6100) % 100})
    >>> table.loc[(table["day"] >= 58) & (table["price"] % 5 == 0), "price"] = np.nan
    >>> print(monitor(table, period="day")[60].findings[0].text)
    price is missing in 20% of rows, since period 58; expected up to 0.8%.
    >>> monitor(table, period="day", accept=[58]).unusual
    False
    """
    alpha = Level(confidence).alpha
    read_options = ReadOptions.checked("monitor", options, seed=random_state)
    # A lower confidence has always made do with a shorter history.
    needed = min(FEWEST_PERIODS, max(1, math.ceil(1 / (alpha + _ROUNDING)) - 1))
    _check(period, every, window, last, needed)

    count = pace_of(every).lead_in + window + last
    history = read_history(table, period, Schedule(every, count, until), read_options)
    remarks = history.remarks
    refuse_guesses(remarks.warnings)
    judged = _periods_to_judge(history, window, last, needed, remarks)
    columns = count_columns(history, remarks)
    accepted = accepted_periods(accept, history)
    is_accepted = np.isin(np.arange(len(history.names)), [*filter(None, accepted.values())])
    rule = Rule(history, columns, Repeats.of(columns, history.n_read), window, alpha, is_accepted)

    results, onsets = Periods(confidence, history.step, random_state), set[int]()

    def judge(position: int) -> tuple[Judgement, Period]:
        _log.info("Judging %s", history.names[position])
        judgement = Judgement(rule, position)
        onsets.update(judgement.onsets())
        return judgement, judgement.period()

    for position in judged:
        judgement, newest = judge(position)
        results[history.names[position]] = newest
    if newest.n_rows or not newest.unusual:
        check_is_live(history)
    if not (newest.n_rows or newest.unusual):
        # A Sunday that is empty as usual must not hide what went wrong on Friday.
        position = last_with_rows(history, judged[-1])
        if (found := judge(position))[1].unusual:
            judgement, newest = found
            _end_with(results, newest, history.names[position:], remarks)
    remarks.notes.extend(judgement.expiry_notes())
    if unused := [entry for entry, position in accepted.items() if position not in onsets]:
        cause = f"No recent alarm began in {listed(unused)}, so this has no effect:"
        remarks.notes.append(Diagnostic("nothing-to-accept", cause, "accept=."))

    results.unjudged = history.unfinished
    results.notes = merged([*history.unfinished.values(), *remarks.notes])
    results.warnings = merged(remarks.warnings)
    results._advice = advice_on(newest, judgement.periods_to_accept, is_live=until == "now")
    warn(results.warnings)
    return results


def _end_with(results: Periods, period: Period, names: list[Any], remarks: Remarks) -> None:
    """Make the first of these periods the newest result. The others are empty, as expected."""
    for name in names[1:]:
        results.pop(name, None)
    results[names[0]] = period
    cause = f"No rows were expected after {title_of(names[0])}, so that is judged."
    remarks.add(Diagnostic("last-with-rows", cause))


def _check(period: Any, every: Any, window: Any, last: Any, needed: int) -> None:
    if every is not None and every not in STEPS:
        raise refusal(f"{every!r} cannot be used:", f"every=STEP takes {listed([*STEPS])}.")
    if every and period is None:
        raise refusal("Only a column can be cut:", "every=STEP needs period=COLUMN.")
    if not isinstance(last, Integral) or last < 1:
        raise refusal(f"{last!r} cannot be used:", "last=COUNT takes a whole number from 1 up.")
    if not isinstance(window, Integral) or window < needed:
        cause = f"A forecast needs {needed} past periods, not {window!r}."
        raise refusal(cause, "Raise window=PERIODS.")


def _periods_to_judge(
    history: History, window: int, last: int, needed: int, remarks: Remarks
) -> list[int]:
    """Return those of the newest periods that have enough periods with rows before them."""

    def count_past(period: int) -> int:
        end = period if history.n_rows[period] else last_with_rows(history, period) + 1
        start = max(0, end - window - pace_of(history.step).lead_in)
        return int(np.count_nonzero(history.n_rows[start:end]))

    names = history.names
    n_past = {period: count_past(period) for period in range(len(names))[-last:]}
    if not names or n_past[len(names) - 1] < needed:
        newest = f"{names[-1]} has {n_past[len(names) - 1]}" if names else "there are none"
        cause = f"Too few past {history.step}s with rows: {needed} are needed, and {newest}."
        raise refusal(cause, "Give more history, or shorter periods.")
    if early := [str(names[period]) for period, count in n_past.items() if count < needed]:
        cause = (
            f"Not judged, for want of {needed} past {history.step}s with rows: {listed(early, 2)}."
        )
        remarks.notes.append(Diagnostic("too-early", cause))
    return [period for period, count in n_past.items() if count >= needed]
