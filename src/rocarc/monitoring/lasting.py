"""Faults that never come to count as usual: a dead column, and a growing share of missing values.

The replay follows trends and lets a change expire, so these two are judged beside it. The constants
were set on the development series of ``benchmarks/faults.py``.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.monitoring.columns import ColumnCounts
from rocarc.monitoring.quoting import quoted_cell, with_and_without_cells
from rocarc.monitoring.result import Band, Departure, title_of
from rocarc.monitoring.seasons import Pace
from rocarc.phrases import percent
from rocarc.reading.api import DATES

# A column is dead in a period that has at most this share of the signs of life of its best one.
_NEARLY_NONE = 0.05
# If so many signs of life are expected, chance leaves none about once in a million times.
_SURELY_SOME = 14
# An alarm needs so many times the longest earlier lapse, or to outlast the replay's own alarm.
_MARGIN = 2
# A column began to die in its last sound period, if that fell short by so many standard errors.
_FELL_OFF = 3
# A share grows if its trend is so many standard errors, and it has risen by so much.
_LEAST_TREND, _LEAST_GROWTH = 3.5, 0.05
# A period that was accepted needs less, lest the next period's longer history undo the acceptance.
_ACCEPTED_TREND = 2
# Fewer periods cannot show so clear a trend.
_FEWEST_PERIODS = 12
# The rise is that from the first of so many parts of the periods to the last.
_PARTS = 4


class Lasting(NamedTuple):
    """A fault of one column. Positions count from the start of the span."""

    # The periods whose acceptance ends the alarm. The first is that of the finding.
    onsets: tuple[int, ...]
    is_alarm: Bools
    # None if the alarm is over in the newest period, or was accepted.
    finding: Departure | None


@dataclass(frozen=True)
class Span:
    """The periods up to the one that is judged."""

    positions: slice
    names: list[object]
    n_read: Integers
    is_accepted: Bools
    # The window, and then the judged period.
    shown: slice
    pace: Pace


class _Signs(NamedTuple):
    """In each period: how many signs of life a column gave, and how many it could have given."""

    seen: Integers
    possible: Integers
    # So many periods must have been sound, since a holiday's flag also varies now and then.
    fewest_sound: int


def lasting_faults(counted: ColumnCounts, span: Span) -> Iterator[tuple[str, Lasting]]:
    """Yield each of a column's lasting faults, with the column's name."""
    if not counted.column.measure_of:
        for fault in (_death(counted, span), _growth(counted, span)):
            if fault:
                yield counted.column.source, fault


def _death(counted: ColumnCounts, span: Span) -> Lasting | None:
    """Find a column that is gone, empty or stuck, and was sound in some period of the window."""
    filled, largest, commonest = (part[span.positions] for part in counted.by_period)
    with_rows = np.flatnonzero(span.n_read)
    has_changed = np.zeros(len(filled), int)
    steps = np.diff(commonest[with_rows])
    is_a_clock = counted.counts_time and counted.column.kind == DATES
    has_changed[with_rows[1:]] = steps > 0 if is_a_clock else steps != 0
    has_changed[filled == 0] = 0
    kinds = [
        _Signs(filled, span.n_read, 1),
        _Signs(filled - largest, (span.n_read - 1).clip(0), 3),
    ]
    if (filled == largest).mean() > 0.5:
        # It has one value a period, as the date of a load has, so its life is to change.
        kinds.append(_Signs(has_changed, span.n_read.clip(0, 1), 7))

    found = [onsets for signs in kinds if (onsets := _dead_since(signs, span))]
    if not found:
        return None
    # One fault shows in several kinds of signs, within a period. A later onset is another fault.
    accepted = [onset for onsets in found if span.is_accepted[[*onsets]].any() for onset in onsets]
    unaccepted = [onsets for onsets in found if onsets[0] > max(accepted, default=-2) + 1]
    if not unaccepted:
        return Lasting(tuple(accepted), np.zeros(len(filled), bool), None)
    onsets = min(unaccepted)
    is_alarm = np.arange(len(filled)) >= onsets[0]

    newest, name = with_rows[-1], counted.column.name
    lasting = f", since {title_of(span.names[onsets[0]])}" if onsets[0] < len(filled) - 1 else ""
    absent, missing = counted.absent[span.positions], span.n_read - filled
    if absent[newest] == span.n_read[newest]:
        counts, said = absent, f"{name} has vanished{lasting}."
    elif missing[newest] > largest[newest]:
        share = percent(missing[newest] / span.n_read[newest])
        counts, said = missing, f"{name} has no usable value in {share} of rows{lasting}."
    else:
        share = percent(largest[newest] / span.n_read[newest])
        value = quoted_cell(counted, commonest[newest])
        counts, said = largest, f"{name} is stuck at {value} in {share} of rows{lasting}."
    shares = _shares(counts, span.n_read)
    finding = _finding(counted, said, shares, slice(0, onsets[0]), onsets[0], span)
    return Lasting((*onsets, *accepted), is_alarm, finding)


def _dead_since(signs: _Signs, span: Span) -> tuple[int, ...]:
    """Return the period from which the signs have stopped, after one in which they fell off.

    Return nothing if chance or the column's habits explain the silence.
    """
    telling = np.flatnonzero(signs.possible)
    seen, possible = signs.seen[telling], signs.possible[telling]
    is_dead = seen <= _NEARLY_NONE * (seen / possible).max(initial=0) * possible
    sound = np.flatnonzero(~is_dead)
    if len(sound) < signs.fewest_sound or not is_dead[-1] or telling[sound[-1]] < span.shown.start:
        return ()
    # A column that has been sound for a while did not exist before that.
    past = slice(sound[0] if 2 * len(sound) >= span.pace.hold else 0, sound[-1] + 1)
    silence = slice(past.stop, None)
    rate = seen[past].sum() / (possible[past].sum() + 1)
    if 2 * possible[past] @ is_dead[past] > possible[past].sum():
        return ()
    # Where nearly every row gives a sign, a silent one is the more surprising.
    if -np.log1p(-rate) * possible[silence].sum() < _SURELY_SOME:
        return ()
    lapses = np.bincount(np.cumsum(~is_dead[past]), possible[past] * is_dead[past])
    has_outlasted = len(signs.seen) - telling[past.stop] > span.pace.hold
    if not has_outlasted and possible[silence].sum() <= _MARGIN * lapses.max():
        return ()

    expected = rate * possible[sound[-1]]
    fell_off = seen[sound[-1]] < expected - _FELL_OFF * np.sqrt(expected)
    return tuple(telling[past.stop - int(fell_off) : past.stop + 1].tolist())


def _growth(counted: ColumnCounts, span: Span) -> Lasting | None:
    """Find a share of missing values that keeps rising.

    It is a new change in each period. To accept one is to start from the level of that period.
    """
    with_rows = np.flatnonzero(span.n_read)
    shares = _shares(span.n_read - counted.by_period.filled[span.positions], span.n_read)
    if np.ptp(shares[with_rows]) < _LEAST_GROWTH:
        return None
    accepted = [
        period
        for period in np.flatnonzero(span.is_accepted).tolist()
        if _periods_of_growth(shares[with_rows[with_rows <= period]], _ACCEPTED_TREND)
    ]
    watched = with_rows[with_rows >= max(accepted, default=0)]
    n_periods = _periods_of_growth(shares[watched], _LEAST_TREND)
    newest = len(shares) - 1
    is_alarm = (np.arange(len(shares)) == newest) & (n_periods > 0)
    if not n_periods:
        return Lasting(tuple(accepted), is_alarm, None)

    base = watched[-n_periods:][: n_periods // _PARTS]
    said = (
        f"{counted.column.name} is missing in {percent(shares[watched[-1]])} of rows, a share "
        f"that has been growing from {percent(float(np.median(shares[base])))} "
        f"around {title_of(span.names[base[len(base) // 2]])}."
    )
    finding = _finding(counted, said, shares, slice(base[0], base[-1] + 1), newest, span)
    return Lasting((newest, *accepted), is_alarm, finding)


def _periods_of_growth(shares: Floats, least_trend: float) -> int:
    """Return over how many of the last periods a share has grown: all, half, a quarter, or none."""
    n_periods = len(shares)
    while n_periods >= _FEWEST_PERIODS:
        recent, part = shares[-n_periods:], n_periods // _PARTS
        before, after = np.median(recent[:part]), np.median(recent[-part:])
        # A column that has been mended is not reported until its median catches up.
        is_higher = after - before >= _LEAST_GROWTH and recent[-1] > before + (after - before) / 4
        if is_higher and _trend_beyond_a_step(recent) >= least_trend:
            return n_periods
        n_periods //= 2
    return 0


def _trend_beyond_a_step(values: Floats) -> float:
    """Return Mann and Kendall's statistic in standard errors, without the pairs across one cut.

    The statistic is the number of pairs that rise, less those that fall. The cut is put where it
    leaves least, so that no single step can pass for a trend.
    """
    signs = np.triu(np.sign(values - values[:, None]))
    before_cut = signs.sum(axis=0).cumsum()[:-1]
    after_cut = signs.sum(axis=1)[::-1].cumsum()[::-1][1:]
    sizes = np.arange(1, len(values))
    variances = sizes * (sizes - 1) * (2 * sizes + 5) / 18
    return float(((before_cut + after_cut) / np.sqrt(variances + variances[::-1])).min())


def _shares(counts: Integers, n_read: Integers) -> Floats:
    return counts / np.where(n_read > 0, n_read, np.nan)


def _finding(
    counted: ColumnCounts, said: str, shares: Floats, base: slice, onset: int, span: Span
) -> Departure:
    """Return a finding whose band is the range of the shares over ``base``."""
    value = float(shares[np.flatnonzero(span.n_read)[-1]])
    usual, low, high = np.nanquantile(shares[base], [0.5, 0, 1]).tolist()
    series, columns = shares[span.shown], (counted.column.source,)
    band = Band(*(np.full(len(series), edge) for edge in (usual, low, high)))
    text, safe_text = with_and_without_cells(said)
    since = span.names[onset]
    return Departure(text, columns, value, low, high, series, since, band, "Per cent", safe_text)
