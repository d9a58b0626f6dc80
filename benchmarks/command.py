"""``rocarc compare`` in a new process, on CSV files of 50 columns, with every core."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import duckdb
import pandas as pd

from benchmarks.tables import Row
from rocarc.paper.simulations.distributions import clipped_columns

# A child's peak memory starts at its parent's, so a small process starts the one measured.
_MEASURED = (
    "import resource, subprocess, sys;"
    "status = subprocess.run(sys.argv[1:]).returncode;"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss);"
    "sys.exit(status not in (0, 3))"
)


def measure() -> Iterator[Row]:
    """Yield the wall-clock time and the peak memory for each input."""
    yield {"input": "`--help`", **_run("--help")}
    with TemporaryDirectory() as scratch:
        for n in (50_000, 100_000, 500_000):
            path = Path(scratch, "table.csv")
            X, y = clipped_columns(n, n, seed=0)
            frame = pd.DataFrame(X.round(6)).add_prefix("x").assign(label=y)
            duckdb.from_df(frame).write_csv(str(path))
            report = str(path.with_suffix(".html"))
            yield {
                "input": f"{2 * n:,} rows",
                **_run(str(path), "--label", "label", "--report", report),
            }


def _run(*arguments: str) -> Row:
    return measured("-m", "rocarc", "compare", *arguments)


def measured(*arguments: str) -> Row:
    """Time Python with these arguments, and return the copies too if it prints them."""
    command = [sys.executable, "-c", _MEASURED, sys.executable, *arguments]
    started = perf_counter()
    said = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
    row = {"s": f"{perf_counter() - started:.1f}", "MB": f"{int(said.split()[-1]) / 1000:,.0f}"}
    bound = re.search(r"at least ([\d.]+%) copied", said)
    return row | ({"found": f"at least {bound[1]}"} if bound else {})
