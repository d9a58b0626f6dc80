"""Cross-validation of a penalty, the same way for every method."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import Solution

# Rows, labels and penalties in; one solution a penalty out.
PenaltyPath: TypeAlias = Callable[[Floats, Bools, Sequence[float]], Iterable[Solution]]


def stratified_folds(
    positive: Bools, n_folds: int, rng: np.random.Generator | np.random.RandomState
) -> Integers:
    """Return each row's fold, dealt at random within its class."""
    folds = np.empty(len(positive), dtype=np.intp)
    for side in (positive, ~positive):
        folds[side] = rng.permutation(np.count_nonzero(side)) % n_folds
    return folds


def cross_validate(
    path: PenaltyPath,
    X: Floats,
    positive: Bools,
    folds: Integers,
    alphas: Sequence[float],
    metric: Callable[[Floats, Bools], float],
) -> Floats:
    """Return the mean held-out metric of each penalty."""
    values = []
    for fold in np.unique(folds):
        held = folds == fold
        solutions = path(X[~held], positive[~held], alphas)
        rows, labels = X[held], positive[held]
        values.append([metric(solution.scores(rows), labels) for solution in solutions])
    return np.mean(values, axis=0)


def held_out_metric(
    coefs: Floats,
    X: Floats,
    positive: Bools,
    folds: Integers,
    metric: Callable[[Floats, Bools], float],
) -> Floats:
    """Return each penalty's mean held-out metric of ranks, from fits that are already made.

    ``coefs`` has the shape (folds, penalties, columns).
    """
    held = (folds == fold for fold in np.unique(folds))
    values = [
        [metric(scores, positive[rows]) for scores in fold_coefs @ X[rows].T]
        for fold_coefs, rows in zip(coefs, held, strict=True)
    ]
    return np.mean(values, axis=0)
