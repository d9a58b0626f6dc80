"""The only place where a column gets its type, for every question.

A schema is inferred once from any number of tables, and can then be applied to any other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rocarc.compatibility import Renamed
from rocarc.core.arrays import Bools, Floats
from rocarc.diagnostics import Remarks, refuse_guesses
from rocarc.errors import InputError
from rocarc.phrases import without_article
from rocarc.reading.columns.accents import check_guessed_encodings
from rocarc.reading.columns.categories import Categories
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.doubts import check_values
from rocarc.reading.columns.types import ColumnType, infer_type
from rocarc.reading.matching import ColumnMatcher
from rocarc.reading.options import ReadOptions
from rocarc.reading.sample import Column, Sample
from rocarc.reading.sources.table import RawTable


@dataclass(frozen=True)
class Schema(Renamed):
    """The type of each column that is used. Others are never interpreted, so cannot stop a run."""

    types: dict[str, ColumnType]
    subjects: Categories | None
    options: ReadOptions
    # The first table's names, for a later one that has none.
    header: list[str]
    # For each table, its columns that another lacks and that the user did not set aside.
    left_out: Sequence[Sequence[str]] = ()

    @classmethod
    def infer(
        cls, tables: Sequence[RawTable], options: ReadOptions, remarks: Remarks
    ) -> tuple[Self, list[Sample]]:
        """Return the schema, and each table typed by it, since parsing twice would take longer."""
        matcher = ColumnMatcher(tables, remarks)
        options = matcher.resolved(options)
        subjects = matcher.cells(options.group, options) if options.group else []
        subject_labels = Categories.of_labels(subjects) if subjects else None
        schema = cls(
            {}, subject_labels, options, matcher.tables[0].names, matcher.left_out(options)
        )

        typed_tables: list[list[tuple[Column, Floats]]] = [[] for _ in tables]
        names = matcher.compared(options)
        for name, cells in zip(names, matcher.cells_of_each(names, options), strict=True):
            schema.types[name] = infer_type(cells)
            for column, values in _read(schema.types[name], cells):
                if column.labels is not None:
                    check_guessed_encodings(cells)
                check_values(cells, column, values)
                for typed, table_values in zip(typed_tables, values, strict=True):
                    typed.append((column, table_values))
        parts = zip_longest(tables, typed_tables, subjects)
        return schema, [schema._sample(*part) for part in parts]

    def apply(self, table: RawTable, remarks: Remarks) -> Sample:
        """Type a table by the rules that the first ones set. Its other columns are left out."""
        named = table if table.has_header else replace(table, names=self.header)
        matcher = ColumnMatcher([named], remarks)
        typed: list[tuple[Column, Floats]] = []
        for name, column_type in self.types.items():
            typed += column_type.read(*matcher.cells(name, self.options))
        group = self.options.group
        return self._sample(table, typed, matcher.cells(group, self.options)[0] if group else None)

    def _sample(
        self, table: RawTable, typed: list[tuple[Column, Floats]], subjects: Cells | None
    ) -> Sample:
        """Gather typed columns. The list empties as the matrix fills, so memory holds them once."""
        columns = [column for column, _ in typed]
        values = np.empty((len(table.rows), len(typed)), order="F")
        while typed:
            _, last = typed.pop()
            values[:, len(typed)] = last
        name = without_article(table.title)
        sample = Sample(name, table.rows, columns, values, None, table.positions)
        if self.subjects and subjects:
            ((column, codes),) = self.subjects.read(subjects)
            sample = replace(sample, subjects=pd.Series(column.restored(codes), name=column.name))
        if self.options.empty_rows == "skip":
            return sample.take(np.flatnonzero(~np.isnan(values).all(axis=1)))
        return sample


class HistoryColumn(NamedTuple):
    """A typed column of a history, with an entry for each row of all its tables."""

    column: Column
    values: Floats
    # Whether the row's table lacks the column.
    is_absent: Bools
    # The kind that most cells have, if that is not words, and the rows whose cell is of another.
    # Their value is NaN, unless they made the column one of categories.
    parsed_kind: str | None
    is_unparsed: Bools

    def take(self, kept: Bools) -> "HistoryColumn":
        """Return some of the rows."""
        return self._replace(
            values=self.values[kept],
            is_absent=self.is_absent[kept],
            is_unparsed=self.is_unparsed[kept],
        )


def type_history(
    tables: Sequence[RawTable], period_column: str | None, options: ReadOptions, remarks: Remarks
) -> list[HistoryColumn]:
    """Type each column that any period has, from all periods together, as a schema would."""
    matcher = ColumnMatcher(tables, remarks)
    options = matcher.resolved(options)
    lengths = [len(table.rows) for table in tables]
    n_earlier_warnings = len(remarks.warnings)
    columns = []
    for name in options.columns or matcher.names:
        if name in options.ignore or name == period_column:
            continue
        held = matcher.cells_if_any(name, options)
        is_absent = np.repeat([cells is None for cells in held], lengths)
        present = [cells for cells in held if cells]
        column_type = infer_type(present)

        is_unparsed = np.zeros(len(is_absent), bool)
        if notation := column_type.notation:
            is_unparsed[~is_absent] = np.concatenate(list(map(notation.is_unparsed, present)))
        for column, table_values in _read(column_type, present):
            values = np.full(len(is_absent), np.nan)
            values[~is_absent] = np.concatenate(table_values)
            kind = notation.kind if notation else None
            columns.append(HistoryColumn(column, values, is_absent, kind, is_unparsed))
    if not columns:
        raise InputError("No column is left to watch.")
    refuse_guesses(remarks.warnings[n_earlier_warnings:])
    return columns


def _read(column_type: ColumnType, tables: list[Cells]) -> Iterator[tuple[Column, list[Floats]]]:
    """Yield each column that the type makes of these cells, with every table's values."""
    for across in zip(*map(column_type.read, tables), strict=True):
        yield across[0][0], [values for _, values in across]
