"""``monitor`` beside NannyML, Evidently and three standard deviations, on the same periods.

Each development series gets one fault of each kind, in a random period. The 60 periods before
are the others' reference. No entrant sees the columns that only count time or rows. A fault counts
as named only if its column is not named in that period without it.
"""

import logging
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from time import process_time

import numpy as np
import pandas as pd

from benchmarks.alarms import ROWS, WINDOW, Timeline
from benchmarks.faults import AT, DEVELOPMENT
from benchmarks.tables import Row

# Both packages would report their use to their makers.
os.environ |= {"NML_DISABLE_USAGE_LOGGING": "1", "DO_NOT_TRACK": "1"}
# For each way to read an entrant: the columns that it names, and whether it raises an alarm.
Verdicts = dict[str, tuple[set[str], bool]]
Changed = dict[int, pd.DataFrame]


def measure() -> Iterator[Row]:
    """Yield a row for each entrant. The sound periods are those that then get the faults."""
    records, failures = [], Counter[str]()
    for seed, series in enumerate(DEVELOPMENT):
        timeline, rng = Timeline(series), np.random.default_rng([seed, 1])
        for case in timeline.cases(1, rng):
            changed = timeline.planted([case], rng)
            for package, judge in _ENTRANTS.items():
                started = process_time()
                try:
                    with warnings.catch_warnings(action="ignore"):
                        sound, faulty = (
                            judge(timeline, case.position, one) for one in ({}, changed)
                        )
                except Exception:
                    # A peer may stop on a tiny period. That case is left out of its counts.
                    failures[package] += 1
                    continue
                seconds = (process_time() - started) / 2
                for entrant, (columns, is_alarm) in sound.items():
                    is_named = case.column in faulty[entrant][0] - columns and faulty[entrant][1]
                    records.append((package, entrant, is_named, is_alarm, seconds))
    runs = pd.DataFrame(records, columns=["package", "entrant", "named", "alarm", "seconds"])
    for (package, entrant), found in runs.groupby(["package", "entrant"], sort=False):
        yield {
            "entrant": entrant,
            "faults named": f"{found['named'].sum()} of {len(found)}",
            "sound periods with an alarm": f"{found['alarm'].sum()} of {len(found)}",
            "errors": failures[package],
            "s a period": f"{found['seconds'].median():.2f}",
        }


def _monitor(timeline: Timeline, end: int, changed: Changed) -> Verdicts:
    columns = timeline.named(end, changed)[end]
    return {"`monitor`": (columns, bool(columns))}


def _window(timeline: Timeline, end: int, changed: Changed) -> list[pd.DataFrame]:
    """Return the periods with rows up to this one, in the form that the others need.

    They would take times of day and free text for categories, and always raise an alarm.
    """
    window = []
    for position in range(end - WINDOW, end + 1):
        rows = changed.get(position, timeline.tables[position])
        rows = rows.drop(columns=[AT, *timeline.series.counters, "remarks"], errors="ignore")
        if "time" in rows:
            rows = rows.assign(
                time=pd.to_timedelta(rows["time"], errors="coerce").dt.total_seconds()
            )
        window.append(rows)
    return window


def _three_deviations(timeline: Timeline, end: int, changed: Changed) -> Verdicts:
    """Judge each column's mean and missing share, and the row count, against the same weekday's.

    Hours are judged against the same hour of the day, and weeks and months against all others.
    """
    cycle = {"day": 7, "hour": 24}.get(timeline.series.every, 1)
    window = _window(timeline, end, changed)
    if timeline.series.every == "hour":
        # Sixty hours hold only two that are alike, so it gets as many as a weekday has.
        window = [_window(timeline, k, changed)[-1] for k in range(end, WINDOW, -cycle)][:9][::-1]
        cycle = 1
    metrics = pd.DataFrame(
        {(ROWS, "count"): len(rows)}
        | {(name, "mean"): mean for name, mean in rows.mean(numeric_only=True).items()}
        | {(name, "missing"): share for name, share in rows.isna().mean().items()}
        for rows in window[::-cycle]
    )
    newest, past = metrics.iloc[0], metrics.iloc[1:]
    is_out = (newest - past.mean()).abs() > 3 * past.std() + 1e-9
    columns = {name for name, _ in metrics.columns[is_out]}
    return {"three standard deviations": (columns, bool(columns))}


def _nannyml(timeline: Timeline, end: int, changed: Changed) -> Verdicts:
    """Run its univariate drift, missing values and unseen values, with a chunk for each period."""
    import nannyml

    logging.getLogger("nannyml").setLevel(logging.ERROR)
    window = [rows for rows in _window(timeline, end, changed) if len(rows)]
    days = pd.date_range("2000-01-01", periods=len(window))
    table = pd.concat(rows.assign(_day=day) for rows, day in zip(window, days, strict=True))
    is_new = table["_day"] == days[-1]
    past, new = table[~is_new].reset_index(drop=True), table[is_new].reset_index(drop=True)

    def alerts(calculator: Callable, names: list[str]) -> set[str]:
        fitted = calculator(column_names=names, timestamp_column_name="_day", chunk_period="D")
        last = fitted.fit(past).calculate(new).filter(period="analysis").to_df().iloc[-1]
        return {key[0] for key, value in last.items() if key[-1] == "alert" and value}

    columns, words = list(window[0]), list(table.select_dtypes("object"))
    found = alerts(nannyml.UnivariateDriftCalculator, columns)
    found |= alerts(nannyml.MissingValuesCalculator, columns)
    with_unseen = found | alerts(nannyml.UnseenValuesCalculator, words) if words else found
    return {
        "NannyML, drift and missing values": (found, bool(found)),
        "NannyML, with unseen values too": (with_unseen, bool(with_unseen)),
    }


def _evidently(timeline: Timeline, end: int, changed: Changed) -> Verdicts:
    """Run its drift preset, and its test of each column's share of missing values."""
    from evidently import Report
    from evidently.metrics import MissingValueCount
    from evidently.presets import DataDriftPreset
    from evidently.tests import Reference, lte

    *earlier, new = _window(timeline, end, changed)
    past, new = pd.concat(earlier, ignore_index=True), new.reset_index(drop=True)
    columns = [name for name in new if new[name].notna().any()]
    # Its default test would set one period's count of missing values against that of all 60.
    as_share = {"tests": [], "share_tests": [lte(Reference(relative=0.1))]}
    missing = [MissingValueCount(column=name, **as_share) for name in columns]
    report = Report([DataDriftPreset(columns=columns), *missing], include_tests=True)
    failed = [test for test in report.run(new, past).dict()["tests"] if test["status"] == "FAIL"]
    metrics = [test["metric_config"]["params"] for test in failed]

    def columns_of(kind: str) -> set[str]:
        return {metric["column"] for metric in metrics if metric["type"].endswith(kind)}

    drifted = columns_of("ValueDrift")
    has_drifted = any(metric["type"].endswith("DriftedColumnsCount") for metric in metrics)
    with_missing = drifted | columns_of("MissingValueCount")
    return {
        "Evidently's preset, by its table-wide rule": (drifted, has_drifted),
        "Evidently's preset, by any column": (drifted, bool(drifted)),
        "Evidently, with missing shares too": (with_missing, bool(with_missing)),
    }


_ENTRANTS = {
    "monitor": _monitor,
    "three deviations": _three_deviations,
    "NannyML": _nannyml,
    "Evidently": _evidently,
}
