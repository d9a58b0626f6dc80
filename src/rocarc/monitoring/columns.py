"""Each column's values, counted by period. A cell of another type is counted, and is no error."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.errors import InputError
from rocarc.monitoring.periods import History
from rocarc.phrases import listed
from rocarc.reading.catalogue import Catalogue
from rocarc.reading.columns.categories import Categories
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import AmbiguousError, Notation
from rocarc.reading.columns.types import Vectors, infer_type
from rocarc.reading.hints import Hints
from rocarc.reading.sample import CATEGORIES, NUMBERS, Column

_CALENDAR = re.compile(r"(?<![a-z])(year|yr|quarter|month|week|(week)?day|do[wy]|hour)(?![a-z])")
# Of the steps from one period's median to the next. Twenty periods in random order rise so
# steadily less often than once in a billion times.
_STEADY = 0.9


@dataclass(frozen=True)
class Watched:
    """Rows are in the order of their periods."""

    column: Column
    # The distinct values, in order; and each row's place among them, or -1.
    values: Floats
    codes: Integers
    # The rows of each period and value.
    counts: sparse.csr_array
    # Each period's rows whose cell is of another type, and those of a file without the column.
    strays: Integers
    absent: Integers
    # Then only its gaps and its type are watched.
    counts_time: bool = False


def watched_columns(history: History, hints: Hints, remarks: Remarks) -> list[Watched]:
    """Those of any period. Each is typed once, from all periods together."""
    catalogue, period = Catalogue(history.tables, remarks), np.concatenate(history.periods)
    hints, size, found = catalogue.resolved(hints), len(history.names), []
    order = np.argsort(period, kind="stable")
    lengths = [len(own) for own in history.periods]
    for name in hints.columns or catalogue.names:
        if name in hints.ignore or name == history.column:
            continue
        held = catalogue.cells_if_any(name, hints)
        is_held = np.repeat([cells is not None for cells in held], lengths)
        absent = np.bincount(period[~is_held], minlength=size)
        for column, values, is_stray in _typed([cells for cells in held if cells]):
            codes, is_known = np.full(len(period), -1, np.int32), ~np.isnan(values)
            distinct, places = np.unique(values[is_known], return_inverse=True)
            codes[rows := np.flatnonzero(is_held)[is_known]] = places
            ones = np.ones(len(rows), np.int32)
            counts = sparse.csr_array((ones, (period[rows], places)), (size, len(distinct)))
            strays = np.bincount(period[is_held][is_stray], minlength=size)
            own = Watched(column, distinct, codes[order], counts, strays, absent)
            found.append(replace(own, counts_time=_counts_time(own, history.starts)))
    if not found:
        raise InputError("No column is left to watch.")
    if names := [own.column.name for own in found if own.counts_time]:
        cause = f"Only gaps and types are watched in {listed(names)}, as counting time or rows."
        remarks.notes.append(Diagnostic("counts-time", cause, column=names[0]))
    return found


def _typed(tables: list[Cells]) -> Iterator[tuple[Column, Floats, Integers]]:
    """By the kind of most cells: the column, its values, and the positions of the strays."""
    first, rows, no_strays = tables[0], Counter[str](), np.empty(0, int)
    for cells in tables:
        rows.update({kind: share * len(cells.series) for kind, share in cells.kinds.items()})
    kind = max(rows, key=rows.__getitem__, default=CATEGORIES)
    if kind != CATEGORIES and first.name not in first.hints.text:
        try:
            notation = Notation.shown_by(tables, kind)
            values = np.concatenate([notation.values(cells) for cells in tables])
        except AmbiguousError as error:
            first.remarks.warnings.append(error.args[0])
        else:
            strays = np.concatenate([_rows_with(own, notation.strays(own)) for own in tables])
            # Files that were stored in 32 bits then hold the same values as the others.
            if kind == NUMBERS:
                values = values.clip(-3e38, 3e38).astype(np.float32)
            yield (
                Column(first.name, kind, is_place=first.table.pictures),
                values,
                strays.nonzero()[0],
            )
            return
    series = [cells.series.astype(object) if tables[1:] else cells.series for cells in tables]
    joined = Cells(first.table, first.name, pd.concat(series), first.hints, first.remarks)
    column_type = infer_type([joined]) if joined.vectors is not None else None
    if not isinstance(column_type, Vectors):
        column_type = Categories.infer([joined])
    yield from ((column, values, no_strays) for column, values in column_type.read(joined))


def _rows_with(cells: Cells, chosen: list[int]) -> Floats:
    if not chosen:
        return np.zeros(len(cells.series))
    return cells.spread(np.bincount(chosen, minlength=len(cells.distinct)))


def _counts_time(watched: Watched, starts: pd.DatetimeIndex | None) -> bool:
    """Whether it is a serial number, rises or falls steadily, or is a part of the date."""
    counts, column = watched.counts.astype(float), watched.column
    sizes = counts.sum(axis=1)
    if len(filled := np.flatnonzero(sizes)) < 10:
        return False
    if column.kind == CATEGORIES:
        # A serial number's values never come back.
        is_once = np.bincount(counts.indices) == 1
        if counts.sum(axis=0)[is_once].sum() > _STEADY * sizes.sum():
            return True
    middle = np.searchsorted(counts.data.cumsum(), (sizes.cumsum() - sizes / 2)[filled])
    medians = watched.values[counts.indices[middle]]
    steps = np.diff(medians)
    if column.labels is None and max((steps > 0).mean(), (steps < 0).mean()) >= _STEADY:
        return True
    # A part of the date is far more often the same within a period than across periods.
    within = np.median(counts.power(2).sum(axis=1)[filled] / sizes[filled] ** 2)
    if within < min(0.9, 2 * ((counts.sum(axis=0) / sizes.sum()) ** 2).sum()):
        return False
    if _CALENDAR.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).lower()):
        return True
    if starts is None or column.kind != NUMBERS:
        return False
    parts = (starts.year, starts.quarter, starts.month, starts.day, starts.isocalendar().week)
    is_part = any(np.mean(np.asarray(part)[filled] == medians) > 0.75 for part in parts)
    return is_part and bool(steps.any())
