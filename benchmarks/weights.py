"""Importance weights on five tables that were thinned with a known bias, over two draws each.

Of each table, 30% are the first sample, and 30% a target that no fit sees. The rest is thinned by
about half. Errors are against that target, in the columns' deviations, as root mean squares. Each
peer gets indicators and standardised columns, clipped at 5 as ours are. The classifiers' weights
are out of fold, as ours are, and they and densratio choose their own settings where they can.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from benchmarks.real import as_numbers, load
from benchmarks.tables import Row
from rocarc import compare

# The two columns of each table on which the bias depends.
BIASED = {
    "credit_data": ("Age", "Price"),
    "diamonds": ("price", "depth"),
    "mlc_churn": ("total_day_minutes", "total_eve_minutes"),
    "wa_churn": ("tenure", "monthly_charges"),
    "Wage": ("age", "wage"),
}
# From their normal scores, the log odds that a row is kept.
BIASES: dict[str, Callable[[Any, Any], Any]] = {
    "rising": lambda u, v: 1.2 * u,
    "at both ends": lambda u, v: 1.5 * np.abs(u) - 1.2,
    "two together": lambda u, v: 1.2 * np.tanh(u * v * 2),
    "none": lambda u, v: 0 * u,
}
_DRAWS = 2


def measure() -> Iterator[Row]:
    """Yield a row for each bias and method, and then each method's mean over the biases."""
    records = []
    for key, (name, bias, run) in enumerate(
        pd.MultiIndex.from_product([BIASED, BIASES, range(_DRAWS)])
    ):
        with warnings.catch_warnings(action="ignore"):
            records += [{"bias": bias} | row for row in trial(name, bias, [key, run])]
    found = pd.DataFrame(records)
    found = pd.concat([found, found[found["bias"] != "none"].assign(bias="mean")])
    for (bias, method), means in found.groupby(["bias", "method"], sort=False).mean().iterrows():
        left, whole = means.pop("left"), means.pop("whole")
        removed = f"{1 - left / whole:.2f}" if whole else ""
        yield {"bias": bias, "method": method, "removed": removed, **means.map("{:.3f}".format)}


def trial(name: str, bias: str, seed: Any, methods: Any = None) -> Iterator[Row]:
    """Return each method's errors on one draw. The bias is measured on the mean log odds."""
    rng = np.random.default_rng(seed)
    table = load(name).sample(frac=1, random_state=rng, ignore_index=True)
    u, v = (ndtri(table[column].rank().to_numpy() / (len(table) + 1)) for column in BIASED[name])
    odds, cut = BIASES[bias](u, v), int(0.3 * len(table))
    first, target, rest = np.split(np.arange(len(table)), [cut, 2 * cut])
    second = rest[rng.random(len(rest)) < expit(odds[rest])]
    X, numbers = scale(as_numbers(table)), scale(as_numbers(table.select_dtypes("number")))
    pairs = np.triu_indices(numbers.shape[1], 1)
    deciles = np.quantile(numbers, np.arange(1, 10) / 10, axis=0)
    statistics = {
        "means": X,
        "quantiles": scale(np.hstack([numbers <= cuts for cuts in deciles]).astype(float)),
        "products": scale(numbers[:, pairs[0]] * numbers[:, pairs[1]]),
    }
    for method in methods or ("none", "`compare`", "logistic", "boosting", "densratio"):
        if method == "`compare`":
            result = compare(table.iloc[first], table.iloc[second], keep_scores=True)
            weights = result.importance_weights()
        else:
            weights = _peer(method, X[first].clip(-5, 5), X[second].clip(-5, 5), rng)
        weights = weights / weights.sum()
        errors = {
            title: np.sqrt(np.mean((weights @ values[second] - values[target].mean(axis=0)) ** 2))
            for title, values in statistics.items()
        }
        left, whole = (
            abs(mean - odds[target].mean())
            for mean in (weights @ odds[second], odds[second].mean())
        )
        effective = 1 / (weights @ weights) / len(weights)
        yield {"method": method, "left": left, "whole": whole, **errors, "effective": effective}


def _peer(method: str, first: Any, second: Any, rng: np.random.Generator) -> Any:
    if method == "none":
        return np.ones(len(second))
    if method == "densratio":
        from densratio import densratio

        np.random.seed(rng.integers(2**31))  # noqa: NPY002 - it draws its centres from this
        widths = np.sqrt(first.shape[1]) * np.array([0.3, 0.6, 1, 2])
        fit = densratio(
            first, second, sigma_range=widths, lambda_range=[0.001, 0.01, 0.1, 1], verbose=False
        )
        return fit.compute_density_ratio(second) + 1e-12
    model = HistGradientBoostingClassifier(early_stopping=True, random_state=0)
    if method == "logistic":
        model = LogisticRegressionCV(Cs=np.logspace(-3, 1, 5), cv=3, scoring="neg_log_loss")
    X, y = np.vstack([first, second]), np.arange(len(first) + len(second)) < len(first)
    folds = StratifiedKFold(shuffle=True, random_state=0)
    odds = np.exp(cross_val_predict(model, X, y, cv=folds, method="decision_function")[~y])
    # Capped as ours are, lest one row take all the weight.
    return np.minimum(odds * len(second) / len(first), np.sqrt(len(second)))
