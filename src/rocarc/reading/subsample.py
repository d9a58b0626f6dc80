"""Which rows a subsample has. Nothing here changes a cell.

Each unit, which is a row, a block or a subject, gets a sort key from a seeded hash. The units with
the least keys are drawn from each part, for as long as they fit. The choice does not depend on any
value that is compared, or on how the rows are divided into batches.
"""

from functools import lru_cache
from hashlib import blake2b
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Integers
from rocarc.reading.options import Subsample
from rocarc.reading.parsing.spelling import category_key, written

# The step of SplitMix64, whose mixing function is pandas' hash of integers.
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_NO_LIMIT = np.iinfo(np.uint64).max
# So many keys stay in a core's cache while they are mixed.
_KEYS_AT_ONCE = 2**15
# So many subjects' numbers are remembered from batch to batch, in about 100 MB.
_REMEMBERED_SUBJECTS = 2**19


class Draw:
    """A subsample of each part, drawn as the rows go by."""

    def __init__(self, subsample: Subsample, n_parts: int) -> None:
        self._subsample = subsample
        # Each part's least keys so far, up to one more than fit.
        self._least: list[Integers] = [np.empty(0, np.uint64) for _ in range(n_parts)]
        # Rows are drawn if their key is below their part's limit. The last is for rows in no part.
        self._limits = np.append(np.full(n_parts, _NO_LIMIT, np.uint64), np.uint64(0))
        self._subject_number = lru_cache(_REMEMBERED_SUBJECTS, typed=True)(_subject_number)
        self._lock = Lock()
        # At most so many of the rows so far are drawn.
        self.n_drawn = 0

    def sort_keys(self, positions: range, subjects: pd.Series | None) -> Integers:
        """Return the key of each row's unit, from its position in the table or from its subject."""
        numbers = None if subjects is None else self._subject_numbers(positions, subjects)
        keys = np.empty(len(positions), np.uint64)
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            some = slice(start, start + _KEYS_AT_ONCE)
            units = self._block_numbers(positions[some]) if numbers is None else numbers[some]
            states = units.view(np.uint64)
            states *= _GOLDEN_GAMMA
            states += np.uint64(self._subsample.seed)
            keys[some] = pd.util.hash_array(states)
        return keys

    def may_be_drawn(self, keys: Integers) -> Bools:
        """Say which rows some part would draw, as things stand."""
        return keys < self._limits.max()

    def is_drawn(self, keys: Integers, parts: Integers) -> Bools:
        """Say which rows are drawn, as things stand. One that is not will never be."""
        return keys < self._limits.take(parts)

    def offer(self, keys: Integers, parts: Integers) -> Integers:
        """Take note of further rows, and return the positions of those that are drawn for now.

        They may push earlier rows out. Threads may call this in any order, with the same outcome.
        """
        positions = np.flatnonzero(self.is_drawn(keys, parts))
        keys, parts = keys[positions], parts[positions]
        with self._lock:
            self._lower_limits(keys, parts)
        return positions[self.is_drawn(keys, parts)]

    def _lower_limits(self, keys: Integers, parts: Integers) -> None:
        """Merge these keys into their parts' least ones."""
        order = np.argsort(parts, kind="stable")
        counts = np.bincount(parts, minlength=len(self._least))
        ends, most = counts.cumsum(), self._subsample.most
        for part in np.flatnonzero(counts):
            new_keys = keys[order[ends[part] - counts[part] : ends[part]]]
            least = np.concatenate([self._least[part], new_keys])
            if len(least) > most:
                # The rows of a unit share their key, so it is drawn whole or not at all.
                least = np.partition(least, most)[: most + 1].copy()
                self._limits[part] = least[most]
            self.n_drawn += min(len(least), most) - min(len(self._least[part]), most)
            self._least[part] = least

    def _block_numbers(self, positions: range) -> Integers:
        """Return the number of each row's block. Without blocks, that is its position."""
        numbers, block = np.arange(positions.start, positions.stop), self._subsample.block
        return numbers // block if block > 1 else numbers

    def _subject_numbers(self, positions: range, subjects: pd.Series) -> Integers:
        """Give a subject the same number in every batch, however its name is stored."""
        if subjects.dtype.kind in "iu" and not subjects.hasnans:
            return subjects.to_numpy().astype(np.int64)
        try:
            codes, distinct = pd.factorize(subjects)
        except (TypeError, NotImplementedError):
            codes, distinct = pd.factorize(subjects.map(written, na_action="ignore"))
        found = [*map(self._subject_number, distinct.to_numpy(object).tolist()), None]
        is_missing = np.array([number is None for number in found])
        numbers = np.array([number or 0 for number in found], np.int64)
        # Rows with no subject are drawn singly, so that the reader meets them and says so.
        own_numbers = ~np.arange(positions.start, positions.stop)
        return np.where(is_missing[codes], own_numbers, numbers[codes])


def drawn_rows(
    subsample: Subsample, parts: Integers, n_parts: int, subjects: pd.Series | None
) -> Integers:
    """Return the positions of the drawn rows of a table that is in memory."""
    draw = Draw(subsample, n_parts)
    keys = draw.sort_keys(range(len(parts)), subjects)
    return draw.offer(keys, parts)


def _subject_number(cell: Any) -> int | None:
    """Return a whole number as it is, a hash of any other name, and None for an empty cell."""
    key = category_key(written(cell))
    if not key:
        return None
    if key.removeprefix("-").isdecimal() and len(key) <= 20 and abs(int(key)) < 2**63:
        return int(key)
    digest = blake2b(key.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
