"""The second statement: values that only one real unit has, and that the synthetic table holds."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rocarc.auditing.sides import Sides, adjusted, by_side
from rocarc.core.arrays import Floats
from rocarc.reading.api import Sample

# This statement's share of the significance level, which its columns divide evenly.
SHARE_OF_RARE_VALUES = 0.1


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


def rare_columns(real: Sample, synthetic: Sample, sides: Sides) -> tuple[RareColumn, ...]:
    """Return each column that has rare values, the most telling first."""
    columns = []
    for j, column in enumerate(real.columns):
        if not (column.is_dimension or column.measure_of):
            columns.append(_counted(column.name, real.values[:, j], synthetic.values[:, j], sides))
    columns = [column for column in columns if column.training_total + column.holdout_total]
    columns.sort(key=lambda column: (column.p_value, column.holdout - column.training))

    # Whether a column has anything to test does not depend on the sides.
    n_tested = sum(column.training + column.holdout > 0 for column in columns)
    share = SHARE_OF_RARE_VALUES / max(1, n_tested)
    return tuple(
        replace(
            column,
            p_value=adjusted(column.p_value, share),
            swapped_p_value=adjusted(column.swapped_p_value, share),
        )
        for column in columns
    )


def _counted(name: str, values: Floats, synthetic_values: Floats, sides: Sides) -> RareColumn:
    """Count the values. The test counts their units, since those are what was split."""
    is_present = ~np.isnan(values)
    codes, distinct = pd.factorize(values[is_present])
    unit = sides.unit[is_present]
    owner = np.empty(len(distinct), np.intp)
    owner[codes] = unit
    is_rare = np.bincount(codes[owner[codes] != unit], minlength=len(distinct)) == 0

    owners = owner[is_rare]
    is_reused = pd.Index(distinct[is_rare]).isin(synthetic_values)
    training, holdout = by_side(sides.is_train[owners[is_reused]])
    training_total, holdout_total = by_side(sides.is_train[owners])
    p_values = sides.p_values(sides.among(owners[is_reused]), sides.among(owners))
    return RareColumn(name, training, training_total, holdout, holdout_total, *p_values)
