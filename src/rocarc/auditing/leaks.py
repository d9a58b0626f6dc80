"""The three statements about copying, which share one significance level."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocarc.auditing.closeness import Closeness, closeness
from rocarc.auditing.exact import ExactCopies, exact_copies, share_at_least
from rocarc.auditing.rare_values import SHARE_OF_RARE_VALUES, RareColumn, rare_columns
from rocarc.auditing.sides import Sides
from rocarc.auditing.trace import Trace, trace
from rocarc.core.arrays import Integers
from rocarc.reading.api import Sample

# Sound tables are taken for swapped ones about once in 100 audits.
_SWAPPED_ALPHA = 0.01
# If chance matches so large a share of the real rows, many copies could hide among them.
_TOO_COARSE = 0.1


@dataclass(frozen=True)
class Leaks:
    """What the synthetic table gives away. It holds counts and columns' names, and no cell."""

    exact: ExactCopies
    rare_columns: tuple[RareColumn, ...]
    trace: Trace
    alpha: float
    is_subsample: bool
    # A lower bound on the share of training units that were copied or left a trace.
    share: float

    @property
    def reused_columns(self) -> list[RareColumn]:
        """The columns whose rare training values turn up more often than chance explains."""
        return [column for column in self.rare_columns if column.p_value <= self.alpha]

    @property
    def rare_p_value(self) -> float:
        """The p-value of the second statement."""
        return min((column.p_value for column in self.rare_columns), default=1.0)

    @property
    def p_value(self) -> float:
        """The p-value of all three statements together, by the union bound."""
        return min(self.exact.p_value, self.rare_p_value, self.trace.p_value)

    @property
    def is_too_coarse(self) -> bool:
        """Whether so many rows are equal by chance that finding nothing says little."""
        return self.exact.chance_share >= _TOO_COARSE

    @property
    def has_seen_holdout(self) -> bool:
        """Whether the synthetic table gives held-out rows away, which it should never have seen."""
        p_values = [self.exact.swapped_p_value, self.trace.swapped_p_value]
        p_values += [column.swapped_p_value for column in self.rare_columns]
        is_verbatim = self.exact.are_rows_unique and self.exact.holdout > 0
        return is_verbatim or min(p_values) <= _SWAPPED_ALPHA


def find_leaks(
    real: Sample, synthetic: Sample, sides: Sides, alpha: float, rng: np.random.Generator
) -> tuple[Leaks, Closeness, Integers]:
    """Return the statements, the real rows' scores, and those rows from the most recognisable on.

    Both samples must have their columns in one order.
    """
    exact, is_matched = exact_copies(real, synthetic, sides, alpha)
    columns = rare_columns(real, synthetic, sides)
    close = closeness(real, synthetic, rng)
    rank = np.log(pd.DataFrame(close.scores.T).rank().to_numpy()).sum(axis=1)
    traced = trace(close.scores, rank, sides, (alpha, _SWAPPED_ALPHA), rng)

    # Reused values show that one unit at least was given away, and no whole row.
    n_reusing = int(any(column.p_value <= alpha for column in columns))
    reusing_share = share_at_least(n_reusing, sides, SHARE_OF_RARE_VALUES * alpha)
    share = max(exact.share_lower, reusing_share, traced.share_lower)
    leaks = Leaks(exact, columns, traced, alpha, sides.is_subsample, share)
    return leaks, close, np.lexsort((rank, ~is_matched))
