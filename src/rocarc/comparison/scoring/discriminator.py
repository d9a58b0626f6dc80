"""The score that ``compare`` learns. It pickles, and scores any sample of the same schema."""

from contextlib import suppress
from typing import Any, Self

import numpy as np

from rocarc.comparison.scoring.boosting import MANY_ROWS, fit_boosting
from rocarc.comparison.scoring.encoding import Feature, encode, plain_features
from rocarc.comparison.scoring.models import SMOOTH, Model, Training, fit_classifier, on_features
from rocarc.comparison.scoring.stacking import stack
from rocarc.comparison.scoring.target_encoding import FINE, Bins, Screening, target_encoded
from rocarc.comparison.scoring.terms import fit_terms
from rocarc.comparison.scoring.texts import text_score
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.roc import auc
from rocarc.reading.api import TEXTS

BUILT_IN = ("auto", *SMOOTH, "boosting")
# Fewer rows in a class leave a tree nothing to split, and more columns a row only noise.
_ROWS_FOR_TREES, _COLUMNS_A_ROW = 40, 20
# The stack tries leaving out each of its members, so their number is limited.
_MOST_LEARNT = 24
# If at most this share of the features differ, the smooth models are also fitted to those alone.
_FEW_COLUMNS = 0.25


class Discriminator:
    """A score from a built-in model, for a ``Sample``, or from a classifier, for the raw rows.

    Target encodings and texts' scores are learnt from labels, and rank backwards if held-out rows
    have twins on the other side. Nothing may turn them round, so they enter only the stack, whose
    weights are not negative, and the trees, which must rise with them.
    """

    def __init__(self, model: Any = "auto", *, for_weights: bool = False) -> None:
        self.model, self.for_weights = model, for_weights
        self.features_: list[Feature] = []

    def fit(self, X: Any, y: Bools, *, folds: Integers, seed: int = 0) -> Self:
        """Fit the score. ``fitted_.out_of_fold`` has each row's from the folds that lack it."""
        training = Training(X, y, folds, seed)
        fit = self._fit_built_in if isinstance(self.model, str) else self._fit_classifier
        self.fitted_ = fit(training)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Return each row's score, which is higher for the first sample."""
        return self.fitted_.score(encode(self.features_, X) if self.features_ else X)

    def _fit_classifier(self, training: Training) -> Model:
        """Fit the user's model. Vectorisers take texts as a sequence, and encoders as a column."""
        X = training.X
        is_one_column = isinstance(X, np.ndarray) and X.shape[1] == 1
        if is_one_column and any(isinstance(cell, str) for cell in X[:100, 0]):
            with suppress(ValueError, IndexError):
                return on_features(0, fit_classifier(self.model, training.only(0)))
        return fit_classifier(self.model, training)

    def _fit_built_in(self, rows: Training) -> Model:
        """Encode the sample, fit each model that was asked for, and stack them."""
        sample, positive = rows.X, rows.positive
        screening = Screening(sample, positive, np.arange(len(positive)))
        self.excess_ = screening.excess
        features = list(plain_features(sample))
        learnt = _learnt(screening, rows, self.model)
        self.features_ = [*features, *(feature for feature, _ in learnt)]
        width = len(features)
        X = encode(features, sample, [out_of_fold for _, out_of_fold in learnt])
        training = Training(X, positive, rows.folds, rows.seed, self.for_weights)
        unencoded = training.only(slice(width))
        # A few columns that differ would drown among many that do not.
        few = np.flatnonzero([screening.excess[feature.columns[0]] > 0 for feature in features])
        narrow = training.only(few) if 0 < len(few) <= _FEW_COLUMNS * width else None

        models = []
        if self.for_weights and self.model == "auto":
            # Numbers come before indicators, whose products are mostly 0.
            sources = np.array([feature.columns[0] for feature in features])
            is_label = [sample.columns[j].labels is not None for j in sources]
            ranked = np.lexsort((-screening.excess[sources], is_label))
            models.append(fit_terms(training, ranked))
        for name, fit in SMOOTH.items():
            if self.model in (name, "auto"):
                # Distances in all the columns would be noise, and cost the most.
                if not (narrow and name == "kernel"):
                    models.append(on_features(slice(width), fit(unencoded)))
                if narrow:
                    models.append(on_features(few, fit(narrow)))
        name = "linear" if self.model == "auto" else self.model
        models += [on_features(k, Model(name, np.ravel, X[:, k])) for k in range(width, X.shape[1])]
        suits_trees = unencoded.smaller >= max(_ROWS_FOR_TREES, width / _COLUMNS_A_ROW)
        if self.model == "boosting" or (self.model == "auto" and suits_trees):
            models += fit_boosting(training, unencoded, models[:] if self.model == "auto" else [])
        return stack(models, positive)


def _learnt(screening: Screening, rows: Training, model: str) -> list[tuple[Feature, Floats]]:
    """Return the best features that are learnt from labels, with their values out of fold."""
    sample = rows.X
    texts = [j for j, column in enumerate(sample.columns) if column.kind == TEXTS]
    learnt = list(filter(None, (text_score(j, sample, rows.positive, rows.folds) for j in texts)))
    # Trees on many rows find a common value by themselves, and each encoding would slow them.
    with_spikes = model in SMOOTH or rows.smaller < MANY_ROWS
    for columns in screening.worth_encoding(with_spikes=with_spikes):
        grid = [screening.bins[j] if columns[1:] else Bins.of(sample, j, FINE) for j in columns]
        learnt.append(target_encoded(grid, sample, rows.positive, rows.held))
    return sorted(learnt, key=lambda pair: -auc(pair[1], rows.positive))[:_MOST_LEARNT]
