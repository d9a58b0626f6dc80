"""Finite-sample lower confidence bounds, from a score that was fixed before these rows were seen.

Rows must be independent, and identically distributed within each class. Nothing else is assumed.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, rel_entr

from rocarc.core.arrays import Bools, Floats
from rocarc.core.objective import MAX_TILT
from rocarc.core.roc import auc

_PERMUTATIONS = 1999
_RANK_LEVELS = 512
_VALUE_LEVELS = 4096
# Shares of the capital at stake. The small ones suit large samples.
_STAKES = np.append(np.geomspace(0.002, 0.7, 10), [0.9, 0.99])[:, None]


@dataclass(frozen=True)
class Certificate:
    """Each bound holds at the stated level on its own, not jointly."""

    arc_length: float
    max_auc: float
    tv: float
    p_value: float


def certify(
    scores: Floats, angle: Floats, positive: Bools, confidence: float, rng: np.random.Generator
) -> Certificate:
    """Bounds made of two classes' bounds give each class half the risk."""
    risk = 1 - confidence
    sines, cosines = np.sin(angle[positive]), np.cos(angle[~positive])
    correct = (angle > MAX_TILT) == positive
    rates = (proportion_lower(correct[side], risk / 2) for side in (positive, ~positive))
    return Certificate(
        arc_length=max(2**0.5, mean_lower(sines, risk / 2) + mean_lower(cosines, risk / 2)),
        max_auc=auc_lower(auc(scores, positive), min(len(sines), len(cosines)), risk),
        tv=max(0.0, sum(rates) - 1),
        p_value=p_value(scores, positive, rng),
    )


def auc_lower(observed: float, smaller_class: int, risk: float) -> float:
    """The least A ≥ ½ with m·KL(observed ‖ A) ≤ log(1/risk): Hoeffding's bound for U-statistics."""

    def surprise(truth: float) -> float:
        return smaller_class * _kl(observed, truth) + float(np.log(risk))

    if observed <= 0.5 or surprise(0.5) <= 0:
        return 0.5
    return float(brentq(surprise, 0.5, observed))


def mean_lower(values: Floats, risk: float) -> float:
    """A betting bound on the mean of values in [0, 1].

    Staking a share λ on each value against a mean m multiplies the capital by 1 + λ(x/m - 1).
    If the mean is at most m, the capital averaged over stakes has expectation at most 1, and
    by Markov's inequality it reaches 1/risk with probability at most risk.
    """
    # Rounding down keeps the bound valid, and its cost independent of the sample size.
    levels, counts = np.unique(np.floor(values * _VALUE_LEVELS) / _VALUE_LEVELS, return_counts=True)

    def surprise(mean: float) -> float:
        log_capital = np.log1p(_STAKES * (levels / mean - 1)) @ counts
        return float(np.logaddexp.reduce(log_capital) + np.log(risk / len(_STAKES)))

    return 0.0 if surprise(1e-9) <= 0 else float(brentq(surprise, 1e-9, 1.0))


def proportion_lower(successes: Bools, risk: float) -> float:
    """The one-sided Clopper-Pearson bound."""
    count = np.count_nonzero(successes)
    return float(betaincinv(count, len(successes) - count + 1, risk)) if count else 0.0


def p_value(scores: Floats, positive: Bools, rng: np.random.Generator) -> float:
    """A one-sided permutation test of the positives' mid-rank sum.

    A permutation matters only through how many positives land on each distinct score, so those
    counts are drawn directly. Many distinct scores are first merged, blind to the labels.
    """
    n_pos = np.count_nonzero(positive)
    _, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    if len(sizes) > _RANK_LEVELS:
        level = ((2 * sizes.cumsum() - sizes) * _RANK_LEVELS // (2 * len(scores)))[level]
        sizes = np.bincount(level)
    twice_rank = 2 * sizes.cumsum() - sizes
    # Both draw from one law. The first costs a step a row, and the second several a level.
    method: Literal["count", "marginals"] = "count" if len(scores) < 8 * len(sizes) else "marginals"
    counts = rng.multivariate_hypergeometric(sizes, int(n_pos), _PERMUTATIONS, method)
    permuted = counts @ twice_rank
    hits = np.count_nonzero(permuted >= twice_rank[level[positive]].sum())
    value = float((1 + hits) / (1 + _PERMUTATIONS))
    if hits:
        return value
    exponent = min(n_pos, len(scores) - n_pos) * _kl(max(auc(scores, positive), 0.5), 0.5)
    return min(value, max(float(np.exp(-exponent)), 1e-300))


def _kl(first: float, second: float) -> float:
    return float(rel_entr(first, second) + rel_entr(1 - first, 1 - second))
