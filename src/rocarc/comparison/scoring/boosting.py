"""Boosted trees: on the features, and on a few directions that show relations among columns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier

from rocarc.comparison.scoring.models import Model, Score, Training, cross_fit, mean_score
from rocarc.core.arrays import Bools, Floats
from rocarc.core.permutation import at_most
from rocarc.core.roc import auc

# The trees get up to so many axes, whose spreads differ by so many times what chance gives.
_DIRECTIONS, _STRIKING = 4, 2.5
# With this many training rows in each class, one fold shows which trees are worth finishing:
# those whose AUC trails the best simpler model's by less than the margin.
_TELLING_ROWS, _MARGIN = 1000, 0.01
# With this many, they cannot overfit the directions, and gain little from a fit to all rows.
MANY_ROWS = 5000


def fit_boosting(training: Training, unencoded: Training, rivals: list[Model]) -> Iterator[Model]:
    """Yield the boosted models that are worth finishing, beside these simpler rivals.

    ``unencoded`` has the first columns of ``training``. The others were learnt from the labels, so
    the trees must rise with them.
    """
    is_large = training.smaller >= MANY_ROWS
    spreads = unencoded.spreads
    n_striking = min(int((spread.surprise > _STRIKING).sum()) for spread in spreads)
    n_axes = min(_DIRECTIONS, n_striking)

    candidates = []
    if not is_large:
        no_directions = [spread.axes[:, :0] for spread in spreads]
        candidates.append(_Trees(training, no_directions))
    if is_large or (n_axes and unencoded.X.shape[1] > 1):
        directions = [
            np.column_stack([spread.discriminant(), spread.axes[:, :n_axes]]) for spread in spreads
        ]
        candidates.append(_Trees(training, directions))

    if training.smaller >= _TELLING_ROWS:
        best = max(candidates, key=lambda trees: trees.first_auc)
        held = training.held[0]
        to_beat = [auc(rival.out_of_fold[held], training.positive[held]) for rival in rivals]
        candidates = [best] if best.first_auc > max(to_beat, default=0) - _MARGIN else []
    return (trees.model() for trees in candidates)


class _Trees:
    """Boosted trees for each fold. Each fit is stopped early by the fold that it leaves out."""

    def __init__(self, training: Training, directions: list[Floats]) -> None:
        self.training, self.directions = training, directions
        smaller = training.smaller
        self.fits: dict[int, Any] = {}
        signs = np.zeros(training.X.shape[1] + directions[0].shape[1], int)
        signs[len(directions[0]) : training.X.shape[1]] = 1
        # The trees' sizes were tuned on the benchmarks, and grow with the smaller class.
        # No class weights: the angle is calibrated later, and weighted binning is very slow.
        self.template = HistGradientBoostingClassifier(
            learning_rate=0.15,
            max_iter=200,
            max_leaf_nodes=int(np.clip(smaller // 100, 4, 31)),
            min_samples_leaf=int(np.clip(smaller // 20, 2, 10)),
            max_bins=int(np.clip(smaller // 8, 32, 255)),
            l2_regularization=1.0,
            monotonic_cst=signs,
            early_stopping=True,
            # Less patience would miss a relation among three columns, which shows late.
            n_iter_no_change=int(np.clip(smaller // 50, 5, 15)),
            tol=1e-4,
            random_state=training.seed,
        )

    @cached_property
    def first_auc(self) -> float:
        """The out-of-fold AUC of the first fold's trees."""
        held = self.training.held[0]
        return auc(self._fit(0, held)(self.training.X[held]), self.training.positive[held])

    def model(self) -> Model:
        """Fit the remaining folds, and return the cross-fitted model."""
        by_fold = cross_fit("boosting", self.training, self._fit)
        is_large = self.training.smaller >= MANY_ROWS
        return by_fold if is_large else replace(by_fold, refit=partial(self._refit, by_fold.score))

    def _refit(self, by_fold: Score) -> Score:
        """Average the folds' score with a fit to all rows, from which small samples gain much."""
        rounds, axes = max(trees.n_iter_ for trees in self.fits.values()), self.directions[0]
        trees = clone(self.template).set_params(early_stopping=False, max_iter=rounds)
        trees.fit(_wider(self.training.X, axes), self.training.positive)
        return partial(mean_score, [by_fold, partial(_decisions, trees, axes)])

    def _fit(self, fold: int, held: Bools) -> Score:
        """Fit the trees that leave this fold out, unless they were fitted already."""
        axes = self.directions[fold]
        if fold not in self.fits:
            positive, rng = self.training.positive, np.random.default_rng(fold)
            watched = at_most(np.flatnonzero(held), positive, MANY_ROWS, rng)
            X, X_val = (_wider(self.training.X, axes, rows) for rows in (~held, watched))
            trees = clone(self.template)
            self.fits[fold] = trees.fit(X, positive[~held], X_val=X_val, y_val=positive[watched])
        return partial(_decisions, self.fits[fold], axes)


def _wider(X: Floats, directions: Floats, rows: Any = slice(None)) -> Floats:
    """Append the projections on these directions, a column at a time to spare a copy."""
    columns = [*X.T, *(X[:, : len(directions)] @ directions).T]
    wide = np.empty((len(columns), len(columns[0][rows])))
    for target, column in zip(wide, columns, strict=True):
        target[:] = column[rows]
    return wide.T


def _decisions(trees: Any, directions: Floats, X: Floats) -> Floats:
    return trees.decision_function(_wider(X, directions))
