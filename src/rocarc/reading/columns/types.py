"""Whether a column holds numbers, dates, times, vectors or words, and in what precision.

No rule looks at how close it brings the tables.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.diagnostics import refusal
from rocarc.errors import InputError
from rocarc.reading.columns import doubts
from rocarc.reading.columns.categories import Categories
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import AmbiguousError, Notation
from rocarc.reading.parsing import precision
from rocarc.reading.parsing.spelling import written
from rocarc.reading.sample import DATES, NUMBERS, TIMES, Column

# With at least this share of one kind, the other cells are taken for mistakes.
_NEARLY_ALL = 0.9
# With this share, a column that is read as text may have been meant otherwise.
_MANY = 0.2
# A scale of answers has no more values than this, and loses little as categories.
_FEW_VALUES = 20
_WITH_UNIT = re.compile(r"[<>~≈]? ?[+-]?\d+([.,][\d.,]* ?| )\D{1,8}")
_AS_TEXT = "text=[COLUMN] says that this is meant."


@dataclass(frozen=True)
class Precision:
    """What all the tables' values are brought to, so that storage makes no difference."""

    storage: Any
    rewritten: Floats
    snap: Callable[[Floats], Floats] | None = None

    @classmethod
    def shared(cls, tables: Sequence[Cells], kind: str, values: Sequence[Floats]) -> Self:
        """With a word if one table looks rounded."""
        stored = [precision.storage_type(own) if kind == NUMBERS else np.float64 for own in values]
        first, shared = tables[0], cls(min(stored, key=lambda s: s().itemsize), np.empty(0))
        if shared.storage is not np.float64:
            if len({*stored}) > 1 or len({own.dtype for own in values}) > 1:
                bits = f"{8 * shared.storage().itemsize}-bit precision"
                first.note("precision", f"the samples are compared in {bits}, as one was stored")
        elif len(rewritten := precision.rewritten_values(values)):
            first.note("precision", "numbers that differ from the 15th digit on count as equal")
            shared = replace(shared, rewritten=rewritten)
        values = list(map(shared.apply, values))
        if kind == NUMBERS:
            grids = precision.decimal_grids(values, shared.storage)
        else:
            grids = precision.time_grids(values)
        for side, grid in grids.items():
            if first.name in first.hints.round:
                return replace(shared, snap=grid.snap)
            doubts.check_rounding(tables[side], grid, values, side)
        return shared

    def apply(self, values: Floats) -> Floats:
        """As float64."""
        values = precision.unified(precision.narrowed(values, self.storage), self.rewritten)
        return self.snap(values) if self.snap else values


@dataclass(frozen=True)
class Quantities:
    """Numbers, dates or times."""

    notation: Notation
    precision: Precision

    def read(self, cells: Cells) -> Iterator[tuple[Column, Floats]]:
        """A stray cell counts as empty."""
        kind = self.notation.kind
        for k in self.notation.strays(cells)[:1]:
            cells.warn(
                "stray-cells",
                f"{cells.quote(k)} is not a {kind[:-1]}, unlike the rest, and counts as empty",
                "Say so with missing=[TEXT], read the column as categories with text=[COLUMN], or, "
                "if the column names are in that row, use header_row=ROW.",
            )
        column = Column(cells.name, kind, is_place=cells.table.pictures)
        yield column, self.precision.apply(self.notation.values(cells))


@dataclass(frozen=True)
class Vectors:
    """Lists of numbers, with a precision for each place."""

    places: list[Precision]

    def read(self, cells: Cells) -> Iterator[tuple[Column, Floats]]:
        """A column for each place."""
        if cells.vectors is None or cells.vectors.shape[1] > len(self.places):
            wanted = f"lists of up to {len(self.places)} numbers"
            raise InputError(f'Column "{cells.name}" of {cells.table.title} must hold {wanted}.')
        for k, place in enumerate(self.places):
            yield Column(f"{cells.name}[{k}]", is_place=True), place.apply(_place(cells.vectors, k))


ColumnType: TypeAlias = Categories | Quantities | Vectors


def infer_type(tables: Sequence[Cells]) -> ColumnType:
    """From each table's cells of the column. A doubt stops a file, and is a warning for a frame."""
    first = tables[0]
    if any(cells.series.dtype.kind == "c" for cells in tables):
        raise InputError(f"Column {first.name!r} is complex. Split it into two real columns.")
    if first.name in first.hints.text:
        return Categories.infer(tables)
    matrices: list[Any] = [cells.vectors for cells in tables]
    if all(own is not None for own in matrices) and (width := max(m.shape[1] for m in matrices)):
        places = ([_place(matrix, k) for matrix in matrices] for k in range(width))
        return Vectors([Precision.shared(tables, NUMBERS, place) for place in places])
    try:
        kind = _kind(tables)
        if kind and _few_strays(tables, notation := Notation.shown_by(tables, kind)):
            values = [notation.values(cells) for cells in tables]
            if kind == NUMBERS:
                doubts.check_numerals(tables, values)
            return Quantities(notation, Precision.shared(tables, kind, values))
    except AmbiguousError as error:
        if not all(cells.table.in_memory for cells in tables):
            raise InputError(*error.args) from None
        first.remarks.warnings.append(error.args[0])
        first.note("read-as-text", "it is read as text until that is settled")
    return Categories.infer(tables)


def _kind(tables: Sequence[Cells]) -> str | None:
    """The commonest kind other than words, unless the tables hold plainly different ones."""
    filled = [cells for cells in tables if cells.kinds]
    pooled = {k: sum(own.kinds.get(k, 0) for own in filled) for k in (NUMBERS, DATES, TIMES)}
    kind = max(pooled, key=pooled.__getitem__)
    if kind == NUMBERS and all(cells.series.dtype == "category" for cells in tables):
        return None
    is_split = {cells.kinds.get(kind, 0) for cells in filled} == {0, 1}
    if is_split and not all(cells.table.in_memory and cells.texts[:-1] for cells in tables):
        held = (f"{max(c.kinds, key=c.kinds.__getitem__)} in {c.table.title}" for c in filled)
        raise refusal(
            f"Column {tables[0].name!r} holds {' and '.join(held)}.",
            "Read it as categories with text=[COLUMN], or leave it out with ignore=[COLUMN].",
        )
    if pooled[kind] >= _MANY * len(filled):
        return kind
    glance = [written(cell) for cells in tables for cell, _ in cells.glance]
    with_units = list(filter(_WITH_UNIT.fullmatch, glance))
    if 2 * len(with_units) > len(glance) > _FEW_VALUES:
        cause = f'it is read as text, because "{with_units[0]}" is not a number'
        tables[0].warn("read-as-text", cause, _AS_TEXT)
    return None


def _few_strays(tables: Sequence[Cells], notation: Notation) -> bool:
    """Whether the cells of other kinds are mistakes, and not codes or a large part."""
    strays = [(cells, k) for cells in tables for k in notation.strays(cells)]
    if not strays:
        return True
    read = np.concatenate([notation.values(cells) for cells in tables])
    read = read[~np.isnan(read)]
    n_values, n_strays = len(np.unique(read)), sum(cells.counts[k] for cells, k in strays)
    # Such as 3+ or 136A, among numbers that name more than they measure.
    is_coded = all(re.fullmatch(r"\S*\d\S*", written(cells.distinct[k])) for cells, k in strays)
    is_coded &= np.array_equal(read, np.rint(read)) or 4 * n_values < len(read)
    is_scale = n_values <= _FEW_VALUES and all(map(notation.strays, tables))
    cells, k = strays[0]
    cause = f"it is read as text, because {cells.quote(k)} is not a {notation.kind[:-1]}"
    if notation.kind == NUMBERS and (is_coded or is_scale):
        cells.note("read-as-text", cause, "If that means a gap, use missing=[TEXT].")
    elif len(read) < _NEARLY_ALL * (len(read) + n_strays):
        cells.warn("read-as-text", cause, f"If that means a gap, use missing=[TEXT]. {_AS_TEXT}")
    else:
        return True
    return False


def _place(matrix: Floats, k: int) -> Floats:
    return matrix[:, k] if k < matrix.shape[1] else np.full(len(matrix), np.nan)
