"""``monitor`` at its defaults, on the series that it was developed on.

Every unaltered period with 60 before it is judged in calendar order. Faults are planted in random
columns of random periods that have at least 20 rows. A fault counts as named only if its column is
not named in that period without it, and a change in the rows only if the rows are not.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.faults import AT, DEVELOPMENT, Fault, Series, faults, load_periods
from benchmarks.tables import Row
from rocarc import Periods, monitor

WINDOW = 60
# What a finding about the rows themselves is said to name.
ROWS = ""
# 5% of fewer rows is no row.
FEWEST_ROWS = 20
# A lasting fault is followed up to its seventh period.
_LASTS = 7
# ``monitor`` reads no more than so many periods, with those that its forecasts need.
_READ = {"hour": 570, "day": 95, "week": 95, "month": 95}
_KEPT_SHARES = {"70% of rows lost": 0.3, "half of rows lost": 0.5}
# Each outcome is a measure's name, and whether it held.
Outcome = tuple[str, bool]


class Case(NamedTuple):
    """A fault, and where it is planted."""

    kind: str
    column: str
    fault: Fault
    position: int


class Timeline:
    """A series' periods, which can be judged with some of them replaced."""

    def __init__(self, series: Series) -> None:
        by_period = load_periods(series)
        self.series, self.periods, self.tables = series, [*by_period], [*by_period.values()]
        is_large = np.array([len(rows) >= FEWEST_ROWS for rows in self.tables])
        self.large = np.flatnonzero(is_large)
        self.targets = self.large[(self.large >= WINDOW) & (self.large <= len(is_large) - _LASTS)]

    def judged(self, end: int, changed: dict[int, pd.DataFrame], last: int = 1) -> Periods:
        """Judge the last periods up to this one, as cron would just after it ended."""
        start = max(0, end - last - _READ[self.series.every])
        table = pd.concat(changed.get(k, self.tables[k]) for k in range(start, end + 1))
        until = (self.periods[end] + 1).start_time
        with warnings.catch_warnings(action="ignore"):
            return monitor(table, period=AT, every=self.series.every, last=last, until=until)

    def named(
        self, end: int, changed: dict[int, pd.DataFrame], last: int = 1
    ) -> dict[int, set[str]]:
        """Return the columns that are named in each of the last periods up to this one."""
        starts = pd.DatetimeIndex([period.start_time for period in self.periods])
        return {
            starts.get_loc(pd.Timestamp(name)): {
                column for finding in period.findings for column in finding.columns or (ROWS,)
            }
            for name, period in self.judged(end, changed, last).items()
        }

    def cases(self, a_kind: int, rng: np.random.Generator) -> Iterator[Case]:
        """Yield up to so many faults of each kind, each in a random column and period."""
        typical = self.tables[self.targets[len(self.targets) // 2]]
        for kind in sorted({kind for kind, _, _ in faults(self.series, typical)}):
            for position in rng.choice(self.targets, a_kind).tolist():
                possible = [one for one in self.faults_at(position) if one.kind == kind]
                if possible:
                    yield possible[rng.integers(len(possible))]

    def faults_at(self, position: int) -> list[Case]:
        """Return every fault that can be planted in this period."""
        return [Case(*one, position) for one in faults(self.series, self.tables[position])]

    def planted(self, cases: Sequence[Case], rng: np.random.Generator) -> dict[int, pd.DataFrame]:
        """Return the periods that these faults change."""
        changed = {}
        for _, column, fault, position in cases:
            rows = self.tables[position]
            changed[position] = rows.assign(**{column: fault(rows[column], rng)})
        return changed


def measure() -> Iterator[Row]:
    """Yield a row for each series, and one for all."""
    return measure_on(DEVELOPMENT, a_kind=4)


def measure_on(all_series: Sequence[Series], a_kind: int) -> Iterator[Row]:
    """Yield a row for each of these series, with so many faults of each kind, and one for all."""
    records = []
    for seed, series in enumerate(all_series):
        outcomes = _outcomes(Timeline(series), a_kind, np.random.default_rng(seed))
        records += [(series.title, *outcome) for outcome in outcomes]
    found = pd.DataFrame(records, columns=["series", "measure", "held"])
    for title, of_series in found.groupby("series", sort=False):
        by_measure = of_series.groupby("measure", sort=False)["held"]
        yield {"series": title, **by_measure.agg(lambda held: f"{held.sum()} of {len(held)}")}
    pooled = found.groupby("measure", sort=False)["held"].mean()
    yield {"series": "pooled", **pooled.map("{:.1%}".format)}
    shares = found.groupby(["measure", "series"], sort=False)["held"].mean()
    errors = 100 * shares.groupby("measure", sort=False).sem()
    yield {"series": "standard error between series", **errors.map("{:.1f}".format)}


def _outcomes(timeline: Timeline, a_kind: int, rng: np.random.Generator) -> Iterator[Outcome]:
    n_periods = len(timeline.periods)
    unaltered = timeline.named(n_periods - 1, {}, last=n_periods - WINDOW + 1)
    for position in range(WINDOW, n_periods):
        if position in unaltered:
            begun = unaltered[position] - unaltered.get(position - 1, set())
            yield "begin an alarm", bool(begun)
            yield "are unusual", bool(unaltered[position])

    def is_named(column: str, end: int, changed: dict[int, pd.DataFrame]) -> bool:
        return column in timeline.named(end, changed)[end] - unaltered[end]

    for index, case in enumerate(timeline.cases(a_kind, rng)):
        for name, earlier in _earlier_incidents(timeline, case, rng).items():
            changed = timeline.planted([*earlier, case], rng)
            yield name, is_named(case.column, case.position, changed)
        # Following a fault takes longest, so every other one is followed.
        if index % 2 == 0:
            yield from _while_it_lasts(timeline, case, unaltered, rng)

    for position in rng.choice(timeline.targets, 3 * a_kind).tolist():
        rows = timeline.tables[position]
        yield "loaded twice", is_named(ROWS, position, {position: pd.concat([rows, rows])})
        for name, share in _KEPT_SHARES.items():
            kept = rows.sample(frac=share, random_state=rng)
            yield name, is_named(ROWS, position, {position: kept})


def _earlier_incidents(
    timeline: Timeline, case: Case, rng: np.random.Generator
) -> dict[str, list[Case]]:
    """Return what is planted in the window before a fault, for each way to measure it."""
    large = timeline.large
    window = large[(large >= case.position - WINDOW) & (large < case.position - 1)]
    incidents: dict[str, list[Case]] = {"faults named": []}
    if len(window) < 3:
        return incidents
    incidents["seen once before"] = [case._replace(position=int(rng.choice(window)))]
    others = []
    for position in rng.choice(window, 3, replace=False).tolist():
        possible = [one for one in timeline.faults_at(position) if one.column != case.column]
        if possible:
            others.append(possible[rng.integers(len(possible))])
    return incidents | {"after three others": others}


def _while_it_lasts(
    timeline: Timeline, case: Case, unaltered: dict[int, set[str]], rng: np.random.Generator
) -> Iterator[Outcome]:
    positions = range(case.position, case.position + _LASTS)
    filled = [position for position in positions if len(timeline.tables[position])]
    changed = timeline.planted([case._replace(position=position) for position in filled], rng)
    named = timeline.named(positions[-1], changed, last=_LASTS - 1)
    for position in np.intersect1d(positions[1:], timeline.large).tolist():
        yield "lasting, periods 2 to 7", case.column in named[position] - unaltered[position]
