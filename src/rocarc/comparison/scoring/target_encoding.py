"""Counts in the bins of one column or of two: which stand out, and their target encoding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Self

import numpy as np
from scipy.special import chdtri

from rocarc.comparison.scoring.encoding import INDICATORS, Feature
from rocarc.core.arrays import Bools, Floats, Integers, class_masses
from rocarc.core.permutation import at_most
from rocarc.reading.api import Sample

# The ranges that a column of numbers is cut into: for a shift or a spread, and for a shape.
COARSE, FINE = 6, 24
# A bin is encoded as if it also held so many rows that favour neither sample.
_PRIOR_ROWS = 2
# How often chance may make something stand out. That costs a little time and no validity.
_FALSE_ALARM = 0.02
# So many rows of each sample show any column whose AUC is 0.54 or more.
_SCREENED_ROWS = 3000
# Their 1,770 pairs take a tenth of a second, and the best few hold what a tree could miss.
_PAIRED_COLUMNS, _KEPT_PAIRS = 60, 8
# Fine bins or a pair must show so many times the excess of the coarse bins alone. It was tuned on
# the benchmarks, and any value would be valid.
_CLEARLY_MORE = 1.5


@dataclass(frozen=True)
class Bins:
    """A bin for missing values, each value that recurs, and each range.

    Fine ranges also part whole numbers from fractions.
    """

    column: int
    edges: Floats
    recurring: Floats

    @classmethod
    def of(cls, sample: Sample, column: int, n_ranges: int) -> Self:
        """Cut a column. Coarse bins take only common values, and finer ones any that recurs."""
        ordered = np.sort(sample.values[~np.isnan(sample.values[:, column]), column])
        distinct, counts = np.unique(ordered, return_counts=True)
        is_number = sample.columns[column].labels is None
        common = max(5, len(ordered) // (20 if is_number else 100))
        n_cuts = n_ranges - 1 if is_number and len(ordered) else 0
        ranks = np.arange(1, n_cuts + 1) * len(ordered) // n_ranges
        fewest_rows = 2 if is_number else 1
        recurs = counts >= (common if n_ranges == COARSE else fewest_rows)
        return cls(column, ordered[ranks], np.append(distinct[recurs], np.nan))

    def __len__(self) -> int:
        return len(self.recurring) + 2 * (len(self.edges) + 1)

    def __call__(self, sample: Sample) -> Integers:
        """Return each row's bin."""
        values = sample.values[:, self.column]
        nearest = np.searchsorted(self.recurring, values)
        recurs = (self.recurring[nearest] == values) | np.isnan(values)
        is_whole = (values == np.rint(values)) & (len(self.edges) > COARSE)
        ranges = 2 * np.searchsorted(self.edges, values) + is_whole
        return np.where(recurs, nearest, len(self.recurring) + ranges)


def target_encoded(
    grid: Sequence[Bins], sample: Sample, positive: Bools, held: Sequence[Bools] = ()
) -> tuple[Feature, Floats]:
    """Return how much a row's cell favours the first sample, and its values out of fold."""
    cells, size = _cells(grid, sample), np.prod([len(bins) for bins in grid])

    def table(rows: Bools) -> Floats:
        mass = class_masses(positive[rows])
        balance = np.bincount(cells[rows], np.where(positive[rows], mass, -mass), size)
        return 2 * balance / (np.bincount(cells[rows], mass, size) + _PRIOR_ROWS * mass.max())

    out_of_fold = np.empty(len(cells))
    for fold in held:
        out_of_fold[fold] = table(~fold)[cells[fold]]
    columns = tuple(bins.column for bins in grid)
    return Feature(columns, partial(_looked_up, grid, table(cells >= 0))), out_of_fold


class Screening:
    """Each column's chi-squared statistic, less the most that chance would give any column."""

    def __init__(self, pool: Sample, positive: Bools, rows: Integers) -> None:
        rows = at_most(rows, positive, _SCREENED_ROWS, np.random.default_rng(0))
        sample, columns = pool.take(rows), range(len(pool.columns))
        self.sample, self.positive = sample, positive[rows]
        self.bins = [Bins.of(sample, j, COARSE) for j in columns]
        self.coarse = self.fine = self._excesses(self.bins)
        # With fewer rows, the fine bins would hold a handful each.
        if len(rows) > 6 * FINE:
            self.fine = self._excesses([Bins.of(sample, j, FINE) for j in columns])
        self.excess = np.maximum(self.coarse, self.fine)

    def worth_encoding(self, *, with_spikes: bool) -> Iterator[tuple[int, ...]]:
        """Yield categories that indicators miss, shapes that smooth models miss, and pairs."""
        for j, (column, values) in enumerate(
            zip(self.sample.columns, self.sample.values.T, strict=True)
        ):
            is_wide = column.labels is not None and len(np.unique(values)) > INDICATORS
            has_spike = with_spikes and self.coarse[j] > 0 and len(self.bins[j].recurring) > 1
            if is_wide or has_spike or self.fine[j] > _CLEARLY_MORE * max(self.coarse[j], 0):
                yield (j,)
        # The smooth models see how two columns of measurements are related.
        discrete = {bins.column for bins in self.bins if len(bins.recurring) > 1}
        paired = sorted(np.argsort(-self.excess), key=lambda j: j not in discrete)[:_PAIRED_COLUMNS]
        pairs = [pair for pair in combinations(paired, 2) if pair[0] in discrete]
        cells = {j: self.bins[j](self.sample) for j in paired}
        gains = {
            (a, b): self._excess(cells[a] * len(self.bins[b]) + cells[b], len(pairs))
            - _CLEARLY_MORE * self.coarse[[a, b]].clip(0).sum()
            for a, b in pairs
        }
        best_pairs = sorted(gains, key=lambda pair: -gains[pair])[:_KEPT_PAIRS]
        yield from (pair for pair in best_pairs if gains[pair] > 0)

    def _excesses(self, bins: list[Bins]) -> Floats:
        return np.array([self._excess(bin_of(self.sample), len(bins)) for bin_of in bins])

    def _excess(self, cells: Integers, tries: int) -> float:
        """Return the cells' chi-squared statistic, less what chance gives in so many tries."""
        rows, share = np.bincount(cells), self.positive.mean()
        surplus = np.bincount(cells, self.positive - share)[rows > 0]
        statistic = surplus**2 @ (1 / rows[rows > 0]) / (share * (1 - share))
        return float(statistic - chdtri(max(len(surplus) - 1, 1), _FALSE_ALARM / tries))


def _cells(grid: Sequence[Bins], sample: Sample) -> Integers:
    return np.ravel_multi_index([bins(sample) for bins in grid], [len(bins) for bins in grid])


def _looked_up(grid: Sequence[Bins], table: Floats, sample: Sample) -> Floats:
    return table[_cells(grid, sample)]
