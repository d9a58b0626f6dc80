"""The score that ``compare`` learns. It pickles, and scores any sample of the same schema."""

from contextlib import suppress
from typing import Any, Self

import numpy as np

from rocarc.comparison.scoring.boosting import MANY_ROWS, fit_boosting
from rocarc.comparison.scoring.encoding import Feature, encode, plain_features
from rocarc.comparison.scoring.leans import FINE, Bins, Screening, lean
from rocarc.comparison.scoring.models import SMOOTH, Model, Training, fit_classifier, on_features
from rocarc.comparison.scoring.stacking import stack
from rocarc.comparison.scoring.terms import fit_terms
from rocarc.comparison.scoring.texts import text_score
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.roc import auc
from rocarc.reading.api import TEXTS

BUILT_IN = ("auto", *SMOOTH, "boosting")
# Fewer rows in a class leave a tree nothing to split, and more columns a row only noise.
_ROWS_FOR_TREES, _COLUMNS_A_ROW = 40, 20
# The stack tries leaving out each of its members, so their number is limited.
_MOST_LEANS = 24


class Discriminator:
    """``model`` is a built-in name, for a ``Sample``; or a classifier, for the rows as given.

    Leans and texts' scores are learnt from labels, and rank backwards if held-out rows have
    twins on the other side. Nothing may turn them round, so they enter only the stack, whose
    weights are not negative, and the trees, which must rise with them.
    """

    def __init__(self, model: Any = "auto", *, for_weights: bool = False) -> None:
        self.model, self.for_weights = model, for_weights
        self.features_: list[Feature] = []

    def fit(self, X: Any, y: Bools, *, folds: Integers, seed: int = 0) -> Self:
        """``fitted_.out_of_fold`` then has each row's score from the folds that lack it."""
        training = Training(X, y, folds, seed)
        self.fitted_ = (self._built_in if isinstance(self.model, str) else self._given)(training)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Higher for the first sample."""
        return self.fitted_.score(encode(self.features_, X) if self.features_ else X)

    def _given(self, training: Training) -> Model:
        """Vectorisers take texts as a sequence, and encoders, which refuse that, as a column."""
        X = training.X
        if (
            isinstance(X, np.ndarray)
            and X.shape[1] == 1
            and any(isinstance(c, str) for c in X[:100, 0])
        ):
            with suppress(ValueError, IndexError):
                return on_features(0, fit_classifier(self.model, training.only(0)))
        return fit_classifier(self.model, training)

    def _built_in(self, given: Training) -> Model:
        sample, positive = given.X, given.positive
        screening = Screening(sample, positive, np.arange(len(positive)))
        self.excess_ = screening.excess
        features, learnt = list(plain_features(sample)), _learnt(screening, given, self.model)
        self.features_, width = [*features, *(feature for feature, _ in learnt)], len(features)
        X = encode(features, sample, [out_of_fold for _, out_of_fold in learnt])
        training = Training(X, positive, given.folds, given.seed, self.for_weights)
        plain = training.only(slice(width))
        # A few columns that differ would drown among many that do not.
        few = np.flatnonzero([screening.excess[feature.columns[0]] > 0 for feature in features])
        narrow = training.only(few) if 0 < 4 * len(few) <= width else None

        models = []
        if self.for_weights and self.model == "auto":
            # Numbers come before indicators, whose products are mostly 0.
            own = np.array([feature.columns[0] for feature in features])
            is_label = [sample.columns[j].labels is not None for j in own]
            models.append(fit_terms(training, np.lexsort((-screening.excess[own], is_label))))
        for name, fit in SMOOTH.items():
            if self.model in (name, "auto"):
                # Distances in all the columns would be noise, and cost the most.
                is_all = not (narrow and name == "kernel")
                models += [on_features(slice(width), fit(plain))] if is_all else []
                models += [on_features(few, fit(narrow))] if narrow else []
        name = "linear" if self.model == "auto" else self.model
        models += [on_features(k, Model(name, np.ravel, X[:, k])) for k in range(width, X.shape[1])]
        suits_trees = plain.smaller >= max(_ROWS_FOR_TREES, width / _COLUMNS_A_ROW)
        if self.model == "boosting" or (self.model == "auto" and suits_trees):
            models += fit_boosting(training, plain, models[:] if self.model == "auto" else [])
        return stack(models, positive)


def _learnt(screening: Screening, rows: Training, model: str) -> list[tuple[Feature, Floats]]:
    """The best of the features that are learnt from labels, with their values out of fold."""
    sample = rows.X
    texts = [j for j, column in enumerate(sample.columns) if column.kind == TEXTS]
    learnt = list(filter(None, (text_score(j, sample, rows.positive, rows.folds) for j in texts)))
    # Trees on many rows find a common value by themselves, and each lean would slow them.
    with_spikes = model in SMOOTH or rows.smaller < MANY_ROWS
    for columns in screening.worth_a_lean(with_spikes=with_spikes):
        grid = [screening.bins[j] if columns[1:] else Bins.of(sample, j, FINE) for j in columns]
        learnt.append(lean(grid, sample, rows.positive, rows.held))
    return sorted(learnt, key=lambda own: -auc(own[1], rows.positive))[:_MOST_LEANS]
