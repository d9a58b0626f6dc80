"""The rule over time: it learns the calendar, forgets incidents, and follows a lasting fault."""

import numpy as np
import pandas as pd
import pytest

from rocarc import monitor
from tests.monitoring.tables import OPENING, daily, date_of, named, newest, shop


@pytest.mark.parametrize("seed", range(3))
def test_sound_days_with_weekends_and_a_trend_raise_no_alarm(seed):
    table, day = shop(100, seed)
    table["price"] = (table["price"] * 1.005**day).round(2)
    result = daily(table, last=30)
    assert [name for name, period in result.items() if period.unusual] == []
    assert "this rule began no alarm" in str(result)


def test_a_weekday_that_looks_like_a_weekend_is_unusual():
    table, day = shop()
    table.loc[day == 63, "paid"] = np.resize(["card", "cash", "cash"], np.sum(day == 63))
    assert named(daily(table)) == ["paid"]


@pytest.mark.parametrize("earlier", [[20], [10, 30, 56], [*range(30, 36)]])
def test_past_incidents_do_not_hide_their_repeat(earlier):
    table, day = shop()
    table.loc[np.isin(day, [*earlier, 63]), "price"] *= 10
    result = daily(table)
    assert (named(result), newest(result).findings[0].since) == (["price"], date_of(63))


def test_incidents_in_other_columns_hide_nothing_and_are_counted():
    table, day = shop()
    for incident, column in ((25, "price"), (35, "items"), (45, "weight")):
        table[column] = table[column].mask(day == incident)
    table.loc[day == 63, "till"] = table["till"].replace("D", "A")
    result = daily(table)
    assert named(result) == ["till"]
    assert "this rule began 3 alarms" in str(result)


def test_a_fault_is_reported_for_14_days_with_its_start_and_then_counts_as_usual():
    table, day = shop(80)
    table.loc[day >= 62, "price"] *= 100
    result = daily(table, last=19)
    assert [period.unusual for period in result.values()] == [False] + [True] * 14 + [False] * 4
    finding = result[date_of(70)].findings[0]
    assert finding.since == date_of(62)
    assert finding.text.startswith("The median price is")
    assert f"since {date_of(62)}" in finding.text
    assert finding.value / 100 == pytest.approx(np.exp(3), rel=0.1)
    assert "now-usual" in [note.code for note in result.notes]


def test_an_alarm_ends_with_its_fault():
    table, day = shop()
    table.loc[(day >= 57) & (day < 62), "weight"] = np.nan
    assert [one.unusual for one in daily(table, last=4).values()] == [True, True, False, False]


@pytest.mark.parametrize("accepted", [date_of(60), OPENING + pd.Timedelta(60, "D")])
def test_an_accepted_change_is_quiet_and_other_faults_are_not(accepted):
    table, day = shop()
    table.loc[day >= 60, "price"] *= 100
    assert not daily(table, accept=[accepted]).unusual
    assert named(daily(table.assign(till=table["till"].mask(day == 63)), accept=[accepted])) == [
        "till"
    ]
    table.loc[day == 63, "price"] *= 100
    assert named(daily(table, accept=[accepted])) == ["price"]


def test_accepting_the_wrong_period_changes_nothing_and_says_so():
    table, day = shop()
    table.loc[day >= 60, "price"] *= 100
    result = daily(table, accept=[date_of(61)])
    assert (result.unusual, result.notes[-1].code) == (True, "nothing-to-accept")


@pytest.mark.parametrize("kept_share", [0.05, 0.5])
def test_lost_rows_are_found_after_a_holiday(kept_share):
    table, day = shop()
    is_kept = np.random.default_rng(0).random(len(table)) < np.where(day == 63, kept_share, 1)
    result = daily(table[is_kept & (day != 35)], until=date_of(64))
    assert newest(result).findings[0].text.startswith("There are")


def test_rows_that_were_loaded_twice_are_named_as_such():
    table, day = shop()
    twice = newest(daily(pd.concat([table, table[day == 63]])))
    assert "50% of rows are duplicates" in " ".join(finding.text for finding in twice.findings)


def test_rows_on_three_weekdays_are_a_pattern():
    table, day = shop(110)
    table = table[np.isin(day % 7, [0, 2, 4]) & (day != 107)]
    result = daily(table, last=21)
    assert [name for name, period in result.items() if period.unusual][:1] == [date_of(107)]
    assert not result[date_of(109)].unusual


def test_a_busy_hour_that_is_as_quiet_as_the_night_is_unusual():
    rng, hours = np.random.default_rng(0), np.arange(24 * 10 + 13)
    usual = np.where((hours % 24 >= 8) & (hours % 24 < 20), 150, 20)
    usual[-1] = 20
    hour = hours.repeat(rng.poisson(usual))
    at = OPENING + pd.to_timedelta(hour + rng.random(len(hour)), "h")
    table = pd.DataFrame({"at": at, "price": rng.normal(size=len(at))})
    result = monitor(table, period="at", every="hour", last=24, until="end")
    assert [period.unusual for period in result.values()] == [False] * 23 + [True]


def test_nights_without_rows_are_learnt_from_a_history_that_starts_by_day():
    hours = pd.date_range("2024-01-01 06:00", periods=24 * 25, freq="h")
    times = hours[hours.hour >= 6].repeat(40)
    table = pd.DataFrame({"at": times, "x": np.random.default_rng(0).normal(size=len(times))})
    options = {"period": "at", "every": "hour", "until": "2024-01-25 09:00"}
    assert not any(hour.unusual for hour in monitor(table, last=12, **options).values())
    assert monitor(table[table["at"] != "2024-01-25 08:00"], **options).unusual


def test_a_column_that_goes_with_the_day_is_quiet_and_still_shows_a_sentinel():
    rng = np.random.default_rng(0)
    days = [pd.DataFrame({"pressure": rng.normal(rng.normal(1015, 7), 1, 72)}) for _ in range(160)]
    assert sum(day.unusual for day in monitor(days, last=70).values()) <= 1
    days[-1].loc[:3, "pressure"] = -999
    assert "far below" in monitor(days)[159].findings[0].text


def test_a_second_load_shows_among_parties_of_equal_rows():
    rng = np.random.default_rng(0)

    def bookings():
        rows = pd.DataFrame({"price": rng.normal(80, 20, rng.integers(15, 40)).round(2)})
        return pd.concat([rows, *[rows[:1]] * rng.integers(30)])

    days = [bookings() for _ in range(61)]
    assert not monitor(days).unusual
    findings = monitor([*days[:-1], pd.concat([days[-1], days[-1]])])[60].findings
    assert any(one.text.startswith("100% of distinct rows have duplicates") for one in findings)
