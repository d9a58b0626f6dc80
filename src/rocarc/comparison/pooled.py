"""A permutation test on all rows, which needs no split and so suits small samples.

Each statistic is a function of the labels' correlations with some features. The features are made
from the pooled rows after a shuffle, so they know neither the labels nor the rows' order.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import ndtri, xlogy
from scipy.stats import rankdata

from rocarc.comparison.scoring.encoding import commonest
from rocarc.comparison.scoring.texts import word_table
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.permutation import fused_test, permutations_for
from rocarc.inference.shared_rows import is_repeated
from rocarc.inference.units import Split
from rocarc.reading.api import TEXTS, Sample

# These four keep the test within seconds. With more rows the score's test is as strong.
MOST_POOLED_ROWS, _MOST_CELLS, _MOST_INDICATORS, _MOST_AXES = 6000, 12_000_000, 1000, 200
# Rarer values could not reach the 5% level even if one sample held them all.
_FEWEST_ROWS = 4
# The least and the greatest share of the significance level for the test that keeps repeated rows.
_WEIGHT_OF_REPEATS = (0.1, 0.5)
# The rest, and the families' weights, were set for power on the benchmarks. Any would be valid.
_TAILS = (0.015, 0.06)
_COMMON_NUMBERS, _COMMON_CATEGORIES = 3, 40
_PAIRED_AXES, _LANDMARKS, _RIDGE = 24, 200, 0.15
# A bandwidth is the distance within which this share of the pairs lie.
_RANK_NEIGHBOURS, _RAW_NEIGHBOURS = (0.025, 0.1, 0.5), (0.03, 0.09, 0.2)


@dataclass(frozen=True)
class _Family:
    """Statistics of the sums of these features over the positives, and the weight of each."""

    features: Floats
    statistics: Callable[[Floats], list[Floats]]
    weights: tuple[float, ...]


def pooled_test(pool: Sample, split: Split, alpha: float) -> float:
    """Return the p-value for equal distributions."""
    every_row = np.ones(len(split.positive), bool)
    has_twins = not split.grouped and split.unit.max() + 1 < len(split.unit)
    repeats = is_repeated(pool.values, split.positive) if has_twins else ~every_row
    if not repeats.any():
        return _permutation_test(pool, split, every_row, alpha)

    # A row that repeats cannot be matched with its twin. Leaving out only the twins that are known
    # would favour such rows on the side with fewer new ones. So one test leaves out every row that
    # repeats as well, and another, which can see a change in those, leaves out nothing.
    n_without_twin = (np.bincount(split.unit)[split.unit] == 1).sum()
    weight = float(np.clip(repeats.sum() / n_without_twin, *_WEIGHT_OF_REPEATS))
    p_unique = _permutation_test(pool, split, ~repeats, (1 - weight) * alpha)
    apart = replace(split, unit=np.arange(len(split.unit)))
    p_all = _permutation_test(pool, apart, every_row, weight * alpha)
    return min(1.0, p_unique / (1 - weight), p_all / weight)


def _permutation_test(pool: Sample, split: Split, is_eligible: Bools, alpha: float) -> float:
    rows, rng = _independent_rows(split, is_eligible, len(pool.columns)), split.rng
    positive = split.positive[rows]
    if positive.all() or not positive.any():
        return 1.0
    families = [
        _Family(family.features.astype(np.float32), family.statistics, family.weights)
        for family in _families(pool.take(rows), int(positive.sum()), rng)
        if family.features.size
    ]
    if not families:
        return 1.0
    widest = max(len(rows), *(family.features.shape[1] for family in families))
    values = []
    for labels in _labellings(positive, permutations_for(alpha), 2_000_000 // widest, rng):
        statistics = [row for one in families for row in one.statistics(labels @ one.features)]
        values.append(np.array(statistics, float))
    return fused_test(np.hstack(values), np.concatenate([one.weights for one in families]))


def _independent_rows(split: Split, is_eligible: Bools, n_columns: int) -> Integers:
    """Take one random row of each unit, in random order. A coin gives a shared group to a side."""
    positive, unit, rng = split.positive, split.unit, split.rng
    in_pos, in_neg = (np.bincount(unit, side & is_eligible) > 0 for side in (positive, ~positive))
    shared, goes_first = in_pos & in_neg, rng.random(len(in_pos)) < 0.5
    counts_for_side = positive == np.where(shared, goes_first, in_pos)[unit]
    if not split.grouped:
        # Twins would dilute the rows that can differ. They stand in only for a side with few.
        n_pos, n_neg = (in_pos & ~shared).sum(), (in_neg & ~shared).sum()
        counts_for_side = ~shared[unit] | np.where(positive, 2 * n_pos < n_neg, 2 * n_neg < n_pos)
    rows = rng.permutation(np.flatnonzero(counts_for_side & is_eligible))
    # They are shuffled again, since large groups' first rows come early.
    rows = rng.permutation(rows[np.unique(unit[rows], return_index=True)[1]])
    most = min(MOST_POOLED_ROWS, _MOST_CELLS // n_columns)
    few, many = sorted((rows[positive[rows]], rows[~positive[rows]]), key=len)
    few = few[: most // 2]
    return rng.permutation(np.concatenate([few, many[: most - len(few)]]))


def _labellings(
    positive: Bools, count: int, at_once: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield the true labels, and then so many permutations of them, a row each."""
    for start in range(0, count + 1, at_once):
        labels = np.tile(positive.astype(np.float32), (min(at_once, count + 1 - start), 1))
        shuffled = labels[start == 0 :]
        rng.permuted(shuffled, axis=1, out=shuffled)
        yield labels


def _families(sample: Sample, n_pos: int, rng: np.random.Generator) -> Iterator[_Family]:
    matrix, categorical = sample.values, np.array([c.labels is not None for c in sample.columns])
    for column, values in zip(sample.columns, matrix.T, strict=True):
        if column.kind == TEXTS:
            yield _values(word_table(column.texts(values))[0], n_pos)
    numbers = matrix[:, ~categorical]
    ranks = pd.DataFrame(numbers).rank().to_numpy()
    ranks = np.nan_to_num(ranks / (1 + (~np.isnan(numbers)).sum(axis=0)), nan=0.5)
    levels = [_common(column, _COMMON_CATEGORIES) for column in matrix[:, categorical].T]
    flags = np.hstack([np.isnan(matrix)[:, np.isnan(matrix).any(axis=0)], *levels])

    indicators = np.hstack([flags, *_odd_numbers(numbers, ranks)])
    yield _values(indicators[:, rng.permutation(indicators.shape[1])[:_MOST_INDICATORS]], n_pos)
    marginals = _standard(np.hstack([ranks, flags]))
    if not marginals.size:
        return
    yield _Family(marginals, _largest_and_sum, (0.16, 0.12))
    yield _Family(
        _standard(rankdata(np.abs(ranks - 0.5), axis=0) ** 2), _largest_and_sum, (0.04, 0.04)
    )

    # Indicators keep their own small scale, or a rare one would set the distances.
    normal, even, raw = (
        _narrowed(np.hstack([scaled, 2 * flags]), rng)
        for scaled in (ndtri(ranks), 12**0.5 * ranks, _tamed(numbers))
    )
    if normal.shape[1] > 1:
        yield from _relations(normal)
    # Local structure shows only with many rows for each column.
    weight = 0.015 + 0.15 * len(matrix) / (200 * matrix.shape[1] + len(matrix) / 4)
    yield from _kernels(even, _RANK_NEIGHBOURS, weight)
    yield from _kernels(raw, _RAW_NEIGHBOURS, weight)


def _tamed(numbers: Floats) -> Floats:
    """Scale the columns in their own shapes, with the tails drawn in."""
    # Twice a larger number, such as a code for missing values, could overflow.
    frame = pd.DataFrame(np.where(np.isinf(numbers), np.nan, numbers).clip(-1e300, 1e300))
    low, centre, high = frame.quantile([0.05, 0.5, 0.95], interpolation="nearest").to_numpy()
    reach = np.where(high > low, high - low, np.inf)
    return np.nan_to_num(
        3 * (frame.to_numpy().clip(2 * low - high, 2 * high - low) - centre) / reach
    )


def _standard(features: Floats) -> Floats:
    """Centre and scale the features, and drop the constant ones."""
    features = features[:, features.std(axis=0) > 1e-6]
    return (features - features.mean(axis=0)) / features.std(axis=0)


def _narrowed(features: Floats, rng: np.random.Generator) -> Floats:
    """Centre the features, and project them at random if they are very many."""
    if features.shape[1] > _MOST_AXES:
        features = features @ rng.standard_normal((features.shape[1], _MOST_AXES))
    return features - features.mean(axis=0)


def _largest_and_sum(sums: Floats) -> list[Floats]:
    return [(sums**2).max(axis=1), (sums**2).sum(axis=1)]


def _sum(sums: Floats) -> list[Floats]:
    return [(sums**2).sum(axis=1)]


def _common(column: Floats, most: int) -> Bools:
    return column[:, None] == commonest(column, most, _FEWEST_ROWS)


def _odd_numbers(numbers: Floats, ranks: Floats) -> Iterator[Bools]:
    """Yield indicators of whole numbers among fractions, of values that recur, and of tails."""
    whole = numbers == np.rint(numbers)
    yield whole[:, whole.any(axis=0) & (numbers > np.floor(numbers)).any(axis=0)]
    for column in numbers.T:
        yield _common(column, _COMMON_NUMBERS)
    for tail in _TAILS:
        if tail * len(ranks) >= 2 * _FEWEST_ROWS:
            yield from (ranks < tail, ranks > 1 - tail)


def _values(indicators: Any, n_pos: int) -> _Family:
    """Take the largest likelihood ratio among the indicators, which suits rare ones."""
    n, totals = indicators.shape[0], indicators.sum(axis=0)
    counts = np.arange(n + 1)
    entropy = xlogy(counts, counts)
    margins = (
        entropy[totals] + entropy[n - totals] + entropy[n_pos] + entropy[n - n_pos] - entropy[n]
    )

    def largest(sums: Floats) -> list[Floats]:
        hits = np.rint(sums).astype(np.intp)
        cells = (hits, totals - hits, n_pos - hits, n - n_pos - totals + hits)
        return [(sum(entropy[cell] for cell in cells) - margins).max(axis=1).round(8)]

    return _Family(indicators, largest, (0.12,))


def _relations(centred: Floats) -> Iterator[_Family]:
    """Whiten, and look for shifts against the correlation and changes of scale or correlation."""
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    ridge = variances.mean() * (0.001 + len(variances) / len(centred))
    white = centred @ axes / np.sqrt(variances.clip(0) + ridge)
    yield _Family(white, _sum, (0.08,))
    yield _Family(_standard(rankdata((white**2).sum(axis=1))[:, None]), _sum, (0.06,))
    # A tight relation among columns shows along the weakest axes, which the ridge has muted.
    tight = (centred @ axes) ** 2 @ (1 / (variances.clip(0) + 0.002 * variances.mean()))
    yield _Family(_standard(rankdata(tight.round(6))[:, None]), _sum, (0.03,))
    # Turned back, so that a product concerns two columns; many are cut to their main axes.
    near = white @ axes.T if len(axes) <= _PAIRED_AXES else white[:, -_PAIRED_AXES:]
    first, second = np.triu_indices(near.shape[1])
    near = near.clip(-3, 3).astype(np.float32)
    yield _Family(_standard(near[:, first] * near[:, second]), _largest_and_sum, (0.04, 0.06))


def _kernels(rows: Floats, neighbours: tuple[float, ...], weight: float) -> Iterator[_Family]:
    """Yield Gaussian kernels from near to far, with the weaker principal directions scaled up."""
    squares = cdist(rows, rows[:_LANDMARKS], "sqeuclidean")
    between = squares[:_LANDMARKS]
    if not between.any():
        return
    for width in np.quantile(between[between > 0], neighbours):
        kernel = np.exp((-squares / (2 * width)).clip(-30), dtype=np.float32)
        strengths, axes = np.linalg.eigh(kernel[:_LANDMARKS])
        kept = strengths > 1e-3 * strengths[-1]
        features = (kernel - kernel.mean(axis=0)) @ (axes[:, kept] / np.sqrt(strengths[kept]))
        variances, axes = np.linalg.eigh(features.T @ features)
        if variances[-1] > 0:
            scaled = axes / np.sqrt(variances.clip(0) + _RIDGE * variances[-1])
            yield _Family(features @ scaled, _sum, (weight,))
