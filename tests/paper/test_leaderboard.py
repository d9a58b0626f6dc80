"""The leaderboard's steps, one by one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from rocarc.core.roc import auc
from rocarc.errors import InputError
from rocarc.paper.benchmark import baselines, intervals, ranks
from rocarc.paper.benchmark.draws import Draw, Protocol, make_draw
from rocarc.paper.benchmark.intervals import mean_interval
from rocarc.paper.data import tables
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.data.splits import Table, encoded, is_test_row, load_dataset
from rocarc.paper.records import read_json

DATA, SUMMARY = Path("data.npz"), Path("summary.json")
ROWS = np.arange(200)
FRAME = pd.DataFrame(
    {
        "size": np.where(ROWS % 9, ROWS % 13 / 4, np.nan),
        "colour": np.array(["red", "blue", None], object)[ROWS % 3],
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(ROWS % 50, "D"),
        "sick": np.where(ROWS % 5 == 0, "No", "Yes"),
    }
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(frame=FRAME, **entry):
        frame.to_csv("t.csv", index=False)
        if "features" not in entry:
            entry = {"table": "t.csv", "label": "sick", "ignore": []} | entry
        entry |= {"name": "t", "sha256": {}}
        tables.write_dataset(
            [], DATA, SUMMARY, entry=entry, seed=0, splits=3, n_pos=[8, 96], n_neg=500
        )
        return read_json(SUMMARY)

    return run


def test_a_table_keeps_its_rows_in_order_and_the_rarer_class_is_positive(read):
    summary, table = read(), load_dataset(DATA)
    np.testing.assert_array_equal(table.positive, FRAME["sick"] == "No")
    np.testing.assert_array_equal(table.numbers[:, 0], FRAME["size"])
    np.testing.assert_array_equal(table.numbers[:, 1] - table.numbers[0, 1], ROWS % 50)
    assert len(set(zip(table.categories[:, 0], ROWS % 3, strict=True))) == 3
    assert (summary["n_pos"], table.supply(), summary["positive"]) == ([8], (28, 112), "sick = No")
    assert "28 positives, so draws of 96 are left out" in " ".join(summary["notes"])


@pytest.mark.parametrize(
    ("classes", "positive"),
    [
        (["No", "Yes"], "Yes"),
        (["No", "Yes"], True),
        (["a", "b"], " B"),
        ([0.0, 1.0], 1),
        ([0, 1], "1"),
    ],
)
def test_the_positive_class_is_found_as_yaml_reads_it(classes, positive, read):
    read(FRAME.assign(sick=np.where(ROWS % 5 == 0, *classes)), positive=positive)
    np.testing.assert_array_equal(load_dataset(DATA).positive, ROWS % 5 > 0)


@pytest.mark.parametrize(
    ("frame", "entry", "cause"),
    [
        (FRAME, {"label": "ill"}, "ill"),
        (FRAME, {"ignore": ["weight"]}, "weight"),
        (FRAME, {"positive": "maybe"}, "no class 'maybe'. The classes are Yes, No"),
        (FRAME.assign(sick=ROWS % 3), {}, r"has 3 classes .* two are needed\.$"),
        (FRAME.assign(sick=ROWS % 3), {"positive": 1}, "has 3 classes"),
        (FRAME.assign(sick="No"), {}, "1 class only"),
    ],
)
def test_a_wrong_entry_gets_one_message(frame, entry, cause, read):
    with pytest.raises(InputError, match=f"^Data set 't': .*{cause}"):
        read(frame, **entry)


def test_a_run_with_no_draw_at_all_stops_before_its_fits(read):
    read(FRAME[:40])
    with pytest.raises(InputError, match="5 positives at most"):
        tables.write_checked([SUMMARY], Path("checked.json"))


def test_the_published_features_keep_their_split_and_their_ten_classes(read):
    summary = read(features="published")
    assert (len(load_dataset(DATA).labels), summary["test_ratio"], summary["n_pos"]) == (
        10,
        0,
        [8, 96],
    )
    read(features="published", positive="cat")
    assert load_dataset(DATA).labels == [3]
    assert FeatureSet.load(DATA).test.shape == (10_000, 50)


def test_splits_are_stratified_and_differ():
    positive = ROWS < 20
    first, second = (is_test_row(positive, 0, split) for split in (0, 1))
    assert (first[positive].sum(), first[~positive].sum()) == (6, 54)
    assert (first != second).any()


def test_nothing_in_the_test_split_moves_the_encoding(read):
    read()
    table = load_dataset(DATA)
    is_test = is_test_row(table.positive, 0, 0)
    before = encoded(table, is_test)
    table.numbers[np.flatnonzero(is_test)[1:]] = [np.nan, 1e9]
    table.categories[np.flatnonzero(is_test)[1:]] = 77
    after = encoded(table, is_test)
    np.testing.assert_array_equal(after.train, before.train)
    np.testing.assert_array_equal(after.test[0], before.test[0])
    assert np.isfinite(after.test).all()
    # Two numbers, an indicator for the missing sizes, and three for the colours.
    assert before.train.std(axis=0) == pytest.approx(np.ones(6))


@pytest.mark.parametrize("n_categories", [2, 19, 20, 21, 60])
def test_the_encoding_is_scikit_learns(n_categories):
    rng, is_test = np.random.default_rng(n_categories), ROWS % 4 == 0
    numbers = np.where(rng.random((200, 4)) < [0, 0.2, 1, 0], np.nan, rng.normal(size=(200, 4)))
    numbers[:, 3] = 0.1
    codes = rng.integers(-1, n_categories - 1, (200, 2))
    codes[0] = 99
    found = encoded(Table(numbers, codes, ROWS < 50, None), is_test)
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    indicators = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=20)
    filled = imputer.fit(numbers[~is_test]).transform(numbers)
    columns = np.hstack([filled, indicators.fit(codes[~is_test]).transform(codes).toarray()])
    expected = StandardScaler().fit(columns[~is_test]).transform(columns[is_test])
    np.testing.assert_allclose(found.test, expected, atol=1e-12)


def test_the_corrected_interval_is_nadeau_and_bengios():
    values = np.random.default_rng(0).normal(size=10)
    margin = stats.t.ppf(0.975, 9) * np.sqrt((1 / 10 + 30 / 70) * values.var(ddof=1))
    found = mean_interval(values, 30 / 70)
    assert found[1:] == pytest.approx((values.mean() - margin, values.mean() + margin))


@pytest.mark.slow
@pytest.mark.parametrize(("n_rows", "n_positives"), [(400, 80), (2500, 50)])
def test_one_tables_interval_covers_a_known_difference(n_rows, n_positives):
    """Two normal classes, on which a linear score's true AUC has a closed form."""
    rng, shift = np.random.default_rng(0), np.array([1.0, 0.5, 0, 0, 0])
    covariance = 0.5 + 0.5 * np.eye(5)
    protocol = Protocol(seed=0, n_pos=[24], n_neg=150, trials=10, shards=1)
    methods = [baselines.pairwise, baselines.mean_difference]

    def sample(size, n_pos):
        positive = np.arange(size) < n_pos
        noise = rng.multivariate_normal(np.zeros(5), covariance, size)
        return noise + positive[:, None] * shift, positive

    def true_gain():
        X, positive = sample(174, 24)
        # Standardising nearly keeps a draw's direction, but the truth must allow for it exactly.
        scale = sample(round(0.7 * n_rows), round(0.7 * n_positives))[0].std(axis=0)
        slopes = [fit(Draw(X / scale, positive, None, ())).model.coef / scale for fit in methods]
        first, second = (w @ shift / np.sqrt(2 * w @ covariance @ w) for w in slopes)
        return stats.norm.cdf(first) - stats.norm.cdf(second)

    def measured_gain(table, split):
        features = encoded(table, is_test_row(table.positive, 0, split))
        draw = make_draw(features, protocol, 1, 24, split)
        scores = (fit(draw).model.scores(features.test) for fit in methods)
        return np.subtract(*(auc(score, features.test_labels == 1) for score in scores))

    truth = np.mean([true_gain() for _ in range(2000)])
    covered = []
    for _ in range(200):
        X, positive = sample(n_rows, n_positives)
        table = Table(X, np.empty((n_rows, 0), int), positive, None)
        gains = [measured_gain(table, split) for split in range(10)]
        both = (mean_interval(gains, 3 / 7), mean_interval(gains))
        covered.append([interval.low <= truth <= interval.high for interval in both])
    corrected, plain = np.mean(covered, axis=0)
    print(f"{truth=:.4f} {corrected=} {plain=}")
    assert corrected >= 0.9
    assert plain < 0.95


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.floats(0.001, 0.9))
def test_holms_p_values_reject_what_the_step_down_procedure_does(p_values, level):
    rejected = set()
    for index in np.argsort(p_values):
        if p_values[index] * (len(p_values) - len(rejected)) > level:
            break
        rejected.add(index)
    assert set(np.flatnonzero(ranks.holm(p_values) <= level)) == rejected


def test_across_tables_each_counts_once_and_a_failure_costs_only_its_method():
    gains = dict(enumerate([0.01, 0.02, 0.03, 0.04, 0.05, 0.06, -0.001]))
    values = pd.DataFrame(
        (str(table), split, 24, method, "auc", 0.5 + value + split / 100)
        for table, gain in gains.items()
        for split in range(3 + table)
        for method, value in {"two_step": gain, "logistic": 0, "mine": 0.4}.items()
        if (method, table) != ("mine", 0)
    ).set_axis(["dataset", "trial", "n_pos", "method", "metric", "value"], axis=1)
    by_table = values.groupby(["dataset", "metric"])
    differences = by_table.apply(intervals.paired_differences, [["mine", "logistic"]]).reset_index()
    tests = ranks.contrasts_across(differences).set_index("method")
    assert tests.loc["two_step", "mean"] == pytest.approx(np.mean([*gains.values()]))
    # Of the 128 patterns of signs, two are as extreme on each side. The other pair has 1 in 64.
    assert tests["p_value"].tolist() == pytest.approx([4 / 128, 2 / 64])
    assert tests["p_holm"].tolist() == pytest.approx([8 / 128] * 2)
    assert tests[["datasets", "wins", "losses"]].to_numpy().tolist() == [[7, 6, 1], [6, 6, 0]]
    means = by_table.apply(intervals.method_means).reset_index()
    ranked = ranks.mean_ranks(means, ["mine", "two_step", "logistic"])
    assert ranked["rank"].tolist() == pytest.approx([9 / 7, 14 / 7, 19 / 7])
