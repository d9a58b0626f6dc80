import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from rocarc import compare, compare_many
from rocarc.comparison.explain.findings import find
from rocarc.inference.units import split_rows
from tests.command import pooled

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")


def people(n, rng):
    height = rng.normal(170, 10, n)
    return pd.DataFrame(
        {
            "height": height,
            "weight": rng.normal(height - 100, 4),
            "income": rng.lognormal(10, 1, n),
            "town": rng.choice(["Ayr", "Bath", "Cork"], n),
        }
    )


FAULTS = {
    'town is "Derry"': lambda t, few: t.assign(town=t.town.mask(few, "Derry")),
    "income is -999": lambda t, few: t.assign(income=t.income.mask(few, -999)),
    "weight is missing": lambda t, few: t.assign(weight=t.weight.mask(few)),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_three_per_cent_of_rows_is_found_and_named(fault, seed):
    rng = np.random.default_rng(seed)
    faulty = FAULTS[fault](people(1600, rng), rng.permutation(1600) < 48)
    finding = compare(people(1600, rng), faulty, random_state=seed).findings[0]
    assert finding.text.startswith(f"{fault} in 0% of the first sample")
    assert finding.columns == (fault.split()[0],)
    assert 0 < finding.difference_lower < finding.share_neg == pytest.approx(0.03, abs=0.015)


@pytest.mark.parametrize(
    "model", ["auto", "quadratic", DecisionTreeClassifier(max_depth=4)], ids=str
)
def test_a_shuffled_column_is_named_with_its_partner_under_any_model(model):
    rng = np.random.default_rng(0)
    first, second = (people(1000, rng).drop(columns="town") for _ in "ab")
    second["weight"] = rng.permutation(second["weight"])
    assert set(compare(first, second, model=model).findings[0].columns) == {"height", "weight"}


def test_a_changed_unit_is_certified_from_a_few_large_groups():
    rng = np.random.default_rng(0)
    first, second = (people(3000, rng).assign(day=np.arange(3000) // 100 + k) for k in (0, 30))
    second["income"] *= 3
    finding = compare(first, second, groups="day", model="linear").findings[0]
    assert finding.columns == ("income",)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 8])
def test_findings_hold_their_level_even_without_the_test_before_them(size):
    """With a real shift, so that rules are counted: no bound may exceed the largest true gap."""
    false, counted = 0, 0
    for seed in range(100):
        rng, group = np.random.default_rng(seed), np.repeat(np.arange(300), size)
        X = (rng.random((300, 6)) < np.repeat([[0.7], [0.3]], 150, axis=0))[group] * 1.0
        positive, pool = pooled(*np.split(X, 2))
        split = split_rows(positive, group, rng, grouped=size > 1)
        found = find(pool, split, np.zeros(6), ("a", "b"), 0.05)
        counted += len(found)
        false += any(finding.difference_lower > 0.4 for finding in found)
    assert counted > 300
    assert false <= binom.isf(0.005, 100, 0.05)


def test_no_bound_or_finding_stands_beside_no_difference():
    rng = np.random.default_rng(0)
    results = [compare(rng.normal(0.4, 1, 40), rng.normal(size=40)) for _ in range(25)]
    quiet = [r for r in results if "No difference" in str(r)]
    assert 0 < len(quiet) < len(results)
    assert {(r.max_auc_lower, r.tv_lower, r.arc_length_lower, r.findings) for r in quiet} == {
        (0.5, 0, 2**0.5, ())
    }


def test_free_text_is_read_by_its_words():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"abcdefgh"], 6)) for _ in range(300)]
    first, second = (
        [
            " ".join([*rng.choice(words, 8), *(["refund"] if rng.random() < share else [])])
            for _ in range(600)
        ]
        for share in (0.6, 0.1)
    )
    result = compare(pd.DataFrame({"review": first}), pd.DataFrame({"review": second}))
    peer = compare(first, second, model=make_pipeline(TfidfVectorizer(), LogisticRegression()))
    assert result.max_auc > peer.max_auc - 0.02 > 0.68
    assert result.findings[0].text.startswith('review has the word "refund"')


def test_vectors_get_typical_rows_and_no_findings():
    X, y = load_digits(return_X_y=True)
    frames = (pd.DataFrame({"pixels": list(X[y == k])}) for k in (3, 8))
    result = compare(*frames, model="linear", block=1)
    assert (result.findings, result.p_value < 1e-6) == ((), True)
    assert result.to_html(rows=True).count('class="typical"') == 2


COLUMN, CATEGORY = '<img src=x onerror="alert(1)"> $\\frac$', "</text><b>$\\x$"


@pytest.mark.parametrize("view", ["to_html", "_repr_html_"])
@pytest.mark.parametrize("many", [False, True])
@pytest.mark.slow
def test_markup_and_dollars_stay_text_in_every_view(view, many, browse, tmp_path):
    rng = np.random.default_rng(0)
    first, second = (people(600, rng).rename(columns={"height": COLUMN}) for _ in "ab")
    second[COLUMN] = rng.permutation(second[COLUMN])
    second["town"] = second["town"].mask(rng.random(600) < 0.4, CATEGORY)
    result = compare_many(first, {CATEGORY: second}) if many else compare(first, second)
    (tmp_path / "r.html").write_text("<meta charset=utf-8>" + getattr(result, view)(), "utf-8")
    page = browse(tmp_path / "r.html")
    findings = page.locator(".finding").all_inner_texts()
    assert f'town is "{CATEGORY}"' in findings[0]
    assert any(COLUMN in text for text in findings)
    assert CATEGORY in page.locator("svg text").all_text_contents()
    assert page.locator("script, img, b").count() == 0
    # Mathtext would refuse both of them.
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "change",
    [lambda x, few: x + 0.5, lambda x, few: 1.6 * x, lambda x, few: np.where(few, x.round(1), x)],
    ids=["shift", "scale", "rounded"],
)
def test_one_column_among_forty_gives_at_least_its_own_auc(change):
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 1500, 41))
    first[:, 0] = change(first[:, 0], rng.random(1500) < 0.7)
    result = compare(first, second)
    assert result.columns[0].name == "0"
    assert result.max_auc > result.columns[0].alone - 0.01 > 0.6


@pytest.mark.parametrize("model", ["auto", "boosting"])
def test_a_lost_relation_between_two_wide_categories(model):
    def table(kept):
        job = rng.integers(25, size=900)
        tool = np.where(rng.random(900) < kept, job, rng.integers(25, size=900))
        noise = pd.DataFrame(rng.normal(size=(900, 6)))
        return noise.assign(job=[f"j{k}" for k in job], tool=[f"t{k}" for k in tool])

    rng = np.random.default_rng(0)
    # The best rule asks whether the two match, which gives an AUC of ½ + (0.76 - 0.04) / 2.
    assert compare(table(0.75), table(0), model=model).max_auc == pytest.approx(0.86, abs=0.03)


def texts(rng, length, extra=lambda: "", n=200):
    words = [f"{a}{b}{c}" for a in "bdfgklmnpr" for b in "aeiouy" for c in "stvwz"]
    return pd.DataFrame(
        {"note": [" ".join(rng.choice(words, length())) + extra() for _ in range(n)]}
    )


def test_one_word_among_hundreds_is_found_in_few_texts():
    rng = np.random.default_rng(0)
    marked = texts(rng, lambda: 300, lambda: " zzz" if rng.random() < 1 / 3 else " bas")
    result = compare(marked, texts(rng, lambda: 301))
    assert result.p_value < 0.01
    assert result.findings[0].text.startswith('note has the word "zzz"')


def test_length_punctuation_and_capitals_are_each_said_once():
    rng = np.random.default_rng(0)
    plain = texts(rng, lambda: rng.integers(10, 40), n=600)
    other = texts(rng, lambda: rng.integers(25, 90), lambda: "!" if rng.random() < 0.3 else "", 600)
    other["note"] = other["note"].mask(rng.random(600) < 0.2, other["note"].str.upper())
    findings = compare(plain, other).findings
    assert sorted(finding.text[:21] for finding in findings) == [
        "The length of note is",
        "The share of capitals",
        'note has the sign "!"',
    ]
    assert {finding.columns for finding in findings} == {("note",)}


def test_whole_numbers_against_fractions_are_a_finding():
    rng = np.random.default_rng(0)
    real, imitated = rng.normal(500, 200, (2, 600))
    result = compare(np.where(rng.random(600) < 0.7, real.round(), real), imitated)
    assert result.findings[0].text.startswith("Column 0 is a whole number in 7")
    assert "whole" in result.to_html()


def test_a_findings_shares_are_of_the_whole_files_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    for name, count in (("a.csv", 1), ("b.csv", 200)):
        table = people(500, rng).rename(columns={"income": "sales[2023]"})
        table.loc[rng.permutation(500)[:count], "sales[2023]"] = np.nan
        table.to_csv(name, index=False)
    finding = compare("a.csv", "b.csv", model="linear").findings[0]
    assert finding.text == "sales[2023] is missing in 0.2% of a.csv, against 40% of b.csv."


def test_a_result_on_groups_says_whose_row_is_meant():
    first, second = np.random.default_rng(0).normal([[0], [2]], 1, (2, 400))
    assert "Shown a random group's row from each" in str(compare(first, second, block=4))
    assert "Shown one row from each" in str(compare(first, second, model="linear"))
