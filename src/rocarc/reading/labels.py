"""One table cut up by a column: in two by a label, or into parts in their natural order."""

import calendar
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Integers
from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.phrases import listed
from rocarc.reading.catalogue import Catalogue
from rocarc.reading.columns.categories import Categories
from rocarc.reading.hints import Hints
from rocarc.reading.parsing.spelling import MISSING, category_key, fold
from rocarc.reading.sources.table import RawTable, Strata, skipped

# Each takes a share of the risk, and more would leave the permutation test too few draws.
MOST_PARTS = 500
_YEAR_FIRST = re.compile(r"\d{4}\D.*")
_MONTHS = {
    fold(name): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
}


def split_in_two(table: RawTable, hints: Hints, remarks: Remarks) -> list[RawTable]:
    """The positive class and the rest. By default the last label in the alphabet comes first."""
    table, column, labels = _labelled(table, hints.label, "label", hints)
    classes = sorted(labels.categories, key=fold)
    found = f'Column "{column}" has {len(classes)} class{"es" if len(classes) != 1 else " only"}'
    if len(classes) < 2 or (classes[2:] and hints.positive is None):
        remedy = "positive=VALUE sets one against the rest." if classes[2:] else ""
        raise refusal(f"{found} ({listed(classes)}), and two are needed.", remedy)
    chosen = classes[-1] if hints.positive is None else named(hints.positive, classes, "positive")
    rest = [name for name in classes if name != chosen]
    if len(rest) > 1 and (doubtful := [name for name in rest if fold(name) in MISSING]):
        cause = f'Rows whose "{column}" is "{doubtful[0]}" count in the second sample.'
        remedy = "If it means a missing label, leave them out with missing=[TEXT]."
        remarks.warnings.append(Diagnostic("missing-label", cause, remedy, column))
    second = f"{column} = {rest[0]}" if len(rest) == 1 else f"{column} ≠ {chosen}"
    first = table.part(f"{column} = {chosen}", labels == chosen)
    return [first, table.part(second, labels.isin(rest))]


def split_in_parts(table: RawTable, by: str, hints: Hints) -> dict[str, RawTable]:
    """Each value's rows."""
    table, column, labels = _labelled(table, by, "by", hints)
    values = list(pd.unique(labels.dropna()))
    if (count := len(values)) > MOST_PARTS:
        raise InputError(f'Column "{column}" has {count:,} values, over the limit of {MOST_PARTS}.')
    return {one: table.part(f"{column} = {one}", labels == one) for one in in_order(values)}


def strata(column: str, keyword: str, cut: Callable[[RawTable], Iterable[RawTable]]) -> Strata:
    """For a subsample of each part that ``cut`` would make."""

    def assign(keys: RawTable, _: Integers) -> Integers:
        stratum = np.full(len(keys.rows), -1)
        for k, part in enumerate(cut(replace(keys, rows=pd.RangeIndex(len(stratum))))):
            stratum[part.rows] = k
        return stratum

    return Strata(column, keyword, assign)


def named(value: object, labels: list[str], keyword: str) -> str:
    """The label that the user means by this keyword's value."""
    if found := {category_key(label): label for label in labels}.get(category_key(str(value))):
        return found
    kind = "" if keyword == "positive" else "part "
    cause = f'The column has no {kind}"{value}", only {listed(labels)}.'
    raise refusal(cause, f"Check {keyword}=VALUE.")


def _labelled(table: RawTable, name: Any, keyword: str, hints: Hints) -> tuple[RawTable, str, Any]:
    """The table with its notes, the column's name, and each row's label."""
    cells = Catalogue([table], Remarks()).cells_of(name, hints, keyword)
    ((column, codes),) = Categories.of_labels([cells]).read(cells)
    rows = table.rows[pd.isna(codes)]
    what = f'{len(rows):,} rows with no "{column.name}", the first being row'
    notes = [skipped(table.title, f"{what} {row}") for row in rows[:1]]
    return replace(table, notes=(*table.notes, *notes)), column.name, column.restored(codes)


def in_order(values: list[str]) -> list[str]:
    """Numbers, months, and dates with the year first are sorted. Others stay as they appear."""
    if not pd.to_numeric(pd.Series(values), errors="coerce").isna().any():
        return sorted(values, key=float)
    if all(fold(value) in _MONTHS for value in values):
        return sorted(values, key=lambda value: _MONTHS[fold(value)])
    if all(map(_YEAR_FIRST.fullmatch, values)):
        return sorted(values, key=lambda value: list(map(int, re.findall(r"\d+", value))))
    return values
