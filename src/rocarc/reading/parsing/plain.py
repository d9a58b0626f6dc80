"""Columns of plain numerals, such as -12.5, which Arrow converts without Python's strings."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rocarc.core.arrays import Floats
from rocarc.reading.parsing.numerals import AMBIGUOUS, decimal_mark, is_plain_number

# So many cells show whether a conversion is worth trying. One that fails is slow.
_TRIED_FIRST = 200
# R's word for a missing value is common enough not to spoil the short cut.
_NOT_AVAILABLE = "NA"
_DECIMALS_OR_THOUSANDS = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"


def plain_numbers(cells: Any) -> Floats | None:
    """Return each cell's number under a decimal point, or None unless all are plain or missing."""
    texts = pa.array(cells)
    first = texts[:_TRIED_FIRST].drop_null().to_pylist()
    if not first or not all(text == _NOT_AVAILABLE or is_plain_number(text) for text in first):
        return None
    is_missing = pc.equal(texts, _NOT_AVAILABLE)
    if pc.any(is_missing).as_py():
        texts = pc.if_else(is_missing, None, texts)
    try:
        return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def telling_numerals(cells: Any) -> list[str]:
    """Return a few of these plain numerals that show the decimal mark as well as all of them do."""
    texts = pa.array(cells)
    first = texts[:_TRIED_FIRST].drop_null().to_pylist()
    if decimal_mark(first)[0] not in (None, AMBIGUOUS):
        return first
    with_point = texts.filter(pc.match_substring(texts, "."))
    is_ambiguous = pc.match_substring_regex(with_point, _DECIMALS_OR_THOUSANDS)
    return with_point[:1].to_pylist() + with_point.filter(pc.invert(is_ambiguous))[:1].to_pylist()
