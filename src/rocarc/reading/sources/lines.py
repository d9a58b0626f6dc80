"""Delimited text in blocks of whole rows, with each row on a line of its own.

Arrow parses the blocks. It would take a quote after a space for a letter, would let a quote that
is never closed swallow rows, and cannot tell an empty line from a row of empty fields. So those
are dealt with here. Only white space changes, and no cell's value depends on that.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from rocarc.diagnostics import refusal

# Stands on a line that was empty. It is white space, and no delimiter of Arrow's.
EMPTY_LINE = "\xa0"
# Room for a book in one field.
_LONGEST_FIELD = 8_000_000
_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')


class Block(NamedTuple):
    """Lines of text, and the number that the first of them has among the file's rows."""

    first_row: int
    text: str


def blocks(file: TextIO, title: str, delimiter: str, size: int) -> Iterator[Block]:
    """Yield blocks of about so many characters, each of which ends with a line's end."""
    # This passes over quoted fields that start right after a delimiter and stay on one line.
    field_start = rf"(?<![^{re.escape(delimiter)}\n])"
    ordinary = re.compile(rf'(?:[^"]*+{field_start}"[^"\n]*+(?:""[^"\n]*+)*+")*+[^"]*+')
    first_row = 1
    while text := _whole_lines(file, size):
        if first_row == 1:
            text = text.removeprefix("\ufeff")
        if '"' in text:
            try:
                text = _with_plain_quotes(text, file, delimiter, ordinary)
            except _OpenQuoteError as error:
                row = first_row + error.args[0]
                cause = f"{title}: row {row} opens a quote that is not closed where its field ends."
                remedy = f"If {delimiter!r} is no delimiter, set delimiter=CHAR."
                raise refusal(cause, remedy) from None
        yield Block(first_row, text)
        first_row += text.count("\n")


def with_marked_empty_lines(text: str) -> str:
    """Put ``EMPTY_LINE`` on each line that is empty."""
    return re.sub(r"(?m)^\n", f"{EMPTY_LINE}\n", text)


def with_single_spaces(text: str) -> str:
    """Leave one space between columns that were aligned by eye, and none at a line's ends."""
    return re.sub(r"(?m)^ +| +$|(?<= ) +", "", text)


class _OpenQuoteError(Exception):
    """Its argument is the number of rows in the block before the one with the quote."""


def _whole_lines(file: TextIO, size: int) -> str:
    text = file.read(size) + file.readline()
    return f"{text}\n" if text and not text.endswith("\n") else text


def _with_plain_quotes(text: str, file: TextIO, delimiter: str, ordinary: re.Pattern[str]) -> str:
    """Drop the spaces before quoted fields, and turn the line ends within them into spaces."""
    pieces, start = [], 0
    while (match := ordinary.match(text, start)) and (quote := match.end()) < len(text):
        field_start = quote
        while delimiter != " " and field_start > start and text[field_start - 1] == " ":
            field_start -= 1
        if field_start and text[field_start - 1] not in (delimiter, "\n"):
            # Within a field a quote is a letter, as in 5" disk.
            pieces.append(text[start : quote + 1])
            start = quote + 1
            continue

        pieces.append(text[start:field_start])
        quoted = _QUOTED.match(text, quote)
        while not quoted and len(text) - quote < _LONGEST_FIELD:
            if not (more := _whole_lines(file, len(text) - quote)):
                break
            text += more
            quoted = _QUOTED.match(text, quote)
        if not quoted or ("\n" in quoted[0] and text[quoted.end()] not in (delimiter, "\n")):
            raise _OpenQuoteError(sum(piece.count("\n") for piece in pieces))
        pieces.append(quoted[0].replace("\n", " "))
        start = quoted.end()
    return "".join([*pieces, text[start:]])
