"""Columns that only name a row, so that a copy with a new value there is still a copy."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from rocarc.auditing.repeats import is_first_in_its_unit
from rocarc.core.arrays import Floats, Integers
from rocarc.reading.api import DATES, NUMBERS, TEXTS, Column, Sample

# An identifier has nearly a value for each unit. A few people share a name, and a few IDs repeat.
_NEARLY_ALL = 0.9
# A name or an address has no more words. A longer text is the row's content.
_MOST_WORDS = 4
# Running numbers fill at least this share of their range, even after a split and some deletions.
_DENSE = 0.1


class Identifiers(NamedTuple):
    """The positions of columns in which nearly every real unit has a value of its own."""

    # Codes, names and running numbers.
    certain: list[int]
    # Other whole numbers, and timestamps, which may be measurements too.
    possible: list[int]


def find_identifiers(real: Sample, unit: Integers, measurements: Collection[str]) -> Identifiers:
    """Find them from the pooled real rows. ``measurements`` are those that the user rules out."""
    found = Identifiers([], [])
    for j, column in enumerate(real.columns):
        values = real.values[:, j]
        values = values[np.isfinite(values) & is_first_in_its_unit(values, unit)]
        if column.name in measurements or not _can_name_a_row(column, values):
            continue
        n_owners = pd.Series(values).value_counts(sort=False)
        is_unique = len(n_owners) >= _NEARLY_ALL * len(values)
        # Each real table may be numbered from the start, and then two units have each value.
        is_paired = n_owners.max() == 2
        is_code = column.labels is not None and (is_unique or is_paired)
        if is_code or (column.kind == NUMBERS and _is_running(n_owners)):
            found.certain.append(j)
        elif is_unique:
            found.possible.append(j)
    return found


def _is_running(n_owners: pd.Series) -> bool:
    """Say whether whole numbers fill their range, with fewer ties than measurements would have."""
    density = len(n_owners) / (n_owners.index.max() / 2 - n_owners.index.min() / 2 + 0.5) / 2
    least_density = {1: _DENSE, 2: _NEARLY_ALL}.get(n_owners.max(), np.inf)
    return bool(density >= least_density)


def _can_name_a_row(column: Column, values: Floats) -> bool:
    if column.is_dimension or column.measure_of or len(values) < 2:
        return False
    if column.kind == TEXTS:
        return bool(np.median([text.count(" ") for text in column.texts(values)]) < _MOST_WORDS)
    if column.kind == NUMBERS:
        return not (values % 1).any()
    return column.kind == DATES or column.labels is not None
