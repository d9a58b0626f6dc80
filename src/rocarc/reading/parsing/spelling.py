"""Names and categories: when two are the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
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
# What joins the words of a name. Between digits it counts, since 1.5 is not 15.
_JOINT = re.compile(r"(?<=[^\W\d_])[ _.-]+(?=[^\W_])|(?<=\d)[ _.-]+(?=[^\W\d_])")
_TRUTH = {"true": "1", "false": "0"}


def tidy(text: str) -> str:
    """Remove stray spaces, and store accents in one way."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return what is left once spaces, letter case and the letters' width are set aside."""
    return (tidy(text) if text.isascii() else tidy(text.translate(_NARROWED))).casefold()


def name_key(name: str) -> str:
    """Return one key for all spellings of a name, such as "Order Date" and "order_date"."""
    return _JOINT.sub("", fold(name))


def name_keys(headers: Iterable[Collection[str]]) -> Callable[[str], str]:
    """Return the function by which the columns of these tables are matched.

    A difference of spelling counts only where one table has two names that differ in nothing else.
    """
    joints_count: set[str] = set()
    case_counts: set[str] = set()
    for names in set(map(frozenset, headers)):
        folded = Counter(map(fold, names))
        case_counts.update(name for name, count in folded.items() if count > 1)
        keys = Counter(map(name_key, folded))
        joints_count.update(key for key, count in keys.items() if count > 1)

    def key_of(name: str) -> str:
        if fold(name) in case_counts:
            return name
        return fold(name) if name_key(name) in joints_count else name_key(name)

    return key_of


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
