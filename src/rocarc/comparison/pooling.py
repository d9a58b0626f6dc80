"""Both samples as one table, from which columns or rows can be left out."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.inference.units import check_count, take_rows
from rocarc.phrases import with_article
from rocarc.reading.api import CATEGORIES, Column, Sample, written


@dataclass(frozen=True)
class Pooled:
    """The rows of two samples, one below the other, and the units that they form."""

    pool: Sample
    positive: Bools
    names: tuple[str, str]
    unit: Integers
    # Whether the units are groups or blocks, and not single rows.
    grouped: bool
    # Where each row stands in its table as given.
    positions: Integers
    # Each is a way to place all rows in one sequence. None leaves each sample's as they are given.
    orders: tuple[Floats | None, ...]
    # What the user's own classifier takes, or None under a built-in model.
    raw_rows: Any
    # From a user's new rows to what the model takes.
    prepare: Callable[[Any], Any]
    pictures: bool

    @property
    def model_input(self) -> Any:
        """The rows in the form that the model takes."""
        return self.pool if self.raw_rows is None else self.raw_rows

    @property
    def leaders(self) -> Integers:
        """The first row of each unit in each sample."""
        return np.flatnonzero(~pd.Series(2 * self.unit + self.positive).duplicated())

    def in_groups(self, unit: Integers) -> Self:
        """Return the rows with these groups as their units."""
        return replace(self, unit=pd.factorize(unit)[0], grouped=True)

    def only_rows(self, is_kept: Bools) -> Self:
        """Return some of the rows."""
        rows = np.flatnonzero(is_kept)
        return replace(
            self,
            pool=self.pool.take(rows),
            positive=self.positive[rows],
            unit=pd.factorize(self.unit[rows])[0],
            positions=self.positions[rows],
            orders=tuple(None if order is None else order[rows] for order in self.orders),
            raw_rows=None if self.raw_rows is None else take_rows(self.raw_rows, rows),
        )

    def without(self, names: Collection[str], *, but_gaps_in: Collection[str] = ()) -> Self:
        """Leave out these columns. Of those in ``but_gaps_in``, keep which values are missing."""
        if not names:
            return self
        omit = partial(_without, frozenset(names), frozenset(but_gaps_in))
        if self.raw_rows is None:
            return replace(self, pool=omit(self.pool), prepare=partial(_then, self.prepare, omit))
        # A user's pipeline may ask for a column by its name or place, so it gets a constant.
        frame = pd.DataFrame(self.raw_rows)
        constants = {
            name: frame[name].iloc[frame[name].notna().argmax()]
            for name in frame.columns
            if written(name) in names
        }
        blank = partial(_with_constants, constants)
        return replace(
            self,
            pool=omit(self.pool),
            raw_rows=blank(self.raw_rows),
            prepare=partial(_then, self.prepare, blank),
        )


def pool_samples(samples: list[Sample]) -> tuple[Any, Sample]:
    """Return each row's side, and the rows of both samples.

    Columns go in order of name, so that the tables' order makes no difference. ``samples`` is
    emptied, so that memory holds the rows once.
    """
    for sample in samples:
        check_count("rows", with_article(sample.name), len(sample.rows))
    second, first = samples.pop(), samples.pop()
    keys = [(column.name.casefold().zfill(9), column.name) for column in first.columns]
    order, rows = sorted(range(len(keys)), key=keys.__getitem__), first.rows.append(second.rows)
    values = np.empty((len(rows), len(order)), order="F")
    for k, j in enumerate(order):
        np.concatenate([first.values[:, j], second.values[:, j]], out=values[:, k])
    pool = Sample("both samples", rows, [first.columns[j] for j in order], values)
    return np.arange(len(rows)) < len(first.rows), pool


def _without(names: frozenset[str], with_gaps: frozenset[str], sample: Sample) -> Sample:
    kept = sample.with_columns(
        [one for one in sample.columns if one.source not in names or one.name in with_gaps]
    )
    columns = list(kept.columns)
    for j, column in enumerate(columns):
        if column.name in with_gaps:
            columns[j] = Column(column.name, CATEGORIES, np.array(["filled in"], object))
            kept.values[:, j] = np.where(np.isnan(kept.values[:, j]), np.nan, 0)
    return replace(kept, columns=columns)


def _with_constants(constants: dict[Any, Any], rows: Any) -> Any:
    rows = rows.copy()
    for name, value in constants.items():
        if isinstance(rows, pd.DataFrame):
            rows[name] = pd.Series(value, rows.index, rows[name].dtype)
        else:
            rows[:, name] = value
    return rows


def _then(first: Callable[[Any], Any], second: Callable[[Any], Any], rows: Any) -> Any:
    return second(first(rows))
