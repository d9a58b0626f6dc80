"""Which rows below the header are data, in delimited text and in a workbook alike.

Empty lines, repeated headers, empty rows at the end and a row of totals are skipped with a note.
Rows with too few or too many fields are refused, skipped or padded, as the options say.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rocarc.core.arrays import Bools, Integers
from rocarc.diagnostics import Diagnostic, refusal
from rocarc.reading.parsing.spelling import fold, written
from rocarc.reading.sources.layout import Layout, named_width
from rocarc.reading.sources.stream import Batch
from rocarc.reading.sources.table import EmptyError, skipped, trailing_notes

_TOTALS = {"total", "totals", "total:", "grand total"}
# Spaces, the end-of-file mark of DOS, and a byte-order mark.
_NOTHING = " \t\xa0\x1a\ufeff"


@dataclass
class Body:
    """One pass over the rows of a file. Afterwards, ``notes`` says what was skipped."""

    title: str
    layout: Layout
    ragged: str | None
    # Goes over the file's text, block by block. A block has a batch for each length of row.
    blocks: Callable[[], Iterable[list[Batch]]]
    notes: list[Diagnostic] = field(default_factory=list)
    # The numbers of the rows whose fields are all empty, for each batch.
    empty_rows: list[Integers] = field(default_factory=list)

    _n_ragged: int = 0
    _first_ragged: tuple[int, str] | None = None
    _last_ragged: int = 0
    _empty_lines: list[Integers] = field(default_factory=list)
    _repeats_header: bool = False

    def batches(self) -> Iterator[Batch]:
        """Yield the rows of data, each with one field for each name."""
        # Only the end of the file shows whether these hold its last row, so they wait.
        waiting: list[Batch] = []
        first_row, last_filled, n_empty_lines = None, None, 0
        for batch in self._fitted_batches():
            first_row = first_row or int(batch.rows[0])
            is_filled = _are_filled(batch.cells)
            self.empty_rows.append(batch.rows[~is_filled])
            if is_filled.any():
                yield from waiting
                waiting, last_filled = [], int(np.flatnonzero(is_filled)[-1])
                n_empty_lines += self._count_empty_lines(first_row, batch.rows[last_filled])
            waiting.append(batch)

        self.notes = [*self.layout.notes]
        if self._repeats_header:
            self.notes.append(skipped(self.title, "the rows that repeat the column names"))
        if n_empty_lines:
            self.notes.append(skipped(self.title, f"{n_empty_lines:,} empty rows between the data"))
        last_rows = None if last_filled is None else self._without_the_end(waiting, last_filled)
        self._report_ragged_rows()
        if last_rows is None or (waiting[0].rows[0] == first_row and not len(last_rows.rows)):
            raise EmptyError(f"{self.title} has no rows below its column names.")
        if len(last_rows.rows):
            yield last_rows

    def _fitted_batches(self) -> Iterator[Batch]:
        """Yield one batch for each block that has rows, with all of them at the table's width."""
        for block in self.blocks():
            fitted = []
            for batch in block:
                below = batch.between(int(np.searchsorted(batch.rows, self.layout.n_above + 1)))
                if len(below.rows):
                    fitted.append(self._fitted(self._without_headers(below)))
            if not any(len(batch.rows) for batch in fitted):
                continue
            rows = np.concatenate([batch.rows for batch in fitted])
            joined = Batch(rows, pa.concat_tables([batch.cells for batch in fitted]))
            yield joined.take(np.argsort(rows)) if len(fitted) > 1 else joined

    def _without_headers(self, batch: Batch) -> Batch:
        """Drop the header where it comes again, as in joined files with their byte-order marks."""
        header = [str(cell) for cell in self.layout.header]
        if len(header) < 2 or len(header) != batch.cells.num_columns:
            return batch
        column = max(1, named_width(header) - 1)
        is_suspect = pc.equal(batch.cells[column].fill_null(""), header[column])
        if not pc.any(is_suspect).as_py():
            return batch
        suspects = np.flatnonzero(is_suspect.to_numpy())
        repeats = [
            position
            for position, row in zip(suspects, as_lists(batch.cells.take(suspects)), strict=True)
            if row[1:] == header[1:] and written(row[0]) == written(header[0])
        ]
        self._repeats_header |= bool(repeats)
        return batch.take(np.setdiff1d(np.arange(len(batch.rows)), repeats))

    def _fitted(self, batch: Batch) -> Batch:
        """Pad or cut rows of another length, and count those for which that is no formality."""
        width, n_fields = len(self.layout.names), batch.cells.num_columns
        if n_fields == width:
            return batch
        is_filled = _holds_something(batch.cells.columns)
        is_short = n_fields < named_width(self.layout.names)
        if n_fields > width:
            is_ragged = _holds_something(batch.cells.columns[width:])
        else:
            is_ragged = is_filled & is_short
        self._count_ragged(batch.rows[is_ragged], "fewer" if is_short else "more")

        is_dropped = is_ragged & (self.ragged == "skip")
        # In a table of one column an empty line is a missing value, and never gets here.
        if n_fields == 1:
            self._empty_lines.append(batch.rows[~is_filled])
            is_dropped |= ~is_filled
        kept = batch.take(np.flatnonzero(~is_dropped))
        padding = [pa.nulls(len(kept.rows), pa.string())] * (width - n_fields)
        columns = [*kept.cells.columns[:width], *padding]
        return Batch(kept.rows, pa.table(columns, field_names(width)))

    def _count_ragged(self, rows: Integers, fault: str) -> None:
        if len(rows):
            first = (int(rows[0]), fault)
            self._n_ragged += len(rows)
            self._first_ragged = min(first, self._first_ragged or first)
            self._last_ragged = max(self._last_ragged, int(rows[-1]))

    def _count_empty_lines(self, first_row: int, last_row: int) -> int:
        """Count the empty lines between these rows, and keep later ones for the next count."""
        lines = np.concatenate([np.empty(0, int), *self._empty_lines])
        self._empty_lines = [lines[lines > last_row]]
        return int(((first_row < lines) & (lines < last_row)).sum())

    def _without_the_end(self, waiting: list[Batch], last_filled: int) -> Batch:
        """Cut off the empty rows after the last filled one, and that too if it holds totals."""
        n_empty = sum(len(batch.rows) for batch in waiting) - last_filled - 1
        self.notes += trailing_notes(self.title, n_empty)
        last = waiting[0].between(last_filled, last_filled + 1)
        for column, cell in enumerate(as_lists(last.cells)[0]):
            if fold(cell) in _TOTALS and self._occurrences(cell, column) == 1:
                row = int(last.rows[0])
                self.notes.append(skipped(self.title, f'row {row}, which is marked "{cell}"'))
                if row == self._last_ragged:
                    self._n_ragged -= 1
                return waiting[0].between(0, last_filled)
        return waiting[0].between(0, last_filled + 1)

    def _occurrences(self, cell: str, column: int) -> int:
        """Count the rows with this cell, in a further pass. A category may be called "Total"."""
        batches = Body(self.title, self.layout, self.ragged, self.blocks)._fitted_batches()
        return sum(pc.sum(pc.equal(batch.cells[column], cell)).as_py() or 0 for batch in batches)

    def _report_ragged_rows(self) -> None:
        if not (self._n_ragged and self._first_ragged):
            return
        first, fault = self._first_ragged
        if not self.ragged:
            raise refusal(
                f"{self.title}: row {first} has {fault} fields than the "
                f"{named_width(self.layout.names) or 1} columns ({self._n_ragged:,} such rows).",
                'Use ragged="skip" to leave them out, ragged="pad" to fill or cut them at the '
                "right, or another delimiter=CHAR.",
            )
        done = "skipped" if self.ragged == "skip" else "filled or cut"
        cause = f"{self.title}: {done} {self._n_ragged:,} ragged rows, the first being row {first}."
        self.notes.append(Diagnostic("ragged-rows", cause))


def field_names(width: int) -> list[str]:
    """Return the names that a batch's columns have, which are their positions."""
    return [str(position) for position in range(width)]


def as_lists(cells: pa.Table) -> list[list[str]]:
    """Return each row as a list of its fields, in which a null is the empty text."""
    columns = [column.to_pylist() for column in cells.columns]
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]


def _holds_something(columns: list[Any]) -> Bools:
    """Say for each row whether any of these columns holds more than spaces."""
    is_filled = _is_more_than_spaces(columns[0])
    for column in columns[1:]:
        if is_filled.all():
            break
        unsettled = np.flatnonzero(~is_filled)
        is_filled[unsettled] = _is_more_than_spaces(column.take(unsettled))
    return is_filled


def _is_more_than_spaces(cells: Any) -> Bools:
    return np.array(pc.not_equal(pc.utf8_trim(cells, _NOTHING), "").fill_null(False), bool)


def _are_filled(cells: pa.Table) -> Bools:
    """Say for each row whether it is more than delimiters and spaces."""
    is_filled = _holds_something(cells.columns)
    if cells.num_columns == 1:
        # A quoted empty field, which is a null, tells a missing value from an empty line.
        is_filled |= cells[0].is_null().to_numpy()
    return is_filled
