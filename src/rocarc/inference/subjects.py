"""Columns that give away subjects with several rows each, although nobody named them."""

import numpy as np
import pandas as pd
from scipy.stats import chi2, norm, rankdata

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.reading.api import CATEGORIES, NUMBERS, TEXTS, Sample

# Fewer labels are categories, such as a few towns, in which samples may truly differ.
_MANY_LABELS = 20
# But so many are subjects too if their rows are alike.
_SEVERAL_LABELS = 10
# With fewer in one sample, that sample holds a constant or a code.
_SOME_LABELS = 3
# A subject's label recurs in its own sample at least so many times as often as in the other.
_OWN_SAMPLE_RATIO = 4
# Fewer rows with a recurring label widen no bound by much.
_RECURRING_SHARE = 0.1
# Rows of one subject are alike if they differ by at most this share of what others do.
_ALIKE = 0.8
# In standard errors. Among 50 columns, chance passes it once in 600 times.
_SIGNIFICANT = 4
_PAIRS_A_LABEL = 4
# So many rows, in so many columns, show whether rows are alike.
_MOST_ROWS, _MOST_COLUMNS = 50_000, 50


def subject_columns(pool: Sample, positive: Bools) -> list[int]:
    """Return the columns of many labels that recur within each sample, and hardly in the other.

    Measurements and texts do so too if the samples lie apart. So they count only if the rows of
    each value are alike, or if they are whole numbers that belong to the samples in no order.
    """
    found = []
    for j, column in enumerate(pool.columns):
        values = pool.values[:, j]
        if (
            column.kind not in (NUMBERS, CATEGORIES, TEXTS)
            or column.measure_of
            or column.is_dimension
        ):
            continue
        if not (n_labels := _labels_kept_to_their_sample(values, positive)):
            continue
        if n_labels < _SEVERAL_LABELS:
            are_subjects = False
        elif column.kind == CATEGORIES or (column.kind == NUMBERS and _alternate(values, positive)):
            are_subjects = n_labels >= _MANY_LABELS or _explains_a_column(pool, j, positive)
        else:
            are_subjects = n_labels >= _MANY_LABELS and rows_are_alike(pool, j)
        # Independent draws do not give every label the same number of rows.
        if are_subjects or pd.Series(values).value_counts().nunique() == 1:
            found.append(j)
    return found


def subject_ids(values: Floats) -> Integers:
    """Give each label a number from 0. A row without one is a subject by itself."""
    ids = pd.factorize(values)[0]
    return pd.factorize(np.where(ids < 0, -1 - np.arange(len(ids)), ids))[0]


def rows_are_alike(table: Sample, position: int) -> bool:
    """Say whether a column has many labels, whose rows are far more alike than chance explains.

    Two rows of one label are set against two rows of neighbouring labels, in each other column.
    So a measurement on which the others depend smoothly does not pass for a subject.
    """
    labels = table.values[:, position]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(labels)))
    rows = rows[np.argsort(labels[rows], kind="stable")][:_MOST_ROWS]
    ordered = labels[rows]
    is_same = ordered[:-1] == ordered[1:]
    # Each is the first row of a pair: of one label, or of a recurring label and the next.
    within, between = np.flatnonzero(is_same), 1 + np.flatnonzero(is_same[:-1] & ~is_same[1:])
    # A few labels with many rows must not speak for all.
    within = within[pd.Series(within).groupby(ordered[within]).cumcount() < _PAIRS_A_LABEL]
    if len(between) < _MANY_LABELS - 1:
        return False
    for j in _other_columns(table, position):
        ranks = rankdata(np.nan_to_num(table.values[rows, j], nan=-np.inf))
        distances = np.abs(np.diff(ranks))
        if table.columns[j].labels is not None:
            distances = np.sign(distances)
        near, far = distances[within], distances[between]
        # A column that rises or falls with the label, as its logarithm does, shows nothing.
        is_restated = abs(np.sign(np.diff(ranks))[between].mean()) > 0.5
        error = np.sqrt(near.var() / len(near) + far.var() / len(far))
        is_nearer = near.mean() < min(_ALIKE * far.mean(), far.mean() - _SIGNIFICANT * error)
        if is_nearer and not is_restated:
            return True
    return False


def _explains_a_column(pool: Sample, position: int, positive: Bools) -> bool:
    """Say whether, within the samples, the labels differ in another column: Kruskal and Wallis."""
    rows = np.arange(len(positive))[:: 1 + len(positive) // _MOST_ROWS]
    labels = pd.factorize(pool.values[rows, position], use_na_sentinel=False)[0]
    for j in _other_columns(pool, position):
        ranks = pd.Series(rankdata(np.nan_to_num(pool.values[rows, j], nan=-np.inf)))
        ranks -= ranks.groupby(positive[rows]).transform("mean")
        share = ranks.groupby(labels).transform("mean").var() / (ranks.var() or 1)
        if share > 1 - _ALIKE and chi2.sf(share * len(rows), labels.max()) < norm.sf(_SIGNIFICANT):
            return True
    return False


def _other_columns(table: Sample, position: int) -> list[int]:
    name = table.columns[position].source
    return [j for j, column in enumerate(table.columns) if column.source != name][:_MOST_COLUMNS]


def _labels_kept_to_their_sample(values: Floats, positive: Bools) -> int:
    """Count the labels that recur, or return 0 unless they recur far more in their own sample."""
    ids, distinct = pd.factorize(values)
    n_recurring = []
    counts = [
        np.bincount(ids[side] + 1, minlength=len(distinct) + 1)[1:]
        for side in (positive, ~positive)
    ]
    for own, other in (counts, counts[::-1]):
        in_own, in_other = own[own > 1].sum(), own[other > 0].sum()
        if in_own <= max(_OWN_SAMPLE_RATIO * in_other, _RECURRING_SHARE * own.sum()):
            return 0
        n_recurring.append(np.count_nonzero(own > 1))
    return int(sum(n_recurring)) if min(n_recurring) >= _SOME_LABELS else 0


def _alternate(values: Floats, positive: Bools) -> bool:
    """Say whether whole numbers change sample a quarter as often as by chance, or more."""
    is_filled = np.isfinite(values)
    numbers, first_rows = np.unique(values[is_filled], return_index=True)
    sides = positive[is_filled][first_rows]
    is_mixed = np.mean(sides[1:] != sides[:-1]) > sides.var() / 2
    return bool(is_mixed and (numbers == np.rint(numbers)).all())
