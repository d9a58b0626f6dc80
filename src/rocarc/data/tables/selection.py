"""From two tables, or one with a label, to two samples with the same columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from rocarc.data.pair import Pair
from rocarc.data.tables.cells import read_columns
from rocarc.data.tables.labels import split_by_label
from rocarc.data.tables.matching import Catalogue
from rocarc.data.tables.source import Options, Source
from rocarc.data.tables.spelling import listed, merge_spellings
from rocarc.errors import InputError


@dataclass(frozen=True)
class Selection:
    """The command-line flags of the same names, which give columns their roles."""

    label: str | None = None
    positive: str | None = None
    group: str | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    text: Sequence[str] = ()


def select_pair(sources: list[Source], selection: Selection, options: Options) -> Pair:
    """Only the columns that are used are interpreted, so an ignored one cannot stop the run."""
    catalogue = Catalogue(sources)
    label = None if selection.label is None else catalogue.find("--label", selection.label)
    group = None if selection.group is None else catalogue.find("--group", selection.group)
    markers = list(dict.fromkeys(name for name in (label, group) if name))
    features = _features(catalogue, selection, markers)
    as_text = [*markers, *catalogue.find_all("--text", selection.text)]
    frames = _read(catalogue, [*features, *markers], as_text, options)

    notes = [note for source in sources for note in source.notes]
    if identifiers := [name for name in features if _is_identifier([f[name] for f in frames])]:
        notes.append(
            f"No text repeats in {listed(identifiers)}, which therefore tells the models nothing."
        )
    names = (sources[0].title, sources[-1].title)
    if label:
        names, frames = split_by_label(frames[0], label, selection.positive, notes)
    first, second = frames
    groups = (first[group], second[group]) if group else None
    return Pair(names, (first[features], second[features]), notes, groups)


def _features(catalogue: Catalogue, selection: Selection, markers: list[str]) -> list[str]:
    """The columns asked for, or else those that all tables have, less the ones set aside."""
    asked = catalogue.find_all("--columns", selection.columns)
    aside = {*markers, *catalogue.find_all("--ignore", selection.ignore)}
    shared = [name for name in catalogue.positions[0] if name in catalogue.positions[-1]]
    titles = " and ".join(source.title for source in catalogue.sources)
    if not shared:
        raise InputError(f"{titles} have no column in common.")
    accounted = {*shared, *aside}
    for source, own in zip(catalogue.sources, catalogue.positions, strict=True):
        if absent := [name for name in (*markers, *asked) if name not in own]:
            raise InputError(f'{source.title} has no column "{absent[0]}".')
        if not asked and (lone := [name for name in own if name not in accounted]):
            source.notes.append(f"Only {source.title} has {listed(lone)}; left out.")
    features = [name for name in asked or shared if name not in aside]
    if not features:
        raise InputError(f"No column of {titles} is left to compare.")
    return features


def _read(
    catalogue: Catalogue, names: list[str], as_text: list[str], options: Options
) -> list[pd.DataFrame]:
    """One frame a table, in which each column is of one kind and spelt one way."""
    tables = [
        read_columns(
            source, [own[n] for n in names], {own[n] for n in as_text if n in own}, options
        )
        for source, own in zip(catalogue.sources, catalogue.positions, strict=True)
    ]
    by_name = zip(names, zip(*tables, strict=True), strict=True)
    agreed = [_reconcile(name, columns, catalogue.sources) for name, columns in by_name]
    return [
        pd.DataFrame(dict(zip(names, columns, strict=True)))
        for columns in zip(*agreed, strict=True)
    ]


def _reconcile(
    name: str, columns: Sequence[pd.Series], sources: list[Source]
) -> Sequence[pd.Series]:
    kinds = [
        {"O": "text", "M": "dates"}.get(c.dtype.kind, "numbers") for c in columns if c.notna().any()
    ]
    if len(set(kinds)) > 1:
        raise InputError(
            f'Column "{name}" holds {kinds[0]} in {sources[0].title} and {kinds[1]} in '
            f"{sources[1].title}. Read it as categories with --text, or leave it out with --ignore."
        )
    return merge_spellings(columns) if "text" in kinds else columns


def _is_identifier(columns: list[pd.Series]) -> bool:
    return all(column.dtype.kind == "O" for column in columns) and pd.concat(columns).is_unique
