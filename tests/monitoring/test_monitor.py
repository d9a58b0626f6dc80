import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc import AssumptionWarning, InputError, monitor

DAYS = pd.date_range("2023-11-22", "2024-01-01")


def day(rng, n=200):
    """Each day has a level and a mix of its own, so any two days differ."""
    n += rng.integers(20)
    distance = rng.gamma(4, 100 * rng.uniform(0.9, 1.1), n).round(1)
    town = rng.choice(["Bern", "Chur", "Genf"], n, p=rng.dirichlet([30, 30, 30]))
    return pd.DataFrame(
        {"distance": distance, "time": distance / 7 + rng.normal(0, 4, n), "town": town}
    )


@pytest.fixture
def days():
    rng = np.random.default_rng(1)
    return [day(rng) for _ in DAYS]


def joined(days):
    """With a moment for each row, from 6:00 to 22:00."""
    hours = (pd.to_timedelta(np.linspace(6, 22, len(rows)), "h").round("s") for rows in days)
    parts = (
        rows.assign(at=start + own) for rows, start, own in zip(days, DAYS, hours, strict=False)
    )
    return pd.concat(parts, ignore_index=True)


def newest(table, **options):
    return [*monitor(table, **options).values()][-1]


def some(rows, share):
    return np.arange(len(rows)) < share * len(rows)


FAULTS = {
    "distance is missing in 20% of rows; in the 40 {}s before, always 0%.": lambda rows: (
        rows.assign(distance=rows["distance"].mask(some(rows, 0.2)))
    ),
    "distance is far below": lambda rows: rows.assign(
        distance=rows["distance"].mask(some(rows, 0.05), -9999)
    ),
    "distance is not a number in 100%": lambda rows: rows.assign(distance="far"),
    "distance is ": lambda rows: rows.assign(distance=rows["distance"] * 1.609),
    "time repeats one value, now 50, in 30%": lambda rows: rows.assign(
        time=rows["time"].mask(some(rows, 0.3), 50)
    ),
    'such as "Geneva"': lambda rows: rows.replace("Genf", "Geneva"),
    'town is "Genf" in 0%': lambda rows: rows.replace("Genf", "Bern"),
    "distance and time form an uncommon pair": lambda rows: rows.assign(
        time=rows["time"].to_numpy()[::-1]
    ),
    "There are 30 rows; in the 40 {}s before, 2": lambda rows: rows[:30],
    "There are 6": lambda rows: pd.concat([rows] * 3),
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_fault_is_the_first_finding_in_a_table_and_in_a_list(said, days):
    days[-1] = FAULTS[said](days[-1])
    for step, found in (
        ("day", newest(joined(days), period="at", every="day")),
        ("period", newest(days)),
    ):
        assert (found.unusual, found.p_value) == (True, pytest.approx(1 / 41))
        assert said.format(step) in found.findings[0].text


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ("repeats one value, now 30,", lambda own: own.mask(some(own, 0.25), 30)),
        ("a value that other periods lack", lambda own: own * 1.01),
        ("is far below 0", lambda own: own.mask(some(own, 0.04), -99)),
    ],
)
def test_many_zeros_and_a_long_tail_hide_no_fault(said, fault):
    rng = np.random.default_rng(0)
    heights = (rng.lognormal(2.5, 1.2, (41, 150)).round() * 10) * (rng.random((41, 150)) < 0.6)
    days = [pd.DataFrame({"height": own}) for own in heights]
    days[-1] = days[-1].apply(fault)
    assert said in newest(days).findings[0].text


def test_a_lost_category_is_found_though_tiny_periods_lacked_it_too():
    rng = np.random.default_rng(0)
    towns = [rng.choice(list("abc"), n, p=[0.46, 0.46, 0.08]) for n in [3, 300, 300, 300] * 10]
    days = [pd.DataFrame({"town": own}) for own in towns]
    days[-1] = days[-1].replace("c", "a")
    assert 'town is "c" in 0%' in newest(days).findings[0].text


def test_columns_that_count_time_or_rows_raise_no_alarm_on_new_years_day(days):
    table = joined(days)
    at = table["at"].dt
    counters = {"id": table.index, "code": "A-" + table.index.astype(str), "loaded": at.date}
    counters |= {"year": at.year, "mm": at.month, "day": at.day, "MonthName": at.month_name()}
    result = monitor(table.assign(**counters, version=1), period="at", every="day")
    assert (result.unusual, [*result], result.warnings) == (False, ["2024-01-01"], ())
    changed = table.assign(**counters, version=1 + (at.year > 2023))
    changed.loc[len(table) - 100 :, "id"] = None
    found = newest(changed, period="at", every="day").findings
    assert {finding.columns for finding in found} == {("id",), ("version",)}


@pytest.mark.parametrize("wild", [False, True])
def test_the_p_value_is_a_rank_that_treats_all_periods_alike(wild):
    """Each period takes its turn as the newest, so the level is checked exactly."""
    rng = np.random.default_rng(2)
    days = [day(rng, 60) for _ in range(20)]
    if wild:
        days = [
            *(fault(rows) for fault, rows in zip(FAULTS.values(), days, strict=False)),
            *days[10:],
        ]
    p_values = [newest([*days[:k], *days[k + 1 :], days[k]], window=19).p_value for k in range(20)]
    assert all(np.mean(np.less_equal(p_values, level + 1e-9)) <= level + 1e-9 for level in p_values)
    assert len(set(p_values)) > 4 * wild


def test_each_period_is_judged_as_it_was_on_its_own_day(days):
    together = monitor(joined(days), period="at", every="day", window=25, last=100)
    assert (len(together), together.notes[0].code) == (41 - 19, "too-early")
    for end in (20, 30, 41):
        alone = newest(joined(days[:end]), period="at", every="day", window=25)
        assert together[str(DAYS[end - 1].date())] == alone
    assert pickle.loads(pickle.dumps(together)).to_dict() == together.to_dict()


def test_an_unfinished_day_is_named_and_a_day_without_rows_is_a_finding(days):
    table = joined(days)
    table = table[(table["at"] < "2024-01-01 09:00") & (table["at"].dt.date != DAYS[-2].date())]
    result = monitor(table, period="at", every="day")
    assert ([*result], [*result.unjudged]) == (["2023-12-31"], ["2024-01-01"])
    assert result["2023-12-31"].findings[0].text.startswith("There are no rows")


def test_days_are_cut_in_the_columns_own_zone(days):
    table = joined(days)
    zoned = table.assign(at=table["at"].dt.tz_localize("America/New_York"))
    assert monitor(zoned, period="at", every="day") == monitor(table, period="at", every="day")


def test_too_few_periods_and_a_stray_date_do_not_pass(days):
    with pytest.raises(InputError, match="19 are needed, and 9 has 9"):
        monitor(days[:10])
    with pytest.raises(InputError, match="needs 99 past periods"):
        monitor(days, confidence=0.99)
    assert not monitor(days[:10], confidence=0.9).unusual
    table = joined(days)
    table.loc[0, "at"] = pd.Timestamp("2099-12-31 23:00")
    with pytest.raises(InputError, match="2099-12-31 has 0"):
        monitor(table, period="at", every="day")
    table.loc[:50, "at"] = None
    with pytest.warns(AssumptionWarning, match='51 rows with no usable "at"'):
        monitor(table, period="at", every="day")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "--period COLUMN"),
        ("--period when", 'no column "when"'),
        ("--period town --every day", "holds no dates"),
        ("--period town", "19 are needed"),
        ("--period at", "--every STEP"),
        ("--period at --every day --window 5", "--window PERIODS"),
    ],
)
def test_bad_flags_get_one_line(flags, words, days, rocarc):
    joined(days).to_csv("t.csv", index=False)
    assert rocarc("t.csv", *flags.split(), command="monitor").refused(words)


@pytest.mark.parametrize(
    ("last", "said"),
    [
        (lambda rows: rows, None),
        (
            lambda rows: rows.drop(columns="town"),
            "town has vanished; in the 40 periods before, 40 had it.",
        ),
        (lambda rows: rows.assign(extra=1), "extra is new"),
        (lambda rows: rows[:0], "There are no rows"),
        (lambda rows: rows.assign(time="n/k"), "time is not a number"),
    ],
)
def test_a_file_a_period_as_a_shell_lists_them(last, said, days, rocarc):
    for k, rows in enumerate([*days[:-1], last(days[-1])]):
        rows.to_csv(f"day{k}.csv", index=False, **{"sep": ";", "decimal": ","} if k == 40 else {})
    done = rocarc(*sorted(Path().glob("*.csv")), "--json", "--strict", command="monitor")
    findings = json.loads(done.out)["periods"]["day40.csv"]["findings"]
    assert (done.status, len(findings)) == ((3, 1) if said else (0, 0))
    assert not said or said in findings[0]["text"]


@pytest.mark.parametrize("form", ["%d-%m-%Y", "%m.%d.%Y", "%Y%m%d"])
def test_files_named_by_dates_are_put_in_order(form, days, tmp_path):
    for date, rows in zip(DAYS, days, strict=True):
        rows.to_parquet(tmp_path / f"t_{date:{form}}.parquet")
    result = monitor(sorted(tmp_path.iterdir()), last=2)
    assert [Path(name).stem for name in result] == [f"t_{date:{form}}" for date in DAYS[-2:]]


@pytest.mark.parametrize("flags", [[], ["--subsample", 100]])
def test_a_partitioned_folder_whose_newest_part_has_another_type(flags, days, rocarc):
    days[-1] = days[-1].assign(distance="far")
    for date, rows in zip(DAYS, days, strict=True):
        (folder := Path(f"t/date={date.date()}")).mkdir(parents=True)
        rows.to_parquet(folder / "part.parquet")
    done = rocarc("t", "--period", "date", "--json", *flags, command="monitor")
    period = json.loads(done.out)["periods"]["2024-01-01"]
    assert (done.status, period["n_rows"]) == (3, len(days[-1]))
    assert period["findings"][0]["text"].startswith("distance is not a number in 100%")


@pytest.mark.slow
def test_the_page_keeps_markup_as_text(days, rocarc, browse):
    markup = "<img src=x onerror=alert(1)> $x^"
    days[-1] = days[-1].replace("Genf", markup)
    joined(days).rename(columns={"town": markup}).to_parquet("t.parquet")
    flags = ("--period", "at", "--every", "day", "--last", 3, "--report", "r.html")
    assert rocarc("t.parquet", *flags, command="monitor").status == 3
    page = browse(Path("r.html").resolve())
    assert page.locator(".finding").first.inner_text().count(markup) == 2
    assert markup in page.locator("#grid text").all_text_contents()
    assert page.locator(".breakdown svg").count() >= 1
