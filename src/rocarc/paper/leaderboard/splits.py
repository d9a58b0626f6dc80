"""A data set's training and test splits, which are the same for every method."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.leaderboard import TEST_SHARE

# A column's rarer categories share one indicator, so that a column of names cannot swamp the rest.
_MAX_CATEGORIES = 20


@dataclass(frozen=True)
class Table:
    """A two-class table before any encoding. A missing number is NaN, and a missing category -1."""

    numbers: Floats
    categories: Integers
    positive: Bools

    @classmethod
    def load(cls, path: Path) -> "Table":
        """Read what ``save`` wrote."""
        with np.load(path) as arrays:
            return cls(*(arrays[field.name] for field in fields(cls)))

    def save(self, path: Path) -> None:
        """Write one ``.npz`` file."""
        np.savez(path, **vars(self))


def n_test_rows(class_size: int) -> int:
    """Return how many rows of a class each test split takes."""
    return math.ceil(round(TEST_SHARE * class_size, 6))


def is_test_row(positive: Bools, seed: int, split: int) -> Bools:
    """Draw one stratified split, which does not depend on how many others there are."""
    rng = np.random.default_rng([seed, split])
    is_test = np.zeros(len(positive), dtype=bool)
    for rows in (np.flatnonzero(positive), np.flatnonzero(~positive)):
        is_test[rng.choice(rows, n_test_rows(len(rows)), replace=False)] = True
    return is_test


def encoded(table: Table, is_test: Bools) -> FeatureSet:
    """Return both splits as numbers. All that encodes them is learnt from the training split.

    A missing number becomes the median, and sets an indicator. Each category gets an indicator, and
    so does a missing one. All columns are then standardised.
    """
    columns = np.hstack([table.numbers, table.categories])
    n_numbers = table.numbers.shape[1]
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    indicators = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=_MAX_CATEGORIES, sparse_output=False
    )
    by_type = make_column_transformer(
        (imputer, list(range(n_numbers))), (indicators, list(range(n_numbers, columns.shape[1])))
    )
    encoder = make_pipeline(by_type, StandardScaler())
    train = encoder.fit_transform(columns[~is_test])
    test = encoder.transform(columns[is_test])
    labels = table.positive.astype(np.int64)
    return FeatureSet(["negative", "positive"], train, labels[~is_test], test, labels[is_test])


def each_split(data: Path, summary: Any, seed: int, n_splits: int) -> Iterator[FeatureSet]:
    """Yield each split. A file of features has one of its own, which is yielded every time."""
    if summary["has_fixed_split"]:
        yield from [FeatureSet.load(data)] * n_splits
        return
    table = Table.load(data)
    for split in range(n_splits):
        yield encoded(table, is_test_row(table.positive, seed, split))
