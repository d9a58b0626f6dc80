"""What a library reads wrongly or in part is read rightly, or refused by name."""

import csv
import datetime
import gzip
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rocarc import InputError, compare, compare_many, monitor, read_samples
from rocarc.diagnostics import Remarks
from rocarc.reading.opening import open_table
from rocarc.reading.options import ReadOptions
from rocarc.reading.schema import Schema
from rocarc.reading.sources.formats import open_path
from tests.command import figures, remarks, same_values
from tests.reading import dirty

pytestmark = [
    pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning"),
    pytest.mark.usefixtures("rocarc"),
]


def test_merged_cells_hold_their_value_in_every_row(table):
    table = table.sort_values("city", ignore_index=True)
    assert same_values(*read_samples(table, dirty.with_merged_cells(table)))


@pytest.mark.parametrize("stored", [None, 0])
def test_formulas_with_no_value_are_refused_unless_their_column_is_left_out(stored, table):
    path = dirty.with_bare_formulas(table)
    if stored is not None:
        dirty.rewrite(path, "xl/worksheets/sheet1.xml", b"</f><v></v>", b"</f><v>0</v>")
    with pytest.raises(InputError, match="formulas, as in A2"):
        read_samples(table, path)
    assert same_values(*read_samples(table, path, ignore="weight"))


def test_a_total_that_was_never_computed_stops_nothing(table):
    path = dirty.with_a_total_never_computed(table)
    assert same_values(*read_samples(table, path))


def test_a_hidden_sheet_is_read_only_by_name(table):
    path = dirty.with_a_hidden_sheet(table)
    assert same_values(*read_samples(table, path))
    assert list(read_samples(path, path, sheet="lists")[0]) == ["code", "item"]


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("Delta", "_delta_log/0.json"),
        ("Iceberg", "metadata/v1.metadata.json"),
        ("Hudi", ".hoodie/a"),
    ],
)
def test_a_table_whose_log_replaces_files_is_refused_by_name(name, log, table):
    Path("t", log).parent.mkdir(parents=True)
    Path("t", log).touch()
    table.to_parquet("t/part-0.parquet")
    with pytest.raises(InputError, match=name):
        read_samples(table, "t")


@pytest.mark.parametrize("name", ["t.parq", "000000_0", "folder/000000_0"])
def test_parquet_is_known_by_its_first_bytes(name, table):
    Path(name).parent.mkdir(exist_ok=True)
    table.to_parquet(name)
    assert same_values(*read_samples(table, Path(name).parts[0]))


def test_a_picture_among_parquet_parts_is_skipped_with_a_note(table):
    first, second = read_samples(table, dirty.with_a_picture(table))
    assert same_values(first, second)
    assert "skipped 1 files that are not Parquet, such as plot.png" in remarks(first)


def test_a_folder_of_csv_files_is_refused_with_what_to_do(table, rocarc):
    Path("parts").mkdir()
    table.to_csv("parts/monday.csv")
    assert rocarc("parts", "--label", "kind").refused("monday.csv", "name each CSV file")


def test_only_the_last_line_shows_the_encoding(table, small_batches):
    first, _ = read_samples(*[dirty.with_late_accent(table)] * 2)
    assert (first["city"].iloc[-1], "Windows-1252" in remarks(first)) == ("Genève", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_alone_is_an_empty_file(encoding, table):
    path = dirty.save("".encode(encoding))
    with pytest.raises(InputError, match="is empty"):
        read_samples(table, path)
    assert monitor({**dict.fromkeys(range(40), table), 40: path})[40].n_rows == 0


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(*[st.text('ab,;" \n\r\té', max_size=5)] * 2), min_size=1, max_size=12),
    st.sampled_from(",;\t§"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([None, 3]),
)
def test_whatever_pythons_csv_module_writes_reads_back(monkeypatch, rows, delimiter, end, most):
    monkeypatch.setattr("rocarc.reading.sources.delimited._BLOCK_CHARACTERS", 20)
    rows = [(*row, str(number)) for number, row in enumerate(rows)]
    with Path("t.csv").open("w", encoding="utf-8", newline="") as file:
        quoting = csv.QUOTE_MINIMAL if end == "\r\n" else csv.QUOTE_ALL
        writer = csv.writer(file, delimiter=delimiter, lineterminator=end, quoting=quoting)
        writer.writerows([("x", "y", "n"), *rows])
    keywords = {"delimiter": delimiter, "header_row": 1, "subsample": most}
    opened = open_table("t.csv", "table", ReadOptions.checked("compare", keywords)).table
    assert len(opened.rows) == min(len(rows), most or len(rows))
    for j in range(3):
        found = [cell.split() for cell in opened.column(j).fillna("")]
        assert found == [rows[number - 2][j].split() for number in opened.rows]


def test_far_dates_in_sparks_old_timestamps():
    table = pd.DataFrame({"until": np.array(["2021-03-01", "9999-12-31"] * 9, "M8[us]")})
    pq.write_table(
        pa.table(table), "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert read_samples(table, "t.parquet")[1]["until"].max().year == 9999


def test_stata_codes_that_share_a_label():
    labels = {"v": {1: "yes", 8: "other", 9: "other"}}
    pd.DataFrame({"v": [1, 8, 9]}).to_stata("t.dta", write_index=False, value_labels=labels)
    assert list(read_samples("t.dta", "t.dta")[0]["v"]) == ["yes", "other", "other"]


@pytest.mark.parametrize("columns", [["weight", "city"], ["kind", "city"]])
def test_a_header_that_comes_again_in_joined_files_is_skipped(columns, table):
    first, second = read_samples(table[columns], dirty.joined(table[columns]))
    assert same_values(first, second)
    assert "repeat the column names" in remarks(first)


def test_bins_and_periods_survive_feather(table):
    table = table.assign(
        when=table.when.dt.to_period("M"), height=pd.cut(table.height, [0, 1.5, 2])
    )
    table.to_feather("t.feather")
    assert same_values(*read_samples(table, "t.feather"))


def test_one_line_of_json_is_one_row(rocarc):
    Path("t.jsonl").write_text('{"x": 1}\n')
    assert read_samples("t.jsonl", "t.jsonl")[0]["x"].tolist() == [1]
    assert rocarc("t.jsonl", "t.jsonl").refused("Too few rows")


def test_json_lines_may_mix_types_and_hold_long_numbers():
    rows = [{"x": 1.5, "id": 10**21}, {"x": "NA", "id": 2 * 10**21}]
    Path("t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    read, _ = read_samples("t.jsonl", "t.jsonl")
    assert read["x"].fillna(0).tolist() == [1.5, 0]
    assert read["id"].tolist() == [1e21, 2e21]


@pytest.mark.parametrize(("name", "codec"), [("GZ", "gzip"), ("bz2", "bz2"), ("ZST", "zstd")])
def test_a_file_that_was_compressed_in_pieces_is_read_whole(name, codec):
    """Parallel compressors write such files, and bgzip ends them with an empty piece."""
    with Path(f"t.csv.{name}").open("wb") as file:
        for piece in (b"x\n1\n", b"2\n", b""):
            sink = pa.BufferOutputStream()
            with pa.CompressedOutputStream(sink, codec) as stream:
                stream.write(piece)
            file.write(sink.getvalue())
    assert read_samples(file.name, file.name)[0]["x"].tolist() == [1, 2]


def test_zeros_after_a_compressed_file_are_passed_over():
    Path("t.csv.gz").write_bytes(gzip.compress(b"x\n1\n2\n").ljust(512, b"\0"))
    assert read_samples("t.csv.gz", "t.csv.gz")[0]["x"].tolist() == [1, 2]


def test_a_csv_file_needs_no_link(table, monkeypatch):
    monkeypatch.delattr("os.symlink")
    table.to_csv("t[1].csv", index=False)
    assert same_values(*read_samples(table, "t[1].csv"))


FRAMES = {
    "polars": pl.from_pandas,
    "lazy": lambda table: pl.from_pandas(table).lazy(),
    "arrow": pa.table,
    "stream": lambda table: pa.table(table).to_reader(),
    "duckdb": lambda table: duckdb.from_arrow(pa.table(table)),
    "path": lambda table: table.to_parquet(path := f"{len(table)}.parquet") or Path(path),
}


@pytest.mark.parametrize("library", FRAMES)
def test_every_source_comes_in_by_one_door(library, table):
    table["when"] = table["when"].dt.tz_localize("Asia/Tokyo")
    options = {"model": "linear", "ignore": ["kind"], "missing": "Bern"}
    sides = [table[table["kind"] == kind] for kind in ("malade", "contrôle")]
    expected = figures(compare(*sides, **options))
    assert figures(compare(*map(FRAMES[library], sides), **options)) == expected
    assert figures(compare(FRAMES[library](table), label="kind", **options)) == expected
    many = compare_many(FRAMES[library](table), by="kind", reference_part="malade", **options)
    assert figures(many["contrôle"]) == expected


def test_polars_records_arrays_categories_and_times():
    frame = pl.DataFrame({"x": [1.5, 2.5], "v": ["u", "w"], "t": [datetime.time(8, 30)] * 2})
    frame = frame.with_columns(
        pl.struct("x").alias("record"),
        pl.concat_arr("x", "x").alias("pair"),
        pl.col("v").cast(pl.Categorical),
    )
    first = read_samples(frame, frame.lazy())[0]
    assert first.iloc[1].to_dict() == {
        **{"x": 2.5, "v": "w", "t": pd.Timedelta("8.5h"), "record.x": 2.5},
        **{"pair[0]": 2.5, "pair[1]": 2.5},
    }


def test_times_of_day_in_nanoseconds():
    pq.write_table(pa.table({"t": pa.array([3_600_000_000_001], pa.time64("ns"))}), "t.parquet")
    assert read_samples("t.parquet", ["01:00"])[0]["t"].tolist() == [pd.Timedelta("1h")]


def test_an_extra_column_in_a_frame_is_reported_as_in_a_file(table):
    (warning,) = compare(table[:80], table[80:].assign(extra=1), model="linear").warnings
    assert (
        warning
        == 'Only the second sample has "extra"; left out. ignore=[COLUMN] says that this is meant.'
    )


def test_groups_is_a_keyword_of_the_reader_too(table):
    table["who"] = np.arange(160) // 4
    frames = read_samples(table[:80], table[80:], groups="who")
    assert compare(*frames, model="linear") == compare(
        table[:80], table[80:], groups="who", model="linear"
    )


def test_a_schema_from_three_tables_types_a_fourth_by_the_same_rules():
    def opened(**columns):
        return open_table(pd.DataFrame(columns), "table", ReadOptions()).table

    tables = [
        opened(day=["13/01/2024"], town=["Bern"], x=np.float32([0.1]), text=["1,5"]),
        opened(day=["2024-01-14"], town=["Chur"], x=[0.1], text=["2,25"]),
        opened(day=["2024-01-15"], town=["BERN"], x=[0.3], text=["3"]),
    ]
    schema, samples = Schema.infer(tables, ReadOptions(), Remarks())
    assert np.array_equal(schema.apply(tables[2], Remarks()).values, samples[2].values)
    new = opened(
        extra=[1, 2],
        TEXT=["1,125"] * 2,
        x=[0.1] * 2,
        town=["Aarau", "chur"],
        day=["01/02/2024"] * 2,
    )
    typed = pickle.loads(pickle.dumps(schema)).apply(new, Remarks())
    assert typed.to_frame().iloc[0].to_dict() == {
        **{"day": pd.Timestamp("2024-02-01"), "town": "Aarau"},
        **{"x": float(np.float32(0.1)), "text": 1.125},
    }
    assert typed.values[1, 1] == samples[1].values[0, 1]


@pytest.mark.parametrize("name", ["order_date", "OrderDate", "order.date", "ORDER-DATE"])
def test_names_match_however_their_words_are_joined(name):
    table = pd.DataFrame({"Order Date": range(12), "x": 0.5})
    table.rename(columns={"Order Date": name}).to_csv("t.csv", index=False)
    assert same_values(*read_samples(table, "t.csv"))
    assert [*read_samples("t.csv", table, columns="order date")[1]] == [name]


@pytest.mark.parametrize("names", [["a b", "a_b"], ["x1.5", "x15"], ["-1", "1"], ["id", "_id"]])
def test_names_that_one_table_tells_apart_stay_apart(names):
    table = pd.DataFrame({names[0]: range(12), names[1]: 0.5})
    assert same_values(*read_samples(table, table[names[::-1]].rename(columns=str.upper)))


@pytest.mark.parametrize("keywords", [{}, {"subsample": 1000}])
def test_a_folders_parts_match_their_columns_as_files_do(keywords):
    table = pd.DataFrame({"net amount": np.arange(600.0), "shop": "web"})
    respelt = table[300:].set_axis(["Net_Amount", "SHOP"], axis=1)
    for folder, part in (("day=1", table[:300]), ("Day=2", respelt)):
        Path("t", folder).mkdir(parents=True)
        part.to_parquet(Path("t", folder, "part.parquet"))
    expected = table.assign(day=[1] * 300 + [2] * 300)
    read, _ = read_samples("t", expected, **keywords)
    assert len(read.columns) == 3
    assert same_values(*read_samples(expected, read.sort_values(read.columns[0])))


def test_a_feather_file_past_the_limit_is_drawn_from(table, monkeypatch):
    table.to_feather("t.feather", chunksize=7)
    table.to_parquet("t.parquet")
    monkeypatch.setattr("rocarc.reading.sources.table.MAX_ROWS", 50)
    with pytest.raises(InputError, match=r"subsample=ROWS draws from .* Feather"):
        read_samples("t.feather", "t.feather")
    assert same_values(*read_samples("t.feather", "t.parquet", subsample=40))


@pytest.mark.parametrize("name", dirty.WRITERS)
def test_a_compressed_file_is_read_with_no_copy_in_any_folder(name, table, monkeypatch):
    """A file that has no name cannot be left behind, even if the process is killed."""
    dirty.WRITERS[name](table, name)
    if Path(name).is_dir() or Path(name).suffix in (".gz", ".bz2", ".xz", ".zst", ".zip"):
        packed = name
    else:
        packed = f"{name}.gz"
        Path(packed).write_bytes(gzip.compress(Path(name).read_bytes()))
    scratch = Path("scratch").absolute()
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with open_path(Path(packed), ReadOptions()):
        assert not any(scratch.iterdir())
    assert same_values(*read_samples(name, packed))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a limit on addresses.")
def test_a_wide_file_needs_few_addresses():
    """As plain text, Arrow would reserve 5,000 times the file's 2 MB."""
    row = ",".join(["0.1234567"] * 5000)
    Path("t.csv").write_text(",".join(f"c{j}" for j in range(5000)) + f"\n{row}" * 40)
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2);"
        "from rocarc.reading.api import ReadOptions, open_once;"
        "print(open_once('t.csv', '', ReadOptions()).column(4999).tolist())"
    )
    settings = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OMP_NUM_THREADS": "1"}
    settings["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", program]
    printed = subprocess.check_output(command, env=os.environ | settings, text=True)
    assert printed.strip() == str(["0.1234567"] * 40)
