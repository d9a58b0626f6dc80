"""The user's own methods and features."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from rocarc.errors import InputError
from rocarc.paper.benchmark.draws import Protocol, make_draw
from rocarc.paper.benchmark.outcomes import tuning_of
from rocarc.paper.data import standardised
from rocarc.paper.data.given_features import read_features
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.records import read_table
from rocarc.paper.simulations.own_methods import write_checked
from tests.paper import benchmarking

pytestmark = pytest.mark.usefixtures("elsewhere")
LABELS = np.arange(120) % 3
TRAIN, TEST = np.random.default_rng(0).normal(np.eye(3)[LABELS], 1, (2, 120, 3))
ARRAYS = {"train": TRAIN, "train_labels": LABELS, "test": TEST, "test_labels": LABELS}
PROTOCOL = benchmarking.PROTOCOL | {"n_pos": [9], "n_neg": 40, "folds": 3}


def read(**changes):
    np.savez("f.npz", **{k: v for k, v in (ARRAYS | changes).items() if v is not None})
    return read_features(Path("f.npz"))


def test_a_method_is_tuned_on_the_draws_own_folds():
    features = read()
    features.save(benchmarking.DATA)
    grid = {"n_neighbors": [1, 5, 15]}
    method = {"class": "sklearn.neighbors:KNeighborsClassifier", "grid": grid}
    values = benchmarking.measure(benchmarking.fit({"NA": method}, **PROTOCOL))
    draw = make_draw(features, Protocol(**PROTOCOL), 2, 9, 1)
    search = GridSearchCV(
        KNeighborsClassifier(), grid, scoring="roc_auc", cv=PredefinedSplit(draw.folds)
    )
    scores = search.fit(draw.X, draw.positive).predict_proba(features.test)[:, 1]
    expected = ["2", 9, 1, "NA", pytest.approx(roc_auc_score(LABELS == 2, scores))]
    assert values.drop(columns="metric").iloc[-1].tolist() == expected
    chosen = tuning_of(read_table(benchmarking.FITS)).iloc[-1].tolist()
    assert chosen[:6] == [*expected[:4], "n_neighbors", str(search.best_params_["n_neighbors"])]


BASE = "from sklearn.svm import SVC\nclass Mine(SVC):\n"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("class Other: pass", "mine.py has no class Mine"),
        ("class Mine: pass", "no scikit-learn classifier"),
        ("class Mine(", "SyntaxError"),
        (BASE + "  def fit(self, X, y): 1 / 0", "ZeroDivisionError at .*mine.py:3"),
        (BASE + "  def decision_function(self, X): return [float('nan')] * len(X)", "finite score"),
    ],
)
def test_a_broken_method_gets_one_line_before_any_features(code, cause):
    Path("mine.py").write_text(code)
    with pytest.raises(InputError, match=f"^Method 'm'.*{cause}.*\\Z"):
        check({"class": "mine.py:Mine"}, head="paper")


def test_a_missing_module_gets_one_line_before_any_features():
    Path("mine.py").write_text("import absent")
    cause = "ModuleNotFoundError at .*mine.py:1"
    with pytest.raises(SystemExit, match=f"^rocarc: error: Method 'm'.*{cause}.*\\Z"):
        check({"class": "mine.py:Mine"}, head="paper")


def check(method, head):
    write_checked(Path("checked"), methods={"m": method}, protocol=PROTOCOL, head=head)


def test_without_a_head_a_method_is_not_tried_on_fifty_columns():
    Path("wide.py").write_text(BASE + "  def fit(self, X, y): X[:, 400]")
    check({"class": "wide.py:Mine"}, head="none")
    assert "Mine" in Path("checked").read_text()


def test_without_a_head_the_training_split_alone_sets_the_scale():
    train = np.column_stack([TRAIN[:, :2] * [1e3, 1e-3] + [5e3, 0], np.full(120, 0.1)])
    given = read(train=train, test=TEST + 7)
    given.save(Path("pooled.npz"))
    standardised.write_features(Path("pooled.npz"), Path("out.npz"), Path("head.json"))
    found, scaler = (
        FeatureSet.load(Path("out.npz")),
        StandardScaler().fit(given.train.astype(float)),
    )
    for ours, raw in ((found.train, given.train), (found.test, given.test)):
        np.testing.assert_allclose(ours, scaler.transform(raw.astype(float)), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(
    "labels",
    [LABELS + 1.0, LABELS[:, None], np.array([*"abc"])[LABELS], np.array([*"abc"], "S")[LABELS]],
)
def test_labels_may_be_numbers_or_names(labels):
    found = read(train_labels=labels, test_labels=labels, train=TRAIN.astype("f2"))
    assert (found.train_labels.tolist(), found.train.dtype) == (LABELS.tolist(), np.float32)


@pytest.mark.parametrize("spell", [str, str.encode])
def test_numbers_are_places_in_the_list_of_classes(spell):
    found = read(classes=[spell(name) for name in ("zèbre", "y", "x")])
    assert [found.classes[k] for k in found.test_labels[:3]] == ["zèbre", "y", "x"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"test_labels": None}, "lacks test_labels"),
        ({"train": TRAIN[:, :, None]}, r"train must .* shape \(120, 3, 1\)"),
        ({"test": TEST[:, :2]}, "train has 3 columns, and test has 2"),
        ({"test": np.where(TEST[7, 1] == TEST, np.nan, TEST)}, r"test\[7\] holds NaN"),
        ({"train_labels": LABELS[1:]}, r"train_labels has the shape \(119,\), but train has 120"),
        ({"train_labels": np.eye(3)[LABELS]}, r"shape \(120, 3\)"),
        ({"test_labels": LABELS + 1}, "train_labels lacks the label 3"),
        ({"test_labels": LABELS / 2}, "holds 0.5"),
        ({"classes": ["a", "b"]}, "holds 2, but classes has the positions 0 to 1"),
        ({"test_labels": LABELS.astype(object)}, "test_labels holds Python objects.*dtype=str"),
        ({"classes": dict(enumerate("abc"))}, "classes holds Python objects"),
        ({"train_labels": np.rec.fromarrays([LABELS])}, "train_labels must hold real numbers"),
        ({"train_labels": LABELS + 0j}, "train_labels must hold real numbers"),
        ({"train_labels": LABELS.astype(str)}, "names in one split, and numbers in the other"),
    ],
)
def test_a_wrong_file_of_features_is_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        read(**changes)


def test_a_cut_off_file_is_named():
    read()
    Path("f.npz").write_bytes(Path("f.npz").read_bytes()[:900])
    with pytest.raises(InputError, match="not a whole"):
        read_features(Path("f.npz"))
