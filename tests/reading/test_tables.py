import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocarc import compare
from rocarc.reading.parsing.numerals import parse_number
from rocarc.reading.sources import table as source
from tests.command import figures

FLAGS = ["--label", "kind", "--json", "--model", "linear"]


def csv(table, **options):
    return table.to_csv(index=False, **options)


def with_row(table, row):
    lines = csv(table).splitlines(keepends=True)
    return "".join([*lines[:50], row, *lines[50:]])


def save(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def expected(table, *columns):
    sides = (
        table[table["kind"] == kind][list(columns or table.columns[:-1])]
        for kind in ("malade", "contrôle")
    )
    return pytest.approx(figures(compare(*sides, model="linear")))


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
}


@pytest.mark.parametrize("name", SAME)
def test_one_answer_however_the_table_was_saved(name, table, rocarc):
    write, word = SAME[name]
    outcome = rocarc(save(write(table)), *FLAGS)
    assert outcome.status == 0, outcome.err
    assert figures(outcome) == expected(table)
    assert word in outcome.err if word else outcome.err == ""


@pytest.mark.parametrize("name", ["t[1].csv", "it's $x*.parquet", "t[1].parquet", "T.XLSX"])
def test_one_answer_in_every_format_and_file_name(name, table, rocarc):
    for decoy in ("t1.csv", "t1.parquet", "it's $xy.parquet"):
        save("decoy", decoy)
    if name.endswith("XLSX"):
        table.to_excel("t.xlsx", index=False, startrow=2, startcol=1)
        Path("t.xlsx").rename(name)
    else:
        table.to_parquet(name) if name.endswith("parquet") else save(csv(table), name)
    assert figures(rocarc(name, *FLAGS)) == expected(table)


def test_two_files_match_by_name_and_arrays_by_position(table, rocarc):
    first, second = (
        table[table["kind"] == kind][["weight", "height"]] for kind in ("malade", "contrôle")
    )
    save(csv(first, sep=";", decimal=","), "a.csv")
    save(csv(second.assign(extra=1).rename(columns=str.upper).iloc[:, ::-1]), "b.csv")
    np.save("b.npy", second.to_numpy().astype(">f8"))
    for other, word in (("b.csv", '"EXTRA"; left out'), ("b.npy", "by position")):
        outcome = rocarc("a.csv", other, *FLAGS[2:])
        assert figures(outcome) == expected(table, "weight", "height")
        assert word in outcome.err


def test_numbers_alone_with_semicolons_and_decimal_commas(table, rocarc):
    numbers = table.assign(kind=(table["kind"] == "malade") * 1.0)[["weight", "height", "kind"]]
    outcome = rocarc(
        save(csv(numbers, sep=";", decimal=",", header=False)),
        "--no-header",
        "--label",
        "column 3",
        *FLAGS[2:],
    )
    assert figures(outcome) == expected(table, "weight", "height")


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


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_what_is_ambiguous_names_the_flag_that_settles_it(name, table, rocarc):
    write, cause, flags, meant = AMBIGUOUS[name]
    assert rocarc(save(write(table)), *FLAGS).refused(cause, flags[0])
    assert figures(rocarc("t.csv", *FLAGS, *flags)) == expected(meant(table) if meant else table)


def test_a_first_row_of_data_is_not_taken_for_names(table, rocarc):
    assert rocarc(save(csv(table, header=False)), *FLAGS).refused("--no-header")


@pytest.mark.parametrize("row", ['1,2024-01-01,"Bern,1,malade\n', '1,2024-01-01,Bern,1,"malade\n'])
def test_an_open_quote_does_not_swallow_rows(row, table, rocarc):
    assert rocarc(save(with_row(table, row)), *FLAGS, "--ragged", "skip").refused("row 51", "quote")


def test_several_sheets_need_a_choice(table, rocarc):
    with pd.ExcelWriter("t.xlsx") as book:
        table[:30].to_excel(book, sheet_name="draft", index=False)
        table.to_excel(book, sheet_name="final", index=False)
    assert rocarc("t.xlsx", *FLAGS).refused("draft, final", "--sheet")
    assert figures(rocarc("t.xlsx", *FLAGS, "--sheet", "Final")) == expected(table)


def test_a_cover_sheet_needs_none(table, rocarc):
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"Read me": ["Exported in March"]}).to_excel(book, sheet_name="cover")
        table.to_excel(book, sheet_name="data", index=False)
    outcome = rocarc("t.xlsx", *FLAGS)
    assert figures(outcome) == expected(table)
    assert 'read sheet "data"' in outcome.err


@pytest.mark.parametrize("share", [0.4, 1])
def test_numbers_read_as_text_get_a_word(share, table, rocarc):
    table["weight"] = table["weight"].astype(str) + np.where(
        np.arange(160) < 160 * share, " kg", ""
    )
    assert '"weight": it is read as text' in rocarc(save(csv(table)), *FLAGS).err


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
def test_input_past_a_limit_is_refused(limit, table, rocarc, monkeypatch):
    table.to_parquet("t.parquet")
    table.to_excel("t.xlsx", index=False)
    np.save("t.npy", np.ones((20, 5)))
    monkeypatch.setattr(source, limit, 4)
    for name in (save(csv(table)), "t.parquet", "t.xlsx", "t.npy"):
        assert rocarc(name, *FLAGS).refused(f"over the limit of 4 {limit[4:].lower()}")


@given(st.integers(-(10**11), 10**11), st.sampled_from([".,", ",.", ", ", ",\xa0", ".'"]))
def test_any_grouped_number_reads_back(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(".,-", marks + "−"))
    assert parse_number(text, marks[0]) == cents / 100


@pytest.mark.parametrize("end", ["\r", "\n", "\r\n"])
def test_the_row_limit_holds_however_lines_end(end, table, rocarc, monkeypatch):
    monkeypatch.setattr(source, "MAX_ROWS", 100)
    monkeypatch.delattr("rocarc.reading.sources.delimited.Body")
    assert rocarc(save(csv(table, lineterminator=end)), *FLAGS).refused("100 rows")


def test_a_stray_cell_far_away_is_named(table, rocarc):
    with pd.ExcelWriter("t.xlsx") as book:
        table.to_excel(book, sheet_name="data", index=False)
        book.sheets["data"]["XFD1048576"] = "x"
    assert rocarc("t.xlsx", *FLAGS).refused("XFD1048576")


def test_a_date_that_contradicts_the_flag_is_named(table, rocarc):
    save(csv(table.assign(when="03/25/2024")))
    assert rocarc("t.csv", *FLAGS, "--date-order", "dmy").refused('"03/25/2024" in row')


@pytest.mark.parametrize("form", ["row names", "spaces"])
def test_tables_as_r_writes_them(form, table, rocarc):
    if form == "row names":
        text, flags = table.to_csv(sep="\t", index_label=False), []
    else:
        text, flags = csv(table, sep=" ", na_rep="NA"), ["--delimiter", "space"]
    assert figures(rocarc(save(text), *FLAGS, *flags)) == expected(table)
