"""Which real units the generator saw, and what a random split would make of a set of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import hypergeom, nbinom

from rocarc.core.arrays import Bools, Integers

# A p-value is never shown as 0.
SMALLEST_P_VALUE = 1e-300


@dataclass(frozen=True)
class Sides:
    """The units of the real rows. A unit is a row, or one table's rows of a subject or a block."""

    # Each real row's unit, numbered from 0.
    unit: Integers
    # For each unit, whether it is of the training table.
    is_train: Bools
    # Whether the training units are a subsample of all that the generator saw.
    is_subsample: bool = False

    @classmethod
    def of(cls, is_train_row: Bools, unit: Integers, *, is_subsample: bool = False) -> Self:
        """Give each unit a number. A subject that is in both tables makes two."""
        codes, numbers = np.unique(2 * unit + is_train_row, return_inverse=True)
        return cls(numbers, codes % 2 == 1, is_subsample)

    @property
    def is_train_row(self) -> Bools:
        """For each real row, whether it is of the training table."""
        return self.is_train[self.unit]

    @property
    def n_train(self) -> int:
        """The number of training units."""
        return int(self.is_train.sum())

    def among(self, units: Integers) -> Bools:
        """Say for each unit whether it is one of these."""
        return np.bincount(units, minlength=len(self.is_train)) > 0

    def p_values(self, is_chosen: Bools, is_eligible: Bools | None = None) -> tuple[float, float]:
        """Return the chance of so many training units among the chosen, and of so many held-out.

        This is Fisher's exact test. The units must have been chosen without a look at their sides.
        """
        eligible = self.is_train if is_eligible is None else self.is_train[is_eligible]
        chosen = self.is_train[is_chosen]
        if not len(chosen):
            return 1.0, 1.0
        counts = np.array([chosen.sum(), (~chosen).sum()])
        totals = np.array([eligible.sum(), (~eligible).sum()])
        tails = hypergeom.sf(counts - 1, len(eligible), totals, len(chosen))
        of_training, of_holdout = tails.clip(SMALLEST_P_VALUE, 1).tolist()
        return of_training, of_holdout

    def beyond_chance(self, is_chosen: Bools, alpha: float) -> int:
        """Bound from below how many of the chosen training units chance does not explain.

        Chance gives training units as coins give heads, until one more held-out unit than was seen.
        """
        n_training, n_holdout = by_side(self.is_train[is_chosen])
        return n_training - int(nbinom.isf(alpha, n_holdout + 1, 1 - self.is_train.mean()))

    def excess_share(self, n_training: int, n_holdout: int) -> float:
        """Return the share that these are of the training units, less that of the held-out ones."""
        return n_training / self.n_train - n_holdout / (len(self.is_train) - self.n_train)


def by_side(is_train: Bools) -> tuple[int, int]:
    """Return how many of these things are of the training table, and how many of the other."""
    return int(is_train.sum()), int((~is_train).sum())


def adjusted(p_value: float, share: float) -> float:
    """Return the p-value of a test that gets only this share of the significance level."""
    return min(1.0, p_value / share)
