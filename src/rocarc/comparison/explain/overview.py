"""Every column of both samples, in a few numbers each, for the report."""

from collections.abc import Iterator

import numpy as np

from rocarc.comparison.scoring.encoding import commonest
from rocarc.core.arrays import Bools, Floats
from rocarc.phrases import shortened
from rocarc.reading.api import TEXTS, Column, Sample
from rocarc.reporting.records import Profile

# Bars of a thumbnail's size show no more than so many rows do. A page holds so many thumbnails.
_ROWS, _BARS, _MOST_COLUMNS = 5000, 12, 1000


def profiles(pool: Sample, positive: Bools, first: list[str]) -> Iterator[Profile]:
    """Describe the columns named ``first``, then the others. A text shows by its measures."""
    sides = [np.flatnonzero(side) for side in (positive, ~positive)]
    some = [side[:: 1 + len(side) // _ROWS] for side in sides]
    shown = [j for j, one in enumerate(pool.columns) if not (one.is_dimension or one.kind == TEXTS)]
    rank = {name: k for k, name in enumerate(first)}
    shown.sort(key=lambda j: rank.get(pool.columns[j].source, len(rank)))
    for j in shown[:_MOST_COLUMNS]:
        column, values = pool.columns[j], pool.values[:, j]
        missing_shares = [float(np.isnan(values[side]).mean()) for side in sides]
        filled = [values[rows][np.isfinite(values[rows])] for rows in some]
        ends, bars = _bars(column, filled)
        typical = [_typical(column, side) for side in filled]
        yield Profile(column.name, typical, missing_shares, ends, bars)


def _bars(column: Column, sides: list[Floats]) -> tuple[tuple[str, str], Floats]:
    """Return what the outer bars stand for, and each sample's shares."""
    if not len(pooled := np.concatenate(sides)):
        return ("", ""), np.zeros((2, 0))
    common = commonest(pooled, _BARS + 1, 1)
    if column.labels is None and len(common) > _BARS:
        low, high = np.quantile(pooled, (0.005, 0.995), method="nearest")
        # A weighted mean of the ends cannot overflow, as their difference could.
        fractions = np.arange(1, _BARS) / _BARS
        edges = np.sort(low * (1 - fractions) + high * fractions)
        counts = [np.bincount(np.searchsorted(edges, side), minlength=_BARS) for side in sides]
    else:
        common = sorted(common) if column.labels is None else common[:_BARS]
        counts = [(side[:, None] == common).sum(axis=0) for side in sides]
        low, high = common[0], common[-1]
    shares = np.array([n / max(1, len(side)) for n, side in zip(counts, sides, strict=True)])
    return (shortened(column.shown(low, 3), 16), shortened(column.shown(high, 3), 16)), shares


def _typical(column: Column, values: Floats) -> str:
    """Write the median, or the commonest category."""
    if not len(values):
        return ""
    is_label = column.labels is not None
    value = commonest(values, 1, 1)[0] if is_label else np.sort(values)[len(values) // 2]
    return shortened(column.shown(value, 4), 24)
