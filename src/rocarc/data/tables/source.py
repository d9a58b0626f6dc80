"""A table whose layout is known and whose cells are not yet interpreted, and the limits on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from rocarc.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
MAX_BYTES = 5_000_000_000


@dataclass(frozen=True)
class Options:
    """The command-line flags of the same names, which settle what a file leaves ambiguous."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    no_header: bool = False
    ragged: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: Sequence[str] = ()


@dataclass(frozen=True)
class Source:
    """``read`` yields the columns at some positions, each indexed by row number in the file."""

    title: str
    names: list[str]
    read: Callable[[Sequence[int]], Iterator[pd.Series]]
    # What the user must be told about how the file was read.
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    delimiter: str | None = None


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
            raise InputError(
                f"{title} is over the limit of {limit:,} {unit}. Compare a part of it."
            )


def numbered_names(count: int) -> list[str]:
    """The names of columns that have none."""
    return [f"column {number}" for number in range(1, count + 1)]
