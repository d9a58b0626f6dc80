"""Which rows below the header hold data. Any other row is noted or refused."""

import duckdb
import pandas as pd

from rocarc.data.tables.layout import Layout
from rocarc.data.tables.spelling import fold
from rocarc.errors import InputError

_TOTALS = {"total", "totals", "total:", "grand total"}


def data_rows(
    database: duckdb.DuckDBPyConnection,
    title: str,
    fields: list[str],
    layout: Layout,
    ragged: str | None,
) -> tuple[pd.Index, list[str]]:
    """The rows' numbers, from 1, in the database's table ``cells``; and notes for the user."""
    named = max((j + 1 for j, name in enumerate(layout.names) if name), default=1)
    kinds = database.execute(
        f"SELECT {_any_text(fields)} AS filled, {fields[named - 1]} IS NULL AS short, "
        f"{_any_text(fields[len(layout.names) :])} AS long FROM cells"
    ).df()
    kinds.index += 1
    kinds = kinds[kinds["filled"] & (kinds.index > layout.n_above)]
    rows, notes = kinds.index, []
    if len(rows) and (gaps := rows[-1] - rows[0] + 1 - len(rows)):
        notes.append(f"{title}: skipped {gaps:,} empty rows between the data.")
    if len(rows) and (mark := _mark_of_totals(database, fields[:named], rows[-1])):
        notes.append(f'{title}: skipped row {rows[-1]}, which is marked "{mark}".')
        rows = rows[:-1]

    odd = rows.intersection(kinds.index[kinds["short"] | kinds["long"]])
    if len(odd) and not ragged:
        raise InputError(
            f"{title}: row {odd[0]} has {'fewer' if kinds['short'][odd[0]] else 'more'} fields "
            f"than the {named} columns ({len(odd):,} such rows). Use --ragged skip to leave them "
            "out, or --ragged pad to fill or cut them at the right."
        )
    if len(odd):
        done = "skipped" if ragged == "skip" else "filled or cut"
        notes.append(f"{title}: {done} {len(odd):,} ragged rows, the first being row {odd[0]}.")
    rows = rows.difference(odd) if ragged == "skip" else rows
    if rows.empty:
        raise InputError(f"{title} has no rows below its column names.")
    return rows, notes


def _any_text(fields: list[str]) -> str:
    """SQL: whether these fields hold more than spaces and an end-of-file mark."""
    return rf"regexp_matches(concat({', '.join(fields)}), '[^\s\x{{a0}}\x{{1a}}\x{{feff}}]')"


def _mark_of_totals(database: duckdb.DuckDBPyConnection, fields: list[str], row: int) -> str | None:
    """A word like "Total" in this row, which no other row has in that column."""
    query = f"SELECT {', '.join(fields)} FROM cells WHERE rowid = {row - 1}"
    for field, cell in zip(fields, database.execute(query).fetchall()[0], strict=True):
        count = f"SELECT count(*) FROM cells WHERE {field} = ?"
        if fold(cell or "") in _TOTALS and database.execute(count, [cell]).fetchall() == [(1,)]:
            return cell
    return None
