"""The verdict on one period, from a replay of the periods up to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.diagnostics import Diagnostic
from rocarc.monitoring import checks
from rocarc.monitoring.checks import SeriesGroup
from rocarc.monitoring.columns import ColumnCounts
from rocarc.monitoring.findings import departure, size_of
from rocarc.monitoring.lasting import Span, lasting_faults
from rocarc.monitoring.pairs import pair_groups
from rocarc.monitoring.replay import NO_ALARM, Replay
from rocarc.monitoring.result import Band, Departure, Period, Record, title_of
from rocarc.monitoring.rows import Repeats, find_outages, row_groups
from rocarc.monitoring.seasons import pace_of, seasons_of
from rocarc.monitoring.values import column_groups
from rocarc.phrases import listed
from rocarc.reading.api import History

# With fewer past periods, each weekday has not been seen twice with some to spare.
FEWEST_PERIODS = 19
# At most so many earlier periods are replayed.
_REPLAYED = 60
# The bands were tuned at this level. At another, they widen by this root of the levels' ratio.
_TUNED_ALPHA, _ROOT = 0.05, 4
# An outage or a lasting fault has no band to be measured against. It counts as this far beyond one.
_OUTAGE_RATIO = 100


@dataclass(frozen=True)
class Rule:
    """A history, and the settings under which its periods are judged."""

    history: History
    columns: list[ColumnCounts]
    repeats: Repeats
    window: int
    alpha: float
    is_accepted: Bools

    @property
    def least_ratio(self) -> float:
        """How far a series must go, as a multiple of its band, at this significance level."""
        return (_TUNED_ALPHA / self.alpha) ** (1 / _ROOT)


def last_with_rows(history: History, period: int) -> int:
    """Return the last period with rows before this one, or -1."""
    return int(np.flatnonzero(history.n_rows[:period]).max(initial=-1))


class Judgement:
    """One period, judged from itself and the periods before it alone."""

    def __init__(self, rule: Rule, period: int) -> None:
        self._rule, history = rule, rule.history
        pace = pace_of(history.step)
        # However long an outage lasts, it is judged against the time before it.
        past_end = period if history.n_rows[period] else last_with_rows(history, period) + 1
        span = slice(max(0, past_end - rule.window - pace.lead_in), period + 1)
        self._span, self._names = span, history.names[span]
        self._n_past = min(rule.window, past_end - span.start)
        self._shown = slice(past_end - span.start - self._n_past, None)

        n_rows, n_read = history.n_rows[span], history.n_read[span]
        starts = None if history.starts is None else history.starts[span]
        seasons = seasons_of(history.step, starts, len(n_rows))
        self._outages = find_outages(n_rows, seasons, rule.window)
        groups = [*row_groups(history, rule.repeats, span, self._outages)]
        for counted in rule.columns:
            groups += filter(_varies, column_groups(counted, span, n_read))
        first_rows = np.append(0, history.n_read.cumsum())[span.start : span.stop + 1]
        groups += pair_groups(rule.columns, first_rows)

        first_with_a_past = int(np.searchsorted((n_rows > 0).cumsum(), FEWEST_PERIODS)) + 1
        first_replayed = max(first_with_a_past, past_end - span.start - _REPLAYED)
        self._first = min(first_replayed, len(n_rows) - 1)
        self._is_accepted = rule.is_accepted[span]
        self._replay = Replay(
            groups,
            seasons,
            first=self._first,
            window=rule.window,
            hold=pace.hold,
            is_accepted=self._is_accepted,
            has_rows=n_rows > 0,
        )
        watched = Span(span, self._names, n_read, self._is_accepted, self._shown, pace)
        self._lasting = [
            one for counted in rule.columns for one in lasting_faults(counted, watched)
        ]

    def period(self) -> Period:
        """Return the verdict."""
        findings = self._findings
        by_column = self._ratios_by_column()
        is_unusual = np.column_stack([*by_column.values()]) >= self._rule.least_ratio
        is_unusual[: self._first] = False
        begins = (is_unusual[1:] & ~is_unusual[:-1]).any(axis=1)[self._first - 1 : -1]
        return Period(
            bool(findings),
            tuple(findings),
            int(self._rule.history.n_rows[self._span][-1]),
            tuple(self._names[self._shown]),
            {name: ratios[self._shown] for name, ratios in by_column.items()},
            Record(self._n_past, len(begins), int(begins.sum())),
        )

    def onsets(self) -> set[int]:
        """Return the periods of the history in which a replayed or a lasting alarm began."""
        lasting = [onset for _, fault in self._lasting for onset in fault.onsets]
        onsets = {*np.unique(self._onsets).tolist(), *lasting} - {NO_ALARM}
        return {self._span.start + onset for onset in onsets}

    def periods_to_accept(self) -> list[Any]:
        """Return the periods whose acceptance would leave no finding in the judged one.

        One change can hide another, so the period is judged again until it is quiet.
        """
        judgement, newest = self, self._span.stop - 1
        is_accepted = self._rule.is_accepted.copy()
        while findings := judgement._findings:
            for finding in findings:
                is_accepted[self._span.start + self._names.index(finding.since)] = True
            judgement = Judgement(replace(self._rule, is_accepted=is_accepted.copy()), newest)
        added = np.flatnonzero(is_accepted & ~self._rule.is_accepted)
        return [self._rule.history.names[position] for position in added]

    def expiry_notes(self) -> Iterator[Diagnostic]:
        """Tell of the changes that have lately come to count as usual, by lasting."""
        hold, step = pace_of(self._rule.history.step).hold, self._rule.history.step
        changed: dict[int, dict[str, None]] = {}
        still_faulty = {name for name, fault in self._lasting if fault.finding}
        for group, onset, period in self._replay.expired:
            columns = self._replay.groups[group].columns
            if len(self._names) - period <= hold and still_faulty.isdisjoint(columns):
                changed.setdefault(onset, {}).update(dict.fromkeys(columns))
        for onset, names in changed.items():
            changed_part = listed([*names]) or "the rows"
            cause = (
                f"The change in {changed_part} since {title_of(self._names[onset])} "
                f"lasted over {hold} {step}s, and now counts as usual."
            )
            yield Diagnostic("now-usual", cause, column=next(iter(names), None))

    @cached_property
    def _findings(self) -> list[Departure]:
        """The judged period's findings, the largest first."""
        findings = [self._finding(group) for group in self._one_a_column()]
        return sorted(self._with_lasting(findings), key=size_of, reverse=True)

    def _with_lasting(self, findings: list[Departure]) -> list[Departure]:
        """Add the lasting faults. Of two findings on one column, the older one is kept."""
        if not self._rule.history.n_rows[self._span][-1]:
            return findings
        for name, fault in self._lasting:
            rivals = [one for one in findings if one.columns == (name,)]
            are_newer = (self._names.index(one.since) > fault.onsets[0] for one in rivals)
            if fault.finding and all(are_newer):
                findings = [*(one for one in findings if name not in one.columns), fault.finding]
        return findings

    @cached_property
    def _unusual(self) -> list[int]:
        """The groups that raise an alarm in the judged period."""
        return np.flatnonzero(self._ratios[-1] >= self._rule.least_ratio).tolist()

    @cached_property
    def _onsets(self) -> Integers:
        """When each group's alarm began, for each period. An outage is one of the row count."""
        onsets = self._replay.onsets.copy()
        is_outage = self._outages.onsets != NO_ALARM
        onsets[is_outage, 0] = self._outages.onsets[is_outage]
        return onsets

    @cached_property
    def _ratios(self) -> Floats:
        """Each group's ratio in each period, less the alarms that were accepted."""
        ratios = self._replay.group_ratios()
        ratios[self._outages.onsets != NO_ALARM, 0] = _OUTAGE_RATIO
        itself = np.arange(len(ratios))[:, None]
        onsets = np.where(self._onsets == NO_ALARM, itself, self._onsets)
        return np.where(self._is_accepted[onsets], 0, ratios)

    def _ratios_by_column(self) -> dict[str, Floats]:
        """Return each column's largest ratio in each period. The rows themselves are called ""."""
        quiet = np.zeros(len(self._names))
        sources = [counted.column.source for counted in self._rule.columns]
        by_column: dict[str, Floats] = dict.fromkeys(["", *sources], quiet)
        for group, ratios in zip(self._replay.groups, self._ratios.T, strict=True):
            for name in group.columns or ("",):
                by_column[name] = np.maximum(by_column[name], ratios)
        for name, fault in self._lasting:
            by_column[name] = np.maximum(by_column[name], _OUTAGE_RATIO * fault.is_alarm)
        return by_column

    def _one_a_column(self) -> Iterator[int]:
        """Yield each column's plainest finding. A pair is named only if neither column has one."""
        groups, unusual, named = self._replay.groups, self._unusual, set[str]()
        plainest_first = sorted(
            unusual, key=lambda k: (groups[k].check.report_rank, -self._ratios[-1, k])
        )
        if any(groups[k].check is checks.DUPLICATES for k in unusual):
            plainest_first = [k for k in plainest_first if groups[k].check is not checks.DOUBLED]
        for group in plainest_first:
            columns = groups[group].columns
            if named.isdisjoint(columns):
                named.update(columns if len(columns) == 1 else ())
                yield group

    def _finding(self, index: int) -> Departure:
        replay, group = self._replay, self._replay.groups[index]
        series = slice(replay.starts[index], replay.starts[index] + group.values.shape[1])
        position = int(replay.ratios[-1, series].argmax())
        values = (group.values if group.shown is None else group.shown)[:, position]
        band = self._band(group, series.start + position, values)
        if group.check is checks.ROW_COUNT:
            values = self._rule.history.n_rows[self._span].astype(float)

        # One fault may show in several of a column's groups, and in some of them only later.
        alike = [
            k for k in self._unusual if k == index or _tell_of_one_fault(group, replay.groups[k])
        ]
        newest = len(self._names) - 1
        onset = min((k for k in self._onsets[-1, alike] if k != NO_ALARM), default=newest)
        since = self._names[onset]
        lasting = f", since {title_of(since)}" if onset < newest else ""
        band = Band(*(edge[self._shown] for edge in band))
        return departure(group, position, band, values[self._shown], since, lasting)

    def _band(self, group: SeriesGroup, series: int, values: Floats) -> Band:
        """Return the band that a series was judged against, in its own units."""
        replay, history, back = self._replay, self._rule.history, group.check.scale.back
        if group.check is checks.VANISHED:
            usual = np.full(len(values), np.mean(values[values > 0]))
            return Band(usual, 1 / history.n_read[self._span].clip(1), np.ones(len(values)))
        expected, widening = replay.expected[:, series], self._rule.least_ratio
        low = expected - widening * replay.below[:, series]
        high = expected + widening * replay.above[:, series]
        band: Any = np.array([back(expected), back(low), back(high)])
        if group.check is checks.ROW_COUNT:
            if history.lengths is not None:
                band *= history.lengths[self._span]
            is_outage = self._outages.onsets != NO_ALARM
            band[0, is_outage] = self._outages.expected[is_outage]
            band[1:, is_outage] = np.fmax(band[1:, is_outage], 1)
        return Band(*band)


def _varies(group: SeriesGroup) -> bool:
    """Say whether any series has two values. Skipping the others saves much time."""
    return bool((np.fmax.reduce(group.values) > np.fmin.reduce(group.values)).any())


def _tell_of_one_fault(first: SeriesGroup, second: SeriesGroup) -> bool:
    are_about_values = first.check.is_about_values and second.check.is_about_values
    return are_about_values and bool(first.columns) and first.columns == second.columns
