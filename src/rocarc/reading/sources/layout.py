"""Where a table lies among titles, totals and empty rows. A row here is a list of its fields."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rocarc.diagnostics import Diagnostic, refusal
from rocarc.reading.hints import Hints
from rocarc.reading.parsing.numerals import is_number
from rocarc.reading.parsing.spelling import fold, written
from rocarc.reading.sources.table import (
    EmptyError,
    RawTable,
    check_size,
    numbered_names,
    skipped,
    trailing_note,
)

# Titles are far shorter, and so many rows show a column's habits.
HEAD_ROWS = 200
_TOTALS = {"total", "totals", "total:", "grand total"}
# As Python's strings, so many cells take some 60 MB.
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Layout:
    """One name for each field of an ordinary row, and how many rows lie above the data."""

    names: list[str]
    n_above: int
    notes: list[Diagnostic]


def grid_table(title: str, rows: Iterator[list[Any]], hints: Hints, *, typed: bool) -> RawTable:
    """The table in these rows, whose cells are all text unless ``typed``."""
    head = list(islice(rows, HEAD_ROWS))
    layout = find_layout(title, head, hints)
    body = _Body(len(layout.names), typed)
    header = [] if hints.no_header else head[layout.n_above - 1]
    named = max((j + 1 for j, name in enumerate(layout.names) if name), default=1)
    for number, row in islice(enumerate(chain(head, rows), start=1), layout.n_above, None):
        if repeats_header(row, header):
            layout.notes.append(skipped(title, "the rows that repeat the column names"))
        else:
            body.add(number, row, named, skip_ragged=hints.ragged == "skip")
    table = body.table(title, layout)
    notes = _ragged_notes(title, body.ragged, named, hints.ragged)
    table = replace(table, notes=(*table.notes, *notes), has_header=not hints.no_header)
    if table.rows.empty:
        raise EmptyError(f"{title} has no rows below its column names.")
    return table


def find_layout(title: str, head: list[list[Any]], hints: Hints) -> Layout:
    """Titles fill a row from the left, so the header is the first row that reaches the right."""
    rows = [[written(cell) for cell in row] for row in head]
    if (hints.header_row or 0) > len(rows):
        cause = f"Row {hints.header_row} is past the top {len(rows)} rows of {title}."
        raise refusal(cause, "Check header_row=ROW.")
    filled = [row for row in rows[(hints.header_row or 1) - 1 :] if any(row)]
    if not filled:
        raise EmptyError(f"{title} is empty.")
    width = Counter(len(row) for row in reversed(filled)).most_common(1)[0][0]
    check_size(title, columns=width)
    if hints.no_header:
        return Layout(numbered_names(width), 0, [])

    index = hints.header_row - 1 if hints.header_row else _header_index(title, rows, filled)
    header = rows[index]
    if _lacks_a_field_for_row_names(header, rows[index + 1 :]):
        header = ["", *header]
    width = max(width, max((j + 1 for j, name in enumerate(header) if name), default=0))
    above = next((cell for row in rows[:index] for cell in row if cell), "")[:40]
    notes = [skipped(title, f'"{above}" above the column names in row {index + 1}')] * bool(above)
    return Layout((header + [""] * width)[:width], index + 1, notes)


def is_total(cell: Any) -> bool:
    """Whether the cell could mark a row of totals."""
    return isinstance(cell, str) and fold(cell) in _TOTALS


def repeats_header(row: list[Any], header: list[Any]) -> bool:
    """As in files that were joined, each perhaps with its byte-order mark."""
    return len(header) > 1 and row[1:] == header[1:] and written(row[0]) == written(header[0])


def _header_index(title: str, rows: list[list[str]], filled: list[list[str]]) -> int:
    in_use = Counter(j for row in filled for j, cell in enumerate(row) if cell)
    usual = [j for j, count in in_use.items() if 2 * count > len(filled)] or list(in_use)
    index = next((i for i, row in enumerate(rows) if _spans(row, usual)), rows.index(filled[0]))
    header, body = rows[index], rows[index + 1 :]
    number = _number_among_names(header, body)
    if index and _lacks_a_field_for_row_names(rows[index - 1], rows[index:]):
        recurs = any(
            cell in row[j : j + 1] for row in body for j, cell in enumerate(header) if cell
        )
        if number or recurs or any(map(is_number, header[1:])):
            return index - 1
    # Taking a row of data for the header would drop it.
    if number:
        raise refusal(
            f'{title}: row {index + 1} holds numbers ("{number}"), so it could be column names '
            "or data.",
            f"Say which with header_row={index + 1} or no_header=True. For one column with "
            'decimal commas, use delimiter=";".',
        )
    return index


def _spans(row: list[str], usual: list[int]) -> bool:
    """The first column may lack a name, as a saved index does."""
    named = [j for j in usual if j < len(row) and row[j]]
    return max(usual) in named and 2 * len({0, *named}) > len({0, *usual})


def _lacks_a_field_for_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R writes each row's name first, and no field above it."""
    body = [row for row in body if row]
    is_short = all(header) and {len(row) for row in body} == {len(header) + 1}
    names = {row[0] for row in body}
    return bool(header) and is_short and any(row[-1] for row in body) and len(names) == len(body)


def _number_among_names(header: list[str], body: list[list[str]]) -> str | None:
    """A number that makes this row look like data."""
    numbers = [cell for cell in header if cell and is_number(cell)]
    if not numbers:
        return None
    words = [
        (cell, [row[j] for row in body if j < len(row) and row[j]])
        for j, cell in enumerate(header)
        if cell and not is_number(cell)
    ]
    word_above_numbers = any(below and all(map(is_number, below[:20])) for _, below in words)
    # Years and 0, 1, 2 are fair names, beside a word that is not one of its column's values.
    fair_names = (
        words and all(map(str.isdigit, numbers)) and not any(w in below for w, below in words)
    )
    return None if word_above_numbers or fair_names else numbers[0]


def _ragged_notes(
    title: str, ragged: list[tuple[int, str]], named: int, remedy: str | None
) -> Iterator[Diagnostic]:
    if not ragged:
        return
    first, fault = ragged[0]
    if not remedy:
        raise refusal(
            f"{title}: row {first} has {fault} fields than the {named} columns "
            f"({len(ragged):,} such rows).",
            'Use ragged="skip" to leave them out, ragged="pad" to fill or cut them at the right, '
            "or another delimiter=CHAR.",
        )
    done = "skipped" if remedy == "skip" else "filled or cut"
    cause = f"{title}: {done} {len(ragged):,} ragged rows, the first being row {first}."
    yield Diagnostic("ragged-rows", cause)


@dataclass
class _Body:
    """The rows below the header, gathered cell after cell. Text is packed, to save memory."""

    width: int
    typed: bool
    numbers: list[int] = field(default_factory=list)
    ragged: list[tuple[int, str]] = field(default_factory=list)
    blank_lines: list[int] = field(default_factory=list)
    # How many rows there are up to the last that holds anything, and that row.
    n_filled: int = 0
    last: list[Any] = field(default_factory=list)
    _cells: list[Any] = field(default_factory=list)
    _packed: list[pa.Array] = field(default_factory=list)

    def add(self, number: int, row: list[Any], named: int, *, skip_ragged: bool) -> None:
        is_filled = _holds_something(row)
        # In a table of one column, an empty line is a missing cell.
        if not is_filled and len(row) < 2 <= self.width:
            self.blank_lines.append(number)
            return
        # A quoted empty field tells a missing cell from an empty line at the end.
        is_filled |= self.width == 1 and row == [""] and not self.typed
        if len(row) != self.width:
            is_short, is_long = len(row) < named, _holds_something(row[self.width :])
            if is_filled and (is_short or is_long):
                self.ragged.append((number, "fewer" if is_short else "more"))
                if skip_ragged:
                    return
            row = (row + [""] * self.width)[: self.width]
        self.numbers.append(number)
        self._cells += row
        if is_filled:
            self.n_filled, self.last = len(self.numbers), row
        if not self.typed and len(self._cells) >= _CELLS_AT_ONCE:
            self._pack()

    def table(self, title: str, layout: Layout) -> RawTable:
        self._pack()
        cells = np.array(self._cells, object) if self.typed else pa.concat_arrays(self._packed)
        rows, width = pd.Index(self.numbers[: self.n_filled]), self.width

        def column(j: int) -> pd.Series:
            own = cells.take(np.arange(len(rows)) * width + j)
            return pd.Series(np.asarray(own), rows, object)

        notes = [*layout.notes, *trailing_note(title, len(self.numbers) - len(rows))]
        if inside := sum(rows[0] < line < rows[-1] for line in self.blank_lines if len(rows)):
            notes.append(skipped(title, f"{inside:,} empty rows between the data"))
        for j, cell in enumerate(self.last):
            if is_total(cell) and (column(j) == cell).sum() == 1:
                notes.append(skipped(title, f'row {rows[-1]}, which is marked "{cell}"'))
                self.ragged = [odd for odd in self.ragged if odd[0] != rows[-1]]
                rows = rows[:-1]
                break
        return RawTable(title, layout.names, rows, column, tuple(notes))

    def _pack(self) -> None:
        if not self.typed:
            self._packed.append(pa.array(self._cells, pa.large_string()))
            self._cells = []


def _holds_something(row: list[Any]) -> bool:
    """More than spaces and an end-of-file mark."""
    return any(not isinstance(cell, str) or cell.strip(" \t\xa0\x1a\ufeff") for cell in row)
