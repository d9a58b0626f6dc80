"""Fitting, storing and measuring, which all data sets share."""

from pathlib import Path

import numpy as np
import pytest

from rocarc.errors import InputError
from rocarc.paper.benchmark.methods import BUILT_IN
from rocarc.paper.benchmark.outcomes import convergence_warnings, tuning_of
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.records import read_table
from tests.paper.benchmarking import DATA, FITS, built_in, fit, measure

MINE = {"mine": {"class": "mine.py:Mine"}}


@pytest.fixture(autouse=True)
def features(elsewhere):
    classes = np.arange(300) % 3
    train, test = np.random.default_rng(0).normal(3 * np.eye(3)[classes], 1, (2, 300, 3))
    FeatureSet(["007", "NA", '=a,"b"'], train, classes, test, classes).save(DATA)


def write_method(line, base="LogisticRegression"):
    Path("mine.py").write_text(
        "import warnings\nimport numpy as np\n"
        "from sklearn.linear_model import LogisticRegression\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        f"class Mine({base}):\n    def fit(self, X, y):\n        super().fit(X, y)\n"
        f"        {line}\n        return self\n"
    )


def test_the_number_of_shards_does_not_show():
    tuning = {"folds": 3, "alphas": [0.1, 1]}
    whole, parts = (measure(fit(built_in(*BUILT_IN), shards=n, **tuning)) for n in (1, 13))
    assert len(whole) == 3 * 2 * 2 * len(BUILT_IN)
    assert whole.equals(parts)
    assert whole["value"].mean() > 0.95


def test_a_failure_is_recorded_for_its_method_alone_or_stops_the_job():
    write_method("assert y.sum() < 9")
    values = measure(fit(MINE | built_in("logistic"), records_failures=True))
    assert set(values["method"]) == {"logistic"}
    (cause,) = read_table(FITS).query("method == 'mine'")["failure"]
    assert "AssertionError at" in cause
    with pytest.raises(InputError, match="Method 'mine' raised AssertionError"):
        fit(MINE)


@pytest.mark.parametrize(
    ("line", "lack"),
    [
        ("np.empty((10**8, 10**8))", "ran out of memory"),
        ("raise RuntimeError('CUDA out of memory.')", "ran out of memory"),
        ("raise ValueError('the fit failed') from MemoryError()", "ran out of memory"),
        ("raise OSError(28, 'No space left on device')", "could not use .*No space left"),
        ("open('absent.txt')", "could not use a file.*mine.py:8.*absent.txt"),
        ("raise ConnectionError('reset')", "could not use .*ConnectionError"),
        ("import absent", "lacks a module.*mine.py:8.*absent"),
    ],
)
def test_what_the_machine_lacks_is_never_a_result(line, lack):
    write_method(line)
    with pytest.raises(SystemExit, match=f"Method 'mine' {lack}"):
        fit(MINE, records_failures=True)


@pytest.mark.parametrize("key", ["parameters", "grid"])
def test_class_weights_keep_their_labels_on_the_way_through_json(key):
    write_method("assert self.class_weight == {0: 1, 1: 5}")
    weights = {"0": 1, "1": 5}
    given = {"class_weight": [weights] if key == "grid" else weights}
    assert measure(fit({"mine": MINE["mine"] | {key: given}}, folds=3))["value"].mean() > 0.95


def test_what_tuning_chose_holds_no_secret_and_no_home_folder():
    write_method("pass", "GaussianNB")
    with Path("mine.py").open("a") as file:
        file.write("    def __init__(self, token=None, file=None):\n        super().__init__()\n")
        file.write("        self.token, self.file = token, file\n")
    grid = {"token": ["s3cret"], "file": [f"{Path.home()}/a.npy"]}
    measure(fit({"mine": MINE["mine"] | {"grid": grid}}, folds=3))
    assert set(tuning_of(read_table(FITS))["value"]) == {"hidden", "~/a.npy"}


def test_a_recorded_failure_repeats_no_secret():
    write_method("raise ValueError(f'{self.class_weight} was refused after {self.max_iter} tries')")
    Path("mine.py").write_text(Path("mine.py").read_text().replace("super().fit(X, y)", "pass"))
    parameters = {"class_weight": {"servers": [{"apiToken": "t0p.s3cret"}]}, "max_iter": 7}
    method = {"mine": MINE["mine"] | {"parameters": parameters}}
    measure(fit(method | built_in("logistic"), records_failures=True))
    (cause,) = read_table(FITS).query("method == 'mine'")["failure"]
    assert cause.endswith("{'servers': [{'apiToken': 'hidden'}]} was refused after 7 tries")


@pytest.mark.parametrize(
    ("base", "line"),
    [
        ("LogisticRegression", "self.coef_ *= -1"),
        ("GaussianNB", "self.theta_, self.var_ = self.theta_[::-1], self.var_[::-1]"),
    ],
)
def test_scores_follow_the_order_of_the_classes(base, line):
    write_method(f"self.classes_ = self.classes_[::-1]; {line}", base)
    assert measure(fit(MINE))["value"].mean() > 0.95


def test_a_method_that_changes_its_rows_harms_no_other():
    write_method("X[:] = 0")
    alone, after = (measure(fit(first | built_in("logistic"))) for first in ({}, MINE))
    assert after.query("method == 'logistic'")["value"].tolist() == alone["value"].tolist()


@pytest.mark.filterwarnings("ignore:UserWarning")
def test_fits_that_warn_of_not_converging_are_counted():
    write_method("y.sum() == 9 and warnings.warn('The solver failed to converge.')")
    measure(fit(MINE | built_in("logistic")))
    assert convergence_warnings(read_table(FITS)) == ["mine did not converge in 6 of 12 fits."]
