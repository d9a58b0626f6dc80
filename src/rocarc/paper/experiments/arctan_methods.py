"""The paper's methods in Figure 6, and beyond it the soft fit and the ceiling."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.core.arctan import both_steps, soft_path, two_step_path
from rocarc.core.design import Design
from rocarc.core.folds import soft_folds, two_step_folds
from rocarc.core.roc import auc
from rocarc.core.solver import ROUGH, Solver
from rocarc.core.tuning import stratified_folds
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.experiments.auc import Draw, Fit, Protocol, save_shard, score_shard
from rocarc.paper.records import Output, write_table

_CEILING_ALPHAS = (1.0, 0.1, 0.01, 1e-3, 1e-4)


def write_shard(
    features: Path, shard: int, table: Output, fits: Output, *, tuning: str, **protocol: Any
) -> None:
    """Score the plain or the tuned methods on one shard of the draws."""
    found, methods = FeatureSet.load(features), {"plain": plain, "tuned": tuned}[tuning]
    save_shard(score_shard(found, Protocol(**protocol), shard, methods), table, fits)


def plain(draw: Draw) -> dict[str, Fit]:
    """Step 1 alone, and both steps."""
    first, second = both_steps(Solver(Design(draw.X, draw.positive), alpha=0.0))
    return {"arctan": Fit(first), "two_step": Fit(second)}


def tuned(draw: Draw) -> dict[str, Fit]:
    """Both steps, and the soft fit."""
    return {
        "two_step_tuned": draw.tuned(two_step_path, two_step_folds),
        "soft_tuned": draw.tuned(soft_path, soft_folds),
    }


def write_ceiling(features: Path, table: Output, *, seed: int, folds: int) -> None:
    """Each class's test AUC for the soft fit to the whole training split, tuned on that split."""
    found, records = FeatureSet.load(features), []
    for label, name in enumerate(found.classes):
        own = found.train_labels == label
        dealt = stratified_folds(own, folds, np.random.default_rng([seed, label]))
        whole = Draw(found.train.astype(np.float64), own, dealt, _CEILING_ALPHAS)
        alpha = whole.best_alpha(partial(soft_path, tolerance=ROUGH))
        scores = whole.fit(soft_path, alpha).scores(found.test)
        records.append((name, alpha, auc(scores, found.test_labels == label)))
    write_table(table, pd.DataFrame(records, columns=["class", "alpha", "auc"]))
