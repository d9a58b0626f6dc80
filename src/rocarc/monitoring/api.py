"""The public ``monitor``."""

import logging
import math
from numbers import Integral
from typing import Any, Unpack

import numpy as np

from rocarc.diagnostics import Diagnostic, Remarks, merged, refusal, warn
from rocarc.inference.levels import Level
from rocarc.monitoring.columns import ColumnCounts, count_columns
from rocarc.monitoring.judging import judge
from rocarc.monitoring.result import Period, Periods
from rocarc.monitoring.shares import Family, column_families, pair_families
from rocarc.phrases import listed
from rocarc.reading.api import STEPS, History, ReadOptions, TableKeywords, read_history

# In floating point 1 - 0.9 is just below a tenth, and a p-value of a tenth must still reject.
_ROUNDING = 1e-12
_log = logging.getLogger("rocarc")


def monitor(
    table: Any,
    *,
    period: str | None = None,
    every: str | None = None,
    window: int = 60,
    last: int = 1,
    confidence: float = 0.95,
    random_state: int | None = 0,
    **options: Unpack[TableKeywords],
) -> Periods:
    """Judge a period against how much the periods before it differed among themselves.

    The p-value is exact if periods are exchangeable. Rows may depend on each other in any way.

    Parameters
    ----------
    table : path, data frame or DuckDB relation; or, with no ``period``, a list or mapping of them
        The whole history: one table or a partitioned folder, or one a period, oldest first.
    period : str, optional
        The column whose values are the periods. Numbers, months and dates are sorted.
    every : {"hour", "day", "week", "month"}, optional
        Cuts that column's timestamps. A last period that is plainly unfinished is then not judged.
    window : int, default=60
        The past periods that each is judged against. A level of 5% needs 19.
    last : int, default=1
        How many of the newest periods to judge, each at the full significance level.
    confidence : float, default=0.95
        An ordinary period raises an alarm at most ``1 - confidence`` of the time.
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
    >>> table.loc[6080:, "price"] = np.nan
    >>> print(monitor(table, period="day")[60].findings[0].text)
    price is missing in 20% of rows; in the 60 periods before, always 0%.
    """
    alpha = Level(confidence).alpha + _ROUNDING
    read_options = ReadOptions.checked("monitor", options, seed=random_state)
    needed = math.ceil(1 / alpha) - 1
    _check(period, every, window, last, needed)

    history = read_history(table, period, every, window + last, read_options)
    remarks = history.remarks
    windows = _windows(history, window, last, needed, remarks)
    columns = count_columns(history, remarks)
    results = Periods(confidence, history.step, random_state)
    for span in windows:
        name = history.names[span.stop - 1]
        _log.info("Judging %s", name)
        results[name] = _judged(history, columns, span, alpha)
    results.unjudged = history.unfinished
    results.notes = merged([*history.unfinished.values(), *remarks.notes])
    results.warnings = merged(remarks.warnings)
    warn(results.warnings)
    return results


def _judged(history: History, columns: list[ColumnCounts], span: slice, alpha: float) -> Period:
    """Judge the last period of a window against the others."""
    n_rows, n_read = history.n_rows[span], history.n_read[span]
    first_rows = np.append(0, history.n_read.cumsum())[span.start : span.stop + 1]
    families: list[Family] = []
    for counted in columns:
        families += column_families(counted, span, n_read)
    families += pair_families(columns, span, first_rows)
    p_value, findings, ratios = judge(families, n_rows, n_read, history.step, alpha)
    names = tuple(history.names[span])
    return Period(p_value, bool(findings), findings, int(n_rows[-1]), names, ratios)


def _check(period: Any, every: Any, window: Any, last: Any, needed: int) -> None:
    if every is not None and every not in STEPS:
        raise refusal(f"{every!r} cannot be used:", f"every=STEP takes {listed([*STEPS])}.")
    if every and period is None:
        raise refusal("Only a column can be cut:", "every=STEP needs period=COLUMN.")
    if not isinstance(last, Integral) or last < 1:
        raise refusal(f"{last!r} cannot be used:", "last=COUNT takes a whole number from 1 up.")
    if not isinstance(window, Integral) or window < needed:
        cause = f"At this confidence an alarm needs {needed} past periods, not {window!r}."
        raise refusal(cause, "Raise window=PERIODS, or lower confidence=LEVEL.")


def _windows(
    history: History, window: int, last: int, needed: int, remarks: Remarks
) -> list[slice]:
    """Return a window for each period that can be judged, which ends with that period."""
    names, size = history.names, len(history.names)
    spans = [slice(max(0, k - window), k + 1) for k in range(max(0, size - last), size)]
    filled = [int(np.count_nonzero(history.n_rows[span][:-1])) for span in spans]
    if not spans or filled[-1] < needed:
        newest = f"{names[-1]} has {filled[-1]}" if spans else "there are none"
        cause = f"Too few past {history.step}s with rows: {needed} are needed, and {newest}."
        raise refusal(cause, "Give more history or shorter periods, or lower confidence=LEVEL.")
    if early := [span for span, count in zip(spans, filled, strict=True) if count < needed]:
        which = listed([str(names[span.stop - 1]) for span in early], 2)
        cause = f"Not judged, for want of {needed} past {history.step}s with rows: {which}."
        remarks.notes.append(Diagnostic("too-early", cause))
    return [span for span in spans if span not in early]
