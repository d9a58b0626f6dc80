"""Read and check each data set, and work out which draws it can supply."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.data import published
from rocarc.paper.data.given_features import read_features
from rocarc.paper.data.labelled_tables import for_entry, read_labelled
from rocarc.paper.data.leaks import without_leaks
from rocarc.paper.data.splits import Dataset, FixedSplit, Table, is_test_row
from rocarc.paper.data.standardised import standardised
from rocarc.paper.records import Output, write_json

_FIXED_SPLIT = "It keeps its own test split, so its intervals allow for the draws alone."
# Each fold of cross-validation needs a group of each class.
_FEWEST_GROUPS = 5
_BOOLEANS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


def write_dataset(
    fetched: list[Path],
    data: Output,
    summary: Output,
    *,
    entry: Mapping[str, Any],
    seed: int,
    splits: int,
    n_pos: Sequence[Any],
    n_neg: int,
) -> None:
    """Write a data set as arrays, and a summary of it and of the draws that it can supply.

    ``fetched`` is empty, or holds the place of the entry's table if the workflow fetched that.
    """
    try:
        if "table" in entry:
            path = fetched[0] if fetched else entry["table"]
            dataset, record = _convert_table(path, entry, data, seed, splits)
        else:
            dataset, record = _convert_features(entry, data)
    except InputError as error:
        raise InputError(f"Data set {entry['name']!r}: {for_entry(error.args[0])}") from error
    positives, negatives = dataset.supply()
    record["source"] = entry.get("table") or entry["features"]
    record["sha256"] = dict(entry["sha256"])
    if fetched:
        record["sha256"][entry["table"]] = sha256_of(fetched[0])
    record["training_positives"] = positives
    sizes = sorted(size for size in n_pos if size != "whole")
    record["n_pos"] = [size for size in sizes if size <= positives] + ["whole"] * ("whole" in n_pos)
    if left_out := [size for size in sizes if size > positives]:
        record["notes"].append(
            f"Its training split has {positives:,} positives, so draws of "
            f"{', '.join(map(str, left_out))} are left out."
        )
    if sizes and negatives < n_neg:
        record["notes"].append(
            f"Its training split has {negatives:,} negatives, so each draw takes them all, "
            f"and not {n_neg:,}."
        )
    write_json(summary, {"name": entry["name"]} | record)


def _convert_table(
    path: str | Path, entry: Mapping[str, Any], data: Path, seed: int, splits: int
) -> tuple[Dataset, dict[str, Any]]:
    read = read_labelled(path, entry)
    if "positive" in entry:
        side = _position_of(entry["positive"], read.classes)
    else:
        side = int(np.bincount(read.labels).argmin())
    positive = read.labels == side
    rows, groups, notes = without_leaks(
        read.rows, positive, are_independent=entry.get("group") is False, as_written=read.as_written
    )
    if entry.get("group"):
        notes.append(f'Its {groups.max() + 1:,} groups by "{entry["group"]}" are never split.')
    if read.is_test is None:
        kept = np.arange(len(positive))
        is_test = np.array([is_test_row(positive, groups, seed, split) for split in range(splits)])
    else:
        kept = np.flatnonzero(~(read.is_test & np.isin(groups, groups[~read.is_test])))
        is_test = read.is_test[None, kept]
        notes.append(_FIXED_SPLIT)
        if n_shared := len(positive) - len(kept):
            notes.append(
                f"{n_shared:,} test rows share a group with training rows, and are left out."
            )
    is_category = np.array([column.labels is not None for column in rows.columns])
    values = rows.values[kept]
    table = Table(
        numbers=np.where(np.isfinite(values), values, np.nan)[:, ~is_category],
        categories=np.nan_to_num(values[:, is_category], nan=-1).astype(np.int64),
        positive=positive[kept],
        is_test=is_test,
        groups=pd.factorize(groups[kept])[0],
    )
    _check_sides(table, notes)
    table.save(data)
    return table, {
        "positive": f"{entry['label']} = {read.classes[side]}",
        "rows": len(kept),
        "columns": len(rows.columns),
        "positive_share": float(table.positive.mean()),
        "test_ratio": float(is_test.sum() / (~is_test).sum()) if read.is_test is None else 0.0,
        "notes": [*notes, *read.notes],
    }


def _check_sides(table: Table, notes: list[str]) -> None:
    """Refuse splits that leave a class no test row, or too few groups to tune on."""
    is_grouped = table.groups_in(0) is not None
    for is_test, in_class in product(table.is_test, (table.positive, ~table.positive)):
        n_training_groups = len(np.unique(table.groups[in_class & ~is_test]))
        if not (in_class & is_test).any() or n_training_groups < (
            _FEWEST_GROUPS if is_grouped else 2
        ):
            raise InputError(
                f"A split leaves one class with too few rows or groups. {' '.join(notes)}".strip()
            )


def _position_of(positive: Any, classes: list[str]) -> int:
    """Find the class that ``positive`` names. YAML reads an unquoted yes or no as a boolean."""
    is_boolean = isinstance(positive, bool)
    spellings = _BOOLEANS[positive] if is_boolean else (str(positive).strip().casefold(),)
    if str(positive) in classes:
        return classes.index(str(positive))
    for position, name in enumerate(classes):
        if name.casefold() in spellings or pd.to_numeric(name, errors="coerce") == positive:
            return position
    raise InputError(f"There is no class {positive!r}. The classes are {', '.join(classes)}.")


def _convert_features(dataset: Mapping[str, Any], data: Path) -> tuple[Dataset, dict[str, Any]]:
    """Keep the file's own split, since the network behind the features may have seen its labels."""
    if dataset["features"] == "published":
        features = read_features(published.checked_file(published.FEATURES))
    else:
        features = standardised(read_features(Path(dataset["features"])))
    counts = np.bincount(features.train_labels)
    if "positive" in dataset:
        labels = [_position_of(dataset["positive"], features.classes)]
    else:
        labels = [int(counts.argmin())] if len(counts) == 2 else list(range(len(counts)))
    np.savez(data, labels=labels, **vars(features))
    return FixedSplit(features, labels), {
        "positive": features.classes[labels[0]] if len(labels) == 1 else "each class in turn",
        "rows": len(features.train) + len(features.test),
        "columns": features.train.shape[1],
        "positive_share": float(counts[labels].mean() / counts.sum()),
        "test_ratio": 0.0,
        "notes": [_FIXED_SPLIT],
    }
