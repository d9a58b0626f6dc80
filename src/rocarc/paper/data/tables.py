"""Read and check each data set, and work out which draws it can supply."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc import read_samples
from rocarc.core.arrays import Floats
from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.data import published
from rocarc.paper.data.given_features import read_features
from rocarc.paper.data.splits import Dataset, FixedSplit, Table, is_test_row
from rocarc.paper.data.standardised import standardised
from rocarc.paper.records import Output, read_json, write_json

_BOOLEANS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


def write_dataset(
    fetched: list[Path],
    data: Output,
    summary: Output,
    *,
    entry: Mapping[str, Any],
    seed: int,
    splits: int,
    n_pos: Sequence[int],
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
        raise InputError(f"Data set {entry['name']!r}: {_cause(error.args[0])}") from error
    positives, negatives = dataset.supply()
    record["source"] = entry.get("table") or entry["features"]
    record["sha256"] = {entry["table"]: sha256_of(fetched[0])} if fetched else entry["sha256"]
    record["training_positives"] = positives
    record["n_pos"] = sorted(size for size in n_pos if size <= positives)
    if left_out := sorted(size for size in n_pos if size > positives):
        record["notes"].append(
            f"Its training split has {positives:,} positives, so draws of "
            f"{', '.join(map(str, left_out))} are left out."
        )
    if negatives < n_neg:
        record["notes"].append(
            f"Its training split has {negatives:,} negatives, so each draw takes them all, "
            f"and not {n_neg:,}."
        )
    write_json(summary, {"name": entry["name"]} | record)


def write_checked(summaries: list[Path], record: Output) -> None:
    """Record that every data set could be read. At least one must be able to supply a draw."""
    datasets = list(map(read_json, summaries))
    if not datasets:
        raise InputError("The leaderboard needs the key datasets. See docs/leaderboard.md.")
    if not any(dataset["n_pos"] for dataset in datasets):
        most = max(dataset["training_positives"] for dataset in datasets)
        raise InputError(
            f"No data set can supply a draw: their training splits have {most} positives at most. "
            "Give a smaller n_pos."
        )
    write_json(record, [dataset["name"] for dataset in datasets])


def _convert_table(
    path: str | Path, dataset: Mapping[str, Any], data: Path, seed: int, splits: int
) -> tuple[Dataset, dict[str, Any]]:
    samples = read_samples(path, label=dataset["label"], ignore=dataset["ignore"])
    # What the reader knows of the samples, and what it had to say of the file.
    origin = samples[0].attrs["rocarc"]
    classes = [name.split(" = ", dataset["label"].count(" = ") + 1)[-1] for name in origin["names"]]
    if "positive" in dataset:
        side = _position_of(dataset["positive"], classes)
    else:
        side = int(len(samples[1]) < len(samples[0]))
    positives, negatives = samples[side], samples[1 - side]
    rows = pd.concat([positives, negatives])
    in_file_order = np.argsort(rows.index, kind="stable")
    rows = rows.iloc[in_file_order]
    categorical = rows.select_dtypes("category")
    numbers = [_as_numbers(rows[column]) for column in rows if column not in categorical]
    codes = [rows[column].cat.codes for column in categorical]
    positive = in_file_order < len(positives)
    table = Table(
        numbers=np.array(numbers, dtype=float).reshape(-1, len(rows)).T,
        categories=np.array(codes, dtype=np.int64).reshape(-1, len(rows)).T,
        positive=positive,
        is_test=np.array([is_test_row(positive, seed, split) for split in range(splits)]),
    )
    table.save(data)
    return table, {
        "positive": origin["names"][side],
        "rows": len(rows),
        "columns": rows.shape[1],
        "positive_share": len(positives) / len(rows),
        "test_ratio": float(table.is_test.sum() / (~table.is_test).sum()),
        "notes": [_cause(remark) for remark in (*origin["warnings"], *origin["notes"])],
    }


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


def _cause(message: str) -> str:
    """Return the reader's message without its remedy, which names a keyword that an entry lacks."""
    return str(getattr(message, "cause", message))


def _as_numbers(column: pd.Series) -> Floats:
    """Return a column as floats, with timestamps and durations in days, and infinities missing."""
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0)
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    values = column.to_numpy(dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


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
        "notes": ["It keeps its own test split, so its intervals allow for the draws alone."],
    }
