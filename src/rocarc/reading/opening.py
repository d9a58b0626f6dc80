"""Any source in; a table of cells out, cut into parts and subsampled if that is asked for."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.phrases import with_article
from rocarc.reading.cuts import Cut, Parts, cut_table
from rocarc.reading.matching import position_of
from rocarc.reading.options import OPTIONS, ReadOptions
from rocarc.reading.sources.memory import memory_table
from rocarc.reading.sources.table import RawTable, TooLongError
from rocarc.reading.subsample import drawn_rows


class Opened(NamedTuple):
    """A table, and the part that each of its rows is in. A table that is not cut is one part."""

    table: RawTable
    parts: Parts

    def part(self, code: int, title: str) -> RawTable:
        """Return one part as a table."""
        return replace(self.table.take(self.parts.codes == code), title=title, is_part=True)


def is_path(source: Any) -> bool:
    """Say whether a source names a file, a folder or standard input."""
    return isinstance(source, str | os.PathLike)


def check_paths(sources: Sequence[Any], options: ReadOptions) -> None:
    """Refuse a path that leads nowhere before any is read, which may take minutes."""
    paths = [os.fspath(source) for source in (*sources, options.weights) if is_path(source)]
    if absent := [path for path in paths if path != "-" and not Path(path).exists()]:
        raise InputError(f"{absent[0]} does not exist.")
    if paths.count("-") > 1:
        raise InputError("Only one sample can come from standard input.")


def open_table(
    source: Any, name: str, options: ReadOptions, cut: Cut | None = None, *, if_too_long: str = ""
) -> Opened:
    """Open a source, which is called ``name`` unless it is a path.

    ``if_too_long`` is the remedy for a table past the limits, if a subsample is none.
    """
    if isinstance(source, RawTable):
        return Opened(source, Parts.whole(source, len(source.rows)))
    remarks = Remarks()
    try:
        with _source(source, with_article(name), options) as opened:
            table, parts, n_rows = _rows_of(opened, options, cut, remarks)
    except TooLongError as error:
        remedy = "subsample=ROWS draws from a CSV, Parquet or Feather file of any length."
        if options.subsample:
            remedy = "Only CSV, Parquet and Feather may be of any length, and a subsample is not."
        raise refusal(str(error), if_too_long or remedy) from None

    if options.subsample:
        _report_subsample(table, parts, n_rows, options.subsample.most, remarks)
    notes = (*table.notes, *remarks.notes)
    return Opened(replace(table, notes=notes, warnings=tuple(remarks.warnings)), parts)


def subsampled(table: RawTable, parts: Parts, options: ReadOptions) -> Opened:
    """Draw from each part of a table that is in memory."""
    assert options.subsample
    group = options.group
    subjects = table.column(position_of(table, group, "groups")) if group else None
    kept = drawn_rows(options.subsample, parts.codes, len(parts.names), subjects)
    return Opened(table.take(kept), replace(parts, codes=parts.codes[kept]))


def gathered_remarks(tables: Sequence[RawTable], options: ReadOptions) -> Remarks:
    """Return what was said on opening these tables, and name any option that none of them uses."""
    remarks = Remarks()
    for table in tables:
        remarks.notes.extend(table.notes)
        remarks.warnings.extend(table.warnings)
    formats = {table.format for table in tables}
    for keyword, option in OPTIONS.items():
        value = getattr(options, keyword)
        # Tables are always compared on the CPU, so those two wishes are met.
        is_given = value not in ("auto", "cpu") if keyword == "device" else bool(value)
        if is_given and option.formats and formats.isdisjoint(option.formats):
            cause = f"No table here is {' or '.join(option.formats)}, so this has no effect:"
            remarks.notes.append(Diagnostic("unused-option", cause, f"{keyword}=."))
    return remarks


@contextmanager
def _source(source: Any, title: str, options: ReadOptions) -> Iterator[Any]:
    """Give a loaded table or a stream. Arrays and frames need no library that reads files."""
    duckdb = sys.modules.get("duckdb")
    if is_path(source):
        from rocarc.reading.sources.formats import open_path

        with open_path(Path(source), options) as opened:
            yield opened
    elif options.subsample and duckdb and isinstance(source, duckdb.DuckDBPyRelation):
        from rocarc.reading.sources.relation import Relation

        yield Relation(source, title)
    else:
        yield memory_table(source, title)


def _rows_of(
    opened: Any, options: ReadOptions, cut: Cut | None, remarks: Remarks
) -> tuple[RawTable, Parts, int]:
    """Return the rows that are needed, their parts, and how many rows the source has."""
    if isinstance(opened, RawTable):
        table = opened
    elif options.subsample:
        from rocarc.reading.streaming import draw_from_stream

        return draw_from_stream(opened, options, cut, remarks)
    else:
        columns = opened.needed_columns(options, cut.column if cut else None)
        table = opened.table(opened.batches(columns), columns)
    n_rows = len(table.rows)
    parts = cut_table(table, cut, options, remarks) if cut else Parts.whole(table, n_rows)
    if options.subsample:
        table, parts = subsampled(table, parts, options)
    return table, parts, n_rows


def _report_subsample(
    table: RawTable, parts: Parts, n_rows: int, most: int, remarks: Remarks
) -> None:
    """Say how many rows were drawn, and refuse if a part has lost all of its rows."""
    n_drawn = np.bincount(parts.codes, minlength=len(parts.names))
    if ((n_drawn == 0) & (parts.sizes > 0)).any():
        raise InputError(f"{table.title}: no whole group fits in {most:,} rows.")
    n_in_parts = int(parts.sizes.sum())
    if len(table.rows) < n_in_parts:
        cause = f"{table.title}: drew {len(table.rows):,} of {n_in_parts:,} rows"
        if n_in_parts < n_rows:
            cause += f", and skipped {n_rows - n_in_parts:,} that are in no sample"
        remarks.notes.append(Diagnostic("subsample", f"{cause}."))
