"""How often copying is found at 5%, with 500 rows in each table, over 20 draws of five tables.

Rows without a planted leak have 6 draws. SDMetrics' overfitting score has no test. It gets a
one-sided binomial one, on the share of synthetic rows that it finds closer to the training rows.
"""

import warnings
from collections.abc import Iterator
from time import process_time

import numpy as np
import pandas as pd
from scipy.stats import binom

from benchmarks.copy_levels import TABLES, copies_alone
from benchmarks.generators import IN_USE, LEAKS, Generator, leak
from benchmarks.real import load
from benchmarks.tables import Row

_ROWS = 500
_FORMS = {"`audit`": ".2f", "SDMetrics": ".2f", "our bound": ".3f", "its score": ".2f"}
_FORMS |= {"s": ".2f", "its s": ".2f"}


def measure() -> Iterator[Row]:
    """One row a generator."""
    tables = [load(name) for name in TABLES]
    for key, (name, generator) in enumerate({**LEAKS, "none": leak, **IN_USE}.items()):
        count = len(tables) * (20 if name in LEAKS else 6)
        rngs = (np.random.default_rng([key, run]) for run in range(count))
        with warnings.catch_warnings(action="ignore"):
            runs = [_run(tables[k % len(tables)], generator, rng) for k, rng in enumerate(rngs)]
        means = zip(_FORMS.items(), np.mean(runs, axis=0), strict=True)
        yield {"synthetic rows": name} | {title: f"{mean:{form}}" for (title, form), mean in means}


def _run(table: pd.DataFrame, generator: Generator, rng: np.random.Generator) -> list[float]:
    from sdmetrics.single_table import DCROverfittingProtection

    rows = table.sample(3 * _ROWS, random_state=rng, ignore_index=True)
    train, holdout, new = (rows[k : k + _ROWS] for k in range(0, len(rows), _ROWS))
    synthetic, numbers = generator(train, new, rng), table.select_dtypes("number")
    kinds = {name: {"sdtype": "numerical" if name in numbers else "categorical"} for name in table}
    started = process_time()
    ours = copies_alone(synthetic, train, holdout, rng)
    between = process_time()
    peer = DCROverfittingProtection.compute_breakdown(
        train, synthetic, holdout, {"columns": kinds}, None
    )
    closer = round(_ROWS * peer["synthetic_data_percentages"]["closer_to_training"])
    found = [ours.p_value <= 0.05, binom.sf(closer - 1, _ROWS, 0.5) <= 0.05]
    return [*found, ours.lower / _ROWS, peer["score"], between - started, process_time() - between]
