"""Faults that never come to count as usual: a dead column, and a growing share of missing values.

The replay follows trends and lets a change expire, so these two are judged beside it. The constants
were set on the development series of ``benchmarks/faults.py``.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.monitoring import checks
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
# A share grows if it rises by so many standard errors twice running, and by so much in all.
_LEAST_ERRORS, _LEAST_GROWTH = 3, 0.05
# Neither of the two rises may be a smaller part of the whole, since one alone is a step.
_LEAST_PART = 0.15
# The median of a normal sample has this much more error than its mean.
_ERROR_OF_A_MEDIAN = 1.25
# The median size of the difference of two standard normal variables.
_MEDIAN_DIFFERENCE = 0.954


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
    onsets = min(found)
    is_accepted = span.is_accepted[[*onsets]].any()
    is_alarm = (np.arange(len(filled)) >= onsets[0]) & ~is_accepted
    if is_accepted:
        return Lasting(onsets, is_alarm, None)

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
    return Lasting(onsets, is_alarm, finding)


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
    fell_off = seen[sound[-1]] < expected - _LEAST_ERRORS * np.sqrt(expected)
    return tuple(telling[past.stop - int(fell_off) : past.stop + 1].tolist())


def _growth(counted: ColumnCounts, span: Span) -> Lasting | None:
    """Find a share of missing values that rose from each of three stretches to the next.

    It is a new change in each period. To accept one is to start from the level of that period.
    """
    with_rows = np.flatnonzero(span.n_read)
    shares = _shares(span.n_read - counted.by_period.filled[span.positions], span.n_read)
    if np.ptp(shares[with_rows]) < _LEAST_GROWTH:
        return None
    # For each period, the last one of the stretch from which the share has grown, or else -1.
    bases, accepted = np.full(len(shares), -1), []
    for length in span.pace.stretches:
        grown = with_rows[_has_grown(shares[with_rows], span.n_read[with_rows], length)]
        ranks = np.searchsorted(with_rows, grown)
        for period, first in zip(grown, with_rows[ranks - 3 * length + 1], strict=True):
            bases[period] = max(bases[period], first)
    for period in np.flatnonzero(span.is_accepted):
        if bases[period] >= 0:
            accepted.append(int(period))
            bases[period:][bases[period:] < period] = -1

    is_alarm, newest = bases >= 0, len(shares) - 1
    if not is_alarm[newest]:
        return Lasting(tuple(accepted), is_alarm, None) if accepted or is_alarm.any() else None
    start = bases[newest]
    base = slice(start, start + (newest - start + 1) // 3)
    said = (
        f"{counted.column.name} is missing in {percent(shares[newest])} of rows, a share that has "
        f"been growing from {percent(float(np.nanmedian(shares[base])))} "
        f"around {title_of(span.names[start])}."
    )
    return Lasting(
        (newest, *accepted), is_alarm, _finding(counted, said, shares, base, newest, span)
    )


def _has_grown(shares: Floats, n_rows: Integers, length: int) -> Bools:
    """Say of each period whether it ends three stretches of this length, each above the last."""
    has_grown = np.zeros(len(shares), bool)
    if len(shares) < 3 * length:
        return has_grown
    angles = sliding_window_view(checks.SHARE.forward(shares), 3 * length)
    stretches = np.sort(angles.reshape(-1, 3, length))
    first, middle, last = stretches[:, :, length // 2].T
    # A step that falls in the very middle, even within a period, must not pass for two rises.
    below_middle, above_middle = stretches[:, 1, [length // 2 - 1, length // 2 + 1]].T
    scatter = np.median(np.abs(np.diff(angles)), axis=1) / _MEDIAN_DIFFERENCE
    sampling = 1 / np.sqrt(4 * np.median(sliding_window_view(n_rows, 3 * length), axis=1))
    error_of_a_rise = _ERROR_OF_A_MEDIAN * np.maximum(scatter, sampling) * np.sqrt(2 / length)

    least_rise = np.maximum(_LEAST_ERRORS * error_of_a_rise, _LEAST_PART * (last - first))
    has_grown[3 * length - 1 :] = (
        (np.minimum(below_middle - first, last - above_middle) > least_rise)
        & (checks.SHARE.back(last) - checks.SHARE.back(first) >= _LEAST_GROWTH)
        # A column that has been mended is not reported until its medians catch up.
        & (angles[:, -1] > (first + middle) / 2)
    )
    return has_grown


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
