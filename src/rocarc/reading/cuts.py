"""Ways to cut one table by a column: in two by a label, or into a part for each value.

Each is a pure function from that column's cells to parts. The cells may be those of every row, or
only the distinct ones with their multiplicity, and the parts are the same.
"""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.phrases import listed
from rocarc.reading.columns.categories import Categories
from rocarc.reading.columns.cells import Cells
from rocarc.reading.matching import position_of
from rocarc.reading.options import ReadOptions
from rocarc.reading.parsing.spelling import MISSING, category_key, fold
from rocarc.reading.sample import Column
from rocarc.reading.sources.table import RawTable, skipped

# Each takes a share of the significance level, and more would leave the test too few permutations.
MOST_PARTS = 500
_YEAR_FIRST = re.compile(r"\d{4}\D.*")
_MONTHS = {
    fold(name): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
}


@dataclass(frozen=True)
class Parts:
    """What a cut makes of a table."""

    # The column that was cut by, as the table spells it.
    column: str | None
    names: list[Any]
    # Each row's part, or -1 for a row that is in none.
    codes: Integers
    # How many rows of the source each part has.
    sizes: Integers
    # For periods: what one is called, when each starts, and why a last one is left out.
    step: str = "period"
    starts: pd.DatetimeIndex | None = None
    unfinished: dict[Any, Diagnostic] = field(default_factory=dict)
    # For hours: how many each lasted, which is not 1 when clocks change.
    lengths: Floats | None = None
    # Where each period's last row lies, as a share of the period's length; NaN if it has none.
    ends: Floats | None = None
    # When each period starts, by the calendar or by its name, and up to when they should be whole.
    times: pd.DatetimeIndex | None = None
    present: pd.Timestamp | None = None

    @classmethod
    def of(cls, cells: Cells, names: list[Any], codes: Any, **details: Any) -> "Parts":
        """Count each part's rows. A code that is NaN or out of range stands for no part."""
        codes = np.where((codes >= 0) & (codes < len(names)), codes, -1).astype(np.int32)
        sizes = np.bincount(codes + 1, cells.table.multiplicity, len(names) + 1)[1:].astype(int)
        return cls(cells.name, names, codes, sizes, **details)

    @classmethod
    def whole(cls, table: RawTable, n_rows: int) -> "Parts":
        """Make one part of a table that is not cut, and whose source has so many rows."""
        return cls(None, [table.title], np.zeros(len(table.rows), np.int32), np.array([n_rows]))


class Cut(NamedTuple):
    """A column, the keyword that named it, and the function that turns its cells into parts."""

    column: str
    keyword: str
    parts: Callable[[Cells], Parts]
    # Whether the function needs only the first and the last timestamp of every few minutes.
    is_by_calendar: bool = False


def cut_table(table: RawTable, cut: Cut, options: ReadOptions, remarks: Remarks) -> Parts:
    """Find the cut's column in a table, and cut by it."""
    position = position_of(table, cut.column, cut.keyword)
    cells = Cells(table, table.names[position], table.column(position), options, remarks)
    return cut.parts(cells)


def by_label(column: str) -> Cut:
    """Cut a table into its positive class and the rest. Each part's name is its title."""
    return Cut(column, "label", _two_classes)


def by_value(column: str) -> Cut:
    """Cut a table into a part for each value of a column, in their natural order."""
    return Cut(column, "by", _a_part_for_each_value)


def label_meant(value: object, labels: list[str], keyword: str) -> str:
    """Return the label that the user means by this value of this keyword."""
    if found := {category_key(label): label for label in labels}.get(category_key(str(value))):
        return found
    kind = "" if keyword == "positive" else "part "
    cause = f'The column has no {kind}"{value}", only {listed(labels)}.'
    raise refusal(cause, f"Check {keyword}=VALUE.")


def in_order(values: list[str]) -> list[str]:
    """Sort numbers, months, and dates with the year first. Others stay as they appear."""
    if not pd.to_numeric(pd.Series(values), errors="coerce").isna().any():
        return sorted(values, key=float)
    if all(fold(value) in _MONTHS for value in values):
        return sorted(values, key=lambda value: _MONTHS[fold(value)])
    if all(map(_YEAR_FIRST.fullmatch, values)):
        return sorted(values, key=lambda value: list(map(int, re.findall(r"\d+", value))))
    return values


def read_labels(cells: Cells) -> tuple[Column, Floats]:
    """Return a column of labels, and each row's position among them, or NaN."""
    return next(Categories.of_labels([cells]).read(cells))


def labels_in_order(column: Column, codes: Floats) -> list[str]:
    """Return the labels that these rows hold, in their natural order."""
    return in_order([*column.texts(pd.unique(codes[~np.isnan(codes)]))])


def positions_among(labels: list[str], column: Column, codes: Floats) -> Integers:
    """Return each row's position among some of its column's labels, or -1."""
    positions = np.append(pd.Index(labels, object).get_indexer(column.labels), -1)
    return positions[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _two_classes(cells: Cells) -> Parts:
    """Take the class that is named for the positive one, or else the last in the alphabet."""
    column, codes = _labels_with_note(cells)
    classes, positive = sorted(column.labels, key=fold), cells.options.positive
    if len(classes) < 2 or (len(classes) > 2 and positive is None):
        found = "1 class only" if len(classes) == 1 else f"{len(classes)} classes"
        cause = f'Column "{cells.name}" has {found} ({listed(classes)}), and two are needed.'
        raise refusal(cause, "positive=VALUE sets one against the rest." if classes[2:] else "")
    chosen = classes[-1] if positive is None else label_meant(positive, classes, "positive")
    rest = [name for name in classes if name != chosen]
    if len(rest) > 1 and (doubtful := [name for name in rest if fold(name) in MISSING]):
        cause = f'Rows whose "{cells.name}" is "{doubtful[0]}" count in the second sample.'
        remedy = "If it means a missing label, leave them out with missing=[TEXT]."
        cells.remarks.warnings.append(Diagnostic("missing-label", cause, remedy, cells.name))

    second = f"{cells.name} = {rest[0]}" if len(rest) == 1 else f"{cells.name} ≠ {chosen}"
    sides = positions_among([chosen, *rest], column, codes).clip(None, 1)
    return Parts.of(cells, [f"{cells.name} = {chosen}", second], sides)


def _a_part_for_each_value(cells: Cells) -> Parts:
    column, codes = _labels_with_note(cells)
    if (count := len(column.labels)) > MOST_PARTS:
        cause = f'Column "{cells.name}" has {count:,} values, over the limit of {MOST_PARTS}.'
        raise InputError(cause)
    labels = labels_in_order(column, codes)
    return Parts.of(cells, labels, positions_among(labels, column, codes))


def _labels_with_note(cells: Cells) -> tuple[Column, Floats]:
    """Read the labels, and tell of the rows that have none."""
    column, codes = read_labels(cells)
    is_unlabelled = np.isnan(codes)
    if is_unlabelled.any():
        count, first = cells.multiplicity[is_unlabelled].sum(), cells.table.rows[is_unlabelled][0]
        what = f'{count:,} rows with no "{cells.name}", the first being row {first}'
        cells.remarks.notes.append(skipped(cells.table.title, what))
    return column, codes
