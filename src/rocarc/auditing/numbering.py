"""Rows and subjects that were numbered after the split.

A random split leaves gaps in any numbering that came before it. A later one tells the sides apart,
and any generator that counts from 1 would seem to have copied it. So it is left out, with a note.
"""

import numpy as np
import pandas as pd

from rocarc.auditing.rare_values import Values
from rocarc.core.arrays import Floats
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.reading.api import CATEGORIES, NUMBERS, Column, Reading, Sample


def columns_to_check(reading: Reading, remarks: Remarks) -> list[Column]:
    """Return all columns but those that merely count through each real table."""
    assert reading.schema
    _, trained, held = reading.samples
    counters = [
        column.name
        for j, column in enumerate(trained.columns)
        if column.name not in reading.schema.options.as_written
        and all(_counts_through(sample, j) for sample in (trained, held))
    ]
    if len(counters) == len(trained.columns):
        return [*trained.columns]
    remarks.add(*map(_note_on, counters))
    return [column for column in trained.columns if column.name not in counters]


def subjects_as_values(reading: Reading, remarks: Remarks) -> list[Values]:
    """Return the subjects' labels, which can give a person away as any other column's can."""
    if not reading.group or any(note.code == "no-subjects" for note in reading.notes):
        return []
    made, trained, held = (pd.Series(sample.subjects).astype(str) for sample in reading.samples)
    ours, theirs = (_numbers_in(labels.drop_duplicates()) for labels in (trained, held))
    if ours.max() < theirs.min() or theirs.max() < ours.min():
        remarks.add(_note_on(reading.group))
        return []
    # The reader sets a generator's subjects apart from the real ones by this word.
    made = made.str.removeprefix("synthetic ")
    codes = pd.factorize(pd.concat([trained, held, made]))[0].astype(float)
    return [Values(reading.group, *np.split(codes, [len(trained) + len(held)]))]


def _counts_through(sample: Sample, position: int) -> bool:
    """Say whether the rows hold consecutive numbers, or labels such as P17 that do, once each."""
    column, values = sample.columns[position], sample.values[:, position]
    if column.kind not in (NUMBERS, CATEGORIES) or column.measure_of or column.is_dimension:
        return False
    if len(values) < 2 or not pd.Index(values).is_unique:
        return False
    numbers = values if column.labels is None else _numbers_in(pd.Series(column.texts(values)))
    return bool((np.diff(np.sort(numbers)) == 1).all())


def _numbers_in(labels: pd.Series) -> Floats:
    """Return the last number in each label, or NaN unless the labels differ in nothing else."""
    parts = labels.str.extract(r"^(.*?)(\d{1,15})(\D*)$")
    if len(parts[[0, 2]].drop_duplicates()) > 1:
        return np.full(len(labels), np.nan)
    return parts[1].astype(float).to_numpy()


def _note_on(name: str) -> Diagnostic:
    cause = f'Column "{name}": it was numbered table by table, so it is not looked for in copies.'
    return Diagnostic("counter", cause, column=name)
