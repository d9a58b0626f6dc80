"""Columns of words: categories and free texts, with their spellings merged."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import Notation
from rocarc.reading.parsing.spelling import MISSING, PLACEHOLDERS, category_key
from rocarc.reading.sample import CATEGORIES, TEXTS, Column

# With so many rows in values that hardly recur, counting whole cells would miss much.
_RARE_SHARE = 0.1
# Two words, or letters with no digit among them: not a serial number, a hash or a blob.
_WORDY = re.compile(r"(?=.*[^\W\d]{2})(.*\S \S.*|\D*)")
# What is measured of a free text. Each is followed by the column's name.
_LENGTH, _CAPITALS = "The length of", "The share of capitals in"


@dataclass(frozen=True)
class Categories:
    """A column of labels, in the order of their keys, which tells nothing of who holds them."""

    kind: str
    # The commonest spelling of each key.
    spellings: dict[str, str]
    missing: frozenset[str]
    measures: tuple[str, ...] = ()
    # How the numbers or dates are written, if the column is text because of its other cells.
    notation: Notation | None = None

    @classmethod
    def infer(cls, tables: Sequence[Cells]) -> Self:
        """Learn the categories or the free texts of a column that is compared."""
        missing = MISSING | set(map(category_key, tables[0].options.missing))
        held = [{key for key, _ in _row_counts([cells])} for cells in tables]
        # A placeholder that stands beside truly missing values is a category of its own.
        if with_missing := [keys for keys in held if keys & missing]:
            missing |= PLACEHOLDERS.difference(*with_missing)
        row_counts = _row_counts(tables)
        _note_merged_spellings(tables[0], row_counts, missing)
        spellings = _spellings(row_counts, missing)
        if not _is_free_text(row_counts, missing):
            return cls(CATEGORIES, spellings, missing)
        # Where many texts come in two spellings, as towns may, capitals are a way of writing.
        is_respelt = sum(key not in missing for key, _ in row_counts) > 1.1 * len(spellings)
        return cls(TEXTS, spellings, missing, (_LENGTH,) if is_respelt else (_LENGTH, _CAPITALS))

    @classmethod
    def of_labels(cls, tables: Sequence[Cells]) -> Self:
        """Learn the names of classes, parts or subjects, among which "NA" is a name too."""
        missing = frozenset({"", *map(category_key, tables[0].options.missing)})
        return cls(CATEGORIES, _spellings(_row_counts(tables), missing), missing)

    def read(self, cells: Cells) -> Iterator[tuple[Column, Floats]]:
        """Yield each row's code, and then a free text's measures. New labels follow known ones."""
        known_codes, labels = self._codes_and_labels
        new_labels: dict[str, tuple[int, str]] = {}
        codes = np.full(len(cells.words), np.nan)
        for k, (key, text) in enumerate(cells.words):
            if key in known_codes:
                codes[k] = known_codes[key]
            elif key not in self.missing:
                codes[k] = new_labels.setdefault(key, (len(labels) + len(new_labels), text))[0]
        if new_labels:
            labels = np.append(labels, np.array([text for _, text in new_labels.values()], object))
        yield Column(cells.name, self.kind, labels), cells.spread(codes)

        for name in self.measures:
            measure = len if name == _LENGTH else _share_of_capitals
            values = np.where(np.isnan(codes), np.nan, [measure(text) for _, text in cells.words])
            yield Column(f"{name} {cells.name}", measure_of=cells.name), cells.spread(values)

    @cached_property
    def _codes_and_labels(self) -> tuple[dict[str, int], Any]:
        codes = {key: code for code, key in enumerate(self.spellings)}
        return codes, np.array(list(self.spellings.values()), object)


def _share_of_capitals(text: str) -> float:
    return sum(map(str.isupper, text)) / (sum(map(str.isalpha, text)) or 1)


def _row_counts(tables: Sequence[Cells]) -> Counter[tuple[str, str]]:
    """Count the rows that hold each key in each spelling."""
    row_counts: Counter[tuple[str, str]] = Counter()
    for cells in tables:
        for word, count in zip(cells.words, cells.counts.tolist(), strict=True):
            row_counts[word] += count
    return +row_counts


def _note_merged_spellings(
    cells: Cells, row_counts: Counter[tuple[str, str]], missing: frozenset[str]
) -> None:
    commonest: dict[str, str] = {}
    for (key, text), _ in row_counts.most_common():
        usual = commonest.setdefault("" if key in missing else key, text)
        if usual != text:
            cause = f'spellings such as "{usual}" and "{text}" count as one, whatever their '
            cells.remark("spellings-merged", cause + "letter case, zeros or word for missing")
            return


def _spellings(row_counts: Counter[tuple[str, str]], missing: frozenset[str]) -> dict[str, str]:
    """Return each key's commonest spelling, in the order of the keys."""
    rarest_first = reversed(row_counts.most_common())
    spellings = {key: text for (key, text), _ in rarest_first if key not in missing}
    return dict(sorted(spellings.items()))


def _is_free_text(row_counts: Counter[tuple[str, str]], missing: frozenset[str]) -> bool:
    """Say whether many rows hold rare values, and most of those are wordy."""
    counts = {text: count for (key, text), count in row_counts.items() if key not in missing}
    rare = sorted(text for text, count in counts.items() if count <= 2)
    if not rare or sum(counts[text] for text in rare) < _RARE_SHARE * sum(counts.values()):
        return False
    some = rare[:: 1 + len(rare) // 200]
    return 2 * sum(bool(_WORDY.fullmatch(text[:200])) for text in some) >= len(some)
