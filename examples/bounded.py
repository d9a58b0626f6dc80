"""Two-step and logistic regression on bounded columns, as the paper bounds its own features.

config/tables-bounded.yaml ranks both. Each is a pipeline with one penalty, ``alpha``.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from rocarc import TwoStepAUC


class Ranks(TransformerMixin, BaseEstimator):
    """Replaces each value by its mid-rank among the training rows."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep each column's training values, in order."""
        self.sorted_ = np.sort(X.T, axis=1)
        return self

    def transform(self, X: Any) -> Any:
        """Return twice the mid-ranks."""
        ranks = [
            np.searchsorted(known, values, "left") + np.searchsorted(known, values, "right")
            for known, values in zip(self.sorted_, X.T, strict=True)
        ]
        return np.column_stack(ranks).astype(float)


class BoundedTwoStep(ClassifierMixin, BaseEstimator):
    """The paper's procedure on ranks that span [0, 2]. An indicator becomes 0 or 2."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the ranks and the classifier from these rows alone."""
        bounds = MinMaxScaler((0, 2), clip=True)
        self.pipeline_ = make_pipeline(Ranks(), bounds, self._classifier(len(X))).fit(X, y)
        self.classes_ = self.pipeline_.classes_
        return self

    def decision_function(self, X: Any) -> Any:
        """Return a score that is higher for the positives."""
        return self.pipeline_.decision_function(X)

    def _classifier(self, n_rows: int) -> Any:
        return TwoStepAUC(alpha=self.alpha)


class BoundedLogistic(BoundedTwoStep):
    """Class-balanced logistic regression on the same columns, with the same penalty."""

    def _classifier(self, n_rows: int) -> Any:
        strength = 2 / (self.alpha * n_rows)
        return LogisticRegression(C=strength, class_weight="balanced", solver="newton-cholesky")
