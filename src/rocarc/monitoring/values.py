"""The series that describe one column: its missing values, its common values and its range."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.monitoring import checks
from rocarc.monitoring.checks import Check, SeriesGroup, share_group
from rocarc.monitoring.columns import ColumnCounts
from rocarc.monitoring.quoting import quoted_cell, quoted_limit
from rocarc.reading.api import DATES, NUMBERS

# More would mostly add rare values, whose shares say little.
COMMON_NUMBERS, _COMMON_LABELS = 12, 30
# Among many numbers, a value with a smaller share only follows its neighbours.
_SPIKE = 0.1
_QUANTILES = np.arange(1, 8) / 8
# A value or an extreme is still rare if this share of the periods has it, as when a fault lasts.
_FEW_PERIODS = 0.3
# A period that should hold fewer rows of a value lacks it by chance over once in twenty times.
_EXPECTED_ROWS = 3
# A median is watched if it is clearly positive in this share of the periods.
_MOSTLY = 0.7
# The next two were tuned on the development series. A column goes with its period, as the weather
# does, if a period's interquartile range of ranks is below this share of all periods' together.
_CONCENTRATED = 0.7
# A far-out value lies beyond the usual end by so many times the spread of the periods' own ends.
_SPREADS_BEYOND = 5
# A timestamp has leapt if it is ahead by so many times what a period usually adds.
_LEAP = 100
# Fewer rows of a period have no quartiles to speak of.
_FEWEST_FOR_QUARTILES = 8
# This is the median of the square of a standard normal variable.
_MEDIAN_SQUARE = 0.455


def column_groups(counted: ColumnCounts, span: slice, sizes: Integers) -> Iterator[SeriesGroup]:
    """Yield a column's series over these periods, of which ``sizes`` has the rows."""
    values = _Values(counted, span, sizes)
    column = counted.column
    if not column.measure_of:
        absent, unparsed = counted.absent[span], counted.unparsed[span]
        present = sizes - absent
        missing = present - unparsed - values.filled
        # A column is in a file or it is not, so chance plays no part.
        in_file = values.group(checks.ABSENT, absent, lambda _: "is not in the file", sizes)
        yield replace(in_file, errors=np.full(len(sizes), 0.01))
        kind = column.kind.removesuffix("s")
        yield values.group(checks.UNPARSED, unparsed, lambda _: f"is not a {kind}", present)
        yield values.group(checks.MISSING, missing, lambda _: "is missing", present)
    if not values.filled.any():
        return

    is_quantity = column.labels is None and not counted.is_identifier
    is_amount = (
        is_quantity and column.kind == NUMBERS and not (column.measure_of or column.is_dimension)
    )
    if is_amount and not (counted.counts_time and counted.is_whole):
        yield from values.median()
    if not counted.counts_time:
        yield from values.frequencies(is_quantity)
        if is_quantity:
            yield from values.ranges()
    elif column.kind == DATES and column.labels is None:
        yield from values.timestamps()


def quantile_cuts(pooled: Floats | Integers) -> Integers:
    """Return the positions of the values that cut rows with these counts into eighths."""
    return np.unique(np.searchsorted(pooled.cumsum(), _QUANTILES * pooled.sum()))


def _spread(ends: Floats) -> float:
    """Return how much the periods' least or greatest values vary, if a few of them are faulty."""
    return float(np.ptp(np.quantile(ends, [_FEW_PERIODS, 1 - _FEW_PERIODS], method="nearest")))


def _design_effect(shares: SeriesGroup) -> float:
    """Return how much more these shares vary between periods than those of independent rows.

    Rows come in clusters, as a party's bookings do, so a value can be absent by chance.
    """
    has_rows = ~np.isnan(shares.values[:, 0])
    steps = np.diff(checks.SHARE.forward(shares.values[has_rows]), axis=0)
    variances = shares.errors[has_rows] ** 2
    squares = steps**2 / (variances[1:] + variances[:-1])[:, None]
    return max(1.0, float(np.median(squares)) / _MEDIAN_SQUARE) if squares.size else 1.0


class _Values:
    """A column's counts over some periods, with an entry for each value that a period has."""

    def __init__(self, counted: ColumnCounts, span: slice, sizes: Integers) -> None:
        self._counted, self._sizes = counted, sizes
        edges = counted.counts.indptr[span.start : span.stop + 1]
        entries = slice(edges[0], edges[-1])
        self._edges = edges - edges[0]
        self._codes = counted.counts.indices[entries].astype(np.intp)
        self._counts = counted.counts.data[entries].astype(float)
        self._periods = np.repeat(np.arange(len(sizes)), np.diff(edges))
        self._running = np.append(0, self._counts.cumsum())
        self.filled = np.diff(self._running[self._edges]).astype(int)
        self._pooled = np.bincount(self._codes, self._counts, len(counted.values))

    def group(
        self, check: Check, counts: Any, said: Callable[[int], str], totals: Any = None
    ) -> SeriesGroup:
        """Return these counts as shares of some totals, or else of the rows that have a value."""
        column = self._counted.column
        return share_group(
            check,
            (column.source,),
            counts,
            self.filled if totals is None else totals,
            lambda position: f"{column.name} {said(position)}",
            is_of_filled_rows=totals is None and self.filled[-1] < self._sizes[-1],
        )

    def frequencies(self, is_quantity: bool) -> Iterator[SeriesGroup]:
        """Yield the shares of common values, of the commonest other one, and of rare ones."""
        pooled, most = self._pooled, COMMON_NUMBERS if is_quantity else _COMMON_LABELS
        used = np.flatnonzero(pooled)
        if is_quantity and len(used) > most:
            used = used[pooled[used] >= _SPIKE * pooled.sum()]
        common = used[np.argsort(-pooled[used], kind="stable")[:most]]
        bins = np.full(len(pooled), len(common))
        bins[common] = np.arange(len(common))

        if len(common) and not (is_quantity and self._goes_with_period):
            counts = self._binned(bins, len(common) + 1)[:, :-1]
            mix = self.group(checks.MIX, counts, lambda k: f"is {self._cell(common[k])}")
            yield mix
            # However much its share varies, a value that is nearly always there is missed.
            usual = pooled[common] / pooled.sum()
            is_gone = (counts == 0) & (self.filled[:, None] * usual >= _EXPECTED_ROWS)
            lost = self.group(checks.VANISHED, is_gone * usual * self.filled[:, None], str)
            errors = lost.errors * np.sqrt(_design_effect(mix))
            yield replace(lost, errors=errors, subject=mix.subject, shown=mix.values)

        # Values with shares of their own are left out, lest many zeros hide a stuck value.
        yield self._stuck(bins == len(common))

        if is_quantity and self._goes_with_period:
            return
        n_periods = np.bincount(self._codes, minlength=len(pooled))
        is_rare = n_periods <= _FEW_PERIODS * len(self._starts)
        # New numbers and new IDs turn up all the time. A new label is news.
        are_labels = self._counted.column.labels is not None
        yield self.group(
            checks.NEW_LABELS if are_labels else checks.NEW_NUMBERS,
            self._binned(is_rare.astype(np.intp), 2)[:, 1],
            lambda _: f"has a value that is seldom seen, such as {self._commonest(is_rare)},",
        )

    def timestamps(self) -> Iterator[SeriesGroup]:
        """Yield the share of one timestamp, and of those that have not moved on or have leapt."""
        yield self._stuck(np.ones(len(self._pooled), bool))
        times, with_values = self._counted.values, np.flatnonzero(self.filled)
        if len(with_values) < 2:
            return
        middles = self._running[self._starts] + self.filled[with_values] / 2
        medians = times[self._codes[np.searchsorted(self._running, middles) - 1]]
        n_elapsed = np.diff(with_values)
        usual_step = np.abs(np.diff(medians) / n_elapsed)
        usual_step = np.median(usual_step[usual_step > 0]) if usual_step.any() else np.inf

        # The first period with values has no limits, and so no shares.
        earliest, latest = np.full((2, len(self.filled)), np.nan)
        earliest[with_values[1:]] = medians[:-1]
        latest[with_values[1:]] = medians[:-1] + _LEAP * usual_step * n_elapsed
        are_off = (
            times[self._codes] <= earliest[self._periods],
            times[self._codes] > latest[self._periods],
        )
        counts = np.column_stack(
            [np.bincount(self._periods, self._counts * off, len(self.filled)) for off in are_off]
        )
        counts[with_values[0]] = np.nan
        said = ("is no later than its last median", "is far ahead of its last median")
        yield self.group(checks.OUT_OF_STEP, counts, said.__getitem__)

    def ranges(self) -> Iterator[SeriesGroup]:
        """Yield the shares up to each quantile, beyond the usual ends, and far beyond them."""
        values, quantiles = self._counted.values, quantile_cuts(self._pooled)
        lowest = self._codes[self._starts]
        highest = self._codes[self._edges[1:][self.filled > 0] - 1]
        low = int(np.quantile(lowest, _FEW_PERIODS, method="higher"))
        high = int(np.quantile(highest, 1 - _FEW_PERIODS, method="lower"))
        middle = values[np.searchsorted(self._pooled.cumsum(), self._pooled.sum() / 2)]
        ends = values[[low, high]]
        with np.errstate(over="ignore", invalid="ignore"):
            # A skewed column has a sharp end, and a little beyond that is far.
            reach = np.fmin(np.abs(ends - middle), np.abs(ends[1] / 2 - ends[0] / 2))
            spreads = [_spread(values[lowest]), _spread(values[highest])]
            reach = np.fmax(reach, _SPREADS_BEYOND * np.array(spreads))
            far_low = np.searchsorted(values, ends[0] - reach[0], "left")
            far_high = np.searchsorted(values, ends[1] + reach[1], "right")

        # Each period's rows that come before each of these positions among the values.
        positions = np.array([far_low, low, high + 1, far_high, *(quantiles + 1)])
        keys = self._periods * (len(values) + 1) + self._codes
        wanted = np.arange(len(self.filled))[:, None] * (len(values) + 1) + positions
        before = (
            self._running[np.searchsorted(keys, wanted)] - self._running[self._edges[:-1], None]
        )
        after = self.filled[:, None] - before

        def within(k: int) -> str:
            return f"is at most {self._shown(quantiles[k])}"

        def beyond(k: int) -> str:
            return f"is above {self._shown(high)}" if k else f"is below {self._shown(low)}"

        if not self._goes_with_period:
            yield self.group(checks.MIX, before[:, 4:], within)
            yield self.group(checks.MIX, np.column_stack([before[:, 1], after[:, 2]]), beyond)
        yield self.group(checks.FAR_OUT, before[:, 0], lambda _: f"is far below {self._shown(low)}")
        yield self.group(checks.FAR_OUT, after[:, 3], lambda _: f"is far above {self._shown(high)}")

    def median(self) -> Iterator[SeriesGroup]:
        """Yield each period's median, which shows a change of unit for what it is.

        Where many values are zero, it is the median of the others.
        """
        values, column = self._counted.values, self._counted.column
        has_many_zeros = self._pooled[values == 0].sum() > _SPIKE * self._pooled.sum()
        counts = self._counts * (values[self._codes] != 0) if has_many_zeros else self._counts
        running = np.append(0, counts.cumsum())
        sizes = np.diff(running[self._edges])

        # These quantiles lie two standard errors below and above the median.
        reach = np.minimum(1 / np.sqrt(sizes.clip(1)), 0.49)
        ranks = running[self._edges[:-1]] + sizes * (0.5 + np.outer([-1, 0, 1], reach))
        codes = self._codes[(np.searchsorted(running, ranks) - 1).clip(0)]
        used = np.flatnonzero(self._pooled)
        next_codes = used[np.searchsorted(used, codes[1], "right").clip(0, len(used) - 1)]
        earlier_codes = used[(np.searchsorted(used, codes[1]) - 1).clip(0)]
        around = values[np.vstack([codes, earlier_codes, next_codes])]
        is_clear = (sizes > 0) & (around[0] > 0) & np.isfinite(around[2])
        if is_clear.sum() < _MOSTLY * len(self._starts):
            return

        logarithms = np.log(np.where((around > 0) & np.isfinite(around), around, np.nan))
        lower, median, upper, earlier, following = logarithms
        # A median of few distinct values jumps to its neighbour by chance.
        step = np.fmax(following - median, median - earlier)
        usual_step = np.median(np.nan_to_num(step[is_clear]))
        errors = np.nan_to_num(np.fmax(upper - lower, usual_step) / 4).clip(1e-3)
        # A handful of rows cannot show their own error, so the usual one is scaled to their number.
        roots = np.sqrt(sizes.clip(1))
        scaled_errors = np.median((errors * roots)[is_clear]) / roots
        errors = np.where(sizes < _FEWEST_FOR_QUARTILES, np.fmax(errors, scaled_errors), errors)
        medians = np.where(is_clear, around[1], np.nan)[:, None]
        statistic = "The median nonzero" if has_many_zeros else "The median"
        subject = f"{statistic} {column.name}"
        yield SeriesGroup(checks.MEDIAN, (column.source,), medians, errors, lambda _: subject)

    def _stuck(self, is_eligible: Bools) -> SeriesGroup:
        """Return the share of each period's commonest value among some."""
        largest = np.zeros(len(self.filled))
        eligible_counts = self._counts * is_eligible[self._codes]
        largest[self.filled > 0] = np.maximum.reduceat(eligible_counts, self._starts)
        return self.group(
            checks.STUCK,
            largest,
            lambda _: f"repeats one value, now {self._commonest(is_eligible)},",
        )

    @cached_property
    def _goes_with_period(self) -> bool:
        """Whether a period's values lie close together. Any share of them can then jump to 100%."""
        pooled_running = self._pooled.cumsum()
        ranks = pooled_running - self._pooled / 2
        quartiles = np.array([0.25, 0.75])
        pooled_range = np.ptp(
            ranks[np.searchsorted(pooled_running, quartiles * pooled_running[-1])]
        )
        has_several = self.filled >= _FEWEST_FOR_QUARTILES
        if not has_several.any():
            return False
        rows = self._running[self._edges[:-1], None] + self.filled[:, None] * quartiles
        codes = self._codes[np.searchsorted(self._running, rows[has_several]) - 1]
        return bool(np.median(np.ptp(ranks[codes], axis=1)) < _CONCENTRATED * pooled_range)

    @property
    def _starts(self) -> Integers:
        """The first entry of each period that has any."""
        return self._edges[:-1][self.filled > 0]

    def _binned(self, bins: Integers, n_bins: int) -> Floats:
        """Count each period's rows in each bin, given the bin of each value."""
        cells = self._periods * n_bins + bins[self._codes]
        return np.bincount(cells, self._counts, len(self.filled) * n_bins).reshape(-1, n_bins)

    def _commonest(self, is_eligible: Bools) -> str:
        """Show the newest period's commonest value among some."""
        newest = slice(self._edges[-2], None)
        codes = self._codes[newest]
        return self._cell(codes[(self._counts[newest] * is_eligible[codes]).argmax()])

    def _cell(self, code: Any) -> str:
        return quoted_cell(self._counted, code)

    def _shown(self, code: Any) -> str:
        return quoted_limit(self._counted, code)
