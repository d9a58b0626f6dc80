"""The user's own classifiers in Figures 6 and 7, on the same rows and folds as ours."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from rocarc.core.arrays import Bools, Floats
from rocarc.core.roc import auc
from rocarc.core.tuning import stratified_folds
from rocarc.errors import InputError
from rocarc.estimators.seeding import seeded
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.experiments.auc import (
    Choice,
    Draw,
    Fit,
    Fitter,
    Protocol,
    fit_each,
    save_shard,
    score_shard,
)
from rocarc.paper.experiments.distributions import clipped_columns
from rocarc.paper.experiments.sweep import sweep
from rocarc.paper.experiments.user_code import blaming, load
from rocarc.paper.records import Output, write_json, write_table

# How an unknown method's time is projected to the next size: as a kernel method's grows.
_ASSUMED_POWER = 2


@dataclass(frozen=True)
class Trained:
    """A fitted classifier, seen as Figure 6 sees a solution."""

    classifier: Any
    converged: bool = True

    def scores(self, X: Floats) -> Floats:
        """Return a score for each row, which is higher for the positives."""
        if hasattr(self.classifier, "decision_function"):
            scores = np.ravel(self.classifier.decision_function(X))
        else:
            scores = self.classifier.predict_proba(X)[:, 1]
        if scores.shape != (len(X),) or not np.isfinite(scores).all():
            raise ValueError("it must give one finite score a row")
        return scores


def write_checked(
    record: Output,
    *,
    name: str,
    method: Mapping[str, Any],
    head: str,
    seed: int,
    n_pos: list[int],
    n_neg: int,
    folds: int = 1,
) -> None:
    """Try the method on one made-up draw of the real size, before the features are computed.

    Without a head their number is not yet known, so the classifier is only built.
    """
    X, positive = clipped_columns(min(n_pos), n_neg, seed)
    draw = Draw(X, positive, stratified_folds(positive, folds, np.random.default_rng(seed)), ())
    with blaming(f"Method {name!r}"):
        classifier = _build(method, seed)
        if head != "none":
            _train(classifier, method, draw).model.scores(X)
    write_json(record, {"name": name, "classifier": repr(classifier)})


def write_shard(
    features: Path,
    shard: int,
    table: Output,
    fits: Output,
    *,
    name: str,
    method: Mapping[str, Any],
    **protocol: Any,
) -> None:
    """Score the method on one shard of the draws."""
    found = FeatureSet.load(features)
    with blaming(f"Method {name!r}"):
        fit_method = fit_each({name: fitter_of(method, protocol["seed"])})
        scored = score_shard(found, Protocol(**protocol), shard, fit_method)
    save_shard(scored, table, fits)


def write_timing(
    table: Output, *, name: str, untuned_method: Mapping[str, Any], **protocol: Any
) -> None:
    """Time one fit with the fixed parameters. Like ours in Figure 7, it is not tuned."""

    def fit(X: Floats, positive: Bools) -> None:
        clone(classifier).fit(X, positive.astype(int))

    with blaming(f"Method {name!r}"):
        classifier = _build(untuned_method, protocol["seed"])
        times = sweep({name: (fit, _ASSUMED_POWER)}, **protocol)
    write_table(table, times)


def fitter_of(method: Mapping[str, Any], seed: int) -> Fitter:
    """Return a function that fits the method to a draw, and tunes it there if it has a grid."""
    return partial(_train, _build(method, seed), method)


def _build(method: Mapping[str, Any], seed: int) -> Any:
    """Build the classifier. Seeds that it leaves open are set, so that results repeat."""
    classifier = load(method["class"], "class")(**method.get("parameters", {}))
    if not all(hasattr(classifier, needed) for needed in ("fit", "get_params")):
        name = method["class"].rpartition(":")[2]
        raise InputError(f"{name} is no scikit-learn classifier: it needs fit and get_params.")
    return seeded(classifier, seed)


def _train(classifier: Any, method: Mapping[str, Any], draw: Draw) -> Fit:
    model, y = clone(classifier), draw.positive.astype(int)
    if not (grid := method.get("grid")):
        model.fit(draw.X, y)
        return Fit(Trained(model))
    folds = PredefinedSplit(draw.folds)
    search = GridSearchCV(model, grid, scoring=_score, cv=folds, error_score="raise").fit(draw.X, y)
    choices = [Choice.among(key, value, grid[key]) for key, value in search.best_params_.items()]
    return Fit(Trained(search.best_estimator_), choices)


def _score(classifier: Any, X: Floats, y: Any) -> float:
    return auc(Trained(classifier).scores(X), y == 1)
