"""How long a sequence of rows remembers, and the blocks that are longer than that."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd
from scipy import fft
from scipy.stats import rankdata

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.inference.counters import is_running_number
from rocarc.inference.shared_rows import row_ids
from rocarc.inference.units import MIN_ROWS

# A shorter memory widens the true spread of a bound by under a quarter, which its slack absorbs.
HARMLESS_MEMORY = 1.5
# A block is so many times as long as the memory.
_BLOCK_MEMORIES = 3
# Bets on so few blocks cannot gain from the small variance of a block's mean. They treat it as
# they would one row, so a block then needs to be only as long as the memory.
_FEW_BLOCKS = 16
# In standard errors, for a sum of autocorrelations. Chance passes it about once in 1,000 times.
_SIGNIFICANT = 4
# A short series cannot reach that. From so many values on, chance gives this correlation of
# neighbours about as rarely.
_SHORT_SERIES, _PLAIN_CORRELATION = 16, 0.6
# In standard errors too, for one lag that stands out among all the others.
_SIGNIFICANT_PEAK = 6
# Rows that are merely sorted are no more alike next to each other than so many rows apart.
_NEAR = 8
# Of the variance of the gaps between sorted draws, at least this share is noise.
_LEAST_NOISE = 0.15
# A column of more runs than this may be one of subjects.
_FEW_RUNS = 12


def autocorrelation_time(values: Floats, significant: float = _SIGNIFICANT) -> float:
    """Estimate how many consecutive values are worth one independent value.

    It is 1 + 2 Σ ρ(k) up to a lag. Of the lags 1, 2, 4, ... at which chance does not explain the
    sum, the one with the largest is taken. If there is none, the values count as independent.
    """
    n = len(values)
    if n < MIN_ROWS:
        return 1.0
    lags = 2 ** np.arange(int(np.log2(n / 4)) + 1)
    sums = np.cumsum(_autocorrelations(values)[1:])[lags - 1]
    is_significant = sums > significant * np.sqrt(lags / n)
    is_significant[0] |= n >= _SHORT_SERIES and sums[0] > _PLAIN_CORRELATION
    # Taking off the mean lowers each autocorrelation by about the time itself over n.
    times = (1 + 2 * sums) / (1 - 2 * lags / n)
    return float(times[is_significant].max(initial=1))


@dataclass(frozen=True)
class Strand:
    """Pooled rows that follow each other: one sample's, or both samples' if they are interwoven."""

    rows: Integers
    # For each of those rows.
    positive: Bools
    unit: Integers

    @cached_property
    def places(self) -> Integers:
        """Where each row's unit stands among the units."""
        return pd.factorize(self.unit)[0]

    def memory(self, pooled_values: Floats, significant: float = _SIGNIFICANT) -> float:
        """Return, in units, the autocorrelation time of what these values add to an AUC.

        A high rank raises the AUC in the first sample and lowers it in the second. So a drift that
        the samples share, row by row, cancels. A missing value counts as the middle rank.
        """
        values, influence = pooled_values[self.rows], np.zeros(len(self.rows))
        for side, sign in ((self.positive, 1), (~self.positive, -1)):
            is_known = side & ~np.isnan(values)
            if n_known := is_known.sum():
                ranks = (rankdata(values[is_known]) - 0.5) / n_known
                influence[is_known] = sign * (ranks - 0.5) / n_known
        means = np.bincount(self.places, influence) / np.bincount(self.places)
        return autocorrelation_time(means, significant)

    @property
    def longest_memory(self) -> int:
        """The longest memory, in units, that leaves enough blocks."""
        return int(self.places.max() + 1) // (len(np.unique(self.positive)) * MIN_ROWS)

    def blocks(self, memory: float) -> Integers | None:
        """Return each row's block, for a memory of so many units, or None if too few are left."""
        if memory <= HARMLESS_MEMORY:
            return self.places
        n_units = self.places.max() + 1
        # A block that holds both samples' rows counts for only one of them.
        n_samples = len(np.unique(self.positive))
        n_long = n_units // ceil(_BLOCK_MEMORIES * memory)
        n_short = min(n_units // ceil(memory), n_samples * _FEW_BLOCKS)
        n_blocks = max(n_long, n_short)
        if n_blocks < n_samples * MIN_ROWS:
            return None
        blocks = self.places * n_blocks // n_units
        sides = [side for side in (self.positive, ~self.positive) if side.any()]
        return blocks if all(len(np.unique(blocks[side])) >= MIN_ROWS for side in sides) else None


def strands(positive: Bools, unit: Integers, order: Floats | None) -> list[Strand]:
    """Put the rows in sequence. ``order`` places both samples' rows, or each stays as given."""
    rows = np.arange(len(positive)) if order is None else np.argsort(order, kind="stable")
    take_turns = np.count_nonzero(np.diff(positive[rows])) > 1
    share_units = (np.bincount(unit, positive) * np.bincount(unit, ~positive)).any()
    parts = [rows] if take_turns or share_units else [rows[positive[rows]], rows[~positive[rows]]]
    return [Strand(part, positive[part], unit[part]) for part in parts]


def by_place_in_cycle(values: Floats, positive: Bools) -> Iterator[Floats]:
    """Yield an order that brings like rows together, if they come back every so many rows.

    The subjects of a panel do so when it is written one period after another.
    """
    order, has_cycle = np.empty(len(values)), False
    for start, side in enumerate((positive, ~positive)):
        series = np.nan_to_num(values[side], nan=float(np.nanmean(values[side])))
        n = len(series)
        correlations = _autocorrelations(series)[1 : n // 2 + 2]
        peaks = correlations[1:-1] - (correlations[:-2] + correlations[2:]) / 2
        is_peak = peaks > _SIGNIFICANT_PEAK / np.sqrt(n)
        period = 2 + is_peak.argmax() if is_peak.any() else n
        order[side] = start + np.arange(n) % period / period
        has_cycle = has_cycle or period < n
    if has_cycle:
        yield order


def is_merely_sorted(
    columns: Sequence[Floats],
    is_label: Sequence[bool],
    telling: Sequence[int],
    vouched: Collection[int] = (),
) -> bool:
    """Say whether one sample's rows are sorted by a measurement or a label, with no other memory.

    Sorting gives the other columns a smooth trend, but leaves their noise independent. A series
    that has a rising column is told by that, in the columns at the positions ``telling``. Those at
    ``vouched`` are measurements on the user's word.
    """
    keys = dict(_sort_keys(columns, is_label))
    if any(_counts_time(columns[j], is_tied) for j, is_tied in keys.items() if j not in vouched):
        return False
    telling = [j for j in telling if j not in vouched]
    if keys:
        runs = row_ids(np.column_stack([columns[j] for j in keys]))
    elif jumps := [levels for j in telling if (levels := _two_levels(columns[j])).any()]:
        runs = jumps[0]
    else:
        return False
    for j in telling:
        # Between sorted measurements the gaps are independent. A rising series has like steps.
        values = _steps(columns[j], keys[j]) if j in keys else columns[j]
        if keys and _neighbours_are_alike(values, are_steps=j in keys):
            return False
    # Where the rows fall into a few runs, even a faint memory shows within those.
    others = (columns[j] for j in telling if j not in keys and runs.max() < _FEW_RUNS)
    return all(_memory_within(values, runs) <= HARMLESS_MEMORY for values in others)


def _autocorrelations(values: Floats) -> Floats:
    """Return the autocorrelation at each lag from 0. Constant values have none."""
    size = fft.next_fast_len(2 * len(values), real=True)
    spectrum = fft.rfft(values - values.mean(), size)
    covariances = fft.irfft(spectrum.real**2 + spectrum.imag**2, size)[: len(values)]
    return covariances / covariances[0] if np.ptp(values) else np.zeros(len(values))


def _counts_time(key: Floats, is_tied: Bools) -> bool:
    """Say whether a key advances by one step a row, as the day does within each month."""
    steps = _steps(key, is_tied)
    return len(steps) >= max(MIN_ROWS, 0.9 * is_tied.sum()) and is_running_number(steps.cumsum())


def _two_levels(values: Floats) -> Integers:
    """Return 1 for the rows after a jump that explains most of the ranks' variance, and else 0.

    A table that is sorted by a label has one where a sample holds two of its classes.
    """
    n = len(values)
    centred = rankdata(np.nan_to_num(values, nan=-np.inf)) - (n + 1) / 2
    before = np.arange(1, n)
    explained = centred.cumsum()[:-1] ** 2 * n / before / (n - before)
    is_jump = explained.max() > centred @ centred / 2
    return ((np.arange(n) > explained.argmax()) & is_jump).astype(np.intp)


def _sort_keys(columns: Sequence[Floats], is_label: Sequence[bool]) -> Iterator[tuple[int, Bools]]:
    """Yield each column by which the rows are sorted, and where the keys before it are tied."""
    is_tied = np.ones(len(columns[0]) - 1, bool)
    left = dict(enumerate(columns))
    while found := [j for j in left if _is_sorted(left[j], is_tied, is_label=is_label[j])]:
        yield from ((j, is_tied) for j in found)
        for j in found:
            is_tied = is_tied & (np.diff(pd.factorize(left.pop(j))[0]) == 0)
        if is_tied.sum() < MIN_ROWS:
            return


def _is_sorted(values: Floats, is_tied: Bools, *, is_label: bool) -> bool:
    """Say whether a column is in order wherever the keys before it are tied."""
    stretch = np.append(0, np.cumsum(~is_tied))
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    n_runs = 1 + np.count_nonzero((np.diff(codes) != 0) | ~is_tied)
    if n_runs <= _FEW_RUNS:
        # Categories may come in any order, as long as each comes once.
        return codes.any() and n_runs == len(np.unique(stretch * len(codes) + codes))
    rises, falls = (values[1:] > values[:-1])[is_tied], (values[1:] < values[:-1])[is_tied]
    return not is_label and rises.any() != falls.any()


def _memory_within(values: Floats, runs: Integers) -> float:
    ranks = pd.Series(values).groupby(runs).rank(pct=True)
    return autocorrelation_time(
        (ranks - ranks.groupby(runs).transform("mean")).fillna(0).to_numpy()
    )


def _steps(values: Floats, is_tied: Bools) -> Floats:
    steps = np.diff(np.where(np.isfinite(values), values / 2, np.nan))[is_tied]
    return steps[np.abs(steps) > 0]


def _neighbours_are_alike(values: Floats, *, are_steps: bool) -> bool:
    """Compare second differences of ranks, which no smooth trend affects, at two distances."""
    if len(values) < 4 * _NEAR:
        return False
    ranks = rankdata(np.nan_to_num(values, nan=-np.inf))
    next_door, further = (
        np.mean((ranks[2 * lag :] - 2 * ranks[lag:-lag] + ranks[: -2 * lag]) ** 2)
        for lag in (1, _NEAR)
    )
    # Independent ranks give six times their variance.
    is_smooth = are_steps and next_door < _LEAST_NOISE * 6 * ranks.var()
    return bool(is_smooth or further > (HARMLESS_MEMORY + 8 / np.sqrt(len(values))) * next_door)
