"""Finite-sample lower confidence bounds, from a score that was fixed before these rows were seen.

A *unit* is a row, or a group's rows in one class. Units must be independent, and identically
distributed within each class. Nothing else is assumed. They are dealt at random into blocks,
whose values are independent and have the wanted quantity as their mean.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.betting import mean_lower, p_value_above_half
from rocarc.core.objective import MAX_TILT

# For the variance of a block's value, where there are no training rows to guess it from.
_USUAL_VARIANCE = 0.1
# With a class this many times the size of a small one, each class's mean is bounded by itself.
_LOPSIDED = 3
_SMALL_CLASS = 100
# The two bounds then get these shares of the significance level.
_SMALL_CLASS_ALPHA, _LARGE_CLASS_ALPHA = 0.9, 0.1


@dataclass(frozen=True)
class Scored:
    """Each row's value, class and unit. Units are numbered from 0, and each lies in one class."""

    values: Floats
    positive: Bools
    unit: Integers

    @classmethod
    def of(cls, values: Floats, positive: Bools, group: Integers) -> "Scored":
        """Gather rows into units, whatever numbers their groups have."""
        return cls(values, positive, np.unique(2 * group + positive, return_inverse=True)[1])

    def with_values(self, values: Floats) -> "Scored":
        """Return the same rows with other values."""
        return Scored(values, self.positive, self.unit)

    @cached_property
    def units(self) -> list[Integers]:
        """Return the numbers of the positive units, and those of the negative ones."""
        sides = (self.positive, ~self.positive)
        return [np.flatnonzero(np.bincount(self.unit[side])) for side in sides]

    def deal(self, per_block: int, rng: np.random.Generator) -> tuple[Integers, Floats]:
        """Return each row's block, and a weight that sums to 1 over each class of each block."""
        n_blocks = max(min(map(len, self.units)) // per_block, 1)
        block = np.empty(self.unit.max() + 1, np.intp)
        share = 1 / np.bincount(self.unit)
        for units_of_class in self.units:
            block[units_of_class] = rng.permutation(len(units_of_class)) % n_blocks
            share[units_of_class] /= np.bincount(block[units_of_class])[block[units_of_class]]
        return block[self.unit], share[self.unit]


def auc_lower(held: Scored, pilot: Scored | None, alpha: float, rng: np.random.Generator) -> float:
    """Bound the values' AUC from below. The stakes are guessed from other rows, in ``pilot``."""
    return _bet(_block_aucs, held, pilot, alpha, rng)


def sum_lower(
    held: Scored, pilot: Scored, alpha: float, rng: np.random.Generator, *, coins: bool = False
) -> float:
    """Bound mean₊ + mean₋ of values in [0, 1] from below. The bound is never less than 1.

    ``coins`` says that each unit is 0 or 1 by construction, which allows an exact bound.
    """
    few, many = sorted(map(len, held.units))
    if few >= _SMALL_CLASS or many < _LOPSIDED * few:
        return 2 * _bet(_block_means, held, pilot, alpha, rng)
    # So few blocks could not use what the large class knows.
    bounds = []
    for units_of_class, pilot_units in zip(held.units, pilot.units, strict=True):
        share = _SMALL_CLASS_ALPHA if len(units_of_class) == few else _LARGE_CLASS_ALPHA
        values = _unit_means(held)[units_of_class]
        variance = float(_unit_means(pilot)[pilot_units].var())
        if coins:
            bounds.append(proportion_lower(int(values.sum()), len(values), share * alpha))
        else:
            bounds.append(mean_lower(rng.permutation(values), share * alpha, variance))
    return max(1.0, sum(bounds))


def proportion_lower(count: int, size: int, alpha: float) -> float:
    """Return Clopper and Pearson's one-sided lower bound on a proportion."""
    return float(betaincinv(count, size - count + 1, alpha)) if count else 0.0


def sines(angles: Scored) -> Scored:
    """Return sin v for the positives and cos v for the negatives. The means sum to at most L."""
    return angles.with_values(
        np.where(angles.positive, np.sin(angles.values), np.cos(angles.values))
    )


def hits(angles: Scored) -> Scored:
    """Return whether each row is on its class's side of π/4. The means sum to at most 1 + TV."""
    return angles.with_values(((angles.values > MAX_TILT) == angles.positive).astype(float))


def group_test(held: Scored, pilot: Scored | None, alpha: float, rng: np.random.Generator) -> float:
    """Test equal distributions by betting, since groups of unequal sizes are not exchangeable."""
    guesses = _block_aucs(pilot, *pilot.deal(1, rng)) if pilot else np.array([0.4, 1])
    # Half of the significance level may go to another test.
    return p_value_above_half(_block_aucs(held, *held.deal(1, rng)), guesses, alpha / 2)


def _bet(
    statistic: Callable[[Scored, Integers, Floats], Floats],
    held: Scored,
    pilot: Scored | None,
    alpha: float,
    rng: np.random.Generator,
) -> float:
    """Bound the mean of a block's statistic from below, from a floor of ½."""

    def guesses(per_block: int) -> tuple[float, Floats]:
        """Guess a block's variance, and the mean of each of its values."""
        if pilot is None:
            return _USUAL_VARIANCE / per_block, np.zeros(1)
        pilot_values = statistic(pilot, *pilot.deal(per_block, rng))
        pilot_values = pilot_values.reshape(len(pilot_values), -1)
        return float(pilot_values.mean(axis=1).var()), pilot_values.mean(axis=0)

    # Larger blocks compare more pairs, but fewer of them allow less at stake.
    per_block = max(1, int(np.sqrt(min(map(len, held.units)) * guesses(1)[0]) / 3 + 0.7))
    variance, centres = guesses(per_block)
    return mean_lower(statistic(held, *held.deal(per_block, rng)), alpha, variance, 0.5, centres)


def _block_aucs(rows: Scored, block: Integers, weight: Floats) -> Floats:
    """Return the AUC within each block."""
    level = np.unique(rows.values, return_inverse=True)[1]
    cells, cell = np.unique(block * len(level) + level, return_inverse=True)
    high, low = (np.bincount(cell, weight * side) for side in (rows.positive, ~rows.positive))
    # Each earlier block's negatives weigh 1 in all.
    owner = cells // len(level)
    return np.bincount(owner, high * (low.cumsum() - low / 2 - owner)).clip(0, 1)


def _block_means(rows: Scored, block: Integers, weight: Floats) -> Floats:
    sides = (rows.positive, ~rows.positive)
    return np.column_stack([np.bincount(block, weight * rows.values * side) for side in sides])


def _unit_means(rows: Scored) -> Floats:
    return np.bincount(rows.unit, rows.values) / np.bincount(rows.unit)
