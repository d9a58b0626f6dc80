"""Two arrays or data frames, checked and stacked into one matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy.sparse import issparse

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.errors import InputError

MIN_ROWS = 10
SIDES = ("first", "second")
_KINDS = {
    "numbers": {"integer", "floating", "mixed-integer-float", "decimal", "boolean"},
    "dates": {"datetime64", "datetime", "date"},
    "durations": {"timedelta64", "timedelta"},
}


@dataclass(frozen=True)
class Samples:
    """The positives above the negatives, with columns in order of name.

    In ``matrix``, dates are seconds, a missing number is NaN, and a category is a code from 0
    up, where 0 means missing.
    """

    matrix: Floats
    positive: Bools
    names: list[str]
    categorical: Bools
    given: tuple[pd.DataFrame, pd.DataFrame]
    named: bool

    def as_given(self, rows: Integers) -> Any:
        """Rows, in ascending order, in the form that the user's own classifier expects."""
        first, second = self.given
        above = rows < len(first)
        frame = pd.concat([first.iloc[rows[above]], second.iloc[rows[~above] - len(first)]])
        return frame.reset_index(drop=True) if self.named else frame.to_numpy()


def stack_samples(x_pos: Any, x_neg: Any) -> Samples:
    """Match the columns, by name if both samples have names."""
    first, second = _as_frame(x_pos, SIDES[0]), _as_frame(x_neg, SIDES[1])
    has_names = [hasattr(sample, "columns") for sample in (x_pos, x_neg)]
    if all(has_names):
        for side, own, other in zip(SIDES, (first, second), (second, first), strict=True):
            if extra := [name for name in own.columns if name not in other.columns]:
                raise InputError(f"The columns differ: only the {side} sample has {extra[:10]}.")
        second = second[first.columns]
    elif first.shape[1] != second.shape[1]:
        raise InputError(
            f"The columns differ: the first sample has {first.shape[1]}, "
            f"and the second {second.shape[1]}."
        )
    else:
        names = second.columns if has_names[1] else first.columns
        first, second = first.set_axis(names, axis=1), second.set_axis(names, axis=1)

    order = sorted(first.columns, key=lambda name: str(name).casefold().zfill(9))
    positive = np.arange(len(first) + len(second)) < len(first)
    matrix = np.empty((len(positive), len(order)), order="F")
    categorical = np.zeros(len(order), dtype=bool)
    for j, name in enumerate(order):
        matrix[:, j], categorical[j] = _stack_column(first[name], second[name])
    return Samples(
        matrix, positive, list(map(str, order)), categorical, (first, second), any(has_names)
    )


def _as_frame(sample: Any, side: str) -> pd.DataFrame:
    if isinstance(sample, pd.DataFrame):
        frame = sample
    elif hasattr(sample, "columns"):
        frame = pd.DataFrame({name: np.asarray(sample[name]) for name in sample.columns})
    elif issparse(sample):
        raise InputError(f"The {side} sample is sparse. Pass sample.toarray().")
    elif np.ndim(sample) in (1, 2):
        frame = pd.DataFrame(sample, copy=False)
    else:
        raise InputError(
            f"The {side} sample has {np.ndim(sample)} dimensions. "
            "Give it the shape (rows, columns)."
        )
    if len(frame) < MIN_ROWS:
        raise InputError(
            f"Too few rows: the {side} sample has {len(frame)}, and at least {MIN_ROWS} are needed."
        )
    if frame.shape[1] == 0:
        raise InputError(f"The {side} sample has no columns.")
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"The {side} sample has two columns called {name!r}.")
    return frame


def _stack_column(first: pd.Series, second: pd.Series) -> tuple[Floats, bool]:
    kinds = [_kind(column) for column in (first, second) if column.notna().any()]
    if len(set(kinds)) > 1:
        raise InputError(
            f"Column {first.name!r} holds {kinds[0]} in the first sample and {kinds[1]} in "
            "the second."
        )
    kind = kinds[0] if kinds else "numbers"
    if kind == "categories":
        text = pd.concat([first.astype("string"), second.astype("string")])
        # Numbered as they appear, so that renaming a category changes nothing.
        return pd.factorize(text)[0] + 1.0, True
    return np.concatenate([_as_numbers(column, kind) for column in (first, second)]), False


def _kind(column: pd.Series) -> str:
    inferred = infer_dtype(column, skipna=True)
    if inferred == "complex":
        raise InputError(f"Column {column.name!r} is complex. Split it into two real columns.")
    return next((kind for kind, types in _KINDS.items() if inferred in types), "categories")


def _as_numbers(column: pd.Series, kind: str) -> Floats:
    if column.isna().all():
        return np.full(len(column), np.nan)
    if kind == "dates":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    if kind != "numbers":
        column = pd.to_timedelta(column).dt.total_seconds()
    return column.to_numpy(dtype=float, na_value=np.nan)
