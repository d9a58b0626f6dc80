"""The first statement: real rows that equal a synthetic row.

Rows are matched as written. They are matched again without their identifiers and in the digits
that both tables have, if that is another way to match them.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import beta

from rocarc.auditing.digits import N_WAYS, Shorten
from rocarc.auditing.identifiers import find_identifiers
from rocarc.auditing.repeats import chance_of_a_match, is_first_in_its_unit
from rocarc.auditing.sides import SMALLEST_P_VALUE, Sides, adjusted, by_side
from rocarc.core.arrays import Bools, Integers
from rocarc.inference.hashes import cell_hashes, row_hashes
from rocarc.reading.api import Sample

# Matches are beyond chance if real rows hardly repeat, or if far fewer held-out rows match. Each
# of these two rules gets this share of the significance level, which the ways to match divide.
_SHARE_OF_A_RULE = 0.05
# With so small a chance of the training rows' lead, their matches deserve a look.
_SUSPICIOUS = 0.1
# If chance matches so large a share of the real rows, many copies could hide among them.
TOO_COARSE = 0.1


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
    # The columns in which a match may differ, and those that it has in fewer digits.
    identifiers: tuple[str, ...] = ()
    rounded: tuple[str, ...] = ()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Upgrade a stored statement, whose truth value was NumPy's, which JSON cannot hold."""
        vars(self).update(state, are_rows_unique=bool(state["are_rows_unique"]))


@dataclass(frozen=True)
class _Matches:
    """Which real rows equal a synthetic row in some columns."""

    # The real rows as they were matched, and the positions of those columns.
    real: Sample
    positions: list[int]
    hashes: Integers
    is_matched: Bools
    # How many distinct synthetic rows each real row was set against, over all ways of rounding.
    n_candidates: int

    def chance_share(self, is_train: Bools) -> float:
        """Return the share of rows that have an equal which the generator cannot have caused."""
        twinned_share = np.isin(self.hashes[is_train], self.hashes[~is_train]).mean()
        return float(max(twinned_share, self.is_matched[~is_train].mean()))


def exact_copies(
    real: Sample,
    synthetic: Sample,
    shortened: Mapping[int, Shorten],
    sides: Sides,
    alpha: float,
    measurements: Collection[str] = (),
) -> tuple[ExactCopies, Bools]:
    """Return the statement, and whether each real row is matched.

    ``shortened`` cuts each column whose digits differ between the tables, by position.
    """
    stored = [j for j, column in enumerate(real.columns) if not column.measure_of]
    as_written = _matches(real, synthetic, stored, {})
    content = _content(real, stored, sides.unit, measurements)
    if content == stored and not shortened:
        return _tested(as_written, sides, alpha, _SHARE_OF_A_RULE), as_written.is_matched

    disguised = _matches(real, synthetic, content, shortened)
    strict, loose = (
        _tested(matches, sides, alpha, _SHARE_OF_A_RULE / 2) for matches in (as_written, disguised)
    )
    loose = replace(
        loose,
        identifiers=tuple(real.columns[j].name for j in stored if j not in content),
        rounded=tuple(real.columns[j].name for j in content if j in shortened),
    )
    # Where the two ways match the same rows, the plainer statement is made.
    is_plain = strict.lower > loose.lower or (
        strict.lower == loose.lower and (as_written.is_matched == disguised.is_matched).all()
    )
    statement = replace(
        strict if is_plain and strict.training else loose,
        p_value=min(strict.p_value, loose.p_value),
        swapped_p_value=min(strict.swapped_p_value, loose.swapped_p_value),
        share_upper=loose.share_upper,
        chance_share=loose.chance_share,
    )
    return statement, (as_written if is_plain else disguised).is_matched


def share_at_least(count: int, sides: Sides, alpha: float) -> float:
    """Return a count's share of the training units, or Clopper and Pearson's bound on it."""
    if sides.is_subsample and count:
        return float(beta.ppf(alpha, count, sides.n_train - count + 1))
    return count / sides.n_train


def _content(
    real: Sample, stored: list[int], unit: Integers, measurements: Collection[str]
) -> list[int]:
    """Return the columns that are no identifiers, or all if nothing else is left.

    Possible identifiers count as measurements if the rows would be too coarse without them.
    """
    certain, possible = find_identifiers(real, unit, measurements)
    content = [j for j in stored if j not in certain] or stored
    others = [j for j in content if j not in possible]
    if others and others != content:
        hashes = row_hashes(real.values, others)
        hashes = hashes[is_first_in_its_unit(hashes, unit)]
        if pd.Index(hashes).duplicated(keep=False).mean() < TOO_COARSE:
            return others
    return content


def _matches(
    real: Sample, synthetic: Sample, positions: list[int], shortened: Mapping[int, Shorten]
) -> _Matches:
    """Match rows in these columns. A program drops digits in one way throughout a row."""
    cut = [j for j in positions if j in shortened]
    whole = [j for j in positions if j not in shortened]
    of_real, of_synthetic = (
        np.tile(row_hashes(sample.values, whole), (N_WAYS if cut else 1, 1))
        for sample in (real, synthetic)
    )
    if cut:
        real = replace(real, values=real.values.copy(order="F"))
    for j in cut:
        real_ways, synthetic_ways = (shortened[j](one.values[:, j]) for one in (real, synthetic))
        of_real += [cell_hashes(values, j) for values in real_ways]
        of_synthetic += [cell_hashes(values, j) for values in synthetic_ways]
        real.values[:, j] = real_ways[0]

    candidates = np.unique(of_synthetic)
    is_matched = np.isin(of_real, candidates).any(axis=0)
    ways_a_row = len(np.unique(of_real)) / len(np.unique(of_real[0]))
    return _Matches(real, positions, of_real[0], is_matched, round(len(candidates) * ways_a_row))


def _tested(matches: _Matches, sides: Sides, alpha: float, share_of_a_rule: float) -> ExactCopies:
    """Apply both rules to one way of matching."""
    is_matched, is_train = matches.is_matched, sides.is_train_row
    n_training, n_holdout = by_side(is_train[is_matched])
    has_match = sides.among(sides.unit[is_matched])
    count_p_value, swapped_p_value = sides.p_values(has_match)

    rule_alpha, chance = share_of_a_rule * alpha, 1.0
    if is_matched.any():
        n_tries = max(by_side(is_train)) * matches.n_candidates
        chance = chance_of_a_match(matches.real, matches.positions, sides.unit, n_tries, rule_alpha)
    are_rows_unique = chance <= rule_alpha

    matched_training = by_side(sides.is_train[has_match])[0]
    # Under a subsample, the step to all training units takes half of the bound's level.
    bound_alpha = rule_alpha / (1 + sides.is_subsample)
    p_value, lower = count_p_value, 0
    if are_rows_unique and not n_holdout:
        p_value, lower = min(p_value, max(chance, SMALLEST_P_VALUE)), matched_training
    elif count_p_value <= rule_alpha:
        lower = max(1, sides.beyond_chance(has_match, bound_alpha))

    return ExactCopies(
        training=n_training,
        holdout=n_holdout,
        p_value=adjusted(p_value, share_of_a_rule),
        swapped_p_value=adjusted(swapped_p_value, share_of_a_rule),
        are_rows_unique=are_rows_unique,
        is_suspicious=n_training > 0 and (not n_holdout or count_p_value <= _SUSPICIOUS),
        lower=lower,
        share_lower=share_at_least(lower, sides, bound_alpha),
        share_upper=_share_at_most(matched_training, sides, alpha),
        chance_share=matches.chance_share(is_train),
    )


def _share_at_most(count: int, sides: Sides, alpha: float) -> float:
    if sides.is_subsample and count < sides.n_train:
        return float(beta.isf(alpha, count + 1, sides.n_train - count))
    return count / sides.n_train
