"""Rows that hold no value. They may be padding, or real rows whose values were lost."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import binom, fisher_exact

from rocarc.core.arrays import Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.reading.sample import Sample
from rocarc.reading.sources.table import RawTable

# A count of empty rows tells, if chance would give it less often than this.
_BY_CHANCE = 1e-3
_SAY_WHAT_THEY_ARE = 'Say what they are with empty_rows="skip" or empty_rows="keep".'


def without_padding(
    tables: Sequence[RawTable], samples: Sequence[Sample], remarks: Remarks
) -> list[Sample]:
    """Skip empty rows, so that they make no difference.

    If one table has far more of them, skipping could hide a fault. They then stay, as a guess.
    """
    empty = [_empty_rows(*pair) for pair in zip(tables, samples, strict=True)]
    if not any(map(_are_padding, samples, empty)):
        return list(samples)

    found = [
        f"{len(rows):,} rows of {table.title}"
        for table, rows in zip(tables, empty, strict=True)
        if len(rows)
    ]
    cause = f"{' and '.join(found)} hold no value at all"
    counts = [[len(s.rows) - len(rows), len(rows)] for s, rows in zip(samples, empty, strict=True)]
    if any(fisher_exact([counts[0], other]).pvalue < _BY_CHANCE for other in counts[1:]):
        remarks.add(Diagnostic("empty-rows", f"{cause}, and count as rows.", _SAY_WHAT_THEY_ARE))
        return list(samples)
    remedy = 'empty_rows="keep" counts them as rows.'
    remarks.add(Diagnostic("skipped", f"{cause}, and are skipped.", remedy))
    return [
        sample.take(np.delete(np.arange(len(sample.rows)), rows)) if len(rows) else sample
        for sample, rows in zip(samples, empty, strict=True)
    ]


def _empty_rows(table: RawTable, sample: Sample) -> Integers:
    """Return the positions of the rows that hold no value, in the columns left out either."""
    positions = np.flatnonzero(np.isnan(sample.values).all(axis=1))
    n_compared = len({column.source for column in sample.columns})
    is_wholly_compared = n_compared >= sum(map(bool, table.names))
    if is_wholly_compared and n_compared > 1:
        return positions
    # In a frame of one column, a missing value cannot be anything else.
    if len(table.names) == 1 and table.empty_rows is None:
        return positions[:0]
    return positions[table.are_empty(positions)] if len(positions) else positions


def _are_padding(sample: Sample, empty: Integers) -> bool:
    """Say whether more rows are empty than if each column lost its values independently."""
    if not len(empty) or len(sample.columns) == 1:
        return bool(len(empty))
    all_missing_chance = np.isnan(sample.values).mean(axis=0).prod()
    return bool(binom.sf(len(empty) - 1, len(sample.rows), all_missing_chance) < _BY_CHANCE)
