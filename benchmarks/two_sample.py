"""``compare`` at 3,000 rows a side, on two threads: mean error over ten seeds, estimate less truth.

The peer is a classifier two-sample test: early-stopped gradient boosting on half the rows, and
the AUC on the other half.
"""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.tables import Row
from rocarc import compare
from rocarc.core.arrays import Floats
from rocarc.paper.simulations.distributions import Scenario, labels

_ROWS = 3000
_SEEDS = range(10)


def _case(negative: Any, positive: Any, noise: int) -> Scenario:
    return Scenario(negative, positive, _ROWS, _ROWS, 1 + noise)


_CASES = {
    "shift 1": _case(stats.norm(), stats.norm(1), 0),
    "shift 0.5, 20 noise": _case(stats.norm(), stats.norm(0.5), 20),
    "shift 3, 20 noise": _case(stats.norm(), stats.norm(3), 20),
    "scale 2": _case(stats.norm(), stats.norm(0, 2), 0),
    "scale 2, 20 noise": _case(stats.norm(), stats.norm(0, 2), 20),
    "log-normal, 20 noise": _case(stats.lognorm(1.5), stats.lognorm(1.5, scale=np.e**1.5), 20),
    "exponential, 20 noise": _case(stats.expon(), stats.expon(scale=2), 20),
    "skew alone, 20 noise": _case(stats.norm(), stats.expon(-1), 20),
    "scale 2, 20 noise, rotated": _case(stats.norm(), stats.norm(0, 2), 20),
}


def measure() -> Iterator[Row]:
    """Yield the accuracy and the time on distributions whose answers quadrature gives."""
    with threadpool_limits(2):
        for name, scenario in _CASES.items():
            truth, records = scenario.truth(), []
            for seed in _SEEDS:
                rng = np.random.default_rng(seed)
                x_pos, x_neg = scenario.draw(rng)
                if name.endswith("rotated"):
                    rotation = stats.ortho_group.rvs(scenario.n_columns, random_state=rng)
                    x_pos, x_neg = x_pos @ rotation, x_neg @ rotation
                started = perf_counter()
                one = compare(x_pos, x_neg, random_state=seed)
                middle = perf_counter()
                peer = _classifier_test(x_pos, x_neg, seed)
                estimates = (one.arc_length, one.max_auc, one.tv)
                bounds = (one.arc_length_lower, one.max_auc_lower)
                seconds = (middle - started, perf_counter() - middle)
                records.append((*estimates, *bounds, peer, *seconds))
            *means, ours, theirs = np.mean(records, axis=0)
            errors = np.subtract(means, [*truth, truth.arc_length, truth.max_auc, truth.max_auc])
            keys = ("length", "AUC", "TV", "length bound", "AUC bound", "peer's AUC")
            row = {key: f"{error:+.3f}" for key, error in zip(keys, errors, strict=True)}
            yield {"distributions": name, **row, "s": f"{ours:.1f}", "peer's s": f"{theirs:.1f}"}


def _classifier_test(x_pos: Floats, x_neg: Floats, seed: int) -> float:
    X, y = np.vstack([x_pos, x_neg]), labels(len(x_pos), len(x_neg))
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.5, stratify=y, random_state=seed
    )
    model = HistGradientBoostingClassifier(early_stopping=True, random_state=seed).fit(
        X_train, y_train
    )
    return roc_auc_score(y_test, model.decision_function(X_test))
