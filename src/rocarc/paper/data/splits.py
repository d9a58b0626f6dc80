"""A data set's training and test splits, which are the same for every method."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.paper.data.labelled import FeatureSet

# The share of each class that a split of a table holds out.
TEST_SHARE = 0.3
# A column's rarer categories share one indicator, so that a column of names cannot swamp the rest.
_MAX_CATEGORIES = 20


class Dataset(ABC):
    """What the benchmark draws from. Each class in ``labels`` takes a turn as the positive one."""

    labels: list[int]

    @abstractmethod
    def split(self, trial: int) -> FeatureSet:
        """Return a trial's rows as numbers. The test split is in double precision."""

    @abstractmethod
    def supply(self) -> tuple[int, int]:
        """Return how many positives, and how many negatives, every training split has."""

    def groups_in(self, trial: int) -> Integers | None:
        """Return the group of each of a trial's training rows, or None if rows stand alone."""
        return None


class FixedSplit(Dataset):
    """Features with one test split, which every trial takes."""

    def __init__(self, features: FeatureSet, labels: list[int] | None = None) -> None:
        self._features = replace(features, test=features.test.astype(np.float64))
        self.labels = labels or list(range(len(features.classes)))

    def split(self, trial: int) -> FeatureSet:
        """Return the features."""
        return self._features

    def supply(self) -> tuple[int, int]:
        """Return the fewest positives and negatives that any class's turn leaves."""
        counts = np.bincount(self._features.train_labels)
        return int(counts[self.labels].min()), int(counts.sum() - counts[self.labels].max())


@dataclass
class Table(Dataset):
    """A two-class table before any encoding. A missing number is NaN, and a missing category -1.

    ``is_test`` has a row for each split, and a column for each of the table's rows. A fixed test
    split is its only row. The rows of one of ``groups`` are on one side of every split.
    """

    numbers: Floats
    categories: Integers
    positive: Bools
    is_test: Bools
    groups: Integers
    labels: list[int] = field(default_factory=lambda: [1], init=False)
    # Draws come split by split, so only the last one's encoding is kept.
    _last: tuple[int, FeatureSet] | None = field(default=None, init=False)

    def save(self, path: Path) -> None:
        """Write one ``.npz`` file."""
        np.savez(path, **{f.name: getattr(self, f.name) for f in fields(self) if f.init})

    def split(self, trial: int) -> FeatureSet:
        """Return one split, encoded."""
        split = trial % len(self.is_test)
        if self._last is None or self._last[0] != split:
            self._last = split, encoded(self, self.is_test[split])
        return self._last[1]

    def groups_in(self, trial: int) -> Integers | None:
        """Return the group of each of a trial's training rows, or None if rows stand alone."""
        if self.groups.max() + 1 == len(self.groups):
            return None
        return self.groups[~self.is_test[trial % len(self.is_test)]]

    def supply(self) -> tuple[int, int]:
        """Return the fewest positives and negatives in a training split."""
        positives = (~self.is_test & self.positive).sum(axis=1)
        negatives = (~self.is_test & ~self.positive).sum(axis=1)
        return int(positives.min()), int(negatives.min())


def load_dataset(path: Path) -> Dataset:
    """Read a table, or features. Those may list the classes that take a turn, as ``labels``."""
    with np.load(path) as arrays:
        if "is_test" in arrays:
            return Table(**arrays)
        labels = arrays["labels"].tolist() if "labels" in arrays else None
    return FixedSplit(FeatureSet.load(path), labels)


def is_test_row(positive: Bools, groups: Integers, seed: int, split: int) -> Bools:
    """Draw one split of the groups, stratified by whether a group has any positive.

    It does not depend on how many other splits there are.
    """
    rng = np.random.default_rng([seed, split])
    has_positives = np.bincount(groups, positive) > 0
    is_test = np.zeros(len(has_positives), dtype=bool)
    for stratum in (np.flatnonzero(has_positives), np.flatnonzero(~has_positives)):
        n_test = math.ceil(round(TEST_SHARE * len(stratum), 6))
        is_test[rng.choice(stratum, n_test, replace=False)] = True
    return is_test[groups]


def encoded(table: Table, is_test: Bools) -> FeatureSet:
    """Return both splits as numbers. All that encodes them is learnt from the training split.

    A missing number becomes the median, and sets an indicator. Each category gets an indicator, and
    so does a missing one. All columns are then standardised. This is scikit-learn's encoding, and
    is tested against it, but the environment of the arctan-ratio fits has NumPy alone.
    """
    is_training = ~is_test
    is_missing = np.isnan(table.numbers)
    filled = [_with_median(column, is_training) for column in table.numbers.T]
    indicators = [_indicators(column, is_training) for column in table.categories.T]
    has_gaps = is_missing[is_training].any(axis=0)
    columns = np.column_stack([*filled, is_missing[:, has_gaps], *indicators]).astype(np.float64)
    train = columns[is_training]
    spread = np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), 1)
    columns -= train.mean(axis=0)
    columns /= spread
    labels = table.positive.astype(np.int64)
    return FeatureSet(
        ["negative", "positive"],
        columns[is_training],
        labels[is_training],
        columns[is_test],
        labels[is_test],
    )


def _with_median(column: Floats, is_training: Bools) -> Floats:
    known = column[is_training & ~np.isnan(column)]
    return np.where(np.isnan(column), np.median(known) if len(known) else 0, column)


def _indicators(codes: Integers, is_training: Bools) -> Bools:
    """Return a column for each category, or for the commonest and one for all the others."""
    categories, counts = np.unique(codes[is_training], return_counts=True)
    if len(categories) < _MAX_CATEGORIES:
        return codes[:, None] == categories
    commonest = np.sort(np.argsort(counts, kind="stable")[1 - _MAX_CATEGORIES :])
    indicators = codes[:, None] == categories[commonest]
    return np.column_stack([indicators, ~indicators.any(axis=1)])
