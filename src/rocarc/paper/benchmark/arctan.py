"""The paper's methods in Figure 6, and beyond it the soft fit and the ceiling."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from rocarc.core.arctan import second_step, soft_path, two_step_path
from rocarc.core.arrays import Floats
from rocarc.core.design import Design, Solution
from rocarc.core.roc import auc
from rocarc.core.solver import ROUGH, Solver
from rocarc.core.tuning import stratified_folds
from rocarc.paper.benchmark.draws import Draw, Fit
from rocarc.paper.benchmark.folds import soft_folds, two_step_folds
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.records import Output, write_table

_CEILING_ALPHAS = (1.0, 0.1, 0.01, 1e-3, 1e-4)


def first_step(draw: Draw) -> Fit:
    """Solve the paper's problem (8), with no penalty."""
    return Fit(draw.shared(_solved_first_step)[1])


def two_step(draw: Draw) -> Fit:
    """Take both of the paper's steps, with no penalty."""
    return Fit(second_step(*draw.shared(_solved_first_step)))


def _solved_first_step(draw: Draw) -> tuple[Solver, Solution, Floats]:
    solver = Solver(Design(draw.X, draw.positive), alpha=0.0)
    return solver, *solver.solve(solver.design.mass)


def two_step_tuned(draw: Draw) -> Fit:
    """Take both steps, with the penalty that cross-validation chooses."""
    return draw.tuned(two_step_path, two_step_folds)


def soft_tuned(draw: Draw) -> Fit:
    """Make the soft fit, with the penalty that cross-validation chooses."""
    return draw.tuned(soft_path, soft_folds)


def write_ceiling(data: Path, table: Output, *, seed: int, folds: int) -> None:
    """Write each class's test AUC for the soft fit to the whole training split, tuned there."""
    found = FeatureSet.load(data)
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
