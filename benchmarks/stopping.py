"""What two-step's lead over unpenalised logistic regression rests on.

The mean test AUC over 100 of Figure 6's draws from the published features, ten for each class.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression

from benchmarks.tables import Row
from rocarc.core.roc import auc
from rocarc.paper.benchmark import arctan, baselines
from rocarc.paper.benchmark.draws import Draw, Protocol, make_draw
from rocarc.paper.data.given_features import read_features
from rocarc.paper.data.published import FEATURES, checked_file

_PROTOCOL = Protocol(seed=0, n_pos=(24, 120), n_neg=1000, trials=10, shards=1)


def measure() -> Iterator[Row]:
    """Yield each size's share of separable draws, and each fit's mean AUC."""
    for row in means().round(4).to_dict("records"):
        yield dict(row)


def means() -> pd.DataFrame:
    """Fit logistic regression as Figure 6 does, stopped sooner, and with scikit-learn's penalty."""
    features = read_features(checked_file(FEATURES))
    test = features.test.astype(np.float64)
    records = []
    classes, trials = range(len(features.classes)), range(_PROTOCOL.trials)
    for n_pos, label, trial in product(_PROTOCOL.n_pos, classes, trials):
        draw = make_draw(features, _PROTOCOL, label, n_pos, trial)
        stopped_early = LogisticRegression(C=np.inf, tol=1e-2).fit(draw.X, draw.positive)
        default = LogisticRegression().fit(draw.X, draw.positive)
        scores = {
            "two_step": arctan.two_step(draw).model.scores(test),
            "logistic": baselines.logistic(draw).model.scores(test),
            "stopped_early": stopped_early.decision_function(test),
            "default": default.decision_function(test),
        }
        aucs = {name: auc(values, features.test_labels == label) for name, values in scores.items()}
        records.append({"n_pos": n_pos, "separable": is_separable(draw)} | aucs)
    return pd.DataFrame(records).groupby("n_pos", as_index=False).mean()


def is_separable(draw: Draw) -> bool:
    """Say whether some hyperplane parts the classes, which is a linear programme."""
    signed = np.where(draw.positive, 1, -1)[:, None] * np.c_[draw.X, np.ones(len(draw.X))]
    found = linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(signed)), bounds=(None, None))
    return bool(found.success)
