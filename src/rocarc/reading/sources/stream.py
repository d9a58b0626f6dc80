"""A table that is read a batch of rows at a time, so that it may be of any length.

Delimited text, Parquet, Feather and DuckDB's relations are streams. Reading one whole keeps every
batch, and a subsample keeps some rows of each. The batches are the same in both cases.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from rocarc.core.arrays import Integers
from rocarc.diagnostics import Diagnostic
from rocarc.reading.options import ReadOptions
from rocarc.reading.parsing.spelling import name_key
from rocarc.reading.sources.table import RawTable

# Each thread holds a batch, so more would cost memory, and the rest of a pass runs in one anyway.
_MOST_THREADS = 4
# The few rows that are kept of each batch would otherwise pin a gigabyte of freed memory.
_RELEASE_EVERY = 32
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Batch(NamedTuple):
    """Some rows of a source, with the number that each has there."""

    rows: Integers
    cells: pa.Table
    # Texts that repeat may come as codes, so that only the rows that are kept need spelling out.
    # These are the positions of such columns.
    coded: tuple[int, ...] = ()

    def column(self, position: int, wanted: Integers | None = None) -> pa.ChunkedArray:
        """Return one column's cells, or those at the wanted positions, in the source's type."""
        cells = self.cells[position]
        if wanted is not None and len(wanted) < len(cells):
            cells = cells.take(wanted)
        return cells.cast(pa.string()) if position in self.coded else cells

    def decoded(self) -> "Batch":
        """Return the batch with every column in the source's type."""
        cells = self.cells
        for position in self.coded:
            cells = cells.set_column(position, cells.column_names[position], self.column(position))
        return Batch(self.rows, cells)

    def take(self, positions: Integers) -> "Batch":
        """Return a decoded copy of the rows at these positions."""
        return Batch(self.rows[positions], self.cells.take(positions), self.coded).decoded()

    def between(self, start: int, stop: int | None = None) -> "Batch":
        """Return a run of the rows, with no copy."""
        return Batch(self.rows[start:stop], self.cells[start:stop], self.coded)


class Stream(ABC):
    """A source of batches. A subclass sets ``top``, and writes ``batches`` and ``joined``."""

    # The first rows, with every column.
    top: RawTable
    # What was skipped. It is complete once a pass over the batches has ended.
    notes: list[Diagnostic]
    # The numbers of the rows that a pass has found to be empty in all columns, wanted or not.
    empty_rows: Integers = np.empty(0, int)

    @abstractmethod
    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """Go over all rows in order, and yield their cells in the columns at these positions."""

    @abstractmethod
    def joined(self, tables: list[pa.Table], rows: pd.Index) -> Callable[[int], pd.Series]:
        """Return a function that gives a column of these batches' cells, by its position."""

    def table(self, batches: Iterable[Batch], columns: Sequence[int]) -> RawTable:
        """Gather batches of these columns into a table. Only those columns can be asked of it."""
        batches = [batch.decoded() for batch in batches]
        rows = pd.Index(np.concatenate([batch.rows for batch in batches]))
        joined = self.joined([batch.cells for batch in batches], rows)
        indices = {position: index for index, position in enumerate(columns)}

        def column(position: int) -> pd.Series:
            return joined(indices[position])

        found: dict[str, Any] = {"notes": (*self.notes,), "empty_rows": self.empty_rows}
        return replace(self.top, rows=rows, column=column, top=self.top, **found)

    def needed_columns(self, options: ReadOptions, key: str | None) -> list[int]:
        """Return the positions of all columns that may be used. ``key`` is the one to cut by."""
        names = self.top.names
        if not self.top.has_header:
            return [*range(len(names))]
        # The unnamed ones are looked at too, to say that they were skipped.
        always = {"", name_key(key or ""), name_key(options.group or "")}
        entries = [name for entry in options.columns for name in [entry, *entry.split(",")]]
        asked = set(map(name_key, entries))
        needed = []
        for position, name in enumerate(names):
            is_compared = name not in options.ignore and (not asked or name_key(name) in asked)
            if is_compared or name_key(name) in always:
                needed.append(position)
        return needed or [0]


def in_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Map a function over items in order. Unlike an executor's map, it takes few at a time."""
    n_threads = min(pa.cpu_count(), _MOST_THREADS)
    pending: deque[Future[_Result]] = deque()
    with ThreadPoolExecutor(n_threads) as executor:
        for count, item in enumerate(items, 1):
            pending.append(executor.submit(function, item))
            if count % _RELEASE_EVERY == 0:
                pa.default_memory_pool().release_unused()
            if len(pending) > n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
