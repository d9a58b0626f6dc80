"""The one door for paths, frames and relations, and the public ``read_samples``."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from rocarc.diagnostics import Diagnostic, Remarks, merged, refusal, restated
from rocarc.errors import AssumptionWarning, InputError
from rocarc.phrases import UNNAMED, called
from rocarc.reading.hints import Hints
from rocarc.reading.labels import split_in_two, strata
from rocarc.reading.sample import Sample
from rocarc.reading.schema import Schema
from rocarc.reading.sources.memory import loaded, memory_table
from rocarc.reading.sources.table import RawTable, Strata

# The key in ``DataFrame.attrs`` under which ``read_samples`` hands on what it learnt.
_ORIGIN = "rocarc"


@dataclass(frozen=True)
class Reading:
    """Samples that one schema has typed, and what was said on the way."""

    samples: list[Sample]
    notes: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    # Whether the rows' numbers place all samples in one order.
    one_table: bool = False
    pictures: bool = False
    # The name of the column of subjects.
    group: str | None = None
    schema: Schema | None = None


def read_samples(
    first: Any, second: Any = None, *, label: str | None = None, **hints: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read two samples as :func:`compare` does, with each column typed and spelled alike.

    Parameters
    ----------
    first, second : path, data frame, DuckDB relation or array
        Two tables, two folders of images, or one table and a ``label``. A path is a file, a
        folder of Parquet parts, or ``"-"`` for standard input.
    label : str, optional
        The column that splits one table in two.
    **hints
        The command's flags for reading, such as ``groups="patient"``, ``ignore=["id"]`` or
        ``date_order="dmy"``; ``subsample=ROWS``, for at most so many random rows of each sample;
        and, for images, ``device`` and ``weights``.

    Returns
    -------
    first, second : DataFrame
        Indexed by row number or by image file. Their ``attrs`` carry the samples' names, the
        ``groups``, and the reader's notes and warnings on to :func:`compare`.

    Examples
    --------
    >>> import pandas as pd
    >>> from rocarc import read_samples
    >>> old = pd.DataFrame({"day": ["01/02/2024", "03/02/2024"], "zip": ["02139", "01002"]})
    >>> new = pd.DataFrame({"Day": ["2024-02-01", "2024-02-05"], "zip": [2139.0, 1002.0]})
    >>> first, second = read_samples(old, new, date_order="dmy", text=["zip"])
    >>> first["day"].dt.month.tolist(), second["zip"].tolist()
    ([2, 2], ['02139', '01002'])
    """
    reading = read_two(first, second, Hints.of(label=label, **hints))
    # In values that any file format can store.
    origin = {key: getattr(reading, key) for key in ("notes", "warnings", "one_table", "pictures")}
    origin |= {"names": [sample.name for sample in reading.samples], "reading": uuid4().hex}
    origin["places"] = [column.name for column in reading.samples[0].columns if column.is_place]
    first, second = (sample.to_frame() for sample in reading.samples)
    for side, frame in enumerate((first, second)):
        frame.attrs[_ORIGIN] = origin | {"side": side, "group": reading.group}
    return first, second


def read_two(first: Any, second: Any, hints: Hints, names: Sequence[str] = UNNAMED) -> Reading:
    """Two sources, or one with a label. ``names`` serve for those that are no paths."""
    if (hints.label is None) == (second is None):
        raise refusal("Two samples are needed.", "Give two, or one table with label=COLUMN.")
    if hints.positive is not None and hints.label is None:
        raise refusal(
            "Of two samples, the first is the positive.", "positive=VALUE needs label=COLUMN."
        )
    check_paths([first, second], hints)
    if second is None:
        classes = strata(
            str(hints.label), "label", lambda keys: split_in_two(keys, hints, Remarks())
        )
        whole = open_source(first, "table", hints, classes)
        return read_tables(split_in_two(whole, hints, remarks := Remarks()), hints, remarks)
    origins = [getattr(one, "attrs", {}).get(_ORIGIN, {}) for one in (first, second)]
    for group in (origin.get("group") for origin in origins):
        hints = replace(hints, group=hints.group or (group if group and group in first else None))
    if all(origins) and origins[0]["reading"] == origins[1]["reading"]:
        return _read_again(first, second, hints, origins)
    tables = [open_source(*own, hints) for own in zip((first, second), names, strict=True)]
    return read_tables(tables, hints, Remarks())


def is_path(source: Any) -> bool:
    """Whether it names a file, a folder or standard input."""
    return isinstance(source, str | os.PathLike)


def check_paths(sources: Sequence[Any], hints: Hints) -> None:
    """Before any is read, which may take minutes."""
    paths = [os.fspath(source) for source in (*sources, hints.weights) if is_path(source)]
    if absent := [path for path in paths if path != "-" and not Path(path).exists()]:
        raise InputError(f"{absent[0]} does not exist.")
    if paths.count("-") > 1:
        raise InputError("Only one sample can come from standard input.")


def open_source(source: Any, name: str, hints: Hints, strata: Strata | None = None) -> RawTable:
    """A path is its own name. A subsample is of each of the ``strata``, if there are any."""
    if isinstance(source, RawTable):
        return source
    # Arrays and frames need none of the libraries that read files, and only a subsample DuckDB.
    if hints.subsample:
        from rocarc.reading.drawing import draw

        return draw(Path(source) if is_path(source) else source, called(name), hints, strata)
    if not is_path(source):
        return memory_table(loaded(source), called(name))
    from rocarc.reading.sources.formats import open_path

    return open_path(Path(source), hints)


def read_tables(tables: Sequence[RawTable], hints: Hints, remarks: Remarks) -> Reading:
    """Type them by one schema."""
    if len({table.pictures for table in tables}) > 1:
        raise InputError("One sample is a folder of images. Give two folders, or only tables.")
    remarks.notes += [note for table in tables for note in table.notes]
    schema, samples = Schema.infer(tables, hints, remarks)
    if hints.empty_rows is None and len(samples[0].columns) > 1:
        _remark_on_empty_rows(samples, remarks)
    one_table = all(table.is_part for table in tables)
    notes, doubts = merged(remarks.notes), merged(remarks.warnings)
    return Reading(
        samples, notes, doubts, one_table, tables[0].pictures, schema.hints.group, schema
    )


def read_by(schema: Schema, source: Any) -> Sample:
    """Every row of a further table, which needs no subjects. What is in doubt is a warning."""
    hints = replace(schema.hints, group=None, subsample=None, empty_rows="keep")
    check_paths([source], hints)
    table, remarks = open_source(source, "table", hints), Remarks()
    sample = replace(schema, hints=hints, subjects=None).apply(table, remarks)
    for doubt in merged(remarks.warnings):
        warnings.warn(doubt, AssumptionWarning, stacklevel=5)
    return sample


def _read_again(first: Any, second: Any, hints: Hints, origins: list[Any]) -> Reading:
    """Frames that ``read_samples`` gave. Their doubts are settled, unless their types changed."""
    origin, is_same = origins[0], first.dtypes.equals(second.dtypes)
    categories = [str(name) for name, kind in first.dtypes.items() if kind == "category"]
    hints = replace(hints, text=(*hints.text, *categories * is_same))
    names = [origin["names"][own["side"]] for own in origins]
    tables = [open_source(*own, hints) for own in zip((first, second), names, strict=True)]
    reading, places = read_tables(tables, hints, Remarks()), set(origin.get("places", ()))
    samples = reading.samples
    columns = [replace(c, is_place=True) if c.name in places else c for c in samples[0].columns]
    return Reading(
        [replace(sample, columns=columns) for sample in samples],
        merged([*map(restated, origin["notes"]), *reading.notes * (not is_same)]),
        merged([*map(restated, origin["warnings"]), *reading.warnings * (not is_same)]),
        # A user may have given the rows other labels since.
        origin["one_table"] and first.index.intersection(second.index).empty,
        origin["pictures"] and first.index.name == second.index.name == "file",
        reading.group,
        reading.schema,
    )


def _remark_on_empty_rows(samples: list[Sample], remarks: Remarks) -> None:
    """It is a warning if one sample has more of them than chance gives once in 1,000 times."""
    empty = [np.bincount(np.isnan(one.values).all(axis=1), minlength=2) for one in samples]
    names = [called(sample.name) for sample in samples]
    found = [f"{n:,} rows of {one}" for (_, n), one in zip(empty, names, strict=True) if n]
    if found:
        is_uneven = any(fisher_exact([empty[0], own]).pvalue < 1e-3 for own in empty[1:])
        cause = f"{' and '.join(found)} hold no value at all, and count as rows."
        remedy = 'Say what they are with empty_rows="skip" or empty_rows="keep".'
        said = Diagnostic("empty-rows", cause, remedy)
        (remarks.warnings if is_uneven else remarks.notes).append(said)
