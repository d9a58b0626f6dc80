"""The smooth models, and the user's own. Each is fitted once a fold, and its score pickles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import Design, balanced
from rocarc.core.kernels import GaussianMap, choose_landmarks, median_distance
from rocarc.core.permutation import at_most
from rocarc.core.roc import auc, chance_error
from rocarc.core.soft import fit_many, principal_axes
from rocarc.core.spread import Spread
from rocarc.core.tuning import held_out_rows, out_of_fold
from rocarc.estimators.seeding import seeded

# From nearly constant to nearly free. The folds choose among each list.
_LINEAR_ALPHAS, _KERNEL_ALPHAS = np.array([10.0, 1.0, 0.1, 0.001]), np.array([0.1, 0.01, 0.001])
_BANDWIDTH_FACTORS = (2.0, 0.7, 0.25)
_SPREAD_AXES = (1, 2, 4, 12, 100)
# The fewest axes are taken whose AUC is within so many standard errors of the best.
_AS_GOOD = 0.1
# They keep the kernel fit as quick as the trees, which serve better where rows are many.
_KERNEL_ROWS, _LANDMARKS = 1500, 150

Score = Callable[[Any], Floats]


@dataclass(frozen=True)
class Model:
    """The mean of one fit a fold, and each training row's score from the fit that left it out."""

    name: str
    score: Score
    out_of_fold: Floats
    # Makes a better score, which is worth its time only if the model is kept.
    refit: Callable[[], Score] | None = None

    def finished(self) -> "Model":
        """Return the model with its final score, and without any training rows."""
        return Model(self.name, self.refit() if self.refit else self.score, self.out_of_fold)


@dataclass(frozen=True)
class Training:
    """The rows to learn from."""

    X: Any
    positive: Bools
    folds: Integers
    seed: int
    # Whether landmarks ignore the labels. Balanced ones serve new rows better, and flatter the
    # out-of-fold scores.
    is_blind: bool = False

    @cached_property
    def held(self) -> list[Bools]:
        """The rows that each fold leaves out."""
        return held_out_rows(self.folds)

    def only(self, features: Any) -> "Training":
        """Return the same rows with only these columns of ``X``."""
        return replace(self, X=self.X[:, features])

    @property
    def smaller(self) -> int:
        """The number of rows in the smaller class."""
        return int(min(self.positive.sum(), (~self.positive).sum()))

    @cached_property
    def spreads(self) -> list[Spread]:
        """Each fold's two covariances. Very many features are cut to their main axes first."""
        most = max(1, min(_SPREAD_AXES[-1], self.smaller // 3))
        if self.X.shape[1] <= most:
            return [Spread.of(self.X[~held], self.positive[~held]) for held in self.held]
        some = slice(None, None, 1 + len(self.X) // (2 * _KERNEL_ROWS))
        unweighted = Design(self.X[some], self.positive[some], np.ones(len(self.X[some])))
        axes = principal_axes(unweighted)[1][:, :most]
        narrow = self.X @ axes
        found = (Spread.of(narrow[~held], self.positive[~held]) for held in self.held)
        return [Spread(axes @ one.axes, one.means, one.variances, one.surprise) for one in found]


def fit_linear(training: Training) -> Model:
    """Fit the soft form of problem (8), with an angle that is linear in the features."""
    coefs, intercepts, scores = _best_penalty(training, _LINEAR_ALPHAS)
    score = partial(_affine, np.dot, coefs.mean(axis=0), intercepts.mean())
    return Model("linear", score, scores)


def fit_quadratic(training: Training) -> Model:
    """Fit a normal distribution to each class, on the few axes where their spreads differ most."""
    spreads = training.spreads
    counts = sorted({min(count, len(spreads[0].surprise)) for count in _SPREAD_AXES})
    scores = out_of_fold(
        training.held, spreads, lambda spread, held: spread.log_ratios(training.X[held], counts).T
    )
    aucs = np.array([auc(row, training.positive) for row in scores])
    is_as_good = aucs >= aucs.max() - _AS_GOOD * chance_error(training.positive)
    best = is_as_good.argmax()
    fits = [partial(spread.log_ratios, counts=[counts[best]]) for spread in spreads]
    return Model("quadratic", partial(mean_score, fits), scores[best])


def fit_kernel(training: Training) -> Model:
    """Fit the soft form of problem (8) with a Gaussian kernel, on a few thousand of the rows."""
    X, positive, folds = training.X, training.positive, training.folds
    rng = np.random.default_rng(training.seed)
    # Taken fold by fold, so that a small fold keeps both of its classes.
    quota = _KERNEL_ROWS // len(training.held)
    few = np.concatenate(
        [at_most(np.flatnonzero(held), positive, quota, rng) for held in training.held]
    )
    sides = np.arange(len(X)) % 2 == 0 if training.is_blind else positive
    landmarks = X[choose_landmarks(sides, _LANDMARKS, rng)]
    median = median_distance(landmarks)
    fits = []
    for factor in _BANDWIDTH_FACTORS:
        feature_map = GaussianMap.on(landmarks, factor * median)
        subset = Training(feature_map.features(X[few]), positive[few], folds[few], training.seed)
        fits.append((feature_map, *_best_penalty(subset, _KERNEL_ALPHAS)))
    feature_map, coefs, intercepts, _ = max(fits, key=lambda fit: auc(fit[3], positive[few]))

    def score_fold(fold: int, held: Bools) -> Floats:
        return feature_map.scores(X[held], coefs[fold]) + intercepts[fold]

    scores = out_of_fold(training.held, range(len(coefs)), score_fold)
    score = partial(_affine, feature_map.scores, coefs.mean(axis=0), intercepts.mean())
    return Model("kernel", score, scores)


SMOOTH = {"linear": fit_linear, "quadratic": fit_quadratic, "kernel": fit_kernel}


def fit_classifier(classifier: Any, training: Training) -> Model:
    """Cross-fit the user's classifier. Seeds that it leaves open are set, so results repeat."""
    template = seeded(clone(classifier), training.seed)

    def fit(fold: int, held: Bools) -> Score:
        labels = training.positive[~held].astype(int)
        fitted = clone(template).fit(_safe_indexing(training.X, ~held), labels)
        return partial(_response, fitted)

    return cross_fit(type(classifier).__name__, training, fit)


def _best_penalty(training: Training, alphas: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the folds' coefficients, intercepts and out-of-fold scores at the best penalty."""
    X, positive = training.X, training.positive
    masses = balanced(positive, 1.0 - np.array(training.held))
    coefs, intercepts = fit_many(Design(X, positive), masses, alphas)

    def score_fold(fold: int, held: Bools) -> Floats:
        return (coefs[fold] @ X.T)[:, held] + intercepts[fold][:, None]

    scores = out_of_fold(training.held, range(len(coefs)), score_fold)
    best = np.argmax([auc(row, positive) for row in scores])
    return coefs[:, best], intercepts[:, best], scores[best]


def on_features(features: Any, model: Model) -> Model:
    """Let a model that was fitted to some columns of ``X`` score rows that have them all."""
    return replace(model, score=partial(_on_features, features, model.score))


def cross_fit(name: str, training: Training, fit: Callable[[int, Bools], Score]) -> Model:
    """Fit a model for each fold. ``fit`` gets the fold's number and the rows to leave out."""
    fits = [fit(fold, held) for fold, held in enumerate(training.held)]
    scores = out_of_fold(
        training.held, fits, lambda score, held: score(_safe_indexing(training.X, held))
    )
    return Model(name, partial(mean_score, fits), scores)


def mean_score(scores: Sequence[Score], X: Any) -> Floats:
    """Return the mean of several fits' scores."""
    return np.mean([np.ravel(score(X)) for score in scores], axis=0)


def _affine(linear: Callable[[Floats, Floats], Any], coef: Floats, shift: Any, X: Floats) -> Floats:
    return linear(X, coef) + shift


def _on_features(features: Any, score: Score, X: Any) -> Floats:
    return score(X[:, features])


def _response(classifier: Any, X: Any) -> Floats:
    if hasattr(classifier, "decision_function"):
        return np.ravel(classifier.decision_function(X))
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X)[:, 1]
    return np.asarray(classifier.predict(X), dtype=float)
