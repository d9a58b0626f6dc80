"""Differences that may lie in how a column was written. Each gets a warning, and no repair."""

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
from rocarc.reading.parsing.numerals import AMBIGUOUS
from rocarc.reading.parsing.precision import Grid, examined
from rocarc.reading.sample import CATEGORIES, NUMBERS, Column

# A value that should have been in so many rows is absent by chance once in 20,000 times.
_EXPECTED_ROWS = 10
# A smaller share of rows moves the AUC by under 0.03.
_MANY_ROWS = 0.05
_IF_REAL = "if the difference is real, as_written=[COLUMN]."


def check_numerals(tables: Sequence[Cells], values: Sequence[Floats]) -> None:
    """Signs that the tables do not share, and digits that are not compared."""
    first, joined = tables[0], ["".join(cells.texts) for cells in tables if cells.kinds]
    if not first.hints.percent and "%" in "".join(joined):
        glance = (str(cell) for cells in tables for cell, _ in cells.glance)
        if any("%" not in cell and cell.strip("0.") for cell in glance):
            remedy = 'percent="fraction" reads 5% as 0.05, and percent="number" as 5, as it is now.'
            first.warn("per-cent", "only some cells have a per-cent sign", remedy)
    signs = {frozenset("$€£¥").intersection(text) for text in joined}
    if all(signs) and len(signs) > 1 and first.name not in first.hints.as_written:
        cause = "the currency signs differ, and only the amounts are compared"
        first.warn("currency", cause, "as_written=[COLUMN] says that this is meant.")
    for cells in tables:
        mark, example = cells.mark
        is_unsettled = mark == AMBIGUOUS and not (cells.hints.decimal or cells.table.decimal_marks)
        if is_unsettled and len({bool((examined(own) % 1).any()) for own in values}) > 1:
            cause = f'"{example}" is read with decimals, and other numbers are whole'
            cells.warn("decimal-mark", cause, NAME_THE_MARK)
    some = np.concatenate([examined(own) for own in values], dtype=float)
    if len(some) and 2**53 < abs(some[0]) < 1e30 and np.ptp(some) < 1e-13 * abs(some[0]):
        cause = "its numbers differ, if at all, beyond the 16 digits that are compared"
        first.warn("long-numbers", cause, "text=[COLUMN] compares every digit.")


def check_rounding(cells: Cells, grid: Grid, values: Sequence[Floats], side: int) -> None:
    """A model sees rounding through ties: finer values that would be the coarse table's own."""
    if cells.name in cells.hints.as_written:
        return
    coarse, title = examined(values[side]), cells.table.title
    cause = f"{title} has {grid.description}"
    for fine in map(examined, [*values[:side], *values[side + 1 :]]):
        snapped = grid.snap(fine)
        if np.isin(snapped[snapped != fine], grid.snap(coarse)).sum() < 0.02 * len(fine):
            cells.note("slight-rounding", f"{cause}, which is too little rounding to matter")
        elif unit := NUMBERS in cells.kinds and changed_unit(cells.name, title, coarse, fine):
            cells.remarks.warnings.append(unit)
        else:
            remedy = f"If it was rounded when saved, use round=[COLUMN]; {_IF_REAL}"
            cells.warn("rounding", f"{cause}, and other values are finer", remedy)


def changed_unit(column: str, title: str, own: Floats, other: Floats) -> Diagnostic | None:
    """If a factor, perhaps with an offset as for temperatures, gives them one distribution."""
    own, other = examined(own), examined(other)
    if not (len(own) and len(other)):
        return None
    ours, theirs = (np.quantile(values, np.linspace(0.05, 0.95, 19)) for values in (own, other))
    if not (ours.std() and theirs.std()):
        return None
    factor, slope = np.abs(ours).sum() / np.abs(theirs).sum(), ours.std() / theirs.std()
    for ratio, offset in ((factor, 0.0), (slope, ours.mean() - slope * theirs.mean())):
        # A little noise hides the ties that rounding leaves.
        noise = np.random.default_rng(0).normal(0, ours.std() / 3, len(own) + len(other))
        blurred = np.split(np.append(own, ratio * other + offset) + noise, [len(own)])
        if not 2 / 3 < ratio < 3 / 2 and ks_2samp(*blurred, method="asymp").pvalue > 1e-3:
            times = f"about {float(f'{ratio:.2g}'):,.12g} times"
            times += f" (and {offset:+.2g})" if offset else ""
            cause = f"its unit may have changed: the values in {title} are {times} the others"
            return Diagnostic("unit", f'Column "{column}": {cause}.', "If so, convert one.", column)
    return None


def check_values(tables: Sequence[Cells], column: Column, values: Sequence[Floats]) -> None:
    """Values that one table holds and another never does."""
    if tables[0].name in tables[0].hints.as_written or column.measure_of:
        return
    for own, other in permutations(range(len(tables)), 2):
        if column.kind == NUMBERS or column.labels is not None:
            _check_code_for_missing(tables[own], column, values[own], values[other])
        if column.kind == CATEGORIES and own < other:
            _check_spelling([tables[own], tables[other]], column, values[own], values[other])


def _check_code_for_missing(cells: Cells, column: Column, own: Floats, other: Floats) -> None:
    excess = np.isnan(other).mean() - np.isnan(own).mean()
    if excess * len(other) < _EXPECTED_ROWS or (alone := _absent_from(other, own)).empty:
        return
    is_common = alone.iloc[0] / len(own) >= max(excess / 2, _EXPECTED_ROWS / len(other))
    # Among many values that come and go, such as serial numbers, a code stands out.
    if is_common and alone.iloc[0] > max([2, *(4 * alone.iloc[2:3])]):
        cause = f'only {cells.table.title} has "{column.shown(alone.index[0])}"'
        remedy = f"If it means a missing value, use missing=[TEXT]; {_IF_REAL}"
        cells.warn("missing-code", f"{cause}, and there are more gaps elsewhere", remedy)


def _check_spelling(tables: list[Cells], column: Column, first: Floats, second: Floats) -> None:
    """Values that were renamed leave about as many rows on each side without a match."""
    shares, examples = [], []
    for own, other in ((first, second), (second, first)):
        alone = _absent_from(other, own)
        # Good and Turing: a value is new by chance about as often as one stands alone.
        by_chance = (pd.Series(other).value_counts() == 1).sum() / len(other)
        shares.append(alone.sum() / len(own) - by_chance)
        least = (_EXPECTED_ROWS + 5 * (by_chance * len(other)) ** 0.5) / min(len(own), len(other))
        if shares[-1] < np.clip(least, _MANY_ROWS, 0.8):
            return
        examples.append([shortened(column.shown(value)) for value in alone.index[:200]])
    # Serial numbers of one pattern are other things, and no other spelling.
    patterns = [{re.sub(r"\d", "0", text) for text in own} for own in examples]
    if max(shares) < 3 * min(shares) and patterns[0].isdisjoint(patterns[1]):
        sides = [f"only {tables[k].table.title} has {listed(examples[k][:3])}" for k in (0, 1)]
        cause = f"{', and '.join(sides)}. They may be the same values, spelled otherwise"
        tables[0].warn("spelling", cause, f"If so, spell them alike; {_IF_REAL}")


def _absent_from(other: Floats, own: Floats) -> pd.Series:
    """The rows of each such value, the commonest first."""
    return pd.Series(own[~np.isin(own, other)]).value_counts()
