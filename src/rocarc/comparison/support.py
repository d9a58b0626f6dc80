"""Where one sample has rows and the other has none.

A model that is fitted to both is of little use there. A few rows far out are too few to fit, and
no weight can stand in for rows that are absent.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.phrases import listed, percent, shortened
from rocarc.reading.api import Column, Sample

# A row is far out if it is so many times further from one sample's range than from the other's.
# Distances start at 1, so within its own sample it lies over a whole range beyond the other.
_FAR = 2
# Differences of larger numbers would overflow.
_LARGEST = 1e150
# How often chance may pass for a region without counterparts.
_FALSE_ALARM = 1e-3
# Smaller shares are not told of. Any shift leaves a few rows beyond the other sample's ends.
_LEAST_SHARE, _LEAST_SHARE_BEYOND_AN_END = 0.005, 0.03
_SHOWN_REGIONS = 3


@dataclass(frozen=True)
class Ranges:
    """Each sample's range in each column of numbers or dates, and the ends of the fitted angles."""

    columns: list[int]
    # Each has the shape (2 samples, columns).
    lowest: Floats
    highest: Floats
    widths: Floats
    least_angle: float
    greatest_angle: float

    @classmethod
    def of(cls, sample: Sample, positive: Bools, angles: Floats) -> Self:
        """Measure the ranges of the pooled rows, which have these angles."""
        columns = [j for j, column in enumerate(sample.columns) if column.labels is None]
        extents = np.empty((3, 2, len(columns)))
        for k, j in enumerate(columns):
            for side, rows in enumerate((positive, ~positive)):
                extents[:, side, k] = _extent(sample.values[rows, j])
        lowest, highest, widths = extents
        return cls(columns, lowest, highest, widths, float(angles.min()), float(angles.max()))

    def applied(self, angles: Floats, sample: Sample, largest_ratio: float) -> Floats:
        """Move the angles of far-out rows beyond all fitted ones, and the furthest out most."""
        from_first, from_second = (self._distances(sample, side) for side in (0, 1))
        odds = from_second / from_first
        room_above = np.arctan(largest_ratio) - self.greatest_angle
        raised = self.greatest_angle + room_above * (1 - _FAR / odds)
        lowered = self.least_angle * _FAR * odds
        return np.select([odds > _FAR, odds < 1 / _FAR], [raised, lowered], angles)

    def _distances(self, sample: Sample, side: int) -> Floats:
        """Return 1 plus how many ranges each row lies beyond this sample, in its worst column."""
        furthest = np.zeros(len(sample.rows))
        for k, j in enumerate(self.columns):
            values = sample.values[:, j].clip(-_LARGEST, _LARGEST)
            beyond = np.maximum(self.lowest[side, k] - values, values - self.highest[side, k])
            furthest = np.fmax(furthest, beyond / self.widths[side, k])
        return 1 + furthest


def _extent(values: Floats) -> tuple[float, float, float]:
    """Return the least value, the greatest, and a width by which to measure what lies beyond."""
    values = values[~np.isnan(values)].clip(-_LARGEST, _LARGEST)
    ordinary = values[np.abs(values) < _LARGEST]
    if not len(ordinary):
        return np.nan, np.nan, np.nan
    width = float(np.ptp(ordinary)) or max(1.0, abs(float(ordinary[0])))
    return float(values.min()), float(values.max()), max(width, 1 / _LARGEST)


class _Region(NamedTuple):
    """Rows of the first sample that lie where the second has none."""

    where: str
    is_inside: Bools


def without_counterpart(
    sample: Sample, positive: Bools, unit: Integers, scores: Floats
) -> tuple[float, str]:
    """Return the share of the first sample that lies where the second has no rows, and where.

    A region counts only if it holds too many units for chance. The share is an estimate.
    """
    first_share = len(np.unique(unit[positive])) / len(np.unique(2 * unit + positive))
    n_regions = 1 + sum(2 + len(() if one.labels is None else one.labels) for one in sample.columns)
    fewest_units = np.log(_FALSE_ALARM / n_regions) / np.log(first_share)

    def is_telling(is_inside: Bools, least_share: float) -> bool:
        is_large = is_inside.mean() >= least_share
        return bool(is_large and len(np.unique(unit[positive][is_inside])) >= fewest_units)

    regions = []
    for column, values in zip(sample.columns, sample.values.T, strict=True):
        if not (column.is_dimension or column.measure_of):
            candidates = _regions(column, values[positive], values[~positive], fewest_units)
            regions += [one for one, least in candidates if is_telling(one.is_inside, least)]
    regions.sort(key=lambda region: -region.is_inside.sum())
    is_alone = np.zeros(positive.sum(), bool)
    for region in regions:
        is_alone |= region.is_inside

    described = [f"{where} ({percent(rows.mean())})" for where, rows in regions[:_SHOWN_REGIONS]]
    # The model also finds holes inside a range, and combinations of columns.
    is_beyond = (scores[positive] > scores[~positive].max()) & ~is_alone
    if is_telling(is_beyond, _LEAST_SHARE_BEYOND_AN_END):
        is_alone |= is_beyond
        described.append(f"rows have the highest angles ({percent(is_beyond.mean())})")
    return float(is_alone.mean()), ", and where ".join(described)


def _regions(
    column: Column, first: Floats, second: Floats, fewest_rows: float
) -> Iterator[tuple[_Region, float]]:
    """Yield each region of a column without rows of the second sample, and its least share."""
    name, present = column.name, second[~np.isnan(second)]
    if len(present) == len(second):
        yield _Region(f"{name} is missing", np.isnan(first)), _LEAST_SHARE
    if not len(present):
        yield _Region(f"{name} is not missing", ~np.isnan(first)), _LEAST_SHARE
        return

    values, counts = np.unique(first[~np.isnan(first)], return_counts=True)
    absent = values[(counts >= fewest_rows) & ~np.isin(values, present)]
    if column.labels is not None and len(absent):
        labels = listed([shortened(column.shown(value)) for value in absent], _SHOWN_REGIONS)
        yield _Region(f"{name} is {labels}", np.isin(first, absent)), _LEAST_SHARE
    if column.labels is None:
        lowest, highest = float(present.min()), float(present.max())
        below = _Region(f"{name} is below {column.shown(lowest, 6)}", first < lowest)
        above = _Region(f"{name} is above {column.shown(highest, 6)}", first > highest)
        yield from ((end, _LEAST_SHARE_BEYOND_AN_END) for end in (below, above))
