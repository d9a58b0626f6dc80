"""A table cut into periods, or a file for each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arrays import Integers
from rocarc.diagnostics import Diagnostic, Remarks, refusal
from rocarc.errors import InputError
from rocarc.reading.api import check_paths, is_path, open_source
from rocarc.reading.catalogue import Catalogue
from rocarc.reading.columns.categories import Categories
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import Notation
from rocarc.reading.hints import Hints
from rocarc.reading.labels import in_order
from rocarc.reading.sample import DATES, Column
from rocarc.reading.sources.table import EmptyError, RawTable, Strata, skipped

# pandas' name for each, and how one is written. A week starts on Monday.
STEPS = {
    "hour": ("h", "%Y-%m-%d %H:00"),
    "day": ("D", "%Y-%m-%d"),
    "week": ("W", "%Y-%m-%d"),
    "month": ("M", "%Y-%m"),
}
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-._](\d\d?)[-._](\d{4})(?!\d)")
# Of a period's length: rows that stop this much earlier than usual stop plainly early.
_PLAINLY = 0.05


@dataclass
class History:
    """The periods that are needed, oldest first, and their rows."""

    names: list[Any] = field(default_factory=list)
    # Before any were drawn.
    n_rows: Any = None
    tables: list[RawTable] = field(default_factory=list)
    # For each table, the period of each row.
    periods: list[Integers] = field(default_factory=list)
    step: str = "period"
    starts: pd.DatetimeIndex | None = None
    column: str | None = None
    unfinished: dict[Any, Diagnostic] = field(default_factory=dict)


def cut_table(
    source: Any, column: str, every: str | None, most: int, hints: Hints, remarks: Remarks
) -> History:
    """The last ``most`` periods. With a subsample, they are cut before any row is drawn."""
    history = History()

    def assign(keys: RawTable, counts: Integers) -> Integers:
        cells = Catalogue([keys], remarks).cells_of(column, hints, "period")
        if cells.kinds.get(DATES, 0) > 0.5 and cells.name not in hints.text:
            period = _by_calendar(cells, every, most, history)
        elif every:
            cause = f'Column "{cells.name}" holds no dates to cut into {every}s.'
            raise refusal(cause, "Without every=STEP, each of its values is a period.")
        else:
            period = _by_value(cells, most, history)
        if n_lost := int(counts[np.isnan(period)].sum()):
            lost = skipped(keys.title, f'{n_lost:,} rows with no usable "{cells.name}"')
            is_many = n_lost > 0.01 * counts[period >= 0].sum() / len(history.names)
            (remarks.warnings if is_many else remarks.notes).append(lost)
        places = np.where((period >= 0) & (period < len(history.names)), period, -1).astype(int)
        history.n_rows = np.bincount(places + 1, counts, len(history.names) + 1)[1:].astype(int)
        has_times = history.starts is not None and not history.starts.is_normalized
        if has_times and not every and np.median(history.n_rows) < 2:
            cause = f'Nearly every row has a moment of its own in "{cells.name}".'
            raise refusal(cause, "Cut them into hours, days, weeks or months with every=STEP.")
        history.column = cells.name
        return places

    check_paths([source], hints)
    table = open_source(source, "table", hints, Strata(column, "period", assign, bool(every)))
    period = table.drawn.strata if table.drawn else assign(table, np.ones(len(table.rows), int))
    history.tables, history.periods = [table.part(table.title, period >= 0)], [period[period >= 0]]
    return history


def read_files(sources: Any, most: int, hints: Hints, remarks: Remarks) -> History:
    """Only the last ``most`` are read."""
    if not isinstance(sources, Mapping):
        if not (isinstance(sources, list | tuple) and len(sources) > 1):
            raise refusal("One table needs a column to cut it by:", "name it with period=COLUMN.")
        names = [str(own) if is_path(own) else k for k, own in enumerate(sources)]
        if len(set(names)) < len(names):
            raise InputError(f"{max(names, key=names.count)} is given twice.")
        sources = dict(zip(names, sources, strict=True))
        if all(isinstance(name, str) for name in names):
            sources = {name: name for name in _in_time_order([*map(str, names)], hints, remarks)}
    history = History([*sources][-most:], np.zeros(min(most, len(sources)), int))
    check_paths([sources[name] for name in history.names], hints)
    for k, name in enumerate(history.names):
        try:
            table = open_source(sources[name], str(name), hints)
        except EmptyError:
            continue
        history.n_rows[k] = table.drawn.n_rows if table.drawn else len(table.rows)
        history.tables.append(replace(table, is_part=True))
        history.periods.append(np.full(len(table.rows), k))
    return history


def _in_time_order(paths: list[str], hints: Hints, remarks: Remarks) -> list[str]:
    """A shell lists day10 before day2, and April first. Any other order is the user's own."""
    if paths not in (sorted(paths), sorted(paths, key=lambda path: re.sub(r"\W|_", "", path))):
        return paths
    ordered = sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path))
    stems = {Path(path).stem: path for path in ordered}
    ordered = [stems[stem] for stem in in_order([*stems])] if len(stems) == len(paths) else ordered
    if all(dates := [_YEAR_LAST.search(path) for path in paths]):
        texts = pd.Series(["/".join(found.groups()) for found in dates if found])
        cells = Cells(
            RawTable.of_frame("the files' names", texts.to_frame()), "date", texts, hints, remarks
        )
        ordered = [paths[k] for k in Notation(DATES).values(cells).argsort(kind="stable")]
    if ordered != paths:
        cause = f"The files are taken in order of time, which ends with {ordered[-1]}."
        remarks.notes.append(Diagnostic("file-order", cause))
    return ordered


def _by_value(cells: Cells, most: int, history: History) -> Any:
    """Each row's period, which is below 0 for one too long ago."""
    ((column, codes),) = Categories.of_labels([cells]).read(cells)
    if np.isnan(codes).all():
        raise InputError(f'Column "{cells.name}" is empty.')
    labels = in_order([*column.texts(pd.unique(codes[~np.isnan(codes)]))])[-most:]
    are_whole = all(re.fullmatch(r"-?(0|[1-9]\d*)", label) for label in labels)
    history.names = [*map(int, labels)] if are_whole else labels
    return np.where(np.isnan(codes), np.nan, pd.Index(labels).get_indexer(column.texts(codes)))


def _by_calendar(cells: Cells, every: str | None, most: int, history: History) -> Any:
    """The same for dates. A period with no rows is one too."""
    notation, column = Notation.shown_by([cells], DATES), Column(cells.name, DATES)
    moments = pd.DatetimeIndex(column.restored(notation.values(cells)))
    if notation.has_zones:
        zone = cells.hints.zone or getattr(cells.series.dtype, "tz", "UTC")
        moments = moments.tz_localize("UTC").tz_convert(zone).tz_localize(None)
    distinct = moments.dropna().unique().sort_values()
    step = every or _plain_step(distinct)
    if step:
        frequency, form = STEPS[step]
        oldest, newest = distinct[[0, -1]].to_period(frequency)
        periods = pd.period_range(end=newest, periods=min(most, (newest - oldest).n) + 1)
        starts, history.step = periods.start_time.as_unit("us"), step
        first, last = _cut_short(distinct, periods) if every else (False, False)
        if last:
            name, stop = starts[-1].strftime(form), column.shown(distinct.asi8[-1])
            cause = f"{name} is not judged: it looks unfinished, since its rows end at {stop}."
            history.unfinished[name] = Diagnostic("unfinished", cause)
        edges = starts.append(pd.DatetimeIndex([(periods[-1] + 1).start_time]).as_unit("us"))
        edges = edges[first : len(edges) - last][-most - 1 :]
    else:
        form, edges = "%Y-%m-%d" + " %H:%M:%S" * (not distinct.is_normalized), distinct[-most:]
        edges = edges.append(edges[-1:] + pd.Timedelta(1, "us"))
    history.starts, history.names = edges[:-1], [*edges[:-1].strftime(form)]
    return np.where(moments.isna(), np.nan, edges.searchsorted(moments, "right") - 1)


def _plain_step(distinct: pd.DatetimeIndex) -> str | None:
    """Dates that mostly follow each other are days."""
    is_daily = distinct.is_normalized and (distinct.diff() == pd.Timedelta(1, "D")).mean() > 0.5
    return "day" if is_daily else None


def _cut_short(distinct: pd.DatetimeIndex, periods: pd.PeriodIndex) -> tuple[bool, bool]:
    """Whether the first period's rows start plainly late, and the last one's stop plainly early."""
    moments = pd.Series(distinct, distinct.to_period(periods.freq))
    spans = moments.groupby(level=0).agg(["min", "max"]).reindex(periods)
    length = periods.end_time - periods.start_time
    late = ((spans["min"] - periods.start_time) / length).to_numpy()
    early = ((periods.end_time - spans["max"]) / length).to_numpy()
    if np.isfinite(late).sum() < 3:
        return False, False
    first, last = (own[0] > np.nanquantile(own[1:], 0.9) + _PLAINLY for own in (late, early[::-1]))
    return bool(first), bool(last)
