"""Read a table and its label, and perhaps its test split, with the library's reader."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Integers
from rocarc.diagnostics import without_cells
from rocarc.errors import InputError
from rocarc.phrases import listed
from rocarc.reading.api import ReadOptions, Sample, TableKeywords, name_key, read_two

_KEYWORD = re.compile(rf"\b({'|'.join(TableKeywords.__annotations__)})=(\"[^\"]*\"|\[[^]]*\]|\w+)")


@dataclass(frozen=True)
class LabelledTable:
    """Typed rows in their files' order, each with its position among two ``classes``."""

    rows: Sample
    classes: list[str]
    labels: Integers
    notes: list[str]
    as_written: Sequence[str]
    # None unless the entry names a test split.
    is_test: Bools | None = None


def read_labelled(path: str | Path, entry: Mapping[str, Any]) -> LabelledTable:
    """Read the table of a data set's entry."""
    keywords = dict(entry.get("reading", {}))
    keywords |= {"group": entry.get("group") or None}
    keywords["ignore"] = [*entry["ignore"], *_as_list(keywords.get("ignore"))]
    if "test" in entry:
        keywords["text"] = [entry["label"], *_as_list(keywords.get("text"))]
    else:
        keywords["label"] = entry["label"]
    options = ReadOptions.checked("read_samples", keywords)
    reading = read_two(path, entry.get("test"), options)
    notes = [for_entry(without_cells(said)) for said in (*reading.warnings, *reading.notes)]
    as_written = list(reading.schema.options.as_written if reading.schema else ())
    first, second = reading.samples
    rows = _stacked(first, second)
    is_second = np.arange(len(rows.values)) >= len(first.values)
    if "test" in entry:
        return _with_test_split(rows, entry["label"], is_second, notes, as_written)
    classes = [s.name.split(" = ", entry["label"].count(" = ") + 1)[-1] for s in reading.samples]
    order = np.argsort(rows.positions, kind="stable")
    return LabelledTable(rows.take(order), classes, is_second[order].astype(int), notes, as_written)


def for_entry(message: str) -> str:
    """Word the reader's remedy as an entry's key, or drop one that no entry can follow."""
    if _KEYWORD.search(message):
        return _KEYWORD.sub(r"reading: {\1: \2}", message)
    return str(getattr(message, "cause", message))


def _with_test_split(
    rows: Sample, label: str, is_test: Bools, notes: list[str], as_written: Sequence[str]
) -> LabelledTable:
    positions = [j for j, c in enumerate(rows.columns) if name_key(c.name) == name_key(label)]
    if not positions:
        raise InputError(f'The table and its test split must both have the column "{label}".')
    column, codes = rows.columns[positions[0]], rows.values[:, positions[0]]
    labelled = np.flatnonzero(~np.isnan(codes))
    if len(labelled) < len(codes):
        notes.append(f"{len(codes) - len(labelled):,} rows without a label are skipped.")
    classes, labels = np.unique(column.texts(codes[labelled]), return_inverse=True)
    if len(classes) != 2:
        raise InputError(f'"{label}" has the classes {listed([*classes])}, and two are needed.')
    others = [other for other in rows.columns if other.source != column.name]
    kept = rows.with_columns(others).take(labelled)
    return LabelledTable(kept, classes.tolist(), labels, notes, as_written, is_test[labelled])


def _stacked(first: Sample, second: Sample) -> Sample:
    subjects = [s.subjects.astype(object) for s in (first, second) if s.subjects is not None]
    return replace(
        first,
        rows=first.rows.append(second.rows),
        values=np.vstack([first.values, second.values]),
        subjects=pd.concat(subjects) if subjects else None,
        source_positions=np.append(first.positions, second.positions),
    )


def _as_list(names: Any) -> list[Any]:
    return [] if names is None else names if isinstance(names, list) else [names]
