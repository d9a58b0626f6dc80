"""The training rows that are easiest to recognise, each beside its closest synthetic row."""

import numpy as np
import pandas as pd

from rocarc.auditing.closeness import Closeness
from rocarc.auditing.leaks import Leaks
from rocarc.auditing.result import Evidence
from rocarc.core.arrays import Integers
from rocarc.phrases import shortened
from rocarc.reading.api import Reading, Sample

# A reader will look through so many pairs, and so many cells of each.
_SHOWN_PAIRS, _SHOWN_COLUMNS, _SHOWN_DIMENSIONS = 20, 40, 6


def closest_pairs(
    reading: Reading, closeness: Closeness, training_rows: Integers, leaks: Leaks
) -> tuple[pd.DataFrame, Evidence]:
    """Return the pairs' positions for programs, and the first pairs' cells for the page.

    ``training_rows`` orders the training rows from the most recognisable on.
    """
    n_copied = leaks.exact.training if leaks.exact.lower else 0
    rows = training_rows[: max(_SHOWN_PAIRS, n_copied, leaks.trace.training)]
    made = reading.samples[0].take(closeness.twin[rows])
    trained = reading.samples[1].take(rows)
    is_equal = (made.values == trained.values) | (np.isnan(made.values) & np.isnan(trained.values))

    stored = [j for j, column in enumerate(made.columns) if not column.measure_of]
    equal_share = is_equal[:, stored].mean(axis=1)
    twins = {"synthetic": made.positions, "train": trained.positions, "equal_share": equal_share}

    dimensions = [j for j in stored if made.columns[j].is_dimension]
    others = [j for j in stored if not made.columns[j].is_dimension]
    shown = [*others[:_SHOWN_COLUMNS], *dimensions[:_SHOWN_DIMENSIONS]]
    pairs = [
        (_cells(made, k, shown), _cells(trained, k, shown), is_equal[k, shown].tolist())
        for k in range(min(len(rows), _SHOWN_PAIRS))
    ]
    # The training rows come first among the real ones.
    of_training, of_holdout = np.split(closeness.distance, [len(training_rows)])
    names = [made.columns[j].name for j in shown]
    return pd.DataFrame(twins), Evidence((of_training, of_holdout), names, pairs, reading.pictures)


def _cells(sample: Sample, row: int, columns: list[int]) -> tuple[str, list[str]]:
    """Return a row's label, and its cells in these columns as a reader sees them."""
    cells = (sample.columns[j].shown(sample.values[row, j], 7) for j in columns)
    return str(sample.rows[row]), [shortened(cell, 300) for cell in cells]
