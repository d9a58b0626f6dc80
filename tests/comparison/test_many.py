import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

from rocarc import InputError, compare, compare_many
from rocarc.reading.sources import formats

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")


@pytest.fixture
def year():
    rng = np.random.default_rng(0)
    month = rng.permutation(np.repeat([10, 2, 1, 3], 300))
    return pd.DataFrame(
        {"month": month, "x": rng.normal(2.0 * (month == 3)), "z": rng.random(1200)}
    )


@pytest.mark.parametrize("model", ["auto", LogisticRegression()], ids=str)
def test_each_result_is_compare_at_its_share_of_the_risk(model):
    reference, a, b = np.random.default_rng(0).normal([[0], [0.1], [0.8]], 1, (3, 200))
    results = compare_many(reference, {"a": a, 7: b}, model=model, confidence=0.9)
    alone = compare(reference, b, model=model, confidence=0.95)
    assert list(results) == ["a", 7]
    assert results[7].p_value == pytest.approx(2 * alone.p_value)
    assert results[7].max_auc_lower == pytest.approx(alone.max_auc_lower)
    assert results[7].confidence == 0.9
    assert pickle.loads(pickle.dumps(results)) == results


@pytest.mark.slow
def test_twelve_parts_of_one_law_seldom_raise_any_alarm():
    alarms, unadjusted = 0, 0
    for seed in range(60):
        reference, *parts = np.random.default_rng(seed).normal(size=(12, 40))
        results = compare_many(reference, dict(enumerate(parts)), model="linear")
        alarms += any(result.p_value <= 0.05 for result in results.values())
        unadjusted += any(result.p_value <= 11 * 0.05 for result in results.values())
    assert alarms <= binom.isf(0.005, 60, 0.05) < unadjusted


@pytest.mark.parametrize(
    "names",
    [[1, 2, 3, 10], ["Jan", "February", "mar", "Oct"], ["2024-1", "2024-2", "2024-3", "2024-10"]],
)
def test_parts_come_in_their_natural_order(names, year):
    year["month"] = year["month"].map(dict(zip([1, 2, 3, 10], names, strict=True)))
    results = compare_many(year, by="month", model="linear")
    assert list(results) == list(map(str, names[1:]))
    assert [result.p_value <= 0.05 for result in results.values()] == [False, True, False]


def test_files_and_parts_give_the_same_rows_and_read_the_reference_once(year, rocarc, monkeypatch):
    year.to_csv("year.csv", index=False)
    for month, rows in year.groupby("month"):
        rows.drop(columns="month").to_csv(str(month), index=False)
    opened, open_path = [], formats.open_path
    monkeypatch.setattr(formats, "open_path", lambda *a: opened.append(a[0].name) or open_path(*a))
    from_files = rocarc("1", "2", "--json", "3", "10")
    assert opened == ["1", "2", "3", "10"]
    from_parts = rocarc("year.csv", "--by", "month", "--json")
    assert from_files.out == from_parts.out.replace("month = ", "")
    assert json.loads(from_files.out)["3"]["findings"][0]["columns"] == ["x"]
    assert len(json.loads(rocarc("1", "year.csv", "--by", "month", "--json").out)) == 4


def test_the_terminal_the_page_and_the_check_name_the_part_that_differs(year, rocarc, browse):
    year.to_csv("year.csv", index=False)
    outcome = rocarc("year.csv", "--by", "month", "--fail-above", 0.7, "--report", "r.html")
    assert outcome.status == 3
    assert "check failed: the certified AUC of month = 3" in outcome.err
    assert [line[-9:] for line in outcome.out.splitlines() if "  differs  " in line] == [
        "month = 3"
    ]
    page = browse(Path("r.html").resolve())
    assert page.locator(".part h2").all_inner_texts() == ["month = 3"]
    assert page.locator("#timeline svg").bounding_box()["height"] > 200
    assert "3 of 3 samples differ" in rocarc("year.csv", "--by", "month", "--reference", "03").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--by", "moth"], 'Did you mean "month"'),
        (["--by", "x"], "over the limit of 500"),
        (["--by", "month", "--reference", "5"], 'no part "5"'),
        (["--by", "month", "--label", "x"], "--by alone"),
        (["--reference", "1"], "--by COLUMN"),
        (["--by", "small"], "small = True has 2"),
        (["--by", "one"], "too few values"),
        (["year.csv", "year.csv"], "given twice"),
        (["year.csv", "other.csv", "--by", "month"], "One table is cut up"),
        (["--by", "month", "--ignore", "xx"], 'no column "xx"'),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, year, rocarc):
    year.assign(small=year.index < 2, one=1).to_csv("year.csv", index=False)
    year.add_prefix("_").to_csv("other.csv", index=False)
    outcome = rocarc("year.csv", *arguments, "--model", "linear")
    assert outcome.refused(cause), outcome


def test_the_risk_is_divided_among_the_samples():
    """Without the union bound, company would change neither the p-value nor the bound."""
    reference, *samples = np.random.default_rng(3).normal(size=(9, 60))
    alone = compare(reference, samples[0] + 1.5, model="linear")
    together = compare_many(
        reference, {0: samples[0] + 1.5, **dict(enumerate(samples[1:], 1))}, model="linear"
    )
    assert together[0].p_value == pytest.approx(8 * alone.p_value, rel=0.5)
    assert together[0].max_auc_lower < alone.max_auc_lower - 0.01


@pytest.mark.parametrize(
    ("flags", "status"),
    [([], 0), (["--strict"], 4), (["--fail-above", 0.7], 3), (["--fail-above", 0.93], 2)],
)
def test_a_part_that_cannot_be_judged_is_named_and_passes_no_check(flags, status, year, rocarc):
    year.loc[:3, "month"] = 11
    year.to_csv("year.csv", index=False)
    outcome = rocarc("year.csv", "--by", "month", "--model", "linear", "--report", "r.html", *flags)
    assert outcome.status == status
    assert "1 of 3 samples differs" in outcome.out
    for said in (outcome.out, outcome.err, Path("r.html").read_text("utf-8")):
        assert "month = 11 could not be judged. Too few rows" in said


def test_a_broken_file_or_column_stops_no_other_sample(year, tmp_path):
    (tmp_path / "empty.csv").touch()
    samples = {"empty": tmp_path / "empty.csv", "words": year.assign(x="a"), "sound": year[600:]}
    results = compare_many(year[:600], samples, model="linear")
    assert (list(results), list(results.unjudged)) == (["sound"], ["empty", "words"])
    assert "is empty" in results.to_dict()["empty"]["unjudged"]
    assert [warning.code for warning in results.warnings] == ["unjudged"] * 2
    assert pickle.loads(pickle.dumps(results)).unjudged == results.unjudged


def test_a_part_too_small_for_the_check_does_not_hide_the_others(year, rocarc):
    year.to_csv("year.csv", index=False)
    outcome = rocarc("year.csv", "--by", "month", "--model", "linear", "--fail-above", 0.99)
    assert (outcome.status, "1 of 3 samples" in outcome.out) == (2, True)
    assert "Too few rows for --fail-above 0.99 with month = 2" in outcome.err


def test_a_part_may_be_called_na(year, rocarc):
    year["month"] = year["month"].map({1: "EU", 2: "APAC", 3: "NA", 10: "ME"})
    year.to_csv("year.csv", index=False)
    outcome = rocarc("year.csv", "--by", "month", "--reference", "EU", "--fail-above", 0.7)
    assert "the certified AUC of month = NA" in outcome.err


def test_a_part_that_differs_with_no_finding_names_its_likeliest_columns():
    first, second = np.random.default_rng(0).normal([[[0]], [[0.7]]], 1, (2, 25, 3))
    text = str(compare_many(first, {"May": second}))
    assert "May: No rule on one or two columns is certified. Uncertified, these columns" in text


def test_samples_must_have_names(year):
    for samples in ([year], {}, None):
        with pytest.raises(InputError, match="must map names"):
            compare_many(year, samples)
