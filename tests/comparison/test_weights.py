"""Angles and weights, against densities that are known."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import rocarc as library
from rocarc import AssumptionWarning, InputError, compare


@pytest.mark.parametrize(("mean", "deviation"), [(0.7, 1), (0, 0.6)])
def test_angles_and_weights_follow_the_ratio_of_the_densities(mean, deviation):
    rng = np.random.default_rng(0)
    first, second, new = rng.normal(size=(3, 1500, 4))
    first[:, 0] = mean + deviation * first[:, 0]
    result = pickle.loads(pickle.dumps(compare(first, second, keep_scores=True)))
    for angles, rows in (
        (result.angles_pos, first),
        (result.angles_neg, second),
        (result.angle(new), new),
    ):
        truth = np.arctan2(stats.norm.pdf(rows[:, 0], mean, deviation), stats.norm.pdf(rows[:, 0]))
        assert np.abs(angles - truth).mean() < 0.05
    weights = result.importance_weights()
    assert weights == pytest.approx(np.tan(result.angles_neg) / np.tan(result.angles_neg).mean())
    assert result.effective_size == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert weights @ second[:, 0] / 1500 == pytest.approx(mean, abs=0.1)
    assert (result.auc_left < 0.6 < result.max_auc, result.warnings) == (True, ())
    assert result == compare(first, second)


@pytest.mark.parametrize("model", ["auto", KNeighborsClassifier(1)])
@pytest.mark.parametrize("n", [30, 300])
def test_equal_distributions_keep_their_rows(n, model):
    """A model that remembers its rows would give them extreme angles, but for the folds."""
    first, second = np.random.default_rng(n).normal(size=(2, n, 8))
    result = compare(first, second, model=model, keep_scores=True)
    assert (result.effective_size > 0.9 * n, result.warnings) == (True, ())


def test_the_auc_that_is_left_is_not_flattered_by_the_choice_of_its_model():
    pairs = np.random.default_rng(0).normal(size=(12, 2, 30, 8))
    # Chance alone gives 0.56, since what falls below a half is raised to it.
    assert np.mean([compare(*pair, keep_scores=True).auc_left for pair in pairs]) < 0.65


def test_corrupted_rows_rank_first():
    rows = load_breast_cancer(as_frame=True).data.sample(frac=1, random_state=0)
    first, second, is_bad = rows[:269], rows[269:].copy(), np.arange(300) % 20 == 0
    second.loc[is_bad, "mean smoothness"] *= 2.54
    result = compare(first, second, keep_scores=True)
    assert roc_auc_score(is_bad, -result.angles_neg) > 0.95


@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
@pytest.mark.parametrize("shift", [0, 1])
@pytest.mark.parametrize("count", [1, 5])
def test_a_few_rows_far_outside_the_other_sample_rank_first(shift, count):
    first, second = np.random.default_rng(0).uniform(1, 2, (2, 600, 3))
    first[:, 0] += 0.3 * shift
    first[:count, 1] *= 100
    second[:count, 2] *= -100
    result = compare(first, second, keep_scores=True)
    assert set(np.argsort(-result.angles_pos)[:count]) == set(range(count))
    assert set(np.argsort(result.angles_neg)[:count]) == set(range(count))
    assert result.angle(first[:1])[0] == pytest.approx(result.angles_pos[0])


@pytest.mark.parametrize(
    ("where", "is_absent"),
    [
        ('degree is "c"', lambda rows: rows["degree"] == "c"),
        ("age is above 6", lambda rows: rows["age"] > 65),
        ("age is missing", lambda rows: rows["age"].isna()),
        ("the highest angles", lambda rows: (rows["degree"] == "a") & (rows["age"] < 45)),
    ],
)
def test_weights_name_the_share_that_they_cannot_reach(where, is_absent):
    rng = np.random.default_rng(0)
    age = np.where(rng.random(3000) < 0.1, np.nan, rng.uniform(20, 80, 3000))
    rows = pd.DataFrame({"age": age, "degree": rng.choice([*"abc"], 3000, p=[0.5, 0.3, 0.2])})
    first, second = rows[:1500], rows[1500:][~is_absent(rows[1500:])]
    with pytest.warns(AssumptionWarning):
        result = compare(first, second, keep_scores=True)
    (warning,) = [one for one in result.warnings if one.code == "little-overlap"]
    share = float(re.match(r"About ([\d.]+)% of the first sample has no counterpart", warning)[1])
    assert share == pytest.approx(100 * is_absent(first).mean(), abs=3)
    assert where in warning


def test_samples_that_hardly_overlap_get_a_warning():
    first, second = np.random.default_rng(0).normal([[4], [0]], 1, (2, 400))
    with pytest.warns(AssumptionWarning) as caught:
        result = compare(first, second, keep_scores=True)
    assert any("hardly overlap" in str(one.message) for one in caught)
    with pytest.warns(AssumptionWarning, match="hardly overlap"):
        assert result.importance_weights().mean() == pytest.approx(1)
    assert result.auc_left > 0.8


def test_new_rows_are_typed_as_the_samples_were(table, rocarc):
    table["note"] = [f"{kind} seen on ward {k}" for k, kind in enumerate(table["kind"])]
    table.assign(who=np.arange(160) // 2).to_csv("t.csv", sep=";", decimal=",", index=False)
    with pytest.warns(AssumptionWarning):
        result = compare("t.csv", label="kind", groups="who", keep_scores=True)
    result, new = pickle.loads(pickle.dumps(result)), table.drop(columns="kind")
    angles = result.angle(new)
    assert roc_auc_score(table["kind"] == "malade", angles) > 0.95
    assert result.angle("t.csv") == pytest.approx(angles)
    assert result.angle(new.iloc[:1, ::-1].assign(city=new["city"].str.upper())) == pytest.approx(
        angles[:1]
    )
    with pytest.raises(InputError, match='no column "weight"'):
        result.angle(new.drop(columns="weight"))


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_the_users_own_model_gets_new_rows_as_given(form):
    first, second = np.random.default_rng(0).normal([[[0.5]], [[0]]], 1, (2, 200, 2))
    result = compare(form(first), form(second), model=LogisticRegression(), keep_scores=True)
    low, high = pickle.loads(pickle.dumps(result)).angle(form(np.array([[-1.0, -1], [1, 1]])))
    assert low < np.pi / 4 < high


def test_without_the_keyword_no_model_is_kept():
    result = compare(*np.random.default_rng(0).normal(size=(2, 50)))
    assert b"Discriminator" not in pickle.dumps(result)
    assert not hasattr(result, "angles_pos")
    with pytest.raises(InputError, match="keep_scores=True"):
        result.importance_weights()


def test_the_commands_scores_gate_and_json(table, rocarc):
    table.to_csv("t.csv", index=False)
    flags = ("t.csv", "--label", "kind", "--seed", 3)
    done = rocarc(*flags, "--scores", "s.csv", "--json", "--fail-share", 10)
    scores, shown = pd.read_csv("s.csv"), json.loads(done.out)
    assert (done.status, sorted(scores["position"])) == (3, list(range(160)))
    assert list(scores["sample"] == "first") == list(table["kind"][scores["position"]] == "malade")
    assert scores.groupby("sample")["weight"].mean().tolist() == pytest.approx([1, 1])
    assert (shown["differs"], shown["seed"], shown["version"]) == (True, 3, library.__version__)
    assert (shown["names"][0], shown["verdict"][:18]) == ("kind = malade", "The samples differ")
    (condition,) = shown["findings"][0]["conditions"]
    above = table[condition["column"]] > condition["value"]
    met = {"is above": above, "is at most": ~above}[condition["relation"]]
    assert met[table["kind"] == "malade"].mean() == pytest.approx(shown["findings"][0]["share_pos"])
    assert rocarc(*flags, "--fail-share", 70).status == 0
    assert rocarc(*flags, "--fail-share", 90).status == 2
    before = Path("t.csv").read_bytes()
    assert rocarc(*flags, "--scores", "t.csv").refused("is an input")
    assert Path("t.csv").read_bytes() == before
