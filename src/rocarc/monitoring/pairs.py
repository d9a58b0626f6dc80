"""The series that describe relations between two columns."""

from collections.abc import Iterator

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.monitoring.checks import PAIR, SHARE, SeriesGroup, share_group
from rocarc.monitoring.columns import ColumnCounts
from rocarc.monitoring.values import COMMON_NUMBERS, quantile_cuts

# Relations are sought in so many of a window's rows and columns, which takes under a second.
_PAIRED_ROWS, _PAIRED_COLUMNS = 4000, 200
# On the scale of shares: what shuffling must do to one, for the relation to be watched.
_RELATED = 0.15
_N_BINS = 1 + COMMON_NUMBERS


def pair_groups(columns: list[ColumnCounts], edges: Integers) -> Iterator[SeriesGroup]:
    """Yield, for each column and its closest relative, the rows in combinations that they avoid.

    ``edges`` has the first row of each period, and then the end of the last.
    """
    columns = [one for one in columns if not (one.counts_time or one.column.is_dimension)]
    columns, sizes = columns[:_PAIRED_COLUMNS], np.diff(edges)
    if len(columns) < 2:
        return
    bins = np.array([_bins(counted, slice(edges[0], edges[-1])) for counted in columns])
    periods = np.repeat(np.arange(len(sizes)), sizes)
    ranks = np.arange(len(periods)) + edges[0] - edges[periods]
    is_examined = ranks % (1 + len(periods) // _PAIRED_ROWS) == 0
    is_avoided, strengths = _avoided(_cross_tables(bins[:, is_examined]))
    sources = np.array([counted.column.source for counted in columns])
    strengths[sources[:, None] == sources] = 0

    related = np.flatnonzero(strengths.max(axis=1) > _RELATED)
    for a, b in sorted({tuple(sorted((j, strengths[j].argmax()))) for j in related}):
        # A pair of cells is 0 if it is common, 1 if it is avoided, and 2 if a value is missing.
        kinds = np.pad(is_avoided[a, b].astype(np.intp), (0, 1), constant_values=2).ravel()
        cells = 3 * periods + kinds[bins[a] * (_N_BINS + 1) + bins[b]]
        counts = np.bincount(cells, minlength=3 * len(sizes)).reshape(-1, 3)
        yield _group(columns[a], columns[b], counts)


def _group(first: ColumnCounts, second: ColumnCounts, counts: Integers) -> SeriesGroup:
    common, avoided, incomplete = counts.T
    subject = f"{first.column.name} and {second.column.name} form an uncommon pair"
    return share_group(
        PAIR,
        (first.column.source, second.column.source),
        avoided,
        common + avoided,
        lambda _: subject,
        is_of_filled_rows=bool(incomplete[-1]),
    )


def _bins(counted: ColumnCounts, rows: slice) -> Integers:
    """Return each row's range, or its value's rank among the commonest. A missing one is last."""
    codes = counted.codes[rows].astype(np.intp)
    pooled = np.bincount(codes + 1, minlength=len(counted.values) + 1)[1:]
    is_ordered = counted.column.labels is None and not counted.is_identifier
    if is_ordered and np.count_nonzero(pooled) > COMMON_NUMBERS:
        bins = np.searchsorted(quantile_cuts(pooled), np.arange(len(pooled)))
    else:
        bins = np.argsort(np.argsort(-pooled, kind="stable")).clip(0, COMMON_NUMBERS)
    return np.append(bins, _N_BINS).astype(np.int16)[codes]


def _cross_tables(bins: Integers) -> Floats:
    """Count the rows in each pair of bins of each pair of columns."""
    n_columns, n_rows = bins.shape
    is_in_bin = bins[:, None] == np.arange(_N_BINS)[:, None]
    indicators = is_in_bin.reshape(-1, n_rows).astype(np.float32)
    together = (indicators @ indicators.T).reshape(n_columns, _N_BINS, n_columns, _N_BINS)
    return together.transpose(0, 2, 1, 3).astype(float)


def _avoided(tables: Floats) -> tuple[Bools, Floats]:
    """Return the cells of each table whose share a shuffle would raise most, and by how much."""
    totals = tables.sum(axis=(2, 3), keepdims=True).clip(1)
    shuffled = tables.sum(axis=3, keepdims=True) * tables.sum(axis=2, keepdims=True) / totals
    flat = (*tables.shape[:2], -1)
    order = np.argsort(((tables + 0.5) / (shuffled + 0.5)).reshape(flat), kind="stable")

    def running_shares(counts: Floats) -> Floats:
        shares = np.take_along_axis((counts / totals).reshape(flat), order, axis=2)
        return SHARE.forward(shares.cumsum(axis=2))

    gains = running_shares(shuffled) - running_shares(tables)
    is_avoided = np.argsort(order) <= gains.argmax(axis=2, keepdims=True)
    return is_avoided.reshape(tables.shape), gains.max(axis=2)
