"""What `monitor` finds in one period, and how it says so."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc import InputError, monitor
from tests.monitoring.tables import DAYS, daily, days_of_trips, joined, named, newest, some


@pytest.fixture
def days():
    return days_of_trips()


def changed(column, change):
    return lambda rows: rows.assign(**{column: change(rows[column])})


FAULTS = {
    r"distance is missing in 20% of rows; expected up to [01]\.\d+%": changed(
        "distance", lambda cells: cells.mask(some(cells, 0.2))
    ),
    r"distance is far below [\d.]+ in 5\.\d% of rows": changed(
        "distance", lambda cells: cells.mask(some(cells, 0.05), -9999)
    ),
    r"distance is not a number in 100% of rows": changed("distance", lambda _: "far"),
    r"The median distance is 1\.[5-7] times its usual 3\d\d": changed(
        "distance", lambda cells: cells * 1.609
    ),
    r"time repeats one value, now 50, in 30%": changed(
        "time", lambda cells: cells.mask(some(cells, 0.3), 50)
    ),
    r'town has a value that is seldom seen, such as "Geneva"': lambda rows: rows.replace(
        "Genf", "Geneva"
    ),
    r'town is "Genf" in none of the rows': lambda rows: rows.replace("Genf", "Bern"),
    r"distance and time form an uncommon pair": changed("time", lambda cells: cells.array[::-1]),
    r"There are 30 rows; expected 1\d\d to \d\d\d\.": lambda rows: rows[:30],
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_fault_is_the_first_finding_in_a_table_and_in_a_list(said, days):
    assert not monitor(days).unusual
    days[-1] = FAULTS[said](days[-1])
    for found in map(newest, (daily(joined(days)), monitor(days))):
        assert found.unusual
        finding = found.findings[0]
        assert re.match(said, finding.text)
        assert not finding.usual_low <= finding.value <= finding.usual_high


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ("repeats one value, now 30,", lambda cells: cells.mask(some(cells, 0.25), 30)),
        ("a value that is seldom seen", lambda cells: cells * 1.01),
        ("is far below 0", lambda cells: cells.mask(some(cells, 0.04), -99)),
    ],
)
def test_many_zeros_and_a_long_tail_hide_no_fault(said, fault):
    rng = np.random.default_rng(0)
    heights = (rng.lognormal(2.5, 1.2, (41, 150)).round() * 10) * (rng.random((41, 150)) < 0.6)
    days = [pd.DataFrame({"height": values}) for values in heights]
    days[-1] = days[-1].apply(fault)
    assert said in " ".join(finding.text for finding in newest(monitor(days)).findings)


def test_a_lost_category_is_found_though_tiny_periods_lacked_it_too():
    rng = np.random.default_rng(0)
    towns = [rng.choice(list("abc"), n, p=[0.46, 0.46, 0.08]) for n in [3, 300, 300, 300] * 10]
    days = [pd.DataFrame({"town": labels}) for labels in towns]
    days[-1] = days[-1].replace("c", "a")
    assert 'town is "c" in none' in newest(monitor(days)).findings[0].text


def test_findings_come_in_order_of_size(days):
    rows = days[-1]
    days[-1] = rows.assign(
        distance=rows["distance"].mask(some(rows, 0.1)), town=rows["town"].mask(some(rows, 0.6))
    )
    assert named(monitor(days)) == ["town", "distance"]


def test_slightly_fewer_missing_values_and_the_order_of_ids_are_no_findings():
    rng = np.random.default_rng(0)

    def rows(missing_share, lowest_id):
        price = np.where(rng.random(5000) < missing_share, np.nan, rng.normal(size=5000))
        return pd.DataFrame({"price": price, "user_id": rng.integers(lowest_id, 900, 5000)})

    days = [rows(0.04, 100) for _ in range(40)]
    assert not monitor([*days, rows(0.02, 90)]).unusual
    assert named(monitor([*days, rows(0.07, 100)])) == ["price"]


def test_columns_that_count_time_or_rows_raise_no_alarm_on_new_years_day(days):
    table = joined(days)
    at = table["at"].dt
    counters = {"id": table.index, "code": "A-" + table.index.astype(str), "loaded": at.date}
    counters |= {"year": at.year, "mm": at.month, "day": at.day, "MonthName": at.month_name()}
    result = daily(table.assign(**counters, version=1))
    assert (result.unusual, [*result], result.warnings) == (False, ["2024-01-01"], ())
    faulty = table.assign(**counters, version=1 + (at.year > 2023))
    faulty.loc[len(table) - 100 :, "id"] = None
    assert set(named(daily(faulty))) == {"id", "version"}


def test_a_quantity_with_day_in_its_name_is_watched(days):
    days[-1] = days[-1].assign(time=days[-1]["time"] * 60)
    assert "day_time" in named(
        monitor([rows.rename(columns={"time": "day_time"}) for rows in days])
    )


def test_codes_are_typed_as_compare_types_them():
    rng = np.random.default_rng(0)
    days = [
        pd.DataFrame(
            {"rooms": rng.choice(["1", "2", "4+"], 300), "iban": rng.integers(3, size=300)}
        )
        for _ in range(41)
    ]
    days = [rows.assign(iban=rows["iban"] + 7_000_000_001) for rows in days]
    days[-1] = days[-1].replace("4+", "6+").assign(iban=7_000_000_001)
    assert set(named(monitor(days))) == {"rooms", "iban"}


def test_a_higher_confidence_gives_fewer_alarms(days):
    rows, n_alarms = days[-1], []
    for confidence in (0.8, 0.95, 0.999):
        found = [
            newest(monitor([*days[:-1], rows.assign(time=rows["time"] * k)], confidence=confidence))
            for k in np.linspace(1, 3, 9)
        ]
        n_alarms.append(sum(one.unusual for one in found))
    assert n_alarms[0] >= n_alarms[1] >= n_alarms[2] < n_alarms[0] < 9


def test_each_period_is_judged_as_it_was_on_its_own_day(days):
    days[28] = days[28].assign(time=np.nan)
    together = daily(joined(days), window=25, last=100)
    assert (len(together), together.notes[0].code) == (41 - 19, "too-early")
    for end in (20, 29, 30, 41):
        assert together[str(DAYS[end - 1].date())] == newest(daily(joined(days[:end]), window=25))
    assert pickle.loads(pickle.dumps(together)).to_dict() == together.to_dict()


def test_too_few_periods_do_not_pass(days):
    with pytest.raises(InputError, match="19 are needed, and 9 has 9"):
        monitor(days[:10])
    assert not monitor(days[:10], confidence=0.9).unusual


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "--period COLUMN"),
        ("--period when", 'no column "when"'),
        ("--period town --every day", "holds no dates"),
        ("--period town --until 2024-01-01", "holds no dates"),
        ("--period town", "do not show their order"),
        ("--period at", "--every STEP"),
        ("--period at --every day --window 5", "--window PERIODS"),
        ("--period at --every day --until 03/02/2024", "year first"),
    ],
)
def test_bad_flags_get_one_line(flags, words, days, rocarc):
    joined(days).to_csv("t.csv", index=False)
    assert rocarc("t.csv", *flags.split(), command="monitor").refused(words)


@pytest.mark.parametrize(
    ("last", "said"),
    [
        (lambda rows: rows, None),
        (lambda rows: rows.drop(columns="town"), "town has vanished."),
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


@pytest.mark.parametrize("flags", [[], ["--subsample", 100]])
def test_a_partitioned_folder_whose_newest_part_has_another_type(flags, days, rocarc):
    days[-1] = days[-1].assign(distance="far")
    for date, rows in zip(DAYS, days, strict=True):
        (folder := Path(f"t/date={date.date()}")).mkdir(parents=True)
        rows.to_parquet(folder / "part.parquet")
    done = rocarc("t", "--period", "date", "--until", "end", "--json", *flags, command="monitor")
    period = json.loads(done.out)["periods"]["2024-01-01"]
    assert (done.status, period["n_rows"]) == (3, len(days[-1]))
    assert period["findings"][0]["text"].startswith("distance is not a number in 100%")


def test_a_partition_whose_column_differs_in_letter_case_has_lost_nothing(days, tmp_path):
    days[-1] = days[-1].rename(columns={"distance": "Distance"})
    for k, rows in enumerate(days):
        (folder := tmp_path / f"batch={k}").mkdir()
        rows.to_parquet(folder / "part.parquet")
    result = monitor(tmp_path, period="batch")
    assert (result.unusual, result.warnings) == (False, ())


def test_the_page_names_no_person_unless_rows_are_asked_for(days):
    rng = np.random.default_rng(0)
    days = [rows.assign(user=rng.integers(500, size=len(rows))) for rows in days]
    days[-1] = days[-1].assign(user=7).replace("Genf", "Geneva")
    result = monitor([rows.assign(user=rows["user"].map("u{}@x.org".format)) for rows in days])
    assert "u7@x.org" in result.to_html(rows=True)
    for page in (result.to_html(), result._repr_html_()):
        assert ("@x.org" in page, "Geneva" in page, "(not shown)" in page) == (False, True, True)


@pytest.mark.slow
def test_the_page_keeps_markup_as_text(days, rocarc, browse):
    markup = "<img src=x onerror=alert(1)> $x^"
    days[-1] = days[-1].replace("Genf", markup)
    joined(days).rename(columns={"town": markup}).to_parquet("t.parquet")
    flags = (
        "--period",
        "at",
        "--every",
        "day",
        "--until",
        "end",
        "--last",
        3,
        "--report",
        "r.html",
    )
    assert rocarc("t.parquet", *flags, command="monitor").status == 3
    page = browse(Path("r.html").resolve())
    assert page.locator(".finding").first.inner_text().count(markup) == 2
    assert markup in page.locator("#grid text").all_text_contents()
    assert "Expected" in page.locator(".breakdown svg text").all_text_contents()
    assert "this rule began no alarm" in page.inner_text("main")
