"""Which period is judged. A pass on the wrong one would be a false all-clear."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc import AssumptionWarning, InputError, monitor
from tests.monitoring.tables import (
    DAYS,
    daily,
    date_of,
    days_of_trips,
    joined,
    live_shop,
    named,
    newest,
    shop,
)


@pytest.fixture
def days():
    """The newest day has a fault."""
    days = days_of_trips()
    return [*days[:-1], days[-1].assign(town=None)]


def test_an_unfinished_day_is_named_and_a_day_without_rows_is_a_finding(days):
    table = joined(days)
    table = table[(table["at"] < "2024-01-01 09:00") & (table["at"].dt.date != DAYS[-2].date())]
    result = daily(table)
    assert ([*result], [*result.unjudged]) == (["2023-12-31"], ["2024-01-01"])
    assert result["2023-12-31"].findings[0].text.startswith("There are no rows")


def test_with_until_a_stalled_day_is_judged_and_later_rows_are_set_aside():
    table, day = shop()
    stalled = table[(day < 63) | (table["at"].dt.hour < 12)]
    assert not daily(stalled).unusual
    texts = [finding.text for finding in newest(daily(stalled, until=date_of(64))).findings]
    assert any(text.startswith("The rows stop early") for text in texts)
    earlier = daily(stalled, until=f"{date_of(63)} 18:00")
    assert ([*earlier], earlier.unusual, [*earlier.unjudged]) == (
        [date_of(62)],
        False,
        [date_of(63)],
    )


def test_a_weekend_without_rows_does_not_hide_fridays_fault():
    table, day = shop(61)
    table, day, monday = table[day % 7 < 5], day[day % 7 < 5], f"{date_of(63)} 06:00"
    sound = daily(table, until=monday)
    assert ([*sound], sound.unusual) == ([date_of(62)], False)
    faulty = daily(table.assign(till=table["till"].mask(day == 60)), until=monday, last=2)
    assert ([*faulty], named(faulty)) == ([date_of(60)], ["till"])


@pytest.mark.parametrize("n_empty", [1, 3, 40, 900])
def test_days_that_never_arrived_are_unusual_however_many(n_empty):
    result = daily(shop()[0], until=f"{date_of(64 + n_empty)} 06:15")
    assert [*result] == [date_of(63 + n_empty)]
    (finding,) = newest(result).findings
    assert (finding.value, finding.since) == (0, date_of(64))


@pytest.mark.parametrize("date", ["2024-01-12 12:00", "2099-12-31 23:00"])
def test_a_row_dated_ahead_is_set_aside_with_a_warning(date, days):
    table = joined(days)
    table.loc[500, "at"] = pd.Timestamp(date)
    with pytest.warns(AssumptionWarning, match="1 row is dated in the future"):
        result = daily(table)
    assert ([*result], named(result)) == (["2024-01-01"], ["town"])


def test_by_default_yesterday_is_judged_and_an_archive_is_told_what_to_type(rocarc):
    table, day = live_shop()
    flags = ("t.parquet", "--period", "at", "--every", "day")
    table.to_parquet("t.parquet")
    assert rocarc(*flags, command="monitor").status == 0
    table[day < 59].to_parquet("t.parquet")
    done = rocarc(*flags, command="monitor")
    assert (done.status, "--until end" in done.out) == (3, True)
    assert rocarc(*flags, "--until", "end", command="monitor").status == 0


@pytest.mark.parametrize(
    ("form", "step"),
    [
        ("exports/t_%Y%m%d.csv", "D"),
        ("%d.%m.%Y", "D"),
        ("year=%Y/month=%m/day=%d", "D"),
        ("%G-W%V", "W-MON"),
        ("%Y-%m", "MS"),
        ("%Y%m", "MS"),
        ("%m/%Y", "MS"),
        ("%b %Y", "MS"),
    ],
)
def test_periods_that_are_named_by_times_must_reach_the_present(form, step):
    days = days_of_trips()
    # The last of these periods is still running.
    names = pd.date_range(end=pd.Timestamp.now().normalize(), periods=43, freq=step).strftime(form)
    assert not monitor(dict(zip(names[1:-1], days, strict=True))).unusual
    stale = dict(zip(names[:-3], days, strict=False))
    with pytest.raises(InputError, match=r'were due by .* until="end"'):
        monitor(stale)
    assert not monitor(stale, until="end").unusual


@pytest.mark.parametrize("every", [None, "day"])
def test_a_sparse_feed_that_has_died_does_not_pass(every, rocarc):
    rng, today = np.random.default_rng(0), pd.Timestamp.now().normalize()
    ages = np.cumsum(rng.integers(2, 5, 40)) - 2
    table = pd.DataFrame({"at": today - pd.to_timedelta(ages.repeat(3), "D"), "x": rng.random(120)})
    assert monitor(table, period="at", every=every)
    table.assign(at=table["at"] - pd.Timedelta(9, "D")).to_parquet("t.parquet")
    flags = ["--every", every] if every else []
    done = rocarc("t.parquet", "--period", "at", *flags, command="monitor")
    assert (done.status in (2, 3), "--until end" in done.out + done.err) == (True, True)


MISDATINGS = {
    "empty": lambda at: pd.NaT,
    "Unix times": lambda at: "1700000000",
    "in the future": lambda at: at + pd.Timedelta(400, "D"),
    "reset": lambda at: pd.Timestamp(0),
}


@pytest.mark.parametrize("misdating", MISDATINGS)
@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
def test_many_of_the_newest_rows_are_not_dropped_in_passing(misdating, is_shuffled):
    table, day = live_shop(30)
    is_misdated = (day == 29) & (table.index % 8 == 0)
    wrong = pd.Series(MISDATINGS[misdating](table["at"]), table.index).astype(str)
    table["at"] = table["at"].astype(str).mask(is_misdated, wrong)
    table = table.sample(frac=1, random_state=0) if is_shuffled else table
    with pytest.raises(InputError, match=f"^{is_misdated.sum()} rows may be among the newest"):
        daily(table, until="now")
    assert newest(daily(table, until="now", as_written="at")).n_rows == np.sum(
        (day == 29) & ~is_misdated
    )


def test_padding_and_rows_that_have_always_lacked_a_date_are_a_note():
    table, _ = shop()
    padded = table.reindex(range(len(table) + 200))
    for rows in (padded, table.assign(at=table["at"].mask(table.index % 10 == 3))):
        result = daily(rows)
        assert (result.unusual, result.notes[0].code) == (False, "skipped")


def test_days_are_cut_in_the_columns_zone_unless_another_is_named(days):
    table = joined(days)
    zoned = table.assign(at=table["at"].dt.tz_localize("America/New_York"))
    assert daily(zoned) == daily(table)
    in_utc = zoned.assign(at=zoned["at"].dt.tz_convert("UTC"))
    assert daily(in_utc, zone="America/New_York") == daily(table)


@pytest.mark.parametrize("change", ["2024-03-31 01:00", "2024-10-27 01:00"])
@pytest.mark.parametrize("has_zone", [True, False])
def test_clock_changes_raise_no_alarm(change, has_zone):
    end = pd.Timestamp(change, tz="UTC") + pd.Timedelta(3, "h")
    at = pd.date_range(end=end, periods=80 * 60 + 1, freq="min")[:-1].tz_convert("Europe/Berlin")
    price = np.random.default_rng(0).normal(size=len(at))
    table = pd.DataFrame({"at": at if has_zone else at.tz_localize(None), "price": price})
    result = monitor(table, period="at", every="hour", last=5, until="end")
    assert not any(period.unusual for period in result.values())


@pytest.mark.parametrize(
    "form", ["t_%d-%m-%Y", "t_%m.%d.%Y", "t_%Y%m%d", "%Y/%m/%d", "%Y/%B/%d", "%d%m%Y/export"]
)
def test_files_named_by_dates_are_put_in_order(form, days, tmp_path):
    for date, rows in zip(DAYS, days, strict=True):
        path = tmp_path / f"{date:{form}}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        rows.to_parquet(path)
    result = monitor(sorted(map(str, tmp_path.rglob("*.parquet"))), last=2, until="end")
    assert [*result] == [f"{tmp_path}/{date:{form}}.parquet" for date in DAYS[-2:]]


@pytest.mark.parametrize("form", ["%b %Y", "%B-%Y", "%m/%Y", "%Y-%m", "%Y%m"])
def test_months_are_put_in_order_whatever_the_rows_order(form, days):
    months = pd.date_range("2020-01-01", periods=len(days), freq="MS").strftime(form)
    table = pd.concat(rows.assign(month=name) for rows, name in zip(days, months, strict=True))
    assert named(monitor(table[::-1], period="month", until="end")) == ["town"]


def labelled(days, labels):
    return pd.concat(rows.assign(batch=label) for rows, label in zip(days, labels, strict=True))


@pytest.mark.parametrize(
    "labels",
    [
        [f"{first}{second}" for first in "qwertyu" for second in "asdfgh"][:41],
        [*range(14, 53), 1, 2],
        [f"W{week:02}" for week in (*range(14, 53), 1, 2)],
        [*range(327, 366), 1, 2],
    ],
)
def test_an_order_that_is_in_doubt_is_refused_until_it_is_settled(labels, days):
    table = labelled(days, labels)
    for rows in (table, table[::-1], table.sample(frac=1, random_state=0)):
        with pytest.raises(InputError, match="The periods' labels"):
            monitor(rows, period="batch")
    assert named(monitor(table, period="batch", as_written="batch")) == ["town"]


def test_numbers_that_have_gone_round_a_whole_cycle_are_refused(days):
    with pytest.raises(InputError, match="start again"):
        monitor(labelled(days, [*range(1, 32), *range(1, 11)]), period="batch")


def test_a_given_order_yields_to_dates_and_is_refused_against_other_numbers(days):
    newest_first = dict(zip(DAYS.strftime("%Y-%m-%d")[::-1], days[::-1], strict=True))
    assert named(monitor(newest_first, until="end")) == ["town"]
    assert named(monitor(dict(zip([*range(14, 53), 1, 2], days, strict=True)))) == ["town"]
    with pytest.raises(InputError, match="40 seems to be newer"):
        monitor(dict(zip(range(40, -1, -1), days, strict=True)))


def test_a_column_that_holds_no_periods_does_not_pass_in_silence(days):
    table = pd.concat(days, ignore_index=True)
    in_unix_times = table.assign(at=1_650_000_000_000 + 7000 * table.index)
    for every in (None, "day"):
        with pytest.raises(InputError, match=r"Unix times.*milliseconds.*to_datetime"):
            monitor(in_unix_times, period="at", every=every)
    with pytest.warns(AssumptionWarning, match="one row each"):
        monitor(table, period="time")


@pytest.mark.parametrize("key", ["date", "batch"])
@pytest.mark.parametrize("has_a_file", [True, False])
@pytest.mark.parametrize("subsample", [None, 100])
def test_an_empty_newest_partition_is_judged(key, has_a_file, subsample, days, tmp_path):
    values = DAYS.strftime("%Y-%m-%d") if key == "date" else range(len(days))
    for value, rows in zip(values, [*days[:-1], days[0][:0]], strict=True):
        (folder := tmp_path / f"{key}={value}").mkdir()
        if has_a_file or len(rows):
            rows.to_parquet(folder / "0.parquet")
    result = monitor(tmp_path, period=key, subsample=subsample, until="end")
    assert ([*result], newest(result).n_rows, result.unusual) == ([values[-1]], 0, True)


def test_a_newest_file_with_only_a_byte_order_mark_is_an_empty_period(days, rocarc):
    for k, rows in enumerate(days):
        rows.to_csv(f"{k:02}.csv", index=False)
    Path("41.csv").write_bytes(b"\xef\xbb\xbf")
    done = rocarc(*sorted(Path().glob("*.csv")), command="monitor")
    assert (done.status, "There are no rows" in done.out) == (3, True)
