"""The third statement: training rows that can be recognised from the synthetic table."""

from dataclasses import dataclass, field

import numpy as np
from scipy.stats import hypergeom

from rocarc.auditing.sides import Sides, adjusted, by_side
from rocarc.core.arrays import Bools, Floats
from rocarc.core.copying import count_copies

# This statement's share of the significance level. Only it can see edited copies.
_SHARE_OF_TRACES = 0.8
# So many of the most recognisable units are counted for the reader, or as many as the bound needs.
_FEWEST_COUNTED = 20
# Permutations take long on large tables, so the swapped test runs only after so strong a hint.
_HINT_OF_A_SWAP = 0.02


@dataclass(frozen=True)
class Trace:
    """The test and its bound, and the sides of the units that are easiest to recognise."""

    training: int
    holdout: int
    # How many of them a random split would make training units.
    expected_training: float
    # Both allow for the other statements. The second is for the held-out units' traces.
    p_value: float
    swapped_p_value: float = field(repr=False)
    # A lower bound on the training units that left a trace, and the same as a share.
    lower: int
    share_lower: float
    # So many training units can lead the order by chance, even on the finest table.
    by_chance: int
    # The share of the training units that left a trace, estimated if the test rejects.
    share_estimate: float = field(default=0.0, repr=False)


def trace(
    scores: Floats,
    rank: Floats,
    sides: Sides,
    alphas: tuple[float, float],
    rng: np.random.Generator,
) -> Trace:
    """Test the scores, at the first level as the sides are, and at the second with them swapped.

    ``rank`` orders the real rows by all scores together.
    """
    alpha, swapped_alpha = (_SHARE_OF_TRACES * level for level in alphas)
    is_train = sides.is_train_row
    found = count_copies(scores, is_train, sides.unit, alpha, rng, is_subsample=sides.is_subsample)

    unit_rank = np.full(len(sides.is_train), np.inf)
    np.minimum.at(unit_rank, sides.unit, rank)
    # Training rows come first in the pool, so ties must not keep their order.
    in_order = sides.is_train[np.lexsort((rng.random(len(unit_rank)), unit_rank))]
    swapped_p_value = 1.0
    if _least_holdout_tail(in_order) <= _HINT_OF_A_SWAP:
        swapped_p_value = count_copies(scores, ~is_train, sides.unit, swapped_alpha, rng).p_value

    n_counted = max(found.suspects, min(_FEWEST_COUNTED, sides.n_train))
    training, holdout = by_side(in_order[:n_counted])
    return Trace(
        training=training,
        holdout=holdout,
        expected_training=n_counted * float(sides.is_train.mean()),
        p_value=adjusted(found.p_value, _SHARE_OF_TRACES),
        swapped_p_value=adjusted(swapped_p_value, _SHARE_OF_TRACES),
        lower=found.lower,
        share_lower=found.share,
        by_chance=found.by_chance,
        share_estimate=sides.excess_share(training, holdout) if found.lower else 0.0,
    )


def _least_holdout_tail(is_train: Bools) -> float:
    """Return the least chance of so many held-out units among the first 8, 16, 32 and so on."""
    sizes = 2 ** np.arange(3, len(is_train).bit_length())
    n_holdout = (~is_train).cumsum()
    return float(hypergeom.sf(n_holdout[sizes - 1] - 1, len(is_train), n_holdout[-1], sizes).min())
