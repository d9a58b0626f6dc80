"""A table whose layout is known and whose cells are not yet interpreted, and the limits on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Integers
from rocarc.diagnostics import Diagnostic, refusal
from rocarc.errors import InputError
from rocarc.reading.parsing.numerals import AMBIGUOUS, decimal_mark, is_number
from rocarc.reading.parsing.spelling import written

# A file within these limits is compared in minutes, in a laptop's memory.
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
MAX_BYTES = 5_000_000_000


class EmptyError(InputError):
    """A table has no rows. For a period, that is a finding."""


class Strata(NamedTuple):
    """The parts of a table from each of which a subsample is drawn."""

    column: str
    keyword: str
    # From a row for each distinct value and its count: its part, or -1 for none.
    assign: Callable[["RawTable", Integers], Integers]
    # Whether moments a few minutes apart may count as one value.
    is_coarse: bool = False


class Drawn(NamedTuple):
    """The stratum of each row of a subsample, and how many rows it was drawn from."""

    strata: Integers
    n_rows: int
    # Those in no stratum.
    n_skipped: int


@dataclass(frozen=True)
class RawTable:
    """``column`` gives the cells at a position, as they were stored. ``rows`` numbers them."""

    title: str
    names: list[str]
    rows: pd.Index
    column: Callable[[int], pd.Series]
    notes: tuple[Diagnostic, ...] = ()
    has_header: bool = True
    # The decimal mark of the columns that were typed while the file was read.
    mark: str | None = None
    delimiter: str | None = None
    # Whether the rows are image files, and the columns a network's features of them.
    pictures: bool = False
    in_memory: bool = False
    # Whether it and the tables that it is read with were cut from one.
    is_part: bool = False
    drawn: Drawn | None = None
    # Where each row stands in the table as given, if some were left out.
    positions: Integers | None = None

    @classmethod
    def of_frame(cls, title: str, frame: pd.DataFrame, **details: Any) -> Self:
        """Cells that hold records become a column for each field."""
        for j in reversed(np.flatnonzero((frame.dtypes == "object").to_numpy())):
            cells = frame.iloc[:, j]
            if len(present := cells.dropna()) and all(isinstance(cell, dict) for cell in present):
                fields = pd.json_normalize([c if isinstance(c, dict) else {} for c in cells])
                fields = fields.set_axis(frame.index).add_prefix(f"{frame.columns[j]}.")
                frame = pd.concat([frame.iloc[:, :j], fields, frame.iloc[:, j + 1 :]], axis=1)
        names = [written(name) for name in frame.columns]
        return cls(title, names, frame.index, lambda j: frame.iloc[:, j], **details)

    def part(self, title: str, kept: Bools | Integers) -> Self:
        """Some of the rows."""
        rows = self.rows[kept]
        places = (np.arange(len(self.rows)) if self.positions is None else self.positions)[kept]

        def column(j: int) -> pd.Series:
            whole = self.column(j)
            return pd.Series(whole.array[kept], rows, whole.dtype, copy=False)

        return replace(self, title=title, rows=rows, column=column, is_part=True, positions=places)

    @cached_property
    def decimal_marks(self) -> set[str]:
        """Those that the columns of numbers show near the top."""
        marks = {self.mark}
        for j in range(len(self.names)):
            texts = [cell for cell in self.column(j).iloc[:200] if isinstance(cell, str) and cell]
            if 2 * sum(map(is_number, texts)) > len(texts):
                marks.add(decimal_mark(texts)[0])
        return {mark for mark in marks if mark and mark != AMBIGUOUS}


def check_size(title: str, *, rows: int = 0, columns: int = 0, n_bytes: int = 0) -> None:
    """Refuse a table past a limit."""
    sizes = (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
        (n_bytes, MAX_BYTES, "bytes"),
    )
    for size, limit, unit in sizes:
        if size > limit:
            draw = "subsample=ROWS draws from a CSV or Parquet file of any length."
            remedy = "Take a part of it." if unit == "columns" else draw
            raise refusal(f"{title} is over the limit of {limit:,} {unit}.", remedy)


def numbered_names(count: int) -> list[str]:
    """The names of columns that have none, in a file."""
    return [f"column {number}" for number in range(1, count + 1)]


def skipped(title: str, what: str) -> Diagnostic:
    """The note on something that is no part of the table."""
    return Diagnostic("skipped", f"{title}: skipped {what}.")


def trailing_note(title: str, count: int) -> tuple[Diagnostic, ...]:
    """A few empty rows at the end are not worth a word."""
    return (skipped(title, f"{count:,} empty rows at the end"),) * (count > 3)
