"""Pairwise AUC maximisation: the mean loss of z = s(x⁺) - s(x⁻) over all pairs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from rocarc.core.arrays import Bools, Floats
from rocarc.core.design import Basis, Solution
from rocarc.core.unconstrained import USUAL, Stop, minimise

# Margins in (and free to overwrite); each one's loss and derivative out.
PairLoss: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]

_TILE = 256


def _squared(margin: Floats) -> tuple[Floats, Floats]:
    margin -= 1
    return margin * margin, np.multiply(margin, 2, out=margin)


def _squared_hinge(margin: Floats) -> tuple[Floats, Floats]:
    return _squared(np.minimum(margin, 1, out=margin))


def _logistic(margin: Floats) -> tuple[Floats, Floats]:
    # NumPy's exp and log1p are vectorised, whereas logaddexp and expit take one value at a time.
    odds = np.exp(-np.abs(margin))
    slope = np.maximum(odds, margin < 0) / (-1 - odds)
    return np.log1p(odds) - np.minimum(margin, 0), slope


PAIR_LOSSES: dict[str, PairLoss] = {
    "squared": _squared,
    "squared_hinge": _squared_hinge,
    "logistic": _logistic,
}


def fit_pairwise(
    basis: Basis,
    loss: str,
    *,
    naive: bool = False,
    stop: Stop = USUAL,
    start: Solution | None = None,
) -> Solution:
    """Minimise a pairwise loss, in the cheapest form that it has unless ``naive``.

    The pairs leave the intercept free. It puts zero midway between the classes' mean scores.
    """
    design = basis.design
    mean_pos = basis.weighted_sum(design.mass * design.positive)
    mean_neg = basis.weighted_sum(design.mass * ~design.positive)
    if loss == "squared" and not naive:
        return _closed_form(basis, mean_pos, mean_neg)
    if not naive:
        # The squared loss's solution is near, and costs no pass over the rows.
        start = start or _closed_form(basis, mean_pos, mean_neg)
    by_sorting = loss == "squared_hinge" and not naive
    solution = minimise(
        basis, sorted_hinge if by_sorting else partial(all_pairs, PAIR_LOSSES[loss]), start, stop
    )
    midpoint = float((mean_pos + mean_neg) @ basis.start(solution)) / 2
    return replace(solution, intercept=solution.intercept - midpoint)


def all_pairs(
    loss: PairLoss, scores: Floats, positive: Bools, mass: Floats
) -> tuple[float, Floats]:
    """Visit every pair, in tiles that stay in the cache: O(n₊n₋) time, O(n) memory."""
    high, low = scores[positive], scores[~positive]
    high_mass, low_mass = mass[positive], mass[~positive]
    value, d_high, d_low = 0.0, np.zeros_like(high), np.zeros_like(low)
    for i in (slice(start, start + _TILE) for start in range(0, len(high), _TILE)):
        for j in (slice(start, start + _TILE) for start in range(0, len(low), _TILE)):
            losses, slope = loss(high[i, None] - low[j])
            value += float(high_mass[i] @ losses @ low_mass[j])
            d_high[i] += slope @ low_mass[j]
            d_low[j] -= high_mass[i] @ slope
    slope = np.empty_like(scores)
    slope[positive], slope[~positive] = d_high, d_low
    return value, mass * slope


def sorted_hinge(scores: Floats, positive: Bools, mass: Floats) -> tuple[float, Floats]:
    """Return the squared hinge loss and its derivatives in O(n log n).

    With the positives moved down by 1, a pair costs the squared distance by which its negative
    lies above its positive, so running sums in sorted order give every row's share.
    """
    moved = scores - positive
    order = np.argsort(moved)
    moved, is_pos, mass = moved[order], positive[order], mass[order]
    # With the median as origin, and each sum begun where its class is wrong, a wild score on its
    # own side costs the others no precision.
    moved -= moved[len(moved) // 2]
    pos_below, pos_sum = np.cumsum(mass * is_pos), np.cumsum(mass * moved * is_pos)
    neg_above = np.cumsum((mass * ~is_pos)[::-1])[::-1]
    neg_sum = np.cumsum((mass * moved * ~is_pos)[::-1])[::-1]
    half_slope = mass * np.where(is_pos, neg_above * moved - neg_sum, pos_below * moved - pos_sum)
    slope = np.empty_like(scores)
    slope[order] = 2 * half_slope
    # The loss is homogeneous of degree two in the moved scores.
    return float(half_slope @ moved), slope


def _closed_form(basis: Basis, mean_pos: Floats, mean_neg: Floats) -> Solution:
    """Minimise the squared loss, which needs only the class means and second moments.

    Adding the square of θ'(μ₊ + μ₋) changes no margin and settles the intercept.
    """
    means = np.outer(mean_pos, mean_pos) + np.outer(mean_neg, mean_neg)
    difference = mean_pos - mean_neg
    theta = np.linalg.solve(np.eye(len(means)) + means - basis.penalty / 2, difference)
    return Solution(*basis.coefficients(theta), float(1 - theta @ difference), 1, converged=True)
