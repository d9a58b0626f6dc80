"""Tables as people really save them. `DIRTY`, at the end, gathers all for the property tests.

Each writer takes the fixture `table`, and writes into the working folder.
"""

import bz2
import gzip
import io
import lzma
import unicodedata
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

N = 120


def csv(table, **options):
    return table.to_csv(index=False, **options)


def with_row(table, row):
    lines = csv(table).splitlines(keepends=True)
    return "".join([*lines[:50], row, *lines[50:]])


def save(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


# How the table was saved; and a word that the warning must have, where one is due.
SAME = {
    "clean": (csv, ""),
    "byte-order mark": (lambda t: csv(t).encode("utf-8-sig"), ""),
    "utf-16 with tabs": (lambda t: csv(t, sep="\t").encode("utf-16"), ""),
    "windows-1252": (lambda t: csv(t).encode("cp1252"), "Windows-1252"),
    "decomposed accents": (
        lambda t: csv(t[:80]) + unicodedata.normalize("NFD", csv(t[80:], header=False)),
        "",
    ),
    "crlf": (lambda t: csv(t, lineterminator="\r\n"), ""),
    "mixed line ends": (lambda t: csv(t).replace("\n", "\r\n", 9).replace("e\n", "e\r", 9), ""),
    "decimal commas": (lambda t: csv(t, sep=";", decimal=","), ""),
    "tabs and decimal commas": (lambda t: csv(t, sep="\t", decimal=","), ""),
    "quoted decimal commas": (lambda t: csv(t, decimal=","), ""),
    "thousands and currency": (lambda t: csv(t.assign(weight=t.weight.map("${:,.2f}".format))), ""),
    "title": (lambda t: "Export, March\n\n" + csv(t), "row 3"),
    "padded title": (lambda t: "Export,2024,,,\n,,,,\n" + csv(t), "row 3"),
    "title and semicolons": (lambda t: "Export, March\n" + csv(t, sep=";", decimal=","), "row 2"),
    "empty rows at the end": (lambda t: csv(t) + ",,,,\n\n  \n", ""),
    "empty row inside": (lambda t: with_row(t, "\n"), "1 empty rows"),
    "totals": (lambda t: csv(t) + "1234.5,,Total,,\n", "Total"),
    "trailing separator": (lambda t: csv(t).replace("\n", ",\n"), ""),
    "spaces": (lambda t: csv(t).replace(",", " , "), ""),
    "label case": (
        lambda t: csv(t).replace("malade", " MALADE\xa0", 9).replace("kind", "Kind "),
        "",
    ),
    "column order": (lambda t: csv(t[t.columns[::-1]]), ""),
    "saved index": (lambda t: t.to_csv(), "no name"),
    "NA": (lambda t: csv(t, na_rep="NA"), ""),
    "spreadsheet errors": (lambda t: csv(t, na_rep="#DIV/0!"), ""),
    "day first": (lambda t: csv(t, date_format="%d/%m/%Y"), ""),
    "month first": (lambda t: csv(t, date_format="%m/%d/%y"), ""),
    "month names": (lambda t: csv(t, date_format="%d %b %Y"), ""),
    "unlabelled row": (lambda t: with_row(t, "1.5,2024-01-01,Bern,1.5,\n"), "row 51"),
    "end-of-file mark": (lambda t: csv(t) + "\x1a", ""),
    "utf-32": (lambda t: ("\ufeff" + csv(t)).encode("utf-32-be"), ""),
    "no last line end": (lambda t: csv(t).rstrip(), ""),
    "a short row of totals": (lambda t: csv(t) + "1234.5,Total\n", "Total"),
    "quotes after spaces": (lambda t: csv(t, quoting=1).replace('","', '", "'), ""),
    "line ends in cells": (lambda t: csv(t.assign(city=t.city + "\r\n\n")), ""),
}


def thousands(table):
    return table.assign(weight=(table.weight.abs() + 1000).round())


# What is saved, a word of the message, the flags that settle it, and the table that was meant.
AMBIGUOUS = {
    "short row": (lambda t: with_row(t, "1,2\n"), "row 51 has fewer", ["--ragged", "skip"], None),
    "long row": (
        lambda t: with_row(t, "1,2,3,4,5,6\n"),
        "row 51 has more",
        ["--ragged", "skip"],
        None,
    ),
    "1,234": (
        lambda t: csv(thousands(t)[["weight", "kind"]], float_format="{:,.0f}".format),
        "decimals or thousands",
        ["--decimal", "point"],
        lambda t: thousands(t)[["weight", "kind"]],
    ),
    "01/02/2024": (
        lambda t: csv(t.assign(when=t.when.dt.strftime("01/%m/%Y"))),
        "day or the month",
        ["--date-order", "dmy"],
        lambda t: t.assign(when=pd.to_datetime(t.when.dt.strftime("%Y-%m-01"))),
    ),
    "numbers as names": (
        lambda t: csv(t[["weight", "kind"]], header=["0.5", "kind"]),
        "names or data",
        ["--header-row", "1"],
        lambda t: t[["weight", "kind"]],
    ),
}


def strftime(form):
    return lambda column: column.dt.strftime(form)


def each(write):
    return lambda column: column.map(write, na_action="ignore")


def as_it_is(column):
    return column


def moments(rng, unit, count):
    return pd.Timestamp("1995-01-01") + pd.to_timedelta(rng.integers(0, count, N), unit)


# For each kind of column: how to draw one, and the ways to spell it.
KINDS = {
    "measure": (
        lambda rng: rng.normal(size=N) * 10.0 ** rng.integers(-3, 6),
        [as_it_is, lambda c: c.astype("float32"), each(repr), each("{:.17e}".format)],
    ),
    "price": (
        lambda rng: rng.integers(0, 10**6, N) / 100,
        [
            as_it_is,
            lambda c: c.astype("float32"),
            each("${:,.2f}".format),
            each(lambda v: f"{v:_.2f}".replace(".", ",").replace("_", ".")),
            each("{:.0f}".format),
        ],
    ),
    "share": (
        lambda rng: rng.choice([0.05, 0.1, 0.25], N),
        [as_it_is, lambda c: c.astype("float32"), each("{:.0%}".format)],
    ),
    "count": (
        lambda rng: rng.integers(0, 500, N),
        [as_it_is, lambda c: c.astype("Int64"), each("{:05.0f}".format), each("{:.1f}".format)],
    ),
    "truth": (
        lambda rng: rng.random(N) < 0.5,
        [as_it_is, each(int), each(lambda v: str(v).upper())],
    ),
    "town": (
        lambda rng: rng.choice(["Zürich", "Saint Étienne", "Bern"], N),
        [as_it_is, each(str.upper), each(" {} ".format), lambda c: c.astype("category")],
    ),
    "day": (
        lambda rng: moments(rng, "D", 9000),
        [as_it_is, *map(strftime, ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%b %d, %Y", "%d-%b-%y"])],
    ),
    "moment": (
        lambda rng: moments(rng, "min", 10**6),
        [
            as_it_is,
            *map(strftime, ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%Y/%m/%d %I:%M %p"]),
            strftime("%Y-%m-%d %H:%M+02:00"),
            strftime("%Y-%m-%d"),
        ],
    ),
    "clock": (
        lambda rng: moments(rng, "min", 1440),
        [strftime("%H:%M"), strftime("%H:%M:%S"), strftime("%I:%M %p")],
    ),
}
FORMATS = {
    "a.csv": lambda t, path: t.to_csv(path, index=False),
    "b.csv": lambda t, path: t.to_csv(path, index=False, sep=";", decimal=",", na_rep="NA"),
    "c.tsv.gz": lambda t, path: t.to_csv(path, index=False, sep="\t", na_rep="\\N"),
    "d.parquet": lambda t, path: t.to_parquet(path),
    "e.feather": lambda t, path: t.to_feather(path),
    "f.xlsx": lambda t, path: t.to_excel(path, index=False),
    "frame": None,
}


def column(values):
    return pd.DataFrame({"v": list(values) * (N // len(values))})


DAYS = pd.date_range("1950-01-20 08:30", periods=N, freq="97D")
# Two spellings of one column, a word of the warning or error, and the keywords that settle it.
DOUBTFUL = {
    "decimals": ([1 / 3, 2 / 3, 1.0], [0.33, 0.67, 1.0], "round=", {"round": "v"}),
    "per cent": ([0.25, 0.5], ["25%", "50%"], "percent=", {"percent": "fraction"}),
    "century": (DAYS.normalize(), DAYS.strftime("%d-%b-%y"), "first_year=", {"first_year": 1950}),
    "zone": (DAYS.tz_localize("Asia/Tokyo"), DAYS, "zone=", {"zone": "Asia/Tokyo"}),
    "time cut off": (DAYS, DAYS.normalize(), "round=", {"round": "v"}),
    "thousands": (["1.234", "2.500"], ["1.234,0", "2.500"], "decimal=", {"decimal": "comma"}),
    "code for missing": ([1.5, np.nan], [1.5, -999], "missing=", {"missing": "-999"}),
    "word for missing": (["a", None], ["a", "unknown"], "missing=", {"missing": "Unknown"}),
}


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner.csv", content)
    return buffer.getvalue()


def parts(table, path):
    for k, (city, rows) in enumerate(table.groupby("city")):
        Path(path, f"city={city}").mkdir(parents=True)
        rows.drop(columns="city").to_parquet(Path(path, f"city={city}", f"part-{k}.parquet"))
    Path(path, "_SUCCESS").touch()


def packed(compress):
    return lambda t, path: Path(path).write_bytes(compress(t.to_csv(index=False).encode()))


WRITERS = {
    "t.csv.gz": packed(gzip.compress),
    "t.csv.bz2": packed(bz2.compress),
    "t.csv.xz": packed(lzma.compress),
    "t.zip": packed(zipped),
    "t.ndjson": lambda t, path: t.to_json(path, orient="records", lines=True, date_format="iso"),
    "returns.jsonl": lambda t, path: Path(path).write_text(
        t.to_json(orient="records", lines=True, date_format="iso"), newline="\r"
    ),
    "t.arrow": lambda t, path: t.to_feather(path),
    "t.dta": lambda t, path: t.to_stata(path, write_index=False, version=118),
    "folder": parts,
}


def workbook(table, change):
    table.to_excel("t.xlsx", index=False, sheet_name="data")
    book = openpyxl.load_workbook("t.xlsx")
    change(book)
    book.save("t.xlsx")
    return "t.xlsx"


def rewrite(path, member, old, new):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files[member] = files[member].replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
    assert old in files[member]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (files | {member: files[member].replace(old, new)}).items():
            archive.writestr(name, content)


def with_merged_cells(table):
    """The table must be sorted by city."""

    def merge(book):
        book["data"].insert_rows(1)
        book["data"]["A1"] = "A title across the table"
        book["data"].merge_cells("A1:E1")
        for rows in table.groupby("city").indices.values():
            book["data"].merge_cells(f"C{rows[0] + 3}:C{rows[-1] + 3}")

    return workbook(table, merge)


def with_bare_formulas(table):
    def write_formulas(book):
        for row in range(2, 162):
            book["data"][f"A{row}"] = f"=2*D{row}"

    return workbook(table, write_formulas)


def with_a_total_never_computed(table):
    return workbook(table, lambda book: book["data"].append(["=SUM(A2:A161)", None, "Total"]))


def with_a_hidden_sheet(table):
    def hide(book):
        sheet = book.create_sheet("lists")
        for row in [["code", "item"], *([k, "x"] for k in range(30))]:
            sheet.append(row)
        sheet.sheet_state = "hidden"

    return workbook(table, hide)


def after_another_sheet(table, other, names):
    with pd.ExcelWriter("t.xlsx") as book:
        other.to_excel(book, sheet_name=names[0], index=False)
        table.to_excel(book, sheet_name=names[1], index=False)
    return "t.xlsx"


def joined(table):
    """Four files with their headers and byte-order marks, one after the other."""
    pieces = (csv(table[start : start + 40]) for start in range(0, 160, 40))
    return save(b"".join(piece.encode("utf-8-sig") for piece in pieces))


def parquet(table, path="t.parquet", **settings):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(table), path, **{"row_group_size": 50, **settings})
    return Path(path).parts[0]


def two_parts(first, second):
    parquet(first, "t/0.parquet")
    return parquet(second, "t/1.parquet")


def below_a_key(table):
    """The folder that is named is itself a partition, whose key is no column of its rows."""
    parts(table, "date=2024-01-01")
    return "date=2024-01-01"


def with_a_picture(table):
    folder = two_parts(table[:80], table[80:])
    Path(folder, "plot.png").write_bytes(b"\x89PNG")
    return folder


def with_late_accent(table):
    """Only the last line shows the encoding."""
    plain = table.replace({"Zürich": "Zug", "Genève": "Sion", "contrôle": "sain"})
    return save((csv(plain) + "1.5,2024-01-01,Genève,1.5,sain\n").encode("cp1252"))


def with_stored_types(table):
    """Types that a detour through another engine would change."""
    rng = np.random.default_rng(0)
    waits = pd.to_timedelta(rng.integers(60, 9000, 160), "s")
    return table.assign(
        when=(table["when"] + waits).dt.tz_localize("+09:00"),
        city=table["city"].astype("category"),
        height=table["height"].astype("float32"),
        wait=waits.as_unit("ns"),
        month=table["when"].dt.to_period("M"),
        file_row_number=rng.integers(3, size=160),
        record=[{"a": k % 3, "b": {"c": "xy"[k % 2]}} for k in range(160)],
        pair=list(rng.normal(size=(160, 2))),
    )


def codes(*values):
    def write(table):
        return save(csv(table.assign(code=np.random.default_rng(0).choice(values, len(table)))))

    return write


class Dirty(NamedTuple):
    """A function that writes one file or two and returns their names, and the reader's keywords."""

    write: object
    keywords: dict | None = None


def text(write):
    return lambda table: save(write(table))


def at_its_name(name, write):
    def written(table):
        write(table, name)
        return name

    return written


def both_spellings(first, second):
    return lambda _: (parquet(column(first), "a.parquet"), save(csv(column(second)), "b.csv"))


def spelled(number, name):
    """A column of every kind, each in one of its spellings, with missing values."""

    def write(_):
        rng, columns = np.random.default_rng(number), {}
        for kind, (draw, spellings) in KINDS.items():
            values = pd.Series(draw(rng)).mask((rng.random(N) < 0.1) & (kind != "truth"))
            columns[kind] = spellings[number % len(spellings)](values)
        FORMATS[name](pd.DataFrame(columns), name)
        return name

    return write


def as_keywords(flags):
    keyword, value = flags[0][2:].replace("-", "_"), flags[1]
    return {keyword: int(value) if value.isdecimal() else value}


OPEN_QUOTES = ['1,2024-01-01,"Bern,1,malade\n', '1,2024-01-01,Bern,1,"malade\n']
COVER = pd.DataFrame({"Read me": ["Exported in March"]})
OTHERS = {
    "no header": Dirty(text(lambda t: csv(t, header=False, sep=";")), {"no_header": True}),
    "a first row of data": Dirty(text(lambda t: csv(t, header=False))),
    "row names": Dirty(text(lambda t: t.to_csv(sep="\t", index_label=False))),
    "spaces between": Dirty(text(lambda t: csv(t, sep=" ", na_rep="NA")), {"delimiter": "space"}),
    "padded rows": Dirty(text(lambda t: with_row(t, "1,2024-01-01\n")), {"ragged": "pad"}),
    "a named encoding": Dirty(
        text(lambda t: with_row(t, "1,2\n").encode("cp850")),
        {"encoding": "cp850", "ragged": "skip"},
    ),
    "a late accent": Dirty(with_late_accent),
    "joined files": Dirty(joined),
    "one column": Dirty(text(lambda t: csv(t[["height"]]))),
    "a row with no value": Dirty(text(lambda t: with_row(t, ",,,,\n")), {"empty_rows": "keep"}),
    "a row with no value, skipped": Dirty(
        text(lambda t: with_row(t, ",,,,\n")), {"empty_rows": "skip"}
    ),
    "a category called Total": Dirty(text(lambda t: csv(t.replace({"Bern": "Total"})))),
    "a stray word": Dirty(text(lambda t: csv(t).replace(",,", ",?!,", 1))),
    "units": Dirty(text(lambda t: csv(t.assign(weight=t.weight.astype(str) + " kg")))),
    "a scale": Dirty(codes("0", "1", "2", "3+")),
    "codes among numbers": Dirty(codes(*map(str, range(100, 160)), "136A")),
    "long codes": Dirty(codes("900000001", "900000002", "900000003")),
    "leading zeros": Dirty(codes("02139", "01002"), {"text": "code"}),
    "some columns": Dirty(text(csv), {"columns": "WEIGHT,city", "missing": "Bern"}),
    "truth values": Dirty(
        lambda t: (
            parquet(t.assign(paid=t.weight > 0), "a.parquet"),
            save(csv(t.assign(paid=np.where(t.weight > 0, "t", "f"))), "b.csv"),
        )
    ),
    **{
        f"open quote {k}": Dirty(text(lambda t, row=row: with_row(t, row)), {"ragged": "skip"})
        for k, row in enumerate(OPEN_QUOTES)
    },
    "merged cells": Dirty(lambda t: with_merged_cells(t.sort_values("city", ignore_index=True))),
    "bare formulas": Dirty(with_bare_formulas),
    "bare formulas, left out": Dirty(with_bare_formulas, {"ignore": "weight"}),
    "a total never computed": Dirty(with_a_total_never_computed),
    "a hidden sheet": Dirty(with_a_hidden_sheet),
    "a cover sheet": Dirty(lambda t: after_another_sheet(t, COVER, ("cover", "data"))),
    "a draft": Dirty(lambda t: after_another_sheet(t, t[:30], "ab"), {"sheet": "B"}),
    "stored types": Dirty(lambda t: parquet(with_stored_types(t))),
    "a saved index in Parquet": Dirty(lambda t: parquet(t.sample(frac=1, random_state=0))),
    "empty rows at the end of Parquet": Dirty(lambda t: parquet(t.reindex(range(230)))),
    "no ending": Dirty(lambda t: parquet(t, "folder/000000_0")),
    "Spark's old timestamps": Dirty(
        lambda t: parquet(t, use_deprecated_int96_timestamps=True, store_schema=False)
    ),
    "a key above the folder": Dirty(below_a_key),
    "a picture among the parts": Dirty(with_a_picture),
    "a part that lacks a column": Dirty(lambda t: two_parts(t[:80].drop(columns="city"), t[80:])),
    "parts of different types": Dirty(
        lambda t: two_parts(t[:80], t[80:].astype({"weight": str, "kind": "category"}))
    ),
}

DIRTY = {
    **{name: Dirty(text(write)) for name, (write, _) in SAME.items()},
    **{name: Dirty(text(write)) for name, (write, *_) in AMBIGUOUS.items()},
    **{
        f"{name}, settled": Dirty(text(write), as_keywords(flags))
        for name, (write, _, flags, _) in AMBIGUOUS.items()
    },
    **{name: Dirty(at_its_name(name, write)) for name, write in WRITERS.items()},
    **{
        f"{name}, settled": Dirty(both_spellings(first, second), keywords)
        for name, (first, second, _, keywords) in DOUBTFUL.items()
    },
    **{
        f"spellings in {name}": Dirty(spelled(number, name))
        for number, name in enumerate(name for name in FORMATS if FORMATS[name])
    },
    **OTHERS,
}
