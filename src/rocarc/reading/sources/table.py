"""A table whose layout is known and whose cells are not yet interpreted, and the limits on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.diagnostics import Diagnostic
from rocarc.errors import InputError
from rocarc.reading.parsing.numerals import AMBIGUOUS, decimal_mark, is_number
from rocarc.reading.parsing.spelling import written

# A file within these limits is compared in minutes, in a laptop's memory.
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
MAX_BYTES = 5_000_000_000
# Titles are far shorter than this, and so many rows show how a column is written.
TOP_ROWS = 200


class EmptyError(InputError):
    """A table has no rows. For a period, that is a finding."""


class TooLongError(InputError):
    """A table is past a limit that fewer rows would meet. The caller knows the remedy."""


@dataclass(frozen=True)
class RawTable:
    """Cells as they were stored, and what is known of where they come from."""

    title: str
    names: list[str]
    # Each row's number in its file, its label in its frame, or its image file.
    rows: pd.Index
    # Returns the cells of the column at a position.
    column: Callable[[int], pd.Series]
    notes: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    has_header: bool = True
    # One of the formats that options.py names, or None for any other.
    format: str | None = None
    delimiter: str | None = None
    in_memory: bool = False
    # Whether it and the tables that it is read with were cut from one.
    is_part: bool = False
    # Where each row stands in the table as given, if some were left out.
    positions: Integers | None = None
    # The table as given, or at least its top rows, if some were left out.
    top: "RawTable | None" = None
    # How many rows of the source each row stands for, in a table of a column's distinct cells.
    multiplicity: Integers | None = None
    # Each row's period, if the table is a history or a part of one.
    periods: Integers | None = None
    # For each key of a partitioned folder, its values in order of name, even those with no rows.
    partitions: Mapping[str, list[str]] = field(default_factory=dict)
    # Whether the text is no Unicode, and its code page was not named.
    is_encoding_guessed: bool = False
    # The numbers of the rows that are empty in all columns, if only the source can tell.
    empty_rows: Integers | None = None

    @classmethod
    def of_frame(cls, title: str, frame: pd.DataFrame, **details: Any) -> Self:
        """Wrap a frame. Cells that hold records become a column for each field."""
        for j in reversed(np.flatnonzero((frame.dtypes == "object").to_numpy())):
            cells = frame.iloc[:, j]
            present = cells.dropna()
            if len(present) and all(isinstance(cell, dict) for cell in present):
                records = [cell if isinstance(cell, dict) else {} for cell in cells]
                fields = pd.json_normalize(records).set_axis(frame.index)
                fields = fields.add_prefix(f"{frame.columns[j]}.")
                frame = pd.concat([frame.iloc[:, :j], fields, frame.iloc[:, j + 1 :]], axis=1)
        names = [written(name) for name in frame.columns]
        return cls(title, names, frame.index, lambda j: frame.iloc[:, j], **details)

    def take(self, kept: Bools | Integers) -> Self:
        """Return some of the rows."""
        rows = self.rows[kept]
        positions = np.arange(len(self.rows)) if self.positions is None else self.positions

        def column(j: int) -> pd.Series:
            whole = self.column(j)
            return pd.Series(whole.array[kept], rows, whole.dtype, whole.name, copy=False)

        top = self.top or self
        return replace(self, rows=rows, column=column, positions=positions[kept], top=top)

    def are_empty(self, positions: Integers) -> Bools:
        """Say which of these rows hold nothing in any column, whether that is compared or not."""
        if self.empty_rows is not None:
            return self.rows[positions].isin(self.empty_rows)
        is_empty = np.ones(len(positions), bool)
        for j in range(len(self.names)):
            cells = self.column(j).iloc[positions]
            is_empty &= (cells.isna() | cells.astype(object).isin([""])).to_numpy(bool)
        return is_empty

    def with_notes(self, *notes: Diagnostic) -> Self:
        """Return the table with further notes."""
        return replace(self, notes=(*self.notes, *notes))

    @property
    def is_history(self) -> bool:
        """Whether its rows belong to periods, whose differences ``monitor`` is to report."""
        return self.periods is not None

    def by_period(self, values: Floats) -> list[Floats]:
        """Divide a value for each row among the periods that have rows, or else leave it whole."""
        return [values[rows] for rows in self._rows_of_periods] if self.is_history else [values]

    @cached_property
    def _rows_of_periods(self) -> list[Integers]:
        return [*pd.Series(self.periods).groupby(self.periods).indices.values()]

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the columns of numbers show at the top of the table as given."""
        if self.top:
            return self.top.decimal_marks
        marks = set()
        for j in range(len(self.names)):
            top_cells = self.column(j).iloc[:TOP_ROWS]
            texts = [cell for cell in top_cells if isinstance(cell, str) and cell]
            if 2 * sum(map(is_number, texts)) > len(texts):
                marks.add(decimal_mark(texts)[0])
        return {mark for mark in marks if mark and mark != AMBIGUOUS}


def check_size(title: str, *, rows: int = 0, columns: int = 0, n_bytes: int = 0) -> None:
    """Refuse a table that is past a limit."""
    sizes = (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
        (n_bytes, MAX_BYTES, "bytes"),
    )
    for size, limit, unit in sizes:
        if size > limit:
            cause = f"{title} is over the limit of {limit:,} {unit}."
            if unit == "columns":
                raise InputError(f"{cause} Take a part of it.")
            raise TooLongError(cause)


def numbered_names(count: int) -> list[str]:
    """Return names for a file's columns that have none."""
    return [f"column {number}" for number in range(1, count + 1)]


def skipped(title: str, what: str) -> Diagnostic:
    """Return the note on something that is no part of the table."""
    return Diagnostic("skipped", f"{title}: skipped {what}.")


def trailing_notes(title: str, count: int) -> list[Diagnostic]:
    """Return the note on empty rows at the end, unless they are too few to be worth a word."""
    return [skipped(title, f"{count:,} empty rows at the end")] if count > 3 else []
