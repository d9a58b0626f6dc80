"""Faults that never come to count as usual, and the advice that accepts them."""

import shlex

import numpy as np
import pandas as pd
import pytest

from rocarc import monitor
from rocarc.monitoring.lasting import _LEAST_TREND, _periods_of_growth
from tests.monitoring.tables import daily, date_of, named, newest, shop


def with_timestamps(n_days):
    table, day = shop(n_days)
    shipped, loaded = table["at"] + pd.Timedelta(5, "h"), table["at"].dt.ceil("D")
    return table.assign(shipped=shipped, loaded=loaded, id=table.index), day


DEATHS = [
    ("price", np.nan),
    ("price", 9.99),
    ("items", 0),
    ("till", "A"),
    ("id", 1),
    ("shipped", pd.Timestamp(0)),
    ("loaded", pd.Timestamp(0)),
]


@pytest.mark.parametrize(("column", "value"), DEATHS)
@pytest.mark.parametrize("n_dead", [1, 40])
def test_a_dead_column_is_an_alarm_until_it_is_accepted(column, value, n_dead):
    table, day = with_timestamps(50)
    onset = 50 - n_dead
    table[column] = table[column].mask(day >= onset, value)
    result = daily(table)
    assert (named(result), newest(result).findings[0].since) == ([column], date_of(onset))
    assert "now-usual" not in [note.code for note in result.notes]
    assert not daily(table, accept=[date_of(onset)]).unusual


def test_a_column_that_was_accepted_as_stuck_and_has_emptied_since_is_an_alarm():
    table, day = shop()
    table["price"] = table["price"].mask(day >= 25, 9.99).mask(day >= 40)
    assert newest(daily(table, accept=[date_of(25)])).findings[0].since == date_of(40)


def test_a_date_of_loading_that_leaps_to_a_far_future_is_an_alarm():
    table, day = with_timestamps(30)
    table["loaded"] = table["loaded"].mask(day == 29, pd.Timestamp("2199-12-31"))
    assert named(daily(table)) == ["loaded"]


def test_numbers_that_old_errors_have_turned_into_text_do_not_pass(rocarc):
    table, day = shop()
    table["price"] = table["price"].astype(object).mask((day > 5) & (day < 18), "ERROR")
    table.to_csv("t.csv", index=False)
    flags = ("t.csv", "--period", "at", "--every", "day", "--until", "end")
    assert rocarc(*flags, command="monitor").status == 2
    assert rocarc(*flags, "--missing", "ERROR", command="monitor").status == 0


def test_a_vanished_column_is_an_alarm_while_the_window_holds_a_sound_period():
    table, day = shop(64)
    days = [rows if k < 30 else rows.drop(columns="till") for k, rows in table.groupby(day)]
    result = monitor(days, window=25, last=11)
    assert [k for k, period in result.items() if period.unusual] == [53, 54]
    assert result[54].findings[0].text == "till has vanished, since period 30."


def test_columns_that_often_rest_are_not_dead():
    table, day = with_timestamps(100)
    resting = {
        "month": table["at"].dt.month,
        "holiday": day == 20,
        "weekend_code": table["till"].where(day % 7 > 4),
        "seldom": table["price"].where(table.index % 2000 == 0),
    }
    result = daily(table.assign(**resting), last=12)
    assert [name for name, period in result.items() if period.unusual] == []


@pytest.mark.parametrize(
    "share", [lambda day: 0.004 * day, lambda day: 0.015 * (day - 35), lambda day: 1.06**day / 50]
)
def test_a_growing_share_of_missing_values_is_no_trend(share):
    table, day = shop()
    table["price"] = table["price"].mask(np.random.default_rng(0).random(len(day)) < share(day))
    assert all(period.unusual for period in daily(table, last=5).values())


def test_accepted_growth_is_quiet_on_the_next_days():
    table, day = shop()
    is_missing = np.random.default_rng(0).random(len(day)) < 0.004 * day.clip(0, 58)
    table["price"] = table["price"].mask(is_missing)
    assert daily(table).unusual
    assert not any(period.unusual for period in daily(table, last=6, accept=date_of(58)).values())


def test_neither_chance_nor_one_step_passes_for_growth():
    rng = np.random.default_rng(0)
    levels = np.where(np.arange(89) < rng.integers(90, size=(1000, 1)), 0.1, 0.3)
    n_alarms = sum(
        _periods_of_growth(row / 100, _LEAST_TREND) > 0 for row in rng.binomial(100, levels)
    )
    assert n_alarms <= 3


def test_one_step_in_the_missing_share_expires_as_other_changes_do():
    table, day = shop(90)
    is_missing = np.random.default_rng(0).random(len(day)) < np.where(day < 55, 0.05, 0.3)
    result = daily(table.assign(price=table["price"].mask(is_missing)), last=35)
    assert [period.unusual for period in result.values()] == [True] * 14 + [False] * 21


def test_the_advice_accepts_every_change_even_one_that_began_at_noon(rocarc):
    table, day = shop()
    table.loc[table["at"] >= f"{date_of(55)} 15:00", "price"] *= 100
    table.loc[table["at"] >= f"{date_of(30)} 15:00", "weight"] = np.nan
    table.loc[day >= 60, "till"] = table["till"].replace("D", "E")
    table["items"] = table["items"].mask(np.random.default_rng(0).random(len(day)) < 0.005 * day)
    table.to_parquet("t.parquet")
    flags = ("t.parquet", "--period", "at", "--every", "day", "--until", "end")
    done = rocarc(*flags, command="monitor")
    assert (done.status, done.out.count("\n- ")) == (3, 4)
    advice = shlex.split(done.out.partition("meant to last,")[2].partition("makes")[0])
    accepted = rocarc(*flags, *advice, command="monitor")
    assert (accepted.status, "no effect" in accepted.err) == (0, False)
