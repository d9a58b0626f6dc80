"""The user's own classifiers, on the same rows and folds as our methods."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from rocarc.core.arrays import Floats
from rocarc.core.roc import auc
from rocarc.errors import InputError
from rocarc.estimators.seeding import seeded
from rocarc.paper.benchmark.draws import Choice, Draw, Fit, Fitter
from rocarc.paper.benchmark.user_code import load
from rocarc.paper.privacy import with_secrets_hidden, without_secrets


@dataclass(frozen=True)
class Trained:
    """A fitted classifier, seen as the benchmark sees a solution."""

    classifier: Any
    converged: bool = True

    def scores(self, X: Floats) -> Floats:
        """Return a score for each row, which is higher for the positives."""
        classes = np.ravel(getattr(self.classifier, "classes_", [0, 1])).tolist()
        if classes not in ([0, 1], [1, 0]):
            raise ValueError(f"its classes_ must be the labels 0 and 1, not {classes}")
        # The classifier may change its rows, and the next must not see that.
        rows = X.copy()
        if hasattr(self.classifier, "decision_function"):
            # A decision function is high for the second of the classes.
            scores = np.ravel(self.classifier.decision_function(rows)).astype(float)
            scores = scores if classes[1] == 1 else -scores
        else:
            scores = np.asarray(self.classifier.predict_proba(rows))[:, classes.index(1)]
        if scores.shape != (len(X),) or not np.isfinite(scores).all():
            raise ValueError("it must give one finite score a row")
        return scores


def fitter_of(method: Mapping[str, Any], seed: int) -> Fitter:
    """Return a function that fits the method to a draw, and tunes it there if it has a grid."""
    return partial(train, build(method, seed), method)


def build(method: Mapping[str, Any], seed: int) -> Any:
    """Build the classifier. Seeds that it leaves open are set, so that results repeat."""
    classifier = load(method["class"], "class")(**_with_number_keys(method.get("parameters", {})))
    if not all(hasattr(classifier, needed) for needed in ("fit", "get_params")):
        name = method["class"].rpartition(":")[2]
        raise InputError(f"{name} is no scikit-learn classifier: it needs fit and get_params.")
    return seeded(classifier, seed)


def train(classifier: Any, method: Mapping[str, Any], draw: Draw) -> Fit:
    """Fit a copy of the classifier. It has not converged if its last fit warns of that."""
    model, y, choices = clone(classifier), draw.positive.astype(int), []
    if grid := _with_number_keys(method.get("grid")):
        folds = PredefinedSplit(draw.folds)
        search = GridSearchCV(
            model, grid, scoring=_score, cv=folds, error_score="raise", refit=False
        )
        best = search.fit(draw.X, y).best_params_
        model.set_params(**best)
        for key, value in with_secrets_hidden(best).items():
            choice = Choice.among(key, value, grid[key])
            choices.append(choice._replace(value=without_secrets(choice.value)))
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.fit(draw.X.copy(), y)
    for text in _texts_of(caught):
        # Python shows each text once.
        warnings.warn(text, stacklevel=1)
    return Fit(Trained(model, has_converged(caught)), choices)


def has_converged(caught: Iterable[warnings.WarningMessage] | None) -> bool:
    """Say whether none of a fit's warnings speaks of convergence."""
    return not any("converge" in text.lower() for text in _texts_of(caught))


def _with_number_keys(value: Any) -> Any:
    """Restore keys such as those of ``class_weight: {0: 1, 1: 5}``, which JSON has made text."""
    if isinstance(value, list):
        return list(map(_with_number_keys, value))
    if not isinstance(value, dict):
        return value
    return {
        int(key) if re.fullmatch(r"0|-?[1-9]\d*", str(key)) else key: _with_number_keys(item)
        for key, item in value.items()
    }


def _texts_of(caught: Iterable[warnings.WarningMessage] | None) -> list[str]:
    return [f"{warning.category.__name__}: {warning.message}" for warning in caught or ()]


def _score(classifier: Any, X: Floats, y: Any) -> float:
    return auc(Trained(classifier).scores(X), y == 1)
