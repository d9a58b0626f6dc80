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


@dataclass(frozen=True)
class Scored:
    """Each row's value, class and unit. Units are numbered from 0, and each lies in one class."""

    values: Floats
    positive: Bools
    unit: Integers

    @classmethod
    def of(cls, values: Floats, positive: Bools, group: Integers) -> "Scored":
        """Groups may have any numbers."""
        return cls(values, positive, np.unique(2 * group + positive, return_inverse=True)[1])

    def with_values(self, values: Floats) -> "Scored":
        """The same rows."""
        return Scored(values, self.positive, self.unit)

    @cached_property
    def units(self) -> list[Integers]:
        """The positive ones, and the negative."""
        sides = (self.positive, ~self.positive)
        return [np.flatnonzero(np.bincount(self.unit[side])) for side in sides]

    def deal(self, per_block: int, rng: np.random.Generator) -> tuple[Integers, Floats]:
        """Each row's block, and a weight that sums to 1 over each class of each block."""
        n_blocks = max(min(map(len, self.units)) // per_block, 1)
        block, share = np.empty(self.unit.max() + 1, np.intp), 1 / np.bincount(self.unit)
        for own in self.units:
            block[own] = rng.permutation(len(own)) % n_blocks
            share[own] /= np.bincount(block[own])[block[own]]
        return block[self.unit], share[self.unit]


def auc_lower(held: Scored, pilot: Scored | None, risk: float, rng: np.random.Generator) -> float:
    """For the AUC of the values. ``pilot`` holds other rows, from which the stakes are guessed."""
    return _bet(_block_aucs, held, pilot, risk, rng)


def sum_lower(
    held: Scored, pilot: Scored, risk: float, rng: np.random.Generator, *, coins: bool = False
) -> float:
    """For mean₊ + mean₋ of values in [0, 1]; 1 if it cannot be shown to exceed that.

    ``coins`` says that each unit is 0 or 1 by construction, which allows an exact bound.
    """
    few, many = sorted(map(len, held.units))
    if few >= _SMALL_CLASS or many < _LOPSIDED * few:
        return 2 * _bet(_block_means, held, pilot, risk, rng)
    # So few blocks could not use what the large class knows.
    bounds = []
    for own, known in zip(held.units, pilot.units, strict=True):
        share = 0.9 if len(own) == few else 0.1
        values, variance = _unit_means(held)[own], float(_unit_means(pilot)[known].var())
        if coins:
            bounds.append(proportion_lower(int(values.sum()), len(values), share * risk))
        else:
            bounds.append(mean_lower(rng.permutation(values), share * risk, variance))
    return max(1.0, sum(bounds))


def proportion_lower(count: int, size: int, risk: float) -> float:
    """Clopper and Pearson's."""
    return float(betaincinv(count, size - count + 1, risk)) if count else 0.0


def sines(angles: Scored) -> Scored:
    """Sin v for the positives and cos v for the negatives. Their means sum to at most L."""
    return angles.with_values(
        np.where(angles.positive, np.sin(angles.values), np.cos(angles.values))
    )


def hits(angles: Scored) -> Scored:
    """Whether each row is on its own side of π/4. The two means sum to at most 1 + TV."""
    return angles.with_values(((angles.values > MAX_TILT) == angles.positive).astype(float))


def group_test(held: Scored, pilot: Scored | None, risk: float, rng: np.random.Generator) -> float:
    """A p-value for equal distributions. It bets: groups of unequal sizes are not exchangeable."""
    guesses = _block_aucs(pilot, *pilot.deal(1, rng)) if pilot else np.array([0.4, 1])
    # Half of the risk may go to another test.
    return p_value_above_half(_block_aucs(held, *held.deal(1, rng)), guesses, risk / 2)


def _bet(
    statistic: Callable[[Scored, Integers, Floats], Floats],
    held: Scored,
    pilot: Scored | None,
    risk: float,
    rng: np.random.Generator,
) -> float:
    def guesses(per_block: int) -> tuple[float, Floats]:
        """A block's variance, and the mean of each of its values."""
        if pilot is None:
            return _USUAL_VARIANCE / per_block, np.zeros(1)
        known = statistic(pilot, *pilot.deal(per_block, rng))
        known = known.reshape(len(known), -1)
        return float(known.mean(axis=1).var()), known.mean(axis=0)

    # Larger blocks compare more pairs, but fewer of them allow less at stake.
    per_block = max(1, int(np.sqrt(min(map(len, held.units)) * guesses(1)[0]) / 3 + 0.7))
    variance, centres = guesses(per_block)
    return mean_lower(statistic(held, *held.deal(per_block, rng)), risk, variance, 0.5, centres)


def _block_aucs(rows: Scored, block: Integers, weight: Floats) -> Floats:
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
