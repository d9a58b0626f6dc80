"""One table's cells of one column, seen as numbers, dates, vectors or words."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.reading.options import DELIMITED, ReadOptions
from rocarc.reading.parsing.datetimes import WrittenDate, parse_date, parse_time
from rocarc.reading.parsing.numerals import decimal_mark, is_number, parse_number
from rocarc.reading.parsing.spelling import MISSING, PLACEHOLDERS, category_key, fold, written
from rocarc.reading.sample import CATEGORIES, DATES, NUMBERS, TIMES
from rocarc.reading.sources.table import RawTable

_STORED_KINDS = dict.fromkeys("biuf", NUMBERS) | {"M": DATES, "m": TIMES}
# So many distinct cells show a column's kind. Each is tried as every kind, which is slow.
_GLANCE = 200
_BLANKS = MISSING | PLACEHOLDERS
_BRACKETED = re.compile(r"\s*[\[{(](.*)[\]})]\s*", re.DOTALL)


@dataclass(frozen=True)
class Cells:
    """A column of a table. Text is seen through its distinct cells, so each is parsed once."""

    table: RawTable
    name: str
    series: pd.Series
    options: ReadOptions
    remarks: Remarks
    # The distinct cells' values under each notation that has been tried.
    parsed: dict[Any, Floats] = field(default_factory=dict)

    @classmethod
    def of_texts(
        cls, title: str, name: str, texts: list[str], options: ReadOptions, remarks: Remarks
    ) -> "Cells":
        """Return these texts as the one column of a table with this title."""
        series = pd.Series(texts)
        return cls(RawTable.of_frame(title, series.to_frame()), name, series, options, remarks)

    def diagnostic(self, code: str, cause: str, remedy: str = "") -> Diagnostic:
        """Return a message about this column."""
        return Diagnostic(code, f'Column "{self.name}": {cause}.', remedy, self.name)

    def remark(self, code: str, cause: str, remedy: str = "") -> None:
        """Tell the user of a repair, a doubt or a guess. The code says which it is."""
        self.remarks.add(self.diagnostic(code, cause, remedy))

    @cached_property
    def stored_kind(self) -> str | None:
        """The kind that the storage itself declares."""
        return _STORED_KINDS.get(self.series.dtype.kind)

    @cached_property
    def plain_numbers(self) -> Floats | None:
        """Each row's number, if a text file writes them all plainly, as in -12.5.

        This is a short cut. It gives what the distinct cells would, without finding them.
        """
        if self.table.format != DELIMITED:
            return None
        # Arrays and frames need no Arrow, and the workflow's simulations have none.
        from rocarc.reading.parsing.plain import plain_numbers

        return plain_numbers(self.series.array)

    @cached_property
    def _factorised(self) -> tuple[Any, Any]:
        try:
            codes, distinct = pd.factorize(self.series)
        except (TypeError, NotImplementedError):
            codes, distinct = pd.factorize(self.series.map(written, na_action="ignore"))
        # Taken one by one, a float32 keeps its own shortest spelling.
        cells = list(distinct.to_numpy()) if distinct.dtype.kind == "f" else _listed(distinct)
        cells = [written(cell) if isinstance(cell, bytes) else cell for cell in cells]
        return np.where(codes < 0, len(cells), codes), [*cells, ""]

    @property
    def distinct(self) -> list[Any]:
        """The distinct cells in order of appearance, and then the empty cell."""
        return self._factorised[1]

    @property
    def multiplicity(self) -> Integers:
        """How many rows of the source each row stands for."""
        if self.table.multiplicity is None:
            return np.ones(len(self.series), int)
        return self.table.multiplicity

    @cached_property
    def counts(self) -> Integers:
        """How many rows of the source hold each distinct cell."""
        codes = self._factorised[0]
        return np.bincount(codes, self.table.multiplicity, len(self.distinct)).astype(int)

    def spread(self, values: Any) -> Any:
        """Turn one value for each distinct cell into one for each row."""
        return np.asarray(values)[self._factorised[0]]

    def quote(self, index: int) -> str:
        """Show a distinct cell, and name the first row that has it."""
        row = self.series.index[(self._factorised[0] == index).argmax()]
        return f'"{written(self.distinct[index])[:60]}" in row {row} of {self.table.title}'

    def is_blank(self, cell: Any) -> bool:
        """Say whether this cell would mean "missing" among numbers or dates."""
        if not isinstance(cell, str):
            return False
        folded = fold(cell)
        return folded in _BLANKS or folded in map(fold, self.options.missing)

    @cached_property
    def glance(self) -> list[tuple[Any, int]]:
        """The first few distinct cells that hold something, each with its count of rows."""
        cells = zip(self.distinct[:_GLANCE], self.counts[:_GLANCE].tolist(), strict=True)
        return [(cell, count) for cell, count in cells if count and not self.is_blank(cell)]

    @cached_property
    def kinds(self) -> dict[str, float]:
        """The share of the rows that each kind has, at a glance."""
        if self.stored_kind:
            return {} if self.series.array.isna().all() else {self.stored_kind: 1.0}
        if self.plain_numbers is not None:
            return {} if np.isnan(self.plain_numbers).all() else {NUMBERS: 1.0}
        if self._floats is not None:
            return {} if all(map(self.is_blank, self.distinct)) else {NUMBERS: 1.0}
        rows: Counter[str] = Counter()
        for cell, count in self.glance:
            rows[_kind_of(cell)] += count
        return {kind: count / rows.total() for kind, count in rows.items()}

    @cached_property
    def texts(self) -> list[str]:
        """The distinct cells that are text, unless all are plain numbers."""
        if self.stored_kind or self.plain_numbers is not None:
            return []
        return [cell for cell in self.distinct if isinstance(cell, str)]

    @cached_property
    def mark(self) -> tuple[str | None, str]:
        """The decimal mark that the text shows, and an example: see ``decimal_mark``."""
        if self.plain_numbers is None:
            return decimal_mark(self.texts)
        from rocarc.reading.parsing.plain import telling_numerals

        return decimal_mark(telling_numerals(self.series.array))

    @cached_property
    def _floats(self) -> Floats | None:
        """Each distinct cell's number, if all are text that Python itself reads as numbers."""
        with suppress(TypeError, ValueError):
            if "_" not in "".join(self.distinct):
                return np.array([cell or "nan" for cell in self.distinct], object).astype(float)
        return None

    def numbers(self, mark: str) -> Floats:
        """Return each distinct cell's number under this decimal mark, or NaN."""
        if mark == "." and self._floats is not None:
            return self._floats
        per_cent = 0.01 if self.options.percent == "fraction" else 1.0
        return np.array([_number(cell, mark, per_cent) for cell in self.distinct], float)

    @cached_property
    def timestamps(self) -> list[WrittenDate | None]:
        """Each distinct cell as a date, unless the column is stored as dates."""
        return [] if self.stored_kind == DATES else list(map(parse_date, self.distinct))

    def unparsed(self, values: Floats) -> list[int]:
        """Return the distinct cells that hold something, and whose value among these is NaN."""
        without_value = np.flatnonzero(np.isnan(values) & (self.counts > 0)).tolist()
        return [k for k in without_value if not self.is_blank(self.distinct[k])]

    def stored_values(self) -> Floats:
        """Return each row's number in its stored precision, or its time in microseconds."""
        series = self.series
        if self.stored_kind == NUMBERS:
            stored = getattr(series.dtype, "numpy_dtype", series.dtype)
            kind = stored if stored in (np.float16, np.float32) else np.float64
            if series.dtype == kind:
                return series.to_numpy(kind)
            return series.to_numpy(kind, na_value=np.nan)
        if self.stored_kind == DATES:
            stamps = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("M8[us]")
        else:
            stamps = pd.to_timedelta(series).to_numpy("m8[us]")
        return np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64))

    @cached_property
    def words(self) -> list[tuple[str, str]]:
        """Each distinct cell's key, and the cell as it would be typed."""
        return [(category_key(text), text) for text in map(written, self.distinct)]

    @cached_property
    def vectors(self) -> Floats | None:
        """A row of numbers for each row, if every cell holds some. Short ones end in NaN."""
        if self.stored_kind:
            return None if self.kinds else np.empty((len(self.series), 0), np.float16)
        rows = []
        for cell in self.series.array:
            is_missing = pd.isna(cell) is True or self.is_blank(cell)
            row = np.empty(0, np.float16) if is_missing else _vector(cell)
            if row is None:
                return None
            rows.append(row)
        shape = (len(rows), max(map(len, rows), default=0))
        matrix = np.full(shape, np.nan, np.result_type(np.float16, *{row.dtype for row in rows}))
        for target, row in zip(matrix, rows, strict=True):
            target[: len(row)] = row
        return matrix


def _listed(distinct: pd.Index) -> list[Any]:
    # pandas would take Arrow's strings one by one, which is ten times as slow.
    is_arrow_text = isinstance(distinct.dtype, pd.ArrowDtype) and distinct.dtype.kind == "U"
    return (distinct.to_numpy(object) if is_arrow_text else distinct).tolist()


def _kind_of(cell: Any) -> str:
    if parse_date(cell):
        return DATES
    if not math.isnan(parse_time(cell)):
        return TIMES
    is_numeral = is_number(cell) if isinstance(cell, str) else not math.isnan(_number(cell, ".", 1))
    return NUMBERS if is_numeral else CATEGORIES


def _number(cell: Any, mark: str, per_cent: float) -> float:
    if isinstance(cell, str):
        return parse_number(cell, mark) * (per_cent if "%" in cell else 1)
    return float(cell) if isinstance(cell, Real | Decimal | np.bool_) else math.nan


def _vector(cell: Any) -> Any:
    # An accountant's (12) is a negative number.
    if isinstance(cell, str) and (inside := _BRACKETED.fullmatch(cell)) and not is_number(cell):
        cell = re.findall(r"[^\s,;\[\]]+", inside[1])
    elif not isinstance(cell, list | tuple | np.ndarray) or str in map(type, cell[:1]):
        return None
    with suppress(TypeError, ValueError):
        stored = getattr(cell, "dtype", None)
        return np.asarray(cell, stored if stored in (np.float16, np.float32) else float).ravel()
    return None
