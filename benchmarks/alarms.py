"""``monitor`` at 5%, after 39 past periods: planted faults that it names, and false alarms.

Each table gets 15 faults of each kind, in random columns of random periods, and 10 shuffles.
Every period with enough history is judged in calendar order, and 100 in random orders.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.faults import RELATED, TABLES, faults, load_periods
from benchmarks.tables import Row
from rocarc import monitor

PAST = 39
_A_KIND, _SHUFFLES, _ORDERS = 15, 10, 100


def measure() -> Iterator[Row]:
    """One row a table, and one for all."""
    records = []
    for key, name in enumerate(TABLES):
        periods, rng = load_periods(name), np.random.default_rng(key)
        for _, column, past, rows in planted(name, periods, _A_KIND, rng):
            records.append((name, "faults named", column in named([*past, rows])))
        for end in rng.integers(PAST, len(periods), _SHUFFLES):
            column, rows = RELATED[name][0], periods[end]
            rows = rows.assign(**{column: rng.permutation(rows[column])})
            records.append((name, "shuffles", column in named([*periods[end - PAST : end], rows])))
        for _ in range(_ORDERS):
            drawn = [periods[k] for k in rng.permutation(len(periods))[: PAST + 1]]
            records.append((name, "alarms, random order", judged(drawn).unusual))
        calendar = judged(periods, last=len(periods) - PAST).values()
        records += [(name, "alarms, calendar order", period.unusual) for period in calendar]
    found = pd.DataFrame(records, columns=["table", "what", "is"])
    for name, own in [*found.groupby("table", sort=False), (None, found)]:
        counts = own.groupby("what", sort=False)["is"].agg(lambda v: f"{v.sum()} of {len(v)}")
        yield {"table": f"`{name}`" if name else "pooled", **counts}


def planted(
    name: str, periods: list[pd.DataFrame], count: int, rng: np.random.Generator
) -> Iterator[tuple[str, str, list[pd.DataFrame], pd.DataFrame]]:
    """The kind, the column, the past periods and the faulty one."""
    for kind in sorted({kind for kind, _, _ in faults(name, periods[-1])}):
        for end in rng.integers(PAST, len(periods), count):
            rows = periods[end]
            if possible := [own for own in faults(name, rows) if own[0] == kind]:
                _, column, fault = possible[rng.integers(len(possible))]
                faulty = rows.assign(**{column: fault(rows[column], rng)})
                yield kind, column, periods[end - PAST : end], faulty


def judged(periods: list[pd.DataFrame], last: int = 1) -> Any:
    """With every column, those that count time included."""
    table = pd.concat(rows.assign(period=k) for k, rows in enumerate(periods))
    with warnings.catch_warnings(action="ignore"):
        return monitor(table, period="period", window=PAST, last=last)


def named(periods: list[pd.DataFrame]) -> set[str]:
    """The columns in the last period's findings."""
    return {column for own in judged(periods)[PAST].findings for column in own.columns}
