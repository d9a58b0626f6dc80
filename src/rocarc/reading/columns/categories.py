"""Columns of words: categories and free texts, with their spellings merged."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.reading.columns.cells import Cells
from rocarc.reading.parsing.spelling import MISSING, PLACEHOLDERS, category_key
from rocarc.reading.sample import CATEGORIES, TEXTS, Column

# With so many rows in values that hardly recur, counting whole cells would miss much.
_RARE_SHARE = 0.1
# Two words, or letters with no digit among them: not a serial number, a hash or a blob.
_WORDY = re.compile(r"(?=.*[^\W\d]{2})(.*\S \S.*|\D*)")
# The characters of a text that count. Counting words takes time in proportion.
LONGEST_TEXT = 5000


@dataclass(frozen=True)
class Categories:
    """Labels stand in the order of their keys, which tells nothing of who holds them."""

    kind: str
    # The commonest spelling of each key.
    spellings: dict[str, str]
    missing: frozenset[str]
    # What is measured of each free text.
    measures: tuple[str, ...] = ()

    @classmethod
    def infer(cls, tables: Sequence[Cells]) -> Self:
        """For a column that is compared."""
        missing = MISSING | set(map(category_key, tables[0].hints.missing))
        held = [{key for key, _ in _rows([cells])} for cells in tables]
        # A placeholder that stands beside true gaps is a category of its own.
        if with_gaps := [keys for keys in held if keys & missing]:
            missing |= PLACEHOLDERS.difference(*with_gaps)
        rows = _rows(tables)
        commonest: dict[str, str] = {}
        for (key, text), _ in rows.most_common():
            if (usual := commonest.setdefault("" if key in missing else key, text)) != text:
                cause = f'spellings such as "{usual}" and "{text}" count as one, whatever their '
                tables[0].note("spellings-merged", cause + "letter case, zeros or word for missing")
                break
        spellings = _spellings(rows, missing)
        if not _is_free_text(rows, missing):
            return cls(CATEGORIES, spellings, missing)
        # Where many texts come in two spellings, as towns may, capitals are a way of writing.
        is_respelt = sum(key not in missing for key, _ in rows) > 1.1 * len(spellings)
        return cls(TEXTS, spellings, missing, tuple(_MEASURES)[: 2 - is_respelt])

    @classmethod
    def of_labels(cls, tables: Sequence[Cells]) -> Self:
        """For classes, parts or subjects. "NA" is a name here."""
        missing = frozenset({"", *map(category_key, tables[0].hints.missing)})
        return cls(CATEGORIES, _spellings(_rows(tables), missing), missing)

    def read(self, cells: Cells) -> Iterator[tuple[Column, Floats]]:
        """New labels follow the known ones. A free text is followed by its measures."""
        spellings = self.spellings.copy()
        places = dict(zip(spellings, range(len(spellings)), strict=True))
        codes = np.full(len(cells.words), np.nan)
        for k, (key, text) in enumerate(cells.words):
            if key not in self.missing:
                spellings.setdefault(key, text)
                codes[k] = places.setdefault(key, len(places))
        labels = np.array(list(spellings.values()), object)
        yield Column(cells.name, self.kind, labels), cells.spread(codes)
        for name in self.measures:
            values = np.where(np.isnan(codes), np.nan, [_MEASURES[name](t) for _, t in cells.words])
            yield Column(f"{name} {cells.name}", measure_of=cells.name), cells.spread(values)


def _capitals(text: str) -> float:
    start = text[:LONGEST_TEXT]
    return sum(map(str.isupper, start)) / (sum(map(str.isalpha, start)) or 1)


_MEASURES = {"The length of": len, "The share of capitals in": _capitals}


def _rows(tables: Sequence[Cells]) -> Counter[tuple[str, str]]:
    """How many rows hold each key in each spelling."""
    rows: Counter[tuple[str, str]] = Counter()
    for cells in tables:
        for word, count in zip(cells.words, cells.counts.tolist(), strict=True):
            rows[word] += count
    return +rows


def _spellings(rows: Counter[tuple[str, str]], missing: frozenset[str]) -> dict[str, str]:
    rarest_first = (word for word, _ in reversed(rows.most_common()) if word[0] not in missing)
    return dict(sorted(dict(rarest_first).items()))


def _is_free_text(rows: Counter[tuple[str, str]], missing: frozenset[str]) -> bool:
    """Whether many rows hold rare values, and most of those are wordy."""
    counts = {text: count for (key, text), count in rows.items() if key not in missing}
    rare = sorted(text for text, count in counts.items() if count <= 2)
    if not rare or sum(map(counts.__getitem__, rare)) < _RARE_SHARE * sum(counts.values()):
        return False
    some = rare[:: 1 + len(rare) // 200]
    return 2 * sum(bool(_WORDY.fullmatch(text[:200])) for text in some) >= len(some)
