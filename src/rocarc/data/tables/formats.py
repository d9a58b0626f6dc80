"""Open a table by its file name's ending."""

from pathlib import Path
from tempfile import TemporaryDirectory

from rocarc.data.tables.delimited import read_delimited
from rocarc.data.tables.source import Options, Source, check_size
from rocarc.data.tables.typed import read_array, read_parquet
from rocarc.data.tables.workbook import read_workbook
from rocarc.errors import InputError

_UNSUPPORTED = {
    ".gz",
    ".zip",
    ".bz2",
    ".xz",
    ".zst",
    ".npz",
    ".json",
    ".jsonl",
    ".xls",
    ".ods",
    ".pdf",
    ".png",
    ".jpg",
    ".feather",
    ".pkl",
    ".h5",
}


def open_table(path: Path, options: Options) -> Source:
    """Parquet, xlsx and ``.npy`` files have their endings; anything else is delimited text."""
    title, suffix = str(path), path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{title} is not a regular file. Save the table to one first.")
    if not path.stat().st_size:
        raise InputError(f"{title} is empty.")
    if suffix in _UNSUPPORTED:
        raise InputError(
            f"{title}: {suffix} files are not read. Give CSV, TSV, Parquet, xlsx or .npy."
        )
    check_size(title, n_bytes=path.stat().st_size)
    if suffix in (".parquet", ".pq"):
        return read_parquet(path, title)
    if suffix == ".npy":
        return read_array(path, title)
    read = read_workbook if suffix in (".xlsx", ".xlsm") else read_delimited
    with TemporaryDirectory() as scratch:
        return read(path, title, options, Path(scratch))
