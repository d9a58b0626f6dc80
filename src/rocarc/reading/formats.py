"""Open a file, a stream or a folder of Parquet parts as a table, by the ending of its name."""

import bz2
import gzip
import json
import lzma
import mimetypes
import struct
import sys
import zipfile
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from rocarc.errors import InputError
from rocarc.files import files_under, is_clutter
from rocarc.reading.delimited import count_lines, read_delimited
from rocarc.reading.hints import Hints
from rocarc.reading.layout import trailing_note
from rocarc.reading.table import RawTable, check_size, numbered_names, without_saved_index
from rocarc.reading.workbook import read_workbook

STANDARD_INPUT = Path("-")
_PARQUET = (".parquet", ".pq")
_UNSUPPORTED = {
    *(".npz", ".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".docx", ".png", ".jpg", ".jpeg"),
    *(".pkl", ".pickle", ".h5", ".hdf5", ".nc", ".mat", ".rds", ".rdata", ".rda", ".sav"),
    *(".sas7bdat", ".xpt", ".orc", ".avro", ".db", ".sqlite", ".duckdb", ".xml"),
    *(".tar", ".tgz", ".7z", ".rar"),
}


def open_table(path: Path, hints: Hints) -> RawTable:
    """A name with no known ending is delimited text."""
    title = "standard input" if path == STANDARD_INPUT else str(path)
    if path != STANDARD_INPUT and path.is_dir():
        return _read_parquet(parquet_parts(path), path, title)
    with TemporaryDirectory() as scratch:
        path = _plain_file(path, title, Path(scratch))
        suffix = path.suffix.lower()
        if not path.stat().st_size:
            raise InputError(f"{title} is empty.")
        if suffix in _UNSUPPORTED:
            raise InputError(
                f"{title}: {suffix} files are not supported. Save it as CSV, Parquet or xlsx."
            )
        check_size(title, n_bytes=path.stat().st_size)
        if suffix in _PARQUET:
            return _read_parquet([path], path, title)
        if suffix in (".xlsx", ".xlsm"):
            return read_workbook(path, title, hints)
        if suffix in _TYPED:
            return _read_typed(path, title, *_TYPED[suffix])
        return read_delimited(path, title, hints, Path(scratch))


def parquet_parts(folder: Path) -> list[Path]:
    """None in a folder of images, where a Parquet file only describes them."""
    files = files_under(folder)
    if any(mimetypes.types_map.get(f.suffix.lower(), "").startswith("image/") for f in files):
        return []
    # Spark and others keep their bookkeeping under names that start with an underscore.
    return [
        file
        for file in files
        if file.suffix.lower() in _PARQUET
        and not any(part.startswith("_") for part in file.relative_to(folder).parts)
    ]


def _plain_file(path: Path, title: str, scratch: Path) -> Path:
    """A stream or a compressed file is copied out, since the readers go over it more than once."""
    suffix, name = path.suffix.lower(), path.name
    openers: dict[str, Callable[[Any], Any]] = {
        ".gz": gzip.open,
        ".bz2": bz2.open,
        ".xz": lzma.open,
        ".zst": pa.input_stream,
    }
    try:
        if path == STANDARD_INPUT:
            source: Any = nullcontext(sys.stdin.buffer)
        elif suffix == ".zip":
            source, name = _only_member(path, title)
        elif suffix in openers:
            source, name = openers[suffix](path), path.stem
        elif path.is_file():
            return path
        else:
            source = path.open("rb")
        copy = scratch / f"unpacked{Path(name).suffix}"
        with source as stream, copy.open("wb") as target:
            for chunk in iter(partial(stream.read, 2**22), b""):
                target.write(chunk)
                check_size(title, n_bytes=target.tell())
    except (
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        lzma.LZMAError,
        zlib.error,
    ) as error:
        raise InputError(f"{title} cannot be unpacked: {error}.") from error
    return copy


def _only_member(path: Path, title: str) -> tuple[Any, str]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and not is_clutter(Path(n))]
        if len(names) != 1:
            raise InputError(f"{title} holds {len(names)} files. Unpack it, and name one.")
        return archive.open(names[0]), names[0]


def _read_parquet(parts: list[Path], root: Path, title: str) -> RawTable:
    """Folders named KEY=VALUE below the root give columns. Sizes are checked from the footers."""
    tables, n_rows = [], 0
    try:
        for part in parts:
            footer = pyarrow.parquet.read_metadata(part)
            n_rows += footer.num_rows
            check_size(title, rows=n_rows, columns=footer.num_columns)
        for part in parts:
            table = pyarrow.parquet.ParquetFile(part).read()
            for folder in part.relative_to(root).parts[:-1]:
                key, is_key, value = map(unquote, folder.partition("="))
                if is_key and key not in table.column_names:
                    table = table.append_column(key, pa.repeat(value, len(table)))
            tables.append(table)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise InputError(f"{part} is not a whole Parquet file.") from error
    try:
        whole = pa.concat_tables(tables, promote_options="permissive") if parts[1:] else tables[0]
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(f"The parts of {title} do not fit together: {error}") from error
    return _typed_table(title, _arrow_frame(whole))


def _arrow_frame(table: pa.Table) -> pd.DataFrame:
    return without_saved_index(table.to_pandas(ignore_metadata=True, date_as_object=False))


def _feather_frame(path: Path) -> pd.DataFrame:
    """The file may be in either of Arrow's formats, which its first bytes tell apart."""
    content = path.read_bytes()
    reader = pa.ipc.open_file if content.startswith(b"ARROW1") else pa.ipc.open_stream
    return _arrow_frame(reader(content).read_all())


def _json_frame(path: Path, *, lines: bool = False) -> pd.DataFrame:
    """Text stays text, for the same rules to type as in any other table."""
    as_stored = {"dtype": False, "convert_dates": False, "convert_axes": False}
    with path.open(encoding="utf-8-sig") as file:
        return pd.read_json(file, lines=lines, precise_float=True, **as_stored)


def _json_lines_frame(path: Path) -> pd.DataFrame:
    count_lines(path, path.name)
    try:
        frame = _json_frame(path, lines=True)
    except ValueError:
        _check_each_line(path)
        raise
    if len(frame) == 1:
        raise ValueError("it has one line, and each row needs its own. Name plain JSON .json.")
    return frame


def _check_each_line(path: Path) -> None:
    """The parser's own errors name no line."""
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(map(str.strip, file), 1):
            try:
                json.loads(line or "{}")
            except ValueError as error:
                raise ValueError(f"line {number:,} is no whole row: {line[:40]!r}") from error


def _array_frame(path: Path) -> pd.DataFrame:
    array = np.lib.format.open_memmap(path, mode="r")
    if array.ndim not in (1, 2) or array.dtype.kind == "c":
        raise ValueError(f"shape {array.shape} and type {array.dtype} are not rows and columns")
    check_size(path.name, rows=len(array), columns=array[:1].size)
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))


_TYPED: dict[str, tuple[str, Callable[[Path], pd.DataFrame]]] = {
    ".feather": ("Feather file", _feather_frame),
    ".arrow": ("Arrow file", _feather_frame),
    ".ipc": ("Arrow file", _feather_frame),
    ".jsonl": ("JSON Lines file", _json_lines_frame),
    ".ndjson": ("JSON Lines file", _json_lines_frame),
    ".json": ("JSON table (name JSON Lines .jsonl)", _json_frame),
    ".dta": ("Stata file", pd.read_stata),
    ".npy": (".npy array of numbers or text", _array_frame),
}


def _read_typed(
    path: Path, title: str, kind: str, read: Callable[[Path], pd.DataFrame]
) -> RawTable:
    try:
        frame = read(path)
    except InputError:
        raise
    except (ValueError, TypeError, EOFError, OSError, struct.error) as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(f"{title} is not a whole {kind}: {cause}") from error
    check_size(title, rows=len(frame), columns=frame.shape[1])
    return _typed_table(title, frame)


def _typed_table(title: str, frame: pd.DataFrame) -> RawTable:
    """Empty rows at the end go, as they must from a spreadsheet's export."""
    n_rows = len(frame)
    if frame.shape[1] > 1 and frame.iloc[-1:].isna().all(axis=None):
        frame = frame.iloc[: np.flatnonzero(frame.notna().any(axis=1)).max(initial=-1) + 1]
    if frame.empty:
        raise InputError(f"{title} is empty.")
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    if not has_header:
        frame.columns = numbered_names(frame.shape[1])
    notes = trailing_note(title, n_rows - len(frame))
    return RawTable.of_frame(title, frame, notes=notes, has_header=has_header)
