"""From two tables, or one with a label, to two samples with the same columns."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from rocarc.data.pair import Pair
from rocarc.data.tables.cells import read_columns
from rocarc.data.tables.source import Options, Source
from rocarc.data.tables.spelling import fold, merge_spellings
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
    """Match columns by name, whatever their order, spaces or letter case."""
    sources = _lend_names(sources)
    positions = _positions(sources)
    shown = {
        key: source.names[j]
        for source, own in reversed(list(zip(sources, positions, strict=True)))
        for key, j in own.items()
    }

    def keys(flag: str, names: Sequence[str | None]) -> list[str]:
        return [key for name in names if name is not None for key in _find(flag, name, shown)]

    label, group = keys("--label", [selection.label])[:1], keys("--group", [selection.group])[:1]
    wanted = keys("--columns", selection.columns)
    for source, own in zip(sources, positions, strict=True):
        if absent := [key for key in (*group, *wanted) if key not in own]:
            raise InputError(f'{source.title} has no column "{shown[absent[0]]}".')
    unwanted = {*label, *group, *keys("--ignore", selection.ignore)}
    candidates = [key for key in dict.fromkeys(wanted or positions[0]) if key not in unwanted]
    features = [key for key in candidates if key in positions[-1]]
    if not features:
        cause = " and ".join(source.title for source in sources)
        shared = positions[0].keys() & positions[-1].keys()
        raise InputError(
            f"No column of {cause} is left to compare."
            if shared
            else f"{cause} have no column in common."
        )

    as_text, needed = (
        {*label, *group, *keys("--text", selection.text)},
        list(dict.fromkeys([*features, *label, *group])),
    )
    tables = []
    for source, own in zip(sources, positions, strict=True):
        if lone := [shown[key] for key in own if key not in {*features, *unwanted} and not wanted]:
            source.notes.append(f"Only {source.title} has {_listed(lone)}; left out.")
        read = read_columns(
            source, [own[key] for key in needed], {own.get(key, -1) for key in as_text}, options
        )
        tables.append(dict(zip(needed, read, strict=True)))
    notes = [note for source in sources for note in source.notes]
    for key in needed:
        columns = [_whole_numbers(table[key]) if key in as_text else table[key] for table in tables]
        for table, column in zip(tables, _reconcile(shown[key], columns, sources), strict=True):
            table[key] = column
    frames = [pd.DataFrame(table) for table in tables]
    if identifiers := [shown[key] for key in features if _is_identifier(frames, key)]:
        notes.append(
            f"No text repeats in {_listed(identifiers)}, which therefore tells the models nothing."
        )

    names = (sources[0].title, sources[-1].title)
    if label:
        names, frames = _split(frames[0], label[0], shown[label[0]], selection.positive, notes)
    first, second = (
        frame[features].set_axis([shown[key] for key in features], axis=1) for frame in frames
    )
    groups = (frames[0][group[0]], frames[1][group[0]]) if group else None
    return Pair(names, (first, second), notes, groups)


def _lend_names(sources: list[Source]) -> list[Source]:
    """An array has no names, and takes the other table's if it is as wide."""
    lenders = [source for source in sources if source.has_header]
    if len(lenders) == len(sources) or not lenders:
        if not lenders and len({len(source.names) for source in sources}) > 1:
            widths = " and ".join(f"{s.title} has {len(s.names)}" for s in sources)
            raise InputError(f"The columns have no names, and their counts differ: {widths}.")
        return sources
    lender = lenders[0]
    if len(sources[0].names) == len(sources[1].names):
        lender.notes.append("One table has no column names, so columns are matched by position.")
        return [replace(source, names=lender.names) for source in sources]
    return sources


def _positions(sources: list[Source]) -> list[dict[str, int]]:
    """Each table's columns by key: the folded name, unless one table has names that fold alike."""
    repeated = set()
    for source in sources:
        named = Counter(filter(None, source.names))
        if twice := [name for name, count in named.items() if count > 1]:
            raise InputError(f'{source.title} has two columns called "{twice[0]}". Rename one.')
        repeated |= {key for key, count in Counter(map(fold, named)).items() if count > 1}
        unnamed = [j for j, name in enumerate(source.names) if not name]
        for j, column in zip(unnamed, source.read(unnamed), strict=True):
            if column.astype("string").str.strip().fillna("").ne("").any():
                source.notes.append(
                    f"{source.title}: column {j + 1} has no name, like a saved index; left out."
                )
    return [
        {
            name if fold(name) in repeated else fold(name): j
            for j, name in enumerate(source.names)
            if name
        }
        for source in sources
    ]


def _find(flag: str, name: str, shown: dict[str, str]) -> list[str]:
    """A column's name, or several with commas between."""
    if found := [key for key in (name, fold(name)) if key in shown]:
        return found[:1]
    if "," in name:
        return [key for part in name.split(",") for key in _find(flag, part, shown)]
    close = difflib.get_close_matches(fold(name), shown, 3)
    hint = (
        f"Did you mean {_listed([shown[key] for key in close])}?"
        if close
        else f"There are {_listed(list(shown.values()))}."
    )
    raise InputError(f'{flag}: there is no column "{name}". {hint}')


def _whole_numbers(column: pd.Series) -> pd.Series:
    """One program saves the label 1 where another saves 1.0."""
    return column.map(
        {text: re.sub(r"^(-?\d+)[.,]0$", r"\1", text) for text in column.dropna().unique()}
    ).astype(object)


def _reconcile(name: str, columns: list[pd.Series], sources: list[Source]) -> list[pd.Series]:
    kinds = [
        {"O": "text", "M": "dates"}.get(c.dtype.kind, "numbers") for c in columns if c.notna().any()
    ]
    if len(set(kinds)) > 1:
        raise InputError(
            f'Column "{name}" holds {kinds[0]} in {sources[0].title} and {kinds[1]} in '
            f"{sources[1].title}. Read it as categories with --text, or leave it out with --ignore."
        )
    return merge_spellings(columns) if "text" in kinds else columns


def _is_identifier(frames: list[pd.DataFrame], key: str) -> bool:
    columns = [frame[key] for frame in frames]
    return all(column.dtype.kind == "O" for column in columns) and pd.concat(columns).is_unique


def _split(
    frame: pd.DataFrame, key: str, column: str, positive: str | None, notes: list[str]
) -> tuple[tuple[str, str], list[pd.DataFrame]]:
    labels = frame[key].dropna()
    if unlabelled := len(frame) - len(labels):
        notes.append(
            f'Left out {unlabelled:,} rows with no "{column}", the first being row '
            f"{frame[key].isna().idxmax()}."
        )
    classes = sorted(labels.unique(), key=fold)
    counted = f'Column "{column}" has {len(classes)} class{"" if len(classes) == 1 else "es"}'
    if len(classes) < 2:
        raise InputError(
            f"{counted} only ({_listed(classes) or 'it is empty'}), and two are needed."
        )
    if positive is None and len(classes) > 2:
        raise InputError(
            f"{counted} ({_listed(classes)}), and two are needed. --positive sets one against "
            "the rest."
        )
    chosen = [
        name
        for name in classes
        if fold(name) == fold(classes[-1] if positive is None else positive)
    ]
    if not chosen:
        raise InputError(
            f'--positive: column "{column}" has no "{positive}", only {_listed(classes)}.'
        )
    rest = [name for name in classes if name != chosen[0]]
    names = (
        f"{column} = {chosen[0]}",
        f"{column} = {rest[0]}" if len(rest) == 1 else f"{column} ≠ {chosen[0]}",
    )
    return names, [
        frame.loc[labels.index[side]] for side in (labels == chosen[0], labels != chosen[0])
    ]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names[:8]) + (
        f" and {len(names) - 8:,} more" if names[8:] else ""
    )
