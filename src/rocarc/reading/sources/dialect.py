"""How a text file is written: its encoding, and the delimiter between its fields."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import charset_normalizer
import numpy as np

from rocarc.diagnostics import Diagnostic, refusal
from rocarc.errors import InputError
from rocarc.reading.parsing.numerals import is_number
from rocarc.reading.sources.copies import File
from rocarc.reading.sources.table import check_size

NAME_THE_ENCODING = "Name another encoding with encoding=NAME."
# Short files cannot tell one legacy code page from another, so the others must be named.
GUESSED_ENCODING = "cp1252"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", GUESSED_ENCODING]
_BYTES_AT_ONCE = 2**22
# These hold any byte-order mark, and end between two characters of UTF-16 or UTF-32.
_BYTES_BEFORE, _TELLING_BYTES = 2, 64
# In order of preference. A tie goes against commas, which may be decimal marks.
_DELIMITERS = ";\t|,"
_QUOTED_FIELD = re.compile(rf'(?<![^{_DELIMITERS}\n ])(?:"[^"]*")+')


def count_lines(path: File, title: str) -> int:
    """Count a file's lines, however they end, and stop as soon as they are too many."""
    n_feeds, n_returns = 0, 0
    for chunk in _chunks(path):
        # This is several times as fast as bytes.count.
        n_feeds += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
        n_returns += chunk.count(b"\r") if b"\r" in chunk else 0
        check_size(title, rows=max(n_feeds, n_returns) - 1)
    return max(n_feeds, n_returns)


def choose_encoding(path: File, title: str, named: str | None) -> tuple[str, list[Diagnostic]]:
    """Return a file's encoding, and any note on it.

    One name serves all files, so it yields to a file that shows itself to be Unicode.
    """
    # charset-normalizer's from_path and from_fp load all of a file, and a Windows-1252 export of
    # 2 GB may have its one accent in the last line. So it is shown the first bytes beyond UTF-8.
    telling = _first_bytes_that_are_not_utf8(path)
    match = charset_normalizer.from_bytes(telling, cp_isolation=_ENCODINGS, threshold=10).best()
    if not named:
        if not match:
            raise unknown_encoding(title)
        cause = f"{title} is not UTF-8, and is read as Windows-1252."
        note = Diagnostic("encoding", cause, NAME_THE_ENCODING)
        return match.encoding, [note] if match.encoding == GUESSED_ENCODING else []

    is_utf8_beyond_ascii = not telling and not all(map(bytes.isascii, _chunks(path)))
    if not (match and (match.bom or is_utf8_beyond_ascii)):
        return named, []
    shown = match.encoding.upper().replace("_", "-")
    note = Diagnostic("encoding", f"{title} is in {shown}, and is read so.")
    return match.encoding, [] if named.lower().startswith("utf") else [note]


def unknown_encoding(title: str) -> InputError:
    """Return the refusal of a file that is in none of the encodings which need no naming."""
    cause = f"{title} is not a text table in UTF-8, UTF-16 or Windows-1252."
    return refusal(cause, NAME_THE_ENCODING)


def detect_delimiter(top: str, title: str) -> str:
    """Return the delimiter that cuts the most lines of this text into equally many fields.

    The sniffers of Python and DuckDB are misled by titles, ragged rows and decimal commas.
    """
    lines = [line for line in _QUOTED_FIELD.sub('""', top).split("\n") if line.strip()]

    def n_alike(delimiter: str) -> int:
        counts = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(counts.values(), default=0)

    best = max(_DELIMITERS, key=n_alike)
    # A few marks in one column of text make no delimiter.
    if 5 * n_alike(best) <= len(lines):
        best = ","
    if best not in lines[-1] and _has_spaced_columns(lines):
        raise refusal(f"{title} seems to have spaces between columns.", 'Use delimiter="space".')
    return best


def _chunks(path: File) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _BYTES_AT_ONCE), b"")


def _first_bytes_that_are_not_utf8(path: File) -> bytes:
    """Return a few bytes from that place. If there are none, the library answers UTF-8."""
    decoder = codecs.getincrementaldecoder("utf_8")()
    try:
        for chunk in _chunks(path):
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        start = max(0, error.start - _BYTES_BEFORE)
        return error.object[start : start + _TELLING_BYTES]
    return b""


def _has_spaced_columns(lines: list[str]) -> bool:
    """Say whether all lines have equally many words, with numbers in the same place."""
    rows = [line.split() for line in lines]
    if len({len(words) for words in rows}) > 1 or len(rows[0]) < 2 or len(rows) < 3:
        return False
    return any(all(map(is_number, column)) for column in zip(*rows[1:], strict=True))
