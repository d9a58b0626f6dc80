"""Which rows belong together, which train the model, and which certify it."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.certificates import Scored
from rocarc.core.permutation import at_most
from rocarc.diagnostics import Diagnostic, refusal
from rocarc.errors import InputError
from rocarc.phrases import UNNAMED, with_article
from rocarc.reading.api import Sample, category_key, written

# The fewest that leave each of the three folds some of both samples to learn from.
MIN_ROWS, _FOLDS = 10, 3
# More rows cost time, and add less than the bounds can show.
MOST_TRAINING_ROWS = 100_000
# With fewer, the groups' number limits the bounds more than the model does.
_FEW_GROUPS = 100


@dataclass(frozen=True)
class Split:
    """Positions among the pooled rows. No unit is on both sides of the split or of a fold."""

    positive: Bools
    # A unit is a row, a row with its twin in the other sample, a group or a block.
    unit: Integers
    # Whether the user named groups or blocks. The rows' own counts must decide nothing.
    grouped: bool
    rng: np.random.Generator
    train: Integers
    folds: Integers
    held_out: Integers
    # Which held-out rows certify: those in the sample that their unit counts for.
    counted: Bools
    # Positions in ``held_out`` of one counted row a unit.
    independent: Integers

    @cached_property
    def weight(self) -> Floats:
        """A weight for every row, under which each unit of a sample weighs the same."""
        unit_and_side = 2 * self.unit + self.positive
        return 1 / np.bincount(unit_and_side)[unit_and_side]

    def certifying(self, values: Floats) -> Scored:
        """Gather a value for each held-out row into the units that certify."""
        rows = self.held_out[self.counted]
        return Scored.of(values[self.counted], self.positive[rows], self.unit[rows])

    def pilot(self, values: Floats) -> Scored:
        """Gather a value for each training row into units, from which the stakes are guessed."""
        return Scored.of(values, self.positive[self.train], self.unit[self.train])

    def means(self, values: Floats | Bools, rows: Any) -> tuple[float, float]:
        """Return each sample's weighted mean, from a value for each of these rows."""
        sides, weight = (self.positive[rows], ~self.positive[rows]), self.weight[rows]
        first, second = (np.average(values[side], weights=weight[side]) for side in sides)
        return float(first), float(second)


def unit_codes(
    positive: Bools, groups: Any, block: int | None, times: Any = None, names: Any = UNNAMED
) -> Integers:
    """Return each row's group or block. Without either, each row is its own unit.

    Blocks are cut within each sample, unless ``times`` places both samples' rows in one order.
    """
    sizes = (int(positive.sum()), int((~positive).sum()))
    if groups is not None:
        if block not in (None, 1):
            raise refusal("Rows have one kind of unit:", "groups=COLUMN or block=ROWS, not both.")
        codes = _named_groups(groups, sizes)
    elif block is not None and (not isinstance(block, Integral) or block < 1):
        raise InputError(f"block must be a whole number of rows, at least 1, not {block!r}.")
    elif block and times is not None:
        codes = times.argsort().argsort() // block
    else:
        first, second = (np.arange(size) // (block or 1) for size in sizes)
        codes = np.concatenate([first, second + first[-1] + 1])
    for name, rows in zip(names, (positive, ~positive), strict=True):
        count = int(np.count_nonzero(np.bincount(codes[rows])))
        check_count("blocks" if groups is None else "groups", with_article(name), count)
    return codes


def take_rows(X: Any, rows: Integers) -> Any:
    """Take rows of a sample, or of what a user's classifier takes."""
    taken = X.take(rows) if isinstance(X, Sample) else _safe_indexing(X, rows)
    return taken.reset_index(drop=True) if isinstance(taken, pd.DataFrame) else taken


def check_count(units: str, title: str, count: int) -> None:
    """Refuse a sample that is too small to split."""
    if count < MIN_ROWS:
        cause = f"Too few {units}: {title} has {count}, and at least {MIN_ROWS} are needed."
        raise InputError(Diagnostic("too-few", cause))


def split_rows(
    positive: Bools, unit: Integers, seed: Any, *, grouped: bool = False, hold_all: bool = False
) -> Split:
    """Hold out half of each sample's rows, or two thirds of few groups. No value is seen."""
    rng = np.random.default_rng(seed)
    in_pos, in_neg = (np.bincount(unit, side) > 0 for side in (positive, ~positive))
    shared = in_pos & in_neg
    # Units are dealt like cards, each sample's in a run: to be held out, then to train, in rounds.
    order = [rng.permutation(np.flatnonzero(kind)) for kind in (~in_neg, shared, ~in_pos)]
    n_slots = 3 if grouped and min(in_pos.sum(), in_neg.sum()) < _FEW_GROUPS else 2
    round_of, slot = np.divmod(np.argsort(np.concatenate(order)), n_slots)
    is_held = hold_all | (slot[unit] < n_slots - 1)
    # A unit in both samples would tie them together, so it counts for one alone.
    counts_for_side = positive == np.where(shared, (round_of + slot) % 2 == 0, in_pos)[unit]
    is_training, folds = ~is_held, round_of[unit] % _FOLDS
    if shared.any() and not grouped:
        is_held, is_training, folds = _around_twins(positive, unit, shared, rng)
        counts_for_side = is_held
    train = at_most(np.flatnonzero(is_training), positive, MOST_TRAINING_ROWS, rng)
    held_out = np.flatnonzero(is_held)
    counted = counts_for_side[held_out]
    shuffled = rng.permutation(np.flatnonzero(counted))
    independent = np.sort(shuffled[np.unique(unit[held_out][shuffled], return_index=True)[1]])
    return Split(positive, unit, grouped, rng, train, folds[train], held_out, counted, independent)


def _around_twins(
    positive: Bools, unit: Integers, shared: Bools, rng: np.random.Generator
) -> tuple[Bools, Bools, Integers]:
    """Hold out every row, shared or not, with one chance, and leave a held row's twin unused.

    So the held-out rows are random parts of the samples as given, and have no unit in common.
    """
    # A half would leave no shared row to train on, which matters only if they are many.
    chance = 0.5 - max(shared[unit[side]].mean() for side in (positive, ~positive)) / 6
    while True:
        draw, folds = rng.random(len(shared))[unit], rng.integers(_FOLDS, size=len(shared))[unit]
        is_held = np.where(positive, draw, 1 - draw) < chance
        is_training = np.bincount(unit, is_held)[unit] == 0
        role = np.where(is_held, _FOLDS, np.where(is_training, folds, -1))
        # Only with a handful of rows is a second draw needed.
        if all(np.isin(range(_FOLDS + 1), role[side]).all() for side in (positive, ~positive)):
            return is_held, is_training, folds


def _named_groups(groups: Any, sizes: tuple[int, int]) -> Integers:
    if not isinstance(groups, tuple | list) or len(groups) != 2:
        raise InputError("groups must be a column's name, or a pair of arrays of labels.")
    for name, labels, size in zip(UNNAMED, groups, sizes, strict=True):
        if (shape := np.shape(labels)) != (size,):
            raise InputError(f"The {name} has {size} rows, but its groups have shape {shape}.")
    codes, labels = pd.factorize(np.concatenate([np.asarray(side, object) for side in groups]))
    # Subject 7 is one subject whether a sample stores 7, 7.0 or "007".
    keys = [category_key(written(label)) or None for label in labels]
    codes = pd.factorize(np.array([*keys, None], object))[0][codes]
    if (codes < 0).any():
        raise InputError(f"The group is missing in {(codes < 0).sum()} rows. Every row needs one.")
    return codes
