"""Which columns of several tables are the same, and which one a user means."""

import difflib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.phrases import listed
from rocarc.reading.columns.cells import Cells
from rocarc.reading.hints import Hints
from rocarc.reading.parsing.spelling import fold
from rocarc.reading.sources.table import RawTable, skipped


class Catalogue:
    """Every named column, under the spelling of the first table that has it."""

    def __init__(self, tables: Sequence[RawTable], remarks: Remarks) -> None:
        self.tables, self.remarks = _with_names(tables, remarks), remarks
        # Letter case counts only where one table has two names that differ in nothing else.
        self._cased = {key for table in self.tables for key in _check_names(table, remarks)}
        self._spelling: dict[str, str] = {}
        self._positions = [
            {self._spelling.setdefault(self._key(n), n): j for j, n in enumerate(table.names) if n}
            for table in self.tables
        ]

    def find(self, name: object, keyword: str) -> str:
        """The column that the user means by this keyword's value."""
        if found := self._spelling.get(self._key(str(name))):
            return found
        close = difflib.get_close_matches(fold(str(name)), self._spelling)
        names = listed([self._spelling[key] for key in close or self._spelling])
        hint = f"Did you mean {names}?" if close else f"There are {names}."
        raise refusal(f'There is no column "{name}". {hint}', f"Check {keyword}=COLUMN.")

    def find_all(self, names: Collection[str], keyword: str) -> dict[str, None]:
        """Each entry is a column's name, or several with commas between."""
        split = ([name] if self._key(name) in self._spelling else name.split(",") for name in names)
        return dict.fromkeys(self.find(part, keyword) for parts in split for part in parts)

    @property
    def names(self) -> list[str]:
        """Those that any table has."""
        return [*self._spelling.values()]

    def cells(self, name: str, hints: Hints) -> list[Cells]:
        """Each table's cells of a column that all must have."""
        found = self.cells_if_any(name, hints)
        for table, cells in zip(self.tables, found, strict=True):
            if not cells:
                raise InputError(f'{table.title} has no column "{name}".')
        return [*filter(None, found)]

    def cells_if_any(self, name: str, hints: Hints) -> list[Cells | None]:
        """The same, with None for a table that lacks it."""
        known = self._spelling.get(self._key(name), "")
        return [
            Cells(table, name, table.column(own[known]), hints, self.remarks)
            if known in own
            else None
            for table, own in zip(self.tables, self._positions, strict=True)
        ]

    def cells_of(self, name: object, hints: Hints, keyword: str) -> Cells:
        """The only table's cells of the column that the user means."""
        return self.cells(self.find(name, keyword), hints)[0]

    def compared(self, hints: Hints) -> list[str]:
        """The columns asked for, or else those that all tables have, less the ones set aside."""
        aside = {hints.label, hints.group, *hints.ignore}
        shared = set(self._positions[0]).intersection(*self._positions)
        titles = " and ".join(table.title for table in self.tables)
        if not shared:
            raise InputError(f"{titles} have no column in common.")
        for table, own in zip(self.tables, self._positions, strict=True):
            lone = [name for name in own if name not in shared and name not in aside]
            if lone and not hints.columns:
                cause = f"Only {table.title} has {listed(lone)}; left out."
                remedy = "ignore=[COLUMN] says that this is meant."
                self.remarks.warnings.append(Diagnostic("extra-column", cause, remedy, lone[0]))
        wanted = hints.columns or [name for name in self._positions[0] if name in shared]
        if not (names := [name for name in wanted if name not in aside]):
            raise InputError(f"No column of {titles} is left to compare.")
        return names

    def resolved(self, hints: Hints) -> Hints:
        """With each column that they name spelled as it is here."""
        lists = ("columns", "ignore", "text", "round", "as_written")
        return replace(
            hints,
            label=None if hints.label is None else self.find(hints.label, "label"),
            group=None if hints.group is None else self.find(hints.group, "groups"),
            **{key: self.find_all(getattr(hints, key), key) for key in lists},  # type: ignore[arg-type]
        )

    def _key(self, name: str) -> str:
        return name if fold(name) in self._cased else fold(name)


def _with_names(tables: Sequence[RawTable], remarks: Remarks) -> Sequence[RawTable]:
    """A table without names is matched by position, and takes another's."""
    if all(table.has_header for table in tables):
        return tables
    if len({len(table.names) for table in tables}) > 1:
        widths = " and ".join(f"{table.title} has {len(table.names)}" for table in tables)
        raise InputError(f"The columns differ, and without names must match by position: {widths}.")
    lender = next((table for table in tables if table.has_header), tables[0])
    if lender.has_header:
        cause = "One table has no column names, so columns are matched by position."
        remarks.notes.append(Diagnostic("by-position", cause))
    return [table if table.has_header else replace(table, names=lender.names) for table in tables]


def _check_names(table: RawTable, remarks: Remarks) -> list[str]:
    """Refuse repeated names, note missing ones, and return the names that fold alike."""
    named = Counter(filter(None, table.names))
    if twice := [name for name, count in named.items() if count > 1]:
        raise InputError(f'{table.title} has two columns called "{twice[0]}". Rename one.')
    for j, name in enumerate(table.names):
        if not name and table.column(j).astype("string").str.strip().fillna("").ne("").any():
            where = "The table" if table.is_part else table.title
            remarks.notes.append(
                skipped(where, f"column {j + 1}, with no name, like a saved index")
            )
    return [key for key, count in Counter(map(fold, named)).items() if count > 1]
