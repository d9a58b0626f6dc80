import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from rocarc import compare
from rocarc.paper.simulations.distributions import Scenario
from tests.command import figures

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("negative", "positive", "width", "model"),
    [
        (stats.norm(), stats.norm(1), 21, "linear"),
        (stats.norm(), stats.norm(0, 2), 1, "quadratic"),
        (stats.norm(), stats.expon(-1), 21, "kernel"),
    ],
)
def test_known_answers_and_the_model_that_suits_them(negative, positive, width, model, rng):
    scenario = Scenario(negative, positive, 3000, 3000, width)
    truth, result = scenario.truth(), compare(*scenario.draw(rng))
    assert result.model == model
    assert (result.arc_length, result.max_auc) == pytest.approx(truth[:2], abs=0.03)
    assert result.tv == pytest.approx(truth.tv, abs=0.06)
    assert truth.arc_length - 0.08 < result.arc_length_lower <= truth.arc_length
    assert truth.max_auc - 0.08 < result.max_auc_lower <= truth.max_auc
    assert np.trapezoid(result.tpr, result.fpr) == pytest.approx(result.max_auc)


@settings(max_examples=25)
@given(
    st.integers(0, 10**6),
    st.integers(10, 40),
    st.integers(10, 40),
    st.integers(1, 30),
    st.sampled_from([0, 1, 1000]),
)
def test_values_lie_in_their_ranges_above_their_bounds(seed, n_pos, n_neg, width, shift):
    rng = np.random.default_rng(seed)
    x_pos, x_neg = (rng.standard_t(2, (n, width)).round(seed % 3 - 1) for n in (n_pos, n_neg))
    x_neg[rng.random(x_neg.shape) < seed % 2 / 4] = np.nan
    result = compare(x_pos + shift, x_neg)
    assert np.sqrt(2) <= result.arc_length_lower <= result.arc_length <= 2
    assert 0.5 <= result.max_auc_lower <= result.max_auc <= 1
    assert 0 <= result.tv_lower <= result.tv <= 1
    assert 0 < result.p_value <= 1
    assert (result.n_pos, result.n_neg) == (n_pos, n_neg)


def test_the_result_is_frozen_repeatable_and_fit_for_json(rng):
    x_pos, x_neg = rng.normal(1, 1, 50), rng.normal(size=50)
    result = compare(x_pos, x_neg)
    assert result == compare(list(x_pos), pd.Series(x_neg)) != compare(x_pos, x_neg, random_state=1)
    assert json.loads(json.dumps(result.to_dict()))["max_auc"] == result.max_auc
    assert compare(x_pos, x_neg, confidence=0.6).max_auc_lower > result.max_auc_lower
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.tv = 0


def test_units_and_column_order_change_nothing(rng):
    first, second = (
        pd.DataFrame(rng.normal(shift, 1, (200, 3)), columns=[*"abc"]) for shift in (0.5, 0)
    )
    units = [1e-200, 1, 1e200]
    moved = compare((first * units)[[*"cab"]], second * units)
    assert figures(moved) == pytest.approx(figures(compare(first, second)))


def test_constant_and_disjoint_samples_reach_the_ends(rng):
    constant = compare(np.ones((20, 2)), np.ones((30, 2)))
    assert (constant.max_auc, constant.tv, constant.p_value) == (0.5, 0, 1)
    disjoint = compare(rng.normal(1000, 1, 200), rng.normal(size=200))
    assert (disjoint.arc_length, disjoint.max_auc, disjoint.tv) == pytest.approx(
        (2, 1, 1), abs=0.01
    )


@pytest.mark.parametrize("kind", ["gaps", "many categories", "dates", "infinities"])
def test_other_kinds_of_column_carry_information(kind, rng):
    def column(share):
        marked = rng.random(2000) < share
        return {
            "gaps": np.where(marked, np.nan, rng.normal(size=2000)),
            "many categories": [f"z{code}" for code in rng.integers(0, 40, 2000) * 2 + marked],
            "dates": pd.Timestamp("2020-01-01") + pd.to_timedelta(marked * 30, "D"),
            "infinities": np.where(marked, np.inf, rng.normal(size=2000)),
        }[kind]

    result = compare(*(pd.DataFrame({"x": column(share)}) for share in (0.8, 0.2)))
    assert (result.max_auc, result.tv) == pytest.approx((0.8, 0.6), abs=0.05)


def test_identifiers_do_not_drown_a_real_difference(rng):
    frames = (
        pd.DataFrame({"id": [f"{shift}-{i}" for i in range(1000)], "x": rng.normal(shift, 1, 1000)})
        for shift in (1, 0)
    )
    assert compare(*frames).max_auc == pytest.approx(0.76, abs=0.04)


@pytest.mark.parametrize("classifier", [LinearSVC(), RandomForestClassifier(10)], ids=repr)
def test_a_users_pipeline_gets_the_frame_as_given(classifier, rng):
    frames = [
        pd.DataFrame({"kind": np.where(rng.random(3000) < share, "a", "b")}) for share in (0.8, 0.2)
    ]
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), classifier)
    result = compare(*frames, model=pipeline)
    assert result == compare(*frames, model=pipeline)
    assert result.model == "Pipeline"
    assert result.arc_length == pytest.approx(2 * np.hypot(0.8, 0.2), abs=0.05)


def test_a_model_that_memorises_gains_nothing():
    class Memory(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.seen_ = dict(zip(X[:, 0], y, strict=True))
            return self

        def decision_function(self, X):
            return np.array([self.seen_.get(x, 0.5) for x in X[:, 0]])

    result = compare(*np.random.default_rng(0).normal([[0], [9]], 1, (2, 500)), model=Memory())
    assert (result.max_auc, result.p_value) == (0.5, 1)


FRAME = pd.DataFrame({"a": np.arange(20.0), "b": 1.0})


@pytest.mark.parametrize(
    ("x_pos", "x_neg", "options", "message"),
    [
        (np.ones(9), np.ones(20), {}, "first sample has 9, and at least 10"),
        (np.ones(20), [], {}, "second sample has 0"),
        (np.ones((20, 2)), np.ones((20, 3)), {}, "columns differ.* has 2 and .* has 3"),
        (FRAME, FRAME.add_prefix("_"), {}, "no column in common"),
        (FRAME, FRAME, {"ignor": "a"}, 'no keyword "ignor". The reader has "ignore"'),
        (FRAME, FRAME, {"ragged": "cut"}, 'ragged=VALUE takes "skip", "pad"'),
        (FRAME, None, {}, "one table with label="),
        (FRAME, FRAME.assign(b="x"), {}, "'b' holds numbers in the first sample and categories"),
        (FRAME[["a", "a", "b"]], FRAME, {}, "two columns called .a."),
        (np.ones((20, 2, 2)), FRAME, {}, "3 dimensions"),
        (FRAME, FRAME, {"confidence": 95}, "confidence"),
        (FRAME, FRAME, {"model": "forest"}, "model must be"),
        (FRAME, FRAME, {"groups": "b"}, "Too few groups: the first sample has 1"),
        (FRAME, FRAME, {"groups": "c"}, 'no column "c".*groups='),
        (FRAME, FRAME, {"groups": (range(20), range(19))}, "20 rows, but its groups"),
        (FRAME, FRAME, {"groups": (range(20), [None, *range(19)])}, "missing in 1 rows"),
        (FRAME, FRAME, {"block": 5}, "Too few blocks"),
        (FRAME, FRAME, {"block": 2, "groups": "a"}, "not both"),
    ],
)
def test_bad_input_names_its_cause(x_pos, x_neg, options, message):
    with pytest.raises(ValueError, match=message):
        compare(x_pos, x_neg, **options)


def test_texts_and_sparse_rows_reach_the_users_pipeline_as_given(rng):
    texts = [
        [" ".join(rng.choice(["good", "bad", "film"], 6, p=p)) for _ in range(200)]
        for p in ([0.5, 0.1, 0.4], [0.1, 0.5, 0.4])
    ]
    counter = CountVectorizer().fit(texts[0])
    from_text = compare(*texts, model=make_pipeline(CountVectorizer(), LinearSVC()))
    from_sparse = compare(*map(counter.transform, texts), model=LinearSVC())
    assert from_text.max_auc == from_sparse.max_auc > 0.95


def test_a_model_fitted_beforehand_is_refused(rng):
    X = rng.normal(size=(200, 5))
    frozen = FrozenEstimator(RandomForestClassifier(10).fit(X, np.arange(200) < 100))
    for model in (frozen, make_pipeline(frozen)):
        with pytest.raises(ValueError, match="fitted beforehand"):
            compare(X[:100], X[100:], model=model)
    # Cloning makes an ordinary model forget.
    assert not compare(X[:100], X[100:], model=frozen.estimator).differs
