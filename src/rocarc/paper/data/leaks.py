"""What in a table would let a method look better than it is. The checks are the library's."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from rocarc.comparison.checks import is_identifier
from rocarc.comparison.dependence import joined
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.errors import InputError
from rocarc.inference.counters import counts_of
from rocarc.inference.shared_rows import repeated_rows
from rocarc.inference.subjects import rows_are_alike, subject_ids
from rocarc.phrases import listed
from rocarc.reading.api import DATES, TEXTS, Column, Sample

# A column of so few values, which tells the class of this share of each class's rows, is the label.
_FEW_VALUES, _TOLD_SHARE = 20, 0.99
# The share of rows whose label must recur. Amounts heap at round numbers, so numbers need more:
# with the lower share, a credit limit in one of our own 23 tables passed for a subject.
_RECURRING_LABELS, _RECURRING_NUMBERS = 0.1, 0.5


def without_leaks(
    table: Sample, positive: Bools, *, are_independent: bool, as_written: Collection[str]
) -> tuple[Sample, Integers, list[str]]:
    """Return the columns to use, each row's group, and notes. A group is never split.

    Running numbers and free texts are left out, and repeated rows share a group. Subjects that
    nobody named are refused, and so is a copy of the label. Columns ``as_written`` are trusted.
    """
    notes = []
    groups = np.arange(len(positive)) if table.subjects is None else subject_ids(table.subjects)
    table = _without(table, [column.name for column in table.columns if column.measure_of])
    counters = _counters(table, np.arange(len(positive)), as_written)
    if not are_independent:
        pairs = zip(table.columns, table.values.T, strict=True)
        identifiers = [column.name for column, values in pairs if is_identifier(column, values)]
        contents = _without(table, [*counters, *identifiers]).values
        if found := repeated_rows(contents, positive, groups):
            groups = joined(groups, found[0])
            n_repeated = len(positive) - len(np.unique(found[0]))
            notes.append(
                f"{n_repeated:,} rows repeat others, and stay on their side of each split."
            )
    # Groups may be numbered too.
    leaders = np.unique(groups, return_index=True)[1]
    counters += _counters(_without(table, counters), leaders, as_written)
    table = _without(table, counters)
    if counters:
        notes.append(f"Left out as a running number or a time of sampling: {listed(counters)}.")
    if not are_independent and table.subjects is None:
        _refuse_subjects(table.take(leaders), positive[leaders])
    if texts := [column.name for column in table.columns if column.kind == TEXTS]:
        table = _without(table, texts)
        notes.append(f"Left out as free text, which no method here can use: {listed(texts)}.")
    if not table.columns:
        raise InputError(f"No column is left to fit. {' '.join(notes)}")
    for column, values in zip(table.columns, table.values.T, strict=True):
        if column.name not in as_written and _gives_the_label(column, values, positive):
            raise InputError(
                f'The column "{column.name}" gives the label away. Add it to ignore. If it is a '
                "true predictor, name it under reading, as in {as_written: [COLUMN]}."
            )
    return table, groups, notes


def _without(table: Sample, names: Collection[str]) -> Sample:
    return table.with_columns([column for column in table.columns if column.name not in names])


def _counters(table: Sample, rows: Integers, as_written: Collection[str]) -> list[str]:
    return [
        column.name
        for column, values in zip(table.columns, table.values.T, strict=True)
        if column.name not in as_written and counts_of(column, [values[rows]])
    ]


def _refuse_subjects(table: Sample, positive: Bools) -> None:
    """Refuse a column of many labels, each on a few rows, whose rows are too alike for chance.

    They may be alike in their class alone, which a method can learn from the label itself.
    """
    columns = [*table.columns, Column("class")]
    # Beyond this, a label has more rows than there can be such labels, as a category or a zero has.
    few = math.sqrt(len(positive))
    for position, column in enumerate(table.columns):
        labels = pd.Series(table.values[:, position])
        n_rows = labels.map(labels.value_counts())
        recurring = labels[n_rows.between(2, few)]
        is_label = column.kind != DATES and (recurring == recurring.round()).all()
        least_share = _RECURRING_NUMBERS if column.labels is None else _RECURRING_LABELS
        are_many = recurring.nunique() >= few and len(recurring) >= least_share * len(labels)
        if not (is_label and are_many):
            continue
        values = np.column_stack([table.values, positive])[n_rows <= few]
        if rows_are_alike(replace(table, columns=columns, values=values), position):
            raise InputError(
                f'Rows with the same "{column.name}" are alike, as the rows of one subject are. '
                f"To keep them on one side of each split, write group: {column.name}. If the "
                "rows are independent, write group: false."
            )


def _gives_the_label(column: Column, values: Floats, positive: Bools) -> bool:
    """Say whether a column's values, its gaps, or one threshold on it tell the classes apart."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    if len(distinct) > _FEW_VALUES:
        codes = np.isnan(values).astype(np.intp)
    shares = [np.bincount(codes, side) / side.sum() for side in (positive, ~positive)]
    says_positive = shares[0] > shares[1]
    told = min(shares[0][says_positive].sum(), shares[1][~says_positive].sum())
    first, second = values[positive], values[~positive]
    are_apart = column.labels is None and (first.min() > second.max() or first.max() < second.min())
    return bool(told >= _TOLD_SHARE or are_apart)
