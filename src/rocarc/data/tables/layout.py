"""Where the table is, among titles and empty rows. A row here is a list of its fields."""

from collections import Counter
from dataclasses import dataclass

from rocarc.data.tables.numbers import is_number
from rocarc.data.tables.source import Options, numbered_names
from rocarc.data.tables.spelling import tidy
from rocarc.errors import InputError


@dataclass(frozen=True)
class Layout:
    """One name for each field of an ordinary row, and how many rows lie above the data."""

    names: list[str]
    n_above: int
    notes: list[str]


def find_layout(title: str, head: list[list[str]], options: Options) -> Layout:
    """Titles fill a row from the left, so the header is the first row that reaches the right."""
    rows = [[tidy(field) for field in row] for row in head]
    if (options.header_row or 0) > len(rows):
        raise InputError(
            f"--header-row is {options.header_row}, past the top {len(rows)} rows of {title}."
        )
    filled = [row for row in rows[(options.header_row or 1) - 1 :] if any(row)]
    if not filled:
        raise InputError(f"{title} is empty.")
    width = Counter(len(row) for row in reversed(filled)).most_common(1)[0][0]
    if options.no_header:
        return Layout(numbered_names(width), 0, [])

    if options.header_row:
        index = options.header_row - 1
    else:
        in_use = Counter(j for row in filled for j, field in enumerate(row) if field)
        usual = [j for j, count in in_use.items() if 2 * count > len(filled)] or list(in_use)
        index = next((i for i, row in enumerate(rows) if _spans(row, usual)), rows.index(filled[0]))
        _check_is_header(title, index, rows[index], rows[index + 1 :])
    header = rows[index]
    width = max(width, max((j + 1 for j, field in enumerate(header) if field), default=0))
    notes = []
    if skipped := [row for row in rows[:index] if any(row)]:
        first = next(field for field in skipped[0] if field)
        notes.append(
            f"{title}: the column names are taken from row {index + 1}, and what is above "
            f'("{first[:40]}") is skipped.'
        )
    return Layout((header + [""] * width)[:width], index + 1, notes)


def _spans(row: list[str], usual: list[int]) -> bool:
    """The first column may lack a name, as a saved index does."""
    named = [j for j in usual if j < len(row) and row[j]]
    return max(usual) in named and 2 * len({0, *named}) > len({0, *usual})


def _check_is_header(title: str, index: int, header: list[str], body: list[list[str]]) -> None:
    """Taking a row of data for the header would drop it."""
    numbers = [field for field in header if field and is_number(field)]
    words = [
        (field, [row[j] for row in body if j < len(row) and row[j]])
        for j, field in enumerate(header)
        if field and not is_number(field)
    ]
    word_above_numbers = any(below and all(map(is_number, below[:20])) for _, below in words)
    # Years and 0, 1, 2 are fair names, beside a word that is not one of its column's values.
    fair_names = (
        words and all(map(str.isdigit, numbers)) and not any(f in below for f, below in words)
    )
    if numbers and not word_above_numbers and not fair_names:
        raise InputError(
            f'{title}: row {index + 1} holds numbers ("{numbers[0]}"), so it could be column '
            f"names or data. Say which with --header-row {index + 1} or --no-header. "
            "For one column with decimal commas, use --delimiter ';'."
        )
