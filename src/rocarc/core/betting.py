"""Bets against a mean, for independent values in [0, 1] that all have it.

Staking λ < 1/m on a value x multiplies the capital by 1 + λ(x - m). If the mean is at most m and
each stake depends on earlier values alone, then by Ville's inequality the capital ever grows
1/δ-fold with probability at most δ. The stakes below only make that happen sooner.

Independent sources whose means average to at most m can be bet on together, at one stake: each
factor has the mean 1 + λ(μₖ - mₖ), and their product is at most 1 if the mₖ average to m, since a
geometric mean is at most the arithmetic one.
"""

from typing import Any

import numpy as np
from scipy.special import ndtri

from rocarc.core.arrays import Floats

# The means that are tried, in this order.
_GRID = np.arange(1, 4000) / 4000
# Against a mean of ½, a stake of 2 could lose everything.
_LARGEST_STAKE = 1.98
# The stakes are set anew at most this many times. Like the numbers below, this changes only how
# tight a bound is, and not whether it holds.
_MOST_ROUNDS = 120
_SMALLEST_STAKE = 0.2
# Aiming a little past the goal keeps the last stakes from dwindling.
_OVERSHOOT = 1.15
# How many values a guess made beforehand counts for.
_GUESS_WEIGHT = 5


def mean_lower(
    values: Floats, alpha: float, variance: float, floor: float = 0.0, centres: Floats | float = 0.0
) -> float:
    """Return a lower confidence bound on the mean, at the significance level ``alpha``.

    It is the last mean above ``floor`` that is rejected with all before it, or else ``floor``.

    ``values`` may have a column for each of several independent sources, and the bound is then on
    the average of their means. ``variance`` is a guess for a row's average, and ``centres`` one
    for each source's mean. Neither has seen the values.
    """
    columns = values.reshape(len(values), -1)
    offsets = np.subtract(centres, np.mean(centres))
    # Stopping the grid at the values' own mean saves time, and can only lower the bound.
    means = tried = _GRID[(floor < _GRID) & (values.mean() > _GRID)]
    # Among many values one is likely to be 0, and must not take nearly everything.
    most_at_stake = max(0.85, 1 - len(values) / 200)
    # The means that are still open, and the logarithm of alpha times capital for each.
    wealth = np.full(len(means), np.log(alpha))
    seen, total, squares = 0, 0.0, 0.0
    for batch in np.array_split(columns, min(len(values), _MOST_ROUNDS)):
        scatter = squares - total**2 / max(seen, 1) + _GUESS_WEIGHT * variance
        spread_left = np.sqrt(max(scatter, 1e-12) / (seen + _GUESS_WEIGHT) * (len(values) - seen))
        stake = _deadline_stake(wealth, spread_left) / columns.shape[1]
        stake = np.minimum(stake, most_at_stake / (means + np.max(offsets)))
        wealth += np.log1p(stake * ((batch - offsets).reshape(-1, 1) - means)).sum(axis=0)
        means, wealth = means[wealth < 0], wealth[wealth < 0]
        averages = batch.mean(axis=1)
        seen += len(batch)
        total += float(averages.sum())
        squares += float(averages @ averages)
    return float(tried[tried < means.min(initial=1)].max(initial=floor))


def p_value_above_half(values: Floats, guesses: Floats, goal: float) -> float:
    """Return a p-value against a mean of ½: one over the largest capital.

    ``guesses`` resemble the values. The stakes aim at a p-value of ``goal``, and from there on at
    the fastest growth.
    """
    capital, peak, seen = 0.0, 0.0, 0
    gain_sum, square_sum = (_GUESS_WEIGHT * np.mean((guesses - 0.5) ** power) for power in (1, 2))
    for gains in np.array_split(values - 0.5, min(len(values), _MOST_ROUNDS)):
        mean = gain_sum / (seen + _GUESS_WEIGHT)
        square = max(square_sum / (seen + _GUESS_WEIGHT), 1e-9)
        stake = mean / square
        if peak + np.log(goal) < 0:
            spread_left = np.sqrt(square * (len(values) - seen))
            stake = max(stake, _deadline_stake(capital + np.log(goal), spread_left))
        capital += np.log1p(np.clip(stake, _SMALLEST_STAKE, _LARGEST_STAKE) * gains).sum()
        peak = max(peak, capital)
        seen += len(gains)
        gain_sum += gains.sum()
        square_sum += gains @ gains
    return max(float(np.exp(-peak)), 1e-300)


def _deadline_stake(wealth: Any, spread_left: float) -> Any:
    """Return the stake most likely to raise a log capital to 0 in time, were the sum normal."""
    share = np.exp(np.maximum(wealth, -200)) / _OVERSHOOT
    return np.exp(-(ndtri(share) ** 2) / 2) / (np.sqrt(2 * np.pi) * share * spread_left)
