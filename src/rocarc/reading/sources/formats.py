"""Open a file, a folder or standard input, by its first bytes or the ending of its name."""

import bz2
import gzip
import json
import lzma
import struct
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rocarc.errors import InputError
from rocarc.files import is_clutter
from rocarc.reading.options import ReadOptions
from rocarc.reading.sources.copies import Copy, File
from rocarc.reading.sources.delimited import DelimitedText
from rocarc.reading.sources.dialect import count_lines
from rocarc.reading.sources.feather import FeatherFile
from rocarc.reading.sources.parquet import ParquetParts, is_image, is_parquet, parquet_parts
from rocarc.reading.sources.stream import Stream
from rocarc.reading.sources.table import (
    EmptyError,
    RawTable,
    check_size,
    numbered_names,
    trailing_notes,
)
from rocarc.reading.sources.workbook import read_workbook

_UNSUPPORTED = {
    *(".npz", ".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".docx", ".png", ".jpg", ".jpeg"),
    *(".pkl", ".pickle", ".h5", ".hdf5", ".nc", ".mat", ".rds", ".rdata", ".rda", ".sav"),
    *(".sas7bdat", ".xpt", ".orc", ".avro", ".db", ".sqlite", ".duckdb", ".xml"),
    *(".tar", ".tgz", ".7z", ".rar"),
}
# Arrow has no codec for .xz, and refuses a .gz or .bz2 file that a block copy padded with zeros.
_UNPACKERS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(pa.input_stream, compression="zstd"),
}
_NOT_UNPACKED = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)
_FEATHER = (".feather", ".arrow", ".ipc")
_WORKBOOKS = (".xlsx", ".xlsm")


@contextmanager
def open_path(path: Path, options: ReadOptions) -> Iterator[RawTable | Stream]:
    """Give a stream for delimited text, Parquet and Feather, and a loaded table for the rest.

    The stream can be read until the context ends, since it may rest on an unpacked copy.
    """
    if str(path) != "-" and path.is_dir():
        yield _open_folder(path, options)
        return
    title = "standard input" if str(path) == "-" else str(path)
    with _plain_file(path, title, is_limited=not options.subsample) as file:
        yield _open_file(file, title, options)


def _open_file(path: File, title: str, options: ReadOptions) -> RawTable | Stream:
    """Open a file that is not compressed. A name with no known ending is delimited text."""
    suffix = ".parquet" if is_parquet(path) else path.suffix.lower()
    n_bytes = path.stat().st_size
    if not n_bytes:
        raise EmptyError(f"{title} is empty.")
    if suffix in _UNSUPPORTED:
        raise InputError(f"{title}: {suffix} is not supported. Save CSV, Parquet or xlsx.")
    is_stream = suffix not in (*_TYPED, *_WORKBOOKS)
    if not (is_stream and options.subsample):
        check_size(title, n_bytes=n_bytes)

    if suffix == ".parquet":
        return ParquetParts([path], title, options)
    if suffix in _FEATHER:
        return FeatherFile(path, title, options)
    if is_stream:
        return DelimitedText(path, title, options)
    if suffix in _WORKBOOKS:
        return read_workbook(path, title, options)
    kind, read = _TYPED[suffix]
    try:
        return _typed_table(title, read(path))
    except InputError:
        raise
    except (ValueError, TypeError, EOFError, OSError, struct.error) as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(f"{title} is not a whole {kind}: {cause}") from error


def _open_folder(folder: Path, options: ReadOptions) -> RawTable | Stream:
    """Open a folder of Parquet parts or of images."""
    parts, others = parquet_parts(folder)
    if parts:
        return ParquetParts(parts, str(folder), options, folder, others)
    if others and not any(map(is_image, others)):
        raise InputError(
            f"{folder} holds no images or Parquet parts, but files such as {others[0].name}. "
            "Give two folders of those, or name each CSV file or other table by itself."
        )
    try:
        from rocarc.reading.sources.images import read_folder
    except ModuleNotFoundError as error:
        raise InputError(
            f"{folder} holds no Parquet parts, and images need {error.name}, from the vision "
            'extra. In a checkout: pip install ".[vision]"'
        ) from error
    return read_folder(folder, options)


@contextmanager
def _plain_file(path: Path, title: str, *, is_limited: bool) -> Iterator[File]:
    """Copy a pipe or a compressed file out, since the readers go over a file more than once."""
    if str(path) != "-" and path.is_file() and path.suffix.lower() not in (".zip", *_UNPACKERS):
        yield path
        return
    with ExitStack() as stack:
        try:
            source, name = _unpacked(path, title)
            copy = stack.enter_context(closing(Copy(name)))
            with source as stream:
                for chunk in iter(partial(stream.read, 2**22), b""):
                    copy.file.write(chunk)
                    if is_limited:
                        check_size(title, n_bytes=copy.file.tell())
            copy.file.flush()
        except _NOT_UNPACKED as error:
            raise InputError(f"{title} cannot be unpacked: {error}.") from error
        yield copy


def _unpacked(path: Path, title: str) -> tuple[Any, str]:
    """Return a stream of the plain bytes, and the name that they would have as a file."""
    suffix = path.suffix.lower()
    if str(path) == "-":
        return nullcontext(sys.stdin.buffer), title
    if suffix == ".zip":
        return _only_member(path, title)
    if suffix in _UNPACKERS:
        return _UNPACKERS[suffix](path), path.stem
    return path.open("rb"), path.name


def _only_member(path: Path, title: str) -> tuple[Any, str]:
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in files if not is_clutter(Path(name))]
        if len(names) != 1:
            raise InputError(f"{title} holds {len(names)} files. Unpack it, and name one.")
        return archive.open(names[0]), names[0]


def _json_frame(path: File) -> pd.DataFrame:
    """Leave text as text, for the same rules to type as in any other table."""
    with path.open(encoding="utf-8-sig") as file:
        return pd.DataFrame(json.load(file))


def _json_lines_frame(path: File) -> pd.DataFrame:
    """Parse each line with Python's own module, since the readers of tables refuse ordinary files.

    Arrow's refuses "NA" in a column of numbers, and pandas' an identifier of 21 digits.
    """
    count_lines(path, path.name)
    rows = []
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(map(str.strip, file), 1):
            try:
                if line:
                    rows.append(json.loads(line))
            except ValueError as error:
                raise ValueError(f"line {number:,} is no whole row: {line[:40]!r}") from error
    if len(rows) == 1 and isinstance(rows[0], list) and dict in map(type, rows[0]):
        raise ValueError("it has one line, and each row needs its own. Name plain JSON .json.")
    return pd.DataFrame(rows)


def _stata_frame(path: File) -> pd.DataFrame:
    with path.open("rb") as file, pd.read_stata(file, iterator=True) as reader:
        # pandas refuses a label that two codes share. Spaces part them, and count for nothing.
        for labels in reader.value_labels().values():
            seen: Counter[str] = Counter()
            for code, label in labels.items():
                labels[code] += " " * seen[label]
                seen[label] += 1
        return reader.read()


def _array_frame(path: File) -> pd.DataFrame:
    if isinstance(path, Path):
        # A mapped file shows its shape before it is loaded.
        array: Any = np.lib.format.open_memmap(path, mode="r")
    else:
        array = np.lib.format.read_array(path.open("rb"))
    if array.ndim not in (1, 2) or array.dtype.kind == "c":
        raise ValueError(f"shape {array.shape} and type {array.dtype} are not rows and columns")
    check_size(path.name, rows=len(array), columns=array[:1].size)
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))


_TYPED: dict[str, tuple[str, Callable[[File], pd.DataFrame]]] = {
    **dict.fromkeys((".jsonl", ".ndjson"), ("JSON Lines file", _json_lines_frame)),
    ".json": ("JSON table (name JSON Lines .jsonl)", _json_frame),
    ".dta": ("Stata file", _stata_frame),
    ".npy": (".npy array of numbers or text", _array_frame),
}


def _typed_table(title: str, frame: pd.DataFrame) -> RawTable:
    """Wrap a file's frame. Empty rows at the end go, as they must from a spreadsheet's export."""
    n_rows = len(frame)
    check_size(title, rows=n_rows, columns=frame.shape[1])
    if frame.shape[1] > 1 and frame.iloc[-1:].isna().all(axis=None):
        frame = frame.iloc[: np.flatnonzero(frame.notna().any(axis=1)).max(initial=-1) + 1]
    if frame.empty:
        raise EmptyError(f"{title} is empty.")
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    if not has_header:
        frame.columns = numbered_names(frame.shape[1])
    notes = tuple(trailing_notes(title, n_rows - len(frame)))
    return RawTable.of_frame(title, frame, notes=notes, has_header=has_header)
