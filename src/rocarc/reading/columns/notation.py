"""How a column writes its numbers, dates or times: decimal mark, order, century and zone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats
from rocarc.errors import InputError
from rocarc.reading.columns.cells import Cells
from rocarc.reading.parsing.datetimes import FIRST_YEAR, parse_time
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
        """Learn the notation from each table's cells."""
        if kind != DATES:
            marks = {cells.mark[0] for cells in tables} - {None, AMBIGUOUS}
            return cls(kind, marks.pop() if len(marks) == 1 else None)
        dates = [date for cells in tables for date in cells.timestamps if date]
        orders = {date.order for date in dates} - {"", "either"}
        years = {date.year for date in dates if date.year > 99}
        for cells in tables:
            if cells.stored_kind == DATES:
                years.update(cells.series.dropna().dt.year.unique().tolist())
        usual = orders.pop() if len(orders) == 1 else None
        return cls(kind, usual, frozenset(years), any(_zoned(cells).any() for cells in tables))

    def parse(self, cells: Cells) -> Floats:
        """Return a number or microseconds for each distinct cell, and NaN for another kind."""
        if self not in cells.parsed:
            if self.kind == NUMBERS:
                values = cells.numbers(self._decimal_mark(cells))
            elif self.kind == DATES:
                values = self._dates(cells)
            else:
                values = np.array(list(map(parse_time, cells.distinct)), float)
            cells.parsed[self] = values
        return cells.parsed[self]

    def unparsed(self, cells: Cells) -> list[int]:
        """Return the distinct cells that are of another kind."""
        if cells.stored_kind == self.kind or self._plain_numbers(cells) is not None:
            return []
        return cells.unparsed(self.parse(cells))

    def is_unparsed(self, cells: Cells) -> Bools:
        """Say for each row whether its cell is of another kind."""
        if not (unparsed := self.unparsed(cells)):
            return np.zeros(len(cells.series), bool)
        return cells.spread(np.isin(np.arange(len(cells.distinct)), unparsed))

    def values(self, cells: Cells) -> Floats:
        """Return each row's value, or NaN."""
        plain_numbers = self._plain_numbers(cells)
        if plain_numbers is not None:
            values = plain_numbers
        elif cells.stored_kind == self.kind:
            values = cells.stored_values()
        else:
            values = cells.spread(self.parse(cells))

        missing = cells.options.missing
        if missing and cells.stored_kind != NUMBERS and plain_numbers is None:
            keys = set(map(category_key, missing))
            values = np.where(cells.spread([key in keys for key, _ in cells.words]), np.nan, values)
        if missing and self.kind == NUMBERS:
            # A code such as -999 is missing however it is written.
            codes = [parse_number(text, cells.options.decimal or ".") for text in missing]
            with np.errstate(over="ignore"):
                values = np.where(np.isin(values, np.array(codes, values.dtype)), np.nan, values)
        return _in_utc(cells, values) if self.has_zones else values

    def _plain_numbers(self, cells: Cells) -> Floats | None:
        """Return the cells' plain numbers, unless a point in them may not be the decimal mark."""
        if self.kind != NUMBERS or cells.plain_numbers is None:
            return None
        has_no_point = cells.mark[0] is None
        return cells.plain_numbers if has_no_point or self._decimal_mark(cells) == "." else None

    def _decimal_mark(self, cells: Cells) -> str:
        """Take the cells' own mark; else the column's elsewhere; else, with a word, the table's."""
        if cells.options.decimal:
            return cells.options.decimal
        mark, example = cells.mark
        if mark != AMBIGUOUS or cells.kinds.get(NUMBERS, 0) < 0.5:
            return "," if mark == "," else "."

        table = cells.table
        doubt = f'"{example}" in {table.title} could have decimals or thousands'
        habit = "," if table.delimiter == ";" else "."
        is_plain = "." in example and habit == "." and self.usual != ","
        if is_plain and "," not in table.decimal_marks:
            return "."
        if self.usual and (table.is_part or self.usual in example):
            if not table.is_part and table.decimal_marks != {self.usual}:
                cells.remark("decimal-mark", f"{doubt}, and is read as elsewhere", NAME_THE_MARK)
            return self.usual
        if not is_plain and len(table.decimal_marks) != 1:
            raise AmbiguousError(cells.diagnostic("decimal-mark", doubt, NAME_THE_MARK))
        # Beside answers such as 1,2 a point is still a point, where commas part the fields.
        mark = "." if is_plain and table.delimiter == "," else min(table.decimal_marks)
        if mark not in example or mark == "," or is_plain:
            code = "decimal-comma" if mark == habit and "," in example else "decimal-mark"
            read = f"{doubt}, and is read as {parse_number(example, mark):.15g}"
            cells.remark(code, read, NAME_THE_MARK)
        return mark

    def _dates(self, cells: Cells) -> Floats:
        order = cells.options.date_order or self._date_order(cells)
        first_year = cells.options.first_year or self._first_year(cells)
        dates = cells.timestamps
        values = np.array([date.value(order, first_year) if date else np.nan for date in dates])
        for k in cells.unparsed(values) if cells.options.date_order else ():
            if (date := dates[k]) and date.order:
                cause = f"{cells.quote(k)} is no date in the order {order}"
                raise InputError(cells.diagnostic("date-order", cause, _NAME_THE_ORDER))
        return values

    def _date_order(self, cells: Cells) -> str | None:
        """Take the order that the cells show, or else the one that the column shows elsewhere."""
        examples = {date.order: k for k, date in enumerate(cells.timestamps) if date and date.order}
        shown = examples.keys() - {"either"}
        if len(shown) == 1 or not examples:
            return min(shown, default=None)
        doubt = f"in {cells.quote(min(examples.values()))}, the day or the month could come first"
        if shown or not self.usual:
            raise AmbiguousError(cells.diagnostic("date-order", doubt, _NAME_THE_ORDER))
        if not cells.table.is_part:
            cells.remark("date-order", f"{doubt}, and is read as elsewhere", _NAME_THE_ORDER)
        return self.usual

    def _first_year(self, cells: Cells) -> int:
        """Take the usual century, with a word if other years are written in full."""
        dates = enumerate(cells.timestamps)
        short = next((k for k, date in dates if date and date.year < 100), None)
        if short is not None and self.full_years:
            doubt = f"{cells.quote(short)} has a two-digit year, and other dates have four"
            if any(not 0 <= year - FIRST_YEAR < 100 for year in self.full_years):
                raise AmbiguousError(cells.diagnostic("century", doubt, _NAME_THE_YEAR))
            read = f"{doubt}. It is taken from {FIRST_YEAR} on"
            cells.remark("two-digit-year", read, _NAME_THE_YEAR)
        return FIRST_YEAR


def _zoned(cells: Cells) -> Bools:
    """Say for each row whether its timestamp has a zone."""
    if cells.stored_kind == DATES:
        return np.full(len(cells.series), cells.series.dt.tz is not None)
    return cells.spread([bool(date and date.zoned) for date in cells.timestamps])


def _in_utc(cells: Cells, values: Floats) -> Floats:
    """Bring timestamps without a zone to UTC too. An hour that occurs twice is the first."""
    lacks_zone = ~_zoned(cells) & ~np.isnan(values)
    if lacks_zone.any() and not cells.options.zone:
        remedy = 'Name theirs with zone="Europe/Paris", zone="UTC" or the like.'
        cells.remark("zone", "only some times have a zone, and the others are taken as UTC", remedy)
    local = pd.DatetimeIndex(Column("", DATES).restored(values))
    zoned = local.tz_localize(
        cells.options.zone or "UTC", np.ones_like(lacks_zone), "shift_forward"
    )
    return np.where(lacks_zone, zoned.tz_convert(None).to_numpy("M8[us]").astype(np.int64), values)
