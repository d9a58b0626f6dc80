"""Checks of the input, and warnings that say why a true answer may surprise."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaln, ndtri
from sklearn.base import clone
from sklearn.metrics import pairwise_distances_argmin

from rocarc.comparison.scoring.encoding import encode, plain_features
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.permutation import at_most
from rocarc.core.roc import auc, chance_error
from rocarc.diagnostics import Diagnostic
from rocarc.errors import InputError
from rocarc.inference.units import Split
from rocarc.phrases import listed, with_article
from rocarc.reading.api import CATEGORIES, NUMBERS, Column, Sample, changed_unit
from rocarc.reporting.records import Record

# How often a check may cry wolf on independent rows.
_FALSE_ALARM = 1e-3
# From these AUCs on, a column is checked for a changed unit, and is said to separate the samples.
_AUC_OF_A_UNIT, _SEPARATING_AUC = 0.9, 0.99
# So many rows of each sample, or pairs of rows, take a fraction of a second to check.
_NEIGHBOUR_ROWS, _NEIGHBOUR_PAIRS = 2000, 20_000_000


def is_identifier(column: Column, values: Floats) -> bool:
    """Say whether a column holds codes that hardly ever repeat, from which no model learns."""
    return column.kind == CATEGORIES and pd.Series(values).duplicated(False).mean() < 0.1


def unusable_columns(pool: Sample) -> Iterator[Diagnostic]:
    """Warn of codes that hardly ever repeat, and refuse a table that has no other column."""
    lost, is_usable = [], False
    for column, values in zip(pool.columns, pool.values.T, strict=True):
        if is_identifier(column, values):
            lost.append(column.name)
        else:
            is_usable = is_usable or len(np.unique(values)) > 1
    cause = f"Hardly any value repeats in {listed(lost)}" if lost else "All cells are empty"
    if not is_usable and (lost or np.isnan(pool.values).all()):
        raise InputError(f"No column is usable, so nothing was compared. {cause}.")
    if lost:
        cause += ", which therefore was not compared."
        yield Diagnostic("not-compared", cause, "ignore=[COLUMN] says that this is meant.", lost[0])


def shared_groups(positive: Bools, unit: Integers) -> Iterator[Diagnostic]:
    """Warn if only some groups are in both samples, since large ones are likelier to be."""
    first, second = (np.unique(unit[side]) for side in (positive, ~positive))
    shared = len(np.intersect1d(first, second, assume_unique=True))
    if 0 < shared < max(len(first), len(second)):
        yield Diagnostic(
            "shared-groups",
            f"{shared:,} groups are in both samples, and others in one alone. The result holds "
            "only if being shared is unrelated to a group's values.",
            "Splitting a table row by row shares large groups more often: split it by group.",
        )


def refuse_fitted(model: Any) -> None:
    """Refuse a model with a part that keeps what it has learnt when cloned, as if frozen."""
    for part in (model, *model.get_params().values()):
        if not hasattr(part, "get_params") or isinstance(part, type):
            continue
        copy = clone(part)
        if copy is part or "classes_" in vars(copy):
            cause = (
                "The model, or a part of it, was fitted beforehand, and may have seen these rows."
            )
            remedy = "Give it unfitted. If it has seen none of them, give its scores to certify."
            raise InputError(Diagnostic("fitted-beforehand", cause, remedy))


def separating_columns(pool: Sample, positive: Bools, result: Record) -> Iterator[Diagnostic]:
    """Name the columns that tell the samples apart by themselves, if chance could not."""
    n_pos, n_neg = result.units_pos or 0, result.units_neg or 0
    # This is one over the number of ways to label the units, of which four separate a column.
    chance_of_a_labelling = (n_pos + n_neg + 1) * np.exp(betaln(n_pos + 1, n_neg + 1))
    if 4 * len(pool.columns) * chance_of_a_labelling >= 0.05:
        return
    alone = {role.name: role.alone for role in result.columns}
    for column, values in zip(pool.columns, pool.values.T, strict=True):
        is_amount = column.kind == NUMBERS and not column.is_dimension
        if is_amount and alone.get(column.name, 0) >= _AUC_OF_A_UNIT:
            sides = (values[~positive], values[positive])
            if unit := changed_unit(column.name, with_article(result.names[1]), *sides):
                del alone[column.name]
                yield unit
    if found := [name for name, area in alone.items() if area >= _SEPARATING_AUC]:
        more = f" (and so do {listed(found[1:], 5)})" if found[1:] else ""
        yield Diagnostic(
            "separating-column",
            f'Column "{found[0]}" alone separates the samples{more}.',
            "If it is the label in disguise, use ignore=[COLUMN].",
            found[0],
        )


def is_below_chance(scores: Floats, positive: Bools) -> bool:
    """Say whether the AUC of independent rows is significantly below ½."""
    return auc(scores, positive) < 0.5 + ndtri(_FALSE_ALARM / 2) * chance_error(positive)


def near_copies(pool: Sample, split: Split) -> Iterator[Diagnostic]:
    """Warn if a held-out row's nearest training row is in the other sample too often."""
    most = int(np.clip(_NEIGHBOUR_PAIRS / len(split.train), 400, _NEIGHBOUR_ROWS))
    rows = at_most(split.held_out[split.independent], split.positive, most, split.rng)
    train = pool.take(split.train)
    features = list(plain_features(train))
    # On rows that are not contiguous, scikit-learn would build a gigabyte of distances.
    held, learnt = (encode(features, part).astype("f4", "C") for part in (pool.take(rows), train))
    nearest = split.positive[split.train[pairwise_distances_argmin(held, learnt)]].astype(float)
    if is_below_chance(nearest, positive := split.positive[rows]):
        yield Diagnostic(
            "below-chance",
            f"The nearest row's side has an AUC of {auc(nearest, positive):.2f}, significantly "
            "below 1/2. The samples may hold near copies of each other, or be a stratified split.",
            "Compare synthetic data with real rows that the generator never saw.",
        )
