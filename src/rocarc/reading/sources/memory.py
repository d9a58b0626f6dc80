"""Arrays, lists, and the frames and relations of any library that exports Arrow."""

from typing import Any

import numpy as np
import pandas as pd

from rocarc.errors import InputError
from rocarc.reading.sources.table import EmptyError, RawTable

# So many cells of a list show whether it holds text.
_CELLS_AT_A_GLANCE = 100


def loaded(source: Any) -> Any:
    """Return another library's frame as a pandas frame, and anything else as it is."""
    if isinstance(source, pd.DataFrame):
        return source
    if hasattr(source, "collect_schema"):
        source = source.lazy().collect()
    is_table = hasattr(source, "schema") or hasattr(source, "columns")
    if is_table and hasattr(source, "__arrow_c_stream__"):
        return arrow_frame(source)
    if hasattr(source, "columns"):
        return pd.DataFrame({name: np.asarray(source[name]) for name in source.columns})
    return source


def memory_table(source: Any, title: str) -> RawTable:
    """Wrap a frame, an array or a list, with no copy where that is possible."""
    source = loaded(source)
    is_frame = isinstance(source, pd.DataFrame)
    # NumPy would pad each of a list's texts to the length of the longest, so it is not asked.
    is_text = isinstance(source, list | tuple) and any(
        isinstance(cell, str) for cell in source[:_CELLS_AT_A_GLANCE]
    )
    if not (is_text or is_frame or np.ndim(source) in (1, 2)):
        raise InputError(f"{title} has {np.ndim(source)} dimensions, and needs (rows, columns).")
    frame = pd.DataFrame(source, copy=False)
    if frame.empty:
        raise EmptyError(f"Too few {'columns' if len(frame) else 'rows'}: {title} has 0.")
    has_header = is_frame or bool(getattr(getattr(source, "dtype", None), "names", None))
    return RawTable.of_frame(title, frame, has_header=has_header, in_memory=True)


def arrow_frame(source: Any) -> pd.DataFrame:
    """Convert an Arrow table, without the columns in which pandas has stored an index."""
    # Arrays and pandas' frames need no Arrow, and the workflow's simulations have none.
    import pyarrow as pa

    table = flattened(pa.table(source))
    for j, field in enumerate(table.schema):
        if field.type == pa.time64("ns"):
            table = table.set_column(j, field.name, table[j].cast(pa.time64("us"), safe=False))
        elif pa.types.is_dictionary(field.type):
            # Polars' codes are unsigned, which Arrow 17 cannot hand to pandas.
            signed = pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered)
            table = table.set_column(j, field.name, table[j].cast(signed))
    frame = table.to_pandas(ignore_metadata=True, date_as_object=False, use_threads=False)
    return frame.loc[:, [not name.startswith("__index_level_") for name in table.column_names]]


def flattened(table: Any) -> Any:
    """Give an Arrow table a column for each field of its records, at any depth."""
    import pyarrow as pa

    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table
