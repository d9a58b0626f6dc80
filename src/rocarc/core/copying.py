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
    """The test, and counts of training units."""

    p_value: float
    n_units: int
    lower: int
    # The bound as a share, of all the training units if these are a random part of them.
    share: float
    # Those among the closest units from which the bound comes.
    suspects: int
    # So many can lead the order by chance, so the bound falls short by about this or more.
    by_chance: int


def count_copies(
    scores: Floats,
    is_train: Bools,
    unit: Integers,
    risk: float,
    rng: np.random.Generator,
    *,
    is_part: bool = False,
) -> Copies:
    """``scores`` has a row for each score, blind to the sides. A unit has its closest row's."""
    own, place = np.unique(2 * unit + is_train, return_inverse=True)
    closest, is_train = np.full((len(own), len(scores)), np.inf), own % 2 == 1
    np.minimum.at(closest, place, scores.T)
    # Ties are broken at random.
    shuffled = rng.permutation(len(own))
    orders = shuffled[np.argsort(closest[shuffled].T, kind="stable")]
    p_value, n_units = _p_value(orders, is_train, risk, rng), int(is_train.sum())

    training = _training(orders, is_train)
    each = risk / (1 + is_part)
    by_chance = partial(nbinom.isf, each / training.size, p=1 - is_train.mean())
    excess = training - by_chance(_sizes(is_train) - training + 1)
    # A test that rejects has shown one copy at least.
    lower = max(1, int(excess.max())) if p_value <= risk else 0
    share = beta.ppf(each, lower, n_units - lower + 1) if is_part and lower else lower / n_units
    suspects = int(training.flat[excess.argmax()]) if lower > 1 else 0
    return Copies(p_value, n_units, lower, float(share), suspects, min(n_units, int(by_chance(1))))


def _p_value(orders: Integers, is_train: Bools, risk: float, rng: np.random.Generator) -> float:
    """An exact p-value, from the training units among the closest few, and from their log ranks."""
    sizes, ranks = _sizes(is_train), np.argsort(orders).astype(np.float32)
    parts = np.concatenate([*(ranks < size for size in sizes), -np.log1p(ranks)], dtype=np.float32)
    parts -= parts.mean(axis=1, keepdims=True)
    sides, count = is_train.astype(np.float32), permutations_for(risk)
    statistics, step = [parts @ sides[:, None]], max(1, _SIDES_AT_ONCE // len(sides))
    for start in range(0, count, step):
        permuted = rng.permuted(np.tile(sides, (min(step, count - start), 1)), axis=1)
        statistics.append(parts @ permuted.T)
    value = fused_test(np.hstack(statistics, dtype=float), np.ones(len(parts)))
    if value > 1.5 / (1 + count):
        return value
    # No permutation reached it, so the counts' own tails may speak, by Bonferroni's rule.
    tails = hypergeom.sf(_training(orders, is_train) - 1, len(sides), is_train.sum(), sizes)
    return min(value, max(float(tails.min() * tails.size), 1e-300))


def _sizes(is_train: Bools) -> Integers:
    """How many of the closest units are counted: doubling, and as many as there are to copy."""
    doubling = _FEWEST_CLOSEST * 2 ** np.arange(40)
    return np.append(doubling[doubling < is_train.sum()], is_train.sum())


def _training(orders: Integers, is_train: Bools) -> Integers:
    return is_train[orders].cumsum(axis=1)[:, _sizes(is_train) - 1]
