"""Folds, and the one loop of cross-validation."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import Solution

# Rows, labels and penalties in; one solution a penalty out.
PenaltyPath: TypeAlias = Callable[[Floats, Bools, Sequence[float]], Iterable[Solution]]
Fitted = TypeVar("Fitted")


def stratified_folds(
    positive: Bools, n_folds: int, rng: np.random.Generator | np.random.RandomState
) -> Integers:
    """Return each row's fold, dealt at random within its class."""
    folds = np.empty(len(positive), dtype=np.intp)
    for side in (positive, ~positive):
        folds[side] = rng.permutation(np.count_nonzero(side)) % n_folds
    return folds


def held_out_rows(folds: Integers) -> list[Bools]:
    """Return the rows that each fold leaves out."""
    return [folds == fold for fold in np.unique(folds)]


def out_of_fold(
    shares: Iterable[Bools | Floats],
    fits: Iterable[Fitted],
    score: Callable[[Fitted, Bools], Floats],
) -> Floats:
    """Return each row's scores from the fits that left it out, with the rows on the last axis.

    Each fold has a fit, and marks the rows that it holds out. If folds overlap, the marks are
    shares that weight a row's scores. ``score`` gets a fit and its held-out rows.
    """
    total = np.zeros(0)
    for share, fit in zip(shares, fits, strict=True):
        held = share > 0
        scores = score(fit, held)
        if not total.size:
            total = np.zeros((*scores.shape[:-1], len(share)))
        total[..., held] += share[held] * scores
    return total
