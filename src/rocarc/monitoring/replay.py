"""The rule, run over the past period by period, so that nothing has to be stored.

A group of series raises an alarm when one of them leaves its band. The band then stands still,
and the faulty periods play no part in later forecasts and bands.
"""

from collections.abc import Sequence

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.monitoring.checks import SHARE, SeriesGroup
from rocarc.monitoring.forecasts import (
    Fit,
    fitted,
    forecasts_of,
    median_of_three,
    quantiles,
    worst_ordinary,
)
from rocarc.monitoring.seasons import alike_periods

NO_ALARM = -1
# While an alarm lasts, its side of the band is this much narrower, so that it does not flicker.
# It was tuned on the development series.
_WHILE_IT_LASTS = 0.6
# A series needs so many past misses, or half as many as there are periods if that is fewer.
_FEWEST_MISSES = 8
# Before the periods whose alarms could still last, bands are fitted only this often, for speed.
_REFIT_EVERY = 7
# An alarm that lasts so many periods is no habit of the calendar, as a weekend's could be.
_NO_HABIT = 3
# A new normal may vary more than the old. Its band is at least this share of the change wide.
_SLACK = 1 / 3
# With a change in a column, its other series move too. Smaller moves, in errors, are chance.
_MOVED_TOO = 2


class Replay:
    """The bands, the misses and the alarms of some groups, in each period from ``first`` on.

    Attributes
    ----------
    expected, above, below : array of shape (periods, series)
        The forecast, and how far the band reaches from it, on the series' scale.
    ratios : array of shape (periods, series)
        Each miss as a multiple of the band's reach. From 1 on, it is an alarm.
    onsets : array of shape (periods, groups)
        The period in which a group's alarm began, or ``NO_ALARM``.
    expired : list
        For each change that came to count as usual: its group, its onset, and that period.
    """

    def __init__(
        self,
        groups: Sequence[SeriesGroup],
        seasons: list[Integers],
        *,
        first: int,
        window: int,
        hold: int,
        is_accepted: Bools,
        has_rows: Bools,
    ) -> None:
        self.groups, self._window, self._hold = groups, window, hold
        self._is_accepted = is_accepted
        widths = [group.values.shape[1] for group in groups]
        self.starts = np.append(0, np.cumsum(widths))[:-1]
        self._group_of = np.repeat(np.arange(len(groups)), widths)
        self._set_limits()
        self._set_series(seasons, first)

        n_periods, n_series = len(has_rows), len(self._group_of)
        self.expected, self.above, self.below = np.full((3, n_periods, n_series), np.nan)
        self.ratios = np.zeros((n_periods, n_series))
        self.onsets = np.full((n_periods, len(groups)), NO_ALARM)
        self.expired: list[tuple[int, int, int]] = []
        # Of the alarms that last: when each began, and on which side each of its series left.
        self._open = np.full(len(groups), NO_ALARM)
        self._sides = np.zeros(n_series)
        self._slack = np.zeros(n_series)
        self._fit = Fit(np.zeros(n_series, int), np.zeros(n_series), np.full(n_series, np.nan))
        self._bars = self._floors.copy()

        self._medians = quantiles(self._cleaned[max(0, first - window) : first], 0.5)
        self._forecast(slice(0, first))
        self._refit(first)
        self._measure(slice(0, first))
        for period in range(first, n_periods):
            age = n_periods - 1 - period
            if has_rows[period] and period > first and (age <= hold or age % _REFIT_EVERY == 0):
                self._refit(period)
            self._forecast(slice(period, period + 1))
            self._measure(slice(period, period + 1))
            if has_rows[period]:
                self._judge(period)
            else:
                self.ratios[period] = 0

    def group_ratios(self) -> Floats:
        """Return each group's largest ratio in each period."""
        return np.maximum.reduceat(self.ratios, self.starts, axis=1)

    def _set_limits(self) -> None:
        checks = [group.check for group in self.groups]
        self._floors = np.array([check.least_errors for check in checks], float)
        self._margins = np.array([check.margin for check in checks], float)
        self._least_rises = np.array([check.least_rise for check in checks])[self._group_of]
        self._least_falls = np.array([check.least_fall for check in checks])[self._group_of]
        self._is_share = np.array([check.scale is SHARE for check in checks])[self._group_of]

    def _set_series(self, seasons: list[Integers], first: int) -> None:
        """Stack the groups. A last row of NaN stands for any period that does not exist."""
        scaled = np.hstack([group.check.scale.forward(group.values) for group in self.groups])
        self._observed = np.vstack([scaled, np.full(scaled.shape[1], np.nan)])
        # The same, with what was expected in place of each faulty value.
        self._cleaned = self._observed.copy()
        self._errors = np.column_stack([group.errors for group in self.groups])[:, self._group_of]
        # For each faulty value, how many periods its alarm had lasted by then.
        self._durations = np.zeros(self._observed.shape, int)
        cycles = [np.zeros(len(scaled), int), *seasons]
        self._alike = [alike_periods(phases, first) for phases in cycles]
        self._forecasts = np.full((2 * len(cycles), *self._observed.shape), np.nan)

    def _forecast(self, periods: slice) -> None:
        forecasts_of(self._cleaned, self._forecasts, self._medians, self._alike, periods)

    def _refit(self, period: int) -> None:
        """Fit the bands to the window before this period, except where an alarm lasts."""
        past = slice(max(0, period - self._window), period)
        self._medians = np.where(
            self._sides != 0, self._medians, quantiles(self._cleaned[past], 0.5)
        )
        sound = np.where(self._durations[past] > 0, np.nan, self._observed[past])
        misses = sound - self._forecasts[:, past]
        fit = fitted(misses, self._errors[past])

        chosen = misses[fit.models, :, np.arange(len(fit.models))].T - fit.biases
        standardised = chosen / np.sqrt(fit.variances + self._errors[past] ** 2)
        falls = np.where(np.isinf(self._least_falls), 0, -standardised)
        sizes = np.fmax(np.maximum(standardised, falls), 0)
        worst_by_group = np.maximum.reduceat(sizes, self.starts, axis=1)
        worst = worst_ordinary(worst_by_group, self._floors, self._margins)

        n_misses = np.count_nonzero(chosen == chosen, axis=0)[self.starts]
        has_enough = n_misses >= max(1, min(_FEWEST_MISSES, len(chosen) // 2))
        is_renewed = has_enough & (self._open == NO_ALARM)
        self._bars[is_renewed] = np.maximum(self._floors, self._margins * worst)[is_renewed]
        for kept, renewed in zip(self._fit, fit, strict=True):
            np.copyto(kept, renewed, where=is_renewed[self._group_of])

    def _measure(self, periods: slice) -> None:
        """Set the bands of these periods, and each miss as a multiple of its band."""
        models, series = self._fit.models, np.arange(len(self._group_of))
        expected = self._forecasts[models, periods, series].T + self._fit.biases
        errors = np.sqrt(self._fit.variances + self._errors[periods] ** 2)
        reach = np.maximum(self._bars[self._group_of] * errors, self._slack)
        rise, fall = self._least_moves(expected)
        above = np.maximum(reach * np.where(self._sides > 0, _WHILE_IT_LASTS, 1), rise)
        below = np.maximum(reach * np.where(self._sides < 0, _WHILE_IT_LASTS, 1), fall)
        self.expected[periods], self.above[periods], self.below[periods] = expected, above, below
        self.ratios[periods] = _ratios(self._observed[periods] - expected, above, below)

    def _least_moves(self, expected: Floats) -> tuple[Floats, Floats]:
        """Return the least rise and the least fall that count, on each series' scale."""
        shares = SHARE.back(expected)
        highest, lowest = shares + self._least_rises, shares - self._least_falls
        rise = np.where(highest < 1, SHARE.forward(highest) - expected, np.inf)
        fall = np.where(lowest > 0, expected - SHARE.forward(lowest), np.inf)
        return (
            np.where(self._is_share, rise, self._least_rises),
            np.where(self._is_share, fall, self._least_falls),
        )

    def _judge(self, period: int) -> None:
        """Begin, continue and end the alarms of one period."""
        ratios = self.ratios[period]
        if (self._open == NO_ALARM).all() and ratios.max() < 1:
            return
        has_lasted = period - self._open >= self._hold
        is_usual_now = self._goes_on(period) & (has_lasted | self._is_accepted[self._open])
        if is_usual_now.any():
            for onset in np.unique(self._open[is_usual_now]):
                self._make_usual(is_usual_now & (self._open == onset), int(onset), period)
            self._forecast(slice(period, period + 1))
            self._measure(slice(period, period + 1))
        self._excuse_habits(period)

        misses = self._observed[period] - self.expected[period]
        is_out = ratios >= 1
        is_alarm = np.logical_or.reduceat(is_out, self.starts)
        # A group without a value, such as a column that is wholly missing, stays as it was.
        stays = self._goes_on(period) | np.isnan(misses[self.starts])
        self._open = np.where(stays, self._open, np.where(is_alarm, period, NO_ALARM))
        sides = np.where(is_out, np.sign(misses), 0)
        self._sides = np.where(stays[self._group_of], self._sides, sides)
        self.onsets[period] = np.where(is_alarm, self._open, NO_ALARM)

        is_faulty = is_alarm[self._group_of]
        self._cleaned[period, is_faulty] = self.expected[period, is_faulty]
        self._durations[period, is_faulty] = 1 + period - self._open[self._group_of][is_faulty]

    def _goes_on(self, period: int) -> Bools:
        """Say of each group whether a series that began its alarm is still out on that side."""
        misses = self._observed[period] - self.expected[period]
        is_still_out = (self.ratios[period] >= 1) & (misses * self._sides > 0)
        return np.logical_or.reduceat(is_still_out, self.starts)

    def _excuse_habits(self, period: int) -> None:
        """Excuse a miss that two of the last three like periods had, as a nightly job's."""
        models, series = self._fit.models, np.arange(len(self._group_of))
        misses = self._observed[period] - self.expected[period]
        for alike in self._alike[1:]:
            earlier = alike[period][:, None]
            habits = self._observed[earlier, series] - self._forecasts[models, earlier, series]
            is_telling = ~np.isnan(habits) & (self._durations[earlier, series] < _NO_HABIT)
            habit = median_of_three(np.where(is_telling, habits - self._fit.biases, 0))
            excused = _ratios(misses - habit, self.above[period], self.below[period])
            is_excusable = (self.ratios[period] >= 1) & (self._sides == 0) & (excused < 1)
            self.ratios[period, is_excusable] = excused[is_excusable]

    def _make_usual(self, is_changed: Bools, onset: int, period: int) -> None:
        """Move the past of these groups to their new level, with that of their columns' others."""
        changed = np.flatnonzero(is_changed).tolist()
        if not self._is_accepted[onset]:
            self.expired += [(group, onset, period) for group in changed]
        columns = {name for group in changed for name in self.groups[group].columns}
        is_related = np.array([not columns.isdisjoint(group.columns) for group in self.groups])
        is_related &= (self._open == NO_ALARM) | (self._open == onset)
        is_moved = (is_changed | is_related)[self._group_of]

        during = slice(onset, period)
        shifts = quantiles(self._observed[during] - self.expected[during], 0.5)
        errors = np.sqrt(self._fit.variances + self._errors[onset] ** 2)
        is_clear = (np.abs(shifts) > _MOVED_TOO * errors) | (self._sides != 0)
        shifts = np.where(is_moved & is_clear & ~np.isnan(shifts), shifts, 0)
        self._observed[:onset] += shifts
        self._cleaned[:onset] += shifts
        self._cleaned[during, is_moved] = self._observed[during, is_moved]
        self._forecasts[:, :period] += shifts
        self._medians = self._medians + shifts
        self._slack = np.maximum(self._slack, _SLACK * np.abs(shifts))
        self._open[is_changed | is_related] = NO_ALARM
        self._sides[is_moved] = 0


def _ratios(misses: Floats, above: Floats, below: Floats) -> Floats:
    """Return each miss as a multiple of the band's reach on its side, and 0 where there is none."""
    return np.fmax(np.fmax(misses / above, -misses / below), 0)
