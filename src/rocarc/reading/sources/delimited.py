"""CSV and its relatives, at any size. Arrow parses every row, and every cell comes as text."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from rocarc.diagnostics import refusal
from rocarc.reading.options import DELIMITED, ReadOptions
from rocarc.reading.sources import lines
from rocarc.reading.sources.body import Body, as_lists, field_names
from rocarc.reading.sources.copies import File
from rocarc.reading.sources.dialect import (
    GUESSED_ENCODING,
    NAME_THE_ENCODING,
    choose_encoding,
    count_lines,
    detect_delimiter,
    unknown_encoding,
)
from rocarc.reading.sources.layout import find_layout
from rocarc.reading.sources.stream import Batch, Stream, in_threads
from rocarc.reading.sources.table import TOP_ROWS, EmptyError, RawTable, check_size

# A few blocks are in memory at once. Smaller ones would cut a wide table into very many arrays.
_BLOCK_CHARACTERS = 8_000_000
# Of a very wide table, the layout is found from so many rows, and as many more as hold these cells.
_FEWEST_TOP_ROWS, _TOP_CELLS = 20, 100_000
# One block may reserve this share of the addresses that are allowed, as several are parsed at once.
_RESERVED_SHARE = 1 / 24
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


class DelimitedText(Stream):
    """A text file whose encoding, delimiter and layout have been found."""

    def __init__(self, path: File, title: str, options: ReadOptions) -> None:
        self._path, self._title, self._ragged = path, title, options.ragged
        n_lines = 0 if options.subsample else count_lines(path, title)
        self._encoding, self._encoding_notes = choose_encoding(path, title, options.encoding)
        self._is_encoding_named = bool(options.encoding)

        with self._opened() as file:
            top_lines = list(islice(file, TOP_ROWS))
        top_text = "".join(top_lines).removeprefix("\ufeff")
        if not top_text.strip():
            raise EmptyError(f"{title} is empty.")
        self._delimiter = options.delimiter or detect_delimiter(top_text, title)
        n_delimiters = {line.count(self._delimiter) for line in top_lines}
        self._is_aligned = self._delimiter == " " and len(n_delimiters) > 1

        n_top = (options.header_row or 0) + _FEWEST_TOP_ROWS + _TOP_CELLS // (1 + max(n_delimiters))
        top_rows = self._top_rows(min(n_top, TOP_ROWS), len("".join(top_lines[:n_top])))
        self._layout = find_layout(title, top_rows, options)
        names, body = self._layout.names, top_rows[self._layout.n_above :]
        check_size(title, rows=n_lines - self._layout.n_above, columns=len(names))

        def top_column(j: int) -> pd.Series:
            return pd.Series([row[j] if j < len(row) else "" for row in body], dtype=object)

        self.notes = []
        self.top = RawTable(
            title,
            names,
            pd.RangeIndex(len(body)),
            top_column,
            has_header=not options.no_header,
            format=DELIMITED,
            delimiter=self._delimiter,
            is_encoding_guessed=self._encoding == GUESSED_ENCODING and not options.encoding,
        )

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """Go over the rows of data, without titles, totals and the like."""
        blocks = partial(self._parsed_blocks, len(self._layout.names), _BLOCK_CHARACTERS)
        body = Body(self._title, self._layout, self._ragged, blocks)
        for batch in body.batches():
            yield Batch(batch.rows, batch.cells.select(columns))
        self.notes = [*self._encoding_notes, *body.notes]
        self.empty_rows = np.concatenate(body.empty_rows)

    def joined(self, tables: list[pa.Table], rows: pd.Index) -> Callable[[int], pd.Series]:
        """Leave the text in Arrow's memory, where it takes far less room than Python's strings."""
        cells = pa.concat_tables(tables)

        def column(j: int) -> pd.Series:
            # With 32-bit offsets, taking rows would fail on a column of over 2 GB.
            return pd.Series(pd.arrays.ArrowExtensionArray(cells[j].cast(pa.large_string())), rows)

        return column

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with self._path.open(encoding=self._encoding) as file:
                yield file
        except (UnicodeError, LookupError) as error:
            if not self._is_encoding_named:
                raise unknown_encoding(self._title) from error
            cause = f"{self._title} cannot be read as {self._encoding}."
            raise refusal(cause, NAME_THE_ENCODING) from error

    def _blocks(self, size: int) -> Iterator[lines.Block]:
        with self._opened() as file:
            yield from lines.blocks(file, self._title, self._delimiter, size)

    def _parsed_blocks(self, width: int, size: int) -> Iterator[list[Batch]]:
        return in_threads(partial(self._parsed, width), self._blocks(size))

    def _top_rows(self, count: int, size: int) -> list[list[str]]:
        """Return the first rows as lists of their fields. An empty line has none."""
        rows: dict[int, list[str]] = {}
        for block in self._blocks(size):
            for batch in self._parsed(1, block):
                rows |= zip(batch.rows.tolist(), as_lists(batch.cells), strict=True)
            if len(rows) >= count:
                break
        ordered = [rows[number] for number in sorted(rows)[:count]]
        return [[] if row == [lines.EMPTY_LINE] else row for row in ordered]

    def _parsed(self, width: int, block: lines.Block) -> list[Batch]:
        """Return a batch of the rows with so many fields, and one for each other length of row."""
        text = lines.with_single_spaces(block.text) if self._is_aligned else block.text
        if text.startswith("\n") or "\n\n" in text:
            text = lines.with_marked_empty_lines(text)
        delimiter = self._delimiter
        if not delimiter.isascii():
            # Arrow takes only one byte for a delimiter.
            text, delimiter = text.replace(delimiter, "\x1f"), "\x1f"

        cells, others = _parse(text, delimiter, width)
        n_others = sum(map(len, others.values()))
        rows = np.arange(block.first_row, block.first_row + len(cells) + n_others)
        if not others:
            return [Batch(rows, cells)]
        is_usual = np.ones(len(rows), bool)
        batches = []
        for n_fields, texts in others.items():
            is_usual[[*texts]] = False
            other_cells, _ = _parse("\n".join([*texts.values(), ""]), delimiter, n_fields)
            batches.append(Batch(rows[[*texts]], other_cells))
        return [Batch(rows[is_usual], cells), *batches]


def _parse(text: str, delimiter: str, width: int) -> tuple[pa.Table, dict[int, dict[int, str]]]:
    """Parse the lines with so many fields. The others are returned by length and by position."""
    others: dict[int, dict[int, str]] = {}

    def set_aside(row: Any) -> str:
        others.setdefault(row.actual_columns, {})[row.number - 1] = row.text
        return "skip"

    content, names = text.encode(), field_names(width)
    # For each column of plain text Arrow reserves the whole block's size. That takes no memory, but
    # `ulimit -v` counts it even after it is freed. Codes reserve nothing, and take twice as long.
    is_coded = _strains_the_address_limit(width * len(content))
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        # Arrow numbers the rows that it sets aside only if it parses in one thread.
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, _CODED_TEXT if is_coded else pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    return cells.cast(pa.schema(dict.fromkeys(names, pa.string()))) if is_coded else cells, others


def _strains_the_address_limit(n_bytes: int) -> bool:
    """Say whether `ulimit -v`, which only Linux enforces, forbids a block to reserve so much."""
    if sys.platform != "linux":
        return False
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return limit != resource.RLIM_INFINITY and n_bytes > _RESERVED_SHARE * limit
