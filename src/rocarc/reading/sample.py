"""One typed table, with its name and its subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers
from rocarc.reading.parsing.spelling import written

NUMBERS, DATES, TIMES, CATEGORIES, TEXTS = "numbers", "dates", "times", "categories", "texts"


@dataclass(frozen=True)
class Column:
    """What a column of values means. Dates and times are microseconds, and a gap is NaN."""

    name: str
    kind: str = NUMBERS
    # For categories and free texts, whose values are positions in it.
    labels: Any = None
    # A place in a vector or in an image's features means nothing to a reader.
    is_place: bool = False
    # For a measure of a free text, such as its length: the name of that text's column.
    measure_of: str | None = None

    @property
    def source(self) -> str:
        """The name by which the user knows it."""
        return self.measure_of or self.name

    def restored(self, values: Floats) -> Any:
        """As pandas holds this kind."""
        if self.kind == NUMBERS:
            return values
        gap = np.iinfo(np.int64).min if self.labels is None else -1
        whole = np.where(np.isnan(values), gap, values).astype(np.int64)
        if self.labels is None:
            return whole.view("M8[us]" if self.kind == DATES else "m8[us]")
        return pd.Categorical.from_codes(whole, pd.Index(self.labels, object))

    def texts(self, values: Floats) -> Any:
        """For a column that has labels. A gap is the empty text."""
        return np.append(self.labels, "")[np.nan_to_num(values, nan=-1).astype(np.intp)]

    def shown(self, value: float, digits: int = 15) -> str:
        """One value, for a reader."""
        if np.isnan(value):
            return ""
        if self.labels is not None:
            return self.labels[int(value)]
        if self.kind == NUMBERS:
            return f"{value:.{15 if float(value).is_integer() else digits}g}"
        return written(pd.Series(self.restored(np.array([value])))[0]).removeprefix("0 days ")


@dataclass(frozen=True)
class Sample:
    """``values`` has a row for each of ``rows``, and a column for each of ``columns``."""

    name: str
    # Each row's number in its file, its label in its frame, or its image file.
    rows: pd.Index
    columns: Sequence[Column]
    values: Floats
    # Each row's subject, under the name of its column.
    subjects: pd.Series | None = None
    # None if these are all of the table's rows.
    source_positions: Integers | None = None

    @property
    def positions(self) -> Integers:
        """Where each row stands in the table as given, from 0."""
        return np.arange(len(self.rows)) if self.source_positions is None else self.source_positions

    def take(self, positions: Integers) -> Self:
        """Some of the rows, still stored column by column."""
        subjects = None if self.subjects is None else self.subjects.iloc[positions]
        values = self.values.T.take(positions, axis=1).T
        rows, places = self.rows[positions], self.positions[positions]
        return replace(self, rows=rows, values=values, subjects=subjects, source_positions=places)

    def with_columns(self, columns: Sequence[Column]) -> Self:
        """Its own columns, in the order of these."""
        place = {column.name: j for j, column in enumerate(self.columns)}
        order = [place[column.name] for column in columns]
        return replace(self, columns=[self.columns[j] for j in order], values=self.values[:, order])

    def to_frame(self) -> pd.DataFrame:
        """With the subjects, and without the measures of texts."""
        columns = {
            column.name: column.restored(values)
            for column, values in zip(self.columns, self.values.T, strict=True)
            if not column.measure_of
        }
        if self.subjects is not None:
            columns[self.subjects.name] = self.subjects.array
        return pd.DataFrame(columns, self.rows)
