"""``read_samples`` on a clean CSV file of 300,000 rows by 50 columns, beside DuckDB alone."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd

from benchmarks.race import race
from benchmarks.tables import Row, row_of
from rocarc import read_samples
from rocarc.paper.simulations.distributions import clipped_columns


def measure() -> Iterator[Row]:
    """Time to data frames, with every core."""
    X, y = clipped_columns(150_000, 150_000, seed=0)
    with TemporaryDirectory() as scratch:
        path = str(Path(scratch, "table.csv"))
        duckdb.from_df(pd.DataFrame(X.round(6)).add_prefix("x").assign(label=y)).write_csv(path)
        entrants = {
            "DuckDB": lambda: duckdb.read_csv(path).df(),
            "`read_samples`": lambda: read_samples(path, label="label"),
        }
        times = race(entrants, repeats=5)
    for name, timed in times.items():
        yield row_of(name, timed, times["DuckDB"].seconds, lambda _: {})
