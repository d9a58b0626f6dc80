"""CSV and its relatives. Arrow reads a regular file; any other is gone through row by row."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from rocarc.diagnostics import Diagnostic, refusal
from rocarc.reading.hints import Hints
from rocarc.reading.parsing.numerals import AMBIGUOUS, decimal_mark, is_number, is_plain_number
from rocarc.reading.sources.layout import HEAD_ROWS, Layout, find_layout, grid_table, is_total
from rocarc.reading.sources.table import EmptyError, RawTable, check_size

# Short files cannot tell one legacy code page from another, so the others must be named.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NAME_IT = "Name another encoding with encoding=NAME."
# Room for a book in one field, or for a row of the widest table.
_BYTES_AT_ONCE = 8_000_000


def read_delimited(path: Path, title: str, hints: Hints) -> RawTable:
    """Find the layout and load the cells."""
    n_lines, is_ascii = count_lines(path, title)
    encoding = hints.encoding or ("utf_8" if is_ascii else _encoding_of(path, title))
    try:
        with path.open(encoding=encoding) as text:
            lines, delimiter, aligned, rows = _begun(text, title, hints)
            head = list(islice(rows, HEAD_ROWS))
            check_size(title, rows=n_lines - 1, columns=max(map(len, head)))
            table = None
            # Arrow would keep the quotes that follow a space.
            if encoding == "utf_8" and not aligned and f'{delimiter} "' not in "".join(lines):
                known = replace(hints, delimiter=delimiter)
                table = _read_regular(path, title, head, n_lines, known)
            table = table or grid_table(title, chain(head, rows), hints, typed=False)
    except (UnicodeError, LookupError) as error:
        raise refusal(f"{title} cannot be read as {encoding}.", _NAME_IT) from error
    guess = Diagnostic("encoding", f"{title} is not UTF-8, and is read as Windows-1252.", _NAME_IT)
    guessed = [guess] if encoding == "cp1252" and not hints.encoding else []
    return replace(table, notes=(*guessed, *table.notes), delimiter=delimiter)


def layout_of(path: Path, title: str, hints: Hints) -> tuple[Layout, str]:
    """The layout and the delimiter, from the top of a file."""
    with path.open(encoding="utf_8", errors="replace") as text:
        _, delimiter, _, rows = _begun(text, title, hints)
        return find_layout(title, list(islice(rows, HEAD_ROWS)), hints), delimiter


def _begun(
    text: Iterator[str], title: str, hints: Hints
) -> tuple[list[str], str, bool, Iterator[list[str]]]:
    """The top lines, the delimiter, whether columns are aligned by eye, and all the rows."""
    csv.field_size_limit(max(csv.field_size_limit(), _BYTES_AT_ONCE))
    lines = list(islice(text, HEAD_ROWS))
    if not "".join(lines).strip():
        raise EmptyError(f"{title} is empty.")
    lines[0] = lines[0].removeprefix("\ufeff")
    delimiter = hints.delimiter or _delimiter(lines, title)
    aligned = delimiter == " " and len({line.count(" ") for line in lines}) > 1
    return lines, delimiter, aligned, _rows(chain(lines, text), title, delimiter, aligned=aligned)


def count_lines(path: Path, title: str) -> tuple[int, bool]:
    """The lines, however they end, and whether all is ASCII. Too many are refused at once."""
    feeds, returns, is_ascii, chunk = 0, 0, True, b""
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _BYTES_AT_ONCE), b""):
            feeds += chunk.count(b"\n")
            returns += chunk.count(b"\r") if b"\r" in chunk else 0
            is_ascii &= chunk.isascii() and b"\0" not in chunk
            check_size(title, rows=max(feeds, returns) - 1)
    return max(feeds, returns) + (not chunk.endswith((b"\n", b"\r"))), is_ascii


def _encoding_of(path: Path, title: str) -> str:
    match = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=10).best()
    if not match:
        raise refusal(f"{title} is not a text table in UTF-8, UTF-16 or Windows-1252.", _NAME_IT)
    return match.encoding


def _rows(
    lines: Iterable[str], title: str, delimiter: str, *, aligned: bool
) -> Iterator[list[str]]:
    """Each row's fields. A row of several lines is checked, lest an open quote swallow others."""
    own_lines: list[str] = []
    reader = partial(csv.reader, delimiter=delimiter, skipinitialspace=aligned or delimiter != " ")

    def noting() -> Iterator[str]:
        # The empty line at the end makes a quote that is still open span two.
        for line in chain(lines, ["\n"]):
            own_lines.append(line)
            yield line.strip(" \n") + "\n" if aligned else line

    number = 1
    try:
        for row in reader(noting()):
            if len(own_lines) > 1:
                list(reader(own_lines, strict=True))
            own_lines.clear()
            yield row
            number += 1
    except csv.Error as error:
        cause = f"{title}: row {number} opens a quote that is not closed where its field ends."
        raise refusal(cause, f"If {delimiter!r} is no delimiter, set delimiter=CHAR.") from error


def _read_regular(
    path: Path, title: str, head: list[list[str]], n_lines: int, hints: Hints
) -> RawTable | None:
    """The table, if it has one row a line, all of one length, and nothing below them."""
    # Of a very wide table, fewer rows must do.
    head = head[: (hints.header_row or 0) + 20 + 100_000 // max(map(len, head))]
    layout = find_layout(title, head, hints)
    body, width = [row for row in head[layout.n_above :] if row], len(layout.names)
    if width < 2 or {len(row) for row in body} != {width}:
        return None
    types, mark = _types(layout.names, list(zip(*body, strict=True)), hints)
    places = [str(j) for j in range(width)]
    try:
        cells = pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(
                block_size=_BYTES_AT_ONCE, skip_rows=layout.n_above, column_names=places
            ),
            pyarrow.csv.ParseOptions(delimiter=hints.delimiter),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(places, types, strict=True)), null_values=["", "NA"]
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(cells) != n_lines - layout.n_above:
        return None
    last = [cell for cell in cells[-1:].to_pylist()[0].values() if cell is not None]
    if not any(str(cell).strip() for cell in last) or any(map(is_total, last)):
        return None
    # A header that comes again fails as a number, so only a table of text can hide one.
    if "double" not in types and layout.names[-1] in cells[-1].unique().to_pylist():
        return None
    rows = pd.RangeIndex(layout.n_above + 1, n_lines + 1)

    def column(j: int) -> pd.Series:
        return pd.Series(values := cells[j].to_numpy(), rows, values.dtype, copy=False)

    return RawTable(title, layout.names, rows, column, (*layout.notes,), not hints.no_header, mark)


def _types(
    names: list[str], columns: list[tuple[str, ...]], hints: Hints
) -> tuple[list[str], str | None]:
    """Double where the top rows are plain numbers, and a point is surely the decimal mark."""
    marks = [decimal_mark(column)[0] for column in columns]
    mark = hints.decimal or ("," if "," in marks else "." if "." in marks else None)
    if mark == "," or not (mark or hints.delimiter == ","):
        return ["string"] * len(names), None
    # These may hold codes that are too long for a double, or whose leading zeros matter.
    coded = ",".join([*hints.text, str(hints.label), str(hints.group)]).casefold().split(",")
    types = []
    for name, column, own in zip(names, columns, marks, strict=True):
        is_plain = any(column) and all(c in ("", "NA") or is_plain_number(c) for c in column)
        is_sure = (mark or own != AMBIGUOUS) and name.casefold() not in coded
        types.append("double" if is_plain and is_sure else "string")
    return types, mark


def _delimiter(lines: list[str], title: str) -> str:
    """The one that cuts the most lines alike. A tie goes against commas, which may be decimal."""
    lines = [line for line in lines if line.strip()]

    def alike(delimiter: str) -> int:
        widths = Counter(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    # A few marks in one column of text make no delimiter.
    best = max(";\t|,", key=alike)
    best = best if 5 * alike(best) > len(lines) else ","
    if best not in lines[-1] and _has_spaced_columns(lines):
        raise refusal(f"{title} seems to have spaces between columns.", 'Use delimiter="space".')
    return best


def _has_spaced_columns(lines: list[str]) -> bool:
    """Whether all lines have equally many words, with numbers in the same place."""
    words = [line.split() for line in lines]
    if len({len(own) for own in words}) > 1 or len(words[0]) < 2 or len(words) < 3:
        return False
    return any(all(map(is_number, column)) for column in zip(*words[1:], strict=True))
