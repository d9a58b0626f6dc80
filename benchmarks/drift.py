"""``monitor`` beside NannyML and Evidently at their defaults, on the same periods.

Each table gets two faults of each kind, and eight sound periods in calendar order. The 39 periods
before are the peers' reference. No entrant sees the columns that only count time or rows.
"""

import logging
import os
import warnings
from collections import Counter
from collections.abc import Iterator
from time import process_time

import numpy as np
import pandas as pd

from benchmarks.alarms import PAST, named, planted
from benchmarks.faults import TABLES, load_periods
from benchmarks.tables import Row

# Both packages would report their use to their makers.
os.environ |= {"NML_DISABLE_USAGE_LOGGING": "1", "DO_NOT_TRACK": "1"}
_A_KIND, _SOUND = 2, 8


def measure() -> Iterator[Row]:
    """One row an entrant. A false alarm is any column named in a sound period."""
    records, failures = [], Counter[str]()
    for key, name in enumerate(TABLES):
        periods, rng = [*map(_for_the_peers, load_periods(name))], np.random.default_rng([key, 1])
        cases = [
            (column, [*past, rows])
            for _, column, past, rows in planted(name, periods, _A_KIND, rng)
        ]
        ends = np.linspace(PAST, len(periods) - 1, _SOUND).astype(int)
        for column, window in [*cases, *((None, periods[end - PAST : end + 1]) for end in ends)]:
            window = [rows.drop(columns=TABLES[name][3]) for rows in window]
            for entrant, columns_named in _ENTRANTS.items():
                started = process_time()
                try:
                    with warnings.catch_warnings(action="ignore"):
                        found = columns_named(window)
                except Exception:
                    # A peer may stop on a tiny period. That case is left out of its counts.
                    failures[entrant] += 1
                    continue
                is_named = column in found if column else bool(found)
                records.append(
                    (entrant, bool(column), is_named, len(found), process_time() - started)
                )
    runs = pd.DataFrame(records, columns=["entrant", "faulty", "named", "count", "s"])
    for entrant, own in runs.groupby("entrant", sort=False):
        faulty, sound = own[own["faulty"]], own[~own["faulty"]]
        yield {
            "entrant": entrant,
            "faults named": f"{faulty['named'].sum()} of {len(faulty)}",
            "false alarms": f"{sound['named'].sum()} of {len(sound)}",
            "columns in those": f"{sound['count'].sum() / max(1, sound['named'].sum()):.1f}",
            "errors": failures[entrant],
            "s": f"{own['s'].median():.2f}",
        }


def _for_the_peers(rows: pd.DataFrame) -> pd.DataFrame:
    """They would take times of day and free text for categories, and always raise an alarm."""
    if "time" in rows:
        rows = rows.assign(time=pd.to_timedelta(rows["time"]).dt.total_seconds())
    return rows.drop(columns="remarks", errors="ignore")


def _nannyml(window: list[pd.DataFrame]) -> set[str]:
    """Univariate drift, missing values and unseen values. A chunk is a period."""
    import nannyml

    logging.getLogger("nannyml").setLevel(logging.ERROR)
    days = pd.date_range("2000-01-01", periods=len(window))
    table = pd.concat(rows.assign(_day=day) for rows, day in zip(window, days, strict=True))
    past, new = (
        table[own].reset_index(drop=True)
        for own in (table["_day"] < days[-1], table["_day"] == days[-1])
    )
    columns, words = list(window[0]), list(table.select_dtypes("object"))
    calculators = [
        (nannyml.UnivariateDriftCalculator, columns),
        (nannyml.MissingValuesCalculator, columns),
        *[(nannyml.UnseenValuesCalculator, words)] * bool(words),
    ]
    found = set()
    for kind, names in calculators:
        fitted = kind(column_names=names, timestamp_column_name="_day", chunk_period="D").fit(past)
        last = fitted.calculate(new).filter(period="analysis").to_df().iloc[-1]
        found |= {key[0] for key, value in last.items() if key[-1] == "alert" and value}
    return found


def _evidently(window: list[pd.DataFrame]) -> set[str]:
    """Its drift preset, and its default test of each column's missing values."""
    from evidently import Report
    from evidently.metrics import MissingValueCount, ValueDrift

    past, new = pd.concat(window[:-1], ignore_index=True), window[-1].reset_index(drop=True)
    columns = [name for name in new if new[name].notna().any()]
    metrics = [kind(column=name) for name in columns for kind in (ValueDrift, MissingValueCount)]
    tests = Report(metrics, include_tests=True).run(new, past).dict()["tests"]
    return {test["metric_config"]["params"]["column"] for test in tests if test["status"] == "FAIL"}


_ENTRANTS = {"`monitor`": named, "NannyML": _nannyml, "Evidently": _evidently}
