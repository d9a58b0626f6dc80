"""One sheet of an xlsx workbook. Its XML tells what the library leaves out."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring

import pandas as pd
from python_calamine import CalamineError

from rocarc.diagnostics import refusal
from rocarc.errors import InputError
from rocarc.reading.hints import Hints
from rocarc.reading.parsing.spelling import fold
from rocarc.reading.sources.layout import HEAD_ROWS, find_layout, grid_table
from rocarc.reading.sources.table import EmptyError, RawTable, check_size, skipped

# A shorter sheet cannot hold a sample, and is a cover or a note.
_SHORTEST_SHEET = 10
_FORMULA = re.compile(rb'<c r="(\w+)"([^>]*)><f\b(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]+)</v>)?')


def read_workbook(path: Path, title: str, hints: Hints) -> RawTable:
    """A sheet has the same titles, gaps and typing slips as a CSV file, but typed cells too."""
    as_stored = {"header": None, "dtype": object, "na_filter": False, "engine": "calamine"}
    try:
        sources = _sheet_sources(path, title, hints.sheet)
        sheets = pd.read_excel(path, list(sources), **as_stored) if sources else {}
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
    _fill_merged(cells, sources[name], title, hints)
    table = grid_table(title, iter(cells.tolist()), hints, typed=True)
    note = skipped(title, f'the sheets too short for a sample, and read sheet "{name}"')
    table = replace(table, notes=(*table.notes, *[note] * (len(filled) > 1)))
    return _refusing_bare_formulas(table, sources[name])


def _sheet_sources(path: Path, title: str, wanted: str | None) -> dict[str, bytes]:
    """The XML of the sheet that is wanted, or else of each that is not hidden."""
    with zipfile.ZipFile(path) as archive:
        check_size(title, n_bytes=sum(member.file_size for member in archive.infolist()))
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        files = {link.get("Id"): PurePosixPath("/xl", link.attrib["Target"]) for link in links}
        sheets = fromstring(book := archive.read("xl/workbook.xml")).findall(".//{*}sheet")
        sources = {}
        for sheet in sheets:
            name, is_shown = sheet.attrib["name"], sheet.get("state", "visible") == "visible"
            file = next(files[value] for key, value in sheet.items() if key.endswith("}id"))
            if "chartsheets" not in file.parts and fold(name) == fold(wanted or is_shown * name):
                sources[name] = archive.read(str(file)[1:])
                _check_extent(sources[name], title)
                # Some programs store 0 for every formula, and ask for all to be computed later.
                if b"fullCalc" in book and not re.search(rb"</f><v>(?!0<)", sources[name]):
                    sources[name] = sources[name].replace(b"</f><v>0</v>", b"</f>")
    if wanted and not sources:
        names = ", ".join(sheet.attrib["name"] for sheet in sheets)
        raise refusal(f"{title} has these sheets: {names}.", "Name one with sheet=NAME.")
    return sources


def _check_extent(source: bytes, title: str) -> None:
    """A sheet is loaded as a full rectangle, which one far cell can make too large."""
    corner = re.search(rb'dimension ref="\w+:(\w+)"', source[:4096])
    if corner and (size := _place(corner[1]))[0] * size[1] > 10**7:
        # A cell that is only formatted counts in the dimension, and is not loaded.
        filled = re.findall(rb'<c r="(\w+)"[^>/]*><[^/]', source) or [b"A1"]
        low, right = max(filled, key=_place), max(filled, key=lambda cell: _place(cell)[1])
        far = f"{title}, with data in {b' and '.join(dict.fromkeys([right, low])).decode()},"
        check_size(far, rows=_place(low)[0], columns=_place(right)[1])


def _fill_merged(cells: Any, source: bytes, title: str, hints: Hints) -> None:
    """Only the first cell of a merged range holds its value. A title is not spread sideways."""
    merged = re.findall(rb'mergeCell ref="(\w+):(\w+)"', source)
    ranges = [(*_place(first), *_place(last)) for first, last in merged]
    n_above = find_layout(title, cells[:HEAD_ROWS].tolist(), hints).n_above
    for top, left, bottom, right in ranges:
        block = cells[top - 1 : bottom, left - 1 : right if top > n_above else left]
        block[:] = block[:1, :1]


def _refusing_bare_formulas(table: RawTable, source: bytes) -> RawTable:
    """A program that writes formulas stores no value for them."""
    bare = {
        _place(cell)[1] - 1: cell.decode()
        for cell, attributes, value in reversed(_FORMULA.findall(source))
        if not (value or b'"str"' in attributes) and _place(cell)[0] in table.rows
    }

    def column(j: int) -> pd.Series:
        if j in bare:
            cause = f"{table.title}: formulas, as in {bare[j]}, have no stored value."
            raise refusal(cause, "Save it from a spreadsheet program, or use ignore=[COLUMN].")
        return table.column(j)

    return replace(table, column=column)


def _place(cell: bytes) -> tuple[int, int]:
    """The row and the column of a cell such as B7, from 1."""
    letters = cell.rstrip(b"0123456789")
    column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(cell[len(letters) :]), column
