"""Streams that store each column's type in Arrow's way: Parquet, Feather and queries."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rocarc.core.arrays import Bools
from rocarc.errors import InputError
from rocarc.reading.parsing.spelling import written
from rocarc.reading.sources.memory import arrow_frame, flattened
from rocarc.reading.sources.stream import Stream
from rocarc.reading.sources.table import RawTable

# Making it has pandas register its types. Without them a month would be read as a number.
INTERVAL = pa.array(pd.arrays.IntervalArray.from_breaks([0, 1])).type
# A batch has at most so many rows, and about so many bytes. More would save no time.
_BATCH_ROWS, _BATCH_BYTES = 500_000, 16_000_000
# No cell is reckoned with less, since the top rows may be empty where later ones are not.
_CELL_BYTES = 8
# Arrow cannot take rows of the types on the left.
_TAKEABLE = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


class ArrowStream(Stream):
    """A stream whose columns have stored types. A subclass writes ``batches``."""

    def __init__(self, title: str, names: list[str], top_rows: pa.Table, **details: Any) -> None:
        if repeated := pd.Index(names)[pd.Index(names).duplicated()].tolist():
            raise InputError(f'{title} has two columns called "{repeated[0]}". Rename one.')
        self.stored_names = names
        rows = pd.RangeIndex(len(top_rows))
        top_rows = self.arranged(top_rows, range(len(names)))
        self._cell_bytes = [_bytes_a_cell(cells) for cells in top_rows.columns]
        column = self.joined([top_rows], rows)
        self.top = RawTable(title, [*map(written, names)], rows, column, **details)
        self.notes = []

    def rows_at_once(self, columns: Sequence[int]) -> int:
        """Return how many rows of these columns make a batch, to judge by the top rows."""
        return rows_in_a_batch(sum(self._cell_bytes[j] for j in columns))

    def arranged(self, table: pa.Table, columns: Sequence[int]) -> pa.Table:
        """Return the columns at these positions of the stream, with nulls for an absent one."""
        flat = flattened(table)
        stored = dict(zip(flat.column_names, flat.columns, strict=True))
        arrays = []
        for position in columns:
            array = stored.get(self.stored_names[position], pa.nulls(len(table)))
            is_view = pa.types.is_string_view(array.type) or pa.types.is_binary_view(array.type)
            arrays.append(array.cast(_TAKEABLE[array.type]) if is_view else array)
        return pa.table(arrays, [str(position) for position in columns])

    def joined(self, tables: list[pa.Table], rows: pd.Index) -> Callable[[int], pd.Series]:
        """Bring each column to one type, where the batches' types have one in common."""
        try:
            frame = arrow_frame(pa.concat_tables(tables, promote_options="permissive"))
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            # A column has another type in some part. Its cells are then typed as any others are.
            frame = pd.concat([arrow_frame(table) for table in tables if len(table)])
        frame.index = rows
        return lambda j: frame.iloc[:, j]


def flat_columns(schema: pa.Schema) -> list[tuple[str, str]]:
    """Return each column's name, with that of the stored column which it is, or is a field of."""
    columns = []
    for field in schema:
        if pa.types.is_struct(field.type):
            fields = flat_columns(pa.schema(field.flatten()))
            columns += [(name, field.name) for name, _ in fields]
        elif not field.name.startswith("__index_level_"):
            columns.append((field.name, field.name))
    return columns


def rows_in_a_batch(row_bytes: float) -> int:
    """Return how many rows of this size a batch has at most."""
    return min(_BATCH_ROWS, 1 + int(_BATCH_BYTES / max(1, row_bytes)))


def _bytes_a_cell(cells: pa.ChunkedArray) -> int:
    """Estimate the size of a cell. A dictionary is shared by all rows, and does not count."""
    n_bytes = 0 if pa.types.is_dictionary(cells.type) else cells.nbytes
    return max(_CELL_BYTES, n_bytes // len(cells))


def are_empty(rows: pa.Table | pa.RecordBatch) -> Bools:
    """Say for each row whether all of its values are missing."""
    is_empty = np.ones(len(rows), bool)
    for name, column in zip(rows.schema.names, rows.columns, strict=True):
        if is_empty.any() and not name.startswith("__index_level_"):
            is_empty &= column.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)
    return is_empty
