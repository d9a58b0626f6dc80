"""Whether training rows lie closer to a generator's rows than held-out ones, and how many do.

docs/method.md has the arguments.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import beta, hypergeom, nbinom

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.permutation import fused_test, permutations_for

# Fewer training rows at the top could be chance at any usual level.
_FEWEST_CLOSEST = 5
# So many permuted sides take 16 MB.
_SIDES_AT_ONCE = 2**22


class Copies(NamedTuple):
    """The test's p-value, and counts of training units."""

    p_value: float
    n_units: int
    # A lower confidence bound on the units that left a trace.
    lower: int
    # The bound as a share, of all the training units if these are a subsample of them.
    share: float
    # The training units among those closest units from which the bound comes.
    suspects: int
    # So many can lead the order by chance, so the bound falls short by about this or more.
    by_chance: int


def count_copies(
    scores: Floats,
    is_train: Bools,
    unit: Integers,
    alpha: float,
    rng: np.random.Generator,
    *,
    is_subsample: bool = False,
) -> Copies:
    """Test whether training units have the lowest scores, and bound how many stand out.

    ``scores`` has the shape (scores, real rows), and must not depend on the rows' sides. A unit
    has the scores of its closest row.
    """
    codes, unit_of_row = np.unique(2 * unit + is_train, return_inverse=True)
    is_train = codes % 2 == 1
    unit_scores = np.full((len(codes), len(scores)), np.inf)
    np.minimum.at(unit_scores, unit_of_row, scores.T)
    # Ties are broken at random.
    shuffled = rng.permutation(len(codes))
    orders = shuffled[np.argsort(unit_scores[shuffled].T, kind="stable")]
    p_value = _p_value(orders, is_train, alpha, rng)

    n_units, n_training = int(is_train.sum()), _training_among_closest(orders, is_train)
    # Under a subsample, the step to all training units takes half of the level.
    bound_alpha = alpha / 2 if is_subsample else alpha
    by_chance = partial(nbinom.isf, bound_alpha / n_training.size, p=1 - is_train.mean())
    n_holdout = _counts_of_closest(is_train) - n_training
    excess = n_training - by_chance(n_holdout + 1)
    # A test that rejects has shown one trace at least.
    lower = max(1, int(excess.max())) if p_value <= alpha else 0
    share = lower / n_units
    if is_subsample and lower:
        share = float(beta.ppf(bound_alpha, lower, n_units - lower + 1))
    suspects = int(n_training.flat[excess.argmax()]) if lower > 1 else 0
    return Copies(p_value, n_units, lower, share, suspects, min(n_units, int(by_chance(1))))


def _p_value(orders: Integers, is_train: Bools, alpha: float, rng: np.random.Generator) -> float:
    """Return an exact p-value, from the training units' log ranks and their counts at the top."""
    counts, ranks = _counts_of_closest(is_train), np.argsort(orders).astype(np.float32)
    is_among_closest = [ranks < count for count in counts]
    features = np.concatenate([*is_among_closest, -np.log1p(ranks)], dtype=np.float32)
    features -= features.mean(axis=1, keepdims=True)

    sides, n_permutations = is_train.astype(np.float32), permutations_for(alpha)
    statistics, step = [features @ sides[:, None]], max(1, _SIDES_AT_ONCE // len(sides))
    for start in range(0, n_permutations, step):
        permuted = np.tile(sides, (min(step, n_permutations - start), 1))
        rng.permuted(permuted, axis=1, out=permuted)
        statistics.append(features @ permuted.T)
    p_value = fused_test(np.hstack(statistics, dtype=float), np.ones(len(features)))
    if p_value > 1.5 / (1 + n_permutations):
        return p_value
    # No permutation reached it, so the counts' own tails may be used, by Bonferroni's rule.
    n_training = _training_among_closest(orders, is_train)
    tails = hypergeom.sf(n_training - 1, len(sides), is_train.sum(), counts)
    return min(p_value, max(float(tails.min() * tails.size), 1e-300))


def _counts_of_closest(is_train: Bools) -> Integers:
    """Return how many of the closest units are counted: 5, 10, 20 and so on, up to all training."""
    doubling = _FEWEST_CLOSEST * 2 ** np.arange(40)
    return np.append(doubling[doubling < is_train.sum()], is_train.sum())


def _training_among_closest(orders: Integers, is_train: Bools) -> Integers:
    return is_train[orders].cumsum(axis=1)[:, _counts_of_closest(is_train) - 1]
