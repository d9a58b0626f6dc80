"""The names that the docs show. Later code may add to them, and takes one only in the changelog."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest

import rocarc as library
from rocarc.cli.arguments import build_parser

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")

# Each entry is a flag with a value that it takes.
READING_FLAGS = [
    *("--columns x y", "--ignore z", "--text x y", "--missing ? -999", "--round x", "--json"),
    *("--as-written x y", "--confidence 0.9", "--seed 1", "--weights w", "--report r.html"),
    *("--strict", "--encoding cp1251", "--sheet s", "--header-row 2", "--no-header"),
    *("--first-year 1950", "--zone Europe/Paris"),
    *(f"--device {name}" for name in ("auto", "cpu", "cuda", "mps")),
    *(f"--delimiter {name}" for name in ("tab", "\\t", "space", ";")),
    *(f"--decimal {name}" for name in ("point", "comma", ".", ",")),
    *(f"--ragged {name}" for name in ("skip", "pad")),
    *(f"--date-order {name}" for name in ("dmy", "mdy")),
    *(f"--percent {name}" for name in ("fraction", "number")),
    *(f"--empty-rows {name}" for name in ("keep", "skip")),
]
FLAGS = {
    "compare a": [
        *READING_FLAGS,
        *("b c", "--json b", "--by m", "--reference 3", "--label y", "--positive 1"),
        *("--group g", "--block 5", "--fail-above 0.6"),
        *(f"--model {name}" for name in ("auto", "linear", "quadratic", "kernel", "boosting")),
        *("--subsample 100", "--scores s.csv", "--fail-share 10"),
    ],
    "reproduce": ["--demo -- --cores 1"],
    "audit a --train b --holdout c": [
        *READING_FLAGS,
        *("--subsample 100", "--group g", "--block 5", "--fail-above 0.6", "--fail-copied 0"),
    ],
    "monitor a": [
        *READING_FLAGS,
        *("b c", "--subsample 100", "--period p", "--window 30", "--last 7"),
        *(f"--every {name}" for name in ("hour", "day", "week", "month")),
    ],
}

REQUIRED = inspect.Parameter.empty
LEVEL_AND_SEED = {"confidence": 0.95, "random_state": 0}
UNITS = {"groups": None, "block": None}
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
        },
    ),
    "LogRatio": ({"alpha": 1e-4}, {}),
    "PairwiseAUC": ({"loss": "squared", "algorithm": "auto", "alpha": 1e-3}, {}),
    "tv_bounds": ({"arc_length": REQUIRED, "method": "sharp"}, {}),
    "read_samples": ({"first": REQUIRED, "second": None}, {"label": None}),
    "certify": ({"y_true": REQUIRED, "y_score": REQUIRED}, LEVEL_AND_SEED | {"groups": None}),
    "compare": (
        {"x_pos": REQUIRED, "x_neg": None},
        LEVEL_AND_SEED | UNITS | {"model": "auto", "keep_scores": False},
    ),
    "compare_many": (
        {"reference": REQUIRED, "samples": None},
        LEVEL_AND_SEED | UNITS | {"by": None, "reference_part": None, "model": "auto"},
    ),
    "audit": (
        {"synthetic": REQUIRED},
        LEVEL_AND_SEED | UNITS | {"train": REQUIRED, "holdout": REQUIRED},
    ),
    "monitor": (
        {"table": REQUIRED},
        LEVEL_AND_SEED | {"period": None, "every": None, "window": 60, "last": 1},
    ),
}
FITTED = ["classes_", "intercept_", "objective_", "n_iter_"]
ANGLE = ["angle", "arc_length", "bandwidth_"]
ATTRIBUTES = {
    "ArctanRatio": [*ANGLE, "coef_"],
    "TwoStepAUC": [*ANGLE, "coef_"],
    "ArctanRatioCV": [*ANGLE, "alpha_"],
    "LogRatio": ["coef_"],
    "PairwiseAUC": ["coef_"],
}
READING_KEYWORDS = {
    **{"columns": ["x", "town"], "ignore": "town", "text": ["town"], "missing": -999},
    **{"round": "x", "as_written": ("x",), "device": "cpu", "weights": None, "subsample": 1000},
    **{"encoding": "utf-8", "delimiter": "comma", "sheet": None, "header_row": 1, "ragged": "pad"},
    **{"no_header": False, "empty_rows": "keep", "decimal": "point", "percent": "number"},
    **{"date_order": "dmy", "first_year": 1950, "zone": "UTC"},
    **{"label": None, "positive": None, "group": None, "groups": None},
}

COMPARISON_KEYS = {
    *("arc_length", "max_auc", "tv", "arc_length_lower", "max_auc_lower", "tv_lower", "p_value"),
    *("n_pos", "n_neg", "model", "confidence", "units_pos", "units_neg", "comparisons"),
    *("model_auc", "n_shared", "notes", "warnings", "names", "seed", "effective_size"),
    *("auc_left", "differs", "verdict", "version", "findings", "columns"),
    *(f"findings/{key}" for key in ("text", "columns", "share_pos", "share_neg")),
    "findings/difference_lower",
    *(f"findings/conditions/{key}" for key in ("column", "relation", "value")),
    *(f"columns/{key}" for key in ("name", "alone", "loss")),
}
FINDING_KEYS = ("text", "columns", "value", "usual_low", "usual_high")
JSON_KEYS = {
    "compare a.csv b.csv --model linear": COMPARISON_KEYS,
    "compare a.csv b.csv empty.csv --model linear": {
        "empty.csv/unjudged",
        *(f"b.csv/{key}" for key in COMPARISON_KEYS),
    },
    "audit b.csv --train a.csv --holdout c.csv": {
        *("copies", "split_is_sound", "copy_p_value", "copied_share_lower", "chance_share"),
        *("names", "sizes", "units", "n_units", "notes", "warnings", "seed", "verdict", "version"),
        *(f"twins/{key}" for key in ("synthetic", "train", "equal_share")),
        *(f"fidelity/{key}" for key in COMPARISON_KEYS),
    },
    "monitor days.csv --period day": {
        *("unusual", "confidence", "seed", "unjudged", "notes", "warnings", "verdict", "version"),
        *(f"periods/24/{key}" for key in ("unusual", "n_rows")),
        *(f"periods/24/findings/{key}" for key in FINDING_KEYS),
    },
}


@pytest.fixture
def files(rocarc):
    rng = np.random.default_rng(0)

    def rows(mean):
        return pd.DataFrame({"x": rng.normal(mean, 1, 100), "town": rng.choice([*"uvw"], 100)})

    for name, mean in (("a", 0), ("b", 3), ("c", 0)):
        rows(mean).to_csv(f"{name}.csv", index=False)
    rows(0)[:0].to_csv("empty.csv", index=False)
    days = [rows(9 * (day == 24)).assign(day=day) for day in range(25)]
    pd.concat(days).to_csv("days.csv", index=False)


@pytest.mark.parametrize("command", FLAGS)
def test_flags_are_still_accepted(command):
    for flag in FLAGS[command]:
        parsed = build_parser().parse_args([*command.split(), *flag.split()])
        assert parsed.command == command.split()[0]


@pytest.mark.parametrize("name", SIGNATURES)
def test_parameters_keep_their_places_and_defaults(name):
    positional, keywords = SIGNATURES[name]
    parameters = inspect.signature(getattr(library, name)).parameters.values()
    by_place = [(p.name, p.default) for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    by_name = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
    assert by_place == list(positional.items())
    assert {key: by_name[key] for key in keywords} == keywords
    assert {key for key, default in by_name.items() if default is REQUIRED} <= set(keywords)


def test_errors_keep_their_bases():
    assert {"InputError", "AssumptionWarning"} <= set(library.__all__)
    assert issubclass(library.InputError, ValueError)
    assert issubclass(library.AssumptionWarning, UserWarning)


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_fitted_estimators_keep_their_attributes(name):
    model = getattr(library, name)().fit(X=np.arange(20.0)[:, None], y=np.arange(20) > 9)
    expected = [*FITTED, "decision_function", "predict", *ATTRIBUTES[name]]
    assert [attribute for attribute in expected if not hasattr(model, attribute)] == []


def test_the_readers_keywords_are_still_accepted(files):
    keywords = READING_KEYWORDS
    assert list(library.read_samples("a.csv", "b.csv", **keywords)[0]) == ["x"]
    assert library.compare("a.csv", "b.csv", model="linear", **keywords).differs
    assert library.compare_many("a.csv", {1: "b.csv"}, model="linear", **keywords)[1].differs
    assert library.audit("a.csv", train="a.csv", holdout="c.csv", **keywords).copies
    assert library.monitor("days.csv", period="day", **keywords).unusual


def key_paths(value, prefix=""):
    """Every key in nested JSON, after the keys above it."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if not isinstance(value, dict):
        return set()
    below = {path for key in value for path in key_paths(value[key], f"{prefix}{key}/")}
    return below | {prefix + key for key in value}


@pytest.mark.parametrize("line", JSON_KEYS)
def test_the_json_keeps_its_keys(line, files, rocarc):
    command, *arguments = line.split()
    shown = json.loads(rocarc(*arguments, "--json", command=command).out)
    assert JSON_KEYS[line] - key_paths(shown) == set()
