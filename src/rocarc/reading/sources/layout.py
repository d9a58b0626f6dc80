"""Where a table begins, below any titles. A row here is a list of its fields."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from rocarc.diagnostics import Diagnostic, refusal
from rocarc.reading.options import ReadOptions
from rocarc.reading.parsing.numerals import is_number
from rocarc.reading.parsing.spelling import written
from rocarc.reading.sources.table import EmptyError, check_size, numbered_names, skipped


@dataclass(frozen=True)
class Layout:
    """One name for each field of an ordinary row, and how many rows lie above the data."""

    names: list[str]
    n_above: int
    # The row of names as the file has it, or no fields if it has none.
    header: list[Any]
    notes: list[Diagnostic]


def find_layout(title: str, top: list[list[Any]], options: ReadOptions) -> Layout:
    """Find the header in the top rows.

    Titles fill a row from the left, so the header is the first row that reaches the right.
    """
    rows = [[written(cell) for cell in row] for row in top]
    if (options.header_row or 0) > len(rows):
        cause = f"Row {options.header_row} is past the top {len(rows)} rows of {title}."
        raise refusal(cause, "Check header_row=ROW.")
    filled = [row for row in rows[(options.header_row or 1) - 1 :] if any(row)]
    if not filled:
        raise EmptyError(f"{title} is empty.")
    width = Counter(len(row) for row in reversed(filled)).most_common(1)[0][0]
    check_size(title, columns=width)
    if options.no_header:
        return Layout(numbered_names(width), 0, [], [])

    index = options.header_row - 1 if options.header_row else _header_index(title, rows, filled)
    names = rows[index]
    if _lacks_a_field_for_row_names(names, rows[index + 1 :]):
        names = ["", *names]
    width = max(width, named_width(names))
    notes = []
    if above := next((cell for row in rows[:index] for cell in row if cell), ""):
        notes.append(skipped(title, f'"{above[:40]}" above the column names in row {index + 1}'))
    return Layout((names + [""] * width)[:width], index + 1, top[index], notes)


def named_width(names: list[str]) -> int:
    """Count the fields up to the last one that has a name."""
    return max((j + 1 for j, name in enumerate(names) if name), default=0)


def _header_index(title: str, rows: list[list[str]], filled: list[list[str]]) -> int:
    """Return the position of the row of names, or refuse if it may be a row of data."""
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
    """Say whether a row fills the usual columns. The first may lack a name, as an index does."""
    named = [j for j in usual if j < len(row) and row[j]]
    return max(usual) in named and 2 * len({0, *named}) > len({0, *usual})


def _lacks_a_field_for_row_names(header: list[str], body: list[list[str]]) -> bool:
    """Say whether each row starts with its name, and no field stands above that, as R writes."""
    body = [row for row in body if row]
    is_short = all(header) and {len(row) for row in body} == {len(header) + 1}
    names = {row[0] for row in body}
    return bool(header) and is_short and any(row[-1] for row in body) and len(names) == len(body)


def _number_among_names(header: list[str], body: list[list[str]]) -> str | None:
    """Return a number that makes this row look like data, if there is one."""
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
