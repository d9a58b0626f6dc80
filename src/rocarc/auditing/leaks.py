"""The three statements about copying, which share one significance level."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rocarc.auditing.closeness import Closeness, closeness
from rocarc.auditing.digits import Shorten, to_shared_digits
from rocarc.auditing.exact import TOO_COARSE, ExactCopies, exact_copies
from rocarc.auditing.rare_values import RareColumn, Values, rare_columns
from rocarc.auditing.sides import Sides
from rocarc.auditing.trace import Trace, trace
from rocarc.core.arrays import Integers
from rocarc.reading.api import Sample

# Sound tables are taken for swapped ones about once in 100 audits.
_SWAPPED_ALPHA = 0.01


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
        return self.exact.chance_share >= TOO_COARSE

    @property
    def has_seen_holdout(self) -> bool:
        """Whether the synthetic table gives held-out rows away, which it should never have seen."""
        p_values = [self.exact.swapped_p_value, self.trace.swapped_p_value]
        p_values += [column.swapped_p_value for column in self.rare_columns]
        is_verbatim = self.exact.are_rows_unique and self.exact.holdout > 0
        return is_verbatim or min(p_values) <= _SWAPPED_ALPHA

    @property
    def share_estimate(self) -> float:
        """The greatest estimate of the share that left a trace, among the tests that reject."""
        return max([self.trace.share_estimate, *(one.share_estimate for one in self.rare_columns)])

    def without_bounds(self) -> Self:
        """Keep the counts alone, since no test and no bound holds under an unsound split."""
        void: dict[str, Any] = {"p_value": 1.0, "share_lower": 0.0}
        return replace(
            self,
            exact=replace(self.exact, **void, lower=0),
            rare_columns=tuple(replace(one, **void, share_estimate=0) for one in self.rare_columns),
            trace=replace(self.trace, **void, lower=0, share_estimate=0),
            share=0.0,
        )


def find_leaks(
    real: Sample,
    synthetic: Sample,
    sides: Sides,
    alpha: float,
    rng: np.random.Generator,
    *,
    subjects: Sequence[Values] = (),
    measurements: Collection[str] = (),
) -> tuple[Leaks, Closeness, Integers]:
    """Return the statements, the real rows' scores, and those rows from the most recognisable on.

    Both samples must have their columns in one order. ``measurements`` are no identifiers.
    """
    shortened = {
        j: shorten
        for j, column in enumerate(real.columns)
        if (shorten := to_shared_digits(column, real.values[:, j], synthetic.values[:, j]))
    }
    exact, is_matched = exact_copies(real, synthetic, shortened, sides, alpha, measurements)
    columns = rare_columns([*_values(real, synthetic, shortened), *subjects], sides, alpha)
    close = closeness(real, synthetic, rng)
    rank = np.log(pd.DataFrame(close.scores.T).rank().to_numpy()).sum(axis=1)
    traced = trace(close.scores, rank, sides, (alpha, _SWAPPED_ALPHA), rng)

    share = max(exact.share_lower, traced.share_lower, *(one.share_lower for one in columns))
    leaks = Leaks(exact, columns, traced, alpha, sides.is_subsample, share)
    return leaks, close, np.lexsort((rank, ~is_matched))


def _values(real: Sample, synthetic: Sample, shortened: Mapping[int, Shorten]) -> Iterator[Values]:
    """Yield each column that a reader knows by name.

    Real values are cut to the synthetic table's digits. Synthetic values that have more digits stay
    whole, since a real value stands out among them.
    """
    for j, column in enumerate(real.columns):
        if column.is_dimension or column.measure_of:
            continue
        values = Values(column.name, real.values[:, j], synthetic.values[:, j])
        if j in shortened:
            cut = Values(
                column.name, shortened[j](values.real)[0], shortened[j](values.synthetic)[0]
            )
            if np.allclose(cut.synthetic, values.synthetic, rtol=2e-7, atol=0, equal_nan=True):
                values = cut
        yield values
