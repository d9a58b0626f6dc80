"""A method for Figure 6. See docs/extending.md."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NearestNeighbors


class NearestPositives(ClassifierMixin, BaseEstimator):
    """Score a row by how much nearer it is to its k nearest positives than to its k negatives."""

    def __init__(self, k: int = 3) -> None:
        self.k = k

    def fit(self, X: Any, y: Any) -> Self:
        """Remember each class's rows."""
        self.classes_ = np.unique(y)
        self.indexes_ = [
            NearestNeighbors(n_neighbors=min(self.k, len(rows))).fit(rows)
            for rows in (X[y == label] for label in self.classes_)
        ]
        return self

    def decision_function(self, X: Any) -> Any:
        """Return scores that are higher for the second class."""
        negative, positive = (index.kneighbors(X)[0].mean(axis=1) for index in self.indexes_)
        return negative - positive

    def predict(self, X: Any) -> Any:
        """Return the nearer class."""
        return self.classes_[(self.decision_function(X) > 0).astype(int)]
