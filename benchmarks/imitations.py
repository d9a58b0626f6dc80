"""Held-out AUC of real rows against a Gaussian copula's, up to 3,000 a side, over three draws.

The peers are scikit-learn's classifiers at their defaults, on the same split.
"""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from benchmarks.real import TABLES, as_numbers, copula, load
from benchmarks.tables import Row
from rocarc import compare
from rocarc.inference.units import split_rows

_PEERS = {
    "logistic": LogisticRegression,
    "boosting": HistGradientBoostingClassifier,
    "forest": RandomForestClassifier,
    "network": MLPClassifier,
}


def measure() -> Iterator[Row]:
    """Yield a row for each table."""
    for name in list(TABLES)[:6]:
        with warnings.catch_warnings(action="ignore"):
            means = pd.DataFrame(_aucs(load(name), seed) for seed in range(3)).mean()
        lead = means["`compare`"] - means[list(_PEERS)].max()
        yield {"table": f"`{name}`", **means.map("{:.3f}".format), "lead": f"{lead:+.3f}"}


def _aucs(table: pd.DataFrame, seed: int) -> dict[str, float]:
    """Fit the generator to one half of the table, and compare it with the other."""
    rng = np.random.default_rng(seed)
    real = table.sample(frac=0.5, random_state=rng)
    fake = copula(table.drop(real.index), len(real), rng)
    X, y = scale(as_numbers(pd.concat([real, fake]))), np.arange(2 * len(real)) < len(real)
    split = split_rows(y, np.arange(len(y)), np.random.default_rng(seed))
    found = {"`compare`": compare(real, fake, random_state=seed).max_auc}
    for name, peer in _PEERS.items():
        model = peer(random_state=seed).fit(X[split.train], y[split.train])
        found[name] = roc_auc_score(y[split.held_out], model.predict_proba(X[split.held_out])[:, 1])
    return found
