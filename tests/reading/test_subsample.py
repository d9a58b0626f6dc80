"""Rows that are drawn from a larger table."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.stats import chisquare

from rocarc import InputError, compare, compare_many, read_samples
from rocarc.reading.options import Subsample
from rocarc.reading.sources import table as limits
from rocarc.reading.subsample import Draw
from tests.command import remarks, same_values
from tests.reading.spying import monitored


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    place = np.arange(6000)
    kind = np.where(place % 20 == 0, "rare", np.where(place % 2, "odd", "even"))
    return pd.DataFrame({"place": place, 'a "b"': place / 8, "kind": kind, "who": place // 7})


def test_every_source_gives_the_same_rows(rows):
    rows.to_parquet("g[1].parquet", row_group_size=500)
    rows.to_csv("plain.csv.gz", index=False)
    Path("titled.csv").write_text("Export\n" + rows.to_csv(sep=";", decimal=",", index=False))
    Path("parts").mkdir()
    for k in range(3):
        rows[2000 * k : 2000 * (k + 1)].to_parquet(f"parts/{k}.parquet")
    options = {"label": "kind", "positive": "rare", "subsample": 200}
    expected = read_samples(rows, **options)
    assert [len(side) for side in expected] == [200, 200]
    relation = duckdb.read_parquet("parts/*.parquet")
    for source in (
        "g[1].parquet",
        "plain.csv.gz",
        "titled.csv",
        "parts",
        relation,
        pl.DataFrame(rows.to_dict("list")),
    ):
        for found, side in zip(read_samples(source, **options), expected, strict=True):
            assert found.reset_index(drop=True).equals(side.reset_index(drop=True))


@pytest.mark.parametrize("group_rows", [150, 300, 6000])
@pytest.mark.parametrize("subsample", [None, 200])
@pytest.mark.parametrize("group", [None, "team"])
def test_repeated_texts_come_out_as_they_went_in(rows, group, subsample, group_rows, monkeypatch):
    """Row groups that fit into a batch are read as codes, and shorter and longer ones as text."""
    monkeypatch.setattr("rocarc.reading.sources.arrow._BATCH_ROWS", 1000)
    rows["town"] = (rows["place"] // 700).map("town {}".format).mask(rows["place"] % 9 == 0)
    rows["team"] = (rows["place"] // 20).map("team {}".format)
    texts = dict.fromkeys(["kind", "town", "team"], pa.string())
    schema = pa.schema({"place": pa.int64(), **texts})
    with pq.ParquetWriter("t.parquet", schema) as writer:
        writer.write_table(schema.empty_table())
        writer.write_table(pa.Table.from_pandas(rows, schema), group_rows)
    options = {"label": "kind", "positive": "odd", "subsample": subsample, "group": group}
    expected = read_samples(rows[schema.names], **options)
    for found, side in zip(read_samples("t.parquet", **options), expected, strict=True):
        pd.testing.assert_frame_equal(found.reset_index(drop=True), side.reset_index(drop=True))


def test_a_part_that_lacks_every_needed_column_still_has_its_rows(rows):
    Path("parts").mkdir()
    rows[["place"]].to_parquet("parts/0.parquet")
    rows[["who"]].to_parquet("parts/1.parquet")
    first, _ = read_samples("parts", "parts/0.parquet", columns=["place"], subsample=20_000)
    assert first["place"].isna().tolist() == [False] * 6000 + [True] * 6000


@pytest.mark.parametrize("seed", range(5))
def test_batches_may_be_offered_in_any_order(seed):
    rng = np.random.default_rng(seed)
    keys, parts = rng.permutation(1000).astype(np.uint64), np.sort(rng.integers(-1, 4, 1000))
    draw, is_kept = Draw(Subsample(most=30, seed=0, block=1), 4), np.zeros(1000, bool)
    for batch in rng.permutation(np.arange(1000).reshape(10, 100)):
        is_kept[batch[draw.offer(keys[batch], parts[batch])]] = True
    ranks = pd.Series(keys).groupby(parts).rank()
    expected = ((ranks <= 30) & (parts >= 0)).to_numpy()
    assert np.array_equal(is_kept & draw.is_drawn(keys, parts), expected)
    assert draw.n_drawn == 120


def test_rows_are_drawn_evenly_and_independently_of_their_neighbours(rows):
    first, second = read_samples(rows, label="kind", positive="rare", subsample=1500)
    assert len(first) == 300
    assert chisquare(np.bincount(second["place"].astype(int) // 300)).pvalue > 0.001
    assert (
        chisquare(
            np.bincount(second["place"].astype(int) % 2), [1500 * 9 / 19, 1500 * 10 / 19]
        ).pvalue
        > 0.001
    )
    assert np.mean(np.diff(second["place"]) == 1) == pytest.approx(1500 / 5700, abs=0.05)


@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
def test_groups_and_blocks_stay_whole_and_the_seed_draws_others(rows):
    drawn, _ = read_samples(rows[:5999], rows[:5999], groups="who", subsample=500)
    assert (set(drawn["who"].value_counts()), len(drawn)) == ({7}, 497)
    options = {"block": 20, "subsample": 500, "model": "linear", "keep_scores": True}
    tables = [
        compare(
            rows["place"], rows["place"] + 0.5, as_written="place", random_state=k, **options
        ).scores()
        for k in (0, 1)
    ]
    positions = [table.query("sample == 'first'")["position"] for table in tables]
    assert [set((numbers // 20).value_counts()) for numbers in positions] == [{20}, {20}]
    assert set(positions[0]) != set(positions[1])
    with pytest.raises(InputError, match="Arrays of groups"):
        compare(rows, rows, groups=(rows["who"], rows["who"]), subsample=100)
    with pytest.raises(InputError, match="no whole group fits in 3 rows"):
        compare(rows[:700], rows[:700], groups="who", subsample=3)


def test_each_part_is_drawn_from(rows):
    results = compare_many(
        rows, by="kind", columns=["place"], subsample=100, block=1, model="linear"
    )
    assert {(drawn.n_pos, drawn.n_neg) for drawn in results.values()} == {(100, 100)}


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_the_refusal_at_the_limit_names_the_flag_that_lifts_it(name, rows, rocarc, monkeypatch):
    rows.to_csv("t.csv", index=False)
    rows.to_parquet("t.parquet")
    monkeypatch.setattr(limits, "MAX_ROWS", 1000)
    flags = (name, "--label", "kind", "--positive", "rare", "--model", "linear", "--json")
    assert rocarc(*flags).refused("over the limit", "--subsample ROWS")
    done = rocarc(*flags, "--subsample", 50)
    assert (json.loads(done.out)["n_neg"], "drew 100 of 6,000 rows" in done.err) == (50, True)


def test_a_broken_file_gets_one_line(rows, rocarc):
    Path("t.csv").write_text(rows.to_csv(index=False) + "1,2\n")
    flags = ("t.csv", "--label", "kind", "--positive", "odd", "--subsample", 50)
    assert rocarc(*flags).refused("t.csv", "6002")
    assert rocarc(*flags, "--ragged", "skip").status == 0


def test_rows_with_no_label_or_no_group_are_not_lost_in_silence(rows):
    rows.assign(kind=rows["kind"].mask(rows["kind"] == "rare")).to_csv("t.csv", index=False)
    result = compare("t.csv", label="kind", columns=["who"], subsample=50, block=1)
    assert any("of 5,700 rows, and skipped 300" in str(note) for note in result.notes)
    rows.assign(who=rows["who"].mask(rows["place"] % 5 == 0)).to_csv("t.csv", index=False)
    with pytest.raises(InputError, match="group is missing"):
        compare("t.csv", label="kind", positive="odd", groups="who", subsample=200)


def test_the_drawn_rows_do_not_depend_on_the_batches_or_on_a_columns_name(rows, small_batches):
    rows = rows[:900].assign(file_row_number=rows["place"] % 3, position=7)
    rows.to_parquet("t.parquet")
    rows.to_csv("t.csv", index=False)
    for keywords in ({}, {"groups": "who"}):
        keywords |= {"label": "kind", "positive": "odd", "subsample": 60}
        expected = read_samples(rows, **keywords)
        assert set(expected[0]["file_row_number"]) == {0, 1, 2}
        for path in ("t.parquet", "t.csv"):
            assert all(map(same_values, read_samples(path, **keywords), expected))


def test_a_query_is_said_to_have_no_fixed_order(rows):
    query = duckdb.from_df(rows).aggregate("who, avg(place) AS middle")
    drawn, _ = read_samples(query, query, subsample=100)
    assert "ORDER BY fixes the order" in remarks(drawn)
    assert len(drawn) == 100


def test_durations_keep_their_unit(rows):
    waits = pd.to_timedelta(rows["place"], "s")
    for unit in ("ns", "us"):
        waits.dt.as_unit(unit).to_frame().to_parquet(f"{unit}.parquet")
    for side in read_samples("ns.parquet", "us.parquet", subsample=100):
        assert side["place"].tolist() == waits[side.index - 1].tolist()


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S+05:45", "%d %b %Y %I:%M:%S %p", None])
def test_periods_are_cut_as_without_a_subsample(form, rows, small_batches):
    """The zone is not UTC, and the last hour's rows end at 47 minutes past."""
    times = pd.date_range("2024-01-01", "2024-01-02 06:47:30", freq="95s", tz="+05:45")
    table = pd.DataFrame({"at": times.strftime(form) if form else times, "x": 1.5})
    table.to_parquet("t.parquet")
    for most in (None, 5):
        keywords = {"zone": "Asia/Kathmandu" if form else None, "subsample": most}
        history = monitored("t.parquet", period="at", every="hour", **keywords)
        assert (history.names[-1], [*history.unfinished]) == (
            "2024-01-02 05:00",
            ["2024-01-02 06:00"],
        )
        assert history.n_rows.tolist() == np.bincount(24 * times.day + times.hour)[24:-1].tolist()


def test_a_synthetic_table_past_the_limit_is_told_the_limit(rows, rocarc, monkeypatch):
    rows.to_csv("t.csv", index=False)
    monkeypatch.setattr(limits, "MAX_ROWS", 1000)
    flags = ("t.csv", "--train", "t.csv", "--holdout", "t.csv", "--subsample", 50)
    outcome = rocarc(*flags, command="audit")
    assert outcome.refused("limit of 1,000 rows", "every synthetic row")
    assert "--subsample" not in outcome.err


def test_memory_holds_a_few_batches_and_not_the_table(rows, monkeypatch):
    """The cells repeat, so the file's footer takes them for small."""
    cells = pa.table({"x": np.arange(100_000), "pad": pa.repeat("x" * 1000, 100_000)})
    pq.write_table(cells, "t.parquet")
    del cells
    monkeypatch.setattr("rocarc.reading.sources.arrow._BATCH_BYTES", 10**6)
    before, in_use, offer = pa.total_allocated_bytes(), [], Draw.offer
    monkeypatch.setattr(
        Draw, "offer", lambda *given: in_use.append(pa.total_allocated_bytes()) or offer(*given)
    )
    read_samples("t.parquet", "t.parquet", subsample=100)
    assert max(in_use) - before < 20 * 10**6
