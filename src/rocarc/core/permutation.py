"""Permutation tests of equal distributions. They are exact for independent rows."""

import math
from typing import Literal

import numpy as np
from scipy.special import gammaincc, rel_entr

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.roc import auc

_RANK_LEVELS = 512
_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 999, 49_999
# A permuted rank sum is cheap, so that test takes more.
_FEWEST_FOR_RANKS = 1999
# Statistics are summed in float32, so values this close are ties.
_TIED = 1e-4


def permutations_for(alpha: float) -> int:
    """Return how many permutations let a p-value fall well below this significance level."""
    return min(max(_FEWEST_PERMUTATIONS, math.ceil(10 / alpha)), _MOST_PERMUTATIONS)


def at_most(rows: Integers, positive: Bools, most: int, rng: np.random.Generator) -> Integers:
    """Return a random subset of these rows with no more than ``most`` of each class, in order."""
    sides = (rows[positive[rows]], rows[~positive[rows]])
    return np.sort(np.concatenate([rng.permutation(side)[:most] for side in sides]))


def fused_test(statistics: Floats, weights: Floats) -> float:
    """Fuse statistics into one p-value. Each row has an observed value, then the permuted ones.

    Each value becomes a rough tail probability, by a gamma distribution with its row's first three
    moments. That treats all columns alike, so the first one's rank among them is still exact.
    """
    deviation = statistics - statistics.mean(axis=1, keepdims=True)
    spread = deviation.std(axis=1)
    varies = spread > _TIED * np.abs(statistics).max(axis=1)
    standard = deviation[varies] / spread[varies, None]
    shape = 4 / (standard**3).mean(axis=1, keepdims=True).clip(0.1) ** 2
    tail = gammaincc(shape, (shape + np.sqrt(shape) * standard).clip(0))
    evidence = weights[varies] @ (1 / tail.clip(1e-200))
    return float(np.mean(~(evidence < evidence[0] * (1 - _TIED))))


def rank_test(scores: Floats, positive: Bools, alpha: float, rng: np.random.Generator) -> float:
    """Return the p-value of a one-sided permutation test of the positives' mid-rank sum.

    A permutation matters only through how many positives land on each distinct score, so those
    counts are drawn directly. Many distinct scores are first merged, blind to the labels.
    """
    n_pos = np.count_nonzero(positive)
    count = max(_FEWEST_FOR_RANKS, permutations_for(alpha))
    _, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    if len(sizes) > _RANK_LEVELS:
        level = ((2 * sizes.cumsum() - sizes) * _RANK_LEVELS // (2 * len(scores)))[level]
        sizes = np.bincount(level)
    twice_rank = 2 * sizes.cumsum() - sizes
    # Both draw from one distribution. The first costs a step a row, and the second several a level.
    method: Literal["count", "marginals"] = "count" if len(scores) < 8 * len(sizes) else "marginals"
    counts = rng.multivariate_hypergeometric(sizes, int(n_pos), count, method)
    permuted = counts @ twice_rank
    hits = np.count_nonzero(permuted >= twice_rank[level[positive]].sum())
    value = float((1 + hits) / (1 + count))
    if hits:
        return value
    exponent = min(n_pos, len(scores) - n_pos) * _kl(max(auc(scores, positive), 0.5), 0.5)
    return min(value, max(float(np.exp(-exponent)), 1e-300))


def _kl(first: float, second: float) -> float:
    """Return the Kullback-Leibler divergence between two coins."""
    return float(rel_entr(first, second) + rel_entr(1 - first, 1 - second))
