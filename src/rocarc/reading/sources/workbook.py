"""One sheet of an xlsx workbook.

Calamine lists the sheets and reads every cell. A sheet's XML is searched for three things. If a
program wrote formulas and stored no values, calamine reads blanks or zeros. One stray cell in a far
corner has it load a rectangle that exhausts the memory. And pandas reads merged cells as blanks,
while calamine's call for their ranges loads the sheet again, and differs between its versions.
"""

import re
import zipfile
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum

from rocarc.diagnostics import refusal
from rocarc.errors import InputError
from rocarc.reading.options import WORKBOOK, ReadOptions
from rocarc.reading.parsing.spelling import fold
from rocarc.reading.sources.body import Body, field_names
from rocarc.reading.sources.copies import File, name_or_reader
from rocarc.reading.sources.layout import find_layout
from rocarc.reading.sources.stream import Batch
from rocarc.reading.sources.table import TOP_ROWS, EmptyError, RawTable, check_size, skipped

# A shorter sheet cannot hold a sample, and is a cover or a note.
_SHORTEST_SHEET = 10
_FORMULA = re.compile(rb'<c r="(\w+)"([^>]*)><f\b(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]+)</v>)?')


def read_workbook(path: File, title: str, options: ReadOptions) -> RawTable:
    """Read the sheet that is named, or else the only one that is long enough for a sample."""
    as_stored = {"header": None, "dtype": object, "na_filter": False}
    try:
        with zipfile.ZipFile(name_or_reader(path)) as archive:
            check_size(title, n_bytes=sum(member.file_size for member in archive.infolist()))
            with pd.ExcelFile(name_or_reader(path), "calamine") as file:
                sources, sheets = {}, {}
                for name in _sheet_names(file.book.sheets_metadata, title, options.sheet):
                    sources[name] = _sheet_source(archive, name)
                    _check_extent(sources[name], title)
                    sheets[name] = pd.read_excel(file, name, **as_stored)
    except (zipfile.BadZipFile, KeyError, ParseError, CalamineError) as error:
        raise InputError(f"{title} is not a whole xlsx workbook, or has a password.") from error
    filled = [name for name, sheet in sheets.items() if not sheet.empty]
    if not filled:
        raise EmptyError(f"{title} is empty.")
    name, *others = [name for name in filled if len(sheets[name]) >= _SHORTEST_SHEET] or filled
    if others:
        cause = f"{title} has data in these sheets: {', '.join(filled)}."
        raise refusal(cause, "Name one with sheet=NAME.")
    cells = sheets[name].to_numpy(copy=True)
    check_size(title, rows=len(cells) - 1, columns=cells.shape[1])
    _fill_merged(cells, sources[name], title, options)
    table = _sheet_table(cells, title, options)
    if len(filled) > 1:
        what = f'the sheets too short for a sample, and read sheet "{name}"'
        table = table.with_notes(skipped(title, what))
    return _refusing_uncomputed_formulas(table, sources[name])


def _sheet_table(cells: Any, title: str, options: ReadOptions) -> RawTable:
    """Find the rows of data as in delimited text, and keep the types that their cells have."""
    layout = find_layout(title, cells[:TOP_ROWS].tolist(), options)
    texts = [pa.array(map(str, column), pa.string()) for column in cells.T]
    sheet = Batch(np.arange(1, len(cells) + 1), pa.table(texts, field_names(len(texts))))
    body = Body(title, layout, None, lambda: [[sheet]])
    rows = pd.Index(np.concatenate([batch.rows for batch in body.batches()]))
    return RawTable(
        title,
        layout.names,
        rows,
        lambda j: pd.Series(cells[rows - 1, j], rows, object),
        notes=tuple(body.notes),
        has_header=not options.no_header,
        format=WORKBOOK,
        empty_rows=np.concatenate(body.empty_rows),
    )


def _sheet_names(sheets: list[Any], title: str, wanted: str | None) -> list[str]:
    """Return the name of the sheet that is wanted, or else of each that is not hidden."""
    sheets = [sheet for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]
    if not wanted:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if names := [sheet.name for sheet in sheets if fold(sheet.name) == fold(wanted)]:
        return names
    cause = f"{title} has these sheets: {', '.join(sheet.name for sheet in sheets)}."
    raise refusal(cause, "Name one with sheet=NAME.")


def _sheet_source(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return a sheet's XML."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath("/xl", link.attrib["Target"]) for link in links}
    book = archive.read("xl/workbook.xml")
    sheets = {sheet.get("name"): sheet for sheet in fromstring(book).findall(".//{*}sheet")}
    file = next(files[value] for key, value in sheets[name].items() if key.endswith("}id"))
    source = archive.read(str(file)[1:])
    # Some programs store 0 for every formula, and ask for all to be computed later.
    if b"fullCalc" in book and not re.search(rb"</f><v>(?!0<)", source):
        return source.replace(b"</f><v>0</v>", b"</f>")
    return source


def _check_extent(source: bytes, title: str) -> None:
    """Refuse a sheet that one far cell makes too large, since it is loaded as a full rectangle."""
    corner = re.search(rb'dimension ref="\w+:(\w+)"', source[:4096])
    if corner and (size := _position(corner[1]))[0] * size[1] > 10**7:
        # A cell that is only formatted counts in the dimension, and is not loaded.
        filled = re.findall(rb'<c r="(\w+)"[^>/]*><[^/]', source) or [b"A1"]
        low, right = max(filled, key=_position), max(filled, key=lambda cell: _position(cell)[1])
        far = f"{title}, with data in {b' and '.join(dict.fromkeys([right, low])).decode()},"
        check_size(far, rows=_position(low)[0], columns=_position(right)[1])


def _fill_merged(cells: Any, source: bytes, title: str, options: ReadOptions) -> None:
    """Copy each merged range's value to all of its cells. A title is not spread sideways."""
    merged = re.findall(rb'mergeCell ref="(\w+):(\w+)"', source)
    ranges = [(*_position(first), *_position(last)) for first, last in merged]
    n_above = find_layout(title, cells[:TOP_ROWS].tolist(), options).n_above
    for top, left, bottom, right in ranges:
        block = cells[top - 1 : bottom, left - 1 : right if top > n_above else left]
        block[:] = block[:1, :1]


def _refusing_uncomputed_formulas(table: RawTable, source: bytes) -> RawTable:
    """Refuse a column, once it is used, if a program wrote formulas there and stored no value."""
    uncomputed = {
        _position(cell)[1] - 1: cell.decode()
        for cell, attributes, value in reversed(_FORMULA.findall(source))
        if not (value or b'"str"' in attributes) and _position(cell)[0] in table.rows
    }

    def column(j: int) -> pd.Series:
        if j in uncomputed:
            cause = f"{table.title}: formulas, as in {uncomputed[j]}, have no stored value."
            raise refusal(cause, "Save it from a spreadsheet program, or use ignore=[COLUMN].")
        return table.column(j)

    return replace(table, column=column)


def _position(cell: bytes) -> tuple[int, int]:
    """Return the row and the column of a cell such as B7, counted from 1."""
    letters = cell.rstrip(b"0123456789")
    column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(cell[len(letters) :]), column
