"""Whether the other tables bear out the code page that was guessed for a file.

Every code page spells ASCII alike. So a wrong guess leaves the start of a word as it is, and turns
an accented letter after it into one that the other table never has: Gdańsk becomes Gdañsk.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from rocarc.reading.columns.cells import Cells

# A letter's absence from one table tells, if chance would bring it about less often than this.
_BY_CHANCE = 1e-3
_WORD_OR_ACCENT = re.compile(r"([a-z]*)([^\0-\x7f][^\0-@\[-`{-\x7f]*)?", re.IGNORECASE | re.ASCII)


class _Letters(NamedTuple):
    """A column's letters beyond ASCII."""

    cells: Cells
    # How many rows hold each letter.
    n_rows: Counter[str]
    # For each letter, the ASCII starts of the words that hold it, each with one such distinct cell.
    stems: dict[str, dict[str, int]]

    @classmethod
    def of(cls, cells: Cells) -> "_Letters":
        letters = cls(cells, Counter(), defaultdict(dict))
        for index, cell in enumerate(cells.distinct):
            if not isinstance(cell, str) or cell.isascii():
                continue
            held = set()
            for stem, rest in _WORD_OR_ACCENT.findall(cell):
                for letter in set(rest.lower()):
                    if not letter.isascii():
                        letters.stems[letter].setdefault(stem.lower(), index)
                        held.add(letter)
            letters.n_rows.update(dict.fromkeys(held, int(cells.counts[index])))
        return letters

    def respelt_in(self, other: "_Letters") -> tuple[int, int] | None:
        """Return a cell of each table, if a word goes on with letters that only its table has."""
        n_own, n_other = (len(side.cells.series) for side in (self, other))
        unshared_stems = {
            stem: index
            for letter, stems in other.stems.items()
            if letter not in self.stems
            for stem, index in stems.items()
        }
        for letter, count in self.n_rows.most_common():
            chance = (n_own / (n_own + n_other)) ** count
            if letter not in other.stems and chance < _BY_CHANCE:
                for stem, index in self.stems[letter].items():
                    if stem in unshared_stems:
                        return index, unshared_stems[stem]
        return None


def check_guessed_encodings(tables: Sequence[Cells]) -> None:
    """Report a column whose words may differ only because a file's code page was guessed."""
    if tables[0].name in tables[0].options.as_written:
        return
    if not any(cells.table.is_encoding_guessed for cells in tables):
        return
    for pair in combinations(map(_Letters.of, tables), 2):
        guessed = [side.cells.table.title for side in pair if side.cells.table.is_encoding_guessed]
        for one, other in (pair, pair[::-1]) if guessed else ():
            if found := one.respelt_in(other):
                cause = (
                    f"{guessed[0]} is not UTF-8, and may not be Windows-1252 either. Read so, "
                    f"{one.cells.quote(found[0])} has other accents than "
                    f"{other.cells.quote(found[1])}"
                )
                remedy = "Name its encoding, such as cp1250 or cp1252, with encoding=NAME."
                one.cells.remark("guessed-letters", cause, remedy)
                return
