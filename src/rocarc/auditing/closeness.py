"""How close the synthetic rows come to each real row. Nothing here knows a real row's side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer

from rocarc.auditing.shortlist import RareValues, coordinates, nearest_rows
from rocarc.core.arrays import Floats, Integers
from rocarc.inference.shared_rows import row_ids
from rocarc.reading.api import TEXTS, Column, Sample

# The nearest synthetic row is set against the next nine, which show how dense the region is.
_NEIGHBOURS = 10
# A shortlist has at least so many rows, and more while all take under a second to score.
_FEWEST_LISTED, _CHEAP_CELLS = 30, 50_000_000
# Each agrees between two texts as often as their words do, so a few show an edited copy.
_HASHES = 16
# Words that more of the real texts have, as those of a preamble, point to none of them.
_COMMON_WORDS, _FEWEST_COMMON = 0.05, 5
# So many cells of pairs stay in a core's cache.
_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Closeness:
    """How close the synthetic table comes to each real row."""

    # A row for each of four scores. Lower is closer.
    scores: Floats
    # The position of the synthetic row that shares most with it.
    twin: Integers

    @property
    def distance(self) -> Floats:
        """Gower's distance to the nearest synthetic row: 0 for a copy, 1 if nothing is alike."""
        return self.scores[0]


@dataclass(frozen=True)
class _Cells:
    """The real rows and then the synthetic ones, placed among the real values of each column."""

    # Numbers span 0 to 1. Two categories, or a value and a missing one, lie 1 or more apart.
    scaled: Floats
    # The shares of the real values that are less, and that are no greater.
    below: Floats
    up_to: Floats

    @classmethod
    def of(cls, columns: list[tuple[Floats, bool]], n_real: int) -> Self:
        cells = cls(*np.empty((3, len(columns[0][0]), len(columns)), np.float32))
        for j, (values, is_number) in enumerate(columns):
            distinct, codes = np.unique(values, return_inverse=True)
            rows = np.bincount(codes[:n_real], minlength=len(distinct))
            cells.up_to[:, j] = (rows.cumsum() / n_real)[codes]
            cells.below[:, j] = ((rows.cumsum() - rows) / n_real)[codes]
            scaled = np.arange(len(distinct), dtype=float)
            if is_number and len(seen := distinct[(rows > 0) & np.isfinite(distinct)]):
                low, high = seen[0] / 2, seen[-1] / 2
                scaled = (distinct / 2 - low).clip(low - high - 1, None) / (high - low or 1)
                scaled = np.nan_to_num(scaled.clip(-1, 2), nan=-2)
            cells.scaled[:, j] = scaled[codes]
        return cells

    def between(self, rows: slice, others: Integers, weights: Floats) -> tuple[Floats, Floats]:
        """Return Gower's distance, and the summed log shares of real values between two rows."""
        apart = np.minimum(np.abs(self.scaled[others] - self.scaled[rows, None]), 1)
        share = np.maximum(self.up_to[others], self.up_to[rows, None])
        share -= np.minimum(self.below[others], self.below[rows, None])
        # A float32 share of one row in many millions can round to 0.
        np.maximum(share, np.where(apart == 1, np.float32(1), np.float32(1e-7)), out=share)
        return apart @ weights / weights.sum(), np.log(share) @ weights


def closeness(real: Sample, synthetic: Sample, rng: np.random.Generator) -> Closeness:
    """Score each real row against a shortlist of the distinct synthetic rows."""
    distinct = np.unique(row_ids(synthetic.values), return_index=True)[1]
    n_real = len(real.rows)
    columns, weights = _compared_columns(real, synthetic, distinct)
    cells, are_numbers = _Cells.of(columns, n_real), [is_number for _, is_number in columns]
    del columns

    count = max(_FEWEST_LISTED, _CHEAP_CELLS // (n_real * len(weights)))
    listed: Integers
    if count >= len(distinct):
        listed, rare = np.broadcast_to(np.arange(len(distinct)), (n_real, len(distinct))), None
    else:
        points = coordinates(cells.scaled, cells.below, are_numbers, weights, rng)
        listed = nearest_rows(points[:n_real], points[n_real:], min(count, 200), rng)
        del points
        rare = RareValues(cells.scaled, n_real)

    scores, twin = np.empty((4, n_real)), np.empty(n_real, np.intp)
    step = max(1, _CELLS_AT_ONCE // (listed.shape[1] * len(weights)))
    for start in range(0, n_real, step):
        rows = slice(start, min(start + step, n_real))
        others = np.sort(np.hstack([listed[rows], rare.holders(rows)]) if rare else listed[rows])
        distance, likeness = cells.between(rows, others + n_real, weights)
        # A row that is listed twice must not count as its own runner-up.
        is_repeat = np.diff(others, prepend=-1) == 0
        distance[is_repeat], likeness[is_repeat] = 1, 0
        twin[rows] = distinct[others[np.arange(len(others)), likeness.argmin(axis=1)]]
        (near, usual), (best, rest) = _best_and_rest(distance), _best_and_rest(likeness)
        scores[:, rows] = near, near / (usual + 1e-12), best, best - rest
    return Closeness(scores, twin)


def _best_and_rest(values: Floats) -> tuple[Floats, Floats]:
    """Return each row's least value, and the mean of the next few."""
    least = np.sort(values)[:, :_NEIGHBOURS]
    return least[:, 0], least[:, min(1, least.shape[1] - 1) :].mean(axis=1)


def _compared_columns(
    real: Sample, synthetic: Sample, distinct: Integers
) -> tuple[list[tuple[Floats, bool]], Floats]:
    """Return each column's values and whether they are numbers, and the columns' weights.

    The weights keep a long vector or a text from drowning the other columns.
    """
    columns, weights, n_real = [], [], len(real.rows)
    n_dimensions = sum(column.is_dimension for column in real.columns)
    for j, column in enumerate(real.columns):
        values = np.concatenate([real.values[:, j], synthetic.values[distinct, j]])
        if not column.measure_of:
            columns.append((values, column.labels is None))
            weights.append(n_dimensions**-0.5 if column.is_dimension else 1)
        if column.kind == TEXTS:
            columns += [(hashed, False) for hashed in _least_hashes(column, values, n_real)]
            weights += [_HASHES**-0.5] * _HASHES
    return columns, np.array(weights, np.float32)


def _least_hashes(column: Column, values: Floats, n_real: int) -> Iterator[Floats]:
    """Yield MinHash: each whole text's least word or pair of words, under a few random orders.

    Common words come last in every order, so that a long shared part hides nothing.
    """
    texts = [f"{text} ." for text in (*column.labels, "")]
    counter = HashingVectorizer(token_pattern=r"\w+|\.$", ngram_range=(1, 2), n_features=2**30)
    words, codes = counter.transform(texts), np.nan_to_num(values, nan=-1).astype(np.intp)
    real_texts = np.unique(codes[:n_real])
    n_holders = pd.Series(words[real_texts].indices).value_counts()
    common = n_holders.index[n_holders > max(_FEWEST_COMMON, _COMMON_WORDS * len(real_texts))]
    penalty = pd.Index(words.indices).isin(common).astype(np.uint64) << np.uint64(52)
    for k in range(_HASHES):
        order = pd.util.hash_array(words.indices.astype(np.int64) + (k << 32)) >> 12
        yield np.minimum.reduceat(order + penalty, words.indptr[:-1])[codes].astype(float)
