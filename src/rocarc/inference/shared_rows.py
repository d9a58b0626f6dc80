"""Equal rows, in both samples or within one, beyond what coarse values explain."""

import math

import numpy as np
import pandas as pd
from scipy.stats import binom

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.inference.hashes import row_hashes

# How often chance may pass for sharing.
_FALSE_ALARM = 1e-3
# So few distinct rows must repeat.
_FEW_VALUES = 15
# On real tables without copies, the chances of a tie differ by less than this factor.
_COPIES_RATIO = 20


def look_for_copies(
    values: Floats, positive: Bools, unit: Integers, remarks: Remarks
) -> tuple[int, Integers]:
    """Count the rows that stand in both samples, and give a row and its twin one unit."""
    if not values.size:
        return 0, unit
    pattern = row_ids(values)
    n_shared, twins = _shared_rows(values, pattern, positive)
    cause = f"{n_shared:,} rows are in both samples. Shared rows count for no difference."
    if 2 * n_shared == len(positive):
        remarks.warnings.append(Diagnostic("copy", f"{cause} One sample is the other's copy."))
    elif n_shared:
        remarks.notes.append(Diagnostic("shared-rows", cause))
    return n_shared, twins


def is_repeated(values: Floats, positive: Bools) -> Bools:
    """Say for each row whether one of the samples has it more than once."""
    pattern = row_ids(values)
    first, second = (np.bincount(pattern, side) for side in (positive, ~positive))
    return (np.maximum(first, second) > 1)[pattern]


def row_ids(values: Floats) -> Integers:
    """Give equal rows the same number, counting from 0 in the order of their first appearance."""
    hashes = row_hashes(values, range(values.shape[1]))
    return pd.factorize(hashes)[0]


def _shared_rows(values: Floats, pattern: Integers, positive: Bools) -> tuple[int, Integers]:
    """Find twins, by the fact that a row which occurs just twice by chance falls as two coins do.

    Twins are joined only if hardly any can be chance, since joining those would make the samples
    look further apart. Twins that stay apart can only make them look closer.
    """
    first, second = (np.bincount(pattern, side) for side in (positive, ~positive))
    is_twin, n_doubles = first * second == 1, int((first + second == 2).sum())
    n_twins, across, unit = is_twin.sum(), 2 * positive.var(), np.arange(len(pattern))
    if not n_twins or binom.sf(n_twins - 1, n_doubles, across) > _FALSE_ALARM:
        # A handful is telling only where nothing else repeats, and the columns predict no tie.
        if not n_twins or max(first.max(), second.max()) > 1:
            return 0, unit
        if first.sum() * second.sum() * _tie_chance(values[positive]) ** 0.5 > 0.1 * n_twins:
            return 0, unit
    if (n_doubles - n_twins) * across / (1 - across) < 0.1 * np.sqrt(len(pattern)):
        unit = pd.factorize(np.where(is_twin[pattern], -1 - pattern, unit))[0]
    return int(np.minimum(first, second).sum()), unit


def repeated_rows(
    values: Floats, positive: Bools, unit: Integers
) -> tuple[Integers, Diagnostic] | None:
    """If rows were copied, return a group for each row with its copies, and a note.

    Copies make ties likelier within a sample, and coarse values do so everywhere.
    """
    if not values.size or (pattern := row_ids(values)).max() + 1 == len(values):
        return None
    # Common rows of one or two values, such as ∞ or all zeros, are no copies of anything.
    sizes = np.bincount(pattern)
    common = np.argsort(-sizes)[:_FEW_VALUES]
    common = common[sizes[common] > np.median(sizes)]
    trivial = [k for k in common if len(np.unique(values[(pattern == k).argmax()])) <= 2]
    # Copies within one group are harmless, and count once.
    counted = ~pd.DataFrame({"row": pattern, "unit": 2 * unit + positive}).duplicated().to_numpy()
    counted &= ~np.isin(pattern, trivial)
    counts = [np.bincount(pattern, counted & side) for side in (positive, ~positive)]
    distinct = list(map(np.count_nonzero, counts))
    repeats = int(counted.sum()) - sum(distinct)
    if repeats < max(3, 0.01 * counted.sum()) or min(distinct) <= _FEW_VALUES:
        return None
    across = counts[0] @ counts[1] / (counts[0].sum() * counts[1].sum())
    within, sides = list(map(_collision_rate, counts)), (values[positive], values[~positive])
    # The root allows for columns that share half of their information.
    if max(within) <= _COPIES_RATIO * min(across, _tie_chance(values) ** 0.5):
        return None
    # Or the samples hardly overlap, and one keeps to a grid of values.
    side = sides[np.argmax(within)]
    recurring = side[pd.Series(row_ids(side)).duplicated().to_numpy()]
    is_grid = any(map(_keeps_to_a_grid, recurring.T))
    if is_grid and max(within) <= _COPIES_RATIO * _tie_chance(side):
        return None
    groups = pd.factorize(np.where(np.isin(pattern, trivial), -1 - np.arange(len(unit)), pattern))[
        0
    ]
    cause = f"{repeats:,} of {counted.sum():,} rows are repeated rows. Equal rows count as one."
    return groups, Diagnostic("repeated-rows", cause)


def _keeps_to_a_grid(values: Floats) -> bool:
    """Say whether many distinct values are one least step from the next, as rounded ones are."""
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    n_least = np.count_nonzero(steps < 1.5 * steps.min(initial=np.inf))
    # Among few steps, chance makes several nearly the least.
    return bool(n_least > max(0.1 * len(steps), min(4, len(steps) / 2)))


def _tie_chance(values: Floats) -> float:
    """Return the chance that two rows are equal, if the columns were independent."""
    counts = (np.unique(column, return_counts=True)[1] for column in values.T)
    return math.prod(map(_collision_rate, counts))


def _collision_rate(counts: Floats | Integers) -> float:
    """Return the share of pairs that tie, with one more than were seen, so that it is never 0."""
    total = float(counts.sum())
    return (float(counts @ (counts - 1.0)) + 2) / (total * (total - 1) + 2)
