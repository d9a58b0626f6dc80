"""The first statement: real rows that are equal to a synthetic row in every column."""

from dataclasses import dataclass, field

import numpy as np
from scipy.stats import beta, nbinom

from rocarc.auditing.repeats import chance_of_a_match, row_hashes
from rocarc.auditing.sides import SMALLEST_P_VALUE, Sides, adjusted, by_side
from rocarc.core.arrays import Bools
from rocarc.reading.api import Sample

# Matches are beyond chance if real rows hardly repeat, or if far fewer held-out rows match. Each
# of these two rules gets this share of the significance level.
_SHARE_OF_A_RULE = 0.05
# With so small a chance of the training rows' lead, their matches deserve a look.
_SUSPICIOUS = 0.1


@dataclass(frozen=True)
class ExactCopies:
    """The matches on each side, and how many of the training table's are copies."""

    # Counts of rows.
    training: int
    holdout: int
    # Both allow for the other statements. The second is for the held-out rows' matches.
    p_value: float
    swapped_p_value: float = field(repr=False)
    # Whether no two real rows come near to repeating. It is looked at only if a row is matched.
    are_rows_unique: bool
    # Whether the training rows' matches stand out, even if they prove nothing.
    is_suspicious: bool = field(repr=False)
    # A lower bound on the training units that were copied exactly, and the same as a share.
    lower: int
    share_lower: float
    # No greater share was copied exactly. It is a confidence bound only under a subsample.
    share_upper: float
    # The larger of two shares: held-out rows that are matched, and training rows with an equal
    # among the held-out ones.
    chance_share: float


def exact_copies(
    real: Sample, synthetic: Sample, sides: Sides, alpha: float
) -> tuple[ExactCopies, Bools]:
    """Return the statement, and whether each real row is matched."""
    positions = [j for j, column in enumerate(real.columns) if not column.measure_of]
    hashes = row_hashes(real, positions)
    synthetic_hashes = np.unique(row_hashes(synthetic, positions))
    is_matched, is_train = np.isin(hashes, synthetic_hashes), sides.is_train_row
    n_training, n_holdout = by_side(is_train[is_matched])
    has_match = sides.among(sides.unit[is_matched])
    count_p_value, swapped_p_value = sides.p_values(has_match)

    rule_alpha, chance = _SHARE_OF_A_RULE * alpha, 1.0
    if is_matched.any():
        n_tries = max(by_side(is_train)) * len(synthetic_hashes)
        chance = chance_of_a_match(real, positions, sides.unit, n_tries, rule_alpha)
    are_rows_unique = chance <= rule_alpha

    matched_training, matched_holdout = by_side(sides.is_train[has_match])
    # Under a subsample, the step to all training units takes half of the bound's level.
    bound_alpha = rule_alpha / (1 + sides.is_subsample)
    p_value, lower = count_p_value, 0
    if are_rows_unique and not n_holdout:
        p_value, lower = min(p_value, max(chance, SMALLEST_P_VALUE)), matched_training
    elif count_p_value <= rule_alpha:
        by_chance = nbinom.isf(bound_alpha, matched_holdout + 1, 1 - sides.is_train.mean())
        lower = max(1, matched_training - int(by_chance))

    twinned_share = np.isin(hashes[is_train], hashes[~is_train]).mean()
    statement = ExactCopies(
        training=n_training,
        holdout=n_holdout,
        p_value=adjusted(p_value, _SHARE_OF_A_RULE),
        swapped_p_value=adjusted(swapped_p_value, _SHARE_OF_A_RULE),
        are_rows_unique=are_rows_unique,
        is_suspicious=n_training > 0 and (not n_holdout or count_p_value <= _SUSPICIOUS),
        lower=lower,
        share_lower=share_at_least(lower, sides, bound_alpha),
        share_upper=_share_at_most(matched_training, sides, alpha),
        chance_share=float(max(twinned_share, is_matched[~is_train].mean())),
    )
    return statement, is_matched


def share_at_least(count: int, sides: Sides, alpha: float) -> float:
    """Return a count's share of the training units, or Clopper and Pearson's bound on it."""
    if sides.is_subsample and count:
        return float(beta.ppf(alpha, count, sides.n_train - count + 1))
    return count / sides.n_train


def _share_at_most(count: int, sides: Sides, alpha: float) -> float:
    if sides.is_subsample and count < sides.n_train:
        return float(beta.isf(alpha, count + 1, sides.n_train - count))
    return count / sides.n_train
