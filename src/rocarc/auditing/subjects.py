"""The column of subjects, whose labels can give a person away as any other column's can."""

import numpy as np
import pandas as pd

from rocarc.auditing.rare_values import Values
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.reading.api import Reading


def subjects_as_values(reading: Reading, remarks: Remarks) -> list[Values]:
    """Return the labels of the subjects, if the synthetic table has some that can be tested."""
    if not reading.group or any(note.code == "no-subjects" for note in reading.notes):
        return []
    made, trained, held = (pd.Series(sample.subjects).astype(str) for sample in reading.samples)
    # The reader sets a generator's subjects apart from the real ones by this word.
    made = made.str.removeprefix("synthetic ")
    if _are_numbered_by_side(trained, held):
        cause = (
            f'The labels in "{reading.group}" count through one real table and then the other, '
            "so they are taken for running numbers, and are not looked for in the synthetic table."
        )
        remarks.add(Diagnostic("numbered-subjects", cause, column=reading.group))
        return []
    codes = pd.factorize(pd.concat([trained, held, made]))[0].astype(float)
    return [Values(reading.group, *np.split(codes, [len(trained) + len(held)]))]


def _are_numbered_by_side(first: pd.Series, second: pd.Series) -> bool:
    """Say whether labels such as P17 differ only in a number, and one table has all the least."""
    labels = pd.concat([first, second]).drop_duplicates()
    if labels.str.replace(r"\d+", "0", n=1, regex=True).nunique() > 1:
        return False
    ours, theirs = (side.str.extract(r"(\d+)")[0].astype(float) for side in (first, second))
    return bool(ours.max() < theirs.min() or theirs.max() < ours.min())
