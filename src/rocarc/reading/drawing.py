"""A random part of a table of any size. DuckDB goes over the rows, and keeps only those drawn."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from rocarc.core.arrays import Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.errors import InputError
from rocarc.reading.catalogue import Catalogue
from rocarc.reading.hints import Hints
from rocarc.reading.parsing.spelling import fold
from rocarc.reading.sources.arrow import footers, stored_zone
from rocarc.reading.sources.delimited import layout_of
from rocarc.reading.sources.formats import open_path
from rocarc.reading.sources.memory import arrow_frame, loaded, memory_table
from rocarc.reading.sources.table import Drawn, EmptyError, RawTable, Strata

# Extensions would be downloaded.
_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
# Every zone's days start on a quarter of an hour. In microseconds.
_QUARTER_HOUR = 900_000_000
_NUMBERED = "row_number() OVER () - 1"


@dataclass(frozen=True)
class _Scan:
    """A relation whose columns are ``position``, from 0, and ``c0``, ``c1`` and so on."""

    relation: Any
    # Its title and names, and the number of its first row.
    outline: RawTable

    @classmethod
    def of(cls, relation: Any, outline: RawTable, position: str = _NUMBERED) -> "_Scan":
        quoted = ['"{}"'.format(name.replace('"', '""')) for name in relation.columns]
        columns = ", ".join(f"{name} AS c{j}" for j, name in enumerate(quoted))
        return cls(relation.project(f"{position} AS position, {columns}"), outline)

    def query(self, sql: str) -> pd.DataFrame:
        return arrow_frame(self.relation.query("rocarc_rows", sql))


def draw(source: Any, title: str, hints: Hints, strata: Strata | None) -> RawTable:
    """From a path, a relation or a frame. What DuckDB cannot go over is loaded first."""

    def from_file(title: str, path: Path, parts: list[Path]) -> RawTable:
        if parts:
            return _draw_parquet(parts, path, title, hints, strata)
        return _draw_delimited(path, title, hints, strata)

    if isinstance(source, duckdb.DuckDBPyRelation):
        with _connection(title):
            outline = replace(_outline(title, source.columns), in_memory=True)
            return _drawn_rows(_Scan.of(source, outline), hints, strata)
    if isinstance(source, Path):
        table = open_path(source, hints, from_file)
    else:
        table = memory_table(loaded(source), title)
    return table if table.drawn else draw_table(table, hints, strata)


def draw_table(table: RawTable, hints: Hints, strata: Strata | None) -> RawTable:
    """From a table that is in memory already. DuckDB sees the codes of its keys and groups."""
    keys = [(strata.column, strata.keyword)] if strata else []
    keys += [(hints.group, "groups")] if hints.group else []
    cells = [Catalogue([table], Remarks()).cells_of(name, hints, word) for name, word in keys]
    codes = {own.name: own.spread(np.arange(len(own.distinct))) for own in cells}
    frame = pd.DataFrame(codes or {"": np.zeros(len(table.rows), bool)})
    with _connection(table.title) as connection:
        scan = _Scan.of(connection.from_df(frame), _outline(table.title, [*frame]))
        cells, drawn = _draw(scan, hints, strata, table)
    return _noted(replace(table.part(table.title, cells.index.to_numpy()), is_part=False), drawn)


def _draw_parquet(
    parts: list[Path], root: Path, title: str, hints: Hints, strata: Strata | None
) -> RawTable:
    """Each part numbers its own rows, so all can be gone over at once."""
    starts = np.cumsum([0, *(footer.num_rows for footer in footers(parts))]).tolist()
    with _connection(title) as connection:
        connection.execute("SET TimeZone = ?", [stored_zone(parts[-1])])
        relation = connection.read_parquet(
            [glob.escape(str(part.absolute())) for part in parts],
            union_by_name=True,
            hive_partitioning=any("=" in str(part.parent.relative_to(root)) for part in parts),
        )
        names = ["" if name.startswith("__index_level_") else name for name in relation.columns]
        position = f"{starts}[1 + file_index::BIGINT] + " * (len(parts) > 1) + "file_row_number"
        return _drawn_rows(_Scan.of(relation, _outline(title, names, 1), position), hints, strata)


def _draw_delimited(path: Path, title: str, hints: Hints, strata: Strata | None) -> RawTable:
    """The layout is found as in any other file, and every cell comes as text."""
    layout, delimiter = layout_of(path, title, hints)
    outline = _outline(title, layout.names, layout.n_above + 1)
    details = {"notes": (*layout.notes,), "has_header": not hints.no_header, "delimiter": delimiter}
    with _connection(title) as connection:
        relation = connection.read_csv(
            glob.escape(str(path.absolute())),
            columns={f"c{j}": "VARCHAR" for j in range(len(layout.names))},
            **{"auto_detect": False, "header": False, "skiprows": layout.n_above, "sep": delimiter},
            **{"quotechar": '"', "escapechar": '"', "hive_partitioning": False},
            **{"ignore_errors": hints.ragged == "skip", "null_padding": hints.ragged == "pad"},
        )
        return _drawn_rows(_Scan.of(relation, replace(outline, **details)), hints, strata)  # type: ignore[arg-type]


@contextmanager
def _connection(title: str) -> Iterator[Any]:
    try:
        with duckdb.connect(config=_OFFLINE) as connection:  # type: ignore[arg-type]
            connection.execute("SET enable_progress_bar = false")
            yield connection
    except duckdb.Error as error:
        cause = " ".join(str(error).partition("\nPossible")[0].split())[:300]
        raise InputError(f"No rows can be drawn from {title}. {cause}") from error


def _outline(title: str, names: list[str], first_row: int = 0) -> RawTable:
    return RawTable(title, [*names], pd.Index([first_row]), lambda _: pd.Series([None]))


def _drawn_rows(scan: _Scan, hints: Hints, strata: Strata | None) -> RawTable:
    cells, drawn = _draw(scan, hints, strata)
    outline = scan.outline
    outline = replace(outline, positions=cells.index.to_numpy())
    cells.index = cells.index.rename(None) + outline.rows[0]
    cells.columns = [outline.names[int(name[1:])] for name in cells]
    table = RawTable.of_frame(outline.title, cells)
    return _noted(replace(outline, names=table.names, rows=table.rows, column=table.column), drawn)


def _noted(table: RawTable, drawn: Drawn) -> RawTable:
    skipped = f", and skipped {drawn.n_skipped:,} that are in no sample" * bool(drawn.n_skipped)
    cause = f"{table.title}: drew {len(table.rows):,} of {drawn.n_rows:,} rows{skipped}."
    notes = [Diagnostic("subsample", cause)] * (len(table.rows) < drawn.n_rows + drawn.n_skipped)
    return replace(table, notes=(*table.notes, *notes), drawn=drawn)


def _draw(
    scan: _Scan, hints: Hints, strata: Strata | None, held: RawTable | None = None
) -> tuple[pd.DataFrame, Drawn]:
    """Each unit gets a lot, by a hash of its place or its group. A stratum's lowest are drawn."""
    assert hints.subsample
    (most, seed, block), catalogue = hints.subsample, Catalogue([scan.outline], Remarks())

    def column(name: str, keyword: str) -> str:
        return f"c{scan.outline.names.index(catalogue.find(name, keyword))}"

    value = column(strata.column, strata.keyword) if strata else "0"
    kind = dict(zip(scan.relation.columns, map(str, scan.relation.types), strict=True)).get(value)
    key = f"hash({_coarse(value, kind) if strata and strata.is_coarse else value})"
    keys, stratum = _keys(scan, key, value, strata, held)
    sizes = np.bincount(stratum[stratum >= 0], keys["n"][stratum >= 0])
    n_skipped = int(keys["n"].sum() - sizes.sum())
    if (keys := keys.assign(stratum=stratum)[stratum >= 0]).empty and strata:
        raise InputError(f'Column "{strata.column}" is empty.')

    unit = f"position // {block}" if block > 1 else "position"
    if hints.group:
        group = f"lower(trim({column(hints.group, 'groups')}::VARCHAR))"
        # Rows with no group are drawn singly, so that the reader meets them and says so.
        unit = f"coalesce(nullif({group}, ''), 'row ' || position)"
    lot = f"hash(xor(hash({unit}), {seed}::UBIGINT)) >> 11"
    # Six deviations more than are wanted, so that too few come once in a billion times.
    limits = (2.0**53 * np.minimum(1, (most + 6 * most**0.5 + 40) / sizes.clip(1))).astype(int)
    chosen = "COLUMNS('^c')"
    if hints.columns and not held:
        wanted = {*map(fold, [*hints.columns, hints.group or "", strata.column if strata else ""])}
        wanted |= {fold(part) for name in wanted for part in name.split(",")}
        names = enumerate(scan.outline.names)
        chosen = ", ".join(f"c{j}" for j, name in names if fold(name) in wanted) or chosen
    rows = scan.query(
        f"SELECT position, lot, stratum, {chosen} "
        f"FROM (SELECT *, {lot} AS lot FROM rocarc_rows WHERE lot < {limits.max()}) "
        f"JOIN (SELECT unnest({keys['key'].tolist()}::UBIGINT[]) AS key, "
        f"unnest({keys['stratum'].tolist()}) AS stratum) ON key = {key} "
        f"WHERE lot < {limits.tolist()}[stratum + 1]"
    )
    # The rows of a unit share their lot, so it is drawn whole or not at all.
    rows = rows[rows.groupby("stratum")["lot"].rank(method="max") <= most].sort_values("position")
    if rows.empty:
        raise InputError(f"{scan.outline.title}: no whole group fits in {most:,} rows.")
    rows = rows.set_index("position")
    return rows.iloc[:, 2:], Drawn(rows["stratum"].to_numpy(), int(sizes.sum()), n_skipped)


def _keys(
    scan: _Scan, key: str, value: str, strata: Strata | None, held: RawTable | None
) -> tuple[pd.DataFrame, Integers]:
    """Each distinct key with its count of rows, in order of appearance; and its stratum."""
    keys = scan.query(
        f"SELECT {key} AS key, min({value}) AS value, count(*) AS n, min(position) AS first "
        f"FROM rocarc_rows GROUP BY key ORDER BY first"
        if strata
        else f"SELECT {key} AS key, count(*) AS n FROM rocarc_rows"
    )
    if not keys["n"].sum():
        raise EmptyError(f"{scan.outline.title} is empty.")
    if not strata:
        return keys, np.zeros(1, int)
    name = Catalogue([scan.outline], Remarks()).find(strata.column, strata.keyword)
    cells = keys["value"].set_axis(keys["first"] + scan.outline.rows[0])
    table = replace(scan.outline, names=[name], rows=cells.index, column=lambda _: cells)
    if held:
        table = held.part(held.title, keys["first"].to_numpy())
    return keys, strata.assign(table, keys["n"].to_numpy())


def _coarse(column: str, kind: str | None) -> str:
    """Moments that lie minutes apart count as one key, or there would be one for every row."""
    if kind == "VARCHAR":
        return rf"regexp_replace({column}, '(\d:\d)\d(:\d\d([.,]\d+)?)?', '\1')"
    return f"epoch_us({column}) // {_QUARTER_HOUR}" if "TIMESTAMP" in str(kind) else column
