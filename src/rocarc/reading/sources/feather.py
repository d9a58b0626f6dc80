"""A file in either of Arrow's own formats, at any size and with the stored types."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa

from rocarc.errors import InputError
from rocarc.reading.options import ReadOptions
from rocarc.reading.sources.arrow import INTERVAL, ArrowStream, are_empty, flat_columns
from rocarc.reading.sources.copies import File, name_or_reader
from rocarc.reading.sources.stream import Batch
from rocarc.reading.sources.table import TOP_ROWS, EmptyError, check_size, trailing_notes


class FeatherFile(ArrowStream):
    """The file's record batches, of which one is in memory at a time."""

    def __init__(self, file: File, title: str, options: ReadOptions) -> None:
        self._file, self._title = file, title
        top_rows = next(self._tables(), None)
        names = [name for name, _ in flat_columns(top_rows.schema)] if top_rows else []
        n_rows, self._n_rows = 0, 0
        # Empty rows at the end are dropped, as a spreadsheet's would be.
        for table in self._tables():
            is_empty = are_empty(table) if len(names) > 1 else np.zeros(len(table), bool)
            if not is_empty.all():
                self._n_rows = n_rows + int(np.flatnonzero(~is_empty)[-1]) + 1
            n_rows += len(table)
            check_size(title, rows=0 if options.subsample else n_rows, columns=len(names))
        if not (top_rows and self._n_rows and names):
            raise EmptyError(f"{title} is empty.")
        super().__init__(title, names, top_rows.slice(0, TOP_ROWS))
        self.notes = trailing_notes(title, n_rows - self._n_rows)

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """Go over the rows, which are numbered from 1."""
        n_read, most_rows = 0, self.rows_at_once(columns)
        for table in self._tables():
            cells = self.arranged(table, columns).slice(0, self._n_rows - n_read)
            for start in range(0, len(cells), most_rows):
                some = cells.slice(start, most_rows)
                yield Batch(np.arange(n_read + 1, n_read + len(some) + 1), some)
                n_read += len(some)

    def _tables(self) -> Iterator[pa.Table]:
        """Yield each record batch that has rows. The first bytes tell the two formats apart."""
        with self._file.open("rb") as file:
            has_footer = file.read(6) == b"ARROW1"
        try:
            with pa.input_stream(name_or_reader(self._file), compression=None) as source:
                with _plain_intervals():
                    reader = (pa.ipc.open_file if has_footer else pa.ipc.open_stream)(source)
                if has_footer:
                    reader = map(reader.get_batch, range(reader.num_record_batches))
                for batch in filter(len, reader):
                    yield _with_written_bins(pa.Table.from_batches([batch]))
        except pa.ArrowMemoryError as error:
            raise InputError(
                f"Out of memory: {self._title} can be read only a whole record batch at a time. "
                "Save it in shorter batches, or as Parquet."
            ) from error
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
            cause = str(error).partition("\n")[0][:120]
            raise InputError(f"{self._title} is not a whole Feather file: {cause}") from error


@contextmanager
def _plain_intervals() -> Iterator[None]:
    """While this type is registered, Arrow cannot read a column that ``pandas.cut`` made."""
    pa.unregister_extension_type(INTERVAL.extension_name)
    try:
        yield
    finally:
        pa.register_extension_type(INTERVAL)


def _with_written_bins(table: pa.Table) -> pa.Table:
    """Write pandas' intervals as text, such as "(0, 10]"."""
    for j, field in enumerate(table.schema):
        if b"pandas.interval" in (field.metadata or {}).values():
            closed = json.loads(field.metadata[b"ARROW:extension:metadata"])["closed"]
            bins = table[j].to_pylist()
            texts = [ends and str(pd.Interval(**ends, closed=closed)) for ends in bins]
            table = table.set_column(j, field.name, pa.array(texts, pa.string()))
    return table
