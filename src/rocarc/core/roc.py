"""The ROC curve of a score and the area under it. Ties count one half."""

import numpy as np

from rocarc.core.arrays import Bools, Floats


def placements(scores: Floats, others: Floats) -> Floats:
    """Return, for each score, the share of ``others`` below it."""
    others = np.sort(others)
    below = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
    return below / (2 * len(others))


def auc(scores: Floats, positive: Bools) -> float:
    """Return the chance that a positive outscores a negative."""
    # Sorted queries make the searches several times faster.
    return float(placements(np.sort(scores[positive]), scores[~positive]).mean())


def roc_curve(scores: Floats, positive: Bools, weight: Floats) -> tuple[Floats, Floats]:
    """Return the false and true positive rates at every threshold, from (0, 0) to (1, 1)."""
    _, level = np.unique(-scores, return_inverse=True)
    false, true = (
        np.append(0.0, np.bincount(level, weight * side).cumsum()) for side in (~positive, positive)
    )
    return false / false[-1], true / true[-1]


def auc_gain(scores: Floats, rival: Floats, positive: Bools) -> tuple[float, float]:
    """Return the AUC less a rival's on the same rows, and DeLong's standard error of that."""
    high, low = (
        placements(scores[side], scores[~side]) - placements(rival[side], rival[~side])
        for side in (positive, ~positive)
    )
    return float(high.mean()), float(np.sqrt(high.var() / len(high) + low.var() / len(low)))


def chance_error(positive: Bools) -> float:
    """Return the largest standard error that the AUC of an uninformative score can have."""
    n_pos = np.count_nonzero(positive)
    return float(np.sqrt((len(positive) + 1) / (12 * n_pos * (len(positive) - n_pos))))
