"""The distinct cells of one column of a stream, which are all that a cut needs to see."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from rocarc.core.arrays import Integers
from rocarc.reading.sources.stream import Batch

# Every zone's hours and days start on a quarter of an hour.
_QUARTER_HOUR = {"s": 900, "ms": 900 * 10**3, "us": 900 * 10**6, "ns": 900 * 10**9}
_SECONDS = r"(\d:[0-5]\d)(?::[0-5]\d(?:[.,]\d+)?)?"
# Below this, counting the cells again costs more than it saves.
_FEW_CELLS = 100_000


class Counted(NamedTuple):
    """Rows of one column, each of which stands for so many rows of the source."""

    batch: Batch
    counts: Integers


class Tally:
    """One row for each distinct cell, with its count, from any number of batches.

    Timestamps may all be distinct. So for a cut by the calendar, only the first and the last of
    every few minutes are kept. No period starts between those two.
    """

    def __init__(self, *, is_by_calendar: bool) -> None:
        self._is_by_calendar = is_by_calendar
        # The parts of a folder may store the column in different types.
        self._by_type: dict[str, list[Counted]] = {}
        # How many rows were left when the batches' counts were last merged.
        self.n_distinct = 0

    def __len__(self) -> int:
        return sum(len(one.counts) for counted in self._by_type.values() for one in counted)

    def count(self, batch: Batch, counts: Integers | None = None) -> Counted:
        """Reduce a batch to the rows that stand for the others. Threads may call this at once."""
        cells = _comparable(batch.cells[0])
        keys, n_repeats = self.runs(cells)
        codes = _encoded(keys)[0]
        ranks = _ranks_in_time(cells) if self._is_by_calendar else None
        first: Integers
        last: Integers
        totals: ArrayLike
        if ranks is None:
            # Codes are given out in the order in which the cells first appear.
            highest = np.maximum.accumulate(codes)
            first = last = highest.searchsorted(np.arange(highest[-1] + 1, dtype=codes.dtype))
            totals = np.bincount(codes, counts)
        elif len(codes) < len(cells):
            # The cells are in order, so each key has one run.
            ends = np.cumsum(n_repeats)
            first, last = ends - n_repeats, ranks.searchsorted(ranks[ends - 1])
            totals = n_repeats if counts is None else np.add.reduceat(counts, first)
        else:
            first, last = _rows_of_least(codes, ranks), _rows_of_least(codes, ~ranks)
            totals = np.bincount(codes, counts)

        kept = np.union1d(first, last)
        kept_counts = np.zeros(len(kept), int)
        kept_counts[kept.searchsorted(first)] = totals
        return Counted(batch.take(kept), kept_counts)

    def add(self, counted: Counted) -> None:
        """Take in what ``count`` made of a batch."""
        self._by_type.setdefault(str(counted.batch.cells[0].type), []).append(counted)
        if len(self) > 2 * self.n_distinct + _FEW_CELLS:
            self.merged()

    def merged(self) -> list[Counted]:
        """Return all that was counted, in one batch for each stored type."""
        for counted in self._by_type.values():
            rows = np.concatenate([one.batch.rows for one in counted])
            cells = pa.concat_tables([one.batch.cells for one in counted])
            counts = np.concatenate([one.counts for one in counted])
            counted[:] = [self.count(Batch(rows, cells), counts)]
        self.n_distinct = len(self)
        return [counted[0] for counted in self._by_type.values()]

    def runs(self, cells: Any) -> tuple[pa.Array, Integers | int]:
        """Return the cells' keys, and how many cells in a row have each.

        Only a log's timestamps are taken as runs, whose ends are then found by bisection.
        """
        cells = _comparable(cells)
        if not (self._is_by_calendar and _are_dense_timestamps_in_order(cells)):
            return self.keys(cells), 1
        times, quarter_hour = _as_integers(cells), _QUARTER_HOUR[cells.type.unit]
        quarters = np.arange(times[0] // quarter_hour, times[-1] // quarter_hour + 1)
        starts = times.searchsorted(quarters[1:] * quarter_hour)
        n_repeats = np.diff(starts, prepend=0, append=len(times))
        return pa.array(quarters[n_repeats > 0]), n_repeats[n_repeats > 0]

    def keys(self, cells: Any) -> pa.Array:
        """Return what is equal for the cells that count as one."""
        cells = _comparable(cells)
        if self._is_by_calendar and pa.types.is_timestamp(cells.type):
            quarters = _as_integers(cells) // _QUARTER_HOUR[cells.type.unit]
            return pa.array(quarters)
        if self._is_by_calendar and _is_text(cells):
            codes, minutes = _encoded(
                pc.replace_substring_regex(cells, _SECONDS, r"\1", max_replacements=1)
            )
            for digits, start in (("0-4", "0"), ("5-9", "5")):
                pattern = rf"^([^:]*\d:[0-5])[{digits}]"
                minutes = pc.replace_substring_regex(minutes, pattern, rf"\1#{start}")
            return minutes.take(codes)
        return cells


def _comparable(cells: Any) -> pa.Array:
    """Return the cells in one array, of a type whose values Arrow can look up."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if isinstance(cells, pa.ExtensionArray):
        cells = cells.storage
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type) or cells.type == pa.float16():
        cells = pa.array(map(str, cells.to_pylist()), pa.string())
    return cells


def _encoded(cells: pa.Array) -> tuple[Integers, pa.Array]:
    """Return each cell's position among the distinct ones, and those."""
    encoded = cells.dictionary_encode(null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def _is_text(cells: pa.Array) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def _as_integers(timestamps: pa.Array) -> Integers:
    """Return timestamps as integers. A missing one becomes the least, far from all others."""
    return timestamps.to_numpy(zero_copy_only=False).view(np.int64)


def _are_dense_timestamps_in_order(cells: pa.Array) -> bool:
    """Say whether these are timestamps in order, with more than one to a quarter of an hour."""
    if not (pa.types.is_timestamp(cells.type) and len(cells)):
        return False
    times = _as_integers(cells)
    is_dense = int(times[-1]) - int(times[0]) < len(times) * _QUARTER_HOUR[cells.type.unit]
    return is_dense and bool((times[:-1] <= times[1:]).all())


def _ranks_in_time(cells: pa.Array) -> Integers | None:
    """Order timestamps. Text sorts as time does, where only its minutes and seconds differ."""
    if pa.types.is_timestamp(cells.type):
        return _as_integers(cells)
    if _is_text(cells):
        codes, distinct = _encoded(cells)
        return pc.rank(distinct).to_numpy().astype(np.int64)[codes]
    return None


def _rows_of_least(codes: Integers, ranks: Integers) -> Integers:
    """Return for each code the position of the first row that has its least rank."""
    least = np.full(codes.max() + 1, np.iinfo(np.int64).max)
    np.minimum.at(least, codes, ranks)
    positions = np.flatnonzero(ranks == least[codes])
    _, firsts = np.unique(codes[positions], return_index=True)
    return positions[firsts]
