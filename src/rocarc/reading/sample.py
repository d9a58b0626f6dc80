"""One typed table, with its name and its subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rocarc.compatibility import Renamed
from rocarc.core.arrays import Floats, Integers
from rocarc.reading.parsing.spelling import written

NUMBERS, DATES, TIMES, CATEGORIES, TEXTS = "numbers", "dates", "times", "categories", "texts"


@dataclass(frozen=True)
class Column(Renamed):
    """What a column's values mean. Dates and times are microseconds, and missing ones NaN."""

    name: str
    kind: str = NUMBERS
    # For categories and free texts, whose values are positions in it.
    labels: Any = None
    # Whether it is a dimension of a vector or of an image's features, which tells a reader nothing.
    is_dimension: bool = False
    # For a measure of a free text, such as its length: the name of that text's column.
    measure_of: str | None = None

    @property
    def source(self) -> str:
        """The name by which the user knows it."""
        return self.measure_of or self.name

    def restored(self, values: Floats) -> Any:
        """Return the values in the type that pandas has for this kind."""
        if self.kind == NUMBERS:
            return values
        missing = np.iinfo(np.int64).min if self.labels is None else -1
        whole = np.where(np.isnan(values), missing, values).astype(np.int64)
        if self.labels is None:
            return whole.view("M8[us]" if self.kind == DATES else "m8[us]")
        return pd.Categorical.from_codes(whole, pd.Index(self.labels, object))

    def texts(self, values: Floats) -> Any:
        """Return each value's label, and the empty text for a missing value."""
        return np.append(self.labels, "")[np.nan_to_num(values, nan=-1).astype(np.intp)]

    def shown(self, value: float, digits: int = 15) -> str:
        """Write one value for a reader."""
        if np.isnan(value):
            return ""
        if self.labels is not None:
            return self.labels[int(value)]
        if self.kind == NUMBERS:
            return f"{value:.{15 if float(value).is_integer() else digits}g}"
        return written(pd.Series(self.restored(np.array([value])))[0]).removeprefix("0 days ")


@dataclass(frozen=True)
class Sample:
    """A typed table. ``values`` has the shape (len(rows), len(columns))."""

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
        """Return some of the rows, still stored column by column."""
        subjects = None if self.subjects is None else self.subjects.iloc[positions]
        values = self.values.T.take(positions, axis=1).T
        return replace(
            self,
            rows=self.rows[positions],
            values=values,
            subjects=subjects,
            source_positions=self.positions[positions],
        )

    def with_columns(self, columns: Sequence[Column]) -> Self:
        """Return the sample with its columns in the order of these."""
        position = {column.name: j for j, column in enumerate(self.columns)}
        order = [position[column.name] for column in columns]
        return replace(self, columns=[self.columns[j] for j in order], values=self.values[:, order])

    def to_frame(self) -> pd.DataFrame:
        """Return a frame with the subjects, and without the measures of texts."""
        columns = {
            column.name: column.restored(values)
            for column, values in zip(self.columns, self.values.T, strict=True)
            if not column.measure_of
        }
        if self.subjects is not None:
            columns[self.subjects.name] = self.subjects.array
        return pd.DataFrame(columns, self.rows)
