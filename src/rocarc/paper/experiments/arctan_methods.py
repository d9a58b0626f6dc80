"""The paper's methods in Figure 6, and beyond it the soft fit and the ceiling."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arctan import both_steps, fit_arctan, soft_path, two_step_path
from rocarc.core.design import Design
from rocarc.core.roc import auc
from rocarc.core.solver import ROUGH, Solver
from rocarc.core.tuning import stratified_folds
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.experiments.auc import (
    Draw,
    Fit,
    Fitter,
    Protocol,
    fit_each,
    save_shard,
    score_shard,
)
from rocarc.paper.experiments.folds import soft_folds, two_step_folds
from rocarc.paper.records import Output, write_table

_CEILING_ALPHAS = (1.0, 0.1, 0.01, 1e-3, 1e-4)

PLAIN: dict[str, Fitter] = {
    "arctan": lambda draw: Fit(fit_arctan(draw.X, draw.positive, alpha=0.0)),
    "two_step": lambda draw: Fit(draw.fit(two_step_path, 0.0)),
}
TUNED: dict[str, Fitter] = {
    "two_step_tuned": lambda draw: draw.tuned(two_step_path, two_step_folds),
    "soft_tuned": lambda draw: draw.tuned(soft_path, soft_folds),
}


def write_shard(
    features: Path, shard: int, table: Output, fits: Output, *, tuning: str, **protocol: Any
) -> None:
    """Score the plain or the tuned methods on one shard of the draws."""
    fit_methods = fit_each(TUNED) if tuning == "tuned" else fit_both_steps
    scored = score_shard(FeatureSet.load(features), Protocol(**protocol), shard, fit_methods)
    save_shard(scored, table, fits)


def fit_both_steps(draw: Draw) -> dict[str, Fit]:
    """Fit both of the plain methods, and solve their common first step once."""
    first, second = both_steps(Solver(Design(draw.X, draw.positive), alpha=0.0))
    return {"arctan": Fit(first), "two_step": Fit(second)}


def write_ceiling(features: Path, table: Output, *, seed: int, folds: int) -> None:
    """Write each class's test AUC for the soft fit to the whole training split, tuned there."""
    found = FeatureSet.load(features)
    train = found.train.astype(np.float64)
    records = []
    for label, name in enumerate(found.classes):
        positive = found.train_labels == label
        row_folds = stratified_folds(positive, folds, np.random.default_rng([seed, label]))
        whole = Draw(train, positive, row_folds, _CEILING_ALPHAS)
        alpha = whole.best_alpha(partial(soft_path, tolerance=ROUGH))
        scores = whole.fit(soft_path, alpha).scores(found.test)
        records.append((name, alpha, auc(scores, found.test_labels == label)))
    write_table(table, pd.DataFrame(records, columns=["class", "alpha", "auc"]))
