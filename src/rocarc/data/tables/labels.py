"""Split one table in two by its label column."""

import pandas as pd

from rocarc.data.tables.spelling import fold, listed
from rocarc.errors import InputError


def split_by_label(
    frame: pd.DataFrame, column: str, positive: str | None, notes: list[str]
) -> tuple[tuple[str, str], list[pd.DataFrame]]:
    """Both samples' names and rows. By default the last label in the alphabet comes first."""
    labels = frame[column].dropna()
    if unlabelled := len(frame) - len(labels):
        first = frame[column].isna().idxmax()
        notes.append(
            f'Left out {unlabelled:,} rows with no "{column}", the first being row {first}.'
        )
    classes = sorted(labels.unique(), key=fold)
    if len(classes) < 2:
        found = f"has 1 class only ({listed(classes)})" if classes else "is empty"
        raise InputError(f'Column "{column}" {found}, and two classes are needed.')
    if positive is None and len(classes) > 2:
        raise InputError(
            f'Column "{column}" has {len(classes)} classes ({listed(classes)}), and two are '
            "needed. --positive sets one against the rest."
        )
    chosen = classes[-1] if positive is None else {fold(c): c for c in classes}.get(fold(positive))
    if chosen is None:
        raise InputError(
            f'--positive: column "{column}" has no "{positive}", only {listed(classes)}.'
        )
    rest = [name for name in classes if name != chosen]
    names = (
        f"{column} = {chosen}",
        f"{column} = {rest[0]}" if len(rest) == 1 else f"{column} ≠ {chosen}",
    )
    return names, [frame.loc[labels.index[side]] for side in (labels == chosen, labels != chosen)]
