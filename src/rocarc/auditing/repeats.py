"""How near the real rows come to repeating, and so how likely a new row is to equal one.

Rows that are equal by chance come with many more that are equal but for a few columns. So the
columns are cut into groups, and the pairs that differ in only one group are counted.
docs/method.md has the argument, and the assumption that it needs.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.inference.hashes import row_hashes
from rocarc.reading.api import Sample

# Rows that agree in all other columns are likelier than others to agree in a group too. Its chance
# of a tie is raised to this power, which lets the other columns hold half of its information.
_UNSHARED_INFORMATION = 0.5
# Numbers with more decimals are taken to be as fine as their type of float.
_MOST_DECIMALS = 9


def is_first_in_its_unit(values: Floats | Integers, unit: Integers) -> Bools:
    """Say of each row whether no earlier row of its unit has its value."""
    if unit.max() + 1 == len(unit):
        return np.ones(len(unit), bool)
    return ~pd.DataFrame({"value": values, "unit": unit}).duplicated().to_numpy()


def chance_of_a_match(
    real: Sample, positions: Sequence[int], unit: Integers, n_tries: int, alpha: float
) -> float:
    """Estimate from above the chance that any of ``n_tries`` pairs of independent rows is equal.

    The estimate is 1 if a real row repeats. It is no more exact than comparing it with ``alpha``
    needs, since smaller groups of columns assume less.
    """
    hashes = row_hashes(real.values, positions)
    # A subject's own repeats say nothing of other subjects.
    is_kept = is_first_in_its_unit(hashes, unit)
    hashes = hashes[is_kept]
    if _n_equal_pairs(hashes):
        return 1.0
    n_pairs = len(hashes) * (len(hashes) - 1) / 2
    tie_chances = {
        j: _tie_chance(real.values[is_kept, j], is_number=real.columns[j].labels is None)
        for j in positions
    }

    estimates = []
    group, if_independent = np.zeros_like(hashes), 1.0
    for position in sorted(positions, key=tie_chances.__getitem__, reverse=True):
        group += row_hashes(real.values, [position])[is_kept]
        if_independent *= tie_chances[position]
        tie_chance = max(if_independent, _n_equal_pairs(group) / n_pairs)
        matches_a_near_pair = tie_chance**_UNSHARED_INFORMATION * n_tries / n_pairs
        if matches_a_near_pair <= alpha:
            n_near_pairs = _n_equal_pairs(hashes - group)
            estimates.append((n_near_pairs + 1) * matches_a_near_pair)
            group, if_independent = np.zeros_like(hashes), 1.0
    return float(min(1.0, max(estimates, default=1.0)))


def _n_equal_pairs(keys: Integers) -> int:
    counts = np.unique(keys, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _tie_chance(values: Floats, *, is_number: bool) -> float:
    """Return the share of pairs that tie in a column, with up to one more than were seen."""
    distinct, counts = np.unique(values, return_counts=True)
    finite = distinct[np.isfinite(distinct)]
    n_unseen = 1.0
    if is_number and len(finite) > 1:
        # If the closest two lie a thousand steps apart, a tie was about a thousandth as likely.
        halves = finite / 2
        n_unseen = min(1.0, _step(finite) / 2 / max(np.diff(halves).min(), np.finfo(float).tiny))
    n_pairs = len(values) * (len(values) - 1) / 2
    n_ties = int(counts @ (counts - 1)) / 2
    return min(1.0, (n_ties + n_unseen) / n_pairs)


def _step(distinct: Floats) -> float:
    """Return the spacing of the grid on which these sorted numbers lie."""
    largest = np.abs(distinct).max()
    if largest >= 2**53:
        return float(largest * np.finfo(np.float32).eps)
    for decimals in range(_MOST_DECIMALS + 1):
        scaled = distinct * 10**decimals
        whole = np.rint(scaled)
        if largest * 10**decimals < 2**53 and np.allclose(scaled, whole, rtol=1e-14, atol=0):
            return float(np.gcd.reduce(np.diff(whole.astype(np.int64))) / 10**decimals)
    is_single = np.array_equal(distinct, distinct.astype(np.float32))
    return float(largest * np.finfo(np.float32 if is_single else np.float64).eps)
