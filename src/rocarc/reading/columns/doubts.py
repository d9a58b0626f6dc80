"""Differences that may lie in how a column was written.

One that is true of the files gets a warning. One that our own reading may have made is a guess,
on which no answer may rest.
"""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from rocarc.core.arrays import Floats
from rocarc.diagnostics import Diagnostic
from rocarc.phrases import listed, shortened
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import NAME_THE_MARK
from rocarc.reading.parsing.numerals import AMBIGUOUS, is_number
from rocarc.reading.parsing.precision import Grid, examined
from rocarc.reading.sample import CATEGORIES, NUMBERS, Column

# A value that should have been in so many rows is absent by chance once in 20,000 times.
_EXPECTED_ROWS = 10
# A smaller share of rows moves the AUC by under 0.03.
_MANY_ROWS = 0.05
# A model hardly sees rounding that gives a smaller share of the finer values a tie.
_MANY_TIES = 0.02
# Numbers beyond this are codes for "none", and their squares would overflow.
_LARGEST_MEASUREMENT = 1e150
_IF_REAL = "if the difference is real, as_written=[COLUMN]."


def check_numerals(tables: Sequence[Cells], values: Sequence[Floats]) -> None:
    """Check the signs and marks that the tables do not share, and digits that are not compared."""
    first = tables[0]
    joined = ["".join(cells.texts) for cells in tables if cells.kinds]
    if not first.options.percent and "%" in "".join(joined):
        glance = (str(cell) for cells in tables for cell, _ in cells.glance)
        if any("%" not in cell and is_number(cell) and cell.strip("0.,") for cell in glance):
            remedy = 'percent="fraction" reads 5% as 0.05, and percent="number" as 5, as it is now.'
            first.remark("per-cent", "only some cells have a per-cent sign", remedy)

    signs = {frozenset("$€£¥").intersection(text) for text in joined}
    if all(signs) and len(signs) > 1 and first.name not in first.options.as_written:
        cause = "the currency signs differ, and only the amounts are compared"
        first.remark("currency", cause, "as_written=[COLUMN] says that this is meant.")

    some = list(map(examined, values))
    for cells in tables:
        mark, example = cells.mark
        if mark != AMBIGUOUS or cells.options.decimal or cells.table.decimal_marks == {"."}:
            continue
        if len({bool((numbers % 1).any()) for numbers in some}) > 1:
            cause = f'"{example}" could have decimals or thousands, and the tables differ in that'
            cells.remark("decimal-mark", cause, NAME_THE_MARK)

    pooled = np.concatenate(some, dtype=float)
    are_long = len(pooled) and np.abs(pooled).min() > 2**53 and np.abs(pooled).max() < 1e30
    if are_long and np.ptp(pooled) < 1e-13 * abs(pooled[0]):
        cause = "its numbers differ, if at all, beyond the 16 digits that are compared"
        first.remark("long-numbers", cause, "text=[COLUMN] compares every digit.")


def check_rounding(cells: Cells, grid: Grid, values: Sequence[Floats], side: int) -> None:
    """Warn of a table that keeps to a coarser grid, if a model could see that through ties."""
    if cells.name in cells.options.as_written:
        return
    coarse, title = examined(values[side]), cells.table.title
    cause = f"{title} has {grid.description}"
    for fine in map(examined, [*values[:side], *values[side + 1 :]]):
        snapped = grid.snap(fine)
        n_ties = np.isin(snapped[snapped != fine], grid.snap(coarse)).sum()
        if n_ties < _MANY_TIES * len(fine):
            cells.remark("slight-rounding", f"{cause}, which is too little rounding to matter")
        elif unit := NUMBERS in cells.kinds and changed_unit(cells.name, title, coarse, fine):
            cells.remarks.warnings.append(unit)
        else:
            remedy = f"If it was rounded when saved, use round=[COLUMN]; {_IF_REAL}"
            cells.remark("rounding", f"{cause}, and other values are finer", remedy)


def changed_unit(column: str, title: str, values: Floats, others: Floats) -> Diagnostic | None:
    """Return a warning if a factor, perhaps with an offset, gives both one distribution."""
    values, others = _measurements(values), _measurements(others)
    if not (len(values) and len(others)):
        return None
    ours, theirs = (np.quantile(side, np.linspace(0.05, 0.95, 19)) for side in (values, others))
    if not (ours.std() and theirs.std()):
        return None
    factor = np.abs(ours).sum() / np.abs(theirs).sum()
    slope = ours.std() / theirs.std()
    # A little noise hides the ties that rounding leaves.
    noise = np.random.default_rng(0).normal(0, ours.std() / 3, len(values) + len(others))
    for ratio, offset in ((factor, 0.0), (slope, ours.mean() - slope * theirs.mean())):
        blurred = np.split(np.append(values, ratio * others + offset) + noise, [len(values)])
        if not 2 / 3 < ratio < 3 / 2 and ks_2samp(*blurred, method="asymp").pvalue > 1e-3:
            times = f"about {float(f'{ratio:.2g}'):,.12g} times"
            times += f" (and {offset:+.2g})" if offset else ""
            cause = f"its unit may have changed: the values in {title} are {times} the others"
            return Diagnostic("unit", f'Column "{column}": {cause}.', "If so, convert one.", column)
    return None


def check_values(tables: Sequence[Cells], column: Column, values: Sequence[Floats]) -> None:
    """Warn of values that one table holds and another never does."""
    if tables[0].name in tables[0].options.as_written or column.measure_of:
        return
    for one, other in permutations(range(len(tables)), 2):
        if column.kind == NUMBERS or column.labels is not None:
            _check_code_for_missing(tables[one], column, values[one], values[other])
        if column.kind == CATEGORIES and one < other:
            _check_spelling([tables[one], tables[other]], column, values[one], values[other])


def _measurements(values: Floats) -> Floats:
    some = examined(values)
    return some[np.abs(some) < _LARGEST_MEASUREMENT]


def _check_code_for_missing(cells: Cells, column: Column, values: Floats, others: Floats) -> None:
    """Warn of a value that this table has about as often as the other has missing values."""
    excess = np.isnan(others).mean() - np.isnan(values).mean()
    if excess * len(others) < _EXPECTED_ROWS or (alone := _absent_from(others, values)).empty:
        return
    is_common = alone.iloc[0] / len(values) >= max(excess / 2, _EXPECTED_ROWS / len(others))
    # Among many values that come and go, such as serial numbers, a code stands out.
    if is_common and alone.iloc[0] > max([2, *(4 * alone.iloc[2:3])]):
        cause = f'only {cells.table.title} has "{column.shown(alone.index[0])}"'
        remedy = f"If it means a missing value, use missing=[TEXT]; {_IF_REAL}"
        cells.remark("missing-code", f"{cause}, and more values are missing elsewhere", remedy)


def _check_spelling(tables: list[Cells], column: Column, first: Floats, second: Floats) -> None:
    """Warn of renamed values, which leave about as many rows on each side without a match."""
    shares, examples = [], []
    for values, others in ((first, second), (second, first)):
        alone = _absent_from(others, values)
        # Good and Turing: a value is new by chance about as often as one stands alone.
        n_single = (pd.Series(others).value_counts() == 1).sum()
        shares.append(alone.sum() / len(values) - n_single / len(others))
        least = (_EXPECTED_ROWS + 5 * n_single**0.5) / min(len(values), len(others))
        if shares[-1] < np.clip(least, _MANY_ROWS, 0.8):
            return
        examples.append([shortened(column.shown(value)) for value in alone.index[:200]])
    # Serial numbers of one pattern are other things, and no other spelling.
    patterns = [{re.sub(r"\d", "0", text) for text in texts} for texts in examples]
    if max(shares) < 3 * min(shares) and patterns[0].isdisjoint(patterns[1]):
        sides = [f"only {tables[k].table.title} has {listed(examples[k][:3])}" for k in (0, 1)]
        cause = f"{', and '.join(sides)}. They may be the same values, spelled otherwise"
        tables[0].remark("spelling", cause, f"If so, spell them alike; {_IF_REAL}")


def _absent_from(others: Floats, values: Floats) -> pd.Series:
    """Count the rows of each value that the others lack, the commonest first."""
    return pd.Series(values[~np.isin(values, others)]).value_counts()
