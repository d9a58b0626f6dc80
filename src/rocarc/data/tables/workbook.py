"""One sheet of an xlsx workbook."""

import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from rocarc.data.tables.delimited import read_delimited
from rocarc.data.tables.source import Options, Source, check_size
from rocarc.data.tables.spelling import fold
from rocarc.errors import InputError

# A shorter sheet cannot hold a sample, and is a cover or a note.
_SHORTEST_SHEET = 10


def read_workbook(path: Path, title: str, options: Options, scratch: Path) -> Source:
    """A sheet has the same titles, gaps and typing slips as a CSV file, so it becomes one."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(title, n_bytes=sum(member.file_size for member in archive.infolist()))
        sheets = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InputError(f"{title} is not a whole xlsx workbook, or has a password.") from error
    filled = [name for name, sheet in sheets.items() if not sheet.empty]
    if not filled:
        raise InputError(f"{title} is empty.")
    if options.sheet:
        chosen = [name for name in filled if fold(name) == fold(options.sheet)]
    else:
        chosen = [name for name in filled if len(sheets[name]) >= _SHORTEST_SHEET] or filled
    if len(chosen) != 1:
        raise InputError(
            f"{title} has data in these sheets: {', '.join(filled)}. Name one with --sheet."
        )
    sheets[chosen[0]].to_csv(scratch / "sheet.csv", header=False, index=False)
    as_written = replace(options, delimiter=",", encoding="utf-8")
    source = read_delimited(scratch / "sheet.csv", title, as_written, scratch)
    if len(filled) > 1 and not options.sheet:
        source.notes.append(
            f'{title}: read sheet "{chosen[0]}"; the others are too short for a sample.'
        )
    return source
