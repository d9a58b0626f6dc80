"""The AUC with which the angles rank 5% of corrupted rows first, on halves of five tables."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.real import load
from benchmarks.tables import Row
from benchmarks.weights import BIASED
from rocarc import compare

_FAULTS = {
    "a sentinel": lambda values: 0 * values - 999,
    "ten times the value": lambda values: 10 * values,
    "a missing value": lambda values: np.nan * values,
    "four deviations more": lambda values: values + 4 * values.std(),
}


def measure() -> Iterator[Row]:
    """Yield a row for each fault in one column."""
    for key, (fault, corrupt) in enumerate(_FAULTS.items()):
        rng, row = np.random.default_rng(key), {"corruption": fault}
        for name, (column, _) in BIASED.items():
            table = load(name, 3000).sample(frac=1, random_state=rng).astype({column: float})
            first, second = table[:1500], table[1500:].copy()
            is_bad = rng.permutation(1500) < 75
            second[column] = second[column].mask(is_bad, corrupt(second[column]))
            with warnings.catch_warnings(action="ignore"):
                angles = compare(first, second, keep_scores=True).angles_neg
            row[f"`{name}`"] = f"{roc_auc_score(is_bad, -angles):.3f}"
        yield row
