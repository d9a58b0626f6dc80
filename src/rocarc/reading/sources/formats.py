"""Open a file or a stream as a table, by its first bytes or the ending of its name."""

import bz2
import gzip
import json
import lzma
import re
import struct
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rocarc.errors import InputError
from rocarc.files import is_clutter
from rocarc.reading.hints import Hints
from rocarc.reading.sources.arrow import feather_frame, is_parquet, parquet_frame, parquet_parts
from rocarc.reading.sources.delimited import count_lines, read_delimited
from rocarc.reading.sources.table import (
    EmptyError,
    RawTable,
    check_size,
    numbered_names,
    trailing_note,
)
from rocarc.reading.sources.workbook import read_workbook

_UNSUPPORTED = {
    *(".npz", ".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".docx", ".png", ".jpg", ".jpeg"),
    *(".pkl", ".pickle", ".h5", ".hdf5", ".nc", ".mat", ".rds", ".rdata", ".rda", ".sav"),
    *(".sas7bdat", ".xpt", ".orc", ".avro", ".db", ".sqlite", ".duckdb", ".xml"),
    *(".tar", ".tgz", ".7z", ".rar"),
}
_UNPACKERS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": pa.input_stream,
}
# A smaller text file takes little memory, and our own reader takes more of its forms.
_LOADED_WHOLE = 20_000_000
_NOT_UNPACKED = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)


def open_path(path: Path, hints: Hints, draw: Callable[..., RawTable] | None = None) -> RawTable:
    """A folder holds Parquet parts or images. A name with no known ending is delimited text.

    ``draw`` gets what it can take a subsample of without loading it: the title, the path, and
    Parquet parts if there are any.
    """
    title = "standard input" if str(path) == "-" else str(path)
    if str(path) != "-" and path.is_dir():
        if not (parts := parquet_parts(path)):
            return _images(path, hints)
        return draw(title, path, parts) if draw else _typed_table(title, parquet_frame(parts, path))
    with TemporaryDirectory() as scratch:
        path = _plain_file(path, title, Path(scratch), is_limited=not draw)
        suffix = ".parquet" if is_parquet(path) else path.suffix.lower()
        if not (n_bytes := path.stat().st_size):
            raise EmptyError(f"{title} is empty.")
        if suffix in _UNSUPPORTED:
            raise InputError(f"{title}: {suffix} is not supported. Save CSV, Parquet or xlsx.")
        if draw and suffix == ".parquet":
            return draw(title, path.parent, [path])
        if draw and n_bytes > _LOADED_WHOLE and suffix not in (*_TYPED, ".xlsx", ".xlsm"):
            return draw(title, path, [])
        check_size(title, n_bytes=n_bytes)
        if suffix in (".xlsx", ".xlsm"):
            return read_workbook(path, title, hints)
        if suffix not in _TYPED:
            return read_delimited(path, title, hints)
        kind, read = _TYPED[suffix]
        try:
            return _typed_table(title, read(path))
        except InputError:
            raise
        except (ValueError, TypeError, EOFError, OSError, struct.error) as error:
            cause = str(error).partition("\n")[0][:120]
            raise InputError(f"{title} is not a whole {kind}: {cause}") from error


def _images(folder: Path, hints: Hints) -> RawTable:
    try:
        from rocarc.reading.sources.images import read_folder
    except ModuleNotFoundError as error:
        raise InputError(
            f"{folder} holds no Parquet parts, and images need {error.name}, from the vision "
            'extra. In a checkout: pip install ".[vision]"'
        ) from error
    return read_folder(folder, hints)


def _plain_file(path: Path, title: str, scratch: Path, *, is_limited: bool) -> Path:
    """A stream or a compressed file is copied out, since the readers go over it more than once."""
    suffix, name = path.suffix.lower(), path.name
    try:
        if str(path) == "-":
            source: Any = nullcontext(sys.stdin.buffer)
        elif suffix == ".zip":
            source, name = _only_member(path, title)
        elif suffix in _UNPACKERS:
            source, name = _UNPACKERS[suffix](path), path.stem
        elif path.is_file():
            return path
        else:
            source = path.open("rb")
        copy = scratch / f"unpacked{Path(name).suffix}"
        with source as stream, copy.open("wb") as target:
            for chunk in iter(partial(stream.read, 2**22), b""):
                target.write(chunk)
                check_size(title, n_bytes=target.tell() * is_limited)
    except _NOT_UNPACKED as error:
        raise InputError(f"{title} cannot be unpacked: {error}.") from error
    return copy


def _only_member(path: Path, title: str) -> tuple[Any, str]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and not is_clutter(Path(n))]
        if len(names) != 1:
            raise InputError(f"{title} holds {len(names)} files. Unpack it, and name one.")
        return archive.open(names[0]), names[0]


def _json_frame(path: Path) -> pd.DataFrame:
    """Text stays text, for the same rules to type as in any other table."""
    return pd.DataFrame(json.loads(path.read_text("utf-8-sig")))


def _json_lines_frame(path: Path) -> pd.DataFrame:
    count_lines(path, path.name)
    rows = []
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(map(str.strip, file), 1):
            try:
                rows += [json.loads(re.sub(r",\s*(}?)$", r"\1", line))] if line else []
            except ValueError as error:
                raise ValueError(f"line {number:,} is no whole row: {line[:40]!r}") from error
    if len(rows) == 1 and isinstance(rows[0], list) and dict in map(type, rows[0]):
        raise ValueError("it has one line, and each row needs its own. Name plain JSON .json.")
    return pd.DataFrame(rows)


def _stata_frame(path: Path) -> pd.DataFrame:
    with pd.read_stata(path, iterator=True) as reader:
        # pandas refuses a label that two codes share. Spaces part them, and count for nothing.
        for labels in reader.value_labels().values():
            seen: Counter[str] = Counter()
            for code, label in labels.items():
                labels[code] += " " * seen[label]
                seen[label] += 1
        return reader.read()


def _array_frame(path: Path) -> pd.DataFrame:
    array = np.lib.format.open_memmap(path, mode="r")
    if array.ndim not in (1, 2) or array.dtype.kind == "c":
        raise ValueError(f"shape {array.shape} and type {array.dtype} are not rows and columns")
    check_size(path.name, rows=len(array), columns=array[:1].size)
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))


_TYPED: dict[str, tuple[str, Callable[[Path], pd.DataFrame]]] = {
    ".parquet": ("Parquet file", lambda path: parquet_frame([path], path)),
    ".feather": ("Feather file", feather_frame),
    **dict.fromkeys((".arrow", ".ipc"), ("Arrow file", feather_frame)),
    **dict.fromkeys((".jsonl", ".ndjson"), ("JSON Lines file", _json_lines_frame)),
    ".json": ("JSON table (name JSON Lines .jsonl)", _json_frame),
    ".dta": ("Stata file", _stata_frame),
    ".npy": (".npy array of numbers or text", _array_frame),
}


def _typed_table(title: str, frame: pd.DataFrame) -> RawTable:
    """Empty rows at the end go, as they must from a spreadsheet's export."""
    check_size(title, rows=(n_rows := len(frame)), columns=frame.shape[1])
    if frame.shape[1] > 1 and frame.iloc[-1:].isna().all(axis=None):
        frame = frame.iloc[: np.flatnonzero(frame.notna().any(axis=1)).max(initial=-1) + 1]
    if frame.empty:
        raise EmptyError(f"{title} is empty.")
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    if not has_header:
        frame.columns = numbered_names(frame.shape[1])
    notes = trailing_note(title, n_rows - len(frame))
    return RawTable.of_frame(title, frame, notes=notes, has_header=has_header)
