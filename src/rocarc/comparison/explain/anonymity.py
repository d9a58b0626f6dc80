"""Which values a page may name without pointing at anyone."""

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers

# A value that fewer units share may be one person's.
_FEWEST_UNITS = 5
# Among so many labels, one that holds under this share of the rows may be a subject's.
_MANY_LABELS, _LEAST_SHARE = 20, 0.05


def may_be_named(candidates: list[float], values: Floats, unit: Integers) -> list[float]:
    """Return those of a column's values that many units share."""
    least_share = _LEAST_SHARE if len(pd.unique(values)) >= _MANY_LABELS else 0

    def is_common(value: float) -> bool:
        units = unit[values == value]
        return len(units) >= least_share * len(values) and len(pd.unique(units)) >= _FEWEST_UNITS

    return list(filter(is_common, candidates))


def rounded(value: float, digits: int) -> float:
    """Keep a number's first digits, since all of them may be someone's account or telephone."""
    return float(np.format_float_scientific(value, digits - 1))
