"""The second statement: values that hardly any real unit has, found in the synthetic table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from rocarc.auditing.exact import share_at_least
from rocarc.auditing.repeats import is_first_in_its_unit
from rocarc.auditing.sides import Sides, adjusted, by_side
from rocarc.core.arrays import Floats, Integers

# This statement's share of the significance level, which its columns divide evenly.
_SHARE_OF_RARE_VALUES = 0.1
# A value is rare if one unit has it. Where few rows have such a value, as when each customer has
# several orders, and most have one that a handful of units share, those values are the rare ones.
_FEW, _HANDFUL = 0.1, 5


class Values(NamedTuple):
    """A column of the pooled real rows, and of the synthetic ones."""

    name: str
    real: Floats
    synthetic: Floats


@dataclass(frozen=True)
class RareColumn:
    """How many of a column's rare values the synthetic table holds, on each side."""

    name: str
    training: int
    training_total: int
    holdout: int
    holdout_total: int
    # Both allow for the other columns and statements. The second is for the held-out values.
    p_value: float
    swapped_p_value: float = field(repr=False)
    # The share of the training units whose rare value was reused: a lower bound, and an estimate.
    share_lower: float = 0.0
    share_estimate: float = field(default=0.0, repr=False)
    # So many real units may have a rare value, which then counts once for each of them.
    most_owners: int = 1


class _Owners(NamedTuple):
    """The unit of each rare value of a column, and of each that the synthetic table holds."""

    name: str
    of_rare: Integers
    of_reused: Integers
    most_owners: int


def rare_columns(columns: Iterable[Values], sides: Sides, alpha: float) -> tuple[RareColumn, ...]:
    """Return each column that has rare values, the most telling first."""
    with_rare = [one for column in columns if len((one := _owners(column, sides)).of_rare)]
    # Whether a column has anything to test does not depend on the sides.
    n_tested = sum(len(owners.of_reused) > 0 for owners in with_rare)
    share_of_level = _SHARE_OF_RARE_VALUES / max(1, n_tested)
    tested = [_tested(owners, sides, alpha, share_of_level) for owners in with_rare]
    return tuple(sorted(tested, key=lambda one: (one.p_value, one.holdout - one.training)))


def _owners(column: Values, sides: Sides) -> _Owners:
    is_counted = ~np.isnan(column.real) & is_first_in_its_unit(column.real, sides.unit)
    codes, distinct = pd.factorize(column.real[is_counted])
    n_owners = np.bincount(codes)[codes]
    is_single, is_few = n_owners == 1, n_owners <= _HANDFUL
    is_shared = is_single.sum() < _FEW * len(codes) and 2 * is_few.sum() > len(codes)
    is_rare = is_few if is_shared else is_single
    units = sides.unit[is_counted][is_rare]
    is_reused = pd.Index(distinct).isin(column.synthetic)[codes[is_rare]]
    return _Owners(column.name, units, units[is_reused], _HANDFUL if is_shared else 1)


def _tested(owners: _Owners, sides: Sides, alpha: float, share_of_level: float) -> RareColumn:
    """Count the values. The test and the bound count their units, since those were split."""
    training, holdout = by_side(sides.is_train[owners.of_reused])
    training_total, holdout_total = by_side(sides.is_train[owners.of_rare])
    is_reused = sides.among(owners.of_reused)
    p_value, swapped_p_value = (
        adjusted(p_value, share_of_level)
        for p_value in sides.p_values(is_reused, sides.among(owners.of_rare))
    )
    counts = (owners.name, training, training_total, holdout, holdout_total)
    if p_value > alpha:
        return RareColumn(*counts, p_value, swapped_p_value, most_owners=owners.most_owners)

    # Under a subsample, the step to all training units takes half of the bound's level.
    bound_alpha = share_of_level * alpha / (1 + sides.is_subsample)
    lower = max(1, sides.beyond_chance(is_reused, bound_alpha))
    estimate = sides.excess_share(*by_side(sides.is_train[is_reused]))
    share = share_at_least(lower, sides, bound_alpha)
    return RareColumn(*counts, p_value, swapped_p_value, share, estimate, owners.most_owners)
