"""A DuckDB relation, whose query runs once for each pass over its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from rocarc.diagnostics import Diagnostic
from rocarc.errors import InputError
from rocarc.reading.sources.arrow import ArrowStream, flat_columns
from rocarc.reading.sources.stream import Batch
from rocarc.reading.sources.table import TOP_ROWS, EmptyError


class Relation(ArrowStream):
    """The rows of a query, numbered from 0 as those of a frame are."""

    def __init__(self, relation: Any, title: str) -> None:
        self._relation, self._title = relation, title
        with self._running():
            top_rows = pa.table(relation.limit(TOP_ROWS))
        if not len(top_rows):
            raise EmptyError(f"Too few rows: {title} has 0.")
        columns = flat_columns(top_rows.schema)
        self._query_names = dict(columns)
        super().__init__(title, [name for name, _ in columns], top_rows, in_memory=True)
        cause = (
            f"{title} is a query, and its rows are drawn by their position. If it does not fix "
            "their order, as GROUP BY does not, the same seed may draw other rows next time."
        )
        self.notes = [Diagnostic("row-order", cause, "ORDER BY fixes the order.")]

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """Run the query for these columns alone."""
        names = dict.fromkeys(self._query_names[self.stored_names[j]] for j in columns)
        quoted = ['"' + name.replace('"', '""') + '"' for name in names]
        n_read = 0
        with self._running():
            query = self._relation.project(", ".join(quoted))
            for batch in query.to_arrow_reader(self.rows_at_once(columns)):
                rows = np.arange(n_read, n_read + len(batch))
                yield Batch(rows, self.arranged(pa.Table.from_batches([batch]), columns))
                n_read += len(batch)

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"The query for {self._title} failed. {cause}") from error
