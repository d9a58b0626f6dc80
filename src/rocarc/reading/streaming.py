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


class _Shortlist:
    """The candidates so far, of which there are at most about twice as many as are drawn."""

    def __init__(self, draw: Draw) -> None:
        self._draw = draw
        self._pieces: list[_Candidates] = []
        self._n_rows = 0

    def add(self, candidates: _Candidates) -> None:
        """Take in the candidates of the next batch."""
        self._append(candidates)
        if self._n_rows > 2 * self._draw.n_drawn:
            self.pruned()

    def pruned(self) -> list[_Candidates]:
        """Drop the rows that have been pushed out, and return the others in the table's order."""
        pieces, self._pieces, self._n_rows = self._pieces, [], 0
        for candidates in pieces:
            self._append(candidates)
        return self._pieces

    def _append(self, candidates: _Candidates) -> None:
        drawn = candidates.still_drawn(self._draw)
        # A batch that lost all its rows still shows how its part of a folder stores the columns.
        last_schema = self._pieces[-1].batch.cells.schema if self._pieces else None
        if len(drawn.keys) or drawn.batch.cells.schema != last_schema:
            self._pieces.append(drawn)
            self._n_rows += len(drawn.keys)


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

    def parts_of(batch: Batch, wanted: Integers) -> Integers:
        """Return the parts of the rows at these positions, which saves parsing the others."""
        if not (cut and len(wanted)):
            return np.zeros(len(wanted), np.int32)
        return look_up(batch.column(columns.index(key), wanted))

    def sifted(numbered: tuple[int, Batch]) -> tuple[int, _Candidates]:
        """Return the position after the batch, and those of its rows that are drawn for now."""
        start, batch = numbered
        end, subjects = start + len(batch.rows), None
        if group is not None:
            cells = pa.table({"subject": batch.column(columns.index(group))})
            subjects = stream.joined([cells], pd.RangeIndex(len(cells)))(0)
        keys = draw.sort_keys(range(start, end), subjects)
        # The limits only fall, so a thread that sees an old one keeps extra rows and loses none.
        wanted = np.flatnonzero(draw.may_be_drawn(keys))
        codes = parts_of(batch, wanted)
        accepted = draw.offer(keys[wanted], codes)
        drawn = wanted[accepted]
        return end, _Candidates(batch.take(drawn), start + drawn, keys[drawn], codes[accepted])

    shortlist, n_rows = _Shortlist(draw), 0
    for end, candidates in in_threads(sifted, _with_starts(stream.batches(columns))):
        n_rows = end
        shortlist.add(candidates)
        check_size(f"The subsample of {stream.top.title}", rows=draw.n_drawn, columns=len(columns))
    kept = shortlist.pruned()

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

    look_ups = {}
    ends = np.cumsum([len(counted.counts) for counted in by_type])
    codes_by_type = np.split(parts.codes[np.argsort(order)], ends[:-1])
    for counted, codes in zip(by_type, codes_by_type, strict=True):
        cells = counted.batch.cells[0]
        look_ups[str(cells.type)] = tally.keys(cells).filter(codes >= 0), codes[codes >= 0]

    def look_up(cells: pa.ChunkedArray) -> Integers:
        keys, codes = look_ups[str(cells.type)]
        cell_keys, n_repeats = tally.runs(cells)
        found = pc.index_in(cell_keys, keys).fill_null(-1).to_numpy()
        return np.append(codes, np.int32(-1)).take(found).repeat(n_repeats)

    return parts, look_up
