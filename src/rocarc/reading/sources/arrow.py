"""Arrow's formats: a Feather file, a Parquet file, or a folder of Parquet parts."""

import json
import mimetypes
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile, read_metadata, read_schema

from rocarc.errors import InputError
from rocarc.files import files_under
from rocarc.reading.sources.memory import arrow_frame
from rocarc.reading.sources.table import check_size

# These formats keep replaced files beside the current ones, and a log that tells which are which.
_LOGS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}
# Making it has pandas register its types. Without them a month would be read as a number.
_INTERVAL = pa.array(pd.arrays.IntervalArray.from_breaks([0, 1])).type


def feather_frame(path: Path) -> pd.DataFrame:
    """The file may be in either of Arrow's formats, which its first bytes tell apart."""
    content = path.read_bytes()
    reader = pa.ipc.open_file if content.startswith(b"ARROW1") else pa.ipc.open_stream
    # While this type is registered, Arrow cannot read a column that pandas.cut made.
    pa.unregister_extension_type(_INTERVAL.extension_name)
    try:
        table = reader(content).read_all()
    finally:
        pa.register_extension_type(_INTERVAL)
    for j, field in enumerate(table.schema):
        if b"pandas.interval" in (field.metadata or {}).values():
            closed = json.loads(field.metadata[b"ARROW:extension:metadata"])["closed"]
            texts = [c and str(pd.Interval(**c, closed=closed)) for c in table[j].to_pylist()]
            table = table.set_column(j, field.name, pa.array(texts))
    return arrow_frame(table)


def is_parquet(path: Path) -> bool:
    """By its name, or by its first bytes, since Hive's parts have no ending."""
    with path.open("rb") as file:
        return path.suffix.lower() in (".parquet", ".pq") or file.read(5) == b"PAR1\x15"


def parquet_parts(folder: Path) -> list[Path]:
    """None in a folder of images, where a Parquet file only describes them."""
    for name, log in _LOGS.items():
        if any(folder.rglob(log)):
            raise InputError(f"{folder} holds a {name} table. Export its rows as plain Parquet.")
    files = files_under(folder)
    if any(mimetypes.types_map.get(f.suffix.lower(), "").startswith("image/") for f in files):
        return []
    # Spark and others keep their bookkeeping under names that start with an underscore.
    return [f for f in files if "/_" not in f"/{f.relative_to(folder).as_posix()}" if is_parquet(f)]


def footers(parts: list[Path]) -> Iterator[Any]:
    """Each part's own account of its rows and columns."""
    for part in parts:
        with _whole(part):
            yield read_metadata(part)


def stored_zone(part: Path) -> str:
    """That of its first column with one, which Parquet itself does not keep."""
    zones = (getattr(kind, "tz", None) for kind in read_schema(part).types)
    return next((zone for zone in zones if zone and zone[0] not in "+-"), "UTC")


def parquet_frame(parts: list[Path], root: Path) -> pd.DataFrame:
    """Folders named KEY=VALUE below the root give columns. Sizes are checked from the footers."""
    tables, n_rows = [], 0
    for footer in footers(parts):
        check_size(str(root), rows=(n_rows := n_rows + footer.num_rows), columns=footer.num_columns)
    for part in parts:
        with _whole(part):
            # In nanoseconds, Spark's old timestamps would wrap round after 2262.
            table = ParquetFile(part, coerce_int96_timestamp_unit="us").read()
        for folder in part.relative_to(root).parts[:-1]:
            key, is_key, value = map(unquote, folder.partition("="))
            if is_key and key not in table.column_names:
                table = table.append_column(key, pa.repeat(value, len(table)))
        tables.append(table)
    try:
        whole = pa.concat_tables(tables, promote_options="permissive") if parts[1:] else tables[0]
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        # A column has another type in some part. Its cells are then typed as any others are.
        return pd.concat(map(arrow_frame, tables), ignore_index=True)
    return arrow_frame(whole)


@contextmanager
def _whole(part: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise InputError(f"{part} is not a whole Parquet file.") from error
