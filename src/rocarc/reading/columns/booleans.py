"""Truth values that one table stores as such, and another writes in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.reading.columns.cells import Cells
from rocarc.reading.parsing.spelling import category_key
from rocarc.reading.sample import NUMBERS, Column

# For false and true: as databases export them, as forms ask, and in spreadsheets' other languages.
_PAIRS = (
    *(("f", "t"), ("n", "y"), ("no", "yes"), ("off", "on")),
    *(("falsch", "wahr"), ("faux", "vrai"), ("falso", "verdadero"), ("falso", "vero")),
    *(("falso", "verdadeiro"), ("onwaar", "waar")),
)
# The keys of false and true, and of 0 and 1.
_DIGITS = ("0", "1")
# A column with more distinct cells holds no truth values, in any number of spellings.
_MOST_SPELLINGS = 20


@dataclass(frozen=True)
class Booleans:
    """A column that is read as 0 and 1, as stored truth values are."""

    # The keys of the words for false and for true.
    words: tuple[str, str]
    notation: ClassVar[None] = None

    @classmethod
    def infer(cls, tables: Sequence[Cells]) -> Self | None:
        """Recognise a pair of words beside truth values. Words alone remain categories."""
        with_words = [cells for cells in tables if cells.kinds.keys() - {NUMBERS}]
        if not with_words or not any(NUMBERS in cells.kinds for cells in tables):
            return None
        if any(len(cells.distinct) > _MOST_SPELLINGS for cells in (*with_words, *tables)):
            return None
        held = [_keys(cells) for cells in tables]
        words = set().union(*held).difference(_DIGITS)
        # One word among the digits of a table, such as "n", may rather mean a missing value.
        if len(words) < 2 and any(keys & words and keys - words for keys in held):
            return None
        pair = next((pair for pair in _PAIRS if words.issubset(pair)), None)
        if pair:
            tables[0].remark(
                "truth-values", f'"{pair[1]}" is read as true, and "{pair[0]}" as false'
            )
        return cls(pair) if pair else None

    def read(self, cells: Cells) -> Iterator[tuple[Column, Floats]]:
        """Yield 0, 1 or NaN for each row."""
        truth = {key: float(k) for pair in (_DIGITS, self.words) for k, key in enumerate(pair)}
        for key in map(category_key, cells.options.missing):
            truth.pop(key, None)
        values = np.array([truth.get(key, np.nan) for key, _ in cells.words])
        if others := _keys(cells).difference(truth):
            cause = f'"{min(others)}" in {cells.table.title} is no truth value, and counts as empty'
            cells.remark("stray-cells", cause, "Say so with missing=[TEXT].")
        yield Column(cells.name), cells.spread(values)


def _keys(cells: Cells) -> set[str]:
    """Return the keys of the cells that hold something."""
    keys = {key for key, text in cells.words if not cells.is_blank(text)}
    return keys.difference(map(category_key, cells.options.missing))
