"""What commit a3a2561 released. Later code may add to these lists, and never take from them."""

import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import rocarc
from rocarc.cli.arguments import build_parser
from rocarc.cli.main import main

JSON_KEYS = [
    "arc_length",
    "max_auc",
    "tv",
    "arc_length_lower",
    "max_auc_lower",
    "tv_lower",
    "p_value",
    "n_pos",
    "n_neg",
    "model",
    "confidence",
]
REQUIRED = inspect.Parameter.empty
FIXED_ANGLE = (
    {"kernel": "linear", "alpha": 1e-3, "bandwidth": None, "random_state": 0},
    {"n_landmarks": 500},
)
# Each name's positional parameters in order, and its keyword-only ones, with their defaults.
SIGNATURES = {
    "ArctanRatio": FIXED_ANGLE,
    "TwoStepAUC": FIXED_ANGLE,
    "ArctanRatioCV": (
        {"kernel": "rbf", "random_state": 0},
        {
            "alphas": (1.0, 0.1, 0.01, 1e-3, 1e-4),
            "bandwidth_factors": (0.25, 0.5, 1.0, 2.0),
            "cv": 5,
            "n_landmarks": 500,
        },
    ),
    "LogRatio": ({"alpha": 1e-4}, {}),
    "PairwiseAUC": ({"loss": "squared", "algorithm": "auto", "alpha": 1e-3}, {}),
    "Comparison": (dict.fromkeys([*JSON_KEYS, "fpr", "tpr"], REQUIRED), {}),
    "compare": (
        {"x_pos": REQUIRED, "x_neg": None},
        {"confidence": 0.95, "model": "auto", "random_state": 0, "groups": None, "block": None},
    ),
    "tv_bounds": ({"arc_length": REQUIRED, "method": "sharp"}, {}),
}
FITTED = ["classes_", "coef_", "intercept_", "objective_", "n_iter_"]
ANGLE = ["angle", "arc_length", "bandwidth_"]
ATTRIBUTES = {
    "ArctanRatio": ANGLE,
    "TwoStepAUC": ANGLE,
    "ArctanRatioCV": [*ANGLE, "alpha_"],
    "LogRatio": [],
    "PairwiseAUC": [],
}
COMMANDS = [
    "compare a b --columns x y --ignore z --group g --json --report r.html --fail-above 0.6",
    "compare t --label y --positive 1 --block 5 --confidence 0.9 --seed 1",
    *(f"compare a b --model {name}" for name in ("auto", "linear", "kernel", "boosting")),
    *(f"compare a b --device {name} --weights w" for name in ("auto", "cpu", "cuda")),
    "compare a b --encoding cp1251 --delimiter tab --sheet s --header-row 2 --ragged skip",
    "compare a b --no-header --ragged pad --decimal comma --date-order dmy --missing ? --text x",
    "compare a --json b --delimiter space --decimal point --date-order mdy",
    "reproduce --demo -- --cores 1",
]


@pytest.mark.parametrize("name", SIGNATURES)
def test_parameters_keep_their_places_and_defaults(name):
    positional, keywords = SIGNATURES[name]
    parameters = inspect.signature(getattr(rocarc, name)).parameters.values()
    by_place = [(p.name, p.default) for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    by_name = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
    assert name in rocarc.__all__
    assert by_place == list(positional.items())
    assert {key: by_name[key] for key in keywords} == keywords
    assert REQUIRED not in by_name.values()


def test_errors_keep_their_bases():
    assert {"InputError", "AssumptionWarning"} <= set(rocarc.__all__)
    assert issubclass(rocarc.InputError, ValueError)
    assert issubclass(rocarc.AssumptionWarning, UserWarning)


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_fitted_estimators_keep_their_attributes(name):
    model = getattr(rocarc, name)().fit(X=np.arange(20.0)[:, None], y=np.arange(20) > 9)
    expected = [*FITTED, "decision_function", "predict", *ATTRIBUTES[name]]
    assert [attribute for attribute in expected if not hasattr(model, attribute)] == []


def test_a_comparison_is_built_compared_hashed_and_pickled_from_the_released_fields():
    values = [1.5, 0.7, 0.3, 1.45, 0.6, 0.1, 0.01, 20, 30, "linear", 0.95]
    result = rocarc.Comparison(*values, np.array([0, 1.0]), np.array([0, 1.0]))
    assert {result} == {pickle.loads(pickle.dumps(result))}
    assert [result.to_dict()[key] for key in JSON_KEYS] == values


@pytest.mark.parametrize("command", COMMANDS)
def test_flags_are_still_accepted(command):
    assert build_parser().parse_args(command.split()).command == command.split()[0]


def test_the_json_keys_and_exit_statuses(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, mean in (("a.npy", 2), ("b.npy", 0)):
        np.save(Path(name), np.random.default_rng(mean).normal(mean, 1, 200))
    assert main(["compare", "a.npy", "b.npy", "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out))[: len(JSON_KEYS)] == JSON_KEYS
    assert main(["compare", "a.npy", "absent.npy"]) == 2
    assert main(["compare", "a.npy", "b.npy", "--fail-above", "0.6"]) == 3
