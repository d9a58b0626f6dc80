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
from rocarc.paper.benchmark import baselines, leaderboard, ranks
from rocarc.paper.benchmark.draws import Protocol, each_draw, make_draw
from rocarc.paper.benchmark.intervals import mean_interval
from rocarc.paper.data import tables
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.data.splits import Table, encoded, is_test_row, load_dataset
from rocarc.paper.records import read_json, read_table
from tests.paper import benchmarking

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

    def run(frame=FRAME, n_pos=(8, 96), **entry):
        frame.to_csv("t.csv", index=False)
        if "features" not in entry:
            entry = {"table": "t.csv", "label": "sick", "ignore": []} | entry
        entry |= {"name": "t", "sha256": {}}
        tables.write_dataset(
            [], DATA, SUMMARY, entry=entry, seed=0, splits=3, n_pos=n_pos, n_neg=500
        )
        return read_json(SUMMARY)

    return run


def test_a_table_keeps_its_rows_in_order_and_the_rarer_class_is_positive(read):
    summary, table = read(), load_dataset(DATA)
    np.testing.assert_array_equal(table.positive, FRAME["sick"] == "No")
    np.testing.assert_array_equal(table.numbers[:, 0], FRAME["size"])
    np.testing.assert_array_equal((table.numbers[:, 1] - table.numbers[0, 1]) / 86400e6, ROWS % 50)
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


def test_a_run_with_no_draw_at_all_is_refused(read):
    read(FRAME[:40])
    with pytest.raises(InputError, match="5 positives at most"):
        leaderboard.check_supply([read_json(SUMMARY)])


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
    first, second = (is_test_row(positive, ROWS, 0, split) for split in (0, 1))
    assert (first[positive].sum(), first[~positive].sum()) == (6, 54)
    assert (first != second).any()


def test_nothing_in_the_test_split_moves_the_encoding(read):
    read()
    table = load_dataset(DATA)
    is_test = is_test_row(table.positive, table.groups, 0, 0)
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
    found = encoded(Table(numbers, codes, ROWS < 50, None, ROWS), is_test)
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
@pytest.mark.parametrize(
    ("n_rows", "n_positives", "each"), [(400, 80, 1), (2500, 50, 1), (600, 150, 5)]
)
def test_one_tables_interval_covers_a_known_difference(n_rows, n_positives, each):
    """Two normal classes, on which a linear score's true AUC has a closed form.

    A subject has `each` rows of one class, which share 80% of their variance.
    """
    rng, shift = np.random.default_rng(0), np.array([1.0, 0.5, 0, 0, 0])
    covariance = 0.5 + 0.5 * np.eye(5)
    protocol = Protocol(seed=0, n_pos=[24], n_neg=150, trials=10, shards=1)
    methods = [baselines.pairwise, baselines.mean_difference]

    def sample(size, n_pos):
        positive = np.arange(size) < n_pos
        noise = rng.multivariate_normal(np.zeros(5), covariance, size)
        if each > 1:
            shared = rng.multivariate_normal(np.zeros(5), covariance, size)[np.arange(size) // each]
            noise = np.sqrt(0.8) * shared + np.sqrt(0.2) * noise
        return noise + positive[:, None] * shift, positive

    def true_gain():
        # A draw comes from a training split, and so may hold several rows of one subject.
        rows, is_positive = sample(round(0.7 * n_rows), round(0.7 * n_positives))
        split = FeatureSet([], rows / (scale := rows.std(axis=0)), is_positive, None, None)
        draw = make_draw(split, protocol, 1, 24, int(rng.integers(10**6)))
        slopes = [fit(draw).model.coef / scale for fit in methods]
        first, second = (w @ shift / np.sqrt(2 * w @ covariance @ w) for w in slopes)
        return stats.norm.cdf(first) - stats.norm.cdf(second)

    def measured_gain(table, split):
        features = encoded(table, is_test_row(table.positive, table.groups, 0, split))
        draw = make_draw(features, protocol, 1, 24, split)
        scores = (fit(draw).model.scores(features.test) for fit in methods)
        return np.subtract(*(auc(score, features.test_labels == 1) for score in scores))

    truth = np.mean([true_gain() for _ in range(2000)])
    covered = []
    for _ in range(200):
        X, positive = sample(n_rows, n_positives)
        table = Table(X, np.empty((n_rows, 0), int), positive, None, np.arange(n_rows) // each)
        gains = [measured_gain(table, split) for split in range(10)]
        both = (mean_interval(gains, 3 / 7), mean_interval(gains))
        covered.append([interval.low <= truth <= interval.high for interval in both])
    corrected, plain = np.mean(covered, axis=0)
    print(f"{truth=:.4f} {corrected=} {plain=}")
    assert corrected >= 0.9
    assert plain < corrected


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.floats(0.001, 0.9))
def test_holms_p_values_reject_what_the_step_down_procedure_does(p_values, level):
    rejected = set()
    for index in np.argsort(p_values):
        if p_values[index] * (len(p_values) - len(rejected)) > level:
            break
        rejected.add(index)
    assert set(np.flatnonzero(ranks.holm(p_values) <= level)) == rejected


def test_across_tables_each_counts_once_and_a_failure_is_the_largest_loss():
    gains = np.array([0.01, 0.02, 0.03, 0.04, 0.05, 0.06, -0.001])
    means = pd.DataFrame({"two_step": gains, "logistic": 0.0, "mine": [np.nan, *gains[:6] + 0.1]})
    means = means.assign(broken=np.nan)
    pairs = [("two_step", "logistic"), ("mine", "logistic"), ("mine", "broken")]
    tests = ranks.contrasts_across(means, pairs)
    assert tests["mean"].tolist() == pytest.approx([gains.mean(), 0.135, np.nan], nan_ok=True)
    # Of the 128 patterns of signs, 2 have a rank sum of 1 or less, and 19 have one of 7 or less.
    assert tests["p_value"][:2].tolist() == pytest.approx([4 / 128, 38 / 128])
    counts = tests[["datasets", "wins", "losses"]].to_numpy().tolist()
    assert counts == [[7, 6, 1], [6, 6, 1], [0, 6, 0]]
    assert ranks.mean_ranks(means)["rank"].tolist() == pytest.approx([2, 19 / 7, 9.5 / 7, 27.5 / 7])


def patients(n_patients=150, each=5):
    rng = np.random.default_rng(0)
    who = rng.permutation(np.repeat(np.arange(n_patients), each))
    own = rng.normal(size=(n_patients, 2))[who] + 0.2 * rng.normal(size=(len(who), 2))
    return pd.DataFrame({"who": who, "a": own[:, 0], "b": own[:, 1], "sick": who % 3 == 0})


def sides_share_nothing(keys):
    table = load_dataset(DATA)
    return all(not set(keys[is_test]) & set(keys[~is_test]) for is_test in table.is_test)


@pytest.mark.parametrize("spell", [int, "P{}".format])
def test_evident_subjects_are_refused_and_named_ones_share_no_split_or_fold(spell, read):
    frame = patients().assign(who=lambda rows: rows["who"].map(spell))
    with pytest.raises(InputError, match=r"group: who.*group: false"):
        read(frame)
    assert read(frame, group=False)["columns"] == 3
    assert read(frame, group="who")["columns"] == 2
    assert sides_share_nothing(frame["who"])
    table = load_dataset(DATA)
    protocol = Protocol(seed=0, n_pos=["whole"], n_neg=5, trials=1, shards=1, folds=3)
    ((_, split, draw),) = each_draw(table, protocol, 0)
    assert len(draw.X) == len(split.train)
    subjects = table.groups_in(0)[np.argsort(split.train_labels == 0, kind="stable")]
    assert (pd.Series(draw.folds).groupby(subjects).nunique() == 1).all()


def test_repeated_rows_stay_together_even_with_numbers_of_their_own(read):
    frame = pd.concat([patients(each=1)] * 3).drop(columns="who").assign(id=np.arange(450))
    notes = " ".join(read(frame)["notes"])
    assert ("300 rows repeat" in notes, 'running number or a time of sampling: "id"' in notes) == (
        True,
        True,
    )
    assert sides_share_nothing(frame["a"])


@pytest.mark.parametrize(
    "copy",
    [
        lambda rows: rows["sick"].map({True: "ward", False: "home"}),
        lambda rows: rows["sick"] + rows["a"] / 100,
        lambda rows: rows["a"].where(rows["sick"]),
    ],
)
def test_a_copy_of_the_label_is_refused_unless_it_is_meant(copy, read):
    frame = patients(each=1).assign(outcome=copy)
    with pytest.raises(InputError, match='"outcome" gives the label away'):
        read(frame)
    assert read(frame, reading={"as_written": ["outcome"]})["columns"] == 3


def test_a_test_split_is_kept_and_loses_the_subjects_that_were_trained_on(read):
    frame = patients()
    frame[frame["who"] >= 90].iloc[:, ::-1].to_csv("test.csv", index=False)
    summary = read(frame[frame["who"] < 100], test="test.csv", group="who")
    split = load_dataset(DATA).split(2)
    assert (len(split.train), len(split.test), split.test_labels.sum()) == (500, 250, 80)
    assert (summary["test_ratio"], "50 test rows share" in " ".join(summary["notes"])) == (0, True)


def test_the_message_names_the_reading_option_and_the_entry_settles_it(read):
    frame = FRAME.assign(day=[f"{1 + k % 12:02}/{1 + k % 7:02}/2023" for k in ROWS])
    with pytest.raises(InputError, match=r"reading: \{date_order: "):
        read(frame)
    assert read(frame, reading={"date_order": "dmy"})["columns"] == 3


def test_free_text_is_left_out_with_a_word(read):
    rng = np.random.default_rng(0)
    remarks = [" ".join(rng.choice(["very", "good", "bad", "slow", "kind"], 9)) for _ in ROWS]
    assert 'free text, which no method here can use: "remark"' in str(
        read(FRAME.assign(remark=remarks))
    )


def test_whole_stays_out_of_the_mean_and_limits_stay_in_range(read):
    frame = patients(each=1).assign(a=lambda rows: rows["a"] + 3.5 * rows["sick"])
    read(frame, n_pos=[8, "whole"])
    methods = benchmarking.built_in("two_step", "logistic")
    benchmarking.measure(benchmarking.fit(methods, n_pos=[8, "whole"], trials=3))
    outputs = [Path(name) for name in ("table", "means", "pairs", "ranks", "tests", "overview")]
    inputs = [SUMMARY], [benchmarking.VALUES], [benchmarking.FITS]
    leaderboard.write_tables(
        *inputs, *outputs, names=["t"], methods=[*methods], contrasts=[], labels={}
    )
    means = read_table(outputs[1]).pivot(index="method", columns="n_pos")
    assert means["mean", "all"].equals(means["mean", "8"])
    assert (means["mean", "whole"] != means["mean", "8"]).any()
    assert means["high"].max(axis=None) == 1
