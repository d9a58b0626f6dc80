"""Which columns of several tables are the same column, and which one a user means."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.phrases import listed
from rocarc.reading.columns.cells import Cells
from rocarc.reading.options import DELIMITED, OPTIONS, ReadOptions
from rocarc.reading.parsing.spelling import name_key, name_keys
from rocarc.reading.sources.table import RawTable, skipped


class ColumnMatcher:
    """Every named column, under the spelling of the first table that has it."""

    def __init__(self, tables: Sequence[RawTable], remarks: Remarks) -> None:
        self.tables = _with_names(tables, remarks)
        self.remarks = remarks
        for table in self.tables:
            _check_names(table, remarks)
        self._key = name_keys(table.names for table in self.tables)
        self._spellings: dict[str, str] = {}
        self._positions: list[dict[str, int]] = []
        for table in self.tables:
            positions = {}
            for position, name in enumerate(table.names):
                if name:
                    positions[self._spellings.setdefault(self._key(name), name)] = position
            self._positions.append(positions)

    @property
    def names(self) -> list[str]:
        """The names of the columns that any table has."""
        return [*self._spellings.values()]

    def find(self, name: object, keyword: str) -> str:
        """Return the column that the user means by this value of this keyword."""
        if found := self._spellings.get(self._key(str(name))):
            return found
        close = difflib.get_close_matches(name_key(str(name)), self._spellings)
        names = listed([self._spellings[key] for key in close or self._spellings])
        suggestion = f"Did you mean {names}?" if close else f"There are {names}."
        raise refusal(f'There is no column "{name}". {suggestion}', f"Check {keyword}=COLUMN.")

    def find_all(self, entries: Collection[str], keyword: str) -> dict[str, None]:
        """Return the columns in order. An entry is one name, or several with commas between."""
        found: dict[str, None] = {}
        for entry in entries:
            for name in [entry] if self._key(entry) in self._spellings else entry.split(","):
                found[self.find(name, keyword)] = None
        return found

    def cells(self, name: str, options: ReadOptions) -> list[Cells]:
        """Return each table's cells of a column that all must have."""
        found = self.cells_if_any(name, options)
        for table, cells in zip(self.tables, found, strict=True):
            if not cells:
                raise InputError(f'{table.title} has no column "{name}".')
        return [*filter(None, found)]

    def cells_of_each(self, names: Sequence[str], options: ReadOptions) -> Iterator[list[Cells]]:
        """Yield ``cells`` for each name. Threads convert a text file's next columns meanwhile."""
        if any(table.format != DELIMITED for table in self.tables):
            return (self.cells(name, options) for name in names)
        # Arrays and frames need no Arrow, and the workflow's simulations have none.
        from rocarc.reading.sources.stream import in_threads

        def converted(name: str) -> list[Cells]:
            found = self.cells(name, options)
            for cells in found:
                # The property keeps its value, for the thread that types the column.
                _ = cells.plain_numbers
            return found

        return in_threads(converted, names)

    def cells_if_any(self, name: str, options: ReadOptions) -> list[Cells | None]:
        """Return each table's cells of a column, or None for a table that lacks it."""
        spelling = self._spellings.get(self._key(name), "")
        return [
            Cells(table, name, table.column(positions[spelling]), options, self.remarks)
            if spelling in positions
            else None
            for table, positions in zip(self.tables, self._positions, strict=True)
        ]

    def compared(self, options: ReadOptions) -> list[str]:
        """Return the columns asked for, or else those of all tables, less the ones set aside."""
        shared = self._shared()
        titles = " and ".join(table.title for table in self.tables)
        if not shared:
            raise InputError(f"{titles} have no column in common.")
        for table, extra in zip(self.tables, self.left_out(options), strict=True):
            if extra:
                cause = f"Only {table.title} has {listed(extra)}; left out."
                remedy = "ignore=[COLUMN] says that this is meant."
                self.remarks.add(Diagnostic("extra-column", cause, remedy, extra[0]))
        wanted = options.columns or [name for name in self._positions[0] if name in shared]
        aside = _set_aside(options)
        names = [name for name in wanted if name not in aside]
        if not names:
            raise InputError(f"No column of {titles} is left to compare.")
        return names

    def left_out(self, options: ReadOptions) -> list[list[str]]:
        """Return each table's columns that another lacks, unless the user set them aside."""
        if options.columns:
            return [[] for _ in self.tables]
        settled = self._shared() | _set_aside(options)
        return [[name for name in own if name not in settled] for own in self._positions]

    def resolved(self, options: ReadOptions) -> ReadOptions:
        """Return the options with each column that they name spelled as the tables spell it."""
        spelled: dict[str, Any] = {}
        for keyword, option in OPTIONS.items():
            value = getattr(options, keyword)
            if option.metavar != "COLUMN" or value is None:
                continue
            if option.kind == "texts":
                spelled[keyword] = self.find_all(value, keyword)
            else:
                spelled[keyword] = self.find(value, "groups" if keyword == "group" else keyword)
        return replace(options, **spelled)

    def _shared(self) -> set[str]:
        return set(self._positions[0]).intersection(*self._positions)


def _set_aside(options: ReadOptions) -> set[str | None]:
    return {options.label, options.group, *options.ignore}


def position_of(table: RawTable, name: object, keyword: str) -> int:
    """Return the position of the column that the user means by this value of this keyword."""
    # Unnamed columns are left out, lest their cells be looked at.
    named = replace(table, names=[*filter(None, table.names)])
    return table.names.index(ColumnMatcher([named], Remarks()).find(name, keyword))


def _with_names(tables: Sequence[RawTable], remarks: Remarks) -> Sequence[RawTable]:
    """Give a table without column names those of another, by position."""
    if all(table.has_header for table in tables):
        return tables
    if len({len(table.names) for table in tables}) > 1:
        widths = " and ".join(f"{table.title} has {len(table.names)}" for table in tables)
        raise InputError(f"The columns differ, and without names must match by position: {widths}.")
    named = next((table for table in tables if table.has_header), tables[0])
    if named.has_header:
        cause = "One table has no column names, so columns are matched by position."
        remarks.notes.append(Diagnostic("by-position", cause))
    return [table if table.has_header else replace(table, names=named.names) for table in tables]


def _check_names(table: RawTable, remarks: Remarks) -> None:
    """Refuse repeated names, and note missing ones."""
    counts = Counter(filter(None, table.names))
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise InputError(f'{table.title} has two columns called "{repeated[0]}". Rename one.')
    for position, name in enumerate(table.names):
        if not name and table.column(position).astype("string").str.strip().fillna("").ne("").any():
            where = "The table" if table.is_part else table.title
            what = f"column {position + 1}, with no name, like a saved index"
            remarks.notes.append(skipped(where, what))
