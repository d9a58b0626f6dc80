"""The schema: inferred once from any number of tables, and then applied to any table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Self

import numpy as np
import pandas as pd

from rocarc.core.arrays import Floats
from rocarc.diagnostics import Remarks
from rocarc.phrases import bare
from rocarc.reading.catalogue import Catalogue
from rocarc.reading.columns.categories import Categories
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.doubts import check_values
from rocarc.reading.columns.types import ColumnType, infer_type
from rocarc.reading.hints import Hints
from rocarc.reading.sample import Column, Sample
from rocarc.reading.sources.table import RawTable


@dataclass(frozen=True)
class Schema:
    """The type of each column that is used. Others are never interpreted, so cannot stop a run."""

    types: dict[str, ColumnType]
    subjects: Categories | None
    hints: Hints
    # The first table's names, for a later one that has none.
    header: list[str]

    @classmethod
    def infer(
        cls, tables: Sequence[RawTable], hints: Hints, remarks: Remarks
    ) -> tuple[Self, list[Sample]]:
        """Also what ``apply`` gives for each table, since parsing twice would double the time."""
        catalogue = Catalogue(tables, remarks)
        hints = catalogue.resolved(hints)
        subjects = catalogue.cells(hints.group, hints) if hints.group else []
        labels = Categories.of_labels(subjects) if subjects else None
        schema = cls({}, labels, hints, catalogue.tables[0].names)
        typed: list[list[tuple[Column, Floats]]] = [[] for _ in tables]
        for name in catalogue.compared(hints):
            cells = catalogue.cells(name, hints)
            schema.types[name] = infer_type(cells)
            for across in zip(*map(schema.types[name].read, cells), strict=True):
                check_values(cells, across[0][0], [values for _, values in across])
                for own, column in zip(typed, across, strict=True):
                    own.append(column)
        parts = zip_longest(tables, typed, subjects)
        return schema, [schema._sample(*part) for part in parts]

    def apply(self, table: RawTable, remarks: Remarks) -> Sample:
        """Type a table by the rules that the first ones set. Its other columns are left out."""
        named = table if table.has_header else replace(table, names=self.header)
        catalogue, typed = Catalogue([named], remarks), list[tuple[Column, Floats]]()
        for name, column_type in self.types.items():
            typed += column_type.read(*catalogue.cells(name, self.hints))
        subjects = catalogue.cells(self.hints.group, self.hints)[0] if self.hints.group else None
        return self._sample(table, typed, subjects)

    def _sample(
        self, table: RawTable, typed: list[tuple[Column, Floats]], subjects: Cells | None
    ) -> Sample:
        """``typed`` is emptied as the matrix fills, so that memory holds the values once."""
        columns = [column for column, _ in typed]
        values = np.empty((len(table.rows), len(typed)), order="F")
        while typed:
            values[:, len(typed)] = typed.pop()[1]
        sample = Sample(bare(table.title), table.rows, columns, values, None, table.positions)
        if self.subjects and subjects:
            ((column, codes),) = self.subjects.read(subjects)
            sample = replace(sample, subjects=pd.Series(column.restored(codes), name=column.name))
        if self.hints.empty_rows == "skip":
            return sample.take(np.flatnonzero(~np.isnan(values).all(axis=1)))
        return sample
