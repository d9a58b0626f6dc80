"""Whether a column holds numbers, dates, times, vectors or words, and in what precision.

No rule looks at how close it brings the tables. The periods of a history are typed by the same
rules. They are only not refused or doubted for differing, since that is what ``monitor`` reports.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from rocarc.compatibility import Renamed
from rocarc.core.arrays import Floats
from rocarc.diagnostics import refusal
from rocarc.errors import InputError
from rocarc.phrases import shortened
from rocarc.reading.columns import doubts
from rocarc.reading.columns.booleans import Booleans
from rocarc.reading.columns.categories import Categories
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import AmbiguousError, Notation
from rocarc.reading.options import IMAGES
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
_CODE = re.compile(r"\S*\d\S*")
_AS_TEXT = "text=[COLUMN] says that this is meant."
_AS_MISSING = "If that means a missing value, use missing=[TEXT]."


@dataclass(frozen=True)
class Precision:
    """What all the tables' values are brought to, so that storage makes no difference."""

    storage: Any
    # The least spelling of each value that is written in several ways.
    rewritten: Floats
    # Rounds values as the coarsest sample is rounded, if the user asked for that.
    snap: Callable[[Floats], Floats] | None = None

    @classmethod
    def shared(cls, tables: Sequence[Cells], kind: str, values: Sequence[Floats]) -> Self:
        """Find the precision that all tables have, and warn if one of them looks rounded."""
        first = tables[0]
        owners, samples = [], []
        for cells, column in zip(tables, values, strict=True):
            for sample in cells.table.by_period(column):
                owners.append(cells)
                samples.append(sample)

        shared = cls(
            _shared_storage(owners, samples) if kind == NUMBERS else np.float64, np.empty(0)
        )
        if shared.storage is np.float64 and len(rewritten := precision.rewritten_values(samples)):
            first.remark("precision", "numbers that differ from the 15th digit on count as equal")
            shared = replace(shared, rewritten=rewritten)

        is_to_be_rounded = first.name in first.options.round
        if first.table.is_history and not is_to_be_rounded:
            return shared
        samples = list(map(shared.apply, samples))
        if kind == NUMBERS:
            grids = precision.decimal_grids(samples, shared.storage)
        else:
            grids = precision.time_grids(samples)
        if grids and is_to_be_rounded:
            some = np.concatenate(list(map(precision.examined, samples)))
            coarsest = min(grids.values(), key=lambda grid: len(np.unique(grid.snap(some))))
            return replace(shared, snap=coarsest.snap)
        for side, grid in grids.items():
            doubts.check_rounding(owners[side], grid, samples, side)
        return shared

    def apply(self, values: Floats) -> Floats:
        """Return the values in this precision, as float64."""
        values = precision.unified(precision.narrowed(values, self.storage), self.rewritten)
        return self.snap(values) if self.snap else values


@dataclass(frozen=True)
class Quantities:
    """A column of numbers, dates or times."""

    notation: Notation
    precision: Precision

    def read(self, cells: Cells) -> Iterator[tuple[Column, Floats]]:
        """Yield each row's value, which is NaN for a cell of another kind."""
        kind = self.notation.kind
        unparsed = self.notation.unparsed(cells)
        if unparsed and not cells.table.is_history:
            cells.remark(
                "stray-cells",
                f"{cells.quote(unparsed[0])} is not a {kind[:-1]}, unlike the rest, and counts as "
                "empty",
                "Say so with missing=[TEXT], read the column as categories with text=[COLUMN], or, "
                "if the column names are in that row, use header_row=ROW.",
            )
        column = Column(cells.name, kind, is_dimension=cells.table.format == IMAGES)
        yield column, self.precision.apply(self.notation.values(cells))


@dataclass(frozen=True)
class Vectors(Renamed):
    """A column of lists of numbers, with a precision for each dimension."""

    dimensions: list[Precision]
    notation: ClassVar[None] = None

    def read(self, cells: Cells) -> Iterator[tuple[Column, Floats]]:
        """Yield a column for each dimension."""
        if cells.vectors is None or cells.vectors.shape[1] > len(self.dimensions):
            wanted = f"lists of up to {len(self.dimensions)} numbers"
            raise InputError(f'Column "{cells.name}" of {cells.table.title} must hold {wanted}.')
        for k, shared in enumerate(self.dimensions):
            column = Column(f"{cells.name}[{k}]", is_dimension=True)
            yield column, shared.apply(_dimension(cells.vectors, k))


ColumnType: TypeAlias = Booleans | Categories | Quantities | Vectors


def infer_type(tables: Sequence[Cells]) -> ColumnType:
    """Decide a column's type from each table's cells of it.

    Text that can be read in two ways stops a file. Reading a frame's as text is a guess.
    """
    first = tables[0]
    if any(cells.series.dtype.kind == "c" for cells in tables):
        raise InputError(f"Column {first.name!r} is complex. Split it into two real columns.")
    if first.name in first.options.text:
        return Categories.infer(tables)
    try:
        return _vectors(tables) or Booleans.infer(tables) or _quantities_or_categories(tables)
    except AmbiguousError as error:
        if not all(cells.table.in_memory for cells in tables):
            raise InputError(*error.args) from None
        first.remarks.add(error.args[0])
        return Categories.infer(tables)


def _vectors(tables: Sequence[Cells]) -> Vectors | None:
    matrices = [cells.vectors for cells in tables if cells.vectors is not None]
    width = max((matrix.shape[1] for matrix in matrices), default=0)
    if len(matrices) < len(tables) or not width:
        return None
    dimensions = ([_dimension(matrix, k) for matrix in matrices] for k in range(width))
    return Vectors([Precision.shared(tables, NUMBERS, values) for values in dimensions])


def _quantities_or_categories(tables: Sequence[Cells]) -> Quantities | Categories:
    kind = _commonest_kind(tables)
    if not kind:
        return Categories.infer(tables)
    notation = Notation.shown_by(tables, kind)
    values = [notation.values(cells) for cells in tables]
    if not _are_others_mistakes(tables, notation, values):
        return replace(Categories.infer(tables), notation=notation)
    if kind == NUMBERS:
        doubts.check_numerals(tables, values)
    return Quantities(notation, Precision.shared(tables, kind, values))


def _commonest_kind(tables: Sequence[Cells]) -> str | None:
    """Return the commonest kind other than words, or None if too few cells have it."""
    filled = [cells for cells in tables if cells.kinds]
    shares = {
        kind: sum(cells.kinds.get(kind, 0) for cells in filled) for kind in (NUMBERS, DATES, TIMES)
    }
    kind = max(shares, key=shares.__getitem__)
    if kind == NUMBERS and all(cells.series.dtype == "category" for cells in tables):
        return None
    is_split = {cells.kinds.get(kind, 0) for cells in filled} == {0, 1}
    are_all_text = all(cells.table.in_memory and cells.texts[:-1] for cells in tables)
    if is_split and not (are_all_text or tables[0].table.is_history):
        raise _types_differ(filled)
    if shares[kind] >= _MANY * len(filled):
        return kind
    glance = [written(cell) for cells in tables for cell, _ in cells.glance]
    with_units = list(filter(_WITH_UNIT.fullmatch, glance))
    if 2 * len(with_units) > len(glance) > _FEW_VALUES:
        cause = f'it is read as text, because "{with_units[0]}" is not a number'
        tables[0].remark("read-as-text", cause, _AS_TEXT)
    return None


def _types_differ(tables: list[Cells]) -> InputError:
    """Return the refusal of a column that tables hold as different kinds, with a value of each."""
    kinds, examples = [], []
    for cells in tables:
        kinds.append(f"{max(cells.kinds, key=cells.kinds.__getitem__)} in {cells.table.title}")
        example = next(cell for cell in cells.distinct if not cells.is_blank(cell))
        examples.append(f'"{shortened(written(example))}"')
    held = f"{' and '.join(kinds)}, such as {' and '.join(examples)}"
    return refusal(
        f"Column {tables[0].name!r} holds {held}.",
        "Read it as categories with text=[COLUMN], or leave it out with ignore=[COLUMN].",
    )


def _are_others_mistakes(tables: Sequence[Cells], notation: Notation, values: list[Floats]) -> bool:
    """Say whether the cells of other kinds are mistakes, and not codes or a large part."""
    unparsed = [(cells, k) for cells in tables for k in notation.unparsed(cells)]
    if not unparsed:
        return True
    pooled = np.concatenate(values)
    is_parsed = ~np.isnan(pooled)
    distinct = np.unique(pooled[is_parsed])
    n_parsed = np.concatenate([cells.multiplicity for cells in tables])[is_parsed].sum()
    n_unparsed = sum(cells.counts[k] for cells, k in unparsed)

    # Codes such as 3+ or 136A stand among numbers that name more than they measure.
    are_codes = all(_CODE.fullmatch(written(cells.distinct[k])) for cells, k in unparsed)
    are_names = np.array_equal(distinct, np.rint(distinct)) or 4 * len(distinct) < n_parsed
    is_scale = len(distinct) <= _FEW_VALUES and all(map(notation.unparsed, tables))
    cells, k = unparsed[0]
    cause = f"it is read as text, because {cells.quote(k)} is not a {notation.kind[:-1]}"
    if notation.kind == NUMBERS and ((are_codes and are_names) or is_scale):
        cells.remark("read-as-codes", cause, _AS_MISSING)
        return False
    if n_parsed < _NEARLY_ALL * (n_parsed + n_unparsed):
        cells.remark("read-as-text", cause, f"{_AS_MISSING} {_AS_TEXT}")
        return False
    return True


def _shared_storage(owners: list[Cells], samples: list[Floats]) -> Any:
    """Return the narrowest type of float that any sample was stored in, or looks as if it was."""
    stored = list(map(precision.storage_type, samples))
    narrowest = min(stored, key=lambda kind: kind().itemsize)
    are_alike = len({*stored}) == 1 and len({sample.dtype for sample in samples}) == 1
    if narrowest is not np.float64 and not are_alike:
        bits, table = 8 * narrowest().itemsize, owners[stored.index(narrowest)].table
        where = f"a period of {table.title}" if table.is_history else table.title
        cause = f"it is read in {bits}-bit precision, since its numbers look no finer in {where}"
        owners[0].remark("precision", cause)
    return narrowest


def _dimension(matrix: Floats, k: int) -> Floats:
    return matrix[:, k] if k < matrix.shape[1] else np.full(len(matrix), np.nan)
