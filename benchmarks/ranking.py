"""Five-fold AUC of linear scores on standardised real tables. Each is tuned within the fold."""

from collections.abc import Iterator

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.real import TABLES, as_numbers, load
from benchmarks.tables import Row
from rocarc import ArctanRatio
from rocarc.paper.simulations.distributions import clipped_columns

_ALPHAS = np.logspace(1, -4, 6)


def measure() -> Iterator[Row]:
    """Yield the AUCs of the hard fit, the soft fit and balanced logistic regression."""
    data = {"benchmark's columns": clipped_columns(2500, 2500, seed=0)}
    data["breast cancer"] = load_breast_cancer(return_X_y=True)
    for name, (_, column, positive) in list(TABLES.items())[:6]:
        table = load(name)
        data[name] = as_numbers(table.drop(columns=column)), (table[column] == positive).to_numpy()
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    logistic = LogisticRegression(class_weight="balanced", solver="newton-cholesky")
    for name, (X, y) in data.items():
        grids = {
            "hard": (ArctanRatio(constraint="hard"), {"alpha": _ALPHAS}),
            "soft": (ArctanRatio(), {"alpha": _ALPHAS}),
            "logistic": (logistic, {"C": 2 / (_ALPHAS * len(X))}),
        }
        row: Row = {"table": name}
        for method, grid in grids.items():
            model = make_pipeline(StandardScaler(), GridSearchCV(*grid, cv=3, scoring="roc_auc"))
            row[method] = f"{cross_val_score(model, X, y, cv=folds, scoring='roc_auc').mean():.4f}"
        yield row
