"""Conditions on one column: which are worth trying, which rows meet one, and how it reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rocarc.comparison.explain.anonymity import may_be_named
from rocarc.comparison.scoring.encoding import commonest
from rocarc.comparison.scoring.texts import word_table
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.phrases import shortened
from rocarc.reading.api import DATES, NUMBERS, Column, Sample
from rocarc.reporting.records import Clause

IS, IS_NOT, AT_MOST, ABOVE = "is", "is not", "is at most", "is above"
MISSING, PRESENT, WHOLE, HAS = "is missing", "is not missing", "is a whole number", "has"
_COMPARISONS = {IS: np.equal, IS_NOT: np.not_equal, AT_MOST: np.less_equal, ABOVE: np.greater}
# Faults sit in the tails. Pairs are many, so they get few cuts.
_FINE_CUTS = np.array([0.005, 0.015, 0.03, *np.arange(1, 20) / 20, 0.97, 0.985, 0.995])
_COARSE_CUTS = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
# So many of a column's commonest values are tried by themselves, and so many in pairs.
_SINGLE_VALUES, _PAIRED_NUMBERS, _PAIRED_CATEGORIES = 60, 2, 8
# Nothing can be certified of fewer.
_FEWEST_ROWS = 3
# As many as a small plot can label.
_BINS = 8


@dataclass(frozen=True)
class Condition:
    """A column's relation to a value or a word. A missing value is neither high nor low."""

    position: int
    relation: str
    value: Any = None

    def met(self, sample: Sample) -> Bools:
        """Say for each row whether it meets the condition."""
        values = sample.values[:, self.position]
        if self.relation == HAS:
            codes, distinct = pd.factorize(sample.columns[self.position].texts(values))
            return word_table(distinct, [self.value])[0].toarray()[codes, 0] > 0
        if self.value is not None:
            return _COMPARISONS[self.relation](values, self.value)
        if self.relation == WHOLE:
            return values == np.rint(values)
        return np.isnan(values) == (self.relation == MISSING)

    def clause(self, sample: Sample) -> Clause:
        """Return it as data. A value that JSON lacks, such as a date, is written out."""
        column, value = sample.columns[self.position], self.value
        if value is not None and self.relation != HAS:
            is_number = column.kind == NUMBERS and np.isfinite(value)
            value = float(value) if is_number else column.shown(value)
        return Clause(column.name, self.relation, value)

    def text(self, sample: Sample) -> str:
        """Word it with the table's own name and units."""
        column, relation = sample.columns[self.position], self.relation
        name = f"Column {column.name}" if column.name.isdecimal() else column.name
        if self.value is None:
            return f"{name} {relation}"
        if relation == HAS:
            return f'{name} has the {"word" if self.value[1:] else "sign"} "{self.value}"'
        if column.kind == DATES:
            relation = {AT_MOST: "is no later than", ABOVE: "is after"}.get(relation, relation)
        value = shortened(column.shown(self.value))
        if column.labels is not None:
            value = f'"{value}"'
        return f"{name} {relation} {value}"


def worth_trying(sample: Sample, position: int, *, fine: bool) -> Iterator[Condition]:
    """Yield a column's conditions, the plainest first. Pairs get coarse ones, and opposites."""
    column, values = sample.columns[position], sample.values[:, position]
    if np.isnan(values).sum() >= _FEWEST_ROWS:
        yield Condition(position, MISSING)
        if not fine:
            yield Condition(position, PRESENT)
    n_paired = _PAIRED_NUMBERS if column.labels is None else _PAIRED_CATEGORIES
    common = commonest(values, _SINGLE_VALUES if fine else n_paired, _FEWEST_ROWS)
    for value in common:
        yield Condition(position, IS, value)
        if not fine and (values == value).mean() > 0.1 and len(commonest(values, 3, 1)) > 2:
            yield Condition(position, IS_NOT, value)
    if fine and column.kind == NUMBERS and not column.measure_of:
        yield Condition(position, WHOLE)
    for cut in _cuts(column, values, _FINE_CUTS if fine else _COARSE_CUTS):
        yield from (Condition(position, relation, cut) for relation in (AT_MOST, ABOVE))


def binned(sample: Sample, unit: Integers, condition: Condition) -> tuple[list[str], Integers]:
    """Return a few bins' names for a plot, and each row's bin. None lies across the condition."""
    column, values = sample.columns[condition.position], sample.values[:, condition.position]
    if condition.relation in (HAS, WHOLE):
        said = f'has "{condition.value}"' if condition.value else "whole"
        return [said, "other"], 1 - condition.met(sample)
    exact = [condition.value] if condition.relation in (IS, IS_NOT) else []
    common = commonest(values, _BINS + 1, 1)
    names, bins = ["other"], np.zeros(len(values), int)
    if column.labels is not None or len(common) <= _BINS:
        exact = sorted({*exact, *may_be_named(common[:_BINS], values, unit)})
    else:
        cuts = _cuts(column, values[~np.isin(values, exact)], np.arange(1, _BINS) / _BINS)
        if condition.relation in (AT_MOST, ABOVE):
            cuts = np.union1d(cuts, [condition.value])
        if edges := list(map(column.shown, cuts.tolist())):
            between = [f"> {low} to {high}" for low, high in pairwise(edges)]
            names = [f"≤ {edges[0]}", *between, f"> {edges[-1]}"]
            bins = np.searchsorted(cuts, values)
    bins += len(exact)
    for k, value in enumerate(exact):
        bins[values == value] = k
    prefix = "exactly " if len(names) > 1 else ""
    names = [*(prefix + column.shown(value) for value in exact), *names, "missing"]
    used, bins = np.unique(np.where(np.isnan(values), len(names) - 1, bins), return_inverse=True)
    return [names[k] for k in used], bins


def _cuts(column: Column, values: Floats, levels: Floats) -> Floats:
    """Return quantiles. Numbers are rounded to the fewest digits that keep their rank."""
    ordered = np.sort(values[np.isfinite(values)])
    if not len(ordered) or column.labels is not None:
        return np.empty(0)
    cuts = ordered[(levels * len(ordered)).astype(int)]
    for k, cut in enumerate(cuts if column.kind == NUMBERS else ()):
        rounded = np.array([float(f"{cut:.{digits}g}") for digits in (*range(1, 9), 12, 17)])
        ranks = np.searchsorted(ordered, rounded, "right")
        cuts[k] = rounded[(np.abs(ranks - ranks[-1]) <= len(ordered) // 400).argmax()]
    return np.unique(cuts[cuts < ordered[-1]])
