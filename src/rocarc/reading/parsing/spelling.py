"""Names and categories: when two are the same."""

import re
import unicodedata
from datetime import datetime
from typing import Any

import numpy as np

# These mean "missing" in any column.
MISSING = frozenset(
    {"", "na", "n/a", "nan", "nat", "null", "<na>", "#n/a", "\\n", "__hive_default_partition__"}
)
# Among numbers or dates these do too. Among words they may be categories.
PLACEHOLDERS = frozenset(
    {"none", "nil", "missing", "undefined", "(null)", "n.a.", "-", "--", "–", "—", "?", "."}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_CODE = re.compile(r"\+?(-?)0*(\d+)(?:[.,](\d*?)0*)?")
_INVISIBLE = str.maketrans("", "", "\0\u200b\ufeff")
_NARROWED = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_TRUTH = {"true": "1", "false": "0"}


def tidy(text: str) -> str:
    """Remove stray spaces, and store accents in one way."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return what is left once spaces, letter case and the letters' width are set aside."""
    return (tidy(text) if text.isascii() else tidy(text.translate(_NARROWED))).casefold()


def written(cell: Any) -> str:
    """Write any cell as a person would type it."""
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bytes):
        cell = cell.decode("utf-8", "backslashreplace")
    elif isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < 2**63:
        cell = int(cell)
    elif isinstance(cell, datetime):
        cell = str(cell).removesuffix(" 00:00:00")
    elif isinstance(cell, list | tuple | np.ndarray):
        cell = str([written(item) for item in cell])
    return tidy(str(cell))


def category_key(text: str) -> str:
    """Return one key for all spellings, such as "Bern" and "BERN", or "007", "7" and "7.0"."""
    key = fold(text)
    if code := _CODE.fullmatch(key):
        return f"{code[1]}{code[2]}.{code[3] or ''}".removesuffix(".")
    return _TRUTH.get(key, key)
