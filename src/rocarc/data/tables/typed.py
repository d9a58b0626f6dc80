"""Parquet and ``.npy`` files, whose columns come with their types."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from rocarc.data.tables.database import connect
from rocarc.data.tables.source import Source, check_size, numbered_names
from rocarc.data.tables.spelling import tidy
from rocarc.errors import InputError


def read_parquet(path: Path, title: str) -> Source:
    """Check the size from the footer, then load the columns."""
    # DuckDB takes these characters for a pattern unless they stand in brackets.
    literal = "".join(f"[{c}]" if c in "[*?" else c for c in str(path.absolute()))
    database, table = connect(), "read_parquet(?, hive_partitioning = false)"
    try:
        ((n_rows,),) = database.execute(f"SELECT count(*) FROM {table}", [literal]).fetchall()
        n_columns = len(database.execute(f"DESCRIBE FROM {table}", [literal]).fetchall())
        check_size(title, rows=n_rows, columns=n_columns)
        frame = database.execute(f"FROM {table}", [literal]).df()
    except duckdb.Error as error:
        raise InputError(f"{title} is not a whole Parquet file.") from error
    # pandas stores a frame's index under this name.
    frame.columns = ["" if name.startswith("__index_level_") else name for name in frame.columns]
    return _from_frame(title, frame)


def read_array(path: Path, title: str) -> Source:
    """Only a structured array has column names."""
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{title} is not a whole .npy array of numbers or text: {error}"
        ) from error
    if array.ndim not in (1, 2) or array.dtype.kind == "c":
        raise InputError(
            f"{title} has shape {array.shape} and type {array.dtype}, not real rows and columns."
        )
    check_size(title, rows=len(array), columns=array[:1].size)
    frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))
    if array.dtype.names:
        return _from_frame(title, frame)
    frame.columns = numbered_names(frame.shape[1])
    return replace(_from_frame(title, frame), has_header=False)


def _from_frame(title: str, frame: pd.DataFrame) -> Source:
    if frame.empty:
        raise InputError(f"{title} is empty.")
    frame.index += 1

    def read(positions: Sequence[int]) -> Iterator[pd.Series]:
        for position in positions:
            column = frame.iloc[:, position]
            yield column if column.dtype.kind in "biufmM" else column.astype("string")

    return Source(title, [tidy(name) for name in frame.columns], read)
