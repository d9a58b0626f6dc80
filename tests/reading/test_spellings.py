"""One table, stored in two ways, must give the same values or a message. Real differences stay."""

import datetime
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rocarc import InputError, compare, read_samples
from tests.command import figures, same_values
from tests.reading.dirty import DOUBTFUL, FORMATS, KINDS, WRITERS, column

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
# The only spellings that lose something, and the warnings that must then name the column.
LOSSES = {
    "price": {"rounding", "slight-rounding"},
    "share": {"per-cent", "rounding"},
    "moment": {"rounding", "zone"},
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 10**6))
def test_two_formats_and_spellings_give_identical_values_or_a_message(seed):
    rng = np.random.default_rng(seed)
    kinds = rng.choice(list(KINDS), 4, replace=False).tolist()
    table = pd.DataFrame({kind: KINDS[kind][0](rng) for kind in kinds})
    table = table.mask((rng.random(table.shape) < 0.1) & [True, True, False, False])
    sources = []
    for name in rng.choice(list(FORMATS), 2, replace=False).tolist():
        spelt = pd.DataFrame({kind: rng.choice(KINDS[kind][1])(table[kind]) for kind in kinds})
        sources.append(name if FORMATS[name] else spelt)
        if FORMATS[name]:
            FORMATS[name](spelt, name)
    # No spelling here is ambiguous enough to stop the run.
    first, second = read_samples(*sources)
    said = first.attrs["rocarc"]
    for kind in kinds:
        if not same_values(first[kind], second[kind]):
            named = [one for one in (*said["warnings"], *said["notes"]) if f'"{kind}"' in one]
            assert {one.code for one in named} & LOSSES[kind]


@pytest.mark.parametrize("name", DOUBTFUL)
def test_what_may_be_real_is_named_with_the_keyword_that_settles_it(name):
    first, second, flag, keywords = DOUBTFUL[name]
    for frames in ((column(first), column(second)), (column(second), column(first))):
        try:
            message = " ".join(read_samples(*frames)[0].attrs["rocarc"]["warnings"])
        except InputError as error:
            message = str(error)
        assert flag in message
        assert '"v"' in message
        settled = read_samples(*frames, **keywords)
        assert same_values(*settled)
        assert not settled[0].attrs["rocarc"]["warnings"]


@pytest.mark.parametrize(
    ("first", "second", "keywords"),
    [
        (["02139", "94110"], [2139.0, 94110.0], {"text": "v"}),
        (["AA", "DL", "NULL"], ["ａａ", "dl \0", None], {}),
        ([datetime.time(8, 30), datetime.time(17)], ["8:30 am", "17:00:00"], {}),
        ([[1.5, 2.0], [0.0, 3.0]], ["[1.5, 2]", "[0 3]"], {}),
        ([0.1 + 0.2, 1 / 3], ["0.3", "0.333333333333333"], {}),
        ([1.125, 2.375], ["1,125", "2,375"], {"decimal": "comma"}),
        (["2024-01-02", "2024-03-04"], ["02/01/2024", "04/03/2024"], {"date_order": "dmy"}),
    ],
)
def test_what_storage_alone_changes_is_no_difference(first, second, keywords):
    assert same_values(*read_samples(column(first), column(second), **keywords))


def test_categories_of_codes_that_one_gap_turned_to_floats():
    first, second = read_samples(*(column(v).astype("category") for v in ([1, 2], [1, 2, None])))
    assert set(first["v"]) == set(second["v"].dropna()) == {"1", "2"}


@pytest.mark.parametrize("saved", [False, True])
def test_real_differences_survive(saved):
    rng = np.random.default_rng(0)
    whole = rng.integers(0, 3, 600)
    for pair in ((whole, rng.normal(whole, 0.2)), (10**14 + 0 * whole, 10**14 + 1 + 0 * whole)):
        sources = [pd.DataFrame({"v": v, "k": rng.random(600)}) for v in pair]
        if saved:
            sources[0].to_csv("a.csv", index=False)
            sources[0] = "a.csv"
        assert compare(*read_samples(*sources)).max_auc_lower > 0.8


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_frames_values(name, table):
    table = table.sort_values("city", ignore_index=True)
    WRITERS[name](table, name)
    assert same_values(*read_samples(pa.Table.from_pandas(table), name))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"x": 1}\n\n{"x": 2}\n{"x": \n', "line 4 is no whole row"),
        ('{"x": 1},\n{"x": 2},\n', "line 1 is no whole row"),
        ('// exported\n{"x": 1}\n', "line 1 is no whole row: '// exported"),
        ('[\n{"x": 1},\n{"x": 2}\n]\n', r"line 1 is no whole row: '\["),
        ('[{"x": 1}, {"x": 2}]', r"one line.*\.json\.$"),
    ],
)
def test_a_fault_in_json_lines_is_named(text, cause):
    Path("t.jsonl").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_samples("t.jsonl", "t.jsonl")


def test_standard_input(table, rocarc, monkeypatch):
    table.to_csv("t.csv", index=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("t.csv").read_bytes())))
    flags = ["--label", "kind", "--json", "--model", "linear"]
    assert rocarc("-", *flags) == rocarc("t.csv", *flags)


def test_a_row_with_no_value_counts_alike_in_every_format(table):
    table.loc[50] = None
    table.to_csv("t.csv", index=False)
    table.to_parquet("t.parquet")
    assert same_values(*read_samples("t.csv", "t.parquet"))
    assert len(read_samples("t.csv", "t.parquet", empty_rows="skip")[0]) == len(table) - 1


def test_the_command_and_the_library_say_the_same(table, rocarc):
    first = table[:80]
    second = table[80:].assign(city=table.city.str.upper(), height=table.height.round(1))
    first.to_csv("a.csv", index=False)
    second.to_parquet("b.parquet")
    outcome, result = rocarc("a.csv", "b.parquet", "--json", "--strict"), compare(first, second)
    assert figures(outcome) == figures(result)
    assert (len(result.notes), len(result.warnings), outcome.status) == (1, 1, 4)
    note, warning = outcome.err.splitlines()
    assert note == f"rocarc: note: {result.notes[0]}"
    assert warning.endswith("use --round COLUMN; if the difference is real, --as-written COLUMN.")
    assert result.warnings[0].endswith(
        "round=[COLUMN]; if the difference is real, as_written=[COLUMN]."
    )
    assert json.loads(outcome.out)["warnings"] == [warning.removeprefix("rocarc: warning: ")]
    assert (result.warnings[0].code, result.warnings[0].column) == ("rounding", "height")


def test_a_missing_label_joins_no_class(table):
    table.loc[:19, "kind"] = "NA"
    table.to_csv("t.csv", index=False)
    assert sum(map(len, read_samples("t.csv", label="kind", missing="NA"))) == len(table) - 20


def test_one_of_many_passing_values_is_no_code_for_missing():
    planes = np.repeat([f"N{k}X" for k in range(100)], 40).astype(object)
    later = np.where(np.arange(4000) < 60, None, np.where(np.arange(4000) < 400, "N99X", planes))
    first, _ = read_samples(pd.DataFrame({"plane": planes}), pd.DataFrame({"plane": later}))
    assert not first.attrs["rocarc"]["warnings"]
