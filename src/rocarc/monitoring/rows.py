"""What is watched of the rows themselves: how many there are, when they stop, and repeats."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.inference.hashes import cell_hashes
from rocarc.monitoring import checks
from rocarc.monitoring.checks import SeriesGroup, count_errors, share_group
from rocarc.monitoring.columns import ColumnCounts
from rocarc.monitoring.replay import NO_ALARM
from rocarc.monitoring.seasons import N_ALIKE
from rocarc.reading.api import History

# Chance leaves a stretch without rows once in a thousand times, if so many are expected in it.
_SURELY_SOME = 7
# With more earlier outages than this in the window, only a longer one is an alarm.
_MOST_OUTAGES = 3
# A longer outage is no holiday, and says nothing of what its weekdays usually have.
_HOLIDAY = 3
_DUPLICATES = ("are duplicates of another row", "are duplicates, apart from timestamps and IDs")


@dataclass(frozen=True)
class Repeats:
    """How many rows of each period are equal to an earlier row."""

    # In the same period: in all columns, and in those that do not count time or rows.
    within: Integers
    # In the last period with rows before it.
    of_previous: Integers
    # How many of each period's distinct rows it has more than once.
    doubled: Integers

    @classmethod
    def of(cls, columns: list[ColumnCounts], sizes: Integers) -> Self:
        """Count them, given each period's number of rows."""
        periods = np.repeat(np.arange(len(sizes)), sizes)
        ranks = (sizes > 0).cumsum()[periods]

        def count(is_repeat: Bools) -> Integers:
            return np.bincount(periods[is_repeat], minlength=len(sizes))

        lasting, of_time = np.zeros((2, len(ranks)), np.uint64)
        for position, column in enumerate(columns):
            hashes = of_time if column.counts_time else lasting
            hashes += cell_hashes(column.codes, position)
        whole = lasting + of_time
        # The period counts as one more column.
        this_period, next_period = (cell_hashes(ranks + k, len(columns)) for k in (0, 1))
        keys = [pd.Index(hashes + this_period) for hashes in (whole, lasting)]
        are_repeats = [key.duplicated() for key in keys]
        within = np.column_stack([count(is_repeat) for is_repeat in are_repeats])
        of_previous = count(keys[0].isin(whole + next_period))
        doubled = count(~are_repeats[1] & keys[1].duplicated(False))
        return cls(within, of_previous, doubled)


class Outages(NamedTuple):
    """For each period: the rows that were expected if it has none, and when its alarm began."""

    expected: Floats
    onsets: Integers


def row_groups(
    history: History, repeats: Repeats, span: slice, outages: Outages
) -> Iterator[SeriesGroup]:
    """Yield the series of the rows over these periods. Their number comes first."""
    counts, n_read = history.n_rows[span].astype(float), history.n_read[span]
    if history.lengths is not None:
        counts /= history.lengths[span]
    errors = count_errors(counts)
    counts[outages.expected >= _SURELY_SOME] = np.nan
    yield SeriesGroup(checks.ROW_COUNT, (), counts[:, None], errors, lambda _: "Rows")

    yield share_group(checks.DUPLICATES, (), repeats.within[span], n_read, _DUPLICATES.__getitem__)
    # A few rows with many copies, such as a party's bookings, would hide a second load from that.
    doubled, distinct = repeats.doubled[span], n_read - repeats.within[span, 1]
    yield share_group(checks.DOUBLED, (), doubled, distinct, lambda _: "have duplicates")
    reloaded = f"repeat a row of the {history.step} before"
    yield share_group(checks.RELOADED, (), repeats.of_previous[span], n_read, lambda _: reloaded)
    if history.ends is not None and np.nansum(history.ends[span]):
        n_rows = history.n_rows[span]
        idle = (1 - history.ends[span]) * n_rows
        stalled = f"The rows stop early, and leave the end of the {history.step} empty"
        yield share_group(checks.STALLED, (), idle, n_rows, lambda _: stalled)


def find_outages(n_rows: Integers, seasons: list[Integers], window: int) -> Outages:
    """Find the runs of empty periods that should have had rows. Their alarms never expire."""
    expected, onsets = np.zeros(len(n_rows)), np.full(len(n_rows), NO_ALARM)
    is_telling = np.ones(len(n_rows), bool)
    two_cycles = 2 * len(set(seasons[0])) if seasons else 0
    edges = np.flatnonzero(np.diff(n_rows == 0, prepend=False, append=False))
    # The start of each earlier outage, and how many of its periods should have had rows.
    earlier: list[tuple[int, int]] = []
    for start, stop in edges.reshape(-1, 2):
        if not start:
            continue
        telling = np.flatnonzero(is_telling[:start])
        run = slice(start, stop)
        expected[run] = [
            _usual_rows(n_rows, telling, seasons, k, window) for k in range(start, stop)
        ]
        n_missed = (expected[run] > 0).cumsum()
        is_alarm = expected[run].cumsum() >= _SURELY_SOME
        if n_rows[max(0, start - window) : start].all():
            is_alarm = n_missed > 0
        if not is_alarm.any():
            continue

        lengths = [length for began, length in earlier if began >= start - window]
        earlier.append((start, n_missed[-1]))
        if len(lengths) > _MOST_OUTAGES:
            is_alarm &= n_missed > max(lengths)
        onsets[run] = np.where(is_alarm, start + n_missed.astype(bool).argmax(), NO_ALARM)
        # Until a cycle has been seen twice, an ordinary night looks like an outage too.
        is_telling[run] = n_missed[-1] <= _HOLIDAY or start < two_cycles
    return Outages(expected, onsets)


def _usual_rows(
    n_rows: Integers, telling: Integers, seasons: list[Integers], period: int, window: int
) -> float:
    """Return the rows of the last like periods, by the longest cycle that has at least two."""
    for phases in reversed(seasons):
        alike = telling[phases[telling] == phases[period]][-N_ALIKE:]
        if len(alike) > 1:
            return float(np.median(n_rows[alike]))
    return float(np.median(n_rows[telling[-window:]]))
