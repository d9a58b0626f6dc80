"""How often each of ``audit``'s statements is made at 5%, with 500 rows in each of three tables.

The leaks and the new rows have 20 draws of five tables, and the generators have 6. SDMetrics'
overfitting score has no test, so it is calibrated by permutation: its score for the true split is
ranked among those for 39 random splits of the same real rows. That is slow, so it gets only the
first 6 draws of each table, and `audit` is counted on those too.
"""

import warnings
from collections.abc import Iterator
from time import process_time

import numpy as np
import pandas as pd

from benchmarks.copy_levels import TABLES, leaks_alone
from benchmarks.generators import IN_USE, LEAKS, Generator, leak
from benchmarks.real import load
from benchmarks.tables import Row

_ROWS, _PERMUTATIONS, _ALPHA = 500, 39, 0.05
_RUNS_OF_SDMETRICS = 30


def measure() -> Iterator[Row]:
    """Yield a row for each generator."""
    tables = [load(name) for name in TABLES]
    for key, (name, generator) in enumerate({**LEAKS, "none": leak, **IN_USE}.items()):
        count = len(tables) * (6 if name in IN_USE else 20)
        rngs = (np.random.default_rng([key, run]) for run in range(count))
        with warnings.catch_warnings(action="ignore"):
            runs = pd.DataFrame(
                _run(tables[run % len(tables)], generator, rng, run) for run, rng in enumerate(rngs)
            )
        shares = runs.astype(float).mean()
        shares["any, on SDMetrics' runs"] = runs["any"][:_RUNS_OF_SDMETRICS].mean()
        yield {"synthetic rows": name, **shares.map("{:.2f}".format)}


def _run(
    table: pd.DataFrame, generator: Generator, rng: np.random.Generator, run: int
) -> dict[str, float]:
    rows = table.sample(3 * _ROWS, random_state=rng, ignore_index=True)
    train, holdout, new = (rows[k : k + _ROWS] for k in range(0, len(rows), _ROWS))
    synthetic = generator(train, new, rng)
    started = process_time()
    leaks = leaks_alone(synthetic, train, holdout, rng)
    seconds = process_time() - started
    found = {
        "any": leaks.p_value <= _ALPHA,
        "exact copies": leaks.exact.p_value <= _ALPHA,
        "rare values": leaks.rare_p_value <= _ALPHA,
        "traces": leaks.trace.p_value <= _ALPHA,
        "bound": leaks.share,
        "s": seconds,
    }
    if run < _RUNS_OF_SDMETRICS:
        real = rows[: 2 * _ROWS]
        p_value = _sdmetrics_p_value(synthetic, real, rng, is_checked=run < len(TABLES))
        found["SDMetrics"] = p_value <= _ALPHA
    return found


def _sdmetrics_p_value(
    synthetic: pd.DataFrame, real: pd.DataFrame, rng: np.random.Generator, *, is_checked: bool
) -> float:
    """Return a permutation p-value for its share of synthetic rows that are closer to training.

    The first half of ``real`` is the training table. A call for each permutation would take long,
    so we compute its statistic ourselves. ``is_checked`` sets that beside SDMetrics' own result.
    """
    differences = _differences(synthetic, real)
    is_train = np.arange(len(real)) < _ROWS
    splits = [is_train, *(rng.permutation(is_train) for _ in range(_PERMUTATIONS))]
    shares = np.array([_closer_share(differences, real, split) for split in splits])
    if is_checked and abs(shares[0] - _sdmetrics_share(synthetic, real)) > 0.01:
        raise RuntimeError("Our copy of SDMetrics' statistic differs from its own.")
    return float(np.mean(shares >= shares[0]))


def _sdmetrics_share(synthetic: pd.DataFrame, real: pd.DataFrame) -> float:
    """Return the share of synthetic rows that SDMetrics finds closer to the training table."""
    from sdmetrics.single_table import DCROverfittingProtection

    numbers = real.select_dtypes("number")
    kinds = {name: {"sdtype": "numerical" if name in numbers else "categorical"} for name in real}
    breakdown = DCROverfittingProtection.compute_breakdown(
        real[:_ROWS], synthetic, real[_ROWS:], {"columns": kinds}, None
    )
    return breakdown["synthetic_data_percentages"]["closer_to_training"]


def _differences(synthetic: pd.DataFrame, real: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return each column's difference for each real and synthetic row. Text differs by 0 or 1."""
    differences = {}
    for name in real:
        ours, theirs = real[name].to_numpy()[:, None], synthetic[name].to_numpy()
        is_number = pd.api.types.is_numeric_dtype(real[name])
        apart = np.abs(ours - theirs.astype(float)) if is_number else ours != theirs
        n_missing = pd.isna(ours).astype(int) + pd.isna(theirs)
        differences[name] = np.select([n_missing == 2, n_missing == 1], [0, np.inf], apart)
    return {name: apart.astype(np.float32) for name, apart in differences.items()}


def _closer_share(
    differences: dict[str, np.ndarray], real: pd.DataFrame, split: np.ndarray
) -> float:
    """Return the share of synthetic rows that are closer to the training side of this split."""
    nearest = []
    for side in (split, ~split):
        numbers = real[side].select_dtypes("number")
        ranges = (numbers.max() - numbers.min()).clip(lower=1e-9)
        scaled = (
            apart[side] / np.float32(ranges.get(name, 1)) for name, apart in differences.items()
        )
        nearest.append(sum(np.minimum(apart, 1) for apart in scaled).min(axis=0))
    return float(np.mean(nearest[0] < nearest[1]))
