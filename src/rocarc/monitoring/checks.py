"""What is watched: groups of series with a value for each period, and how strict each kind is.

The thresholds were tuned on the development series of ``benchmarks/faults.py``.
``OUT_OF_STEP`` takes those of ``NEW_NUMBERS``.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from rocarc.core.arrays import Floats, Integers

# Well below so many rows a count is scaled as its square root, and well above as its logarithm.
_POISSON_ROWS = 20


class Scale(NamedTuple):
    """A scale on which misses are about equally large at any level, and the way back from it."""

    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]


# On this scale, a share's sampling variance is 1 / (4 rows), whatever the share.
SHARE = Scale(
    lambda shares: np.arcsin(np.sqrt(np.clip(shares, 0, 1))),
    lambda angles: np.sin(np.clip(angles, 0, np.pi / 2)) ** 2,
)
COUNT = Scale(
    lambda counts: 2 * np.arcsinh(np.sqrt(counts / _POISSON_ROWS)),
    lambda scaled: _POISSON_ROWS * np.sinh(np.clip(scaled, 0, 700) / 2) ** 2,
)
POSITIVE = Scale(np.log, lambda logarithms: np.exp(np.clip(logarithms, None, 700)))


@dataclass(frozen=True, eq=False)
class Check:
    """One kind of fault, and what a series must do to be reported as one."""

    # Of a column's findings, the one with the least rank is reported.
    report_rank: int
    # A miss must exceed so many standard errors, and so many times the worst past miss.
    least_errors: float
    margin: float
    # It must also be so large: as a difference of shares, or else on the series' scale.
    least_rise: float
    least_fall: float = inf
    scale: Scale = SHARE
    # Whether it looks at what the cells hold, and not at whether they are filled.
    is_about_values: bool = True


ROW_COUNT = Check(0, 4, 1.5, 0.1, 0.1, COUNT)
STALLED = Check(0, 4, 2, 0.1)
DUPLICATES = Check(0, 4, 2, 0.02)
DOUBLED = Check(1, 4, 2, 0.5)
RELOADED = Check(0, 6, 2, 0.2)

ABSENT = Check(0, 1, 2, 0.5, 0.5, is_about_values=False)
UNPARSED = Check(1, 2.8, 2, 0.005, is_about_values=False)
MISSING = Check(2, 3, 2, 0.005, 0.05, is_about_values=False)
STUCK = Check(3, 4, 2, 0.04)
OUT_OF_STEP = Check(4, 6, 2, 0.2)
MEDIAN = Check(4, 6, 2, 0.18, 0.18, POSITIVE)
FAR_OUT = Check(5, 2.8, 2, 0.005)
NEW_LABELS = Check(5, 3, 2, 0.01)
VANISHED = Check(6, 4.5, 2, 0.01)
MIX = Check(7, 6, 2, 0.04, 0.04)
NEW_NUMBERS = Check(8, 6, 2, 0.2)
PAIR = Check(9, 6, 2, 0.04)


@dataclass(frozen=True)
class SeriesGroup:
    """Series that tell of one kind of fault in one column, or in two, or in the rows."""

    check: Check
    columns: tuple[str, ...]
    # A row for each period and a column for each series, with NaN where a period has no value.
    values: Floats
    # Each period's sampling error, on the check's scale.
    errors: Floats
    # For a series' position: what is said of the rows that it counts, such as "price is missing".
    subject: Callable[[int], str]
    # What is shown to the user, if that is not what is judged.
    shown: Floats | None = None
    # Whether shares are of the rows that have a value, and not of all rows.
    is_of_filled_rows: bool = False


def share_group(
    check: Check,
    columns: tuple[str, ...],
    counts: Floats | Integers,
    totals: Integers,
    subject: Callable[[int], str],
    *,
    is_of_filled_rows: bool = False,
) -> SeriesGroup:
    """Return the shares that these counts are of each period's total."""
    shares = counts.reshape(len(totals), -1) / np.where(totals > 0, totals, np.nan)[:, None]
    errors = 1 / np.sqrt(4 * totals.clip(1))
    return SeriesGroup(check, columns, shares, errors, subject, None, is_of_filled_rows)


def count_errors(counts: Floats) -> Floats:
    """Return the sampling error of Poisson counts, on their scale."""
    return 1 / np.sqrt(counts + _POISSON_ROWS)
