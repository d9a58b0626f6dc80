"""Every column of both samples, in a few numbers each, for the report."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rocarc.comparison.explain.anonymity import may_be_named, rounded
from rocarc.comparison.scoring.encoding import commonest
from rocarc.core.arrays import Floats, Integers
from rocarc.inference.units import Split
from rocarc.phrases import shortened
from rocarc.reading.api import NUMBERS, TEXTS, Column, Sample
from rocarc.reporting.records import Profile

# Bars of a thumbnail's size show no more than so many rows do. A page holds so many thumbnails.
_ROWS, _BARS, _MOST_COLUMNS = 5000, 12, 1000
_DIGITS = 4


def profiles(pool: Sample, split: Split, first: list[str]) -> Iterator[Profile]:
    """Describe the columns named ``first``, then the others. A text shows by its measures."""
    sides = [np.flatnonzero(side) for side in (split.positive, ~split.positive)]
    some = [side[:: 1 + len(side) // _ROWS] for side in sides]
    shown = [j for j, one in enumerate(pool.columns) if not (one.is_dimension or one.kind == TEXTS)]
    rank = {name: k for k, name in enumerate(first)}
    shown.sort(key=lambda j: rank.get(pool.columns[j].source, len(rank)))
    for j in shown[:_MOST_COLUMNS]:
        column, values = pool.columns[j], pool.values[:, j]
        missing_shares = [float(np.isnan(values[side]).mean()) for side in sides]
        filled = [rows[np.isfinite(values[rows])] for rows in some]
        both = np.concatenate(filled)
        written = partial(_written, column, values[both], split.unit[both])
        ends, bars = _bars(column, [values[rows] for rows in filled])
        typical = [written(_typical(column, values[rows]), 24) for rows in filled]
        titles = (written(ends[0], 16), written(ends[1], 16))
        yield Profile(column.name, typical, missing_shares, titles, bars)


def _bars(column: Column, sides: list[Floats]) -> tuple[tuple[float, float], Floats]:
    """Return what the outer bars stand for, and each sample's shares."""
    if not len(pooled := np.concatenate(sides)):
        return (np.nan, np.nan), np.zeros((2, 0))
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
    return (low, high), shares


def _typical(column: Column, values: Floats) -> float:
    """Return the median, or the commonest category."""
    if not len(values):
        return np.nan
    is_label = column.labels is not None
    return commonest(values, 1, 1)[0] if is_label else np.sort(values)[len(values) // 2]


def _written(column: Column, values: Floats, unit: Integers, value: float, width: int) -> str:
    """Write one of a column's values, unless it is a label that could point at someone."""
    if column.labels is not None and not may_be_named([value], values, unit):
        return ""
    if column.kind == NUMBERS and np.isfinite(value):
        value = rounded(value, _DIGITS)
    return shortened(column.shown(value, _DIGITS), width)
