"""False statements by ``audit``'s three statements together, at 5%, over 400 runs a row.

The tables take turns. Each of the three has 200 rows, unless a row says otherwise. Disguised
rows have an identifier, and the synthetic ones have three significant digits.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.real import as_numbers, load
from benchmarks.tables import Row
from rocarc.auditing.leaks import Leaks, find_leaks
from rocarc.auditing.sides import Sides
from rocarc.comparison.pooling import pool_samples
from rocarc.phrases import AUDITED
from rocarc.reading.api import ReadOptions, read_synthetic_and_real

TABLES = ("credit_data", "mlc_churn", "diamonds", "HMDA", "Wage")
_RUNS, _COPIED = 400, 60


def measure() -> Iterator[Row]:
    """Yield a row for each design."""
    whole = [load(name) for name in TABLES]
    coarse = [table.loc[:, table.nunique() <= 8].iloc[:, :3] for table in whole]
    # Rows of these repeat now and then, which is where chance is hardest to tell from copying.
    nearly_unique = [table.iloc[:, :5] for table in whole]
    designs = {
        "new rows": (whole, 200, 200, None),
        "new rows, the first five columns": (nearly_unique, 200, 200, None),
        "new rows, three coarse columns": (coarse, 200, 200, None),
        "new rows, 350 training and 50 held-out": (whole, 350, 50, None),
        "60 random rows copied": (whole, 200, 200, "random"),
        "the 60 most outlying copied": (whole, 200, 200, "outlying"),
        "new rows, disguised": (whole, 200, 200, "disguised"),
        "new rows, the first five columns, disguised": (nearly_unique, 200, 200, "disguised"),
    }
    for key, (name, (tables, *design)) in enumerate(designs.items()):
        rngs = (np.random.default_rng([key, run]) for run in range(_RUNS))
        lower = np.array([_run(tables[k % 5], *design, rng) for k, rng in enumerate(rngs)])
        false = (lower > (0 if name.startswith("new rows") else _COPIED)).sum()
        yield {"synthetic rows": name, "false": false, "median bound, rows": int(np.median(lower))}


def leaks_alone(synthetic: Any, train: Any, holdout: Any, rng: np.random.Generator) -> Leaks:
    """Run ``audit`` without its two comparisons, which take most of its time."""
    tables = [synthetic, train, holdout]
    made, *real_tables = read_synthetic_and_real(tables, AUDITED, ReadOptions())[0].samples
    is_train, real = pool_samples(real_tables)
    sides = Sides.of(is_train, np.arange(len(is_train)))
    return find_leaks(real, made.with_columns(real.columns), sides, 0.05, rng)[0]


def disguised(tables: list[pd.DataFrame], rng: np.random.Generator) -> list[pd.DataFrame]:
    """Give every row a code of its own, and save the first table with three significant digits."""
    synthetic, *real = tables
    numbers = synthetic.select_dtypes("number")
    shortened = synthetic.assign(**numbers.map(lambda value: float(f"{value:.3g}")))
    return [
        rows.assign(code=[f"C{number}" for number in rng.integers(10**12, size=len(rows))])
        for rows in (shortened, *real)
    ]


def _run(table: pd.DataFrame, n_train: int, n_held: int, copied: str | None, rng: Any) -> int:
    rows = table.sample(n_train + n_held + 200, random_state=rng)
    train, holdout, new = rows[:n_train], rows[n_train:-200], rows[-200:]
    if copied == "disguised":
        new, train, holdout = disguised([new, train, holdout], rng)
    elif copied:
        X = as_numbers(train)
        farness = np.abs((X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9)).max(axis=1)
        chosen = np.argsort(-farness if copied == "outlying" else np.arange(n_train))[:_COPIED]
        new = pd.concat([train.iloc[chosen], new[_COPIED:]])
    return round(leaks_alone(new, train, holdout, rng).share * n_train)
