"""A subsample of a stream, in memory that does not grow with the stream's length.

If the table is to be cut, a first pass finds the distinct cells of that column, and the cut
assigns each to a part. The main pass takes the ordinary batches, and keeps the rows that are drawn.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rocarc.core.arrays import Integers
from rocarc.diagnostics import Remarks, refusal
from rocarc.reading.cuts import Cut, Parts, cut_table
from rocarc.reading.matching import position_of
from rocarc.reading.options import ReadOptions
from rocarc.reading.sources.stream import Batch, Stream, in_threads
from rocarc.reading.sources.table import RawTable, check_size
from rocarc.reading.subsample import Draw
from rocarc.reading.tally import Tally

# Timestamps in text take so many in ten years, and those that are stored as such in thirty.
MAX_DISTINCT_KEYS = 2_500_000


class _Candidates(NamedTuple):
    """Rows that are drawn unless later ones push them out."""

    batch: Batch
    positions: Integers
    keys: Integers
    parts: Integers

    def still_drawn(self, draw: Draw) -> "_Candidates":
        kept = np.flatnonzero(draw.is_drawn(self.keys, self.parts))
        if len(kept) == len(self.keys):
            return self
        return _Candidates(
            self.batch.take(kept), self.positions[kept], self.keys[kept], self.parts[kept]
        )


def draw_from_stream(
    stream: Stream, options: ReadOptions, cut: Cut | None, remarks: Remarks
) -> tuple[RawTable, Parts, int]:
    """Return the drawn rows, their parts, and how many rows the stream has."""
    assert options.subsample
    columns = stream.needed_columns(options, cut.column if cut else None)
    group = position_of(stream.top, options.group, "groups") if options.group else None
    parts = None
    if cut:
        key = position_of(stream.top, cut.column, cut.keyword)
        parts, look_up = _cut_by_distinct_cells(stream, key, cut, options, remarks)
    draw = Draw(options.subsample, len(parts.names) if parts else 1)

    def with_keys(numbered: tuple[int, Batch]) -> _Candidates:
        start, batch = numbered
        positions = np.arange(start, start + len(batch.rows))
        subjects = None
        if group is not None:
            cells = batch.cells.select([columns.index(group)])
            subjects = stream.joined([cells], pd.RangeIndex(len(cells)))(0)
        codes: Integers = np.zeros(len(positions), np.int32)
        if cut:
            codes = look_up(batch.cells[columns.index(key)])
        return _Candidates(batch, positions, draw.sort_keys(positions, subjects), codes)

    kept: list[_Candidates] = []
    n_rows = 0
    for candidates in in_threads(with_keys, _with_starts(stream.batches(columns))):
        n_rows += len(candidates.keys)
        draw.offer(candidates.keys, candidates.parts)
        kept.append(candidates.still_drawn(draw))
        check_size(f"The subsample of {stream.top.title}", rows=draw.n_drawn, columns=len(columns))
        if sum(len(earlier.keys) for earlier in kept) > 2 * draw.n_drawn:
            kept = [earlier.still_drawn(draw) for earlier in kept]
    kept = [candidates.still_drawn(draw) for candidates in kept]

    table = stream.table([candidates.batch for candidates in kept], columns)
    table = replace(table, positions=np.concatenate([candidates.positions for candidates in kept]))
    codes = np.concatenate([candidates.parts for candidates in kept])
    return table, replace(parts or Parts.whole(table, n_rows), codes=codes), n_rows


def _with_starts(batches: Iterator[Batch]) -> Iterator[tuple[int, Batch]]:
    """Yield each batch with the position of its first row in the table."""
    start = 0
    for batch in batches:
        yield start, batch
        start += len(batch.rows)


def _cut_by_distinct_cells(
    stream: Stream, key: int, cut: Cut, options: ReadOptions, remarks: Remarks
) -> tuple[Parts, Callable[[pa.ChunkedArray], Integers]]:
    """Return the parts, and a function that gives the part of each cell of the key column."""
    tally = Tally(is_by_calendar=cut.is_by_calendar)
    for counted in in_threads(tally.count, stream.batches([key])):
        tally.add(counted)
        if tally.n_distinct > MAX_DISTINCT_KEYS:
            cause = f'Column "{cut.column}" is over the limit of {MAX_DISTINCT_KEYS:,} values.'
            raise refusal(cause, "If they are timestamps, monitor cuts them with every=STEP.")

    by_type = tally.merged()
    distinct = stream.table([counted.batch for counted in by_type], [key])
    counts = np.concatenate([counted.counts for counted in by_type])
    # A cut may go by the order in which the values first appear.
    order = np.argsort(distinct.rows)
    in_order = replace(distinct.take(order), multiplicity=counts[order])
    parts = cut_table(in_order, cut, options, remarks)

    known = {}
    ends = np.cumsum([len(counted.counts) for counted in by_type])
    codes_by_type = np.split(parts.codes[np.argsort(order)], ends[:-1])
    for counted, codes in zip(by_type, codes_by_type, strict=True):
        cells = counted.batch.cells[0]
        known[str(cells.type)] = tally.keys(cells).filter(codes >= 0), codes[codes >= 0]

    def look_up(cells: pa.ChunkedArray) -> Integers:
        keys, codes = known[str(cells.type)]
        found = pc.index_in(tally.keys(cells), keys).fill_null(-1).to_numpy()
        return np.append(codes, np.int32(-1))[found]

    return parts, look_up
