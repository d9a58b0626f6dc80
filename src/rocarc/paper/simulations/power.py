"""The long check of ``compare``: its power beside published tests, and its levels."""

import warnings
from contextlib import suppress
from pathlib import Path

import pandas as pd

from rocarc.comparison.api import compare
from rocarc.errors import AssumptionWarning, InputError
from rocarc.paper.records import Output, read_table, write_table
from rocarc.paper.simulations.coverage import coverage
from rocarc.paper.simulations.designs import design_levels
from rocarc.paper.simulations.distributions import Runs
from rocarc.paper.simulations.published import PEERS, SOURCE, TABLE

_DRAWS = 200
_LEVEL_RUNS = {"true": 1000, "learnt": 1000}
# Their samples are larger, or several.
_DESIGN_RUNS = 500


def power(runs: Runs, part: slice = slice(None)) -> pd.DataFrame:
    """Measure how often ``compare`` rejects at the 5% level, on each row of the published table."""
    records = []
    for key, row in list(enumerate(TABLE))[part]:
        draws = list(runs.each(_DRAWS, key))
        n_rejected = 0
        with warnings.catch_warnings(action="ignore", category=AssumptionWarning):
            for run, rng in draws:
                # A refusal detects nothing, so it counts against the test.
                with suppress(InputError):
                    n_rejected += compare(*row.draw(row.n, rng), random_state=run).p_value <= 0.05
        records.append((row.distributions, row.n, len(draws), n_rejected / len(draws), *row.powers))
    table = pd.DataFrame(records, columns=["laws", "n", "draws", "compare", *PEERS])
    return table.assign(source=SOURCE)


def write_part(
    table: Output, *, kind: str, part: int, seed: int, max_runs: int | None, parts: int
) -> None:
    """Write every ``parts``-th row of the table ``power`` or ``levels``."""
    runs = Runs(seed, max_runs)
    share = slice(part, None, parts)
    if kind == "power":
        write_table(table, power(runs, share))
    else:
        levels = [coverage(runs, _LEVEL_RUNS, share), design_levels(runs, _DESIGN_RUNS, share)]
        write_table(table, pd.concat(levels))


def write_joined(rows: list[Path], scenarios: list[Path], power: Output, levels: Output) -> None:
    """Join the parts."""
    write_table(power, pd.concat(map(read_table, rows)))
    joined = pd.concat(map(read_table, scenarios))
    write_table(levels, joined.sort_values(["scenario", "laws", "score", "check"]))
