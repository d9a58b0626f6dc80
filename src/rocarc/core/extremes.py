"""Values far beyond the rest of their column, and whether they have flattened a linear fit.

A linear score gives such a row an extreme value unless the column's coefficient is near zero. A
convex loss or a bound on the angle then prefers that zero, whatever the other rows say.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rocarc.core.arrays import Floats, Integers
from rocarc.core.design import Design, Solution
from rocarc.core.roc import auc

# In median absolute deviations. For normal values that is 6.7 standard deviations.
_EXTREME = 10
# A value this many times as far out as its column's limit dwarfs the other rows' gradient.
_WILD_REACH = 100
# So many rows give each column's median and deviation.
_SCALE_ROWS = 256
# A trial fit takes at most so many rows of each class, and is judged on as many others.
_TRIAL_ROWS = 2500
# A smaller loss of AUC does not count as flattening.
_LEAST_LOSS = 0.01


@dataclass(frozen=True)
class Extremes:
    """Each column's limits, and how far the values reach, as a multiple of the way to a limit."""

    low: Floats
    high: Floats
    reach: Floats

    @classmethod
    def of(cls, design: Design) -> Self | None:
        """Find the limits, or return None if no value lies beyond them."""
        X = design.X
        rows = np.random.default_rng(0).choice(len(X), min(len(X), _SCALE_ROWS), replace=False)
        some = np.sort(X[rows].T.astype(np.float64, order="C"))
        median = some[:, len(rows) // 2]
        deviations = np.sort(np.abs(some - median[:, None]))
        # Values at the median do not count, so that a rare indicator's 1 is no extreme.
        n_at_median = np.count_nonzero(deviations == 0, axis=1)
        middle = np.minimum((n_at_median + len(rows)) // 2, len(rows) - 1)
        typical = deviations[np.arange(len(median)), middle]
        allowed = np.where(typical > 0, _EXTREME * typical, np.inf)
        low, high = median - allowed, median + allowed
        if not any(((X[block] < low) | (X[block] > high)).any() for block in design.blocks):
            return None
        farthest = np.maximum(X.max(axis=0) - median, median - X.min(axis=0))
        return cls(low, high, farthest / allowed)

    @property
    def are_wild(self) -> bool:
        """Whether a value lies so far out that it can stall a solver."""
        return bool(self.reach.max() > _WILD_REACH)

    def clipped(self, design: Design) -> Design:
        """Return a copy of the rows with each value brought within its limits."""
        return Design(design.X.clip(self.low, self.high), design.positive, design.weight)

    def auc_lost(self, design: Design, fit: Solution, solve: Callable[[Design], Solution]) -> float:
        """Return how much better a fit to clipped rows ranks the rows as they are, or else zero.

        Rows that judge the trial are in both fits or only in ``fit``, so overfitting adds nothing.
        """
        training_rows, judging_rows = _trial_rows(design)
        trial, judging = solve(self.clipped(design.part(training_rows))), design.part(judging_rows)
        lost = auc(trial.scores(judging.X), judging.positive)
        lost -= auc(fit.scores(judging.X), judging.positive)
        # One row that changes its place can move the AUC by this much.
        one_row = 1 / np.bincount(judging.positive).min()
        return lost if lost > _LEAST_LOSS + one_row else 0.0


def _trial_rows(design: Design) -> tuple[Integers, Integers]:
    """Return rows to fit and rows to judge by. A class that is not large is whole in both."""
    rng = np.random.default_rng(0)
    classes = [rng.permutation(np.flatnonzero(s)) for s in (design.positive, ~design.positive)]
    training, judging = [], []
    for rows in classes:
        is_large = len(rows) > 2 * _TRIAL_ROWS
        training.append(rows[:_TRIAL_ROWS] if is_large else rows)
        judging.append(rows[-_TRIAL_ROWS:] if is_large else rows)
    return np.concatenate(training), np.concatenate(judging)
