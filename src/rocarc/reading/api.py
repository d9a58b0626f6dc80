"""The reader's entry point: paths, frames and relations in, and typed samples out.

The questions import nothing else of the reader. Each function here opens its sources with
``open_table`` and has ``schema.py`` type them, so all questions see a table alike.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack
from uuid import uuid4

import numpy as np
import pandas as pd

from rocarc.compatibility import DIMENSIONS_KEY
from rocarc.diagnostics import Diagnostic, Remarks, merged, refusal, refuse_guesses, with_prefix
from rocarc.errors import AssumptionWarning, InputError
from rocarc.phrases import UNNAMED
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.doubts import changed_unit
from rocarc.reading.columns.notation import Notation
from rocarc.reading.cuts import (
    MOST_PARTS,
    Cut,
    Parts,
    by_label,
    by_value,
    label_meant,
    positions_among,
    read_labels,
)
from rocarc.reading.history import History, read_cut, read_each
from rocarc.reading.opening import check_paths, gathered_remarks, is_path, open_table, subsampled
from rocarc.reading.options import (
    IMAGES,
    PairKeywords,
    ReadOptions,
    SampleKeywords,
    TableKeywords,
)
from rocarc.reading.padding import without_padding
from rocarc.reading.parsing.spelling import category_key, fold, name_key, written
from rocarc.reading.sample import CATEGORIES, DATES, NUMBERS, TEXTS, Column, Sample
from rocarc.reading.schema import HistoryColumn, Schema
from rocarc.reading.sources.memory import loaded
from rocarc.reading.sources.table import RawTable, skipped

__all__ = [
    "CATEGORIES",
    "DATES",
    "MOST_PARTS",
    "NUMBERS",
    "TEXTS",
    "Cells",
    "Column",
    "Cut",
    "History",
    "HistoryColumn",
    "Notation",
    "PairKeywords",
    "Parts",
    "ReadOptions",
    "Reading",
    "Sample",
    "SampleKeywords",
    "TableKeywords",
    "category_key",
    "changed_unit",
    "check_paths",
    "fold",
    "is_in_memory",
    "is_path",
    "label_meant",
    "loaded",
    "name_key",
    "open_once",
    "open_parts",
    "positions_among",
    "read_by",
    "read_cut",
    "read_each",
    "read_labels",
    "read_samples",
    "read_synthetic_and_real",
    "read_two",
    "skipped",
    "written",
]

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
    first: Any,
    second: Any = None,
    *,
    label: str | None = None,
    positive: Any = None,
    groups: str | None = None,
    **options: Unpack[SampleKeywords],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read two samples as :func:`compare` does, with each column typed and spelled alike.

    Parameters
    ----------
    first, second : path, data frame, DuckDB relation or array
        Two tables, two folders of images, or one table and a ``label``. A path is a file, a
        folder of Parquet parts, or ``"-"`` for standard input.
    label : str, optional
        The column that splits one table in two.
    positive : optional
        The first sample's label. The default is the last in the alphabet.
    groups : str, optional
        The column that names each row's subject. A subsample keeps a subject's rows together.
    **options
        The reading options, such as ``ignore=["id"]``, ``date_order="dmy"`` or ``subsample=5000``.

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
    keywords = {**options, "label": label, "positive": positive, "groups": groups}
    reading = read_two(first, second, ReadOptions.checked("read_samples", keywords))
    # Any file format can store these values with the frames.
    origin = {key: getattr(reading, key) for key in ("notes", "warnings", "one_table", "pictures")}
    origin |= {"names": [sample.name for sample in reading.samples], "reading": uuid4().hex}
    columns = reading.samples[0].columns
    origin[DIMENSIONS_KEY] = [column.name for column in columns if column.is_dimension]
    first, second = (sample.to_frame() for sample in reading.samples)
    for side, frame in enumerate((first, second)):
        frame.attrs[_ORIGIN] = origin | {"side": side, "group": reading.group}
    return first, second


def read_two(
    first: Any, second: Any, options: ReadOptions, names: Sequence[str] = UNNAMED
) -> Reading:
    """Read two sources, or one with a label. ``names`` serve for those that are no paths."""
    if (options.label is None) == (second is None):
        raise refusal("Two samples are needed.", "Give two, or one table with label=COLUMN.")
    if options.positive is not None and options.label is None:
        raise refusal(
            "Of two samples, the first is the positive.", "positive=VALUE needs label=COLUMN."
        )
    check_paths([first, second], options)
    if options.label is not None:
        opened = open_table(first, "table", options, by_label(options.label))
        sides = [opened.part(code, title) for code, title in enumerate(opened.parts.names)]
        return _typed(sides, options)

    origins = [getattr(source, "attrs", {}).get(_ORIGIN, {}) for source in (first, second)]
    for origin in origins:
        group = origin.get("group")
        if group and not options.group and group in getattr(first, "columns", ()):
            options = replace(options, group=group)
    if all(origins) and origins[0]["reading"] == origins[1]["reading"]:
        return _read_again(first, second, options, origins)
    return _typed(_opened([first, second], names, options), options)


def read_synthetic_and_real(
    sources: Sequence[Any], names: Sequence[str], options: ReadOptions
) -> tuple[Reading, Sample, list[bool]]:
    """Read all rows of a synthetic table, which comes first, and any subsample of the real ones.

    Also return the synthetic table's own subsample, and whether each real table was cut down.
    """
    check_paths(sources, options)
    all_rows = replace(options, subsample=None)
    reason = "The copy test needs every synthetic row, so no subsample is drawn from this table."
    synthetic = open_table(sources[0], names[0], all_rows, if_too_long=reason).table
    if options.group and name_key(options.group) not in map(name_key, synthetic.names):
        synthetic = _with_a_subject_for_each_row(synthetic, options.group)
    real = [open_table(*named, options) for named in zip(sources[1:], names[1:], strict=True)]
    reading = _typed([synthetic, *(table for table, _ in real)], options)
    refuse_guesses(reading.warnings)

    drawn = reading.samples[0]
    if drawn.subjects is not None:
        # A generator's subject 7 is not the real one.
        subjects = drawn.subjects.cat.rename_categories(lambda label: f"synthetic {label}")
        drawn = reading.samples[0] = replace(drawn, subjects=subjects)
    if options.subsample:
        whole = Parts.whole(synthetic, len(synthetic.rows))
        positions: Any = subsampled(synthetic, whole, options).table.positions
        drawn = drawn.take(np.flatnonzero(np.isin(drawn.positions, positions)))
    return reading, drawn, [bool(parts.sizes[0] > len(table.rows)) for table, parts in real]


def read_by(schema: Schema, source: Any) -> Sample:
    """Type every row of a further table, which needs no subjects, and warn of any doubt."""
    options = replace(schema.options, group=None, subsample=None, empty_rows="keep")
    check_paths([source], options)
    table, remarks = open_table(source, "table", options).table, Remarks()
    sample = replace(schema, options=options, subjects=None).apply(table, remarks)
    for doubt in merged(remarks.warnings):
        warnings.warn(doubt, AssumptionWarning, stacklevel=5)
    return sample


def open_once(source: Any, name: str, options: ReadOptions) -> Any:
    """Return a source that can be read many times at little cost, such as a reference."""
    if is_path(source) or options.subsample:
        return open_table(source, name, options).table
    return loaded(source)


def open_parts(
    source: Any, column: str, options: ReadOptions, *, hold_reference: bool
) -> dict[str, RawTable]:
    """Return a source for each value of a column, in their natural order.

    ``hold_reference`` says whether they will be read with one of themselves, or with another table.
    """
    opened = open_table(source, "table", options, by_value(column))
    parts = {}
    for code, value in enumerate(opened.parts.names):
        part = opened.part(code, f"{opened.parts.column} = {value}")
        parts[value] = replace(part, is_part=hold_reference)
    return parts


def is_in_memory(source: Any) -> bool:
    """Say whether a source holds the user's own rows, and is neither a path nor opened."""
    return not (is_path(source) or isinstance(source, RawTable))


def _opened(sources: Sequence[Any], names: Sequence[str], options: ReadOptions) -> list[RawTable]:
    return [open_table(*named, options).table for named in zip(sources, names, strict=True)]


def _typed(tables: Sequence[RawTable], options: ReadOptions) -> Reading:
    """Type tables by one schema."""
    are_images = {table.format == IMAGES for table in tables}
    if len(are_images) > 1:
        raise InputError("One sample is a folder of images. Give two folders, or only tables.")
    remarks = gathered_remarks(tables, options)
    schema, samples = Schema.infer(tables, options, remarks)
    if options.empty_rows is None:
        samples = without_padding(tables, samples, remarks)
    return Reading(
        samples,
        merged(remarks.notes),
        merged(remarks.warnings),
        one_table=all(table.is_part for table in tables),
        pictures=are_images.pop(),
        group=schema.options.group,
        schema=schema,
    )


def _read_again(first: Any, second: Any, options: ReadOptions, origins: list[Any]) -> Reading:
    """Read frames that ``read_samples`` gave. Their doubts are settled, unless types changed."""
    origin, have_same_types = origins[0], first.dtypes.equals(second.dtypes)
    if have_same_types:
        categories = [str(name) for name, kind in first.dtypes.items() if kind == "category"]
        options = replace(options, text=(*options.text, *categories))
    options = replace(options, empty_rows=options.empty_rows or "keep")
    names = [origin["names"][frame_origin["side"]] for frame_origin in origins]
    reading = _typed(_opened([first, second], names, options), options)

    notes, doubts = [*map(with_prefix, origin["notes"])], [*map(with_prefix, origin["warnings"])]
    if have_same_types:
        notes += [note for note in reading.notes if note.code in ("subsample", "unused-option")]
    else:
        notes += reading.notes
        doubts += reading.warnings
    dimensions = set(origin.get(DIMENSIONS_KEY, ()))
    columns = [
        replace(column, is_dimension=True) if column.name in dimensions else column
        for column in reading.samples[0].columns
    ]
    return replace(
        reading,
        samples=[replace(sample, columns=columns) for sample in reading.samples],
        notes=merged(notes),
        warnings=merged(doubts),
        # A user may have given the rows other labels since.
        one_table=origin["one_table"] and first.index.intersection(second.index).empty,
        pictures=origin["pictures"] and first.index.name == second.index.name == "file",
    )


def _with_a_subject_for_each_row(table: RawTable, name: str) -> RawTable:
    numbers, last = pd.Series(range(len(table.rows)), table.rows), len(table.names)
    cause = f'{table.title} has no column "{name}", so each row is its own subject.'
    return replace(
        table.with_notes(Diagnostic("no-subjects", cause)),
        names=[*table.names, name],
        column=lambda j: numbers if j == last else table.column(j),
    )
