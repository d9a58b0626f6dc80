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
from tests.reading.dirty import (
    AMBIGUOUS,
    COVER,
    OPEN_QUOTES,
    SAME,
    after_another_sheet,
    csv,
    save,
    with_row,
)

FLAGS = ["--label", "kind", "--json", "--model", "linear"]


def expected(table, *columns):
    sides = (
        table[table["kind"] == kind][list(columns or table.columns[:-1])]
        for kind in ("malade", "contrôle")
    )
    return pytest.approx(figures(compare(*sides, model="linear")))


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


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_what_is_ambiguous_names_the_flag_that_settles_it(name, table, rocarc):
    write, cause, flags, meant = AMBIGUOUS[name]
    assert rocarc(save(write(table)), *FLAGS).refused(cause, flags[0])
    assert figures(rocarc("t.csv", *FLAGS, *flags)) == expected(meant(table) if meant else table)


def test_a_first_row_of_data_is_not_taken_for_names(table, rocarc):
    assert rocarc(save(csv(table, header=False)), *FLAGS).refused("--no-header")


@pytest.mark.parametrize("row", OPEN_QUOTES)
def test_an_open_quote_does_not_swallow_rows(row, table, rocarc):
    assert rocarc(save(with_row(table, row)), *FLAGS, "--ragged", "skip").refused("row 51", "quote")


def test_several_sheets_need_a_choice(table, rocarc):
    after_another_sheet(table, table[:30], ("draft", "final"))
    assert rocarc("t.xlsx", *FLAGS).refused("draft, final", "--sheet")
    assert figures(rocarc("t.xlsx", *FLAGS, "--sheet", "Final")) == expected(table)


def test_a_cover_sheet_needs_none(table, rocarc):
    after_another_sheet(table, COVER, ("cover", "data"))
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
