"""A Parquet file, or a folder of Parquet parts, at any size and with the stored types.

``pyarrow.dataset`` misreads a folder whose parts were written over time. It drops a column that the
first part lacks, refuses fractions where that part has integers, and overlooks an empty partition.
"""

import mimetypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from rocarc.errors import InputError
from rocarc.files import files_under
from rocarc.reading.options import ReadOptions
from rocarc.reading.parsing.spelling import name_keys
from rocarc.reading.sources.arrow import ArrowStream, are_empty, flat_columns, rows_in_a_batch
from rocarc.reading.sources.copies import File, name_or_reader
from rocarc.reading.sources.memory import flattened
from rocarc.reading.sources.stream import Batch, in_threads
from rocarc.reading.sources.table import (
    TOP_ROWS,
    EmptyError,
    check_size,
    skipped,
    trailing_notes,
)

# These formats keep replaced files beside the current ones, and a log that tells which are which.
_LOGS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}
# Fewer images make no sample, so they are only pictures that were saved there.
_FEWEST_IMAGES = 10
# Without a buffer, Arrow loads all of a row group's column at once.
_BUFFER_BYTES = 2**18
# A column of text that takes so few bytes a row is stored as codes.
_CODE_BYTES = 2


def is_parquet(path: File) -> bool:
    """Tell by the file's name or by its first bytes, since Hive's parts have no ending."""
    with path.open("rb") as file:
        return path.suffix.lower() in (".parquet", ".pq") or file.read(5) == b"PAR1\x15"


def parquet_parts(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's Parquet parts and its other files.

    A folder of images has no parts, even if a Parquet file there describes the images.
    """
    for name, log in _LOGS.items():
        if any(folder.rglob(log)):
            raise InputError(f"{folder} holds a {name} table. Export its rows as plain Parquet.")
    everything = files_under(folder)
    files = [file for file in everything if not _is_bookkeeping(file, folder)]
    parts = [file for file in files if not is_image(file) and is_parquet(file)]
    n_images = sum(map(is_image, everything))
    if not parts or (n_images >= _FEWEST_IMAGES and n_images > len(parts)):
        return [], everything
    return parts, sorted(set(files) - set(parts))


def is_image(path: Path) -> bool:
    """Tell by the file's name, with no need of the libraries that read images."""
    is_known = mimetypes.types_map.get(path.suffix.lower(), "").startswith("image/")
    return is_known or path.suffix.lower() in (".webp", ".jfif")


@dataclass(frozen=True)
class _Part:
    """One file, as its footer describes it."""

    path: File
    n_rows: int
    # For each of its columns, the stored one. They differ for the fields of a record.
    stored_names: dict[str, str]
    # The columns that folders named KEY=VALUE give it.
    keys: dict[str, str]
    names: list[str]
    # For each stored column, the bytes that a row takes in the first group, before compression.
    stored_bytes: dict[str, float]
    # Its columns of text that have few distinct values.
    repetitive: list[str]
    # The folder's name for each column that this file spells otherwise.
    respelt: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, path: File, folders: Sequence[str]) -> Self:
        with _opened(path) as file:
            schema, n_rows = file.schema_arrow, file.metadata.num_rows
            stored_bytes = _stored_bytes_a_row(file)
        texts = [column.name for column in schema if column.type == pa.string()]
        repetitive = [name for name in texts if stored_bytes[name] < _CODE_BYTES]
        columns = flat_columns(schema)
        stored_names = dict(columns)
        keys: dict[str, str] = {}
        for folder in folders:
            key, is_key, value = map(unquote, folder.partition("="))
            if is_key and key not in stored_names:
                keys.setdefault(key, value)
        names = [*(name for name, _ in columns), *keys]
        return cls(path, n_rows, stored_names, keys, names, stored_bytes, repetitive)

    def tables(self, names: Sequence[str], most_rows: int) -> Iterator[pa.Table]:
        """Yield its rows in those of these columns that it has."""
        own_names = {usual: own for own, usual in self.respelt.items()}
        names = [own_names.get(name, name) for name in names]
        present = [name for name in names if name in self.stored_names]
        stored = [*dict.fromkeys(self.stored_names[name] for name in present)]
        # The footer knows of long cells below the top rows, but not of those that repeat.
        row_bytes = sum(self.stored_bytes[name] for name in stored)
        with _opened(self.path) as file:
            for table in self._decoded(file, stored, min(most_rows, rows_in_a_batch(row_bytes))):
                for key in self.keys.keys() & names:
                    table = table.append_column(key, pa.repeat(self.keys[key], len(table)))
                flat = flattened(table)
                yield flat.rename_columns([self.respelt.get(n, n) for n in flat.column_names])

    def _decoded(self, file: ParquetFile, stored: list[str], most_rows: int) -> Iterator[pa.Table]:
        """Decode row groups side by side if they fit into a batch, and else their columns."""
        groups = range(file.num_row_groups)
        longest = max((file.metadata.row_group(group).num_rows for group in groups), default=0)
        # The top rows are wanted in one piece, and groups as short as that are not worth a thread.
        if not TOP_ROWS < longest <= most_rows:
            for batch in file.iter_batches(most_rows, columns=stored):
                yield pa.Table.from_batches([batch])
            return

        def decoded(some_groups: range) -> pa.Table:
            with _opened(
                self.path, metadata=file.metadata, read_dictionary=self.repetitive
            ) as own_file:
                return own_file.read_row_groups(some_groups, stored, use_threads=False)

        step = most_rows // longest
        yield from in_threads(decoded, (groups[start : start + step] for start in groups[::step]))

    def count_empty_rows_at_the_end(self) -> int:
        """Count the last rows in which every value is missing."""
        n_empty = 0
        with _opened(self.path) as file:
            for group in reversed(range(file.num_row_groups)):
                if self.keys or _has_a_full_column(file.metadata.row_group(group)):
                    break
                row_bytes = sum(self.stored_bytes.values())
                n_rows = rows_in_a_batch(row_bytes + 8 * len(self.names))
                batches = file.iter_batches(n_rows, [group])
                is_empty = np.concatenate([np.empty(0, bool), *map(are_empty, batches)])
                n_empty += int(np.cumprod(is_empty[::-1]).sum())
                if not is_empty.all():
                    break
        return n_empty


class ParquetParts(ArrowStream):
    """The rows of one or more files. A column that a part lacks is missing there."""

    def __init__(
        self,
        paths: Sequence[Any],
        title: str,
        options: ReadOptions,
        root: Path | None = None,
        others: Sequence[Path] = (),
    ) -> None:
        self._parts, self._n_rows = [], 0
        for path in paths:
            part = _Part.of(path, path.relative_to(root).parts[:-1] if root else ())
            self._parts.append(part)
            self._n_rows += part.n_rows
            n_loaded = 0 if options.subsample else self._n_rows
            check_size(title, rows=n_loaded, columns=len(part.stored_names))
        names = _match_columns(self._parts)

        n_empty = self._count_empty_rows_at_the_end() if len(names) > 1 else 0
        self._n_rows -= n_empty
        if not (self._n_rows and names):
            raise EmptyError(f"{title} is empty.")
        first = next(part for part in self._parts if part.n_rows)
        super().__init__(title, names, next(first.tables(names, TOP_ROWS)))
        if root:
            respelt = {own: usual for part in self._parts for own, usual in part.respelt.items()}
            self.top = replace(self.top, partitions=_partitions(root, respelt))
        self.notes = trailing_notes(title, n_empty)
        if others:
            what = f"{len(others):,} files that are not Parquet, such as {others[0].name}"
            self.notes.append(skipped(title, what))

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """Go over the parts in order of name. Rows are numbered from 1, across all parts."""
        names, n_read = [self.stored_names[j] for j in columns], 0
        for part in self._parts:
            coded_names = {part.respelt.get(name, name) for name in part.repetitive}
            repetitive = [j for j, name in enumerate(names) if name in coded_names]
            for table in part.tables(names, self.rows_at_once(columns)):
                n_rows = min(len(table), self._n_rows - n_read)
                if n_rows:
                    rows = np.arange(n_read + 1, n_read + n_rows + 1)
                    cells = self.arranged(table, columns).slice(0, n_rows)
                    coded = [j for j in repetitive if pa.types.is_dictionary(cells[j].type)]
                    yield Batch(rows, cells, tuple(coded))
                n_read += n_rows

    def _count_empty_rows_at_the_end(self) -> int:
        """Count the empty rows at the end, which are dropped as a spreadsheet's would be."""
        n_empty = 0
        for part in reversed(self._parts):
            n_in_part = part.count_empty_rows_at_the_end()
            n_empty += n_in_part
            if n_in_part < part.n_rows:
                break
        return n_empty


def _match_columns(parts: list[_Part]) -> list[str]:
    """Return all columns as the first part that has each spells it, and tell the other parts."""
    key_of = cache(name_keys(part.names for part in parts))
    names = parts[0].names.copy()
    spellings = {key_of(name): name for name in names}
    for part in parts[1:]:
        for name in part.names:
            if key_of(name) not in spellings:
                names.append(name)
            usual = spellings.setdefault(key_of(name), name)
            if usual != name:
                part.respelt[name] = usual
    return names


def _partitions(root: Path, respelt: dict[str, str]) -> dict[str, list[str]]:
    """Return the values that the folders named KEY=VALUE give each key."""
    values: dict[str, dict[str, None]] = {}
    for folder in sorted(root.rglob("*=*")):
        if folder.is_dir() and not _is_bookkeeping(folder, root):
            key, _, value = map(unquote, folder.name.partition("="))
            values.setdefault(respelt.get(key, key), {})[value] = None
    return {key: [*distinct] for key, distinct in values.items()}


def _is_bookkeeping(path: Path, root: Path) -> bool:
    """Tell by an underscore, with which Spark and others start the names of their own files."""
    return any(name.startswith("_") for name in path.relative_to(root).parts)


@contextmanager
def _opened(path: File, **settings: Any) -> Iterator[ParquetFile]:
    # In nanoseconds, Spark's old timestamps would wrap round after 2262.
    settings |= {"coerce_int96_timestamp_unit": "us", "pre_buffer": False}
    try:
        with ParquetFile(name_or_reader(path), buffer_size=_BUFFER_BYTES, **settings) as file:
            yield file
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file.") from error


def _stored_bytes_a_row(file: ParquetFile) -> dict[str, float]:
    """Return how large a row of each column is in the first row group, before compression."""
    n_bytes = dict.fromkeys(file.schema_arrow.names, 0.0)
    if file.num_row_groups:
        group = file.metadata.row_group(0)
        for chunk in map(group.column, range(group.num_columns)):
            # A record or a list has a chunk for each of its fields, under a dotted path.
            name = chunk.path_in_schema
            while name and name not in n_bytes:
                name = name.rpartition(".")[0]
            n_bytes[name] += chunk.total_uncompressed_size / max(1, group.num_rows)
    return n_bytes


def _has_a_full_column(group: Any) -> bool:
    """Say whether the footer shows that no row of this group is empty, which saves reading it."""
    for chunk in map(group.column, range(group.num_columns)):
        # Floats may hold NaN, which is no null. pandas' index is no part of the table.
        is_telling = chunk.physical_type not in ("FLOAT", "DOUBLE")
        is_telling &= not chunk.path_in_schema.startswith("__index_level_")
        statistics = chunk.statistics if is_telling and group.num_rows else None
        if statistics is not None and statistics.has_null_count and not statistics.null_count:
            return True
    return False
