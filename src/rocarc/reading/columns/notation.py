"""How a column writes its numbers, dates or times: decimal mark, order, century and zone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats
from rocarc.errors import InputError
from rocarc.reading.columns.cells import Cells
from rocarc.reading.parsing.clock import FIRST_YEAR, parse_time
from rocarc.reading.parsing.numerals import AMBIGUOUS, parse_number
from rocarc.reading.parsing.spelling import category_key
from rocarc.reading.sample import DATES, NUMBERS, Column

NAME_THE_MARK = 'Name the decimal mark with decimal="point" or decimal="comma".'
_NAME_THE_ORDER = 'Say which with date_order="dmy" or date_order="mdy".'
_NAME_THE_YEAR = "Name the earliest year that two digits stand for, with first_year=YEAR."


class AmbiguousError(InputError):
    """The text can be read in two ways, and a keyword settles which."""


@dataclass(frozen=True)
class Notation:
    """What the tables show together. It serves a table whose own cells leave something open."""

    kind: str
    # The decimal mark, or the order of day and month, if all that show one agree.
    usual: str | None = None
    full_years: frozenset[int] = frozenset()
    has_zones: bool = False

    @classmethod
    def shown_by(cls, tables: Sequence[Cells], kind: str) -> Self:
        """From each table's cells."""
        if kind != DATES:
            marks = {cells.mark[0] for cells in tables} - {None, AMBIGUOUS}
            return cls(kind, marks.pop() if len(marks) == 1 else None)
        moments = [moment for cells in tables for moment in cells.moments if moment]
        orders = {moment.order for moment in moments} - {"", "either"}
        years = {moment.year for moment in moments if moment.year > 99}
        stored = (cells.series.dropna().dt.year for cells in tables if cells.stored_kind == DATES)
        usual = orders.pop() if len(orders) == 1 else None
        return cls(
            kind, usual, frozenset(years.union(*stored)), any(map(np.any, map(_zoned, tables)))
        )

    def parse(self, cells: Cells) -> Floats:
        """A number or microseconds for each distinct cell, and NaN for one of another kind."""
        if self not in cells.parsed:
            if self.kind == NUMBERS:
                values = cells.numbers(cells.hints.decimal or self._decimal_mark(cells))
            elif self.kind == DATES:
                values = self._dates(cells)
            else:
                values = np.array(list(map(parse_time, cells.distinct)), float)
            cells.parsed[self] = values
        return cells.parsed[self]

    def strays(self, cells: Cells) -> list[int]:
        """The distinct cells that are of another kind."""
        return [] if cells.stored_kind == self.kind else cells.strays(self.parse(cells))

    def values(self, cells: Cells) -> Floats:
        """For each row."""
        is_stored = cells.stored_kind == self.kind
        values = cells.stored_values() if is_stored else cells.spread(self.parse(cells))
        if missing := cells.hints.missing:
            keys = set(map(category_key, missing))
            if cells.stored_kind != NUMBERS:
                values = np.where(cells.spread([k in keys for k, _ in cells.words]), np.nan, values)
            # A code such as -999 is missing however it is written.
            codes = [parse_number(text, cells.hints.decimal or ".") for text in missing]
            with np.errstate(over="ignore"):
                is_code = np.isin(values, np.array(codes, values.dtype)) & (self.kind == NUMBERS)
            values = np.where(is_code, np.nan, values)
        return _in_utc(cells, values) if self.has_zones else values

    def _decimal_mark(self, cells: Cells) -> str:
        """The cells' own; else the column's elsewhere; else, with a word, the table's."""
        (mark, example), table = cells.mark, cells.table
        if mark != AMBIGUOUS or cells.kinds.get(NUMBERS, 0) < 0.5:
            return "," if mark == "," else "."
        doubt = f'"{example}" in {table.title} could have decimals or thousands'
        habit = "," if table.delimiter == ";" else "."
        if self.usual and (table.is_part or self.usual in example):
            if not table.is_part and table.decimal_marks != {self.usual}:
                cells.warn("decimal-mark", f"{doubt}, and is read as elsewhere", NAME_THE_MARK)
            return self.usual
        is_plain = "." in example and habit == "." and self.usual != ","
        if is_plain and "," not in table.decimal_marks:
            return "."
        if not is_plain and len(table.decimal_marks) != 1:
            raise AmbiguousError(cells.diagnostic("decimal-mark", doubt, NAME_THE_MARK))
        # Beside answers such as 1,2 a point is still a point, where commas part the fields.
        mark = "." if is_plain and table.delimiter == "," else min(table.decimal_marks)
        if mark not in example or mark == "," or is_plain:
            say = cells.note if mark == habit and "," in example else cells.warn
            read = f"{doubt}, and is read as {parse_number(example, mark):.15g}"
            say("decimal-mark", read, NAME_THE_MARK)
        return mark

    def _dates(self, cells: Cells) -> Floats:
        order = cells.hints.date_order or self._date_order(cells)
        first_year = cells.hints.first_year or self._first_year(cells)
        values = np.array([m.value(order, first_year) if m else np.nan for m in cells.moments])
        for k in cells.strays(values) if cells.hints.date_order else ():
            if (moment := cells.moments[k]) and moment.order:
                cause = f"{cells.quote(k)} is no date in the order {order}"
                raise InputError(cells.diagnostic("date-order", cause, _NAME_THE_ORDER))
        return values

    def _date_order(self, cells: Cells) -> str | None:
        """The cells' own; else the column's elsewhere."""
        examples = {m.order: k for k, m in enumerate(cells.moments) if m and m.order}
        shown = examples.keys() - {"either"}
        if len(shown) == 1 or not examples:
            return min(shown, default=None)
        doubt = f"in {cells.quote(min(examples.values()))}, the day or the month could come first"
        if shown or not self.usual:
            raise AmbiguousError(cells.diagnostic("date-order", doubt, _NAME_THE_ORDER))
        if not cells.table.is_part:
            cells.warn("date-order", f"{doubt}, and is read as elsewhere", _NAME_THE_ORDER)
        return self.usual

    def _first_year(self, cells: Cells) -> int:
        """The century matters only beside years that are written in full."""
        short = next((k for k, m in enumerate(cells.moments) if m and m.year < 100), None)
        if short is not None and self.full_years:
            doubt = f"{cells.quote(short)} has a two-digit year, and other dates have four"
            if any(not 0 <= year - FIRST_YEAR < 100 for year in self.full_years):
                raise AmbiguousError(cells.diagnostic("century", doubt, _NAME_THE_YEAR))
            cells.warn("century", f"{doubt}. It is taken from {FIRST_YEAR} on", _NAME_THE_YEAR)
        return FIRST_YEAR


def _zoned(cells: Cells) -> Bools:
    if cells.stored_kind == DATES:
        return np.full(len(cells.series), cells.series.dt.tz is not None)
    return cells.spread([bool(moment and moment.zoned) for moment in cells.moments])


def _in_utc(cells: Cells, values: Floats) -> Floats:
    """Times with a zone are in UTC by now. An hour that occurs twice is taken as the first."""
    bare = ~_zoned(cells) & ~np.isnan(values)
    if bare.any() and not cells.hints.zone:
        remedy = 'Name theirs with zone="Europe/Paris", zone="UTC" or the like.'
        cells.warn("zone", "only some times have a zone, and the others are taken as UTC", remedy)
    local = pd.DatetimeIndex(Column("", DATES).restored(values))
    placed = local.tz_localize(cells.hints.zone or "UTC", np.ones_like(bare), "shift_forward")
    return np.where(bare, placed.tz_convert(None).to_numpy("M8[us]").astype(np.int64), values)
